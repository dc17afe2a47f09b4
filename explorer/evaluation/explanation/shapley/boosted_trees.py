"""Exact Shapley values of the scores of gradient boosting."""

import numpy as np

from explorer.core.arrays import Ints
from explorer.core.jit.decorator import kernel
from explorer.core.jit.records import Records
from explorer.core.progress import Progress
from explorer.core.system.threads import blocks
from explorer.data.dataset import Dataset
from explorer.evaluation.explanation.shapley.game import Game, Shares, for_all_classes
from explorer.evaluation.explanation.shapley.tree_sum import TreeGroup, TreeSum
from explorer.evaluation.explanation.shapley.tree_walk import Nodes
from explorer.learners.boosting.binning import Bytes
from explorer.learners.boosting.model import BoostedModel
from explorer.learners.boosting.trees import LEAF, BoostedTrees, goes_right

_TREES_IN_A_GROUP = 32


class BoostedScores(TreeSum):
    """The outputs are the number, or a score for each class that occurred in training."""

    def __init__(self, game: Game, model: BoostedModel, progress: Progress) -> None:
        self._binning, self._parts, groups = model.binning, [], []
        self._has_two_classes = len(model.classes) == 2
        players, outputs = game.players[model.binning.attributes], len(model.start)
        for some in blocks(len(model.trees), _TREES_IN_A_GROUP):
            trees = model.trees.between(some.start, some.stop)
            nodes = _nodes(trees, np.arange(some.start, some.stop, dtype=np.int32) % outputs, players)
            groups.append(TreeGroup.of(nodes, trees.starts[:-1], outputs))
            self._parts.append(trees)
            progress.report(some.stop / len(model.trees))
        super().__init__(groups, model.start, game.player_count)

    def tested_values(self, rows: Dataset, progress: Progress) -> Bytes:
        return self._binning.bins(rows, progress)

    def fill_branches(self, group: int, tested: Bytes, branches: Ints, progress: Progress) -> None:
        _fill_branches(self._parts[group].nodes, self._parts[group].label_sets, tested, branches)

    def shares(self, rows: Dataset, progress: Progress) -> Shares:
        scores = super().shares(rows, progress)
        if self._has_two_classes:  # the trees give the log odds of the second, so the first scores 0
            return for_all_classes(np.ones(1, np.int32), 2, 0, scores)
        return scores


def _nodes(trees: BoostedTrees, outputs: Ints, players: Ints) -> Nodes:
    """`outputs` has the output of each tree, and `players` the player of each column."""
    nodes, tree_of_node = trees.nodes, np.repeat(np.arange(len(trees)), np.diff(trees.starts))
    is_leaf, first_child = nodes["column"] == LEAF, trees.starts[tree_of_node] + nodes["first_child"]
    tests = np.flatnonzero(~is_leaf)
    tested, shares = np.zeros(len(nodes), np.int64), np.ones(len(nodes))
    tested[tests], left = players[nodes["column"][tests]], first_child[tests]
    shares[left] = nodes["weight"][left] / (nodes["weight"][left] + nodes["weight"][left + 1])
    shares[left + 1] = 1 - shares[left]
    entries = np.append(0, is_leaf.cumsum()), outputs[tree_of_node[is_leaf]].astype(np.int64)
    return Nodes(first_child, np.where(is_leaf, 0, 2), tested, shares, *entries, nodes["value"][is_leaf])


@kernel
def _fill_branches(nodes: Records, label_sets: Bytes, bins: Bytes, branches: Ints) -> None:
    """Fill `branches`, indexed [node, row], for the rows of `bins`, indexed [column, row]."""
    for number in range(len(nodes)):
        node = nodes[number]
        if node.column != LEAF:
            line = bins[node.column]
            for row in range(branches.shape[1]):
                branches[number, row] = goes_right(node, label_sets, line[row])
