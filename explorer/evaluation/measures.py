"""Weka's summary measures, each computed once on the pooled predictions and when first wanted."""

from __future__ import annotations

import math
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.progress import Progress
from explorer.core.text.number_format import percent
from explorer.data.schema import Attribute
from explorer.data.value_format import share_decimals, time_unit
from explorer.evaluation.per_class import ClassMeasures, class_measures, weighted_average
from explorer.evaluation.predictions import Predictions

_MOST_EXTRA_DIGITS = 8
"""Scores that agree further than this differ only by rounding error."""


class RankingMeasure(NamedTuple):
    """The one measure by which runs are ranked and compared."""

    measure: str
    name: str
    higher_is_better: bool
    is_time: bool = False
    """Whether scores are in milliseconds, as the errors of a date class are."""

    def text(self, score: float, more_digits: int = 0) -> str:
        if math.isnan(score):
            return "?"
        if self.measure == "accuracy":
            return percent(score, share_decimals(score) + more_digits)
        if self.is_time:
            unit = time_unit(score)
            return f"{_figure(score / unit.milliseconds, more_digits)} {unit.name}"
        return _figure(score, more_digits)

    def as_printed(self, score: float, more_digits: int = 0) -> float:
        """The score that `text` reads back as."""
        unit = 0.01 if self.measure == "accuracy" else time_unit(score).milliseconds if self.is_time else 1
        return unit * float(self.text(score, more_digits).split()[0].replace(",", ""))

    def digits_apart(self, score: float, other: float) -> int:
        """How many more digits than usual two scores need to look different; 0 if they are the same."""
        return next((n for n in range(_MOST_EXTRA_DIGITS) if self.text(score, n) != self.text(other, n)), 0)

    def advantage(self, score: Any, over: Any) -> Any:
        """By how much one score is better than another."""
        return score - over if self.higher_is_better else over - score


ACCURACY = RankingMeasure("accuracy", "correct", True)
AVERAGE_COST = RankingMeasure("average_cost", "average cost", False)
RMSE = RankingMeasure("rmse", "root mean squared error", False)


def ranking_measure_for(target: Attribute, cost_matrix: Floats | None) -> RankingMeasure:
    if target.is_numeric:
        return RMSE._replace(is_time=target.kind == "date")
    return ACCURACY if cost_matrix is None else AVERAGE_COST


def _figure(score: float, more_digits: int) -> str:
    return f"{score:,.{more_digits}f}" if 1e3 <= abs(score) < 1e12 else f"{score:z.{4 + more_digits}g}"


class Summary(NamedTuple):
    """The score of the baseline or of the training data. Their predictions are not kept, to save memory."""

    score: float
    accuracy: float | None
    total: float


class _Errors(NamedTuple):
    absolute: float
    root_squared: float


class Measures:
    """Shares are fractions, not percent. A measure that does not apply is None; an undefined one is NaN."""

    def __init__(self, predictions: Predictions, cost_matrix: Floats | None = None) -> None:
        self.predictions, self.cost_matrix = predictions, cost_matrix

    @property
    def is_numeric(self) -> bool:
        return self.predictions.target.is_numeric

    @property
    def labels(self) -> tuple[str, ...]:
        """The classes, as the rows and columns of `confusion` have them."""
        return self.predictions.target.labels

    @cached_property
    def total(self) -> float:
        """The weight of the test rows whose class is known."""
        return float(self.predictions.weights[self._known].sum())

    @cached_property
    def unknown(self) -> float:
        """The weight of the test rows whose class is missing. No measure counts them."""
        return float(self.predictions.weights[~self._known].sum())

    @cached_property
    def unclassified(self) -> float:
        return float(self.predictions.weights[self._known & np.isnan(self.predictions.predicted)].sum())

    @cached_property
    def confusion(self) -> Floats | None:
        """Weights, with a row for each true class and a column for each predicted one."""
        if self.is_numeric:
            return None
        count = len(self.labels)
        cells = self._actual_classes * count + self.predictions.predicted[self._classified].astype(np.intp)
        return np.bincount(cells, self._weights, count**2).astype(np.float64).reshape(count, count)

    @property
    def correct(self) -> float | None:
        return None if self.confusion is None else float(self.confusion.trace())

    @cached_property
    def incorrect(self) -> float | None:
        if self.confusion is None:
            return None
        return float(self.confusion.sum(where=~np.eye(len(self.labels), dtype=bool)))

    @property
    def accuracy(self) -> float | None:
        return None if self.correct is None else ratio(self.correct, self.total)

    @cached_property
    def kappa(self) -> float | None:
        if self.confusion is None:
            return None
        if not self.confusion.any():
            return math.nan
        shares = self.confusion / self.confusion.sum()
        chance = float((shares.sum(axis=0) * shares.sum(axis=1)).sum())
        # Rounded, so that ZeroR's kappa is exactly 0.
        return 1.0 if chance >= 1 else round((float(shares.trace()) - chance) / (1 - chance), 14) + 0.0

    @cached_property
    def total_cost(self) -> float | None:
        return None if self.cost_matrix is None else float((self._losses * self.predictions.weights).sum())

    @property
    def average_cost(self) -> float | None:
        return None if self.total_cost is None else ratio(self.total_cost, self.total)

    @cached_property
    def correlation(self) -> float | None:
        if not self.is_numeric:
            return None
        if not self._weights.any():
            return math.nan
        actual = _standardized(self.predictions.actual[self._classified], self._weights)
        predicted = _standardized(self.predictions.predicted[self._classified], self._weights)
        return float(np.clip(np.average(actual * predicted, weights=self._weights), -1, 1))

    @property
    def mae(self) -> float:
        """Mean absolute error."""
        return self._errors.absolute

    @property
    def rmse(self) -> float:
        """Root mean squared error."""
        return self._errors.root_squared

    @property
    def rae(self) -> float:
        """Relative absolute error: `mae` over that of each fold's training prior on the same rows."""
        return ratio(self.mae, self._prior_errors.absolute)

    @property
    def rrse(self) -> float:
        """Root relative squared error."""
        return ratio(self.rmse, self._prior_errors.root_squared)

    @cached_property
    def per_class(self) -> tuple[ClassMeasures, ...]:
        return self.measure_classes(Progress())

    def measure_classes(self, progress: Progress) -> tuple[ClassMeasures, ...]:
        return () if self.confusion is None else class_measures(self.predictions, self.confusion, progress)

    @cached_property
    def weighted_average(self) -> ClassMeasures | None:
        return None if self.confusion is None else weighted_average(self.per_class, self.confusion)

    @property
    def criterion(self) -> RankingMeasure:
        return ranking_measure_for(self.predictions.target, self.cost_matrix)

    @property
    def score(self) -> float:
        """The measure that `criterion` names."""
        return getattr(self, self.criterion.measure)

    @property
    def score_text(self) -> str:
        """Such as "73.8 % correct"."""
        return f"{self.criterion.text(self.score)} {self.criterion.name}"

    @property
    def summary(self) -> Summary:
        return Summary(self.score, self.accuracy, self.total)

    @cached_property
    def fold_scores(self) -> Floats:
        """The score of each test set on its own; NaN for one with no row to score."""
        with np.errstate(all="ignore"):
            if self.is_numeric:
                errors, unit = _scaled_by_largest(self._losses)
                return unit * np.sqrt(self._fold_sums(errors**2) / self.fold_weights)
            means = self._fold_sums(self._losses) / self.fold_weights
        return 1 - means if self.cost_matrix is None else means

    @cached_property
    def fold_weights(self) -> Floats:
        """The weight of the rows that each test set's score counts."""
        return self._fold_sums(1.0)

    def _fold_sums(self, values: Floats | float) -> Floats:
        weights = self.predictions.weights * (self._classified if self.is_numeric else self._known)
        sums = np.bincount(self.predictions.part, weights * values, len(self.predictions.part_sizes))
        return sums.astype(np.float64)

    @cached_property
    def spread(self) -> float | None:
        """The standard deviation of the score over folds; None unless several folds hold several rows."""
        scores = self.fold_scores[np.isfinite(self.fold_scores)]
        if len(scores) < 2 or self.predictions.part_sizes.max() < 2:
            return None
        scaled, unit = _scaled_by_largest(scores)
        return unit * float(scaled.std(ddof=1))

    @cached_property
    def _known(self) -> np.ndarray:
        return ~np.isnan(self.predictions.actual)

    @cached_property
    def _classified(self) -> np.ndarray:
        """Whether each entry has both a true and a predicted class."""
        return self._known & ~np.isnan(self.predictions.predicted)

    @cached_property
    def _weights(self) -> Floats:
        return self.predictions.weights[self._classified]

    @property
    def _actual_classes(self) -> np.ndarray:
        return self.predictions.actual[self._classified].astype(np.intp)

    @property
    def _losses(self) -> Floats:
        """Each entry's loss: 1 for a mistake, or its cost, or its numeric error."""
        actual, predicted = self.predictions.actual, self.predictions.predicted
        if self.is_numeric:
            with np.errstate(all="ignore"):
                return np.where(self._classified, predicted - actual, 0)
        if self.cost_matrix is None:
            return self.predictions.wrong.astype(np.float64)
        # As in Weka, a row left unclassified costs the most that a row of its class can.
        costs = np.column_stack([self.cost_matrix, self.cost_matrix.max(axis=1)])
        cells = (np.where(np.isnan(codes), -1, codes).astype(np.intp) for codes in (actual, predicted))
        return costs[*cells] * self._known

    @cached_property
    def _errors(self) -> _Errors:
        return self._errors_of(self.predictions.distribution, np.flatnonzero(self._classified))

    @cached_property
    def _prior_errors(self) -> _Errors:
        return self._errors_of(self.predictions.priors, self.predictions.part[self._classified])

    def _errors_of(self, table: Floats, rows: np.ndarray) -> _Errors:
        """The errors made if each classified entry is given its row of `table`."""
        if self.is_numeric:
            # Halved first, because the difference of two huge values may overflow.
            halves = table[rows, 0] / 2 - self.predictions.actual[self._classified] / 2
            absolute, unit = _scaled_by_largest(np.abs(halves))
            absolute *= 2
            squared = absolute**2
        else:
            # Only the true class's term differs from the probability itself, so no table is copied.
            true, unit = table[rows, self._actual_classes], 1.0
            absolute = (np.einsum("rc->r", table)[rows] - true) + (1 - true)
            squared = (np.einsum("rc,rc->r", table, table)[rows] - true**2) + (1 - true) ** 2
        terms = float(self._weights.sum()) * table.shape[1]
        mean_absolute, mean_squared = (ratio((self._weights * e).sum(), terms) for e in (absolute, squared))
        return _Errors(unit * mean_absolute, unit * math.sqrt(abs(mean_squared)))


def ratio(above: float, below: float) -> float:
    """Division as Java does it: by 0 gives infinity, or NaN for 0/0."""
    return float(above / below) if below else math.inf * float(above)


def _scaled_by_largest(values: Floats) -> tuple[Floats, float]:
    """The values divided by the largest one, and that divisor. Their squares then cannot overflow."""
    largest = float(np.abs(values).max(initial=0, where=np.isfinite(values)))
    return (values / largest, largest) if largest else (values, 1.0)


@np.errstate(invalid="ignore")  # with an infinite prediction, the correlation is undefined
def _standardized(values: Floats, weights: Floats) -> Floats:
    """With mean 0 and variance 1, or all 0 if they do not vary."""
    shifted, _ = _scaled_by_largest(values / 2 - values[weights.argmax()] / 2)
    centred = shifted - np.average(shifted, weights=weights)
    return centred / (math.sqrt(np.average(centred**2, weights=weights)) or 1)
