"""Dividing rows into folds. Every test, and every learner that holds rows out, comes through `deal`.

Ordinary folds are Weka's: the same seed puts the same rows, in the same order, into each training and test
set. If the rows have `fold_keys`, the folds keep groups together or go forward in time.
"""

import heapq
import itertools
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
from explorer.data.fold_keys import UNKNOWN_TIME


@dataclass(frozen=True, eq=False)
class Fold:
    """One block of an arrangement of all positions. Training sets are made on demand, to spare memory."""

    arrangement: Ints
    start: int
    end: int
    random: Generator
    """The generator as it stands when this fold's training set is shuffled."""
    is_forward: bool = False
    """Whether only the rows before the block may train."""

    def test(self) -> Ints:
        return self.arrangement[self.start : self.end]

    def training(self) -> Ints:
        before, after = self.arrangement[: self.start], self.arrangement[self.end :]
        positions = before.copy() if self.is_forward else np.concatenate([before, after])
        shuffle(self.random.copy(), positions)
        return positions


def cross_validation_folds(
    data: Dataset, count: int, seed: int, progress: Progress | None = None
) -> list[Fold]:
    """Shuffled folds, stratified if the class is nominal. Few groups or times give fewer than `count`."""
    random = generator(seed)
    return deal(data, permutation(random, len(data)), count, random, progress)


def deal(
    data: Dataset, positions: Ints, count: int, random: Generator, progress: Progress | None = None
) -> list[Fold]:
    """Folds of `positions` as they are ordered. `random` shuffles each training set in turn."""
    if count < 2:
        raise UnsuitableData(f"Cross-validation needs at least 2 folds, not {count}")
    progress, keys = progress or Progress(), data.fold_keys
    # An inner split may be given a single group or time. There is then nothing to keep apart.
    if keys is not None and (distinct := keys.count(data.row_ids.take(positions))) > 1:
        of_positions = keys.of(data.row_ids.take(positions))
        if keys.kind == "time":
            return _forward_folds(positions, of_positions, min(count, distinct - 1), random)
        return _group_folds(data, positions, of_positions, min(count, distinct), random, progress)
    return _stratified_folds(data, positions, count, random, progress)


def _stratified_folds(
    data: Dataset, positions: Ints, count: int, random: Generator, progress: Progress
) -> list[Fold]:
    if count > len(positions):
        raise UnsuitableData(
            f"{count} folds need at least {count} rows, but the data has {counted(len(positions), 'row')}: "
            "use fewer folds, or test on the training set"
        )
    if _has_nominal_class(data):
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


def _group_folds(
    data: Dataset, positions: Ints, groups: Ints, count: int, random: Generator, progress: Progress
) -> list[Fold]:
    """Each group in turn joins the smallest fold. Taking them class by class spreads each class out."""
    _, first_rows, group_of_row, sizes = np.unique(groups, True, True, True)
    turns = permutation(random, len(sizes))
    if _has_nominal_class(data):
        classes = data.classes.take(positions[first_rows])
        turns = turns[np.argsort(classes[turns], kind="stable")]
    fold_of_group = np.empty(len(sizes), np.int32)
    by_size = [(0, fold) for fold in range(count)]
    for group, size in zip(turns.tolist(), sizes[turns].tolist(), strict=True):
        progress.check()
        rows, fold = by_size[0]
        fold_of_group[group] = fold
        heapq.heapreplace(by_size, (rows + size, fold))
    fold_of_row = fold_of_group[group_of_row]
    arrangement = positions[np.argsort(fold_of_row, kind="stable")]
    bounds = [0, *np.bincount(fold_of_row).cumsum().tolist()]
    return [Fold(arrangement, start, end, random.copy()) for start, end in itertools.pairwise(bounds)]


def _forward_folds(positions: Ints, times: Ints, count: int, random: Generator) -> list[Fold]:
    """Cut the rows into `count` + 1 periods of about equal size. Each but the first is a test set.

    Rows of one time stay together. A row whose time is unknown is in no fold, as it could be from the future.
    """
    is_known = times != UNKNOWN_TIME
    arrangement = positions[is_known][np.argsort(times[is_known], kind="stable")]
    cuts = np.unique(times[is_known], return_counts=True)[1].cumsum()[:-1]
    bounds, first = list[int](), 0
    for periods_left in range(count + 1, 1, -1):
        start = bounds[-1] if bounds else 0
        even_end = start + (len(arrangement) - start) / periods_left
        last = len(cuts) - (periods_left - 1)  # each later period needs a time of its own
        chosen = min(max(int(np.searchsorted(cuts, even_end)), first), last)
        bounds.append(int(cuts[chosen]))
        first = chosen + 1
    periods = itertools.pairwise([*bounds, len(arrangement)])
    return [Fold(arrangement, start, end, random.copy(), is_forward=True) for start, end in periods]


def _has_nominal_class(data: Dataset) -> bool:
    return data.schema.class_index is not None and data.schema.class_attribute.is_nominal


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
