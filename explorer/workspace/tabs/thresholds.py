"""ROC and precision–recall curves of several runs, and the point of a threshold on the first curve."""

import math
from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Floats, Ints
from explorer.core.text.number_format import fixed
from explorer.evaluation.curves import ThresholdCurve, class_scores
from explorer.evaluation.measures import ratio
from explorer.evaluation.run import Run
from explorer.learners.sections import Chart, Series

_STEPS_ALONG_AN_AXIS = 140


class ThinnedCurve(NamedTuple):
    """A curve with no more points than a screen can show."""

    x: Floats
    y: Floats
    area: float
    """The area under the whole curve."""


class CurvePair(NamedTuple):
    roc: ThinnedCurve
    precision_recall: ThinnedCurve

    @classmethod
    def of(cls, curve: ThresholdCurve) -> "CurvePair":
        recall, false_positive_rate = curve.true_positive_rate, curve.false_positive_rate
        # Keep the two points on either side of each step along the ROC curve.
        steps = np.floor(np.nan_to_num(recall + false_positive_rate) * _STEPS_ALONG_AN_AXIS)
        is_new_step = np.diff(steps) > 0
        kept = np.append(True, is_new_step) | np.append(is_new_step, True)
        return cls(
            ThinnedCurve(false_positive_rate[kept], recall[kept], curve.roc_area),
            ThinnedCurve(recall[kept], curve.precision[kept], curve.prc_area),
        )


class Rates(NamedTuple):
    """The measures of one class against the rest, at one threshold."""

    recall: float
    false_positive_rate: float
    precision: float
    accuracy: float
    prevalence: float
    """The share of the rows that are in the class."""

    @classmethod
    def of(cls, counts: Floats) -> "Rates":
        """From a 2 × 2 confusion matrix with the class first."""
        (tp, fn), (fp, tn) = counts.tolist()
        return cls(
            ratio(tp, tp + fn),
            ratio(fp, fp + tn),
            ratio(tp, tp + fp),
            ratio(tp + tn, counts.sum()),
            ratio(tp + fn, counts.sum()),
        )


class Curves(NamedTuple):
    run: Run
    positive: int
    """The index of the class that counts as positive."""
    curve: ThresholdCurve
    """The run's whole curve."""
    named_curves: list[tuple[str, CurvePair]]
    """The curves to draw, each with the name of its run. The run's own are first."""

    def chart(self, is_roc: bool, rates: Rates) -> Chart:
        lines = []
        for number, (name, both) in enumerate(self.named_curves):
            x, y, area = both.roc if is_roc else both.precision_recall
            # Other runs take the colours that follow those of the classes.
            colour_index = len(self.run.labels) + number - 1 if number else None
            name = f"{name} {fixed(area)}" if number else f"{name} area {fixed(area)}"
            lines.append(Series(name, x, y, class_index=colour_index))
        ends = np.array([0.0, 1.0])
        chance = Series("", ends, ends if is_roc else np.full(2, rates.prevalence), "dashed")
        point_x, point_y = (
            (rates.false_positive_rate, rates.recall) if is_roc else (rates.recall, rates.precision)
        )
        point = Series("", np.array([point_x]), np.array([point_y]), "points", class_index=self.positive)
        x_label, y_label = (
            ("False positive rate", "True positive rate") if is_roc else ("Recall", "Precision")
        )
        titles = f"{x_label} for {self.run.labels[self.positive]}", y_label
        caption = "" if 0 < rates.prevalence < 1 else "A curve needs test rows of this class and of others."
        series = (point, lines[0], chance, *lines[1:])
        return Chart("", *titles, series, caption, None if math.isnan(point_x) else point_x)

    def row_ids(self, threshold: float, is_positive: bool, is_predicted: bool) -> Ints:
        """The rows in one cell of the matrix of the class against the rest."""
        predictions = self.run.predictions
        predicted = class_scores(predictions, self.positive) >= threshold
        in_cell = ((predictions.actual == self.positive) == is_positive) & (predicted == is_predicted)
        return predictions.row_ids[in_cell & ~np.isnan(predictions.actual)]
