"""Weka's measures and the other scores, each computed once on the pooled predictions, when first wanted."""

from __future__ import annotations

import math
import statistics
from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.progress import Progress
from explorer.evaluation.curves import threshold_curve
from explorer.evaluation.per_class import ClassMeasures, class_measures, weighted_average
from explorer.evaluation.predictions import Predictions
from explorer.evaluation.scores.one_class import ClassCounts, count_classes
from explorer.evaluation.scores.ranking import (
    ACCURACY,
    BALANCED_ACCURACY,
    LOG_LOSS,
    MAE,
    ONE_CLASS_MEASURES,
    R_SQUARED,
    ClassOfInterest,
    RankingMeasure,
    ranking_measure_for,
)

LEAST_PROBABILITY = 1e-15
"""Log loss takes no probability as smaller, or one confident mistake would make it infinite."""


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

    def __init__(
        self,
        predictions: Predictions,
        cost_matrix: Floats | None = None,
        score_name: str = "",
        interest: ClassOfInterest | None = None,
    ) -> None:
        """With no `score_name`, the score is the usual one for the class and the costs."""
        self.predictions, self.cost_matrix, self.interest = predictions, cost_matrix, interest
        self.criterion = self.criterion_named(score_name)

    def criterion_named(self, name: str) -> RankingMeasure:
        return ranking_measure_for(self.predictions.target, self.cost_matrix, name, self.interest)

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

    @cached_property
    def class_counts(self) -> list[ClassCounts]:
        return [] if self.is_numeric else count_classes(self.predictions)

    @cached_property
    def auc(self) -> float | None:
        """The area under the ROC curve. Like the next three, it is that of the class of interest."""
        if "per_class" in vars(self):  # which has sorted the rows already
            return self._mean(lambda code: self.per_class[code].roc_area)
        return self._mean(lambda code: threshold_curve(self.predictions, code).roc_area)

    @property
    def f1(self) -> float | None:
        return self._mean(lambda code: self.class_counts[code].f1)

    @property
    def recall(self) -> float | None:
        return self._mean(lambda code: self.class_counts[code].recall)

    @property
    def precision(self) -> float | None:
        return self._mean(lambda code: self.class_counts[code].precision)

    @property
    def balanced_accuracy(self) -> float | None:
        """The mean recall of the classes that occur."""
        return self._mean(lambda code: self.class_counts[code].recall, of_every_class=True)

    @cached_property
    def log_loss(self) -> float | None:
        if self.is_numeric:
            return None
        return ratio(float((self._log_losses * self.predictions.weights).sum()), self.total)

    @cached_property
    def r2(self) -> float | None:
        """R²: the share of the variance of the class that the predictions explain."""
        return float(self._explained_share(np.float64(self.rmse))) if self.is_numeric else None

    @property
    def score_without_skill(self) -> float | None:
        """For a score that treats each class on its own: what a model that ignores the attributes gets."""
        if self.score_is_mean_of_rows:
            return None
        if self.criterion == BALANCED_ACCURACY:
            return ratio(1, len(self._occurring_classes) or math.nan)
        return self._mean(lambda code: self.class_counts[code].without_skill(self.criterion.measure))

    @property
    def _occurring_classes(self) -> list[int]:
        return [code for code, counts in enumerate(self.class_counts) if counts.actual]

    def _mean(self, score_of: Callable[[int], float], of_every_class: bool = False) -> float | None:
        """The score of the class of interest or, if there is none, the mean over the classes that occur."""
        if self.is_numeric:
            return None
        if self.interest and self.interest.is_scored_alone and not of_every_class:
            return score_of(self.interest.code)
        return statistics.fmean([score_of(code) for code in self._occurring_classes] or [math.nan])

    @np.errstate(all="ignore")
    def _explained_share(self, rmse: Any) -> Any:
        """Against the variance of all the test rows, even for one fold's error. NaN if they do not vary."""
        if not self._weights.any():
            return rmse * math.nan
        actual, unit = _scaled_by_largest(self.predictions.actual[self._classified])
        shifted = actual - actual[self._weights.argmax()]  # so that equal values give exactly 0
        centred = shifted - np.average(shifted, weights=self._weights)
        return 1 - (rmse / unit) ** 2 / (np.average(centred**2, weights=self._weights) or math.nan)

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
    @np.errstate(all="ignore")
    def fold_scores(self) -> Floats:
        """The score of each test set on its own; NaN for one with no row to score."""
        if not self.score_is_mean_of_rows:
            return np.array([self._score_of_part(part) for part in self.predictions.each_part()])
        if self.criterion == ACCURACY:
            return 1 - self._fold_means(self.predictions.wrong.astype(np.float64))
        if not self.is_numeric:
            return self._fold_means(self._log_losses if self.criterion == LOG_LOSS else self._losses)
        errors, unit = _scaled_by_largest(self._losses)
        if self.criterion.measure == MAE.measure:
            return unit * self._fold_means(np.abs(errors))
        rmse = unit * np.sqrt(self._fold_means(errors**2))
        return self._explained_share(rmse) if self.criterion == R_SQUARED else rmse

    @property
    def score_is_mean_of_rows(self) -> bool:
        """Whether each row adds a term of its own, so that the folds' scores add up to the whole."""
        return self.criterion != BALANCED_ACCURACY and self.criterion.measure not in ONE_CLASS_MEASURES

    def _score_of_part(self, part: Predictions) -> float:
        """A score that sets classes against each other needs rows of two classes at least."""
        alone = Measures(part, interest=self.interest)
        if len(part) < 2 or len(alone._occurring_classes) < 2:
            return math.nan
        return getattr(alone, self.criterion.measure)

    def _fold_means(self, values: Floats) -> Floats:
        return self._fold_sums(values) / self.fold_weights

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
        """Each entry's numeric error, or its cost."""
        actual, predicted = self.predictions.actual, self.predictions.predicted
        if self.is_numeric:
            with np.errstate(all="ignore"):
                return np.where(self._classified, predicted - actual, 0)
        assert self.cost_matrix is not None
        # As in Weka, a row left unclassified costs the most that a row of its class can.
        costs = np.column_stack([self.cost_matrix, self.cost_matrix.max(axis=1)])
        cells = (np.where(np.isnan(codes), -1, codes).astype(np.intp) for codes in (actual, predicted))
        return costs[*cells] * self._known

    @property
    def _log_losses(self) -> Floats:
        """For each entry, minus the logarithm of the probability that its true class was given."""
        true_classes = np.nan_to_num(self.predictions.actual).astype(np.intp)
        probabilities = self.predictions.distribution[np.arange(len(true_classes)), true_classes]
        return -np.log(np.clip(probabilities, LEAST_PROBABILITY, 1)) * self._known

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
