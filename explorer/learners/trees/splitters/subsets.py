"""CART's best division of a nominal attribute's labels into two subsets.

With two classes, or a numeric one, the best is a cut in the order of the labels' means (Breiman et al. 1984,
section 9.4). With more classes every subset is tried, if the labels are few. Otherwise they are ordered along
their first principal component (Coppersmith, Hong and Hosking 1999), and the best cut is improved by moving
one label at a time.
"""

import math

from explorer.core.arrays import Floats, Longs
from explorer.core.jit.decorator import kernel
from explorer.core.jit.records import Record, Records, record_type
from explorer.learners.trees.criteria.scoring import OFFERED, ROUNDING, Known, Rules, Summary, unit
from explorer.learners.trees.structure.nodes import SUBSET

MOST_LABELS_TRIED_IN_FULL = 14
_POWER_STEPS = 12
_MOST_IMPROVING_PASSES = 8

DIVISION = record_type(
    [
        ("rows", "i8", 2),
        ("weight", "f8", 2),
        ("terms", "f8", 2),
        ("least_rows", "i8"),
        ("tolerance", "f8"),
        ("best", "f8"),
    ]
)
"""The two sides as they stand, and the best purity seen."""


@kernel(python=False)
def _move(group: Record, cells: Records, tallies: Records, division: Record) -> None:
    """Put a group on the other side."""
    leftwards = 1 if group.branch else -1
    group.branch = 1 - group.branch
    for cell in range(group.cell_start, group.cell_end):
        tally, amount = tallies[cells[cell].label], leftwards * cells[cell].weight
        division.terms[0] += amount * (2 * tally.left + amount)
        division.terms[1] -= amount * (2 * tally.right - amount)
        tally.left += amount
        tally.right -= amount
    division.rows[0] += leftwards * group.rows
    division.rows[1] -= leftwards * group.rows
    division.weight[0] += leftwards * group.weight
    division.weight[1] -= leftwards * group.weight


@kernel(python=False)
def _leads(division: Record) -> bool:
    """Whether the sides as they stand are allowed and the best yet, which is then noted."""
    if min(division.rows[0], division.rows[1]) < division.least_rows:
        return False
    if min(division.weight[0], division.weight[1]) <= ROUNDING * (division.weight[0] + division.weight[1]):
        return False
    score = division.terms[0] / division.weight[0] + division.terms[1] / division.weight[1]
    if score <= division.best + division.tolerance:
        return False
    division.best = score
    return True


@kernel(python=False)
def _try_all(groups: Records, cells: Records, tallies: Records, division: Record) -> None:
    """In Gray-code order, each subset is one move from the last. The final label never moves."""
    best = 0
    for step in range(1, 1 << (len(groups) - 1)):
        moved = 0
        while not step >> moved & 1:
            moved += 1
        _move(groups[moved], cells, tallies, division)
        if _leads(division):
            best = step ^ (step >> 1)
    for index in range(len(groups)):
        groups[index].branch = 1 - (best >> index & 1)


@kernel(python=False)
def _project(groups: Records, cells: Records, direction: Floats) -> None:
    for group in groups:
        along = 0.0
        for cell in range(group.cell_start, group.cell_end):
            along += cells[cell].weight * direction[cells[cell].label]
        group.position = along / group.weight


@kernel(python=False)
def _place_on_principal_axis(groups: Records, cells: Records, direction: Floats, weight: float) -> None:
    """By the power method, which needs no matrix of classes by classes."""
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
    """A Shell sort, which needs no more room."""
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
def _try_cuts(groups: Records, order: Longs, cells: Records, tallies: Records, division: Record) -> None:
    best = 0
    for index in range(len(groups) - 1):
        _move(groups[order[index]], cells, tallies, division)
        if _leads(division):
            best = index + 1
    for index in range(best, len(groups) - 1):
        _move(groups[order[index]], cells, tallies, division)


@kernel(python=False)
def _improve(groups: Records, cells: Records, tallies: Records, division: Record) -> None:
    for _ in range(_MOST_IMPROVING_PASSES):
        before = division.best
        for group in groups:
            _move(group, cells, tallies, division)
            if not _leads(division):
                _move(group, cells, tallies, division)
        if division.best == before:
            return


@kernel(python=False)
def offer_subset(
    offer: Record,
    groups: Records,
    cells: Records,
    tallies: Records,
    division: Record,
    direction: Floats,
    order: Longs,
    known: Known,
    summary: Summary,
    rules: Rules,
) -> None:
    """Leaves each group's `branch` as the best subset has it."""
    if len(groups) < 2:
        return
    division.rows[0] = division.rows[1] = 0
    division.weight[0], division.weight[1] = 0.0, known.weight
    division.terms[0], division.terms[1] = 0.0, known.terms
    division.least_rows, division.tolerance = rules.leaf_rows, ROUNDING * summary.scale
    division.best = -math.inf
    for tally in tallies[: summary.class_count]:
        tally.left, tally.right = 0.0, tally.known
    for group in groups:
        group.branch = 1
        division.rows[1] += group.rows
    if summary.class_count > 2 and len(groups) <= MOST_LABELS_TRIED_IN_FULL:
        _try_all(groups, cells, tallies, division)
    else:
        _place_on_principal_axis(groups, cells, direction[: summary.class_count], known.weight)
        _order_by_position(groups, order)
        _try_cuts(groups, order, cells, tallies, division)
        if summary.class_count > 2:
            _improve(groups, cells, tallies, division)
    if division.best > -math.inf:
        offer.status, offer.kind = OFFERED, SUBSET
        offer.gain = (division.best - known.unsplit) / unit(summary, rules)
