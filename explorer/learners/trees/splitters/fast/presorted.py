"""Keeping each node's rows in order of the numeric attributes, without sorting them again.

An attribute's *lane* holds the node's keys in order. A two-way split keeps the lanes in order, so they are
sorted anew only after a split many ways, or when rows shared by both branches outgrow them. An attribute
that has no lane is tabled, or else sorted when it is tried.
"""

import numpy as np

from explorer.core.arrays import Ints, Longs
from explorer.core.jit.decorator import kernel
from explorer.core.jit.progress import stopped
from explorer.core.jit.records import Record, Records
from explorer.core.jit.simd import WIDTH, load, store, where
from explorer.core.progress import KernelProgress
from explorer.learners.trees.splitters.buffers import Search, sort_column
from explorer.learners.trees.splitters.columns import Ranks
from explorer.learners.trees.splitters.fast.radix_sort import RANK_SHIFT, sort_keys
from explorer.learners.trees.structure.nodes import NO_BRANCH, int64


@kernel(inline=True)
def has_lane(column: Record, lanes: Longs) -> bool:
    return column.lane < len(lanes)


@kernel(allocates=False)
def sort_lanes(
    ranks: Ints,
    columns: Records,
    rows: Records,
    lanes: Longs,
    start: int,
    spare: Longs,
    counts: Ints,
    kernel_progress: KernelProgress,
) -> None:
    for column in columns:
        if has_lane(column, lanes) and not stopped(kernel_progress):
            sort_keys(
                ranks[column.attribute], column.level_count, rows, lanes[column.lane, start:], spare, counts
            )


@kernel(inline=True)
def keys_in_order(
    column: Record, rows: Records, plan: Record, lanes: Longs, ranks: Ranks, search: Search
) -> Longs:
    if has_lane(column, lanes):
        return lanes[column.lane, plan.lane_start : plan.lane_start + len(rows)]
    sort_column(ranks, column, rows, search.keys, search)
    return search.keys[: len(rows)]


@kernel(python=False)
def branches_from_keys(keys: Longs, rank_below: int, missing_rank: int, branches: Ints) -> None:
    """Each row's branch at a cut. The keys are at hand, whereas the rows' values lie scattered in memory."""
    for key in keys:
        rank = key >> RANK_SHIFT
        branches[np.uint32(key)] = NO_BRANCH if rank == missing_rank else int64(rank > rank_below)


@kernel(python=False)
def divide_lanes(
    lanes: Longs, start: int, count: int, moves: Records, spare: Longs, kernel_progress: KernelProgress
) -> None:
    """Put the first child's keys, then the second's, where the parent's were, with no jump to mispredict."""
    for lane in range(len(lanes)):
        if stopped(kernel_progress):
            return
        keys, left, right = lanes[lane, start:], np.uint64(0), np.uint64(0)
        for index in range(count):
            key = keys[index]
            move = moves[np.uint32(key)]
            keys[left], spare[right] = key + move.left_shift, key + move.right_shift
            left, right = left + move.goes_left, right + move.goes_right
        second = keys[left:]
        whole = int64(right) // WIDTH * WIDTH
        for index in range(0, whole, WIDTH):
            store(second, index, load(spare, index))
        for index in range(whole, int64(right)):
            second[index] = spare[index]


@kernel(python=False)
def note_moves(branches: Ints, children: Records, moves: Records) -> None:
    """As `arrange` and `gather` arrange them: a child's own rows in their order, then the shared ones."""
    left, right = children[0], children[1]
    shares_left, shares_right = left.shared_start < left.shared_end, right.shared_start < right.shared_end
    lefts = rights = shared = 0
    for slot in range(len(branches)):
        move, branch = moves[slot], branches[slot]
        is_shared = branch == NO_BRANCH
        move.goes_left = (branch == 0) | (is_shared & shares_left)
        move.goes_right = (branch == 1) | (is_shared & shares_right)
        move.left_shift = where(is_shared, left.end - left.start + shared, lefts) - slot
        move.right_shift = where(is_shared, right.end - right.start + shared, rights) - slot
        lefts, rights, shared = lefts + (branch == 0), rights + (branch == 1), shared + is_shared
