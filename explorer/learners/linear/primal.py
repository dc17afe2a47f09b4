"""A head start for a linear machine, whose few weights are quicker to find than its many multipliers.

Newton's method on the hinge loss with its corner rounded, ever more tightly: Chapelle (2007), Training a
support vector machine in the primal. The slope of that loss at each row is the row's multiplier.
"""

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.progress import Progress
from explorer.core.threads import blocks

_FEWEST_ROWS = 600
_MOST_INPUTS = 500
_TIGHTENING = 4
_MOST_STEPS = 30
_ROWS_AT_ONCE = 8192


def near_optimum(
    x: Floats, signs: Floats, bounds: Floats, tolerance: float, progress: Progress
) -> Floats | None:
    """Signed multipliers that are within their bounds and sum to 0; None where it would not pay."""
    if len(signs) < max(_FEWEST_ROWS, 2 * len(x)) or len(x) > _MOST_INPUTS:
        return None
    signed = np.empty((len(x) + 1, len(signs)))
    for column, out in zip([*x, 1.0], signed, strict=True):  # the last weight is the bias
        progress.check()
        np.multiply(column, signs, out=out)
    weights, shortfalls, corner = np.zeros(len(signed)), np.ones(len(signs)), 2.0 * _TIGHTENING
    while corner > tolerance / 2:
        corner = max(corner / _TIGHTENING, tolerance / 2)
        for _ in range(_MOST_STEPS):
            if _newton_step(signed, bounds, corner, weights, shortfalls, progress):
                break
    return _balanced(signs * bounds * np.clip(shortfalls / corner, 0, 1), np.abs(shortfalls))


def _newton_step(
    signed: Floats, bounds: Floats, corner: float, weights: Floats, shortfalls: Floats, progress: Progress
) -> bool:
    """Move the weights, and each row's shortfall from the margin. True if that has reached the minimum."""
    penalised = np.append(np.ones(len(weights) - 1), 0)
    gradient = penalised * weights - signed @ (bounds * np.clip(shortfalls / corner, 0, 1))
    in_corner = (shortfalls > 0) & (shortfalls < corner)
    curvature, curving = np.zeros((len(weights), len(weights))), np.flatnonzero(in_corner)
    for block in blocks(len(curving), _ROWS_AT_ONCE):
        progress.check()
        curved = signed.take(curving[block], axis=1) * np.sqrt(bounds[curving[block]] / corner)
        curvature += curved @ curved.T
    curvature += np.diag(penalised + 1e-9 * (1 + curvature.diagonal()))
    direction = -np.linalg.solve(curvature, gradient)
    gains = direction @ signed
    progress.check()
    length = _step_length(
        shortfalls / corner,
        gains / corner,
        bounds * gains,
        float(direction[:-1] @ weights[:-1]),
        float(direction[:-1] @ direction[:-1]),
    )
    weights += length * direction
    shortfalls -= length * gains
    return bool(
        length == 0
        or (abs(length - 1) < 1e-3 and np.array_equal(in_corner, (shortfalls > 0) & (shortfalls < corner)))
    )


def _step_length(
    depths: Floats, rates: Floats, pushes: Floats, penalty_slope: float, penalty_curve: float
) -> float:
    """Where, along the direction, the loss stops falling."""
    from scipy.optimize import brentq

    def slope(length: float) -> float:
        return penalty_slope + length * penalty_curve - (pushes * (depths - length * rates).clip(0, 1)).sum()

    if not slope(0) < 0:
        return 0
    return brentq(slope, 0, 2, rtol=1e-4, xtol=1e-14, disp=False) if slope(2) > 0 else 2


def _balanced(multipliers: Floats, distances: Floats) -> Floats:
    """Take any excess from the rows of the heavier sign that lie nearest the margin."""
    excess = multipliers.sum()
    heavier = np.flatnonzero(multipliers * excess > 0)
    heavier = heavier[np.argsort(distances[heavier])]
    sizes = np.abs(multipliers[heavier])
    multipliers[heavier] -= np.sign(excess) * np.clip(abs(excess) - (sizes.cumsum() - sizes), 0, sizes)
    return multipliers
