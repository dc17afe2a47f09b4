"""Which way a row goes at a node."""

import math
from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Floats, Ints
from explorer.core.jit.decorator import kernel
from explorer.core.jit.records import Record, Records
from explorer.learners.trees.structure.nodes import (
    ABOVE,
    BELOW,
    EACH_LABEL,
    NO_BRANCH,
    ONE_LABEL,
    REGION,
    SUBSET,
    Routes,
    int64,
)


class _Test(NamedTuple):
    """A copy, which the compiler can see does not change within a loop."""

    kind: int
    threshold: float
    side_start: int
    side_end: int


@kernel(python=False, inline=True)
def copied_test(node: Record) -> _Test:
    return _Test(node.kind, node.threshold, node.side_start, node.side_end)


@kernel(python=False)
def _side_of(sides: Records, start: int, end: int, label: float) -> int:
    while start < end:
        middle = (start + end) // 2
        if sides[middle].label == label:
            return sides[middle].branch
        if sides[middle].label < label:
            start = middle + 1
        else:
            end = middle
    return NO_BRANCH


@kernel(python=False)
def _inside(corners: Floats, start: int, end: int, x: float, y: float) -> bool:
    """Whether a ray to the right crosses an odd number of edges."""
    inside = False
    for corner in range(start, end):
        before = corner - 1 if corner > start else end - 1
        x1, y1, x2, y2 = corners[before, 0], corners[before, 1], corners[corner, 0], corners[corner, 1]
        if (y1 > y) != (y2 > y) and x < x1 + (y - y1) / (y2 - y1) * (x2 - x1):
            inside = not inside
    return inside


@kernel(python=False, inline=True)
def answer(test: Record, sides: Records, value: float) -> int:
    """The branch for a value under a test on one attribute, or NO_BRANCH if the test cannot say."""
    if test.kind <= BELOW:  # by arithmetic, as a processor cannot guess which way rows go
        beyond = (value > test.threshold) | ((value == test.threshold) & (test.kind == BELOW))
        return int64(beyond) + NO_BRANCH * int64(value != value)
    if math.isnan(value):
        return NO_BRANCH
    if test.kind == EACH_LABEL:
        return int64(value)
    if test.kind == ONE_LABEL:
        return int64(value != test.threshold)
    if test.kind == ABOVE:
        return int64(value <= test.threshold)
    if test.kind == SUBSET:
        return _side_of(sides, test.side_start, test.side_end, value)
    return NO_BRANCH


@kernel(python=False, inline=True)
def branch_of(routes: Routes, node: Record, values: Floats, row: int) -> int:
    """The branch that a row of the store takes, or NO_BRANCH if it is shared among them all."""
    value = values[np.uint32(node.attribute), np.uint32(row)]
    branch = answer(node, routes.sides, value)
    if branch != NO_BRANCH:
        return branch
    if node.kind == REGION and not (math.isnan(value) or math.isnan(values[node.partner, row])):
        inside = _inside(routes.corners, node.side_start, node.side_end, value, values[node.partner, row])
        return 0 if inside else 1
    for index in range(node.surrogate_start, node.surrogate_end):
        surrogate = routes.surrogates[index]
        branch = answer(surrogate, routes.sides, values[surrogate.attribute, row])
        if branch != NO_BRANCH:
            return branch
    return node.missing_branch


@kernel
def branches_of(routes: Routes, node: int, values: Floats, rows: Ints) -> Ints:
    branches = np.empty(len(rows), np.int32)
    for position in range(len(rows)):
        branches[position] = branch_of(routes, routes.nodes[node], values, rows[position])
    return branches
