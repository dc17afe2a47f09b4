"""Each query's list of its nearest points."""

from typing import NamedTuple, Self

import numpy as np

from explorer.core.arrays import Floats, Ints, Longs
from explorer.core.jit.decorator import kernel


class Nearest(NamedTuple):
    """For each query, `sizes` points by ascending distance: those that make up k rows, and all that tie."""

    points: Ints
    """Indexed [query, i], as are the distances."""
    distances: Floats
    sizes: Ints
    rows: Longs
    """How many rows those points stand for."""
    dropped: Floats
    """The smallest distance of a point that did not fit in the list, or NaN."""

    @classmethod
    def allocate(cls, count: int, capacity: int) -> Self:
        lists = np.zeros((count, capacity), np.int32), np.empty((count, capacity))
        return cls(*lists, np.zeros(count, np.int32), np.zeros(count, np.int64), np.full(count, np.nan))


@kernel(python=False, inline=True)
def insert(nearest: Nearest, query: int, point: int, exact: float, counts: Ints, k: int) -> None:
    """Insert a point in a query's list, unless k rows are nearer."""
    points, distances, size = nearest.points[query], nearest.distances[query], nearest.sizes[query]
    has_k_rows = nearest.rows[query] >= k
    if has_k_rows and exact > distances[size - 1]:
        return
    is_tie = has_k_rows and exact == distances[size - 1]
    if size == len(points):
        size -= 1
        nearest.dropped[query] = distances[size]
        nearest.rows[query] -= counts[points[size]]
    i = size
    while i > 0 and distances[i - 1] > exact:
        points[i], distances[i] = points[i - 1], distances[i - 1]
        i -= 1
    points[i], distances[i] = point, exact
    nearest.sizes[query] = size + 1
    nearest.rows[query] += counts[point]
    if not is_tie:
        _trim(nearest, query, counts, k)


@kernel(python=False, inline=True)
def _trim(nearest: Nearest, query: int, counts: Ints, k: int) -> None:
    """Drop the farthest points, all that tie together, while k rows remain."""
    points, distances, rows = nearest.points[query], nearest.distances[query], nearest.rows[query]
    for last in range(nearest.sizes[query] - 1, 0, -1):
        rows -= counts[points[last]]
        if rows < k:
            break
        if distances[last - 1] < distances[last]:
            nearest.sizes[query], nearest.rows[query] = last, rows
