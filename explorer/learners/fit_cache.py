"""Keeping the costly part of a fit or a test, which serves again when a tweak changes only the rest.

It is kept with its table and goes when that does. All tables share one allowance of memory.
"""

import hashlib
import threading
import weakref
from collections.abc import Hashable
from typing import Any

from explorer.data.dataset import Dataset

MOST_BYTES = 128 << 20


class _Shelf:
    """One table's things, the oldest first, each with its bytes."""

    def __init__(self) -> None:
        self.things: dict[Hashable, tuple[Any, int]] = {}
        self.size = 0

    def drop(self, key: Hashable) -> None:
        self.size -= self.things.pop(key, (None, 0))[1]


_shelves: weakref.WeakKeyDictionary[_Shelf, None] = weakref.WeakKeyDictionary()
"""The one that was added to longest ago is first."""
_shelving = threading.Lock()


def identity(data: Dataset) -> Hashable:
    """Equal for the same rows of the same table. It does not keep the table alive."""
    return data.store.derived("identity", object), hashlib.sha256(data.rows.data).digest()


class Place:
    """For one thing that follows from these rows."""

    def __init__(self, data: Dataset, purpose: Hashable) -> None:
        self._shelf, self._key = data.store.derived("shelf", _Shelf), (purpose, identity(data))

    def kept(self) -> Any:
        """None if nothing is."""
        return self._shelf.things.get(self._key, (None,))[0]

    def keep(self, thing: object, size: int) -> None:
        """The oldest things make way for its `size` bytes."""
        with _shelving:
            self._shelf.drop(self._key)
            self._shelf.things[self._key] = thing, size
            self._shelf.size += size
            _shelves[self._shelf] = _shelves.pop(self._shelf, None)
            allowance = MOST_BYTES
            for shelf in reversed(list(_shelves)):
                while shelf.size > allowance:
                    shelf.drop(next(iter(shelf.things)))
                allowance -= shelf.size
