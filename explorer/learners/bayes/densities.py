"""How NaiveBayes models numeric attributes: for each class a normal curve, or a sum of many (kernels).

Values are counted in *steps* of an attribute's precision, the mean gap between its distinct values, which
keeps the arithmetic the same at any scale.
"""

import math
import sys
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from explorer.core.arrays import Bools, Floats, Ints, read_only
from explorer.core.jit.decorator import kernel
from explorer.core.jit.intrinsics import select
from explorer.core.jit.progress import stopped
from explorer.core.jit.records import record_type
from explorer.core.lazy import lazy
from explorer.core.progress import KernelProgress, Progress
from explorer.core.stored import Stored, require, require_shape
from explorer.learners.bayes.masses import Shapes, add_log_masses
from explorer.learners.class_counts import Rows, Tally
from explorer.learners.class_ordering import Ordering

_DEFAULT_PRECISION = 0.01
_FINEST_KERNEL_PRECISION = 1e-6
_LEAST_DEVIATION = 1 / 6
_LARGEST = sys.float_info.max
_STRETCH = 4096
"""Rows whose steps stay in the fastest cache while each class picks out its own."""
_SUMS = record_type([("weight", "f8"), ("first", "f8"), ("second", "f8"), ("next_member", "i8")])


@dataclass(frozen=True, eq=False)
class Curves(Stored, tag="Curves"):
    are_kernels: bool
    precision: Floats
    deviation: Floats
    """In steps. Indexed [attribute, class], as are `total` and `sizes`."""
    total: Floats
    sizes: Ints
    """How many of `centres` and `weights` belong to each curve in turn: one, unless they are kernels."""
    centres: Floats
    weights: Floats

    @classmethod
    def fit(cls, tally: Tally, as_kernels: bool, progress: Progress) -> Self:
        rows = tally.rows
        members, weights, starts = _by_class(rows)

        def fit_some(some: Ints, order: Ordering) -> tuple[Any, ...]:
            if as_kernels:
                return _fit_kernels(rows, some, order, starts, progress.kernel_progress)
            return _fit_normals(rows, some, order, members, weights, starts)

        pieces = tally.over_sorted(fit_some, progress)
        return cls(
            as_kernels, *(pieces[0] if len(pieces) == 1 else map(np.concatenate, zip(*pieces, strict=True)))
        )

    @lazy
    def shapes(self) -> Shapes:
        arrays = (self.precision, self.deviation, self.total, self.centres, self.weights)
        # Those read from a file may not be writable, for which the kernels would be compiled again.
        precision, deviation, total, centres, weights = [a if a.flags.carray else a.copy() for a in arrays]
        starts = np.zeros(self.sizes.size + 1, np.int64)
        np.add.accumulate(self.sizes.ravel(), out=starts[1:])
        return Shapes(precision, deviation, total, starts, centres, weights)

    def of_class(self, place: int, label: int) -> tuple[Floats, Floats]:
        """The centres, in the attribute's own units, and the weights of one curve."""
        curve = place * self.total.shape[1] + label
        own = slice(*self.shapes.starts[curve : curve + 2])
        return self.centres[own] * self.precision[place], self.weights[own]

    def densities(self, place: int, values: Floats, progress: Progress, power: float = 1.0) -> Floats:
        """The height of the curves of the attribute at this place, to a power, indexed [class, value]."""
        table, rows = read_only(values[None], np.float64), read_only(np.arange(len(values)), np.int32)
        scores, only = np.zeros((self.total.shape[1], len(values))), read_only([0], np.int32)
        add_log_masses(
            self.shapes,
            place,
            table,
            only,
            read_only([power], np.float64),
            rows,
            scores,
            progress.kernel_progress,
        )
        progress.check()
        with np.errstate(over="ignore"):  # among the tiniest values, a curve is higher than any float
            return np.exp(scores) / self.precision[place] ** power

    def validate(self) -> None:
        require(self.precision.ndim == 1 and self.total.ndim == 2, "the curves are malformed")
        for array in (self.deviation, self.total, self.sizes):
            require_shape(array, (len(self.precision), self.total.shape[1]), "a table of the curves")
        require((self.precision > 0).all() and (self.deviation > 0).all(), "a curve has no width")
        require((self.sizes > 0).all(), "a curve has no centre")
        require(self.centres.shape == self.weights.shape == (self.sizes.sum(),), "some centres are lost")


@kernel
def _by_class(rows: Rows) -> tuple[Ints, Floats, Ints]:
    """The training rows grouped by class, their weights, and where each class starts."""
    starts, classes, present = np.zeros(rows.class_count + 1, np.int32), rows.classes, rows.present
    for row in range(len(classes)):
        starts[np.uint32(classes[row] + 1)] += present[row]
    free = np.empty(rows.class_count, np.int32)
    for label in range(rows.class_count):
        free[label] = starts[label]
        starts[label + 1] += starts[label]
    members, weights = np.empty(starts[-1] + 1, np.int32), np.empty(starts[-1] + 1)
    for row in range(len(classes)):
        label = classes[row]
        place = np.uint32(select(present[row], free[label], len(members) - 1))
        members[place], weights[place] = row, rows.weights[row]
        free[label] += present[row]
    return members, weights, starts


@kernel(allocates=False)
def _spacing(order: Ordering, place: int, present: Bools, rows_so_far: Ints) -> tuple[float, float, float]:
    """The precision, and the lowest and highest value. Gaps are halved so that they cannot overflow."""
    levels = order.levels[order.level_starts[place] : order.level_starts[place + 1]]
    ascending, rises = order.rows[place], order.rises[place]
    rows_so_far[0] = level = rows = 0
    for index in range(order.known[place]):
        level, rows = level + rises[index], rows + present[np.uint32(ascending[index])]
        rows_so_far[np.uint32(level)] = rows
    lowest, previous, half_sum, gaps = 0.0, 0.0, 0.0, -1
    for level in range(len(levels)):
        value = levels[level]
        counts = (rows_so_far[level + 1] > rows_so_far[level]) & (abs(value) < math.inf)
        if gaps < 0 and counts:
            lowest = previous = value
        value = select(counts, value, previous)
        half_sum, previous, gaps = half_sum + (value / 2 - previous / 2), value, gaps + counts
    return min(half_sum / gaps * 2, _LARGEST) if half_sum > 0 else _DEFAULT_PRECISION, lowest, previous


@kernel
def _fit_normals(
    rows: Rows, attributes: Ints, order: Ordering, members: Ints, weights: Floats, starts: Ints
) -> tuple[Floats, Floats, Floats, Ints, Floats, Floats]:
    shape = (len(attributes), rows.class_count)
    precision, deviation, total, mean = (
        np.empty(len(attributes)),
        np.empty(shape),
        np.empty(shape),
        np.empty(shape),
    )
    scratch = np.empty(len(rows.weights) + 1, np.int32)
    steps, sums = np.empty(_STRETCH), np.empty(rows.class_count, _SUMS)
    for place, attribute in enumerate(attributes):
        column = rows.values[attribute]
        precision[place], lowest, _ = _spacing(order, place, rows.present, scratch)
        origin = np.rint(lowest / precision[place])  # sums about zero would cancel for large values
        _moments(column, precision[place], origin, members, weights, starts, steps, sums)
        for label in range(rows.class_count):
            weight, first, second = sums[label].weight, sums[label].first, sums[label].second
            variance = abs(second - first * first / weight) / weight if weight > 0 else 0.0
            total[place, label] = weight
            mean[place, label] = origin + first / weight if weight > 0 else 0.0
            deviation[place, label] = max(math.sqrt(variance), _LEAST_DEVIATION)
    return precision, deviation, total, np.ones(shape, np.int32), mean.reshape(-1), total.reshape(-1)


@kernel(allocates=False)
def _moments(
    column: Floats,
    precision: float,
    origin: float,
    members: Ints,
    weights: Floats,
    starts: Ints,
    steps: Floats,
    sums: Any,
) -> None:
    """Each class's _SUMS of the steps from `origin` and of their squares, in one pass over the column."""
    for label, own in enumerate(sums):
        own.weight, own.first, own.second, own.next_member = 0.0, 0.0, 0.0, starts[label]
    for start in range(0, len(column), _STRETCH):
        stretch = column[start : start + _STRETCH]
        for row in range(len(stretch)):
            steps[row] = (
                np.rint(stretch[row] / precision) - origin if abs(stretch[row]) < math.inf else math.nan
            )
        for label, own in enumerate(sums):
            first, end = own.next_member, starts[label + 1]
            if start + _STRETCH < len(column):
                end = first + np.searchsorted(members[first : min(end, first + _STRETCH)], start + _STRETCH)
            _add_steps(steps, start, members[first:end], weights[first:end], own)
            own.next_member = end


@kernel(allocates=False, reassociate=True)
def _add_steps(steps: Floats, start: int, rows: Ints, weights: Floats, sums: Any) -> None:
    total = first = second = 0.0
    for place in range(len(rows)):
        step = steps[np.uint32(rows[place] - start)]
        weight, step = (0.0, 0.0) if math.isnan(step) else (weights[place], step)
        total += weight
        first += weight * step
        second += weight * step * step
    sums.weight, sums.first, sums.second = sums.weight + total, sums.first + first, sums.second + second


@kernel
def _fit_kernels(
    rows: Rows, attributes: Ints, order: Ordering, starts: Ints, kernel_progress: KernelProgress
) -> tuple[Floats, Floats, Floats, Ints, Floats, Floats]:
    """John and Langley (1995): a kernel on each distinct value, narrower the more rows there are."""
    shape, room = (len(attributes), rows.class_count), len(attributes) * (starts[-1] + rows.class_count)
    precision, deviation, total = np.empty(len(attributes)), np.empty(shape), np.zeros(shape)
    sizes, centres, weights, filled = np.zeros(shape, np.int32), np.zeros(room), np.zeros(room), 0
    scratch = np.empty(len(rows.weights) + 1, np.int32)
    for place, attribute in enumerate(attributes):
        column, ascending = rows.values[attribute], order.rows[place]
        gap, lowest, highest = _spacing(order, place, rows.present, scratch)
        if stopped(kernel_progress):
            break
        precision[place] = max(gap, min(_FINEST_KERNEL_PRECISION, (highest - lowest) / 1000))
        steps, step_weights = _distinct_steps(rows, column, ascending, precision[place], starts, sizes[place])
        for label in range(rows.class_count):
            first = filled
            for own in range(starts[label], starts[label] + sizes[place, label]):
                centres[filled], weights[filled] = steps[own], step_weights[own]
                total[place, label] += step_weights[own]
                filled += 1
            if filled == first:  # a class with no value gets one weightless kernel at 0
                sizes[place, label], filled = 1, filled + 1
            extent = centres[filled - 1] - centres[first]
            width = extent / math.sqrt(total[place, label]) if extent > 0 else 0.0
            deviation[place, label] = max(width, _LEAST_DEVIATION)
    return precision, deviation, total, sizes, centres[:filled], weights[:filled]


@kernel
def _distinct_steps(
    rows: Rows, column: Floats, order: Ints, precision: float, starts: Ints, sizes: Ints
) -> tuple[Floats, Floats]:
    """Each class's distinct steps, ascending, and their weights: `sizes[class]` from `starts[class]`."""
    steps, weights = np.empty(starts[-1]), np.zeros(starts[-1])
    for row in order:
        if rows.present[row] and math.isfinite(column[row]):
            label, step = rows.classes[row], np.rint(column[row] / precision)
            if sizes[label] == 0 or steps[starts[label] + sizes[label] - 1] != step:
                sizes[label] += 1
            last = starts[label] + sizes[label] - 1
            steps[last] = step
            weights[last] += rows.weights[row]
    return steps, weights
