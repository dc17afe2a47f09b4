"""Each query's list of its nearest points."""

from typing import NamedTuple, Self

import numpy as np

from explorer.core.arrays import Floats, Ints, Longs
from explorer.core.jit.decorator import kernel


class Nearest(NamedTuple):
    """For each query, `sizes` points by ascending distance: those that make up k rows, and all that tie."""

    points: Ints
    distances: Floats
    sizes: Ints
    rows: Longs
    """How many rows those points stand for."""
    dropped: Floats
    """The least distance of a point for which there was no room, or NaN."""

    @classmethod
    def empty(cls, count: int, room: int) -> Self:
        lists = np.zeros((count, room), np.int32), np.empty((count, room))
        return cls(*lists, np.zeros(count, np.int32), np.zeros(count, np.int64), np.full(count, np.nan))


@kernel(python=False, inline=True)
def admit(nearest: Nearest, query: int, point: int, exact: float, counts: Ints, k: int) -> None:
    """Put a point in its place in a query's list, if it has one."""
    points, distances, size = nearest.points[query], nearest.distances[query], nearest.sizes[query]
    is_full = nearest.rows[query] >= k
    if is_full and exact > distances[size - 1]:
        return
    is_tie = is_full and exact == distances[size - 1]
    if size == len(points):
        size -= 1
        nearest.dropped[query] = distances[size]
        nearest.rows[query] -= counts[points[size]]
    place = size
    while place > 0 and distances[place - 1] > exact:
        points[place], distances[place] = points[place - 1], distances[place - 1]
        place -= 1
    points[place], distances[place] = point, exact
    nearest.sizes[query] = size + 1
    nearest.rows[query] += counts[point]
    if not is_tie:
        _trim(nearest, query, counts, k)


@kernel(python=False, inline=True)
def _trim(nearest: Nearest, query: int, counts: Ints, k: int) -> None:
    """Drop the farthest points, all that tie together, for as long as k rows remain."""
    points, distances, rows = nearest.points[query], nearest.distances[query], nearest.rows[query]
    for last in range(nearest.sizes[query] - 1, 0, -1):
        rows -= counts[points[last]]
        if rows < k:
            break
        if distances[last - 1] < distances[last]:
            nearest.sizes[query], nearest.rows[query] = last, rows
