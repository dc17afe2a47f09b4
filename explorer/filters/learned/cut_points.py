"""Cut points for numeric attributes: for bins of equal width or equal frequency, or by class entropy."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from explorer.core.arrays import Bools, Floats, Ints
from explorer.core.entropy import LN2, entropy, x_log_x
from explorer.core.errors import UnsuitableData
from explorer.core.jit.decorator import kernel
from explorer.core.jit.progress import stopped
from explorer.core.progress import KernelProgress, Progress
from explorer.data.dataset import Dataset
from explorer.data.parallel_columns import over_columns
from explorer.data.sparse import Sparse, is_read_sparsely, over_sparse_columns
from explorer.data.sparse_summary import with_zeros_merged
from explorer.data.summary import columns_of, extremes

MAX_CLASSES = 5000
_ROUNDING_ERROR = 1e-13

Cuts = list[Floats]
"""For each attribute, its cut points in ascending order."""
_Choose = Callable[[Floats, Ints, Floats, int], Bools]
"""Gets an attribute's known values, sorted, with their classes and weights, and marks those before a cut.

The last argument is the number of rows that were saved by merging the zeros of sparse data.
"""


def equal_width_cuts(data: Dataset, attributes: Sequence[int], bins: int, progress: Progress) -> Cuts:
    found = extremes(data, attributes, progress)
    low, high = found.minimum[:, None] / 2, found.maximum[:, None] / 2  # so high - low cannot overflow
    width = (high - low) / bins
    halves = low + width * np.arange(1, bins)
    is_distinct = (np.diff(halves, prepend=-np.inf) > 0) & (width > 0)
    return [points[kept] for points, kept in zip(2 * halves, is_distinct, strict=True)]


def equal_frequency_cuts(data: Dataset, attributes: Sequence[int], bins: int, progress: Progress) -> Cuts:
    def choose(values: Floats, classes: Ints, weights: Floats, merged: int) -> Bools:
        return _equal_frequency(values, weights, bins)

    return _cuts_between_values(data, attributes, np.zeros(len(data), np.int32), choose, progress)


def entropy_cuts(data: Dataset, attributes: Sequence[int], better_encoding: bool, progress: Progress) -> Cuts:
    """Fayyad and Irani (1993), Multi-interval discretization of continuous-valued attributes."""
    class_count = data.schema.class_count
    if class_count > MAX_CLASSES:
        raise UnsuitableData(
            f"The class {data.schema.class_attribute.name} has {class_count:,} labels, and "
            f"cutting by the class takes at most {MAX_CLASSES:,}: if it is an ID, choose another class"
        )
    data = data.with_known_class()

    def choose(values: Floats, classes: Ints, weights: Floats, merged: int) -> Bools:
        options = class_count, better_encoding, merged
        return _split_recursively(values, classes, weights, *options, progress.kernel_progress)

    return _cuts_between_values(data, attributes, data.classes, choose, progress)


def _cuts_between_values(
    data: Dataset, attributes: Sequence[int], classes: Ints, choose: _Choose, progress: Progress
) -> Cuts:
    def work(some: slice) -> Cuts:
        positions = data.orders(attributes[some])
        values = np.take_along_axis(columns_of(data, attributes[some]), positions, axis=1)
        cut_after = np.zeros(values.shape, bool)
        for j, known in enumerate(np.count_nonzero(~np.isnan(values), axis=1).tolist()):
            rows = positions[j, :known]
            cut_after[j, :known] = choose(values[j, :known], classes.take(rows), data.weights.take(rows), 0)
        columns, places = np.divmod(np.flatnonzero(cut_after), max(len(data), 1))
        points = _between(values[columns, places], values[columns, places + 1])
        return np.split(points, np.searchsorted(columns, np.arange(1, len(values))))

    def work_sparsely(some: slice, columns: Sparse) -> Cuts:
        cuts, class_count = [], int(classes.max()) + 1
        for values, own_classes, weights in with_zeros_merged(columns, classes, class_count, data.weights):
            order = values.argsort()[: np.count_nonzero(~np.isnan(values))]
            merged, values = len(data) - len(values), values[order]
            places = choose(values, own_classes[order], weights[order], merged).nonzero()[0]
            cuts.append(_between(values[places], values[places + 1]))
        return cuts

    if is_read_sparsely(data, len(data.attributes)):
        pieces = over_sparse_columns(work_sparsely, data, attributes, progress)
    else:
        pieces = over_columns(work, len(attributes), len(data), progress)
    return [points for piece in pieces for points in piece]


@np.errstate(over="ignore", invalid="ignore")
def _between(below: Floats, above: Floats) -> Floats:
    middle = (below + above) / 2
    return np.where(middle < above, np.maximum(middle, below), below)  # rounding must not reach `above`


@kernel
def _equal_frequency(values: Floats, weights: Floats, bins: int) -> Bools:
    """Fill each bin up to its share of the weight that is left. Equal values stay in one bin."""
    cut_after, weight_left = np.zeros(len(values), np.bool_), weights.sum()
    target, cut_count = weight_left / bins, 0
    in_bin, in_bin_at_last_gap, last_gap = 0.0, 0.0, -1  # a gap is a place between two different values
    for i in range(len(values) - 1):
        in_bin += weights[i]
        weight_left -= weights[i]
        if values[i] == values[i + 1] or cut_count == bins - 1:
            continue
        if in_bin >= target:
            last_gap_is_nearer = last_gap >= 0 and target - in_bin_at_last_gap < in_bin - target
            cut_after[last_gap if last_gap_is_nearer else i] = True
            in_bin = in_bin - in_bin_at_last_gap if last_gap_is_nearer else 0.0
            last_gap = i if last_gap_is_nearer else -1
            cut_count += 1
            target = (weight_left + in_bin) / (bins - cut_count)
        else:
            last_gap = i
        in_bin_at_last_gap = in_bin
    if cut_count < bins - 1 and last_gap >= 0:
        cut_after[last_gap] = True
    return cut_after


@kernel
def _split_recursively(
    values: Floats,
    classes: Ints,
    weights: Floats,
    class_count: int,
    better_encoding: bool,
    merged_zeros: int,
    kernel_progress: KernelProgress,
) -> Bools:
    """Cut the rows in two at the best place, and then each part again, for as long as a cut is accepted."""
    cut_after, intervals = np.zeros(len(values), np.bool_), [(0, len(values))]
    while len(intervals) and not stopped(kernel_progress):
        start, end = intervals.pop()
        part = slice(start, end)
        has_zeros = start < end and values[start] <= 0 <= values[end - 1]
        rows = end - start + (merged_zeros if has_zeros else 0)
        size = _best_cut(values[part], classes[part], weights[part], class_count, better_encoding, rows)
        if size:
            cut_after[start + size - 1] = True
            intervals.append((start, start + size))
            intervals.append((start + size, end))
    return cut_after


@kernel
def _best_cut(
    values: Floats, classes: Ints, weights: Floats, class_count: int, better_encoding: bool, rows: int
) -> int:
    """The number of rows below the cut with the lowest class entropy, or 0 if no cut is accepted."""
    whole = np.bincount(classes, weights, class_count).astype(np.float64)
    if np.count_nonzero(whole) < 2:
        return 0
    # A side's weight times its entropy is x log x of its weight, less x log x of each class's weight.
    # A row changes the term of one class only, so we keep each class's term, for both sides together.
    below, above, class_terms, sum_of_terms = np.zeros(class_count), whole.copy(), np.empty(class_count), 0.0
    for label in range(class_count):
        class_terms[label] = x_log_x(whole[label])
        sum_of_terms += class_terms[label]
    total, weight_below = weights.sum(), 0.0
    lowest, tolerance = x_log_x(total) - sum_of_terms, _ROUNDING_ERROR * abs(x_log_x(total))
    best = candidates = 0
    for i in range(len(values) - 1):
        label = classes[i]
        below[label] += weights[i]
        above[label] -= weights[i]
        weight_below += weights[i]
        term = x_log_x(below[label]) + x_log_x(above[label])
        sum_of_terms += term - class_terms[label]
        class_terms[label] = term
        if values[i] < values[i + 1]:
            candidates += 1
            information = x_log_x(weight_below) + x_log_x(total - weight_below) - sum_of_terms
            if information < lowest - tolerance:
                lowest, best = information, i + 1
    if best == 0:
        return 0
    below = np.bincount(classes[:best], weights[:best], class_count).astype(np.float64)
    above = np.bincount(classes[best:], weights[best:], class_count).astype(np.float64)
    cost = _description_length(whole, below, above, candidates if better_encoding else rows - 1)
    gain = entropy(whole) - lowest / LN2 / total
    return best if gain > cost / total else 0


@kernel
def _description_length(whole: Floats, below: Floats, above: Floats, candidates: int) -> float:
    """The bits needed to describe a cut. By the MDL principle, it must gain more than this."""
    k, k_below, k_above = np.count_nonzero(whole), np.count_nonzero(below), np.count_nonzero(above)
    # This is log2(3^k - 2), in a form that cannot overflow.
    class_subsets = k * math.log2(3.0) + math.log2(1 - 2 * math.exp(-k * math.log(3.0)))
    saved = k * entropy(whole) - k_below * entropy(below) - k_above * entropy(above)
    return math.log2(float(candidates)) + class_subsets - saved
