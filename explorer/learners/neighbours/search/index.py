"""Finding each row's nearest points, exactly and with all ties."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from explorer.core.arrays import Floats, Ints, read_only
from explorer.core.progress import Progress
from explorer.core.system.threads import blocks, parallel_map
from explorer.learners.neighbours.metric import Metric
from explorer.learners.neighbours.search.float32_bounds import Queries, Rough
from explorer.learners.neighbours.search.nearest import Nearest
from explorer.learners.neighbours.search.scan import Points, Search, Shortlists, scan_all, search_tree
from explorer.learners.neighbours.search.tiles import lay_out

Result = TypeVar("Result")

_ROOM_FOR_TIES = 16
_MOST_CELLS = 1 << 19
"""In the lists, or the rough terms, of one block of queries."""
_QUERIES_IN_A_SCAN = 256
_WORK_IN_A_BLOCK = 1 << 26
_TREE_DEPTH = 40


class Index:
    """Points, indexed [attribute, point] and within the metric's ranges, made ready for many searches."""

    def __init__(
        self,
        metric: Metric,
        values: Floats,
        progress: Progress,
        rows: Ints | None = None,
        counts: Ints | None = None,
        stretches: Floats | None = None,
    ) -> None:
        """Point i is column `rows[i]`, stands for `counts[i]` rows, and has its sum times `stretches[i]`.

        Stretches are at least 1.
        """
        rows = read_only(np.arange(values.shape[1]) if rows is None else rows, np.int32)
        counts = read_only(np.ones(len(rows)) if counts is None else counts, np.int32)
        stretches = read_only(np.ones(len(rows)) if stretches is None else stretches, np.float64)
        self.metric = metric
        self.points = Points(read_only(values, np.float64), rows, counts, stretches, float(stretches.max()))
        self._tiles = lay_out(metric.scales, self.points.values, rows, progress)

    def search(
        self,
        values: Floats,
        k: int,
        use: Callable[[Ints, Nearest], Result],
        progress: Progress,
        cumulative: bool = False,
    ) -> list[Result]:
        """Call `use`, on the pool, with some positions in `values[attribute, position]` and their Nearest.

        A query widens the ranges for its own distances; if `cumulative`, for all later queries too.
        """
        dimensions, count = values.shape
        pieces = blocks(count, self._block_size(count, dimensions, k))
        ranges, finished = [(self.metric.low, self.metric.high)], []
        for piece in pieces[:-1] if cumulative else ():
            progress.check()
            widened = _widened(values[:, piece], *ranges[-1], cumulative)
            ranges.append((widened.low[-1], widened.high[-1]))

        def search_block(number: int) -> list[Result]:
            piece = pieces[number]
            queries = _widened(values[:, piece], *ranges[number if cumulative else 0], cumulative)
            positions = np.arange(piece.start, piece.stop, dtype=np.int32)
            results = self._search_with_room(positions, queries, k, k + _ROOM_FOR_TIES, use, progress)
            finished.append(number)
            progress.report(len(finished) / len(pieces))
            return results

        return [result for results in parallel_map(search_block, range(len(pieces))) for result in results]

    def _block_size(self, count: int, dimensions: int, k: int) -> int:
        """Large enough to make calls cheap, small enough for the cache and for two cores to share."""
        work = (1024 if len(self._tiles.lows) else len(self.points.rows)) * max(dimensions, 1)
        size = min(max(_WORK_IN_A_BLOCK // work, _QUERIES_IN_A_SCAN), 16 * _QUERIES_IN_A_SCAN)
        if count * work > _WORK_IN_A_BLOCK // 8:
            size = min(size, -(-count // 2))
        return max(
            1, min(size, _MOST_CELLS // max(dimensions, min(k, len(self.points.rows)) + _ROOM_FOR_TIES))
        )

    def _search_with_room(
        self,
        positions: Ints,
        queries: Queries,
        k: int,
        room: int,
        use: Callable[[Ints, Nearest], Result],
        progress: Progress,
    ) -> list[Result]:
        """Queries with more ties than their lists have room for are searched again, with longer lists."""
        nearest = self._nearest(queries, k, min(room, len(self.points.rows)), progress)
        crowded = nearest.dropped <= nearest.distances[np.arange(len(positions)), nearest.sizes - 1]
        if not crowded.any():
            return [use(positions, nearest)]
        results = [use(positions[~crowded], Nearest._make(array[~crowded] for array in nearest))]
        again, room = np.flatnonzero(crowded), room * 32
        for piece in blocks(len(again), max(1, _MOST_CELLS // min(room, len(self.points.rows)))):
            some = Queries(*(array[again[piece]] for array in queries))
            results += self._search_with_room(positions[again[piece]], some, k, room, use, progress)
        return results

    def _nearest(self, queries: Queries, k: int, room: int, progress: Progress) -> Nearest:
        count, scales, tiles = len(queries.values), self.metric.scales, self._tiles
        shortlists = Shortlists.empty(count, min(k, room))
        rough, nearest = Rough.of(scales, tiles, queries), Nearest.empty(count, room)
        search = Search(
            scales, self.points, tiles, queries, rough, k, shortlists, nearest, progress.kernel_progress
        )
        if len(tiles.lows):
            search_tree(search, np.empty((_TREE_DEPTH, 3), np.int64))
        else:
            scan_all(search)
        progress.check()
        return nearest


def _widened(values: Floats, low: Floats, high: Floats, cumulative: bool) -> Queries:
    rows = np.array(values.T, order="C")
    low, high = np.fmin(rows, low), np.fmax(rows, high)
    return (
        Queries(rows, np.fmin.accumulate(low), np.fmax.accumulate(high))
        if cumulative
        else Queries(rows, low, high)
    )
