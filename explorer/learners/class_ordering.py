"""Putting columns in order.

NumPy sorts integers several times faster than it finds an order, and without jumping about in memory. So each
value's leading bits are sorted with its row's number in place of the last ones, and near ties mended after.
"""

import math
from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Bools, Floats, Ints, Longs, read_only
from explorer.core.jit.decorator import kernel
from explorer.core.jit.fast_math import ALL_BUT_SIGN, ordered_bits

_MOST_MOVES_A_ROW = 4


class Ordering(NamedTuple):
    """Of one or more columns. A *level* is a distinct value."""

    rows: Ints
    """Indexed [column, place]: the rows by ascending value, missing last."""
    rises: Bools
    """Whether each place starts a level."""
    known: Ints
    """How many of each column's rows have a value."""
    levels: Floats
    """Ascending, column after column."""
    level_starts: Longs


def in_order(columns: Floats) -> tuple[Ints, Floats]:
    """Each column's rows by ascending value, missing last, and their values, indexed [column, place]."""
    columns, row_mask = read_only(columns, np.float64), (1 << columns.shape[1].bit_length()) - 1
    keys, rows = np.empty(columns.shape, np.int64), np.empty(columns.shape, np.int32)
    _make_keys(columns, row_mask, keys)
    keys.sort(axis=1)
    values = keys.view(np.float64)  # the same memory serves
    if not _follow_keys(columns, row_mask, keys, rows, values):
        for place, column in enumerate(columns):
            rows[place] = _slow_order(column)
            values[place] = column[rows[place]]
    return rows, values


def ordering(columns: Floats) -> Ordering:
    (rows, values), count = in_order(columns), len(columns)
    rises, known, starts = (
        np.empty(columns.shape, bool),
        np.empty(count, np.int32),
        np.zeros(count + 1, np.int64),
    )
    _find_levels(values, rises, known, values.ravel(), starts)
    return Ordering(rows, rises, known, values.ravel()[: starts[-1]].copy(), starts)


def ascending(column: Floats) -> Ints:
    """The rows by ascending value, missing last."""
    return read_only(in_order(column[None])[0][0], np.int32)


def _slow_order(column: Floats) -> Longs:
    missing = np.isnan(column)  # NumPy's vectorised sort falls back on a far slower one when it meets NaN
    known = np.flatnonzero(~missing)
    return np.concatenate([known[np.argsort(column[known])], np.flatnonzero(missing)])


@kernel(allocates=False)
def _make_keys(columns: Floats, row_mask: int, keys: Longs) -> None:
    for j in range(len(columns)):
        for row in range(columns.shape[1]):
            value = columns[j, row]
            keys[j, row] = (ALL_BUT_SIGN if math.isnan(value) else ordered_bits(value)) & ~row_mask | row


@kernel(allocates=False)
def _follow_keys(columns: Floats, row_mask: int, keys: Longs, rows: Ints, values: Floats) -> bool:
    """Fill `rows` and `values`. Gives up if too many values differ only in their last bits."""
    size = columns.shape[1]
    for j in range(len(columns)):
        for place in range(size):
            row = np.uint32(keys[j, place] & row_mask)
            rows[j, place], values[j, place] = row, columns[j, row]
        moves = 0
        for place in range(1, size):
            while place and values[j, place - 1] > values[j, place]:
                values[j, place - 1], values[j, place] = values[j, place], values[j, place - 1]
                rows[j, place - 1], rows[j, place] = rows[j, place], rows[j, place - 1]
                place, moves = place - 1, moves + 1
                if moves > _MOST_MOVES_A_ROW * size:
                    return False
    return True


@kernel(allocates=False)
def _find_levels(values: Floats, rises: Bools, known: Ints, levels: Floats, starts: Longs) -> None:
    count = 0
    for j in range(len(values)):
        previous, missing = math.nan, 0
        for place in range(values.shape[1]):
            value = values[j, place]
            rise = (value != previous) & (not math.isnan(value))
            rises[j, place], levels[np.uint64(count)] = rise, value
            previous, count, missing = value, count + rise, missing + math.isnan(value)
        known[j], starts[j + 1] = values.shape[1] - missing, count
