"""Where each edit that follows a learned step is really done.

Edits of rows, of cells and of the class decide what the folds hold and what is true, so they are done first.
Other edits stay where they are and are replayed in each fold. Either way, an edit is refused if it leans on
something that a learned step found in all the rows: a bin, a scale or a selection.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from explorer.core.errors import UnsuitableData
from explorer.data.dataset import Dataset
from explorer.data.schema import Schema
from explorer.filters.base import NO_ORIGIN, Change, ColumnTransform, Filter
from explorer.filters.edits.attributes import Remove, Rename
from explorer.filters.edits.base import Edit
from explorer.filters.edits.retype import Retype

_REASONS: dict[Change, str] = {
    "filled": "{step} fills in {name} with a value that is learned anew in each training fold",
    "rescaled": "{step} puts {name} on a scale that is learned anew in each training fold",
    "binned": "the labels that {step} gives {name} are found anew in each training fold",
    "split": "{name} is made by {step}, inside each training fold",
    "selected": "{step} chooses its attributes anew in each training fold",
    "relabelled": "{name} is changed by {step}, inside each training fold",
    "made": "{name} is made by {step}, inside each training fold",
}


class TooLate(UnsuitableData):
    """An edit stands after a learned step on which it depends."""

    def __init__(self, edit: Filter, obstacle: Filter, change: Change, name: str) -> None:
        reason = _REASONS[change].format(step=obstacle.scheme_name(), name=name)
        is_of_bins = change == "binned" and obstacle.changes == ("binned",)
        remedy = "make the bins with CutAt instead" if is_of_bins else "put it before that step"
        super().__init__(
            f"“{edit.describe()}” cannot follow {obstacle.scheme_name()}, because {reason}: {remedy}"
        )
        self.edit, self.obstacle = edit, obstacle
        self.can_move = change not in ("binned", "split", "made")
        """Whether the attribute is there before the obstacle, with its type."""


class _History(NamedTuple):
    """What the waiting steps do to one attribute."""

    origin: int
    changes: tuple[tuple[Change, Filter], ...] = ()


def take_early_edit(steps: list[Filter], data: Dataset) -> tuple[Filter | None, list[Filter]]:
    """The next edit to do before folds are drawn on `data`, if there is one, and the steps that then wait."""
    schema, histories = data.schema, None
    in_doubt = [place for place, step in enumerate(steps) if not step.learns or any(_naming(step).values())]
    for place, step in enumerate(steps[: max(in_doubt, default=-1) + 1]):
        if isinstance(step, Edit):
            before, after = steps[:place], steps[place + 1 :]
            if histories is None:  # so far only rows have been drawn or weighted, which no edit depends on
                return step, before + after
            subjects = _subjects(step, schema, histories)
            if _must_be_early(step, subjects, schema, histories, before):
                _check(step, step.tolerates, subjects, schema, histories, data)
                names = [data.attributes[histories[j].origin].name for j in subjects]
                if isinstance(step, Rename):
                    before = [_renamed_in(earlier, names[0], step.name) for earlier in before]
                return step.about(names), before + after
            _check(step, step.tolerates_in_folds, subjects, schema, histories, data)
        elif histories and (unsettled := _unsettled(histories)):
            _check_names(step, schema, histories, unsettled)
        outline = step.outline(schema)
        if isinstance(outline, ColumnTransform):
            histories = _after(
                step, outline, histories or [_History(j) for j in range(len(schema.attributes))]
            )
            schema = outline.schema
    return None, steps


def _unsettled(histories: list[_History]) -> tuple[Filter, Change] | None:
    """A step through which one of these attributes exists in some folds and not in others, and how."""
    for history in histories:
        steps = dict(history.changes)
        if "binned" in steps and "split" in steps:
            return steps["binned"], "binned"
        if "selected" in steps:
            return steps["selected"], "selected"
    return None


def _check_names(
    step: Filter, schema: Schema, histories: list[_History], unsettled: tuple[Filter, Change]
) -> None:
    """A learned step may work on whatever attributes there are, but not name one that a fold may lack."""
    for word in (word for words in _naming(step).values() for word in words if word != "first-last"):
        index = schema.find(word)
        if obstacle := unsettled if index is None else _unsettled([histories[index]]):
            raise TooLate(step, *obstacle, word if index is not None else "an attribute")


def _subjects(edit: Edit, schema: Schema, histories: list[_History]) -> list[int]:
    # Places shift with what is selected, and an outline lacks the columns that are made of bins.
    has_other_words = any(schema.find(word) is None for words in _naming(edit).values() for word in words)
    if has_other_words and (unsettled := _unsettled(histories)):
        raise TooLate(edit, *unsettled, "an attribute")
    return edit.subjects(schema)


def _must_be_early(
    edit: Edit, subjects: list[int], schema: Schema, histories: list[_History], before: list[Filter]
) -> bool:
    if isinstance(
        edit, Rename
    ):  # a name changes nothing, and an attribute that is not always selected needs it
        return all(change in edit.tolerates for change, _ in histories[subjects[0]].changes)
    if schema.class_index not in subjects:
        return edit.early == "always"
    if isinstance(edit, Remove) or (edit.early == "for the class" and len(subjects) > 1):
        raise UnsuitableData(
            f"“{edit.describe()}” cannot follow {before[0].scheme_name()}, because it takes in the class "
            f"{schema.class_attribute.name}: put it before that step, or leave the class out of it"
        )
    return edit.early != "never"


def _check(
    edit: Edit,
    tolerated: frozenset[Change],
    subjects: list[int],
    schema: Schema,
    histories: list[_History],
    data: Dataset,
) -> None:
    for subject in subjects:
        origin, changes = histories[subject]
        if (unsettled := _unsettled([histories[subject]])) and unsettled[1] == "binned":
            raise TooLate(edit, *unsettled, "an attribute")
        for change, step in changes:
            harmless = change == "filled" and origin != NO_ORIGIN and not np.isnan(data.column(origin)).any()
            if change not in tolerated and not harmless:
                raise TooLate(edit, step, change, schema.attributes[subject].name)


def _naming(step: Filter) -> dict[str, tuple[str, ...]]:
    """The words with which a step names attributes, by field."""
    named = {p.field: getattr(step, p.field) for p in step.parameters() if p.role == "attribute"}
    return {field: (words,) if isinstance(words, str) else words for field, words in named.items()}


def _renamed_in(step: Filter, old: str, new: str) -> Filter:
    for field, words in _naming(step).items():
        renamed = tuple(new if word == old else word for word in words)
        step = step.replace(**{field: renamed[0] if isinstance(getattr(step, field), str) else renamed})
    return step


def _after(step: Filter, outline: ColumnTransform, histories: list[_History]) -> list[_History]:
    later = []
    for attribute, origin, touched in zip(
        outline.schema.attributes, outline.origins.tolist(), outline.touched.tolist(), strict=True
    ):
        history = _History(NO_ORIGIN) if origin == NO_ORIGIN else histories[origin]
        was = None if origin == NO_ORIGIN else outline.source.attributes[origin]
        if touched or was is None or was.name != attribute.name:
            # Labels that are collected from a fold's own values differ from fold to fold, as bins do.
            collected = isinstance(step, Retype) and attribute.is_nominal
            changes: tuple[Change, ...] = ("binned",) if collected else step.changes
            history = history._replace(changes=(*history.changes, *((change, step) for change in changes)))
        later.append(history)
    return later
