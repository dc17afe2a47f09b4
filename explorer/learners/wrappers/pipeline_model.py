"""A model that carries the steps that prepared its training data, and applies them to new data itself."""

from __future__ import annotations

import dataclasses
from dataclasses import dataclass

import numpy as np

from explorer.core.arrays import Floats, Ints
from explorer.core.progress import Progress
from explorer.core.stored import require
from explorer.data.conform import Conformed
from explorer.data.dataset import Dataset
from explorer.data.schema import Schema
from explorer.filters.base import Transform, require_alike
from explorer.filters.new_data import prepare_new_data
from explorer.filters.recipe import Edited, Recipe
from explorer.learners.base import Landmarks, Model, Size, Stage, Stages
from explorer.learners.sections import Explanation, Section
from explorer.learners.wrappers.least_cost import LeastCostModel


@dataclass(frozen=True, eq=False)
class PipelineModel(Model, tag="PreparedModel"):
    """New data goes from `source` through `edits` to `schema`, and through `transform` to `inner`.

    `schema` is that of the edited data, on which folds are drawn and whose class is the truth.
    """

    transform: Transform
    inner: Model
    source: Schema
    edits: Transform

    @classmethod
    def of(cls, source: Schema, recipe: Recipe, edited: Edited, transform: Transform, inner: Model) -> Model:
        """`transform` is that of `edited.remaining`. With no steps, the model needs no wrapping."""
        if not recipe.steps:
            return inner
        return cls(edited.data.schema, transform, inner, source, edited.transform)

    def conform(self, data: Dataset) -> Conformed:
        return prepare_new_data(data, self.source, self.edits, self.used_attributes)

    @property
    def used_attributes(self) -> set[int]:
        return self.transform.needs(self.inner.used_attributes)

    def distribution(self, data: Dataset, progress: Progress) -> Floats:
        return self.inner.distribution(*self._prepared(data, progress))

    def test_distribution(self, data: Dataset, progress: Progress) -> Floats:
        return self.inner.test_distribution(*self._prepared(data, progress))

    def votes(self, data: Dataset, progress: Progress) -> Ints:
        return self.inner.votes(*self._prepared(data, progress))

    def decide(self, distribution: Floats) -> Ints:
        return self.inner.decide(distribution)

    @property
    def decision_costs(self) -> Floats | None:
        return self.inner.decision_costs

    def labelled_by_cost(self, matrix: Floats) -> Model:
        return self._around(self.inner.labelled_by_cost(matrix))

    def test_notes(self, test: Dataset, distribution: Floats, progress: Progress) -> list[str]:
        prepared, noting = self._prepared(test, progress)
        return self.inner.test_notes(prepared, distribution, noting)

    def margin(self, data: Dataset, progress: Progress) -> Floats | None:
        return self.inner.margin(*self._prepared(data, progress))

    def explain(self, row: Dataset, progress: Progress) -> Explanation | None:
        return self.inner.explain(*self._prepared(row, progress))

    def without_row(self, row_id: int) -> Model:
        inner = self.inner.without_row(row_id)
        return self if inner is self.inner else self._around(inner)

    def __str__(self) -> str:
        return str(self.inner)

    @property
    def size(self) -> Size | None:
        return self.inner.size

    @property
    def members(self) -> tuple[Model, ...]:
        return tuple(self._around(member) for member in self.inner.members)

    @property
    def landmarks(self) -> Landmarks | None:
        return self.inner.landmarks

    @property
    def stages(self) -> Stages | None:
        return self.inner.stages

    def notes(self, data: Dataset) -> list[str]:
        return self.inner.notes(self.transform.apply_to_training(data, Progress()))

    def working(self, data: Dataset, progress: Progress) -> list[Section]:
        preparing, working = progress.split([1, 9])
        return self.inner.working(self.transform.apply_to_training(data, preparing), working)

    def stage(self, index: int, data: Dataset, progress: Progress) -> Stage:
        preparing, staging = progress.split([1, 9])
        training = self.transform.apply_to_training(data, preparing)
        model, caption, newest, weights = self.inner.stage(index, training, staging)
        if weights is not None:  # a row that was drawn twice weighs as much as both
            by_id = np.bincount(training.row_ids, weights, data.row_ids.max() + 1)
            weights = by_id[data.row_ids].astype(np.float64)
        return Stage(self._around(model), caption, newest and self._around(newest), weights)

    def _around(self, inner: Model) -> Model:
        return dataclasses.replace(self, inner=inner)

    def _prepared(self, data: Dataset, progress: Progress) -> tuple[Dataset, Progress]:
        preparing, predicting = progress.split([1, 9])
        return self.transform.apply(data, preparing), predicting

    def validate(self) -> None:
        super().validate()
        require_alike(self.edits.output(self.source), self.schema)
        require_alike(self.transform.output(self.schema), self.inner.schema)
        require(self.schema.class_count == self.inner.schema.class_count, "the steps change the class")


def source_schema(model: Model) -> Schema:
    """The attributes of the training data as it was read, before any recipe."""
    if isinstance(model, LeastCostModel):
        return source_schema(model.model)
    return model.source if isinstance(model, PipelineModel) else model.schema


def needed_columns(model: Model, with_class: bool = False) -> set[int]:
    """The attributes of `source_schema` on which predictions can depend."""
    if isinstance(model, LeastCostModel):
        return needed_columns(model.model, with_class)
    used = model.used_attributes | ({model.schema.chosen_class} if with_class else set())
    return model.edits.needs(used) if isinstance(model, PipelineModel) else used
