"""Silhouettes: how much nearer each row is to its own cluster than to the next one.

Rousseeuw (1987), Silhouettes: a graphical aid to the interpretation and validation of cluster analysis.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Floats, Ints, Longs
from explorer.core.progress import Progress
from explorer.core.system.threads import parallel_map
from explorer.core.text.number_format import counted
from explorer.data.dataset import Dataset
from explorer.learners.clustering.base import NOISE, ClusterModel
from explorer.learners.clustering.distances import EuclideanDistance
from explorer.learners.clustering.row_distances import ScaledRows

MAX_ROWS = 2000
MAX_CLUSTERS = 2000
"""A sample needs two rows of each cluster, so more clusters would make it too large."""
_MAX_TERMS = 200_000_000
_MIN_ROWS_PER_CLUSTER = 10


class Silhouettes(NamedTuple):
    """Each array has an entry for each row that was measured: by cluster, and then by falling value."""

    rows: Longs
    """The positions of those rows in the data."""
    clusters: Ints
    values: Floats
    """From -1 to 1. There are none for fewer than two clusters, or more than MAX_CLUSTERS."""
    weights: Floats
    """The weight of the rows that each one stands for."""
    clustered_count: int
    noise_count: int

    @classmethod
    def of(cls, model: ClusterModel, data: Dataset, clusters: Ints, progress: Progress) -> Silhouettes:
        is_used, is_noise = data.weights > 0, clusters == NOISE
        usable = np.flatnonzero(is_used & ~is_noise)
        counts = len(usable), int(np.count_nonzero(is_used & is_noise))
        if not 2 <= len(np.unique(clusters[usable])) <= MAX_CLUSTERS:
            return cls(usable[:0], clusters[:0], np.empty(0), np.empty(0), *counts)
        rows = usable[_sample(clusters[usable], min(MAX_ROWS, math.isqrt(_MAX_TERMS // len(model.fillings))))]
        points, own = model.points(data.take(rows), progress), clusters[rows]
        metric = model.own_metric or EuclideanDistance().metric(points)
        values = _values(ScaledRows.of(points.values, metric), own, points.weights, progress)
        totals = np.bincount(clusters[usable], data.weights[usable])
        weights = points.weights * totals[own] / np.bincount(own, points.weights)[own]
        order = np.lexsort((-values, own))
        return cls(rows[order], own[order], values[order], weights[order], *counts)

    @property
    def mean(self) -> float:
        """Near 1, the clusters are well apart. Near 0, they overlap."""
        return float(np.average(self.values, weights=self.weights)) if len(self.values) else math.nan

    def cluster_mean(self, cluster: int) -> float:
        is_member = self.clusters == cluster
        return float(np.average(self.values[is_member], weights=self.weights[is_member]))

    @property
    def is_sampled(self) -> bool:
        return 0 < len(self.rows) < self.clustered_count

    @property
    def scope(self) -> str:
        """Which rows were measured, if not all."""
        sample = f"a sample of {len(self.rows):,} of {self.clustered_count:,} rows"
        noise = f"without {counted(self.noise_count, 'noise row')}"
        return ", ".join([sample] * self.is_sampled + [noise] * (self.noise_count > 0))


def _sample(clusters: Ints, size: int) -> Longs:
    """About `size` places, in the order of their clusters. A small cluster gets more than its share."""
    order = np.random.default_rng(0).permutation(len(clusters))
    order = order[np.argsort(clusters[order], kind="stable")]
    sizes = np.bincount(clusters)
    least = np.clip(size // np.count_nonzero(sizes), 2, _MIN_ROWS_PER_CLUSTER)
    quotas = np.maximum(np.rint(sizes * size / len(clusters)), least)
    ranks = np.arange(len(order)) - np.repeat(sizes.cumsum() - sizes, sizes)
    return order[ranks < np.repeat(quotas, sizes)]


def _values(rows: ScaledRows, clusters: Ints, weights: Floats, progress: Progress) -> Floats:
    """(b − a) / max(a, b), for rows in the order of their clusters.

    a is a row's mean distance to the others of its cluster, and b is that to the nearest other cluster.
    """
    _, starts, groups = np.unique(clusters, return_index=True, return_inverse=True)
    sizes = np.bincount(groups, weights)

    def measure(some: slice) -> Floats:
        progress.report(some.start / rows.row_count)
        distances, own = rows.distances_from(rows.take(some)), groups[some]
        each = np.arange(len(own))
        distances[each, some.start + each] = 0  # a row with missing values is not 0 from itself
        sums = np.add.reduceat(distances * weights, starts, axis=1)
        with np.errstate(invalid="ignore", divide="ignore"):  # a row that is alone scores 0
            within = sums[each, own] / (sizes[own] - weights[some])
            sums[each, own] = math.inf
            between = (sums / sizes).min(axis=1)
            return np.nan_to_num((between - within) / np.maximum(between, within))

    return np.concatenate(parallel_map(measure, rows.blocks(rows.row_count)))
