"""The statistics of a node's training rows: their weight, their classes or mean, and the errors."""

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.jit.decorator import kernel
from explorer.core.jit.progress import stopped
from explorer.core.jit.records import Record, Records
from explorer.core.jit.struct_ref import by_reference
from explorer.core.jit.tables import Values
from explorer.core.progress import KernelProgress, Progress
from explorer.data.dataset import Dataset
from explorer.learners.trees.structure.nodes import CELL, NO_NODE, Routes, int64, with_capacity
from explorer.learners.trees.structure.partition import (
    PART,
    PartitionBuffers,
    divide,
    gather,
    part_size,
    partition_buffers,
    row_records,
    start_at_root,
)
from explorer.learners.trees.structure.tree import Tree, reachable


def with_node_stats(routes: Routes, data: Dataset, progress: Progress) -> Tree:
    """The tree with these tests and the statistics of `data`. An empty node predicts as its parent does."""
    rows, nodes, values = row_records(data), routes.nodes, data.store.table()
    class_weights = np.zeros(len(data.schema.class_attribute.labels))
    buffers, stack = partition_buffers(len(rows), nodes["branch_count"].max()), np.empty(len(nodes), PART)
    cells, target = np.empty(len(nodes), CELL), data.store.column(data.schema.chosen_class)
    cells = _record_all_nodes(
        routes, values, target, rows, buffers, stack, class_weights, cells, progress.kernel_progress
    )
    progress.check()
    return Tree(*routes._replace(nodes=reachable(nodes)[0]), cells.copy(), len(class_weights))


@kernel(python=False, inline=True)
def add_class_weights(rows: Records, class_weights: Floats) -> float:
    """Add each row's weight to that of its class, and return the rows' total weight."""
    weight = 0.0
    for index in range(len(rows)):
        weight += rows[index].weight
        class_weights[np.uint32(rows[index].label)] += rows[index].weight
    return weight


@kernel(inline=True)
def _record_classes(
    node: Record, rows: Records, class_weights: Floats, cells: Records, tolerance: float
) -> None:
    weight, majority = add_class_weights(rows, class_weights), 0.0
    node.prediction = 0
    for label in range(len(class_weights)):
        if class_weights[label] > 0:
            cells[node.cell_end].label, cells[node.cell_end].weight = label, class_weights[label]
            node.cell_end += 1
            if class_weights[label] - majority > tolerance:
                node.prediction, majority = label, class_weights[label]
            class_weights[label] = 0
    node.weight, node.error = weight, max(weight - majority, 0.0)


@kernel(inline=True)
def _record_numbers(node: Record, rows: Records, target: Floats) -> None:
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
def record_stats(
    node: Record,
    number: int,
    rows: Records,
    target: Floats,
    class_weights: Floats,
    cells: Records,
    cell_count: int,
    tolerance: float,
) -> int:
    """Record the statistics of `rows` in a node, and return the new number of cells in use.

    `number` is the node's index, and `target` is the class column, which is read only if it is numeric.
    `class_weights` has a 0 for each class, before and after. `cells` must have a free place for each class.
    A class is the majority only if it beats the earlier ones by more than `tolerance`. A node that weighs
    no more than that counts as empty.
    """
    node.cell_start = node.cell_end = cell_count
    node.weight, node.error, node.prediction = 0.0, 0.0, np.nan
    if len(rows) and len(class_weights):
        _record_classes(node, rows, class_weights, cells, tolerance)
    elif len(rows):
        _record_numbers(node, rows, target)
    node.basis = number if node.weight > (tolerance if number else 0.0) else NO_NODE
    return node.cell_end


@kernel
def _record_all_nodes(
    routes: Routes,
    values: Values,
    target: Floats,
    rows: Records,
    buffers: PartitionBuffers,
    stack: Records,
    class_weights: Floats,
    cells: Records,
    kernel_progress: KernelProgress,
) -> Records:
    height, cell_count = start_at_root(stack, len(rows)), int64(0)
    while height and not stopped(kernel_progress):
        height -= 1
        part = stack[height]
        if part.shared_start < part.shared_end:
            rows = with_capacity(rows, part.top + part_size(part))
            gather(part, rows)
        node, cells = routes.nodes[part.node], with_capacity(cells, cell_count + len(class_weights))
        cell_count = record_stats(
            node, part.node, rows[part.start : part.end], target, class_weights, cells, cell_count, 0.0
        )
        if node.branch_count:
            height = divide(by_reference(routes), values, rows, by_reference(buffers), stack, height)
    return cells[:cell_count]
