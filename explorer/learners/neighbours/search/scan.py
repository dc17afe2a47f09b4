"""The kernels of a search. Rough distances rule out nearly all points, a tile at a time, and leave a
shortlist. Exact distances, which take a hundred times as long, are put off until they must decide within it.
"""

from typing import NamedTuple, Self

import numpy as np

from explorer.core.arrays import Floats, Ints, Longs
from explorer.core.jit.decorator import kernel
from explorer.core.jit.intrinsics import trailing_zeros
from explorer.core.jit.progress import stopped
from explorer.core.jit.simd import store
from explorer.core.jit.simd_float32 import LANES, count_met, in_every_lane, load, unmet
from explorer.core.progress import KernelProgress
from explorer.learners.neighbours.metric import Scales, distance
from explorer.learners.neighbours.search.float32_bounds import Queries, Rough, at_most, to_box, to_tile
from explorer.learners.neighbours.search.nearest import Nearest, admit
from explorer.learners.neighbours.search.tiles import Singles, Tiles

_SPARE = 16
"""With more ties than this in a shortlist, exact distances are asked to decide."""
_INFINITY_BITS, _FINEST_BIT = 0x7F800000, 12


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
    limit: Singles
    """The rough distance above which a point cannot be a neighbour."""
    latest: Singles
    """Room for the distances to one tile."""

    @classmethod
    def empty(cls, count: int, k: int) -> Self:
        shape = count, k + k // 2 + _SPARE + 2 * LANES
        lists = np.empty(shape, np.int32), np.empty(shape, np.float32), np.zeros(count, np.int32)
        return cls(*lists, np.full(count, np.inf, np.float32), np.empty(LANES, np.float32))


class Search(NamedTuple):
    scales: Scales
    points: Points
    tiles: Tiles
    queries: Queries
    rough: Rough
    k: int
    shortlists: Shortlists
    nearest: Nearest
    kernel_progress: KernelProgress


@kernel(allocates=False)
def scan_all(search: Search) -> None:
    """Each tile meets every query while it is in the cache."""
    count = len(search.queries.values)
    for tile in range(len(search.tiles.coordinates)):
        for query in range(0 if stopped(search.kernel_progress) else count):
            _search_tile(search, tile, query)
    for query in range(count):
        _settle(search, query)


@kernel(allocates=False)
def search_tree(search: Search, waiting: Longs) -> None:
    """Depth first, the nearer half first. `waiting` is room for a stack of (node, first tile, end tile)."""
    tiles, rough, manhattan = search.tiles, search.rough, search.scales.manhattan
    for query in range(len(search.queries.values)):
        node, first, end, depth = 0, 0, len(tiles.coordinates), 0
        while not stopped(search.kernel_progress):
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


@kernel(python=False, inline=True)
def _search_tile(search: Search, tile: int, query: int) -> None:
    tiles, lists, manhattan = search.tiles, search.shortlists, search.scales.manhattan
    sums = to_tile(tiles.coordinates[tile], search.rough, query, manhattan)
    low, high = unmet(sums > lists.limit[query])  # an overflow's NaN rules nothing out
    if not low | high:
        return
    store(lists.latest, 0, sums)
    size, slots = lists.sizes[query], tiles.points[tile * LANES :]
    for first, bits in ((0, low), (64, high)):
        while bits:
            lane, bits = np.uint32(first + trailing_zeros(bits)), bits & (bits - 1)
            if lane < len(slots):
                lists.points[query, size], lists.distances[query, size] = slots[lane], lists.latest[lane]
                size += 1
    lists.sizes[query], usual = size, search.k + search.k // 2
    if size > usual and _narrow(search, query) > usual + _SPARE:
        _settle(search, query)


@kernel(python=False, inline=True)
def _narrow(search: Search, query: int) -> int:
    """Drop from a shortlist the points that its best k rule out. How many remain."""
    lists, size = search.shortlists, search.shortlists.sizes[query]
    points, distances = lists.points[query, :size], lists.distances[query, :size]
    if size >= search.k:
        bound = at_most(
            _just_enough(lists.distances[query], size, search.k), search.rough, query, search.scales.manhattan
        )
        _tighten(search, query, bound * search.points.most_stretch)
    kept, limit = 0, lists.limit[query]
    for place in range(size):
        point, total = points[place], distances[place]
        points[np.uint32(kept)], distances[np.uint32(kept)] = point, total
        kept += not total > limit  # an overflow's NaN rules nothing out
    lists.sizes[query] = kept
    return kept


@kernel(python=False, inline=True)
def _just_enough(distances: Singles, size: int, k: int) -> float:
    """A distance that k of the first `size` do not exceed, and few more. Infinite if there is none.

    Floats are in the order of their bits, which are bisected. A heap would mispredict many branches.
    """
    store(distances, size, in_every_lane(np.inf))
    bits = _INFINITY_BITS
    for power in range(30, _FINEST_BIT - 1, -1):
        less, count = max(bits - (1 << power), 0), 0
        for piece in range((size + LANES - 1) // LANES):
            count += count_met(load(distances, piece) <= np.int32(less).view(np.float32))
        bits = less if count >= k else bits
        if k <= count <= k + k // 16:
            break
    return float(np.int32(bits).view(np.float32))


@kernel(python=False, inline=True)
def _tighten(search: Search, query: int, farthest: float) -> None:
    """Given an exact distance that no neighbour exceeds."""
    limit = at_most(farthest, search.rough, query, search.scales.manhattan)
    if limit < search.shortlists.limit[query]:
        search.shortlists.limit[query] = limit


@kernel(allocates=False)
def _settle(search: Search, query: int) -> None:
    """Empty a shortlist into the list of the nearest."""
    points, queries, lists, nearest = search.points, search.queries, search.shortlists, search.nearest
    row, low, high = queries.values[query], queries.low[query], queries.high[query]
    for place in range(_narrow(search, query)):
        if stopped(search.kernel_progress):
            break
        point = lists.points[query, place]
        exact = distance(search.scales, row, low, high, points.values, points.rows[point])
        admit(nearest, query, point, exact * points.stretches[point], points.counts, search.k)
    lists.sizes[query] = 0
    if nearest.rows[query] >= search.k:
        _tighten(search, query, nearest.distances[query, nearest.sizes[query] - 1])
