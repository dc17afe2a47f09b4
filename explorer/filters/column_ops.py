"""The transform that most steps fit to: each new column is one simple operation on one old column."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from explorer.core.arrays import Bools, Floats, Ints, read_only
from explorer.core.jit.decorator import kernel
from explorer.core.progress import Progress
from explorer.core.stored import require, require_shape, require_within
from explorer.data.dataset import Dataset
from explorer.data.parallel_columns import over_columns
from explorer.data.schema import Attribute, Schema
from explorer.filters.base import NO_ORIGIN, ColumnTransform

KEEP, BLANK, RESCALE, FILL, BIN, INDICATE, LOOK_UP = range(7)
"""The operations. Their numbers: RESCALE has centre, spread, scale and shift; FILL the value; BIN the
cuts; INDICATE the code that gives 1; LOOK_UP a value for each code."""

_FEW_CUTS = 40
"""So many are compared with every value in less time than a binary search takes."""
_STRETCH = 1024
"""Rows that stay in the fastest cache while they are worked on."""


class Column(NamedTuple):
    attribute: Attribute
    origin: int
    operation: int = KEEP
    numbers: Sequence[float] | Floats = ()


@dataclass(frozen=True, eq=False)
class Rewrite(ColumnTransform, tag="Rewrite"):
    operations: Ints
    numbers: Floats
    starts: Ints
    """Where each column's numbers start, and where the last one's end."""

    @classmethod
    def of(cls, source: Schema, columns: Sequence[Column]) -> Self:
        """The class stays the class, if it is there. Otherwise the last attribute takes its place."""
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
        )

    @classmethod
    def keeping(cls, source: Schema, attributes: Sequence[int]) -> Self:
        return cls.of(source, [Column(source.attributes[j], j) for j in attributes])

    @classmethod
    def in_place(
        cls,
        source: Schema,
        chosen: Sequence[int],
        operation: int = KEEP,
        numbers: ArrayLike = (),
        counts: ArrayLike = 0,
        made: Sequence[Attribute] = (),
    ) -> Self:
        """One operation on the `chosen` attributes, ascending, of which each has `counts` of the `numbers`.

        They become the attributes `made`, if those are given.
        """
        attributes = list(source.attributes)
        for j, attribute in zip(chosen, made, strict=False):
            attributes[j] = attribute
        operations, sizes = np.full(len(attributes), KEEP), np.zeros(len(attributes) + 1, np.int32)
        places = np.array(chosen, np.intp)
        operations[places], sizes[places + 1] = operation, counts
        return cls(
            source,
            Schema(tuple(attributes), source.class_index) if made else source,
            read_only(np.arange(len(attributes)), np.int32),
            read_only(operations, np.int32),
            read_only(numbers, np.float64),
            read_only(sizes.cumsum(), np.int32),
        )

    @property
    def touched(self) -> Bools:
        return self.operations != KEEP

    def needs_codes(self, outputs: Iterable[int]) -> set[int]:
        return self.needs([*outputs, *np.flatnonzero(self.touched).tolist()])

    def numbers_of(self, attribute: int) -> Floats:
        return self.numbers[self.starts[attribute] : self.starts[attribute + 1]]

    def apply(self, data: Dataset, progress: Progress) -> Dataset:
        if self._keeps_every_value:
            return data.with_schema(self._schema_for(data))
        return data.with_values(self._schema_for(data), self.values(data, progress))

    def values(self, data: Dataset, progress: Progress) -> Floats:
        made = np.empty((len(self.origins), len(data)))
        plan = self._plan

        def work(columns: slice) -> None:
            _rewrite(data.store.dense(), data.rows, data.is_whole, plan, columns.start, columns.stop, made)

        over_columns(work, len(made), len(data), progress)
        return made

    @functools.cached_property
    def _plan(self) -> _Plan:
        return _Plan(
            read_only(self.origins, np.int32),
            read_only(self.operations, np.int32),
            read_only(self.numbers, np.float64),
            read_only(self.starts, np.int32),
        )

    @functools.cached_property
    def _keeps_every_value(self) -> bool:
        return not self.touched.any() and np.array_equal(self.origins, np.arange(len(self.source.attributes)))

    def _schema_for(self, data: Dataset) -> Schema:
        """New data brings its own strings, and its own form of any attribute that is still to be retyped."""
        if data.attributes == self.source.attributes:
            return self.schema
        attributes = list(self.schema.attributes)
        for j in np.flatnonzero(~self.touched).tolist():
            attributes[j] = dataclasses.replace(data.attributes[self.origins[j]], name=attributes[j].name)
        return Schema(tuple(attributes), self.schema.class_index)

    def validate(self) -> None:
        super().validate()
        require_shape(self.operations, self.origins.shape, "a step's operations")
        require_shape(self.starts, (len(self.origins) + 1,), "a step's starts")
        require_shape(self.numbers, (self.starts[-1],), "a step's numbers")
        require_within(self.starts, 0, len(self.numbers) + 1, "a step's starts")
        for j, attribute in enumerate(self.schema.attributes):
            origin = None if self.origins[j] == NO_ORIGIN else self.source.attributes[self.origins[j]]
            safe = _is_safe(self.operations[j], self.numbers_of(j), origin, attribute)
            require(safe, f"a step cannot make {attribute.name}")


def kept_columns(source: Schema) -> list[Column]:
    return [Column(attribute, j) for j, attribute in enumerate(source.attributes)]


def _is_safe(operation: int, numbers: Floats, origin: Attribute | None, made: Attribute) -> bool:
    """Whether the operation reads only the numbers that it has, and gives only codes that have a label."""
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


class _Plan(NamedTuple):
    origins: Ints
    operations: Ints
    numbers: Floats
    starts: Ints


@kernel
def _rewrite(
    values: Floats, rows: Ints, is_whole: bool, plan: _Plan, first: int, end: int, made: Floats
) -> None:
    gathered = np.empty(_STRETCH)
    for start in range(0, len(rows), _STRETCH):
        some = rows[start : start + _STRETCH]
        for j in range(first, end):
            stored = values[max(plan.origins[j], 0)]
            if not is_whole:
                for i in range(len(some)):
                    gathered[i] = stored[np.uint32(some[i])]
            old = stored[start : start + _STRETCH] if is_whole else gathered[: len(some)]
            numbers = plan.numbers[plan.starts[j] : plan.starts[j + 1]]
            _operate(plan.operations[j], numbers, old, made[j, start : start + _STRETCH])


@kernel
def _operate(operation: int, numbers: Floats, old: Floats, new: Floats) -> None:
    if operation == RESCALE:
        centre, spread, scale, shift = numbers[0], numbers[1], numbers[2], numbers[3]
        for i in range(len(old)):
            new[i] = (old[i] - centre) / spread * scale + shift
    elif operation == FILL:
        filling = numbers[0]
        for i in range(len(old)):
            new[i] = filling if np.isnan(old[i]) else old[i]
    elif operation == BIN:
        bins_of(old, numbers, new)
    elif operation == INDICATE:
        code = numbers[0]
        for i in range(len(old)):
            new[i] = np.nan if np.isnan(old[i]) else np.float64(old[i] == code)
    elif operation == LOOK_UP:
        for i in range(len(old)):
            new[i] = np.nan if np.isnan(old[i]) else numbers[int(old[i])]
    else:
        for i in range(len(old)):
            new[i] = old[i] if operation == KEEP else np.nan


@kernel
def bins_of(values: Floats, cuts: Floats, bins: Floats) -> None:
    """How many cuts lie below each value: one that equals a cut goes to the lower bin."""
    for i in range(len(values)):
        bins[i] = np.nan if np.isnan(values[i]) else 0.0
    if len(cuts) <= _FEW_CUTS:
        for cut in cuts:
            for i in range(len(values)):
                bins[i] += 1.0 if cut < values[i] else 0.0
        return
    for i in range(len(values)):
        below, left = 0, len(cuts) + 1
        while left > 1:
            half = left >> 1
            below += half * (cuts[np.uint32(below + half - 1)] < values[i])  # no branch to mispredict
            left -= half
        bins[i] += below
