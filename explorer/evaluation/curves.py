"""How well one class is told from the rest at every threshold, and how true its probabilities are."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Floats
from explorer.evaluation.predictions import Predictions
from explorer.learners.wrappers.threshold import DECIMALS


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
    def share_picked(self) -> Floats:
        """The share of all rows that are called positive. Recall against this is the gain curve."""
        picked = self.true_positives + self.false_positives
        return shares(picked, picked[-1])

    @property
    def lift(self) -> Floats:
        """How many times commoner the class is in the rows that are called positive than in all rows."""
        return shares(self.precision, self.precision[-1])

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
        point = np.count_nonzero(self.thresholds >= round(threshold, DECIMALS)) - 1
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


class CalibrationCurve(NamedTuple):
    """A point for each bin of rows with similar probabilities. True probabilities lie on the diagonal."""

    predicted: Floats
    """The mean probability that the rows were given."""
    observed: Floats
    """The share of the rows that are in the class."""
    weights: Floats


def calibration_curve(predictions: Predictions, positive: int, bins: int = 10) -> CalibrationCurve:
    """The bins hold about equal weights of rows. Bins of equal width would be near empty for a rare class."""
    curve = threshold_curve(predictions, positive)
    positives = np.diff(curve.true_positives)[::-1]
    weights = positives + np.diff(curve.false_positives)[::-1]
    # Rows of one probability stay together, in the bin that holds their middle.
    bin_of_level = (bins * shares(weights.cumsum() - weights / 2, weights.sum())).astype(np.intp)
    totals, probabilities, found = (
        np.bincount(bin_of_level, each).astype(np.float64)
        for each in (weights, weights * curve.thresholds[:0:-1], positives)
    )
    used = totals > 0
    return CalibrationCurve(probabilities[used] / totals[used], found[used] / totals[used], totals[used])


def class_scores(predictions: Predictions, positive: int) -> Floats:
    """Each row's probability of the class, rounded for comparing with a threshold."""
    return predictions.distribution[:, positive].round(DECIMALS)


def shares(parts: Floats, wholes: Floats | float) -> Floats:
    """Each part divided by its whole; NaN where both are 0."""
    with np.errstate(all="ignore"):
        return parts / wholes
