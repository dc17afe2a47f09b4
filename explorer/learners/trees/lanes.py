"""Keeping each node's rows in order of every numeric attribute, without sorting them again.

Each numeric attribute has a *lane* that holds the node's keys in order. A two-way split keeps the lanes in
order, so they are sorted anew only after a split many ways, or when rows shared by both branches outgrow
them. A random tree among very many attributes, or mostly nominal ones, has only the spare lane, and sorts
those that it tries.
"""

import numpy as np

from explorer.core.arrays import Ints, Longs
from explorer.core.kernels import stopped
from explorer.core.progress import Pulse
from explorer.learners.trees.ranks import RANK_SHIFT, Ranks
from explorer.learners.trees.records import NO_BRANCH, Record, Records, glue, inner, int64
from explorer.learners.trees.search import Search, sort_column

SPARE_LANE = 0
_RANK_BITS = -1 << RANK_SHIFT


@glue
def has_lane(column: Record, lanes: Longs) -> bool:
    return len(lanes) > 1 and column.label_count == 0


@glue
def put_in_order(
    column: Record, rows: Records, plan: Record, lanes: Longs, ranks: Ranks, search: Search
) -> tuple[int, int]:
    """The lane, and the place in it, where the rows' keys now stand in order."""
    kept = has_lane(column, lanes)
    lane, start = (column.lane, plan.lane_start) if kept else (SPARE_LANE, 0)
    if not (kept and plan.in_order):
        sort_column(ranks, column, rows, lanes[lane, start:], search)
    return lane, start


@inner
def branches_from_keys(keys: Longs, rank_below: int, missing_rank: int, branches: Ints) -> None:
    """Each row's branch at a cut. The keys are at hand, whereas the rows' values lie scattered in memory."""
    for key in keys:
        rank = key >> RANK_SHIFT
        branches[np.uint32(key)] = NO_BRANCH if rank == missing_rank else int64(rank > rank_below)


@inner
def divide_lanes(lanes: Longs, start: int, count: int, slots: Ints, spare: Longs, pulse: Pulse) -> None:
    """Put the first child's keys, then the second's, where the parent's were, with no jump to mispredict."""
    for lane in range(SPARE_LANE + 1, len(lanes)):
        if stopped(pulse):
            return
        keys, left, right = lanes[lane, start:], 0, 0
        for index in range(count):
            key = keys[index]
            left_slot, right_slot = slots[np.uint32(key), 0], slots[np.uint32(key), 1]
            keys[np.uint32(left)] = key & _RANK_BITS | left_slot
            spare[np.uint32(right)] = key & _RANK_BITS | right_slot
            left += left_slot >= 0
            right += right_slot >= 0
        second = keys[left:]
        for index in range(right):
            second[index] = spare[index]


@inner
def number_slots(branches: Ints, children: Records, slots: Ints) -> None:
    """As `arrange` and `gather` arrange them: a child's own rows in their order, then the shared ones."""
    for branch in range(2):
        child = children[branch]
        own, shared, shares = 0, child.end - child.start, child.shared_start < child.shared_end
        for slot in range(len(branches)):
            is_own, is_shared = branches[slot] == branch, (branches[slot] == NO_BRANCH) & shares
            slots[slot, branch] = own * is_own + shared * is_shared - (not (is_own | is_shared))
            own += is_own
            shared += is_shared
