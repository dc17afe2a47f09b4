"""Fitting class probabilities that are a softmax of linear scores, the last class scoring 0."""

import math

import numpy as np

from explorer.core.arrays import Floats, Ints, read_only
from explorer.core.jit.decorator import kernel
from explorer.core.jit.fast_math import exp, log
from explorer.core.progress import Progress
from explorer.core.system.threads import blocks, parallel_map
from explorer.learners.functions.design_matrix import solve_with_ridge

UNTIL_CONVERGED = 1000
_MOST_FOR_NEWTON = 1200
"""Unknowns. Newton's method needs few steps even when the classes are nearly separable, but each is cubic."""
_LENGTHS = [0.5**halvings for halvings in range(30)]
_SETTLED = 1e-11
"""The search ends when a step promises to lower the loss by less than this part of it."""


@kernel
def softmax(scores: Floats) -> tuple[Floats, Floats]:
    """From scores indexed [class, row], without the last class: all probabilities, and log normalisers."""
    others, rows = scores.shape
    odds, highest, totals = np.empty((others + 1, rows)), np.zeros(rows), np.zeros(rows)
    for label in range(others):
        for row in range(rows):
            highest[row] = max(highest[row], scores[label, row])
    for label in range(others + 1):
        own = odds[label]
        for row in range(rows):
            own[row] = (scores[label, row] if label < others else 0.0) - highest[row]
        for row in range(rows):
            own[row] = exp(own[row])
            totals[row] += own[row]
    for label in range(others + 1):
        for row in range(rows):
            odds[label, row] /= totals[row]
    for row in range(rows):
        highest[row] += log(totals[row])
    return odds, highest


@kernel
def _surprise(scores: Floats, classes: Ints, weights: Floats) -> tuple[float, Floats]:
    """The weighted log-loss, and the probabilities. Each score gives way to the loss's slope along it."""
    (probabilities, surprises), loss = softmax(scores), 0.0
    for label in range(len(scores)):
        for row in range(len(classes)):
            is_true = classes[row] == label
            surprises[row] -= scores[label, row] * is_true
            scores[label, row] = (probabilities[label, row] - is_true) * weights[row]
    for row in range(len(classes)):
        loss += surprises[row] * weights[row]
    return loss, probabilities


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
            _Block(x[:, rows], classes[rows], weights[rows]) for rows in blocks(len(classes), size)
        ]
        self._penalties = np.full((count - 1, len(x) + 1), ridge)
        self._penalties[:, -1] = 0
        self._progress = progress

    def with_slopes(self, point: Floats) -> tuple[float, Floats]:
        def of_block(block: _Block) -> tuple[float, Floats]:
            self._progress.check()
            return block.with_slopes(point)

        pulls = self._penalties * point
        loss, slopes = float(np.vdot(pulls, point)), pulls + pulls
        for own_loss, own_slopes in parallel_map(of_block, self._blocks):
            loss, slopes = loss + own_loss, slopes + own_slopes
        return loss, slopes

    def curvature(self) -> Floats:
        """At the point that `with_slopes` was last given."""

        def of_block(block: _Block) -> Floats:
            self._progress.check()
            return block.curvature()

        total = np.zeros((self._penalties.size,) * 2)
        total.ravel()[:: len(total) + 1] = 2 * self._penalties.ravel()
        for wave in blocks(len(self._blocks), 16):  # few large squares are held at once
            for square in parallel_map(of_block, self._blocks[wave]):
                total += square
        return total


class _Block:
    """Some rows' part in the loss."""

    def __init__(self, x: Floats, classes: Ints, weights: Floats) -> None:
        self._x = np.empty((len(x) + 1, len(classes)))
        self._x[:-1], self._x[-1] = x, 1
        self._classes, self._weights = read_only(classes, np.int32), read_only(weights, np.float64)

    def with_slopes(self, point: Floats) -> tuple[float, Floats]:
        scores = point @ self._x
        loss, self._probabilities = _surprise(scores, self._classes, self._weights)
        return loss, scores @ self._x.T

    def curvature(self) -> Floats:
        """Σ w · (diag(p) − p pᵀ) ⊗ x xᵀ."""
        x, probabilities = self._x, self._probabilities
        others, inputs = len(probabilities) - 1, len(x)
        if others == 1:
            spread = x * np.sqrt(self._weights * probabilities[0] * probabilities[1])
            return spread @ spread.T
        rooted = x * np.sqrt(self._weights)
        spread = (probabilities[:-1, None] * rooted).reshape(others * inputs, -1)
        square, own = -(spread @ spread.T), spread @ rooted.T
        for start in range(0, len(square), inputs):
            square[start : start + inputs, start : start + inputs] += own[start : start + inputs]
        return square


def _newton(loss: _Loss, point: Floats, steps: int, progress: Progress) -> Floats:
    (value, slopes), done = loss.with_slopes(point), 0.0
    for _ in range(steps):
        step = solve_with_ridge(loss.curvature(), slopes.ravel(), 0).reshape(point.shape)
        promise = float(np.vdot(step, slopes)) / max(value, 1e-300)
        if promise < _SETTLED:
            return point - step
        progress.report(done := max(done, math.log(promise) / math.log(_SETTLED)))
        for length in _LENGTHS:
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
