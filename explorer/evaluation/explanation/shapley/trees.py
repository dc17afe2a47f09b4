"""Exact Shapley values of a single tree, or of an average of trees such as a forest."""

from collections.abc import Sequence

import numpy as np

from explorer.core.arrays import Floats, Ints
from explorer.core.jit.decorator import kernel
from explorer.core.jit.progress import stopped
from explorer.core.progress import KernelProgress, Progress
from explorer.data.dataset import Dataset
from explorer.evaluation.explanation.shapley.game import Game, Shares, for_all_classes
from explorer.evaluation.explanation.shapley.tree_sum import TreeGroup, TreeSum
from explorer.evaluation.explanation.shapley.tree_walk import Nodes
from explorer.learners.trees.structure.model import TreeModel
from explorer.learners.trees.structure.nodes import NO_NODE, Routes
from explorer.learners.trees.structure.routing import row_branch
from explorer.learners.trees.structure.tree import Tree


class AveragedTrees(TreeSum):
    def __init__(self, game: Game, models: Sequence[TreeModel], progress: Progress) -> None:
        self._trees, classes = [model.routing for model in models], game.model.schema.class_count
        # Probabilities add up to 1, so the last class follows from the others. This halves the work for two.
        self._skips_last = classes > 1 and all(map(classifies_every_row, models))
        outputs, groups = classes - self._skips_last, []
        for model in models:
            nodes = _nodes(model.routing, _leaf_values(model)[:, :outputs] / len(models), game.players)
            groups.append(TreeGroup.of(nodes, np.zeros(1, np.int64), outputs))
            progress.report(len(groups) / len(models))
        super().__init__(groups, np.zeros(outputs), game.player_count)

    def tested_values(self, rows: Dataset, progress: Progress) -> Floats:
        return rows.values

    def fill_branches(self, group: int, tested: Floats, branches: Ints, progress: Progress) -> None:
        _fill_branches(self._trees[group].routes, tested, branches, progress.kernel_progress)

    def shares(self, rows: Dataset, progress: Progress) -> Shares:
        found = super().shares(rows, progress)
        if not self._skips_last:
            return found
        last = len(found.base)
        whole = for_all_classes(np.arange(last, dtype=np.int32), last + 1, 1 - found.base.sum(), found)
        whole.values[:, :, last] -= found.values.sum(axis=2)
        return whole


def classifies_every_row(model: TreeModel) -> bool:
    return bool((model.tree.nodes["basis"] != NO_NODE).all())


def _leaf_values(model: TreeModel) -> Floats:
    """The probabilities or the number of each leaf; zeros if it leaves rows unclassified."""
    tree = model.tree
    basis = tree.nodes["basis"][tree.branch_count == 0].astype(np.int64)
    values, has_rows = np.zeros((len(basis), model.schema.class_count)), basis != NO_NODE
    nodes = basis[has_rows]
    if tree.class_count:
        totals = tree.weight[nodes, None] + model.smoothing * tree.class_count
        values[has_rows] = (tree.class_weight_table(nodes) + model.smoothing) / totals
    else:
        values[has_rows, 0] = tree.prediction[nodes]
    return values


def _nodes(tree: Tree, leaf_values: Floats, players: Ints) -> Nodes:
    """`leaf_values` is indexed [leaf, output], with the leaves in the order of their nodes."""
    parent, counts = np.maximum(tree.parent, 0), tree.branch_count.astype(np.int64)
    equal_shares = 1 / np.maximum(counts[parent], 1)
    shares = np.divide(tree.weight, tree.weight[parent], out=equal_shares, where=tree.weight[parent] > 0)
    leaves, outputs = np.nonzero(leaf_values)
    entries = np.bincount(np.flatnonzero(counts == 0)[leaves], minlength=len(tree))
    return Nodes(
        tree.first_child.astype(np.int64),
        counts,
        players[tree.attribute * (counts > 0)].astype(np.int64),
        shares,
        np.append(0, entries.cumsum()),
        outputs.copy(),
        leaf_values[leaves, outputs],
    )


@kernel
def _fill_branches(routes: Routes, values: Floats, branches: Ints, kernel_progress: KernelProgress) -> None:
    """Fill `branches`, indexed [node, row], for the rows of `values`, indexed [attribute, row]."""
    for number in range(len(routes.nodes)):
        node = routes.nodes[number]
        if node.branch_count and not stopped(kernel_progress):
            for row in range(values.shape[1]):
                branches[number, row] = row_branch(routes, node, values, row)
