"""The k-means algorithm (Lloyd, Least squares quantization in PCM, 1982).

Assign each row to its nearest centre. Move each centre to the means and modes of its rows.
Repeat until no row changes cluster. `hamerly` has a faster subclass that gives the same clusters.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Floats, Ints, Longs
from explorer.core.jit.decorator import kernel
from explorer.core.progress import Progress
from explorer.learners.clustering.nearest import ScaledDistance
from explorer.learners.clustering.points import Points

NO_CLUSTER = -1


class Partition(NamedTuple):
    centres: Floats
    """Indexed [cluster, attribute]."""
    clusters: Ints
    """The cluster of each row."""
    sums: Floats
    """As in `Totals`."""
    sizes: Floats
    error: float
    moves: tuple[int, ...]
    """How many rows changed cluster in each iteration."""


class Totals(NamedTuple):
    """What the rows of each cluster add up to."""

    sums: Floats
    """Each number's weighted sum and each label's weight, in the columns that `Points.offsets` gives."""
    sizes: Floats
    """The weight of the rows."""
    row_counts: Longs

    @classmethod
    def of(cls, points: Points, clusters: Ints, count: int) -> "Totals":
        totals = cls(np.zeros((count, points.offsets[-1])), np.zeros(count), np.zeros(count, np.int64))
        rows, nowhere = np.arange(len(points)), np.full(len(points), NO_CLUSTER, np.int32)
        move_rows(*points.arrays, rows, nowhere, clusters, *totals)
        return totals


class Lloyd:
    """One run of k-means."""

    def __init__(self, points: Points, distance: ScaledDistance) -> None:
        self.points, self.distance = points, distance
        self.clusters = np.full(len(points), NO_CLUSTER, np.int32)

    def run(
        self,
        centres: Floats,
        max_iterations: int,
        progress: Progress,
        record: Callable[[Floats], None] = lambda centres: None,
    ) -> Partition:
        """Start from these centres. `record` is given the new centres after each iteration."""
        moves: list[int] = []
        while True:
            moves.append(self.assign(centres, progress))
            is_last = moves[-1] == 0 or len(moves) == max_iterations
            totals = self.totals(len(centres), is_last)
            # An empty cluster is dropped. The later ones get new numbers, which counts as a move, as in Weka.
            centres = _means_and_modes(self.points, totals)
            if self.distance.manhattan:
                _use_medians(self.points, self.clusters, centres, progress)
            record(centres)
            if is_last:
                break
            progress.report(len(moves) / min(max_iterations, len(moves) + 20))
        progress.report(1)
        has_rows = totals.row_counts > 0
        clusters = (has_rows.cumsum(dtype=np.int32) - 1)[self.clusters]
        error = float(self.distance.errors(self.points, centres, clusters).sum())
        return Partition(
            centres, clusters, totals.sums[has_rows], totals.sizes[has_rows], error, tuple(moves)
        )

    def assign(self, centres: Floats, progress: Progress) -> int:
        """Put each row in the cluster of its nearest centre. Returns how many rows changed cluster."""
        nearest, _ = self.distance.nearest(self.points, np.arange(len(self.points)), centres, progress)
        moved, self.clusters = np.count_nonzero(nearest != self.clusters), nearest
        return int(moved)

    def totals(self, count: int, is_last: bool) -> Totals:
        return Totals.of(self.points, self.clusters, count)


def overall_centre(points: Points, medians: bool = False, progress: Progress | None = None) -> Floats:
    """The means, or the medians, and the modes of all the rows."""
    clusters = np.zeros(len(points), np.int32)
    centres = _means_and_modes(points, Totals.of(points, clusters, 1))
    if medians:
        _use_medians(points, clusters, centres, progress or Progress())
    return centres[0]


def _use_medians(points: Points, clusters: Ints, centres: Floats, progress: Progress) -> None:
    """Replace the means in `centres` by medians, which minimise the sum of Manhattan distances."""
    is_unweighted = points.weights.min() == points.weights.max()
    for centre, cluster in zip(centres, np.flatnonzero(np.bincount(clusters)), strict=True):
        rows = np.flatnonzero(clusters == cluster)
        for attribute in np.flatnonzero(points.label_counts == 0):
            progress.check()
            column = points.values[rows, attribute]
            if is_unweighted:
                column.sort()
                middle = np.array([len(rows) - 1, len(rows)]) // 2
            else:
                order = column.argsort()
                below = points.weights[rows[order]].cumsum()
                middle = order[[below.searchsorted(below[-1] / 2, side) for side in ("left", "right")]]
            centre[attribute] = column[middle].sum() / 2


@kernel(allocates=False)
def move_rows(
    values: Floats, weights: Floats, label_counts: Ints, offsets: Longs,
    rows: Longs, old_clusters: Ints, new_clusters: Ints,
    sums: Floats, sizes: Floats, row_counts: Longs,
) -> None:  # fmt: skip
    """Take each of the rows out of the totals of its old cluster, if it has one, and add it to the new."""
    for place in range(len(rows)):
        row = values[rows[place]]
        for cluster, sign in ((old_clusters[place], -1), (new_clusters[place], 1)):
            if cluster != NO_CLUSTER:
                weight, own = sign * weights[rows[place]], sums[cluster]
                sizes[cluster] += weight
                row_counts[cluster] += sign
                for j in range(len(row)):
                    if label_counts[j]:
                        own[offsets[j] + int(row[j])] += weight
                    else:
                        own[offsets[j]] += weight * row[j]


def _means_and_modes(points: Points, totals: Totals) -> Floats:
    """The centre of each cluster that has rows."""
    sums, sizes = totals.sums[totals.row_counts > 0], totals.sizes[totals.row_counts > 0]
    centres = sums[:, points.offsets[:-1]] / sizes[:, None]
    for j in np.flatnonzero(points.label_counts):
        centres[:, j] = sums[:, points.offsets[j] : points.offsets[j + 1]].argmax(axis=1)
    return np.ascontiguousarray(centres)
