"""Predicting the class of least expected cost (Elkan, "The Foundations of Cost-Sensitive Learning", 2001)."""

from __future__ import annotations

import dataclasses
from dataclasses import dataclass

from explorer.core.arrays import Floats
from explorer.core.lazy import lazy
from explorer.core.progress import Progress
from explorer.core.stored import require, require_shape
from explorer.data.conform import Conformed
from explorer.data.costs import costs_text
from explorer.data.dataset import Dataset
from explorer.learners.base import UNCLASSIFIED, Landmarks, Model, Size, Stage, Stages
from explorer.learners.sections import Explanation, Section, Table

_COST_TITLE = "The expected cost of each prediction"


def cost_sections(model: Model, row: Dataset, progress: Progress) -> tuple[Section, ...]:
    """How a model that decides by costs gets from one row's probabilities to its class."""
    if (costs := model.decision_costs) is None:
        return ()
    distribution = model.distribution(row, progress)
    if (chosen := int(model.decide(distribution)[0])) == UNCLASSIFIED:
        return ()
    labels, chances = model.schema.class_attribute.labels, distribution[0]
    table = Table(
        _COST_TITLE,
        ("Class", "Probability", "Expected cost"),
        tuple(zip(labels, chances.tolist(), (chances @ costs).tolist(), strict=True)),
        "The class of least expected cost is predicted, even if another is more probable.",
        marked=(chosen,),
    )
    return (table,)


@dataclass(frozen=True, eq=False)
class LeastCostModel(Model, tag="LeastCostModel"):
    """Another model's probabilities, unchanged, with another way of deciding from them."""

    model: Model
    matrix: Floats

    @lazy
    def labelled(self) -> Model:
        """The model as it is printed and drawn."""
        return self.model.labelled_by_cost(self.matrix)

    @property
    def decision_costs(self) -> Floats:
        return self.matrix

    def distribution(self, data: Dataset, progress: Progress) -> Floats:
        return self.model.distribution(data, progress)

    def test_distribution(self, data: Dataset, progress: Progress) -> Floats:
        return self.model.test_distribution(data, progress)

    @property
    def used_attributes(self) -> set[int]:
        return self.model.used_attributes

    def conform(self, data: Dataset) -> Conformed:
        return self.model.conform(data)

    def __str__(self) -> str:
        return f"{self.labelled}\n\nPredicts the class of least expected cost under {costs_text(self.matrix)}"

    @property
    def size(self) -> Size | None:
        return self.model.size

    @property
    def members(self) -> tuple[Model, ...]:
        return self.labelled.members

    @property
    def landmarks(self) -> Landmarks | None:
        return self.model.landmarks

    def margin(self, data: Dataset, progress: Progress) -> Floats | None:
        return self.model.margin(data, progress)

    def notes(self, data: Dataset) -> list[str]:
        return self.model.notes(data)

    def working(self, data: Dataset, progress: Progress) -> list[Section]:
        return self.labelled.working(data, progress)

    def explain(self, row: Dataset, progress: Progress) -> Explanation:
        own = self.labelled.explain(row, progress) or Explanation(())
        sections = (section for section in own.sections if section.title != _COST_TITLE)
        return dataclasses.replace(own, sections=(*cost_sections(self, row, progress), *sections))

    def without_row(self, row_id: int) -> Model:
        model = self.model.without_row(row_id)
        return self if model is self.model else dataclasses.replace(self, model=model)

    @property
    def stages(self) -> Stages | None:
        return self.model.stages

    def stage(self, index: int, data: Dataset, progress: Progress) -> Stage:
        stage = self.model.stage(index, data, progress)
        return stage._replace(model=dataclasses.replace(self, model=stage.model))

    def validate(self) -> None:
        super().validate()
        require(self.schema == self.model.schema, "the costs belong to another model")
        require_shape(self.matrix, (self.schema.class_count,) * 2, "the cost matrix")
