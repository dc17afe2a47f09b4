"""Squared error. Rows with weights w and values y have n · variance = Σ w y² − (Σ w y)² / n.

No split changes Σ w y². The rest is the Gini index's formula, for one class whose amount is Σ w y.
"""

from explorer.core.jit.decorator import kernel
from explorer.learners.trees.growth_params import VARIANCE, Criterion

SQUARED_ERROR = Criterion(VARIANCE)


@kernel(python=False, inline=True)
def weighted_deviation(value: float, weight: float, mean: float) -> float:
    """A row's amount, w y. Measuring y from the node's mean keeps rounding errors small."""
    return weight * (value - mean)
