"""A node's histogram: for each bin of each column, the sums of its rows' gradients and hessians.

A gradient and a hessian are scaled to whole numbers and packed into one 64-bit *pair*. One addition then sums
both, and sums are exact: a parent's histogram less one child's is precisely the other child's.
A histogram is cumulative. Each place holds the sum for its bin and all the earlier bins of its column.
"""

import numpy as np
from numpy.typing import NDArray

from explorer.core.arrays import Longs
from explorer.core.jit.decorator import kernel
from explorer.core.jit.intrinsics import prefetch
from explorer.core.jit.progress import stopped
from explorer.core.progress import KernelProgress
from explorer.learners.boosting.binned_table import NONE_SKIPPED, BinnedTable

Rows = NDArray[np.uint32]
"""Unsigned, so that kernels need not allow for negative indices."""

LARGEST_SUM = 2.0**30
"""Gradients and hessians are scaled to add up to no more than this, which leaves room for rounding."""
_ROWS_BETWEEN_CHECKS = 1 << 16
_ROWS_AHEAD = 6


@kernel(python=False, inline=True)
def pair_of(gradient: int, hessian: int) -> int:
    return (np.int64(gradient) << 32) + np.int64(hessian)  # type: ignore[return-value]


@kernel(python=False, inline=True)
def gradient_of(pair: int) -> int:
    return np.int32(pair >> 32)  # type: ignore[return-value]


@kernel(python=False, inline=True)
def hessian_of(pair: int) -> int:
    return np.int32(pair & 0x7FFFFFFF)  # type: ignore[return-value]


@kernel(python=False)
def fill_histogram(
    histogram: Longs, table: BinnedTable, rows: Rows, pairs: Longs, total: int, progress: KernelProgress
) -> None:
    """Sum the `pairs` of some `rows` of the `table`. `total` is the sum over all those rows."""
    for place in range(len(histogram)):
        histogram[place] = 0
    for group in range(len(table.group_places)):
        sums = histogram[table.group_places[group] :]
        for start in range(0, len(rows), _ROWS_BETWEEN_CHECKS):
            if stopped(progress):
                return
            some = rows[start : start + _ROWS_BETWEEN_CHECKS]
            _add_rows(sums, table.row_starts[group], table.places, some, pairs)
    for column in range(len(table.skipped)):
        sums = histogram[table.first_places[column] : table.first_places[column + 1]]
        running = 0
        for place in range(len(sums)):
            running += sums[place]
            sums[place] = running
        if table.skipped[column] != NONE_SKIPPED:
            later = sums[table.skipped[column] :]
            for place in range(len(later)):
                later[place] += total - running


@kernel(python=False)
def _add_rows(sums: Longs, row_starts: Longs, places: NDArray[np.uint16], rows: Rows, pairs: Longs) -> None:
    """Add each row's pair to the `sums` at its `places`. Most of the time of training is spent here."""
    for number, row in enumerate(rows):
        if number + 2 * _ROWS_AHEAD < len(rows):  # a node's rows are scattered through memory
            later, soon = rows[number + 2 * _ROWS_AHEAD], rows[number + _ROWS_AHEAD]
            prefetch(row_starts, later)
            prefetch(pairs, later)
            prefetch(places, row_starts[soon])
            prefetch(places, row_starts[np.uint64(soon + 1)])
        pair, entry, end = pairs[row], row_starts[row], row_starts[np.uint64(row + 1)]
        while entry + 4 <= end:
            # Four places are read before any sum is written. On some processors a read waits for each write.
            first, second = places[np.uint64(entry)], places[np.uint64(entry + 1)]
            third, fourth = places[np.uint64(entry + 2)], places[np.uint64(entry + 3)]
            sums[first] += pair
            sums[second] += pair
            sums[third] += pair
            sums[fourth] += pair
            entry += 4
        for step in range(3):
            if entry + step < end:
                sums[places[np.uint64(entry + step)]] += pair


@kernel(python=False)
def subtract(histogram: Longs, part: Longs) -> None:
    for place in range(len(histogram)):
        histogram[place] -= part[place]
