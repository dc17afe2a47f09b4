"""The best tree of depth 2 or less. The search spends nearly all its time here.

With one more test below it, a side classifies rightly the heaviest class before that test's cut, and the
heaviest after it. One pass back and one pass forward through an ordering find both, for every cut. The passes
work on vectors, so they serve WIDTH different tests of the root at once: one in each *lane*.
"""

import math
from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Floats, Longs
from explorer.core.jit.decorator import kernel
from explorer.core.jit.progress import stopped
from explorer.core.jit.simd import WIDTH, Vector, filled, greater, load, store, where
from explorer.core.progress import KernelProgress
from explorer.learners.trees.optimal.bounds import open_cuts, whole_intervals, with_halves
from explorer.learners.trees.optimal.problem import Problem, Rows
from explorer.learners.trees.structure.nodes import int64

NO_TEST = -1


class _Buffers(NamedTuple):
    """Each holds vectors, one after another. A pair of vectors is for the left and the right side."""

    on_the_left: Floats
    """For each row: its weight in the lanes where it goes left, and 0 in the others."""
    class_weights: Floats
    """A pair for each class."""
    heaviest_after: Floats
    """A pair for each place."""
    costs: Floats
    tests: Floats
    """A pair each, for the results. A test is `ordering * rows + place`, or NO_TEST for a leaf."""


@kernel(python=False, inline=True)
def _add(weights: Floats, start: int, amount: Vector, heaviest: Vector) -> Vector:
    total = load(weights, start) + amount
    store(weights, start, total)
    return greater(total, heaviest)


@kernel(python=False, inline=True)
def _finish(problem: Problem, buffers: _Buffers, side: int, correct: Vector, tests: Vector) -> None:
    """Keep a side's best test only where it costs less than a leaf."""
    total = heaviest = filled(0.0)
    for label in range(problem.class_count):
        own = load(buffers.class_weights, (2 * label + side) * WIDTH)
        total, heaviest = total + own, greater(own, heaviest)
    as_leaf, as_test = total - heaviest + problem.price, total - correct + 2 * problem.price
    is_better = as_test < as_leaf - problem.tolerance
    store(buffers.costs, side * WIDTH, where(is_better, as_test, as_leaf))
    store(buffers.tests, side * WIDTH, where(is_better, tests, filled(float(NO_TEST))))


@kernel(python=False)
def _best_of_sides(problem: Problem, rows: Rows, buffers: _Buffers, progress: KernelProgress) -> None:
    """For each lane and side, find the best tree of depth 1 or less."""
    classes, weights, least, count = (
        problem.classes,
        problem.weights,
        float(problem.min_rows),
        rows.orders.shape[1],
    )
    on_the_left, totals, after = buffers.on_the_left, buffers.class_weights, buffers.heaviest_after
    best_left = best_right = left_test = right_test = filled(-math.inf)
    left_count = filled(0.0)
    for row in rows.orders[0]:
        left_count += where(load(on_the_left, row * WIDTH) > 0.0, 1.0, 0.0)
    for ordering in range(len(rows.orders)):
        if stopped(progress):
            return
        order, is_cut = rows.orders[ordering], rows.is_cut[ordering]
        totals[:] = 0.0
        left = right = filled(0.0)
        for place in range(count - 1, 0, -1):
            row = order[np.uint64(place)]
            amount, start = load(on_the_left, row * WIDTH), 2 * WIDTH * classes[row]
            left, right = (
                _add(totals, start, amount, left),
                _add(totals, start + WIDTH, weights[row] - amount, right),
            )
            store(after, 2 * WIDTH * place, left)
            store(after, 2 * WIDTH * place + WIDTH, right)
        totals[:] = 0.0
        left = right = passed = filled(0.0)
        for place in range(count):
            if is_cut[place]:
                of_left, of_right = (
                    left + load(after, 2 * WIDTH * place),
                    right + load(after, 2 * WIDTH * place + WIDTH),
                )
                if least > 1:
                    others, to_come = float(place) - passed, left_count - passed
                    of_left = where((passed >= least) & (to_come >= least), of_left, -math.inf)
                    of_right = where(
                        (others >= least) & (float(count - place) - to_come >= least), of_right, -math.inf
                    )
                test = filled(float(ordering * count + place))
                left_test, best_left = (
                    where(of_left > best_left, test, left_test),
                    greater(of_left, best_left),
                )
                right_test, best_right = (
                    where(of_right > best_right, test, right_test),
                    greater(of_right, best_right),
                )
            row = order[place]
            amount, start = load(on_the_left, row * WIDTH), 2 * WIDTH * classes[row]
            left, right = (
                _add(totals, start, amount, left),
                _add(totals, start + WIDTH, weights[row] - amount, right),
            )
            if least > 1:
                passed += where(amount > 0.0, 1.0, 0.0)
    _finish(problem, buffers, int64(0), best_left, left_test)
    _finish(problem, buffers, int64(1), best_right, right_test)


@kernel
def best_of_depth_two(
    problem: Problem, rows: Rows, depth: int, limit: float, progress: KernelProgress
) -> tuple[float, Longs]:
    """The least cost, and the tests of the root and its two children, for a `depth` of 1 or 2.

    The root has NO_TEST if no tree with a test costs less than `limit`.
    """
    count, pair, tests = rows.orders.shape[1], 2 * WIDTH, np.full(3, NO_TEST)
    buffers = _Buffers(
        np.empty(len(problem.weights) * WIDTH),
        np.empty(problem.class_count * pair),
        np.empty(count * pair),
        np.empty(pair),
        np.empty(pair),
    )
    if depth == 1:  # all the rows are then the right side of a cut at place 0
        buffers.on_the_left[:] = 0.0
        _best_of_sides(problem, rows, buffers, progress)
        if buffers.costs[WIDTH] < limit - problem.tolerance:
            limit, tests[0] = buffers.costs[WIDTH], buffers.tests[WIDTH]
        return limit, tests
    intervals, indices, places = (
        whole_intervals(problem, rows),
        np.empty(WIDTH, np.int64),
        np.empty(WIDTH, np.int64),
    )
    done, waiting = 0, len(intervals)
    while done < waiting and not stopped(progress):
        for row in rows.orders[0]:
            store(buffers.on_the_left, row * WIDTH, filled(0.0))
        lanes = 0
        while done < waiting and lanes < WIDTH:
            found = open_cuts(problem, rows, intervals, done, limit)
            if found.number:
                for row in rows.orders[intervals[done].ordering, : found.middle]:
                    buffers.on_the_left[row * WIDTH + lanes] = problem.weights[row]
                indices[lanes], places[lanes], lanes = done, found.middle, lanes + 1
            done += 1
        if lanes:
            _best_of_sides(problem, rows, buffers, progress)
        for lane in range(lanes):
            left, right = buffers.costs[lane], buffers.costs[WIDTH + lane]
            if left + right < limit - problem.tolerance:
                limit, tests[0] = left + right, intervals[indices[lane]].ordering * count + places[lane]
                tests[1], tests[2] = buffers.tests[lane], buffers.tests[WIDTH + lane]
            intervals = with_halves(intervals, waiting, indices[lane], places[lane], left, right)
            waiting += 2
    return limit, tests
