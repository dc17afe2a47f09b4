"""The k-means loop: rows go to their nearest centre, and centres to the middle of their rows."""

import functools
import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Floats, Ints, Longs
from explorer.core.jit.decorator import kernel
from explorer.core.jit.progress import stopped
from explorer.core.progress import KernelProgress, Progress
from explorer.core.random import generator
from explorer.core.system.threads import parallel_map
from explorer.learners.clustering.nearest import Ruler, errors_of, reassign_rows
from explorer.learners.clustering.points import Points
from explorer.learners.clustering.starts import distinct_rows

_NOWHERE = -1
_FEWEST_VALUES_SHARED = 10_000
_CLEARLY = 1 - 1e-12
"""Errors that differ by less than rounding could make them tie."""
_FEW = 0.2
"""If a smaller share of the rows has moved, the totals are corrected and not added up afresh."""


class Partition(NamedTuple):
    centres: Floats
    """Indexed [cluster, attribute]."""
    clusters: Ints
    totals: Floats
    """For each cluster, its weighted sums and label counts by slot, then its weight and number of rows."""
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
    note: Callable[[Floats], None],
) -> tuple[Partition, list[int]]:
    """Also gives how many rows changed cluster in each iteration, after which `note` is given the centres."""
    clusters, counted, leads = _fresh_state(len(points))
    earlier, moves, totals = centres, list[int](), np.empty((0, 0))
    while True:
        moves.append(moved := ruler.reassign(points, earlier, centres, clusters, leads, progress))
        is_last = moved == 0 or len(moves) == most_iterations
        earlier, centres, totals = _follow_rows(
            *points.arrays, clusters, counted, leads, totals, centres, moved, is_last
        )
        if ruler.manhattan:
            _take_medians(points, clusters, centres, progress)
        note(centres)
        if is_last:
            return Partition(
                centres, clusters, totals, float(ruler.errors(points, centres, clusters).sum())
            ), moves
        progress.report(len(moves) / min(most_iterations, len(moves) + 20))


def best_partition(
    points: Points, count: int, ruler: Ruler, seeds: Sequence[int], most_iterations: int, progress: Progress
) -> Partition:
    """Of runs from random rows, the first with the least error. Each has one thread, and takes only means."""
    batches = [seeds] if points.values.size < _FEWEST_VALUES_SHARED else [[seed] for seed in seeds]

    def run(job: tuple[Sequence[int], Progress]) -> Partition:
        randoms, part = np.array([generator(seed) for seed in job[0]]), job[1]
        found = _best_run(*points.arrays, count, *ruler, randoms, most_iterations, part.kernel_progress)
        part.report(1)
        return Partition(*found)

    runs = parallel_map(run, zip(batches, progress.split(len(batches)), strict=True))
    return functools.reduce(lambda best, found: found if found.error < best.error * _CLEARLY else best, runs)


def centre_of(points: Points) -> Floats:
    """The means and modes of all the rows."""
    return _centre_of(*points.arrays)


def medians_of(points: Points, progress: Progress) -> Floats:
    """The medians and modes of all the rows."""
    centres = centre_of(points)[None]
    _take_medians(points, np.zeros(len(points), np.int32), centres, progress)
    return centres[0]


def _take_medians(points: Points, clusters: Ints, centres: Floats, progress: Progress) -> None:
    """Medians, not means, make the sum of Manhattan distances least."""
    is_unweighted = points.weights.min() == points.weights.max()
    for centre, cluster in zip(centres, np.flatnonzero(np.bincount(clusters)), strict=True):
        rows = np.flatnonzero(clusters == cluster)
        for attribute in np.flatnonzero(points.label_counts == 0):
            progress.check()
            column = points.values[rows, attribute]
            if is_unweighted:
                column.sort()
                halfway = np.array([len(rows) - 1, len(rows)]) // 2
            else:
                order = column.argsort()
                below = points.weights[rows[order]].cumsum()
                halfway = order[[below.searchsorted(below[-1] / 2, side) for side in ("left", "right")]]
            centre[attribute] = column[halfway].sum() / 2


@kernel
def _fresh_state(rows: int) -> tuple[Ints, Ints, Floats]:
    """Each row's cluster, the cluster in whose totals it is counted, and its lead."""
    return np.full(rows, _NOWHERE, np.int32), np.full(rows, _NOWHERE, np.int32), np.zeros(rows)


@kernel
def _best_run(
    values: Floats,
    weights: Floats,
    label_counts: Ints,
    slots: Longs,
    count: int,
    limits: Floats,
    manhattan: bool,
    randoms: Longs,
    most_iterations: int,
    kernel_progress: KernelProgress,
) -> tuple[Floats, Ints, Floats, float]:
    best = np.empty((0, 0)), np.empty(0, np.int32), np.empty((0, 0)), math.inf
    for random in randoms:
        earlier = centres = distinct_rows(values, count, random, kernel_progress)
        (clusters, counted, leads), totals = _fresh_state(len(values)), np.empty((0, 0))
        for iteration in range(1, most_iterations + 1):
            moved = reassign_rows(
                values, clusters, leads, earlier, centres, limits, manhattan, kernel_progress
            )
            if stopped(kernel_progress):
                return best
            is_last = moved == 0 or iteration == most_iterations
            earlier, centres, totals = _follow_rows(
                values,
                weights,
                label_counts,
                slots,
                clusters,
                counted,
                leads,
                totals,
                centres,
                moved,
                is_last,
            )
            if is_last:
                break
        error = errors_of(values, weights, clusters, centres, limits, manhattan).sum()
        if error < best[-1] * _CLEARLY:
            best = centres, clusters, totals, error
    return best


@kernel
def _follow_rows(
    values: Floats,
    weights: Floats,
    label_counts: Ints,
    slots: Longs,
    clusters: Ints,
    counted: Ints,
    leads: Floats,
    totals: Floats,
    earlier: Floats,
    moved: int,
    is_last: bool,
) -> tuple[Floats, Floats, Floats]:
    """The centres that the leads hold for, the new centres, and the totals. Empty clusters vanish."""
    if is_last or moved > _FEW * len(values) or len(totals) != len(earlier):
        totals, counted[:] = np.zeros((len(earlier), slots[-1] + 2)), _NOWHERE
    centres = np.empty(earlier.shape)
    if _move_centres(values, weights, label_counts, slots, clusters, counted, totals, centres) == len(
        centres
    ):
        return earlier, centres, totals
    numbers, kept = np.empty(len(centres), np.int32), 0
    for cluster in range(len(centres)):
        numbers[cluster] = kept
        if totals[cluster, -1] > 0:
            for table in (centres, totals):
                for column in range(table.shape[1]):
                    table[kept, column] = table[cluster, column]
            kept += 1
    leads[:] = 0
    for row in range(len(clusters) if is_last else 0):  # otherwise the new numbers count as moves, as in Weka
        clusters[row] = numbers[clusters[row]]
    return centres[:kept], centres[:kept], totals[: kept if is_last else 0]


@kernel
def _centre_of(values: Floats, weights: Floats, label_counts: Ints, slots: Longs) -> Floats:
    clusters, counted = np.zeros(len(values), np.int32), np.full(len(values), _NOWHERE, np.int32)
    totals, centres = np.zeros((1, slots[-1] + 2)), np.empty((1, len(label_counts)))
    _move_centres(values, weights, label_counts, slots, clusters, counted, totals, centres)
    return centres[0]


@kernel(allocates=False, inline=True)
def _add_row(row: Floats, weight: float, label_counts: Ints, slots: Longs, totals: Floats) -> None:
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


@kernel(allocates=False)
def _move_centres(
    values: Floats,
    weights: Floats,
    label_counts: Ints,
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
