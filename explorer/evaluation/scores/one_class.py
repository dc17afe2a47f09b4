"""The scores of one class against the rest that follow from counting its rows."""

import math
from typing import NamedTuple

import numpy as np

from explorer.evaluation.predictions import Predictions


class ClassCounts(NamedTuple):
    """Weights of test rows. A row that was left unclassified counts as not found."""

    found: float
    """In the class, and predicted as it: the true positives."""
    actual: float
    predicted: float
    total: float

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

    def without_skill(self, measure: str) -> float:
        """The score of a model that ignores the attributes. ZeroR's F1 of 0 would be too easy to beat."""
        if not self.actual:
            return math.nan
        if measure == "auc":
            return 0.5
        if measure == "recall":  # of as many rows as the model picked, but picked at random
            return self.predicted / self.total
        every_row_picked = self._replace(found=self.actual, predicted=self.total)
        return getattr(every_row_picked, measure)


def count_classes(predictions: Predictions) -> list[ClassCounts]:
    """The counts of each class, in declared order. Rows whose class is missing take no part."""
    actual, predicted, weights = predictions.actual, predictions.predicted, predictions.weights
    is_known, classes = ~np.isnan(actual), len(predictions.target.labels)

    def by_class(codes: np.ndarray, is_counted: np.ndarray) -> list[float]:
        return np.bincount(codes[is_counted].astype(np.intp), weights[is_counted], classes).tolist()

    total = float(weights[is_known].sum())
    columns = (
        by_class(actual, actual == predicted),
        by_class(actual, is_known),
        by_class(predicted, is_known & ~np.isnan(predicted)),
    )
    return [ClassCounts(found, rows, picked, total) for found, rows, picked in zip(*columns, strict=True)]
