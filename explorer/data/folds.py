"""Weka's folds: the same seed puts the same rows, in the same order, into each training and test set."""

from dataclasses import dataclass

import numpy as np

from explorer.core.arrays import Ints
from explorer.core.errors import UnsuitableData
from explorer.core.jit.decorator import kernel
from explorer.core.jit.progress import stopped
from explorer.core.progress import KernelProgress, Progress
from explorer.core.random import Generator, generator, permutation, shuffle
from explorer.core.text.number_format import counted
from explorer.data.dataset import Dataset


@dataclass(frozen=True, eq=False)
class Fold:
    """One block of an arrangement of all positions. Training sets are made on demand, to spare memory."""

    arrangement: Ints
    start: int
    end: int
    random: Generator
    """The generator as it stands when this fold's training set is shuffled."""

    def test(self) -> Ints:
        return self.arrangement[self.start : self.end]

    def training(self) -> Ints:
        positions = np.concatenate([self.arrangement[: self.start], self.arrangement[self.end :]])
        shuffle(self.random.copy(), positions)
        return positions


def cross_validation_folds(
    data: Dataset, count: int, seed: int, progress: Progress | None = None
) -> list[Fold]:
    """Shuffled folds, stratified if the class is nominal."""
    random = generator(seed)
    return deal(data, permutation(random, len(data)), count, random, progress)


def deal(
    data: Dataset, positions: Ints, count: int, random: Generator, progress: Progress | None = None
) -> list[Fold]:
    """Folds of `positions` as they are ordered. `random` shuffles each training set in turn."""
    if count < 2:
        raise UnsuitableData(f"Cross-validation needs at least 2 folds, not {count}")
    if count > len(positions):
        raise UnsuitableData(
            f"{count} folds need at least {count} rows, but the data has {counted(len(positions), 'row')}: "
            "use fewer folds, or test on the training set"
        )
    progress = progress or Progress()
    if data.schema.class_index is not None and data.schema.class_attribute.is_nominal:
        grouped = positions.copy()
        _group_by_exchanges(grouped, data.classes.take(positions), progress.kernel_progress)
        positions = np.concatenate([grouped[fold::count] for fold in range(count)])
    folds, start = [], 0
    for fold in range(count):
        progress.check()
        size = len(positions) // count + (fold < len(positions) % count)
        folds.append(Fold(positions, start, start + size, random.copy()))
        permutation(random, len(positions) - size)  # advances the generator past this training set
        start += size
    return folds


@kernel
def _group_by_exchanges(positions: Ints, classes: Ints, kernel_progress: KernelProgress) -> None:
    """Bring equal classes together as Weka does. A stable sort would give other folds."""
    end = 0
    while end < len(positions) and not stopped(kernel_progress):
        gathering = classes[end]
        for other in range(end, len(positions)):
            if classes[other] == gathering:
                positions[end], positions[other] = positions[other], positions[end]
                classes[end], classes[other] = classes[other], classes[end]
                end += 1
