"""Ruling out cuts without trying them (Briţa, van der Linden and Demirović, 2025).

Call the least costs of the two sides of a cut L and R. Moving the cut to the right gives the left side more
rows, so L cannot fall. It takes rows from the right side, so R can fall by no more than their weight. So two
cuts that have been tried put a lower bound on each cut in the *interval* between them.
"""

import math
from typing import NamedTuple

import numpy as np

from explorer.core.jit.decorator import kernel
from explorer.core.jit.records import Record, Records, copy, record_type
from explorer.learners.trees.optimal.problem import Problem, Rows
from explorer.learners.trees.structure.nodes import with_capacity

INTERVAL = record_type(
    [
        ("ordering", "i8"),
        ("start", "i8"),  # the places at its two ends
        ("end", "i8"),
        ("left_at_start", "f8"),  # L and R at those places, or lower bounds on them
        ("right_at_start", "f8"),
        ("left_at_end", "f8"),
        ("right_at_end", "f8"),
    ]
)


class OpenCuts(NamedTuple):
    """The cuts of an interval whose lower bound is below a limit."""

    number: int
    least_bound: float
    middle: int
    """The place of the one to try next."""
    left: float
    right: float
    """Lower bounds on L and R there."""
    weight: float
    """Of the rows between the first and the last of them."""


@kernel
def whole_intervals(problem: Problem, rows: Rows) -> Records:
    """One for each ordering. All that is known is that each side has a leaf."""
    intervals = np.empty(len(rows.orders), INTERVAL)
    for ordering, each in enumerate(intervals):
        each.ordering, each.start, each.end = ordering, 0, rows.orders.shape[1]
        each.left_at_start = each.right_at_start = each.left_at_end = each.right_at_end = problem.price
    return intervals


@kernel(python=False, inline=True)
def _bounds(problem: Problem, interval: Record, before: float, after: float) -> tuple[float, float]:
    """On L and R, for a cut with these weights of the interval's rows `before` and `after` it."""
    left, right = interval.left_at_end - after, interval.right_at_start - before
    if problem.min_rows > 1:  # more rows may allow a leaf that was too small, and so lower the cost
        return max(left, problem.price), max(right, problem.price)
    return max(left, interval.left_at_start), max(right, interval.right_at_end)


@kernel
def open_cuts(problem: Problem, rows: Rows, intervals: Records, index: int, limit: float) -> OpenCuts:
    interval, weights = intervals[index], problem.weights
    order = rows.orders[interval.ordering, interval.start : interval.end]
    is_cut, total = rows.is_cut[interval.ordering, interval.start : interval.end], 0.0
    for row in order:
        total += weights[row]
    places, befores, count = np.empty(len(order), np.int64), np.empty(len(order)), 0
    before, least = 0.0, math.inf
    for place in range(1, len(order)):
        before += weights[order[place - 1]]
        left, right = _bounds(problem, interval, before, total - before)
        is_open = is_cut[place] & (left + right < limit - problem.tolerance)
        places[count], befores[count], count = place, before, count + is_open
        least = min(least, left + right) if is_open else least
    if not count:
        return OpenCuts(0, least, 0, 0.0, 0.0, 0.0)
    left, right = _bounds(problem, interval, befores[count // 2], total - befores[count // 2])
    return OpenCuts(
        count, least, interval.start + places[count // 2], left, right, befores[count - 1] - befores[0]
    )


@kernel
def with_halves(intervals: Records, count: int, index: int, place: int, left: float, right: float) -> Records:
    """Add, after the first `count`, the two parts of an interval whose cut at `place` has been tried."""
    intervals = with_capacity(intervals, count + 2)
    lower, upper = intervals[count], intervals[count + 1]
    copy(lower, intervals[index])
    copy(upper, intervals[index])
    lower.end, lower.left_at_end, lower.right_at_end = place, left, right
    upper.start, upper.left_at_start, upper.right_at_start = place, left, right
    return intervals


@kernel
def what_is_open(problem: Problem, rows: Rows, intervals: Records, limit: float) -> tuple[int, float]:
    """The number of open cuts in these intervals, and a lower bound on the cost of the best tree."""
    count, least = 0, limit
    for index in range(len(intervals)):
        found = open_cuts(problem, rows, intervals, index, limit)
        count, least = count + found.number, min(least, found.least_bound)
    return count, least
