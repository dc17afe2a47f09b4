"""Counting the classes for each label of the nominal attributes, for OneR and NaiveBayes."""

import math

import numpy as np

from explorer.core.arrays import Floats, Ints
from explorer.core.errors import UnsuitableData
from explorer.core.jit.decorator import kernel
from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.data.parallel_columns import over_columns

MOST_COUNTS = 1 << 27
"""The limit on labels times classes. So many counts take 1 GB."""


def label_counts(data: Dataset, progress: Progress) -> Floats:
    """The weight of the rows with each [label, class]. Every row must have a class.

    The labels of all nominal predictors are in one list, which `Schema.label_starts` describes.
    """
    schema = data.schema
    nominal, starts = schema.predictors_by_kind[0], schema.label_starts
    if int(starts[-1]) * schema.class_count > MOST_COUNTS:
        widest = schema.attributes[nominal[np.diff(starts).argmax()]]
        raise UnsuitableData(
            f"{widest.name} has {len(widest.labels):,} labels, too many to count for each of "
            f"{schema.class_count:,} classes: if it is an ID, remove it"
        )
    counts = np.zeros((starts[-1], schema.class_count))

    def count(block: slice) -> None:
        columns = data.store.block(nominal[block]).take(data.rows, axis=1)
        _count(columns, starts[block.start :], data.classes, data.weights, counts)

    over_columns(count, len(nominal), len(data.store.row_ids), progress)
    return counts


@kernel
def _count(columns: Floats, starts: Ints, classes: Ints, weights: Floats, counts: Floats) -> None:
    for j, column in enumerate(columns):
        first, missing = starts[j], starts[j + 1] - 1
        for row, value in enumerate(column):
            counts[missing if math.isnan(value) else first + int(value), classes[row]] += weights[row]
