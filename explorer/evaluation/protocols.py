"""The ways of testing a learner: which rows train it, and which test it."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, NamedTuple

import numpy as np

from explorer.core.arrays import Ints
from explorer.core.errors import UnsuitableData
from explorer.core.parameters import Configurable, When, parameter, seed_parameter
from explorer.core.progress import Progress
from explorer.core.random import generator, permutation
from explorer.core.registry import Registry
from explorer.core.text.number_format import counted, plain
from explorer.data.dataset import Dataset
from explorer.data.folds import cross_validation_folds

MOST_FOLDS = 100_000


class TrainTestSplit(NamedTuple):
    """The positions of the test rows, and a function that gives the training rows (None for all rows)."""

    test: Ints
    training: Callable[[], Ints] | None = None


@dataclass(frozen=True)
class Protocol(Configurable, ABC):
    heading: ClassVar[str]
    """The title of the report's results."""
    holds_out: ClassVar[bool] = True
    """Whether the test rows take no part in training."""

    def splits(self, data: Dataset, progress: Progress) -> list[TrainTestSplit]:
        """The divisions of the data that is tested. By default, one model is tested on every row."""
        return [TrainTestSplit(_every_row(data))]

    @property
    @abstractmethod
    def caption(self) -> str:
        """A few words for a table of runs."""

    @property
    @abstractmethod
    def description(self) -> str:
        """The report's test mode."""

    @property
    def repetitions(self) -> int:
        return 1


@dataclass(frozen=True)
class CrossValidation(Protocol):
    title = "Cross-validation"
    summary = "Divides the rows into folds, and tests each fold on a model trained on the others."
    heading = "Cross-validation"

    folds: int = parameter(
        10, "folds", "-x", "Folds", "How many parts the rows are divided into.",
        low=2, high=MOST_FOLDS, slider=(2, 20), main=True,
    )  # fmt: skip
    repeats: int = parameter(
        1, "repeats", "-repeats", "Repeats", "Runs it again with the next seeds, for a steadier score.",
        low=1, high=1000, slider=(1, 10),
    )  # fmt: skip
    seed: int = seed_parameter(flag="-s")

    def splits(self, data: Dataset, progress: Progress) -> list[TrainTestSplit]:
        if self.folds * self.repeats > MOST_FOLDS:
            raise UnsuitableData(f"A run has at most {MOST_FOLDS:,} folds in all: use fewer folds or repeats")
        seeds = range(self.seed, self.seed + self.repeats)
        return [split for seed in seeds for split in _fold_splits(data, self.folds, seed, progress)]

    @property
    def caption(self) -> str:
        return f"{self._times}{self.folds}-fold CV{_seed_if_changed(self.seed)}"

    @property
    def description(self) -> str:
        return f"{self._times}{self.folds}-fold cross-validation{_seed_if_changed(self.seed)}"

    @property
    def repetitions(self) -> int:
        return self.repeats

    @property
    def _times(self) -> str:
        return f"{self.repeats} x " if self.repeats > 1 else ""


@dataclass(frozen=True)
class LeaveOneOut(Protocol):
    title = "Leave one out"
    summary = "Tests each row on a model trained on all the others."
    heading = "Leave-one-out cross-validation"
    caption = "leave one out"
    description = "leave-one-out cross-validation"

    def splits(self, data: Dataset, progress: Progress) -> list[TrainTestSplit]:
        if not 2 <= len(data) <= MOST_FOLDS:
            raise UnsuitableData(
                f"Leave-one-out takes from 2 to {MOST_FOLDS:,} rows, but the data has {len(data):,}: "
                "choose another test"
            )
        return _fold_splits(data, len(data), 1, progress)


@dataclass(frozen=True)
class PercentageSplit(Protocol):
    title = "Percentage split"
    summary = "Trains on a share of the rows, and tests on the rest."
    heading = "Evaluation on test split"

    percent: float = parameter(
        66.0, "splitPercentage", "-split-percentage", "Percent for training", "The share of rows that train.",
        low=0, high=100, exclusive=True, slider=(5, 95), main=True,
    )  # fmt: skip
    preserve_order: bool = parameter(
        False, "preserveOrder", "-preserve-order", "Keep the rows in order",
        "Trains on the first rows and tests on the last, with no shuffle.",
    )  # fmt: skip
    seed: int = seed_parameter(
        flag="-s", applies=When(lambda split: not split.preserve_order, "The rows are not shuffled.")
    )

    def splits(self, data: Dataset, progress: Progress) -> list[TrainTestSplit]:
        cut = math.floor(len(data) * self.percent / 100 + 0.5)
        if not 0 < cut < len(data):
            raise UnsuitableData(
                f"A {plain(self.percent)} % split of {counted(len(data), 'row')} leaves none to "
                f"{'test' if cut else 'train'} on: choose another percentage"
            )
        order = _every_row(data) if self.preserve_order else permutation(generator(self.seed), len(data))
        return [TrainTestSplit(order[cut:], lambda: order[:cut])]

    @property
    def caption(self) -> str:
        return f"{plain(self.percent)} % split{self._ordering}"

    @property
    def description(self) -> str:
        return f"split {self.percent}% train, remainder test{self._ordering}"

    @property
    def _ordering(self) -> str:
        return ", in order" if self.preserve_order else _seed_if_changed(self.seed)


@dataclass(frozen=True)
class TrainingSet(Protocol):
    title = "Training set"
    summary = "Tests on the rows that trained the model, which flatters it."
    heading = "Evaluation on training set"
    caption = "training set"
    description = "evaluate on training data"
    holds_out = False


@dataclass(frozen=True)
class SuppliedTest(Protocol):
    title = "Supplied test file"
    summary = "Trains on all the rows, and tests on those of another file."
    heading = "Evaluation on test set"

    file: str = parameter(
        "", "testFile", "-T", "Test file", "Its columns are matched by name.", role="file", main=True
    )
    import_options: str = parameter(
        "", "importOptions", "-import-options", "Import options",
        "How to read it, as the command takes them: --sheet 2 --missing -999.",
    )  # fmt: skip

    @property
    def caption(self) -> str:
        return f"test on {Path(self.file).name or 'other data'}"

    @property
    def description(self) -> str:
        return f"user supplied test set{': ' if self.file else ''}{Path(self.file).name}"


PROTOCOLS: Registry[Protocol] = Registry(
    "test",
    dict.fromkeys(
        ["CrossValidation", "LeaveOneOut", "PercentageSplit", "TrainingSet", "SuppliedTest"], __name__
    ),
)


def cross_validation_of(data: Dataset) -> CrossValidation:
    """The usual cross-validation, with fewer folds if there are few rows."""
    usual = CrossValidation()
    return usual.replace(folds=max(2, min(usual.folds, len(data))))


def _fold_splits(data: Dataset, count: int, seed: int, progress: Progress) -> list[TrainTestSplit]:
    return [
        TrainTestSplit(fold.test(), fold.training)
        for fold in cross_validation_folds(data, count, seed, progress)
    ]


def _every_row(data: Dataset) -> Ints:
    return np.arange(len(data), dtype=np.int32)


def _seed_if_changed(seed: int) -> str:
    return "" if seed == 1 else f", seed {seed}"
