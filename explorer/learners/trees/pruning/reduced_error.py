"""Reduced-error pruning: Quinlan (1987), "Simplifying decision trees"."""

import numpy as np

from explorer.core.arrays import Ints
from explorer.core.entropy import EPSILON
from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.learners.trees.structure.routing import rows_by_node
from explorer.learners.trees.structure.tree import Tree


def reduced_error_leaves(tree: Tree, held_out: Dataset, progress: Progress) -> Ints:
    """The nodes to turn into leaves: those with no more errors on the held-out rows than their subtrees.

    Every held-out row must have a class.
    """
    errors, leaves = np.zeros(len(tree)), []  # at first, each node's errors as a leaf
    for node, positions, fractions in rows_by_node(tree.routes, held_out, np.ones(len(tree), bool)):
        progress.check()
        is_wrong = held_out.classes[positions] != tree.prediction[node]
        errors[node] = (held_out.weights[positions] * fractions)[is_wrong].sum()
    for node in np.flatnonzero(tree.branch_count)[::-1].tolist():  # children come before their parents
        subtree_errors = errors[tree.children(node)].sum()
        if errors[node] - subtree_errors < EPSILON:
            leaves.append(node)
        else:
            errors[node] = subtree_errors
    return np.array(leaves, np.int32)
