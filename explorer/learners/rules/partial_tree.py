"""PART's partial tree: a C4.5 tree that is grown only as far as is needed to find one good leaf.

A node's children are expanded in the order of their entropy. If all end as leaves, the node may be pruned to
a leaf too, and its siblings then have their turn. Growth ends as soon as a subtree survives pruning.
Tests are chosen, and rows are divided, by the code that J48 uses.
"""

import math
from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.entropy import EPSILON, LN2
from explorer.core.jit.decorator import kernel
from explorer.core.jit.progress import stopped
from explorer.core.jit.records import Record, Records, clear, copy, record_type
from explorer.core.jit.struct_ref import by_reference
from explorer.core.jit.tables import Values, value_at
from explorer.core.progress import KernelProgress
from explorer.learners.trees.builder.depth_first import must_stop
from explorer.learners.trees.builder.state import TrainingData
from explorer.learners.trees.criteria.entropy import x_log_x
from explorer.learners.trees.pruning.error_estimate import Confidence, pessimistic_errors
from explorer.learners.trees.splitters.best_split import best_split, observe_classes
from explorer.learners.trees.splitters.buffers import NO_WINNER, SplitBuffers
from explorer.learners.trees.splitters.columns import levels_of
from explorer.learners.trees.splitters.fast.histograms import Histograms
from explorer.learners.trees.splitters.numeric import place_threshold
from explorer.learners.trees.structure.node_stats import record_stats
from explorer.learners.trees.structure.nodes import (
    EACH_LABEL,
    NO_BRANCH,
    NO_NODE,
    Routes,
    int64,
    with_capacity,
)
from explorer.learners.trees.structure.partition import PartitionBuffers, divide, gather, part_size, set_part
from explorer.learners.trees.structure.routing import branch_of_value

UNPRUNED, PESSIMISTIC, REDUCED_ERROR = range(3)

VISIT = record_type(
    [
        ("parent", "i8"),
        ("share", "f8"),  # of the parent's weight
        ("entropy", "f8"),
        ("is_expanded", "i8"),  # whether it has had its turn
    ]
)
"""What the search knows about a node."""


class Pruning(NamedTuple):
    method: int
    confidence: Confidence


class Workspace(NamedTuple):
    """Arrays that serve all the rules of one list."""

    buffers: SplitBuffers
    histograms: Histograms
    partition: PartitionBuffers
    routes: Routes
    parts: Records
    """With `routes.nodes` and `visits`, the first space for nodes. A large tree makes longer copies."""
    visits: Records
    class_weights: Floats
    cells: Records
    """The class weights of the node that was measured last."""


@kernel(python=False)
def _measure(node: Record, rows: Records, data: TrainingData, space: Workspace) -> float:
    """Record the node's weight, majority and errors. Returns its entropy."""
    clear(node)
    count = record_stats(
        node, int64(0), rows, data.target, space.class_weights, space.cells, int64(0), EPSILON
    )
    information = x_log_x(node.weight, EPSILON)
    for cell in space.cells[:count]:
        information -= x_log_x(cell.weight, EPSILON)
    return information / (node.weight * LN2)


@kernel(python=False)
def _choose_test(
    node: Record, rows: Records, data: TrainingData, space: Workspace, progress: KernelProgress
) -> None:
    """Give the node C4.5's test, unless it must be a leaf."""
    _measure(node, rows, data, space)
    params, ranks, buffers = data.params, data.ranks, space.buffers
    if must_stop(node, len(rows), int64(0), params):
        return
    stats = observe_classes(rows, space.cells[: node.cell_end], data.class_factors, buffers, params.criterion)
    scores_all = len(rows) < 0  # False, but not a constant, for which the splitter would be compiled again
    winner = best_split(
        rows, int64(0), scores_all, ranks, buffers, space.histograms, None, stats, params, progress
    )
    if winner != NO_WINNER and not stopped(progress):
        column, best = ranks.columns[winner], buffers.candidates[winner]
        place_threshold(best, levels_of(ranks, column.attribute))
        node.kind, node.attribute, node.threshold = best.kind, column.attribute, best.threshold
        node.branch_count, node.missing_branch = (
            column.label_count if best.kind == EACH_LABEL else 2,
            NO_BRANCH,
        )


@kernel(python=False)
def _next_child(node: Record, nodes: Records, visits: Records, min_weight: float) -> int:
    """The child of least entropy that has not had its turn, and is heavy enough. NO_NODE if there is none."""
    best, least = NO_NODE, math.inf
    for child in range(node.first_child, node.first_child + node.branch_count):
        if not visits[child].is_expanded and nodes[child].weight > max(min_weight - EPSILON, 0.0):
            if visits[child].entropy < EPSILON:
                return child
            if visits[child].entropy < least - EPSILON:
                best, least = child, visits[child].entropy
    return best


@kernel(python=False, inline=True)
def _share_reaching(index: int, row: int, values: Values, routes: Routes, visits: Records) -> float:
    """The part of a row that gets from the root to this node."""
    share = 1.0
    while index:
        parent = routes.nodes[visits[index].parent]
        branch = branch_of_value(parent, routes.sides, value_at(values, parent.attribute, row))
        if branch == NO_BRANCH:
            share *= visits[index].share
        elif parent.first_child + branch != index:
            return 0.0
        index = visits[index].parent
    return share


@kernel(python=False)
def _should_prune(
    index: int, held_out: Records, values: Values, routes: Routes, visits: Records, pruning: Pruning
) -> bool:
    """Whether one leaf is expected to do as well as this node's children, which are all leaves."""
    node, as_leaf, as_tree = routes.nodes[index], 0.0, 0.0
    children = routes.nodes[node.first_child : node.first_child + node.branch_count]
    if pruning.method == PESSIMISTIC:
        for child in children:
            as_tree += pessimistic_errors(child.weight, child.error, pruning.confidence)
        return pessimistic_errors(node.weight, node.error, pruning.confidence) < as_tree + 0.1 + EPSILON
    for row in held_out:
        weight = row.weight * _share_reaching(index, row.row, values, routes, visits)
        if weight == 0:
            continue
        as_leaf += weight * (row.label != node.prediction)
        taken = branch_of_value(node, routes.sides, value_at(values, node.attribute, row.row))
        for branch in range(len(children)):
            share = visits[node.first_child + branch].share if taken == NO_BRANCH else 1.0 * (branch == taken)
            predictor = children[branch] if children[branch].weight > EPSILON else node
            as_tree += weight * share * (row.label != predictor.prediction)
    return pruning.method == REDUCED_ERROR and as_leaf < as_tree + EPSILON


@kernel(python=False)
def _heaviest_leaf(last: int, nodes: Records, visits: Records) -> int:
    """Of the leaves that had their turn. They are children of node `last`, or of one of its ancestors."""
    index, best = last, NO_NODE
    while index != NO_NODE:
        node, below, best = nodes[index], best, NO_NODE
        for child in range(node.first_child, node.first_child + node.branch_count):
            leaf = below if nodes[child].branch_count else child
            if visits[child].is_expanded and (
                best == NO_NODE or nodes[leaf].weight - nodes[best].weight > EPSILON
            ):
                best = leaf
        index = visits[index].parent
    return max(best, 0)


@kernel(python=False)
def _remove_covered(
    rows: Records, leaf: int, values: Values, routes: Routes, visits: Records, covered: Floats
) -> int:
    """Keep the rows that miss the leaf, and return their number. Add the rest to `covered`, by class."""
    count = 0
    for row in rows:
        share = _share_reaching(leaf, row.row, values, routes, visits)
        covered[row.label] += row.weight * share
        if share < 1 - EPSILON:
            row.weight *= 1 - share
            copy(rows[count], row)
            count += 1
    return count


@kernel
def next_rule(
    tables: tuple[TrainingData, Workspace],
    training: Records,
    held_out: Records,
    pruning: Pruning,
    progress: KernelProgress,
) -> tuple[Floats, Floats, int, int]:
    """Build a partial tree, and remove the rows of its best leaf from `training` and `held_out`.

    Returns the path up from that leaf, its class weights, and how many rows of each kind are left.
    Each step of the path is an attribute, a kind of test, a threshold, a branch, and that branch's share.
    """
    data, space = by_reference(tables[0]), by_reference(tables[1])
    routes, parts, visits = tables[1].routes, space.parts, space.visits
    rows = with_capacity(training[:0], len(training))
    for position in range(len(training)):
        copy(rows[position], training[position])
    set_part(parts[0], int64(0), int64(0), len(training), len(training))
    visits[0].parent, visits[0].is_expanded = NO_NODE, False
    index, node_count = int64(0), int64(1)
    while not stopped(progress):
        if not visits[index].is_expanded:
            visits[index].is_expanded = True
            rows = with_capacity(rows, parts[index].top + part_size(parts[index]))
            gather(parts[index], rows)
            _choose_test(
                routes.nodes[index], rows[parts[index].start : parts[index].end], data, space, progress
            )
            if routes.nodes[index].branch_count:
                first, node_count = node_count, node_count + routes.nodes[index].branch_count
                nodes = with_capacity(routes.nodes, node_count)
                routes = Routes(nodes, routes.surrogates, routes.sides, routes.corners)
                parts, visits = with_capacity(parts, node_count + 1), with_capacity(visits, node_count)
                nodes[index].first_child = first
                copy(parts[first], parts[index])
                divide(by_reference(routes), data.values, rows, space.partition, parts, first)
                for child in range(first, node_count):
                    visit, trial = visits[child], parts[node_count]
                    copy(trial, parts[child])  # siblings gather their rows into the same free space
                    rows = with_capacity(rows, trial.top + part_size(trial))
                    gather(trial, rows)
                    visit.entropy = _measure(nodes[child], rows[trial.start : trial.end], data, space)
                    visit.parent, visit.is_expanded = index, False
                    visit.share = nodes[child].weight / nodes[index].weight
        node = routes.nodes[index]
        child = _next_child(node, routes.nodes, visits, data.params.stopping.min_leaf_weight)
        if child != NO_NODE:
            index = child
            continue
        if node.branch_count:
            if not _should_prune(index, held_out, data.values, routes, visits, pruning):
                break
            node.branch_count, node_count = 0, node.first_child
        if index == 0:
            break
        index = visits[index].parent

    leaf, covered = _heaviest_leaf(index, routes.nodes, visits), np.zeros(len(space.class_weights))
    held_out_left = _remove_covered(held_out, leaf, data.values, routes, visits, np.zeros(len(covered)))
    training_left = _remove_covered(training, leaf, data.values, routes, visits, covered)
    path, length = np.empty((node_count, 5)), 0
    while leaf:
        parent, step = routes.nodes[visits[leaf].parent], path[length]
        step[0], step[1], step[2] = parent.attribute, parent.kind, parent.threshold
        step[3], step[4] = leaf - parent.first_child, visits[leaf].share
        leaf, length = visits[leaf].parent, length + 1
    return path[:length], covered, training_left, held_out_left
