"""A faster k-means that skips the rows that cannot have changed cluster. It is tested against `Lloyd`.

A row's *margin* is a lower bound on how much nearer its own centre is than any other. When the centres move,
the triangle inequality limits how much of the margin can be lost. Only rows with no margin left are measured
again. See Hamerly, Making k-means even faster, SDM 2010. It is about 3 times as fast on 100,000 rows.
"""

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.progress import Progress
from explorer.learners.clustering.lloyd import Lloyd, Totals, move_rows
from explorer.learners.clustering.nearest import ScaledDistance
from explorer.learners.clustering.points import Points

_FEW_MOVES = 0.2
"""If at most this share of the rows has moved, the totals are corrected instead of summed again."""


class Hamerly(Lloyd):
    def __init__(self, points: Points, distance: ScaledDistance) -> None:
        super().__init__(points, distance)
        self._margins = np.zeros(len(points))
        self._centres = np.empty((0, 0))
        """The centres for which the margins hold."""
        self._totals: Totals | None = None
        """The totals of the present clusters, if they are known."""

    def assign(self, centres: Floats, progress: Progress) -> int:
        if len(centres) == len(self._centres):
            # A margin loses the shift of the row's own centre, and the largest shift of any other.
            shifts = self.distance.between(self._centres, centres)
            second, largest = np.sort(np.append(shifts, 0))[-2:]
            self._margins -= (shifts + np.where(shifts == largest, second, largest)).take(self.clusters)
            rows = np.flatnonzero(~(self._margins > 0))
        else:  # this is the first iteration, or a cluster was dropped
            rows, self._totals = np.arange(len(self.points)), None
        nearest, self._margins[rows] = self.distance.nearest(self.points, rows, centres, progress)
        has_moved = nearest != self.clusters[rows]
        moved, nearest = rows[has_moved], nearest[has_moved]
        if self._totals and len(moved) <= _FEW_MOVES * len(self.points):
            move_rows(*self.points.arrays, moved, self.clusters[moved], nearest, *self._totals)
        else:
            self._totals = None
        self.clusters[moved], self._centres = nearest, centres
        return len(moved)

    def totals(self, count: int, is_last: bool) -> Totals:
        if is_last or self._totals is None:  # corrections would leave rounding errors in the final centres
            self._totals = super().totals(count, is_last)
        return self._totals
