"""The ways of testing a learner: which rows train it, and which test it."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, NamedTuple

import numpy as np

from explorer.core.arrays import Floats, Ints
from explorer.core.errors import OptionError, UnsuitableData
from explorer.core.parameters import Configurable, When, parameter, seed_parameter
from explorer.core.progress import Progress
from explorer.core.random import generator, next_real, permutation, shuffle
from explorer.core.registry import Registry
from explorer.core.text.number_format import counted, plain
from explorer.data.dataset import Dataset
from explorer.data.fold_keys import FoldKeys
from explorer.data.folds import cross_validation_folds
from explorer.data.schema import Attribute
from explorer.evaluation.copies import copy_groups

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

    def with_fold_keys(self, rows: Dataset, source: Dataset, progress: Progress) -> Dataset:
        """The rows, marked with any groups or times that this test and all inner splits must respect.

        `source` is the data before the recipe's edits.
        """
        return rows

    def notes(self, rows: Dataset, source: Dataset) -> list[str]:
        """Lines on anything unexpected in how the marked rows are divided."""
        return []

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
        return f"{self._times}{self.folds}-fold CV{self._rule}{_seed_if_changed(self.seed)}"

    @property
    def description(self) -> str:
        return f"{self._times}{self.folds}-fold cross-validation{self._rule}{_seed_if_changed(self.seed)}"

    @property
    def repetitions(self) -> int:
        return self.repeats

    @property
    def _times(self) -> str:
        return f"{self.repeats} x " if self.repeats > 1 else ""

    @property
    def _rule(self) -> str:
        """Words on what the folds keep together."""
        return ""


@dataclass(frozen=True)
class GroupFolds(CrossValidation):
    title = "Folds by group"
    summary = (
        "Keeps all the rows of a patient or a customer in one fold, so that each is tested as a stranger."
    )
    heading = "Cross-validation by group"

    column: str = parameter(
        "", "group", "-group", "Group column", "Rows with the same value in it belong together.",
        role="attribute", main=True,
    )  # fmt: skip

    def with_fold_keys(self, rows: Dataset, source: Dataset, progress: Progress) -> Dataset:
        _, values = _key_column(self.column, "names each row's group", rows, source)
        keys = FoldKeys.of_groups(rows.row_ids, values)
        if np.isnan(values).all() or keys.count(rows.row_ids) < 2:
            raise UnsuitableData(f"{self.column} has fewer than two groups: choose another column")
        return rows.with_fold_keys(keys)

    def notes(self, rows: Dataset, source: Dataset) -> list[str]:
        notes = []
        if (groups := _key_count(rows)) < self.folds:
            notes.append(f"{self.column} has only {groups} groups, so there are {groups} folds.")
        if missing := np.isnan(find_column(self.column, rows, source)[1]).sum():
            notes.append(f"{self.column} is missing in {counted(missing, 'row')}: each is its own group.")
        return notes

    @property
    def _rule(self) -> str:
        return f" by {self.column or 'group'}"


@dataclass(frozen=True)
class CopyFolds(CrossValidation):
    title = "Folds that keep copies together"
    summary = (
        "Puts all the copies of a row in one fold, so that no model is tested on a row that it has seen."
    )
    heading = "Cross-validation with copies kept together"

    def with_fold_keys(self, rows: Dataset, source: Dataset, progress: Progress) -> Dataset:
        keys = FoldKeys.of_groups(rows.row_ids, copy_groups(rows, progress).astype(np.float64))
        if keys.count(rows.row_ids) < 2:
            raise UnsuitableData("All the rows are copies of one row: choose another test")
        return rows.with_fold_keys(keys)

    def notes(self, rows: Dataset, source: Dataset) -> list[str]:
        distinct = _key_count(rows)
        return (
            [f"Only {distinct} rows differ, so there are {distinct} folds."] if distinct < self.folds else []
        )

    @property
    def _rule(self) -> str:
        return ", copies together"


@dataclass(frozen=True)
class TimeFolds(Protocol):
    title = "Folds forward in time"
    summary = "Cuts the rows into periods, and tests each on a model trained on the periods before it."
    heading = "Evaluation forward in time"

    folds: int = parameter(
        10, "folds", "-x", "Folds", "How many periods are tested. One more, the first, only trains.",
        low=2, high=MOST_FOLDS, slider=(2, 20), main=True,
    )  # fmt: skip
    column: str = parameter(
        "", "time", "-time", "Time column", "A date or a number that is larger for later rows.",
        role="attribute", main=True,
    )  # fmt: skip

    def with_fold_keys(self, rows: Dataset, source: Dataset, progress: Progress) -> Dataset:
        attribute, values = _key_column(self.column, "gives each row's time", rows, source)
        if not attribute.is_numeric:
            raise UnsuitableData(
                f"{attribute.name} holds labels, which have no order in time: choose a date or a number"
            )
        keys = FoldKeys.of_times(rows.row_ids, values)
        if keys.count(rows.row_ids) < 2:
            raise UnsuitableData(f"{self.column} has fewer than two times: choose another column")
        return rows.with_fold_keys(keys)

    def notes(self, rows: Dataset, source: Dataset) -> list[str]:
        notes = []
        if (times := _key_count(rows)) <= self.folds:
            notes.append(f"{self.column} has only {times} values, which gives {counted(times - 1, 'fold')}.")
        if missing := np.isnan(find_column(self.column, rows, source)[1]).sum():
            notes.append(f"The test leaves out the {counted(missing, 'row')} with no {self.column}.")
        return notes

    def splits(self, data: Dataset, progress: Progress) -> list[TrainTestSplit]:
        return _fold_splits(data, self.folds, 1, progress)

    @property
    def caption(self) -> str:
        return f"{self.folds} folds forward in {self.column or 'time'}"

    @property
    def description(self) -> str:
        return f"{self.caption}, each trained on earlier rows"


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
            raise _empty_side(self.percent, data, cut)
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
class RepeatedSplit(Protocol):
    """The splits of Weka's Experimenter. Unlike a PercentageSplit, they keep the shares of the classes."""

    title = "Repeated splits"
    summary = "Trains on a share of each class and tests on the rest, several times."
    heading = "Evaluation on repeated splits"
    listed = False

    percent: float = parameter(
        66.0, "trainPercent", "-P", "Percent for training", "The share of rows that train.",
        low=0, high=100, exclusive=True, slider=(5, 95), main=True,
    )  # fmt: skip
    repeats: int = parameter(
        10, "repeats", "-repeats", "Repeats", "Splits again with the next seeds, for a steadier score.",
        low=1, high=1000, slider=(1, 30), main=True,
    )  # fmt: skip
    seed: int = seed_parameter(flag="-s")

    def splits(self, data: Dataset, progress: Progress) -> list[TrainTestSplit]:
        return [self._split(data, seed, progress) for seed in range(self.seed, self.seed + self.repeats)]

    def _split(self, data: Dataset, seed: int, progress: Progress) -> TrainTestSplit:
        progress.check()
        random, target = generator(seed), data.schema.class_attribute
        order = permutation(random, len(data))
        strata = [order]
        if target.is_nominal:
            classes = data.classes[order]
            strata = [order[classes == code] for code in (*range(len(target.labels)), -1)]  # -1 is missing
        sides = []
        for rows in strata:
            # A fraction of a row is rounded up or down at random, so that the share is right on average.
            whole, fraction = divmod(len(rows) * self.percent / 100, 1)
            sides.append(np.split(rows, [int(whole) + (next_real(random) < fraction)]))
        training, test = (np.concatenate(side) for side in zip(*sides, strict=True))
        if not len(training) or not len(test):
            raise _empty_side(self.percent, data, len(training))
        if target.is_nominal:
            shuffle(random, training)
            shuffle(random, test)
        return TrainTestSplit(test, lambda: training)

    @property
    def caption(self) -> str:
        return f"{self.repeats} x {plain(self.percent)} % split{_seed_if_changed(self.seed)}"

    @property
    def description(self) -> str:
        return f"{self.repeats} x stratified {plain(self.percent)} % split{_seed_if_changed(self.seed)}"

    @property
    def repetitions(self) -> int:
        return self.repeats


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
    no_copies: bool = parameter(
        False, "noCopies", "-no-copies", "Leave out copies of training rows",
        "Scores only the test rows that the model has not seen a copy of.",
    )  # fmt: skip

    @property
    def caption(self) -> str:
        return f"test on {Path(self.file).name or 'other data'}{self._copies}"

    @property
    def description(self) -> str:
        return f"user supplied test set{': ' if self.file else ''}{Path(self.file).name}{self._copies}"

    @property
    def _copies(self) -> str:
        return ", without copies" if self.no_copies else ""


PROTOCOLS: Registry[Protocol] = Registry(
    "test",
    dict.fromkeys(
        [
            *["CrossValidation", "LeaveOneOut", "PercentageSplit", "TrainingSet", "SuppliedTest"],
            *["GroupFolds", "TimeFolds", "CopyFolds", "RepeatedSplit"],
        ],
        __name__,
    ),
)


def cross_validation_of(data: Dataset) -> CrossValidation:
    """The usual cross-validation, with fewer folds if there are few rows. It respects their `fold_keys`."""
    usual = CrossValidation()
    return usual.replace(folds=max(2, min(usual.folds, len(data))))


def choose_folds(
    folds: int = 10, repeats: int = 1, seed: int = 1, group: str | None = None, time: str | None = None
) -> Protocol:
    """Cross-validation: by the column `group`, forward in the column `time`, or else as Weka does it."""
    if time is None:
        return (
            CrossValidation(folds, repeats, seed)
            if group is None
            else GroupFolds(folds, repeats, seed, group)
        )
    if group is not None:
        raise OptionError("Folds go either by group or forward in time: choose one")
    if (repeats, seed) != (1, 1):
        raise OptionError("Folds forward in time are not random, so they take no repeats and no seed")
    return TimeFolds(folds, time)


def find_column(name: str, rows: Dataset, source: Dataset) -> tuple[Attribute, Floats]:
    """A column of the edited rows or, if the recipe has removed it, its values for them in the source."""
    if (index := rows.schema.find(name)) is not None:
        return rows.attributes[index], rows.column(index)
    index = source.schema.index(name)
    by_row_id = np.full(source.row_ids.max() + 1, np.nan)
    by_row_id[source.row_ids] = source.column(index)
    return source.attributes[index], by_row_id[rows.row_ids]


def _key_column(name: str, purpose: str, rows: Dataset, source: Dataset) -> tuple[Attribute, Floats]:
    if not name:
        raise UnsuitableData(f"Choose the column that {purpose}")
    if rows.schema.find(name) == rows.schema.chosen_class:
        raise UnsuitableData(f"{name} is the class: choose the column that {purpose}")
    return find_column(name, rows, source)


def _key_count(rows: Dataset) -> int:
    return rows.fold_keys.count(rows.row_ids) if rows.fold_keys else len(rows)


def _fold_splits(data: Dataset, count: int, seed: int, progress: Progress) -> list[TrainTestSplit]:
    return [
        TrainTestSplit(fold.test(), fold.training)
        for fold in cross_validation_folds(data, count, seed, progress)
    ]


def _empty_side(percent: float, data: Dataset, training_rows: int) -> UnsuitableData:
    return UnsuitableData(
        f"A {plain(percent)} % split of {counted(len(data), 'row')} leaves none to "
        f"{'test' if training_rows else 'train'} on: choose another percentage"
    )


def _every_row(data: Dataset) -> Ints:
    return np.arange(len(data), dtype=np.int32)


def _seed_if_changed(seed: int) -> str:
    return "" if seed == 1 else f", seed {seed}"
