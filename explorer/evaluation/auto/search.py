"""Testing one candidate after another on the same held-out rows."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Floats, Ints
from explorer.core.errors import UnsuitableData
from explorer.core.progress import Progress
from explorer.core.system.threads import parallel_map
from explorer.data.dataset import Dataset
from explorer.data.folds import cross_validation_folds
from explorer.evaluation.auto.blend import Errors, least_squares_weights, sharpened
from explorer.evaluation.auto.candidates import Candidate, families
from explorer.learners.base import Model

_FEWEST_ROWS_FOR_ONE_FOLD = 30_000
_MOST_PREDICTIONS = 200_000
"""Held-out rows times classes, if there is one fold."""
_PENALTY = 12.0
"""A family whose error is a tenth above the best waits e^1.2 times as long for its turn."""


class Trial(NamedTuple):
    candidate: Candidate
    family: int
    models: tuple[Model, ...]
    """Their mean prediction is used."""
    power: float
    predictions: Floats
    """For the held-out rows, sharpened by the `power`."""
    is_sampled: bool


class Search:
    def __init__(self, data: Dataset, seed: int, progress: Progress) -> None:
        self._data, self._waiting = data, families(data, seed)
        self._splits = _splits(data, seed, progress)
        self.held_out = data.take(np.concatenate([test for _, test in self._splits]))
        self.trials: list[Trial] = []
        self.tries = 0
        """It counts the candidates that refused the data too."""
        self._errors, self._error_lists, self._products = (
            Errors(self.held_out),
            list[Floats](),
            np.empty((0, 0)),
        )
        self._spent = np.zeros(len(self._waiting))
        order = np.random.default_rng(seed % 2**32).permutation(len(data)).astype(np.int32)
        is_in_time = data.fold_keys is not None and data.fold_keys.kind == "time"
        # With many rows, a few more add little, unless they are the latest.
        self._all_rows = [order] if len(self._splits) > 1 or is_in_time else []

    @property
    def is_finished(self) -> bool:
        return not any(self._waiting)

    def weights(self) -> Floats:
        """Of the trials, in the blend of least squared error."""
        return least_squares_weights(self._products, len(self.held_out))

    def next_family(self) -> int:
        """The cheapest first. Then a family gets more of the time, the better it has done."""
        costs = self._spent + [family[0].seconds if family else math.inf for family in self._waiting]
        if self.trials:
            errors, numbers = self._products.diagonal(), [trial.family for trial in self.trials]
            shares = np.bincount(numbers, self.weights(), len(costs))
            for family, latest in dict(zip(numbers, errors, strict=True)).items():
                excess = min(math.sqrt(latest / (errors.min() or math.inf)) - 1, 0.25)
                costs[family] *= 3 * math.exp(_PENALTY * excess) / (1 + 10 * shares[family])
        return int(costs.argmin()) if self.trials else 0

    def try_next(self, progress: Progress) -> None:
        family = self.next_family()
        candidate = self._waiting[family][0]
        progress.say(f"trying {candidate.learner.scheme_name()}")
        try:
            self._add(self._trial(candidate, family, progress))
        except UnsuitableData:
            self._waiting[family] = [candidate]
        self._spent[family] += self._waiting[family].pop(0).seconds
        self.tries += 1

    def _trial(self, candidate: Candidate, family: int, progress: Progress) -> Trial:
        def fit(split: tuple[Ints, Ints | None]) -> tuple[Model, Floats | None]:
            training, test = split
            model = candidate.learner.fit(
                self._data.take(training[: candidate.most_rows]), Progress(progress)
            )
            return model, None if test is None else model.distribution(
                self._data.take(test), Progress(progress)
            )

        fits = parallel_map(fit, [*((rows, None) for rows in self._all_rows), *self._splits])
        predictions = np.concatenate([found for _, found in fits if found is not None])
        if not np.isfinite(predictions).all():
            raise UnsuitableData("Some rows got no prediction")
        is_averaged = candidate.is_averaged and len(self._splits) > 1 and self._data.fold_keys is None
        models = tuple(model for model, _ in (fits if is_averaged else fits[:1]))
        power = self._errors.best_power(predictions) if family else 1.0
        return Trial(
            candidate,
            family,
            models,
            power,
            sharpened(predictions, power),
            candidate.most_rows < len(self._data),
        )

    def _add(self, trial: Trial) -> None:
        self._error_lists.append(errors := self._errors.of(trial.predictions))
        self._products = np.pad(self._products, (0, 1))
        self._products[-1] = self._products[:, -1] = [np.sum(errors * other) for other in self._error_lists]
        self.trials.append(trial)


def _splits(data: Dataset, seed: int, progress: Progress) -> list[tuple[Ints, Ints]]:
    """Each has its training rows in random order, and its test rows. They follow groups and times."""
    if len(data) < 2:
        return [(np.zeros(1, np.int32), np.zeros(1, np.int32))]
    if len(data) >= _FEWEST_ROWS_FOR_ONE_FOLD:
        last = cross_validation_folds(data, 10, seed, progress)[-1]
        step = len(last.test()) * data.schema.class_count // _MOST_PREDICTIONS + 1
        return [(last.training(), last.test()[::step])]
    count = 7 if len(data) < 1000 else 5 if len(data) < 4000 else 3  # odd, since all the rows get a fit too
    return [
        (fold.training(), fold.test())
        for fold in cross_validation_folds(data, min(count, len(data)), seed, progress)
    ]
