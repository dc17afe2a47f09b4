"""The best cut of a numeric attribute, among its rows in order."""

import math
from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Floats, Longs
from explorer.core.entropy import EPSILON, LN2
from explorer.core.jit.decorator import kernel
from explorer.core.jit.intrinsics import trailing_zeros
from explorer.core.jit.records import Record, Records
from explorer.core.jit.simd import (
    WIDTH,
    Vector,
    filled,
    greater,
    greatest,
    load,
    places,
    store,
    total,
    truths,
    where,
)
from explorer.learners.trees.criteria.scoring import (
    C45,
    NO_GAIN,
    OFFERED,
    RANDOM,
    ROUNDING,
    Cuts,
    Known,
    Rules,
    Summary,
    all_known,
    rate,
    rest_known,
    term,
    unit,
)
from explorer.learners.trees.splitters.buffers import Search
from explorer.learners.trees.splitters.columns import Ranks, midpoint
from explorer.learners.trees.splitters.fast.block_bounds import (
    CEILING,
    MOST_CLASSES_BOUNDED,
    Blocks,
    bound_blocks,
    score_blocks,
)
from explorer.learners.trees.splitters.fast.radix_sort import RANK_SHIFT
from explorer.learners.trees.structure.nodes import AT_MOST, BELOW, int64

_C45_SIDE_FRACTION = 0.1
_C45_SIDE_CAP = 25.0
_NEGLIGIBLE_SIDE = 1e-9
"""Dividing by a smaller fraction of the weight would magnify rounding errors into a winning score."""
_FEWEST_CUTS_BOUNDED = 32
NEAR = 32.0
"""Cuts within so many tolerances of the best are looked at first."""
_UNSURE = -1


class Sequence(NamedTuple):
    """A node's rows in order of an attribute, or cells of its table that stand for them."""

    keys: Longs
    items: Records
    row_count: int


@kernel(python=False, inline=True)
def _least_side(known_weight: float, declared_classes: int, rules: Rules) -> float:
    """The weight that each side of a cut needs."""
    if rules.method != C45:
        return _NEGLIGIBLE_SIDE * known_weight if rules.squares else 0.0
    share = _C45_SIDE_FRACTION * known_weight / declared_classes
    return rules.leaf_weight if share - rules.leaf_weight < EPSILON else min(share, _C45_SIDE_CAP)


@kernel(python=False, inline=True)
def _set_aside_missing(
    keys: Longs, missing_rank: int, items: Records, tallies: Records, summary: Summary, rules: Rules
) -> tuple[int, Known]:
    """The number of the rows that have a value, and the rest that is to know of them."""
    count, weight, known = len(keys), summary.weight, all_known(tallies, summary)
    while count and keys[count - 1] >> RANK_SHIFT == missing_rank:
        count -= 1
        item = items[np.uint32(keys[count])]
        tallies[np.uint32(item.label)].known -= item.amount
        weight -= item.weight
    return count, known if count == len(keys) else rest_known(weight, tallies, summary, rules)


@kernel(python=False, inline=True)
def _cut_range(
    sequence: Sequence, count: int, weight: float, declared_classes: int, rules: Rules
) -> tuple[int, int]:
    """The cuts that leave enough on each side. The first `count` keys have a value, and this weight."""
    keys, items, least_rows = sequence.keys, sequence.items, rules.leaf_rows
    least_weight = _least_side(weight, declared_classes, rules)
    if rules.method == C45:
        if 2 * least_weight - (sequence.row_count - (len(keys) - count)) > EPSILON:
            return 0, 0
        least_weight = max(least_weight - EPSILON, 0.0)
    low = high = 0
    low_weight = high_weight = 0.0
    while low < count and (low_weight <= least_weight or low < least_rows):
        low_weight += items[np.uint32(keys[np.uint32(low)])].weight
        low += 1
    while high < count and (high_weight <= least_weight or high < least_rows):
        high += 1
        high_weight += items[np.uint32(keys[np.uint32(count - high)])].weight
    return low - 1, count - high


@kernel(python=False, inline=True)
def _tie_close_values(keys: Longs, count: int, column: Record, levels: Floats, tied: Longs) -> None:
    """Copy the keys, with the same rank for neighbours that are too close to cut between."""
    run, previous = 0, keys[0] >> RANK_SHIFT
    for index in range(count):
        rank = keys[index] >> RANK_SHIFT
        if rank - previous > column.crowd:  # which saves fetching the values
            run += 1
        else:
            run += levels[np.uint32(previous)] + column.least_gap < levels[np.uint32(rank)]
        tied[index], previous = run << RANK_SHIFT | np.uint32(keys[index]), rank


@kernel(python=False, inline=True)
def _is_cut(keys: Longs, start: int, cuts: Cuts) -> Vector:
    differs = load(keys, start) >> RANK_SHIFT != load(keys, start + 1) >> RANK_SHIFT
    return differs & (places() + start >= cuts.first) & (places() + start < cuts.end)


@kernel(python=False, inline=True)
def _count_cuts(keys: Longs, cuts: Cuts) -> int:
    counts = filled(0)
    for start in range(cuts.first, cuts.end, WIDTH):
        counts += where(_is_cut(keys, start, cuts), 1, 0)
    return total(counts)


@kernel(python=False, inline=True)
def _strike_out(start: int, end: int, keys: Longs, cuts: Cuts, purities: Floats) -> tuple[float, int]:
    """In these blocks, make the purity -inf where there is no cut. Returns the best, and how many cuts."""
    best, counts = filled(-math.inf), filled(0)
    for first in range(start * WIDTH, end * WIDTH, WIDTH):
        is_cut = _is_cut(keys, first, cuts)
        kept = where(is_cut, load(purities, first), -math.inf)
        store(purities, first, kept)
        best, counts = greater(kept, best), counts + where(is_cut, 1, 0)
    return greatest(best), total(counts)


@kernel(python=False)
def _score_promising(
    keys: Longs,
    items: Records,
    tallies: Records,
    cuts: Cuts,
    floor: float,
    margin: float,
    room: Blocks,
    rules: Rules,
) -> float:
    """Score at least the cuts within `margin` of the best, if that is above `floor`, and return the best."""
    start, end, ceilings = cuts.first // WIDTH, (cuts.end + WIDTH - 1) // WIDTH, room.figures[CEILING]
    block, stretch, following, best = int64(0), end, end, -math.inf
    if cuts.end >= _FEWEST_CUTS_BOUNDED and cuts.class_count <= MOST_CLASSES_BOUNDED and not rules.squares:
        bound_blocks(keys, items, tallies, cuts, room, rules)
        block, stretch, following, highest = end, 1, start, floor
        for other in range(start, end):
            store(room.purities, other * WIDTH, filled(-math.inf))
            ceiling = where(
                truths(_is_cut(keys, other * WIDTH, cuts)) != 0, ceilings[np.uint32(other)], -math.inf
            )
            ceilings[np.uint32(other)] = ceiling
            block, highest = where(ceiling > highest, other, block), greater(ceiling, highest)
    while block < end:  # the likeliest goes first, so as to rule out most others
        score_blocks(block, block + stretch, keys, items, tallies, cuts, room, rules)
        best = greater(_strike_out(block, block + stretch, keys, cuts, room.purities)[0], best)
        ceilings[block], cutoff = -math.inf, greater(best, floor) - margin
        while following < end and not ceilings[np.uint32(following)] > cutoff:  # which may be NaN
            following += 1
        block = following
    return best


@kernel(python=False, inline=True)
def _leader(purities: Floats, cuts: Cuts, bar: float, cutoff: float, tolerance: float) -> int:
    """The cut that leads when all have been tried in order, or _UNSURE if those up to `cutoff` matter.

    A cut takes the lead if its purity is above `bar`, which then rises to `tolerance` above that. So this
    tries each height at which the lesser cuts could have left the bar.
    """
    trial, leader = greater(cutoff, bar), int64(_UNSURE)
    while leader == _UNSURE or (cutoff > bar and trial <= cutoff + tolerance):
        first = latest = int64(_UNSURE)
        for start in range(cuts.first // WIDTH * WIDTH, cuts.end, WIDTH):
            above = truths(load(purities, start) > trial)
            while above:
                latest = start + trailing_zeros(above)
                first, trial = where(first == _UNSURE, latest, first), purities[latest] + tolerance
                above = truths(load(purities, start) > trial)
        if latest == _UNSURE or _UNSURE < leader != latest:
            return _UNSURE
        trial, leader = purities[first], latest
    return leader


@kernel(python=False)
def place_threshold(offer: Record, levels: Floats) -> None:
    """Left until an offer is wanted, since fetching the two values takes longer than a small node's scan."""
    if AT_MOST <= offer.kind <= BELOW:
        below, above = levels[offer.rank_below], levels[offer.rank_above]
        middle = midpoint(below, above)
        offer.threshold = above if offer.kind == BELOW and middle == below else middle


@kernel(python=False, inline=True)
def _describe(
    offer: Record, keys: Longs, cut: int, items: Records, weight: float, summary: Summary, rules: Rules
) -> None:
    """Complete an offer that has its gain. `keys` and `weight` are of the rows that have a value."""
    offer.status, offer.kind = OFFERED, BELOW if rules.method == RANDOM else AT_MOST
    offer.rank_below, offer.rank_above = keys[cut] >> RANK_SHIFT, keys[cut + 1] >> RANK_SHIFT
    if rules.method == C45 and offer.gain <= EPSILON:
        offer.status = NO_GAIN
    elif rules.method == C45:
        shorter_side = 0.0
        for key in keys[: cut + 1] if 2 * cut < len(keys) else keys[cut + 1 :]:
            shorter_side += items[np.uint32(key)].weight
        rate(offer, term(shorter_side, rules) + term(weight - shorter_side, rules), weight, summary, rules)


@kernel(python=False)
def offer_cut(
    offer: Record,
    column: Record,
    sequence: Sequence,
    least_gain: float,
    margin: float,
    ranks: Ranks,
    search: Search,
    summary: Summary,
    rules: Rules,
) -> bool:
    """Saves time by making no offer that would gain less than `least_gain`.

    It looks closely only at the cuts within `margin` tolerances of the best, and fails if others matter.
    """
    keys, items, tallies, purities = sequence.keys, sequence.items, search.tallies, search.blocks.purities
    count, known = _set_aside_missing(keys, column.level_count, items, tallies, summary, rules)
    if count < 2 or keys[0] >> RANK_SHIFT == keys[count - 1] >> RANK_SHIFT:
        return True
    first, end = _cut_range(sequence, count, known.weight, len(search.class_numbers), rules)
    if first >= end:
        return True
    distinct, cuts = keys, Cuts(first, end, known.weight, known.terms, summary.class_count)
    if column.least_gap:
        distinct = search.spare_keys
        _tie_close_values(keys, count, column, ranks.levels[column.attribute], distinct)
    tolerance = EPSILON * unit(summary, rules) if rules.method == C45 else ROUNDING * summary.scale
    bar = known.unsplit + tolerance if rules.method == C45 else -math.inf
    if rules.method == C45:
        offer.cut_count = _count_cuts(distinct, cuts)
    # C4.5 charges for the choice among the cuts (Quinlan 1996).
    offer.penalty = math.log(max(offer.cut_count, 1)) / (LN2 * summary.weight) if rules.mdl else 0.0
    floor = max(known.unsplit + (least_gain + offer.penalty) * unit(summary, rules), bar)
    top = _score_promising(distinct, items, tallies, cuts, floor, margin * tolerance, search.blocks, rules)
    if not top > floor:
        return True
    best = _leader(purities, cuts, bar, top - margin * tolerance, tolerance)
    if best != _UNSURE:
        offer.gain = (purities[best] - known.unsplit) / unit(summary, rules) - offer.penalty
        _describe(offer, keys[:count], best, items, known.weight, summary, rules)
    return best != _UNSURE or margin == math.inf
