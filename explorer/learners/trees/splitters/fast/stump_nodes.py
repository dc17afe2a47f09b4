"""A stump's four nodes, made and used in one kernel call each, since boosting does so in every round."""

import numpy as np

from explorer.core.arrays import Floats, Ints
from explorer.core.jit.decorator import kernel
from explorer.core.jit.records import Record, Records, copy
from explorer.learners.trees.criteria.scoring import ROUNDING
from explorer.learners.trees.structure.node_stats import note
from explorer.learners.trees.structure.nodes import CELL, NO_BRANCH, NO_NODE, NODE, SIDE, int64
from explorer.learners.trees.structure.routing import answer

_MISSING_BRANCH = 2
BRANCHES = 3
_MISSING_LEAF = 1 + _MISSING_BRANCH


@kernel(python=False, inline=True)
def _branch(root: Record, sides: Records, value: float) -> int:
    branch = answer(root, sides, value)
    return _MISSING_BRANCH if branch == NO_BRANCH else branch


@kernel
def stump_nodes(
    kind: int,
    attribute: int,
    threshold: float,
    gain: float,
    rows: Records,
    values: Floats,
    class_index: int,
    class_count: int,
) -> tuple[Records, Records, bool]:
    """The nodes and the cells, and whether the two heaviest classes of a leaf tie."""
    nodes, cells = np.zeros(1 + BRANCHES, NODE), np.zeros((1 + BRANCHES) * class_count, CELL)
    root, column, target, tally = nodes[0], values[attribute], values[class_index], np.zeros(class_count)
    root.kind, root.attribute, root.threshold = kind, attribute, threshold
    root.first_child, root.branch_count, root.missing_branch = 1, BRANCHES, _MISSING_BRANCH
    cell_count = note(root, int64(0), rows, target, tally, cells, int64(0), 0.0)
    root.gain = gain * root.weight
    branches, own, sides = (
        np.empty(len(rows), np.uint8),
        np.empty(len(rows) + 1, rows.dtype),
        np.empty(0, SIDE),
    )
    for place in range(len(rows)):
        branches[place] = _branch(root, sides, column[np.uint32(rows[place].row)])
    has_tie = False
    for branch in range(_MISSING_BRANCH, -1, -1):
        leaf, count = nodes[1 + branch], 0
        for place in range(len(rows)):
            copy(own[np.uint32(count)], rows[place])
            count += branches[place] == branch  # no branch to mispredict
        cell_count = note(leaf, 1 + branch, own[:count], target, tally, cells, cell_count, 0.0)
        leaf.first_child = len(nodes)
        if leaf.basis == NO_NODE:
            model = nodes[_MISSING_LEAF] if class_count and branch != _MISSING_BRANCH else root
            leaf.basis, leaf.prediction = model.basis, model.prediction
        has_tie |= branch != _MISSING_BRANCH and is_tied(leaf, cells)
    return nodes, cells[:cell_count], has_tie


@kernel
def is_tied(leaf: Record, cells: Records) -> bool:
    heaviest = second = -np.inf
    for cell in cells[leaf.cell_start : leaf.cell_end]:
        heaviest, second = max(heaviest, cell.weight), max(second, min(heaviest, cell.weight))
    return heaviest - second <= ROUNDING * leaf.weight


@kernel
def stump_votes(nodes: Records, cells: Records, values: Floats, rows: Ints) -> Ints:
    """Each row's first most probable class."""
    of_branch, votes, sides = np.zeros(BRANCHES, np.int32), np.empty(len(rows), np.int32), np.empty(0, SIDE)
    for branch in range(BRANCHES):
        basis, most = nodes[nodes[1 + branch].basis], 0.0
        for cell in cells[basis.cell_start : basis.cell_end]:
            if cell.weight / basis.weight > most:
                of_branch[branch], most = cell.label, cell.weight / basis.weight
    root, column = nodes[0], values[nodes[0].attribute]
    for position in range(len(rows)):
        votes[position] = of_branch[np.uint32(_branch(root, sides, column[np.uint32(rows[position])]))]
    return votes
