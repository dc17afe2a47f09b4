"""Approximate distances in float32, many at once, and a bound on their error."""

import math
from typing import NamedTuple, Self

import numpy as np

from explorer.core.arrays import Bools, Floats, Ints
from explorer.core.jit.decorator import kernel
from explorer.core.jit.intrinsics import trailing_zeros
from explorer.core.jit.simd import greater, where
from explorer.core.jit.simd_float32 import LANES, Lanes, absolute, false_lanes, in_every_lane, load
from explorer.learners.neighbours.metric import Scales, difference, scaled
from explorer.learners.neighbours.search.tiles import Singles, Tiles, half_less_rounding

_PLAIN, _LABEL, _WITH_MISSING, _GENERAL = range(4)
"""The forms of a difference. Most need only a part of the general formula, which takes much longer."""
_ROUNDING, _ROUNDING_64 = 2.0**-23, 2.0**-52
"""Twice the relative error of one operation, in float32 and in float64."""
_LARGEST_SAFE = 1e12
"""The squares of longer distances could overflow."""


class Queries(NamedTuple):
    """The rows whose neighbours are wanted, and each one's widened ranges. All are [query, attribute]."""

    values: Floats
    low: Floats
    high: Floats


class Terms(NamedTuple):
    """A batch of up to LANES queries, prepared for one formula that serves every kind of value.

    The difference to a coordinate x is min(|x × scale − centre| + offset, cap), or the cap if x is missing.
    These four are indexed [attribute, query].
    """

    scale: Singles
    centre: Singles
    offset: Singles
    cap: Singles
    attributes: np.ndarray
    """Indexed [query, form, i]. The first `counts[query, form]` are in use."""
    counts: Ints
    is_plain: Bools
    """For each attribute, whether |x − centre| is its difference for all queries and all known x."""
    half_square: Floats
    """½|centre|² for `rule_out`, or NaN if the query's distance is not a plain Euclidean one."""
    error: Floats
    """The absolute error that each query's distances may have, before they are squared."""

    @classmethod
    def allocate(cls, dimensions: int) -> Self:
        scale, centre, offset, cap = np.zeros((4, dimensions, LANES), np.float32)
        forms = np.empty((LANES, 4, dimensions), np.uint32), np.zeros((LANES, 4), np.int32)
        return cls(scale, centre, offset, cap, *forms, np.empty(dimensions, bool), *np.zeros((2, LANES)))


@kernel(python=False)
def prepare(terms: Terms, scales: Scales, tiles: Tiles, queries: Queries) -> None:
    """Fill in the terms of a batch of queries."""
    terms.is_plain[:], terms.counts[:] = True, 0
    for query, row in enumerate(queries.values):
        caps = centres = 0.0
        for j, value in enumerate(row):
            factor = scales.weights[j] if scales.manhattan else math.sqrt(scales.weights[j])
            if not scales.nominal[j]:
                low, high = queries.low[query, j], queries.high[query, j]
                scale, centre, offset, cap = _numeric_terms(scales, j, tiles.origin[j], value, low, high)
                scale, centre, offset, cap = scale * factor, centre * factor, offset * factor, cap * factor
                form = _WITH_MISSING if tiles.has_missing[j] else _PLAIN
                form = form if np.float32(scale) == 1 and offset == 0 else _GENERAL
                centres += 0.0 if math.isnan(centre) else abs(centre) if scales.manhattan else centre * centre
            else:  # a missing label is NaN, which differs from every label
                form, scale, centre, offset, cap = _LABEL, 1.0, value, 0.0, factor
            terms.scale[j, query], terms.centre[j, query] = scale, centre
            terms.offset[j, query], terms.cap[j, query] = offset, cap
            terms.attributes[query, form, terms.counts[query, form]] = j
            terms.counts[query, form] += 1
            terms.is_plain[j] &= form in (_PLAIN, _WITH_MISSING)
            caps += cap if scales.manhattan else cap * cap
        if not scales.manhattan:
            caps, centres = math.sqrt(caps), math.sqrt(centres)
        # Coordinates near the query are rounded about as much as its own. The exact distance is rounded too.
        error = 8 * (_ROUNDING * centres + _ROUNDING_64 * caps)
        terms.error[query] = error if caps < _LARGEST_SAFE else math.inf
        is_usual = terms.counts[query, _PLAIN] == len(row) and not scales.manhattan
        terms.half_square[query] = centres * centres * half_less_rounding(len(row)) if is_usual else math.nan


@kernel(python=False, inline=True)
def _numeric_terms(
    scales: Scales, j: int, origin: float, value: float, low: float, high: float
) -> tuple[float, float, float, float]:
    """The scale, centre, offset and cap for a query's value, whose widened range is from `low` to `high`."""
    scale = 1.0
    if scales.normalise:
        if scales.high[j] > scales.low[j]:
            scale = scaled(scales.high[j], low, high) - scaled(scales.low[j], low, high)
        value, origin, low, high = scaled(value, low, high), scaled(origin, low, high), 0.0, 1.0
    cap = difference(value, math.nan, low, high)
    if math.isnan(value):  # the distance to the far end of the range is that to its middle, plus half of it
        return scale, low - origin + cap / 2, cap / 2, cap
    return scale, value - origin, 0.0, cap


@kernel(python=False, inline=True)
def to_tile(tile: Singles, terms: Terms, query: int, manhattan: bool) -> Lanes:
    """The approximate distances from one query to all the points of a tile."""
    # Given a constant, the compiler leaves the test out of the loops and fuses each square with its sum.
    return _to_tile(tile, terms, query, True) if manhattan else _to_tile(tile, terms, query, False)


@kernel(python=False, inline=True)
def _to_tile(tile: Singles, terms: Terms, query: int, manhattan: bool) -> Lanes:
    attributes, counts, sums = terms.attributes[query], terms.counts[query], in_every_lane(0)
    centre, cap = terms.centre, terms.cap
    for i in range(counts[_PLAIN]):
        j = attributes[_PLAIN, i]
        sums = _add(sums, centre[j, query] - load(tile, j), manhattan)
    for i in range(counts[_LABEL]):
        j = attributes[_LABEL, i]
        amount = cap[j, query] if manhattan else cap[j, query] * cap[j, query]
        sums = where(load(tile, j) != centre[j, query], sums + amount, sums)
    for i in range(counts[_WITH_MISSING]):
        j = attributes[_WITH_MISSING, i]
        sums = _add(sums, _capped(load(tile, j) - centre[j, query], cap[j, query]), manhattan)
    for i in range(counts[_GENERAL]):
        j = attributes[_GENERAL, i]
        term = absolute(load(tile, j) * terms.scale[j, query] - centre[j, query])
        sums = _add(sums, _capped(term + terms.offset[j, query], cap[j, query]), manhattan)
    return sums


@kernel(python=False, inline=True)
def rule_out(tile: Singles, half_squares: Singles, terms: Terms, limit: Singles, bits: int) -> int:
    """Each bit stands for a query. Clear it if the whole tile is surely past that query's limit.

    It uses ½|x − c|² = ½|x|² − x·c + ½|c|², which is less precise than `to_tile` but about twice as fast.
    """
    waiting = bits
    while waiting:
        query, waiting, sums = trailing_zeros(waiting), waiting & (waiting - 1), load(half_squares, 0)
        if not math.isnan(terms.half_square[query]):
            for j in range(len(tile)):
                sums = sums - terms.centre[j, query] * load(tile, j)
            bits ^= np.int64(false_lanes(sums > limit[query] / 2 - terms.half_square[query]) == 0) << query
    return bits


@kernel(python=False, inline=True)
def to_box(box: Singles, terms: Terms, manhattan: bool) -> Lanes:
    """The approximate distances from all the queries to a box. No point inside it is nearer."""
    sums = in_every_lane(0)
    for j in range(box.shape[1]):
        low, high, centre = box[0, j], box[1, j], load(terms.centre, j)
        if terms.is_plain[j]:
            gap = greater(greater(low - centre, centre - high), 0)
        else:
            scale = load(terms.scale, j)
            gap = greater(greater(low * scale - centre, centre - high * scale), 0)
            gap = _capped(gap + load(terms.offset, j), load(terms.cap, j))
        sums = _add(sums, gap, manhattan)
    return sums


@kernel(python=False, inline=True)
def _capped(term: Lanes, cap: Lanes) -> Lanes:
    """The smaller of the two, or the cap where the term is NaN."""
    return where(term < cap, term, cap)


@kernel(python=False, inline=True)
def _add(sums: Lanes, term: Lanes, manhattan: bool) -> Lanes:
    return sums + absolute(term) if manhattan else sums + term * term


@kernel(python=False, inline=True)
def upper_bound(total: float, terms: Terms, query: int, manhattan: bool) -> float:
    """Given a point's approximate distance or its exact one, the most that the other can be."""
    total *= 1 + _ROUNDING * (len(terms.cap) + 16)
    total += 1e-37  # squares may underflow
    return total + terms.error[query] if manhattan else (math.sqrt(total) + terms.error[query]) ** 2
