"""Predicting the class of least expected cost (Elkan, "The Foundations of Cost-Sensitive Learning", 2001)."""

from __future__ import annotations

import dataclasses
from dataclasses import dataclass

from explorer.core.arrays import Floats, Ints
from explorer.core.lazy import lazy
from explorer.core.progress import Progress
from explorer.core.stored import require, require_shape
from explorer.data.costs import costs_text
from explorer.data.dataset import Dataset
from explorer.filters.base import Chain, Transform
from explorer.learners.base import UNCLASSIFIED, Model, cheapest_class
from explorer.learners.sections import Explanation, Section, Table
from explorer.learners.wrappers.base import WrapperModel

_COST_TITLE = "The expected cost of each prediction"


def cost_sections(model: Model, row: Dataset, progress: Progress) -> tuple[Section, ...]:
    """How a model that decides by costs gets from one row's probabilities to its class."""
    if (costs := model.decision_costs) is None:
        return ()
    distribution = model.distribution(row, progress)
    if (chosen := int(model.decide(distribution)[0])) == UNCLASSIFIED:
        return ()
    labels, probabilities = model.schema.class_attribute.labels, distribution[0]
    table = Table(
        _COST_TITLE,
        ("Class", "Probability", "Expected cost"),
        tuple(zip(labels, probabilities.tolist(), (probabilities @ costs).tolist(), strict=True)),
        "The class of least expected cost is predicted, even if another is more probable.",
        marked=(chosen,),
    )
    return (table,)


def with_decision(inner: Explanation | None, decision: tuple[Section, ...]) -> Explanation:
    """An inner model's explanation, with a wrapper's way of choosing the class in place of its own."""
    inner = inner or Explanation(())
    sections = (section for section in inner.sections if section.title != _COST_TITLE)
    return dataclasses.replace(inner, sections=(*decision, *sections))


@dataclass(frozen=True, eq=False)
class LeastCostModel(WrapperModel, tag="LeastCostModel"):
    """Keeps the inner model's probabilities, but predicts the class of least expected cost."""

    matrix: Floats

    stored_names = {"inner": "model"}

    @lazy
    def _labelled(self) -> Model:
        return self.inner.labelled_by_cost(self.matrix)

    def unwrap(self) -> tuple[Transform, Model]:
        return Chain(), self._labelled

    def decide(self, distribution: Floats) -> Ints:
        return cheapest_class(distribution, self.matrix)

    @property
    def decision_costs(self) -> Floats:
        return self.matrix

    def __str__(self) -> str:
        return (
            f"{self._labelled}\n\nPredicts the class of least expected cost under {costs_text(self.matrix)}"
        )

    def explain(self, row: Dataset, progress: Progress) -> Explanation:
        return with_decision(super().explain(row, progress), cost_sections(self, row, progress))

    def validate(self) -> None:
        super().validate()
        require(self.schema == self.inner.schema, "the costs belong to another model")
        require_shape(self.matrix, (self.schema.class_count,) * 2, "the cost matrix")
