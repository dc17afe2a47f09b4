"""How NaiveBayes models numeric attributes: a curve for each attribute and class.

An attribute's *precision* is the mean gap between its distinct values. As in Weka, each value is rounded to a
whole number of such *steps*, and its probability is the area under the curve over that one step.
"""

import math
import sys
from dataclasses import dataclass
from typing import Self

import numpy as np

from explorer.core.arrays import Floats, Ints, Longs, read_only
from explorer.core.jit.decorator import kernel
from explorer.core.jit.progress import stopped
from explorer.core.lazy import lazy
from explorer.core.progress import KernelProgress, Progress
from explorer.core.stored import Stored, require, require_shape
from explorer.core.system.threads import blocks, parallel_map
from explorer.data.dataset import Dataset
from explorer.data.parallel_columns import over_columns
from explorer.data.sparse import Sparse, is_read_sparsely, line_lengths, over_sparse_columns
from explorer.data.sparse_summary import with_zeros_merged
from explorer.learners.bayes.gaussian import fit_normals, normal_probability
from explorer.learners.bayes.kernel_density import fit_kernels, kernel_probability, probability_table

MIN_LIKELIHOOD = 1e-75
"""As in Weka, no numeric value rules a class out completely."""
_DEFAULT_PRECISION = 0.01
_MIN_KERNEL_PRECISION = 1e-6
_LARGEST = sys.float_info.max
_ROWS_PER_BLOCK = 4096

_Curves = tuple[np.ndarray, ...]
"""The fields of `Densities` from `precision` on, for some attributes."""


@dataclass(frozen=True, eq=False)
class Densities(Stored, tag="Curves"):
    """A curve is one normal distribution or a sum of kernels. Here j counts the numeric predictors only."""

    are_kernels: bool
    precision: Floats
    deviation: Floats
    """The standard deviation of each [j, class], in steps."""
    total: Floats
    """The weight of the rows with a known value, for each [j, class]."""
    sizes: Ints
    """How many of the centres belong to each [j, class] in turn. A normal distribution has one: its mean."""
    centres: Floats
    """In steps."""
    weights: Floats
    """The weight of the rows behind each centre."""

    @classmethod
    def fit(cls, data: Dataset, as_kernels: bool, progress: Progress) -> Self:
        data = data if data.weights.all() else data.take(data.weights > 0)
        numeric = data.schema.predictors_by_kind[1]
        class_count = data.schema.class_count

        def fit_block(block: slice) -> _Curves:
            return _fit(data.block(numeric[block]), data.classes, data.weights, class_count, as_kernels)

        def fit_sparse_block(block: slice, columns: Sparse) -> _Curves:
            merged = with_zeros_merged(columns, data.classes, class_count, data.weights)
            return _joined(
                [
                    _fit(values[None], classes, weights, class_count, as_kernels)
                    for values, classes, weights in merged
                ]
            )

        if is_read_sparsely(data, len(numeric)):
            parts = over_sparse_columns(fit_sparse_block, data, numeric, progress)
        else:
            parts = over_columns(fit_block, len(numeric), len(data.store.row_ids), progress)
        return cls(as_kernels, *_joined(parts))

    @lazy
    def _starts(self) -> Longs:
        """Where each curve's centres start, and then where the last ones end."""
        return np.append(0, self.sizes.cumsum(dtype=np.int64))

    def curve(self, j: int, label: int) -> tuple[Floats, Floats]:
        """The centres of one curve, in the attribute's own units, and their weights."""
        index = j * self.total.shape[1] + label
        own = slice(self._starts[index], self._starts[index + 1])
        return self.centres[own] * self.precision[j], self.weights[own]

    def add_logs(
        self, block: slice, values: Floats, powers: Floats, sums: Floats, progress: Progress
    ) -> None:
        """For each j in `block`, add `powers[j]` × log P(`values[j, row]` | class) to `sums[row, class]`."""
        precision, powers = self.precision[block], read_only(powers, np.float64)
        starts = self._starts[block.start * self.total.shape[1] :]
        arrays = self.deviation[block], self.total[block], self.centres, self.weights
        deviations, totals, centres, weights = (read_only(array, np.float64) for array in arrays)
        curves = starts, deviations, totals, centres, weights
        # Weka's minimum is on (probability / precision) ** power. At extreme scales that would make every
        # curve flat, so we limit the precision.
        minimums = math.log(MIN_LIKELIHOOD) + powers * np.log(precision.clip(1e-30, 1e30))

        @np.errstate(over="ignore")
        def add(rows: slice) -> None:
            steps = np.rint(values[:, rows] / precision[:, None])
            _add_logs(steps, powers, minimums, *curves, sums[rows], progress.kernel_progress)
            progress.check()

        parallel_map(add, blocks(len(sums), _ROWS_PER_BLOCK))

    def add_sparse_logs(self, columns: Sparse, powers: Floats, sums: Floats, progress: Progress) -> None:
        """As `add_logs` for all j. Each row gets the sum for zeros, corrected for its stored values."""
        count, is_filled = len(powers), line_lengths(columns) > 0
        of_zeros = np.zeros((1, sums.shape[1]))
        self.add_logs(slice(0, count), np.zeros((count, 1)), powers, of_zeros, progress)
        sums += of_zeros
        for j in np.flatnonzero(is_filled).tolist():
            entries = slice(columns.indptr[j], columns.indptr[j + 1])
            values = np.append(columns.data[entries], 0)
            logs = np.zeros((len(values), sums.shape[1]))
            self.add_logs(slice(j, j + 1), values[None], powers[j : j + 1], logs, progress)
            sums[columns.indices[entries]] += logs[:-1] - logs[-1]
            progress.report((j + 1) / count)

    def log_heights(self, j: int, values: Floats, progress: Progress, power: float = 1.0) -> Floats:
        """`power` × the log of an attribute's density at these values. Indexed [class, value]."""
        logs = np.zeros((len(values), self.total.shape[1]))
        self.add_logs(slice(j, j + 1), values[None], np.array([power]), logs, progress)
        return logs.T - power * math.log(self.precision[j])

    def validate(self) -> None:
        require(self.precision.ndim == 1 and self.total.ndim == 2, "the curves are malformed")
        for array in (self.deviation, self.total, self.sizes):
            require_shape(array, (len(self.precision), self.total.shape[1]), "a table of the curves")
        require((self.precision > 0).all() and (self.deviation > 0).all(), "a curve has no width")
        require((self.sizes > 0).all(), "a curve has no centre")
        require(self.centres.shape == self.weights.shape == (self.sizes.sum(),), "some centres are lost")


@np.errstate(over="ignore", invalid="ignore")
def _fit(values: Floats, classes: Ints, row_weights: Floats, class_count: int, as_kernels: bool) -> _Curves:
    """`values` is indexed [attribute, row]."""
    training = read_only(classes, np.int32), read_only(row_weights, np.float64), class_count
    precision, lowest = _precisions(np.sort(values, axis=1), as_kernels)
    # We count from the lowest step, because sums of large numbers would lose digits.
    origin = np.rint(lowest / precision)
    steps = np.rint(values / precision[:, None]) - origin[:, None]
    if as_kernels:
        deviation, total, sizes, centres, weights = fit_kernels(steps, *training)
    else:
        total, mean, deviation = fit_normals(steps, *training)
        sizes, centres, weights = np.ones(total.shape, np.int32), mean.ravel(), total.ravel()
    centres = np.where(weights > 0, centres + origin.repeat(sizes.sum(axis=1)), 0.0)
    return precision, deviation, total, sizes, centres, weights


def _joined(parts: list[_Curves]) -> _Curves:
    return tuple(map(np.concatenate, zip(*parts, strict=True)))


@kernel
def _precisions(sorted_values: Floats, for_kernels: bool) -> tuple[Floats, Floats]:
    """Each attribute's precision and lowest value. Gaps are halved so that their sum cannot overflow."""
    precision, lowest = np.empty(len(sorted_values)), np.zeros(len(sorted_values))
    for j, column in enumerate(sorted_values):
        distinct, previous, half_sum = 0, 0.0, 0.0
        for value in column:
            if math.isfinite(value):
                if distinct == 0:
                    distinct, lowest[j], previous = 1, value, value
                distinct += value != previous
                half_sum += value / 2 - previous / 2
                previous = value
        precision[j] = min(half_sum / (distinct - 1) * 2, _LARGEST) if half_sum > 0 else _DEFAULT_PRECISION
        if for_kernels:  # Weka's minimum, unless it would leave the values under 1,000 steps
            precision[j] = max(precision[j], min(_MIN_KERNEL_PRECISION, (previous - lowest[j]) / 1000))
    return precision, lowest


@kernel
def _add_logs(
    steps: Floats,
    powers: Floats,
    minimums: Floats,
    starts: Longs,
    deviations: Floats,
    totals: Floats,
    all_centres: Floats,
    all_weights: Floats,
    sums: Floats,
    kernel_progress: KernelProgress,
) -> None:
    """The loop of `Densities.add_logs`. `minimums[j]` is the least that attribute j may add."""
    for curve in range(deviations.size):
        j, label = divmod(curve, deviations.shape[1])
        own, deviation = slice(starts[curve], starts[curve + 1]), deviations[j, label]
        centres, weights = all_centres[own], all_weights[own]
        table, previous, term = probability_table(centres, deviation), math.nan, 0.0
        for row, x in enumerate(steps[j]):
            if math.isnan(x) or powers[j] == 0 or stopped(kernel_progress):
                continue
            if x != previous:  # sparse data has long runs of zeros
                if len(centres) == 1:
                    probability = normal_probability(x, centres[0], deviation)
                else:
                    probability = kernel_probability(x, centres, weights, totals[j, label], deviation, table)
                term = max(powers[j] * math.log(probability), minimums[j]) if probability > 0 else minimums[j]
            sums[row, label] += term
            previous = x
