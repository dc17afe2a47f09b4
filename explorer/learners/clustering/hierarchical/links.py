"""The links: Weka's ways to measure the distance between two clusters."""

import math

import numpy as np

from explorer.core.arrays import Floats, Ints
from explorer.core.jit.decorator import kernel
from explorer.learners.clustering.row_distances import ScaledRows
from explorer.learners.neighbours.metric import difference

LINKS = ("SINGLE", "COMPLETE", "AVERAGE", "MEAN", "CENTROID", "WARD", "ADJCOMPLETE")
SINGLE, COMPLETE, AVERAGE, MEAN, CENTROID, WARD, ADJCOMPLETE = range(len(LINKS))


@kernel
def link_distance(
    link: int, rows: ScaledRows, distances: Floats, a: Ints, b: Ints, spread_a: float, spread_b: float
) -> float:
    """The distance between the clusters of the rows `a` and `b`, given the `spread` of each."""
    if link == WARD:
        return spread(link, rows, distances, np.concatenate((a, b))) - spread_a - spread_b
    if link == CENTROID:
        return _distance(rows, _centroid(rows, a), _centroid(rows, b))
    nearest, farthest, total = math.inf, 0.0, 0.0
    for first in a:
        for second in b:
            distance = distances[first, second]
            nearest, farthest, total = min(nearest, distance), max(farthest, distance), total + distance
    if link == SINGLE:
        return nearest
    if link == COMPLETE:
        return farthest
    if link == AVERAGE:
        return total / (len(a) * len(b))
    if link == ADJCOMPLETE:
        return farthest - max(spread_a, spread_b)
    count = len(a) + len(b)
    return (spread_a + spread_b + total) / (count * (count - 1) / 2)


@kernel
def spread(link: int, rows: ScaledRows, distances: Floats, members: Ints) -> float:
    """What a link needs to know about the inside of one cluster.

    For WARD it is the sum of the distances to the centroid; for MEAN, the sum of the distances between
    the rows; and for ADJCOMPLETE, the largest of those.
    """
    result = 0.0
    if link == WARD:
        centroid, values = _centroid(rows, members), np.empty(len(rows.columns))
        for row in members:
            for j in range(len(values)):
                values[j] = rows.columns[j, row]
            result += _distance(rows, centroid, values)
        result = result / len(members) * len(members)  # Weka rounds so, and that decides between ties
    elif link in (MEAN, ADJCOMPLETE):
        for place, first in enumerate(members):
            for second in members[place + 1 :]:
                distance = distances[first, second]
                result = result + distance if link == MEAN else max(result, distance)
    return result


@kernel
def _centroid(rows: ScaledRows, members: Ints) -> Floats:
    """As in Weka, the codes of labels are averaged and rounded down, and one missing value spoils a mean."""
    centroid = np.empty(len(rows.columns))
    for j in range(len(centroid)):
        total = 0.0
        for row in members:
            total += rows.columns[j, row]
        centroid[j] = np.floor(total / len(members)) if rows.nominal[j] else total / len(members)
    return centroid


@kernel(allocates=False)
def _distance(rows: ScaledRows, a: Floats, b: Floats) -> float:
    total = 0.0
    for j in range(len(a)):
        if rows.nominal[j]:
            term = 0.0 if a[j] == b[j] else 1.0
        else:
            term = difference(a[j], b[j], rows.low[j], rows.high[j])
        total += term if rows.manhattan else term * term
    return total if rows.manhattan else math.sqrt(total)
