"""The transforms that most steps are fitted to.

In a `Rewrite`, each new column is one simple operation on one old column, which is its *origin*.
A `Computed` transform also has columns that are computed from several old columns.
"""

from __future__ import annotations

import dataclasses
import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from explorer.core.arrays import Bools, Floats, Ints, Longs, read_only
from explorer.core.lazy import lazy
from explorer.core.progress import Progress
from explorer.core.stored import require, require_shape, require_within
from explorer.core.system.threads import blocks
from explorer.data import sparse
from explorer.data.dataset import Dataset
from explorer.data.parallel_columns import over_columns
from explorer.data.schema import Attribute, Schema
from explorer.data.sparse import Sparse
from explorer.data.store import SparseStore
from explorer.filters.base import ColumnTransform, require_size_within_limit, require_stored_within_limit

# The operations, and the numbers that each one takes. Saved files hold these codes.
KEEP = 0  # none: the column is copied
BLANK = 1  # none: the column has no origin, and is missing unless a subclass computes it
RESCALE = 2  # the centre, spread, scale and shift
FILL = 3  # the value that replaces a missing one
BIN = 4  # the cut points, ascending; a value that equals one goes to the lower bin
INDICATE = 5  # the code that gives 1; all others give 0
LOOK_UP = 6  # a new value for each code

NO_ORIGIN = -1

_MANY_INDICATORS = 8
_VALUES_AT_ONCE = 1 << 18
_REMEDY = "select fewer attributes first. Sparse data stays small only through steps that leave 0 as 0"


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
    if data.store.is_sparse:
        return data.block(list(attributes)).copy()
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

    def values(self, data: Dataset, progress: Progress) -> Floats | Sparse:
        """The new columns, indexed [attribute, position]. They are sparse if that pays."""
        return self._columns(np.arange(len(self.origins)), data, progress)

    def _columns(self, columns: Longs, data: Dataset, progress: Progress) -> Floats | Sparse:
        cells = len(columns) * len(data)
        if cells >= sparse.FEWEST_CELLS and sparse.sparse_pays(cells, stored := self._stored(columns, data)):
            require_stored_within_limit(stored)
            return self._sparse_columns(columns, data, progress)
        if data.store.is_sparse or len(columns) > len(data.attributes):
            require_size_within_limit("A step", len(data), len(columns), _REMEDY)
        made = np.empty((len(columns), len(data)))

        def work(some: slice) -> None:
            operations = self.operations[columns[some]]
            for operation in set(operations.tolist()):
                places = some.start + np.flatnonzero(operations == operation)
                if operation == BLANK:
                    made[places] = np.nan
                else:
                    old = read_columns(data, self.origins[columns[places]].tolist())
                    made[places] = self._operate(operation, columns[places], old)

        over_columns(work, len(made), len(data), progress)
        return made

    def _operate(self, operation: int, columns: Longs, old: Floats) -> Floats:
        """Make some columns that all have this operation. `old` has a line for each, and may be changed."""
        first = self.starts[columns, None]  # the place of each column's first number
        if operation == RESCALE:
            centre, spread, scale, shift = (self.numbers[first + offset] for offset in range(4))
            with np.errstate(all="ignore"):
                return (old - centre) / spread * scale + shift
        if operation == FILL:
            return np.where(np.isnan(old), self.numbers[first], old)
        if operation == BIN:
            bins = np.empty(old.shape)
            runs = np.flatnonzero(np.diff(columns, prepend=-1, append=-1)).tolist()  # of lines of one column
            for start, end in itertools.pairwise(runs):
                bins[start:end] = self.numbers_for(columns[start]).searchsorted(old[start:end])
            return np.where(np.isnan(old), np.nan, bins)
        if operation == INDICATE:
            return np.where(np.isnan(old), np.nan, old == self.numbers[first])
        if operation == LOOK_UP:
            known = ~np.isnan(old)
            old[known] = self.numbers[(first + old)[known].astype(np.intp)]
        return old

    @lazy
    def _keeps_zeros(self) -> Bools:
        """For each column, whether it is 0 wherever its origin is."""
        keeps = np.zeros(len(self.origins), bool)
        for operation in set(self.operations.tolist()) - {BLANK}:
            columns = np.flatnonzero(self.operations == operation)
            if operation == LOOK_UP:
                columns = columns[np.diff(self.starts)[columns] > 0]  # an attribute may have no labels
            keeps[columns] = self._operate(operation, columns, np.zeros((len(columns), 1)))[:, 0] == 0
        return keeps

    @lazy
    def _is_one_of_many(self) -> Bools:
        """For each column, whether it is one of many indicators of one attribute."""
        indicates = self.operations == INDICATE
        counts = np.bincount(self.origins[indicates], minlength=len(self.source.attributes))
        return indicates & (counts[self.origins] >= _MANY_INDICATORS)

    def _stored(self, columns: Longs, data: Dataset) -> float:
        """About how many values of these columns are not 0."""
        origins, is_one_of_many = self.origins[columns], self._is_one_of_many[columns]
        shares = np.ones(len(columns))
        if isinstance(data.store, SparseStore):
            of_origins = sparse.line_lengths(data.store.matrix)[origins] / data.store.shape[1]
            shares = np.where(self._keeps_zeros[columns], of_origins, 1)
        stored = float(shares[~is_one_of_many].sum() * len(data))
        for origin, count in zip(*np.unique(origins[is_one_of_many], return_counts=True), strict=True):
            stored += len(data) + count * np.count_nonzero(np.isnan(data.column(origin)))
        return stored

    def _sparse_columns(self, columns: Longs, data: Dataset, progress: Progress) -> Sparse:
        is_one_of_many = self._is_one_of_many[columns]
        stays_sparse = self._keeps_zeros[columns] & ~is_one_of_many
        places = [np.flatnonzero(stays_sparse)]
        parts = [self._from_stored_values(columns[stays_sparse], data, progress)]
        for origin in np.unique(self.origins[columns[is_one_of_many]]).tolist():
            progress.check()
            places.append(np.flatnonzero(is_one_of_many & (self.origins[columns] == origin)))
            parts.append(_indicators(data.column(origin), self.numbers[self.starts[columns[places[-1]]]]))
        places.append(np.flatnonzero(~stays_sparse & ~is_one_of_many))
        parts.append(self._columns(columns[places[-1]], data, progress))
        return sparse.stacked(parts, len(data), places)

    def _from_stored_values(self, columns: Longs, data: Dataset, progress: Progress) -> Sparse:
        """Make columns that keep zeros. Each stored value is treated as a column of one row."""
        old = sparse.sparse_columns(data, self.origins[columns])
        old.sort_indices()  # as a store wants them. Only a copy can be out of order
        if not self.changed[columns].any():
            return old
        values, of_values = old.data.copy(), sparse.each_entry(old, columns.astype(np.int32))
        for some in blocks(len(values), _VALUES_AT_ONCE):
            progress.check()
            operations = self.operations[of_values[some]]
            for operation in np.flatnonzero(np.bincount(operations)).tolist():
                chosen = some.start + np.flatnonzero(operations == operation)
                values[chosen] = self._operate(operation, of_values[chosen], values[chosen, None])[:, 0]
        is_same = np.array_equal(values, old.data)
        return old if is_same else sparse.with_entries(old, values)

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

    def compute(self, inputs: Dataset, progress: Progress) -> ArrayLike | Sparse:
        """The new columns, dense or sparse, indexed [column, position]. In a step's outline, missing."""
        return np.nan

    @lazy
    def _sources_of_new_columns(self) -> tuple[int, ...]:
        return tuple(self.inputs.tolist())

    def values(self, data: Dataset, progress: Progress) -> Floats | Sparse:
        computing, copying = progress.split(2)
        computed: Any = self.compute(data.select(self.inputs.tolist()), computing)
        is_new = self.origins == NO_ORIGIN
        if not (sparse.is_read_sparsely(data, len(is_new)) or sparse.is_sparse(computed)):
            values = super().values(data, copying)
            if not sparse.is_sparse(values):
                values[is_new] = computed
                return values
        old, new = np.flatnonzero(~is_new), np.flatnonzero(is_new)
        if not sparse.is_sparse(computed):
            computed = np.broadcast_to(computed, (len(new), len(data)))
        return sparse.stacked([self._columns(old, data, copying), computed], len(data), [old, new])

    def stripped(self, is_kept: Bools) -> Rewrite:
        if is_kept[self.origins == NO_ORIGIN].any():
            return super().stripped(is_kept)
        plain = Rewrite(self.source, self.schema, self.origins, self.operations, self.numbers, self.starts)
        return plain.stripped(is_kept)

    def validate(self) -> None:
        super().validate()
        require(self.inputs.ndim == 1 and NO_ORIGIN in self.origins, "a step has no column to compute")
        require_within(self.inputs, 0, len(self.source.attributes), "a step's inputs")


def _indicators(column: Floats, codes: Floats) -> Sparse:
    """For each code, a line that is 1 where the column has that code, and missing where the column is."""
    is_missing = np.isnan(column)
    known, missing = np.flatnonzero(~is_missing), np.flatnonzero(is_missing)
    distinct, lines = np.unique(np.append(codes, column[known]), return_inverse=True)
    ones = sparse.from_entries(lines[len(codes) :], known, np.ones(len(known)), (len(distinct), len(column)))
    gaps = np.repeat(np.arange(len(codes)), len(missing)), np.tile(missing, len(codes))
    shape = len(codes), len(column)
    return ones[lines[: len(codes)]] + sparse.from_entries(*gaps, np.full(len(gaps[0]), np.nan), shape)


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
