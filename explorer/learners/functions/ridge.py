"""The ridge penalty, and the linear algebra that the linear models share."""

from typing import Any

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.parameters import parameter
from explorer.core.progress import Progress
from explorer.core.system.threads import blocks
from explorer.learners.functions.sparse_design import Design, SparseDesign


def ridge_parameter() -> Any:
    help = "A penalty on the squared coefficients. Larger values pull them towards 0."
    return parameter(
        1e-8, "ridge", "-R", "Ridge", help, low=0, slider=(1e-8, 1e4), logarithmic=True, main=True
    )


def solve_with_ridge(matrix: Floats, right: Floats, ridge: float) -> Floats:
    """Solve (matrix + ridge · I) x = right, for a symmetric matrix. If it is singular, raise the ridge."""
    from scipy.linalg.lapack import dposv

    while True:
        ridged = matrix.copy()
        ridged.flat[:: len(matrix) + 1] += ridge
        _, solution, is_singular = dposv(ridged, right)
        if not is_singular:
            return solution
        ridge = max(10 * ridge, 1e-10)


def weighted_gram(x: Design, weights: Floats, progress: Progress) -> Floats:
    """x · diag(weights) · xᵀ. It is summed over blocks of rows, so that it can be stopped."""
    if isinstance(x, SparseDesign):
        return x.gram(weights)
    gram, rows = np.zeros((len(x), len(x))), np.flatnonzero(weights > 0)
    for block in blocks(len(rows), max(64, min(4096, 10**9 // max(gram.size, 1)))):
        scaled = x.take(rows[block], axis=1) * np.sqrt(weights[rows[block]])
        gram += scaled @ scaled.T
        progress.report(block.stop / len(rows))
    return gram
