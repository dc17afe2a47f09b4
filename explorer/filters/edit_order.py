"""When to do an edit that the user put after a learned step.

Edits of rows, cells and the class decide what is in the folds and what the right answers are. So they are
done *early*, before the folds are drawn. Other edits stay where they are, and are repeated in each fold.
An edit is refused if it depends on something learned anew in each fold: a bin, a scale or a selection.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from explorer.core.errors import UnsuitableData
from explorer.data.dataset import Dataset
from explorer.data.schema import Schema, loose
from explorer.filters.base import Change, ColumnTransform, Filter
from explorer.filters.edits.attributes import Remove, Rename
from explorer.filters.edits.base import Edit
from explorer.filters.edits.expressions import AddExpression, FormulaEdit
from explorer.filters.edits.reorder import Reorder
from explorer.filters.edits.retype import Retype
from explorer.filters.formulas.values import has_truth_labels

_REASONS: dict[Change, str] = {
    "filled": "{step} fills in {name} with a value that is learned anew in each training fold",
    "rescaled": "{step} puts {name} on a scale that is learned anew in each training fold",
    "binned": "the labels that {step} gives {name} are found anew in each training fold",
    "split": "{name} is made by {step}, inside each training fold",
    "selected": "{step} chooses its attributes anew in each training fold",
    "relabelled": "{name} is changed by {step}, inside each training fold",
    "made": "{name} is made by {step}, inside each training fold",
    "combined": "{step} replaces the attributes by others, which it finds anew in each training fold",
}


class TooLate(UnsuitableData):
    """An edit comes after a learned step on which it depends. That step is the `obstacle`."""

    def __init__(
        self, edit: Filter, obstacle: Filter, reason: str, can_move: bool = True, remedy: str = ""
    ) -> None:
        super().__init__(
            f"“{edit.describe()}” cannot follow {obstacle.scheme_name()}, because {reason}: "
            f"{remedy or 'put it before that step'}"
        )
        self.edit, self.obstacle = edit, obstacle
        self.can_move = can_move
        """Whether the edit could go before the obstacle: the attribute is there, with the same type."""

    @classmethod
    def after_change(cls, edit: Filter, obstacle: Filter, change: Change, name: str) -> TooLate:
        reason = _REASONS[change].format(step=obstacle.scheme_name(), name=name)
        is_of_bins = change == "binned" and obstacle.changes == ("binned",)
        remedy = "make the bins with CutAt instead" if is_of_bins else ""
        return cls(edit, obstacle, reason, change not in ("binned", "split", "made", "combined"), remedy)


class _Lineage(NamedTuple):
    """Where an attribute comes from, and what the steps so far have done to it."""

    sources: tuple[int, ...]
    """The attributes of the data, before those steps, that it is made from."""
    changes: tuple[tuple[Change, Filter], ...] = ()


def take_early_edit(steps: list[Filter], data: Dataset) -> tuple[Filter | None, list[Filter]]:
    """The next edit to do on `data` before the folds are drawn, if any, and the steps that are left."""
    schema, lineages = data.schema, None
    to_check = [place for place, step in enumerate(steps) if not step.learns or any(_names(step).values())]
    for place, step in enumerate(steps[: max(to_check, default=-1) + 1]):
        if isinstance(step, Edit):
            before, after = steps[:place], steps[place + 1 :]
            if lineages is None:  # the steps so far only sample or weight rows, and no edit depends on that
                return step, before + after
            affected = _affected(step, schema, lineages)
            if _must_be_early(step, affected, schema, lineages, before):
                _check_changes(step, step.tolerates, affected, schema, lineages, data)
                names = [data.attributes[lineages[j].sources[0]].name for j in affected]
                if isinstance(step, Rename):
                    before = [_renamed_in(earlier, names[0], step.name) for earlier in before]
                return step.by_name(names), before + after
            _check_changes(step, step.tolerates_in_folds, affected, schema, lineages, data)
            _check_in_folds(step, affected, schema, next(s for s in before if s.learns))
        elif lineages and (varying := _varies_by_fold(lineages)):
            _check_names(step, schema, lineages, varying)
        outline = step.outline(schema)
        if isinstance(outline, ColumnTransform):
            lineages = lineages or [_Lineage((j,)) for j in range(len(schema.attributes))]
            lineages, schema = _lineages_after(step, outline, lineages), outline.schema
    return None, steps


def _varies_by_fold(lineages: list[_Lineage]) -> tuple[Filter, Change] | None:
    """If one of these attributes may exist in only some of the folds: the step and change that cause it."""
    for lineage in lineages:
        steps = dict(lineage.changes)
        if "binned" in steps and "split" in steps:
            return steps["binned"], "binned"
        if "combined" in steps:
            return steps["combined"], "combined"
        if "selected" in steps:
            return steps["selected"], "selected"
    return None


def _check_names(
    step: Filter, schema: Schema, lineages: list[_Lineage], varying: tuple[Filter, Change]
) -> None:
    """A learned step may work on all the attributes, but it may not name one that a fold may lack."""
    is_class_last = schema.class_index == len(schema.attributes) - 1  # then it is so in every fold
    certain = ("first-last", "last") if is_class_last else ("first-last",)
    for word in (word for words in _names(step).values() for word in words if word not in certain):
        index = schema.find(word)
        if obstacle := varying if index is None else _varies_by_fold([lineages[index]]):
            raise TooLate.after_change(step, *obstacle, word if index is not None else "an attribute")


def _affected(edit: Edit, schema: Schema, lineages: list[_Lineage]) -> list[int]:
    # A number such as 3 means another attribute in each fold, if the folds have different attributes.
    has_unknown_name = any(schema.find(word) is None for words in _names(edit).values() for word in words)
    if has_unknown_name and (varying := _varies_by_fold(lineages)):
        raise TooLate.after_change(edit, *varying, "an attribute")
    return edit.affected_attributes(schema)


def _must_be_early(
    edit: Edit, affected: list[int], schema: Schema, lineages: list[_Lineage], before: list[Filter]
) -> bool:
    # Renaming early changes no value, and also works for an attribute that some folds do not select.
    if isinstance(edit, Rename):
        return all(change in edit.tolerates for change, _ in lineages[affected[0]].changes)
    if schema.class_index not in affected:
        return edit.early == "always"
    if isinstance(edit, Remove) or (edit.early == "for the class" and len(affected) > 1):
        raise UnsuitableData(
            f"“{edit.describe()}” cannot follow {before[0].scheme_name()}, because it includes the class "
            f"{schema.class_attribute.name}: put it before that step, or leave the class out of it"
        )
    return edit.early != "never"


def _check_changes(
    edit: Edit,
    tolerated: frozenset[Change],
    affected: list[int],
    schema: Schema,
    lineages: list[_Lineage],
    data: Dataset,
) -> None:
    """Raise TooLate if an attribute that the edit affects has had a change that is not tolerated."""
    for j in affected:
        sources, changes = lineages[j]
        if (varying := _varies_by_fold([lineages[j]])) and varying[1] == "binned":
            raise TooLate.after_change(edit, *varying, "an attribute")
        for change, step in changes:
            fills_nothing = change == "filled" and not any(np.isnan(data.column(s)).any() for s in sources)
            if change not in tolerated and not fills_nothing:
                raise TooLate.after_change(edit, step, change, schema.attributes[j].name)


def _check_in_folds(edit: Edit, affected: list[int], schema: Schema, first_learned: Filter) -> None:
    """Raise TooLate if an edit that is repeated in each fold needs what only the early edits have."""
    if isinstance(edit, Reorder) and schema.class_index not in (None, *affected):
        raise TooLate(edit, first_learned, f"it removes the class {schema.class_attribute.name}")
    if not isinstance(edit, AddExpression):
        return
    if schema.class_index in affected:
        raise TooLate(edit, first_learned, f"it reads the class {schema.class_attribute.name}")
    compared = edit.formula.compared_names
    for word, j in zip(edit.formula.names, affected, strict=True):
        attribute = schema.attributes[j]
        if attribute.is_nominal and not (word in compared or has_truth_labels(attribute)):
            reason = f"it reads the labels of {attribute.name}, and that step loses any that training lacks"
            raise TooLate(edit, first_learned, reason)


def _names(step: Filter) -> dict[str, tuple[str, ...]]:
    """The words with which a step names attributes, for each of its options."""
    if isinstance(step, FormulaEdit):
        return {"expression": step.formula.names}
    named = {p.field: getattr(step, p.field) for p in step.parameters() if p.role in ("attribute", "order")}
    return {field: (words,) if isinstance(words, str) else words for field, words in named.items()}


def _renamed_in(step: Filter, old: str, new: str) -> Filter:
    if isinstance(step, FormulaEdit):
        return step.renamed({word: new for word in step.formula.names if loose(word) == loose(old)})
    for field, words in _names(step).items():
        renamed = tuple(new if word == old else word for word in words)
        step = step.replace(**{field: renamed[0] if isinstance(getattr(step, field), str) else renamed})
    return step


def _lineages_after(step: Filter, outline: ColumnTransform, lineages: list[_Lineage]) -> list[_Lineage]:
    later = []
    for attribute, sources, changed in zip(
        outline.schema.attributes, outline.sources, outline.changed.tolist(), strict=True
    ):
        lineage = lineages[sources[0]] if len(sources) == 1 else _merged([lineages[j] for j in sources])
        if changed or outline.source.attributes[sources[0]].name != attribute.name:
            # Retype collects the labels from a fold's own values, so they differ between folds, as bins do.
            collects_labels = isinstance(step, Retype) and attribute.is_nominal
            changes: tuple[Change, ...] = ("binned",) if collects_labels else step.changes
            if isinstance(step, AddExpression) and step.collects_labels(outline.source):
                changes = ("binned", "made")
            own = tuple((change, step) for change in changes)
            if "made" in changes:
                # A new attribute depends on the values of its sources, but it exists in every fold.
                inherited = (pair for pair in lineage.changes if pair[0] not in ("selected", "split"))
                lineage = _Lineage(lineage.sources, (*own, *inherited))
            else:
                lineage = _Lineage(lineage.sources, (*lineage.changes, *own))
        later.append(lineage)
    return later


def _merged(lineages: list[_Lineage]) -> _Lineage:
    """All the sources and changes of some attributes, each once."""
    sources = {source for lineage in lineages for source in lineage.sources}
    changes = {(change, id(step)): (change, step) for each in lineages for change, step in each.changes}
    return _Lineage(tuple(sorted(sources)), tuple(changes.values()))
