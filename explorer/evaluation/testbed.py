"""A testbed is the data, recipe, test, costs and score of a run. Its learners all get the same folds."""

from __future__ import annotations

import copy
import dataclasses
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple, cast

import numpy as np

from explorer.core.arrays import Floats, Ints
from explorer.core.errors import UnsuitableData
from explorer.core.progress import Progress
from explorer.core.stopwatch import Stopwatch
from explorer.core.system.threads import parallel_map
from explorer.core.text.number_format import counted
from explorer.data.costs import cost_matrix, least_cost
from explorer.data.dataset import Dataset
from explorer.evaluation.copies import column_hashes, has_copy_in
from explorer.evaluation.costs import Costs
from explorer.evaluation.measures import Measures, Summary
from explorer.evaluation.new_data.test_file import (
    naming_file,
    prepare_test_data,
    read_test_data,
    require_test_columns,
)
from explorer.evaluation.predictions import Predictions, as_values
from explorer.evaluation.protocols import (
    CrossValidation,
    Protocol,
    SuppliedTest,
    TrainingSet,
    TrainTestSplit,
    cross_validation_of,
)
from explorer.evaluation.scores.ranking import RankingMeasure, ranking_measure_for
from explorer.evaluation.scores.scoring import BEST_F1, Scoring
from explorer.evaluation.scores.threshold_choice import best_f1_threshold, least_cost_threshold
from explorer.filters.base import Chain, Transform
from explorer.filters.formula_columns import refuse_formulas_of_class
from explorer.filters.recipe import Recipe
from explorer.learners.base import Learner, Model, most_probable
from explorer.learners.rules.zero_r import ZeroR, prior
from explorer.learners.wrappers.least_cost import LeastCostModel
from explorer.learners.wrappers.pipeline_model import PipelineModel
from explorer.learners.wrappers.threshold import ThresholdModel

MOST_PROBABILITIES = 1 << 29
"""Test rows times classes: 4 GB."""
MOST_CLASSES = 5000
THRESHOLD_FOLDS = 5
"""The folds within a training set that choose its threshold."""


class Trained(NamedTuple):
    """A learner's model, with the learned steps that came before it and the rows that they gave it."""

    transform: Transform
    model: Model
    data: Dataset
    seconds: float


class SplitResult(NamedTuple):
    """The predictions for one test set."""

    distribution: Floats
    predicted: Floats
    prior: Floats
    notes: Sequence[str] = ()
    search_record: str = ""


class Testbed:
    __test__ = False  # not a test, whatever pytest makes of the name

    def __init__(
        self,
        data: Dataset,
        protocol: Protocol,
        recipe: Recipe | None = None,
        costs: Costs | None = None,
        progress: Progress | None = None,
        test_data: Dataset | None = None,
        scoring: Scoring | None = None,
    ) -> None:
        progress = progress or Progress()
        editing, reading, comparing = progress.split([4, 4, 1])
        self.data, self.protocol = data, protocol
        self.recipe, self.costs = recipe or Recipe(), costs or Costs()
        self.edited = self.recipe.edit(data, editing)
        self.rows = self.edited.data
        """The rows that training sets are drawn from: the data after the recipe's edits."""
        if reason := ZeroR().refusal(self.rows):
            raise UnsuitableData(reason)
        self.rows = protocol.with_fold_keys(self.rows, data, comparing)
        refuse_formulas_of_class(self.edited.transform, self.rows.schema)
        self.target = self.rows.schema.class_attribute
        self.test_data: Dataset | None = None
        self.notes = protocol.notes(self.rows, data)
        self.tested, self.actual = self.rows, self.rows.target
        """The rows that test sets are drawn from, and their true classes as `target` numbers them."""
        if isinstance(protocol, SuppliedTest):
            self.test_data = (
                read_test_data(protocol, data.schema, reading) if test_data is None else test_data
            )
            with naming_file(protocol.file):
                supplied = prepare_test_data(self.test_data, data.schema, self.edited)
            self.tested, self.target, self.actual, self.notes = supplied
            if protocol.no_copies:
                self._leave_out_copies(comparing)
        self.cost_matrix = self._cost_matrix() if self.costs else None
        self.scoring = scoring or Scoring()
        self.interest = self.scoring.class_of_interest(self.rows, self.costs)
        self._check_size()
        progress.report(1)

    @property
    def criterion(self) -> RankingMeasure:
        return ranking_measure_for(self.target, self.cost_matrix, self.scoring.score, self.interest)

    def within(self, rows: Dataset, protocol: Protocol) -> Testbed:
        """Another test, on some of `self.rows`, with the same learned steps, costs and score."""
        inner = Testbed(rows, protocol, self.edited.remaining, self.costs, scoring=self.scoring)
        inner.interest = self.interest  # another class may be the rarest in these rows
        return inner

    def with_scoring(self, scoring: Scoring) -> Testbed:
        other = copy.copy(self)
        other.scoring, other.interest = scoring, scoring.class_of_interest(self.rows, self.costs)
        return other

    def varied(
        self, progress: Progress, protocol: Protocol | None = None, recipe: Recipe | None = None
    ) -> Testbed:
        """The same data, judged in the same way, but with another test or another recipe."""
        protocol, recipe = protocol or self.protocol, recipe or self.recipe
        return Testbed(self.data, protocol, recipe, self.costs, progress, self.test_data, self.scoring)

    def measures(self, predictions: Predictions) -> Measures:
        return Measures(predictions, self.cost_matrix, self.scoring.score, self.interest)

    def held_out(self) -> Testbed:
        """This testbed, or cross-validation in its place if it tests on the training rows."""
        return self.within(self.rows, cross_validation_of(self.rows)) if self.tests_training_rows else self

    @cached_property
    def tests_training_rows(self) -> bool:
        """Whether the test is on the training set, even if that was supplied as a test file."""
        if self.test_data is None:
            return not self.protocol.holds_out
        schema = self.rows.schema
        inputs = schema.predictors or range(len(schema.attributes))  # with no predictors, text is the input
        return len(self.tested) == len(self.rows) and all(
            np.array_equal(column_hashes(self.tested, j), column_hashes(self.rows, j))
            for j in (schema.chosen_class, *inputs)
        )

    def splits(self, learner: Learner, progress: Progress) -> list[TrainTestSplit]:
        """The protocol's splits, without the test rows that were seen while the learner was made."""
        splits = self.protocol.splits(self.tested, progress)
        if (seen := self.seen(learner)) is None:
            return splits
        if self.tests_one_model(learner):
            positions = np.flatnonzero(seen).astype(np.int32)
            splits = [_also_training_on(positions, split) for split in splits]
        return [split._replace(test=split.test[~seen[split.test]]) for split in splits]

    def tests_one_model(self, learner: Learner) -> bool:
        """Whether every split tests the model of all the seen rows. Groups and times do not allow that."""
        return learner.learns_only_from_seen_rows and self.rows.fold_keys is None

    def _splits_of_training_rows(self, learner: Learner, progress: Progress) -> list[TrainTestSplit]:
        """For a test within the training rows. If the learner has only seen rows, these must count."""
        if learner.learns_only_from_seen_rows:
            return self.protocol.splits(self.tested, progress)
        return self.splits(learner, progress)

    def seen(self, learner: Learner) -> np.ndarray | None:
        """Which of the tested rows may not count as test rows, if any."""
        row_ids = learner.seen_row_ids
        if row_ids is None or not (self.test_data is None or self.tests_training_rows):
            return None
        return np.isin(self.rows.row_ids, row_ids)

    def train(self, learner: Learner, rows: Dataset, progress: Progress) -> Trained:
        stopwatch = Stopwatch()
        choosing, progress = progress.split([THRESHOLD_FOLDS * self.scoring.chooses_threshold, 1])
        transform: Transform = Chain()
        prepared = rows = learner.rows_to_learn_from(rows)
        if self.edited.remaining.steps:
            preparing, progress = progress.split([1, 9])
            transform, prepared = self.edited.remaining.fit(rows, preparing)
        aimed = learner.aimed_at(self.scoring.score, self.scoring.positive, self.costs.matrix)
        model = self.with_threshold(aimed.fit(prepared, progress), learner, rows, choosing)
        return Trained(transform, model, prepared, stopwatch.seconds)

    def with_threshold(self, model: Model, learner: Learner, rows: Dataset, progress: Progress) -> Model:
        """The model that the learner made from `rows`, with the threshold that the test asks for, if any."""
        if not self.scoring.threshold:
            return model
        assert self.interest
        if not self.scoring.chooses_threshold:
            return ThresholdModel(model.schema, model, self.interest.code, float(self.scoring.threshold))
        held_out = self._inner_predictions(learner, rows, progress)
        if self.scoring.threshold == BEST_F1:
            threshold = best_f1_threshold(held_out, self.interest.code)
        else:
            costs = cost_matrix(self.costs.matrix, held_out.target)
            threshold = least_cost_threshold(held_out, self.interest.code, costs)
        return ThresholdModel(model.schema, model, self.interest.code, threshold)

    def _inner_predictions(self, learner: Learner, rows: Dataset, progress: Progress) -> Predictions:
        """Cross-validate within training rows, so that no test row has a say in the threshold."""
        if len(rows) < 2:
            raise UnsuitableData("Choosing a threshold needs at least 2 training rows: give it as a number")
        inner = Testbed(rows, CrossValidation(min(THRESHOLD_FOLDS, len(rows))), self.edited.remaining)
        splits = inner._splits_of_training_rows(learner, progress)
        tasks = zip(splits, progress.split(len(splits)), strict=True)
        outcomes = parallel_map(lambda task: inner.train_and_test(learner, *task), tasks)
        return inner.pool(splits, outcomes, progress)

    def training_rows(self, split: TrainTestSplit) -> Dataset:
        return self.rows if split.training is None else self.rows.take(split.training())

    def train_and_test(
        self,
        learner: Learner,
        split: TrainTestSplit,
        progress: Progress,
        trained: Trained | None = None,
        noting: bool = False,
    ) -> SplitResult:
        """Train on one side, unless `trained` already was, and predict the other.

        If `noting`, the model is also asked for its notes on these test rows.
        """
        training, testing = progress.split([0 if trained else 3, 1])
        rows = learner.rows_to_learn_from(self.training_rows(split))
        if len(split.test) == 0:
            return SplitResult(np.empty((0, rows.schema.class_count)), np.empty(0), prior(rows))
        trained = trained or self.train(learner, rows, training)
        if self.test_data is not None:
            used = trained.transform.needs(trained.model.used_attributes)
            with naming_file(cast(SuppliedTest, self.protocol).file):
                require_test_columns(self.test_data, self.data.schema, self.edited, used)
        tests_every_row = split.training is None and len(split.test) == len(self.tested)
        test_rows = self.tested if tests_every_row else self.tested.take(split.test)
        if self.edited.remaining.steps:
            preparing, testing = testing.split([1, 9])
            test_rows = trained.transform.apply(test_rows, preparing)
        distribution = trained.model.test_distribution(test_rows, testing)
        notes = trained.model.test_notes(test_rows, distribution, Progress(progress)) if noting else []
        progress.report(1)
        decide = self.with_costs(trained.model).decide
        predicted = distribution[:, 0] if self.target.is_numeric else as_values(decide(distribution))
        return SplitResult(distribution, predicted, prior(rows), notes, trained.model.innermost.search_record)

    def pool(
        self,
        splits: Sequence[TrainTestSplit],
        outcomes: Sequence[SplitResult],
        progress: Progress,
        repeats: int = 0,
    ) -> Predictions:
        """`repeats` is given only if the splits are fewer than the protocol's."""
        positions = np.concatenate([split.test for split in splits])
        distribution = self._for_every_label(np.concatenate([outcome.distribution for outcome in outcomes]))
        progress.check()
        predicted = np.concatenate([outcome.predicted for outcome in outcomes])
        progress.check()
        return Predictions(
            self.target,
            self.tested.row_ids.take(positions),
            self.tested.weights.take(positions),
            self.actual.take(positions),
            distribution,
            predicted,
            np.array([len(split.test) for split in splits], np.int64),
            self._for_every_label(np.array([outcome.prior for outcome in outcomes])),
            repeats or self.protocol.repetitions,
        )

    def on_training_data(
        self, learner: Learner, trained: Trained, rows: Dataset, progress: Progress
    ) -> Summary:
        """How a model does on `rows`, which trained it."""
        testbed = self.within(learner.rows_to_learn_from(rows), TrainingSet())
        (split,) = testbed._splits_of_training_rows(learner, progress)
        outcome = testbed.train_and_test(learner, split, progress, trained)
        return testbed.measures(testbed.pool([split], [outcome], progress)).summary

    def model_for_new_data(self, trained: Trained) -> Model:
        """The model with its recipe and costs, so that it can predict the rows of a new file."""
        model = PipelineModel.of(self.data.schema, self.recipe, self.edited, trained.transform, trained.model)
        return self.for_user(model)

    def for_user(self, model: Model) -> Model:
        """The model as it is shown and saved: with the costs, and told in terms of a class that was named."""
        if self.interest and self.scoring.positive:
            model = model.with_class_of_interest(self.interest.code)
        return self.with_costs(model)

    def with_costs(self, model: Model) -> Model:
        """The model, made to predict the class of least expected cost if the test asks for that."""
        if not self.costs.least_cost:
            return model
        matrix = cost_matrix(self.costs.matrix, model.schema.class_attribute)
        return LeastCostModel(model.schema, model, matrix)

    def baseline(self, predictions: Predictions) -> Summary:
        """How the best constant prediction for each training set does on its test set.

        That is ZeroR's or, with costs, the class that costs least. Scores by class have their own.
        """
        priors, part = predictions.priors, predictions.part
        if self.target.is_numeric:
            constants = priors[:, 0]
        elif self.cost_matrix is None:
            constants = as_values(most_probable(priors))
        else:
            # From the true counts: the priors add 1 to each, which overrates a rare, costly class.
            known = self.rows.schema.class_count
            counts = self._training_class_weights(predictions)
            constants = as_values(least_cost(counts, self.cost_matrix[:known, :known]))
        guesses = dataclasses.replace(
            predictions, distribution=priors.take(part, axis=0), predicted=constants.take(part)
        )
        summary = self.measures(guesses).summary
        without_skill = self.measures(predictions).score_without_skill
        return summary if without_skill is None else summary._replace(score=without_skill)

    def _training_class_weights(self, predictions: Predictions) -> Floats:
        """Indexed [part, class]: the weight of all the rows, less those that the part held out."""
        if self.rows.fold_keys and self.rows.fold_keys.kind == "time":  # later rows do not train either
            splits = self.protocol.splits(self.rows, Progress())[: len(predictions.part_sizes)]
            return np.array([self.training_rows(split).class_weights() for split in splits])
        weights = np.tile(self.rows.class_weights(), (len(predictions.part_sizes), 1))
        if self.protocol.holds_out and self.test_data is None:
            known = ~np.isnan(predictions.actual)
            cells = predictions.part[known], predictions.actual[known].astype(np.intp)
            np.subtract.at(weights, cells, predictions.weights[known])
        return weights

    def _leave_out_copies(self, progress: Progress) -> None:
        is_copy = has_copy_in(self.rows, self.tested, progress)
        if is_copy.all():
            raise UnsuitableData("Every test row is a copy of a training row: choose another test")
        self.tested, self.actual = self.tested.take(~is_copy), self.actual[~is_copy]
        self.notes.append(
            f"The test leaves out {counted(is_copy.sum(), 'row')} that the training data has too."
        )

    def _for_every_label(self, table: Floats) -> Floats:
        """With probability 0 for each label that only the test data has."""
        lacking = len(self.target.labels) - table.shape[1]
        return np.pad(table, ((0, 0), (0, lacking))) if lacking > 0 else table

    def _cost_matrix(self) -> Floats:
        matrix = cost_matrix(self.costs.matrix, self.rows.schema.class_attribute)
        # A class that only the test data has is always mistaken, at the highest cost that there is.
        return np.pad(matrix, (0, len(self.target.labels) - len(matrix)), constant_values=matrix.max())

    def _check_size(self) -> None:
        classes, tests = len(self.target.labels), len(self.tested) * self.protocol.repetitions
        if classes > MOST_CLASSES:
            raise UnsuitableData(
                f"The class {self.target.name} has {classes:,} labels, and a test takes at most "
                f"{MOST_CLASSES:,}: if it is an ID, choose another class"
            )
        if tests * classes > MOST_PROBABILITIES:
            raise UnsuitableData(
                f"{tests:,} test rows of {classes:,} classes are more than the {MOST_PROBABILITIES:,} "
                "probabilities that a run can keep: use fewer rows or repeats"
            )


def _also_training_on(positions: Ints, split: TrainTestSplit) -> TrainTestSplit:
    if (training := split.training) is None:
        return split
    return split._replace(training=lambda: np.append(own := training(), np.setdiff1d(positions, own)))
