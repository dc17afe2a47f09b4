"""Minimal cost-complexity pruning (Breiman et al. 1984, chapter 3).

The cost of a subtree is its risk plus alpha times its number of leaves, so alpha is the cost of a leaf.
As alpha rises, the cheapest subtree gets smaller.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from explorer.core.arrays import Floats, Ints
from explorer.core.jit.decorator import kernel
from explorer.core.jit.progress import stopped
from explorer.core.jit.records import Records
from explorer.core.jit.tables import Values
from explorer.core.progress import KernelProgress, Progress
from explorer.core.stored import Stored, require, require_shape
from explorer.data.dataset import Dataset
from explorer.learners.trees.criteria.scoring import ROUNDING
from explorer.learners.trees.structure.nodes import NO_NODE, Routes, int64
from explorer.learners.trees.structure.routing import row_branch
from explorer.learners.trees.structure.tree import Cut, Tree


@dataclass(frozen=True, eq=False)
class PruningSequence(Stored, tag="PruningSequence"):
    """Subtrees, from the largest down to the root alone. Risks are per unit of training weight."""

    node_alphas: Floats
    """For each node of the grown tree, the alpha from which it is no longer split."""
    alphas: Floats
    """For each subtree, the alpha from which it is the best."""
    leaf_counts: Ints
    risks: Floats

    stored_names = {"node_alphas": "node_prices", "alphas": "prices"}

    @classmethod
    def of(cls, grown: Tree, node_risks: Floats, as_rpart: bool = False) -> PruningSequence:
        """`node_risks` has each node's total loss as a leaf."""
        risks = node_risks / grown.weight[0]
        node_alphas = (_rpart_alphas if as_rpart else _weakest_link_alphas)(grown.nodes, risks)
        _cap_by_parents(grown.nodes, node_alphas)
        splits = np.flatnonzero(grown.branch_count)
        splits = splits[np.argsort(node_alphas[splits], kind="stable")]
        # Alphas that differ only by rounding count as one, and the first subtree's is 0.
        ascending = np.concatenate([[0.0], node_alphas[splits]])
        rises = np.diff(ascending) > ROUNDING * (ascending[1:] + ROUNDING**0.5 * np.abs(risks).max())
        starts = np.flatnonzero(np.concatenate([[True], rises]))
        node_alphas[splits] = ascending[starts][np.cumsum(rises)]
        first = grown.first_child[splits]
        saved = np.cumsum((risks[splits] - risks[first] - risks[first + 1])[::-1])
        kept = len(ascending) - np.append(starts[1:], len(ascending))
        subtree_risks = risks[0] - np.concatenate([[0.0], saved])[kept]
        return cls(node_alphas, ascending[starts], (kept + 1).astype(np.int32), subtree_risks)

    def subtree(self, grown: Tree, index: int) -> Cut:
        return grown.cut(self.node_alphas <= self.alphas[index])

    def typical_alphas(self) -> Floats:
        """For each subtree, the geometric mean of the lowest and highest alpha at which it is the best."""
        return np.append(np.sqrt(self.alphas[:-1]) * np.sqrt(self.alphas[1:]), np.inf)

    def losses(self, grown: Tree, test: Dataset, costs: Floats, alphas: Floats, progress: Progress) -> Floats:
        """The weighted sums of the test rows' losses and squared losses, when pruning at each alpha.

        With empty `costs`, a wrong class costs 1, and a wrong number costs its squared error.
        """
        sums = np.zeros((2, len(grown)))
        target, numeric = test.store.column(test.schema.chosen_class), grown.class_count == 0
        _add_losses(
            grown.routes,
            test.store.table(),
            target,
            numeric,
            costs,
            test.rows,
            test.weights,
            sums,
            progress.kernel_progress,
        )
        progress.check()
        # A node is a leaf from its own alpha up to its parent's.
        starts = np.searchsorted(alphas, self.node_alphas)
        ends = np.append(len(alphas), starts[grown.parent[1:]])
        used = starts < ends
        steps = [
            np.bincount(starts[used], row, len(alphas) + 1) - np.bincount(ends[used], row, len(alphas) + 1)
            for row in sums[:, used]
        ]
        return np.cumsum(steps, axis=1)[:, :-1]

    def validate(self) -> None:
        require(self.alphas.ndim == 1 and len(self.alphas), "a pruning sequence is empty")
        require_shape(self.leaf_counts, self.alphas.shape, "a pruning sequence's sizes")
        require_shape(self.risks, self.alphas.shape, "a pruning sequence's risks")


@kernel
def _weakest_link_alphas(nodes: Records, risks: Floats) -> Floats:
    """Prune the weakest link again and again, and return the alpha at which each node is pruned.

    The strength g(t) of a link is the risk that its subtree saves, divided by its number of splits.
    """
    count = len(nodes)
    alphas, parent = np.zeros(count), np.full(count, NO_NODE)
    saving, splits = np.zeros(count), np.zeros(count)
    weakest = np.full(count, np.inf)  # the least g(t) in each node's subtree

    def update(t: int) -> None:
        left, right = nodes[t].first_child, nodes[t].first_child + 1
        saving[t] = max(risks[t] - risks[left] - risks[right], 0.0) + saving[left] + saving[right]
        splits[t] = 1 + splits[left] + splits[right]
        weakest[t] = min(saving[t] / splits[t], weakest[left], weakest[right])

    for t in range(count - 1, -1, -1):
        if nodes[t].branch_count:
            parent[nodes[t].first_child : nodes[t].first_child + 2] = t
            alphas[t] = np.inf  # stays so if the node is removed with an ancestor
            update(t)
    while splits[0]:
        t = 0
        while saving[t] / splits[t] > weakest[t]:
            left = nodes[t].first_child
            t = left if weakest[left] == weakest[t] else left + 1
        alphas[t], saving[t], splits[t], weakest[t] = weakest[t], 0.0, 0.0, np.inf
        while parent[t] != NO_NODE:
            t = parent[t]
            update(t)
    return alphas


@kernel
def _rpart_alphas(nodes: Records, risks: Floats) -> Floats:
    """rpart's shortcut. It asks only whether a node's own children are pruned first, so it can be wrong."""
    alphas, saving, splits = np.zeros(len(nodes)), np.zeros(len(nodes)), np.zeros(len(nodes))
    for t in range(len(nodes) - 1, -1, -1):
        if not nodes[t].branch_count:
            continue
        left, right = int64(nodes[t].first_child), int64(nodes[t].first_child + 1)
        saving[t] = risks[t] - risks[left] - risks[right] + saving[left] + saving[right]
        splits[t] = 1 + splits[left] + splits[right]
        for child in (left, right) if alphas[right] > alphas[left] else (right, left):
            if saving[t] / splits[t] <= alphas[child] * (1 + ROUNDING):
                break
            saving[t] -= saving[child]
            splits[t] -= splits[child]
        alphas[t] = max(saving[t] / splits[t], 0.0)
        if alphas[t] <= ROUNDING * abs(risks[t]):
            saving[t] = splits[t] = 0.0
    return alphas


@kernel(allocates=False)
def _cap_by_parents(nodes: Records, alphas: Floats) -> None:
    """A node is removed no later than its parent."""
    for index in range(len(nodes)):
        for child in range(nodes[index].first_child, nodes[index].first_child + nodes[index].branch_count):
            alphas[child] = min(alphas[child], alphas[index])


@kernel(allocates=False)
def _add_losses(
    routes: Routes,
    values: Values,
    target: Floats,
    numeric: bool,
    costs: Floats,
    rows: Ints,
    weights: Floats,
    sums: Floats,
    kernel_progress: KernelProgress,
) -> None:
    """Add to each node on a row's path the row's loss, and its square, if that node were a leaf."""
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
            index = node.first_child + row_branch(routes, node, values, rows[position])
