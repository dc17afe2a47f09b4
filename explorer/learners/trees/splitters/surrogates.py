"""Surrogate splits: tests on other attributes that imitate a node's split, for rows that lack its value.

Breiman et al. (1984), section 5.3, with the conventions of rpart. A row's *signed weight* is its weight if
the split sends it left, minus its weight if right, and 0 if it lacks the split's value.
"""

import math

import numpy as np

from explorer.core.arrays import Floats, Ints, Longs
from explorer.core.jit.decorator import kernel
from explorer.core.jit.progress import stopped
from explorer.core.jit.records import Record, Records, clear, copy
from explorer.core.progress import KernelProgress
from explorer.learners.trees.criteria.scoring import ROUNDING
from explorer.learners.trees.splitters.buffers import RANK_SHIFT, SplitBuffers
from explorer.learners.trees.splitters.columns import Ranks, levels_of, midpoint
from explorer.learners.trees.splitters.fast.histograms import BATCH, Histograms, fill_histograms
from explorer.learners.trees.splitters.fast.presorted import rows_sorted_by
from explorer.learners.trees.splitters.groups import group_labels
from explorer.learners.trees.structure.nodes import ABOVE, AT_MOST, NO_BRANCH, SUBSET, Routes, int64

_MIN_ROWS_PER_SIDE = 2


@kernel(python=False)
def _end_of_smallest_side(rows: Longs, signed: Floats, start: int, step: int) -> int:
    """Going from one end, the index at which there are enough rows for a side. Out of range if never."""
    index, count = start - step, 0
    while count < _MIN_ROWS_PER_SIDE:
        index += step
        if not 0 <= index < len(rows):
            break
        count += signed[np.uint32(rows[index])] != 0
    return index


@kernel(python=False)
def _numeric_surrogate(
    test: Record, rows: Longs, missing_rank: int, levels: Floats, signed: Floats, left: float, right: float
) -> None:
    """Make `test` the cut of the sorted rows that agrees most with a split of weights `left` and `right`."""
    count, tolerance = len(rows), ROUNDING * (left + right)
    while count and rows[count - 1] >> RANK_SHIFT == missing_rank:
        count -= 1
        left -= max(signed[np.uint32(rows[count])], 0.0)
        right += min(signed[np.uint32(rows[count])], 0.0)
    first = _end_of_smallest_side(rows[:count], signed, int64(0), int64(1))
    last = _end_of_smallest_side(rows[:count], signed, count - 1, int64(-1))
    # If the rows so far go left, `right + balance` agrees. If they go right, `left - balance` does.
    balance, best, best_balance = 0.0, -1, 0.0
    low, high = left, -right  # a better cut has a balance outside these
    for index in range(last):
        balance += signed[np.uint32(rows[index])]
        allowed = (rows[index] >> RANK_SHIFT != rows[index + 1] >> RANK_SHIFT) & (index >= first)
        if allowed & ((balance > high) | (balance < low)):
            to_beat = max(right + balance, left - balance) + tolerance
            best, best_balance, low, high = index, balance, left - to_beat, to_beat - right
    if best >= 0:
        test.kind = AT_MOST if right + best_balance >= left - best_balance else ABOVE
        test.agreement = max(right + best_balance, left - best_balance)
        test.threshold = midpoint(levels[rows[best] >> RANK_SHIFT], levels[rows[best + 1] >> RANK_SHIFT])


@kernel(python=False)
def _nominal_surrogate(
    test: Record, groups: Records, cells: Records, levels: Floats, usual_branch: int, sides: Records
) -> None:
    """Make `test` send each label the way that most of its rows go. The cells' labels are the branches."""
    for group in groups:
        left = right = 0.0
        for cell in cells[group.cell_start : group.cell_end]:
            left, right = left + cell.weight * (1 - cell.label), right + cell.weight * cell.label
        if left + right > 0:
            side = sides[test.side_end]
            side.label = levels[group.rank]
            side.branch = usual_branch if left == right else int64(right > left)
            test.side_end += 1
            test.agreement += max(left, right)


@kernel(python=False)
def _insert_in_order(surrogates: Records, start: int, end: int, tolerance: float) -> None:
    """Move `surrogates[end]` to its place among those from `start`, which have the best first."""
    place, spare = end, end + 1
    copy(surrogates[spare], surrogates[place])
    while place > start and surrogates[spare].agreement > surrogates[place - 1].agreement + tolerance:
        copy(surrogates[place], surrogates[place - 1])
        place -= 1
    copy(surrogates[place], surrogates[spare])


@kernel(python=False)
def find_surrogates(
    node: Record,
    rows: Records,
    branches: Ints,
    presorted_start: int,
    routes: Routes,
    counts: Record,
    ranks: Ranks,
    buffers: SplitBuffers,
    histograms: Histograms,
    signed: Floats,
    kernel_progress: KernelProgress,
) -> None:
    """Give a node its best surrogates, and make the heavier branch the way for rows that none can place.

    `branches` has each row's branch. The surrogates are added to `routes`, whose used lengths are in
    `counts`. `signed` is working space for the signed weights.
    """
    left, right, lightest, observations = 0.0, 0.0, math.inf, buffers.observations
    for slot in range(len(rows)):
        branch, row = branches[slot], observations[slot]
        signed[slot] = 0.0 if branch == NO_BRANCH else rows[slot].weight * (1 - 2 * branch)
        left, right = left + max(signed[slot], 0.0), right - min(signed[slot], 0.0)
        row.label, row.weight, row.amount = branch == 1, abs(signed[slot]), abs(signed[slot])  # as 2 classes
        lightest = min(lightest, rows[slot].weight)
    node.missing_branch = right > left
    start = end = counts.surrogates
    majority, tolerance = max(left, right), ROUNDING * (left + right)
    # A cut needs two rows on each side, so it cannot beat the majority if the split sets one light row apart.
    cuts_can_agree = min(left, right) > lightest
    for index in range(len(ranks.columns) if counts.max_surrogates else 0):
        column, place = ranks.columns[index], index % BATCH
        if place == 0 and ranks.codes.shape[1]:
            fill_histograms(
                buffers.order[index : index + BATCH], rows, observations, int64(2), ranks, histograms
            )
        can_agree = column.attribute != node.attribute and (column.label_count > 0 or cuts_can_agree)
        if not can_agree or stopped(kernel_progress):
            continue
        test, levels = routes.surrogates[end], levels_of(ranks, column.attribute)
        clear(test)  # its padding is saved with the model
        test.attribute = column.attribute
        if column.label_count:
            histogram = int64(histograms.numbers[place])
            count = group_labels(column, histogram, rows, int64(2), ranks, buffers, histograms)
            has_missing = count > 0 and buffers.groups[count - 1].rank == column.level_count
            groups = buffers.groups[: count - has_missing]
            test.kind, test.side_start, test.side_end = SUBSET, counts.sides, counts.sides
            _nominal_surrogate(test, groups, buffers.cells, levels, node.missing_branch, routes.sides)
        else:
            in_order = rows_sorted_by(column, rows, presorted_start, ranks, buffers)
            _numeric_surrogate(test, in_order, column.level_count, levels, signed, left, right)
        is_full = end - start == counts.max_surrogates
        if test.agreement > (routes.surrogates[end - 1].agreement if is_full else majority) + tolerance:
            counts.sides += test.side_end - test.side_start
            _insert_in_order(routes.surrogates, start, end, tolerance)
            end += not is_full
    for test in routes.surrogates[start:end]:
        test.adjusted_agreement = (test.agreement - majority) / (left + right - majority)
        test.agreement /= left + right
    node.surrogate_start, node.surrogate_end, counts.surrogates = start, end, end
