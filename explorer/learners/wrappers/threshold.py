"""Predicting one class whenever its probability reaches a threshold, even if another is more probable."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from explorer.core.arrays import Floats, Ints
from explorer.core.lazy import lazy
from explorer.core.progress import Progress
from explorer.core.stored import require
from explorer.core.text.number_format import plain
from explorer.data.dataset import Dataset
from explorer.filters.base import Chain, Transform
from explorer.learners.base import UNCLASSIFIED, Model
from explorer.learners.sections import Explanation, Table
from explorer.learners.wrappers.base import WrapperModel
from explorer.learners.wrappers.least_cost import with_decision

DECIMALS = 12
"""Probabilities that agree to so many decimals differ only by rounding noise."""
_TIE_BREAK = 1e-9


def most_probable_other(distribution: Floats, positive: int) -> Ints:
    """Each row's most probable class, leaving out the class `positive`."""
    others = distribution.copy()
    others[:, positive] = -1
    return others.argmax(axis=1).astype(np.int32)


@dataclass(frozen=True, eq=False)
class ThresholdModel(WrapperModel, tag="ThresholdModel"):
    """Keeps the inner model's probabilities. A row below the threshold gets the most probable other class."""

    positive: int
    threshold: float

    def decide(self, distribution: Floats) -> Ints:
        reaches = distribution[:, self.positive].round(DECIMALS) >= self.threshold
        classes = np.where(reaches, self.positive, most_probable_other(distribution, self.positive))
        return np.where(distribution.any(axis=1), classes, UNCLASSIFIED).astype(np.int32)

    @property
    def decision_costs(self) -> Floats:
        """Costs that lead to the same classes: a false alarm costs t, and a miss 1 − t (Elkan, 2001).

        Mixing up two other classes costs a very little, so that the more probable of them wins.
        """
        threshold = self.threshold - 2 * _TIE_BREAK  # a probability that equals the threshold reaches it
        costs = np.full((self.schema.class_count,) * 2, _TIE_BREAK)
        costs[:, self.positive] = threshold
        costs[self.positive, :] = 1 - threshold
        np.fill_diagonal(costs, 0)
        return costs

    @lazy
    def _labelled(self) -> Model:
        return self.inner.labelled_by_cost(self.decision_costs)

    def unwrap(self) -> tuple[Transform, Model]:
        return Chain(), self._labelled

    @property
    def rule(self) -> str:
        label = self.schema.class_attribute.labels[self.positive]
        return f"Predicts {label} if its probability is at least {plain(self.threshold)}"

    def __str__(self) -> str:
        return f"{self._labelled}\n\n{self.rule}"

    def explain(self, row: Dataset, progress: Progress) -> Explanation:
        explaining, predicting = progress.split(2)
        distribution = self.distribution(row, predicting)
        chosen = int(self.decide(distribution)[0])
        table = Table(
            "The threshold",
            ("Class", "Probability"),
            tuple(zip(self.schema.class_attribute.labels, distribution[0].tolist(), strict=True)),
            f"{self.rule}.",
            marked=() if chosen == UNCLASSIFIED else (chosen,),
        )
        return with_decision(super().explain(row, explaining), (table,))

    def validate(self) -> None:
        super().validate()
        require(self.schema == self.inner.schema, "the threshold belongs to another model")
        require(self.schema.class_attribute.is_nominal, "a threshold has a numeric class")
        require(0 <= self.positive < self.schema.class_count, "a threshold is for no class")
        require(0 <= self.threshold <= 1, "a threshold is not a probability")
