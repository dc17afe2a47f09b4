"""The class and the weights of the training rows, in the form that the losses take."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from explorer.core.arrays import Bools, Floats, Ints
from explorer.data.dataset import Dataset
from explorer.learners.boosting.losses import Singles, Targets, starting_scores

_WEIGHT_RANGE = 1e-12, 1e12
"""Weights are kept in single precision, whose range their sums and products must not leave."""


@dataclass(frozen=True, eq=False)
class Target:
    values: Singles
    """A number less the `centre`, over the `scale`; or the place of the row's class in `classes`."""
    weights: Singles
    classes: Ints
    """The classes that occur. Empty for a numeric class."""
    start: Floats
    """The best scores for all rows alike."""
    centre: float = 0.0
    scale: float = 1.0

    @classmethod
    def of(cls, data: Dataset) -> Target:
        # Weights that are shares of 1 would be tiny beside the shrinkage of leaves, so they are scaled up.
        weights = np.clip(data.weights / min(data.weights.mean(), 1.0), *_WEIGHT_RANGE)
        if data.schema.class_attribute.is_nominal:
            totals = np.bincount(data.classes, weights).astype(np.float64)
            classes, places = np.flatnonzero(totals).astype(np.int32), np.cumsum(totals > 0) - 1
            values = places.astype(np.float32)[data.classes]
            return cls(values, weights.astype(np.float32), classes, starting_scores(totals[classes]))
        low, high = data.target.min(), data.target.max()
        middle, scale = low / 2 + high / 2, high / 2 - low / 2  # in halves, so that nothing overflows
        within_one = (data.target - middle) / (scale or 1.0)
        mean = np.average(within_one, weights=weights)
        values, none = (within_one - mean).astype(np.float32), np.empty(0, np.int32)
        return cls(
            values, weights.astype(np.float32), none, np.zeros(1), float(middle + mean * scale), float(scale)
        )

    def for_rows(self, training: Bools, held_out: Bools) -> Targets:
        # With one class, the score stays where it starts, as for a number that never varies.
        return Targets(len(self.classes) < 2, self.values, self.weights * training, self.weights * held_out)

    def reported(self, losses: tuple[Floats, ...]) -> tuple[Floats, ...]:
        """Mean losses as users read them. A squared error becomes its root, in the class's own units."""
        return losses if len(self.classes) else tuple(np.sqrt(each) * self.scale for each in losses)
