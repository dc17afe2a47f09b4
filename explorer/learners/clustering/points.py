"""The rows as clusterers read them: one row after another in memory."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Floats, Ints, Longs
from explorer.core.lazy import lazy
from explorer.core.progress import Progress
from explorer.core.system.threads import blocks
from explorer.data.dataset import Dataset
from explorer.data.parallel_columns import over_columns
from explorer.data.summary import columns_of

MAX_VALUE = 1e100
"""The squares of larger values could overflow."""
_TERMS_PER_BLOCK = 1 << 19
_MIN_ROWS_PER_BLOCK = 64


class Assignment(NamedTuple):
    clusters: Ints
    score: float
    """How well the model fits these rows, by its own measure."""


@dataclass(frozen=True, eq=False)
class Points:
    values: Floats
    """Indexed [row, attribute]."""
    weights: Floats
    label_counts: Ints
    """For each attribute; 0 for a numeric one."""
    offsets: Longs
    """See `sum_offsets`."""

    @classmethod
    def of(cls, data: Dataset, fillings: Floats, progress: Progress, keep_missing: bool = False) -> Points:
        """Missing and infinite values are replaced by `fillings`, or by NaN if they are to be kept."""
        fillings = np.full(len(fillings), np.nan) if keep_missing else fillings
        counts = data.schema.label_counts
        values = np.empty((len(data), len(counts)))

        def fill(some: slice) -> None:
            columns = columns_of(data, range(some.start, some.stop))
            limited = columns.clip(-MAX_VALUE, MAX_VALUE)
            values[:, some] = np.where(np.isfinite(columns), limited, fillings[some, None]).T

        over_columns(fill, len(counts), len(data), Progress(progress))
        return cls(values, data.weights.copy(), counts, sum_offsets(counts))

    def __len__(self) -> int:
        return len(self.weights)

    @property
    def arrays(self) -> tuple[Floats, Floats, Ints, Longs]:
        """The fields, as arguments for a kernel."""
        return self.values, self.weights, self.label_counts, self.offsets

    def take(self, rows: Ints) -> Points:
        return Points(
            self.values.take(rows, axis=0), self.weights.take(rows), self.label_counts, self.offsets
        )

    def columns(self, rows: slice) -> Floats:
        """A copy of some rows, indexed [attribute, row]."""
        return self.values[rows].T.copy()

    @lazy
    def ranges(self) -> Floats:
        """The minimum of each attribute, and then the maximum of each. NaN if no value is known."""
        ends = np.fmin.reduce(self.values, initial=np.nan), np.fmax.reduce(self.values, initial=np.nan)
        return np.array(ends)

    def blocks(self, row_count: int, cluster_count: int) -> list[slice]:
        """Slices that cover so many rows. Threads share them, and can stop between them."""
        terms_per_row = cluster_count * len(self.label_counts)
        return blocks(row_count, max(_TERMS_PER_BLOCK // terms_per_row, _MIN_ROWS_PER_BLOCK))


def sum_offsets(label_counts: Ints) -> Longs:
    """A table of sums has one column for a numeric attribute, and one for each label of a nominal one.

    This gives the first column of each attribute, and then the number of columns.
    """
    return np.append(0, np.maximum(label_counts, 1).cumsum(dtype=np.int64))
