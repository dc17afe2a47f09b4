"""Rows as clusterers read them: one after another in memory, with no gaps."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import numpy as np

from explorer.core.arrays import Floats, Ints, Longs
from explorer.core.jit.decorator import kernel
from explorer.core.lazy import lazy
from explorer.core.progress import Progress
from explorer.core.system.threads import blocks, parallel_map
from explorer.data.dataset import Dataset

Result = TypeVar("Result")

TILE = 64
"""Kernels turn so many rows on their side at a time, so that one instruction works on several."""
LARGEST = 1e100
"""The squares of larger values could overflow."""
_LEAST_WORK_TO_SHARE = 1 << 20
_MOST_PARTS = 8
_ALL = slice(None)
_VALUES_IN_A_PIECE = 1 << 18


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
    slots: Longs

    @classmethod
    def of(cls, data: Dataset, fillings: Floats, progress: Progress) -> Points:
        """Missing and infinite values give way to `fillings`."""
        counts = data.schema.label_counts
        points = cls(np.empty((len(data), len(counts))), data.weights.copy(), counts, slots_of(counts))
        fillings = np.array(fillings)

        def fill(piece: slice) -> None:
            progress.check()
            _fill(data.store.dense(), data.rows[piece], fillings, points.values[piece])

        parallel_map(fill, points._pieces(len(data)))
        return points

    def __len__(self) -> int:
        return len(self.weights)

    @property
    def arrays(self) -> tuple[Floats, Floats, Ints, Longs]:
        """As kernels take them."""
        return self.values, self.weights, self.label_counts, self.slots

    def take(self, rows: Ints, progress: Progress) -> Points:
        values = np.empty((len(rows), len(self.label_counts)))
        for part in self._pieces(len(rows)):
            progress.check()
            self.values.take(rows[part], 0, values[part], "clip")  # which, unlike "raise", needs no buffer
        return Points(values, self.weights.take(rows), self.label_counts, self.slots)

    def _pieces(self, rows: int) -> list[slice]:
        """Small enough to stop between, though the first write to fresh memory can be very slow."""
        return blocks(rows, max(_VALUES_IN_A_PIECE // len(self.label_counts), TILE))

    @lazy
    def ranges(self) -> Floats:
        """Each attribute's lowest value, and then each one's highest. The lowest is NaN if any is."""
        return _ranges(self.values)

    def in_parts(self, work: Callable[[slice], Result], passes: int, progress: Progress) -> list[Result]:
        """`work` of some slices that cover the rows, on all cores if `passes` over them take long enough."""
        count = min(self.values.size * passes // _LEAST_WORK_TO_SHARE, _MOST_PARTS)
        if count < 2:
            results = [work(_ALL)]
        else:
            count -= count % 2  # an odd one would leave a core idle
            results = parallel_map(work, blocks(len(self), TILE * math.ceil(len(self) / count / TILE)))
        progress.check()
        return results


@kernel
def slots_of(counts: Ints) -> Longs:
    """Where each attribute's totals start, and the last one's end: a number has one, as has each label."""
    slots = np.zeros(len(counts) + 1, np.int64)
    for attribute in range(len(counts)):
        slots[attribute + 1] = slots[attribute] + max(counts[attribute], 1)
    return slots


@kernel(allocates=False)
def load_tile(values: Floats, rows: Longs, count: int, first: int, tile: Floats) -> None:
    """`count` of `rows` from attribute `first` on, indexed [attribute, lane]. The rest keeps what it held."""
    for lane in range(count):
        row = np.uint64(rows[lane])
        for place in range(min(len(tile), values.shape[1] - first)):
            tile[place, lane] = values[row, np.uint64(first + place)]


@kernel
def _fill(columns: Floats, rows: Ints, fillings: Floats, values: Floats) -> None:
    for start in range(0, len(rows), TILE):
        for attribute in range(len(fillings)):
            for row in range(start, min(start + TILE, len(rows))):
                value = columns[attribute, np.uint32(rows[row])]
                known = min(max(value, -LARGEST), LARGEST)
                values[np.uint64(row), attribute] = known if abs(value) < math.inf else fillings[attribute]


@kernel
def _ranges(values: Floats) -> Floats:
    ranges = np.empty((2, values.shape[1]))
    low, high = ranges[0], ranges[1]
    low[:], high[:] = math.inf, -math.inf
    for row in range(len(values)):
        for attribute in range(len(low)):
            value = values[row, attribute]
            low[attribute] = value if (value < low[attribute]) | math.isnan(value) else low[attribute]
            high[attribute] = value if value > high[attribute] else high[attribute]
    return ranges
