"""Predicting the class of least expected cost (Elkan, "The Foundations of Cost-Sensitive Learning", 2001)."""

from dataclasses import dataclass

import numpy as np

from explorer.core.arrays import Floats, Ints
from explorer.core.progress import Progress
from explorer.core.stored import require, require_shape
from explorer.data.conform import Conformed
from explorer.data.costs import costs_text, least_cost
from explorer.data.dataset import Dataset
from explorer.learners.base import UNCLASSIFIED, Model


def cheapest_class(distribution: Floats, matrix: Floats) -> Ints:
    return np.where(distribution.any(axis=1), least_cost(distribution, matrix), UNCLASSIFIED).astype(np.int32)


@dataclass(frozen=True, eq=False)
class LeastCostModel(Model):
    """Another model's probabilities, unchanged, with another way of deciding from them."""

    model: Model
    matrix: Floats

    def distribution(self, data: Dataset, progress: Progress) -> Floats:
        return self.model.distribution(data, progress)

    def decide(self, distribution: Floats) -> Ints:
        return cheapest_class(distribution, self.matrix)

    @property
    def used_attributes(self) -> set[int]:
        return self.model.used_attributes

    def conform(self, data: Dataset) -> Conformed:
        return self.model.conform(data)

    def __str__(self) -> str:
        return f"{self.model}\n\nPredicts the class of least expected cost under {costs_text(self.matrix)}"

    def validate(self) -> None:
        super().validate()
        require(self.schema == self.model.schema, "the costs belong to another model")
        require_shape(self.matrix, (self.schema.class_count,) * 2, "the cost matrix")
