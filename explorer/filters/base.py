"""The base classes. A filter holds options and is fitted to a transform, as a learner is to a model."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np

from explorer.core.arrays import Bools
from explorer.core.errors import UnsuitableData
from explorer.core.parameters import Configurable
from explorer.core.progress import Progress
from explorer.core.stored import Stored, require
from explorer.data.dataset import Dataset
from explorer.data.schema import Kind, Schema

Change = Literal["filled", "rescaled", "binned", "split", "selected", "relabelled", "made", "combined"]
"""What a step does to the attributes that it changes. This decides which edits may follow the step."""

MAX_CELLS = 1 << 29
"""The largest table that a step may make out of a smaller one: 4 GB."""


@dataclass(frozen=True, eq=False)
class Transform(Stored, ABC):
    @abstractmethod
    def apply(self, data: Dataset, progress: Progress) -> Dataset:
        """Transform test rows or new data, which have the fitted schema. The rows keep their order."""

    def apply_to_training(self, data: Dataset, progress: Progress) -> Dataset:
        """Transform the training rows. A step may also remove, repeat, reorder or weight these."""
        return self.apply(data, progress)

    def needs(self, outputs: Iterable[int]) -> set[int]:
        """The input attributes that `apply` reads to make these output attributes."""
        return set(outputs)

    def needs_codes(self, outputs: Iterable[int]) -> set[int]:
        """The input attributes whose labels must be coded as in training, for these outputs to be right."""
        return self.needs(outputs)

    def output(self, source: Schema) -> Schema:
        """The schema that comes out. Raises DataError if `source` is not the one that was fitted."""
        return source


@dataclass(frozen=True, eq=False)
class Chain(Transform, tag="Chain"):
    """Several transforms, one after another."""

    links: tuple[Transform, ...] = ()

    def apply(self, data: Dataset, progress: Progress) -> Dataset:
        for link, part in zip(self.links, progress.split(len(self.links)), strict=True):
            data = link.apply(data, part)
        return data

    def apply_to_training(self, data: Dataset, progress: Progress) -> Dataset:
        for link, part in zip(self.links, progress.split(len(self.links)), strict=True):
            data = link.apply_to_training(data, part)
        return data

    def needs(self, outputs: Iterable[int]) -> set[int]:
        for link in reversed(self.links):
            outputs = link.needs(outputs)
        return set(outputs)

    def needs_codes(self, outputs: Iterable[int]) -> set[int]:
        for link in reversed(self.links):
            outputs = link.needs_codes(outputs)
        return set(outputs)

    def output(self, source: Schema) -> Schema:
        for link in self.links:
            source = link.output(source)
        return source


@dataclass(frozen=True, eq=False)
class ColumnTransform(Transform, ABC):
    """Makes each attribute of `schema` from any number of the attributes of `source`.

    A subclass says only what `sources` and `changed` are. From them follow the columns that new data must
    have, the edits that may come after the step, and what a saved model leaves out.
    """

    source: Schema
    schema: Schema

    @property
    @abstractmethod
    def sources(self) -> Sequence[tuple[int, ...]]:
        """For each attribute of `schema`, the attributes of `source` that it is made from."""

    @property
    @abstractmethod
    def changed(self) -> Bools:
        """For each attribute of `schema`, whether it is anything but a copy of its one source."""

    def needs(self, outputs: Iterable[int]) -> set[int]:
        sources = self.sources
        return {source for output in outputs for source in sources[output]}

    def stripped(self, is_kept: Bools) -> ColumnTransform:
        """This transform without what it learned for the other attributes, which no model reads."""
        return self

    def output(self, source: Schema) -> Schema:
        require_alike(source, self.source)
        return self.schema

    def validate(self) -> None:
        require(self.source.attributes, "a step has nothing to read")


def require_alike(given: Schema, fitted: Schema) -> None:
    """Check that two schemas have the same kinds and numbers of labels, so that no code is out of range."""

    def shape(schema: Schema) -> list[tuple[str, int]]:
        return [(a.kind, len(a.labels) if a.is_nominal else 0) for a in schema.attributes]

    alike = given is fitted or (given.class_index == fitted.class_index and shape(given) == shape(fitted))
    require(alike, "a step does not fit the one before it")


@dataclass(frozen=True)
class Filter(Configurable, ABC):
    learns: ClassVar[bool] = True
    """A learned step is fitted again inside every training fold. An edit is not."""
    shaped_by_class: ClassVar[bool] = False
    """Whether it uses the class to make or choose its output attributes."""
    changes: ClassVar[tuple[Change, ...]] = ()
    kinds: ClassVar[tuple[Kind, ...]] = ("numeric", "date", "nominal", "string")
    """The kinds of attribute that it can work on."""

    @abstractmethod
    def fit(self, data: Dataset, progress: Progress) -> Transform:
        """Raises UnsuitableData, with the reason, if it cannot take the data."""

    def outline(self, schema: Schema) -> Transform:
        """A transform that shows what this does to the attributes. It is found without any rows."""
        return self.fit(no_rows(schema), Progress())

    def unused_fields(self, schema: Schema) -> set[str]:
        """The options that do not apply to the kind of attribute that the step names."""
        return set()

    def describe(self) -> str:
        """What this step does, in a few words, for the recipe's list."""
        return self.title


@dataclass(frozen=True, eq=False)
class TrainingOnly(Transform, tag="TrainingOnly"):
    """A step that changes only the training rows. Test rows and new data stay as they are."""

    step: RowFilter

    def apply(self, data: Dataset, progress: Progress) -> Dataset:
        return data

    def apply_to_training(self, data: Dataset, progress: Progress) -> Dataset:
        return self.step.rows(data, progress)


@dataclass(frozen=True)
class RowFilter(Filter, ABC):
    """A filter that removes, repeats, reorders, weights or corrects the training rows."""

    @abstractmethod
    def rows(self, data: Dataset, progress: Progress) -> Dataset: ...

    def fit(self, data: Dataset, progress: Progress) -> Transform:
        return TrainingOnly(self)


def no_rows(schema: Schema) -> Dataset:
    return Dataset.build(schema, np.empty((len(schema.attributes), 0)))


def require_nominal_class(schema: Schema, step: str, instead: str) -> None:
    target = schema.class_attribute
    if not target.is_nominal:
        raise UnsuitableData(
            f"{step} needs a nominal class, but {target.name} is {target.kind}: "
            f"choose another class, or {instead}"
        )


def require_size_within_limit(step: str, rows: int, attributes: int, remedy: str) -> None:
    if rows * attributes > MAX_CELLS:
        raise UnsuitableData(
            f"{step} would make {rows:,} rows of {attributes:,} attributes, "
            f"more than the {MAX_CELLS:,} values that a step may make: {remedy}"
        )


def require_stored_within_limit(values: float) -> None:
    """For a sparse table, whose values take more room each, and are copied as it is made."""
    if values > MAX_CELLS // 4:
        raise UnsuitableData(
            f"A step would make {values:,.0f} values that are not 0, more than the {MAX_CELLS // 4:,} that "
            "it may make: select fewer attributes, or replace missing values first"
        )
