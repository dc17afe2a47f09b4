"""Fitting class probabilities that are a softmax of linear scores, the last class scoring 0."""

import math

import numpy as np

from explorer.core.arrays import Floats, Ints
from explorer.core.progress import Progress
from explorer.core.threads import blocks, parallel_map
from explorer.learners.linear.inputs import solve_with_ridge

UNTIL_CONVERGED = 1000
_MOST_FOR_NEWTON = 1200
"""Unknowns. Newton's method needs few steps even when the classes are nearly separable, but each is cubic."""
_SETTLED = 1e-11
"""The search ends when a step promises to lower the loss by less than this part of it."""


def softmax(scores: Floats) -> tuple[Floats, Floats]:
    """From scores indexed [class, row], without the last class: all probabilities, and log normalisers."""
    highest = scores.max(axis=0, initial=0)
    odds = np.empty((len(scores) + 1, scores.shape[1]))
    np.subtract(scores, highest, out=odds[:-1])
    odds[-1] = -highest
    np.exp(odds, out=odds)
    total = odds.sum(axis=0)
    odds /= total
    return odds, highest + np.log(total)


def most_likely(
    x: Floats, classes: Ints, count: int, weights: Floats, ridge: float, steps: int, progress: Progress
) -> tuple[Floats, Floats]:
    """Coefficients, indexed [class, input], and intercepts of least weighted log-loss + ridge · Σb²."""
    point = np.zeros((count - 1, len(x) + 1))
    smoothed = np.log(np.bincount(classes, weights, count) + 1)
    point[:, -1] = smoothed[:-1] - smoothed[-1]
    if count > 1 and steps > 0:
        search = _newton if point.size <= _MOST_FOR_NEWTON else _quasi_newton
        point = search(_Loss(x, classes, count, weights, ridge, progress), point, steps, progress)
    return point[:, :-1].copy(), point[:, -1].copy()


class _Loss:
    """A function of a point that holds a row of coefficients for each class, the intercept last."""

    def __init__(
        self, x: Floats, classes: Ints, count: int, weights: Floats, ridge: float, progress: Progress
    ):
        size = max(256, 150_000 // (len(x) + 4 * count))  # a block stays in the processor's cache
        self._blocks = [
            (np.vstack([x[:, rows], np.ones(rows.stop - rows.start)]), classes[rows], weights[rows])
            for rows in blocks(len(classes), size)
        ]
        self._penalties = np.tile(np.append(np.full(len(x), ridge), 0), (count - 1, 1))
        self._progress = progress

    def with_slopes(self, point: Floats) -> tuple[float, Floats]:
        def of_block(block: tuple[Floats, Ints, Floats]) -> tuple[float, Floats]:
            x, classes, weights = block
            self._progress.check()
            scores, is_true = point @ x, classes == np.arange(len(point))[:, None]
            probabilities, normalisers = softmax(scores)
            surprise = normalisers - (scores * is_true).sum(axis=0)
            return surprise @ weights, ((probabilities[:-1] - is_true) * weights) @ x.T

        losses, slopes = zip(*parallel_map(of_block, self._blocks), strict=True)
        return sum(losses) + (self._penalties * point**2).sum(), sum(slopes) + 2 * self._penalties * point

    def curvature(self, point: Floats) -> Floats:
        """Σ w · (diag(p) − p pᵀ) ⊗ x xᵀ, and the ridge's part."""
        others, inputs = point.shape

        def of_block(block: tuple[Floats, Ints, Floats]) -> Floats:
            x, _, weights = block
            self._progress.check()
            probabilities = softmax(point @ x)[0]
            if others == 1:
                spread = x * np.sqrt(weights * probabilities[0] * probabilities[1])
                return spread @ spread.T
            rooted = x * np.sqrt(weights)
            spread = (probabilities[:-1, None] * rooted).reshape(point.size, -1)
            square = -(spread @ spread.T)
            own = np.arange(others)
            square.reshape(others, inputs, others, inputs)[own, :, own] += (spread @ rooted.T).reshape(
                -1, inputs, inputs
            )
            return square

        total = np.diag(2 * self._penalties.ravel())
        for wave in blocks(len(self._blocks), 16):  # few large squares are held at once
            total += sum(parallel_map(of_block, self._blocks[wave]))
        return total


def _newton(loss: _Loss, point: Floats, steps: int, progress: Progress) -> Floats:
    value, slopes = loss.with_slopes(point)
    for _ in range(steps):
        step = solve_with_ridge(loss.curvature(point), slopes.ravel(), 0).reshape(point.shape)
        promise = (step * slopes).sum() / max(value, 1e-300)
        if promise < _SETTLED:
            return point - step
        progress.report(max(progress.fraction, math.log(promise) / math.log(_SETTLED)))
        for length in 0.5 ** np.arange(30):
            trial = point - length * step
            trial_value, trial_slopes = loss.with_slopes(trial)
            if trial_value < value:
                break
        else:
            break  # rounding hides any further gain
        point, value, slopes = trial, trial_value, trial_slopes
    return point


def _quasi_newton(loss: _Loss, point: Floats, steps: int, progress: Progress) -> Floats:
    from scipy.optimize import minimize

    def flat(unknowns: Floats) -> tuple[float, Floats]:
        progress.report(progress.fraction + (1 - progress.fraction) / 100)
        value, slopes = loss.with_slopes(unknowns.reshape(point.shape))
        return value, slopes.ravel()

    found = minimize(flat, point.ravel(), jac=True, method="L-BFGS-B", options={"maxiter": steps})
    return found.x.reshape(point.shape)
