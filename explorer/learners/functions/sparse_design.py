"""A design matrix that stays sparse although its inputs are centred."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.lazy import lazy
from explorer.data.sparse import Sparse, with_entries
from explorer.data.store import require_dense_size


@dataclass(frozen=True, eq=False)
class SparseDesign:
    """The matrix `values + offsets[:, None]`, indexed [input, position].

    Subtracting a mean would fill in every zero, so each input's shift is kept apart, and each product adds
    it in. `weights @ x`, `x @ vector` and `x[:, rows]` work as they do for an array.
    """

    __array_ufunc__ = None  # makes NumPy leave `weights @ x` to `__rmatmul__`

    values: Sparse
    offsets: Floats

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.offsets), self.values.shape[1]

    def __len__(self) -> int:
        return len(self.offsets)

    def __getitem__(self, where: tuple[slice, Any]) -> Any:
        rows = where[1]
        if isinstance(rows, int):
            return self[:, [rows]].toarray()[:, 0]
        is_all = isinstance(rows, slice) and rows.indices(self.shape[1]) == (0, self.shape[1], 1)
        return self if is_all else SparseDesign(self.values[:, rows], self.offsets)

    def __rmatmul__(self, weights: Floats) -> Floats:
        return (self.values.T @ weights.T + weights @ self.offsets).T

    def __matmul__(self, factors: Floats) -> Floats:
        return self.values @ factors + np.multiply.outer(self.offsets, factors.sum(axis=0))

    def with_ones(self) -> SparseDesign:
        """With a last input that is always 1, for an intercept."""
        values = self.values
        arrays = values.data, values.indices, np.append(values.indptr, values.indptr[-1:])
        return SparseDesign(type(values)(arrays, (len(self) + 1, self.shape[1])), np.append(self.offsets, 1))

    @lazy
    def rows(self) -> Sparse:
        """`values`, indexed [position, input]."""
        return self.values.T.tocsr()

    def gram(self, weights: Floats) -> Floats:
        """x · diag(weights) · xᵀ."""
        weighted = with_entries(self.values, self.values.data * weights.take(self.values.indices))
        shifts = np.outer(self.values @ weights + self.offsets * weights.sum() / 2, self.offsets)
        return (weighted @ self.rows).toarray() + shifts + shifts.T

    def toarray(self) -> Floats:
        """Raises UnsuitableData if it is too large."""
        require_dense_size(*self.shape)
        dense = self.values.toarray()
        dense += self.offsets[:, None]
        return dense


Design = Floats | SparseDesign


def as_array(x: Design) -> Floats:
    return x.toarray() if isinstance(x, SparseDesign) else x
