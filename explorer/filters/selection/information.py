"""Information gain and the measures made from it, in bits. Numeric attributes are discretized first."""

from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Floats, Ints, read_only
from explorer.core.entropy import EPSILON, entropy
from explorer.core.errors import UnsuitableData
from explorer.core.jit.decorator import kernel
from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.data.parallel_columns import over_columns
from explorer.data.sparse import Sparse, is_read_sparsely, over_sparse_columns
from explorer.data.sparse_summary import with_zeros_merged
from explorer.data.store import require_dense_size
from explorer.filters.base import require_nominal_class
from explorer.filters.learned.cut_points import entropy_cuts

MAX_TABLE_CELLS = 1 << 26
"""The limit on the contingency table of two attributes."""


class Information(NamedTuple):
    """For each attribute, against one other. NaN for the class and for strings."""

    gain: Floats
    gain_ratio: Floats
    symmetric_uncertainty: Floats


class Discrete(NamedTuple):
    """A table in which every attribute is nominal."""

    codes: Ints
    """Indexed [attribute, position]. A missing value has the code after the last label."""
    label_counts: Ints


def information_scores(data: Dataset, progress: Progress) -> Information:
    """Each attribute against the class."""
    cutting, counting = progress.split([4, 1])
    if is_read_sparsely(data, len(data.attributes)):
        return _sparse_scores(data, _class_cuts(data, cutting), counting)
    return information_about(data, discretize_all(data, cutting), data.schema.chosen_class, counting)


def _class_cuts(data: Dataset, progress: Progress) -> dict[int, Floats]:
    require_nominal_class(data.schema, "Information gain", "score by correlation")
    numeric = [j for j in data.schema.predictors if data.attributes[j].is_numeric]
    return dict(zip(numeric, entropy_cuts(data, numeric, True, progress), strict=True))


def _sparse_scores(data: Dataset, cuts: dict[int, Floats], progress: Progress) -> Information:
    """Each attribute is scored in a small table of its own, in which the zeros are merged."""
    predictors, class_count = data.schema.predictors, data.schema.class_count
    _require_table_within_limit(data, data.schema.label_counts, data.schema.chosen_class)
    found = np.full((len(data.attributes), len(Information._fields)), np.nan)
    classes, first = np.where(data.classes < 0, class_count, data.classes), np.zeros(1, np.int32)

    def work(some: slice, columns: Sparse) -> None:
        merged = with_zeros_merged(columns, classes, class_count + 1, data.weights)
        for j, (values, own_classes, weights) in zip(predictors[some], merged, strict=True):
            size = len(cuts[j]) + 1 if j in cuts else data.schema.label_counts[j]
            codes = np.where(np.isnan(values), size, cuts[j].searchsorted(values) if j in cuts else values)
            table = Discrete(
                np.array([codes, own_classes], np.int32), np.array([size, class_count], np.int32)
            )
            _score(table, read_only(weights, np.float64), first, 1, found[j : j + 1])

    over_sparse_columns(work, data, predictors, progress)
    return Information(*found.T)


def discretize_all(data: Dataset, progress: Progress) -> Discrete:
    require_dense_size(len(data.attributes), len(data))
    cuts = _class_cuts(data, progress)
    codes, label_counts = (
        np.empty((len(data.attributes), len(data)), np.int32),
        data.schema.label_counts.copy(),
    )
    label_counts[list(cuts)] = [len(points) + 1 for points in cuts.values()]

    def work(some: slice) -> None:
        for j in range(some.start, some.stop):
            column = data.column(j)
            known = cuts[j].searchsorted(column) if j in cuts else column
            codes[j] = np.where(np.isnan(column), label_counts[j], known)

    over_columns(work, len(codes), len(data), Progress(progress))
    return Discrete(codes, label_counts)


def _require_table_within_limit(data: Dataset, sizes: Ints, other: int) -> None:
    predictors = np.array(data.schema.predictors, np.int32)
    if int(sizes[predictors].max(initial=0)) * int(sizes[other]) > MAX_TABLE_CELLS:
        widest = predictors[sizes[predictors].argmax()]
        names = " and ".join(dict.fromkeys(data.attributes[j].name for j in (widest, other)))
        raise UnsuitableData(f"There are too many labels in {names} to score: remove any that is an ID")


def information_about(data: Dataset, discrete: Discrete, other: int, progress: Progress) -> Information:
    predictors = np.array(data.schema.predictors, np.int32)
    _require_table_within_limit(data, discrete.label_counts, other)
    found = np.full((len(data.attributes), len(Information._fields)), np.nan)

    def work(some: slice) -> None:
        _score(discrete, data.weights, predictors[some], other, found)

    over_columns(work, len(predictors), len(data), progress)
    return Information(*found.T)


@kernel
def _score(discrete: Discrete, weights: Floats, attributes: Ints, other: int, found: Floats) -> None:
    """Write the three measures of each of the attributes into `found`."""
    codes, label_counts = discrete
    for j in attributes:
        gain = own_entropy = other_entropy = 0.0
        if label_counts[j] > 1:
            table = np.zeros((label_counts[j] + 1, label_counts[other] + 1))
            for row in range(len(weights)):
                table[codes[j, row], codes[other, row]] += weights[row]
            gain, own_entropy, other_entropy = _entropies(table)
        both = own_entropy + other_entropy
        found[j, 0] = gain
        found[j, 1] = gain / own_entropy if own_entropy > EPSILON else 0.0
        found[j, 2] = 2 * gain / both if both > EPSILON else 0.0


@kernel
def _entropies(table: Floats) -> tuple[float, float, float]:
    """From a contingency table: the information gain, and the entropies of the rows and of the columns.

    The last row and column hold the weight of missing values. It is moved to the other cells, in place.
    """
    known = table[:-1, :-1]
    row_sums, column_sums, known_weight = known.sum(axis=1), known.sum(axis=0), known.sum()
    if known_weight <= 0:
        return 0.0, 0.0, 0.0
    for i, j in np.ndindex(known.shape):
        missing = row_sums[i] * table[-1, j] + column_sums[j] * table[i, -1] + known[i, j] * table[-1, -1]
        known[i, j] += missing / known_weight
    table[-1, :] = table[:, -1] = 0
    of_rows, of_columns = entropy(table.sum(axis=1)), entropy(table.sum(axis=0))
    gain = of_rows + of_columns - entropy(table.ravel())
    return gain if gain > 1e-12 else 0.0, of_rows, of_columns
