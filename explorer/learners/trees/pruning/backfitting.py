"""Backfitting: once a tree is pruned, the held-out rows are added to its nodes. Its tests do not change."""

import dataclasses

import numpy as np

from explorer.learners.trees.pruning.reduced_error import HeldOut
from explorer.learners.trees.structure.nodes import CELL, NO_NODE
from explorer.learners.trees.structure.tree import Tree, reachable


def backfitted(tree: Tree, held_out: HeldOut) -> Tree:
    nodes, cells = tree.copy_of_nodes(), tree.cells
    weights = tree.weight + held_out.weights
    if tree.class_count:
        table = tree.class_weight_table() + held_out.totals
        owners, labels = table.nonzero()
        cells = np.zeros(len(labels), CELL)
        cells["label"], cells["weight"] = labels, table[owners, labels]
        bounds = np.searchsorted(owners, np.arange(len(tree) + 1))
        nodes["cell_start"], nodes["cell_end"] = bounds[:-1], bounds[1:]
        nodes["prediction"], errors = table.argmax(axis=1), weights - table.max(axis=1)
    else:
        deviations = held_out.totals[:, 0] - held_out.weights * tree.prediction
        shifts = np.divide(deviations, weights, np.zeros(len(tree)), where=weights > 0)
        nodes["prediction"] += shifts
        errors = tree.error + held_out.errors - weights * shifts**2
    nodes["weight"], nodes["error"] = weights, errors.clip(0)
    nodes["basis"] = np.where(weights > 0, np.arange(len(tree)), NO_NODE)
    return dataclasses.replace(tree, nodes=reachable(nodes)[0], cells=cells)
