"""Tables of classes by values, for attributes that have few values, which then need no sorting.

One pass over a node's rows fills the tables of a *batch* of attributes. Filling one at a time would have each
addition wait for the one before, which was most likely to the same cell.
"""

from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Floats, Ints, Longs
from explorer.core.jit.decorator import kernel
from explorer.core.jit.intrinsics import trailing_zeros
from explorer.core.jit.records import Record, Records
from explorer.core.jit.simd import WIDTH, filled, load, places, store, total, truths, where
from explorer.learners.trees.criteria.scoring import (
    ITEM,
    Rules,
    Summary,
    all_known,
    is_heavy,
    purity,
    rest_known,
    term,
)
from explorer.learners.trees.splitters.columns import NO_CODE, Codes, Ranks
from explorer.learners.trees.splitters.fast.radix_sort import KEY_PADDING, RANK_SHIFT
from explorer.learners.trees.splitters.nominal import offer_branches

BATCH = 24
NO_TABLE = -1
MOST_CLASSES_TABLED = 256
_CELLS_FOR_A_ROW = 8
_CELLS_ANYWAY = 96

# The lines of a table.
_WEIGHT, _ROWS, _AMOUNTS = range(3)


class Crosstabs(NamedTuple):
    tables: Floats
    """Indexed [table, line, rank]."""
    cells: Floats
    """The same, end to end."""
    numbers: Ints
    """For each column of the batch, the number of its table, or NO_TABLE."""
    codes: Ints
    """For each table, its column's."""
    keys: Longs
    """These three hold one table's cells, each standing for all its rows."""
    items: Records


def crosstab_room(most_levels: int, class_count: int) -> Crosstabs:
    classes = min(class_count, MOST_CLASSES_TABLED)
    width = (most_levels // WIDTH + 1 | 1) * WIDTH  # an odd number of vectors spreads tables over the cache
    tables = np.empty((BATCH, _AMOUNTS + classes, width))
    cells = classes * width + KEY_PADDING
    return Crosstabs(
        tables,
        tables.reshape(-1),
        np.full(BATCH, NO_TABLE, np.int32),
        np.empty(BATCH, np.int32),
        np.empty(cells, np.int64),
        np.empty(cells, ITEM),
    )


@kernel(python=False, inline=True)
def _width(column: Record) -> int:
    return column.level_count + column.has_missing


@kernel(python=False, inline=True)
def _add_row(cells: Floats, line_start: int, size: int, table_codes: Ints, own: Codes, amount: float) -> None:
    start = np.uint64(line_start)
    for table in range(len(table_codes)):
        cells[start + own[np.uint32(table_codes[table])]] += amount
        start += np.uint64(size)


@kernel(python=False)
def tabulate(
    batch: Ints, rows: Records, items: Records, class_count: int, ranks: Ranks, room: Crosstabs, rules: Rules
) -> None:
    """Make a table for each of these columns, if it has codes and the table would not be mostly empty."""
    columns, codes, tables, count = ranks.columns, ranks.codes, room.tables, 0
    most_cells = _CELLS_FOR_A_ROW * len(rows) + _CELLS_ANYWAY if class_count <= MOST_CLASSES_TABLED else 0
    for place in range(len(batch)):
        column, room.numbers[place] = columns[batch[place]], NO_TABLE
        has_codes = column.code != NO_CODE and (column.label_count > 0 or rules.tables_numbers)
        if not has_codes or _width(column) * class_count > most_cells:
            continue
        for rank in range(0, _width(column), WIDTH):
            for line in range(_AMOUNTS + class_count):
                store(tables[count, line], rank, filled(0.0))
        room.numbers[place], room.codes[count] = count, column.code
        count += 1
    cells, table_codes, width = room.cells, room.codes[:count], tables.shape[2]
    size, counts_rows = tables.shape[1] * width, rules.leaf_rows > 1
    for slot in range(len(rows) if count else 0):
        item, own = items[slot], codes[np.uint32(rows[slot].row)]
        _add_row(cells, (_AMOUNTS + item.label) * width, size, table_codes, own, item.amount)
        if class_count == 1:
            _add_row(cells, _WEIGHT * width, size, table_codes, own, item.weight)
        if counts_rows:
            _add_row(cells, _ROWS * width, size, table_codes, own, 1.0)
    for place in range(len(batch) if class_count > 1 else 0):
        table = room.numbers[place]
        for rank in range(0, _width(columns[batch[place]]) if table != NO_TABLE else 0, WIDTH):
            weights = filled(0.0)
            for label in range(class_count):
                weights += load(tables[table, _AMOUNTS + label], rank)
            store(tables[table, _WEIGHT], rank, weights)


@kernel(python=False, inline=True)
def _present(table: Floats, first: int) -> int:
    """A bit for each rank from `first` that has some weight."""
    return truths(load(table[_WEIGHT], first) > 0)


@kernel(python=False)
def cells_as_rows(column: Record, number: int, class_count: int, room: Crosstabs) -> int:
    """Lay out the cells that have some weight as if they were rows in order, and return their number."""
    table, keys, items, count = room.tables[number], room.keys, room.items, 0
    for first in range(0, _width(column), WIDTH):
        present = _present(table, first)
        while present:
            rank, present = first + trailing_zeros(present), present & present - 1
            for label in range(class_count):
                item, amount = items[np.uint32(count)], table[_AMOUNTS + label, np.uint32(rank)]
                weight = amount if class_count > 1 else table[_WEIGHT, np.uint32(rank)]
                item.label, item.weight, item.amount = label, weight, amount
                keys[np.uint32(count)] = rank << RANK_SHIFT | count
                count += weight > 0
    return count


@kernel(python=False)
def group_by_table(column: Record, table: Floats, class_count: int, groups: Records, cells: Records) -> int:
    """Fill `groups` and `cells`, and return how many groups. Unless rows were counted, each says 1."""
    count = cell_count = 0
    for first in range(0, _width(column), WIDTH):
        present = _present(table, first)
        while present:
            rank, present = np.uint32(first + trailing_zeros(present)), present & present - 1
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


@kernel(python=False)
def offer_each_label_of_table(
    offer: Record,
    column: Record,
    number: int,
    least_gain: float,
    room: Crosstabs,
    tallies: Records,
    summary: Summary,
    rules: Rules,
) -> None:
    table, missing, heavy_branches = room.tables[number], column.level_count, filled(0)
    for first in range(0, missing, WIDTH):
        weights = where(places() < missing - first, load(table[_WEIGHT], first), 0.0)
        heavy_branches += where(is_heavy(weights, rules) & (weights > 0), 1, 0)
    if total(heavy_branches) < 2 and rules.leaf_weight > 0:
        return
    known = all_known(tallies, summary)
    if column.has_missing and table[_WEIGHT, missing] > 0:
        for label in range(summary.class_count):
            tallies[label].known -= table[_AMOUNTS + label, missing]
        known = rest_known(summary.weight - table[_WEIGHT, missing], tallies, summary, rules)
    purities = branch_terms = filled(0.0)
    for first in range(0, missing, WIDTH):
        weights, terms, is_label = load(table[_WEIGHT], first), filled(0.0), places() < missing - first
        for label in range(summary.class_count):
            terms += term(load(table[_AMOUNTS + label], first), rules)
        purities += where(is_label, purity(terms, weights, rules), 0.0)
        branch_terms += where(is_label, term(weights, rules), 0.0)
    offer_branches(offer, total(purities), total(branch_terms), known, least_gain, summary, rules)
