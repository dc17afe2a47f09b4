"""The tree of merges, and the clusters that a cut through it leaves."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from explorer.core.arrays import Floats, Ints
from explorer.core.stored import Stored, require, require_shape


@dataclass(frozen=True, eq=False)
class MergeTree(Stored, tag="MergeTree"):
    """Nodes are numbered as in SciPy: first the rows, and then the merges in the order they were made."""

    children: Ints
    """The two nodes of each merge. The one with the earliest row is first."""
    heights: Floats
    """The distance between those two. With some links, a merge can be lower than an earlier one."""

    @classmethod
    def of_pairs(cls, pairs: Ints, heights: Floats) -> "MergeTree":
        """From the merges in order. Each is given as one row from each of its two clusters."""
        count = len(heights) + 1
        leaders, nodes, children = list(range(count)), list(range(count)), []

        def first_row(row: int) -> int:
            while leaders[row] != row:
                leaders[row] = leaders[leaders[row]]
                row = leaders[row]
            return row

        for node, pair in enumerate(pairs.tolist(), count):
            first, second = sorted(map(first_row, pair))
            children.append((nodes[first], nodes[second]))
            leaders[second], nodes[first] = first, node
        return cls(np.array(children, np.int32).reshape(-1, 2), heights)

    @property
    def row_count(self) -> int:
        return len(self.heights) + 1

    @cached_property
    def node_heights(self) -> Floats:
        return np.append(np.zeros(self.row_count), self.heights)

    @cached_property
    def sizes(self) -> Ints:
        """The number of rows under each node."""
        sizes = [1] * self.row_count
        for left, right in self.children.tolist():
            sizes.append(sizes[left] + sizes[right])
        return np.array(sizes, np.int32)

    @cached_property
    def starts(self) -> Ints:
        """For each node, the place of its first row among the leaves, counted from the left."""
        sizes, starts = self.sizes.tolist(), [0] * len(self.sizes)
        for node, (left, right) in reversed(list(enumerate(self.children.tolist(), self.row_count))):
            starts[left], starts[right] = starts[node], starts[node] + sizes[left]
        return np.array(starts, np.int32)

    @cached_property
    def leaves(self) -> Ints:
        """The rows from left to right."""
        return np.argsort(self.starts[: self.row_count]).astype(np.int32)

    def rows_under(self, node: int) -> Ints:
        return self.leaves[self.starts[node] : self.starts[node] + self.sizes[node]]

    def roots(self, count: int) -> Ints:
        """The top node of each of `count` clusters. As in Weka, they are in the order of their first rows."""
        is_root = np.ones(2 * self.row_count - count, bool)
        is_root[self.children[: self.row_count - count]] = False
        roots = np.flatnonzero(is_root).astype(np.int32)
        return roots[np.argsort(self.leaves[self.starts[roots]])]

    def clusters(self, count: int) -> Ints:
        """Each row's cluster, if merging stops when `count` clusters are left."""
        clusters = np.empty(self.row_count, np.int32)
        for cluster, root in enumerate(self.roots(count).tolist()):
            clusters[self.rows_under(root)] = cluster
        return clusters

    def newick(self, root: int, names: Sequence[str], as_lengths: bool) -> str:
        """A subtree as nested brackets. A stack replaces recursion, since the tree can be very deep."""
        heights, children = self.node_heights.tolist(), self.children.tolist()
        parts: list[str] = []
        waiting: list[int | str] = [root]
        while waiting:
            item = waiting.pop()
            if isinstance(item, str) or item < self.row_count:
                parts.append(item if isinstance(item, str) else names[item])
                continue
            left, right = children[item - self.row_count]
            first, second = (
                _length_text(heights[item] - (0 if as_lengths else heights[c])) for c in (left, right)
            )
            waiting += [f":{second})", right, f":{first},", left, "("]
        return "".join(parts)

    def validate(self) -> None:
        require(self.heights.ndim == 1 and np.isfinite(self.heights).all(), "a merge has no height")
        require_shape(self.children, (len(self.heights), 2), "the merges")
        each_once = np.array_equal(np.sort(self.children, axis=None), np.arange(self.children.size))
        are_earlier = (self.row_count + np.arange(len(self.heights)) > self.children.T).all()
        require(each_once and are_earlier, "the merges are not a tree")


def _length_text(length: float) -> str:
    """Here Weka rounds a half to the even digit, as Python does."""
    return f"{length:.5f}".rstrip("0").rstrip(".")
