"""Testing a learner, and the Run that results. The window, the command and the library all come here."""

from __future__ import annotations

import functools
import itertools
import operator
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

from explorer.core.errors import OptionError, UnsuitableData
from explorer.core.progress import Progress
from explorer.core.stopwatch import Stopwatch
from explorer.core.system.threads import parallel_map
from explorer.core.text.number_format import counted
from explorer.data.dataset import Dataset
from explorer.evaluation.checks.check import Check
from explorer.evaluation.costs import Costs
from explorer.evaluation.headline import Headline, headline
from explorer.evaluation.measures import Measures, Summary
from explorer.evaluation.predictions import Predictions
from explorer.evaluation.protocols import (
    CrossValidation,
    Protocol,
    SuppliedTest,
    TrainTestSplit,
    choose_folds,
)
from explorer.evaluation.scores.scoring import BEST_F1, Scoring
from explorer.evaluation.testbed import THRESHOLD_FOLDS, SplitResult, Testbed, Trained
from explorer.filters.recipe import Recipe
from explorer.learners.base import Learner, Model
from explorer.learners.registry import LEARNERS
from explorer.learners.wrappers.threshold import ThresholdModel

_SLOW_PROPERTIES = (
    "headline", "notes", "model", "spread", "kappa", "correlation", "rae", "incorrect", "log_loss", "r2",
)  # fmt: skip


class Run(Measures):
    """A learner's held-out predictions, their measures, and the model that it learns from all the rows.

    The model, and all that depends on it, is made on first use, unless `evaluate` made the run.
    """

    def __init__(
        self,
        learner: Learner,
        testbed: Testbed,
        predictions: Predictions,
        seconds: float,
        test_notes: Sequence[str] = (),
    ) -> None:
        super().__init__(predictions, testbed.cost_matrix, testbed.scoring.score, testbed.interest)
        self.learner, self.testbed, self.seconds = learner, testbed, seconds
        self.data, self.recipe, self.test_data = testbed.data, testbed.recipe, testbed.test_data
        self.protocol, self.costs, self.test_notes = testbed.protocol, testbed.costs, test_notes
        self.scoring = testbed.scoring

    def __repr__(self) -> str:
        return f"<Run of {self.title}, {self.protocol.caption}: {self.score_text}>"

    @property
    def title(self) -> str:
        return f"{self.learner} on {self.data.name}" if self.data.name else str(self.learner)

    @cached_property
    def trained(self) -> Trained:
        return self.testbed.train(self.learner, self.testbed.rows, Progress())

    @cached_property
    def model(self) -> Model:
        """The model with its recipe and costs. It takes data as it was read."""
        return self.testbed.model_for_new_data(self.trained)

    @cached_property
    def core_model(self) -> Model:
        """The model with the costs but not the recipe. It takes data in the schema of `training_data`."""
        return self.testbed.for_user(self.trained.model)

    @property
    def training_data(self) -> Dataset:
        """The data after the whole recipe."""
        return self.trained.data

    @property
    def threshold(self) -> float | None:
        """The probability from which the model of all the rows predicts the class of interest, if any."""
        model = self.trained.model
        return model.threshold if isinstance(model, ThresholdModel) else None

    @cached_property
    def baseline(self) -> Summary:
        """How ZeroR or, with costs, the cheapest class does in the same test."""
        return self.testbed.baseline(self.predictions)

    @cached_property
    def on_training_data(self) -> Summary:
        """How the model does on the rows that it was trained on."""
        if not self.protocol.holds_out:
            return self.summary
        return self.testbed.on_training_data(self.learner, self.trained, self.testbed.rows, Progress())

    @cached_property
    def headline(self) -> Headline:
        flattered = self.testbed.tests_training_rows
        return headline(self, self.baseline, self.on_training_data, self.core_model.size, flattered)

    @cached_property
    def notes(self) -> list[str]:
        """Lines on anything that a reader of the figures would not expect."""
        notes = [*self.core_model.notes(self.training_data), *self.testbed.notes, *self.test_notes]
        if (seen := self.testbed.seen(self.learner)) is not None and seen.any():
            notes.append(self._note_on_seen_rows(counted(seen.sum(), "row")))
        if self.predictions.repeats > 1:
            notes.append(
                f"The figures pool all repeats, so each row counts {self.predictions.repeats} times."
            )
        if self.costs.least_cost:
            notes.append("Each row is given the class of least expected cost, not the most probable one.")
        if isinstance(model := self.trained.model, ThresholdModel):
            notes.append(f"{model.rule}. {_origin_of_threshold(self.scoring)}")
        return notes

    def _note_on_seen_rows(self, rows: str) -> str:
        if not self.learner.learns_only_from_seen_rows:
            return f"No score counts the {rows} seen while the model was drawn."
        if self.testbed.tests_one_model(self.learner):
            return f"One model learns from the {rows} shown for editing, and only the others test it."
        return f"No score counts the {rows} shown for editing. Each fold grows its own tree to edit."

    @cached_property
    def checks(self) -> list[Check]:
        """What flatters the score: groups, copies, an order in time or a leak. It may take several runs."""
        from explorer.evaluation.checks.measuring import check_run  # which itself makes runs

        return check_run(self, Progress())

    def compute_measures(self, progress: Progress) -> None:
        """Compute all the cached properties now, so that the window can read them without waiting."""
        self.per_class = self.measure_classes(progress)
        for name in _SLOW_PROPERTIES:
            progress.check()
            getattr(self, name)

    def rescored(self, scoring: Scoring | str, progress: Progress | None = None) -> Run:
        """The same predictions and model, judged by another score. Nothing is trained again."""
        scoring = Scoring.of(scoring)
        if not scoring.predicts_like(self.scoring):
            raise OptionError("Another threshold gives other predictions: make a new run")
        testbed, (scoring_model, measuring) = (
            self.testbed.with_scoring(scoring),
            (progress or Progress()).split(2),
        )
        run = Run(self.learner, testbed, self.predictions, self.seconds, self.test_notes)
        run.trained = self.trained
        if self.protocol.holds_out:
            run.on_training_data = testbed.on_training_data(
                self.learner, self.trained, testbed.rows, scoring_model
            )
        run.compute_measures(measuring)
        return run


def _origin_of_threshold(scoring: Scoring) -> str:
    if not scoring.chooses_threshold:
        return "If that threshold was picked by looking at this test, the score is a little too good."
    aim = "best F1" if scoring.threshold == BEST_F1 else "least cost"
    return f"Each training set chose its own threshold, for the {aim} in {THRESHOLD_FOLDS} folds of its rows."


def cross_validate(
    learner: Learner,
    data: Dataset,
    folds: int = 10,
    seed: int = 1,
    *,
    repeats: int = 1,
    group: str | None = None,
    time: str | None = None,
    recipe: Recipe | None = None,
    costs: Costs | None = None,
    scoring: Scoring | str = "",
    progress: Progress | None = None,
) -> Run:
    """Cross-validation on Weka's folds, or by the column `group`, or forward in the column `time`.

    The model of all rows is trained only if it is used.
    """
    preparing, testing = (progress or Progress()).split([1, 19])
    protocol = choose_folds(folds, repeats, seed, group, time)
    testbed = Testbed(data, protocol, recipe, costs, preparing, scoring=Scoring.of(scoring))
    return hold_out(learner, testbed, testing)


def evaluate(
    learner: Learner,
    data: Dataset,
    protocol: Protocol | None = None,
    recipe: Recipe | None = None,
    costs: Costs | None = None,
    progress: Progress | None = None,
    test_data: Dataset | None = None,
    scoring: Scoring | str = "",
) -> Run:
    """A run in which all slow work is done: the model, the headline, the notes and every measure.

    `test_data` stands for the file of a SuppliedTest, which is then not read.
    """
    preparing, testing = (progress or Progress()).split([1, 19])
    default = CrossValidation() if test_data is None else SuppliedTest()
    testbed = Testbed(data, protocol or default, recipe, costs, preparing, test_data, Scoring.of(scoring))
    return complete_run(learner, testbed, testing)


def hold_out(learner: Learner, testbed: Testbed, progress: Progress) -> Run:
    """Train and test on each split, without training the model of all rows."""
    stopwatch = Stopwatch()
    splits = _splits_to_test(learner, testbed, progress)
    tasks = zip(splits, progress.split(len(splits)), strict=True)
    outcomes = parallel_map(lambda task: testbed.train_and_test(learner, *task), tasks)
    progress.report(1)
    return Run(learner, testbed, testbed.pool(splits, outcomes, progress), stopwatch.seconds)


def complete_run(learner: Learner, testbed: Testbed, progress: Progress) -> Run:
    """`evaluate` on a testbed, which several learners may share."""
    testing, measuring = progress.split([49, 1])
    run = fitted_run(learner, testbed, testing, noting=True)
    run.compute_measures(measuring)
    progress.report(1)
    return run


def fitted_run(learner: Learner, testbed: Testbed, progress: Progress, noting: bool = False) -> Run:
    """Train and test on each split. In parallel, train the model of all rows and score it on those rows."""
    stopwatch = Stopwatch()
    splits = _splits_to_test(learner, testbed, progress)
    fitting, scoring, *testing = progress.split([1, 0.3, *[1] * len(splits)])
    fitting.is_watched = noting

    def train_and_test(
        split: TrainTestSplit, part: Progress, trained: Trained | None = None
    ) -> SplitResult | None:
        if progress.is_finishing and trained is None and split is not splits[0]:
            return None  # its search would have no time, and so tell nothing
        return testbed.train_and_test(learner, split, part, trained, noting)

    def full_fit() -> tuple[Trained, Summary | None]:
        trained = testbed.train(learner, testbed.rows, fitting)
        if not testbed.protocol.holds_out:
            return trained, None
        return trained, testbed.on_training_data(learner, trained, testbed.rows, scoring)

    if splits[0].training is None or testbed.tests_one_model(learner):
        trained, on_training_data = full_fit()  # it is the model that is tested, and has every core to itself
        outcomes = [train_and_test(split, part, trained) for split, part in zip(splits, testing, strict=True)]
    else:
        tasks: list[Callable[[], Any]] = [full_fit]
        tasks += [functools.partial(train_and_test, *task) for task in zip(splits, testing, strict=True)]
        (trained, on_training_data), *outcomes = parallel_map(operator.call, tasks)
    results = [*filter(None, itertools.takewhile(bool, outcomes))]
    notes = [*dict.fromkeys(note for result in results for note in result.notes)]
    if is_cut_short := len(results) < len(splits):
        results = results[: len(splits) // testbed.protocol.repetitions]
        notes.append(f"It was stopped early, so the score comes from only {counted(len(results), 'fold')}.")
    if record := trained.model.innermost.search_record:
        repeating = learner.repeating([record, *(result.search_record for result in results)])
        notes.append(f"To repeat this run exactly, use {repeating}")
    predictions = testbed.pool(splits[: len(results)], results, progress, repeats=int(is_cut_short))
    run = Run(learner, testbed, predictions, stopwatch.seconds, tuple(notes))
    run.trained = trained
    if on_training_data:
        run.on_training_data = on_training_data
    progress.report(1)
    return run


def _splits_to_test(learner: Learner, testbed: Testbed, progress: Progress) -> list[TrainTestSplit]:
    if not isinstance(learner, Learner):
        LEARNERS.member(learner)  # raises an error that says where to use this scheme
    splits = testbed.splits(learner, progress)
    if not any(len(split.test) for split in splits):
        raise UnsuitableData(
            "Every test row was seen while the model was drawn, so none can judge it: supply a test file"
        )
    return splits
