"""Growing one tree, best first: the leaf whose test gains most is split next."""

from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Ints, Longs
from explorer.core.jit.decorator import kernel
from explorer.core.jit.intrinsics import count_ones, trailing_zeros
from explorer.core.jit.progress import stopped
from explorer.core.jit.records import Records, clear
from explorer.core.jit.simd_bytes import BYTES, equal_bytes
from explorer.core.progress import KernelProgress
from explorer.core.random import Generator
from explorer.learners.boosting.binned_table import BinnedTable, unpack_column
from explorer.learners.boosting.binning import MAX_BINS, Bytes, padded
from explorer.learners.boosting.histogram import Rows, fill_histogram, subtract
from explorer.learners.boosting.splitting import (
    CANDIDATE,
    Criterion,
    Search,
    find_test,
    newton_step,
    write_test,
)
from explorer.learners.boosting.trees import LEAF, NO_LABEL_SET, send_down
from explorer.learners.trees.structure.nodes import int64

_LEAST_GAIN = 1e-9
"""As a share of the noise's variance. A smaller gain is only an error of rounding."""


class Grower(NamedTuple):
    """The buffers in which one tree after another is grown."""

    pairs: Longs
    """Each row's gradient and hessian."""
    in_sample: Bytes
    """1 for each row that the tree learns from. The others go down the tree too, to update their scores."""
    node_of_row: Bytes
    rows: Rows
    """The rows of the node whose histogram is being filled."""
    sparse_column: Bytes
    histograms: Longs
    """Indexed [histogram, place]."""
    candidates: Records
    """One for each node."""
    search: Search


def new_grower(
    table: BinnedTable, rows: int, leaves: int, directions: Ints, share: float, cuts: int, random: Generator
) -> Grower:
    """For trees of so many `leaves` on so many `rows`. The last four arguments are those of Search."""
    in_sample, node_of_row, sparse_column = np.zeros((3, padded(rows)), np.uint8)
    return Grower(
        np.zeros(rows, np.int64),
        in_sample,
        node_of_row,
        np.zeros(rows + BYTES, np.uint32),
        sparse_column,
        np.empty((leaves, table.first_places[-1]), np.int64),
        np.zeros(2 * leaves - 1, CANDIDATE),
        Search(directions, share, cuts, random, np.zeros(MAX_BINS + 1, np.int32), np.zeros(MAX_BINS + 1)),
    )


@kernel(python=False)
def grow(
    grower: Grower,
    table: BinnedTable,
    criterion: Criterion,
    max_step: float,
    nodes: Records,
    label_sets: Bytes,
    first_set: int,
    progress: KernelProgress,
) -> int:
    """Grow a tree on the grower's `pairs`, and return its number of nodes. `node_of_row` then has the leaves.

    The tree is written to `nodes`, with steps of at most `max_step` as values. Node n may use the line
    `first_set + n` of `label_sets`.
    """
    candidates, histograms, search = grower.candidates, grower.histograms, grower.search
    for row in range(len(grower.node_of_row)):
        grower.node_of_row[row] = 0
    root, rows = candidates[0], grower.rows[: _list_rows(grower, int64(0))]
    root.total, root.low, root.high, root.row_count, root.histogram = 0, -max_step, max_step, len(rows), 0
    for row in rows:
        root.total += grower.pairs[row]
    fill_histogram(histograms[0], table, rows, grower.pairs, root.total, progress)
    count, ready = 1, 0
    while True:
        for number in range(ready, count):
            leaf, node = candidates[number], nodes[number]
            clear(node)
            node.column, node.label_set = LEAF, NO_LABEL_SET
            node.value = newton_step(criterion, leaf.total, leaf.low, leaf.high)[0]
            if count < len(candidates) and not stopped(progress):
                find_test(leaf, histograms[leaf.histogram], table, criterion, search)
        best = 0
        for number in range(count):
            if candidates[number].gain > candidates[best].gain:
                best = number
        leaf, node = candidates[best], nodes[best]
        if count == len(candidates) or leaf.gain <= _LEAST_GAIN * criterion.noise or stopped(progress):
            return count
        column, is_nominal = leaf.column, table.is_nominal[leaf.column]
        sums = histograms[leaf.histogram][table.first_places[column] : table.first_places[column + 1]]
        write_test(node, label_sets[first_set + best], leaf, sums, is_nominal, criterion, search)
        node.first_child, node.label_set = count, first_set + best if is_nominal else NO_LABEL_SET
        if len(table.columns.dense):
            send_down(node, best, label_sets, table.columns.dense[column], grower.node_of_row)
        else:
            unpack_column(table, column, grower.sparse_column)
            send_down(node, best, label_sets, grower.sparse_column, grower.node_of_row)
        _start_children(candidates, best, count, criterion, search.directions[column])
        if count + 2 < len(candidates):
            _fill_children(grower, table, best, count, progress)
        count, ready = count + 2, count


@kernel(python=False, inline=True)
def _start_children(
    candidates: Records, number: int, first: int, criterion: Criterion, direction: int
) -> None:
    """Give the children of the node of this `number`, which start at `first`, their sums and bounds."""
    parent, left, right = candidates[number], candidates[first], candidates[first + 1]
    left.total, right.total = parent.left, parent.total - parent.left
    left.low = right.low = parent.low
    left.high = right.high = parent.high
    parent.gain = left.gain = right.gain = 0.0
    if direction:
        # No later split may undo the order of the two sides, so a bound is set between them.
        left_step = newton_step(criterion, left.total, parent.low, parent.high)[0]
        middle = (left_step + newton_step(criterion, right.total, parent.low, parent.high)[0]) / 2
        if direction > 0:
            left.high = right.low = middle
        else:
            left.low = right.high = middle


@kernel(python=False, inline=True)
def _fill_children(
    grower: Grower, table: BinnedTable, number: int, first: int, progress: KernelProgress
) -> None:
    """Only the smaller child's rows are read. The larger child's histogram is the rest of the parent's."""
    parent, on_the_left = grower.candidates[number], 0
    for start in range(0, len(grower.node_of_row), BYTES):
        on_the_left += count_ones(_sampled_at(grower, start, first))
    right_is_smaller = int(2 * on_the_left > parent.row_count)
    smaller, larger = (
        grower.candidates[first + right_is_smaller],
        grower.candidates[first + 1 - right_is_smaller],
    )
    rows = grower.rows[: _list_rows(grower, first + right_is_smaller)]
    smaller.row_count, larger.row_count = len(rows), parent.row_count - len(rows)
    smaller.histogram, larger.histogram = (first + 1) // 2, parent.histogram
    histogram = grower.histograms[smaller.histogram]
    fill_histogram(histogram, table, rows, grower.pairs, smaller.total, progress)
    subtract(grower.histograms[larger.histogram], histogram)


@kernel(python=False, inline=True)
def _sampled_at(grower: Grower, start: int, number: int) -> int:
    """A bit for each of BYTES rows from `start`: whether it is in the sample, and at this node."""
    return equal_bytes(grower.node_of_row, start, number) & equal_bytes(grower.in_sample, start, 1)


@kernel(python=False)
def _list_rows(grower: Grower, number: int) -> int:
    """Write to `grower.rows` the sample's rows at the node of this `number`. Returns how many there are."""
    rows, count = grower.rows, 0
    for start in range(0, len(grower.node_of_row), BYTES):
        here = _sampled_at(grower, start, number)
        place, count = count, count + count_ones(here)
        while True:
            # Eight at a time, so that the processor can guess when the loop ends. Extra ones are overwritten.
            for step in range(8):
                rows[np.uint64(place + step)] = start + trailing_zeros(here)
                here &= here - 1
            place += 8
            if place >= count:
                break
    return count
