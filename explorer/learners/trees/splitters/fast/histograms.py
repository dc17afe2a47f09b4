"""Histograms of class by value, so that attributes with few values need no sorting.

Without them, trees on such attributes take nearly twice as long.
One pass over a node's rows fills the histograms of a *batch* of attributes. If they were filled one at a
time, each addition would often wait for the one before, to the same cell.
"""

from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Floats, Ints, Longs
from explorer.core.jit.decorator import kernel
from explorer.core.jit.records import Record, Records
from explorer.core.jit.simd import WIDTH, filled, load, store
from explorer.learners.trees.splitters.buffers import OBSERVATION, RANK_SHIFT
from explorer.learners.trees.splitters.columns import NO_CODE, Codes, Ranks

BATCH = 24
NO_HISTOGRAM = -1
_MAX_CLASSES = 256
_CELLS_PER_ROW, _CELLS_ALWAYS_ALLOWED = 8, 96
"""A larger histogram would be mostly empty, and slower than sorting."""

_WEIGHT, _ROWS, _AMOUNTS = range(3)
"""The lines of a histogram: each value's weight, its number of rows, and then its amount of each class."""


class Histograms(NamedTuple):
    tables: Floats
    """Indexed [histogram, line, rank]."""
    flat: Floats
    """The same memory, in one dimension."""
    numbers: Ints
    """For each column of the batch, the number of its histogram, or NO_HISTOGRAM."""
    codes: Ints
    """For each histogram, its column's place in a row of codes."""
    sorted_rows: Longs
    observations: Records
    """These two present one histogram's cells as if each were a row."""
    includes_numeric: bool
    """Whether numeric attributes get histograms too."""
    counts_rows: bool
    """Whether the stopping rules need the line `_ROWS`."""


def allocate_histograms(max_levels: int, class_count: int, numeric: bool, counts_rows: bool) -> Histograms:
    class_count = min(class_count, _MAX_CLASSES)
    width = (max_levels // WIDTH + 1 | 1) * WIDTH  # an odd number of vectors spreads them over the cache
    tables, cell_count = np.empty((BATCH, _AMOUNTS + class_count, width)), class_count * width + 1
    numbers, codes = np.full(BATCH, NO_HISTOGRAM, np.int32), np.empty(BATCH, np.int32)
    rows, observations = np.empty(cell_count, np.int64), np.empty(cell_count, OBSERVATION)
    return Histograms(tables, tables.reshape(-1), numbers, codes, rows, observations, numeric, counts_rows)


@kernel(python=False, inline=True)
def _width(column: Record) -> int:
    return column.level_count + column.has_missing


@kernel(python=False, inline=True)
def _add_row(flat: Floats, line_start: int, size: int, places: Ints, row_codes: Codes, amount: float) -> None:
    """Add `amount` to one line of every histogram. Each histogram takes `size` places of `flat`."""
    start = np.uint64(line_start)
    for number in range(len(places)):
        flat[start + row_codes[np.uint32(places[number])]] += amount
        start += np.uint64(size)


@kernel(python=False)
def fill_histograms(
    batch: Ints, rows: Records, observations: Records, class_count: int, ranks: Ranks, histograms: Histograms
) -> None:
    """Make a histogram of a node's rows for each column in `batch` that has few enough values."""
    columns, codes, tables, count = ranks.columns, ranks.codes, histograms.tables, 0
    max_cells = _CELLS_PER_ROW * len(rows) + _CELLS_ALWAYS_ALLOWED if class_count <= _MAX_CLASSES else 0
    for place in range(len(batch)):
        column, histograms.numbers[place] = columns[batch[place]], NO_HISTOGRAM
        has_codes = column.code != NO_CODE and (column.label_count > 0 or histograms.includes_numeric)
        if not has_codes or _width(column) * class_count > max_cells:
            continue
        for rank in range(0, _width(column), WIDTH):
            for line in range(_AMOUNTS + class_count):
                store(tables[count, line], rank, filled(0.0))
        histograms.numbers[place], histograms.codes[count] = count, column.code
        count += 1
    flat, places, width = histograms.flat, histograms.codes[:count], tables.shape[2]
    size, counts_rows = tables.shape[1] * width, histograms.counts_rows
    for slot in range(len(rows) if count else 0):
        row, row_codes = observations[slot], codes[np.uint32(rows[slot].row)]
        _add_row(flat, (_AMOUNTS + row.label) * width, size, places, row_codes, row.amount)
        if class_count == 1:
            _add_row(flat, _WEIGHT * width, size, places, row_codes, row.weight)
        if counts_rows:
            _add_row(flat, _ROWS * width, size, places, row_codes, 1.0)
    for place in range(len(batch) if class_count > 1 else 0):  # the weight is the sum of the classes
        number = histograms.numbers[place]
        for rank in range(0, _width(columns[batch[place]]) if number != NO_HISTOGRAM else 0, WIDTH):
            weights = filled(0.0)
            for label in range(class_count):
                weights += load(tables[number, _AMOUNTS + label], rank)
            store(tables[number, _WEIGHT], rank, weights)


@kernel(python=False)
def cells_as_sorted_rows(column: Record, number: int, class_count: int, histograms: Histograms) -> int:
    """Write a sorted row and an observation for each cell that has weight. Returns how many."""
    table, rows, observations = histograms.tables[number], histograms.sorted_rows, histograms.observations
    count = 0
    for rank in range(_width(column)):
        for label in range(class_count if table[_WEIGHT, rank] > 0 else 0):
            row, amount = observations[np.uint32(count)], table[_AMOUNTS + label, rank]
            weight = amount if class_count > 1 else table[_WEIGHT, rank]
            row.label, row.weight, row.amount = label, weight, amount
            rows[np.uint32(count)] = rank << RANK_SHIFT | count
            count += weight > 0
    return count


@kernel(python=False)
def group_histogram(column: Record, table: Floats, class_count: int, groups: Records, cells: Records) -> int:
    """Does what `groups.group_sorted_rows` does. Unless rows were counted, each group reports one row."""
    count = cell_count = 0
    for rank in range(_width(column)):
        if table[_WEIGHT, rank] > 0:
            group = groups[count]
            group.rank, group.weight, group.rows = rank, table[_WEIGHT, rank], max(table[_ROWS, rank], 1.0)
            group.cell_start = cell_count
            for label in range(class_count):
                cell = cells[np.uint32(cell_count)]
                cell.label, cell.weight = label, table[_AMOUNTS + label, rank]
                cell_count += cell.weight != 0
            group.cell_end = cell_count
            count += 1
    return count
