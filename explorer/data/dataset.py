"""An immutable table of rows. Threads need no locks, and every row traces back to where it was read."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from explorer.core.arrays import Floats, Ints, read_only
from explorer.core.lazy import lazy
from explorer.core.progress import Progress
from explorer.data.fold_keys import FoldKeys
from explorer.data.schema import Attribute, Schema
from explorer.data.sparse import is_sparse, sparse_columns, stacked, with_lines
from explorer.data.store import DenseStore, SparseStore, Store, require_dense_size
from explorer.data.whole_classes import as_nominal_class

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """Some rows of a Store, in some order, with their weights. Missing values are NaN.

    A *position* counts the rows of this dataset, and `rows[position]` is that row's place in the store.
    `column` and `values` gather a copy in the order of positions. Kernels can read the store with no copy.
    """

    schema: Schema
    store: Store
    rows: Ints
    weights: Floats
    name: str = ""
    is_whole: bool = False
    """Whether `rows` is the whole store in its own order."""
    fold_keys: FoldKeys | None = None
    """The groups or the times that every fold drawn from these rows must respect."""

    @classmethod
    def build(
        cls,
        schema: Schema,
        values: ArrayLike,
        weights: ArrayLike | None = None,
        row_ids: ArrayLike | None = None,
        name: str = "",
    ) -> Dataset:
        """From values indexed [attribute, row]: an array, or a SciPy sparse array.

        An array is not copied, and must not change afterwards.
        """
        shape = np.shape(values)
        if len(shape) != 2 or shape[0] != len(schema.attributes):
            raise ValueError(f"values of shape {shape} for {len(schema.attributes)} attributes")
        rows = read_only(np.arange(shape[1], dtype=np.int32), np.int32)
        row_weights = read_only(np.ones(len(rows)) if weights is None else weights, np.float64)
        kind_of_store = SparseStore if is_sparse(values) else DenseStore
        store = kind_of_store(values, rows if row_ids is None else row_ids)
        return cls(schema, store, rows, row_weights, name, True)

    def __len__(self) -> int:
        return len(self.rows)

    def __repr__(self) -> str:
        return f"<Dataset {self.name!r}: {len(self)} rows, {len(self.attributes)} attributes>"

    @property
    def attributes(self) -> tuple[Attribute, ...]:
        return self.schema.attributes

    @property
    def row_ids(self) -> Ints:
        """Each row's place, from 0, in the data as it was read. Filters and samples keep it."""
        return self.store.row_ids if self.is_whole else read_only(self.store.row_ids[self.rows], np.int32)

    @property
    def values(self) -> Floats:
        """Indexed [attribute, position]. A copy, unless the dataset is whole."""
        return self.store.dense() if self.is_whole else self.block(range(len(self.attributes)))

    def block(self, attributes: Sequence[int] | Ints) -> Floats:
        """Some attributes, indexed [attribute, position]. Raises UnsuitableData if they are too many."""
        if self.is_whole:
            return self.store.block(attributes)
        if self.store.is_sparse:
            require_dense_size(len(attributes), len(self))
            return read_only(sparse_columns(self, attributes).toarray(), np.float64)
        return read_only(self.store.block(attributes).take(self.rows, axis=1), np.float64)

    def column(self, attribute: int) -> Floats:
        whole = self.store.column(attribute)
        return whole if self.is_whole else read_only(whole.take(self.rows), np.float64)

    @lazy
    def target(self) -> Floats:
        """The class column."""
        return self.column(self.schema.chosen_class)

    @lazy
    def classes(self) -> Ints:
        """The nominal class as integers, -1 where missing."""
        whole = self.store.codes(self.schema.chosen_class)
        return whole if self.is_whole else read_only(whole.take(self.rows), np.int32)

    def class_weights(self) -> Floats:
        """The weight of each declared class."""
        known = self.with_known_class()
        return np.asarray(np.bincount(known.classes, known.weights, self.schema.class_count), np.float64)

    def order(self, attribute: int) -> Ints:
        """Positions by ascending value, missing last. Equal values stay in the order of their positions."""
        return self.orders([attribute])[0]

    def orders(self, attributes: Sequence[int]) -> Ints:
        """The `order` of several attributes, indexed [attribute, place]."""
        index = self.store.sort_index(attributes, Progress())
        ranks = np.array([index.ranks[j].take(self.rows) for j in attributes], np.int64)
        keys = np.sort(ranks << 32 | np.arange(len(self)))  # several times faster than argsort
        return read_only(keys & 0xFFFFFFFF, np.int32)

    def take(self, positions: ArrayLike | slice) -> Dataset:
        """These positions (or a mask or slice of them), sharing the store."""
        if isinstance(positions, slice):
            rows, weights = self.rows[positions], self.weights[positions]
        else:
            chosen = np.asarray(positions)
            if chosen.dtype.kind == "b" or not chosen.size:
                chosen = chosen.nonzero()[0]
            rows, weights = self.rows.take(chosen), self.weights.take(chosen)
        rows, weights = read_only(rows, np.int32), read_only(weights, np.float64)
        return Dataset(self.schema, self.store, rows, weights, self.name, False, self.fold_keys)

    def with_known_class(self) -> Dataset:
        known = self._with_known_class if self.store.has_missing(self.schema.chosen_class) else None
        return self if known is None else known

    @lazy
    def _with_known_class(self) -> Dataset | None:
        """None stands for this dataset. If it referred to itself, its memory would be freed too late."""
        missing = np.isnan(self.target)
        return self.take(~missing) if missing.any() else None

    def with_weights(self, weights: ArrayLike) -> Dataset:
        return replace(self, weights=read_only(weights, np.float64))

    def with_fold_keys(self, fold_keys: FoldKeys | None) -> Dataset:
        return self if fold_keys is self.fold_keys else replace(self, fold_keys=fold_keys)

    def with_schema(self, schema: Schema) -> Dataset:
        """The same values under other names or another class."""
        return replace(self, schema=schema)

    def with_class(self, which: int | str | None) -> Dataset:
        """A class of a few whole numbers becomes nominal, unless the file or the user made it numeric."""
        chosen = self.with_schema(self.schema.with_class(which))
        index = chosen.schema.class_index
        if index is None or not self.schema.may_hold_classes(index):
            return chosen
        found = as_nominal_class(self.attributes[index], self.column(index))
        return chosen.with_column(index, *found) if found else chosen

    def with_column(self, index: int, attribute: Attribute, column: Floats) -> Dataset:
        """A dense copy with another attribute, and its values, in this place."""
        attributes, values = list(self.attributes), np.array(self.values)
        attributes[index], values[index] = attribute, column
        return self.with_values(replace(self.schema, attributes=tuple(attributes)), values)

    def with_values(self, schema: Schema, values: ArrayLike) -> Dataset:
        """The same rows, weights and ids with other columns."""
        return Dataset.build(schema, values, self.weights, self.row_ids, self.name).with_fold_keys(
            self.fold_keys
        )

    def with_columns(self, schema: Schema, columns: Mapping[int, Floats]) -> Dataset:
        """A copy in which some attributes have other values. A sparse table stays sparse."""
        if self.store.is_sparse:
            lines = stacked([column[None] for column in columns.values()], len(self))
            matrix = sparse_columns(self, range(len(self.attributes)))
            return self.with_values(schema, with_lines(matrix, np.array(list(columns), np.intp), lines))
        values = np.empty((len(self.attributes), len(self)))
        for j in range(len(values)):
            values[j] = columns[j] if j in columns else self.column(j)
        return self.with_values(schema, values)

    def select(self, attributes: Sequence[int]) -> Dataset:
        """Only these attributes, in this order. The class stays the class if it is among them."""
        chosen = list(attributes)
        class_index = chosen.index(self.schema.class_index) if self.schema.class_index in chosen else None
        schema = Schema(tuple(self.attributes[a] for a in chosen), class_index)
        if self.store.is_sparse:
            return self.with_values(schema, sparse_columns(self, chosen))
        values = np.empty((len(chosen), len(self)))
        for place, attribute in enumerate(chosen):
            values[place] = self.column(attribute)
        return self.with_values(schema, values)

    def to_pandas(self) -> pd.DataFrame:
        """Labels as labels, dates as timestamps, times as time differences, missing as NA."""
        import pandas as pd

        require_dense_size(len(self.attributes), len(self))

        def series(attribute: Attribute, column: Floats) -> Any:
            if attribute.kind == "numeric":
                return column
            if attribute.kind == "date":
                return np.rint(column).astype("timedelta64[ms]" if attribute.is_time else "datetime64[ms]")
            codes = np.nan_to_num(column, nan=-1).astype(np.int32)
            labelled = pd.Categorical.from_codes(codes, pd.Index(attribute.labels, dtype="str"))
            return labelled if attribute.is_nominal else labelled.astype("str")

        return pd.DataFrame({a.name: series(a, self.column(j)) for j, a in enumerate(self.attributes)})
