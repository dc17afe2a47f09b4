"""Kernel density estimation, for -K: a small normal curve (a *kernel*) on each training value.

Values are measured in steps: see `densities`.
"""

import math

import numpy as np

from explorer.core.arrays import Floats, Ints
from explorer.core.jit.decorator import kernel
from explorer.learners.bayes.gaussian import MIN_DEVIATION, normal_probability

_TOLERANCE = 0.01
"""As in Weka, a sum stops when the remaining kernels could add less than this fraction to it."""


def fit_kernels(steps: Floats, classes: Ints, weights: Floats, class_count: int) -> tuple[np.ndarray, ...]:
    """The fields of `Densities` from `deviation` on, for `steps[attribute, row]`, whose lowest is 0."""
    shape = len(steps), class_count
    attributes, rows = np.isfinite(steps).nonzero()
    curves, known = attributes * class_count + classes[rows], steps[attributes, rows]
    # A class with no known value gets one kernel of weight 0.
    empty = np.flatnonzero(np.bincount(curves, minlength=math.prod(shape)) == 0)
    # One whole number stands for a curve and a step, so that one sort finds each curve's distinct steps.
    stride = int(known.max(initial=0)) + 1
    keys = np.concatenate([curves * stride + known.astype(np.int64), empty * stride])
    distinct, kernel_of_key = np.unique(keys, return_inverse=True)
    kernel_weights = np.bincount(kernel_of_key, np.append(weights[rows], np.zeros(len(empty))))
    curves, centres = np.divmod(distinct, stride)
    sizes, total = np.bincount(curves).astype(np.int32), np.bincount(curves, kernel_weights)
    ends = sizes.cumsum()
    deviation = np.fmax((centres[ends - 1] - centres[ends - sizes]) / np.sqrt(total), MIN_DEVIATION)
    return deviation.reshape(shape), total.reshape(shape), sizes.reshape(shape), centres, kernel_weights


@kernel
def probability_table(centres: Floats, deviation: float) -> Floats:
    """One kernel's probability at 0, 1, 2, … steps from its centre, as far as most sums reach."""
    table = np.empty(int(min(6 * deviation, centres[-1] - centres[0])) + 1 if len(centres) > 1 else 0)
    for distance in range(len(table)):
        table[distance] = normal_probability(float(distance), 0.0, deviation)
    return table


@kernel(allocates=False)
def kernel_probability(
    x: float, centres: Floats, weights: Floats, total: float, deviation: float, table: Floats
) -> float:
    """The weighted mean of the kernels' probabilities of x. The sum goes up from x, and then down."""
    first_above = np.searchsorted(centres, x)
    result, weight_left = 0.0, total
    for start, end, direction in ((first_above, len(centres), 1), (first_above - 1, -1, -1)):
        for i in range(start, end, direction):
            distance = abs(x - centres[i])
            is_in_table = distance < len(table)
            probability = (
                table[int(distance)] if is_in_table else normal_probability(distance, 0.0, deviation)
            )
            result += probability * weights[i]
            weight_left -= weights[i]
            if probability * weight_left < result * _TOLERANCE or probability == 0:
                break
    return result / total
