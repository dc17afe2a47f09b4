"""How OneR cuts a numeric attribute into intervals.

The rows are put into buckets in order of value, and rows of equal value stay together. A bucket is closed
when it holds `min_bucket` rows of its majority class, and the next value has another majority class.
Neighbouring buckets with the same majority class are joined into one interval.
"""

import numpy as np

from explorer.core.arrays import Floats, Ints, read_only
from explorer.core.jit.decorator import kernel
from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.data.sparse import sparse_columns
from explorer.data.sparse_summary import with_zeros_merged


def intervals(
    data: Dataset, attributes: Ints, min_bucket: int, progress: Progress
) -> list[tuple[Floats, float]]:
    """For each attribute, the boundaries of its intervals and the weight of the rows that they get right.

    That weight is NaN if the attribute has no known value. Every row must have a class and a weight above 0.
    """
    if data.store.is_sparse:
        count = data.schema.class_count
        merged = with_zeros_merged(sparse_columns(data, attributes), data.classes, count, data.weights)
        return [
            _cut_values(values, classes, weights, count, min_bucket) for values, classes, weights in merged
        ]
    index = data.store.sort_index(attributes, progress)
    training = data.classes, data.weights, data.schema.class_count
    return [
        _cut(index.levels[j, : index.level_counts[j]], index.ranks[j].take(data.rows), *training, min_bucket)
        for j in attributes.tolist()
    ]


def _cut_values(
    values: Floats, classes: Ints, weights: Floats, class_count: int, min_bucket: int
) -> tuple[Floats, float]:
    levels = np.unique(values[~np.isnan(values)])
    training = read_only(classes, np.int32), read_only(weights, np.float64), class_count
    return _cut(levels, levels.searchsorted(values).astype(np.int32), *training, min_bucket)


@kernel
def _cut(
    levels: Floats, ranks: Ints, classes: Ints, weights: Floats, class_count: int, min_bucket: int
) -> tuple[Floats, float]:
    """`levels` are the distinct values, ascending. A row's value is `levels[rank]`, or missing after them."""
    order, starts = _group_by_rank(ranks, len(levels) + 1)
    classes, weights = classes[order], weights[order]
    bucket, group = np.zeros(class_count), np.zeros(class_count)  # weights by class
    boundaries, majorities = np.empty(len(ranks)), np.empty(len(ranks) + 1, np.int32)
    closed, majority, correct, previous = 0, 0, 0.0, np.nan
    for rank, value in enumerate(levels):
        first, end = starts[rank], starts[rank + 1]
        if first == end:  # only rows outside this fold have the value
            continue
        group_majority = 0
        for i in range(first, end):
            group_majority = _add(group, group_majority, classes[i], weights[i])
        if bucket[majority] >= min_bucket and group_majority != majority:
            midpoint = previous / 2 + value / 2  # halved first, so that huge values cannot overflow
            boundaries[closed], majorities[closed] = midpoint if midpoint > previous else value, majority
            closed, correct = closed + 1, correct + bucket[majority]
            bucket[:] = 0
        for i in range(first, end):
            majority = _add(bucket, majority, classes[i], weights[i])
            group[classes[i]] = 0
        previous = value
    majorities[closed] = majority
    for i in range(starts[len(levels)], len(order)):  # the missing values have a branch of their own
        group[classes[i]] += weights[i]
    correct = np.nan if np.isnan(previous) else correct + bucket[majority] + group.max()
    return boundaries[:closed][majorities[:closed] != majorities[1 : closed + 1]], correct


@kernel(allocates=False, inline=True)
def _add(counts: Floats, majority: int, label: int, weight: float) -> int:
    """Add a row to the class counts, and return their new majority class. The first class wins a tie."""
    counts[label] += weight
    wins = (counts[label] > counts[majority]) | ((counts[label] == counts[majority]) & (label < majority))
    return label if wins else majority


@kernel
def _group_by_rank(ranks: Ints, rank_count: int) -> tuple[Ints, Ints]:
    """A counting sort. The rows of rank r are `order[starts[r] : starts[r + 1]]`."""
    order, starts = np.empty(len(ranks), np.int32), np.zeros(rank_count + 1, np.int32)
    for rank in ranks:
        starts[rank] += 1
    for rank in range(rank_count):
        starts[rank + 1] += starts[rank]
    for row in range(len(ranks) - 1, -1, -1):
        starts[ranks[row]] -= 1
        order[starts[ranks[row]]] = row
    return order, starts
