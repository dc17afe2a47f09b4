"""A copy of the work without the rows and columns that the recipe removes. It is made on a worker.

The old work is not edited. The copy starts from a new table, to which the recipe's edits have been
applied, and each run is repeated on that table alone. So no model can remember removed data.
"""

import dataclasses
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from explorer.core.errors import UserError
from explorer.core.progress import Progress
from explorer.core.text.number_format import counted
from explorer.data.conform import recode
from explorer.data.dataset import Dataset
from explorer.data.schema import Attribute, Schema
from explorer.data.store import SparseStore, require_dense_size
from explorer.evaluation.protocols import SuppliedTest
from explorer.evaluation.run import Run, complete_run
from explorer.evaluation.testbed import Testbed
from explorer.filters.attribute_ranges import listing, unused_name
from explorer.filters.base import Filter
from explorer.filters.edits.attributes import ChooseClass, Remove
from explorer.filters.edits.rows import RemoveRows, SetCells
from explorer.filters.recipe import Recipe
from explorer.workspace.document import OpenData, indexed
from explorer.workspace.history import Entry, Setup
from explorer.workspace.reimport.changes import have_same_values
from explorer.workspace.reimport.recipe import adapt_recipe
from explorer.workspace.session.packing import TabWork, Work
from explorer.workspace.workspace import TaskState


class SharedCopy(NamedTuple):
    work: Work
    notes: list[str]
    """What the copy includes and leaves out, for the user to read before saving."""


class _Unshareable(UserError):
    """Its message completes a sentence that starts with the name of a run."""


class _Reduced(NamedTuple):
    data: Dataset
    """The data after a recipe's edits, with only the columns that the other steps need or keep."""
    steps: tuple[Filter, ...]
    """The recipe's other steps, adapted to that data."""


def shared_copy(work: Work, tasks: Mapping[str, TaskState], progress: Progress) -> SharedCopy:
    counts = [len(tab.entries) for tab in work.tabs.values()]
    preparing, *parts = progress.split([1, *counts])
    table = _Table(work.document, preparing)
    tabs, left_out = {}, dict[str, list[str]]()
    for (title, tab), part in zip(work.tabs.items(), parts, strict=True):
        entries = []
        for entry, running in zip(tab.entries, part.split(len(tab.entries)), strict=True):
            try:
                entries.append(table.run_again(entry, tasks[title], running))
            except UserError as error:
                reason = str(error) if isinstance(error, _Unshareable) else "cannot be made from what is left"
                left_out.setdefault(reason, []).append(f"{entry.name} of {title}")
        tabs[title] = _tab_with(tab, entries)
    copy = Work(table.document, tabs, work.front_tab)
    source = table.document.source
    notes = [
        f"It holds {counted(len(source), 'row')} of {listing([a.name for a in source.attributes], 30)}, "
        f"and {counted(len(copy.runs), 'run')}.",
        *_notes_on_unseen(table.document, progress),
        *(f"Left out, as each {reason}: {listing(names, 8)}." for reason, names in left_out.items()),
    ]
    return SharedCopy(copy, notes)


class _Table:
    """The copy's only table, and the methods that repeat old runs on it."""

    def __init__(self, now: OpenData, progress: Progress) -> None:
        reducing, fitting = progress.split(2)
        self._source = now.source
        cells = (step for step in now.recipe.steps if isinstance(step, SetCells))
        self._edited_rows = [int(number) - 1 for step in cells for number in step.numbers]
        self._reduced = {now.recipe: _reduced(now.source, now.recipe, reducing)}
        self._kept = kept = self._reduced[now.recipe].data
        never_used = {attribute.name: _unused_labels(now.source, j) for j, attribute in _nominal(now.source)}
        self._hidden = {
            attribute.name: _unused_labels(kept, j) - never_used.get(attribute.name, set())
            for j, attribute in _nominal(kept)
        }
        source, recipe = self._cleaned(kept), Recipe(self._reduced[now.recipe].steps)
        try:
            self.document = OpenData(source, indexed(recipe.fit(source, fitting).data), recipe)
        except UserError as error:
            raise UserError(
                "A step after a learned step names a label that only removed rows have. "
                "Move it before the learned steps, and save the copy again"
            ) from error

    def run_again(self, entry: Entry[Any], tab: TaskState, progress: Progress) -> Entry[Any]:
        old = entry.setup
        if old is None or old.source is not self._source:
            raise _Unshareable("comes from other data")
        preparing, running = progress.split([1, 9])
        stamps = (None,) * len(old.file_stamps)
        recipe = self._recipe_for(old.recipe, preparing)
        setup = Setup(self.document.source, recipe, old.scheme, old.conditions, file_stamps=stamps)
        if not isinstance(run := entry.result, Run):
            return dataclasses.replace(entry, result=tab.runner.perform(setup, None, running), setup=setup)
        protocol, test_data = run.protocol, None
        if isinstance(protocol, SuppliedTest):
            protocol, test_data = SuppliedTest(Path(protocol.file).name), self._test_rows(run)
        testbed = Testbed(
            setup.source, protocol, recipe, run.costs, Progress(running), test_data, run.scoring
        )
        again = complete_run(run.learner, testbed, running)
        if not _have_same_figures(run, again):
            raise _Unshareable("would give other figures without the removed rows")
        setup = dataclasses.replace(setup, conditions=(protocol, run.costs, run.scoring))
        return dataclasses.replace(entry, result=again, setup=setup)

    def _recipe_for(self, recipe: Recipe, progress: Progress) -> Recipe:
        """Steps that give an old recipe's output from the table. That output must be part of the table."""
        if recipe not in self._reduced:
            self._reduced[recipe] = _reduced(self._source, recipe, progress)
        (data, learned), kept = self._reduced[recipe], self._kept
        places = {attribute: j for j, attribute in enumerate(kept.attributes)}
        columns = [places[attribute] for attribute in data.attributes if attribute in places]
        rows = np.flatnonzero(np.isin(kept.row_ids, data.row_ids)).astype(np.int32)
        if not have_same_values(kept.take(rows).select(sorted(columns)), data):
            raise _Unshareable("used rows, columns or values that the recipe now removes or changes")
        steps: list[Filter] = []
        if len(rows) < len(kept):
            steps.append(RemoveRows.of(rows, invert=True))
        if (target := data.schema.class_index) is not None and columns[target] != kept.schema.class_index:
            steps.append(ChooseClass(data.schema.class_attribute.name))
        if len(columns) < len(places):
            steps.append(Remove(tuple(attribute.name for attribute in data.attributes), invert=True))
        return Recipe((*steps, *learned))

    def _test_rows(self, run: Run) -> Dataset:
        """The edited test rows, with the table's columns. The class keeps labels that training lacks."""
        tested = run.testbed.tested
        attributes, target = list(tested.attributes), tested.schema.chosen_class
        attributes[target] = run.testbed.target
        tested = tested.with_columns(Schema(tuple(attributes), target), {target: run.testbed.actual})
        names = {attribute.name for attribute in self._reduced[run.recipe].data.attributes}
        tested = tested.select([j for j, attribute in enumerate(attributes) if attribute.name in names])
        has_hidden_label = any(
            self._hidden.get(attribute.name, set()) - _unused_labels(tested, j)
            for j, attribute in _nominal(tested)
        )
        if has_hidden_label or self._has_removed_rows(run):
            raise _Unshareable("has a test file with rows or labels that the recipe removes")
        return self._cleaned(tested)

    def _has_removed_rows(self, run: Run) -> bool:
        """Whether the test file has rows that the recipe removes. A corrected row counts as removed."""
        is_kept = np.isin(self._source.row_ids, np.setdiff1d(self._kept.row_ids, self._edited_rows))
        if is_kept.all() or run.test_data is None:
            return False
        inputs = {*run.testbed.rows.schema.predictors, *run.model.used_attributes}  # a model may use text
        read = sorted(run.testbed.edited.transform.needs(inputs))
        names = [self._source.attributes[j].name for j in read]
        names = [name for name in names if run.test_data.schema.find(name) is not None]
        kept, removed = (_row_texts(self._source.take(rows), names) for rows in (is_kept, ~is_kept))
        return bool(_row_texts(run.test_data, names) & (removed - kept))

    def _cleaned(self, data: Dataset) -> Dataset:
        """Copy the data, renumber its rows, and remove labels and texts that only removed rows had."""
        attributes, columns = list(data.attributes), {}
        for j, attribute in enumerate(data.attributes):
            if attribute.kind == "string":
                column = data.column(j)
                used = np.unique(column[~np.isnan(column)]).astype(np.intp)
                codes = np.full(len(attribute.labels), np.nan)
                codes[used] = np.arange(len(used))
                attributes[j] = dataclasses.replace(
                    attribute, labels=tuple(attribute.labels[c] for c in used)
                )
                columns[j] = recode(column, codes)
            elif hidden := self._hidden.get(attribute.name):
                attributes[j] = _without_labels(attribute, hidden)
        schema = Schema(tuple(attributes), data.schema.class_index)
        copy = data.with_columns(schema, columns).store
        values = copy.matrix if isinstance(copy, SparseStore) else copy.dense()
        return Dataset.build(schema, values, np.array(data.weights), name=data.name)


def _reduced(source: Dataset, recipe: Recipe, progress: Progress) -> _Reduced:
    """Attribute selection is repeated in each fold, so every column that reaches it is kept."""
    editing, fitting, adapting = progress.split(3)
    data, _, remaining = recipe.edit(source, editing)
    steps = remaining.steps
    end = next((place for place, step in enumerate(steps) if "selected" in step.changes), len(steps))
    transform, fitted = Recipe(steps[:end]).fit(data, fitting)
    needed = sorted(transform.needs(range(len(fitted.attributes))))
    if len(needed) == len(data.attributes):
        return _Reduced(data, steps)
    narrow = data.select(needed)
    adapted = adapt_recipe(remaining, data, narrow, True, adapting)
    if not have_same_values(adapted.data, remaining.fit(data, Progress(progress)).data):
        raise UserError("A learned step uses an attribute that is removed after it: move the removal up")
    return _Reduced(narrow, adapted.recipe.steps)


def _notes_on_unseen(document: OpenData, progress: Progress) -> list[str]:
    """Notes on data that the table holds for learned steps, although the window does not show it."""
    source, notes = document.source, []
    transform, data = document.recipe.fit(source, Progress(progress))
    origins = (transform.needs([j]) for j in range(len(data.attributes)))
    shown = {index for indices in origins if len(indices) == 1 for index in indices}
    if names := [attribute.name for j, attribute in enumerate(source.attributes) if j not in shown]:
        notes.append(
            f"That includes {listing(names, 30)}, which a learned step reads in each fold. "
            "To leave an attribute out, remove it before that step."
        )
    if unsampled := len(source) - len(np.unique(data.row_ids)):
        notes.append(f"That includes {counted(unsampled, 'row')} outside the sample, which are still tested.")
    return notes


def _tab_with(tab: TabWork, entries: list[Entry[Any]]) -> TabWork:
    """Use a run's settings or the defaults: the current ones may name a removed attribute or a folder."""
    shown = next((entry for entry in entries if entry.number == tab.shown), entries[-1] if entries else None)
    if shown is None or shown.setup is None:
        return tab._replace(settings=tuple(type(each)() for each in tab.settings), entries=(), shown=None)
    settings = (shown.setup.scheme, *shown.setup.conditions)
    return tab._replace(settings=settings, entries=tuple(entries), shown=shown.number)


def _have_same_figures(run: Run, again: Run) -> bool:
    pairs = [(getattr(run.predictions, n), getattr(again.predictions, n)) for n in ("actual", "distribution")]
    return all(old.shape == new.shape and np.allclose(old, new, 1e-9, 1e-12, True) for old, new in pairs)


def _without_labels(attribute: Attribute, hidden: set[str]) -> Attribute:
    """Rename the hidden labels. Removing them would change figures that depend on the label count."""
    taken = set(attribute.labels) - hidden
    codes = [code for code, label in enumerate(attribute.labels) if label in hidden]
    labels = list(attribute.labels)
    for number, code in enumerate(codes, 1):
        labels[code] = unused_name(f"(removed {number})", taken)
    return dataclasses.replace(attribute, labels=tuple(labels))


def _nominal(data: Dataset) -> list[tuple[int, Attribute]]:
    return [(j, attribute) for j, attribute in enumerate(data.attributes) if attribute.is_nominal]


def _unused_labels(data: Dataset, index: int) -> set[str]:
    labels, column = data.attributes[index].labels, data.column(index)
    counts = np.bincount(column[~np.isnan(column)].astype(np.intp), minlength=len(labels))
    return {labels[code] for code in np.flatnonzero(counts == 0).tolist()}


def _row_texts(data: Dataset, names: list[str]) -> set[tuple[str, ...]]:
    indices = [data.schema.index(name) for name in names]
    require_dense_size(len(indices), len(data))
    return set(zip(*(map(data.attributes[j].text, data.column(j).tolist()) for j in indices), strict=True))
