"""CART's best division of a nominal attribute's labels into two subsets.

With two classes, or a numeric one, the best is a cut in the order of the labels' means (Breiman et al. 1984,
section 9.4). With more classes every subset is tried, if the labels are few. Otherwise they are ordered along
their first principal component (Coppersmith, Hong and Hosking 1999), and the best cut is improved by moving
one label at a time.
"""

import math
from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Floats, Longs
from explorer.core.jit.decorator import kernel
from explorer.core.jit.records import Record, Records, copy, record_type
from explorer.learners.trees.criteria.scoring import ROUNDING, NodeStats, NonMissing
from explorer.learners.trees.growth_params import GrowthParams
from explorer.learners.trees.splitters.buffers import VALID, SplitBuffers
from explorer.learners.trees.structure.nodes import SIDE, SUBSET

MAX_LABELS_TRIED_IN_FULL = 14
_POWER_STEPS = 12
_MAX_IMPROVING_PASSES = 8

DIVISION = record_type(
    [
        ("rows", "i8", 2),  # on the left and on the right
        ("weight", "f8", 2),
        ("terms", "f8", 2),  # the sum of the squares of the classes' amounts
        ("min_rows", "i8"),
        ("tolerance", "f8"),
        ("best", "f8"),  # the highest proxy so far
    ]
)
"""The division of the labels that is being tried."""


class SubsetBuffers(NamedTuple):
    division: Records
    """One DIVISION record."""
    direction: Floats
    """The principal component, with a number for each class."""
    sides: Records
    side_count: Longs
    """The labels' branches in the best test so far, and how many labels that is."""


def allocate_subset_buffers(max_labels: int, class_count: int) -> SubsetBuffers:
    sides, side_count = np.empty(max_labels, SIDE), np.zeros(1, np.int64)
    return SubsetBuffers(np.empty(1, DIVISION), np.empty(class_count + 1), sides, side_count)


@kernel(python=False)
def _move(group: Record, cells: Records, totals: Records, division: Record) -> None:
    """Put a group on the other side."""
    leftwards = 1 if group.branch else -1
    group.branch = 1 - group.branch
    for cell in range(group.cell_start, group.cell_end):
        total, amount = totals[cells[cell].label], leftwards * cells[cell].weight
        division.terms[0] += amount * (2 * total.left + amount)
        division.terms[1] -= amount * (2 * total.right - amount)
        total.left += amount
        total.right -= amount
    division.rows[0] += leftwards * group.rows
    division.rows[1] -= leftwards * group.rows
    division.weight[0] += leftwards * group.weight
    division.weight[1] -= leftwards * group.weight


@kernel(python=False)
def _is_new_best(division: Record) -> bool:
    """Whether the present division is allowed and the best so far. If so, its proxy is recorded."""
    if min(division.rows[0], division.rows[1]) < division.min_rows:
        return False
    if min(division.weight[0], division.weight[1]) <= ROUNDING * (division.weight[0] + division.weight[1]):
        return False
    score = division.terms[0] / division.weight[0] + division.terms[1] / division.weight[1]
    if score <= division.best + division.tolerance:
        return False
    division.best = score
    return True


@kernel(python=False)
def _try_all(groups: Records, cells: Records, totals: Records, division: Record) -> None:
    """In Gray-code order, each subset is one move from the last. The final label never moves."""
    best = 0
    for step in range(1, 1 << (len(groups) - 1)):
        moved = 0
        while not step >> moved & 1:
            moved += 1
        _move(groups[moved], cells, totals, division)
        if _is_new_best(division):
            best = step ^ (step >> 1)
    for index in range(len(groups)):
        groups[index].branch = 1 - (best >> index & 1)


@kernel(python=False)
def _project(groups: Records, cells: Records, direction: Floats) -> None:
    """Set each group's position to its class proportions, projected on `direction`."""
    for group in groups:
        along = 0.0
        for cell in range(group.cell_start, group.cell_end):
            along += cells[cell].weight * direction[cells[cell].label]
        group.position = along / group.weight


@kernel(python=False)
def _place_on_principal_axis(groups: Records, cells: Records, direction: Floats, weight: float) -> None:
    """Set each group's position on the first principal component, which the power method finds."""
    for label in range(len(direction)):
        direction[label] = math.cos(label)  # any start will do that treats no two classes alike
    _project(groups, cells, direction)
    for _ in range(_POWER_STEPS if len(direction) > 2 else 0):
        mean = spread = 0.0
        for group in groups:
            mean += group.position * group.weight / weight
        for group in groups:
            spread = max(spread, abs(group.position - mean))
        if spread == 0:
            return
        for label in range(len(direction)):
            direction[label] = 0.0
        for group in groups:
            for cell in range(group.cell_start, group.cell_end):
                direction[cells[cell].label] += cells[cell].weight * (group.position - mean) / spread
        _project(groups, cells, direction)


@kernel(python=False)
def _order_by_position(groups: Records, order: Longs) -> None:
    """Fill `order` with the groups' indexes, by position. A Shell sort needs no extra memory."""
    for index in range(len(groups)):
        order[index] = index
    stride = len(groups)
    while stride > 1:
        stride = max(stride * 4 // 9, 1)
        for index in range(stride, len(groups)):
            moving, place = order[index], index
            while place >= stride and groups[order[place - stride]].position > groups[moving].position:
                order[place] = order[place - stride]
                place -= stride
            order[place] = moving


@kernel(python=False)
def _try_cuts(groups: Records, order: Longs, cells: Records, totals: Records, division: Record) -> None:
    """Try each cut of the ordered groups, and leave them divided at the best."""
    best = 0
    for index in range(len(groups) - 1):
        _move(groups[order[index]], cells, totals, division)
        if _is_new_best(division):
            best = index + 1
    for index in range(best, len(groups) - 1):
        _move(groups[order[index]], cells, totals, division)


@kernel(python=False)
def _improve(groups: Records, cells: Records, totals: Records, division: Record) -> None:
    """Move one group at a time to the other side, while that helps."""
    for _ in range(_MAX_IMPROVING_PASSES):
        before = division.best
        for group in groups:
            _move(group, cells, totals, division)
            if not _is_new_best(division):
                _move(group, cells, totals, division)
        if division.best == before:
            return


@kernel(python=False)
def best_subset(
    candidate: Record,
    groups: Records,
    buffers: SplitBuffers,
    subsets: SubsetBuffers,
    known: NonMissing,
    stats: NodeStats,
    params: GrowthParams,
) -> None:
    """Make `candidate` the best subset test, and set each group's `branch` to match."""
    cells, totals, order, division = buffers.cells, buffers.totals, buffers.spare, subsets.division[0]
    if len(groups) < 2:
        return
    division.rows[0] = division.rows[1] = 0
    division.weight[0], division.weight[1] = 0.0, known.weight
    division.terms[0], division.terms[1] = 0.0, known.terms
    division.min_rows, division.tolerance = params.stopping.min_leaf_rows, ROUNDING * stats.scale
    division.best = -math.inf
    for total in totals[: stats.class_count]:
        total.left, total.right = 0.0, total.known
    for group in groups:
        group.branch = 1
        division.rows[1] += group.rows
    if stats.class_count > 2 and len(groups) <= MAX_LABELS_TRIED_IN_FULL:
        _try_all(groups, cells, totals, division)
    else:
        _place_on_principal_axis(groups, cells, subsets.direction[: stats.class_count], known.weight)
        _order_by_position(groups, order)
        _try_cuts(groups, order, cells, totals, division)
        if stats.class_count > 2:
            _improve(groups, cells, totals, division)
    if division.best > -math.inf:
        candidate.status, candidate.kind = VALID, SUBSET
        candidate.gain = (division.best - known.unsplit) / stats.weight


@kernel(python=False)
def remember_subset(groups: Records, levels: Floats, subsets: SubsetBuffers) -> None:
    """Keep the groups' branches before the next attribute overwrites them. The first label goes left."""
    for index in range(len(groups)):
        side = subsets.sides[index]
        side.label, side.branch = levels[groups[index].rank], groups[index].branch != groups[0].branch
    subsets.side_count[0] = len(groups)


@kernel(python=False)
def store_subset(node: Record, subsets: SubsetBuffers, sides: Records, counts: Record) -> None:
    """Add the remembered subset, if any, to the tree's `sides`, whose used length is in `counts`."""
    count = subsets.side_count[0]
    for index in range(count):
        copy(sides[counts.sides + index], subsets.sides[index])
    if count:
        node.side_start, node.side_end = counts.sides, counts.sides + count
        counts.sides += count
