"""The best threshold of a numeric attribute: go through the rows in order, and score every cut.

Cut i lies between sorted rows i and i + 1.
"""

import math
from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Floats, Longs
from explorer.core.entropy import EPSILON
from explorer.core.jit.decorator import kernel
from explorer.core.jit.records import Record, Records
from explorer.learners.trees.criteria.entropy import x_log_x
from explorer.learners.trees.criteria.gain_ratio import gain_ratio, split_information, threshold_penalty
from explorer.learners.trees.criteria.scoring import (
    ROUNDING,
    NodeStats,
    class_term,
    gain_unit,
    impurity_proxy,
    none_missing,
    some_missing,
)
from explorer.learners.trees.growth_params import ENTROPY, Criterion, GrowthParams
from explorer.learners.trees.splitters.buffers import NO_GAIN, RANK_SHIFT, VALID, SplitBuffers
from explorer.learners.trees.splitters.columns import midpoint
from explorer.learners.trees.structure.nodes import AT_MOST, BELOW, int64

_C45_SIDE_FRACTION, _C45_SIDE_CAP = 0.1, 25.0
_NEGLIGIBLE_SIDE = 1e-9
"""Dividing by a smaller fraction of the weight would magnify rounding errors into a winning score."""


class Cuts(NamedTuple):
    """The cuts of one attribute at one node."""

    rows: Longs
    """The sorted rows that have a value. A cut is possible where their rank changes."""
    observations: Records
    first: int
    end: int
    """Cuts `first` to `end - 1` leave enough on each side."""
    weight: float
    unsplit: float
    """The weight of the rows, and their proxy before the split."""
    tolerance: float
    """A cut must beat an earlier one's proxy by this much."""
    min_proxy: float
    """A cut with no higher proxy is never chosen."""


@kernel(python=False, inline=True)
def score_cuts(
    cuts: Cuts,
    start: int,
    end: int,
    left_weight: float,
    totals: Records,
    proxies: Floats,
    criterion: Criterion,
) -> float:
    """Set `proxies[start:end]` and return the highest. Where no cut is possible, the proxy is -inf.

    `left_weight` and each class's `left` must be those of the rows before `start`.
    """
    rows, observations, left_terms, right_terms = cuts.rows, cuts.observations, 0.0, 0.0
    for total in totals:
        total.left_term = class_term(total.left, criterion)
        total.right_term = class_term(total.known - total.left, criterion)
        left_terms, right_terms = left_terms + total.left_term, right_terms + total.right_term
    highest = -math.inf
    for cut in range(np.uint32(start), np.uint32(end)):
        row = observations[np.uint32(rows[cut])]  # this row moves from the right side to the left
        total = totals[np.uint32(row.label)]
        left, left_weight = total.left + row.amount, left_weight + row.weight
        left_term, right_term = class_term(left, criterion), class_term(total.known - left, criterion)
        left_terms = left_terms - total.left_term + left_term
        right_terms = right_terms - total.right_term + right_term
        total.left, total.left_term, total.right_term = left, left_term, right_term
        proxy = -math.inf
        if cut >= cuts.first and rows[cut] >> RANK_SHIFT != rows[cut + 1] >> RANK_SHIFT:
            proxy = impurity_proxy(left_terms, left_weight, criterion)
            proxy += impurity_proxy(right_terms, cuts.weight - left_weight, criterion)
        proxies[cut] = proxy
        highest = proxy if proxy > highest else highest
    return highest


@kernel(python=False, inline=True)
def first_best_cut(cuts: Cuts, start: int, end: int, proxies: Floats) -> int:
    """The best of these scored cuts. Of cuts that tie within the tolerance, the first wins."""
    best, to_beat = start, cuts.min_proxy
    for cut in range(start, end):
        if proxies[np.uint32(cut)] > to_beat:
            best, to_beat = cut, proxies[np.uint32(cut)] + cuts.tolerance
    return best


@kernel(python=False)
def best_cut(cuts: Cuts, needed: float, totals: Records, proxies: Floats, criterion: Criterion) -> int:
    """The best cut, or -1 if no cut's proxy is above `needed`."""
    for total in totals:
        total.left = 0.0
    highest = score_cuts(cuts, int64(0), cuts.end, 0.0, totals, proxies, criterion)
    return first_best_cut(cuts, cuts.first, cuts.end, proxies) if highest > needed else -1


@kernel(python=False, inline=True)
def allowed_cuts(
    rows: Longs,
    observations: Records,
    row_count: int,
    column: Record,
    levels: Floats,
    buffers: SplitBuffers,
    stats: NodeStats,
    params: GrowthParams,
) -> Cuts:
    """Set aside the sorted rows that lack the value, and find which cuts the stopping rules allow.

    `row_count` is the node's size. It exceeds `len(rows)` if these stand for the cells of a histogram.
    """
    totals, criterion, count, weight = buffers.totals, params.criterion, len(rows), stats.weight
    known = none_missing(totals, stats)
    while count and rows[count - 1] >> RANK_SHIFT == column.level_count:
        count -= 1
        row = observations[np.uint32(rows[count])]
        totals[np.uint32(row.label)].known -= row.amount
        weight -= row.weight
    if count < len(rows):
        known, row_count = some_missing(weight, totals, stats, params), row_count - (len(rows) - count)
    rows, min_rows, first, end = rows[:count], params.stopping.min_leaf_rows, 0, 0
    can_cut = count > 1 and rows[0] >> RANK_SHIFT != rows[count - 1] >> RANK_SHIFT
    min_weight = 0.0 if criterion.impurity == ENTROPY else _NEGLIGIBLE_SIDE * weight
    if params.splits.c45_cuts:
        min_weight = _c45_min_side(weight / len(buffers.class_numbers), params.stopping.min_leaf_weight)
        can_cut = can_cut and 2 * min_weight - row_count <= EPSILON
        min_weight = max(min_weight - EPSILON, 0.0)
    if can_cut:
        first = _rows_for_a_side(rows, observations, min_weight, min_rows) - 1
        end = count - _rows_for_a_side(rows[::-1], observations, min_weight, min_rows)
        if column.min_gap:
            rows = _merge_close_values(rows, column, levels, buffers.spare[:count])
    tolerance, min_proxy = ROUNDING * stats.scale, -math.inf
    if criterion.epsilon:
        tolerance = criterion.epsilon * gain_unit(stats, criterion)
        min_proxy = known.unsplit + tolerance
    return Cuts(rows, observations, first, end, weight, known.unsplit, tolerance, min_proxy)


@kernel(python=False, inline=True)
def one_cut(cuts: Cuts, levels: Floats, share: float) -> Cuts:
    """Only the cut at this `share` of the way from the least value to the greatest, if that is allowed."""
    rows = cuts.rows
    low, high = levels[rows[0] >> RANK_SHIFT], levels[rows[len(rows) - 1] >> RANK_SHIFT]
    cut, last = 0, len(rows) - 1
    while last - cut > 1:
        middle = (cut + last) >> 1
        value = levels[rows[middle] >> RANK_SHIFT]
        is_left = value < high and (value == low or value <= (1 - share) * low + share * high)
        cut, last = (middle, last) if is_left else (cut, middle)
    first, end = max(cut, cuts.first), min(cut + 1, cuts.end)
    return Cuts(
        rows, cuts.observations, first, end, cuts.weight, cuts.unsplit, cuts.tolerance, cuts.min_proxy
    )


@kernel(python=False, inline=True)
def _c45_min_side(weight_per_class: float, min_leaf_weight: float) -> float:
    share = _C45_SIDE_FRACTION * weight_per_class
    return min_leaf_weight if share - min_leaf_weight < EPSILON else min(share, _C45_SIDE_CAP)


@kernel(python=False, inline=True)
def _rows_for_a_side(rows: Longs, observations: Records, min_weight: float, min_rows: int) -> int:
    """How many of the first rows are needed to pass both limits."""
    count, weight = 0, 0.0
    while count < len(rows) and (weight <= min_weight or count < min_rows):
        weight += observations[np.uint32(rows[count])].weight
        count += 1
    return count


@kernel(python=False)
def _merge_close_values(rows: Longs, column: Record, levels: Floats, merged: Longs) -> Longs:
    """Copy the sorted rows into `merged`, with equal ranks for neighbours too close to cut between."""
    new_rank, previous = 0, rows[0] >> RANK_SHIFT
    for index in range(len(rows)):
        rank = rows[index] >> RANK_SHIFT
        if rank - previous > column.close_span or levels[previous] + column.min_gap < levels[rank]:
            new_rank += 1
        merged[index], previous = new_rank << RANK_SHIFT | np.uint32(rows[index]), rank
    return merged


@kernel(python=False, inline=True)
def set_penalty(candidate: Record, cuts: Cuts, stats: NodeStats, criterion: Criterion) -> None:
    count = 0
    if criterion.uses_gain_ratio or criterion.penalises_thresholds:
        below, above = cuts.rows[cuts.first : cuts.end], cuts.rows[cuts.first + 1 :]
        for index in range(len(below)):
            count += below[index] >> RANK_SHIFT != above[index] >> RANK_SHIFT
    candidate.cut_count = count
    candidate.penalty = threshold_penalty(count, stats.weight) if criterion.penalises_thresholds else 0.0


@kernel(python=False, inline=True)
def describe_cut(
    candidate: Record, rows: Longs, cuts: Cuts, cut: int, proxy: float, stats: NodeStats, params: GrowthParams
) -> None:
    """Make `candidate` the test at this cut. `rows` are the sorted rows, with their true ranks."""
    criterion = params.criterion
    candidate.status, candidate.kind = VALID, params.splits.numeric
    candidate.gain = (proxy - cuts.unsplit) / gain_unit(stats, criterion) - candidate.penalty
    candidate.rank_below, candidate.rank_above = rows[cut] >> RANK_SHIFT, rows[cut + 1] >> RANK_SHIFT
    if criterion.uses_gain_ratio and candidate.gain <= criterion.epsilon:
        candidate.status = NO_GAIN
    elif criterion.uses_gain_ratio:
        side, epsilon = 0.0, criterion.epsilon
        for row in cuts.rows[: cut + 1] if 2 * cut < len(cuts.rows) else cuts.rows[cut + 1 :]:  # the shorter
            side += cuts.observations[np.uint32(row)].weight
        sides = x_log_x(side, epsilon) + x_log_x(cuts.weight - side, epsilon)
        information = split_information(sides, stats.weight - cuts.weight, stats.weight, epsilon)
        candidate.split_information, candidate.ratio = information, gain_ratio(candidate.gain, information)


@kernel(python=False)
def place_threshold(candidate: Record, levels: Floats) -> None:
    """Put a cut's threshold halfway between the values on its two sides."""
    if AT_MOST <= candidate.kind <= BELOW:
        below, above = levels[candidate.rank_below], levels[candidate.rank_above]
        middle = midpoint(below, above)
        candidate.threshold = above if candidate.kind == BELOW and middle == below else middle
