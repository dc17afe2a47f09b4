"""The best cut of a numeric attribute, found in one pass over its rows in order.

These kernels compile twice: for whole weights, whose logarithms come from a table, and for any others.
"""

import math
from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Floats, Longs
from explorer.core.entropy import EPSILON
from explorer.learners.trees.ranks import RANK_SHIFT, midpoint
from explorer.learners.trees.records import AT_MOST, BELOW, Record, Records, glue, inlined, inner, int64
from explorer.learners.trees.scoring import (
    C45,
    NO_GAIN,
    OFFERED,
    RANDOM,
    ROUNDING,
    STUMP,
    Rules,
    Summary,
    rate,
    term,
    unit,
    unsplit_purity,
)

_C45_SIDE_FRACTION = 0.1
_C45_SIDE_CAP = 25.0
_NEGLIGIBLE_SIDE = 1e-9
"""Dividing by a smaller fraction of the weight would magnify rounding errors into a winning score."""
_CEILING_SLACK = 1e-4
"""For each class: more than a purity can be off by, given that C4.5 takes tiny amounts for nothing."""


class _Known(NamedTuple):
    """The rows that have a value. A cut may follow any of those from `first` to before `last`."""

    weight: float
    terms: float
    first: int
    last: int
    class_count: int


@inlined
def _term(amount: float, table: Floats, rules: Rules) -> float:
    if isinstance(amount, float):
        return term(np.float64(amount), rules)  # the cast saves compiling it for whole numbers too
    return np.float64(amount * amount) if rules.squares else table[np.uint64(amount)]


@inlined
def _renew_terms(
    tally: Record, left_terms: float, right_terms: float, table: Floats, rules: Rules
) -> tuple[float, float]:
    """Bring a class's terms up to date, and return each side's new sum of terms."""
    left_term, right_term = _term(tally.left, table, rules), _term(tally.right, table, rules)
    sums = left_terms - tally.left_term + left_term, right_terms - tally.right_term + right_term
    tally.left_term, tally.right_term = left_term, right_term
    return sums


@inner
def _least_side(known_weight: float, declared_classes: int, rules: Rules) -> float:
    """The weight that each side of a cut needs."""
    if rules.method != C45:
        return _NEGLIGIBLE_SIDE * known_weight if rules.squares else 0.0
    share = _C45_SIDE_FRACTION * known_weight / declared_classes
    return rules.leaf_weight if share - rules.leaf_weight < EPSILON else min(share, _C45_SIDE_CAP)


@glue
def _set_aside_missing(
    keys: Longs, missing_rank: int, items: Records, tallies: Records, summary: Summary
) -> tuple[int, float]:
    """Put the rows that have a value on the right, and return their number and weight."""
    count, weight = len(keys), summary.weight
    for label in range(summary.class_count):
        tallies[label].left, tallies[label].left_term, tallies[label].right = 0, 0.0, tallies[label].total
    while count and keys[count - 1] >> RANK_SHIFT == missing_rank:
        count -= 1
        item = items[np.uint32(keys[count])]
        tallies[item.label].right -= item.amount
        weight -= item.weight
    return count, weight


@glue
def _cut_range(
    keys: Longs, count: int, items: Records, least_weight: float, least_rows: int
) -> tuple[int, int]:
    """The cuts that leave more than `least_weight`, and at least `least_rows`, on each side."""
    low = high = 0
    low_weight = high_weight = 0.0
    while low < count and (low_weight <= least_weight or low < least_rows):
        low_weight += items[np.uint32(keys[low])].weight
        low += 1
    while high < count and (high_weight <= least_weight or high < least_rows):
        high += 1
        high_weight += items[np.uint32(keys[count - high])].weight
    return low - 1, count - high


@glue
def _scan(
    offer: Record,
    keys: Longs,
    levels: Floats,
    gap: float,
    items: Records,
    tallies: Records,
    table: Floats,
    known: _Known,
    bar: float,
    tolerance: float,
    rules: Rules,
) -> tuple[int, float, float]:
    """Move rows from right to left. Returns the last row left of the best cut, their weight, and its purity.

    A cut takes the lead if its purity is above `bar`, which then rises to `tolerance` above that.

    Where logarithms are not in a table, only the cuts that may lead are scored. Purity is convex, so a row
    raises it by at most its weight times the final slope, ln q ≤ q − 1, where q is its class's share of the
    left over its share of the right. These rises add up to a `ceiling`.
    """
    takes_logs = isinstance(items[0].weight, float) and not rules.squares
    ceiling, scored = math.inf, -1
    total = known.weight if isinstance(items[0].weight, float) else int64(known.weight)
    left_weight = best_weight = total - total
    left_terms, right_terms = 0.0, known.terms
    best, best_purity, cut_count = -1, 0.0, 0
    for index in range(known.last):
        item = items[np.uint32(keys[index])]
        rank, next_rank = np.uint32(keys[index] >> RANK_SHIFT), np.uint32(keys[index + 1] >> RANK_SHIFT)
        tally = tallies[item.label]
        tally.left, tally.right = tally.left + item.amount, tally.right - item.amount
        left_weight += item.weight
        if not takes_logs:
            left_terms, right_terms = _renew_terms(tally, left_terms, right_terms, table, rules)
        allowed = (rank != next_rank) & (index >= known.first)
        if gap:
            allowed &= levels[rank] + gap < levels[next_rank]
        cut_count += allowed
        if takes_logs:
            q = abs(tally.left * (total - left_weight) / (tally.right * left_weight))
            ceiling += item.weight * (q - 1)
            if not allowed or ceiling <= bar:
                continue
            moved, scored = index - scored, index
            for back in range(min(moved, known.class_count)):  # the moved rows' classes, or all if fewer
                label = back if moved >= known.class_count else items[np.uint32(keys[index - back])].label
                tally = tallies[np.uint32(label)]
                left_terms, right_terms = _renew_terms(tally, left_terms, right_terms, table, rules)
        if rules.squares:
            score = left_terms / left_weight + right_terms / (total - left_weight)
        else:
            sides = _term(left_weight, table, rules) + _term(total - left_weight, table, rules)
            score = left_terms + right_terms - sides
            ceiling = score + _CEILING_SLACK * known.class_count
        if allowed & (score > bar):
            best, best_weight, best_purity, bar = index, left_weight, score, score + tolerance
    offer.cut_count = cut_count
    return best, np.float64(best_weight), best_purity


@glue
def _charge(offer: Record, left_weight: float, known_weight: float, summary: Summary, rules: Rules) -> None:
    """C4.5 charges for the choice among the cuts (Quinlan 1996), and judges what is left by its ratio."""
    offer.penalty = math.log2(offer.cut_count) / summary.weight if rules.mdl else 0.0
    offer.gain -= offer.penalty
    if offer.gain > EPSILON:
        sides = term(left_weight, rules) + term(known_weight - left_weight, rules)
        rate(offer, sides, known_weight, summary, rules)
    else:
        offer.status = NO_GAIN


@inner
def place_threshold(offer: Record, levels: Floats) -> None:
    """Left until an offer is wanted, since fetching the two values takes longer than a small node's scan."""
    if AT_MOST <= offer.kind <= BELOW:
        below, above = levels[offer.rank_below], levels[offer.rank_above]
        middle = midpoint(below, above)
        offer.threshold = above if offer.kind == BELOW and middle == below else middle


@inner
def offer_cut(
    offer: Record,
    column: Record,
    keys: Longs,
    levels: Floats,
    items: Records,
    tallies: Records,
    table: Floats,
    declared_classes: int,
    summary: Summary,
    rules: Rules,
) -> None:
    count, weight = _set_aside_missing(keys, column.level_count, items, tallies, summary)
    if count < 2 or keys[0] >> RANK_SHIFT == keys[count - 1] >> RANK_SHIFT:
        return
    least = _least_side(weight, declared_classes, rules)
    if rules.method == C45:
        if 2 * least - count > EPSILON:
            return
        least = max(least - EPSILON, 0.0)
    first, last = _cut_range(keys, count, items, least, rules.leaf_rows)
    terms = missing_terms = 0.0
    for tally in tallies[: summary.class_count]:
        tally.right_term = _term(tally.right, table, rules)
        terms += tally.right_term
        if rules.method == STUMP and count < len(keys):
            missing_terms += _term(tally.total - tally.right, table, rules)
    unsplit = unsplit_purity(terms, weight, missing_terms, summary, rules)
    tolerance = EPSILON * unit(summary, rules) if rules.method == C45 else ROUNDING * summary.scale
    bar = unsplit + tolerance if rules.method == C45 else -math.inf
    known = _Known(weight, terms, first, last, summary.class_count)
    best, left_weight, best_purity = _scan(
        offer, keys, levels, column.least_gap, items, tallies, table, known, bar, tolerance, rules
    )
    if best >= 0:
        offer.gain = (best_purity - unsplit) / unit(summary, rules)
        offer.status, offer.kind = OFFERED, BELOW if rules.method == RANDOM else AT_MOST
        offer.rank_below, offer.rank_above = keys[best] >> RANK_SHIFT, keys[best + 1] >> RANK_SHIFT
        if rules.method == C45:
            _charge(offer, left_weight, weight, summary, rules)
