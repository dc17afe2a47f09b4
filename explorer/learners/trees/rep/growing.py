"""Growing REPTree. Each numeric attribute is sorted once, and its order is kept as the rows are divided."""

import math
from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Floats, Ints, Longs
from explorer.core.entropy import EPSILON
from explorer.core.jit.decorator import kernel
from explorer.core.jit.progress import stopped
from explorer.core.jit.records import Record, Records, clear
from explorer.core.progress import KernelProgress, Progress
from explorer.data.dataset import Dataset
from explorer.filters.learned.tie_order import quicksort_positions
from explorer.learners.trees.rep.scoring import Rows, best_test, branch_weight, sum_rows
from explorer.learners.trees.splitters.columns import ranks_of
from explorer.learners.trees.structure.node_stats import with_node_stats
from explorer.learners.trees.structure.nodes import (
    BELOW,
    EACH_LABEL,
    NO_BRANCH,
    NODE,
    bare_routes,
    int64,
    with_capacity,
)
from explorer.learners.trees.structure.tree import Tree, reachable
from explorer.learners.trees.text.thresholds import with_printed_thresholds

_MAX_ROWS_IN_WEKAS_ORDER = 5000
"""The order of equal values changes how sums of fractions round, and so ties. Weka's order takes longer."""
_FAR_FROM_ZERO = 1e4
"""If a numeric class lies so many of its ranges from 0, its squares would lose their digits."""


class Limits(NamedTuple):
    """When a node stays a leaf."""

    max_depth: int
    min_weight: float
    """Needed in two branches of the best test."""
    min_variance: float
    min_gain: float


class Columns(NamedTuple):
    """The training rows, as the kernels read them."""

    x: Floats
    """Indexed [predictor, row]."""
    y: Floats
    weights: Floats
    label_counts: Longs
    """For each predictor; 0 if it is numeric."""
    class_count: int
    """0 for a numeric class."""
    orders: Ints
    """Lists of the rows. The first has them as they were given, and the others sorted by a predictor."""
    list_of: Longs
    """Each predictor's list in `orders`."""


class Growth(NamedTuple):
    """A tree before pruning."""

    tree: Tree
    shares: Floats
    """Each node's part of its parent's rows, to the last digit, because that can decide a tie in pruning."""
    rows: Dataset
    """The rows that grew it."""
    held_out: Dataset


def grow(rows: Dataset, held_out: Dataset, limits: Limits, progress: Progress) -> Growth:
    ranks = ranks_of(rows, progress, dense=True)
    nodes, _ = reachable(_grow_nodes(columns_of(rows), limits, progress.kernel_progress))
    progress.report(0.8)
    tests, shares = nodes["branch_count"] > 0, nodes["weight"].copy()
    nodes["attribute"][tests] = np.array(rows.schema.predictors)[nodes["attribute"][tests]]
    tree = with_node_stats(bare_routes(nodes), rows, progress)
    return Growth(with_printed_thresholds(tree, ranks), shares, rows, held_out)


def columns_of(data: Dataset) -> Columns:
    data, predictors = data.take(data.weights > 0), data.schema.predictors
    label_counts = np.array([len(data.attributes[index].labels) for index in predictors], np.int64)
    is_numeric = np.array([data.attributes[index].is_numeric for index in predictors], bool)
    y, class_count = np.array(data.target), len(data.schema.class_attribute.labels)
    if not class_count and abs(y[0]) > _FAR_FROM_ZERO * np.ptp(y):
        y -= y[0]
    x, list_of = np.array(data.block(predictors)), np.cumsum(is_numeric) * is_numeric
    orders, numeric = [np.arange(len(data), dtype=np.int32)], np.flatnonzero(is_numeric)
    if len(data) <= _MAX_ROWS_IN_WEKAS_ORDER and (
        (y % 1).any() or (data.weights % 1).any() or np.isnan(x).any()
    ):
        orders += [quicksort_positions(np.nan_to_num(x[place], nan=np.inf)) for place in numeric]
    elif len(numeric):
        orders += list(data.orders([predictors[place] for place in numeric]))
    return Columns(x, y, np.array(data.weights), label_counts, class_count, np.array(orders), list_of)


@kernel(python=False)
def _observe(order: Ints, weights: Floats, data: Columns, rows: Rows, limits: Limits, classes: Floats) -> int:
    """Fill `rows` for a node. Returns the number of columns in its tables, or 0 if its class hardly varies.

    Only the classes that are present get columns. `classes` is working space, with a place for each class.
    """
    for label in range(len(classes)):
        classes[label] = 0.0
    weight = total = squares = largest = 0.0
    for place, row in enumerate(order):
        rows.weights[row], rows.y[row], weight = weights[place], data.y[row], weight + weights[place]
        if rows.is_numeric:
            deviation = data.y[row] - data.y[order[0]]
            total, squares = total + weights[place] * deviation, squares + weights[place] * deviation**2
        else:
            classes[int64(data.y[row])] += weights[place]
    if rows.is_numeric:
        return 3 if squares > 0 and (squares - total * total / weight) / weight >= limits.min_variance else 0
    width = 0
    for label in range(len(classes)):
        largest = max(largest, classes[label])
        classes[label], width = width, width + (classes[label] > 0)
    for row in order:
        rows.y[row] = classes[int64(data.y[row])]
    return width if weight - largest >= EPSILON else 0


@kernel(python=False)
def _are_whole(order: Ints, rows: Rows) -> bool:
    """Sums of whole numbers are the same in any order, so all attributes can share them."""
    for row in order:
        if rows.y[row] != math.floor(rows.y[row]) or rows.weights[row] != math.floor(rows.weights[row]):
            return False
    return True


@kernel(python=False)
def _find_branches(node: Record, order: Ints, x: Floats, branches: Ints, sizes: Longs) -> int:
    """Note each row's branch, and count each branch's rows. Returns how many rows lack the value."""
    missing = 0
    for row in order:
        if math.isnan(x[row]):
            branches[row], missing = NO_BRANCH, missing + 1
        else:
            branches[row] = int64(x[row]) if node.kind == EACH_LABEL else int64(x[row] >= node.threshold)
            sizes[branches[row]] += 1
    return missing


@kernel(python=False)
def _select(order: Ints, branches: Ints, branch: int, chosen: Ints) -> None:
    """Copy the rows that take this branch or are shared. `chosen` has one place to spare."""
    count = np.uint32(0)
    for row in order:
        own = branches[np.uint32(row)]
        chosen[count] = row  # always written, because the processor cannot predict an `if`
        count = np.uint32(count + np.uint32((own == branch) | (own == NO_BRANCH)))


@kernel
def _grow_nodes(data: Columns, limits: Limits, kernel_progress: KernelProgress) -> Records:
    """Nodes with tests. `attribute` is a place in `data.x`, and `weight` a share of the parent's."""
    row_count, is_numeric = len(data.y), data.class_count == 0
    rows, classes = Rows(np.empty(row_count), np.empty(row_count), is_numeric), np.empty(data.class_count)
    most_branches, weight = 2, 0.0
    for label_count in data.label_counts:
        most_branches = max(most_branches, label_count)
    for row_weight in data.weights:
        weight += row_weight
    shares, branches = np.empty(most_branches), np.empty(row_count, np.int32)
    nodes, count = np.zeros(1, NODE), 1
    waiting = [(0, 0, data.orders, data.weights)]  # a node, its depth, its lists, and its rows' weights
    while waiting and weight >= 2 * limits.min_weight and not stopped(kernel_progress):
        number, depth, orders, weights = waiting.pop()
        size = len(weights)
        width = _observe(orders[0, :size], weights, data, rows, limits, classes)
        if not width or depth >= limits.max_depth:
            continue

        # Find the best test, and keep its table and shares.
        table, spare, node = np.empty((most_branches, width)), np.empty((3, width)), nodes[number]
        best, best_weights, best_shares = limits.min_gain, np.empty(most_branches), np.empty(most_branches)
        totals = np.empty((int64(_are_whole(orders[0, :size], rows)), width))
        if len(totals):
            sum_rows(orders[0, :size], rows, totals)
        winner = branch_count = heavy_branches = 0
        for index in range(len(data.x)):
            if stopped(kernel_progress):
                break
            order, is_nominal = orders[data.list_of[index], :size], data.list_of[index] == 0
            own = table[: data.label_counts[index] if is_nominal else 2]
            gain, threshold = best_test(order, data.x[index], is_nominal, rows, totals, own, spare, shares)
            if gain > best:
                best, winner, node.threshold, branch_count, heavy_branches = (
                    gain,
                    index,
                    threshold,
                    len(own),
                    0,
                )
                for branch in range(branch_count):
                    best_weights[branch] = branch_weight(own, branch, is_numeric)
                    best_shares[branch] = shares[branch]
                    heavy_branches += best_weights[branch] >= limits.min_weight
        if heavy_branches < 2:
            continue
        node.kind, node.attribute = BELOW if data.list_of[winner] else EACH_LABEL, winner
        node.first_child, node.branch_count, node.missing_branch = count, branch_count, NO_BRANCH

        # Give their rows to the children that are heavy enough to be split.
        sizes = np.zeros(branch_count, np.int64)
        missing = _find_branches(node, orders[0, :size], data.x[winner], branches, sizes)
        nodes = with_capacity(nodes, count + branch_count)
        for branch in range(branch_count):
            clear(nodes[count + branch])
            nodes[count + branch].weight = best_shares[branch]
            if not sizes[branch] or best_weights[branch] < 2 * limits.min_weight or stopped(kernel_progress):
                continue
            own_weights = np.empty(sizes[branch] + missing)
            own_orders = np.empty((len(orders), len(own_weights) + 1), np.int32)
            for index in range(len(orders)):
                _select(orders[index, :size], branches, branch, own_orders[index])
            for place in range(len(own_weights)):
                row = own_orders[0, place]
                share = best_shares[branch] if branches[row] == NO_BRANCH else 1.0
                own_weights[place] = share * rows.weights[row]
            waiting.append((count + branch, depth + 1, own_orders, own_weights))
        count += branch_count
    return nodes[:count]
