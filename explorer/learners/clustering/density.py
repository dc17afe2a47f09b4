"""The algorithm of DBSCAN.

Ester, Kriegel, Sander and Xu (1996), A density-based algorithm for discovering clusters in large spatial
databases with noise.
"""

import math
from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Bools, Floats, Ints, Longs
from explorer.core.jit.decorator import kernel
from explorer.core.progress import Progress
from explorer.core.system.threads import parallel_map, thread_count
from explorer.learners.clustering.base import NOISE
from explorer.learners.clustering.row_distances import ScaledRows

_ROUNDING = 1 + 1e-12
"""A row at exactly epsilon is a neighbour, even if scaling has added a rounding error to its distance."""


class _SortedRows(NamedTuple):
    """Rows in the order of one attribute. The neighbours of a row are then all in a short slice."""

    rows: ScaledRows
    order: Longs
    attribute: int
    epsilon: float

    @classmethod
    def of(cls, rows: ScaledRows, epsilon: float) -> "_SortedRows":
        attribute = int(np.where(rows.nominal, -1, rows.columns.std(axis=1)).argmax())
        order = np.argsort(rows.columns[attribute], kind="stable")
        return cls(rows.take(order), order, attribute, epsilon * _ROUNDING)

    @property
    def largest_sum(self) -> float:
        """Epsilon as a sum of terms, which saves taking a root for each pair of rows."""
        return self.epsilon if self.rows.manhattan else self.epsilon * self.epsilon

    def sums_near(self, others: ScaledRows) -> tuple[int, Floats]:
        """The start of the slice that holds all the neighbours of `others`, and the sums to that slice."""
        keys, wanted = self.rows.columns[self.attribute], others.columns[self.attribute]
        reach = math.inf if self.rows.nominal[self.attribute] and self.epsilon >= 1 else self.epsilon
        start = int(np.searchsorted(keys, wanted.min() - reach))
        stop = int(np.searchsorted(keys, wanted.max() + reach, "right"))
        return start, self.rows.sums_from(others, slice(start, stop))


def find_clusters(
    rows: ScaledRows, weights: Floats, epsilon: float, min_weight: float, progress: Progress
) -> tuple[Ints, Bools]:
    """Each row's cluster, and whether it is a core row. Clusters are numbered by their first core rows."""
    linking, placing = progress.split([4, 1])
    count, ordered = rows.row_count, _SortedRows.of(rows, epsilon)
    is_core, leaders, weights = np.zeros(count, bool), np.arange(count), weights[ordered.order]
    blocks, step = rows.blocks(count), 2 * thread_count()
    for first in range(0, len(blocks), step):
        batch = blocks[first : first + step]
        measured = parallel_map(lambda some: ordered.sums_near(ordered.rows.take(some)), batch)
        for some, (start, sums) in zip(batch, measured, strict=True):
            _link(sums, some.start, start, ordered.largest_sum, weights, min_weight, is_core, leaders)
        linking.report(batch[-1].stop / count)
    while not np.array_equal(leaders, higher := leaders[leaders]):
        leaders = higher
    places = np.argsort(ordered.order)
    is_core, leaders = is_core[places], leaders[places]
    _, first_rows, groups = np.unique(leaders[is_core], return_index=True, return_inverse=True)
    clusters = np.empty(count, np.int32)
    clusters[is_core] = first_rows.argsort().argsort()[groups]
    cores, others = rows.take(np.flatnonzero(is_core)), rows.take(np.flatnonzero(~is_core))
    clusters[~is_core] = nearest_core_clusters(cores, clusters[is_core], others, epsilon, placing)
    return clusters, is_core


def nearest_core_clusters(
    cores: ScaledRows, core_clusters: Ints, rows: ScaledRows, epsilon: float, progress: Progress
) -> Ints:
    """For each of the rows, the cluster of the nearest core row within epsilon, or else NOISE."""
    clusters = np.full(rows.row_count, NOISE, np.int32)
    if not cores.row_count:
        return clusters
    ordered = _SortedRows.of(cores, epsilon)
    order = np.argsort(rows.columns[ordered.attribute])

    def place(some: slice) -> None:
        start, sums = ordered.sums_near(rows.take(order[some]))
        if sums.size:
            nearest = ordered.order[start + sums.argmin(axis=1)]
            is_near = sums.min(axis=1) <= ordered.largest_sum
            clusters[order[some]] = np.where(is_near, core_clusters[nearest], NOISE)
        progress.report(some.stop / rows.row_count)

    parallel_map(place, cores.blocks(rows.row_count))
    return clusters


def core_distances(
    rows: ScaledRows, weights: Floats, others: ScaledRows, min_weight: float, progress: Progress
) -> Floats:
    """For each of `others`, the smallest epsilon that makes it a core row. This is its k-distance."""
    needed = int(np.searchsorted(np.sort(weights).cumsum(), min_weight))  # the most rows that it can take
    if needed == len(weights):
        return np.full(others.row_count, math.inf)

    def measure(some: slice) -> Floats:
        progress.report(some.start / others.row_count)
        sums, each = rows.sums_from(others.take(some)), np.arange(some.stop - some.start)[:, None]
        nearest = np.argpartition(sums, needed, axis=1)[:, : needed + 1]
        nearest = nearest[each, sums[each, nearest].argsort(axis=1)]
        is_short = weights[nearest].cumsum(axis=1)[:, :-1] < min_weight
        return rows.lengths(sums[each, nearest[each, is_short.sum(axis=1, keepdims=True)]].ravel())

    return np.concatenate(parallel_map(measure, rows.blocks(others.row_count)))


@kernel(allocates=False)
def _link(
    sums: Floats, first_row: int, start: int, largest_sum: float, weights: Floats, min_weight: float,
    is_core: Bools, leaders: Longs,
) -> None:  # fmt: skip
    """Decide which rows of a block are core rows, and join each to the earlier core rows near it.

    `sums[i, j]` is from the row `first_row + i` to the row `start + j`.
    """
    for i in range(len(sums)):
        row, own, weight = first_row + i, sums[i], 0.0
        for j in range(len(own)):
            if own[j] <= largest_sum:
                weight += weights[start + j]
                if weight >= min_weight:
                    is_core[row] = True
                    break
        if is_core[row]:
            leader = row
            for j in range(row - start):
                if own[j] <= largest_sum and is_core[start + j] and leaders[start + j] != leader:
                    other = _leader(leaders, start + j)
                    leaders[max(leader, other)] = min(leader, other)
                    leader = min(leader, other)


@kernel(allocates=False)
def _leader(leaders: Longs, row: int) -> int:
    """The row that stands for all those joined to this one. The path to it is shortened on the way."""
    while leaders[row] != row:
        leaders[row] = leaders[leaders[row]]
        row = leaders[row]
    return row
