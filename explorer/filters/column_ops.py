"""The transforms that most steps are fitted to.

In a `Rewrite`, each new column is one simple operation on one old column, which is its *origin*.
A `Computed` transform also has columns that are computed from several old columns.
"""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from explorer.core.arrays import Bools, Floats, Ints, Longs, read_only
from explorer.core.lazy import lazy
from explorer.core.progress import Progress
from explorer.core.stored import require, require_shape, require_within
from explorer.data.dataset import Dataset
from explorer.data.parallel_columns import over_columns
from explorer.data.schema import Attribute, Schema
from explorer.filters.base import ColumnTransform

# The operations, and the numbers that each one takes. Saved files hold these codes.
KEEP = 0  # none: the column is copied
BLANK = 1  # none: the column has no origin, and is missing unless a subclass computes it
RESCALE = 2  # the centre, spread, scale and shift
FILL = 3  # the value that replaces a missing one
BIN = 4  # the cut points, ascending; a value that equals one goes to the lower bin
INDICATE = 5  # the code that gives 1; all others give 0
LOOK_UP = 6  # a new value for each code

NO_ORIGIN = -1


class Column(NamedTuple):
    """How to make one column. With only an attribute, it is a new column that has no origin."""

    attribute: Attribute
    origin: int = NO_ORIGIN
    operation: int = BLANK
    numbers: Sequence[float] | Floats = ()


def kept_columns(source: Schema) -> list[Column]:
    return [Column(attribute, j, KEEP) for j, attribute in enumerate(source.attributes)]


def read_columns(data: Dataset, attributes: Iterable[int]) -> Floats:
    """A writable copy of one attribute or more, indexed [attribute, position]."""
    return np.array([data.column(j) for j in attributes])


@dataclass(frozen=True, eq=False)
class Rewrite(ColumnTransform, tag="Rewrite"):
    """Column j is `operations[j]` of the old column `origins[j]`, with `numbers_for(j)`."""

    origins: Ints
    operations: Ints
    numbers: Floats
    """The numbers of all the columns, one column after another."""
    starts: Ints
    """Where each column's numbers start, and then where the last column's numbers end."""

    @classmethod
    def of(cls, source: Schema, columns: Sequence[Column], **fields: Any) -> Self:
        """If the class is not among the columns, the last becomes the class. `fields` are a subclass's."""
        attributes, origins, operations, numbers = zip(*columns, strict=True)
        class_index = None
        if source.class_index is not None:
            places = [place for place, origin in enumerate(origins) if origin == source.class_index]
            class_index = places[-1] if places else len(columns) - 1
        return cls(
            source,
            Schema(attributes, class_index),
            read_only(origins, np.int32),
            read_only(operations, np.int32),
            read_only(np.concatenate([(), *(some for some in numbers if len(some))]), np.float64),
            read_only(np.cumsum([0, *map(len, numbers)]), np.int32),
            **fields,
        )

    @classmethod
    def keeping(cls, source: Schema, attributes: Sequence[int]) -> Self:
        return cls.of(source, [Column(source.attributes[j], j, KEEP) for j in attributes])

    @classmethod
    def in_place(cls, source: Schema, changed: Iterable[Column]) -> Self:
        """Each of the changed columns takes the place of its origin. The other attributes are kept."""
        columns = kept_columns(source)
        for column in changed:
            columns[column.origin] = column
        made = cls.of(source, columns)
        # The same attributes keep their schema, which may also say how their file was spelled.
        is_same = made.schema.attributes == source.attributes
        return dataclasses.replace(made, schema=source) if is_same else made

    @lazy
    def sources(self) -> Sequence[tuple[int, ...]]:
        return [self._sources_of_new_columns if j == NO_ORIGIN else (j,) for j in self.origins.tolist()]

    @property
    def _sources_of_new_columns(self) -> tuple[int, ...]:
        return ()

    @property
    def changed(self) -> Bools:
        return self.operations != KEEP

    def needs_codes(self, outputs: Iterable[int]) -> set[int]:
        return self.needs([*outputs, *np.flatnonzero(self.changed).tolist()])

    def numbers_for(self, column: int) -> Floats:
        return self.numbers[self.starts[column] : self.starts[column + 1]]

    def apply(self, data: Dataset, progress: Progress) -> Dataset:
        if not self.changed.any() and np.array_equal(self.origins, np.arange(len(self.source.attributes))):
            return data.with_schema(self._schema_for(data))
        return data.with_values(self._schema_for(data), self.values(data, progress))

    def values(self, data: Dataset, progress: Progress) -> Floats:
        """The new columns, indexed [attribute, position]."""
        made = np.empty((len(self.origins), len(data)))

        def work(some: slice) -> None:
            for operation in set(self.operations[some].tolist()):
                columns = some.start + np.flatnonzero(self.operations[some] == operation)
                made[columns] = np.nan if operation == BLANK else self._operate(operation, columns, data)

        over_columns(work, len(made), len(data), progress)
        return made

    def _operate(self, operation: int, columns: Longs, data: Dataset) -> Floats:
        """Make some columns that all have this operation."""
        old = read_columns(data, self.origins[columns].tolist())
        first = self.starts[columns, None]  # the place of each column's first number
        if operation == RESCALE:
            centre, spread, scale, shift = (self.numbers[first + offset] for offset in range(4))
            with np.errstate(all="ignore"):
                return (old - centre) / spread * scale + shift
        if operation == FILL:
            return np.where(np.isnan(old), self.numbers[first], old)
        if operation == BIN:
            bins = [
                self.numbers_for(j).searchsorted(row) for j, row in zip(columns.tolist(), old, strict=True)
            ]
            return np.where(np.isnan(old), np.nan, bins)
        if operation == INDICATE:
            return np.where(np.isnan(old), np.nan, old == self.numbers[first])
        if operation == LOOK_UP:
            known = ~np.isnan(old)
            old[known] = self.numbers[(first + old)[known].astype(np.intp)]
        return old

    def _schema_for(self, data: Dataset) -> Schema:
        """A copied column keeps the labels that new data has: its own strings, or labels not yet retyped."""
        if data.attributes == self.source.attributes:
            return self.schema
        attributes = list(self.schema.attributes)
        for j in np.flatnonzero(~self.changed).tolist():
            attributes[j] = dataclasses.replace(data.attributes[self.origins[j]], name=attributes[j].name)
        return Schema(tuple(attributes), self.schema.class_index)

    def stripped(self, is_kept: Bools) -> Rewrite:
        numbers = np.where(np.repeat(is_kept, np.diff(self.starts)), self.numbers, 0)
        return dataclasses.replace(self, numbers=numbers)

    def validate(self) -> None:
        super().validate()
        require_shape(self.origins, (len(self.schema.attributes),), "a step's origins")
        require_within(self.origins, NO_ORIGIN, len(self.source.attributes), "a step's origins")
        require_shape(self.operations, self.origins.shape, "a step's operations")
        require_shape(self.starts, (len(self.origins) + 1,), "a step's starts")
        require_shape(self.numbers, (self.starts[-1],), "a step's numbers")
        require_within(self.starts, 0, len(self.numbers) + 1, "a step's starts")
        for j, attribute in enumerate(self.schema.attributes):
            origin = None if self.origins[j] == NO_ORIGIN else self.source.attributes[self.origins[j]]
            safe = _is_safe(self.operations[j], self.numbers_for(j), origin, attribute)
            require(safe, f"a step cannot make {attribute.name}")


@dataclass(frozen=True, eq=False)
class Computed(Rewrite, tag="Computed"):
    """A Rewrite whose new columns, those with no origin, are computed from the attributes `inputs`.

    A subclass adds what it has learned as fields, and writes `compute`.
    """

    inputs: Ints

    def compute(self, inputs: Dataset, progress: Progress) -> ArrayLike:
        """The new columns, indexed [column, position]. They are missing in the outline of a step."""
        return np.nan

    @lazy
    def _sources_of_new_columns(self) -> tuple[int, ...]:
        return tuple(self.inputs.tolist())

    def values(self, data: Dataset, progress: Progress) -> Floats:
        copying, computing = progress.split(2)
        values = super().values(data, copying)
        values[self.origins == NO_ORIGIN] = self.compute(data.select(self.inputs.tolist()), computing)
        return values

    def stripped(self, is_kept: Bools) -> Rewrite:
        if is_kept[self.origins == NO_ORIGIN].any():
            return super().stripped(is_kept)
        plain = Rewrite(self.source, self.schema, self.origins, self.operations, self.numbers, self.starts)
        return plain.stripped(is_kept)

    def validate(self) -> None:
        super().validate()
        require(self.inputs.ndim == 1 and NO_ORIGIN in self.origins, "a step has no column to compute")
        require_within(self.inputs, 0, len(self.source.attributes), "a step's inputs")


def _is_safe(operation: int, numbers: Floats, origin: Attribute | None, made: Attribute) -> bool:
    """Whether the operation has all the numbers that it reads, and gives only codes that have a label."""
    if origin is None:
        return operation == BLANK
    alike = origin.kind == made.kind and origin.labels == made.labels
    if operation == KEEP:
        return alike
    if operation in (RESCALE, INDICATE):
        return made.is_numeric and len(numbers) == (4 if operation == RESCALE else 1)
    if operation == BIN:
        return made.is_nominal and len(made.labels) == len(numbers) + 1
    legal = made.is_numeric or (made.is_nominal and not ((numbers < 0) | (numbers >= len(made.labels))).any())
    if operation == FILL:
        return legal and alike and len(numbers) == 1
    return operation == LOOK_UP and legal and origin.is_nominal and len(numbers) == len(origin.labels)
