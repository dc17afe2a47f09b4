"""Entropy. Rows of weight n, with n_c in class c, have n · entropy = n ln n − Σ n_c ln n_c."""

import numpy as np

from explorer.core.jit.decorator import kernel
from explorer.core.jit.fast_math import log
from explorer.learners.trees.growth_params import ENTROPY, Criterion

INFORMATION_GAIN = Criterion(ENTROPY)

_TABLE_SIZE = 4096
_X_LOG_X = np.arange(_TABLE_SIZE) * np.log(np.arange(_TABLE_SIZE).clip(1))
"""Most weights are small whole numbers, and logarithms are the slowest part of growing a tree."""


@kernel(python=False, inline=True)
def x_log_x(weight: float, epsilon: float) -> float:
    if 0 <= weight < _TABLE_SIZE and weight == np.int32(weight):
        return _X_LOG_X[np.uint32(np.int32(weight))]
    return weight * log(weight) if weight > epsilon else 0.0


@kernel(python=False, inline=True)
def entropy_proxy(class_terms: float, weight: float, epsilon: float) -> float:
    """−n · entropy, from Σ n_c ln n_c and n."""
    return class_terms - x_log_x(weight, epsilon)
