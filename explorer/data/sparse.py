"""Reading and making tables that keep only the values that are not 0. A missing value is kept as NaN.

The matrices are SciPy's compressed sparse rows. SciPy is imported on first use, as it is slow to load.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from explorer.core.arrays import Floats, Ints, Longs
from explorer.core.lazy import lazy
from explorer.core.progress import Progress
from explorer.core.stored import Stored, require, require_shape, require_within
from explorer.core.system.threads import blocks
from explorer.data.parallel_columns import over_columns
from explorer.data.schema import Attribute
from explorer.data.store import SparseStore

if TYPE_CHECKING:
    from explorer.data.dataset import Dataset

Result = TypeVar("Result")
Sparse = Any
"""A `scipy.sparse.csr_array` of float64. Those that are read from a dataset may share its memory."""

FEWEST_CELLS = 1 << 20
"""A smaller table is always dense."""
_LARGE_CELLS = 1 << 26
_CELLS_AT_ONCE = 1 << 20


def is_sparse(matrix: object) -> bool:
    return hasattr(matrix, "tocsr")


def sparse_pays(cells: int, stored: float) -> bool:
    """Whether a table is better kept sparse. Dense arithmetic is faster, until memory matters more."""
    return cells >= FEWEST_CELLS and stored * (3 if cells >= _LARGE_CELLS else 16) <= cells


def is_read_sparsely(data: Dataset, attribute_count: int) -> bool:
    """Whether to read only the stored values of so many attributes. A small part is simply made dense."""
    return data.store.is_sparse and attribute_count * len(data) >= FEWEST_CELLS


def stored_as_pays(data: Dataset) -> Dataset:
    """The data in the storage that suits its values. What follows then does not depend on how it was kept."""
    everything, cells = range(len(data.attributes)), len(data.attributes) * len(data)
    pays = cells >= FEWEST_CELLS and sparse_pays(cells, _count_stored(data, cells // 3))
    if pays == data.store.is_sparse:
        return data
    return data.with_values(data.schema, sparse_columns(data, everything) if pays else data.values)


def _count_stored(data: Dataset, enough: int) -> int:
    """The number of values that are not 0. Counting may stop once it is above `enough`."""
    if isinstance(data.store, SparseStore):
        return int(data.store.row_lengths.take(data.rows).sum())
    total = 0
    for some in blocks(len(data.attributes), max(_CELLS_AT_ONCE // data.store.shape[1], 1)):
        is_stored = data.store.block(range(some.start, some.stop)) != 0
        total += int(is_stored.sum(axis=0, dtype=np.int32).take(data.rows).sum())
        if total > enough:
            break
    return total


def sparse_columns(data: Dataset, attributes: Sequence[int] | Ints) -> Sparse:
    """Some attributes of any dataset, indexed [attribute, position]. A line's entries are in any order."""
    if isinstance(data.store, SparseStore):
        lines = data.store.lines(attributes)
        return lines if data.is_whole else lines[:, data.rows]
    pieces = blocks(len(attributes), max(_CELLS_AT_ONCE // max(data.store.shape[1], 1), 1))
    return stacked([data.store.block(attributes[some]).take(data.rows, axis=1) for some in pieces], len(data))


def sparse_rows(data: Dataset, attributes: Sequence[int] | Ints) -> Sparse:
    """Some attributes of any dataset, indexed [position, attribute]."""
    return sparse_columns(data, attributes).T.tocsr()


def over_sparse_columns(
    work: Callable[[slice, Sparse], Result],
    data: Dataset,
    attributes: Sequence[int] | Ints,
    progress: Progress,
) -> list[Result]:
    """`work` of each of some slices that cover the attributes, and of their `sparse_columns`."""

    def work_on_piece(some: slice) -> Result:
        return work(some, sparse_columns(data, attributes[some]))

    return over_columns(work_on_piece, len(attributes), data.store.column_size, progress)


def from_entries(lines: ArrayLike, places: ArrayLike, values: ArrayLike, shape: tuple[int, int]) -> Sparse:
    """The matrix that has each of the values in its line, at its place."""
    from scipy import sparse

    where = np.asarray(lines, np.int32), np.asarray(places, np.int32)
    return sparse.csr_array((np.asarray(values, np.float64), where), shape)


def with_entries(matrix: Sparse, values: Floats) -> Sparse:
    """The matrix with other values in the places of its stored ones."""
    return type(matrix)((values, matrix.indices, matrix.indptr), matrix.shape)


def stacked(parts: Sequence[Sparse | Floats], length: int, places: Sequence[Longs] = ()) -> Sparse:
    """The lines of dense or sparse matrices, one after another, or else each part's lines at its `places`."""
    from scipy import sparse

    filled = [sparse.csr_array(part, dtype=np.float64) for part in parts if part.shape[0]]
    if not filled:
        return sparse.csr_array((0, length))
    whole = filled[0] if len(filled) == 1 else sparse.vstack(filled, "csr")
    wanted = np.concatenate([np.empty(0, np.intp), *places])
    return whole if (np.diff(wanted) > 0).all() else whole[np.argsort(wanted)]


def with_lines(matrix: Sparse, places: Longs, lines: Sparse | Floats) -> Sparse:
    """The matrix with other lines at these places."""
    if not len(places):
        return matrix
    others = np.setdiff1d(np.arange(matrix.shape[0]), places)
    return stacked([matrix[others], lines], matrix.shape[1], [others, places])


def line_lengths(matrix: Sparse) -> Ints:
    """The number of stored values in each line."""
    return np.diff(matrix.indptr)


def each_entry(matrix: Sparse, of_lines: Any) -> Any:
    """For each stored value, the item of its line."""
    return np.repeat(of_lines, line_lengths(matrix), axis=0)


def reduce_lines(operation: np.ufunc, matrix: Sparse, of_entries: Any, empty: float = 0.0) -> Floats:
    """For each line, the sum, minimum or the like of one number for each of its stored values."""
    found, is_filled = np.full(matrix.shape[0], empty), line_lengths(matrix) > 0
    found[is_filled] = operation.reduceat(of_entries, matrix.indptr[:-1][is_filled], dtype=np.float64)
    return found


@dataclass(frozen=True, eq=False)
class SparseMatrix(Stored, tag="SparseMatrix"):
    """A sparse matrix in the form in which it is saved."""

    starts: Longs
    """Line i has the entries from `starts[i]` to `starts[i + 1]`."""
    places: Ints
    values: Floats
    length: int

    @classmethod
    def of(cls, matrix: Sparse) -> SparseMatrix:
        matrix = matrix if matrix.has_sorted_indices else matrix.sorted_indices()
        places = matrix.indices.astype(np.int32, copy=False)
        return cls(matrix.indptr.astype(np.int64), places, matrix.data, int(matrix.shape[1]))

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.starts) - 1, self.length

    @lazy
    def matrix(self) -> Sparse:
        from scipy import sparse

        return sparse.csr_array((self.values, self.places, self.starts.astype(np.int32)), self.shape)

    def line(self, index: int) -> Floats:
        """The stored values of one line."""
        return self.values[self.starts[index] : self.starts[index + 1]]

    def validate(self) -> None:
        size = self.values.size
        require(
            self.starts.ndim == 1 and self.starts.size and self.length >= 0, "a sparse table has no shape"
        )
        for array in (self.places, self.values):
            require_shape(array, (size,), "a sparse table")
        require_within(self.starts, 0, size + 1, "a sparse table's starts")
        require_within(self.places, 0, self.length, "a sparse table's places")
        covers = self.starts[0] == 0 and self.starts[-1] == size and (np.diff(self.starts) >= 0).all()
        require(covers and self.matrix.has_canonical_format, "a sparse table is out of order")


def require_labels(values: Floats | SparseMatrix, line: int, attribute: Attribute, what: str) -> None:
    """Check that a line of saved values holds only missing values and the codes of the attribute's labels."""
    stored = values.line(line) if isinstance(values, SparseMatrix) else values[line]
    codes = stored[~np.isnan(stored)]
    require_within(codes, 0, len(attribute.labels), what)
    require(attribute.labels or len(stored) == values.shape[1], f"{what} has a value but no labels")
    require((codes == np.floor(codes)).all(), f"{what} holds part of a label")
