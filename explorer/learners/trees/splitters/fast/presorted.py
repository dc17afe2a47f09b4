"""Keeping each node's rows sorted by the numeric attributes, so that they are not sorted at every node.

A two-way split divides each sorted list in two, which keeps its order. The lists are sorted again only after
a many-way split, or when the rows that both branches share no longer fit. This more than halves CART's time.
"""

import numpy as np

from explorer.core.arrays import Ints, Longs
from explorer.core.jit.decorator import kernel
from explorer.core.jit.intrinsics import select
from explorer.core.jit.progress import stopped
from explorer.core.jit.records import Record, Records, record_type
from explorer.core.progress import KernelProgress
from explorer.learners.trees.splitters.buffers import RANK_SHIFT, SplitBuffers
from explorer.learners.trees.splitters.columns import Ranks
from explorer.learners.trees.splitters.fast.radix_sort import sort_rows
from explorer.learners.trees.splitters.fast.sparse_rows import unpack_ranks
from explorer.learners.trees.structure.nodes import NO_BRANCH, int64

MOVE = record_type([("left_shift", "i4"), ("right_shift", "i4"), ("goes_left", "u2"), ("goes_right", "u2")])
"""For a row at a two-way split: how its slot changes in each child, and whether it goes there."""


@kernel(allocates=False)
def presort(
    ranks: Ints,
    columns: Records,
    rows: Records,
    presorted: Longs,
    start: int,
    spare: Longs,
    digit_counts: Ints,
    kernel_progress: KernelProgress,
) -> None:
    """Sort a node's rows by each of these columns that is presorted, into its list from `start` on."""
    for column in columns:
        if column.list_index < len(presorted) and not stopped(kernel_progress):
            target = presorted[column.list_index, start:]
            sort_rows(ranks[column.attribute], column.level_count, rows, target, spare, digit_counts)


@kernel(inline=True)
def rows_sorted_by(column: Record, rows: Records, start: int, ranks: Ranks, buffers: SplitBuffers) -> Longs:
    """A node's sorted rows: from `start` in the column's presorted list if it has one, or else sorted now."""
    if column.list_index < len(buffers.presorted):
        return buffers.presorted[column.list_index, start : start + len(rows)]
    target = buffers.sorted_rows
    if ranks.is_sparse:
        unpack_ranks(column.attribute, rows, ranks, buffers)
    own = buffers.rank_of_row if ranks.is_sparse else ranks.ranks[column.attribute]
    sort_rows(own, column.level_count, rows, target, buffers.spare, buffers.digit_counts)
    return target[: len(rows)]


@kernel(python=False)
def branches_from_ranks(rows: Longs, rank_below: int, missing_rank: int, branches: Ints) -> None:
    """Set each slot's branch at a cut. The sorted rows are in the cache, but the values are scattered."""
    for row in rows:
        rank = row >> RANK_SHIFT
        branches[np.uint32(row)] = NO_BRANCH if rank == missing_rank else int64(rank > rank_below)


@kernel(python=False)
def record_moves(branches: Ints, children: Records, moves: Records) -> None:
    """Find each row's slots in the two children. A child has its own rows first, then the shared ones."""
    left, right = children[0], children[1]
    shares_left, shares_right = left.shared_start < left.shared_end, right.shared_start < right.shared_end
    lefts = rights = shared = 0
    for slot in range(len(branches)):
        move, branch = moves[slot], branches[slot]
        is_shared = branch == NO_BRANCH
        move.goes_left = (branch == 0) | (is_shared & shares_left)
        move.goes_right = (branch == 1) | (is_shared & shares_right)
        move.left_shift = select(is_shared, left.end - left.start + shared, lefts) - slot
        move.right_shift = select(is_shared, right.end - right.start + shared, rights) - slot
        lefts, rights, shared = lefts + (branch == 0), rights + (branch == 1), shared + is_shared


@kernel(python=False)
def divide_presorted(
    presorted: Longs, start: int, count: int, moves: Records, spare: Longs, kernel_progress: KernelProgress
) -> None:
    """In each list, replace the parent's `count` rows at `start` by the first child's, then the second's."""
    for list_index in range(len(presorted)):
        if stopped(kernel_progress):
            return
        rows, left, right = presorted[list_index, start:], np.uint64(0), np.uint64(0)
        for index in range(count):
            row = rows[index]
            move = moves[np.uint32(row)]
            # Writing to both sides avoids a jump that the processor cannot predict.
            rows[left], spare[right] = row + move.left_shift, row + move.right_shift
            left, right = left + move.goes_left, right + move.goes_right
        second = rows[left:]
        for index in range(int64(right)):
            second[index] = spare[index]
