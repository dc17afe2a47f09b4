"""The one sort of a table. Every fold, tree and tweak then works with the ranks of the values."""

import functools
import math
import threading
from collections.abc import Callable, Sequence

import numpy as np

from explorer.core.arrays import Bools, Floats, Ints, Longs
from explorer.core.jit.decorator import kernel
from explorer.core.progress import Progress
from explorer.core.system.threads import blocks, parallel_map

_VALUES_PER_BLOCK = 100_000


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
                        columns = values_of(range(some.start, some.stop))
                        rows = columns.argsort(axis=1)
                        values = np.take_along_axis(columns, rows, axis=1)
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
    rows: Longs, values: Floats, ranks: Ints, levels: Floats, level_counts: Longs, has_missing: Bools
) -> None:
    """`values` has each attribute's sorted values, missing last, and `rows` the rows that they came from."""
    for j in range(len(values)):
        rank, previous = -1, math.nan
        for place in range(values.shape[1]):
            value = values[j, place]
            rank += (place == 0) | ((value != previous) & (not math.isnan(previous)))
            ranks[j, rows[j, place]], levels[j, rank], previous = rank, value, value
        has_missing[j] = rank >= 0 and math.isnan(previous)
        level_counts[j] = rank + 1 - int(has_missing[j])
