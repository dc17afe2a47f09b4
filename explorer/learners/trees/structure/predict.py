"""What the leaves that rows reach predict.

Many rows go down together, a level at a time. One alone would wait at each node for its next to arrive.
"""

import math

import numpy as np

from explorer.core.arrays import Floats, Ints
from explorer.core.entropy import EPSILON
from explorer.core.jit.decorator import kernel
from explorer.core.jit.progress import stopped
from explorer.core.jit.records import Record, Records, copy, record_type
from explorer.core.jit.simd import where
from explorer.core.progress import KernelProgress
from explorer.learners.trees.structure.nodes import (
    AT_MOST,
    BELOW,
    EACH_LABEL,
    LEAF,
    NO_BRANCH,
    NO_NODE,
    Routes,
    int64,
)
from explorer.learners.trees.structure.routing import branch_of

_ROWS_TOGETHER = 384
_FRACTIONS_A_ROW = 32
"""There is room for so many on average. Rows that crumble into more go in smaller parties."""
_NO_ROOM = -1

_TRIP = record_type([("position", "u4"), ("node", "u4"), ("fraction", "f8")])
"""A row, or a fraction of one, at a node."""
_STEP = record_type([("most", "f8"), ("attribute", "u4"), ("first_child", "u4")])
"""A node in brief. Values up to `most` take the first branch, or each label its own if that is NaN.

A leaf, or a test of another kind, has 0 for its first child.
"""


@kernel
def steps_of(nodes: Records) -> Records:
    steps = np.zeros(len(nodes), _STEP)
    for number in range(len(nodes)):
        node, step = nodes[number], steps[number]
        if node.kind == EACH_LABEL or (AT_MOST <= node.kind <= BELOW and node.threshold > -math.inf):
            step.attribute, step.first_child, step.most = node.attribute, node.first_child, node.threshold
            if node.kind != AT_MOST:
                step.most = np.nextafter(node.threshold, -math.inf) if node.kind == BELOW else math.nan
    return steps


@kernel(python=False, inline=True)
def _step_down(steps: Records, values: Floats, rows: Ints, trips: Records, moving: Ints) -> None:
    """Move trips down as far as steps take them, with no jump to mispredict."""
    count = len(trips)
    for index in range(count):
        moving[index] = index
    while count:
        still = np.uint64(0)
        for index in range(count):
            number = np.uint32(moving[index])
            trip = trips[number]
            step = steps[trip.node]
            value = values[step.attribute, np.uint32(rows[trip.position])]
            branch = where(step.most != step.most, int64(value), int64(value > step.most))
            moves = (step.first_child != 0) & (value == value)
            trip.node, moving[still] = where(moves, step.first_child + branch, trip.node), number
            still += np.uint64(moves)
        count = int64(still)


@kernel(python=False)
def _descend(routes: Routes, steps: Records, values: Floats, rows: Ints, lists: Records, spare: Ints) -> int:
    """Returns the number of arrivals at leaves, which are in the first of the three lists."""
    nodes, arrivals, moving, halted = routes.nodes, lists[0], lists[1], lists[2]
    arrived, count = 0, len(rows)
    for position in range(count):
        moving[position].position, moving[position].node, moving[position].fraction = position, 0, 1.0
    while count:
        _step_down(steps, values, rows, moving[:count], spare)
        held = 0
        for index in range(count):
            is_leaf = nodes[moving[index].node].kind == LEAF
            copy(arrivals[np.uint64(arrived)], moving[index])
            copy(halted[np.uint64(held)], moving[index])
            arrived, held = arrived + is_leaf, held + (not is_leaf)
        count = 0
        for trip in halted[:held]:
            node = nodes[trip.node]
            branch = branch_of(routes, node, values, rows[trip.position])
            first, width = (
                (node.first_child, node.branch_count)
                if branch == NO_BRANCH
                else (node.first_child + branch, 1)
            )
            if arrived + count + width > len(moving):
                return _NO_ROOM
            for child in range(first, first + width):
                share = nodes[np.uint32(child)].weight / node.weight if node.weight > 0 else 1 / width
                share, onward = share if branch == NO_BRANCH else 1.0, moving[np.uint64(count)]
                onward.position, onward.node, onward.fraction = trip.position, child, trip.fraction * share
                count += share > EPSILON * EPSILON
    return arrived


@kernel(python=False, inline=True)
def _add_leaf(
    basis: Record, cells: Records, fraction: float, smoothing: float, sums: Floats, position: np.uint64
) -> None:
    if basis.cell_start == basis.cell_end:  # a numeric class
        sums[position, 0] += fraction * basis.prediction
    total = basis.weight + smoothing * sums.shape[1]
    for cell in range(basis.cell_start, basis.cell_end):
        sums[position, np.uint32(cells[cell].label)] += fraction * (cells[cell].weight / total)
    if smoothing:
        for label in range(sums.shape[1]):
            sums[position, label] += fraction * (smoothing / total)


@kernel
def add_leaves(
    routes: Routes,
    steps: Records,
    cells: Records,
    smoothing: float,
    values: Floats,
    rows: Ints,
    sums: Floats,
    kernel_progress: KernelProgress,
) -> None:
    nodes, start, together = routes.nodes, 0, _ROWS_TOGETHER
    lists = np.empty((3, len(nodes) + _FRACTIONS_A_ROW * min(len(rows), together)), _TRIP)
    spare = np.empty(lists.shape[1], np.int32)
    while start < len(rows) and not stopped(kernel_progress):
        arrived = _descend(routes, steps, values, rows[start : start + together], lists, spare)
        if arrived == _NO_ROOM:
            together //= 2
            continue
        for trip in lists[0, :arrived]:
            basis = nodes[trip.node].basis
            if basis != NO_NODE:
                _add_leaf(
                    nodes[np.uint32(basis)],
                    cells,
                    trip.fraction,
                    smoothing,
                    sums,
                    np.uint64(start + trip.position),
                )
        start += together
