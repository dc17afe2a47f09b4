"""Merging by a priority queue of all pairs of clusters. It works for any link, and breaks ties as Weka does.

Day and Edelsbrunner (1984), Efficient algorithms for agglomerative hierarchical clustering methods.
"""

import numpy as np

from explorer.core.arrays import Floats, Ints
from explorer.core.jit.decorator import kernel
from explorer.core.jit.progress import advance, stopped
from explorer.core.progress import KernelProgress, Progress
from explorer.learners.clustering.hierarchical.links import LINKS, WARD, link_distance, spread
from explorer.learners.clustering.hierarchical.tree import MergeTree
from explorer.learners.clustering.row_distances import ScaledRows


def merge_by_queue(link: str, rows: ScaledRows, distances: Floats, progress: Progress) -> MergeTree:
    count = rows.row_count
    pairs, heights = np.zeros((count - 1, 2), np.int32), np.zeros(count - 1)
    _merge(LINKS.index(link), rows, distances, pairs, heights, progress.kernel_progress)
    progress.check()
    return MergeTree.of_pairs(pairs, heights)


@kernel
def _merge(
    link: int, rows: ScaledRows, distances: Floats, pairs: Ints, heights: Floats, progress: KernelProgress
) -> None:
    """Fill `pairs` and `heights`. A cluster is known by its first row.

    An entry of the queue is a distance, its two clusters, and the number of merges when it was measured.
    """
    count = len(distances)
    members = [np.full(1, row, np.int32) for row in range(count)]
    spreads = np.array([spread(link, rows, distances, own) for own in members])
    is_alive, changed_at = np.ones(count, np.bool_), np.zeros(count, np.int32)
    keys, entries, size = np.empty(count * count), np.empty((count * count, 3), np.int32), 0
    for a in range(count):
        if stopped(progress):
            return
        for b in range(a + 1, count):
            key = distances[a, b]
            if link == WARD:
                key = link_distance(link, rows, distances, members[a], members[b], spreads[a], spreads[b])
            size = _push(keys, entries, size, key, a, b, 0)
    for merge in range(count - 1):
        if stopped(progress):
            return
        while True:  # skip the entries of clusters that have changed since
            height, a, b, measured_at = keys[0], entries[0, 0], entries[0, 1], entries[0, 2]
            size = _pop(keys, entries, size)
            if max(changed_at[a], changed_at[b]) <= measured_at:
                break
        pairs[merge, 0], pairs[merge, 1], heights[merge] = a, b, height
        members[a] = np.concatenate((members[a], members[b]))
        spreads[a] = spread(link, rows, distances, members[a])
        is_alive[b], changed_at[a], changed_at[b] = False, merge + 1, merge + 1
        for other in range(count):
            if is_alive[other] and other != a:
                i, j = min(a, other), max(a, other)
                key = link_distance(link, rows, distances, members[i], members[j], spreads[i], spreads[j])
                size = _push(keys, entries, size, key, i, j, merge + 1)
        advance(progress, merge / count)


@kernel(allocates=False)
def _push(keys: Floats, entries: Ints, size: int, key: float, a: int, b: int, measured_at: int) -> int:
    """Add an entry to a binary heap, and return its new size. `heapq` would put ties in another order."""
    place = size
    while place > 0 and key < keys[(place - 1) // 2]:
        _move(keys, entries, (place - 1) // 2, place)
        place = (place - 1) // 2
    keys[place], entries[place, 0], entries[place, 1], entries[place, 2] = key, a, b, measured_at
    return size + 1


@kernel(allocates=False)
def _pop(keys: Floats, entries: Ints, size: int) -> int:
    """Remove the first entry of the heap, and return its new size."""
    last, place = size - 1, 0
    while 2 * place + 1 < last:
        child = 2 * place + 1
        if child + 1 < last and keys[child + 1] < keys[child]:
            child += 1
        if keys[last] <= keys[child]:
            break
        _move(keys, entries, child, place)
        place = child
    _move(keys, entries, last, place)
    return last


@kernel(allocates=False, inline=True)
def _move(keys: Floats, entries: Ints, source: int, target: int) -> None:
    keys[target] = keys[source]
    for field in range(3):
        entries[target, field] = entries[source, field]
