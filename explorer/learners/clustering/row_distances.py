"""Distances between rows, a block at a time. They equal those of `neighbours.metric` to the last bit."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Bools, Floats, Longs
from explorer.core.jit.decorator import kernel
from explorer.core.progress import Progress
from explorer.core.system.threads import blocks, parallel_map
from explorer.learners.neighbours.metric import Metric, difference, scaled

_DISTANCES_PER_BLOCK, _MAX_ROWS_PER_BLOCK = 1 << 20, 128
_ROWS_IN_CACHE = 256


class ScaledRows(NamedTuple):
    """Rows whose numbers are scaled as a metric asks. A distance is made from a *sum* over the attributes."""

    columns: Floats
    """Indexed [attribute, row]. A missing value is NaN."""
    nominal: Bools
    has_missing: Bools
    """For each attribute, whether any row may lack its value."""
    low: Floats
    high: Floats
    """The range of each attribute after scaling. A missing number is as far away as this range allows."""
    manhattan: bool

    @classmethod
    def of(cls, values: Floats, metric: Metric) -> ScaledRows:
        """`values` are indexed [row, attribute]."""
        columns, is_scaled = values.T.copy(), ~metric.nominal & metric.normalise
        for j in np.flatnonzero(is_scaled):
            _scale(columns[j], metric.low[j], metric.high[j])
        low, high = np.where(is_scaled, 0.0, metric.low), np.where(is_scaled, 1.0, metric.high)
        has_missing = np.isnan(columns).sum(axis=1) > 0
        return cls(columns, metric.nominal.copy(), has_missing, low, high, metric.manhattan)

    @property
    def row_count(self) -> int:
        return self.columns.shape[1]

    def take(self, rows: Longs | slice) -> ScaledRows:
        return self._replace(columns=np.ascontiguousarray(self.columns[:, rows]))

    def sums_from(self, others: ScaledRows, rows: slice = slice(None)) -> Floats:
        """The sums from each of `others` to some of these rows, indexed [other, row]."""
        start, stop, _ = rows.indices(self.row_count)
        sums = np.zeros((others.row_count, stop - start))
        add_terms(
            self._replace(has_missing=self.has_missing | others.has_missing), others.columns, start, sums
        )
        return sums

    def lengths(self, sums: Floats) -> Floats:
        """The distances. They overwrite the sums, to save memory."""
        return sums if self.manhattan else np.sqrt(sums, out=sums)

    def distances_from(self, others: ScaledRows, rows: slice = slice(None)) -> Floats:
        return self.lengths(self.sums_from(others, rows))

    def all_distances(self, progress: Progress) -> Floats:
        """Between these rows, as a square matrix."""
        distances = np.zeros((self.row_count, self.row_count))

        def measure(some: slice) -> None:
            add_terms(self, self.take(some).columns, 0, distances[some])
            self.lengths(distances[some])
            progress.report(some.stop / self.row_count)

        parallel_map(measure, self.blocks(self.row_count))
        return distances

    def blocks(self, count: int) -> list[slice]:
        """Slices that cover `count` other rows. The distances from one slice to these rows fit in memory."""
        return blocks(count, min(1 + _DISTANCES_PER_BLOCK // max(self.row_count, 1), _MAX_ROWS_PER_BLOCK))

    def nearest(self, others: ScaledRows, progress: Progress) -> Longs:
        """For each of `others`, the nearest of these rows. If rows are equally near, the first wins."""
        nearest = np.empty(others.row_count, np.int64)

        def work(some: slice) -> None:
            nearest[some] = self.distances_from(others.take(some)).argmin(axis=1)
            progress.report(some.stop / others.row_count)

        parallel_map(work, self.blocks(others.row_count))
        return nearest


@kernel(allocates=False)
def _scale(column: Floats, low: float, high: float) -> None:
    for row in range(len(column)):
        column[row] = scaled(column[row], low, high)


@kernel(allocates=False)
def add_terms(rows: ScaledRows, others: Floats, start: int, sums: Floats) -> None:
    """Add each attribute's term to `sums[other, place]`, which is for the row at `start + place`.

    The inner loops are over neighbouring rows, so that the processor can do several at once.
    """
    for first in range(0, sums.shape[1], _ROWS_IN_CACHE):
        last = min(first + _ROWS_IN_CACHE, sums.shape[1])
        for other in range(len(sums)):
            totals = sums[other, first:last]
            for j in range(len(others)):
                value, column = others[j, other], rows.columns[j, start + first : start + last]
                if rows.nominal[j]:
                    for place in range(len(totals)):
                        totals[place] += 0.0 if value == column[place] else 1.0
                elif rows.has_missing[j]:
                    for place in range(len(totals)):
                        term = difference(value, column[place], rows.low[j], rows.high[j])
                        totals[place] += term if rows.manhattan else term * term
                elif rows.manhattan:
                    for place in range(len(totals)):
                        totals[place] += abs(value - column[place])
                else:
                    for place in range(len(totals)):
                        totals[place] += (value - column[place]) * (value - column[place])
