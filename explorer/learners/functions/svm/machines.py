"""The trained support vector machines of a model, and their outputs. They share their support vectors."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from explorer.core.arrays import Floats, Ints, read_only
from explorer.core.jit.decorator import kernel
from explorer.core.jit.progress import stopped
from explorer.core.progress import KernelProgress, Progress
from explorer.core.stored import Stored, require, require_shape, require_within
from explorer.core.system.threads import blocks, parallel_map
from explorer.learners.functions.sparse_design import Design, SparseDesign, as_array
from explorer.learners.functions.svm.dual import Machine
from explorer.learners.functions.svm.kernel_functions import LINEAR, Formula, Kernel, kernel_values

_ROWS_AT_ONCE = 512


@dataclass(frozen=True, eq=False)
class Machines(Stored, tag="Machines"):
    """A machine's output is its bias plus a sum of *terms*: multiplier · K(support vector, row)."""

    kernel: Kernel
    row_ids: Ints
    """The training row of each support vector."""
    vectors: Floats
    """Indexed [input, support vector]; or, for a linear kernel, each machine's weights: [input, machine]."""
    starts: Ints
    """Machine k has the terms from `starts[k]` to `starts[k + 1]`."""
    supports: Ints
    """The support vector of each term."""
    multipliers: Floats
    """The signed multiplier of each term."""
    biases: Floats

    @classmethod
    def of(cls, kernel: Kernel, x: Design, row_ids: Ints, solved: list[tuple[Ints, Machine]]) -> Machines:
        """`solved` has each machine, with the rows of `x` to which its multipliers belong."""
        terms = np.concatenate([np.empty(0, np.int32), *(rows for rows, _ in solved)])
        used = np.bincount(terms).nonzero()[0]
        if kernel.formula == LINEAR:
            weights = [_weights(x, rows, machine.multipliers) for rows, machine in solved]
            vectors = np.array(weights).reshape(len(solved), len(x)).T
        else:
            vectors = as_array(x).take(used, axis=1)
        return cls(
            kernel,
            row_ids[used],
            np.ascontiguousarray(vectors),
            np.array([0, *(len(rows) for rows, _ in solved)]).cumsum(dtype=np.int32),
            used.searchsorted(terms).astype(np.int32),
            np.concatenate([[], *(machine.multipliers for _, machine in solved)]),
            np.array([machine.bias for _, machine in solved]),
        )

    def __len__(self) -> int:
        return len(self.biases)

    @property
    def is_linear(self) -> bool:
        return self.kernel.formula == LINEAR

    def only(self, machine: int) -> Machines:
        terms = slice(self.starts[machine], self.starts[machine + 1])
        supports = self.supports[terms]
        return Machines(
            self.kernel,
            self.row_ids[supports],
            self.vectors.take([machine] if self.is_linear else supports, axis=1),
            np.array([0, len(supports)], np.int32),
            np.arange(len(supports), dtype=np.int32),
            self.multipliers[terms],
            self.biases[[machine]],
        )

    def outputs(self, x: Design, progress: Progress) -> Floats:
        """Indexed [row, machine]. An output above 0 is a vote for the machine's second class."""
        if self.is_linear:
            return (self.vectors.T @ x).T + self.biases
        pieces, outputs = blocks(x.shape[1], _ROWS_AT_ONCE), np.empty((x.shape[1], len(self)))
        terms = (
            read_only(self.starts, np.int32),
            read_only(self.supports, np.int32),
            read_only(self.multipliers, np.float64),
        )
        vectors = np.array(self.vectors, order="C")

        def work(rows: slice) -> None:
            block, formula = as_array(x[:, rows]).copy(), self.kernel.formula
            _sum_terms(formula, vectors, *terms, block, outputs[rows], progress.kernel_progress)
            progress.report(rows.stop / len(outputs))

        parallel_map(work, pieces)
        return outputs + self.biases

    def validate(self) -> None:
        count, terms = self.biases.size, self.supports.size
        require_shape(self.biases, (count,), "the biases")
        require_shape(self.row_ids, (self.row_ids.size,), "the support vectors' rows")
        require_shape(self.starts, (count + 1,), "the machines")
        require_within(self.starts, 0, terms + 1, "the machines")
        for array in (self.supports, self.multipliers):
            require_shape(array, (terms,), "the machines' terms")
        require_within(self.supports, 0, len(self.row_ids), "the machines' terms")
        columns = count if self.is_linear else len(self.row_ids)
        require(self.vectors.shape[1:] == (columns,), "the support vectors do not fit the machines")


def _weights(x: Design, rows: Ints, multipliers: Floats) -> Floats:
    """Σ multiplier · row."""
    if isinstance(x, SparseDesign):
        return x @ np.bincount(rows, multipliers, x.shape[1]).astype(np.float64)
    return x.take(rows, axis=1) @ multipliers


@kernel(reassociate=True)
def _sum_terms(
    formula: Formula,
    vectors: Floats,
    starts: Ints,
    supports: Ints,
    multipliers: Floats,
    x: Floats,
    out: Floats,
    kernel_progress: KernelProgress,
) -> None:
    similarity = np.empty(vectors.shape[1])
    for row in range(len(out)):
        if stopped(kernel_progress):
            return
        kernel_values(formula, vectors, x, row, similarity)
        for machine in range(len(starts) - 1):
            total = 0.0
            for term in range(starts[machine], starts[machine + 1]):
                total += multipliers[term] * similarity[np.uint32(supports[term])]
            out[row, machine] = total
