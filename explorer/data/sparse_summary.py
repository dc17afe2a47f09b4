"""The statistics of `summary` for a sparse matrix, indexed [attribute, position]. Zeros are only counted."""

import itertools
from collections.abc import Iterator

import numpy as np

from explorer.core.arrays import Floats, Ints, Longs
from explorer.data.sparse import Sparse, each_entry, line_lengths, reduce_lines


def finite_ends(columns: Sparse) -> Floats:
    """The minimum and maximum, indexed [attribute, end]."""
    finite = np.where(np.isinf(columns.data), np.nan, columns.data)
    zero = np.where(line_lengths(columns) < columns.shape[1], 0, np.nan)
    return np.transpose([end(reduce_lines(end, columns, finite, np.nan), zero) for end in (np.fmin, np.fmax)])


@np.errstate(invalid="ignore", divide="ignore")
def mean_and_deviation(columns: Sparse, weights: Floats, ends: Floats) -> Floats:
    """Of the finite values, indexed [attribute, statistic]."""
    # Dividing by a power of two loses nothing, and keeps the squares finite.
    units = np.ldexp(0.5, np.frexp(np.nan_to_num(np.abs(ends).max(axis=1)))[1])
    is_finite, of_entries = np.isfinite(columns.data), weights.take(columns.indices)
    of_zeros = weights.sum() - reduce_lines(np.add, columns, of_entries)
    of_zeros = np.where(line_lengths(columns) < columns.shape[1], np.maximum(of_zeros, 0), 0)
    values = np.where(is_finite, columns.data, 0) / each_entry(columns, units)
    of_entries = of_entries * is_finite
    total = of_zeros + reduce_lines(np.add, columns, of_entries)
    mean = (reduce_lines(np.add, columns, of_entries * values) / total).clip(*ends.T / units)
    squares = reduce_lines(np.add, columns, of_entries * (values - each_entry(columns, mean)) ** 2)
    variance = np.where(total > 1, (squares + of_zeros * mean**2) / (total - 1), 0)
    return np.transpose([mean * units, np.where(total > 0, np.sqrt(variance) * units, np.nan)])


def value_counts(columns: Sparse) -> Longs:
    """The numbers of missing, distinct and unique values, indexed [attribute, count]."""
    lines = each_entry(columns, np.arange(columns.shape[0]))
    values = columns.data[np.lexsort((columns.data, lines))]
    known, differs = ~np.isnan(values), np.ones(len(values) + 1, bool)
    differs[1:-1] = (values[1:] != values[:-1]) | (lines[1:] != lines[:-1])
    is_first, zeros = known & differs[:-1], columns.shape[1] - line_lengths(columns)
    missing, distinct, unique = (
        reduce_lines(np.add, columns, marks) for marks in (~known, is_first, is_first & differs[1:])
    )
    return np.transpose([missing, distinct + (zeros > 0), unique + (zeros == 1)]).astype(np.int64)


def label_table(columns: Sparse, sizes: Longs, groups: Longs, group_count: int, weights: Floats) -> Floats:
    """The weight of each [label, group], given each row's group.

    The attributes' labels are in one list. An attribute has `sizes` places in it, the last for `missing`.
    """
    starts = np.cumsum(sizes) - sizes
    labels = each_entry(columns, starts) + np.fmin(columns.data, each_entry(columns, sizes - 1))
    cells = labels.astype(np.intp) * group_count + groups.take(columns.indices)
    shape = int(np.sum(sizes)), group_count
    table = np.bincount(cells, weights.take(columns.indices), shape[0] * shape[1]).astype(np.float64)
    table, rows = table.reshape(shape), np.bincount(cells, minlength=table.size).reshape(shape)
    # The first label has the rows that are left. Counting them keeps a rounding error from being a weight.
    has_zeros = np.add.reduceat(rows, starts) < np.bincount(groups, minlength=group_count)
    left = np.bincount(groups, weights, group_count) - np.add.reduceat(table, starts)
    table[starts] += np.maximum(left, 0) * has_zeros
    return table


def with_zeros_merged(
    columns: Sparse, groups: Ints, group_count: int, weights: Floats
) -> Iterator[tuple[Floats, Ints, Floats]]:
    """Each column's values, groups and weights. The zeros of a group become one row, with their weight."""
    group_sizes = np.bincount(groups, minlength=group_count)
    group_weights = np.bincount(groups, weights, group_count)
    for start, end in itertools.pairwise(columns.indptr.tolist()):
        rows = columns.indices[start:end]
        own_groups, own_weights = groups[rows], weights[rows]
        with_zeros = (np.bincount(own_groups, minlength=group_count) < group_sizes).nonzero()[0]
        of_zeros = (group_weights - np.bincount(own_groups, own_weights, group_count))[with_zeros]
        yield (
            np.concatenate([columns.data[start:end], np.zeros(len(with_zeros))]),
            np.concatenate([own_groups, with_zeros], dtype=np.int32),
            np.concatenate([own_weights, np.maximum(of_zeros, 0)]),
        )
