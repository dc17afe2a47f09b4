"""The values that a dataset shares with all the folds and samples taken from it."""

import threading
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from explorer.core.arrays import Floats, Ints, read_only

Derived = TypeVar("Derived")


class Store:
    def __init__(self, values: ArrayLike, row_ids: ArrayLike) -> None:
        self.values: Floats = read_only(values, np.float64)
        """Indexed [attribute, row], so that each column is contiguous."""
        self.row_ids: Ints = read_only(row_ids, np.int32)
        self._derived: dict[Hashable, Any] = {}
        self._locks: dict[Hashable, threading.Lock] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Store, (self.values, self.row_ids)

    def derived(self, key: Hashable, compute: Callable[[], Derived]) -> Derived:
        """Something that follows from the values alone, computed once for every fold, tree and tweak."""
        if key not in self._derived:
            with self._locks.setdefault(key, threading.Lock()):
                if key not in self._derived:
                    self._derived[key] = compute()
        return self._derived[key]

    def codes(self, attribute: int) -> Ints:
        """A nominal column as integers, -1 where missing."""
        return self.derived(
            ("codes", attribute), lambda: read_only(np.fmax(self.values[attribute], -1), np.int32)
        )

    def has_missing(self, attribute: int) -> bool:
        return self.derived(("missing", attribute), lambda: bool(np.isnan(self.values[attribute]).any()))

    def order(self, attribute: int) -> Ints:
        """The rows by ascending value, missing last."""
        return self.derived(("order", attribute), lambda: ascending(self.values[attribute]))


def ascending(column: Floats) -> Ints:
    missing = np.isnan(column)
    if not missing.any():
        return read_only(np.argsort(column), np.int32)
    # NumPy's vectorised sort falls back on a slow one when it meets NaN.
    known = np.flatnonzero(~missing)
    return read_only(np.concatenate([known[np.argsort(column[known])], np.flatnonzero(missing)]), np.int32)
