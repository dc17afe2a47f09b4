"""Keeping the neighbours of test rows, which serve again when only k or the weighting of votes changes.

They are kept with the test rows' table and go when it does. All tables share one allowance of memory.
"""

import hashlib
import threading
import weakref
from collections.abc import Callable, Hashable
from typing import NamedTuple

from explorer.core.arrays import Ints
from explorer.core.progress import Progress
from explorer.core.threads import parallel_map
from explorer.data.dataset import Dataset
from explorer.learners.neighbours.nearest import Nearest

Use = Callable[[Ints, Nearest], None]
"""Is given some positions in the test rows, and their neighbours."""

MOST_BYTES = 128 << 20
_BYTES_A_NEIGHBOUR = 32
"""A row is tested in its fold and again as a training row, each time with some ties."""
_BYTES_A_BLOCK = 2000
"""In Python's objects."""


class _Found(NamedTuple):
    k: int
    blocks: list[tuple[Ints, Nearest]]
    size: int
    """In bytes."""


class _Shelf:
    """One table's searches, the oldest first."""

    def __init__(self) -> None:
        self.searches: dict[Hashable, _Found] = {}
        self.size = 0

    def drop(self, key: Hashable) -> None:
        if found := self.searches.pop(key, None):
            self.size -= found.size


_shelves: weakref.WeakKeyDictionary[_Shelf, None] = weakref.WeakKeyDictionary()
"""The one that was added to longest ago is first."""
_shelving = threading.Lock()


def identity(data: Dataset) -> Hashable:
    """Equal for the same rows of the same table. It does not keep the table alive."""
    return data.store.derived("identity", object), hashlib.sha256(data.rows.data).digest()


def recall_or_search(
    question: Hashable,
    test: Dataset,
    k: int,
    search: Callable[[int, Use], object],
    use: Use,
    progress: Progress,
) -> None:
    """`use` at least k neighbours of each test row. `question` is all else that decides which they are."""
    affordable = MOST_BYTES // (_BYTES_A_NEIGHBOUR * max(len(test.store.row_ids), 1))
    if k > affordable:
        search(k, use)
        return
    shelf, key = test.store.derived("neighbours", _Shelf), (question, identity(test))
    earlier = shelf.searches.get(key)

    def use_again(block: tuple[Ints, Nearest]) -> None:
        progress.check()
        use(*block)

    if earlier and earlier.k >= k:
        parallel_map(use_again, earlier.blocks)
        return
    # A k that has risen will probably rise again, and twice the neighbours take far less than twice as long.
    depth = min(2 * k + 14, affordable) if earlier else k
    blocks, size = [], 0

    def use_and_keep(positions: Ints, nearest: Nearest) -> None:
        nonlocal size
        use(positions, nearest)
        nearest = _without_spare_room(nearest)
        with _shelving:
            size += _BYTES_A_BLOCK + sum(array.nbytes for array in (positions, *nearest))
            if 2 * size <= MOST_BYTES:  # ties can make lists of any length
                blocks.append((positions, nearest))

    search(depth, use_and_keep)
    if 2 * size <= MOST_BYTES:
        _keep(shelf, key, _Found(depth, blocks, size))


def _without_spare_room(nearest: Nearest) -> Nearest:
    longest = nearest.sizes.max(initial=0)
    return nearest._replace(
        points=nearest.points[:, :longest].copy(), distances=nearest.distances[:, :longest].copy()
    )


def _keep(shelf: _Shelf, key: Hashable, found: _Found) -> None:
    with _shelving:
        shelf.drop(key)
        shelf.searches[key] = found
        shelf.size += found.size
        _shelves[shelf] = _shelves.pop(shelf, None)
        allowance = MOST_BYTES
        for each in reversed(list(_shelves)):
            while each.size > allowance:
                each.drop(next(iter(each.searches)))
            allowance -= each.size
