"""How OneR cuts a numeric attribute into intervals.

Going up through the values, a bucket grows until it holds `min_bucket` rows of its commonest class and the
next value's commonest class is another. Neighbouring buckets that predict alike make one interval.
"""

import math
from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Floats, Ints
from explorer.core.kernels import kernel, kernel_with
from explorer.learners.tally import Rows

inlined = kernel_with(forceinline=True)


class Sorted(NamedTuple):
    """The training rows by ascending value. The first `known` of them have one."""

    values: Floats
    classes: Ints
    weights: Floats
    known: int


@kernel
def correct_by_intervals(rows: Rows, attributes: Ints, orders: Ints, min_bucket: int) -> Floats:
    """The weight of the rows that each attribute's intervals get right; NaN if it has no known value."""
    correct, counts = np.empty(len(attributes)), np.zeros(rows.class_count)
    for place, attribute in enumerate(attributes):
        line = _sorted(rows.values[attribute], rows, orders[place])
        right_of_known = _buckets(line, rows.class_count, min_bucket)[2]
        right_of_missing = _commonest(line.classes, line.weights, line.known, len(line.values), counts)[1]
        correct[place] = right_of_known + right_of_missing if line.known else np.nan
    return correct


def intervals(rows: Rows, attribute: int, order: Ints, min_bucket: int) -> tuple[Floats, Floats]:
    """The boundaries, and the weight of each [interval, class] with a last row for missing values."""
    line = _sorted(rows.values[attribute], rows, order)
    ends, majorities, _ = _buckets(line, rows.class_count, min_bucket)
    starts = ends[:-1][majorities[:-1] != majorities[1:]]
    below, above = line.values[starts - 1], line.values[starts]
    with np.errstate(invalid="ignore"):  # between the two infinities
        midpoints = below / 2 + above / 2  # halved first, so that huge values cannot overflow
    sizes = np.diff([0, *starts, line.known, len(line.values)])
    cells = np.repeat(np.arange(len(sizes)) * rows.class_count, sizes) + line.classes
    counts = np.bincount(cells, line.weights, len(sizes) * rows.class_count).astype(np.float64)
    return np.where(midpoints > below, midpoints, above), counts.reshape(len(sizes), -1)


@kernel
def _buckets(line: Sorted, class_count: int, min_bucket: int) -> tuple[Ints, Ints, float]:
    """Where each bucket ends, its commonest class, and the weight of that class in all buckets together."""
    values, classes, weights, known = line
    ends, majorities = np.empty(known, np.int32), np.empty(known, np.int32)
    counts, block_counts = np.zeros(class_count), np.zeros(class_count)
    buckets, end, correct = 0, 0, 0.0
    while end < known:
        start, majority, most = end, 0, 0.0
        while end < known:
            block_end = end + 1  # rows of equal value stay together
            while block_end < known and values[block_end] == values[end]:
                block_end += 1
            if (
                most >= min_bucket
                and _commonest(classes, weights, end, block_end, block_counts)[0] != majority
            ):
                break
            for row in range(end, block_end):
                majority, most = _count(counts, classes[row], weights[row], majority, most)
            end = block_end
        ends[buckets], majorities[buckets] = end, majority
        buckets, correct = buckets + 1, correct + most
        for row in range(start, end):
            counts[classes[row]] = 0
    return ends[:buckets], majorities[:buckets], correct


@inlined
def _commonest(classes: Ints, weights: Floats, start: int, end: int, counts: Floats) -> tuple[int, float]:
    """The commonest class of these rows and its weight. `counts` is all 0, before and after."""
    majority, most = 0, 0.0
    for row in range(start, end):
        majority, most = _count(counts, classes[row], weights[row], majority, most)
    for row in range(start, end):
        counts[classes[row]] = 0
    return majority, most


@inlined
def _count(counts: Floats, label: int, weight: float, majority: int, most: float) -> tuple[int, float]:
    """Add a row, and keep track of the commonest class: the first of those that tie."""
    count = counts[label] + weight
    counts[label] = count
    leads = (count > most) | ((count == most) & (label < majority))
    return (label if leads else majority), max(count, most)


@kernel
def _sorted(column: Floats, rows: Rows, order: Ints) -> Sorted:
    size = len(order)
    values, classes, weights = np.empty(size), np.empty(size, np.int32), np.empty(size)
    kept = known = 0
    for row in order.view(np.uint32):  # unsigned, so that no index needs wrapping
        values[kept], classes[kept], weights[kept] = column[row], rows.classes[row], rows.weights[row]
        present = rows.weights[row] > 0
        kept, known = kept + present, known + (present & (not math.isnan(column[row])))
    return Sorted(values[:kept], classes[:kept], weights[:kept], known)
