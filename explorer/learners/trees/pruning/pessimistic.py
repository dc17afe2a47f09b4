"""C4.5's ways to shrink a tree."""

import math
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Bools, Floats, Ints
from explorer.core.entropy import EPSILON
from explorer.core.jit.decorator import kernel
from explorer.core.jit.progress import stopped
from explorer.core.jit.records import Record, Records, copy, record_type
from explorer.core.jit.struct_ref import by_reference
from explorer.core.progress import KernelProgress, Progress
from explorer.data.dataset import Dataset
from explorer.learners.trees.builder.grower import Grown
from explorer.learners.trees.structure.node_stats import add_up, note
from explorer.learners.trees.structure.nodes import CELL, NO_BRANCH, ROW, Routes, int64
from explorer.learners.trees.structure.partition import (
    PART,
    Divider,
    begin,
    divide,
    divider,
    gather,
    size_of,
    start_at_root,
)
from explorer.learners.trees.structure.routing import branches_of
from explorer.learners.trees.structure.tree import Cut, Tree, reachable

_COLLAPSE_SLACK = 1e-3
_PRUNING_SLACK = 0.1

_VISIT = record_type(
    [
        ("start", "i8"),
        ("end", "i8"),
        ("top", "i8"),
        ("as_leaf", "f8"),  # pessimistic errors
        ("as_tree", "f8"),
        ("origin", "i8"),
        ("as_grown", "i8"),  # its rows lie as growing left them, and it has been weighed
    ]
)
"""What pruning knows of a node."""
_NO_ROOM = -1
_FIRST_ROOMINESS = 8


class _Pessimism(NamedTuple):
    confidence: float
    z: float
    raises: bool
    shares_rows: bool
    """Whether any row lacks a value that the tree tests."""


class _Bench(NamedTuple):
    rows: Records
    parts: Records
    visits: Records
    tally: Floats
    cells: Records


def collapse(grown: Grown) -> tuple[Grown, Ints]:
    """Undo the splits that do not lower the errors on the training rows. Also gives each node's origin."""
    useless = np.empty(len(grown.tree), bool)
    _find_useless(grown.tree.nodes, np.empty(len(useless)), useless)
    tree, origin = grown.tree.cut(useless)
    return Grown(tree, grown.rows, grown.sizes.take(origin) if len(grown.sizes) else grown.sizes), origin


@kernel(allocates=False)
def _find_useless(nodes: Records, leaf_errors: Floats, useless: Bools) -> None:
    for index in range(len(nodes) - 1, -1, -1):
        node = nodes[index]
        leaf_errors[index] = 0.0 if node.branch_count else node.error
        for child in range(node.first_child, node.first_child + node.branch_count):
            leaf_errors[index] += leaf_errors[child]
        useless[index] = leaf_errors[index] >= node.error - _COLLAPSE_SLACK


def prune(
    grown: Grown, values: Floats, confidence: float, raises: bool, shares_rows: bool, progress: Progress
) -> Cut:
    """Error-based pruning (Quinlan 1993, chapter 4). A node's origin is the node whose test it has."""
    single = np.float32(confidence)
    z = NormalDist().inv_cdf(min(float(1 - single), 1 - 2**-53)) if single < 1 else 0.0
    pessimism = _Pessimism(float(single), z, raises, shares_rows)
    tree, own, sizes = grown
    tally = np.zeros(tree.class_count)
    room, parts = divider(len(own), tree.branch_count.max()), np.empty(2 * len(tree) + 2, PART)
    visits, roominess = np.empty(len(tree), _VISIT), _FIRST_ROOMINESS
    while True:
        routes, rows = tree.routes._replace(nodes=tree.copy_of_nodes()), np.empty(roominess * len(own), ROW)
        rows.view(np.uint8)[: own.nbytes] = own.view(np.uint8)
        cells = np.empty(roominess * (len(tree.cells) + len(tally)), CELL)
        cells[: len(tree.cells)] = tree.cells
        bench = _Bench(rows, parts, visits, tally, cells)
        cell_count = _prune(
            routes, values, bench, len(own), len(tree.cells), sizes, room, pessimism, progress.kernel_progress
        )
        progress.check()
        if cell_count != _NO_ROOM:
            nodes, places = reachable(routes.nodes)
            pruned = Tree.of(routes._replace(nodes=nodes), cells[:cell_count].copy(), tree.class_count)
            return Cut(pruned, visits["origin"][places].astype(np.int32))
        roominess *= _FIRST_ROOMINESS


@kernel(python=False)
def _upper_limit(weight: float, errors: float, z: float) -> float:
    """The errors at the upper end of the confidence interval, by the normal approximation."""
    if errors + 0.5 >= weight:
        return max(weight, errors)
    rate = (errors + 0.5) / weight
    spread = z * math.sqrt(rate / weight - rate * rate / weight + z * z / (4 * weight * weight))
    return weight * (rate + z * z / (2 * weight) + spread) / (1 + z * z / weight)


@kernel(python=False)
def _pessimistic(weight: float, errors: float, pessimism: _Pessimism) -> float:
    if weight < EPSILON:
        return 0.0
    if pessimism.confidence > 0.5:
        return errors
    if errors >= 1:
        return _upper_limit(weight, errors, pessimism.z)
    # The approximation fails here, so go from the exact figure for no errors towards that for one.
    flawless = weight * (1 - pessimism.confidence ** (1 / weight))
    return errors + flawless + errors * (_upper_limit(weight, 1.0, pessimism.z) - 1 - flawless)


@kernel(inline=True)
def _as_leaf(rows: Records, kept: Records, tally: Floats, pessimism: _Pessimism) -> float:
    """The pessimistic errors of a leaf that has these rows besides the `kept` cells."""
    weight = majority = 0.0
    for cell in kept:
        tally[cell.label] = cell.weight
        weight += cell.weight
    weight += add_up(rows, tally)
    for label in range(len(tally)):
        majority, tally[label] = max(majority, tally[label]), 0.0
    return _pessimistic(weight, max(weight - majority, 0.0), pessimism)


@kernel(python=False)
def _gathered(part: Record, rows: Records) -> bool:
    if part.top + size_of(part) > len(rows):
        return False
    gather(part, rows)
    return True


@kernel(inline=True)
def _if_raised(
    routes: Routes,
    values: Floats,
    bench: _Bench,
    at: int,
    visit: Record,
    heaviest: int,
    hopeless: float,
    room: Divider,
    pessimism: _Pessimism,
    kernel_progress: KernelProgress,
) -> float:
    """The pessimistic errors of the heaviest branch if it had all its parent's rows, up to `hopeless`.

    Unless rows are shared, its own rows stay where they are, so only the others need to be sent down. That
    keeps the time for a very deep tree from growing with the square of its depth. More rows never lower
    a leaf's pessimistic errors, so the count only rises.
    """
    rows, parts, keeps = bench.rows, bench.parts, not pessimism.shares_rows
    branch, end = bench.visits[heaviest], visit.top
    if end + visit.end - visit.start > len(rows):
        return _NO_ROOM
    kept_start, kept_end = (branch.start, branch.end) if keeps else (visit.end, visit.end)
    for first, last in ((visit.start, kept_start), (kept_end, visit.end)):
        for index in range(first, last):
            copy(rows[end], rows[index])
            end += 1
    begin(parts[at], heaviest, visit.top, end, end)
    errors, waiting = branch.as_tree if keeps else 0.0, at + 1
    while waiting > at and errors < hopeless and not stopped(kernel_progress):
        waiting -= 1
        part = parts[waiting]
        node = routes.nodes[part.node]
        if not _gathered(part, rows):
            return _NO_ROOM
        if part.start == part.end:
            continue
        if node.branch_count:
            waiting = divide(routes, values, rows, room, parts, waiting)
        else:
            kept = bench.cells[node.cell_start : node.cell_end if keeps else node.cell_start]
            errors += _as_leaf(rows[part.start : part.end], kept, bench.tally, pessimism)
            errors -= bench.visits[part.node].as_tree if keeps else 0.0
    return errors


@kernel(inline=True)
def _divide_as_grown(node: Record, sizes: Ints, parts: Records, at: int) -> int:
    """`divide`, for rows that are in the order of their leaves already."""
    start, top = parts[at].start, parts[at].top
    for branch in range(node.branch_count):
        child = int64(node.first_child + branch)
        begin(parts[at + branch], child, start, start + sizes[child], top)
        start += sizes[child]
    return at + node.branch_count


@kernel(allocates=False)
def _prune(
    the_routes: Routes,
    values: Floats,
    the_bench: _Bench,
    size: int,
    cell_count: int,
    sizes: Ints,
    the_room: Divider,
    pessimism: _Pessimism,
    kernel_progress: KernelProgress,
) -> int:
    """Returns the number of cells. A node waits twice: for its rows, then (as ~node) for its children."""
    routes, bench, room = by_reference(the_routes), by_reference(the_bench), by_reference(the_room)
    nodes, rows, parts, visits = routes.nodes, bench.rows, bench.parts, bench.visits
    for index in range(len(visits)):
        visits[index].origin, visits[index].as_grown = index, len(sizes) > 0
    waiting = start_at_root(parts, size)
    while waiting and not stopped(kernel_progress):
        waiting -= 1
        part = parts[waiting]
        if part.node >= 0:
            if not _gathered(part, rows) or cell_count + len(bench.tally) > len(bench.cells):
                return _NO_ROOM
            node, visit, own = nodes[part.node], visits[part.node], rows[part.start : part.end]
            visit.start, visit.end, visit.top = part.start, part.end, part.top
            as_grown, visit.as_grown = visit.as_grown, False
            if not as_grown:
                cell_count = note(
                    node, part.node, own, values[0], bench.tally, bench.cells, cell_count, EPSILON
                )
            visit.as_tree = visit.as_leaf = _pessimistic(node.weight, node.error, pessimism)
            if node.branch_count:
                waiting += 1
                copy(parts[waiting], part)
                part.node = ~part.node
                if as_grown:
                    waiting = _divide_as_grown(node, sizes, parts, waiting)
                else:
                    waiting = divide(routes, values, rows, room, parts, waiting)
            continue
        index = ~part.node
        node, visit = nodes[index], visits[index]
        heaviest, as_tree = int64(node.first_child), 0.0
        for child in range(node.first_child, node.first_child + node.branch_count):
            as_tree += visits[child].as_tree
            if nodes[heaviest].weight - nodes[child].weight < EPSILON:
                heaviest = child
        raised, hopeless = math.inf, as_tree + 2 * _PRUNING_SLACK
        if pessimism.raises:
            raised = _if_raised(
                routes, values, bench, waiting, visit, heaviest, hopeless, room, pessimism, kernel_progress
            )
            if raised == _NO_ROOM:
                return _NO_ROOM
        if visit.as_leaf - min(as_tree, raised) < _PRUNING_SLACK + EPSILON:
            node.branch_count = 0
        elif raised - as_tree < _PRUNING_SLACK + EPSILON:
            copy(node, nodes[heaviest])
            visit.origin = visits[heaviest].origin
            begin(parts[waiting], index, visit.start, visit.end, visit.top)
            waiting += 1
        else:
            visit.as_tree = as_tree
    return cell_count


def reduced_error_leaves(tree: Tree, held_out: Dataset, progress: Progress) -> Ints:
    """The nodes that err no more on the held-out rows than their subtrees do (Quinlan 1987)."""
    held_out = held_out.with_known_class()
    errors = np.zeros(len(tree))
    waiting = [(0, np.arange(len(held_out)), held_out.weights)]
    while waiting:
        progress.check()
        node, positions, weights = waiting.pop()
        errors[node] = weights[held_out.classes[positions] != tree.prediction[node]].sum()
        if not (len(positions) and tree.branch_count[node]):
            continue
        branches = branches_of(tree.routes, node, held_out.store.dense(), held_out.take(positions).rows)
        for branch, child in enumerate(tree.children(node)):
            share = tree.weight[child] / tree.weight[node]
            reaching = weights * np.where(branches == NO_BRANCH, share, branches == branch)
            waiting.append((child, positions[reaching > 0], reaching[reaching > 0]))
    leaves = []
    for node in np.flatnonzero(tree.branch_count)[::-1].tolist():
        children = tree.children(node)
        as_tree = errors[children.start : children.stop].sum()
        if errors[node] - as_tree < EPSILON:
            leaves.append(node)
        else:
            errors[node] = as_tree
    return np.array(leaves, np.int32)
