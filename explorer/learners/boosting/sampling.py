"""Drawing the rows for one tree, and packing their gradients and hessians into pairs.

A row with a large gradient has more to teach, so it is more likely to be drawn. A drawn row is divided by its
chance, so that sums over the sample estimate the sums over all rows (Ibragimov and Gusev, 2019).
"""

import numpy as np

from explorer.core.arrays import Longs
from explorer.core.jit.decorator import kernel
from explorer.core.jit.intrinsics import select
from explorer.learners.boosting.binning import Bytes
from explorer.learners.boosting.histogram import LARGEST_SUM, pair_of
from explorer.learners.boosting.losses import Singles, Targets, derivatives
from explorer.learners.trees.structure.nodes import int64

_EVEN_PART = 0.5
"""This part of a row's chance does not depend on its gradient."""
_TINY = 1e-20


@kernel(python=False, reassociate=True)
def _sums(targets: Targets, label: float, predictions: Singles) -> tuple[float, float, float, float]:
    """Over the training rows: their number, and the sums of |gradient|, gradient² and hessian."""
    count = sizes = squares = hessians = np.float64(0)
    for row in range(len(predictions)):
        gradient, hessian = derivatives(targets.is_numeric, targets.values[row], label, predictions[row])
        weight = targets.training[row]
        count += weight > 0
        sizes += weight * abs(gradient)
        squares += weight * gradient * gradient
        hessians += weight * hessian
    return count, sizes + _TINY, squares, hessians + _TINY


@kernel(python=False)
def draw_sample(
    targets: Targets,
    label: float,
    predictions: Singles,
    share: float,
    uniform: Singles,
    pairs: Longs,
    in_sample: Bytes,
) -> tuple[float, float, float]:
    """Draw about a `share` of the training rows, for the output with this `label` and `predictions`.

    `uniform` has a random number from 0 to 1 for each row. The sample is written to `pairs` and `in_sample`.
    Returns the gradient's unit, the hessian's unit and the noise, as a Criterion has them.
    """
    count, sizes, squares, hessians = _sums(targets, label, predictions)
    least_chance = np.float32(1.0 if share == 1 else share * _EVEN_PART)
    slope = np.float32(share * (1 - _EVEN_PART) * count / sizes)
    gradient_scale = np.float32(LARGEST_SUM * least_chance / sizes)
    hessian_scale = np.float32(LARGEST_SUM * least_chance / hessians)
    one = np.float32(1)
    for row in range(len(pairs)):
        gradient, hessian = derivatives(targets.is_numeric, targets.values[row], label, predictions[row])
        weight = targets.training[row]
        chance = least_chance + slope * weight * abs(gradient)
        in_sample[row] = (uniform[row] < chance) & (weight > 0)
        weight /= select(chance < one, chance, one)
        # Every hessian is at least 1, so a sum of 0 means that there are no rows.
        whole_hessian = max(np.int32(np.rint(hessian * weight * hessian_scale)), np.int32(1))
        pairs[row] = pair_of(
            int64(np.int32(np.rint(gradient * weight * gradient_scale))), int64(whole_hessian)
        )
    return 1 / np.float64(gradient_scale), 1 / np.float64(hessian_scale), squares / hessians
