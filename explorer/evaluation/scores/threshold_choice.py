"""The threshold that gives the best F1, or the least cost, on held-out predictions."""

import numpy as np

from explorer.core.arrays import Floats
from explorer.evaluation.curves import class_scores, threshold_curve
from explorer.evaluation.predictions import Predictions
from explorer.learners.wrappers.threshold import DECIMALS, most_probable_other

USUAL_THRESHOLD = 0.5


def best_f1_threshold(predictions: Predictions, positive: int) -> float:
    curve = threshold_curve(predictions, positive)
    found, actual = curve.true_positives, curve.true_positives[-1]
    if not actual:
        return USUAL_THRESHOLD
    f1 = 2 * found / (actual + found + curve.false_positives)
    return _best_threshold(curve.thresholds, f1)


def least_cost_threshold(predictions: Predictions, positive: int, costs: Floats) -> float:
    is_counted = ~np.isnan(predictions.actual) & predictions.distribution.any(axis=1)
    actual = predictions.actual[is_counted].astype(np.intp)
    otherwise = most_probable_other(predictions.distribution[is_counted], positive)
    # What each row saves if it is predicted as the class of interest.
    savings = predictions.weights[is_counted] * (costs[actual, otherwise] - costs[actual, positive])
    ascending, level_of_row = np.unique(class_scores(predictions, positive)[is_counted], return_inverse=True)
    saved = np.bincount(level_of_row, savings)[::-1].cumsum()
    return _best_threshold(np.append(np.inf, ascending[::-1]), np.append(0, saved))


def _best_threshold(thresholds: Floats, merits: Floats) -> float:
    """`thresholds` descend from infinity. The result is a round number midway between two of them."""
    highest, lowest = np.minimum(thresholds, 1), np.append(thresholds[1:], 0)
    is_possible = np.append(highest[0] > lowest[0], np.ones(len(thresholds) - 1, bool))  # none is above 1
    best = int(np.where(is_possible, merits, -np.inf).argmax())
    high, low = float(highest[best]), float(lowest[best])
    rounded = (round((high + low) / 2, decimals) for decimals in range(2, DECIMALS + 1))
    return next((threshold for threshold in rounded if low < threshold <= high), high)
