"""Auto: try many learners within a time limit, and blend the best."""

from __future__ import annotations

import functools
import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.errors import OptionError
from explorer.core.parameters import When, parameter, seed_parameter
from explorer.core.progress import Progress
from explorer.core.stopwatch import Stopwatch
from explorer.data.dataset import Dataset
from explorer.evaluation.auto.blend import weights_for_score
from explorer.evaluation.auto.leaderboard import Judge, Standing, leaderboard
from explorer.evaluation.auto.model import TOO_GOOD, AutoModel
from explorer.evaluation.auto.search import Search, Trial
from explorer.evaluation.costs import Costs
from explorer.evaluation.scores.ranking import ACCURACY, R_SQUARED, RMSE
from explorer.evaluation.scores.scoring import Scoring
from explorer.learners.base import Learner, Model
from explorer.learners.sections import Section

_BY_SQUARED_ERROR = (ACCURACY.measure, RMSE.measure, R_SQUARED.measure)
"""Accuracy jumps too much to choose weights by. Good probabilities give good accuracy."""
_SEARCHING = 0.97
"""The share of the time for searching. The rest is for blending."""
_TRIES = re.compile(r"(?:([0-9a-f]{6}):)?(\d{1,6})")


@dataclass(frozen=True)
class Auto(Learner):
    """Caruana, Niculescu-Mizil, Crew and Ksikes (2004), "Ensemble selection from libraries of models"."""

    title = "Auto (find the best model)"
    summary = "Tries many learners and settings within a time limit, and blends the best of them."
    predicts_numbers = True

    seconds: float = parameter(
        10.0, "timeLimit", "-time", "Time for each search (seconds)",
        "Each fold of a test has a search of its own. A search ends sooner if it has tried everything.",
        low=0, high=1e6, exclusive=True, slider=(1, 600), logarithmic=True, main=True,
    )  # fmt: skip
    score: str = parameter(
        "",
        "score",
        "-score",
        "Score",
        "What the search aims at, such as auc. By default, the test's own score.",
    )
    positive: str = parameter(
        "", "positive", "-positive", "Class of interest", "For scores such as F1.", role="label",
        applies=When(lambda o: o.score, "The test's class of interest is used"),
    )  # fmt: skip
    costs: str = parameter(
        "", "costMatrix", "-cost-matrix", "Costs", "For the score cost. By default, those of the test.",
        applies=When(lambda o: o.score, "The test's costs are used"),
    )  # fmt: skip
    tries: str = parameter(
        "", "tries", "-tries", "Repeat a search",
        "Try exactly so many candidates, however long they take. A run's output gives what to put here.",
    )  # fmt: skip
    seed: int = seed_parameter()

    def check_combination(self) -> None:
        Scoring(self.score)
        if not all(map(_TRIES.fullmatch, self._records)):
            raise OptionError("tries (-tries) must be a whole number, or be copied from a run's output")

    @property
    def _records(self) -> list[str]:
        return self.tries.replace(",", " ").split()

    @property
    def planned_seconds(self) -> float:
        return self.seconds

    def aimed_at(self, score: str, positive: str, costs: str) -> Auto:
        return self if self.score else self.replace(score=score, positive=positive, costs=costs)

    def repeating(self, records: Sequence[str]) -> Auto:
        return self.replace(tries=",".join(dict.fromkeys(records)))

    def training_rows(self, data: Dataset) -> Dataset:
        data = data.with_known_class()
        return data if data.weights.all() else data.take(data.weights > 0)

    def refusal(self, data: Dataset) -> str | None:
        if reason := super().refusal(data):
            return reason
        if np.isinf(data.target).any():
            return f"The class {data.schema.class_attribute.name} has infinite values: remove those rows"
        return Scoring(self.score, self.positive).refusal(data.schema.class_attribute, Costs(self.costs))

    def learn(self, data: Dataset, progress: Progress) -> Model:
        stopwatch, name = Stopwatch(), hashlib.sha256(data.row_ids.tobytes()).hexdigest()[:6]
        search, tries = Search(data, self.seed, Progress(progress)), self._tries_for(name)
        judge = Judge(search.held_out, Scoring(self.score, self.positive), Costs(self.costs))
        losses: list[float] = []

        def try_next(part: Progress) -> None:
            search.try_next(part)
            losses.extend(judge.loss(trial.predictions) for trial in search.trials[len(losses) :])
            progress.show(functools.partial(_so_far, [*search.trials], [*losses], search.weights(), judge))
            progress.report(search.tries / tries if tries else min(stopwatch.seconds / self.seconds, 0.99))

        try_next(Progress(progress))  # ZeroR, so that there is always a model
        with progress.limited(1e6 if tries else _SEARCHING * self.seconds - stopwatch.seconds) as limited:
            while not search.is_finished and search.tries != tries:
                limited.check()
                try_next(limited)
        return _blend(data, search, losses, judge, f"{name}:{search.tries}")

    def _tries_for(self, name: str) -> int | None:
        """`name` stands for the training rows, since each fold's search gets its own number of tries."""
        counts = {found[1]: max(int(found[2]), 1) for found in map(_TRIES.fullmatch, self._records) if found}
        return counts.get(name, next(iter(counts.values()), None))


def _ranked(
    trials: Sequence[Trial], losses: list[float], weights: Floats, judge: Judge
) -> dict[int, Standing]:
    def title(trial: Trial) -> str:
        rows = trial.candidate.most_rows
        return trial.candidate.learner.spec + (f", on {rows:,} rows" if trial.is_sampled else "")

    order = np.argsort(losses, kind="stable").tolist()
    return {n: Standing(title(trials[n]), judge.text(losses[n]), float(weights[n])) for n in order}


def _so_far(trials: list[Trial], losses: list[float], weights: Floats, judge: Judge) -> list[Section]:
    return [
        leaderboard(tuple(_ranked(trials, losses, weights, judge).values()), judge.criterion.title, TOO_GOOD)
    ]


def _blend(data: Dataset, search: Search, losses: list[float], judge: Judge, record: str) -> AutoModel:
    trials, weights = search.trials, search.weights()
    predictions = [trial.predictions for trial in trials]
    if judge.criterion.measure not in _BY_SQUARED_ERROR:
        weights = weights_for_score(predictions, weights, judge.loss)
    blend, standings = np.tensordot(weights, predictions, 1), _ranked(trials, losses, weights, judge)
    blended = [trials[number] for number in standings if weights[number]]
    return AutoModel(
        data.schema,
        tuple(trial.models for trial in blended),
        np.array([trial.power for trial in blended]),
        tuple(standings.values()),
        judge.criterion.title,
        judge.text(judge.loss(blend)),
        judge.simplest([trial.candidate.learner for trial in trials], predictions, blend),
        record,
    )
