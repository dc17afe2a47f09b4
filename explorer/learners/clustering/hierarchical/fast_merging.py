"""A fast path for large data. It gives SciPy's trees, but can be stopped, and does not freeze the window.

Müllner (2011), Modern hierarchical, agglomerative clustering algorithms.
"""

import math

import numpy as np

from explorer.core.arrays import Floats, Ints, Longs
from explorer.core.jit.decorator import kernel
from explorer.core.jit.progress import advance, stopped
from explorer.core.progress import KernelProgress, Progress
from explorer.learners.clustering.hierarchical.links import AVERAGE, COMPLETE, LINKS
from explorer.learners.clustering.hierarchical.tree import MergeTree
from explorer.learners.clustering.row_distances import ScaledRows, add_terms

_WARD_D2 = len(LINKS)


def merge_quickly(link: str, rows: ScaledRows, progress: Progress) -> MergeTree:
    """`link` is one of those that SciPy has."""
    pairs, heights = np.zeros((rows.row_count - 1, 2), np.int32), np.zeros(rows.row_count - 1)
    if link == "SINGLE":
        _spanning_tree(rows._replace(columns=rows.columns.copy()), pairs, heights, progress.kernel_progress)
        heights = rows.lengths(heights)
    else:
        measuring, merging = progress.split(2)
        code = LINKS.index(link) if link in LINKS else _WARD_D2
        _neighbour_chain(code, rows.all_distances(measuring), pairs, heights, merging.kernel_progress)
    progress.check()
    order = np.argsort(heights, kind="stable")
    return MergeTree.of_pairs(pairs[order], heights[order])


@kernel
def _spanning_tree(rows: ScaledRows, pairs: Ints, sums: Floats, progress: KernelProgress) -> None:
    """Prim's minimum spanning tree, whose edges are the merges of the single link.

    The rows outside the tree are kept at the front of the arrays, so `rows` is overwritten.
    """
    count = rows.columns.shape[1]
    ids, partners, lowest = np.arange(count), np.zeros(count, np.int64), np.full(count, math.inf)
    newest, best = np.empty((len(rows.columns), 1)), 0
    for outside in range(count - 1, 0, -1):
        if stopped(progress):
            return
        added = ids[best]
        for j in range(len(newest)):
            newest[j, 0], rows.columns[j, best] = rows.columns[j, best], rows.columns[j, outside]
        ids[best], partners[best], lowest[best] = ids[outside], partners[outside], lowest[outside]
        from_newest = np.zeros((1, outside))
        add_terms(rows, newest, 0, from_newest)
        best, best_sum = 0, math.inf
        for place in range(outside):
            if from_newest[0, place] < lowest[place]:
                lowest[place], partners[place] = from_newest[0, place], added
            if lowest[place] < best_sum:
                best, best_sum = place, lowest[place]
        edge = count - 1 - outside
        pairs[edge, 0], pairs[edge, 1], sums[edge] = partners[best], ids[best], best_sum
        advance(progress, 1 - (outside / count) ** 2)


@kernel
def _neighbour_chain(
    link: int, distances: Floats, pairs: Ints, heights: Floats, progress: KernelProgress
) -> None:
    """Go from each cluster to its nearest, until two are nearest to each other, and merge those two.

    The merges are not found in the order of their heights. `distances` is overwritten.
    """
    count = len(distances)
    alive, sizes, chain, length = np.arange(count), np.ones(count), np.empty(count, np.int64), 0
    merged_at, read_at = np.zeros(count, np.int64), np.zeros(count, np.int64)
    for merge in range(count - 1):
        if stopped(progress):
            return
        left = count - merge
        if length == 0:
            chain[0], length = alive[0], 1
        while True:
            a = chain[length - 1]
            _update_row(distances, a, alive[:left], merged_at, read_at, merge)
            b = previous = chain[length - 2] if length > 1 else -1
            height = distances[a, previous] if length > 1 else math.inf
            for place in range(left):
                if distances[a, alive[place]] < height and alive[place] != a:
                    b, height = alive[place], distances[a, alive[place]]
            if b == previous:
                break
            chain[length], length = b, length + 1
        _update_row(distances, b, alive[:left], merged_at, read_at, merge)
        a, b, length, kept = min(a, b), max(a, b), length - 2, 0
        pairs[merge, 0], pairs[merge, 1], heights[merge] = a, b, height
        for place in range(left):  # b becomes the merged cluster, and a is dropped
            c = alive[place]
            if c != a:
                alive[kept], kept = c, kept + 1
                distances[b, c] = _lance_williams(
                    link, distances[a, c], distances[b, c], height, sizes[a], sizes[b], sizes[c]
                )
        sizes[b] += sizes[a]
        merged_at[b] = read_at[b] = merge + 1
        advance(progress, 1 - (left / count) ** 2)


@kernel(allocates=False)
def _update_row(distances: Floats, a: int, alive: Longs, merged_at: Longs, read_at: Longs, now: int) -> None:
    """A merge writes only its own row, since writing a column is slow. Other rows fetch what they lack."""
    last_read, read_at[a] = read_at[a], now
    if last_read < now:
        for c in alive:
            if merged_at[c] > last_read:
                distances[a, c] = distances[c, a]


@kernel(allocates=False, inline=True)
def _lance_williams(link: int, ac: float, bc: float, ab: float, a: float, b: float, c: float) -> float:
    """The distance from cluster c to the merge of a and b, from the three distances and the three sizes."""
    if link == COMPLETE:
        return max(ac, bc)
    if link == AVERAGE:
        return (a * ac + b * bc) / (a + b)
    return math.sqrt(max((a + c) * ac * ac + (b + c) * bc * bc - c * ab * ab, 0.0) / (a + b + c))
