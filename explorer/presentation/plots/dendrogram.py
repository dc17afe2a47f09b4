"""Where the branches of a dendrogram lie, and where it is cut. Coordinates run from 0 to 1."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Floats, Ints
from explorer.data.schema import Attribute
from explorer.learners.clustering.hierarchical.tree import MergeTree
from explorer.presentation.plots.scale import Scale

MAX_MERGES = 600
"""There are too few pixels for more, so only the last merges are drawn."""
ABOVE_CUT = -1
_HEADROOM = 1.04
"""Leaves space for a cut above the last merge."""


class Dendrogram(NamedTuple):
    tree: MergeTree
    scale: Scale
    """Of the distances."""
    x: Floats
    y: Floats
    """For each node."""
    nodes: Ints
    """The nodes that have a branch drawn to their parent."""
    parents: Ints
    levels: Floats
    """For each merge, the highest y so far. A cut at some y keeps the merges whose level is below it."""

    @classmethod
    def of(cls, tree: MergeTree) -> Dendrogram:
        count, heights = tree.row_count, tree.node_heights
        scale = Scale(Attribute("Distance"), float(heights.min()), float(heights.max()) * _HEADROOM or 1.0)
        x, y = (tree.starts + tree.sizes / 2) / count, scale.coordinates(heights)
        levels = np.maximum.accumulate(y[count:])
        merges = np.arange(max(count - 1 - MAX_MERGES, 0), count - 1, dtype=np.int32)
        y[: count + count - 1 - len(merges)] = y[0]  # a merge that is not drawn looks like one row
        for merge in merges.tolist():
            x[count + merge] = x[tree.children[merge]].mean()
        return cls(tree, scale, x, y, tree.children[merges].ravel(), np.repeat(count + merges, 2), levels)

    @property
    def branches(self) -> tuple[Floats, Floats]:
        """The x and y of each branch, indexed [branch, corner]. It goes up, across, and ends in a gap."""
        x, y, nodes, parents = self.x, self.y, self.nodes, self.parents
        gaps = np.full(len(nodes), np.nan)
        across, up = [x[nodes], x[nodes], x[parents], gaps], [y[nodes], y[parents], y[parents], gaps]
        return np.column_stack(across), np.column_stack(up)

    def branch_clusters(self, count: int) -> Ints:
        """The cluster of each branch when there are `count` clusters, or ABOVE_CUT."""
        tree = self.tree
        clusters = tree.clusters(count)[tree.leaves[tree.starts[self.nodes]]]
        return np.where(self.nodes < 2 * tree.row_count - count, clusters, ABOVE_CUT).astype(np.int32)

    def cut_at(self, count: int) -> float:
        """The y of a cut that leaves `count` clusters: halfway between two merges."""
        levels, kept = np.concatenate([self.y[:1], self.levels, [1.0]]), self.tree.row_count - count
        return float(levels[kept : kept + 2].mean())

    def count_at(self, y: float) -> int:
        """The number of clusters that a cut at this y leaves."""
        return 1 + int(np.count_nonzero(self.levels > y))

    def node_near(self, x: float, y: float, reach_x: float, reach_y: float) -> int | None:
        """The node whose upright branch or crossbar is nearest to a point, if one is within reach."""
        xs, ys = self.branches
        across = (np.clip(x, xs[:, 1:3].min(axis=1), xs[:, 1:3].max(axis=1)) - x) / reach_x
        up = (np.clip(y, ys[:, :2].min(axis=1), ys[:, :2].max(axis=1)) - y) / reach_y
        gaps = np.append(np.hypot((xs[:, 0] - x) / reach_x, up), np.hypot(across, (ys[:, 1] - y) / reach_y))
        return int(np.append(self.nodes, self.parents)[gaps.argmin()]) if gaps.min(initial=2) <= 1 else None
