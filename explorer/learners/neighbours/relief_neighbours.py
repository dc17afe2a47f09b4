"""ReliefF's distance, which is the sum of the attributes' differences, and the nearest rows of each class."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Floats, Ints, read_only
from explorer.core.jit.decorator import kernel
from explorer.core.jit.progress import stopped
from explorer.core.progress import KernelProgress, Progress
from explorer.data.dataset import Dataset
from explorer.learners.neighbours.metric import measured_values

NO_ROW = -1


class ScaledRows(NamedTuple):
    values: Floats
    """Indexed [attribute, position]. Numbers are scaled to lie from 0 to 1."""
    label_counts: Ints
    """0 for a numeric attribute."""

    @classmethod
    def of(cls, data: Dataset, attributes: Sequence[int], progress: Progress) -> "ScaledRows":
        values = measured_values(data, np.array(attributes, np.int32), progress)
        label_counts = read_only(data.schema.label_counts[list(attributes)], np.int32)
        halves = values / 2  # so that a huge range stays finite
        low, high = (end.reduce(halves, axis=1, keepdims=True) for end in (np.fmin, np.fmax))
        scaled = (halves - low) / np.where(high > low, high - low, 1)
        return cls(read_only(np.where(label_counts[:, None] > 0, values, scaled), np.float64), label_counts)

    def nearest(
        self, rows: Ints, classes: Ints, class_count: int, k: int, progress: Progress
    ) -> tuple[Ints, Floats]:
        """Neighbours and their distances, indexed [row, class, place]. An empty place has NO_ROW."""
        neighbours = np.full((len(rows), class_count, k), NO_ROW, np.int32)
        distances = np.full(neighbours.shape, np.inf)
        rows, classes = read_only(rows, np.int32), read_only(classes, np.int32)
        _find_nearest(self, rows, classes, neighbours, distances, progress.kernel_progress)
        progress.report(1)
        return neighbours, distances

    def differences(self, rows: Ints, neighbours: Ints) -> Floats:
        """Between each row and its neighbours, indexed [attribute, row, class, place]."""
        found = _differences(self, read_only(rows, np.int32), neighbours.reshape(len(rows), -1))
        return found.reshape(-1, *neighbours.shape)


@kernel(allocates=False, inline=True)
def _difference(a: float, b: float, label_count: int) -> float:
    """A missing label differs as often as a random one would. A missing number is as far away as can be."""
    if label_count:
        return 1 - 1 / label_count if math.isnan(a - b) else 1.0 * (a != b)
    if math.isnan(a):
        return 1.0 if math.isnan(b) else max(b, 1 - b)
    return max(a, 1 - a) if math.isnan(b) else abs(a - b)


@kernel
def _differences(table: ScaledRows, rows: Ints, neighbours: Ints) -> Floats:
    found = np.zeros((len(table.values), len(rows), neighbours.shape[1]))
    for j, column in enumerate(table.values):
        for i, row in enumerate(rows):
            for place, other in enumerate(neighbours[i]):
                if other != NO_ROW:
                    found[j, i, place] = _difference(column[row], column[other], table.label_counts[j])
    return found


@kernel
def _find_nearest(
    table: ScaledRows,
    rows: Ints,
    classes: Ints,
    neighbours: Ints,
    distances: Floats,
    progress: KernelProgress,
) -> None:
    """A nearer row takes the place of the first of the farthest. That settles ties as Weka does."""
    values, label_counts = table
    to_row = np.empty(values.shape[1])
    for i, row in enumerate(rows):
        if stopped(progress):
            return
        to_row[:] = 0
        for j in range(len(values)):
            own, label_count = values[j, row], label_counts[j]
            for other in range(len(to_row)):
                to_row[other] += _difference(own, values[j, other], label_count)
        farthest = np.zeros(neighbours.shape[1], np.int64)
        for other in range(len(to_row)):
            c = classes[other]
            if to_row[other] < distances[i, c, farthest[c]] and other != row:
                neighbours[i, c, farthest[c]], distances[i, c, farthest[c]] = other, to_row[other]
                farthest[c] = 0
                for place in range(neighbours.shape[2]):
                    if distances[i, c, place] > distances[i, c, farthest[c]]:
                        farthest[c] = place
