"""The table that a reader of a sparse file returns. It is dense unless sparse storage pays."""

from collections.abc import Sequence
from typing import Any, cast

import numpy as np

from explorer.core.arrays import Floats
from explorer.data.schema import Attribute
from explorer.data.sparse import Sparse, sparse_pays, stacked, with_lines
from explorer.formats import limits
from explorer.formats.table import Table, keep_columns


def sparse_table(attributes: list[Attribute], matrix: Any, weights: Floats | None = None) -> Table:
    """`matrix` is a SciPy sparse array, indexed [attribute, row]. The table may change it."""
    cells = matrix.shape[0] * matrix.shape[1]
    if cells <= limits.MAX_CELLS and not sparse_pays(cells, matrix.nnz):
        return Table(attributes, matrix.astype(np.float64, copy=False).toarray(order="C"), weights)
    return Table(attributes, cast(Floats, SparseValues(matrix)), weights)


class SparseValues:
    """Stands in for a table's array. Whole columns can be read and replaced, as the import options do."""

    def __init__(self, matrix: Any) -> None:
        self._matrix: Sparse = stacked([matrix], matrix.shape[1])
        self._matrix.sum_duplicates()
        self._replaced: dict[int, Sparse] = {}
        self.shape: tuple[int, int] = matrix.shape

    def __getitem__(self, where: int | tuple[slice, slice]) -> Floats:
        if isinstance(where, tuple):
            return self.matrix()[where].toarray()
        return (self._replaced[where] if where in self._replaced else self._matrix[[where]]).toarray()[0]

    def __setitem__(self, place: int, column: Floats) -> None:
        self._replaced[place] = stacked([column[None]], len(column))

    def stored(self, place: int) -> Floats:
        """The values of a column that are stored. They can be changed in place."""
        if place in self._replaced:
            return self._replaced[place].data
        return self._matrix.data[self._matrix.indptr[place] : self._matrix.indptr[place + 1]]

    def abridged(self, place: int) -> Floats:
        """The column with at most two of its zeros, which is enough to show that values repeat."""
        stored = self.stored(place)
        return self[place] if len(stored) + 2 >= self.shape[1] else np.concatenate([(0.0, 0.0), stored])

    def matrix(self) -> Sparse:
        """Indexed [attribute, row]."""
        if self._replaced:
            lines = stacked(list(self._replaced.values()), self.shape[1])
            self._matrix, self._replaced = with_lines(self._matrix, np.array(list(self._replaced)), lines), {}
        return self._matrix


def keep_sparse_columns(table: Table, places: Sequence[int]) -> None:
    """`keep_columns` for a table of SparseValues."""
    if len(places) < len(table.attributes):
        matrix = cast(SparseValues, table.values).matrix()
        table.values = np.empty((len(table.attributes), 0))
        keep_columns(table, places)
        table.values = cast(Floats, SparseValues(matrix[list(places)]))
