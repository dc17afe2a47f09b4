"""C4.5's error-based pruning with subtree raising (Quinlan 1993, chapter 4).

`reference/c45.py` has the same steps as short recursive functions. Kernels must use a stack instead.
"""

import math
from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Bools, Floats
from explorer.core.entropy import EPSILON
from explorer.core.jit.decorator import kernel
from explorer.core.jit.progress import stopped
from explorer.core.jit.records import Records, copy, record_type
from explorer.core.jit.struct_ref import by_reference
from explorer.core.jit.tables import Values
from explorer.core.progress import KernelProgress, Progress
from explorer.learners.trees.builder.grower import Grown
from explorer.learners.trees.pruning.error_estimate import Confidence, confidence_at, pessimistic_errors
from explorer.learners.trees.structure.node_stats import add_class_weights, record_stats
from explorer.learners.trees.structure.nodes import CELL, ROW, Routes, int64
from explorer.learners.trees.structure.partition import (
    PART,
    PartitionBuffers,
    divide,
    gather,
    part_size,
    partition_buffers,
    set_part,
    start_at_root,
)
from explorer.learners.trees.structure.tree import Cut, Tree, reachable

_COLLAPSE_SLACK = 1e-3
_PRUNING_SLACK = 0.1
"""C4.5 prefers the smaller tree unless the larger one's estimate is lower by more than this."""
_BUFFER_FACTOR = 8
"""Fractions of rows need extra space. If the buffers fill up, pruning starts again with larger ones."""
BUFFER_FULL = -1

_NODE_STATE = record_type(
    [
        ("start", "i8"),  # start, end and top say where the node's rows are, as in a PART
        ("end", "i8"),
        ("top", "i8"),
        ("estimate", "f8"),  # the pessimistic errors of its subtree, once that is pruned
        ("origin", "i8"),  # the node of the grown tree whose test it has
    ]
)


class Pruner(NamedTuple):
    """The options of pruning, and the arrays that it works in."""

    confidence: Confidence
    raises: bool
    shares_rows: bool
    """Whether any row lacks a value that the tree tests, and so is shared among branches."""
    rows: Records
    stack: Records
    """A PART for each node that waits for its turn."""
    states: Records
    """A _NODE_STATE for each node."""
    class_weights: Floats
    """All 0 between uses."""
    cells: Records

    @classmethod
    def allocate(
        cls,
        confidence: float,
        raises: bool,
        shares_rows: bool,
        classes: int,
        rows: int,
        nodes: int,
        cells: int,
    ) -> "Pruner":
        """The last four arguments say how many of each it has space for."""
        return cls(
            confidence_at(confidence),
            raises,
            shares_rows,
            rows=np.empty(rows, ROW),
            stack=np.empty(2 * nodes + 2, PART),
            states=np.empty(nodes, _NODE_STATE),
            class_weights=np.zeros(classes),
            cells=np.empty(cells, CELL),
        )


def collapse(tree: Tree) -> Cut:
    """Undo the splits that do not lower the errors on the training rows."""
    return tree.cut(useless_splits(tree.nodes))


@kernel
def useless_splits(nodes: Records) -> Bools:
    subtree_errors, useless = np.empty(len(nodes)), np.empty(len(nodes), np.bool_)
    for index in range(len(nodes) - 1, -1, -1):
        node = nodes[index]
        below = subtree_errors[node.first_child : node.first_child + node.branch_count]
        subtree_errors[index] = below.sum() if node.branch_count else node.error
        useless[index] = subtree_errors[index] >= node.error - _COLLAPSE_SLACK
    return useless


def prune(
    grown: Grown, values: Values, confidence: float, raises: bool, shares_rows: bool, progress: Progress
) -> Cut:
    """`values` are those of the store from which the tree was grown."""
    tree, row_count, factor = grown.tree, len(grown.rows), _BUFFER_FACTOR
    buffers = partition_buffers(row_count, tree.branch_count.max())
    while True:
        routes = tree.routes._replace(nodes=tree.copy_of_nodes())
        sizes = factor * row_count, len(tree), factor * (len(tree.cells) + tree.class_count)
        pruner = Pruner.allocate(confidence, raises, shares_rows, tree.class_count, *sizes)
        pruner.rows[:row_count], pruner.states["origin"] = grown.rows, np.arange(len(tree))
        cell_count = prune_nodes(routes, values, row_count, pruner, buffers, progress.kernel_progress)
        progress.check()
        if cell_count != BUFFER_FULL:
            nodes, kept = reachable(routes.nodes)
            pruned = Tree(*routes._replace(nodes=nodes), pruner.cells[:cell_count].copy(), tree.class_count)
            return Cut(pruned, pruner.states["origin"][kept].astype(np.int32))
        factor *= _BUFFER_FACTOR


@kernel(allocates=False)
def prune_nodes(
    the_routes: Routes,
    values: Values,
    row_count: int,
    the_pruner: Pruner,
    the_buffers: PartitionBuffers,
    kernel_progress: KernelProgress,
) -> int:
    """Prune the nodes in place, and return the number of cells that they use.

    A node is on the stack twice: first to pass its rows to its children, and then, as ~node, to be pruned.
    """
    routes, pruner, buffers = by_reference(the_routes), by_reference(the_pruner), by_reference(the_buffers)
    rows, stack, cells, class_weights = pruner.rows, pruner.stack, pruner.cells, pruner.class_weights
    height, cell_count = start_at_root(stack, row_count), int64(0)
    while height > 0 and not stopped(kernel_progress):
        height -= 1
        part = stack[height]
        if part.node < 0:
            height = _prune_node(routes, values, pruner, height, buffers, kernel_progress)
            continue
        if part.top + part_size(part) > len(rows) or cell_count + len(class_weights) > len(cells):
            return BUFFER_FULL
        gather(part, rows)
        node, state, own = routes.nodes[part.node], pruner.states[part.node], rows[part.start : part.end]
        state.start, state.end, state.top = part.start, part.end, part.top
        cell_count = record_stats(
            node, part.node, own, class_weights[:0], class_weights, cells, cell_count, EPSILON
        )
        state.estimate = pessimistic_errors(node.weight, node.error, pruner.confidence)
        if node.branch_count:
            copy(stack[height + 1], part)
            part.node = ~part.node
            height = divide(routes, values, rows, buffers, stack, height + 1)
    return BUFFER_FULL if height == BUFFER_FULL else cell_count


@kernel(inline=True)
def _prune_node(
    routes: Routes,
    values: Values,
    pruner: Pruner,
    height: int,
    buffers: PartitionBuffers,
    kernel_progress: KernelProgress,
) -> int:
    """Keep a subtree, or replace it by a leaf, or by its largest branch. Returns the stack's new height."""
    nodes, states, index = routes.nodes, pruner.states, ~pruner.stack[height].node
    node, state = nodes[index], states[index]
    as_leaf, as_subtree, largest = state.estimate, 0.0, int64(node.first_child)
    for child in range(node.first_child, node.first_child + node.branch_count):
        as_subtree += states[child].estimate
        if nodes[largest].weight - nodes[child].weight < EPSILON:
            largest = child
    as_raised, limit = math.inf, as_subtree + 2 * _PRUNING_SLACK
    if pruner.raises:
        as_raised = _estimate_if_raised(
            routes, values, pruner, height, largest, limit, buffers, kernel_progress
        )
        if as_raised == BUFFER_FULL:
            return BUFFER_FULL
    if as_leaf - min(as_subtree, as_raised) < _PRUNING_SLACK + EPSILON:
        node.branch_count = 0
    elif as_raised - as_subtree < _PRUNING_SLACK + EPSILON:
        copy(node, nodes[largest])
        state.origin = states[largest].origin
        set_part(pruner.stack[height], index, state.start, state.end, state.top)  # it is pruned again
        return height + 1
    else:
        state.estimate = as_subtree
    return height


@kernel(inline=True)
def _estimate_if_raised(
    routes: Routes,
    values: Values,
    pruner: Pruner,
    bottom: int,
    largest: int,
    limit: float,
    buffers: PartitionBuffers,
    kernel_progress: KernelProgress,
) -> float:
    """The estimate for the largest branch if it had all the rows of its parent, which is `stack[bottom]`.

    If no rows are shared, the branch's own rows stay in their leaves, and only the others are sent down.
    Otherwise the time would grow with the square of the depth. More rows never lower a leaf's estimate,
    so the work can stop at `limit`.
    """
    rows, stack, keeps = pruner.rows, pruner.stack, not pruner.shares_rows
    parent, branch = pruner.states[~stack[bottom].node], pruner.states[largest]
    end = parent.top
    if end + parent.end - parent.start > len(rows):
        return BUFFER_FULL
    kept_start, kept_end = (branch.start, branch.end) if keeps else (parent.end, parent.end)
    for first, last in ((parent.start, kept_start), (kept_end, parent.end)):
        for index in range(first, last):
            copy(rows[end], rows[index])
            end += 1
    set_part(stack[bottom], largest, parent.top, end, end)
    estimate, height = branch.estimate if keeps else 0.0, bottom + 1
    while height > bottom and estimate < limit and not stopped(kernel_progress):
        height -= 1
        part = stack[height]
        if part.top + part_size(part) > len(rows):
            return BUFFER_FULL
        gather(part, rows)
        node = routes.nodes[part.node]
        if part.start == part.end:
            continue
        if node.branch_count:
            height = divide(routes, values, rows, buffers, stack, height)
        else:
            kept = pruner.cells[node.cell_start : node.cell_end if keeps else node.cell_start]
            estimate += _leaf_estimate(rows[part.start : part.end], kept, pruner)
            estimate -= pruner.states[part.node].estimate if keeps else 0.0
    return estimate


@kernel(inline=True)
def _leaf_estimate(rows: Records, kept: Records, pruner: Pruner) -> float:
    """The estimate for a leaf that has these rows as well as the class weights in `kept`."""
    class_weights, weight, majority = pruner.class_weights, 0.0, 0.0
    for cell in kept:
        class_weights[cell.label] = cell.weight
        weight += cell.weight
    weight += add_class_weights(rows, class_weights)
    for label in range(len(class_weights)):
        majority, class_weights[label] = max(majority, class_weights[label]), 0.0
    return pessimistic_errors(weight, max(weight - majority, 0.0), pruner.confidence)
