"""The base class of a model that adds a step before or after another model."""

from __future__ import annotations

import dataclasses
from dataclasses import dataclass

import numpy as np

from explorer.core.arrays import Floats, Ints
from explorer.core.progress import Progress
from explorer.data.conform import Conformed
from explorer.data.dataset import Dataset
from explorer.data.schema import Schema
from explorer.filters.base import Chain, Transform
from explorer.learners.base import Landmarks, Model, Size, Stage, Stages
from explorer.learners.sections import Explanation, Section


@dataclass(frozen=True, eq=False)
class WrapperModel(Model):
    """Passes every question to the inner model. A subclass overrides only what it changes.

    A subclass that changes the rows overrides `unwrap`.
    """

    inner: Model

    def unwrap(self) -> tuple[Transform, Model]:
        return Chain(), self.inner

    def around(self, inner: Model) -> Model:
        """The same wrapper around another model."""
        return self if inner is self.inner else dataclasses.replace(self, inner=inner)

    def _for_inner(
        self, data: Dataset, progress: Progress, training: bool = False
    ) -> tuple[Dataset, Progress]:
        """The rows as the inner model takes them, and the rest of the progress."""
        transform, (preparing, rest) = self.unwrap()[0], progress.split([1, 9])
        return (transform.apply_to_training if training else transform.apply)(data, preparing), rest

    @property
    def source_schema(self) -> Schema:
        return self.inner.source_schema

    def source_columns(self, attributes: set[int]) -> set[int]:
        return self.inner.source_columns(attributes)

    def split_recipe(self) -> tuple[Transform, Model]:
        transform, core = self.inner.split_recipe()
        changed = core is not self.inner
        return transform, dataclasses.replace(self, schema=core.schema, inner=core) if changed else self

    def conform(self, data: Dataset) -> Conformed:
        return self.inner.conform(data)

    @property
    def used_attributes(self) -> set[int]:
        return self.unwrap()[0].needs(self.inner.used_attributes)

    def distribution(self, data: Dataset, progress: Progress) -> Floats:
        return self.inner.distribution(*self._for_inner(data, progress))

    def test_distribution(self, data: Dataset, progress: Progress) -> Floats:
        return self.inner.test_distribution(*self._for_inner(data, progress))

    def decide(self, distribution: Floats) -> Ints:
        return self.inner.decide(distribution)

    @property
    def decision_costs(self) -> Floats | None:
        return self.inner.decision_costs

    def labelled_by_cost(self, matrix: Floats) -> Model:
        return self.around(self.inner.labelled_by_cost(matrix))

    def with_class_of_interest(self, positive: int) -> Model:
        return self.around(self.inner.with_class_of_interest(positive))

    def margin(self, data: Dataset, progress: Progress) -> Floats | None:
        return self.inner.margin(*self._for_inner(data, progress))

    def without_row(self, row_id: int) -> Model:
        return self.around(self.inner.without_row(row_id))

    def __str__(self) -> str:
        return str(self.unwrap()[1])

    @property
    def size(self) -> Size | None:
        return self.inner.size

    @property
    def members(self) -> tuple[Model, ...]:
        return self.unwrap()[1].members

    @property
    def landmarks(self) -> Landmarks | None:
        return self.inner.landmarks

    def notes(self, data: Dataset) -> list[str]:
        return self.inner.notes(self._for_inner(data, Progress(), training=True)[0])

    def test_notes(self, test: Dataset, distribution: Floats, progress: Progress) -> list[str]:
        test, progress = self._for_inner(test, progress)
        return self.inner.test_notes(test, distribution, progress)

    def working(self, data: Dataset, progress: Progress) -> list[Section]:
        return self.unwrap()[1].working(*self._for_inner(data, progress, training=True))

    def explain(self, row: Dataset, progress: Progress) -> Explanation | None:
        return self.unwrap()[1].explain(*self._for_inner(row, progress))

    @property
    def stages(self) -> Stages | None:
        return self.inner.stages

    def stage(self, index: int, data: Dataset, progress: Progress) -> Stage:
        training, progress = self._for_inner(data, progress, training=True)
        model, caption, newest, weights = self.inner.stage(index, training, progress)
        # If a step drew a row twice, the row gets the sum of both weights.
        if weights is not None and training.rows is not data.rows:
            by_id = np.bincount(training.row_ids, weights, data.row_ids.max() + 1)
            weights = by_id[data.row_ids].astype(np.float64)
        return Stage(self.around(model), caption, newest, weights)
