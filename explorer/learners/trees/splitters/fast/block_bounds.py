"""A faster `numeric.best_cut` for entropy, which finds the same cut. It about halves J48's time.

Logarithms are slow. So each *block* of eight cuts first gets an upper bound on its proxies, with vector
instructions. Then only the few blocks that may hold the best cut are scored.
"""

import math

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.jit.decorator import kernel
from explorer.core.jit.fast_math import log
from explorer.core.jit.records import Records
from explorer.core.jit.simd import WIDTH, Vector, after, at, filled, greater, last, load, running_sums, store
from explorer.learners.trees.growth_params import Criterion
from explorer.learners.trees.splitters.buffers import RANK_SHIFT
from explorer.learners.trees.splitters.numeric import Cuts, best_cut, first_best_cut, score_cuts
from explorer.learners.trees.structure.nodes import int64

MIN_BOUNDED_ROWS = 64
MAX_BOUNDED_CLASSES = 12
"""A bound takes logarithms for every class, but a score takes them only for one row's class."""
_MARGIN = 32.0
"""Blocks are scored if they may come within so many tolerances of the best cut."""
_BOUND_SLACK = 1e-4
"""Added for each class. It covers the error of counting weights below the criterion's epsilon as 0."""
_TINY = 1e-307

_BOUND, _LEFT_WEIGHT, _LEFT_CLASSES = range(3)
"""The lines of `sums`: each block's bound, the weight before the block, and that weight for each class."""


def allocate_block_sums(row_count: int, class_count: int) -> Floats:
    return np.empty((_LEFT_CLASSES + min(class_count, MAX_BOUNDED_CLASSES), row_count // WIDTH + 2 * WIDTH))


@kernel(python=False, inline=True)
def _x_log_x(weights: Vector) -> Vector:
    weights = greater(weights, 0.0)
    return weights * log(weights)


@kernel(python=False, inline=True)
def _sum_blocks(cuts: Cuts, class_count: int, sums: Floats) -> None:
    """Write each block's class weights in the place of the next block."""
    rows, observations, weights = cuts.rows, cuts.observations, sums[_LEFT_CLASSES:]
    for first in range(0, cuts.end, WIDTH * WIDTH):
        for label in range(class_count):
            store(weights[label], first // WIDTH + 1, filled(0.0))
    whole = cuts.end // (WIDTH * WIDTH) * WIDTH
    for group in range(0, whole, WIDTH):
        for place in range(WIDTH):
            for block in range(WIDTH):  # innermost, so that no sum waits for the one before
                row = observations[np.uint32(rows[np.uint64((group + block) * WIDTH + place)])]
                weights[np.uint64(row.label), np.uint64(group + block + 1)] += row.weight
    for index in range(whole * WIDTH, cuts.end):
        row = observations[np.uint32(rows[np.uint64(index)])]
        weights[np.uint64(row.label), np.uint64(np.uint32(index) // WIDTH + 1)] += row.weight


@kernel(python=False, inline=True)
def _bound_blocks(cuts: Cuts, totals: Records, sums: Floats) -> None:
    """Fill `sums`, for eight blocks at a time.

    A proxy is the classes' terms less the two sides' terms, all convex in the weight moved. Across a block
    the former stay below their chords, and x ln x dips below a chord of width w by under w² / (8x + ew).
    """
    _sum_blocks(cuts, len(totals), sums)
    left_weights, terms, sides = filled(0.0), filled(0.0), _x_log_x(filled(cuts.weight))
    for label in range(len(totals)):
        total = totals[label]  # `right_term` carries the class's two terms from block to block
        total.left, total.right_term = 0.0, total.known * log(max(total.known, 0.0))
        terms += total.right_term
        sums[_LEFT_CLASSES + label, 0] = sums[_LEFT_WEIGHT, 0] = 0.0
    for block in range(0, (cuts.end + WIDTH - 1) // WIDTH, WIDTH):
        weights = filled(0.0)
        for label in range(len(totals)):
            weights += load(sums[_LEFT_CLASSES + label], block + 1)
        left_weights = last(left_weights) + running_sums(weights)
        weights = greater(weights, _TINY)  # a block may weigh nothing
        right_weights = greater(cuts.weight - left_weights, 0.0)
        earlier_terms, earlier_sides = terms, sides
        terms, sides = filled(0.0), _x_log_x(left_weights) + _x_log_x(right_weights)
        slopes = (sides - after(earlier_sides, sides)) / weights
        dips = weights / (8 * greater(left_weights - weights, 0.0) + math.e * weights)
        rises = weights * (dips + weights / (8 * right_weights + math.e * weights))
        for label in range(len(totals)):
            total, amounts = totals[label], load(sums[_LEFT_CLASSES + label], block + 1)
            lefts = total.left + running_sums(amounts)
            own = _x_log_x(lefts) + _x_log_x(total.known - lefts)
            rises += (
                greater(own - after(filled(total.right_term), own) - amounts * slopes, 0.0) + _BOUND_SLACK
            )
            terms += own
            total.left, total.right_term = at(lefts, WIDTH - 1), at(own, WIDTH - 1)
            store(sums[_LEFT_CLASSES + label], block + 1, lefts)
        store(sums[_BOUND], block, after(earlier_terms - earlier_sides, terms - sides) + rises)
        store(sums[_LEFT_WEIGHT], block + 1, left_weights)


@kernel(python=False)
def _score_block(
    cuts: Cuts, block: int, totals: Records, proxies: Floats, sums: Floats, criterion: Criterion
) -> float:
    for label in range(len(totals)):
        totals[label].left = sums[_LEFT_CLASSES + label, block]
    start, end = block * WIDTH, min((block + 1) * WIDTH, cuts.end)
    return score_cuts(cuts, start, end, sums[_LEFT_WEIGHT, block], totals, proxies, criterion)


@kernel(python=False, inline=True)
def _has_clear_lead(proxies: Floats, skipped: float, tolerance: float) -> bool:
    """Whether some cut beats all before it by the tolerance, even if the unscored ones reach `skipped`.

    That cut takes the lead whichever cut had it, so the unscored cuts cannot change the choice.
    """
    for proxy in proxies:
        if proxy > skipped + tolerance:
            return True
        skipped = max(skipped, proxy)
    return False


@kernel(python=False)
def best_cut_by_bounds(
    cuts: Cuts, needed: float, totals: Records, proxies: Floats, sums: Floats, criterion: Criterion
) -> int:
    _bound_blocks(cuts, totals, sums)
    rows, bounds, margin = cuts.rows, sums[_BOUND], _MARGIN * cuts.tolerance
    blocks = range(cuts.first // WIDTH, (cuts.end + WIDTH - 1) // WIDTH)
    likeliest, top_bound = int64(-1), needed  # scoring this block first rules out most others
    for block in blocks:
        first, end = np.uint32(block * WIDTH), np.uint32(min((block + 1) * WIDTH, cuts.end))
        has_cut = rows[first] >> RANK_SHIFT != rows[end] >> RANK_SHIFT
        bound = bounds[np.uint32(block)] = bounds[np.uint32(block)] if has_cut else -math.inf
        if bound > top_bound:
            likeliest, top_bound = block, bound
    if likeliest < 0:
        return -1
    highest = max(needed, _score_block(cuts, likeliest, totals, proxies, sums, criterion))
    start, stop = likeliest, likeliest + 1  # the span of the scored blocks
    for block in blocks:
        if block == likeliest:
            continue
        if bounds[np.uint32(block)] > highest - margin:
            highest = max(highest, _score_block(cuts, block, totals, proxies, sums, criterion))
            start, stop = min(start, block), max(stop, block + 1)
        else:
            store(proxies, block * WIDTH, filled(-math.inf))
    if highest == needed:
        return -1
    start, stop, skipped = start * WIDTH, min(stop * WIDTH, cuts.end), highest - margin
    if skipped <= cuts.min_proxy or _has_clear_lead(proxies[start:stop], skipped, cuts.tolerance):
        return first_best_cut(cuts, start, stop, proxies)
    return best_cut(cuts, needed, totals, proxies, criterion)
