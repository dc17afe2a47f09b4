"""Noting at each node what reaches it: its weight, classes or mean, and errors."""

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.jit.decorator import kernel
from explorer.core.jit.progress import stopped
from explorer.core.jit.records import Record, Records
from explorer.core.jit.simd import WIDTH, at, filled, places, where
from explorer.core.jit.struct_ref import by_reference
from explorer.core.progress import KernelProgress, Progress
from explorer.data.dataset import Dataset
from explorer.learners.trees.structure.nodes import CELL, NO_NODE, Routes, int64, with_room
from explorer.learners.trees.structure.partition import (
    PART,
    Divider,
    divide,
    divider,
    gather,
    row_records,
    size_of,
    start_at_root,
)
from explorer.learners.trees.structure.tree import Tree, reachable


def weighed(routes: Routes, data: Dataset, progress: Progress) -> Tree:
    """The tree with these tests. An empty node predicts as its parent does."""
    rows, nodes, values = row_records(data), routes.nodes, data.store.dense()
    tally = np.zeros(len(data.schema.class_attribute.labels))
    room, parts = divider(len(rows), nodes["branch_count"].max()), np.empty(len(nodes), PART)
    cells, target = np.empty(len(nodes), CELL), values[data.schema.chosen_class]
    cells = _weigh(routes, values, target, rows, room, parts, tally, cells, progress.kernel_progress)
    progress.check()
    return Tree.of(routes._replace(nodes=reachable(nodes)[0]), cells.copy(), len(tally))


@kernel(python=False, inline=True)
def add_up(rows: Records, tally: Floats) -> float:
    """Add the rows' weights to their classes', and return their sum. A vector spares the wait for memory."""
    weight, sums = 0.0, filled(0.0)
    for index in range(len(rows)):
        row = rows[index]
        weight += row.weight
        if len(tally) <= WIDTH:
            sums += where(places() == row.label, row.weight, 0.0)
        else:
            tally[np.uint32(row.label)] += row.weight
    for label in range(len(tally) if len(tally) <= WIDTH else 0):
        tally[label] += at(sums, label)
    return weight


@kernel(inline=True)
def _note_classes(node: Record, rows: Records, tally: Floats, cells: Records, tolerance: float) -> None:
    weight, majority = add_up(rows, tally), 0.0
    node.prediction = 0
    for label in range(len(tally)):
        if tally[label] > 0:
            cells[node.cell_end].label, cells[node.cell_end].weight = label, tally[label]
            node.cell_end += 1
            if tally[label] - majority > tolerance:
                node.prediction, majority = label, tally[label]
            tally[label] = 0
    node.weight, node.error = weight, max(weight - majority, 0.0)


@kernel(inline=True)
def _note_numbers(node: Record, rows: Records, target: Floats) -> None:
    first = target[rows[0].row]  # summing from here keeps the mean of equal values exact
    weight = total = squares = 0.0
    for index in range(len(rows)):
        weight += rows[index].weight
        total += rows[index].weight * (target[rows[index].row] - first)
    mean = first + total / weight
    for index in range(len(rows)):
        deviation = target[rows[index].row] - mean
        squares += rows[index].weight * deviation * deviation
    node.weight, node.prediction, node.error = weight, mean, squares


@kernel(python=False)
def note(
    node: Record,
    number: int,
    rows: Records,
    target: Floats,
    tally: Floats,
    cells: Records,
    cell_count: int,
    tolerance: float,
) -> int:
    """Record in a node what reaches it, and return the new number of cells, which need room for each class.

    A class is the majority only if it beats the earlier ones by over `tolerance`, and a node no heavier than
    that counts as empty. `tally` has a 0 for each class, and is left so.
    """
    node.cell_start = node.cell_end = cell_count
    node.weight, node.error, node.prediction = 0.0, 0.0, np.nan
    if len(rows) and len(tally):
        _note_classes(node, rows, tally, cells, tolerance)
    elif len(rows):
        _note_numbers(node, rows, target)
    node.basis = number if node.weight > (tolerance if number else 0.0) else NO_NODE
    return node.cell_end


@kernel
def _weigh(
    routes: Routes,
    values: Floats,
    target: Floats,
    rows: Records,
    room: Divider,
    parts: Records,
    tally: Floats,
    cells: Records,
    kernel_progress: KernelProgress,
) -> Records:
    waiting, cell_count = start_at_root(parts, len(rows)), int64(0)
    while waiting and not stopped(kernel_progress):
        waiting -= 1
        part = parts[waiting]
        if part.shared_start < part.shared_end:
            rows = with_room(rows, part.top + size_of(part))
            gather(part, rows)
        node, cells = routes.nodes[part.node], with_room(cells, cell_count + len(tally))
        cell_count = note(node, part.node, rows[part.start : part.end], target, tally, cells, cell_count, 0.0)
        if node.branch_count:
            waiting = divide(by_reference(routes), values, rows, by_reference(room), parts, waiting)
    return cells[:cell_count]
