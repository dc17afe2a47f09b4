"""A cache for the slow part of a fit or a test, so that changing an option need not repeat it.

Each table has its own entries, which are freed with the table. All tables share one limit on memory.
"""

import hashlib
import threading
import weakref
from collections.abc import Hashable
from typing import Any

from explorer.data.dataset import Dataset

MOST_BYTES = 128 << 20


class _TableCache:
    def __init__(self) -> None:
        self.entries: dict[Hashable, tuple[Any, int]] = {}
        """Each value and its size in bytes, the oldest first."""
        self.size = 0

    def remove(self, key: Hashable) -> None:
        self.size -= self.entries.pop(key, (None, 0))[1]


_caches: weakref.WeakKeyDictionary[_TableCache, None] = weakref.WeakKeyDictionary()
"""The caches of all tables. The one that was added to most recently is last."""
_lock = threading.Lock()


def identity(data: Dataset) -> Hashable:
    """A key that is equal for the same rows of the same table. It does not keep the table in memory."""
    return data.store.derived("identity", object), hashlib.sha256(data.rows.data).digest()


class CacheSlot:
    """Holds one value that was computed from these rows. `key` tells it from other such values."""

    def __init__(self, data: Dataset, key: Hashable) -> None:
        self._cache, self._key = data.store.derived("fit cache", _TableCache), (key, identity(data))

    def get(self) -> Any:
        """The value, or None if the slot is empty."""
        return self._cache.entries.get(self._key, (None,))[0]

    def put(self, value: object, size: int) -> None:
        """Store a value of `size` bytes. If that passes the limit, the oldest values are removed."""
        with _lock:
            self._cache.remove(self._key)
            self._cache.entries[self._key] = value, size
            self._cache.size += size
            _caches[self._cache] = _caches.pop(self._cache, None)
            bytes_left = MOST_BYTES
            for cache in reversed(list(_caches)):
                while cache.size > bytes_left:
                    cache.remove(next(iter(cache.entries)))
                bytes_left -= cache.size
