"""A mixture model, with the E step and the M step of the EM algorithm.

Within a cluster the attributes are independent. A number has a normal distribution, and a nominal attribute
has a probability for each label.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Floats, Ints, Longs, read_only
from explorer.core.jit.decorator import kernel
from explorer.core.progress import Progress
from explorer.core.stored import Stored, require
from explorer.core.system.threads import blocks, parallel_map
from explorer.learners.clustering.points import Points

_LOG_ROOT_TWO_PI = 0.5 * math.log(2 * math.pi)
_MIN_LOG_PROBABILITY = -300.0
"""A smaller probability counts as 0. This also avoids subnormal numbers, with which arithmetic is slow."""


class Expectation(NamedTuple):
    """The result of the E step. In the sums, each row is shared among the clusters by its probabilities."""

    clusters: Ints
    """The most probable cluster of each row."""
    log_likelihood: float
    """The mean over the rows."""
    sizes: Floats
    """The weight of each cluster."""
    sums: Floats
    """Like `Mixture.estimates`: each label's weight, and each number's sum of differences from its mean."""
    squares: Floats
    """The sums of the squares of those differences, indexed [cluster, attribute]."""


@dataclass(frozen=True, eq=False)
class Mixture(Stored, tag="Mixture"):
    priors: Floats
    estimates: Floats
    """Each number's mean and each label's count plus 1, indexed [cluster, column]. See `sum_offsets`."""
    deviations: Floats
    """Indexed [cluster, attribute]; 1 for a nominal attribute."""

    def e_step(self, points: Points, progress: Progress) -> Expectation:
        """Find each row's probability of being in each cluster, and sum what the M step needs."""
        clusters, estimates = np.empty(len(points), np.int32), read_only(self.estimates, np.float64)

        def work(rows: slice) -> tuple[float, Floats, Floats, Floats]:
            progress.check()
            columns, weights = points.columns(rows), points.weights[rows]
            shares, log_likelihoods = self._posteriors(points, columns)
            clusters[rows] = shares.argmax(axis=0)
            shares *= weights
            sums, squares = _weighted_sums(columns, points.label_counts, points.offsets, estimates, shares)
            return float(log_likelihoods @ weights), shares.sum(axis=1), sums, squares

        log_likelihood, sizes = 0.0, np.zeros(len(self.priors))
        sums, squares = np.zeros(estimates.shape), np.zeros(self.deviations.shape)
        pieces = points.blocks(len(points), len(self.priors))
        for batch in blocks(len(pieces), 16):  # so that few results are in memory at once
            for part in parallel_map(work, pieces[batch]):
                log_likelihood += part[0]
                sizes, sums, squares = sizes + part[1], sums + part[2], squares + part[3]
        mean = float(log_likelihood / sizes.sum()) if sizes.any() else math.nan
        return Expectation(clusters, mean, sizes, sums, squares)

    def m_step(self, expected: Expectation, points: Points, minimum: Floats, fallback: Floats) -> Mixture:
        """Fit each cluster to its share of the rows. A deviation up to `minimum` becomes `fallback`."""
        numeric, has_rows = points.label_counts == 0, expected.sizes[:, None] > 0
        mean_columns, sizes = points.offsets[:-1][numeric], np.where(has_rows, expected.sizes[:, None], 1)
        shifts = expected.sums[:, mean_columns] / sizes
        estimates = expected.sums + 1
        estimates[:, mean_columns] = self.estimates[:, mean_columns] + shifts
        variances = expected.squares / sizes
        variances[:, numeric] -= shifts**2
        deviations = np.sqrt(np.maximum(variances, 0))
        deviations = np.where(deviations > minimum, deviations, fallback)
        priors = expected.sizes / expected.sizes.sum()
        return Mixture(priors, estimates, np.where(has_rows & numeric, deviations, self.deviations))

    def probabilities(self, points: Points, progress: Progress) -> Floats:
        """Indexed [row, cluster]."""
        found = np.empty((len(points), len(self.priors)))
        for rows in points.blocks(len(points), len(self.priors)):
            progress.check()
            found[rows] = self._posteriors(points, points.columns(rows))[0].T
        return found

    def _posteriors(self, points: Points, columns: Floats) -> tuple[Floats, Floats]:
        """Bayes' rule: P(cluster | row), indexed [cluster, row], and log P(row)."""
        own = (read_only(array, np.float64) for array in (self.priors, self.estimates, self.deviations))
        log_joint = _log_joint(columns, points.label_counts, points.offsets, *own)
        highest = log_joint.max(axis=0)  # it is subtracted so that exp does not give 0 for all
        with np.errstate(invalid="ignore", divide="ignore"):
            relative = log_joint - highest
            odds = np.exp(np.fmax(relative, _MIN_LOG_PROBABILITY)) * (relative > _MIN_LOG_PROBABILITY)
            totals = odds.sum(axis=0)
            return odds / totals, highest + np.log(totals)

    def validate(self) -> None:
        require(self.priors.ndim == 1 and (self.priors >= 0).all() and self.priors.any(), "priors are wrong")
        require((self.deviations > 0).all() and np.isfinite(self.estimates).all(), "a cluster has no spread")


@kernel(reassociate=True)
def _log_joint(
    columns: Floats, label_counts: Ints, offsets: Longs, priors: Floats, estimates: Floats, deviations: Floats
) -> Floats:
    """log P(cluster) + log P(row | cluster), indexed [cluster, row]."""
    logs = np.zeros((len(priors), columns.shape[1]))
    for cluster in range(len(priors)):
        own, constant = logs[cluster], np.log(priors[cluster])
        for j in range(len(columns)):
            if label_counts[j]:
                counts = estimates[cluster, offsets[j] : offsets[j + 1]]
                log_counts = np.log(counts)
                constant -= np.log(counts.sum())
                for row in range(len(own)):
                    own[row] += log_counts[int(columns[j, row])]
            else:
                mean, factor = estimates[cluster, offsets[j]], 0.5 / deviations[cluster, j] ** 2
                constant -= np.log(deviations[cluster, j]) + _LOG_ROOT_TWO_PI
                for row in range(len(own)):
                    own[row] -= factor * (columns[j, row] - mean) ** 2
        for row in range(len(own)):
            own[row] += constant
    return logs


@kernel(reassociate=True)
def _weighted_sums(
    columns: Floats, label_counts: Ints, offsets: Longs, estimates: Floats, shares: Floats
) -> tuple[Floats, Floats]:
    """The `sums` and `squares` of an Expectation. Squares of the values themselves would lose digits."""
    sums, squares = np.zeros(estimates.shape), np.zeros((len(shares), len(columns)))
    for cluster in range(len(shares)):
        own = shares[cluster]
        for j in range(len(columns)):
            if label_counts[j]:
                for row in range(len(own)):
                    sums[cluster, offsets[j] + int(columns[j, row])] += own[row]
            else:
                mean, total, square = estimates[cluster, offsets[j]], 0.0, 0.0
                for row in range(len(own)):
                    difference = columns[j, row] - mean
                    total += own[row] * difference
                    square += own[row] * difference * difference
                sums[cluster, offsets[j]], squares[cluster, j] = total, square
    return sums, squares
