"""Reduced-error pruning: Quinlan (1987), "Simplifying decision trees"."""

import numpy as np

from explorer.core.arrays import Floats, Ints
from explorer.core.entropy import EPSILON
from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.learners.trees.structure.routing import rows_by_node
from explorer.learners.trees.structure.tree import Tree


def reduced_error_leaves(tree: Tree, held_out: Dataset, progress: Progress) -> Ints:
    """The nodes to turn into leaves: those with no more errors on the held-out rows than their subtrees."""
    errors, leaves = _errors_as_leaves(tree, held_out.with_known_class(), progress), []
    for node in np.flatnonzero(tree.branch_count)[::-1].tolist():  # children come before their parents
        subtree_errors = errors[tree.children(node)].sum()
        if errors[node] - subtree_errors < EPSILON:
            leaves.append(node)
        else:
            errors[node] = subtree_errors
    return np.array(leaves, np.int32)


def _errors_as_leaves(tree: Tree, rows: Dataset, progress: Progress) -> Floats:
    """For each node, the weight of these rows that it would misclassify as a leaf."""
    errors = np.zeros(len(tree))
    for node, positions, fractions in rows_by_node(tree.routes, rows, np.ones(len(tree), bool)):
        progress.check()
        errors[node] = (rows.weights[positions] * fractions)[
            rows.classes[positions] != tree.prediction[node]
        ].sum()
    return errors
