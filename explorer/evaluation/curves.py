"""ROC and precision–recall curves: how well one class is told from the rest at every threshold."""

from dataclasses import dataclass

import numpy as np

from explorer.core.arrays import Floats
from explorer.evaluation.predictions import Predictions

# Scores that differ only by rounding noise are one score.
_DECIMALS = 12


@dataclass(frozen=True, eq=False)
class ThresholdCurve:
    """Point i calls a row positive if its probability is at least `thresholds[i]`.

    The thresholds descend from infinity, at which no row is. A rate with nothing to divide by is NaN.
    """

    thresholds: Floats
    true_positives: Floats
    false_positives: Floats

    @property
    def true_positive_rate(self) -> Floats:
        """Also called recall."""
        return shares(self.true_positives, self.true_positives[-1])

    @property
    def false_positive_rate(self) -> Floats:
        return shares(self.false_positives, self.false_positives[-1])

    @property
    def precision(self) -> Floats:
        """The first point has no positives. It copies the second, so that the curve meets its axis."""
        precision = shares(self.true_positives, self.true_positives + self.false_positives)
        precision[0] = precision[min(1, len(precision) - 1)]
        return precision

    @property
    def roc_area(self) -> float:
        if len(self.thresholds) < 2:
            return np.nan
        return float(np.trapezoid(self.true_positive_rate, self.false_positive_rate))

    @property
    def prc_area(self) -> float:
        return float((self.precision[1:] * np.diff(self.true_positive_rate)).sum()) or np.nan

    def matrix_at(self, threshold: float) -> Floats:
        """The confusion matrix of this class (first) against the rest: [[TP, FN], [FP, TN]]."""
        point = np.count_nonzero(self.thresholds >= round(threshold, _DECIMALS)) - 1
        sides = (self.true_positives, self.false_positives)
        return np.array([[called[point], called[-1] - called[point]] for called in sides])


def threshold_curve(predictions: Predictions, positive: int) -> ThresholdCurve:
    """The curve for the class with this code. Rows whose class is missing take no part."""
    counted = np.flatnonzero(~np.isnan(predictions.actual) & (predictions.weights > 0))
    scores = class_scores(predictions, positive)[counted]
    descending = np.argsort(scores)[::-1]
    scores, entries = scores[descending], counted[descending]
    last_of_score = np.flatnonzero(np.diff(scores, append=-np.inf))
    weights, is_positive = predictions.weights[entries], predictions.actual[entries] == positive
    return ThresholdCurve(
        np.append(np.inf, scores[last_of_score]),
        np.append(0, np.cumsum(weights * is_positive)[last_of_score]),
        np.append(0, np.cumsum(weights * ~is_positive)[last_of_score]),
    )


def class_scores(predictions: Predictions, positive: int) -> Floats:
    """Each row's probability of the class, rounded for comparing with a threshold."""
    return predictions.distribution[:, positive].round(_DECIMALS)


def shares(parts: Floats, wholes: Floats | float) -> Floats:
    """Each part divided by its whole; NaN where both are 0."""
    with np.errstate(all="ignore"):
        return parts / wholes
