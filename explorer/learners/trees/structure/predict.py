"""Fast prediction. `reference/c45.py` has the plain version, for one row, and the tests compare the two.

A batch of rows goes down the tree together, one level at a time, so that the processor can load many nodes at
once. For a forest on 100,000 rows, that is 3.5 times as fast as taking one row after another.
"""

import math

import numpy as np

from explorer.core.arrays import Floats, Ints
from explorer.core.entropy import EPSILON
from explorer.core.jit.decorator import kernel
from explorer.core.jit.progress import stopped
from explorer.core.jit.records import Record, Records, copy, record_type
from explorer.core.jit.simd import where
from explorer.core.jit.tables import Values, value_at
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
from explorer.learners.trees.structure.routing import branch_of_value, row_branch

_BATCH_ROWS = 384
_FRACTIONS_PER_ROW = 32
"""The buffers hold this many per row. If missing values make more fractions, the batch is halved."""
_BUFFER_FULL = -1

_VISIT = record_type([("position", "u4"), ("node", "u4"), ("fraction", "f8")])
"""A row, or a fraction of one, at a node."""
_STEP = record_type(
    [("last_left", "f8"), ("attribute", "u4"), ("first_child", "u4"), ("missing_child", "u4")]
)
"""A compact copy of a node. Values up to `last_left` take the first branch. If it is NaN, each label has one.

A leaf, or a test of another kind, has 0 for its first child. `missing_child` is 0 unless it takes every
missing value.
"""


@kernel
def simple_steps(routes: Routes) -> Records:
    steps = np.zeros(len(routes.nodes), _STEP)
    for number in range(len(steps)):
        node, step = routes.nodes[number], steps[number]
        if node.kind == EACH_LABEL:
            step.attribute, step.first_child, step.last_left = node.attribute, node.first_child, math.nan
        elif AT_MOST <= node.kind <= BELOW and node.threshold > -math.inf:
            step.attribute, step.first_child = node.attribute, node.first_child
            goes_left = branch_of_value(node, routes.sides, node.threshold) == 0
            step.last_left = node.threshold if goes_left else np.nextafter(node.threshold, -math.inf)
        if (
            step.first_child
            and node.missing_branch != NO_BRANCH
            and node.surrogate_start == node.surrogate_end
        ):
            step.missing_child = node.first_child + node.missing_branch
    return steps


@kernel(python=False, inline=True)
def _step_down(steps: Records, values: Values, rows: Ints, visits: Records, moving: Ints) -> None:
    """Move visits down to a leaf, a row to share or another kind of test. `where` avoids a slow `if`."""
    count = len(visits)
    for index in range(count):
        moving[index] = index
    while count:
        still_moving = np.uint64(0)
        for index in range(count):
            number = np.uint32(moving[index])
            visit = visits[number]
            step = steps[visit.node]
            value = value_at(values, step.attribute, rows[visit.position])
            branch = where(step.last_left != step.last_left, int64(value), int64(value > step.last_left))
            child = where(value == value, step.first_child + branch, int64(step.missing_child))
            moves = (step.first_child != 0) & (child != 0)
            visit.node, moving[still_moving] = where(moves, child, visit.node), number
            still_moving += np.uint64(moves)
        count = int64(still_moving)


@kernel(python=False)
def _descend(routes: Routes, steps: Records, values: Values, rows: Ints, lists: Records, spare: Ints) -> int:
    """Send the rows to their leaves. Returns the number of visits to leaves, which are put in `lists[0]`."""
    nodes, arrivals, moving, halted = routes.nodes, lists[0], lists[1], lists[2]
    arrived, count = 0, len(rows)
    for position in range(count):
        moving[position].position, moving[position].node, moving[position].fraction = position, 0, 1.0
    while count:
        _step_down(steps, values, rows, moving[:count], spare)
        halted_count = 0
        for index in range(count):
            is_leaf = nodes[moving[index].node].kind == LEAF
            copy(arrivals[np.uint64(arrived)], moving[index])
            copy(halted[np.uint64(halted_count)], moving[index])
            arrived, halted_count = arrived + is_leaf, halted_count + (not is_leaf)
        count = 0
        for visit in halted[:halted_count]:
            node = nodes[visit.node]
            branch = row_branch(routes, node, values, rows[visit.position])
            first, width = (
                (node.first_child, node.branch_count)
                if branch == NO_BRANCH
                else (node.first_child + branch, 1)
            )
            if arrived + count + width > len(moving):
                return _BUFFER_FULL
            for child in range(first, first + width):
                share = nodes[np.uint32(child)].weight / node.weight if node.weight > 0 else 1 / width
                share, onward = share if branch == NO_BRANCH else 1.0, moving[np.uint64(count)]
                onward.position, onward.node, onward.fraction = visit.position, child, visit.fraction * share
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
    values: Values,
    rows: Ints,
    sums: Floats,
    kernel_progress: KernelProgress,
) -> None:
    """Add to each row's line of `sums` what its leaves predict. `smoothing` is added to each class weight."""
    nodes, start, batch = routes.nodes, 0, _BATCH_ROWS
    lists = np.empty((3, len(nodes) + _FRACTIONS_PER_ROW * min(len(rows), batch)), _VISIT)
    spare = np.empty(lists.shape[1], np.int32)
    while start < len(rows) and not stopped(kernel_progress):
        arrived = _descend(routes, steps, values, rows[start : start + batch], lists, spare)
        if arrived == _BUFFER_FULL:
            batch //= 2
            continue
        for visit in lists[0, :arrived]:
            basis = nodes[visit.node].basis
            if basis != NO_NODE:
                _add_leaf(
                    nodes[np.uint32(basis)],
                    cells,
                    visit.fraction,
                    smoothing,
                    sums,
                    np.uint64(start + visit.position),
                )
        start += batch
