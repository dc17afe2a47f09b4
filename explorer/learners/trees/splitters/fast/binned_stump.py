"""Ruling out numeric attributes that cannot hold a stump's best test. This halves the time of boosting.

Each attribute's values are put into bins. A cut between bins gives a proxy that the attribute surely reaches.
The proxy is convex in the weights on the left, so a cut inside a bin cannot beat the best way of sending
whole classes of that bin left. That gives an upper bound.
"""

import numpy as np

from explorer.core.arrays import Bools, Floats, Ints
from explorer.core.jit.decorator import kernel
from explorer.core.jit.fast_math import log
from explorer.core.jit.records import Records
from explorer.core.progress import Progress
from explorer.learners.trees.criteria.scoring import ROUNDING
from explorer.learners.trees.splitters.columns import Ranks

_MIN_ROWS = 5000
_ROWS_PER_BIN, _MAX_BINS = 64, 2048
_MAX_CLASSES = 4
"""The ways to try double with each class."""


def promising_columns(ranks: Ranks, rows: Records, class_count: int, progress: Progress) -> Bools:
    """Which columns may hold the test of best information gain. `class_count` is 0 for a numeric class."""
    reached, bounds = np.full(len(ranks.columns), -np.inf), np.full(len(ranks.columns), np.inf)
    if len(rows) >= _MIN_ROWS and 0 < class_count <= _MAX_CLASSES and not ranks.is_sparse:
        max_bins = min(len(rows) // _ROWS_PER_BIN, _MAX_BINS)
        for index in np.flatnonzero((ranks.columns["label_count"] == 0) & (ranks.columns["code"] < 0)):
            progress.check()
            attribute, level_count, *_ = ranks.columns[index].item()
            shift = (level_count // max_bins).bit_length()
            weights = _bin_weights(ranks.ranks[attribute], level_count, shift, rows, class_count)
            reached[index], bounds[index] = _proxy_range(weights)
    return bounds >= reached.max() - 10 * ROUNDING * rows["weight"].sum()


@kernel
def _bin_weights(ranks: Ints, level_count: int, shift: int, rows: Records, class_count: int) -> Floats:
    """Indexed [class, i]: the weight in the bins before bin i. The last place has the missing values.

    A value's bin is its rank `>> shift`.
    """
    bins = ((level_count - 1) >> shift) + 1
    weights = np.zeros((class_count, bins + 2))
    for row in rows:
        rank = ranks[np.uint32(row.row)]
        place = (bins if rank == level_count else rank >> shift) + 1
        weights[np.uint32(row.label), np.uint32(place)] += row.weight
    for label in range(class_count):
        for place in range(bins):
            weights[label, place + 1] += weights[label, place]
    return weights


@kernel(python=False, inline=True)
def _x_log_x(weight: float) -> float:
    weight = max(weight, 0.0)  # what is left of a class may be rounded below 0
    return weight * log(weight)


@kernel
def _proxy_range(weights: Floats) -> tuple[float, float]:
    """A proxy of the three branches that some cut reaches, and one that no cut exceeds."""
    class_count, bins = len(weights), weights.shape[1] - 2
    known_weight = missing_weight = missing_terms = 0.0
    for label in range(class_count):
        known_weight += weights[label, bins]
        missing_weight += weights[label, bins + 1]
        missing_terms += _x_log_x(weights[label, bins + 1])
    reached = bound = -np.inf
    for moved in range((1 << class_count) - 1):  # each bit says whether a class's part of the bin goes left
        proxies, left_weights = np.zeros(bins), np.zeros(bins)
        for label in range(class_count):
            lefts, known = weights[label, moved >> label & 1 :], weights[label, bins]
            for place in range(bins):
                proxies[place] += _x_log_x(lefts[place]) + _x_log_x(known - lefts[place])
                left_weights[place] += lefts[place]
        for place in range(bins):
            proxies[place] -= _x_log_x(left_weights[place]) + _x_log_x(known_weight - left_weights[place])
        for place in range(bins):
            bound = max(bound, proxies[place])
            if moved == 0 and 0 < left_weights[place] < known_weight:
                reached = max(reached, proxies[place])
    missing_proxy = missing_terms - _x_log_x(missing_weight)
    return reached + missing_proxy, bound + missing_proxy
