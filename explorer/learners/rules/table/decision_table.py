"""DecisionTable: search for the few attributes whose table of combinations predicts best."""

from dataclasses import dataclass

import numpy as np

from explorer.core.arrays import Floats, Ints, Longs
from explorer.core.parameters import Choice, parameter
from explorer.core.progress import Progress
from explorer.core.text.number_format import counted
from explorer.data.dataset import Dataset
from explorer.filters.column_ops import Rewrite
from explorer.filters.learned.discretize import Discretize, SupervisedDiscretize
from explorer.filters.selection.best_first import BestFirst
from explorer.filters.selection.searches import SUBSET_SEARCHES
from explorer.filters.selection.subset_search import SubsetSearch
from explorer.learners.base import Learner, Model
from explorer.learners.neighbours.ibk import IBk
from explorer.learners.rules.rule_model import rows_that_count
from explorer.learners.rules.table.cells import CellFinder, Targets, count
from explorer.learners.rules.table.merit import TableMerits
from explorer.learners.rules.table.model import DecisionTableModel, Lines, Selection, keys_of
from explorer.learners.rules.zero_r import ZeroR
from explorer.learners.trees.builder.grower import extreme_class

_FOLDS_FOR_GROUPS = 10
"""Leaving out one row would leave the rest of its group, or its future, in the table."""


@dataclass(frozen=True)
class DecisionTable(Learner):
    """Kohavi (1995), "The power of decision tables"."""

    title = "Decision table"
    summary = "Finds a few attributes, and looks each row up in a table of their combinations."
    predicts_numbers = True

    search: SubsetSearch = parameter(
        BestFirst(),
        "search",
        "-S",
        "Search",
        "How to look for the attributes of the table.",
        family=lambda: SUBSET_SEARCHES,
    )
    measure: str = parameter(
        "default",
        "evaluationMeasure",
        "-E",
        "Judge tables by",
        "The default is accuracy, or the root mean squared error for a numeric class.",
        choices=(
            Choice("default", "Default", "default"),
            Choice("accuracy", "Accuracy", "acc"),
            Choice("rmse", "Root mean squared error", "rmse"),
            Choice("mae", "Mean absolute error", "mae"),
            Choice("auc", "ROC area", "auc"),
        ),
        main=True,
    )
    folds: int = parameter(
        1,
        "crossVal",
        "-X",
        "Folds",
        "Each table is judged by cross-validation with so many folds. 1 leaves out one row at a time.",
        low=1,
        slider=(1, 10),
    )
    uses_neighbour: bool = parameter(
        False,
        "useIBk",
        "-I",
        "Nearest line if none matches",
        "A row that is not in the table gets the class of its nearest neighbour, not the commonest class.",
        main=True,
    )
    prints_table: bool = parameter(False, "displayRules", "-R", "Print the table", "List it in the report.")

    def refusal(self, data: Dataset) -> str | None:
        if reason := super().refusal(data) or extreme_class(data):
            return reason
        if data.schema.class_attribute.is_numeric and self.measure in ("accuracy", "auc"):
            return "Accuracy and ROC area need a nominal class: judge tables by an error"
        if (rows := len(self.training_rows(data))) < self.folds:
            return f"{counted(rows, 'row')} cannot be cut into {self.folds} folds: use fewer"
        return None

    def training_rows(self, data: Dataset) -> Dataset:
        return rows_that_count(data)

    def learn(self, data: Dataset, progress: Progress) -> Model:
        if len(data) == 1:  # no row can be left out, so no table can be judged
            return ZeroR().learn(data, progress)
        cutting, searching, finishing = progress.split([2, 7, 1])
        measure, folds = self.measure, self.folds
        if measure == "default":
            measure = "rmse" if data.schema.class_attribute.is_numeric else "accuracy"
        if folds == 1 and data.fold_keys is not None:
            folds = min(_FOLDS_FOR_GROUPS, len(data))
        merits = TableMerits(_binning(data, cutting).apply(data, cutting), measure, folds, searching)
        path = self.search.find(merits, data.schema, searching)
        selection = Selection(path, self.search.text(path), measure, folds)
        narrow = data.take(merits.rows).select([*path.attributes, data.schema.chosen_class])
        binning = _binning(narrow, finishing)
        binned = binning.apply(narrow, finishing)
        neighbour = IBk().fit(binned, finishing) if self.uses_neighbour else None
        return DecisionTableModel(
            data.schema, selection, binning, _lines(binned), neighbour, len(data), self.prints_table
        )


def _binning(data: Dataset, progress: Progress) -> Rewrite:
    if not len(data.schema.predictors_by_kind[1]):
        return Rewrite.in_place(data.schema, [])
    is_numeric = data.schema.class_attribute.is_numeric
    return (Discretize() if is_numeric else SupervisedDiscretize(better_encoding=True)).fit(data, progress)


def _lines(binned: Dataset) -> Lines:
    """A line for each cell, and the prediction for rows that match none."""
    cells, targets = CellFinder(binned).cells(binned.schema.predictors), Targets.of(binned)
    rows = np.arange(len(binned), dtype=np.int32)
    sums, divisors = count(cells, targets, rows, rows)
    predictions = sums / divisors[:, None]
    if binned.schema.class_attribute.is_numeric:
        losses: Floats = (predictions[cells.of_rows, 0] - binned.target) ** 2
    else:
        losses = np.asarray(predictions.argmax(axis=1)[cells.of_rows] != binned.classes, np.float64)
    cover, errors = (np.bincount(cells.of_rows, binned.weights * each).astype(float) for each in (1, losses))
    if binned.schema.class_attribute.is_numeric:
        errors = np.sqrt(errors / cover)
    firsts = np.unique(cells.of_rows, return_index=True)[1]
    keys = keys_of(binned.take(firsts))
    order = np.lexsort((firsts, _hashes(keys)))[::-1]
    return Lines(keys[order], predictions[order], cover[order], errors[order], predictions[-1])


def _hashes(keys: Ints) -> Longs:
    """Weka prints its lines from a hash table. Small tables come in the falling order of these numbers."""
    return np.asarray(
        (np.where(keys < 0, 13, 5 * (keys + 1)) * np.arange(keys.shape[1])).sum(axis=1), np.int64
    )
