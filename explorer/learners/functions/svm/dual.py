"""Sequential minimal optimisation (SMO) of the dual problem of one soft-margin support vector machine.

Platt (1998). Each step changes the multipliers of two rows, i and j, which are chosen as in Fan, Chen and Lin
(2005). The notation is that of Bottou and Lin (2007), Support vector machine solvers:

- A row's multiplier is signed: it is y·α. It lies between 0 and y·C·weight, and the multipliers sum to 0.
- A row's gradient is y minus the machine's output without the bias.
- At the optimum, no row whose multiplier can rise has a higher gradient than one whose multiplier can fall.
"""

import math
from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Floats, Ints, Longs
from explorer.core.errors import UnsuitableData
from explorer.core.jit.decorator import kernel
from explorer.core.jit.progress import advance, stopped
from explorer.core.progress import KernelProgress, Progress
from explorer.learners.functions.svm.kernel_functions import LINEAR, Formula, kernel_values
from explorer.learners.functions.svm.primal import near_optimum

OVERFLOW = "SMO's kernel overflows on this data: normalize it, or lower the degree"
NO_CONVERGENCE = "SMO does not converge on this data: normalize it, or lower the complexity (-C)"

_MAX_STEPS = 20_000_000
_MIN_CURVATURE = 1e-12
_NONE = -1


class Machine(NamedTuple):
    multipliers: Floats
    bias: float


class _Dual(NamedTuple):
    x: Floats
    """Indexed [input, row]. The other arrays have a value for each row."""
    diagonal: Floats
    """K(row, row)."""
    lower_bounds: Floats
    upper_bounds: Floats
    multipliers: Floats
    gradients: Floats


class _Cache(NamedTuple):
    """Some rows of the kernel matrix. When it is full, the least recently used line is replaced."""

    lines: Floats
    line_of_row: Ints
    row_of_line: Ints
    last_used: Longs
    """For each line, the step in which it was last used."""


def solve(
    x: Floats,
    signs: Floats,
    bounds: Floats,
    formula: Formula,
    tolerance: float,
    cache_bytes: int,
    progress: Progress,
) -> Machine:
    """`x` is indexed [input, row]. `signs` are y: both −1 and 1 must occur. `bounds` are C·weight."""
    count, diagonal = len(signs), _diagonal(formula, x)
    if not diagonal.max() < 1e150:
        raise UnsuitableData(OVERFLOW)
    if formula.exponent % 1 and x.min(initial=0) < 0:
        raise UnsuitableData("A degree with a fraction needs inputs that are not negative: normalize them")
    multipliers, gradients = np.zeros(count), signs.copy()
    if formula == LINEAR and (start := near_optimum(x, signs, bounds, tolerance, progress)) is not None:
        multipliers, gradients = start, signs - (x @ start) @ x
    dual = _Dual(
        x, diagonal, np.minimum(signs * bounds, 0), np.maximum(signs * bounds, 0), multipliers, gradients
    )
    lines = min(max(cache_bytes // (8 * count), 2), count)
    unused = np.full(count, _NONE, np.int32)
    cache = _Cache(np.empty((lines, count)), unused, unused[:lines].copy(), np.zeros(lines, np.int64))
    bias = _optimise(dual, formula, cache, tolerance, progress.kernel_progress)
    progress.report(1)
    if math.isnan(bias):
        raise UnsuitableData(NO_CONVERGENCE)
    return Machine(multipliers, bias)


def _diagonal(formula: Formula, x: Floats) -> Floats:
    if formula.is_radial:
        return np.ones(x.shape[1])
    with np.errstate(over="ignore"):
        return (np.einsum("ij,ij->j", x, x) + formula.shift) ** formula.exponent


@kernel
def _optimise(
    dual: _Dual, formula: Formula, cache: _Cache, tolerance: float, kernel_progress: KernelProgress
) -> float:
    """Optimise the multipliers in place. Returns the bias, or NaN if it was stopped or did not converge."""
    gradients, done = dual.gradients, 0.0
    for step in range(1, _MAX_STEPS):
        i, lowest_gradient = _choose_first(dual)
        violation = gradients[i] - lowest_gradient
        if violation <= tolerance:
            return (gradients[i] + lowest_gradient) / 2
        if stopped(kernel_progress):
            break
        done = max(done, math.log(2 / violation) / math.log(2 / tolerance))
        advance(kernel_progress, done)
        kernel_i = cache.lines[_cached_line(i, dual.x, formula, cache, step)]
        j = _choose_second(dual, i, kernel_i)
        kernel_j = cache.lines[_cached_line(j, dual.x, formula, cache, step)]
        change = _optimise_pair(dual, i, j, kernel_i[j])
        for row in range(len(gradients)):
            gradients[row] -= change * (kernel_i[row] - kernel_j[row])
    return math.nan


@kernel(allocates=False)
def _choose_first(dual: _Dual) -> tuple[int, float]:
    """Of the rows that can rise, the one of highest gradient. Also the lowest gradient that can fall."""
    i, highest, lowest = 0, -math.inf, math.inf
    for row, gradient in enumerate(dual.gradients):
        if (gradient > highest) & (dual.multipliers[row] < dual.upper_bounds[row]):
            i, highest = row, gradient
        if (gradient < lowest) & (dual.multipliers[row] > dual.lower_bounds[row]):
            lowest = gradient
    return i, lowest


@kernel(allocates=False)
def _choose_second(dual: _Dual, i: int, kernel_i: Floats) -> int:
    """Of the rows that can fall, the one that improves the objective most when it is paired with i."""
    j, best_gain = 0, -math.inf
    for row, gradient in enumerate(dual.gradients):
        difference = dual.gradients[i] - gradient
        if (difference > 0) & (dual.multipliers[row] > dual.lower_bounds[row]):
            gain = difference * difference / _curvature(dual, i, row, kernel_i[row])
            if gain > best_gain:
                j, best_gain = row, gain
    return j


@kernel(allocates=False, inline=True)
def _curvature(dual: _Dual, i: int, j: int, kernel_ij: float) -> float:
    return max(dual.diagonal[i] + dual.diagonal[j] - 2 * kernel_ij, _MIN_CURVATURE)


@kernel(allocates=False)
def _optimise_pair(dual: _Dual, i: int, j: int, kernel_ij: float) -> float:
    """Raise i's multiplier and lower j's by the same amount: the best that the bounds allow. Returns it."""
    max_rise, max_fall = (
        dual.upper_bounds[i] - dual.multipliers[i],
        dual.multipliers[j] - dual.lower_bounds[j],
    )
    unbounded = (dual.gradients[i] - dual.gradients[j]) / _curvature(dual, i, j, kernel_ij)
    change = min(unbounded, max_rise, max_fall)
    # Computed from the bounds, so that a multiplier that reaches its bound equals it exactly.
    dual.multipliers[i] = dual.upper_bounds[i] - (max_rise - change)
    dual.multipliers[j] = dual.lower_bounds[j] + (max_fall - change)
    return change


@kernel
def _cached_line(row: int, x: Floats, formula: Formula, cache: _Cache, step: int) -> int:
    """The line of the cache that holds this row of the kernel matrix. It is computed if it is not there."""
    line = cache.line_of_row[row]
    if line == _NONE:
        line = cache.last_used.argmin()
        if cache.row_of_line[line] != _NONE:
            cache.line_of_row[cache.row_of_line[line]] = _NONE
        cache.line_of_row[row], cache.row_of_line[line] = line, row
        kernel_values(formula, x, x, row, cache.lines[line])
    cache.last_used[line] = step
    return line
