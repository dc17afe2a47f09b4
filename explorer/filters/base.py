"""What every filter is: parameters that fit to a transform, as a learner fits to a model."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np

from explorer.core.arrays import Bools, Ints
from explorer.core.errors import UnsuitableData
from explorer.core.parameters import Configurable
from explorer.core.progress import Progress
from explorer.core.stored import Stored, require, require_shape, require_within
from explorer.data.dataset import Dataset
from explorer.data.schema import Kind, Schema

Change = Literal["filled", "rescaled", "binned", "split", "selected", "relabelled", "made"]
"""What a step does to the attributes that it touches. It decides which edits may follow."""

NO_ORIGIN = -1
MOST_CELLS = 1 << 29
"""The largest table that a step may make out of a smaller one: 4 GB."""


@dataclass(frozen=True, eq=False)
class Transform(Stored, ABC):
    @abstractmethod
    def apply(self, data: Dataset, progress: Progress) -> Dataset:
        """Test rows or new data, in the schema that was fitted. Every row comes back, in its place."""

    def apply_to_training(self, data: Dataset, progress: Progress) -> Dataset:
        """The rows that were fitted, which a step may also remove, repeat, reorder or weight."""
        return self.apply(data, progress)

    def needs(self, outputs: Iterable[int]) -> set[int]:
        """The attributes that `apply` reads to make these."""
        return set(outputs)

    def needs_codes(self, outputs: Iterable[int]) -> set[int]:
        """The attributes that must arrive with their fitted labels, for these to leave with theirs."""
        return self.needs(outputs)

    def output(self, source: Schema) -> Schema:
        """The schema that comes out. Raises DataError if `source` is not the one that was fitted."""
        return source


@dataclass(frozen=True, eq=False)
class Chain(Transform, tag="Chain"):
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
    """Makes each attribute of `schema` out of at most one of `source`."""

    source: Schema
    schema: Schema
    origins: Ints

    @property
    @abstractmethod
    def touched(self) -> Bools:
        """Which attributes of `schema` are more than a copy of their origin."""

    def needs(self, outputs: Iterable[int]) -> set[int]:
        return set(self.origins[list(outputs)].tolist()) - {NO_ORIGIN}

    def output(self, source: Schema) -> Schema:
        require_alike(source, self.source)
        return self.schema

    def validate(self) -> None:
        require(self.source.attributes, "a step has nothing to read")
        require_shape(self.origins, (len(self.schema.attributes),), "a step's origins")
        require_within(self.origins, NO_ORIGIN, len(self.source.attributes), "a step's origins")


def require_alike(given: Schema, fitted: Schema) -> None:
    """Codes that are safe under one schema must be safe under the other."""

    def shape(schema: Schema) -> list[tuple[str, int]]:
        return [(a.kind, len(a.labels) if a.is_nominal else 0) for a in schema.attributes]

    alike = given is fitted or (given.class_index == fitted.class_index and shape(given) == shape(fitted))
    require(alike, "a step does not fit the one before it")


@dataclass(frozen=True)
class Filter(Configurable, ABC):
    learns: ClassVar[bool] = True
    """A learned step is fitted again inside every training fold. An edit is not."""
    shaped_by_class: ClassVar[bool] = False
    """Whether the attributes that it leaves were made or chosen by looking at the class."""
    changes: ClassVar[tuple[Change, ...]] = ()
    kinds: ClassVar[tuple[Kind, ...]] = ("numeric", "date", "nominal", "string")
    """The attributes that it suits."""

    @abstractmethod
    def fit(self, data: Dataset, progress: Progress) -> Transform:
        """Raises UnsuitableData, with the reason, if it cannot take the data."""

    def outline(self, schema: Schema) -> Transform:
        """What this does to the attributes, whatever the rows."""
        return self.fit(no_rows(schema), Progress())

    def unused_fields(self, schema: Schema) -> set[str]:
        """The parameters that mean nothing for the attribute that it names."""
        return set()

    def describe(self) -> str:
        """What this step does, in a few words, for the recipe's list."""
        return self.title


@dataclass(frozen=True, eq=False)
class TrainingOnly(Transform, tag="TrainingOnly"):
    """Test rows and new data pass untouched."""

    step: RowFilter

    def apply(self, data: Dataset, progress: Progress) -> Dataset:
        return data

    def apply_to_training(self, data: Dataset, progress: Progress) -> Dataset:
        return self.step.rows(data, progress)


@dataclass(frozen=True)
class RowFilter(Filter, ABC):
    """Removes, repeats, reorders, weights or corrects the rows that it is fitted to, and no others."""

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


def require_room(step: str, rows: int, attributes: int, remedy: str) -> None:
    if rows * attributes > MOST_CELLS:
        raise UnsuitableData(
            f"{step} would make {rows:,} rows of {attributes:,} attributes, "
            f"more than the {MOST_CELLS:,} values that a step may make: {remedy}"
        )
