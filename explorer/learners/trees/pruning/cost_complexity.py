"""The nested subtrees that are best as the price of a leaf rises (Breiman et al. 1984, chapter 3)."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from explorer.core.arrays import Floats, Ints
from explorer.core.jit.decorator import kernel
from explorer.core.jit.progress import stopped
from explorer.core.jit.records import Records, record_type
from explorer.core.progress import KernelProgress, Progress
from explorer.core.stored import Stored, require, require_shape
from explorer.data.dataset import Dataset
from explorer.learners.trees.criteria.scoring import ROUNDING
from explorer.learners.trees.structure.nodes import Routes, int64
from explorer.learners.trees.structure.routing import branch_of
from explorer.learners.trees.structure.tree import Cut, Tree

_EMPTY = -1
_LINK = record_type([("saving", "f8"), ("splits", "f8"), ("left", "i8"), ("right", "i8")])
"""Splits that are pruned together, with the risk that they save, as a node of a heap by saving a split."""


@dataclass(frozen=True, eq=False)
class PruningSequence(Stored, tag="PruningSequence"):
    """Subtrees, from the largest down to the root alone. Risks are for each unit of training weight."""

    node_prices: Floats
    """For each node of the grown tree, the price of a leaf from which it is no longer split."""
    prices: Floats
    """For each subtree, the price from which it is the best."""
    leaf_counts: Ints
    risks: Floats

    @classmethod
    def of(cls, grown: Tree, node_risks: Floats, as_rpart: bool = False) -> PruningSequence:
        risks, node_prices = node_risks / grown.weight[0], np.zeros(len(grown))
        links = np.zeros(len(grown), _LINK)
        (_links_as_rpart if as_rpart else _weakest_links)(grown.nodes, risks, links, node_prices)
        _cap_by_parents(grown.nodes, node_prices)
        splits = np.flatnonzero(grown.branch_count)
        splits = splits[np.argsort(node_prices[splits], kind="stable")]
        # Prices that differ only by rounding are one price, and the first subtree's is 0.
        ascending = np.concatenate([[0.0], node_prices[splits]])
        rises = np.diff(ascending) > ROUNDING * (ascending[1:] + ROUNDING**0.5 * np.abs(risks).max())
        starts = np.flatnonzero(np.concatenate([[True], rises]))
        node_prices[splits] = ascending[starts][np.cumsum(rises)]
        first = grown.first_child[splits]
        saved = np.cumsum((risks[splits] - risks[first] - risks[first + 1])[::-1])
        kept = len(ascending) - np.append(starts[1:], len(ascending))
        subtree_risks = risks[0] - np.concatenate([[0.0], saved])[kept]
        return cls(node_prices, ascending[starts], (kept + 1).astype(np.int32), subtree_risks)

    def subtree(self, grown: Tree, index: int) -> Cut:
        return grown.cut(self.node_prices <= self.prices[index])

    def typical_prices(self) -> Floats:
        """For each subtree, the geometric middle of the prices at which it is the best."""
        return np.append(np.sqrt(self.prices[:-1]) * np.sqrt(self.prices[1:]), np.inf)

    def losses(self, grown: Tree, test: Dataset, costs: Floats, prices: Floats, progress: Progress) -> Floats:
        """The weighted sums of the test rows' losses and squared losses, when pruning at each price.

        With empty `costs`, a mistake in a class costs 1, and one in a number its square.
        """
        sums = np.zeros((2, len(grown)))
        target, numeric = test.store.column(test.schema.chosen_class), grown.class_count == 0
        _add_losses(
            grown.routes,
            test.store.dense(),
            target,
            numeric,
            costs,
            test.rows,
            test.weights,
            sums,
            progress.kernel_progress,
        )
        progress.check()
        # A node is a leaf from its own price up to its parent's.
        starts = np.searchsorted(prices, self.node_prices)
        ends = np.append(len(prices), starts[grown.parent[1:]])
        used = starts < ends
        steps = [
            np.bincount(starts[used], row, len(prices) + 1) - np.bincount(ends[used], row, len(prices) + 1)
            for row in sums[:, used]
        ]
        return np.cumsum(steps, axis=1)[:, :-1]

    def validate(self) -> None:
        require(self.prices.ndim == 1 and len(self.prices), "a pruning sequence is empty")
        require_shape(self.leaf_counts, self.prices.shape, "a pruning sequence's sizes")
        require_shape(self.risks, self.prices.shape, "a pruning sequence's risks")


@kernel(python=False)
def _price(links: Records, link: int) -> float:
    return links[link].saving / links[link].splits


@kernel(python=False)
def _merged(links: Records, one: int, other: int) -> int:
    """The top of two skew heaps made one."""
    top = last = _EMPTY
    while one != _EMPTY or other != _EMPTY:
        if one == _EMPTY or (other != _EMPTY and _price(links, other) > _price(links, one)):
            one, other = other, one
        if last == _EMPTY:
            top = one
        else:
            links[last].left = one
        if other == _EMPTY:
            break
        last, one = one, links[one].right
        links[last].right = links[last].left
    return top


@kernel(allocates=False)
def _weakest_links(nodes: Records, risks: Floats, links: Records, prices: Floats) -> None:
    """From the leaves up, each split takes in those below that save more for each split than it does.

    They cannot outlast it, so they are pruned with it. What is left below saves less, and goes earlier.
    """
    for index in range(len(nodes) - 1, -1, -1):
        if not nodes[index].branch_count:
            continue
        link, left = links[index], int64(nodes[index].first_child)
        link.saving, link.splits = max(risks[index] - risks[left] - risks[left + 1], 0.0), 1.0
        below = _merged(
            links,
            left if nodes[left].branch_count else _EMPTY,
            left + 1 if nodes[left + 1].branch_count else _EMPTY,
        )
        while below != _EMPTY and _price(links, below) >= _price(links, index):
            link.saving += links[below].saving
            link.splits += links[below].splits
            below = _merged(links, links[below].left, links[below].right)
        link.left, link.right, prices[index] = below, _EMPTY, _price(links, index)


@kernel(allocates=False)
def _links_as_rpart(nodes: Records, risks: Floats, links: Records, prices: Floats) -> None:
    """A shortcut that asks only whether a split's own children go before it, and so can miss a subtree."""
    for index in range(len(nodes) - 1, -1, -1):
        if not nodes[index].branch_count:
            continue
        link, left = links[index], int64(nodes[index].first_child)
        right = left + 1
        link.saving = risks[index] - risks[left] - risks[right] + links[left].saving + links[right].saving
        link.splits = 1 + links[left].splits + links[right].splits
        for child in (left, right) if prices[right] > prices[left] else (right, left):
            if _price(links, index) <= prices[child] * (1 + ROUNDING):
                break
            link.saving -= links[child].saving
            link.splits -= links[child].splits
        prices[index] = max(_price(links, index), 0.0)
        if prices[index] <= ROUNDING * abs(risks[index]):
            link.saving = link.splits = 0.0


@kernel(allocates=False)
def _cap_by_parents(nodes: Records, prices: Floats) -> None:
    for index in range(len(nodes)):
        for child in range(nodes[index].first_child, nodes[index].first_child + nodes[index].branch_count):
            prices[child] = min(prices[child], prices[index])


@kernel(allocates=False)
def _add_losses(
    routes: Routes,
    values: Floats,
    target: Floats,
    numeric: bool,
    costs: Floats,
    rows: Ints,
    weights: Floats,
    sums: Floats,
    kernel_progress: KernelProgress,
) -> None:
    """Charge each node on a row's path with what the row would lose if that node were a leaf."""
    for position in range(len(rows)):
        index, truth = 0, target[rows[position]]
        while not stopped(kernel_progress):
            node = routes.nodes[index]
            if len(costs):
                loss = costs[int(truth), int(node.prediction)]
            else:
                loss = (truth - node.prediction) ** 2 if numeric else np.float64(truth != node.prediction)
            sums[0, index] += weights[position] * loss
            sums[1, index] += weights[position] * loss * loss
            if not node.branch_count:
                break
            index = node.first_child + branch_of(routes, node, values, rows[position])
