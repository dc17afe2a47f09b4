"""Learning the logarithm of a numeric class, and predicting in the class's own units."""

from __future__ import annotations

import dataclasses
import sys
from dataclasses import dataclass

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.parameters import parameter
from explorer.core.progress import Progress
from explorer.core.stored import require
from explorer.core.text.number_format import plain
from explorer.data.dataset import Dataset
from explorer.data.schema import Attribute, Schema
from explorer.filters.base import Transform, require_alike
from explorer.filters.column_ops import Column, Computed, kept_columns
from explorer.learners.base import Learner, Model, Stage
from explorer.learners.registry import LEARNERS
from explorer.learners.sections import Explanation, Table
from explorer.learners.wrappers.base import WrapperModel


@dataclass(frozen=True)
class LogClass(Learner):
    title = "Logarithm of the class"
    summary = "For prices and counts: a learner models the logarithm, and scores stay in the original units."
    predicts_labels = False
    predicts_numbers = True

    learner: Learner = parameter(
        LEARNERS.parse("LinearRegression"), "classifier", "-W", "Learner",
        "The learner that is given the logarithm.", family=lambda: LEARNERS, main=True,
    )  # fmt: skip
    offset: float = parameter(
        0.0, "offset", "-offset", "Add first",
        "Added to the class before its logarithm is taken. If this is 0 and so is a row's class, 1 is added.",
        main=True,
    )  # fmt: skip

    def refusal(self, data: Dataset) -> str | None:
        if reason := super().refusal(data) or self.learner.refusal(data):
            return reason
        target, least = data.schema.class_attribute, float(np.nanmin(data.target))
        if target.kind == "date":
            return f"LogClass needs a numeric class, but {target.name} is a date: choose another learner"
        if least + self._offset_for(data) <= 0:
            return (
                f"Only numbers above 0 have a logarithm, but {target.name} goes down to {plain(least)}: "
                f"add {plain(float(np.floor(1 - least)))} first (-offset)"
            )
        return None

    def learn(self, data: Dataset, progress: Progress) -> Model:
        preparing, learning = progress.split([1, 9])
        transform = Logarithm.of_class(data.schema, self._offset_for(data))
        inner = self.learner.fit(transform.apply(data, preparing), learning)
        return LogClassModel(data.schema, inner, transform)

    def _offset_for(self, data: Dataset) -> float:
        return 1.0 if self.offset == 0 == np.nanmin(data.target) else self.offset


@dataclass(frozen=True, eq=False)
class Logarithm(Computed, tag="Logarithm"):
    """Puts log(class + offset) in the place of the class."""

    offset: float

    @classmethod
    def of_class(cls, source: Schema, offset: float) -> Logarithm:
        index, name = source.chosen_class, source.class_attribute.name
        columns = kept_columns(source)
        columns[index] = Column(Attribute(f"log({name}{_signed(offset)})"))
        made = cls.of(source, columns, inputs=np.array([index], np.int32), offset=offset)
        return dataclasses.replace(made, schema=made.schema.with_class(index))

    def compute(self, inputs: Dataset, progress: Progress) -> Floats:
        shifted = inputs.column(0) + self.offset
        return np.log(np.where(shifted > 0, shifted, np.nan))


@dataclass(frozen=True, eq=False)
class LogClassModel(WrapperModel, tag="LogClassModel"):
    logarithm: Logarithm

    def unwrap(self) -> tuple[Transform, Model]:
        return self.logarithm, self.inner

    # The inner model has another class, so it cannot answer these as it does for other wrappers.
    source_schema = Model.source_schema
    split_recipe = Model.split_recipe
    conform = Model.conform

    @property
    def members(self) -> tuple[Model, ...]:
        return tuple(map(self.around, self.inner.members))

    def stage(self, index: int, data: Dataset, progress: Progress) -> Stage:
        stage = super().stage(index, data, progress)
        return stage._replace(newest_member=stage.newest_member and self.around(stage.newest_member))

    def distribution(self, data: Dataset, progress: Progress) -> Floats:
        return self._in_original_units(super().distribution(data, progress))

    def test_distribution(self, data: Dataset, progress: Progress) -> Floats:
        return self._in_original_units(super().test_distribution(data, progress))

    def _in_original_units(self, logarithms: Floats) -> Floats:
        with np.errstate(over="ignore"):
            return np.minimum(np.exp(logarithms) - self.logarithm.offset, sys.float_info.max)

    @property
    def _formula(self) -> str:
        return f"exp({self.inner.schema.class_attribute.name}){_signed(-self.logarithm.offset)}"

    def __str__(self) -> str:
        return f"{str(self.inner).rstrip()}\n\nPredicts {self.schema.class_attribute.name} = {self._formula}"

    def explain(self, row: Dataset, progress: Progress) -> Explanation:
        inner = super().explain(row, progress) or Explanation(())
        logarithm = super().distribution(row, Progress(progress))
        table = Table(
            "Back to the original units",
            (self.inner.schema.class_attribute.name, self.schema.class_attribute.name),
            ((float(logarithm[0, 0]), float(self._in_original_units(logarithm)[0, 0])),),
            f"The prediction is {self._formula}.",
        )
        return dataclasses.replace(inner, sections=(*inner.sections, table))

    def validate(self) -> None:
        super().validate()
        require_alike(self.logarithm.output(self.schema), self.inner.schema)
        require(self.schema.class_attribute.is_numeric, "the logarithm is of a class that is not numeric")
        require(np.isfinite(self.logarithm.offset), "the offset of a logarithm is not a number")


def _signed(offset: float) -> str:
    return "" if offset == 0 else f" {'+' if offset > 0 else '-'} {plain(abs(offset))}"
