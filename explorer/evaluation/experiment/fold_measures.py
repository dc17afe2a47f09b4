"""The measures of each test set on its own. They are all that an experiment keeps."""

import numpy as np

from explorer.core.arrays import Floats
from explorer.evaluation.curves import class_scores
from explorer.evaluation.measures import LEAST_PROBABILITY, Measures
from explorer.evaluation.predictions import Predictions
from explorer.evaluation.scores.ranking import ClassOfInterest

MEASURES = (
    "accuracy", "kappa", "correlation", "mae", "rmse", "rae", "rrse",
    "balanced_accuracy", "auc", "f1", "recall", "precision", "log_loss", "r2", "total",
)  # fmt: skip
"""The names of a run's attributes."""


def fold_measures(predictions: Predictions, interest: ClassOfInterest | None) -> Floats:
    """Indexed [fold, measure]. NaN where a measure is undefined or does not apply."""
    if predictions.target.is_numeric:
        return plain_fold_measures(predictions, interest)
    with np.errstate(all="ignore"):
        found = _NominalFolds(predictions, interest).measures()
    undefined = np.full(len(predictions.part_sizes), np.nan)
    return np.column_stack([found.get(name, undefined) for name in MEASURES])


def plain_fold_measures(predictions: Predictions, interest: ClassOfInterest | None) -> Floats:
    folds = (Measures(part, interest=interest) for part in predictions.each_part())
    return np.array([[getattr(fold, name) for name in MEASURES] for fold in folds], np.float64)


class _NominalFolds:
    """A fast path that measures all folds at once. On small data, the plain way is slower than training."""

    def __init__(self, predictions: Predictions, interest: ClassOfInterest | None) -> None:
        self.predictions = predictions
        self.shape = len(predictions.part_sizes), len(predictions.target.labels)
        self.scored_class = interest.code if interest and interest.is_scored_alone else None
        # A row that a measure leaves out has class 0 and weight 0.
        self.actual, self.predicted = (
            np.fmax(codes, 0).astype(np.intp) for codes in (predictions.actual, predictions.predicted)
        )
        self.known = predictions.weights * ~np.isnan(predictions.actual)
        self.classified = self.known * ~np.isnan(predictions.predicted)
        self.class_weights = self._by_class(self.actual, self.known)

    def measures(self) -> dict[str, Floats]:
        predictions, actual = self.predictions, self.class_weights
        found = self._by_class(self.actual, self.classified * (self.actual == self.predicted))
        predicted = self._by_class(self.predicted, self.classified)
        total, classified, correct = actual.sum(axis=1), predicted.sum(axis=1), found.sum(axis=1)
        chance = (self._by_class(self.actual, self.classified) * predicted).sum(axis=1) / classified**2
        absolute, squared = self._errors(predictions.distribution, np.arange(len(predictions)))
        prior_absolute, prior_squared = self._errors(predictions.priors, predictions.part)
        true = predictions.distribution[np.arange(len(predictions)), self.actual]
        return {
            "accuracy": correct / total,
            "kappa": np.where(
                chance >= 1, 1, np.round((correct / classified - chance) / (1 - chance), 14) + 0.0
            ),
            "mae": absolute,
            "rmse": np.sqrt(squared),
            "rae": absolute / prior_absolute,
            "rrse": np.sqrt(squared / prior_squared),
            "balanced_accuracy": self._mean_over_classes(found / actual),
            "auc": self._of_interest(self._roc_areas()),
            "f1": self._of_interest(2 * found / (actual + predicted)),
            "recall": self._of_interest(found / actual),
            "precision": self._of_interest(np.where((actual > 0) & (predicted == 0), 0, found / predicted)),
            "log_loss": self._by_fold(-np.log(np.clip(true, LEAST_PROBABILITY, 1)) * self.known) / total,
            "total": total,
        }

    def _by_fold(self, values: Floats) -> Floats:
        return np.bincount(self.predictions.part, values, self.shape[0]).astype(np.float64)

    def _by_class(self, classes: np.ndarray, weights: Floats) -> Floats:
        """Indexed [fold, class]."""
        cells = self.predictions.part * self.shape[1] + classes
        return (
            np.bincount(cells, weights, self.shape[0] * self.shape[1]).reshape(self.shape).astype(np.float64)
        )

    def _mean_over_classes(self, scores: Floats) -> Floats:
        occurs = self.class_weights > 0
        return scores.sum(axis=1, where=occurs) / occurs.sum(axis=1)

    def _of_interest(self, scores: Floats) -> Floats:
        return self._mean_over_classes(scores) if self.scored_class is None else scores[:, self.scored_class]

    def _errors(self, table: Floats, rows: np.ndarray) -> tuple[Floats, Floats]:
        """The mean absolute and mean squared errors, if each entry is given its row of probabilities."""
        true = table[rows, self.actual]
        absolute = (np.einsum("rc->r", table)[rows] - true) + (1 - true)
        squared = (np.einsum("rc,rc->r", table, table)[rows] - true**2) + (1 - true) ** 2
        terms = self._by_fold(self.classified) * self.shape[1]
        return (
            self._by_fold(self.classified * absolute) / terms,
            np.abs(self._by_fold(self.classified * squared)) / terms,
        )

    def _roc_areas(self) -> Floats:
        """The chance that a row of the class has a higher probability than another row. A tie counts half."""
        areas, fold = np.full(self.shape, np.nan), self.predictions.part
        for code in range(self.shape[1]) if self.scored_class is None else [self.scored_class]:
            scores = class_scores(self.predictions, code)
            order = np.lexsort((scores, fold))  # the rows are in order of fold already, so `fold` still fits
            scores, weights, is_positive = scores[order], self.known[order], self.actual[order] == code
            is_new = np.concatenate([[True], (scores[1:] != scores[:-1]) | (fold[1:] != fold[:-1])])
            tie = is_new.cumsum() - 1
            positive, negative = weights * is_positive, weights * ~is_positive
            tied, negatives = np.bincount(tie, negative), self._by_fold(negative)
            below = (tied.cumsum() - tied / 2)[tie] - (negatives.cumsum() - negatives)[fold]
            pairs = self.class_weights[:, code] * negatives
            areas[:, code] = np.where(pairs > 0, self._by_fold(positive * below) / pairs, np.nan)
        return areas
