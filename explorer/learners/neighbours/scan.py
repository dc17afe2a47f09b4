"""The kernels of a search. Rough distances rule out nearly all points, a tile at a time, and leave a
shortlist. Exact distances, which take a hundred times as long, are put off until they must decide within it.
"""

from typing import NamedTuple, Self

import numpy as np

from explorer.core.arrays import Floats, Ints, Longs
from explorer.core.kernels import stopped
from explorer.core.progress import Pulse
from explorer.learners.neighbours.lanes import (
    LANES,
    Lanes,
    absolute,
    capped,
    count_within,
    in_lane,
    next_within,
)
from explorer.learners.neighbours.metric import Scales, distance, inlined, lean
from explorer.learners.neighbours.nearest import Nearest, admit
from explorer.learners.neighbours.rough import Queries, Rough, at_most, to_box, to_tile
from explorer.learners.neighbours.tiles import Singles, Tiles

_FEW = 8
"""Up to so many points too many, listing them all is quicker than choosing among them."""
_STEPS = tuple(np.float32(0.5 ** (64 / 2**halvings)) for halvings in range(9))


class Points(NamedTuple):
    """Point i is `values[:, rows[i]]`, stands for `counts[i]` rows, and seems `stretches[i]` times as far."""

    values: Floats
    rows: Ints
    counts: Ints
    stretches: Floats
    most_stretch: float


class Shortlists(NamedTuple):
    """For each query, `sizes` points that may be neighbours, in the order in which they were met."""

    points: Ints
    distances: Singles
    """Rough ones."""
    sizes: Ints
    bounds: Floats
    """A heap, largest first, of the k least bounds on the exact distances of the points that were met."""
    limit: Singles
    """The rough distance above which a point cannot be a neighbour."""

    @classmethod
    def empty(cls, count: int, k: int, room: int) -> Self:
        lists = np.empty((count, room), np.int32), np.empty((count, room), np.float32)
        bounds, limit = np.full((count, k), np.inf), np.full(count, np.inf, np.float32)
        return cls(*lists, np.zeros(count, np.int32), bounds, limit)


class Search(NamedTuple):
    scales: Scales
    points: Points
    tiles: Tiles
    queries: Queries
    rough: Rough
    k: int
    shortlists: Shortlists
    nearest: Nearest
    pulse: Pulse


@lean
def scan_all(search: Search) -> None:
    """Each tile meets every query while it is in the cache."""
    count = len(search.queries.values)
    for tile in range(len(search.tiles.coordinates)):
        for query in range(0 if stopped(search.pulse) else count):
            _search_tile(search, tile, query)
    for query in range(count):
        _settle(search, query)


@lean
def search_tree(search: Search, waiting: Longs) -> None:
    """Depth first, the nearer half first. `waiting` is room for a stack of (node, first tile, end tile)."""
    tiles, rough, manhattan = search.tiles, search.rough, search.scales.manhattan
    for query in range(len(search.queries.values)):
        node, first, end, depth = 0, 0, len(tiles.coordinates), 0
        while not stopped(search.pulse):
            if end - first > 1:
                middle, left, right = (first + end) // 2, 2 * node + 1, 2 * node + 2
                near, far = (left, first, middle), (right, middle, end)
                if to_box(tiles, right, rough, query, manhattan) < to_box(
                    tiles, left, rough, query, manhattan
                ):
                    near, far = far, near
                waiting[depth, 0], waiting[depth, 1], waiting[depth, 2] = far
                (node, first, end), depth = near, depth + 1
                continue
            _search_tile(search, first, query)
            depth, limit = depth - 1, search.shortlists.limit[query]
            while depth >= 0 and to_box(tiles, waiting[depth, 0], rough, query, manhattan) > limit:
                depth -= 1
            if depth < 0:
                _settle(search, query)
                break
            node, first, end = waiting[depth, 0], waiting[depth, 1], waiting[depth, 2]


@inlined
def _search_tile(search: Search, tile: int, query: int) -> None:
    tiles, lists, manhattan = search.tiles, search.shortlists, search.scales.manhattan
    sums = to_tile(tiles.coordinates[tile], search.rough, query, manhattan)
    found = count_within(sums, lists.limit[query])
    if found == 0:
        return
    if found > search.k + _FEW and (tile + 1) * LANES <= len(tiles.points):
        bound = at_most(_just_enough(sums, search.k), search.rough, query, manhattan)
        _tighten(search, query, bound * search.points.most_stretch)
    lane, used = next_within(sums, lists.limit[query], -1), min(LANES, len(tiles.points) - tile * LANES)
    while lane < used:
        point, total, size = tiles.points[tile * LANES + lane], in_lane(sums, lane), lists.sizes[query]
        lists.points[query, size], lists.distances[query, size], lists.sizes[query] = point, total, size + 1
        bound = at_most(total, search.rough, query, manhattan) * search.points.stretches[point]
        if bound < lists.bounds[query, 0]:
            _replace_largest(lists.bounds[query], bound)
            _tighten(search, query, lists.bounds[query, 0])
        if size + 1 == lists.points.shape[1] and 2 * _weed(lists, query) > size:
            _settle(search, query)
        lane = next_within(sums, lists.limit[query], lane)


@inlined
def _just_enough(sums: Lanes, k: int) -> float:
    """Little more than the kth least, by bisecting its logarithm."""
    sums, bound = capped(absolute(sums), np.inf), np.float32(2.0**63)  # NaN must not count
    if count_within(sums, bound) < k:
        return np.inf
    for step in _STEPS:
        bound = bound * step if count_within(sums, bound * step) >= k else bound
    return bound


@inlined
def _replace_largest(heap: Floats, value: float) -> None:
    place, child = 0, 1
    while child < len(heap):
        child += heap[min(child + 1, len(heap) - 1)] > heap[child]
        if heap[child] <= value:
            break
        heap[place] = heap[child]
        place, child = child, 2 * child + 1
    heap[place] = value


@inlined
def _tighten(search: Search, query: int, farthest: float) -> None:
    """Given an exact distance that no neighbour exceeds."""
    limit = search.shortlists.limit
    limit[query] = min(limit[query], at_most(farthest, search.rough, query, search.scales.manhattan))


@inlined
def _weed(lists: Shortlists, query: int) -> int:
    """Drop the points that have been ruled out since they were listed. How many remain."""
    points, distances, kept = lists.points[query], lists.distances[query], 0
    for place in range(lists.sizes[query]):
        points[kept], distances[kept] = points[place], distances[place]
        kept += not distances[place] > lists.limit[query]  # an overflow's NaN rules nothing out
    lists.sizes[query] = kept
    return kept


@lean
def _settle(search: Search, query: int) -> None:
    """Empty a shortlist into the list of the nearest."""
    points, queries, lists, nearest = search.points, search.queries, search.shortlists, search.nearest
    row, low, high = queries.values[query], queries.low[query], queries.high[query]
    for place in range(_weed(lists, query)):
        if stopped(search.pulse):
            break
        point = lists.points[query, place]
        exact = distance(search.scales, row, low, high, points.values, points.rows[point])
        admit(nearest, query, point, exact * points.stretches[point], points.counts, search.k)
    lists.sizes[query] = 0
    if nearest.rows[query] >= search.k:
        _tighten(search, query, nearest.distances[query, nearest.sizes[query] - 1])
