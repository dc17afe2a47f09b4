"""C4.5's pessimistic estimate of a leaf's errors: the upper limit of a confidence interval."""

import math
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from explorer.core.entropy import EPSILON
from explorer.core.jit.decorator import kernel


class Confidence(NamedTuple):
    level: float
    z: float
    """A standard normal variable exceeds z with the probability `level`."""


def confidence_at(level: float) -> Confidence:
    single = np.float32(level)  # Weka keeps it in single precision
    z = NormalDist().inv_cdf(min(float(1 - single), 1 - 2**-53)) if single < 1 else 0.0
    return Confidence(float(single), z)


@kernel(python=False)
def pessimistic_errors(n: float, errors: float, confidence: Confidence) -> float:
    """The estimate for a leaf that misclassifies `errors` of its `n` training rows."""
    if n < EPSILON:
        return 0.0
    if confidence.level > 0.5:
        return errors
    if errors >= 1:
        return _upper_limit(n, errors, confidence.z)
    # The normal approximation is poor here, so interpolate from the exact limit for no errors.
    exact = n * (1 - confidence.level ** (1 / n))
    return errors + exact + errors * (_upper_limit(n, 1.0, confidence.z) - 1 - exact)


@kernel(python=False)
def _upper_limit(n: float, errors: float, z: float) -> float:
    """By the normal approximation to the binomial distribution, with a continuity correction."""
    if errors + 0.5 >= n:
        return max(n, errors)
    f = (errors + 0.5) / n
    return (
        n * (f + z * z / (2 * n) + z * math.sqrt(f / n - f * f / n + z * z / (4 * n * n))) / (1 + z * z / n)
    )
