"""Caching the neighbours of test rows, so that a change of k or of the votes' weighting needs no search."""

import threading
from collections.abc import Callable, Hashable
from typing import NamedTuple

from explorer.core.arrays import Ints
from explorer.core.progress import Progress
from explorer.core.system.threads import parallel_map
from explorer.data.dataset import Dataset
from explorer.learners.fit_cache import MOST_BYTES, CacheSlot
from explorer.learners.neighbours.search.nearest import Nearest

UseNeighbours = Callable[[Ints, Nearest], None]
"""A function that takes some positions in the test rows, and their neighbours."""

_BYTES_PER_NEIGHBOUR = 32
"""An estimate: a row is tested in its fold and again as a training row, each time with some ties."""
_BYTES_PER_BLOCK = 2000
"""An estimate for its Python objects."""


class _CachedNeighbours(NamedTuple):
    k: int
    blocks: list[tuple[Ints, Nearest]]


def search_with_cache(
    key: Hashable,
    test: Dataset,
    k: int,
    search: Callable[[int, UseNeighbours], object],
    use: UseNeighbours,
    progress: Progress,
) -> None:
    """Call `use` with at least k neighbours of each test row. `key` is all else that they depend on."""
    largest_k = MOST_BYTES // (_BYTES_PER_NEIGHBOUR * max(len(test.store.row_ids), 1))
    if k > largest_k:
        search(k, use)
        return
    slot = CacheSlot(test, key)
    cached = slot.get()

    def use_again(block: tuple[Ints, Nearest]) -> None:
        progress.check()
        use(*block)

    if cached and cached.k >= k:
        parallel_map(use_again, cached.blocks)
        return
    # A k that has risen will probably rise again, and twice the neighbours take far less than twice as long.
    searched_k = min(2 * k + 14, largest_k) if cached else k
    blocks, size, lock = [], 0, threading.Lock()

    def use_and_store(positions: Ints, nearest: Nearest) -> None:
        nonlocal size
        use(positions, nearest)
        nearest = _compact(nearest)
        with lock:
            size += _BYTES_PER_BLOCK + sum(array.nbytes for array in (positions, *nearest))
            if 2 * size <= MOST_BYTES:  # ties can make lists of any length
                blocks.append((positions, nearest))

    search(searched_k, use_and_store)
    if 2 * size <= MOST_BYTES:
        slot.put(_CachedNeighbours(searched_k, blocks), size)


def _compact(nearest: Nearest) -> Nearest:
    longest = nearest.sizes.max(initial=0)
    return nearest._replace(
        points=nearest.points[:, :longest].copy(), distances=nearest.distances[:, :longest].copy()
    )
