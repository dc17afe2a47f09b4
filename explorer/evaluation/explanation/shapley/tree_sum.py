"""Exact Shapley values of a sum of trees. They are the sums of each tree's values."""

from __future__ import annotations

import functools
from abc import ABC, abstractmethod
from typing import Any, NamedTuple

import numpy as np

from explorer.core.arrays import Floats, Ints, Longs
from explorer.core.jit.decorator import kernel
from explorer.core.progress import Progress
from explorer.core.system.threads import blocks, parallel_map, thread_count
from explorer.data.dataset import Dataset
from explorer.evaluation.explanation.shapley.game import Shares, zero_values
from explorer.evaluation.explanation.shapley.tree_walk import Nodes, add_shapley_values

_POINTS_IN_A_WALK = 16
"""A tree that needs more is walked several times, so that the kernel's tables stay small."""
_BLOCK_ROWS = 512
_BLOCK_VALUES = 1 << 20
_BLOCK_BRANCHES = 1 << 24


class TreeGroup(NamedTuple):
    """Trees that one call of the kernel takes."""

    nodes: Nodes
    walks: Longs
    points: Floats
    weights: Floats
    expected: Floats
    """What the trees add to each output, for a row of which nothing is known."""

    @classmethod
    def of(cls, nodes: Nodes, roots: Longs, outputs: int) -> TreeGroup:
        depths, reach = _depths_and_reach(nodes)
        entry_reach = np.repeat(reach, np.diff(nodes.entry_starts))
        expected = np.bincount(nodes.entry_outputs, entry_reach * nodes.entry_values, outputs).astype(
            np.float64
        )
        players = len(np.unique(nodes.player[nodes.branch_count > 0]))
        walks, rules, used = [], [np.empty((2, 0))], 0
        for root, depth in zip(roots.tolist(), np.maximum.reduceat(depths, roots).tolist(), strict=True):
            # A path of d players gives a polynomial of degree d - 1, for which d / 2 points are enough.
            for rule in _quadrature((min(depth, players) + 1) // 2):
                walks.append((root, depth, used, used + rule.shape[1]))
                rules.append(rule)
                used += rule.shape[1]
        points, weights = np.hstack(rules)
        return cls(nodes, np.array(walks, np.int64).reshape(-1, 4), points, weights, expected)


class TreeSum(ABC):
    """The outputs are `start` plus the sum of the trees. A subclass says which branches rows take."""

    def __init__(self, groups: list[TreeGroup], start: Floats, player_count: int) -> None:
        self._groups, self._player_count = groups, player_count
        self._base = start + sum(group.expected for group in groups)

    @abstractmethod
    def tested_values(self, rows: Dataset, progress: Progress) -> Any:
        """The rows in the form that the trees' tests read."""

    @abstractmethod
    def fill_branches(self, group: int, tested: Any, branches: Ints, progress: Progress) -> None:
        """Write the branch of each row at each of a group's tests, indexed [node, row]."""

    def shares(self, rows: Dataset, progress: Progress) -> Shares:
        values = zero_values(len(rows), self._player_count, len(self._base))
        width = max(len(rows.attributes), self._player_count * len(self._base), 1)
        nodes = max(len(group.nodes.share) for group in self._groups)
        size = min(_BLOCK_ROWS, _BLOCK_VALUES // width, _BLOCK_BRANCHES // nodes)
        # Each row is computed on its own, so the size of a block does not change its result.
        pieces = blocks(len(rows), max(min(size, -(-len(rows) // thread_count())), 1))

        def explain(piece: tuple[slice, Progress]) -> None:
            block, part = piece
            values[block] = self._sums(rows.take(block), nodes, part).transpose(2, 0, 1)

        parallel_map(explain, zip(pieces, progress.split(len(pieces)), strict=True))
        return Shares(self._base, values)

    def _sums(self, rows: Dataset, most_nodes: int, progress: Progress) -> Floats:
        """Indexed [player, output, row]."""
        sums = np.zeros((self._player_count, len(self._base), len(rows)))
        tested = self.tested_values(rows, Progress(progress))
        branches = np.empty((most_nodes, len(rows)), np.int32)
        for index, (nodes, walks, points, weights, _) in enumerate(self._groups):
            self.fill_branches(index, tested, branches, progress)
            add_shapley_values(nodes, walks, points, weights, branches, sums, progress.kernel_progress)
            progress.report((index + 1) / len(self._groups))
        return sums


@kernel
def _depths_and_reach(nodes: Nodes) -> tuple[Longs, Floats]:
    """For each node, its depth, and the part of its tree's training weight that reaches it."""
    depths, reach = np.zeros(len(nodes.share), np.int64), np.ones(len(nodes.share))
    for node in range(len(depths)):
        for child in range(nodes.first_child[node], nodes.first_child[node] + nodes.branch_count[node]):
            depths[child], reach[child] = depths[node] + 1, reach[node] * nodes.share[child]
    return depths, reach


@functools.cache
def _quadrature(count: int) -> list[Floats]:
    """Gauss-Legendre points from 0 to 1, above their weights, in a part for each walk."""
    from scipy.special import roots_legendre

    points, weights = roots_legendre(max(count, 1))
    rule = np.array([(points + 1) / 2, weights / 2])
    return [rule[:, some] for some in blocks(count, _POINTS_IN_A_WALK)]
