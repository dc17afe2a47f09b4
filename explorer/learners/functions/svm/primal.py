"""A fast path for a linear machine: multipliers so near the optimum that SMO needs only a few more steps.

A linear machine has few weights and many multipliers, so we first solve the primal problem for the weights.
The hinge loss is smoothed, with less smoothing in each round, and minimised by Newton's method. See Chapelle
(2007), Training a support vector machine in the primal. On 10,000 rows this makes SMO 27 times as fast.

A row's *slack* is 1 − y · output. Its smoothed loss is 0 for a negative slack, quadratic from 0 to `width`,
and linear above that. The slope of the loss, times C, is the row's multiplier.
"""

import numpy as np

from explorer.core.arrays import Bools, Floats
from explorer.core.progress import Progress
from explorer.learners.functions.ridge import solve_with_ridge, weighted_gram

_MIN_ROWS = 600
_MAX_INPUTS = 500
_NARROWING = 4
_MAX_NEWTON_STEPS = 30
_MAX_STEP_LENGTH = 2.0
_MAX_LINE_SEARCH_STEPS = 60


def near_optimum(
    x: Floats, signs: Floats, bounds: Floats, tolerance: float, progress: Progress
) -> Floats | None:
    """Signed multipliers that are within their bounds and sum to 0. None if plain SMO would be as fast."""
    if len(signs) < max(_MIN_ROWS, 2 * len(x)) or len(x) > _MAX_INPUTS:
        return None
    signed = np.empty((len(x) + 1, len(signs)))  # y · x, and then y, whose weight is the bias
    for row, values in zip(signed, [*x, 1.0], strict=True):
        progress.check()
        row[:] = values * signs
    weights, slacks, width = np.zeros(len(signed)), np.ones(len(signs)), 2.0 * _NARROWING
    while width > tolerance / 2:
        width = max(width / _NARROWING, tolerance / 2)
        for _ in range(_MAX_NEWTON_STEPS):
            progress.check()
            if _newton_step(signed, bounds, width, weights, slacks, Progress(progress)):
                break
    return _summing_to_zero(signs * bounds * _slopes(slacks, width), np.abs(slacks))


def _slopes(slacks: Floats, width: float) -> Floats:
    return (slacks * (1 / width)).clip(0, 1)


def _is_quadratic(slacks: Floats, width: float) -> Bools:
    return (slacks > 0) & (slacks < width)


def _newton_step(
    signed: Floats, bounds: Floats, width: float, weights: Floats, slacks: Floats, progress: Progress
) -> bool:
    """Update `weights` and `slacks` in place. Returns whether they are now at the minimum."""
    penalties = np.append(np.ones(len(weights) - 1), 0.0)  # the bias is not penalised
    quadratic = _is_quadratic(slacks, width)
    hessian = weighted_gram(signed, bounds * quadratic / width, progress)
    hessian += np.diag(penalties + 1e-9 * (1 + hessian.diagonal()))
    if not np.isfinite(hessian).all():
        return True
    direction = solve_with_ridge(hessian, signed @ (bounds * _slopes(slacks, width)) - penalties * weights, 0)
    rates, penalised = direction @ signed, penalties * direction
    length = _line_search(slacks, rates, bounds, width, penalised @ weights, penalised @ direction)
    weights += length * direction
    slacks -= length * rates
    return length == 0 or (abs(length - 1) < 1e-3 and np.array_equal(quadratic, _is_quadratic(slacks, width)))


def _line_search(
    slacks: Floats,
    rates: Floats,
    bounds: Floats,
    width: float,
    penalty_slope: float,
    penalty_curvature: float,
) -> float:
    """The step length with the lowest loss, by Newton's method and bisection. Slacks fall at the `rates`."""
    weighted_rates = bounds * rates
    if not penalty_slope < weighted_rates @ _slopes(slacks, width):
        return 0.0
    low, high, length, squares = 0.0, _MAX_STEP_LENGTH, 1.0, weighted_rates * rates
    for _ in range(_MAX_LINE_SEARCH_STEPS):
        moved = slacks - length * rates
        slope = penalty_slope + length * penalty_curvature - weighted_rates @ _slopes(moved, width)
        curvature = penalty_curvature + squares @ _is_quadratic(moved, width) / width
        low, high = (length, high) if slope < 0 else (low, length)
        better = float(length - slope / curvature) if curvature else np.inf
        better = better if low <= better <= high else (low + high) / 2
        if abs(better - length) <= 1e-4 * better:
            return better
        length = better
    return low


def _summing_to_zero(multipliers: Floats, distances: Floats) -> Floats:
    """Shrink the multipliers of the sign that is in excess, starting with the rows nearest to the margin."""
    excess = multipliers.sum()
    rows = (multipliers * excess > 0).nonzero()[0]
    rows = rows[distances[rows].argsort()]
    sizes = np.abs(multipliers[rows])
    multipliers[rows] -= np.sign(excess) * (abs(excess) - (sizes.cumsum() - sizes)).clip(0, sizes)
    return multipliers
