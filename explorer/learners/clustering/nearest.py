"""Distances from many rows to a few centres: those of `neighbours.metric`, where no value is missing."""

import math
from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Bools, Floats, Ints, Longs
from explorer.core.jit.decorator import kernel
from explorer.core.jit.intrinsics import select
from explorer.core.jit.progress import stopped
from explorer.core.progress import KernelProgress, Progress
from explorer.learners.clustering.points import TILE, Assignment, Points, load_tile
from explorer.learners.neighbours.metric import Metric, scaled

_LOW, _HIGH, _CAP = range(3)
_TILE_DEPTH = 32
"""Attributes at a time, so that the tile stays in the fastest cache."""
_SAFELY = 1 - 1e-9
"""Shrinks a lead by more than rounding could have added to it."""


class Ruler(NamedTuple):
    limits: Floats
    """For each attribute, the values that scale to 0 and to 1, and the most that two can differ by."""
    manhattan: bool

    @classmethod
    def of(cls, metric: Metric) -> "Ruler":
        # Copies, for one signature: those of a saved metric are read-only.
        low, high = np.array([metric.low, metric.high])
        return cls(_limits(metric.nominal.copy(), low, high, metric.normalise), metric.manhattan)

    def assign(self, points: Points, centres: Floats, progress: Progress) -> Assignment:
        """Each row's nearest centre, the first of equals, and the sum of the errors."""
        clusters = np.zeros(len(points), np.int32)
        self.reassign(points, centres, centres, clusters, np.zeros(len(points)), progress)
        return Assignment(clusters, float(self.errors(points, centres, clusters).sum()))

    def reassign(
        self,
        points: Points,
        earlier: Floats,
        centres: Floats,
        clusters: Ints,
        leads: Floats,
        progress: Progress,
    ) -> int:
        """Bring `clusters` up to date after the centres have moved from `earlier`; give how many changed.

        A row's lead is at most how much nearer its centre is than any other. It is measured again only when
        the centres have moved far enough to use that up (Hamerly, Making k-means even faster, SDM 2010).
        """

        def work(part: slice) -> int:
            rows = points.values[part], clusters[part], leads[part]
            return reassign_rows(*rows, earlier, centres, *self, progress.kernel_progress)

        return sum(points.in_parts(work, len(centres), progress))

    def lengths(self, points: Points, centres: Floats) -> Floats:
        """Indexed [centre, row]."""
        found = np.empty((len(centres), len(points)))
        _all_lengths(points.values, centres, *self, found)
        return found

    def errors(self, points: Points, centres: Floats, clusters: Ints) -> Floats:
        """For each cluster and attribute, the weighted sum of its rows' terms in their distances."""
        return errors_of(points.values, points.weights, clusters, centres, *self)


@kernel
def _limits(nominal: Bools, low: Floats, high: Floats, normalise: bool) -> Floats:
    limits = np.empty((3, len(nominal)))
    for j in range(len(nominal)):
        limits[_LOW, j], limits[_HIGH, j] = (low[j], high[j]) if normalise and not nominal[j] else (0.0, 1.0)
        limits[_CAP, j] = 1.0 if nominal[j] else math.inf
    return limits


@kernel(allocates=False)
def _term(a: float, b: float, cap: float, manhattan: bool) -> float:
    gap = abs(a - b)
    gap = cap if gap > cap else gap
    return gap if manhattan else gap * gap


@kernel(allocates=False)
def _length(total: float, manhattan: bool) -> float:
    return total if manhattan else math.sqrt(total)


@kernel
def _scale(centres: Floats, limits: Floats) -> Floats:
    places = np.empty(centres.shape)
    for centre in range(len(centres)):
        for j in range(centres.shape[1]):
            places[centre, j] = scaled(centres[centre, j], limits[_LOW, j], limits[_HIGH, j])
    return places


@kernel(allocates=False)
def _measure(
    values: Floats,
    rows: Longs,
    count: int,
    places: Floats,
    limits: Floats,
    manhattan: bool,
    tile: Floats,
    totals: Floats,
) -> None:
    """From `count` of `rows` to each scaled centre. Summed in order, since ties are exact."""
    for centre in range(len(places)):
        for lane in range(count):
            totals[centre, lane] = 0.0
    for first in range(0, values.shape[1], len(tile)):
        load_tile(values, rows, count, first, tile)
        for j in range(first, min(first + len(tile), values.shape[1])):
            lanes, low, high, cap = tile[j - first], limits[_LOW, j], limits[_HIGH, j], limits[_CAP, j]
            for lane in range(len(lanes)):
                lanes[lane] = scaled(lanes[lane], low, high)
            for centre in range(len(places)):
                place = places[centre, j]
                for lane in range(len(lanes)):
                    totals[centre, lane] += _term(lanes[lane], place, cap, manhattan)


@kernel
def _threats(earlier: Floats, places: Floats, limits: Floats, manhattan: bool) -> Floats:
    """How much of their lead each centre's rows may have lost: its own move, and the longest other."""
    moves, longest, second = np.zeros(len(places)), 0.0, 0.0
    for centre in range(len(places)):
        for j in range(places.shape[1]):
            moves[centre] += _term(earlier[centre, j], places[centre, j], limits[_CAP, j], manhattan)
        moves[centre] = _length(moves[centre], manhattan)
        longest, second = max(longest, moves[centre]), max(second, min(longest, moves[centre]))
    for centre in range(len(places)):
        moves[centre] += second if moves[centre] == longest else longest
    return moves


@kernel(allocates=False)
def _settle(
    totals: Floats, rows: Longs, count: int, manhattan: bool, ranking: Floats, clusters: Ints, leads: Floats
) -> int:
    """Centre by centre, so that the lanes are vectorised. Gives how many rows change cluster."""
    winner, least, second = ranking[0], ranking[1], ranking[2]
    for lane in range(count):
        winner[lane], least[lane], second[lane] = 0.0, math.inf, math.inf
    for centre in range(len(totals)):
        own = totals[centre]
        for lane in range(count):
            total, best = own[lane], least[lane]
            winner[lane] = select(total < best, centre, winner[lane])
            least[lane], second[lane] = min(best, total), min(second[lane], max(best, total))
    for lane in range(count):
        second[lane] = _length(second[lane], manhattan) * _SAFELY - _length(least[lane], manhattan)
    changed = 0
    for lane in range(count):
        row, cluster = np.uint64(rows[lane]), np.int32(winner[lane])
        changed += clusters[row] != cluster
        clusters[row], leads[row] = cluster, second[lane]
    return changed


@kernel
def reassign_rows(
    values: Floats,
    clusters: Ints,
    leads: Floats,
    earlier: Floats,
    centres: Floats,
    limits: Floats,
    manhattan: bool,
    kernel_progress: KernelProgress,
) -> int:
    places = _scale(centres, limits)
    threats = _threats(_scale(earlier, limits), places, limits, manhattan)
    tile, totals = np.zeros((min(values.shape[1], _TILE_DEPTH), TILE)), np.zeros((len(centres), TILE))
    doubtful, ranking, row, changed = np.empty(TILE, np.int64), np.empty((3, TILE)), 0, 0
    while row < len(values) and not stopped(kernel_progress):
        count = 0
        while row < len(values) and count < TILE:
            # A row with no lead may still be numbered for other centres, of which there were more.
            place = np.uint64(row)
            leads[place] -= threats[min(np.uint32(clusters[place]), np.uint32(len(threats) - 1))]
            doubtful[np.uint64(count)] = row
            count += not leads[place] > 0
            row += 1
        _measure(values, doubtful, count, places, limits, manhattan, tile, totals)
        changed += _settle(totals, doubtful, count, manhattan, ranking, clusters, leads)
    return changed


@kernel
def _all_lengths(values: Floats, centres: Floats, limits: Floats, manhattan: bool, lengths: Floats) -> None:
    places, rows = _scale(centres, limits), np.empty(TILE, np.int64)
    tile, totals = np.zeros((min(values.shape[1], _TILE_DEPTH), TILE)), np.zeros((len(centres), TILE))
    for start in range(0, len(values), TILE):
        count = min(TILE, len(values) - start)
        for lane in range(count):
            rows[lane] = start + lane
        _measure(values, rows, count, places, limits, manhattan, tile, totals)
        for centre in range(len(centres)):
            for lane in range(count):
                lengths[centre, start + lane] = _length(totals[centre, lane], manhattan)


@kernel
def errors_of(
    values: Floats, weights: Floats, clusters: Ints, centres: Floats, limits: Floats, manhattan: bool
) -> Floats:
    places, errors = _scale(centres, limits), np.zeros(centres.shape)
    for row in range(len(values)):
        cluster, weight = np.uint32(clusters[row]), weights[row]
        for j in range(values.shape[1]):
            value = scaled(values[row, j], limits[_LOW, j], limits[_HIGH, j])
            errors[cluster, j] += weight * _term(value, places[cluster, j], limits[_CAP, j], manhattan)
    return errors
