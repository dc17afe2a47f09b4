"""Keeping the neighbours of test rows, which serve again when only k or the weighting of votes changes."""

import threading
from collections.abc import Callable, Hashable
from typing import NamedTuple

from explorer.core.arrays import Ints
from explorer.core.progress import Progress
from explorer.core.system.threads import parallel_map
from explorer.data.dataset import Dataset
from explorer.learners.fit_cache import MOST_BYTES, Place
from explorer.learners.neighbours.search.nearest import Nearest

Use = Callable[[Ints, Nearest], None]
"""Is given some positions in the test rows, and their neighbours."""

_BYTES_A_NEIGHBOUR = 32
"""A row is tested in its fold and again as a training row, each time with some ties."""
_BYTES_A_BLOCK = 2000
"""In Python's objects."""


class _Found(NamedTuple):
    k: int
    blocks: list[tuple[Ints, Nearest]]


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
    place = Place(test, question)
    earlier = place.kept()

    def use_again(block: tuple[Ints, Nearest]) -> None:
        progress.check()
        use(*block)

    if earlier and earlier.k >= k:
        parallel_map(use_again, earlier.blocks)
        return
    # A k that has risen will probably rise again, and twice the neighbours take far less than twice as long.
    depth = min(2 * k + 14, affordable) if earlier else k
    blocks, size, adding = [], 0, threading.Lock()

    def use_and_keep(positions: Ints, nearest: Nearest) -> None:
        nonlocal size
        use(positions, nearest)
        nearest = _without_spare_room(nearest)
        with adding:
            size += _BYTES_A_BLOCK + sum(array.nbytes for array in (positions, *nearest))
            if 2 * size <= MOST_BYTES:  # ties can make lists of any length
                blocks.append((positions, nearest))

    search(depth, use_and_keep)
    if 2 * size <= MOST_BYTES:
        place.keep(_Found(depth, blocks), size)


def _without_spare_room(nearest: Nearest) -> Nearest:
    longest = nearest.sizes.max(initial=0)
    return nearest._replace(
        points=nearest.points[:, :longest].copy(), distances=nearest.distances[:, :longest].copy()
    )
