"""Finding each row's nearest points, exactly and with all ties."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from explorer.core.arrays import Floats, Ints, read_only
from explorer.core.jit.simd_float32 import LANES
from explorer.core.progress import Progress
from explorer.core.system.threads import blocks, parallel_map
from explorer.learners.neighbours.metric import Metric
from explorer.learners.neighbours.search.float32_bounds import Queries, Terms
from explorer.learners.neighbours.search.nearest import Nearest
from explorer.learners.neighbours.search.scan import Candidates, Points, Search, find_nearest
from explorer.learners.neighbours.search.tiles import make_tiles

Result = TypeVar("Result")

_SPACE_FOR_TIES = 16
_QUERIES_PER_BLOCK = 1024
_MOST_CELLS = 1 << 19
"""The most values, or neighbours, that one block of queries should have."""


class Index:
    """Points that are ready for many searches. They must lie within the metric's ranges."""

    def __init__(
        self, metric: Metric, values: Floats, rows: Ints, counts: Ints, factors: Floats, progress: Progress
    ) -> None:
        """`values` is indexed [attribute, row]. `Points` describes the other arrays."""
        rows, counts = read_only(rows, np.int32), read_only(counts, np.int32)
        values, factors = read_only(values, np.float64), read_only(factors, np.float64)
        self.metric = metric
        self.points = Points(values, rows, counts, factors, float(factors.max()))
        self._tiles = make_tiles(metric.scales, values, rows, progress)

    def search(
        self,
        values: Floats,
        k: int,
        use: Callable[[Ints, Nearest], Result],
        progress: Progress,
        cumulative: bool = False,
    ) -> list[Result]:
        """Search for `values[attribute, position]`. Threads call `use` with some positions and their Nearest.

        A query widens the ranges for its own distances. If `cumulative`, it does so for all later queries.
        """
        dimensions, count = values.shape
        most = min(_MOST_CELLS // max(dimensions, k + _SPACE_FOR_TIES), _QUERIES_PER_BLOCK, count // 2)
        pieces = blocks(count, (most // LANES or 1) * LANES)
        ranges, finished = [(self.metric.low, self.metric.high)], []
        for piece in pieces[:-1] if cumulative else ():
            progress.check()
            widened = _widened(values[:, piece], *ranges[-1], cumulative)
            ranges.append((widened.low[-1], widened.high[-1]))

        def search_block(number: int) -> list[Result]:
            piece = pieces[number]
            queries = _widened(values[:, piece], *ranges[number if cumulative else 0], cumulative)
            positions = np.arange(piece.start, piece.stop, dtype=np.int32)
            results = self._search_block(positions, queries, k, k + _SPACE_FOR_TIES, use, progress)
            finished.append(number)
            progress.report(len(finished) / len(pieces))
            return results

        return [result for results in parallel_map(search_block, range(len(pieces))) for result in results]

    def _search_block(
        self,
        positions: Ints,
        queries: Queries,
        k: int,
        capacity: int,
        use: Callable[[Ints, Nearest], Result],
        progress: Progress,
    ) -> list[Result]:
        """Each query's list holds `capacity` points. A query with more ties is searched again."""
        capacity = min(capacity, len(self.points.rows))
        nearest = Nearest.allocate(len(positions), capacity)
        buffers = Terms.allocate(queries.values.shape[1]), Candidates.allocate(min(k, capacity))
        data = self.metric.scales, self.points, self._tiles
        find_nearest(Search(*data, k, queries, *buffers, nearest, progress.kernel_progress))
        progress.check()
        overflowed = nearest.dropped <= nearest.distances[np.arange(len(positions)), nearest.sizes - 1]
        if not overflowed.any():
            return [use(positions, nearest)]
        results = [use(positions[~overflowed], Nearest._make(array[~overflowed] for array in nearest))]
        again, capacity = np.flatnonzero(overflowed), capacity * 32
        for piece in blocks(len(again), max(1, _MOST_CELLS // min(capacity, len(self.points.rows)))):
            some = Queries(*(array[again[piece]] for array in queries))
            results += self._search_block(positions[again[piece]], some, k, capacity, use, progress)
        return results


def _widened(values: Floats, low: Floats, high: Floats, cumulative: bool) -> Queries:
    """These queries, each with the ranges widened to hold it."""
    rows = np.array(values.T, order="C")
    low, high = np.fmin(rows, low), np.fmax(rows, high)
    if cumulative:
        low, high = np.fmin.accumulate(low), np.fmax.accumulate(high)
    return Queries(rows, low, high)
