"""Entropy, and the tolerance with which Weka's learners compare it."""

import math

from explorer.core.arrays import Floats
from explorer.core.jit.decorator import kernel

EPSILON = 1e-6
LN2 = math.log(2)


@kernel
def x_log_x(x: float) -> float:
    return x * math.log(x) if x > 0 else 0.0


@kernel
def information(class_weights: Floats) -> float:
    """Bits needed to tell the class of all these rows: their weight times their entropy."""
    total = parts = 0.0
    for weight in class_weights:
        total += weight
        parts += x_log_x(weight)
    return (x_log_x(total) - parts) / LN2


@kernel
def entropy(class_weights: Floats) -> float:
    total = class_weights.sum()
    return information(class_weights) / total if total > 0 else 0.0
