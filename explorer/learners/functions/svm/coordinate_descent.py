"""A linear support vector machine on sparse inputs, by dual coordinate descent (Hsieh and others, 2008).

SMO visits every row in each step. A linear machine can instead keep its weights, Σ multiplier · row, so that
a step reads only one row's stored values. The notation, the optimum and the test for it are those of `dual`.

One multiplier changes at a time, so they cannot always sum to 0. The method of multipliers (Hestenes, 1969)
brings them there: the bias is an estimate plus a penalty times their sum, and each pass renews the estimate.
"""

import math
from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Floats, Ints, Longs, read_only
from explorer.core.errors import UnsuitableData
from explorer.core.jit.decorator import kernel
from explorer.core.jit.progress import advance, stopped
from explorer.core.progress import KernelProgress, Progress
from explorer.core.random import Generator, generator, shuffle_tail
from explorer.data.sparse import reduce_lines
from explorer.learners.functions.sparse_design import SparseDesign
from explorer.learners.functions.svm.dual import NO_CONVERGENCE, OVERFLOW, Machine

_MAX_STEPS = 2_000_000_000
_PENALTY_SHARE = 0.1
"""Of a typical row's squared length. A larger penalty would shorten every step."""


class _Rows(NamedTuple):
    """Row r has the `values` from `starts[r]` to `starts[r + 1]`, for those `inputs`."""

    starts: Longs
    inputs: Ints
    values: Floats
    squares: Floats
    """Each row's squared length."""
    signs: Floats
    bounds: Floats


def solve_sparse(
    x: SparseDesign, positions: Ints, signs: Floats, bounds: Floats, tolerance: float, progress: Progress
) -> Machine:
    """As `dual.solve`, for the rows of `x` at these positions."""
    matrix = x.rows
    with np.errstate(over="ignore"):
        squares = reduce_lines(np.add, matrix, matrix.data**2)
    if not squares.max() < 1e150:
        raise UnsuitableData(OVERFLOW)
    of_rows = np.zeros((2, len(squares)))
    of_rows[:, positions] = signs, bounds
    stored = read_only(matrix.indptr, np.int64), read_only(matrix.indices, np.int32)
    rows = _Rows(*stored, read_only(matrix.data, np.float64), squares, *of_rows)
    multipliers, weights = np.zeros(len(squares)), np.zeros(len(x))
    penalty = _PENALTY_SHARE * float(np.median(squares[positions]) or squares.mean() or 1)
    order = positions.astype(np.int32)
    bias = _descend(
        rows, order, multipliers, weights, penalty, tolerance, generator(1), progress.kernel_progress
    )
    progress.report(1)
    if math.isnan(bias):
        raise UnsuitableData(NO_CONVERGENCE)
    # Shifting every row by the offsets changes nothing but the bias.
    return Machine(
        multipliers[positions], bias - float((weights + x.offsets * multipliers.sum()) @ x.offsets)
    )


@kernel
def _descend(
    rows: _Rows,
    order: Ints,
    multipliers: Floats,
    weights: Floats,
    penalty: float,
    tolerance: float,
    random: Generator,
    kernel_progress: KernelProgress,
) -> float:
    """Optimise the multipliers in place. Returns the bias, or NaN if it was stopped or did not converge.

    A row that is firmly at a bound is set aside (*shrinking*), until the others are at their optimum.
    """
    bias, total, steps, done = 0.0, 0.0, 0, 0.0
    active, firmly, goal = len(order), math.inf, 0.1
    while steps < _MAX_STEPS and not stopped(kernel_progress):
        shuffle_tail(random, order[:active], 1)
        is_full_pass, violation, place = active == len(order), 0.0, 0
        steps += active + 1
        while place < active:
            row = order[place]
            gradient = rows.signs[row] - bias - penalty * total
            for entry in range(rows.starts[row], rows.starts[row + 1]):
                gradient -= weights[np.uint32(rows.inputs[entry])] * rows.values[entry]
            limit, old = rows.signs[row] * rows.bounds[row], multipliers[row]
            new = min(max(old + gradient / (rows.squares[row] + penalty), min(limit, 0)), max(limit, 0))
            if new != old:
                violation = max(violation, abs(gradient))
                multipliers[row], total = new, total + (new - old)
                for entry in range(rows.starts[row], rows.starts[row + 1]):
                    weights[np.uint32(rows.inputs[entry])] += (new - old) * rows.values[entry]
            elif abs(gradient) > firmly:
                active -= 1
                order[place], order[active] = order[active], row
                continue
            place += 1
        bias += penalty * total
        violation = firmly = max(violation, abs(penalty * total))
        if is_full_pass:
            if violation <= tolerance / 2:
                return bias
            goal = max(min(goal, violation / 10), tolerance / 2)
            done = max(done, math.log(2 / violation) / math.log(4 / tolerance))
            advance(kernel_progress, done)
        if violation <= goal:
            active, firmly = len(order), math.inf
    return math.nan
