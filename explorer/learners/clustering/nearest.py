"""Distances from many rows to a few centres. They equal those of `neighbours.metric`."""

import math
from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Floats, Ints, Longs
from explorer.core.jit.decorator import kernel
from explorer.core.progress import Progress
from explorer.core.system.threads import parallel_map
from explorer.learners.clustering.points import Assignment, Points
from explorer.learners.neighbours.metric import Metric, scaled

_ROWS_IN_CACHE = 256
_SAFETY_FACTOR = 1 - 1e-9
"""Makes a margin smaller by more than rounding errors could have added to it."""


class ScaledDistance(NamedTuple):
    """A distance is the sum of one *term* for each attribute. Euclidean distance is the root of that sum."""

    low: Floats
    """For each attribute, the value that is scaled to 0."""
    high: Floats
    """The value that is scaled to 1."""
    max_difference: Floats
    """1 for a nominal attribute, so that any two labels differ by 1. Infinite for a numeric one."""
    manhattan: bool

    @classmethod
    def of(cls, metric: Metric) -> "ScaledDistance":
        is_scaled = ~metric.nominal & metric.normalise
        low, high = np.where(is_scaled, metric.low, 0.0), np.where(is_scaled, metric.high, 1.0)
        return cls(low, high, np.where(metric.nominal, 1.0, np.inf), metric.manhattan)

    def assign(self, points: Points, centres: Floats, progress: Progress) -> Assignment:
        """Each row's nearest centre, and the sum of the errors."""
        clusters, _ = self.nearest(points, np.arange(len(points)), centres, progress)
        return Assignment(clusters, float(self.errors(points, centres, clusters).sum()))

    def nearest(
        self, points: Points, rows: Longs, centres: Floats, progress: Progress
    ) -> tuple[Ints, Floats]:
        """For each of the rows, the nearest centre, and the margin by which the second nearest is farther.

        If centres are equally near, the first wins.
        """
        clusters, margins = np.empty(len(rows), np.int32), np.empty(len(rows))

        def work(some: slice) -> None:
            progress.check()
            _nearest(points.values, rows[some], centres, *self, clusters[some], margins[some])

        parallel_map(work, points.blocks(len(rows), len(centres)))
        return clusters, margins

    def lengths(self, points: Points, centres: Floats) -> Floats:
        """All the distances, indexed [centre, row]."""
        sums = np.empty((len(centres), len(points)))
        for some in points.blocks(len(points), len(centres)):
            sums[:, some] = _sums_of_terms(points.values, np.arange(some.start, some.stop), centres, *self)
        return sums if self.manhattan else np.sqrt(sums)

    def between(self, first: Floats, second: Floats) -> Floats:
        """The distance from each centre in `first` to the one at the same place in `second`."""
        ones, places = np.ones(len(first)), np.arange(len(first), dtype=np.int32)
        sums = _errors(first, ones, places, second, *self).sum(axis=1)
        return sums if self.manhattan else np.sqrt(sums)

    def errors(self, points: Points, centres: Floats, clusters: Ints) -> Floats:
        """The weighted sums of the terms from the rows to their own centres, indexed [cluster, attribute]."""
        return _errors(points.values, points.weights, clusters, centres, *self)


@kernel(allocates=False)
def _term(a: float, b: float, max_difference: float, manhattan: bool) -> float:
    difference = abs(a - b)
    difference = max_difference if difference > max_difference else difference
    return difference if manhattan else difference * difference


@kernel
def _sums_of_terms(
    values: Floats, rows: Longs, centres: Floats, low: Floats, high: Floats, limits: Floats, manhattan: bool
) -> Floats:
    """Indexed [centre, place in `rows`]. The inner loops are over rows, for vector instructions."""
    sums, column = np.zeros((len(centres), len(rows))), np.empty(len(rows))
    for j in range(values.shape[1]):
        lowest, highest, limit = low[j], high[j], limits[j]
        for place in range(len(rows)):
            column[place] = values[np.uint64(rows[place]), j]
        for place in range(len(rows)):
            column[place] = scaled(column[place], lowest, highest)
        for centre in range(len(centres)):
            value = scaled(centres[centre, j], lowest, highest)
            for place in range(len(rows)):
                sums[centre, place] += _term(column[place], value, limit, manhattan)
    return sums


@kernel
def _nearest(
    values: Floats, rows: Longs, centres: Floats, low: Floats, high: Floats, limits: Floats, manhattan: bool,
    clusters: Ints, margins: Floats,
) -> None:  # fmt: skip
    for start in range(0, len(rows), _ROWS_IN_CACHE):
        sums = _sums_of_terms(
            values, rows[start : start + _ROWS_IN_CACHE], centres, low, high, limits, manhattan
        )
        for place in range(sums.shape[1]):
            best, lowest, second = 0, math.inf, math.inf
            for centre in range(len(centres)):
                total = sums[centre, place]
                best = centre if total < lowest else best
                lowest, second = min(lowest, total), min(second, max(lowest, total))
            if not manhattan:
                lowest, second = math.sqrt(lowest), math.sqrt(second)
            clusters[start + place], margins[start + place] = best, second * _SAFETY_FACTOR - lowest


@kernel
def _errors(
    values: Floats, weights: Floats, clusters: Ints, centres: Floats,
    low: Floats, high: Floats, limits: Floats, manhattan: bool,
) -> Floats:  # fmt: skip
    errors = np.zeros(centres.shape)
    for row in range(len(values)):
        cluster, weight = clusters[row], weights[row]
        for j in range(values.shape[1]):
            a, b = scaled(values[row, j], low[j], high[j]), scaled(centres[cluster, j], low[j], high[j])
            errors[cluster, j] += weight * _term(a, b, limits[j], manhattan)
    return errors
