"""The model that AdaBoost makes, and the reweighting of rows that its stages repeat."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from explorer.core.arrays import Bools, Floats, Ints
from explorer.core.entropy import EPSILON
from explorer.core.jit.decorator import kernel
from explorer.core.progress import Progress
from explorer.core.stored import require, require_shape
from explorer.core.text.number_format import cents, fixed, percent
from explorer.data.dataset import Dataset
from explorer.learners.base import UNCLASSIFIED, Model, Size, Stage, Stages, most_probable
from explorer.learners.ensembles.base import (
    EnsembleModel,
)
from explorer.learners.sections import Cell, Chart, Explanation, Section, Series, Table


def boost(error: float, rivals: int) -> float:
    """What the weights of misclassified rows are multiplied by. Its logarithm is the member's vote."""
    return (1 - error) / error * rivals


@kernel
def reweighted(weights: Floats, wrong: Bools, factor: float) -> Floats:
    """With the same total as before."""
    result, before, after = np.empty(len(weights)), 0.0, 0.0
    for row, weight in enumerate(weights):
        result[row] = weight * (factor if wrong[row] else 1.0)
        before, after = before + weight, after + result[row]
    for row in range(len(weights)):
        result[row] = result[row] * before / after
    return result


@kernel
def weight_share(weights: Floats, chosen: Bools) -> float:
    part = total = 0.0
    for row, weight in enumerate(weights):
        part, total = part + weight * chosen[row], total + weight
    return part / total


@dataclass(frozen=True, eq=False)
class AdaBoostModel(EnsembleModel, tag="AdaBoostModel"):
    samme: bool
    rivals: int
    """How many wrong classes a member had to beat."""
    errors: Floats
    """Each member's weighted error, in its own round."""
    vote_weights: Floats
    failure: float | None
    """The error of the round that ended boosting early, if one did."""

    def combine(self, data: Dataset, progress: Progress, testing: bool) -> Floats:
        if len(self.models) == 1:
            only = self.models[0]
            return only.test_distribution(data, progress) if testing else only.distribution(data, progress)

        def votes_of(index: int, part: Progress) -> Ints:
            member = self.models[index]
            differs = testing and type(member).test_distribution is not Model.test_distribution
            return (
                member.decide(member.test_distribution(data, part)) if differs else member.votes(data, part)
            )

        scores = np.zeros((len(data), self.schema.class_count))
        for weight, votes in zip(
            self.vote_weights, self.each_member(votes_of, len(data), progress), strict=True
        ):
            _add_votes(scores, votes, weight)
        return _softmax(scores)

    def decide(self, distribution: Floats) -> Ints:
        return self.models[0].decide(distribution) if len(self.models) == 1 else most_probable(distribution)

    @property
    def decision_costs(self) -> Floats | None:
        """Several members have already weighed any costs, each in its own vote."""
        return self.models[0].decision_costs if len(self.models) == 1 else None

    def labelled_by_cost(self, matrix: Floats) -> Model:
        if len(self.models) > 1:
            return self
        return dataclasses.replace(self, models=(self.models[0].labelled_by_cost(matrix),))

    def __str__(self) -> str:
        if len(self.models) == 1:
            return f"AdaBoostM1: No boosting possible, one classifier used!\n{self.models[0]}"
        pairs = zip(self.models, self.vote_weights, strict=True)
        members = [f"{str(member).rstrip()}\n\nWeight: {cents(weight)}" for member, weight in pairs]
        heading = "AdaBoostM1: Base classifiers and their weights:"
        return "\n\n".join([heading, *members, f"Number of performed Iterations: {len(members)}"])

    @property
    def size(self) -> Size:
        return Size(len(self.models), "round")

    def notes(self, data: Dataset) -> list[str]:
        notes = super().notes(data)
        if self.failure is None:
            return notes
        first = self.failure == self.errors[0]
        stop = f"Boosting stopped in round {1 if first else len(self.models) + 1}"
        if self.failure < EPSILON:
            advice = ": a weaker base learner would leave it something to mend" if first else ""
            return [*notes, f"{stop}, whose member made no errors{advice}."]
        many_classes = not self.samme and np.count_nonzero(data.class_weights()) > 2
        advice = ": with many classes, turn on SAMME (-samme)" if many_classes else ""
        return [*notes, f"{stop}, whose member had a weighted error of {percent(self.failure)}{advice}."]

    def working(self, data: Dataset, progress: Progress) -> list[Section]:
        data = data.with_known_class()
        scores, together = np.zeros((len(data), self.schema.class_count)), []
        for weight, votes in zip(self.vote_weights, self._votes(data, progress), strict=True):
            _add_votes(scores, votes, weight)
            together.append(weight_share(np.array(data.weights), most_probable(scores) != data.classes))
        rounds, plus = np.arange(1.0, len(self.models) + 1), " + ln(classes − 1)" * self.samme
        errors = (
            Series("The round's member, on its weighted rows", rounds, 100 * self.errors, "dashed"),
            Series(
                "All members so far, on the training rows",
                rounds,
                100 * np.array(together),
                "line and points",
            ),
        )
        rule = f"A member with weighted error e gets the vote ln((1 − e) / e){plus}."
        rows = zip(
            range(1, len(rounds) + 1), self.errors.tolist(), self.vote_weights.tolist(), together, strict=True
        )
        votes_by_round = (Series("Vote weight", rounds, self.vote_weights, "bars"),)
        return [
            Chart("Error by round", "Round", "Error (%)", errors, of_stages=True),
            Chart("Vote weight by round", "Round", "Vote weight", votes_by_round, rule, of_stages=True),
            Table(
                "Rounds",
                ("Round", "Weighted error", "Vote weight", "Training error so far"),
                tuple(rows),
                bars=2,
            ),
        ]

    def _votes(self, data: Dataset, progress: Progress) -> Iterator[Ints]:
        return self.each_member(lambda index, part: self.models[index].votes(data, part), len(data), progress)

    def explain(self, row: Dataset, progress: Progress) -> Explanation | None:
        if len(self.models) == 1:
            return self.models[0].explain(row, progress)
        labels, votes = self.schema.class_attribute.labels, np.concatenate(list(self._votes(row, progress)))
        totals, chances = (
            np.bincount(votes + 1, self.vote_weights, len(labels) + 1)[1:],
            self.distribution(row, progress)[0],
        )
        ballots: list[tuple[Cell, ...]] = [
            (number, (*labels, "nothing")[vote], weight)
            for number, (vote, weight) in enumerate(zip(votes, self.vote_weights.tolist(), strict=True), 1)
        ]
        classes = tuple(zip(labels, totals.tolist(), chances.tolist(), strict=True))
        caption = "A class's probability is in proportion to e to the power of its total."
        return Explanation(
            (
                Table(
                    "Total votes",
                    ("Class", "Total", "Probability"),
                    classes,
                    caption,
                    (int(chances.argmax()),),
                    1,
                ),
                Table("Each round's vote", ("Round", "Votes for", "Vote weight"), tuple(ballots), bars=2),
            )
        )

    @property
    def stages(self) -> Stages:
        return Stages("round", len(self.models), len(self.models) - 1)

    def stage(self, index: int, data: Dataset, progress: Progress) -> Stage:
        """Row weights are not kept, but follow again from the members' mistakes."""
        newest, used = self.models[index], data.with_known_class()
        weights = np.array(used.weights)
        for error, votes in zip(self.errors[:index], self._first(index)._votes(used, progress), strict=True):
            weights = reweighted(weights, votes != used.classes, boost(error, self.rivals))
        caption = (
            f"Round {index + 1} of {len(self.models)}: weighted error {percent(self.errors[index])}, "
            f"vote weight {fixed(self.vote_weights[index], 2)}."
        )
        of_all_rows = np.zeros(len(data))
        of_all_rows[data.classes >= 0] = weights
        return Stage(self._first(index + 1), caption, newest, of_all_rows)

    def _first(self, count: int) -> AdaBoostModel:
        kept = {name: getattr(self, name)[:count] for name in ("models", "errors", "vote_weights")}
        return dataclasses.replace(self, failure=self.failure if count == len(self.models) else None, **kept)

    def validate(self) -> None:
        super().validate()
        require(self.schema.class_attribute.is_nominal, "AdaBoostM1's class is not nominal")
        require_shape(self.errors, (len(self.models),), "the members' errors")
        require_shape(self.vote_weights, (len(self.models),), "the members' votes")


@kernel
def _add_votes(scores: Floats, votes: Ints, weight: float) -> None:
    for row, label in enumerate(votes):
        if label != UNCLASSIFIED:
            scores[row, label] += weight


@kernel
def _softmax(scores: Floats) -> Floats:
    for row in range(len(scores)):
        largest = total = 0.0
        for label in range(scores.shape[1]):
            largest = max(largest, scores[row, label])
        for label in range(scores.shape[1]):
            scores[row, label] = math.exp(scores[row, label] - largest)
            total += scores[row, label]
        for label in range(scores.shape[1]):
            scores[row, label] /= total
    return scores
