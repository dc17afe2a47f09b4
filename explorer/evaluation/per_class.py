"""The measures of each class against the rest."""

from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.progress import Progress
from explorer.core.system.threads import parallel_map
from explorer.evaluation.curves import shares, threshold_curve
from explorer.evaluation.predictions import Predictions


class ClassMeasures(NamedTuple):
    """A measure is NaN where it comes to 0/0."""

    label: str
    tp_rate: float
    fp_rate: float
    precision: float
    recall: float
    f_measure: float
    mcc: float
    roc_area: float
    prc_area: float


def class_measures(
    predictions: Predictions, confusion: Floats, progress: Progress
) -> tuple[ClassMeasures, ...]:
    def areas(positive: int) -> tuple[float, float]:
        progress.report(positive / len(confusion))
        curve = threshold_curve(predictions, positive)
        return curve.roc_area, curve.prc_area

    mistakes = confusion - np.diag(confusion.diagonal())
    tp, fn, fp = confusion.diagonal(), mistakes.sum(axis=1), mistakes.sum(axis=0)
    # By subtraction, fractional weights would leave rounding noise where a true 0 makes a measure undefined.
    tn = np.einsum("tc,tc->c", 1 - np.eye(len(confusion)), confusion.sum(axis=1, keepdims=True) - confusion)
    recall, precision = shares(tp, tp + fn), shares(tp, tp + fp)
    f_measure = np.where(precision + recall == 0, 0, shares(2 * precision * recall, precision + recall))
    mcc = shares(tp * tn - fp * fn, np.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)))
    rates = np.column_stack([recall, shares(fp, fp + tn), precision, recall, f_measure, mcc]).tolist()
    rows = zip(predictions.target.labels, rates, parallel_map(areas, range(len(confusion))), strict=True)
    return tuple(ClassMeasures._make([label, *some, *others]) for label, some, others in rows)


def weighted_average(classes: tuple[ClassMeasures, ...], confusion: Floats) -> ClassMeasures:
    """Over the classes that occur, each weighted by its rows."""
    weights = confusion.sum(axis=1)
    values = np.array([measures[1:] for measures in classes])[weights > 0]
    average = shares((values * weights[weights > 0, None]).sum(axis=0), weights.sum())
    return ClassMeasures("", *average.tolist())
