"""The distance between two rows of numeric, nominal and missing values, to the last bit as Weka has it."""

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


class Scales(NamedTuple):
    """A Metric as kernels see it."""

    nominal: Bools
    weights: Floats
    low: Floats
    high: Floats
    manhattan: bool
    normalise: bool


@dataclass(frozen=True, eq=False)
class Metric(Stored, tag="Metric"):
    """Each array has a place for each attribute that is measured. Euclidean distances are left squared."""

    nominal: Bools
    weights: Floats
    """Of each attribute's term in the sum, from 0 to 1."""
    low: Floats
    """NaN, as is `high`, if no value is known."""
    high: Floats
    manhattan: bool = False
    normalise: bool = True

    @classmethod
    def of(
        cls,
        attributes: Sequence[Attribute],
        values: Floats,
        weights: Floats | None = None,
        manhattan: bool = False,
        normalise: bool = True,
    ) -> Self:
        """With the ranges of `values`, which are indexed [attribute, row]."""
        nominal = np.array([attribute.kind == "nominal" for attribute in attributes], bool)
        weights = np.ones(len(values)) if weights is None else weights
        low, high = np.empty((2, len(values)))
        _find_ranges(read_only(values, np.float64), low, high)
        return cls(nominal, weights, low, high, manhattan, normalise)

    @cached_property
    def scales(self) -> Scales:
        weights, low, high = (read_only(array, np.float64) for array in (self.weights, self.low, self.high))
        return Scales(read_only(self.nominal, np.bool_), weights, low, high, self.manhattan, self.normalise)

    def lengths(self, sums: Floats) -> Floats:
        """The distances that people mean, from the sums that a search compares."""
        return sums if self.manhattan else np.sqrt(sums)

    def validate(self) -> None:
        for array in (self.nominal, self.weights, self.low, self.high):
            require_shape(array, (self.nominal.size,), "a distance's scales")
        require(((self.weights >= 0) & (self.weights <= 1)).all(), "an attribute's weight is not from 0 to 1")


def measured_values(data: Dataset, attributes: Ints, progress: Progress) -> Floats:
    """These attributes, indexed [place, position]. An infinite value has no distance, so it is missing."""
    values = np.empty((len(attributes), len(data)))

    def copy(piece: slice) -> None:
        _gather(data.store.dense(), attributes[piece], data.rows, values[piece])

    over_columns(copy, len(attributes), len(data), progress)
    return read_only(values, np.float64)


@kernel
def _gather(source: Floats, attributes: Ints, rows: Ints, values: Floats) -> None:
    for place, attribute in enumerate(attributes):
        for position in range(len(rows)):
            value = source[attribute, np.uint32(rows[position])]
            values[place, position] = value if abs(value) < math.inf else np.nan


@kernel(allocates=False)
def _find_ranges(values: Floats, lows: Floats, highs: Floats) -> None:
    for place in range(len(values)):
        low, high = math.inf, -math.inf
        for position in range(values.shape[1]):
            value = values[place, position]
            low, high = value if value < low else low, value if value > high else high
        lows[place], highs[place] = (low, high) if low <= high else (np.nan, np.nan)


@kernel(allocates=False)
def scaled(value: float, low: float, high: float) -> float:
    """From 0 to 1 over the range. Halving changes no bit of the result, and keeps huge ranges finite."""
    width = high / 2 - low / 2
    return (value / 2 - low / 2) / width if width > 0 else abs(value * 0)


@kernel(allocates=False)
def difference(a: float, b: float, low: float, high: float) -> float:
    """Between two numbers of this range. A missing one is as far away as it could be."""
    if math.isnan(a):
        a, b = b, a
    if math.isnan(a):
        return high - low if high > low else 0.0
    return max(high - a, a - low) if math.isnan(b) else abs(a - b)


@kernel(allocates=False, inline=True)
def distance(scales: Scales, row: Floats, low: Floats, high: Floats, points: Floats, point: int) -> float:
    """From `row` to `points[:, point]` under these ranges. Summed in order, since ties are exact."""
    total = 0.0
    for place in range(len(row)):
        a, b = row[place], points[place, point]
        if scales.nominal[place]:
            term = 0.0 if a == b else 1.0
        elif scales.normalise:
            term = difference(
                scaled(a, low[place], high[place]), scaled(b, low[place], high[place]), 0.0, 1.0
            )
        else:
            term = difference(a, b, low[place], high[place])
        total += scales.weights[place] * (term if scales.manhattan else term * term)
    return total
