"""AdaBoost: train members in turn, each with more weight on the rows that the last one got wrong."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from explorer.core.arrays import Bools, Floats
from explorer.core.entropy import EPSILON
from explorer.core.parameters import parameter, seed_parameter
from explorer.core.progress import Progress
from explorer.core.random import Generator, generator
from explorer.data.dataset import Dataset
from explorer.learners.base import UNCLASSIFIED, Learner, Model
from explorer.learners.ensembles.ada_boost_model import (
    AdaBoostModel,
    reweighted,
    weight_factor,
    weighted_error,
)
from explorer.learners.ensembles.base import (
    base_learner_parameter,
    members_parameter,
    reseeded,
)
from explorer.learners.ensembles.bootstrap import Sampler, sample_of, sum_in_order
from explorer.learners.rules.zero_r import ZeroR
from explorer.learners.trees.stump import DecisionStump

_MAX_SAMPLES = 10
"""If a member makes no errors, its round draws a new sample, up to this many times."""


class Round(NamedTuple):
    member: Model
    error: float
    wrong: Bools


@dataclass(frozen=True)
class AdaBoostM1(Learner):
    """Freund and Schapire (1996), "Experiments with a new boosting algorithm"; for SAMME, Zhu, Zou, Rosset
    and Hastie (2009), "Multi-class AdaBoost".
    """

    title = "Boosting"
    summary = "Trains weak models in turn, each on the mistakes of those before, and lets them vote."
    harmless_options: ClassVar = {"-resume": 0}

    iterations: int = members_parameter(10, "Rounds", "The most members to train. Boosting may stop sooner.")
    base: Learner = base_learner_parameter(DecisionStump())
    samme: bool = parameter(
        False,
        "useSAMME",
        "-samme",
        "Many classes (SAMME)",
        "Ask a member only to beat guessing, not to be right half the time, so that stumps can be boosted.",
        main=True,
    )
    resample: bool = parameter(
        False,
        "useResampling",
        "-Q",
        "Resample",
        "Train each member on a sample drawn by the weights, not on the weighted rows.",
    )
    weight_threshold: int = parameter(
        100,
        "weightThreshold",
        "-P",
        "Weight to train on (%)",
        "Train only on the heaviest rows, which make up this percentage of the weight.",
        low=1,
        high=100,
        slider=(50, 100),
    )
    seed: int = seed_parameter()

    @property
    def resamples(self) -> bool:
        return self.resample or self.base.resampled_when_boosted

    def refusal(self, data: Dataset) -> str | None:
        return super().refusal(data) or self.base.refusal(data)

    def learn(self, data: Dataset, progress: Progress) -> Model:
        if len(data.attributes) == 1:  # only the class
            return ZeroR().learn(data, progress)
        random, wrong_classes = generator(self.seed), self._wrong_classes(data)
        weights = data.weights / (sum_in_order(data.weights) if self.resamples else 1.0)
        members: list[Model] = []
        errors, vote_weights, final_error = [], [], None
        for part in progress.split(self.iterations):
            result = self._train(data, weights, random, part)
            # Stop if the member is perfect, or no better than guessing.
            if result.error < EPSILON or wrong_classes / (wrong_classes + 1) - result.error < EPSILON:
                final_error = result.error
                if not members:
                    members, errors, vote_weights = [result.member], [result.error], [1.0]
                break
            members.append(result.member)
            errors.append(result.error)
            factor = weight_factor(result.error, wrong_classes)
            vote_weights.append(math.log(factor))
            weights = reweighted(weights, result.wrong, factor)
            part.report(1)
        return AdaBoostModel(
            data.schema,
            tuple(members),
            self.samme,
            wrong_classes,
            np.array(errors),
            np.array(vote_weights),
            final_error,
        )

    def _wrong_classes(self, data: Dataset) -> int:
        """How many wrong classes a guess could pick. AdaBoost.M1 always counts one."""
        return max(int(np.count_nonzero(data.class_weights())) - 1, 1) if self.samme else 1

    def _train(self, data: Dataset, weights: Floats, random: Generator, progress: Progress) -> Round:
        rows = _heaviest(data.with_weights(weights), self.weight_threshold)
        if not self.resamples:
            return _fit_and_test(reseeded(self.base, random), rows, data, weights, progress)
        sampler = Sampler.of(rows.weights)
        for _ in range(_MAX_SAMPLES):
            sample = sample_of(rows, sampler.draw(random, len(rows)), self.base.weights_equal_repeats)
            result = _fit_and_test(self.base, sample, data, weights, progress)
            if result.error >= EPSILON:
                break
        return result


def _fit_and_test(
    learner: Learner, rows: Dataset, data: Dataset, weights: Floats, progress: Progress
) -> Round:
    training, testing = progress.split([4, 1])
    member = learner.fit(rows, training)
    votes = member.votes(data, testing)
    wrong = votes != data.classes
    # As in Weka, an unclassified row gains weight but does not count as an error.
    return Round(member, weighted_error(weights, wrong & (votes != UNCLASSIFIED)), wrong)


def _heaviest(data: Dataset, percentage: int) -> Dataset:
    """The heaviest rows that together pass this percentage of the weight, and any that tie with them."""
    if percentage == 100:
        return data
    order = np.argsort(data.weights, kind="stable")[::-1]
    weights = data.weights[order]
    last = np.searchsorted(weights.cumsum(), sum_in_order(data.weights) * (percentage / 100), side="right")
    return data.take(order[weights >= weights[min(int(last), len(data) - 1)]])
