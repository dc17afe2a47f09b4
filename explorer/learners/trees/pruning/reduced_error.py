"""Reduced-error pruning: Quinlan (1987), "Simplifying decision trees"."""

from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Floats, Ints
from explorer.core.entropy import EPSILON
from explorer.core.jit.decorator import kernel
from explorer.core.jit.progress import stopped
from explorer.core.jit.tables import Values
from explorer.core.progress import KernelProgress, Progress
from explorer.data.dataset import Dataset
from explorer.learners.trees.structure.nodes import NO_BRANCH, Routes
from explorer.learners.trees.structure.routing import row_branch
from explorer.learners.trees.structure.tree import Tree


class HeldOut(NamedTuple):
    """Totals of the held-out rows that reach each node."""

    weights: Floats
    errors: Floats
    """The weight that the node would misclassify as a leaf, or its sum of squared errors."""
    totals: Floats
    """Indexed [node, class]: the weight of each class, or the weighted sum of a numeric class."""


def held_out_totals(
    tree: Tree, rows: Dataset, progress: Progress, shares: Floats | None = None, with_totals: bool = False
) -> HeldOut:
    """Every row must have a class. `totals` can be large, so it has no columns unless it is asked for.

    `shares` has the part that each node gets of a row that lacks its parent's value. By default, it is the
    node's part of the parent's weight.
    """
    if shares is None:
        above = tree.weight[tree.parent]
        shares = np.divide(tree.weight, above, np.zeros(len(tree)), where=above > 0)
    width = rows.schema.class_count * with_totals
    found = HeldOut(np.zeros(len(tree)), np.zeros(len(tree)), np.zeros((len(tree), width)))
    columns = rows.store.table(), rows.rows, rows.target, rows.weights
    stack = np.empty(len(tree), np.int32), np.empty(len(tree))
    _add_rows(tree.routes, shares, *columns, not tree.class_count, found, *stack, progress.kernel_progress)
    progress.check()
    return found


def reduced_error_leaves(
    tree: Tree,
    held_out: Dataset,
    progress: Progress,
    shares: Floats | None = None,
    tolerance: float = EPSILON,
) -> Ints:
    """The nodes to turn into leaves: those with no more errors on the held-out rows than their subtrees."""
    errors = held_out_totals(tree, held_out, progress, shares).errors
    is_useless = (tree.branch_count > 0) & (errors - subtree_errors(tree, errors) <= tolerance)
    return np.flatnonzero(is_useless).astype(np.int32)


def subtree_errors(tree: Tree, errors: Floats) -> Floats:
    """The errors of each node's subtree, once that is pruned. `errors` has those of each node as a leaf."""
    below = np.where(tree.branch_count > 0, 0.0, errors)
    for level in tree.levels[:0:-1]:
        np.add.at(below, tree.parent[level], np.minimum(errors[level], below[level]))
    return below


@kernel(allocates=False)
def _add_rows(
    routes: Routes,
    shares: Floats,
    values: Values,
    rows: Ints,
    target: Floats,
    weights: Floats,
    is_numeric: bool,
    found: HeldOut,
    waiting: Ints,
    waiting_weights: Floats,
    kernel_progress: KernelProgress,
) -> None:
    """Send each row down the tree. One with a missing value is shared, and its parts wait on a stack."""
    nodes = routes.nodes
    for position in range(len(rows)):
        waiting[0], waiting_weights[0], count = 0, weights[position], 1
        while count and not stopped(kernel_progress):
            count -= 1
            number, weight, actual = waiting[count], waiting_weights[count], target[position]
            node = nodes[number]
            miss = node.prediction - actual
            found.weights[number] += weight
            found.errors[number] += weight * (miss * miss if is_numeric else miss != 0)
            if found.totals.shape[1]:
                column, amount = (0, weight * actual) if is_numeric else (int(actual), weight)
                found.totals[number, column] += amount
            if not node.branch_count:
                continue
            branch = row_branch(routes, node, values, rows[position])
            if branch != NO_BRANCH:
                waiting[count], waiting_weights[count], count = node.first_child + branch, weight, count + 1
                continue
            for child in range(node.first_child, node.first_child + node.branch_count):
                waiting[count], waiting_weights[count] = child, weight * shares[child]
                count += shares[child] > 0
