"""Ruling out, without sorting, the numeric attributes that cannot give a stump its best cut.

Boosting fits many stumps to the same large table. One pass adds up each class's weight in narrow bins of an
attribute. Cuts between bins give a purity that the attribute surely reaches. Purity is convex in the weights
on the left, so no cut inside a bin can beat every way of putting whole classes of that bin on one side.
"""

import math

import numpy as np

from explorer.core.arrays import Bools, Floats, Ints
from explorer.core.kernels import stopped
from explorer.core.progress import Progress, Pulse
from explorer.learners.trees.ranks import Ranks
from explorer.learners.trees.records import Records, inner, int64, lean
from explorer.learners.trees.scoring import ROUNDING, Rules, purity, term

_FEWEST_ROWS = 5000
_ROWS_A_BIN = 64
_MOST_BINS = 2048
_MOST_CLASSES = 4
"""The ways to try double with each class."""


def contenders(ranks: Ranks, rows: Records, class_count: int, rules: Rules, progress: Progress) -> Bools:
    """Which columns may hold the best test. `class_count` is 0 for a numeric class."""
    if len(rows) < _FEWEST_ROWS or not 0 < class_count <= _MOST_CLASSES:
        return np.ones(len(ranks.columns), bool)
    reached, bound = np.full(len(ranks.columns), -np.inf), np.full(len(ranks.columns), np.inf)
    table = np.empty((min(len(rows) // _ROWS_A_BIN, _MOST_BINS), class_count))
    _bound_purities(ranks.ranks, ranks.columns, rows, table, reached, bound, rules, progress.pulse)
    progress.check()
    return bound >= reached.max() - 10 * ROUNDING * rows["weight"].sum()


@inner
def _cumulate(ranks: Ints, level_count: int, shift: int, rows: Records, table: Floats) -> None:
    """Make line i of the table the weights in the bins before bin i. The last has the missing values too."""
    for line in range(len(table)):
        for label in range(table.shape[1]):
            table[line, label] = 0.0
    for index in range(len(rows)):
        rank = ranks[np.uint32(rows[index].row)]
        place = len(table) - 1 if rank == level_count else (rank >> shift) + 1
        table[np.uint32(place), np.uint32(rows[index].label)] += rows[index].weight
    for line in range(1, len(table)):
        for label in range(table.shape[1]):
            table[line, label] += table[line - 1, label]


@inner
def _purity_at(table: Floats, line: int, moved: int, rules: Rules) -> float:
    """Of the three branches, when the classes whose bits are set in `moved` have bin `line` on the left."""
    terms = left_weight = right_weight = missing_weight = 0.0
    for label in range(table.shape[1]):
        left = table[line + (moved >> label & 1), label]
        right, missing = table[-2, label] - left, table[-1, label] - table[-2, label]
        terms += term(left, rules) + term(right, rules) + term(missing, rules)
        left_weight, right_weight, missing_weight = (
            left_weight + left,
            right_weight + right,
            missing_weight + missing,
        )
    return purity(terms, left_weight, rules) - term(right_weight, rules) - term(missing_weight, rules)


@lean
def _bound_purities(
    ranks: Ints,
    columns: Records,
    rows: Records,
    table: Floats,
    reached: Floats,
    bound: Floats,
    rules: Rules,
    pulse: Pulse,
) -> None:
    for index in range(len(columns)):
        column, shift = columns[index], int64(0)
        if column.label_count or stopped(pulse):
            continue
        while (column.level_count >> shift) + 3 > len(table):
            shift += 1
        used = table[: (column.level_count >> shift) + 3]
        _cumulate(ranks[column.attribute], column.level_count, shift, rows, used)
        bound[index] = -math.inf
        for line in range(len(used) - 2):
            at_edge = _purity_at(used, line, int64(0), rules)
            bound[index] = max(bound[index], at_edge)
            if 0 < used[line].sum() < used[-2].sum():
                reached[index] = max(reached[index], at_edge)
            for moved in range(1, (1 << table.shape[1]) - 1 if shift else 0):
                bound[index] = max(bound[index], _purity_at(used, line, moved, rules))
