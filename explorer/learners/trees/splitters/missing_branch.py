"""Choosing one branch for all the rows that lack the tested value: the one whose rows they resemble most."""

import math

import numpy as np

from explorer.core.arrays import Ints
from explorer.core.jit.decorator import kernel
from explorer.learners.trees.splitters.buffers import RANK_SHIFT, SplitBuffers
from explorer.learners.trees.splitters.groups import group_sorted_rows


@kernel(python=False)
def best_missing_branch(
    branches: Ints, branch_count: int, class_count: int, places: Ints, buffers: SplitBuffers
) -> int:
    """The branch whose Gini index, or squared error, rises least if it takes them. With none, the heaviest.

    `branches` has each row's branch at a node with so many classes. `places` is working space.
    """
    for group in range(branch_count + 1):  # group 0 has the rows with no branch
        places[group] = 0
    for branch in branches:
        places[np.uint32(branch + 1)] += 1
    has_missing, start, in_order = places[0] > 0, 0, buffers.sorted_rows[: len(branches)]
    for group in range(branch_count + 1):
        places[group], start = start, start + places[group]
    for slot in range(len(branches)):
        group = branches[slot] + 1
        in_order[np.uint32(places[group])] = np.int64(group) << RANK_SHIFT | slot
        places[group] += 1
    groups, cells, totals = (
        buffers.groups[: group_sorted_rows(in_order, class_count, buffers)],
        buffers.cells,
        buffers.totals,
    )
    for label in range(class_count):
        totals[label].left = 0.0
    for cell in cells[: groups[0].cell_end if has_missing else 0]:
        totals[cell.label].left = cell.weight
    missing_squares, best, best_score = 0.0, 0, -math.inf
    for total in totals[:class_count]:
        missing_squares += total.left**2
    for known in groups[1 if has_missing else 0 :]:
        squares = products = 0.0
        for cell in cells[known.cell_start : known.cell_end]:
            squares, products = squares + cell.weight**2, products + cell.weight * totals[cell.label].left
        joined = (squares + 2 * products + missing_squares) / (known.weight + groups[0].weight)
        score = joined - squares / known.weight if has_missing else known.weight
        if score > best_score:
            best, best_score = known.rank - 1, score
    return best
