"""The one sort of a sparse table. `sort_index` says what levels and ranks are."""

import math
from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Bools, Floats, Ints, Longs
from explorer.core.jit.decorator import kernel
from explorer.core.jit.progress import stopped
from explorer.core.jit.tables import SparseValues
from explorer.core.progress import KernelProgress, Progress


class SparseRanks(NamedTuple):
    """Attribute j has the entries from `starts[j]` to `starts[j + 1]`, in the order of their ranks."""

    starts: Longs
    rows: Ints
    ranks: Ints
    zero_ranks: Ints
    """For each attribute, the rank of the rows that have no entry."""


NO_SPARSE_RANKS = SparseRanks(np.empty(0, np.int64), *np.empty((3, 0), np.int32))


class SparseSortIndex(NamedTuple):
    ranks: SparseRanks
    levels: Floats
    """Those of attribute j begin at `level_starts[j]`, and end with NaN."""
    level_starts: Longs
    level_counts: Longs
    has_missing: Bools


def sparse_sort_index(table: SparseValues, row_count: int, progress: Progress) -> SparseSortIndex:
    count, entries = len(table.starts) - 1, len(table.rows)
    rows, of_entries = np.empty((2, entries), np.int32)
    ranks = SparseRanks(table.starts.copy(), rows, of_entries, np.zeros(count, np.int32))
    starts, counts = np.zeros((2, count), np.int64)
    index = SparseSortIndex(ranks, np.empty(entries + 2 * count), starts, counts, np.zeros(count, bool))
    _fill(table, row_count, index, progress.kernel_progress)
    progress.check()
    return index


@kernel
def _fill(table: SparseValues, row_count: int, index: SparseSortIndex, progress: KernelProgress) -> None:
    first = 0
    for j in range(len(index.level_counts)):
        if stopped(progress):
            return
        start, end = table.starts[j], table.starts[j + 1]
        levels, count, needs_zero = index.levels[first:], 0, end - start < row_count
        for place, entry in enumerate(start + np.argsort(table.values[start:end], kind="mergesort")):
            value = table.values[entry]
            if needs_zero and not value < 0:
                index.ranks.zero_ranks[j], levels[count], count, needs_zero = count, 0.0, count + 1, False
            if not math.isnan(value) and (count == 0 or value != levels[count - 1]):
                levels[count], count = value, count + 1
            index.has_missing[j] = math.isnan(value)
            index.ranks.rows[start + place] = table.rows[entry]
            index.ranks.ranks[start + place] = count if math.isnan(value) else count - 1
        if needs_zero:
            index.ranks.zero_ranks[j], levels[count], count = count, 0.0, count + 1
        levels[count], index.level_starts[j], index.level_counts[j] = math.nan, first, count
        first += count + 1
