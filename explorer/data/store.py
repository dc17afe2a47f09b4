"""The columns that a dataset shares with all the folds and samples taken from it. They may be sparse."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Sequence
from typing import Any, ClassVar, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from explorer.core.arrays import Floats, Ints, Longs, read_only
from explorer.core.errors import UnsuitableData
from explorer.core.jit.tables import SparseValues, Values
from explorer.core.progress import Progress
from explorer.data.sort_index import SortIndex

Derived = TypeVar("Derived")

MOST_DENSE_VALUES = 1 << 29
"""The largest dense table that is made from a sparse one: 4 GB."""
_VALUES_FOR_A_COLUMN = 50
"""Even an empty column takes about as long as so many values."""


class Store(ABC):
    """Learners read values through `column` and `block`, or `dense` if they need the whole table at once."""

    is_sparse: ClassVar[bool] = False
    """If so, `data.sparse` reads it much faster."""

    def __init__(self, attribute_count: int, row_ids: ArrayLike) -> None:
        self.row_ids: Ints = read_only(row_ids, np.int32)
        self.shape = attribute_count, len(self.row_ids)
        self._derived: dict[Hashable, Any] = {}
        self._locks: dict[Hashable, threading.Lock] = {}

    @abstractmethod
    def block(self, attributes: Sequence[int] | Ints) -> Floats:
        """The values of some attributes, indexed [attribute, row]."""

    @abstractmethod
    def dense(self) -> Floats:
        """All the values, indexed [attribute, row]. Raises UnsuitableData if they would not fit in memory."""

    @abstractmethod
    def column(self, attribute: int) -> Floats: ...

    def table(self) -> Values:
        """All the values as they are kept, for kernels that read them with `value_at`."""
        return self.dense()

    @property
    def column_size(self) -> int:
        """About how many values a column keeps, which is the work of reading one."""
        return self.shape[1]

    def derived(self, key: Hashable, compute: Callable[[], Derived]) -> Derived:
        """Something that follows from the values alone. It is computed once, for all folds and tweaks."""
        if key not in self._derived:
            with self._locks.setdefault(key, threading.Lock()):
                if key not in self._derived:
                    self._derived[key] = compute()
        return self._derived[key]

    def codes(self, attribute: int) -> Ints:
        """A nominal column as integers, -1 where missing."""
        return self.derived(
            ("codes", attribute), lambda: read_only(np.fmax(self.column(attribute), -1), np.int32)
        )

    def has_missing(self, attribute: int) -> bool:
        return self.derived(("missing", attribute), lambda: bool(np.isnan(self.column(attribute)).any()))

    def sort_index(self, attributes: Sequence[int] | Ints, progress: Progress) -> SortIndex:
        """The table's one index, in which at least these attributes are sorted."""
        index = self.derived("sort index", lambda: SortIndex(*require_dense_size(*self.shape)))
        index.sort(attributes, self.block, progress)
        return index


class DenseStore(Store):
    def __init__(self, values: ArrayLike, row_ids: ArrayLike) -> None:
        """`values` is indexed [attribute, row]. It is not copied, and must not change afterwards."""
        self._values: Floats = read_only(values, np.float64)
        super().__init__(len(self._values), row_ids)

    def __reduce__(self) -> tuple[Any, ...]:
        return DenseStore, (self._values, self.row_ids)

    def column(self, attribute: int) -> Floats:
        return self._values[attribute]

    def block(self, attributes: Sequence[int] | Ints) -> Floats:
        chosen = np.asarray(attributes, np.intp)
        if _are_neighbours(chosen):
            return self._values[chosen[0] : chosen[-1] + 1]
        return read_only(self._values[chosen], np.float64)

    def dense(self) -> Floats:
        return self._values


class SparseStore(Store):
    """Keeps only the values that are not 0. A missing value is kept as NaN."""

    is_sparse = True

    def __init__(self, matrix: Any, row_ids: ArrayLike) -> None:
        """`matrix` is a SciPy sparse array, indexed [attribute, row]. It must not change afterwards."""
        from scipy import sparse

        self.matrix = sparse.csr_array(matrix, dtype=np.float64)
        if not (self.matrix.has_canonical_format and self.matrix.data.all()):
            self.matrix = self.matrix.copy()  # the caller's matrix must not be rearranged
            self.matrix.sum_duplicates()
            self.matrix.eliminate_zeros()
        super().__init__(matrix.shape[0], row_ids)

    def __reduce__(self) -> tuple[Any, ...]:
        return SparseStore, (self.matrix, self.row_ids)

    @property
    def column_size(self) -> int:
        return int(self.matrix.nnz) // max(self.shape[0], 1) + _VALUES_FOR_A_COLUMN

    @property
    def row_lengths(self) -> Longs:
        """The number of stored values in each row."""
        return self.derived("row lengths", lambda: np.bincount(self.matrix.indices, minlength=self.shape[1]))

    def lines(self, attributes: Sequence[int] | Ints) -> Any:
        """Some attributes as a sparse matrix, indexed [attribute, row]."""
        chosen = np.asarray(attributes, np.intp)
        if not _are_neighbours(chosen):
            return self.matrix[chosen]
        starts = self.matrix.indptr[chosen[0] : chosen[-1] + 2]
        entries = slice(starts[0], starts[-1])
        arrays = self.matrix.data[entries], self.matrix.indices[entries], starts - starts[0]
        return type(self.matrix)(arrays, (len(chosen), self.shape[1]))

    def column(self, attribute: int) -> Floats:
        line = range(self.shape[0])[attribute]
        entries, column = slice(*self.matrix.indptr[line : line + 2]), np.zeros(self.shape[1])
        column[self.matrix.indices[entries]] = self.matrix.data[entries]
        return read_only(column, np.float64)

    def block(self, attributes: Sequence[int] | Ints) -> Floats:
        require_dense_size(len(attributes), self.shape[1])
        return read_only(self.lines(attributes).toarray(), np.float64)

    def dense(self) -> Floats:
        return self.derived("dense", lambda: self.block(range(self.shape[0])))

    def table(self) -> SparseValues:
        arrays = (
            (self.matrix.indptr, np.int64),
            (self.matrix.indices, np.int32),
            (self.matrix.data, np.float64),
        )
        return self.derived("table", lambda: SparseValues(*(read_only(*each) for each in arrays)))


def _are_neighbours(attributes: Longs) -> bool:
    """If so, they need no copy."""
    return bool(len(attributes) and (np.diff(attributes) == 1).all())


def require_dense_size(attributes: int, rows: int) -> tuple[int, int]:
    """The shape, unless it is too large for a dense table."""
    if attributes * rows > MOST_DENSE_VALUES:
        raise UnsuitableData(
            f"This needs all {attributes:,} attributes of {rows:,} rows at once, which is more than "
            f"{MOST_DENSE_VALUES:,} values: select fewer attributes, or choose a method that takes sparse "
            "data, such as Logistic, J48 or NaiveBayesMultinomial"
        )
    return attributes, rows
