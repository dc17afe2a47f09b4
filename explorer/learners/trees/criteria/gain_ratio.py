"""C4.5's criterion: gain ratio = information gain / split information (Quinlan 1993, chapter 2)."""

import math

from explorer.core.entropy import EPSILON, LN2
from explorer.core.jit.decorator import kernel
from explorer.learners.trees.criteria.entropy import x_log_x
from explorer.learners.trees.growth_params import ENTROPY, Criterion

GAIN_RATIO = Criterion(ENTROPY, uses_gain_ratio=True, epsilon=EPSILON)


@kernel(python=False)
def split_information(branch_terms: float, missing_weight: float, weight: float, epsilon: float) -> float:
    """−Σ (n_b / n) log₂(n_b / n) over the branches b. Rows that lack the value count as one more branch.

    `branch_terms` is Σ n_b ln n_b, and `weight` is n.
    """
    bits = (x_log_x(weight, epsilon) - branch_terms - x_log_x(missing_weight, epsilon)) / LN2
    return bits / weight if abs(bits) >= EPSILON else 0.0


@kernel(python=False, inline=True)
def gain_ratio(gain: float, information: float) -> float:
    return gain / information if information else 0.0


@kernel(python=False, inline=True)
def threshold_penalty(cut_count: int, weight: float) -> float:
    """log₂(cuts) / n: the bits per row that say which cut was chosen (Quinlan 1996)."""
    return math.log(max(cut_count, 1)) / (LN2 * weight)
