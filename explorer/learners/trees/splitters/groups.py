"""Grouping a node's rows by the labels of a nominal attribute. Nominal tests are scored from these groups."""

import numpy as np

from explorer.core.arrays import Longs
from explorer.core.jit.decorator import kernel
from explorer.core.jit.records import Record, Records
from explorer.learners.trees.splitters.buffers import RANK_SHIFT, SplitBuffers
from explorer.learners.trees.splitters.columns import Ranks
from explorer.learners.trees.splitters.fast.histograms import NO_HISTOGRAM, Histograms, group_histogram
from explorer.learners.trees.splitters.fast.presorted import rows_sorted_by
from explorer.learners.trees.structure.nodes import int64


@kernel(python=False)
def group_sorted_rows(rows: Longs, class_count: int, buffers: SplitBuffers) -> int:
    """Total the sorted rows by label and class, in the buffers' groups and cells. Returns how many groups."""
    observations, totals, groups, cells = buffers.observations, buffers.totals, buffers.groups, buffers.cells
    for label in range(class_count):
        totals[label].cell = -1
    count = cell_count = 0
    group = groups[0]
    for packed in rows:
        if count == 0 or packed >> RANK_SHIFT != group.rank:
            group = groups[count]
            group.rank, group.rows, group.weight, group.cell_start = packed >> RANK_SHIFT, 0, 0.0, cell_count
            count += 1
        row = observations[np.uint32(packed)]
        total = totals[row.label]
        if total.cell < group.cell_start:  # the first row of its class in this group
            total.cell, cells[cell_count].label, cells[cell_count].weight = cell_count, row.label, 0.0
            cell_count += 1
        cells[total.cell].weight += row.amount
        group.rows += 1
        group.weight += row.weight
        group.cell_end = cell_count
    return count


@kernel(python=False)
def group_labels(
    column: Record,
    histogram: int,
    rows: Records,
    class_count: int,
    ranks: Ranks,
    buffers: SplitBuffers,
    histograms: Histograms,
) -> int:
    """Group a node's rows by a nominal column, from its histogram if it has one. Returns how many groups."""
    if histogram != NO_HISTOGRAM:
        table = histograms.tables[histogram]
        return group_histogram(column, table, class_count, buffers.groups, buffers.cells)
    in_order = rows_sorted_by(column, rows, int64(0), ranks, buffers)
    return group_sorted_rows(in_order, class_count, buffers)
