"""A head start for a linear machine, whose few weights are quicker to find than its many multipliers.

Newton's method on the hinge loss with its corner rounded, ever more tightly: Chapelle (2007), Training a
support vector machine in the primal. The slope of that loss at each row is the row's multiplier.
"""

import math

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.jit.decorator import kernel
from explorer.core.jit.progress import stopped
from explorer.core.progress import KernelProgress, Progress
from explorer.data.parallel_columns import over_columns

_FEWEST_ROWS = 600
_MOST_INPUTS = 500
_TIGHTENING = 4
_MOST_STEPS = 30
_LONGEST_STEP = 2.0
_MOST_TRIALS = 60
_ROWS_AT_ONCE = 1024


def near_optimum(
    x: Floats, signs: Floats, bounds: Floats, tolerance: float, progress: Progress
) -> Floats | None:
    """Signed multipliers that are within their bounds and sum to 0; None where it would not pay."""
    if len(signs) < max(_FEWEST_ROWS, 2 * len(x)) or len(x) > _MOST_INPUTS:
        return None
    signed = np.empty((len(x) + 1, len(signs)))
    signed[-1] = signs  # the last weight is the bias
    over_columns(
        lambda some: np.multiply(x[some], signs, out=signed[some]), len(x), len(signs), Progress(progress)
    )
    shortfalls = _descend(signed, bounds, tolerance / 2, progress.kernel_progress)
    progress.check()
    return _balanced(signs * bounds * (shortfalls / (tolerance / 2)).clip(0, 1), np.abs(shortfalls))


@kernel
def _descend(signed: Floats, bounds: Floats, last_corner: float, kernel_progress: KernelProgress) -> Floats:
    """Each row's shortfall from the margin, at the least loss with the last corner."""
    weights, shortfalls, corner = np.zeros(len(signed)), np.ones(len(bounds)), 2.0 * _TIGHTENING
    while corner > last_corner:
        corner = max(corner / _TIGHTENING, last_corner)
        for _ in range(_MOST_STEPS):
            if stopped(kernel_progress) or _newton_step(
                signed, bounds, corner, weights, shortfalls, kernel_progress
            ):
                break
    return shortfalls


@kernel
def _newton_step(
    signed: Floats,
    bounds: Floats,
    corner: float,
    weights: Floats,
    shortfalls: Floats,
    kernel_progress: KernelProgress,
) -> bool:
    """Move the weights, and each row's shortfall. True if that has reached the minimum."""
    multipliers, direction, gains = np.empty(len(bounds)), np.empty(len(weights)), np.zeros(len(bounds))
    for row in range(len(bounds)):
        multipliers[row] = bounds[row] * _slope(shortfalls[row] * (1 / corner))
    curvature = _curvature(signed, bounds, corner, shortfalls, kernel_progress)
    for each in range(len(weights)):
        penalty = 1.0 if each < len(weights) - 1 else 0.0
        direction[each] = _dot(signed[each], multipliers) - penalty * weights[each]
        curvature[each, each] += penalty + 1e-9 * (1 + curvature[each, each])
    if not _solve(curvature, direction):
        return True
    for each in range(len(weights)):
        _add_multiple(gains, direction[each], signed[each])
    penalty_slope, penalty_curve = _dot(direction[:-1], weights), _dot(direction[:-1], direction)
    length = _step_length(shortfalls, gains, bounds, corner, penalty_slope, penalty_curve)
    _add_multiple(weights, length, direction)
    crossings = 0
    for row in range(len(bounds)):
        before, after = shortfalls[row], shortfalls[row] - length * gains[row]
        shortfalls[row], crossings = after, crossings + (_is_in(before, corner) != _is_in(after, corner))
    return length == 0 or (abs(length - 1) < 1e-3 and crossings == 0)


@kernel(allocates=False)
def _slope(depth: float) -> float:
    return min(max(depth, 0.0), 1.0)


@kernel(allocates=False)
def _is_in(shortfall: float, corner: float) -> bool:
    return (shortfall > 0) & (shortfall < corner)


@kernel
def _curvature(
    signed: Floats, bounds: Floats, corner: float, shortfalls: Floats, kernel_progress: KernelProgress
) -> Floats:
    """Only the rows in the corner add to it, a block at a time."""
    curvature = np.zeros((len(signed), len(signed)))
    curving, roots, row = np.empty(_ROWS_AT_ONCE, np.uint32), np.empty(_ROWS_AT_ONCE), 0
    while row < len(bounds) and not stopped(kernel_progress):
        count = 0
        while row < len(bounds) and count < _ROWS_AT_ONCE:
            curving[np.uint32(count)] = row
            count, row = count + _is_in(shortfalls[np.uint32(row)], corner), row + 1
        for place in range(count):
            roots[place] = math.sqrt(bounds[curving[place]] / corner)
        block = np.empty((len(signed), count))
        for each in range(len(signed)):
            for place in range(count):
                block[each, place] = signed[each, curving[place]] * roots[place]
        _add_multiple(curvature.reshape(-1), 1.0, np.dot(block, block.T).reshape(-1))
    return curvature


@kernel(allocates=False)
def _solve(square: Floats, right: Floats) -> bool:
    """In place, by Cholesky's factors, from the lower half. False if rounding has left it without them."""
    for each in range(len(right)):
        line = square[each]
        for other in range(each):
            line[other] = (line[other] - _dot(line[:other], square[other])) / square[other, other]
        line[each] = math.sqrt(line[each] - _dot(line[:each], line))
        if not line[each] > 0:
            return False
        right[each] = (right[each] - _dot(line[:each], right)) / line[each]
    for each in range(len(right) - 1, -1, -1):
        right[each] /= square[each, each]
        _add_multiple(right[:each], -right[each], square[each])
    return True


@kernel(allocates=False)
def _step_length(
    shortfalls: Floats,
    gains: Floats,
    bounds: Floats,
    corner: float,
    penalty_slope: float,
    penalty_curve: float,
) -> float:
    """Where, along the direction, the loss stops falling: Newton's method again, kept within a bracket."""
    if not penalty_slope < _push(shortfalls, gains, bounds, corner, 0.0)[0]:
        return 0.0
    low, high, length = 0.0, _LONGEST_STEP, 1.0
    for _ in range(_MOST_TRIALS):
        push, stiffness = _push(shortfalls, gains, bounds, corner, length)
        slope = penalty_slope + length * penalty_curve - push
        low, high = (length, high) if slope < 0 else (low, length)
        better = length - slope / (penalty_curve + stiffness)
        better = better if low <= better <= high else (low + high) / 2
        if abs(better - length) <= 1e-4 * better:
            return better
        length = better
    return low


@kernel(allocates=False, reassociate=True)
def _push(
    shortfalls: Floats, gains: Floats, bounds: Floats, corner: float, length: float
) -> tuple[float, float]:
    """How fast the rows' loss falls at this length, and how fast that wanes."""
    push = stiffness = 0.0
    for row in range(len(gains)):
        shortfall, force = shortfalls[row] - length * gains[row], bounds[row] * gains[row]
        push += force * _slope(shortfall * (1 / corner))
        stiffness += force * gains[row] * _is_in(shortfall, corner)
    return push, stiffness / corner


@kernel(allocates=False, reassociate=True)
def _dot(first: Floats, second: Floats) -> float:
    """Over the length of the first."""
    total = 0.0
    for place in range(len(first)):
        total += first[place] * second[place]
    return total


@kernel(allocates=False, reassociate=True)
def _add_multiple(sums: Floats, factor: float, values: Floats) -> None:
    for place in range(len(sums)):
        sums[place] += factor * values[place]


def _balanced(multipliers: Floats, distances: Floats) -> Floats:
    """Take any excess from the rows of the heavier sign that lie nearest the margin."""
    excess = multipliers.sum()
    heavier = (multipliers * excess > 0).nonzero()[0]
    heavier = heavier[distances[heavier].argsort()]
    sizes = np.abs(multipliers[heavier])
    multipliers[heavier] -= np.sign(excess) * (abs(excess) - (sizes.cumsum() - sizes)).clip(0, sizes)
    return multipliers
