"""Counting the classes for each label of the nominal attributes, for OneR and NaiveBayes."""

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.errors import UnsuitableData
from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.data.parallel_columns import over_columns
from explorer.data.sparse import Sparse, is_read_sparsely, over_sparse_columns
from explorer.data.sparse_summary import label_table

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
        for j in range(block.start, block.stop):
            table = counts[starts[j] : starts[j + 1]]
            labels = np.fmin(data.column(nominal[j]), len(table) - 1).astype(np.intp)  # missing comes last
            cells = labels * schema.class_count + data.classes
            table[:] = np.bincount(cells, data.weights, table.size).reshape(table.shape)

    def count_sparsely(block: slice, columns: Sparse) -> None:
        own = starts[block.start : block.stop + 1].astype(np.int64)
        by_class = data.classes.astype(np.int64), schema.class_count
        counts[own[0] : own[-1]] = label_table(columns, np.diff(own), *by_class, data.weights)

    if is_read_sparsely(data, len(nominal)):
        over_sparse_columns(count_sparsely, data, nominal, progress)
    else:
        over_columns(count, len(nominal), len(data.store.row_ids), progress)
    return counts
