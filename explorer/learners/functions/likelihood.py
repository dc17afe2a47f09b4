"""Maximum likelihood for logistic regression, by Newton's method.

Each class but the last has a linear score, which is its log odds against the last class. The probabilities
are the softmax of the scores. The *coefficients* have a row for each such class, with the intercept last.
"""

import itertools
import math
from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Floats, Ints
from explorer.core.progress import Progress
from explorer.core.system.threads import blocks, parallel_map
from explorer.learners.functions.ridge import solve_with_ridge
from explorer.learners.functions.sparse_design import Design, SparseDesign

MAX_STEPS = 1000
_MAX_COEFFICIENTS_FOR_NEWTON = 1200
"""Newton's method needs few steps, but a step takes cubic time. With more coefficients, L-BFGS is used."""
_STEP_LENGTHS = [0.5**halvings for halvings in range(30)]
_CONVERGED = 1e-11
"""The search ends when a step is expected to lower the loss by less than this share of it."""


def softmax(scores: Floats) -> tuple[Floats, Floats]:
    """The probabilities, and log Σ exp(score), from scores indexed [class, row]. The last class scores 0."""
    scores = np.vstack([scores, np.zeros(scores.shape[1])])
    highest = scores.max(axis=0)  # it is subtracted so that exp cannot overflow
    odds = np.exp(scores - highest)
    totals = odds.sum(axis=0)
    return odds / totals, highest + np.log(totals)


def maximise_likelihood(
    x: Design, classes: Ints, count: int, weights: Floats, ridge: float, steps: int, progress: Progress
) -> tuple[Floats, Floats]:
    """Minimise the weighted log-loss + ridge · Σb², for `count` classes and `x` indexed [input, row].

    Returns the slopes b, indexed [class, input], and the intercepts.
    """
    coefficients = np.zeros((count - 1, len(x) + 1))
    log_counts = np.log(np.bincount(classes, weights, count) + 1)
    coefficients[:, -1] = log_counts[:-1] - log_counts[-1]
    if count > 1 and steps > 0:
        search = _newton if coefficients.size <= _MAX_COEFFICIENTS_FOR_NEWTON else _quasi_newton
        coefficients = search(
            _Loss(x, classes, count, weights, ridge, progress), coefficients, steps, progress
        )
    return coefficients[:, :-1].copy(), coefficients[:, -1].copy()


class _Rows:
    """The log-loss of some rows, and its derivatives."""

    def __init__(self, x: Design, classes: Ints, weights: Floats) -> None:
        self._x = x.with_ones() if isinstance(x, SparseDesign) else np.vstack([x, np.ones(len(classes))])
        self._classes, self._weights = classes, weights

    def loss_and_gradient(self, coefficients: Floats) -> tuple[float, Floats]:
        """Σ −w log p(true class), and Σ w (p − y) xᵀ."""
        scores, y = coefficients @ self._x, self._classes == np.arange(len(coefficients))[:, None]
        self._probabilities, log_totals = softmax(scores)
        loss = (log_totals - (scores * y).sum(axis=0)) @ self._weights
        return float(loss), (self._x @ ((self._probabilities[:-1] - y) * self._weights).T).T

    def hessian(self) -> Floats:
        """Σ w (diag(p) − p pᵀ) ⊗ x xᵀ, for the coefficients that `loss_and_gradient` was last given."""
        x, p = self._x, self._probabilities
        if isinstance(x, SparseDesign):
            return _sparse_hessian(x, p, self._weights)
        if len(p) == 2:  # p (1 − p) keeps more digits than p − p²
            scaled = x * np.sqrt(self._weights * p[0] * p[1])
            return scaled @ scaled.T
        weighted = x * np.sqrt(self._weights)
        scaled = (p[:-1, None] * weighted).reshape(-1, x.shape[1])
        hessian, diagonal_blocks = -(scaled @ scaled.T), scaled @ weighted.T
        for own in blocks(len(hessian), len(x)):
            hessian[own, own] += diagonal_blocks[own]
        return hessian


def _sparse_hessian(x: SparseDesign, p: Floats, weights: Floats) -> Floats:
    """One product for each pair of classes."""
    places = blocks((len(p) - 1) * len(x), len(x))
    hessian = np.empty((places[-1].stop,) * 2)
    for (a, rows), (b, columns) in itertools.combinations_with_replacement(enumerate(places), 2):
        other = np.delete(p, a, axis=0).sum(axis=0) if a == b else -p[b]
        hessian[rows, columns] = hessian[columns, rows] = x.gram(weights * p[a] * other)
    return hessian


class _Point(NamedTuple):
    coefficients: Floats
    loss: float
    gradient: Floats


class _Loss:
    """The loss of all the rows, plus the penalty. Blocks of rows are summed on several threads."""

    def __init__(
        self, x: Design, classes: Ints, count: int, weights: Floats, ridge: float, progress: Progress
    ) -> None:
        size = max(256, 150_000 // (len(x) + 4 * count))  # a block stays in the processor's cache
        if isinstance(x, SparseDesign):
            size = len(classes)  # cutting it into blocks would copy it
        self._blocks = [
            _Rows(x[:, rows], classes[rows], weights[rows]) for rows in blocks(len(classes), size)
        ]
        self._penalties = np.full((count - 1, len(x) + 1), ridge)
        self._penalties[:, -1] = 0  # intercepts are not penalised
        self._progress = progress

    def at(self, coefficients: Floats) -> _Point:
        def work(block: _Rows) -> tuple[float, Floats]:
            self._progress.check()
            return block.loss_and_gradient(coefficients)

        loss, gradient = float((self._penalties * coefficients**2).sum()), 2 * self._penalties * coefficients
        for block_loss, block_gradient in parallel_map(work, self._blocks):
            loss, gradient = loss + block_loss, gradient + block_gradient
        return _Point(coefficients, loss, gradient)

    def hessian(self) -> Floats:
        """For the coefficients that `at` was last given."""

        def work(block: _Rows) -> Floats:
            self._progress.check()
            return block.hessian()

        total = np.diag(2 * self._penalties.ravel())
        for batch in blocks(len(self._blocks), 16):  # so that few large matrices are in memory at once
            for hessian in parallel_map(work, self._blocks[batch]):
                total += hessian
        return total


def _newton(loss: _Loss, start: Floats, steps: int, progress: Progress) -> Floats:
    """Each step goes to the minimum of the quadratic approximation. It is halved until the loss falls."""
    point, done = loss.at(start), 0.0
    for _ in range(steps):
        step = solve_with_ridge(loss.hessian(), point.gradient.ravel(), 0).reshape(start.shape)
        expected_gain = float(np.vdot(step, point.gradient)) / max(point.loss, 1e-300)
        if expected_gain < _CONVERGED:
            return point.coefficients - step
        progress.report(done := max(done, math.log(expected_gain) / math.log(_CONVERGED)))
        for length in _STEP_LENGTHS:
            trial = loss.at(point.coefficients - length * step)
            if trial.loss < point.loss:
                break
        else:
            break  # any further gain is smaller than the rounding errors
        point = trial
    return point.coefficients


def _quasi_newton(loss: _Loss, start: Floats, steps: int, progress: Progress) -> Floats:
    from scipy.optimize import minimize

    def loss_and_gradient(coefficients: Floats) -> tuple[float, Floats]:
        progress.report(progress.fraction + (1 - progress.fraction) / 100)
        point = loss.at(coefficients.reshape(start.shape))
        return point.loss, point.gradient.ravel()

    found = minimize(
        loss_and_gradient, start.ravel(), jac=True, method="L-BFGS-B", options={"maxiter": steps}
    )
    return found.x.reshape(start.shape)
