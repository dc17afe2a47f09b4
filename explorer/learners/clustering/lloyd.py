"""The k-means loop: rows go to their nearest centre, and centres to the middle of their rows."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Floats, Ints, Longs
from explorer.core.kernels import kernel_with
from explorer.core.progress import Progress
from explorer.learners.clustering.nearest import Ruler
from explorer.learners.clustering.points import Points
from explorer.learners.neighbours.metric import lean

_NOWHERE = -1
_FEW = 0.2
"""If a smaller share of the rows has moved, the totals are corrected and not added up afresh."""


class Partition(NamedTuple):
    centres: Floats
    """Indexed [cluster, attribute]."""
    clusters: Ints
    totals: Floats
    """For each cluster, its weighted sums and label counts by slot, then its weight and number of rows."""
    moves: list[int]
    """How many rows changed cluster in each iteration."""
    error: float

    @property
    def sizes(self) -> Floats:
        return self.totals[:, -2].copy()


def partition(
    points: Points,
    centres: Floats,
    ruler: Ruler,
    most_iterations: int,
    progress: Progress,
    note: Callable[[Floats], None] = lambda centres: None,
) -> Partition:
    """`note` is given the centres after each iteration. Clusters that become empty vanish."""
    count = len(points)
    clusters, counted = np.full((2, count), _NOWHERE, np.int32)
    earlier, leads, moves, totals = centres, np.zeros(count), list[int](), np.empty((0, 0))
    while True:
        moves.append(moved := ruler.reassign(points, earlier, centres, clusters, leads, progress))
        is_last = moved == 0 or len(moves) == most_iterations
        if is_last or moved > _FEW * count or len(totals) != len(centres):
            totals = np.zeros((len(centres), points.slots[-1] + 2))
            counted.fill(_NOWHERE)
        earlier, centres = centres, np.empty(centres.shape)
        layout = points.label_counts, points.slots
        filled = _move_centres(points.values, points.weights, *layout, clusters, counted, totals, centres)
        if ruler.manhattan:
            _take_medians(points, clusters, centres, progress)
        if filled < len(centres):
            is_kept = totals[:, -1] > 0
            earlier = centres = centres[is_kept]
            leads.fill(0)
            if is_last:  # otherwise the new numbers count as moves, as they do in Weka
                totals, clusters = totals[is_kept], (is_kept.cumsum() - 1).astype(np.int32)[clusters]
        note(centres)
        if is_last:
            error = float(ruler.errors(points, centres, clusters).sum())
            return Partition(centres, clusters, totals, moves, error)
        progress.report(len(moves) / min(most_iterations, len(moves) + 20))


def centre_of(points: Points) -> Floats:
    """The means and modes of all the rows."""
    clusters, counted = np.zeros(len(points), np.int32), np.full(len(points), _NOWHERE, np.int32)
    totals, centres = np.zeros((1, points.slots[-1] + 2)), np.empty((1, len(points.label_counts)))
    _move_centres(
        points.values, points.weights, points.label_counts, points.slots, clusters, counted, totals, centres
    )
    return centres[0]


def medians_of(points: Points, progress: Progress) -> Floats:
    """The medians and modes of all the rows."""
    centres = centre_of(points)[None]
    _take_medians(points, np.zeros(len(points), np.int32), centres, progress)
    return centres[0]


def _take_medians(points: Points, clusters: Ints, centres: Floats, progress: Progress) -> None:
    """Medians, not means, make the sum of Manhattan distances least."""
    is_unweighted = points.weights.min() == points.weights.max()
    for cluster in range(len(centres)):
        rows = np.flatnonzero(clusters == cluster)
        for attribute in np.flatnonzero(points.label_counts == 0) if len(rows) else ():
            progress.check()
            column = points.values[rows, attribute]
            if is_unweighted:
                column.sort()
                halfway = np.array([len(rows) - 1, len(rows)]) // 2
            else:
                order = column.argsort()
                below = points.weights[rows[order]].cumsum()
                halfway = order[[below.searchsorted(below[-1] / 2, side) for side in ("left", "right")]]
            centres[cluster, attribute] = column[halfway].sum() / 2


@kernel_with(_nrt=False, forceinline=True)
def _add_row(row: Floats, weight: float, label_counts: Longs, slots: Longs, totals: Floats) -> None:
    if slots[-1] == len(row):  # every slot is that of its attribute, so the loop can be vectorised
        for j in range(len(row)):
            totals[j] += weight * (1.0 if label_counts[j] else row[j])
    else:
        for j in range(len(row)):
            if label_counts[j]:
                totals[np.uint64(slots[j] + int(row[j]))] += weight
            else:
                totals[np.uint64(slots[j])] += weight * row[j]
    totals[-2] += weight
    totals[-1] += 1 if weight > 0 else -1


@lean
def _move_centres(
    values: Floats,
    weights: Floats,
    label_counts: Longs,
    slots: Longs,
    clusters: Ints,
    counted: Ints,
    totals: Floats,
    centres: Floats,
) -> int:
    """To means and modes; gives how many clusters have rows. Each row is in the totals of `counted`."""
    for row in range(len(values)):
        if counted[row] != clusters[row]:
            if counted[row] != _NOWHERE:
                _add_row(values[row], -weights[row], label_counts, slots, totals[counted[row]])
            _add_row(values[row], weights[row], label_counts, slots, totals[clusters[row]])
            counted[row] = clusters[row]
    filled = 0
    for cluster in range(len(centres)):
        own = totals[cluster]
        filled += own[-1] > 0
        for j in range(len(label_counts)):
            mode = 0
            for label in range(label_counts[j]):
                mode = label if own[slots[j] + label] > own[slots[j] + mode] else mode
            centres[cluster, j] = mode if label_counts[j] else own[slots[j]] / own[-2]
    return filled
