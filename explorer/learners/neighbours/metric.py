"""The distance between two rows of numeric, nominal and missing values. It equals Weka's to the last bit."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from explorer.core.arrays import Bools, Floats, Ints, read_only
from explorer.core.jit.decorator import kernel
from explorer.core.progress import Progress
from explorer.core.stored import Stored, require, require_shape
from explorer.data.dataset import Dataset
from explorer.data.parallel_columns import over_columns
from explorer.data.schema import Attribute
from explorer.data.sparse import Sparse, SparseMatrix, sparse_columns, with_entries
from explorer.data.sparse_summary import finite_ends
from explorer.data.store import require_dense_size


class Scales(NamedTuple):
    """The fields of a Metric, in a form that kernels can take."""

    nominal: Bools
    weights: Floats
    low: Floats
    high: Floats
    manhattan: bool
    normalise: bool


@dataclass(frozen=True, eq=False)
class Metric(Stored, tag="Metric"):
    """Each array has an entry for each attribute that is measured. Euclidean distances are left squared."""

    nominal: Bools
    weights: Floats
    """The weight of each attribute's term in the sum, from 0 to 1."""
    low: Floats
    """The smallest training value. It is NaN, as is `high`, if no value is known."""
    high: Floats
    manhattan: bool = False
    normalise: bool = True

    @classmethod
    def of(
        cls,
        attributes: Sequence[Attribute],
        values: Floats | SparseMatrix,
        weights: Floats | None = None,
        manhattan: bool = False,
        normalise: bool = True,
    ) -> Self:
        """A metric with the ranges of `values`, which are indexed [attribute, row]."""
        nominal = np.array([attribute.kind == "nominal" for attribute in attributes], bool)
        weights = np.ones(len(nominal)) if weights is None else weights
        if isinstance(values, SparseMatrix):
            low, high = finite_ends(values.matrix).T.copy()
        else:
            low, high = np.fmin.reduce(values, axis=1), np.fmax.reduce(values, axis=1)
        return cls(nominal, weights, low, high, manhattan, normalise)

    @cached_property
    def scales(self) -> Scales:
        weights, low, high = (read_only(array, np.float64) for array in (self.weights, self.low, self.high))
        return Scales(read_only(self.nominal, np.bool_), weights, low, high, self.manhattan, self.normalise)

    def lengths(self, sums: Floats) -> Floats:
        """The true distances, from the sums that `distance` gives."""
        return sums if self.manhattan else np.sqrt(sums)

    def validate(self) -> None:
        for array in (self.nominal, self.weights, self.low, self.high):
            require_shape(array, (self.nominal.size,), "a distance's scales")
        require(((self.weights >= 0) & (self.weights <= 1)).all(), "an attribute's weight is not from 0 to 1")


def measured_values(data: Dataset, attributes: Ints, progress: Progress) -> Floats:
    """The values of these attributes, indexed [attribute, position]. Infinite values become missing."""
    if data.store.is_sparse:
        require_dense_size(len(attributes), len(data))
    values = np.empty((len(attributes), len(data)))

    def copy(block: slice) -> None:
        values[block] = data.block(attributes[block])
        values[block][np.isinf(values[block])] = np.nan

    over_columns(copy, len(attributes), len(data) if data.store.is_sparse else data.store.shape[1], progress)
    return read_only(values, np.float64)


def sparse_measured_values(data: Dataset, attributes: Ints) -> Sparse:
    """As `measured_values`, but sparse."""
    columns = sparse_columns(data, attributes)
    is_infinite = np.isinf(columns.data)
    return (
        with_entries(columns, np.where(is_infinite, np.nan, columns.data)) if is_infinite.any() else columns
    )


@kernel(allocates=False)
def scaled(value: float, low: float, high: float) -> float:
    """(value − low) / (high − low). Halving does not change the result, and keeps huge ranges finite."""
    width = high / 2 - low / 2
    return (value / 2 - low / 2) / width if width > 0 else abs(value * 0)


@kernel(allocates=False)
def difference(a: float, b: float, low: float, high: float) -> float:
    """The difference of two numbers in this range. A missing one is as far away as it could be."""
    if math.isnan(a):
        a, b = b, a
    if math.isnan(a):
        return high - low if high > low else 0.0
    return max(high - a, a - low) if math.isnan(b) else abs(a - b)


@kernel(allocates=False, inline=True)
def attribute_term(is_nominal: bool, normalise: bool, a: float, b: float, low: float, high: float) -> float:
    """The difference of two values of one attribute."""
    if is_nominal:
        return 0.0 if a == b else 1.0
    if normalise:
        return difference(scaled(a, low, high), scaled(b, low, high), 0.0, 1.0)
    return difference(a, b, low, high)


@kernel(allocates=False, inline=True)
def distance(scales: Scales, row: Floats, low: Floats, high: Floats, points: Floats, point: int) -> float:
    """From `row` to `points[:, point]`, given these ranges. The order of the sum decides which rows tie."""
    total = 0.0
    for j in range(len(row)):
        term = attribute_term(scales.nominal[j], scales.normalise, row[j], points[j, point], low[j], high[j])
        total += scales.weights[j] * (term if scales.manhattan else term * term)
    return total
