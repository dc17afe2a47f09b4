"""Scores of one class against the rest, and what each would be for a model with no skill."""

import math
import statistics
from typing import NamedTuple

import numpy as np

from explorer.evaluation.curves import threshold_curve
from explorer.evaluation.predictions import Predictions


class ClassCounts(NamedTuple):
    """Weights of test rows. A row that was left unclassified counts as not found."""

    found: float
    """In the class, and predicted as it: the true positives."""
    actual: float
    predicted: float
    total: float

    @classmethod
    def of(cls, predictions: Predictions, code: int) -> "ClassCounts":
        is_known = ~np.isnan(predictions.actual)
        is_actual, is_predicted = predictions.actual == code, (predictions.predicted == code) & is_known
        kinds = (is_actual & is_predicted, is_actual, is_predicted, is_known)
        return cls(*(float(predictions.weights.sum(where=kind)) for kind in kinds))

    @property
    def recall(self) -> float:
        return self.found / self.actual if self.actual else math.nan

    @property
    def precision(self) -> float:
        """0 for a class that occurs but is never predicted."""
        if not self.predicted:
            return 0.0 if self.actual else math.nan
        return self.found / self.predicted

    @property
    def f1(self) -> float:
        """The harmonic mean of precision and recall."""
        return 2 * self.found / (self.actual + self.predicted) if self.actual or self.predicted else math.nan


def class_score(measure: str, predictions: Predictions, code: int) -> float:
    """`measure` is auc, f1, recall or precision."""
    if measure == "auc":
        return threshold_curve(predictions, code).roc_area
    return getattr(ClassCounts.of(predictions, code), measure)


def score_without_skill(measure: str, predictions: Predictions, code: int) -> float:
    """The score of a model that ignores the attributes. ZeroR's F1 and recall of 0 are too easy to beat."""
    if measure == "auc":
        return 0.5
    counts = ClassCounts.of(predictions, code)
    if not counts.actual:
        return math.nan
    if measure == "recall":  # as many rows as the model picked, but picked at random
        return counts.predicted / counts.total
    return getattr(counts._replace(found=counts.actual, predicted=counts.total), measure)  # every row picked


def occurring_classes(predictions: Predictions) -> list[int]:
    is_counted = ~np.isnan(predictions.actual) & (predictions.weights > 0)
    return np.unique(predictions.actual[is_counted]).astype(int).tolist()


def mean_or_nan(scores: list[float]) -> float:
    return statistics.fmean(scores) if scores else math.nan
