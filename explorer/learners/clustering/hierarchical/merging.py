"""Building the tree: by SciPy where it has the link, and otherwise by a queue of pairs."""

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.progress import Progress
from explorer.core.system.threads import parallel_map
from explorer.learners.clustering.hierarchical.links import LINKS
from explorer.learners.clustering.hierarchical.pair_queue import merge_by_queue
from explorer.learners.clustering.hierarchical.tree import MergeTree
from explorer.learners.clustering.row_distances import ScaledRows

SCIPY_LINKS = {"SINGLE": "single", "COMPLETE": "complete", "AVERAGE": "average", "WARD_D2": "ward"}
MAX_ROWS = 10_000
"""The distances between so many rows take 400 MB, and SciPy makes a copy."""
MAX_QUEUE_ROWS = 3_000
MAX_ROWS_WITH_WEKAS_TIES = 1_500


def row_limit(link: str) -> int:
    return MAX_ROWS if link in SCIPY_LINKS else MAX_QUEUE_ROWS


def build_tree(link: str, rows: ScaledRows, progress: Progress) -> MergeTree:
    if rows.row_count == 1:
        return MergeTree(np.empty((0, 2), np.int32), np.empty(0))
    if link not in SCIPY_LINKS:
        return merge_by_queue(link, rows, progress)
    measuring, merging = progress.split(2)
    distances = pair_distances(rows, measuring)
    # Equal distances allow several trees. Only the queue chooses the one that Weka does.
    is_small = rows.row_count <= MAX_ROWS_WITH_WEKAS_TIES
    if link in LINKS and is_small and (np.diff(np.sort(distances)) == 0).any():
        return merge_by_queue(link, rows, merging)
    return merge_by_scipy(link, distances)


def pair_distances(rows: ScaledRows, progress: Progress) -> Floats:
    """The distances from each row to the rows after it, end to end: SciPy's condensed matrix."""
    count = rows.row_count
    distances = np.empty(count * (count - 1) // 2)

    def measure(some: slice) -> None:
        block = rows.distances_from(rows.take(some), slice(some.start, count))
        for place, row in enumerate(range(some.start, some.stop)):
            start = row * (2 * count - row - 1) // 2
            distances[start : start + count - row - 1] = block[place, place + 1 :]
        progress.report(some.stop / count)

    parallel_map(measure, rows.blocks(count))
    return distances


def merge_by_scipy(link: str, distances: Floats) -> MergeTree:
    from scipy.cluster.hierarchy import linkage

    merges = linkage(distances, SCIPY_LINKS[link])
    children, some_row = merges[:, :2].astype(np.int32), list(range(len(merges) + 1))
    for left in children[:, 0].tolist():
        some_row.append(some_row[left])
    return MergeTree.of_pairs(np.array(some_row, np.int32)[children], merges[:, 2].copy())
