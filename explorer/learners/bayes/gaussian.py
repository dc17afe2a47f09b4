"""The normal (Gaussian) distribution. Values are measured in steps: see `densities`."""

import math

import numpy as np

from explorer.core.arrays import Floats, Ints
from explorer.core.jit.decorator import kernel

MIN_DEVIATION = 1 / 6
"""So that three standard deviations on each side of the mean cover at least one step."""


@kernel
def fit_normals(steps: Floats, classes: Ints, weights: Floats, class_count: int) -> tuple[Floats, ...]:
    """The total weight, mean and standard deviation of each [attribute, class] of `steps[attribute, row]`."""
    shape = len(steps), class_count
    total, sums, squares = np.zeros(shape), np.zeros(shape), np.zeros(shape)
    for j, column in enumerate(steps):
        for row, x in enumerate(column):
            if math.isfinite(x):
                total[j, classes[row]] += weights[row]
                sums[j, classes[row]] += weights[row] * x
    mean = sums / total
    for j, column in enumerate(steps):
        for row, x in enumerate(column):
            if math.isfinite(x):
                squares[j, classes[row]] += weights[row] * (x - mean[j, classes[row]]) ** 2
    return total, mean, np.fmax(np.sqrt(squares / total), MIN_DEVIATION)


@kernel
def normal_probability(x: float, mean: float, deviation: float) -> float:
    """The area under the normal curve from x − ½ to x + ½.

    The curve is symmetric, so we measure below the mean. Above it, Φ is so near 1 that digits would be lost.
    """
    below = -abs(x - mean)
    return _phi((below + 0.5) / deviation) - _phi((below - 0.5) / deviation)


@kernel
def _phi(z: float) -> float:
    """Φ(z), the area under the standard normal curve to the left of z."""
    return math.erfc(-z * math.sqrt(0.5)) / 2
