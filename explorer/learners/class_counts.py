"""Counting classes attribute by attribute, which is all the training that OneR and NaiveBayes need."""

import math
from collections.abc import Callable
from typing import NamedTuple, TypeVar

import numpy as np

from explorer.core.arrays import Bools, Floats, Ints
from explorer.core.errors import UnsuitableData
from explorer.core.jit.decorator import kernel
from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.data.parallel_columns import over_columns
from explorer.learners.class_ordering import Ordering, ordering

Result = TypeVar("Result")

MOST_COUNTS = 1 << 27
"""Labels times classes: 1 GB."""
_MANY_ROWS = 20_000


class Rows(NamedTuple):
    """Training rows as weights on the rows of their store: 0 if absent, summed if repeated."""

    values: Floats
    weights: Floats
    present: Bools
    """Whether each weight is above 0: an eighth as much to look up."""
    classes: Ints
    class_count: int


class Tally:
    """Reads a fold's columns where they lie, front to back, and shares one sort among all folds."""

    def __init__(self, data: Dataset) -> None:
        if len(data) * 8 < len(data.store.row_ids):
            data = data.with_values(data.schema, data.values)
        self._schema, self._store = schema, store = data.schema, data.store
        weights, present = np.zeros(len(store.row_ids)), np.zeros(len(store.row_ids), bool)
        classes = np.zeros(len(weights), np.int32)
        _spread(data.rows, data.weights, store.codes(schema.chosen_class), weights, present, classes)
        self.rows = Rows(store.dense(), weights, present, classes, schema.class_count)

    def label_counts(self, progress: Progress) -> Floats:
        """The weight of each [label, class] of the nominal predictors. See `Schema.label_starts`."""
        attributes, starts = self._schema.predictors_by_kind[0], self._schema.label_starts
        if int(starts[-1]) * self.rows.class_count > MOST_COUNTS:
            widest = self._schema.attributes[attributes[np.diff(starts).argmax()]]
            raise UnsuitableData(
                f"{widest.name} has {len(widest.labels):,} labels, too many to count for each of "
                f"{self.rows.class_count:,} classes: if it is an ID, remove it"
            )
        counts = np.zeros((starts[-1], self.rows.class_count))

        def count(piece: slice) -> None:
            _count_labels(self.rows, attributes[piece], starts[piece.start : piece.stop + 1], counts)

        over_columns(count, len(attributes), len(self.rows.weights), progress)
        return counts

    def over_sorted(self, work: Callable[[Ints, Ordering], Result], progress: Progress) -> list[Result]:
        """`work` of some of the numeric predictors and their ordering in the store, until all are done."""
        attributes = self._schema.predictors_by_kind[1]

        def run(piece: slice) -> Result:
            some = attributes[piece]
            key = "ordering", some.tobytes()
            return work(some, self._store.derived(key, lambda: ordering(self._store.block(some))))

        return over_columns(run, len(attributes), len(self.rows.weights), progress)


@kernel
def _spread(
    rows: Ints, own_weights: Floats, codes: Ints, weights: Floats, present: Bools, classes: Ints
) -> None:
    for position in range(len(rows)):
        weights[np.uint32(rows[position])] += own_weights[position]
    for row in range(len(weights)):
        present[row], classes[row] = weights[row] > 0, max(codes[row], 0) * (weights[row] > 0)


@kernel
def _count_labels(rows: Rows, attributes: Ints, starts: Ints, counts: Floats) -> None:
    weights, classes = rows.weights, rows.classes
    for place, attribute in enumerate(attributes):
        column, first, missing = rows.values[attribute], starts[place], starts[place + 1] - 1
        for row, value in enumerate(column):
            counts[missing if math.isnan(value) else first + int(value), classes[row]] += weights[row]
