"""Pearson's correlation between attributes. Unlike information gain, it works with a numeric class."""

import math

import numpy as np

from explorer.core.arrays import Floats, Ints
from explorer.core.errors import UnsuitableData
from explorer.core.jit.decorator import kernel
from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.data.parallel_columns import over_columns
from explorer.data.summary import SQUARABLE, columns_of, label_weights, moments

MAX_LABELS = 1000


def correlations(data: Dataset, other: int, progress: Progress, signed: bool = False) -> Floats:
    """The absolute value of Pearson's r of each attribute with one other; NaN for the class and for strings.

    A nominal attribute counts as a 0/1 attribute for each label, and their results are averaged, weighted by
    the labels' frequencies (Hall, 2000). A missing value counts as the mean, or as the most common label.
    If `signed`, r keeps its sign where both attributes are numeric.
    """
    predictors = np.array(data.schema.predictors, np.int32)
    found = np.full(len(data.attributes), np.nan)
    found[predictors] = 0
    if not data.weights.any():
        return found
    weights = data.weights / data.weights.sum()
    attribute, column = data.attributes[other], data.column(other)

    def correlations_with(series: Floats, part: Progress) -> Floats:
        result, centred = np.zeros(len(predictors)), series - (series * weights).sum()
        variance = (centred * centred * weights).sum()
        if variance > 0 and series.min() < series.max():
            weighted_z = centred * weights / math.sqrt(variance)

            def work(some: slice) -> None:
                columns = columns_of(data, data.schema.predictors[some])
                result[some] = _correlate(
                    columns, data.schema.label_counts[predictors[some]], weights, weighted_z
                )

            over_columns(work, len(predictors), len(data), part)
        return result if signed and attribute.is_numeric else np.abs(result)

    if attribute.is_numeric:
        filled = np.where(np.isfinite(column), column, moments(data, [other], Progress()).mean[0])
        found[predictors] = correlations_with(filled * _safe_scale(column), progress)
    elif len(attribute.labels) > MAX_LABELS:
        raise UnsuitableData(
            f"{attribute.name} has too many labels to correlate with: the most is {MAX_LABELS:,}"
        )
    elif attribute.labels:
        codes = np.nan_to_num(column, nan=float(label_weights(data, other).argmax()))
        for code, part in enumerate(progress.split(len(attribute.labels))):
            found[predictors] += weights[codes == code].sum() * correlations_with(1.0 * (codes == code), part)
    return found


@kernel
def _correlate(columns: Floats, label_counts: Ints, weights: Floats, weighted_z: Floats) -> Floats:
    """`weights` sum to 1. `weighted_z` is the other attribute, standardized and multiplied by the weights."""
    result = np.empty(len(columns))
    for j in range(len(columns)):
        if label_counts[j]:
            result[j] = _correlate_labels(columns[j], label_counts[j], weights, weighted_z)
        else:
            result[j] = _correlate_numbers(columns[j], weights, weighted_z)
    return result


@kernel
def _safe_scale(column: Floats) -> float:
    """A factor that keeps the squares of extreme values from overflowing or becoming 0."""
    largest = 0.0
    for value in column:
        if largest < abs(value) < np.inf:
            largest = abs(value)
    return 1e-200 if largest > SQUARABLE else 1e200 if largest < 1 / SQUARABLE else 1.0


@kernel
def _correlate_numbers(column: Floats, weights: Floats, weighted_z: Floats) -> float:
    first, total, known, scale = np.nan, 0.0, 0.0, _safe_scale(column)
    for row in range(len(column)):
        value = column[row] * scale
        if np.isfinite(value):
            first = value if np.isnan(first) else first  # so that a constant column sums to exactly 0
            total += weights[row] * (value - first)
            known += weights[row]
    if known == 0:
        return 0.0
    mean, variance, covariance = first + total / known, 0.0, 0.0
    for row in range(len(column)):
        deviation = column[row] * scale - mean
        if np.isfinite(deviation):
            variance += weights[row] * deviation * deviation
            covariance += weighted_z[row] * deviation
    return covariance / math.sqrt(variance) if variance > 0 else 0.0


@kernel
def _correlate_labels(column: Floats, label_count: int, weights: Floats, weighted_z: Floats) -> float:
    frequencies, covariances, missing = np.zeros(label_count + 1), np.zeros(label_count + 1), label_count
    for row in range(len(column)):
        code = missing if np.isnan(column[row]) else int(column[row])
        frequencies[code] += weights[row]
        covariances[code] += weighted_z[row]
    mode = frequencies[:label_count].argmax()
    frequencies[mode] += frequencies[missing]
    covariances[mode] += covariances[missing]
    average = 0.0
    for code in range(label_count):
        p = frequencies[code]
        if 0 < p < 1 - 1e-9:
            average += p * abs(covariances[code]) / math.sqrt(p * (1 - p))
    return average
