"""Turning tests into a Tree, by sending the training rows down them and noting what reaches each node."""

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.kernels import kernel, stopped
from explorer.core.progress import Progress, Pulse
from explorer.data.dataset import Dataset
from explorer.learners.trees.dividing import (
    PART,
    Divider,
    begin,
    divide,
    divider,
    gather,
    row_records,
    size_of,
)
from explorer.learners.trees.records import CELL, NO_NODE, Record, Records, Routes, inner, with_room
from explorer.learners.trees.tree import Tree


def weighed(routes: Routes, data: Dataset, progress: Progress, tolerance: float = 0.0) -> Tree:
    """Fills in `routes.nodes`. An empty node predicts as its parent does.

    A class becomes the majority only if it beats the earlier ones by more than `tolerance`.
    """
    rows, nodes = row_records(data), routes.nodes
    class_count = len(data.schema.class_attribute.labels)
    cells = _weigh(
        routes,
        data.store.values,
        data.store.values[data.schema.chosen_class],
        rows,
        divider(len(rows), nodes["branch_count"].max()),
        np.empty(len(nodes), PART),
        np.zeros(class_count),
        np.empty(2 * len(nodes), CELL),
        tolerance,
        progress.pulse,
    )
    progress.check()
    return Tree.of(routes, cells.copy(), class_count)


@inner
def _note_classes(node: Record, rows: Records, tally: Floats, cells: Records, tolerance: float) -> None:
    weight = majority = 0.0
    for index in range(len(rows)):
        tally[np.uint32(rows[index].label)] += rows[index].weight
        weight += rows[index].weight
    node.prediction = 0
    for label in range(len(tally)):
        if tally[label] > 0:
            cells[node.cell_end].label, cells[node.cell_end].weight = label, tally[label]
            node.cell_end += 1
            if tally[label] - majority > tolerance:
                node.prediction, majority = label, tally[label]
            tally[label] = 0
    node.weight, node.error = weight, max(weight - majority, 0.0)


@inner
def mean_of(rows: Records, target: Floats) -> tuple[float, float]:
    """The rows' weight and mean. Summing from the first value keeps the mean of equal values exact."""
    first = target[rows[0].row]
    weight = total = 0.0
    for index in range(len(rows)):
        weight += rows[index].weight
        total += rows[index].weight * (target[rows[index].row] - first)
    return weight, first + total / weight


@inner
def _note_numbers(node: Record, rows: Records, target: Floats) -> None:
    node.weight, node.prediction = mean_of(rows, target)
    for index in range(len(rows)):
        deviation = target[rows[index].row] - node.prediction
        node.error += rows[index].weight * deviation * deviation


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
    tolerance: float,
    pulse: Pulse,
) -> Records:
    nodes = routes.nodes
    nodes[0].basis, nodes[0].prediction = NO_NODE, np.nan
    begin(parts[0], 0, 0, len(rows), len(rows))
    waiting, cell_count = 1, 0
    while waiting and not stopped(pulse):
        waiting -= 1
        part = parts[waiting]
        if part.shared_start < part.shared_end:
            rows = with_room(rows, part.top + size_of(part))
            gather(part, rows)
        node = nodes[part.node]
        node.cell_start = node.cell_end = cell_count
        node.weight = node.error = 0.0
        if part.start < part.end:
            node.basis = part.node
            if len(tally):
                cells = with_room(cells, cell_count + len(tally))
                _note_classes(node, rows[part.start : part.end], tally, cells, tolerance)
                cell_count = node.cell_end
            else:
                _note_numbers(node, rows[part.start : part.end], target)
        if node.branch_count:
            for child in range(node.first_child, node.first_child + node.branch_count):
                nodes[child].basis, nodes[child].prediction = node.basis, node.prediction
            waiting = divide(routes, values, rows, room, parts, waiting)
    return cells[:cell_count]
