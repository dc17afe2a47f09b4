"""Statistics and histograms of attributes."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from explorer.core.arrays import Floats, Longs
from explorer.core.jit.decorator import kernel
from explorer.core.progress import Progress
from explorer.data import sparse_summary
from explorer.data.dataset import Dataset
from explorer.data.parallel_columns import over_columns
from explorer.data.schema import Attribute
from explorer.data.sparse import Sparse, is_read_sparsely, over_sparse_columns

MOST_BARS = 50
MOST_SERIES = 30
"""A class with more labels than this would be an unreadable stack of colours."""
SQUARABLE = 1e140
"""Beyond this size, or below its inverse, squares overflow or vanish."""
_CANCELLATION_LIMIT = 0.99
"""If the offset of the mean explains more of the sum of squares than this, the variance loses digits."""


class Extremes(NamedTuple):
    """Of the finite values of some attributes. NaN for an attribute that has none."""

    minimum: Floats
    maximum: Floats


class Moments(NamedTuple):
    """Of the finite values of some attributes, by weight. NaN for an attribute that has none."""

    minimum: Floats
    maximum: Floats
    mean: Floats
    deviation: Floats
    """With the divisor Σw − 1; 0 if that is not positive."""


class Counts(NamedTuple):
    """For every attribute, numbers of rows and of values."""

    missing: Longs
    distinct: Longs
    unique: Longs
    """Values that only one row has."""


class Histogram(NamedTuple):
    weights: Floats
    """Indexed [bar, series]."""
    series: tuple[str, ...]
    """The labels of the class, then `?` if some rows lack it. Empty if the bars are not split by class."""
    edges: Floats | None = None
    """For a numeric attribute. A bar holds its lower edge, and the last its upper one too."""
    codes: Longs | None = None
    """For any other, the label of each bar: the commonest, if there are more than MOST_BARS."""
    unlabelled: int | None = None
    """The series of the rows that have no class."""

    @property
    def is_of_single_values(self) -> bool:
        """Whether each bar is centred on the one number that it holds."""
        edges = self.edges
        return edges is not None and (
            edges[0] == edges[-1] or (edges[1] == edges[0] + 1 and edges[0] % 1 == 0.5)
        )


def columns_of(data: Dataset, attributes: Sequence[int]) -> Floats:
    """Some attributes, indexed [attribute, position]."""
    return data.block(attributes)


def extremes(data: Dataset, attributes: Sequence[int], progress: Progress) -> Extremes:
    if is_read_sparsely(data, len(attributes)):
        pieces = over_sparse_columns(
            lambda _, columns: sparse_summary.finite_ends(columns), data, attributes, progress
        )
    else:
        pieces = over_columns(
            lambda some: _finite_ends(data.block(attributes[some])), len(attributes), len(data), progress
        )
    return Extremes(*np.concatenate([np.empty((0, 2)), *pieces]).T)


def _finite_ends(columns: Floats) -> Floats:
    """Indexed [column, end]."""
    ends = np.empty((len(columns), 2))
    np.fmin.reduce(columns, 1, out=ends[:, 0], initial=np.nan)
    np.fmax.reduce(columns, 1, out=ends[:, 1], initial=np.nan)
    has_infinity = np.count_nonzero(np.isinf(ends))
    return _finite_ends(np.where(np.isinf(columns), np.nan, columns)) if has_infinity else ends


def moments(data: Dataset, attributes: Sequence[int], progress: Progress) -> Moments:
    ends, found = np.empty((len(attributes), 2)), np.empty((len(attributes), 2))

    def work(some: slice) -> None:
        columns = columns_of(data, attributes[some])
        ends[some] = _finite_ends(columns)
        _moments(columns, data.weights, ends[some], found[some])

    def work_sparsely(some: slice, columns: Sparse) -> None:
        ends[some] = sparse_summary.finite_ends(columns)
        found[some] = sparse_summary.mean_and_deviation(columns, data.weights, ends[some])

    if is_read_sparsely(data, len(attributes)):
        over_sparse_columns(work_sparsely, data, attributes, progress)
    else:
        over_columns(work, len(attributes), len(data), progress)
    return Moments(ends[:, 0], ends[:, 1], found[:, 0], found[:, 1])


def label_weights(data: Dataset, attribute: int) -> Floats:
    """The weight of each label of a nominal or string attribute."""
    label_count = len(data.attributes[attribute].labels)
    codes = np.fmin(data.column(attribute), label_count).astype(np.intp)  # missing comes last
    return np.bincount(codes, data.weights, label_count + 1)[:label_count].astype(np.float64)


def commonest_labels(data: Dataset, attributes: Sequence[int], progress: Progress) -> list[int]:
    """For each of some attributes that have labels, the first label of the highest weight."""

    def work(some: slice) -> list[int]:
        return [int(label_weights(data, j).argmax()) for j in attributes[some]]

    def work_sparsely(some: slice, columns: Sparse) -> list[int]:
        sizes = data.schema.label_counts[attributes[some]].astype(np.int64) + 1
        table = sparse_summary.label_table(columns, sizes, np.zeros(len(data), np.int64), 1, data.weights)
        return [int(weights[:-1].argmax()) for weights in np.split(table[:, 0], sizes.cumsum()[:-1])]

    if is_read_sparsely(data, len(attributes)):
        pieces = over_sparse_columns(work_sparsely, data, attributes, progress)
    else:
        pieces = over_columns(work, len(attributes), len(data), progress)
    return [code for piece in pieces for code in piece]


def counts(data: Dataset, progress: Progress) -> Counts:
    if is_read_sparsely(data, len(data.attributes)):
        everything = range(len(data.attributes))
        pieces = over_sparse_columns(
            lambda _, some: sparse_summary.value_counts(some), data, everything, progress
        )
        return Counts(*np.concatenate(pieces).T)
    found = np.empty((len(data.attributes), len(Counts._fields)), np.int64)

    def work(some: slice) -> None:
        columns = np.sort(data.block(range(some.start, some.stop)), axis=1)
        known, differs = ~np.isnan(columns), np.ones((len(columns), len(data) + 1), bool)
        differs[:, 1:-1] = columns[:, 1:] != columns[:, :-1]
        is_first = known & differs[:, :-1]
        found[some] = np.transpose(
            [rows.sum(axis=1) for rows in (~known, is_first, is_first & differs[:, 1:])]
        )

    over_columns(work, len(found), len(data), progress)
    return Counts(*found.T)


def median(data: Dataset, attribute: int) -> float:
    """Of the known values, by rows; NaN if there are none."""
    column = data.column(attribute)
    known = column[np.isfinite(column)]
    return float(np.median(known, overwrite_input=True)) if len(known) else math.nan


def histogram(data: Dataset, attribute: int, by: int | None) -> Histogram:
    """Bars of one attribute, split by the labels of the attribute `by` if it is nominal."""
    column, edges, codes = data.column(attribute), None, None
    if data.attributes[attribute].is_numeric:
        edges = _edges(column[np.isfinite(column)], data.attributes[attribute])
        count = len(edges) - 1
    else:
        codes = np.sort(np.argsort(-label_weights(data, attribute), kind="stable")[:MOST_BARS])
        count = len(codes)
    series: tuple[str, ...] = ()
    unlabelled = None
    colours = np.zeros(len(data), np.intp)
    if by is not None and data.attributes[by].is_nominal and len(data.attributes[by].labels) <= MOST_SERIES:
        series = data.attributes[by].labels
        lacking = np.isnan(data.column(by))
        colours = np.where(lacking, len(series), data.column(by)).astype(np.intp)
        if lacking.any():
            series, unlabelled = (*series, "?"), len(series)
    empty = Histogram(np.empty(0), series, edges, codes, unlabelled)
    shape = (count, max(len(series), 1))
    cells = (bars_of(column, empty) + 1) * shape[1] + colours
    table = np.bincount(cells, data.weights, (shape[0] + 1) * shape[1])[shape[1] :]
    return empty._replace(weights=table.astype(np.float64).reshape(shape))


def bars_of(column: Floats, bars: Histogram) -> Longs:
    """The bar that holds each value, or -1."""
    if bars.edges is not None:
        is_inside = (bars.edges[0] <= column) & (column <= bars.edges[-1])
        return np.where(is_inside, np.searchsorted(bars.edges[1:-1], column, "right"), -1)
    assert bars.codes is not None
    bar_of_code = np.full(bars.codes.max(initial=0) + 2, -1)
    bar_of_code[bars.codes] = np.arange(len(bars.codes))
    return bar_of_code[np.fmin(column, len(bar_of_code) - 1).astype(np.intp)]


def _edges(values: Floats, attribute: Attribute) -> Floats:
    """Round numbers, about as many as Rice's rule asks for. Whole numbers never share a bar unevenly."""
    if len(values) == 0:
        return np.array([0.0, 1.0])
    low, high = float(values.min()), float(values.max())
    rough = (high / 2 - low / 2) / min(max(len(values) ** (1 / 3), 3), MOST_BARS / 2 - 1)
    if not rough > max(abs(low), abs(high), 1e-280) * 1e-14 or rough > 1e300:
        return np.array([low, high])
    lengths = (3_600_000, 60_000) if attribute.is_time else (86_400_000,) * (attribute.kind == "date")
    unit = next((length for length in lengths if rough > length / 2), 1)
    power = 10.0 ** math.floor(math.log10(rough / unit))
    width = unit * next(step * power for step in (1, 2, 5, 10) if step * power * unit >= rough * 0.75)
    if width <= 1 and (values == np.rint(values)).all():
        return np.arange(low, high + 2) - 0.5
    # Dividing by 10 gives 0.3 where multiplying by 0.1 would not.
    per_unit = round(1 / width) if 1e-15 < width < 1 else 0
    steps = np.arange(math.floor(low / width) - 1, math.floor(high / width) + 3)
    edges = np.asarray(steps / per_unit if per_unit else steps * width, np.float64)
    return edges[np.searchsorted(edges, low, "right") - 1 : np.searchsorted(edges, high, "right") + 1]


@kernel
def _moments(columns: Floats, weights: Floats, ends: Floats, found: Floats) -> None:
    for j in range(len(columns)):
        column, mean, unit = columns[j], np.nan, 1.0
        size = max(abs(ends[j, 0]), abs(ends[j, 1]))
        if size > SQUARABLE or 0 < size < 1 / SQUARABLE:
            shrunk, unit = np.empty(len(column)), size
            for position in range(len(column)):
                shrunk[position] = column[position] / unit
            column = shrunk
        for value in column:
            if np.isfinite(value):
                mean = value  # measured from one of its own values, a constant has no rounding error
                break
        weight, offsets, squares = _sums_about(mean, column, weights)
        if offsets * offsets > _CANCELLATION_LIMIT * squares * weight:
            mean += offsets / weight
            weight, offsets, squares = _sums_about(mean, column, weights)
        variance = max(squares - offsets * offsets / weight, 0.0) / (weight - 1) if weight > 1 else 0.0
        found[j, 0] = (mean + offsets / weight) * unit
        found[j, 1] = math.sqrt(variance) * unit if weight > 0 else np.nan


@kernel(reassociate=True)
def _sums_about(centre: float, column: Floats, weights: Floats) -> tuple[Any, Any, Any]:
    """Over the finite values: Σw, Σw·(x − centre) and Σw·(x − centre)²."""
    total = offsets = squares = np.float64(0)
    for position in range(len(column)):
        finite = abs(column[position]) < np.inf
        offset, weight = column[position] - centre, weights[position]
        offset, weight = (offset, weight) if finite else (0.0, 0.0)
        total += weight
        offsets += weight * offset
        squares += weight * offset * offset
    return total, offsets, squares
