"""The purities of a numeric attribute's cuts, a *block* of eight rows at a time.

Cut i follows row i of the node's rows in order. Logarithms are dear, so a large node first gets a ceiling
for each block, and only the few blocks that may hold the best cut are scored.
"""

import math
from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Floats, Longs
from explorer.core.jit.decorator import kernel
from explorer.core.jit.records import Record, Records
from explorer.core.jit.simd import (
    WIDTH,
    Vector,
    after,
    at,
    filled,
    greater,
    last,
    load,
    places,
    put,
    running_sums,
    store,
    where,
)
from explorer.learners.trees.criteria.scoring import Cuts, Rules, purity, term

MOST_CLASSES_BOUNDED = 12
"""A ceiling takes logarithms for every class, whereas a score takes them only for the row's."""
_CEILING_SLACK = 1e-4
"""For each class: more than a purity can be off by, given that C4.5 takes tiny amounts for nothing."""
_TINY = 1e-307

# The lines of `Blocks.figures`.
CEILING, LEFT_WEIGHT, TERMS, _AMOUNTS = range(4)


class Blocks(NamedTuple):
    purities: Floats
    """For each cut."""
    figures: Floats
    """Indexed [line, block]: a purity that no cut of the block exceeds, then what lies left of the block."""


def blocks_room(row_count: int, class_count: int) -> Blocks:
    cut_count, lines = row_count + WIDTH, _AMOUNTS + min(class_count, MOST_CLASSES_BOUNDED)
    return Blocks(np.empty(cut_count), np.empty((lines, row_count // WIDTH + 2 * WIDTH)))


@kernel(python=False, inline=True)
def _item(keys: Longs, items: Records, index: int, cuts: Cuts) -> Record:
    """The last block may reach past the rows."""
    return items[np.uint32(keys[np.uint32(min(index, cuts.end))])]


@kernel(python=False, inline=True)
def _move_numbers(first: int, keys: Longs, items: Records, cuts: Cuts) -> tuple[Vector, Vector]:
    """A block's weights and amounts."""
    weights = amounts = filled(0.0)
    for place in range(WIDTH):
        item = _item(keys, items, first + place, cuts)
        weights, amounts = put(weights, item.weight, place), put(amounts, item.amount, place)
    return weights, amounts


@kernel(python=False, inline=True)
def _move_classes(
    first: int, keys: Longs, items: Records, tallies: Records, cuts: Cuts, rules: Rules
) -> tuple[Vector, Vector, Vector]:
    """Move a block's rows to the left. Returns their weights, and how each changes the two sides' terms."""
    labels = places()
    weights = lefts = knowns = earlier = filled(0.0)
    for place in range(WIDTH):
        item = _item(keys, items, first + place, cuts)
        tally = tallies[np.uint32(item.label)]
        labels, weights = put(labels, item.label, place), put(weights, item.weight, place)
        lefts, knowns = put(lefts, tally.left, place), put(knowns, tally.known, place)
    for place in range(WIDTH - 1):  # the weight of each row's class that comes before it in the block
        earlier += where((labels == at(labels, place)) & (places() > place), at(weights, place), 0.0)
    before, moved = lefts + earlier, lefts + (earlier + weights)
    for place in range(WIDTH):
        tallies[np.uint32(at(labels, place))].left = at(moved, place)
    left_changes = term(moved, rules) - term(before, rules)
    return weights, left_changes, term(knowns - moved, rules) - term(knowns - before, rules)


@kernel(python=False, inline=True)
def score_blocks(
    start: int,
    end: int,
    keys: Longs,
    items: Records,
    tallies: Records,
    cuts: Cuts,
    room: Blocks,
    rules: Rules,
) -> None:
    """Only block 0 can be the start, unless `bound_blocks` has been called."""
    for label in range(cuts.class_count):
        tallies[label].left = room.figures[_AMOUNTS + label, start] if start else 0.0
    left_weights, left_amounts = filled(room.figures[LEFT_WEIGHT, start] if start else 0.0), filled(0.0)
    left_terms, right_terms = filled(0.0), filled(room.figures[TERMS, start] if start else cuts.terms)
    for first in range(start * WIDTH, end * WIDTH, WIDTH):
        if cuts.class_count == 1:
            weights, amounts = _move_numbers(first, keys, items, cuts)
            left_amounts = last(left_amounts) + running_sums(amounts)
            right_amounts = tallies[0].known - left_amounts
            left_terms, right_terms = left_amounts * left_amounts, right_amounts * right_amounts
        else:
            weights, left_changes, right_changes = _move_classes(first, keys, items, tallies, cuts, rules)
            left_terms = last(left_terms) + running_sums(left_changes)
            right_terms = last(right_terms) + running_sums(right_changes)
        left_weights = last(left_weights) + running_sums(weights)
        right_purities = purity(right_terms, cuts.weight - left_weights, rules)
        store(room.purities, first, purity(left_terms, left_weights, rules) + right_purities)


@kernel(python=False, inline=True)
def _add_up_blocks(keys: Longs, row_count: int, items: Records, class_count: int, figures: Floats) -> None:
    """Note each block's class weights in the place of the block after it."""
    for first in range(0, row_count, WIDTH * WIDTH):
        block = first // WIDTH + 1
        for label in range(class_count):
            store(figures[_AMOUNTS + label], block, filled(0.0))
    amounts, whole = figures[_AMOUNTS:], row_count // (WIDTH * WIDTH) * WIDTH
    for group in range(0, whole, WIDTH):
        for place in range(WIDTH):
            for block in range(WIDTH):  # innermost, so that no sum waits for the one before
                item = items[np.uint32(keys[np.uint64((group + block) * WIDTH + place)])]
                amounts[np.uint64(item.label), np.uint64(group + block + 1)] += item.weight
    for index in range(whole * WIDTH, row_count):
        item = items[np.uint32(keys[np.uint64(index)])]
        amounts[np.uint64(item.label), np.uint64(np.uint32(index) // WIDTH + 1)] += item.weight


@kernel(python=False, inline=True)
def bound_blocks(
    keys: Longs, items: Records, tallies: Records, cuts: Cuts, room: Blocks, rules: Rules
) -> None:
    """Give each block a ceiling, for entropy.

    A purity is the classes' terms less the two sides' terms, all convex in the weight moved. Across a block
    the former stay below their chords, and x ln x dips below a chord of width w by under w² / (8x + ew).
    """
    figures = room.figures
    _add_up_blocks(keys, cuts.end, items, cuts.class_count, figures)
    for tally in tallies[: cuts.class_count]:
        tally.left, tally.right = 0.0, tally.known_term  # `right` carries its terms from block to block
    left_weights, terms, sides = filled(0.0), filled(cuts.terms), filled(term(cuts.weight, rules))
    for block in range(0, (cuts.end + WIDTH - 1) // WIDTH, WIDTH):
        weights = filled(0.0)
        for label in range(cuts.class_count):
            weights += load(figures[_AMOUNTS + label], block + 1)
        left_weights = last(left_weights) + running_sums(weights)
        weights = greater(weights, _TINY)  # a block may weigh nothing
        right_weights = greater(cuts.weight - left_weights, 0.0)
        earlier_terms, earlier_sides = terms, sides
        terms, sides = filled(0.0), term(left_weights, rules) + term(right_weights, rules)
        slopes = (sides - after(earlier_sides, sides)) / weights
        dips = weights / (8 * greater(left_weights - weights, 0.0) + math.e * weights)
        rises = weights * (dips + weights / (8 * right_weights + math.e * weights))
        for label in range(cuts.class_count):
            tally, amounts = tallies[label], load(figures[_AMOUNTS + label], block + 1)
            lefts = tally.left + running_sums(amounts)
            own = term(lefts, rules) + term(tally.known - lefts, rules)
            rises += greater(own - after(filled(tally.right), own) - amounts * slopes, 0.0) + _CEILING_SLACK
            terms += own
            tally.left, tally.right = at(lefts, WIDTH - 1), at(own, WIDTH - 1)
            store(figures[_AMOUNTS + label], block + 1, lefts)
        store(figures[CEILING], block, after(earlier_terms - earlier_sides, terms - sides) + rises)
        store(figures[LEFT_WEIGHT], block + 1, left_weights)
        store(figures[TERMS], block + 1, terms)
