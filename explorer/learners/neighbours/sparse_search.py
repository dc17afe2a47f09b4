"""Finding neighbours among sparse rows. The distances are those of `metric`, to the last bit.

An attribute that is 0 in both rows adds nothing to their distance. So a point's distance from a query is its
distance from a row of zeros, corrected for the few attributes that the query has. That sum rounds in its own
way, so the points that it puts nearest are then measured exactly.
"""

from collections.abc import Callable
from typing import NamedTuple, Self, TypeVar

import numpy as np

from explorer.core.arrays import Floats, Ints, Longs, read_only
from explorer.core.jit.decorator import kernel
from explorer.core.progress import Progress
from explorer.core.system.threads import blocks, parallel_map
from explorer.data.sparse import Sparse, stacked
from explorer.learners.neighbours.metric import Metric, Scales, attribute_term
from explorer.learners.neighbours.plain_search import k_nearest
from explorer.learners.neighbours.search.nearest import Nearest

Result = TypeVar("Result")

_QUERIES_PER_BLOCK = 32
_ROUNDING = 1e-9
"""Far more than the relative error of a sum of millions of terms."""


class _Lines(NamedTuple):
    """A sparse matrix as kernels take it. Line i has the entries from `starts[i]` to `starts[i + 1]`."""

    starts: Longs
    places: Ints
    values: Floats

    @classmethod
    def of(cls, matrix: Sparse) -> Self:
        starts, places = read_only(matrix.indptr, np.int64), read_only(matrix.indices, np.int32)
        return cls(starts, places, read_only(matrix.data, np.float64))


class SparseIndex:
    """Searches as `Index` does. Every row is a point of its own."""

    def __init__(self, metric: Metric, values: Sparse) -> None:
        """`values` is indexed [attribute, point]."""
        self._scales, self._count = metric.scales, values.shape[1]
        self._columns, self._points = _Lines.of(values), _Lines.of(values.T.tocsr())
        self._from_zeros = self.distances_from(np.zeros(values.shape[0]))

    def distances_from(self, query: Floats) -> Floats:
        """To every point."""
        queries = _Lines.of(stacked([query[None]], len(query)))
        return _distances(self._scales, queries, 0, self._points, np.arange(self._count))

    def search(
        self,
        values: Sparse | Floats,
        k: int,
        use: Callable[[Ints, Nearest], Result],
        progress: Progress,
        cumulative: bool = False,
    ) -> list[Result]:
        assert not cumulative, "with cumulative ranges IBk keeps its rows dense"
        queries = _Lines.of(stacked([values], values.shape[1]).T.tocsr())
        pieces, finished = blocks(values.shape[1], _QUERIES_PER_BLOCK), []

        def search_block(piece: slice) -> Result:
            progress.check()
            found = [self._nearest(queries, query, k) for query in range(piece.start, piece.stop)]
            nearest = Nearest.allocate(len(found), max(len(points) for points, _ in found))
            for query, (points, distances) in enumerate(found):
                nearest.sizes[query] = nearest.rows[query] = size = len(points)
                nearest.points[query, :size], nearest.distances[query, :size] = points, distances
            finished.append(piece)
            progress.report(len(finished) / len(pieces))
            return use(np.arange(piece.start, piece.stop, dtype=np.int32), nearest)

        return parallel_map(search_block, pieces)

    @np.errstate(invalid="ignore", over="ignore")
    def _nearest(self, queries: _Lines, query: int, k: int) -> tuple[Longs, Floats]:
        estimates, last = self._from_zeros.copy(), min(k, self._count) - 1
        shared = _correct(self._scales, queries, query, self._columns, estimates)
        kth = np.partition(estimates, last)[last]
        error = _ROUNDING * (abs(kth) + shared + self._from_zeros.max())
        candidates = np.flatnonzero(~(estimates > kth + error))  # an overflow rules nothing out
        distances = _distances(self._scales, queries, query, self._points, candidates)
        chosen = k_nearest(distances, k)
        return candidates[chosen], distances[chosen]


@kernel(allocates=False)
def _term(scales: Scales, j: int, of_query: float, of_point: float) -> float:
    """What attribute j adds to a distance. The query widens the range."""
    low, high = np.fmin(scales.low[j], of_query), np.fmax(scales.high[j], of_query)
    term = attribute_term(scales.nominal[j], scales.normalise, of_query, of_point, low, high)
    return scales.weights[j] * (term if scales.manhattan else term * term)


@kernel(allocates=False)
def _correct(scales: Scales, queries: _Lines, query: int, columns: _Lines, estimates: Floats) -> float:
    """Turn distances from zeros into distances from the query, less a sum that all share. Returns that."""
    shared = 0.0
    for own in range(queries.starts[query], queries.starts[query + 1]):
        j, value = int(queries.places[own]), queries.values[own]
        has_zeros = columns.starts[j + 1] - columns.starts[j] < len(estimates)
        to_zero = _term(scales, j, value, 0.0) if has_zeros else 0.0
        shared += to_zero
        previous, change = 0.0, 0.0
        for entry in range(columns.starts[j], columns.starts[j + 1]):
            other = columns.values[entry]
            if other != previous or entry == columns.starts[j]:  # counts of words are mostly 1
                previous, change = (
                    other,
                    _term(scales, j, value, other) - to_zero - _term(scales, j, 0.0, other),
                )
            estimates[np.uint32(columns.places[entry])] += change
    return shared


@kernel
def _distances(scales: Scales, queries: _Lines, query: int, points: _Lines, chosen: Longs) -> Floats:
    """Go through the attributes that the query or the point has, in order."""
    distances, end, past_last = np.zeros(len(chosen)), queries.starts[query + 1], len(scales.low)
    for index, point in enumerate(chosen):
        own, other = queries.starts[query], points.starts[point]
        while own < end or other < points.starts[point + 1]:
            in_query = queries.places[own] if own < end else past_last
            in_point = points.places[other] if other < points.starts[point + 1] else past_last
            j = min(in_query, in_point)
            of_query = queries.values[own] if in_query == j else 0.0
            of_point = points.values[other] if in_point == j else 0.0
            distances[index] += _term(scales, j, of_query, of_point)
            own, other = own + (in_query == j), other + (in_point == j)
    return distances
