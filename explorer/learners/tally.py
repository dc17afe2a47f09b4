"""Counting classes attribute by attribute, which is all the training that OneR and NaiveBayes need."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from explorer.core.arrays import Floats, Ints
from explorer.core.errors import UnsuitableData
from explorer.core.kernels import kernel
from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.data.schema import Schema
from explorer.data.sweep import over_columns

Result = TypeVar("Result")

MOST_COUNTS = 1 << 27
"""Labels times classes: 1 GB."""
_FEW_ROWS = 2048


class Rows(NamedTuple):
    """Training rows as weights on the rows of their store: 0 if absent, summed if repeated."""

    values: Floats
    weights: Floats
    classes: Ints
    class_count: int


class Tally:
    """Reads a fold's columns where they lie, front to back, and shares one sort among all folds."""

    def __init__(self, data: Dataset) -> None:
        if len(data) * 8 < len(data.store.row_ids):
            data = data.with_values(data.schema, data.values)
        self._schema, self._store, stored = data.schema, data.store, len(data.store.row_ids)
        classes = np.zeros(stored, np.int32)
        classes[data.rows] = data.classes
        weights = np.asarray(np.bincount(data.rows, data.weights, stored), np.float64)
        self.rows = Rows(data.store.values, weights, classes, data.schema.class_count)

    def label_counts(self, attributes: Ints, progress: Progress) -> Floats:
        """The weight of each [label, class] of nominal attributes, laid out as `label_starts` says."""
        starts = label_starts(self._schema, attributes)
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

    def over_sorted(
        self, work: Callable[[Ints, Ints], Result], attributes: Ints, progress: Progress
    ) -> list[Result]:
        """`work` of some of the numeric attributes and their `orders`, until all are done."""

        def run(piece: slice) -> Result:
            return work(attributes[piece], self.orders(attributes[piece]))

        return over_columns(run, len(attributes), len(self.rows.weights), progress)

    def orders(self, attributes: Ints) -> Ints:
        """For each attribute, the store's rows by ascending value, missing last."""
        store = self._store
        if len(store.row_ids) > _FEW_ROWS:
            return np.stack([store.order(attribute) for attribute in attributes.tolist()])
        # Thousands of short columns would cost more in calls than in sorting.
        key = ("orders", attributes.tobytes())
        return store.derived(key, lambda: np.argsort(store.values[attributes], axis=1).astype(np.int32))


def label_starts(schema: Schema, attributes: Sequence[int] | Ints) -> Ints:
    """Where each attribute's labels start, and the last one's end. After its labels comes `missing`."""
    sizes = [len(schema.attributes[j].labels) + 1 for j in attributes]
    return np.cumsum([0, *sizes], dtype=np.int32)


@kernel
def _count_labels(rows: Rows, attributes: Ints, starts: Ints, counts: Floats) -> None:
    weights, classes = rows.weights, rows.classes
    for place, attribute in enumerate(attributes):
        column, first, missing = rows.values[attribute], starts[place], starts[place + 1] - 1
        for row, value in enumerate(column):
            counts[missing if math.isnan(value) else first + int(value), classes[row]] += weights[row]
