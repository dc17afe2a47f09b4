"""Finding neighbours as the textbook does: measure every distance, and keep the smallest.

It explains the prediction for one row. For many rows, the package `search` finds the same neighbours faster.
"""

import numpy as np

from explorer.core.arrays import Floats, Longs
from explorer.core.jit.decorator import kernel
from explorer.learners.neighbours.metric import Metric, Scales, distance


def distances_from(query: Floats, points: Floats, metric: Metric) -> Floats:
    """To each of `points[attribute, point]`. A query outside an attribute's range widens that range."""
    low, high = np.fmin(metric.low, query), np.fmax(metric.high, query)
    return _distances(metric.scales, np.array(query), low, high, points)


def k_nearest(distances: Floats, k: int) -> Longs:
    """The k nearest points and all that tie with the last of them, the nearest first."""
    k = min(k, len(distances))
    chosen = np.flatnonzero(distances <= np.partition(distances, k - 1)[k - 1])
    return chosen[np.argsort(distances[chosen], kind="stable")]


@kernel
def _distances(scales: Scales, query: Floats, low: Floats, high: Floats, points: Floats) -> Floats:
    distances = np.empty(points.shape[1])
    for point in range(len(distances)):
        distances[point] = distance(scales, query, low, high, points, point)
    return distances
