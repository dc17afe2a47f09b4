"""The distance in float32, from a query to a whole tile at once, and how far off it can be."""

import math
from typing import NamedTuple, Self

import numpy as np

from explorer.core.arrays import Bools, Floats, Ints
from explorer.core.jit.decorator import kernel
from explorer.core.jit.simd import where
from explorer.core.jit.simd_float32 import Lanes, absolute, capped, in_every_lane, load
from explorer.learners.neighbours.metric import Scales, difference, scaled
from explorer.learners.neighbours.search.tiles import Singles, Tiles

_PLAIN, _LABEL, _GAPPY, _GENERAL, _UNKNOWN_LABEL = range(5)
"""The forms of a difference. Most need only a part of the general formula, which takes far longer."""
_FORMS = 5
_ROUNDING = 2.0**-23
"""Twice the relative error of one operation."""
_LARGEST_ROUGH = 1e12


class Queries(NamedTuple):
    """Indexed [query, attribute]. The ranges are the metric's, widened to hold the query."""

    values: Floats
    low: Floats
    high: Floats


class Rough(NamedTuple):
    """One formula serves every kind of value: from a query to a coordinate x, the difference is
    min(|x·scale − centre| + offset, cap), and the cap if x is missing. All is indexed by query first.
    """

    scale: Singles
    centre: Singles
    offset: Singles
    cap: Singles
    places: np.ndarray
    """Indexed [query, form, i]: the first `counts[query, form]` are the attributes of that form."""
    counts: Ints
    base: Floats
    """What the query's missing labels add to all its distances."""
    slack: Floats
    """How far off the rough distance may be, before it is squared."""

    @classmethod
    def of(cls, scales: Scales, tiles: Tiles, queries: Queries) -> Self:
        count, dimensions = queries.values.shape
        scale, centre, offset, cap = np.empty((4, count, dimensions), np.float32)
        places, counts = np.empty((count, _FORMS, dimensions), np.uint32), np.zeros((count, _FORMS), np.int32)
        rough = cls(scale, centre, offset, cap, places, counts, *np.zeros((2, count)))
        _prepare(scales, tiles.has_gaps, queries, rough)
        return rough


@kernel(allocates=False)
def _prepare(scales: Scales, has_gaps: Bools, queries: Queries, rough: Rough) -> None:
    for query in range(len(queries.values)):
        caps = 0.0
        for place in range(queries.values.shape[1]):
            value, weight = queries.values[query, place], scales.weights[place]
            factor = weight if scales.manhattan or weight == 1 else math.sqrt(weight)
            if scales.nominal[place]:
                form, scale, centre, offset, cap = _LABEL, 1.0, value, 0.0, factor
                if math.isnan(value):
                    form, scale, centre, offset = _UNKNOWN_LABEL, 0.0, 0.0, 1.0
                    rough.base[query] += weight
            else:
                low, high = queries.low[query, place], queries.high[query, place]
                scale, centre, offset, cap = _numeric_terms(scales, place, value, low, high)
                scale, centre, offset, cap = scale * factor, centre * factor, offset * factor, cap * factor
                form = _GENERAL if scale != 1 or offset != 0 else _GAPPY if has_gaps[place] else _PLAIN
            rough.scale[query, place], rough.centre[query, place] = scale, centre
            rough.offset[query, place], rough.cap[query, place] = offset, cap
            rough.places[query, form, rough.counts[query, form]] = place
            rough.counts[query, form] += 1
            caps += cap if scales.manhattan else cap * cap
        length = caps if scales.manhattan else math.sqrt(caps)
        rough.slack[query] = 8 * _ROUNDING * length if length < _LARGEST_ROUGH else math.inf


@kernel(python=False, inline=True)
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


@kernel(python=False, inline=True)
def to_tile(tile: Singles, rough: Rough, query: int, manhattan: bool) -> Lanes:
    if rough.counts[query, _PLAIN] == len(tile) and not manhattan:  # the usual case needs no look-ups
        sums = in_every_lane(0)
        for place in range(len(tile)):
            sums = _added(sums, load(tile, place) - rough.centre[query, place], False)
        return sums
    # Given a constant, the compiler leaves the test out of the loops and fuses each square with its sum.
    return _to_tile(tile, rough, query, True) if manhattan else _to_tile(tile, rough, query, False)


@kernel(python=False, inline=True)
def _to_tile(tile: Singles, rough: Rough, query: int, manhattan: bool) -> Lanes:
    scale, centre, offset, cap = (
        rough.scale[query],
        rough.centre[query],
        rough.offset[query],
        rough.cap[query],
    )
    places, counts, sums = rough.places[query], rough.counts[query], in_every_lane(rough.base[query])
    for i in range(counts[_PLAIN]):
        place = places[_PLAIN, i]
        sums = _added(sums, load(tile, place) - centre[place], manhattan)
    for i in range(counts[_LABEL]):
        place = places[_LABEL, i]
        amount = cap[place] if manhattan else cap[place] * cap[place]
        sums = where(load(tile, place) != centre[place], sums + amount, sums)
    for i in range(counts[_GAPPY]):
        place = places[_GAPPY, i]
        sums = _added(sums, capped(load(tile, place) - centre[place], cap[place]), manhattan)
    for i in range(counts[_GENERAL]):
        place = places[_GENERAL, i]
        term = absolute(load(tile, place) * scale[place] - centre[place])
        sums = _added(sums, capped(term + offset[place], cap[place]), manhattan)
    return sums


@kernel(python=False, inline=True)
def _added(sums: Lanes, term: Lanes, manhattan: bool) -> Lanes:
    return sums + absolute(term) if manhattan else sums + term * term


@kernel(python=False, inline=True)
def to_box(tiles: Tiles, node: int, rough: Rough, query: int, manhattan: bool) -> float:
    """No point in the node's box has a smaller rough distance."""
    total = 0.0
    for place in range(tiles.lows.shape[1]):
        scale, centre, cap = rough.scale[query, place], rough.centre[query, place], rough.cap[query, place]
        gap = max(
            np.float32(0), tiles.lows[node, place] * scale - centre, centre - tiles.highs[node, place] * scale
        )
        term = min(cap, gap + rough.offset[query, place])
        total += term if manhattan else term * term
    return total


@kernel(python=False, inline=True)
def at_most(total: float, rough: Rough, query: int, manhattan: bool) -> float:
    """Given a point's rough distance or its exact one, the most that the other can be."""
    total *= 1 + _ROUNDING * (rough.cap.shape[1] + 8)
    total += 1e-37  # squares may underflow
    return total + rough.slack[query] if manhattan else (math.sqrt(total) + rough.slack[query]) ** 2
