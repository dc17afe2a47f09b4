"""The values that a dataset shares with all the folds and samples taken from it."""

import threading
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from explorer.core.arrays import Floats, Ints, read_only
from explorer.data.ordering import Ordering, ascending, ordering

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

    def ordering(self, attributes: Ints) -> Ordering:
        """Of some attributes, listed in order. Thousands of short columns are too slow to sort one by one."""

        def compute() -> Ordering:
            first, count = int(attributes[0]), len(attributes)
            are_neighbours = attributes[-1] - first == count - 1
            return ordering(self.values[slice(first, first + count) if are_neighbours else attributes])

        return self.derived(("ordering", attributes.tobytes()), compute)

    def begin_ordering(self, attributes: Ints) -> None:
        """Work out `ordering`, unless another thread has begun to."""
        if ("ordering", attributes.tobytes()) not in self._locks:
            self.ordering(attributes)

    def order(self, attribute: int) -> Ints:
        """The rows by ascending value, missing last."""
        return self.derived(("order", attribute), lambda: ascending(self.values[attribute]))
