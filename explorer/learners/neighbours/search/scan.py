"""The kernels of the search. Approximate distances rule out nearly all points, and leave some candidates.

An exact distance takes a hundred times as long, so it is computed only to choose among the candidates.
"""

from typing import NamedTuple, Self

import numpy as np

from explorer.core.arrays import Floats, Ints
from explorer.core.jit.decorator import kernel
from explorer.core.jit.intrinsics import trailing_zeros
from explorer.core.jit.progress import stopped
from explorer.core.jit.simd import store
from explorer.core.jit.simd_float32 import LANES, count_true, false_lanes, in_every_lane, load
from explorer.core.progress import KernelProgress
from explorer.learners.neighbours.metric import Scales, distance
from explorer.learners.neighbours.search.float32_bounds import (
    Queries,
    Terms,
    prepare,
    rule_out,
    to_box,
    to_tile,
    upper_bound,
)
from explorer.learners.neighbours.search.nearest import Nearest, insert
from explorer.learners.neighbours.search.tiles import TILES_PER_GROUP, Singles, Tiles

_SPARE = 16
"""If more candidates than this are too close to tell apart, their exact distances are computed."""
_INFINITY_BITS, _FINEST_BIT = 0x7F800000, 12


class Points(NamedTuple):
    """Point i is `values[:, rows[i]]` and stands for `counts[i]` equal rows."""

    values: Floats
    rows: Ints
    counts: Ints
    factors: Floats
    """Each point's distances are multiplied by its factor, which is at least 1."""
    largest_factor: float


class Candidates(NamedTuple):
    """For each query of a batch, `sizes[query]` points that may be its neighbours."""

    points: Ints
    distances: Singles
    """Approximate, as is the limit."""
    sizes: Ints
    limit: Singles
    """A point that is farther than this cannot be a neighbour."""
    tile_distances: Singles
    """A buffer for the distances to one tile."""

    @classmethod
    def allocate(cls, k: int) -> Self:
        shape = LANES, k + k // 2 + _SPARE + 2 * LANES
        lists = np.empty(shape, np.int32), np.empty(shape, np.float32), np.zeros(LANES, np.int32)
        return cls(*lists, *np.empty((2, LANES), np.float32))


class Search(NamedTuple):
    """All that the kernels need, in one argument."""

    scales: Scales
    points: Points
    tiles: Tiles
    k: int
    queries: Queries
    terms: Terms
    candidates: Candidates
    nearest: Nearest
    """The result."""
    kernel_progress: KernelProgress


@kernel(allocates=False)
def find_nearest(search: Search) -> None:
    """Fill `search.nearest`, for a batch of LANES queries at a time. `query` counts within the batch."""
    queries, tiles, terms, manhattan = search.queries, search.tiles, search.terms, search.scales.manhattan
    limit = search.candidates.limit
    for first in range(0, len(queries.values), LANES):
        batch, size = slice(first, first + LANES), min(LANES, len(queries.values) - first)
        some = Queries(queries.values[batch], queries.low[batch], queries.high[batch])
        prepare(terms, search.scales, tiles, some)
        limit[size:] = -1  # so that unused lanes are near no box
        for query in range(size):
            _set_first_limit(search, query)
        for group, group_box in enumerate(tiles.group_boxes):
            if stopped(search.kernel_progress):
                return
            if not false_lanes(to_box(group_box, terms, manhattan) > load(limit, 0)):
                continue
            for tile in range(group * TILES_PER_GROUP, min((group + 1) * TILES_PER_GROUP, len(tiles.boxes))):
                near = false_lanes(to_box(tiles.boxes[tile], terms, manhattan) > load(limit, 0))
                near = rule_out(tiles.coordinates[tile], tiles.half_squares[tile], terms, limit, near)
                while near:
                    query, near = trailing_zeros(near), near & (near - 1)
                    if query < size:
                        _scan_tile(search, tile, first, query)
        for query in range(size):
            _measure_candidates(search, first, query)


@kernel(python=False)
def _set_first_limit(search: Search, query: int) -> None:
    """Follow the k-d tree down to the query's own tile. The points there give a limit to start from."""
    tiles, terms, distances = search.tiles, search.terms, search.candidates.distances[query]
    first, end = 0, len(tiles.boxes)
    while end - first > 1 and len(terms.centre):
        middle = (first + end) // 2
        j = tiles.split_attributes[middle]
        is_below = terms.centre[j, query] < tiles.split_values[middle] * terms.scale[j, query]
        first, end = (first, middle) if is_below else (middle, end)
    search.candidates.limit[query] = np.inf
    needed, full_tiles = (search.k + search.k // 2 - 1) // LANES + 1, len(tiles.points) // LANES
    if needed <= full_tiles:
        first = min(max(first - needed // 2, 0), full_tiles - needed)
        for i in range(needed):
            sums = to_tile(tiles.coordinates[first + i], terms, query, search.scales.manhattan)
            store(distances, i * LANES, sums)
        _limit_by_kth(search, query, needed * LANES)


@kernel(python=False, inline=True)
def _scan_tile(search: Search, tile: int, first: int, query: int) -> None:
    """Add the tile's points that are within the limit to the query's candidates."""
    candidates, points = search.candidates, search.tiles.points[tile * LANES :]
    sums = to_tile(search.tiles.coordinates[tile], search.terms, query, search.scales.manhattan)
    near = false_lanes(sums > candidates.limit[query])  # the NaN of an overflow rules nothing out
    if not near:
        return
    store(candidates.tile_distances, 0, sums)
    size, usual = candidates.sizes[query], search.k + search.k // 2
    while near:
        lane, near = trailing_zeros(near), near & (near - 1)
        if lane < len(points):
            candidates.points[query, size] = points[lane]
            candidates.distances[query, size] = candidates.tile_distances[lane]
            size += 1
    candidates.sizes[query] = size
    if size > usual and _drop_far_candidates(search, query) > usual + _SPARE:
        _measure_candidates(search, first, query)


@kernel(python=False)
def _drop_far_candidates(search: Search, query: int) -> int:
    """Drop the candidates that the best k of them rule out. Returns how many remain."""
    candidates, size = search.candidates, search.candidates.sizes[query]
    if size >= search.k:
        _limit_by_kth(search, query, size)
    points, distances, kept = candidates.points[query], candidates.distances[query], 0
    for i in range(size):
        points[kept], distances[kept] = points[i], distances[i]
        kept += not distances[i] > candidates.limit[query]
    candidates.sizes[query] = kept
    return kept


@kernel(python=False)
def _limit_by_kth(search: Search, query: int, size: int) -> None:
    """Lower the limit to about the k-th smallest of the query's first `size` approximate distances.

    Floats have the order of their bits, so we find it bit by bit. A heap would mispredict many branches.
    """
    distances, k, bits = search.candidates.distances[query], search.k, _INFINITY_BITS
    store(distances, size, in_every_lane(np.inf))
    for power in range(30, _FINEST_BIT - 1, -1):
        less, count = max(bits - (1 << power), 0), 0
        for vector in range((size + LANES - 1) // LANES):
            count += count_true(load(distances, vector) <= np.int32(less).view(np.float32))
        bits = less if count >= k else bits
        if k <= count <= k + k // 16:
            break
    exact = upper_bound(float(np.int32(bits).view(np.float32)), search.terms, query, search.scales.manhattan)
    _lower_limit(search, query, exact * search.points.largest_factor)


@kernel(python=False, inline=True)
def _lower_limit(search: Search, query: int, farthest: float) -> None:
    """`farthest` is an exact distance that no neighbour exceeds."""
    limit = upper_bound(farthest, search.terms, query, search.scales.manhattan)
    if limit < search.candidates.limit[query]:
        search.candidates.limit[query] = limit


@kernel(python=False)
def _measure_candidates(search: Search, first: int, query: int) -> None:
    """Move the candidates to the nearest list, by their exact distances. The batch starts at `first`."""
    points, queries, nearest, position = search.points, search.queries, search.nearest, first + query
    row, low, high = queries.values[position], queries.low[position], queries.high[position]
    for point in search.candidates.points[query, : _drop_far_candidates(search, query)]:
        if stopped(search.kernel_progress):
            break
        exact = distance(search.scales, row, low, high, points.values, points.rows[point])
        insert(nearest, position, point, exact * points.factors[point], points.counts, search.k)
    search.candidates.sizes[query] = 0
    if nearest.rows[position] >= search.k:
        _lower_limit(search, query, nearest.distances[position, nearest.sizes[position] - 1])
