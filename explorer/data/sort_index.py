"""The one sort of a table. Every fold, tree and tweak then works with the ranks of the values."""

import functools
import math
import threading
from collections.abc import Callable, Sequence

import numpy as np

from explorer.core.arrays import Bools, Floats, Ints, Longs, read_only
from explorer.core.jit.decorator import kernel
from explorer.core.jit.fast_math import ALL_BUT_SIGN, ordered_bits
from explorer.core.progress import Progress
from explorer.core.system.threads import blocks, parallel_map

_VALUES_PER_BLOCK = 100_000
_MOST_MOVES_PER_ROW = 4


class SortIndex:
    """A *level* is a distinct value of an attribute. A value's *rank* is the place of its level, from 0.

    A missing value has the rank after the last level. Attributes are sorted a block at a time, when they
    are first needed.
    """

    def __init__(self, attribute_count: int, row_count: int) -> None:
        self.ranks: Ints = np.empty((attribute_count, row_count), np.int32)
        """Indexed [attribute, row of the store]."""
        self.levels: Floats = np.empty((attribute_count, row_count))
        """Indexed [attribute, rank]. It is NaN at the rank of missing values, and undefined after that."""
        self.level_counts: Longs = np.zeros(attribute_count, np.int64)
        self.has_missing: Bools = np.zeros(attribute_count, bool)
        self._block_size = max(_VALUES_PER_BLOCK // max(row_count, 1), 1)
        self._blocks = blocks(attribute_count, self._block_size)
        self._locks = [threading.Lock() for _ in self._blocks]
        self._is_sorted = np.zeros(len(self._blocks), bool)

    def sort(
        self, attributes: Sequence[int] | Ints, values_of: Callable[[range], Floats], progress: Progress
    ) -> None:
        """Fill in the arrays for these attributes, unless that is done."""

        def sort_block(number: int, wait: bool) -> None:
            progress.check()
            if self._locks[number].acquire(blocking=wait):
                try:
                    if not self._is_sorted[number]:
                        some = self._blocks[number]
                        rows, values = _sorted(values_of(range(some.start, some.stop)))
                        counts, has_missing = self.level_counts[some], self.has_missing[some]
                        _fill_ranks(rows, values, self.ranks[some], self.levels[some], counts, has_missing)
                        self._is_sorted[number] = True
                finally:
                    self._locks[number].release()

        wanted = np.unique(np.asarray(attributes, np.intp) // self._block_size)
        # Folds that run at once share the work: each first skips the blocks that another is sorting.
        for wait in (False, True):
            parallel_map(functools.partial(sort_block, wait=wait), wanted[~self._is_sorted[wanted]].tolist())


@kernel(allocates=False)
def _fill_ranks(
    rows: Ints, values: Floats, ranks: Ints, levels: Floats, level_counts: Longs, has_missing: Bools
) -> None:
    for j in range(len(values)):
        rank, previous = -1, math.nan
        for place in range(values.shape[1]):
            value = values[j, place]
            rank += (place == 0) | ((value != previous) & (not math.isnan(previous)))
            ranks[j, rows[j, place]], levels[j, rank], previous = rank, value, value
        has_missing[j] = rank >= 0 and math.isnan(previous)
        level_counts[j] = rank + 1 - int(has_missing[j])


def _sorted(columns: Floats) -> tuple[Ints, Floats]:
    """Each column's rows by ascending value, missing last, and their values. Indexed [column, place].

    NumPy sorts integers several times faster than `argsort` finds an order. So we sort keys that hold a
    value's leading bits and then its row number, and afterwards put nearly equal values in order.
    """
    row_mask = (1 << columns.shape[1].bit_length()) - 1
    keys, rows = np.empty(columns.shape, np.int64), np.empty(columns.shape, np.int32)
    _make_keys(read_only(columns, np.float64), row_mask, keys)
    keys.sort(axis=1)
    values = keys.view(np.float64)  # each key is read once, and then its memory holds the value
    if not _read_keys(read_only(columns, np.float64), row_mask, keys, rows, values):
        rows[:] = columns.argsort(axis=1)
        values[:] = np.take_along_axis(columns, rows, axis=1)
    return rows, values


@kernel(allocates=False)
def _make_keys(columns: Floats, row_mask: int, keys: Longs) -> None:
    for j in range(len(columns)):
        for row in range(columns.shape[1]):
            value = columns[j, row]
            keys[j, row] = (ALL_BUT_SIGN if math.isnan(value) else ordered_bits(value)) & ~row_mask | row


@kernel(allocates=False)
def _read_keys(columns: Floats, row_mask: int, keys: Longs, rows: Ints, values: Floats) -> bool:
    """Fill `rows` and `values`, and finish by insertion sort. Returns False if that would take too long."""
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
                if moves > _MOST_MOVES_PER_ROW * size:
                    return False
    return True
