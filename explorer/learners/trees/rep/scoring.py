"""An attribute's best test at a node of REPTree.

The shared splitters would give other trees than Weka's, for two reasons. REPTree shares the rows that lack a
value among the branches before it scores a test. And of tests with equal gain, the rounding of plain sums
picks one, so every sum here is taken in a fixed order.

A *table* has a row for each branch. It holds the weight of each class or, for a numeric class, three sums.
"""

import math
from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Floats, Ints
from explorer.core.entropy import LN2
from explorer.core.jit.decorator import kernel
from explorer.learners.trees.splitters.columns import midpoint
from explorer.learners.trees.structure.nodes import int64

WEIGHT, SUM, SQUARES = range(3)
"""The columns of a table for a numeric class: Σw, Σwy and Σwy²."""
_X_LOG_X = np.array([0.0, *(n * math.log(n) for n in range(1, 16_384))])


class Rows(NamedTuple):
    """The class and the weight of each training row at the node that is being split."""

    y: Floats
    """A number, or the class's column in the tables."""
    weights: Floats
    is_numeric: bool


@kernel(python=False, inline=True)
def _x_log_x(x: float) -> float:
    """That of `criteria/entropy.py` is faster for fractions, but its last digit can differ."""
    if 0 <= x < len(_X_LOG_X) and x == np.int32(x):
        return _X_LOG_X[np.uint32(np.int32(x))]
    return x * math.log(x) if x > 0 else 0.0


@kernel(python=False, inline=True)
def add_row(table: Floats, branch: int, rows: Rows, row: int, share: float) -> None:
    y, weight = rows.y[np.uint32(row)], rows.weights[np.uint32(row)]
    if rows.is_numeric:
        table[branch, WEIGHT] += share * weight
        table[branch, SUM] += share * y * weight
        table[branch, SQUARES] += share * y * y * weight
    else:
        table[branch, np.uint32(y)] += share * weight


@kernel(python=False, inline=True)
def branch_weight(table: Floats, branch: int, is_numeric: bool) -> float:
    weight = 0.0
    for column in range(1 if is_numeric else table.shape[1]):
        weight += table[branch, column]
    return weight


@kernel(python=False, inline=True)
def _squared_error(weight: float, total: float, squares: float) -> float:
    return squares - total * total / weight if weight > 0 else 0.0


@kernel(python=False, inline=True)
def impurity(table: Floats, is_numeric: bool) -> float:
    """The branches' mean entropy in bits, or their sum of squared errors."""
    terms = total = 0.0
    for branch in range(len(table)):
        if is_numeric:
            terms += _squared_error(table[branch, WEIGHT], table[branch, SUM], table[branch, SQUARES])
            continue
        weight = 0.0
        for column in range(table.shape[1]):
            terms, weight = terms + _x_log_x(table[branch, column]), weight + table[branch, column]
        terms, total = terms - _x_log_x(weight), total + weight
    if is_numeric:
        return terms
    return -terms / (total * LN2) if total > 0 else 0.0


@kernel(python=False)
def _join(table: Floats, joined: Floats) -> None:
    """Sum all the branches into `joined`, a table of one row."""
    for column in range(table.shape[1]):
        joined[0, column] = 0.0
        for branch in range(len(table)):
            joined[0, column] += table[branch, column]


@kernel(python=False)
def _clear(table: Floats) -> None:
    for branch in range(len(table)):
        for column in range(table.shape[1]):
            table[branch, column] = 0.0


@kernel(python=False)
def _best_cut_of_classes(
    order: Ints, x: Floats, rows: Rows, joined: Floats, table: Floats, trial: Floats
) -> int:
    """Fill `table` for the best cut of these sorted rows, whose sums are `joined`. Returns its place."""
    left, right = trial[0], trial[1]
    for column in range(len(left)):
        left[column], right[column] = 0.0, joined[0, column]
    before, best, cut, previous = impurity(joined, False), -math.inf, 0, x[order[0]]
    for place in range(len(order)):
        row = np.uint32(order[place])
        if x[row] > previous:
            previous, gain = x[row], before - impurity(trial, False)
            if gain > best:
                best, cut = gain, place
                for column in range(len(left)):
                    table[0, column], table[1, column] = left[column], right[column]
        label, weight = np.uint32(rows.y[row]), rows.weights[row]
        left[label] += weight
        right[label] -= weight
    return cut


@kernel(python=False)
def _best_cut_of_numbers(order: Ints, x: Floats, rows: Rows, joined: Floats, table: Floats) -> int:
    """The same for a numeric class."""
    left, right = (0.0, 0.0, 0.0), (joined[0, WEIGHT], joined[0, SUM], joined[0, SQUARES])
    best, cut, best_left, best_right, previous = math.inf, 0, left, right, x[order[0]]
    for place in range(len(order)):
        row = np.uint32(order[place])
        if x[row] > previous:
            previous, error = x[row], _squared_error(*left) + _squared_error(*right)
            if error < best:
                best, cut, best_left, best_right = error, place, left, right
        y, weight = rows.y[row], rows.weights[row]
        left = left[WEIGHT] + weight, left[SUM] + y * weight, left[SQUARES] + y * y * weight
        right = right[WEIGHT] - weight, right[SUM] - y * weight, right[SQUARES] - y * y * weight
    for column in range(3):
        table[0, column], table[1, column] = best_left[column], best_right[column]
    return cut


@kernel(python=False, inline=True)
def _best_threshold(
    order: Ints, x: Floats, rows: Rows, joined: Floats, table: Floats, trial: Floats
) -> float:
    if rows.is_numeric:
        cut = _best_cut_of_numbers(order, x, rows, joined, table)
    else:
        cut = _best_cut_of_classes(order, x, rows, joined, table, trial)
    below, above = x[order[cut - 1]], x[order[cut]]
    middle = midpoint(below, above)
    return middle if middle > below else above


@kernel(python=False)
def sum_rows(order: Ints, rows: Rows, joined: Floats) -> None:
    """Sum these rows into `joined`, a table of one row."""
    _clear(joined)
    for row in order:
        add_row(joined, int64(0), rows, row, 1.0)


@kernel(allocates=False)
def best_test(
    order: Ints,
    x: Floats,
    is_nominal: bool,
    rows: Rows,
    totals: Floats,
    table: Floats,
    spare: Floats,
    shares: Floats,
) -> tuple[float, float]:
    """The gain and the threshold. It fills `table`, and each branch's share of the rows that have a value.

    `order` has the node's rows. For a numeric attribute they are sorted by `x`, with missing values last.
    `totals` is a table of their sums, or has no rows if they must be summed in this order.
    `spare` is working space: a table of three rows.
    """
    _clear(table)
    known, threshold, trial, joined = len(order), 0.0, spare[:2], spare[2:]
    if is_nominal:
        for row in order:
            if math.isnan(x[row]):
                known -= 1
            else:
                add_row(table, int64(x[row]), rows, row, 1.0)
        _join(table, joined)
    else:
        while known and math.isnan(x[order[known - 1]]):
            known -= 1
        if not (known and x[order[0]] < x[order[known - 1]]):
            return -math.inf, threshold
        if known == len(order) and len(totals):
            _join(totals, joined)
        else:
            sum_rows(order[:known], rows, joined)
        threshold = _best_threshold(order[:known], x, rows, joined, table, trial)
    total, used_branches = 0.0, 0
    for branch in range(len(table)):
        shares[branch] = branch_weight(table, branch, rows.is_numeric)
        total, used_branches = total + shares[branch], used_branches + (shares[branch] > 0)
    if used_branches < 2:
        return -math.inf, threshold
    for branch in range(len(table)):
        shares[branch] /= total
    for row in order[: len(order) if known < len(order) else 0]:
        if math.isnan(x[row]):
            add_row(joined, int64(0), rows, row, 1.0)
            for branch in range(len(table)):
                add_row(table, branch, rows, row, shares[branch])
    if not rows.is_numeric:  # the same sums, but with Weka's rounding
        _join(table, joined)
    return impurity(joined, rows.is_numeric) - impurity(table, rows.is_numeric), threshold
