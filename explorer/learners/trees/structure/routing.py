"""Which branch a row takes at a node."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Bools, Floats, Ints, Longs
from explorer.core.jit.decorator import kernel
from explorer.core.jit.records import Record, Records
from explorer.core.jit.tables import Values, value_at
from explorer.data.dataset import Dataset
from explorer.learners.trees.structure.nodes import (
    ABOVE,
    BELOW,
    COMBINATION,
    EACH_LABEL,
    NO_BRANCH,
    ONE_LABEL,
    REGION,
    SUBSET,
    Routes,
    int64,
)


class _Test(NamedTuple):
    """A copy of a node's test. The compiler knows that it cannot change during a loop."""

    kind: int
    threshold: float
    side_start: int
    side_end: int


@kernel(python=False, inline=True)
def copied_test(node: Record) -> _Test:
    return _Test(node.kind, node.threshold, node.side_start, node.side_end)


@kernel(python=False)
def _label_branch(sides: Records, start: int, end: int, label: float) -> int:
    """`sides[start:end]` are sorted by label."""
    place = start + np.searchsorted(sides[start:end]["label"], np.int32(label))
    return sides[place].branch if place < end and sides[place].label == label else NO_BRANCH


@kernel(python=False)
def _inside(corners: Floats, start: int, end: int, x: float, y: float) -> bool:
    """A point is inside a polygon if a ray from it to the right crosses an odd number of edges."""
    inside = False
    for corner in range(start, end):
        before = corner - 1 if corner > start else end - 1
        x1, y1, x2, y2 = corners[before, 0], corners[before, 1], corners[corner, 0], corners[corner, 1]
        if (y1 > y) != (y2 > y) and x < x1 + (y - y1) / (y2 - y1) * (x2 - x1):
            inside = not inside
    return inside


@kernel(python=False, inline=True)
def branch_of_value(test: Record, sides: Records, value: float) -> int:
    """The branch for a value under a test on one attribute, or NO_BRANCH if it is missing or not listed."""
    if test.kind <= BELOW:  # no `if` on the value, because the processor cannot predict it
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
        return _label_branch(sides, test.side_start, test.side_end, value)
    return NO_BRANCH


@kernel(python=False, inline=True)
def row_branch(routes: Routes, node: Record, values: Values, row: int) -> int:
    """The branch that a row of the store takes, or NO_BRANCH if it is shared among them all."""
    value = value_at(values, node.attribute, row)
    branch = branch_of_value(node, routes.sides, value)
    if branch != NO_BRANCH:
        return branch
    if node.kind == REGION:
        partner = value_at(values, node.partner, row)
        if not (math.isnan(value) or math.isnan(partner)):
            return 0 if _inside(routes.corners, node.side_start, node.side_end, value, partner) else 1
    if node.kind == COMBINATION:
        total = 0.0
        for term in range(node.side_start, node.side_end):
            total += routes.corners[term, 1] * value_at(values, int64(routes.corners[term, 0]), row)
        if not math.isnan(total):
            return int64(total > node.threshold)
    for index in range(node.surrogate_start, node.surrogate_end):
        surrogate = routes.surrogates[index]
        branch = branch_of_value(surrogate, routes.sides, value_at(values, surrogate.attribute, row))
        if branch != NO_BRANCH:
            return branch
    return node.missing_branch


@kernel
def row_branches(routes: Routes, node: int, values: Values, rows: Ints) -> Ints:
    branches = np.empty(len(rows), np.int32)
    for position in range(len(rows)):
        branches[position] = row_branch(routes, routes.nodes[node], values, rows[position])
    return branches


def rows_by_node(routes: Routes, data: Dataset, wanted: Bools) -> Iterator[tuple[int, Longs, Floats]]:
    """Each wanted node that rows reach, with their positions in `data` and the fraction of each that does.

    A row with a missing value is shared among the branches in proportion to their training weights.
    """
    stack = [(0, np.arange(len(data)), np.ones(len(data)))]
    while stack:
        node, positions, fractions = stack.pop()
        yield node, positions, fractions
        first, count = int(routes.nodes[node]["first_child"]), int(routes.nodes[node]["branch_count"])
        if not count:
            continue
        branches = row_branches(routes, node, data.store.table(), data.take(positions).rows)
        weights = routes.nodes["weight"][first : first + count]
        shares = weights / weights.sum() if weights.any() else np.full(count, 1 / count)
        order = np.argsort(branches, kind="stable")  # the shared rows, and then those of each branch
        starts = np.searchsorted(branches[order], np.arange(count + 1))
        shared = order[: starts[0]]
        for branch in np.flatnonzero(
            (np.diff(starts) + len(shared) * shares) * wanted[first : first + count]
        ):
            own = order[starts[branch] : starts[branch + 1]]
            parts = np.concatenate([fractions[own], fractions[shared] * shares[branch]])
            stack.append((first + int(branch), positions[np.concatenate([own, shared])], parts))
