"""The columns that a dataset shares with all the folds and samples taken from it. They may be sparse."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from explorer.core.arrays import Floats, Ints, read_only
from explorer.core.errors import UnsuitableData
from explorer.core.progress import Progress
from explorer.data.sort_index import SortIndex

Derived = TypeVar("Derived")

MOST_DENSE_VALUES = 1 << 29
"""The largest dense table that is made from a sparse one: 4 GB."""


class Store(ABC):
    """Learners read values through `column` and `block`, or `dense` if they need the whole table at once."""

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

    def column(self, attribute: int) -> Floats:
        return self.block([attribute])[0]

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
        index = self.derived("sort index", lambda: SortIndex(*_checked_size(self.shape)))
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
        if len(chosen) and (np.diff(chosen) == 1).all():  # neighbouring columns need no copy
            return self._values[chosen[0] : chosen[-1] + 1]
        return read_only(self._values[chosen], np.float64)

    def dense(self) -> Floats:
        return self._values


class SparseStore(Store):
    """Keeps only the values that are not 0. A missing value is kept as NaN."""

    def __init__(self, matrix: Any, row_ids: ArrayLike) -> None:
        """`matrix` is a SciPy sparse array, indexed [attribute, row]."""
        self.matrix = matrix.tocsr().astype(np.float64)
        super().__init__(matrix.shape[0], row_ids)

    def __reduce__(self) -> tuple[Any, ...]:
        return SparseStore, (self.matrix, self.row_ids)

    def block(self, attributes: Sequence[int] | Ints) -> Floats:
        _checked_size((len(attributes), self.shape[1]))
        return read_only(self.matrix[np.asarray(attributes, np.intp)].toarray(), np.float64)

    def dense(self) -> Floats:
        return self.derived("dense", lambda: self.block(range(self.shape[0])))


def _checked_size(shape: tuple[int, int]) -> tuple[int, int]:
    if shape[0] * shape[1] > MOST_DENSE_VALUES:
        raise UnsuitableData(
            f"This needs all {shape[0]:,} attributes of {shape[1]:,} rows at once, which is more than "
            f"{MOST_DENSE_VALUES:,} values: select fewer attributes"
        )
    return shape
