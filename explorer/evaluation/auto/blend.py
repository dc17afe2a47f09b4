"""Blending models by their held-out predictions (Caruana and others, 2004)."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from explorer.core.arrays import Floats
from explorer.data.dataset import Dataset
from explorer.learners.meta.base import scaled_to_one

_PICKS = 24
_POWERS = (1.0, 0.7, 1.3, 1.7, 2.3, 3.0)
_CAUTION = 2.0
"""Few rows can show a model to be useful by chance. The fines for that are this over the root of the rows."""


def sharpened(probabilities: Floats, power: float) -> Floats:
    """A power above 1 makes a timid model surer."""
    return probabilities if power == 1 else scaled_to_one(probabilities**power)


class Errors:
    """The errors of predictions for some held-out rows. For classes, they are those of the probabilities."""

    def __init__(self, rows: Dataset) -> None:
        self._is_numeric = rows.schema.class_attribute.is_numeric
        labels = np.arange(rows.schema.class_count)
        self._truth = rows.target[:, None] if self._is_numeric else rows.classes[:, None] == labels
        unit = float(np.abs(self._truth).max()) or 1.0  # so that no square overflows
        self._factors = np.sqrt(rows.weights / rows.weights.sum())[:, None] / unit

    def of(self, predictions: Floats) -> Floats:
        """Scaled so that the sum of their squares is a mean."""
        return ((predictions - self._truth) * self._factors).ravel()

    def squared(self, predictions: Floats) -> float:
        return float(np.sum(self.of(predictions) ** 2))

    def best_power(self, predictions: Floats) -> float:
        return (
            1.0 if self._is_numeric else min(_POWERS, key=lambda p: self.squared(sharpened(predictions, p)))
        )


def least_squares_weights(products: Floats, rows: int) -> Floats:
    """Pick one model after another, with repeats, each time the one that lowers the mean's error most.

    `products` has the inner product of the errors of each pair of models.
    """
    errors, fine = products.diagonal(), _CAUTION / np.sqrt(rows)
    # The first fine is for leaning on few models, and the second for using bad ones.
    products = products + fine * (errors.min() / 2 * np.eye(len(errors)) + errors[:, None] + errors)
    picks = np.zeros(len(products))
    for _ in range(_PICKS):
        picks[np.argmin(2 * products @ picks + products.diagonal())] += 1
    return picks / _PICKS


def weights_for_score(
    predictions: Sequence[Floats], start: Floats, loss: Callable[[Floats], float]
) -> Floats:
    """Go on picking from the weights `start`, now by another `loss`, for as long as that falls."""
    weights, share = start.copy(), 0.25
    blend = np.tensordot(weights, predictions, 1)
    least = loss(blend)
    for _ in range(_PICKS // 4):
        losses = [loss((1 - share) * blend + share * each) for each in predictions]
        best = int(np.argmin(np.nan_to_num(losses, nan=np.inf)))
        if not losses[best] < least:
            break
        least, blend, weights = (
            losses[best],
            (1 - share) * blend + share * predictions[best],
            (1 - share) * weights,
        )
        weights[best] += share
    return weights
