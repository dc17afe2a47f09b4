"""The bins of the training rows, kept twice: by column to apply a test, and by row to fill a histogram."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from explorer.core.arrays import Bools, Ints, Longs
from explorer.core.jit.decorator import kernel
from explorer.core.progress import Progress
from explorer.core.system.threads import blocks, parallel_map
from explorer.data.dataset import Dataset
from explorer.data.sparse import is_read_sparsely, sparse_columns
from explorer.learners.boosting.binning import Binning, Bytes

NONE_SKIPPED = -1
_DENSE_GROUP_BINS = 5_400
"""A histogram of this size fits in the processor's fastest cache."""
_SPARSE_GROUP_BINS = 1 << 16
_COLUMNS_WORTH_SKIPPING = 12
_CELLS_AT_ONCE = 1 << 21


class Columns(NamedTuple):
    """The bins by column. A sparse table lists only the rows whose value is not 0."""

    dense: Bytes
    """Indexed [column, row]. It has no lines if the table is sparse."""
    starts: Longs
    """Sparse column c has the `rows` and `bins` from `starts[c]` to `starts[c + 1]`."""
    rows: Ints
    bins: Bytes


class BinnedTable(NamedTuple):
    """A histogram has a *place* for each bin of each column. Columns are taken in groups."""

    columns: Columns
    is_nominal: Bools
    first_places: Longs
    """The place of each column's bin 0, and then the size of a histogram."""
    skipped: Ints
    """For each column, a very common bin that `places` leaves out, or NONE_SKIPPED."""
    group_places: Longs
    """The first place of each group."""
    row_starts: Longs
    """Indexed [group, row]: where the row's `places` start. Each group has one more, for the end."""
    places: NDArray[np.uint16]
    """The places of each row's bins, counted from the first of their group."""


def binned_table(data: Dataset, binning: Binning, progress: Progress) -> BinnedTable:
    by_column, by_row = progress.split(2)
    is_sparse = is_read_sparsely(data, len(data.attributes))
    read = _sparse_columns if is_sparse else _dense_columns
    columns, skipped = read(data, binning, by_column)
    first_places = binning.starts + np.arange(len(binning) + 1)
    groups = _groups(first_places, _SPARSE_GROUP_BINS if is_sparse else _DENSE_GROUP_BINS)
    group_places = first_places[[group.start for group in groups]]
    row_starts, pieces, total = np.zeros((len(groups), len(data) + 1), np.int64), [], 0
    for index, group in enumerate(groups):
        offsets = first_places[group] - group_places[index]
        if is_sparse:
            found = [_sparse_places(columns, group, offsets, len(data))]
        else:
            found = _dense_places(columns.dense[group], skipped[group], offsets, len(data), by_row)
        row_starts[index] = np.cumsum(np.concatenate([[total], *(lengths for lengths, _ in found)]))
        total = row_starts[index, -1]
        pieces += [places for _, places in found]
        by_row.report((index + 1) / len(groups))
    places = np.concatenate([np.empty(0, np.uint16), *pieces])
    return BinnedTable(columns, binning.is_nominal, first_places, skipped, group_places, row_starts, places)


def _groups(first_places: Longs, most_places: int) -> list[slice]:
    groups, start = [], 0
    while start < len(first_places) - 1:
        end = int(np.searchsorted(first_places, first_places[start] + most_places, "right")) - 1
        groups.append(slice(start, end))
        start = end
    return groups


def _dense_columns(data: Dataset, binning: Binning, progress: Progress) -> tuple[Columns, Ints]:
    """The columns, and the bin that each skips."""
    bins = binning.bins(data, progress)
    sample = bins[:, : len(data) : max(len(data) // 1000, 1)]
    commonest = np.sort(sample, axis=1)[
        :, sample.shape[1] // 2
    ]  # a bin with over half the rows is the median
    shares = (sample == commonest[:, None]).mean(axis=1)
    # Rows of unequal length are slower to read, so skipping must save much to pay.
    skips = (shares > 0.5) & (shares[shares > 0.5].sum() >= _COLUMNS_WORTH_SKIPPING)
    columns = Columns(bins, np.zeros(1, np.int64), np.empty(0, np.int32), np.empty(0, np.uint8))
    return columns, np.where(skips, commonest.astype(np.int32), NONE_SKIPPED)


def _sparse_columns(data: Dataset, binning: Binning, progress: Progress) -> tuple[Columns, Ints]:
    """The columns, and the bin of 0 in each."""
    matrix = sparse_columns(data, binning.attributes)
    starts, bins = matrix.indptr.astype(np.int64), np.empty(matrix.nnz, np.uint8)
    zero, zero_bins = np.zeros(1), np.empty(len(binning), np.uint8)
    for column in range(len(binning)):
        entries = slice(starts[column], starts[column + 1])
        binning.fill(column, matrix.data[entries], bins[entries])
        binning.fill(column, zero, zero_bins[column:])
        progress.report(column / len(binning))
    columns = Columns(np.empty((0, 0), np.uint8), starts, matrix.indices.astype(np.int32), bins)
    return columns, zero_bins.astype(np.int32)


Places = tuple[Longs, NDArray[np.uint16]]
"""The number of places of each row, and the places, row after row."""


def _sparse_places(columns: Columns, group: slice, offsets: Longs, row_count: int) -> Places:
    from scipy import sparse

    starts = columns.starts[group.start : group.stop + 1]
    entries = slice(starts[0], starts[-1])
    places = (np.repeat(offsets, np.diff(starts)) + columns.bins[entries]).astype(np.uint16)
    matrix = sparse.csc_array((places, columns.rows[entries], starts - starts[0]), (row_count, len(offsets)))
    by_row = matrix.tocsr()
    return np.diff(by_row.indptr), by_row.data


def _dense_places(bins: Bytes, skipped: Ints, offsets: Longs, rows: int, progress: Progress) -> list[Places]:
    def of_block(block: slice) -> Places:
        progress.check()
        return _places_by_row(bins, skipped, offsets, block.start, block.stop)

    return parallel_map(of_block, blocks(rows, max(_CELLS_AT_ONCE // len(bins) // 4, 1)))


@kernel
def _places_by_row(bins: Bytes, skipped: Ints, offsets: Longs, start: int, end: int) -> Places:
    """For the rows from `start` to `end`. Each column of `bins` has its `skipped` bin and its first place."""
    lengths, places = np.empty(end - start, np.int64), np.empty((end - start) * len(bins), np.uint16)
    count = 0
    for row in range(start, end):
        before = count
        for column in range(len(bins)):
            own = bins[column, np.uint64(row)]
            places[np.uint64(count)] = offsets[column] + own
            count += own != skipped[column]
        lengths[row - start] = count - before
    return lengths, places[:count]


@kernel(python=False)
def unpack_column(table: BinnedTable, column: int, buffer: Bytes) -> None:
    """Write to `buffer` every row's bin in one `column` of a sparse table."""
    columns, zero_bin = table.columns, table.skipped[column]
    for row in range(len(buffer)):
        buffer[row] = zero_bin
    for entry in range(columns.starts[column], columns.starts[column + 1]):
        buffer[columns.rows[entry]] = columns.bins[entry]
