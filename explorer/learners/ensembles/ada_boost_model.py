"""The model that AdaBoost makes, and its formulas for the weights of rows."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from explorer.core.arrays import Bools, Floats, Ints
from explorer.core.entropy import EPSILON
from explorer.core.progress import Progress
from explorer.core.stored import require, require_shape
from explorer.core.text.number_format import cents, fixed, percent
from explorer.data.dataset import Dataset
from explorer.learners.base import UNCLASSIFIED, Model, Stage, most_probable
from explorer.learners.ensembles.base import EnsembleModel
from explorer.learners.ensembles.bootstrap import sum_in_order
from explorer.learners.sections import Cell, Chart, Explanation, Section, Series, Table


def weight_factor(error: float, wrong_classes: int) -> float:
    """What the weights of misclassified rows are multiplied by. Its logarithm is the member's vote."""
    return (1 - error) / error * wrong_classes


def reweighted(weights: Floats, wrong: Bools, factor: float) -> Floats:
    """Multiply the weights of the misclassified rows by `factor`, then restore the total weight."""
    raised = weights * np.where(wrong, factor, 1.0)
    return raised * sum_in_order(weights) / sum_in_order(raised)


def weighted_error(weights: Floats, wrong: Bools) -> float:
    return sum_in_order(weights * wrong) / sum_in_order(weights)


@dataclass(frozen=True, eq=False)
class AdaBoostModel(EnsembleModel, tag="AdaBoostModel"):
    samme: bool
    wrong_classes: int
    """The number of classes less one for SAMME, and 1 for AdaBoost.M1."""
    errors: Floats
    """Each member's weighted error, in its own round."""
    vote_weights: Floats
    final_error: float | None
    """The error of the round that ended boosting early, if one did."""

    member_noun = "round"
    stored_names = {"wrong_classes": "rivals", "final_error": "failure"}

    def combine(self, data: Dataset, progress: Progress, testing: bool) -> Floats:
        if len(self.models) == 1:
            only = self.models[0]
            return only.test_distribution(data, progress) if testing else only.distribution(data, progress)

        *_, scores = self._running_scores(data, progress, testing)
        exponentials = np.exp(scores - scores.max(axis=1, keepdims=True))
        return exponentials / exponentials.sum(axis=1, keepdims=True)

    def _votes(self, data: Dataset, progress: Progress, testing: bool = False) -> Iterator[Ints]:
        """Each member's predicted classes."""

        def vote(index: int, part: Progress) -> Ints:
            member = self.models[index]
            return (
                member.decide(member.test_distribution(data, part)) if testing else member.votes(data, part)
            )

        return self.each_member(vote, len(data), progress)

    def _running_scores(self, data: Dataset, progress: Progress, testing: bool = False) -> Iterator[Floats]:
        """After each round, the total vote weight for each row and class."""
        scores = np.zeros((len(data), self.schema.class_count))
        for weight, votes in zip(self.vote_weights, self._votes(data, progress, testing), strict=True):
            voted = np.flatnonzero(votes != UNCLASSIFIED)
            scores[voted, votes[voted]] += weight
            yield scores

    def decide(self, distribution: Floats) -> Ints:
        return self.models[0].decide(distribution) if len(self.models) == 1 else most_probable(distribution)

    @property
    def decision_costs(self) -> Floats | None:
        """With several members, each has already used any costs in its own vote."""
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

    def notes(self, data: Dataset) -> list[str]:
        notes = super().notes(data)
        if self.final_error is None:
            return notes
        first = self.final_error == self.errors[0]
        stop = f"Boosting stopped in round {1 if first else len(self.models) + 1}"
        if self.final_error < EPSILON:
            advice = ": a weaker base learner would leave it something to mend" if first else ""
            return [*notes, f"{stop}, whose member made no errors{advice}."]
        many_classes = not self.samme and np.count_nonzero(data.class_weights()) > 2
        advice = ": with many classes, turn on SAMME (-samme)" if many_classes else ""
        return [*notes, f"{stop}, whose member had a weighted error of {percent(self.final_error)}{advice}."]

    def working(self, data: Dataset, progress: Progress) -> list[Section]:
        data = data.with_known_class()
        ensemble_errors = [
            weighted_error(data.weights, most_probable(scores) != data.classes)
            for scores in self._running_scores(data, progress)
        ]
        rounds, plus = np.arange(1.0, len(self.models) + 1), " + ln(classes − 1)" * self.samme
        own = Series("The round's member, on its weighted rows", rounds, 100 * self.errors, "dashed")
        percentages = 100 * np.array(ensemble_errors)
        so_far = Series("All members so far, on the training rows", rounds, percentages, "line and points")
        rule = f"A member with weighted error e gets the vote ln((1 − e) / e){plus}."
        rows = zip(
            range(1, len(rounds) + 1),
            self.errors.tolist(),
            self.vote_weights.tolist(),
            ensemble_errors,
            strict=True,
        )
        votes_by_round = (Series("Vote weight", rounds, self.vote_weights, "bars"),)
        columns = ("Round", "Weighted error", "Vote weight", "Training error so far")
        return [
            Chart("Error by round", "Round", "Error (%)", (own, so_far), of_stages=True),
            Chart("Vote weight by round", "Round", "Vote weight", votes_by_round, rule, of_stages=True),
            Table("Rounds", columns, tuple(rows), bars=2),
        ]

    def explain(self, row: Dataset, progress: Progress) -> Explanation | None:
        if len(self.models) == 1:
            return self.models[0].explain(row, progress)
        labels, votes = self.schema.class_attribute.labels, np.concatenate(list(self._votes(row, progress)))
        totals = np.bincount(votes + 1, self.vote_weights, len(labels) + 1)[1:]
        probabilities = self.distribution(row, progress)[0]
        by_round: list[tuple[Cell, ...]] = [
            (number, (*labels, "nothing")[vote], weight)
            for number, (vote, weight) in enumerate(zip(votes, self.vote_weights.tolist(), strict=True), 1)
        ]
        classes = tuple(zip(labels, totals.tolist(), probabilities.tolist(), strict=True))
        caption = "A class's probability is in proportion to e to the power of its total."
        columns, winner = ("Class", "Total", "Probability"), int(probabilities.argmax())
        total_votes = Table("Total votes", columns, classes, caption, marked=(winner,), bars=1)
        each_vote = Table("Each round's vote", ("Round", "Votes for", "Vote weight"), tuple(by_round), bars=2)
        return Explanation((total_votes, each_vote))

    def stage(self, index: int, data: Dataset, progress: Progress) -> Stage:
        """The rows' weights are not stored, so they are worked out again from the members' mistakes."""
        newest, used = self.models[index], data.with_known_class()
        weights = np.array(used.weights)
        for error, votes in zip(self.errors[:index], self._first(index)._votes(used, progress), strict=True):
            weights = reweighted(weights, votes != used.classes, weight_factor(error, self.wrong_classes))
        caption = (
            f"Round {index + 1} of {len(self.models)}: weighted error {percent(self.errors[index])}, "
            f"vote weight {fixed(self.vote_weights[index], 2)}."
        )
        of_all_rows = np.zeros(len(data))
        of_all_rows[data.classes >= 0] = weights
        return Stage(self._first(index + 1), caption, newest, of_all_rows)

    def _first(self, count: int) -> AdaBoostModel:
        kept = {name: getattr(self, name)[:count] for name in ("models", "errors", "vote_weights")}
        return dataclasses.replace(
            self, final_error=self.final_error if count == len(self.models) else None, **kept
        )

    def validate(self) -> None:
        super().validate()
        require(self.schema.class_attribute.is_nominal, "AdaBoostM1's class is not nominal")
        require_shape(self.errors, (len(self.models),), "the members' errors")
        require_shape(self.vote_weights, (len(self.models),), "the members' votes")
