"""Building the tree: by SciPy where it has the link, and otherwise by a queue of pairs."""

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.progress import Progress
from explorer.learners.clustering.hierarchical.fast_merging import merge_quickly
from explorer.learners.clustering.hierarchical.links import LINKS
from explorer.learners.clustering.hierarchical.pair_queue import merge_by_queue
from explorer.learners.clustering.hierarchical.tree import MergeTree
from explorer.learners.clustering.row_distances import ScaledRows

SCIPY_LINKS = {"SINGLE": "single", "COMPLETE": "complete", "AVERAGE": "average", "WARD_D2": "ward"}
MAX_ROWS = 10_000
"""The distances between so many rows take 800 MB."""
MAX_QUEUE_ROWS = 3_000
MAX_SCIPY_ROWS = 1_500
"""SciPy cannot be stopped, and no other thread runs while it works. So it is given only short jobs."""


def row_limit(link: str) -> int:
    return MAX_ROWS if link in SCIPY_LINKS else MAX_QUEUE_ROWS


def build_tree(link: str, rows: ScaledRows, progress: Progress) -> MergeTree:
    if rows.row_count == 1:
        return MergeTree(np.empty((0, 2), np.int32), np.empty(0))
    if link in SCIPY_LINKS and rows.row_count > MAX_SCIPY_ROWS:
        return merge_quickly(link, rows, progress)
    measuring, merging = progress.split([1, 9])
    distances = rows.all_distances(measuring)
    # Equal distances allow several trees. Only the queue chooses the one that Weka does.
    if link not in SCIPY_LINKS or (link in LINKS and _has_ties(distances)):
        return merge_by_queue(link, rows, distances, merging)
    return merge_by_scipy(link, distances)


def _has_ties(distances: Floats) -> bool:
    from scipy.spatial.distance import squareform

    return not np.diff(np.sort(squareform(distances, checks=False))).all()


def merge_by_scipy(link: str, distances: Floats) -> MergeTree:
    from scipy.cluster.hierarchy import linkage
    from scipy.spatial.distance import squareform

    merges = linkage(squareform(distances, checks=False), SCIPY_LINKS[link])
    children, some_row = merges[:, :2].astype(np.int32), list(range(len(merges) + 1))
    for left in children[:, 0].tolist():
        some_row.append(some_row[left])
    return MergeTree.of_pairs(np.array(some_row, np.int32)[children], merges[:, 2].copy())
