"""A model that carries the steps that prepared its training data, and applies them to new data itself."""

from __future__ import annotations

from dataclasses import dataclass

from explorer.core.progress import Progress
from explorer.core.stored import require
from explorer.data.conform import Conformed
from explorer.data.dataset import Dataset
from explorer.data.schema import Schema
from explorer.filters.base import Transform, require_alike
from explorer.filters.new_data import prepare_new_data
from explorer.filters.recipe import Edited, Recipe
from explorer.learners.base import Model, Stage
from explorer.learners.wrappers.base import WrapperModel


@dataclass(frozen=True, eq=False)
class PipelineModel(WrapperModel, tag="PreparedModel"):
    """New data goes from `source` through `edits` to `schema`, and through `transform` to `inner`.

    `schema` is that of the edited data, on which folds are drawn and whose class is the truth.
    """

    transform: Transform
    source: Schema
    edits: Transform

    @classmethod
    def of(cls, source: Schema, recipe: Recipe, edited: Edited, transform: Transform, inner: Model) -> Model:
        """`transform` is that of `edited.remaining`. With no steps, the model needs no wrapping."""
        if not recipe.steps:
            return inner
        return cls(edited.data.schema, inner, transform, source, edited.transform)

    def unwrap(self) -> tuple[Transform, Model]:
        return self.transform, self.inner

    def split_recipe(self) -> tuple[Transform, Model]:
        return self.unwrap()

    @property
    def source_schema(self) -> Schema:
        return self.source

    def source_columns(self, attributes: set[int]) -> set[int]:
        return self.edits.needs(attributes)

    def conform(self, data: Dataset) -> Conformed:
        return prepare_new_data(data, self.source, self.edits, self.used_attributes)

    @property
    def members(self) -> tuple[Model, ...]:
        return tuple(map(self.around, self.inner.members))

    def stage(self, index: int, data: Dataset, progress: Progress) -> Stage:
        stage = super().stage(index, data, progress)
        return stage._replace(newest_member=stage.newest_member and self.around(stage.newest_member))

    def validate(self) -> None:
        super().validate()
        require_alike(self.edits.output(self.source), self.schema)
        require_alike(self.transform.output(self.schema), self.inner.schema)
        require(self.schema.class_count == self.inner.schema.class_count, "the steps change the class")
