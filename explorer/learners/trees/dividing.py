"""Sending many rows down a tree at once, as growing, weighing and pruning all do.

The rows lie in one array of ROW records. A node's rows are sorted in place by branch, those that lack the
value last. A child that gets fractions of these is copied above all that is in use, but only when its turn
comes, so that memory grows with the depth and not with the number of branches.
"""

from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Floats, Ints
from explorer.core.entropy import EPSILON
from explorer.data.dataset import Dataset
from explorer.learners.trees.records import ROW, Record, Records, Routes, inner
from explorer.learners.trees.routing import branch_of

PART = np.dtype(
    [
        ("node", "i8"),
        ("start", "i8"),
        ("end", "i8"),
        ("shared_start", "i8"),  # the parent's rows that lack its value
        ("shared_end", "i8"),
        ("share", "f8"),
        ("top", "i8"),  # where the free rows begin
    ],
    align=True,
)
"""The rows of a node that waits for its turn."""


class Divider(NamedTuple):
    """Room to work in. `ends` and `weights` have a place for rows that lack the value, then each branch."""

    branches: Ints
    spare: Records
    ends: Ints
    weights: Floats


def divider(row_count: int, most_branches: int) -> Divider:
    places = max(most_branches, 2) + 1
    return Divider(
        np.empty(row_count, np.int32), np.empty(row_count, ROW), np.empty(places, np.int32), np.empty(places)
    )


def row_records(data: Dataset) -> Records:
    """The rows that count: those with a class and some weight."""
    rows = np.empty(len(data), ROW)
    rows["row"], rows["weight"] = data.rows, data.weights
    rows["label"] = data.classes if data.schema.class_attribute.is_nominal else 0
    counts = (data.weights > 0) & ~np.isnan(data.target)
    return rows if counts.all() else rows[counts]


@inner
def begin(part: Record, node: int, start: int, end: int, top: int) -> None:
    part.node, part.start, part.end, part.top = node, start, end, top
    part.shared_start = part.shared_end = 0


@inner
def size_of(part: Record) -> int:
    return part.end - part.start + part.shared_end - part.shared_start


@inner
def gather(part: Record, rows: Records) -> None:
    """Bring a part's own rows and its fractions together. `rows` needs room for them above its top."""
    if part.shared_start == part.shared_end:
        return
    end = part.top
    for index in range(part.start, part.end):
        rows[end] = rows[index]
        end += 1
    for index in range(part.shared_start, part.shared_end):
        rows[end] = rows[index]
        rows[end].weight *= part.share
        end += 1
    begin(part, part.node, part.top, end, end)


@inner
def divide(routes: Routes, values: Floats, rows: Records, room: Divider, parts: Records, at: int) -> int:
    """Replace the gathered `parts[at]` by its children, in order, and return the new number of parts."""
    node = routes.nodes[parts[at].node]
    start, end, top = parts[at].start, parts[at].end, parts[at].top
    own, branches, spare, ends, weights = rows[start:end], room.branches, room.spare, room.ends, room.weights
    for place in range(node.branch_count + 1):
        ends[place], weights[place] = 0, 0.0
    for index in range(len(own)):
        branch = branch_of(routes, node, values, own[index].row)
        branches[index], spare[index] = branch, own[index]
        ends[np.uint32(branch + 1)] += 1
        weights[np.uint32(branch + 1)] += own[index].weight
    known_count, known_weight = 0, 0.0
    for place in range(1, node.branch_count + 1):
        ends[place], known_count = known_count, known_count + ends[place]
        known_weight += weights[place]
    ends[0] = known_count
    for index in range(len(own)):
        place = np.uint32(branches[index] + 1)
        own[np.uint32(ends[place])] = spare[index]
        ends[place] += 1
    for branch in range(node.branch_count):
        child = parts[at + branch]
        first = start + ends[branch] if branch else start
        begin(child, node.first_child + branch, first, start + ends[branch + 1], top)
        child.share = weights[branch + 1] / known_weight if known_weight > 0 else 1 / node.branch_count
        if child.share > EPSILON:
            child.shared_start, child.shared_end = start + known_count, end
    return at + node.branch_count
