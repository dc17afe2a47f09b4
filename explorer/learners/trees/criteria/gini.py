"""The Gini index, 1 − Σ p_c². Rows of weight n, with n_c in class c, have n · Gini = n − Σ n_c² / n."""

from explorer.core.jit.decorator import kernel
from explorer.learners.trees.growth_params import GINI, Criterion

GINI_INDEX = Criterion(GINI)


@kernel(python=False, inline=True)
def gini_proxy(class_squares: float, weight: float) -> float:
    """n − n · Gini, from Σ n_c² and n."""
    return class_squares / weight if weight > 0 else 0.0
