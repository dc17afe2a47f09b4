"""A mixture whose attributes are independent within each cluster, and the two steps that improve it."""

from __future__ import annotations

import functools
import math
import operator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Floats, Ints, Longs
from explorer.core.jit.decorator import kernel
from explorer.core.jit.fast_math import exp, log
from explorer.core.jit.progress import stopped
from explorer.core.progress import KernelProgress, Progress
from explorer.core.stored import Stored, require
from explorer.learners.clustering.points import TILE, Points, load_tile

_LOG_ROOT_TWO_PI = 0.5 * math.log(2 * math.pi)
_NEGLIGIBLE = -300.0
"""A smaller log-probability counts as none, which also keeps slow subnormal numbers out of the sums."""

_NO_CLUSTERS, _NO_PROBABILITIES = np.empty(0, np.int32), np.empty((0, 0))


class Expectation(NamedTuple):
    """What the rows add up to when each is shared among the clusters by its probabilities."""

    log_likelihood: float
    """The mean for a row."""
    sizes: Floats
    totals: Floats
    """By cluster and slot: each label's weight, and each number's sum of differences from the mean."""
    squares: Floats
    """By cluster and attribute: the sum of the squares of those differences."""


@dataclass(frozen=True, eq=False)
class Mixture(Stored, tag="Mixture"):
    priors: Floats
    estimates: Floats
    """By cluster and slot: each number's mean, and each label's count, which starts at 1."""
    deviations: Floats
    """By cluster and attribute; 1 for a nominal one."""

    def copy(self) -> Mixture:
        """A writable one. Kernels would be compiled again for one that was read from a file."""
        return Mixture(self.priors.copy(), self.estimates.copy(), self.deviations.copy())

    def expect(
        self,
        points: Points,
        progress: Progress,
        clusters: Ints | None = None,
        probabilities: Floats | None = None,
    ) -> Expectation:
        """The E step. It also fills in, if given, each row's likeliest cluster and its probabilities."""
        clusters = _NO_CLUSTERS if clusters is None else clusters
        probabilities = _NO_PROBABILITIES if probabilities is None else probabilities
        own = self.priors, self.estimates, self.deviations

        def work(part: slice) -> tuple[float, float, Floats, Floats, Floats]:
            rows = points.values[part], points.weights[part], clusters[part], probabilities[part]
            return _expect(*rows, points.label_counts, points.slots, *own, progress.kernel_progress)

        parts = points.in_parts(work, 4 * len(self.priors), progress)
        total, weight, *sums = functools.reduce(lambda a, b: tuple(map(operator.add, a, b)), parts)
        return Expectation(total / weight if weight else math.nan, *sums)

    def maximised(self, found: Expectation, points: Points, least: Floats, fallback: Floats) -> Mixture:
        """The M step. A deviation of the attribute's `least` or less gives way to its `fallback`."""
        better = self.copy()
        own = better.priors, better.estimates, better.deviations
        _maximise(*found[1:], points.label_counts, points.slots, least, fallback, *own)
        return better

    def validate(self) -> None:
        require(self.priors.ndim == 1 and (self.priors >= 0).all() and self.priors.any(), "priors are wrong")
        require((self.deviations > 0).all() and np.isfinite(self.estimates).all(), "a cluster has no spread")


@kernel
def _logarithms(
    label_counts: Ints, slots: Longs, priors: Floats, estimates: Floats, deviations: Floats
) -> tuple[Floats, Floats]:
    """The part of each cluster's log-density that is the same for every row, and each label's own part."""
    constants, of_labels = np.empty(len(priors)), np.empty(estimates.shape)
    for cluster in range(len(priors)):
        constants[cluster] = np.log(priors[cluster])
        for j in range(len(label_counts)):
            if label_counts[j]:
                total = 0.0
                for slot in range(slots[j], slots[j + 1]):
                    total += estimates[cluster, slot]
                    of_labels[cluster, slot] = np.log(estimates[cluster, slot])
                constants[cluster] -= np.log(total)
            else:
                constants[cluster] -= np.log(deviations[cluster, j]) + _LOG_ROOT_TWO_PI
    return constants, of_labels


@kernel(allocates=False, reassociate=True)
def _add_log_densities(
    tile: Floats,
    label_counts: Ints,
    slots: Longs,
    estimates: Floats,
    deviations: Floats,
    of_labels: Floats,
    logs: Floats,
) -> None:
    """Under one cluster, for each lane."""
    for j in range(len(tile)):
        slot = slots[j]
        if label_counts[j]:
            for lane in range(len(logs)):
                logs[lane] += of_labels[np.uint64(slot + np.int32(tile[j, lane]))]
        else:
            mean, factor = estimates[slot], 0.5 / deviations[j] ** 2
            for lane in range(len(logs)):
                logs[lane] -= factor * (tile[j, lane] - mean) ** 2


@kernel(allocates=False)
def _normalise(shares: Floats, count: int, highest: Floats, totals: Floats) -> None:
    """Turn the lanes' log-densities into probabilities, and leave their log-likelihoods in `highest`."""
    highest[:], totals[:] = -math.inf, 0.0
    for cluster in range(len(shares)):
        for lane in range(count):
            highest[lane] = max(highest[lane], shares[cluster, lane])
    for cluster in range(len(shares)):
        own = shares[cluster]
        for lane in range(count):
            gap = own[lane] - highest[lane]
            own[lane] = exp(gap if gap > _NEGLIGIBLE else _NEGLIGIBLE) * (gap > _NEGLIGIBLE)
            totals[lane] += own[lane]
    for lane in range(count):
        highest[lane], totals[lane] = highest[lane] + log(totals[lane]), 1 / totals[lane]
    for cluster in range(len(shares)):
        for lane in range(count):
            shares[cluster, lane] *= totals[lane]


@kernel(allocates=False, reassociate=True)
def _weigh(lanes: Floats, weights: Floats) -> float:
    """In place. Gives the sum."""
    total = 0.0
    for lane in range(len(weights)):
        lanes[lane] *= weights[lane]
        total += lanes[lane]
    return total


@kernel(allocates=False, reassociate=True)
def _add_shares(
    tile: Floats,
    shares: Floats,
    label_counts: Ints,
    slots: Longs,
    estimates: Floats,
    totals: Floats,
    squares: Floats,
) -> None:
    """To one cluster. Differences from its mean keep their digits where raw squares would lose them."""
    for j in range(len(tile)):
        slot = slots[j]
        if label_counts[j]:
            for lane in range(len(shares)):
                totals[np.uint64(slot + np.int32(tile[j, lane]))] += shares[lane]
        else:
            mean, total, square = estimates[slot], 0.0, 0.0
            for lane in range(len(shares)):
                gap = tile[j, lane] - mean
                total += shares[lane] * gap
                square += shares[lane] * gap * gap
            totals[slot] += total
            squares[j] += square


@kernel
def _expect(
    values: Floats,
    weights: Floats,
    clusters: Ints,
    probabilities: Floats,
    label_counts: Ints,
    slots: Longs,
    priors: Floats,
    estimates: Floats,
    deviations: Floats,
    kernel_progress: KernelProgress,
) -> tuple[float, float, Floats, Floats, Floats]:
    constants, of_labels = _logarithms(label_counts, slots, priors, estimates, deviations)
    sizes, totals, squares = np.zeros(len(priors)), np.zeros(estimates.shape), np.zeros(deviations.shape)
    tile, shares = np.zeros((values.shape[1], TILE)), np.empty((len(priors), TILE))
    rows, of_lanes, spare, log_likelihood = np.empty(TILE, np.int64), np.empty(TILE), np.empty(TILE), 0.0
    for start in range(0, len(values), TILE):
        count = min(TILE, len(values) - start)
        for lane in range(count):
            rows[lane] = start + lane
        load_tile(values, rows, count, 0, tile)
        for c in range(len(priors)):
            for lane in range(count):
                shares[c, lane] = constants[c]
            logs = shares[c, :count]
            _add_log_densities(tile, label_counts, slots, estimates[c], deviations[c], of_labels[c], logs)
        for lane in range(count if len(clusters) else 0):
            clusters[start + lane] = shares[:, lane].argmax()
        _normalise(shares, count, of_lanes, spare)
        log_likelihood += _weigh(of_lanes, weights[start : start + count])
        for c in range(len(priors)):
            for lane in range(count if len(probabilities) else 0):
                probabilities[start + lane, c] = shares[c, lane]
            sizes[c] += _weigh(shares[c], weights[start : start + count])
            _add_shares(tile, shares[c, :count], label_counts, slots, estimates[c], totals[c], squares[c])
        if stopped(kernel_progress):
            break
    return log_likelihood, sizes.sum(), sizes, totals, squares


@kernel(allocates=False)
def _maximise(
    sizes: Floats,
    totals: Floats,
    squares: Floats,
    label_counts: Ints,
    slots: Longs,
    least: Floats,
    fallback: Floats,
    priors: Floats,
    estimates: Floats,
    deviations: Floats,
) -> None:
    weight = sizes.sum()
    for cluster in range(len(sizes)):
        priors[cluster] = sizes[cluster] / weight
        for j in range(len(label_counts)):
            if label_counts[j]:
                for slot in range(slots[j], slots[j + 1]):
                    estimates[cluster, slot] = 1 + totals[cluster, slot]
            elif sizes[cluster] > 0:
                shift = totals[cluster, slots[j]] / sizes[cluster]
                deviation = math.sqrt(max(squares[cluster, j] / sizes[cluster] - shift * shift, 0.0))
                estimates[cluster, slots[j]] += shift
                deviations[cluster, j] = deviation if deviation > least[j] else fallback[j]
