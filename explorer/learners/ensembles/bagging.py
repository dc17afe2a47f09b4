"""Bagging: train each member on its own sample of the rows, and average their predictions."""

from __future__ import annotations

import dataclasses
import math
from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from explorer.core.arrays import Floats, Ints
from explorer.core.parameters import parameter, seed_parameter
from explorer.core.progress import Progress
from explorer.core.random import generator
from explorer.core.system.threads import parallel_map
from explorer.core.text.number_format import counted, percent
from explorer.data.dataset import Dataset
from explorer.data.value_format import difference_text
from explorer.learners.base import Learner, Model, Stage
from explorer.learners.ensembles.base import (
    EnsembleModel,
    base_learner_parameter,
    members_parameter,
    reseeded,
)
from explorer.learners.ensembles.bootstrap import Sampler, sample_of, times_drawn
from explorer.learners.sections import Cell, Chart, Explanation, Note, Section, Series, Table
from explorer.learners.trees.j48 import J48
from explorer.learners.wrappers.least_cost import cost_sections

_BAGS_MIX_ROWS = (
    "Bags are drawn row by row, whatever the group or time, so the out-of-bag error may be too low."
)


class Bags:
    """Each member's bootstrap sample. It can be drawn again from the seed, so a model need not keep it."""

    def __init__(self, learner: BaggedLearner, data: Dataset) -> None:
        self._seed, self._rows = learner.seed, len(data)
        self._size = max(int(len(data) * (learner.bag_percent / 100)), 1)
        self._sampler, self._has_class = Sampler.of(data.weights), ~np.isnan(data.target)
        self._row_with_class = None if self._has_class.all() else np.argmax(data.weights * self._has_class)

    def draws(self, member: int) -> Ints:
        draws = self._sampler.draw(generator(self._seed + member), self._size)
        if self._row_with_class is not None and not self._has_class[draws].any():
            draws[0] = self._row_with_class  # or the member would have nothing to learn from
        return draws

    def counts(self, member: int) -> Floats:
        return times_drawn(self.draws(member), self._rows) * self._has_class

    def left_out(self, member: int) -> Ints:
        return np.flatnonzero((self.counts(member) == 0) & self._has_class).astype(np.int32)


@dataclass(frozen=True, eq=False)
class BaggingModel(EnsembleModel, tag="BaggingModel"):
    learner: BaggedLearner
    out_of_bag_error: float | None = None
    """None if the learner did not ask for it, or if every row is in every sample."""

    def combine(self, data: Dataset, progress: Progress, testing: bool) -> Floats:
        def predict(index: int, part: Progress) -> Floats:
            member = self.models[index]
            return member.test_distribution(data, part) if testing else member.distribution(data, part)

        average = Average(data)
        for predictions in self.each_member(predict, len(data), progress):
            average.add(slice(None), predictions)
        return average.result()

    @property
    def decision_costs(self) -> Floats | None:
        """The ensemble decides with the same costs as its members."""
        return self.models[0].decision_costs

    def with_out_of_bag_error(self, data: Dataset, progress: Progress) -> BaggingModel:
        *_, average = self._out_of_bag_averages(data, progress)
        error = average.error(self)
        return dataclasses.replace(self, out_of_bag_error=None if math.isnan(error) else error)

    def _out_of_bag_averages(self, data: Dataset, progress: Progress) -> Iterator[Average]:
        """The average of the first 1, 2, … members. Each row is predicted only by those that never saw it."""
        bags, average = Bags(self.learner, data), Average(data)

        def predict(index: int, part: Progress) -> tuple[Ints, Floats]:
            unseen = bags.left_out(index)
            return unseen, self.models[index].distribution(data.take(unseen), part)

        for unseen, predictions in self.each_member(predict, len(data), progress):
            progress.check()
            average.add(unseen, predictions)
            yield average

    def __str__(self) -> str:
        lines = [f"Bagging with {len(self.models)} iterations and base learner", self.learner.member().spec]
        if self.learner.print_members:
            lines += ["All the base classifiers:", *(str(member).rstrip() for member in self.models)]
        if self.out_of_bag_error is not None:
            lines.append(f"Out-of-bag {': '.join(self._error_words(self.out_of_bag_error))}")
        return "\n\n".join(lines)

    def _error_words(self, error: float) -> tuple[str, str]:
        if self.schema.class_attribute.is_numeric:
            return "root mean squared error", difference_text(self.schema.class_attribute, error)
        return "error", percent(error, 2)

    def notes(self, data: Dataset) -> list[str]:
        is_flattered = data.fold_keys is not None and self.out_of_bag_error is not None
        return [*super().notes(data), *([_BAGS_MIX_ROWS] if is_flattered else [])]

    def working(self, data: Dataset, progress: Progress) -> list[Section]:
        errors = np.array([average.error(self) for average in self._out_of_bag_averages(data, progress)])
        if math.isnan(errors[-1]):
            return [Note("Every row is in every bag, so none is left to estimate the error.")]
        numeric, noun = self.schema.class_attribute.is_numeric, self.member_noun
        counts = np.arange(1.0, len(errors) + 1)
        return [
            Chart(
                f"Out-of-bag error against the number of {noun}s",
                f"{noun.capitalize()}s",
                "Root mean squared error" if numeric else "Error (%)",
                (Series("Out-of-bag error", counts, errors if numeric else 100 * errors),),
                caption=f"Each row is predicted only by the {noun}s whose sample left it out. "
                f"With {counted(len(errors), noun)}, the {' is '.join(self._error_words(errors[-1]))}.",
                of_stages=True,
            ),
            *([Note(_BAGS_MIX_ROWS)] if data.fold_keys else []),
        ]

    def explain(self, row: Dataset, progress: Progress) -> Explanation:
        target, noun = self.schema.class_attribute, self.member_noun
        rows: list[tuple[Cell, ...]] = [
            (f"{noun.capitalize()} {number}", *member.distribution(row, progress)[0].tolist())
            for number, member in enumerate(self.models, 1)
        ]
        average = ("Average", *self.distribution(row, progress)[0].tolist())
        columns = ("", *(target.labels or (target.name,)))
        table = Table(f"What each {noun} predicts", columns, (average, *rows), marked=(0,))
        return Explanation((*cost_sections(self, row, progress), table))

    def stage(self, index: int, data: Dataset, progress: Progress) -> Stage:
        newest, counts = self.models[index], Bags(self.learner, data).counts(index)
        caption = (
            f"{self.member_noun.capitalize()} {index + 1} of {len(self.models)} "
            f"saw {np.count_nonzero(counts):,} of the {counted(len(data), 'row')}."
        )
        so_far = dataclasses.replace(self, models=self.models[: index + 1], out_of_bag_error=None)
        return Stage(so_far, caption, newest, counts)


class Average:
    """The running average of members' predictions. A member with no prediction for a row is not counted."""

    def __init__(self, data: Dataset) -> None:
        self._data, self._numeric = data, data.schema.class_attribute.is_numeric
        self.sums = np.zeros((len(data), data.schema.class_count))
        self.counts = np.zeros((len(data), 1))

    def add(self, positions: Ints | slice, predictions: Floats) -> None:
        if self._numeric:
            known = ~np.isnan(predictions)
            self.counts[positions] += known
            predictions = np.where(known, predictions, 0)
        self.sums[positions] += predictions

    def result(self) -> Floats:
        totals = self.counts if self._numeric else self.sums.sum(axis=1, keepdims=True)
        nothing = np.full_like(self.sums, np.nan if self._numeric else 0)
        return np.divide(self.sums, totals, out=nothing, where=totals > 0)

    def error(self, ensemble: Model) -> float:
        """The error rate, or root mean squared error, on the rows that have a prediction; NaN if none has."""
        if self._numeric:
            losses = (self.result()[:, 0] - self._data.target) ** 2
            weights = self._data.weights * ~np.isnan(losses)
        else:
            predicted = ensemble.decide(self.result())
            losses, weights = predicted != self._data.classes, self._data.weights * (predicted >= 0)
        if not weights.any():
            return math.nan
        mean = float((weights * losses).sum(where=weights > 0) / weights.sum())
        return math.sqrt(mean) if self._numeric else mean


@dataclass(frozen=True)
class BaggedLearner(Learner):
    """Breiman (1996), "Bagging predictors", Machine Learning 24. A subclass says what is bagged."""

    predicts_numbers = True
    harmless_options: ClassVar = {
        "-store-out-of-bag-predictions": 0,
        "-output-out-of-bag-complexity-statistics": 0,
    }
    model_class: ClassVar[type[BaggingModel]] = BaggingModel

    iterations: int = members_parameter(10, "Members", "How many samples are drawn, each for one member.")
    bag_percent: int = parameter(
        100,
        "bagSizePercent",
        "-P",
        "Sample size (%)",
        "The size of each member's sample, as a percentage of the training rows.",
        low=1,
        high=100,
        slider=(1, 100),
    )
    out_of_bag: bool = parameter(
        False,
        "calcOutOfBag",
        "-O",
        "Report out-of-bag error",
        "Test each row on the members whose sample left it out, and print the error with the model.",
    )
    print_members: bool = parameter(
        False, "printClassifiers", "-print", "Print the members", "Print every member with the model."
    )
    seed: int = seed_parameter()

    @abstractmethod
    def member(self) -> Learner:
        """The base learner. Each member gets its own seed."""

    def repeats_as_weights(self) -> bool:
        """Whether a row drawn three times reaches a member as one row of weight 3."""
        return self.member().weights_equal_repeats

    def training_rows(self, data: Dataset) -> Dataset:
        """Rows with no class are drawn too, as in Weka, and each member then drops them."""
        return data

    def refusal(self, data: Dataset) -> str | None:
        return super().refusal(data) or self.member().refusal(data)

    def learn(self, data: Dataset, progress: Progress) -> Model:
        random, base, bags = generator(self.seed), self.member(), Bags(self, data)
        learners = [reseeded(base, random) for _ in range(self.iterations)]
        training, testing = progress.split([1, 0.1 * self.out_of_bag])
        parts, as_weights = training.split(self.iterations), self.repeats_as_weights()

        def train(index: int) -> Model:
            return learners[index].fit(sample_of(data, bags.draws(index), as_weights), parts[index])

        model = self.model_class(data.schema, tuple(parallel_map(train, range(self.iterations))), self)
        return model.with_out_of_bag_error(data, testing) if self.out_of_bag else model


@dataclass(frozen=True)
class Bagging(BaggedLearner):
    title = "Bagging"
    summary = "Averages many models, each trained on a random sample of the rows."

    base: Learner = base_learner_parameter(J48())
    copies_as_weights: bool = parameter(
        False,
        "representCopiesUsingWeights",
        "-represent-copies-using-weights",
        "Hold repeats as weights",
        "Give a member a row that was drawn three times as one row of weight 3, which is faster.",
    )

    def member(self) -> Learner:
        return self.base

    def repeats_as_weights(self) -> bool:
        return self.copies_as_weights or super().repeats_as_weights()
