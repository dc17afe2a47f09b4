"""How closely attributes follow one another along a line, for classes that are numbers."""

import math

import numpy as np

from explorer.core.arrays import Floats, Ints, read_only
from explorer.core.errors import UnsuitableData
from explorer.core.jit.decorator import kernel
from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.data.parallel_columns import over_columns
from explorer.data.summary import SQUARABLE, label_weights, moments

MOST_LABELS = 1000


def correlations(data: Dataset, other: int, progress: Progress, signed: bool = False) -> Floats:
    """The size of Pearson's r of each attribute with one other; NaN for the class and for strings.

    A nominal attribute counts as a 0/1 attribute for each label, and their sizes are averaged by the labels'
    shares (Hall, 2000). A missing value counts as the mean, or as the commonest label.
    If `signed`, r keeps its sign where both attributes are numeric.
    """
    predictors = read_only(data.schema.predictors, np.int32)
    sizes = read_only([len(attribute.labels) for attribute in data.attributes], np.int32)
    found = np.full(len(data.attributes), np.nan)
    found[predictors] = 0
    if not data.weights.any():
        return found
    shares = read_only(data.weights / data.weights.sum(), np.float64)
    attribute, column = data.attributes[other], data.column(other)

    def add(series: Floats, importance: float, part: Progress) -> None:
        terms = np.zeros(len(found))
        centred = series - (series * shares).sum()
        variance = (centred * centred * shares).sum()
        if variance > 0 and series.min() < series.max():
            pulls = centred * shares * (importance / math.sqrt(variance))
            over_columns(
                lambda some: _add(
                    data.store.dense(), data.rows, shares, pulls, sizes, predictors[some], terms
                ),
                len(predictors),
                len(data),
                part,
            )
        found[:] += terms if signed and attribute.is_numeric else np.abs(terms)

    if attribute.is_numeric:
        filled = np.where(np.isfinite(column), column, moments(data, [other], Progress()).mean[0])
        add(filled * _scale(data.store.column(other), data.rows), 1, progress)
    elif len(attribute.labels) > MOST_LABELS:
        raise UnsuitableData(
            f"{attribute.name} has too many labels to correlate with: the most is {MOST_LABELS:,}"
        )
    elif attribute.labels:
        codes = np.nan_to_num(column, nan=float(label_weights(data, other).argmax()))
        for code, part in enumerate(progress.split(len(attribute.labels))):
            add(1.0 * (codes == code), shares[codes == code].sum(), part)
    return found


@kernel
def _add(
    values: Floats, rows: Ints, shares: Floats, pulls: Floats, sizes: Ints, attributes: Ints, found: Floats
) -> None:
    """`pulls` is the other attribute, standardized and weighted: its sum over any rows is a covariance."""
    for j in attributes:
        if sizes[j]:
            found[j] += _of_labels(values[j], rows, shares, pulls, sizes[j])
        else:
            found[j] += _of_numbers(values[j], rows, shares, pulls)


@kernel
def _scale(column: Floats, rows: Ints) -> float:
    """A factor that keeps the squares of extreme values from overflowing or vanishing."""
    largest = 0.0
    for row in rows:
        if largest < abs(column[row]) < np.inf:
            largest = abs(column[row])
    return 1e-200 if largest > SQUARABLE else 1e200 if largest < 1 / SQUARABLE else 1.0


@kernel
def _of_numbers(column: Floats, rows: Ints, shares: Floats, pulls: Floats) -> float:
    first, total, known, scale = np.nan, 0.0, 0.0, _scale(column, rows)
    for position in range(len(rows)):
        value = column[rows[position]] * scale
        if np.isfinite(value):
            first = value if np.isnan(first) else first  # measured from here, a constant is exactly 0
            total += shares[position] * (value - first)
            known += shares[position]
    mean, variance, covariance = first + total / known, 0.0, 0.0
    for position in range(len(rows)):
        gap = column[rows[position]] * scale - mean
        if np.isfinite(gap):
            variance += shares[position] * gap * gap
            covariance += pulls[position] * gap
    return covariance / math.sqrt(variance) if variance > 0 else 0.0


@kernel
def _of_labels(column: Floats, rows: Ints, shares: Floats, pulls: Floats, size: int) -> float:
    label_shares, covariances, commonest = np.zeros(size + 1), np.zeros(size + 1), 0
    for position in range(len(rows)):
        value = column[rows[position]]
        code = size if np.isnan(value) else int(value)
        label_shares[code] += shares[position]
        covariances[code] += pulls[position]
    for code in range(size):
        commonest = code if label_shares[code] > label_shares[commonest] else commonest
    label_shares[commonest] += label_shares[size]
    covariances[commonest] += covariances[size]
    average = 0.0
    for code in range(size):
        share = label_shares[code]
        if 0 < share < 1 - 1e-9:
            average += share * abs(covariances[code]) / math.sqrt(share * (1 - share))
    return average
