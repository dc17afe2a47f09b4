"""Binning: each value becomes one byte, the number of its bin. Trees then test only these bytes.

A *column* holds the bins of one attribute. One with more labels than a byte can tell apart has several.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from explorer.core.arrays import Bools, Floats, Ints, Longs, read_only
from explorer.core.jit.decorator import kernel
from explorer.core.jit.simd_bytes import BYTES
from explorer.core.progress import Progress
from explorer.core.stored import Stored, require, require_shape, require_within
from explorer.data.dataset import Dataset
from explorer.data.parallel_columns import over_columns
from explorer.data.schema import Schema
from explorer.data.sparse import is_read_sparsely, sparse_columns
from explorer.learners.trees.text.thresholds import shortened

Bytes = NDArray[np.uint8]

MISSING = 0
"""The bin of missing values, and of the labels that have no bin in this column."""
MAX_BINS = 255
"""Not counting MISSING."""
_MAX_COLUMNS_OF_LABELS = 16
_ROWS_FOR_QUANTILES = 100_000


@dataclass(frozen=True, eq=False)
class Binning(Stored, tag="Binning"):
    attributes: Ints
    """The attribute of each column."""
    is_nominal: Bools
    starts: Longs
    """Column c has the `limits` from `starts[c]` to `starts[c + 1]`, for its bins 1, 2 and so on."""
    limits: Floats
    """Ascending in each column: the greatest number of each bin, ending with infinity, or its label."""

    def __len__(self) -> int:
        return len(self.attributes)

    def limits_of(self, column: int) -> Floats:
        return self.limits[self.starts[column] : self.starts[column + 1]]

    def fill(self, column: int, values: Floats, bins: Bytes) -> None:
        """Write the bins of some values of a column."""
        limits = read_only(self.limits_of(column), np.float64)
        _find_bins(limits, self.is_nominal[column], read_only(values, np.float64), bins)

    def bins(self, data: Dataset, progress: Progress | None = None) -> Bytes:
        """Indexed [column, position]. The rows are `padded`."""
        bins = np.zeros((len(self), padded(len(data))), np.uint8)

        def fill_columns(some: slice) -> None:
            attributes = self.attributes[some]
            lines = data.block(attributes) if data.store.is_sparse else map(data.column, attributes)
            for column, values in enumerate(lines, some.start):
                self.fill(column, values, bins[column])

        over_columns(fill_columns, len(self), len(data), progress or Progress())
        return bins

    def select(self, columns: Ints) -> Binning:
        """Only these columns."""
        return _joined(
            [(self.attributes[c], self.is_nominal[c], self.limits_of(c)) for c in columns.tolist()]
        )

    def validate(self) -> None:
        count = self.attributes.size
        require_shape(self.attributes, (count,), "the binned attributes")
        require_shape(self.is_nominal, (count,), "the kinds of the binned attributes")
        require_shape(self.starts, (count + 1,), "the starts of the bins")
        require_within(self.starts, 0, self.limits.size + 1, "the starts of the bins")
        require_within(np.diff(self.starts), 1, MAX_BINS + 1, "the numbers of bins")
        require_shape(self.limits, (int(self.starts[-1]),), "the limits of the bins")
        rises = self.limits[1:] > self.limits[:-1]
        rises[self.starts[1:-1] - 1] = True
        ends = self.limits[self.starts[1:] - 1][~self.is_nominal]
        require(self.starts[0] == 0 and rises.all() and (ends == math.inf).all(), "the bins are out of order")

    def validate_against(self, schema: Schema) -> None:
        require(np.isin(self.attributes, schema.predictors).all(), "a binned attribute is not a predictor")
        label_counts = schema.label_counts[self.attributes]
        require(((label_counts > 0) == self.is_nominal).all(), "the bins do not suit their attribute")
        for column in np.flatnonzero(self.is_nominal).tolist():
            require_within(self.limits_of(column), 0, label_counts[column], "the binned labels")


def padded(rows: int) -> int:
    """Kernels compare BYTES rows at once, so arrays of bytes are made a multiple of that in length."""
    return -(-rows // BYTES) * BYTES


def find_binning(data: Dataset, max_bins: int, progress: Progress) -> Binning:
    """Bins for the predictors. One that is the same in all rows cannot be tested, and gets no column."""
    predictors, is_sparse = data.schema.predictors, is_read_sparsely(data, len(data.attributes))

    def columns_of(some: slice) -> list[tuple[int, bool, Floats]]:
        attributes = predictors[some]
        lines = _stored_values(data, attributes) if is_sparse else map(data.column, attributes)
        columns = []
        for attribute, values in zip(attributes, lines, strict=True):
            is_nominal = data.attributes[attribute].is_nominal
            found = _label_limits(values) if is_nominal else [_number_limits(values, max_bins)]
            if sum(map(len, found)) > 1 or _is_partly_missing(values):
                columns += [(attribute, is_nominal, limits) for limits in found]
        return columns

    pieces = over_columns(columns_of, len(predictors), data.store.column_size, progress)
    return _joined([column for piece in pieces for column in piece])


def _stored_values(data: Dataset, attributes: tuple[int, ...]) -> list[Floats]:
    """The stored values of sparse attributes, with enough of their zeros that 0 gets a bin of its own."""
    matrix = sparse_columns(data, attributes)
    lines = np.split(matrix.data, matrix.indptr[1:-1])
    return [np.append(line, np.zeros(min(len(data) - len(line), len(line) + 1))) for line in lines]


def _is_partly_missing(values: Floats) -> bool:
    return 0 < int(np.count_nonzero(np.isnan(values))) < len(values)


def _joined(columns: list[tuple[int, bool, Floats]]) -> Binning:
    attributes, is_nominal, limits = zip(*columns, strict=True) if columns else ((), (), ())
    starts = np.cumsum([0, *map(len, limits)], dtype=np.int64)
    return Binning(
        np.array(attributes, np.int32), np.array(is_nominal, bool), starts, np.concatenate([[], *limits])
    )


def _label_limits(values: Floats) -> list[Floats]:
    """The labels of each column, the commonest in the first. Among many, those of one row are left out."""
    counts = np.bincount(values[~np.isnan(values)].astype(np.intp))
    least = 1 if np.count_nonzero(counts) <= MAX_BINS else 2
    kept = min(int(np.count_nonzero(counts >= least)), MAX_BINS * _MAX_COLUMNS_OF_LABELS)
    labels = np.argsort(-counts, kind="stable")[:kept].astype(np.float64)
    return [np.sort(labels[start : start + MAX_BINS]) for start in range(0, kept, MAX_BINS)]


def _number_limits(values: Floats, max_bins: int) -> Floats:
    if len(values) > 2 * _ROWS_FOR_QUANTILES:
        sample = values[np.random.default_rng(0).integers(len(values), size=_ROWS_FOR_QUANTILES)]
        # A sample can miss the few values that differ from a very common one.
        if len(limits := _quantile_limits(np.sort(sample), max_bins)) > max_bins // 2:
            return limits
    return _quantile_limits(np.sort(values), max_bins)


@kernel
def _quantile_limits(values: Floats, max_bins: int) -> Floats:
    """The limits of the bins. `values` are sorted, missing ones last.

    The bins' shares of the rows follow a cosine, so that the tails, where values spread most, get fine bins.
    """
    count = len(values)
    while count and math.isnan(values[count - 1]):
        count -= 1
    cuts_left = 0
    for place in range(1, count):
        cuts_left += values[place] != values[place - 1]
    limits, made, bin_start = np.empty(max_bins), 0, 0
    for place in range(1, count):
        below, above = values[place - 1], values[place]
        if below == above:
            continue
        bins_left = max_bins - made
        angle = math.acos(1 - 2 * bin_start / count)
        size = max(int(count * (1 - math.cos(angle + (math.pi - angle) / bins_left)) / 2) - bin_start, 1)
        next_fills_a_bin = values[min(place + size, count - 1)] == above
        if bins_left > 1 and (place - bin_start >= size or cuts_left < bins_left or next_fills_a_bin):
            middle = below / 2 + above / 2
            limits[made] = shortened(middle if below <= middle < above else below, below, above)
            made, bin_start = made + 1, place
        cuts_left -= 1
    limits[made] = math.inf
    return limits[: made + 1]


@kernel
def _find_bins(limits: Floats, is_nominal: bool, values: Floats, bins: Bytes) -> None:
    """Write to `bins` the bin of each of the `values`, given the `limits` of their column."""
    # A binary search of always eight steps has no branch for the processor to guess wrongly.
    table = np.empty(MAX_BINS + 1)
    for place in range(len(table)):
        table[place] = limits[place] if place < len(limits) else math.inf
    for row in range(len(values)):
        value, place = values[row], 0
        for step in (128, 64, 32, 16, 8, 4, 2, 1):
            place += step * (table[np.uint64(place + step - 1)] < value)
        is_known = table[np.uint64(place)] == value if is_nominal else value == value
        bins[row] = (place + 1) * is_known
