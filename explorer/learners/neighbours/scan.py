"""The kernels of a search. A rough distance in float32 rules out nearly all points, a tile at a time; the
exact distance then decides among the rest. The rough one is never trusted to within its rounding error.
"""

import math
from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Floats, Ints, Longs
from explorer.core.kernels import kernel_with, stopped
from explorer.core.progress import Pulse
from explorer.learners.neighbours.lanes import (
    LANES,
    Lanes,
    apart,
    capped,
    load,
    minus,
    next_within,
    plus,
    times,
)
from explorer.learners.neighbours.metric import Scales, difference, distance, lean, scaled
from explorer.learners.neighbours.tiles import Singles, Tiles

inlined = kernel_with(_nrt=False, forceinline=True)

_ROUNDING = 2.0**-21
"""A generous bound on the relative error of one rough difference, or one addition."""
_LARGEST_ROUGH = 1e12


class Points(NamedTuple):
    """Point i is `values[:, rows[i]]`, stands for `counts[i]` rows, and seems `stretches[i]` times as far."""

    values: Floats
    rows: Ints
    counts: Ints
    stretches: Floats


class Queries(NamedTuple):
    """Indexed [query, attribute]. The ranges are the metric's, widened to hold the query."""

    values: Floats
    low: Floats
    high: Floats


class Rough(NamedTuple):
    """One formula serves every kind of value: from a query to a coordinate x, the difference is
    min(|x·scale − centre| + offset, cap), and the cap if x is missing. For a plain query, |x − centre|.
    """

    scale: Singles
    centre: Singles
    offset: Singles
    cap: Singles
    is_plain: np.ndarray
    slack: Floats
    """How far off the rough distance may be."""
    limit: Singles
    """The rough distance above which a point cannot be a neighbour."""


class Nearest(NamedTuple):
    """For each query, `sizes` points by ascending distance: those that make up k rows, and all that tie."""

    points: Ints
    distances: Floats
    sizes: Ints
    rows: Longs
    """How many rows those points stand for."""
    dropped: Floats
    """The least distance of a point for which there was no room, or NaN."""


@lean
def prepare(scales: Scales, is_plain: bool, queries: Queries, rough: Rough) -> None:
    for query in range(len(queries.values)):
        rough.is_plain[query], caps = is_plain, 0.0
        for place in range(queries.values.shape[1]):
            value, weight = queries.values[query, place], scales.weights[place]
            factor = weight if scales.manhattan else math.sqrt(weight)
            if scales.nominal[place]:
                scale, centre, offset, cap = (
                    (0.0, 0.0, 1.0, factor) if math.isnan(value) else (1.0, value, 0.0, factor)
                )
                rough.is_plain[query] &= value <= 1
            else:
                low, high = queries.low[query, place], queries.high[query, place]
                scale, centre, offset, cap = _numeric_terms(scales, place, value, low, high)
                scale, centre, offset, cap = scale * factor, centre * factor, offset * factor, cap * factor
            rough.scale[query, place], rough.centre[query, place] = scale, centre
            rough.offset[query, place], rough.cap[query, place] = offset, cap
            rough.is_plain[query] &= scale == 1 and factor == 1 and not math.isnan(value)
            caps += cap
        rough.slack[query] = 2 * _ROUNDING * caps if caps < _LARGEST_ROUGH else math.inf
        rough.limit[query] = math.inf


@lean
def _numeric_terms(
    scales: Scales, place: int, value: float, low: float, high: float
) -> tuple[float, float, float, float]:
    origin, scale = scales.low[place], 1.0
    if scales.normalise:
        value, origin, end = (
            scaled(value, low, high),
            scaled(origin, low, high),
            scaled(scales.high[place], low, high),
        )
        scale, low, high = end - origin if scales.high[place] > scales.low[place] else 1.0, 0.0, 1.0
    cap = difference(value, math.nan, low, high)
    if math.isnan(value):  # the far end of the range is half of it beyond the distance to its middle
        return scale, low + cap / 2 - origin, cap / 2, cap
    return scale, value - origin, 0.0, cap


@lean
def scan_all(
    scales: Scales,
    points: Points,
    tiles: Tiles,
    queries: Queries,
    rough: Rough,
    k: int,
    nearest: Nearest,
    pulse: Pulse,
) -> None:
    """Each tile meets every query while it is in the cache."""
    for tile in range(len(tiles.coordinates)):
        if stopped(pulse):
            return
        for query in range(len(queries.values)):
            sums = _rough_distances(tiles.coordinates, tile, rough, query, scales.manhattan)
            if next_within(sums, rough.limit[query], -1) < LANES:
                _search_tile(scales, points, tiles, tile, queries, rough, query, k, nearest)


@lean
def search_tree(
    scales: Scales,
    points: Points,
    tiles: Tiles,
    queries: Queries,
    rough: Rough,
    k: int,
    nearest: Nearest,
    pulse: Pulse,
    waiting: Longs,
) -> None:
    """Depth first, the nearer half first. `waiting` is room for a stack of (node, first tile, end tile)."""
    for query in range(len(queries.values)):
        node, first, end, depth = 0, 0, len(tiles.coordinates), 0
        while not stopped(pulse):
            if end - first > 1:
                middle, left, right = (first + end) // 2, 2 * node + 1, 2 * node + 2
                near, far = (left, first, middle), (right, middle, end)
                if _to_box(tiles, right, rough, query, scales) < _to_box(tiles, left, rough, query, scales):
                    near, far = far, near
                waiting[depth, 0], waiting[depth, 1], waiting[depth, 2] = far
                (node, first, end), depth = near, depth + 1
                continue
            _search_tile(scales, points, tiles, first, queries, rough, query, k, nearest)
            depth -= 1
            while depth >= 0 and _to_box(tiles, waiting[depth, 0], rough, query, scales) > rough.limit[query]:
                depth -= 1
            if depth < 0:
                break
            node, first, end = waiting[depth, 0], waiting[depth, 1], waiting[depth, 2]


@inlined
def _to_box(tiles: Tiles, node: int, rough: Rough, query: int, scales: Scales) -> float:
    """No point in the node's box has a smaller rough distance."""
    total = 0.0
    for place in range(tiles.lows.shape[1]):
        scale, centre, cap = rough.scale[query, place], rough.centre[query, place], rough.cap[query, place]
        gap = max(
            np.float32(0), tiles.lows[node, place] * scale - centre, centre - tiles.highs[node, place] * scale
        )
        term = min(cap, gap + rough.offset[query, place])
        total += term if scales.manhattan else term * term
    return total


@inlined
def _rough_distances(coordinates: Singles, tile: int, rough: Rough, query: int, manhattan: bool) -> Lanes:
    sums = plus(0, 0)
    if rough.is_plain[query] and not manhattan:  # the common case, in two instructions where others take five
        for place in range(coordinates.shape[1]):
            term = minus(load(coordinates, tile, place), rough.centre[query, place])
            sums = plus(sums, times(term, term))
        return sums
    for place in range(coordinates.shape[1]):
        term = apart(
            times(load(coordinates, tile, place), rough.scale[query, place]), rough.centre[query, place]
        )
        term = capped(plus(term, rough.offset[query, place]), rough.cap[query, place])
        sums = plus(sums, term) if manhattan else plus(sums, times(term, term))
    return sums


@lean
def _search_tile(
    scales: Scales,
    points: Points,
    tiles: Tiles,
    tile: int,
    queries: Queries,
    rough: Rough,
    query: int,
    k: int,
    nearest: Nearest,
) -> None:
    sums = _rough_distances(tiles.coordinates, tile, rough, query, scales.manhattan)
    row, low, high = queries.values[query], queries.low[query], queries.high[query]
    lane, used = next_within(sums, rough.limit[query], -1), min(LANES, len(tiles.points) - tile * LANES)
    while lane < used:
        point = tiles.points[tile * LANES + lane]
        exact = distance(scales, row, low, high, points.values, points.rows[point]) * points.stretches[point]
        if _admit(nearest, query, point, exact, points.counts, k) and nearest.rows[query] >= k:
            farthest, slack = nearest.distances[query, nearest.sizes[query] - 1], rough.slack[query]
            limit = farthest + slack if scales.manhattan else (math.sqrt(farthest) + slack) ** 2
            rough.limit[query] = limit * (1 + _ROUNDING * (len(row) + 2)) + 1e-37
        lane = next_within(sums, rough.limit[query], lane)


@inlined
def _admit(nearest: Nearest, query: int, point: int, exact: float, counts: Ints, k: int) -> bool:
    """Put a point in its place in a query's list, if it has one. Whether the list may now end nearer."""
    points, distances, size = nearest.points[query], nearest.distances[query], nearest.sizes[query]
    is_full = nearest.rows[query] >= k
    if is_full and exact > distances[size - 1]:
        return False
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
    return not is_tie


@inlined
def _trim(nearest: Nearest, query: int, counts: Ints, k: int) -> None:
    """Drop the farthest points, all that tie together, for as long as k rows remain."""
    points, distances, rows = nearest.points[query], nearest.distances[query], nearest.rows[query]
    for last in range(nearest.sizes[query] - 1, 0, -1):
        rows -= counts[points[last]]
        if rows < k:
            break
        if distances[last - 1] < distances[last]:
            nearest.sizes[query], nearest.rows[query] = last, rows
