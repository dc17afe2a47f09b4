"""Pearson's correlation between attributes. Unlike information gain, it works with a numeric class."""

import itertools
import math

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.errors import UnsuitableData
from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.data.parallel_columns import over_columns
from explorer.data.sparse import Sparse, is_read_sparsely, over_sparse_columns
from explorer.data.summary import columns_of, label_weights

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
        result, centred = np.zeros(len(predictors)), _deviations(series[None], weights)[0]
        variance = (centred * centred * weights).sum()
        if variance > 0:
            weighted_z = centred * weights / math.sqrt(variance)

            def work(some: slice) -> None:
                columns = columns_of(data, data.schema.predictors[some])
                result[some] = _correlate_numbers(columns, weights, weighted_z)
                for j, label_count in enumerate(data.schema.label_counts[predictors[some]]):
                    if label_count:
                        result[some][j] = _correlate_labels(columns[j], label_count, weights, weighted_z)

            if is_read_sparsely(data, len(predictors)):
                result = _correlate_sparse(data, weights, weighted_z, part)
            else:
                over_columns(work, len(predictors), len(data), part)
        return result if signed and attribute.is_numeric else np.abs(result)

    if attribute.is_numeric:
        found[predictors] = correlations_with(column, progress)
    elif len(attribute.labels) > MAX_LABELS:
        raise UnsuitableData(
            f"{attribute.name} has too many labels to correlate with: the most is {MAX_LABELS:,}"
        )
    elif attribute.labels:
        codes = np.nan_to_num(column, nan=float(label_weights(data, other).argmax()))
        for code, part in enumerate(progress.split(len(attribute.labels))):
            found[predictors] += weights[codes == code].sum() * correlations_with(1.0 * (codes == code), part)
    return found


def _deviations(columns: Floats, weights: Floats) -> Floats:
    """From each column's mean, and 0 where missing. Each column is scaled, so that no square overflows."""
    known = np.isfinite(columns)
    values = np.where(known, columns, 0.0)
    values /= np.abs(values).max(axis=1, keepdims=True).clip(1e-300)
    values -= values[np.arange(len(values)), known.argmax(axis=1), None]  # so that a constant is exactly 0
    values *= known
    means = (values * weights).sum(axis=1) / (known * weights).sum(axis=1).clip(1e-300)
    return (values - means[:, None]) * known


def _correlate_numbers(columns: Floats, weights: Floats, weighted_z: Floats) -> Floats:
    """`weights` sum to 1. `weighted_z` is the other attribute, standardized and multiplied by the weights."""
    deviations = _deviations(columns, weights)
    covariances, variances = (deviations * weighted_z).sum(axis=1), (deviations**2 * weights).sum(axis=1)
    return covariances / np.sqrt(np.where(variances > 0, variances, np.inf))


def _correlate_labels(column: Floats, label_count: int, weights: Floats, weighted_z: Floats) -> float:
    codes = np.fmin(column, label_count).astype(np.intp)
    codes[codes == label_count] = np.bincount(codes, weights, label_count)[:label_count].argmax()
    p, covariances = np.bincount(codes, weights), np.bincount(codes, weighted_z)
    varies = (p > 0) & (p < 1 - 1e-9)
    return float((np.abs(covariances[varies]) * np.sqrt(p[varies] / (1 - p[varies]))).sum())


def _correlate_sparse(data: Dataset, weights: Floats, weighted_z: Floats, progress: Progress) -> Floats:
    """For each predictor. Its zeros are merged into one row, which has the sums of their numbers."""
    of_rows = np.array([weights, weighted_z])
    predictors, totals = data.schema.predictors, of_rows.sum(axis=1)

    def work(some: slice, columns: Sparse) -> list[float]:
        found = []
        for j, entries in zip(predictors[some], itertools.pairwise(columns.indptr.tolist()), strict=True):
            values, own = (
                columns.data[slice(*entries)],
                of_rows.take(columns.indices[slice(*entries)], axis=1),
            )
            if len(values) < len(data):
                values, own = np.append(values, 0), np.column_stack([own, totals - own.sum(axis=1)])
            if label_count := data.schema.label_counts[j]:
                found.append(_correlate_labels(values, label_count, own[0], own[1]))
            else:
                found.append(_correlate_numbers(values[None], own[0], own[1])[0])
        return found

    return np.concatenate(over_sparse_columns(work, data, predictors, progress))
