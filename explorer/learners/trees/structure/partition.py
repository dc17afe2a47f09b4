"""Dividing a node's rows among its children, for growing and pruning.

The rows are in one array of ROW records. A node's rows are sorted in place by branch, and those with a
missing value come last. A child that gets fractions of those is copied to the free end of the array. That is
done only when its turn comes, so memory grows with the depth and not with the number of branches.
"""

from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Floats, Ints
from explorer.core.entropy import EPSILON
from explorer.core.jit.decorator import kernel
from explorer.core.jit.records import Record, Records, copy, record_type
from explorer.core.jit.tables import Values, value_at
from explorer.data.dataset import Dataset
from explorer.learners.trees.structure.nodes import NO_BRANCH, REGION, ROW, Routes, int64
from explorer.learners.trees.structure.routing import branch_of_value, copied_test, row_branch

PART = record_type(
    [
        ("node", "i8"),
        ("start", "i8"),  # the range of its own rows
        ("end", "i8"),
        ("shared_start", "i8"),  # the range of the parent's rows whose value is missing
        ("shared_end", "i8"),
        ("share", "f8"),  # the fraction of each of those that this node gets
        ("top", "i8"),  # where the free rows begin
    ]
)
"""The rows of a node that waits for its turn."""


class PartitionBuffers(NamedTuple):
    """The buffers in which a node's rows are divided."""

    fetched: Floats
    """Each row's value of the tested attribute."""
    branches: Ints
    """Each row's branch."""
    spare: Records
    ends: Ints
    """Where the sorted rows end: first those with a missing value, and then those of each branch."""
    weights: Floats
    """The weights of the same groups of rows."""


def partition_buffers(row_count: int, most_branches: int) -> PartitionBuffers:
    places = max(most_branches, 2) + 1
    return PartitionBuffers(
        np.empty(row_count),
        np.empty(row_count, np.int32),
        np.empty(row_count, ROW),
        np.empty(places, np.int32),
        np.empty(places),
    )


def row_records(data: Dataset, weightless: bool = False) -> Records:
    """A ROW for each row that has a class. Rows of weight 0 are left out, unless `weightless` is set."""
    counts = ((data.weights > 0) | weightless) & ~np.isnan(data.target)
    data = data if counts.all() else data.take(counts)
    rows = np.empty(len(data), ROW)
    rows["row"], rows["weight"] = data.rows, data.weights
    rows["label"] = data.classes if data.schema.class_attribute.is_nominal else 0
    return rows


@kernel(python=False)
def set_part(part: Record, node: int, start: int, end: int, top: int) -> None:
    part.node, part.start, part.end, part.top = node, start, end, top
    part.shared_start = part.shared_end = 0


@kernel(inline=True)
def start_at_root(parts: Records, row_count: int) -> int:
    """Returns the number of parts."""
    set_part(parts[0], int64(0), int64(0), row_count, row_count)
    return int64(1)


@kernel(python=False)
def part_size(part: Record) -> int:
    return part.end - part.start + part.shared_end - part.shared_start


@kernel(python=False)
def gather(part: Record, rows: Records) -> None:
    """Bring a part's own rows and its fractions together. `rows` needs space for them after its top."""
    if part.shared_start == part.shared_end:
        return
    end = part.top
    for index in range(part.start, part.end):
        copy(rows[end], rows[index])
        end += 1
    for index in range(part.shared_start, part.shared_end):
        copy(rows[end], rows[index])
        rows[end].weight *= part.share
        end += 1
    set_part(part, part.node, part.top, end, end)


@kernel(python=False)
def assign_branches(
    node: Record, sides: Records, values: Values, rows: Records, buffers: PartitionBuffers
) -> None:
    """Write each row's branch under the node's own test into `buffers.branches`."""
    test, attribute, fetched, branches = copied_test(node), node.attribute, buffers.fetched, buffers.branches
    for index in range(len(rows)):  # a separate short loop lets the processor load many values at once
        fetched[index] = value_at(values, attribute, rows[index].row)
    for index in range(len(rows)):
        branches[index] = branch_of_value(test, sides, fetched[index])


@kernel(inline=True)
def _place_missing(routes: Routes, node: Record, values: Values, rows: Records, branches: Ints) -> int:
    """Try a node's other rules on the rows with no branch yet. Returns how many are left to be shared."""
    unplaced = 0
    for index in range(len(rows)):
        unplaced += branches[index] == NO_BRANCH
    has_rules = node.kind >= REGION or node.surrogate_start < node.surrogate_end
    if unplaced and (has_rules or node.missing_branch != NO_BRANCH):
        for index in range(len(rows)):
            if branches[index] == NO_BRANCH:
                branches[index] = (
                    row_branch(routes, node, values, rows[index].row) if has_rules else node.missing_branch
                )
                unplaced -= branches[index] != NO_BRANCH
    return unplaced


@kernel(inline=True)
def _sort_in_two(rows: Records, branches: Ints, spare: Records, ends: Ints) -> None:
    left = right = 0
    for index in range(len(rows)):
        branch = branches[index]
        copy(spare[np.uint32(right)], rows[index])  # to both sides, which is faster than an `if`
        copy(rows[np.uint32(left)], rows[index])
        left, right = left + 1 - branch, right + branch
    for index in range(right):
        copy(rows[np.uint32(left + index)], spare[index])
    ends[1], ends[2] = left, len(rows)


@kernel(inline=True)
def _sort_by_counting(rows: Records, branch_count: int, buffers: PartitionBuffers) -> float:
    """Returns the weight of the rows that have a branch."""
    branches, spare, ends, weights = buffers.branches, buffers.spare, buffers.ends, buffers.weights
    for place in range(branch_count + 1):
        ends[place], weights[place] = 0, 0.0
    for index in range(len(rows)):
        copy(spare[index], rows[index])
        ends[np.uint32(branches[index] + 1)] += 1
        weights[np.uint32(branches[index] + 1)] += rows[index].weight
    known_count, known_weight = 0, 0.0
    for place in range(1, branch_count + 1):
        ends[place], known_count = known_count, known_count + ends[place]
        known_weight += weights[place]
    ends[0] = known_count
    for index in range(len(rows)):
        own = np.uint32(branches[index] + 1)
        copy(rows[np.uint32(ends[own])], spare[index])
        ends[own] += 1
    return known_weight


@kernel(python=False)
def arrange(
    routes: Routes, values: Values, rows: Records, buffers: PartitionBuffers, parts: Records, at: int
) -> int:
    """The second half of `divide`: sort the rows by their branches, and make the children's parts."""
    node = routes.nodes[parts[at].node]
    start, end, top = parts[at].start, parts[at].end, parts[at].top
    own, known_weight = rows[start:end], 0.0
    shared = _place_missing(routes, node, values, own, buffers.branches)
    if shared or node.branch_count != 2:
        known_weight = _sort_by_counting(own, node.branch_count, buffers)
    else:
        _sort_in_two(own, buffers.branches, buffers.spare, buffers.ends)
    for branch in range(node.branch_count):
        child, first = parts[at + branch], start + buffers.ends[branch] if branch else start
        set_part(child, node.first_child + branch, first, start + buffers.ends[branch + 1], top)
        child.share = (
            buffers.weights[branch + 1] / known_weight if known_weight > 0 else 1 / node.branch_count
        )
        if shared and child.share > EPSILON:
            child.shared_start, child.shared_end = end - shared, end
    return at + node.branch_count


@kernel(inline=True)
def divide(
    routes: Routes, values: Values, rows: Records, buffers: PartitionBuffers, parts: Records, at: int
) -> int:
    """Replace the gathered `parts[at]` by its children, in order, and return the new number of parts."""
    node = routes.nodes[parts[at].node]
    assign_branches(node, routes.sides, values, rows[parts[at].start : parts[at].end], buffers)
    return arrange(routes, values, rows, buffers, parts, at)
