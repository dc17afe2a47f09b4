"""LinearRegression's fit with its default options, as a kernel, because a tree needs thousands of small fits.

The plain version is `functions/linear_regression.py`, and the tests compare the two.
"""

import math

import numpy as np

from explorer.core.arrays import Bools, Floats, Ints, Longs
from explorer.core.jit.decorator import kernel
from explorer.core.jit.progress import stopped
from explorer.core.progress import KernelProgress
from explorer.learners.trees.structure.nodes import int64

_RIDGE = 1e-8
_COLLINEAR = 1.5
"""A standardised coefficient above this shows that the input is collinear with another."""
_CLOSE = 1e-6
"""Identical inputs have equal coefficients, and rounding errors should not choose between them."""


@kernel(python=False, reassociate=True)
def _dot(first: Floats, second: Floats, count: int) -> float:
    total = 0.0
    for index in range(count):
        total += first[index] * second[index]
    return total


@kernel(python=False)
def _standardise(values: Floats, rows: Ints, roots: Floats, scaled: Floats) -> tuple[float, float]:
    """Fill `scaled` with the standardised values, times `roots`. Returns the mean and the deviation."""
    origin, total = values[rows[0]], 0.0
    for place in range(len(rows)):
        scaled[place] = values[rows[place]] - origin
        total += roots[place] ** 2 * scaled[place]
    mean = total / _dot(roots, roots, len(rows))
    for place in range(len(rows)):
        scaled[place] = (scaled[place] - mean) * roots[place]
    deviation = math.sqrt(_dot(scaled, scaled, len(rows)) / max(len(rows) - 1, 1))
    for place in range(len(rows) if deviation else 0):
        scaled[place] /= deviation
    return origin + mean, deviation


@kernel(python=False)
def _solve(products: Floats, kept: Longs, factor: Floats, unchanged: int, slopes: Floats) -> None:
    """Solve the normal equations of the kept inputs, by Cholesky's method. The class is last in `products`.

    The first `unchanged` rows of `factor` are still right from the last call.
    """
    count = len(kept)
    for i in range(unchanged, count):
        for j in range(i):
            factor[i, j] = (products[kept[i], kept[j]] - _dot(factor[i], factor[j], j)) / factor[j, j]
        rest = products[kept[i], kept[i]] + _RIDGE - _dot(factor[i], factor[i], i)
        factor[i, i] = math.sqrt(max(rest, _RIDGE))
    for i in range(count):
        slopes[i] = (products[-1, kept[i]] - _dot(factor[i], slopes, i)) / factor[i, i]
    for i in range(count - 1, -1, -1):
        slopes[i] /= factor[i, i]
        for j in range(i):
            slopes[j] -= factor[i, j] * slopes[i]


@kernel(python=False)
def _squared_error(scaled: Floats, kept: Longs, slopes: Floats, residuals: Floats) -> float:
    for place in range(len(residuals)):
        residuals[place] = scaled[-1, place]
    for i in range(len(kept)):
        values, slope = scaled[kept[i]], slopes[i]
        for place in range(len(residuals)):
            residuals[place] -= slope * values[place]
    return _dot(residuals, residuals, len(residuals))


@kernel(python=False)
def _drop(kept: Longs, slopes: Floats, sign: float) -> int:
    """Remove the input of the largest slope or, if `sign` is -1, the smallest. Returns its place."""
    chosen = 0
    for i in range(len(kept)):
        if sign * (abs(slopes[i]) - abs(slopes[chosen])) > _CLOSE * abs(slopes[chosen]):
            chosen = i
    for i in range(chosen, len(kept) - 1):
        kept[i] = kept[i + 1]
    return chosen


@kernel(python=False)
def _largest(slopes: Floats) -> float:
    largest = 0.0
    for slope in slopes:
        largest = max(largest, abs(slope))
    return largest


@kernel
def fit_equation(
    x: Floats,
    y: Floats,
    weights: Floats,
    rows: Ints,
    allowed: Bools,
    equation: Floats,
    kernel_progress: KernelProgress,
) -> float:
    """Fit some of the allowed inputs to these rows, and return the weighted sum of squared errors.

    `equation` gets a slope for each input, and then the intercept.
    """
    size, width, mean_weight = len(rows), 0, 0.0
    for index in range(len(x)):
        width += allowed[index]
    roots, residuals, scaled = np.empty(size), np.empty(size), np.empty((width + 1, size))
    for row in rows:
        mean_weight += weights[row] / size
    for place in range(size):
        roots[place] = math.sqrt(weights[rows[place]] / mean_weight)

    inputs, kept = np.empty(width, np.int64), np.empty(width, np.int64)
    means, deviations, slopes, count = np.empty(width), np.empty(width), np.empty(width), 0
    for index in range(len(x)):
        if allowed[index]:
            means[count], deviations[count] = _standardise(x[index], rows, roots, scaled[count])
            inputs[count], kept[count] = index, count
            count += deviations[count] > 0
    mean, deviation = _standardise(y, rows, roots, scaled[count])
    scaled = scaled[: count + 1]
    products, factor = np.empty((count + 1, count + 1)), np.empty((count, count))
    for i in range(count + 1):
        for j in range(0 if stopped(kernel_progress) else i + 1):
            products[i, j] = _dot(scaled[i], scaled[j], size)

    # Drop collinear inputs, and then the weakest input for as long as Akaike's criterion falls.
    _solve(products, kept[:count], factor, int64(0), slopes)
    while _largest(slopes[:count]) > _COLLINEAR and not stopped(kernel_progress):
        place, count = _drop(kept[:count], slopes, 1.0), count - 1
        _solve(products, kept[:count], factor, place, slopes)
    error = first_error = _squared_error(scaled, kept[:count], slopes, residuals)
    freedom = size - count - 1
    score = freedom + 2.0 * count
    while not stopped(kernel_progress):
        for index in range(len(x)):
            equation[index] = 0.0
        equation[-1] = mean
        for i in range(count):
            slope = slopes[i] * deviation / deviations[kept[i]]
            equation[inputs[kept[i]]] = slope
            equation[-1] -= slope * means[kept[i]]
        if not count:
            break
        place, count = _drop(kept[:count], slopes, -1.0), count - 1
        _solve(products, kept[:count], factor, place, slopes)
        trial_error = _squared_error(scaled, kept[:count], slopes, residuals)
        trial_score = freedom * trial_error / first_error + 2 * count
        if not trial_score < score:
            break
        score, error = trial_score, trial_error
    return error * deviation**2 * mean_weight
