"""The curves of one class for several runs, and the point of a threshold on the first curve."""

import math
from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Floats, Ints
from explorer.core.text.number_format import fixed
from explorer.evaluation.curves import ThresholdCurve, calibration_curve, class_scores
from explorer.evaluation.measures import ratio
from explorer.evaluation.predictions import Predictions
from explorer.evaluation.run import Run
from explorer.learners.sections import Chart, Series

_STEPS_ALONG_AN_AXIS = 140
ROC, PRECISION_RECALL, GAIN, LIFT, CALIBRATION = "ROC", "Precision–recall", "Gain", "Lift", "Calibration"
AXES = {
    ROC: ("False positive rate", "True positive rate"),
    PRECISION_RECALL: ("Recall", "Precision"),
    GAIN: ("Share of rows picked", "Share of the class found"),
    LIFT: ("Share of rows picked", "Lift over picking at random"),
    CALIBRATION: ("Predicted probability", "Share that is in the class"),
}
"""The titles of x and y for each kind of curve."""


class ThinnedCurve(NamedTuple):
    """A curve with no more points than a screen can show."""

    x: Floats
    y: Floats
    area: float | None = None
    """The area under the whole curve, if that is a usual measure."""


def thinned_curves(predictions: Predictions, positive: int, curve: ThresholdCurve) -> dict[str, ThinnedCurve]:
    """One of each kind. `curve` is the threshold curve of these predictions for this class."""
    recall, false_positive_rate = curve.true_positive_rate, curve.false_positive_rate
    # Keep the two points on either side of each step along the ROC curve.
    steps = np.floor(np.nan_to_num(recall + false_positive_rate) * _STEPS_ALONG_AN_AXIS)
    is_new_step = np.diff(steps) > 0
    kept = np.append(True, is_new_step) | np.append(is_new_step, True)
    picked, calibration = curve.share_picked[kept], calibration_curve(predictions, positive)
    return {
        ROC: ThinnedCurve(false_positive_rate[kept], recall[kept], curve.roc_area),
        PRECISION_RECALL: ThinnedCurve(recall[kept], curve.precision[kept], curve.prc_area),
        GAIN: ThinnedCurve(picked, recall[kept]),
        LIFT: ThinnedCurve(picked, curve.lift[kept]),
        CALIBRATION: ThinnedCurve(calibration.predicted, calibration.observed),
    }


class Rates(NamedTuple):
    """The measures of one class against the rest, at one threshold."""

    recall: float
    false_positive_rate: float
    precision: float
    accuracy: float
    prevalence: float
    """The share of the rows that are in the class."""
    picked: float
    """The share of the rows that are predicted as the class."""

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
            ratio(tp + fp, counts.sum()),
        )

    def point(self, kind: str) -> tuple[float, float]:
        """Where the threshold lies on a curve. A calibration curve has no such point."""
        return {
            ROC: (self.false_positive_rate, self.recall),
            PRECISION_RECALL: (self.recall, self.precision),
            GAIN: (self.picked, self.recall),
            LIFT: (self.picked, ratio(self.precision, self.prevalence)),
            CALIBRATION: (math.nan, math.nan),
        }[kind]


class Curves(NamedTuple):
    run: Run
    positive: int
    """The index of the class that counts as positive."""
    curve: ThresholdCurve
    """The run's whole curve."""
    named_curves: list[tuple[str, dict[str, ThinnedCurve]]]
    """The curves to draw, each with the name of its run. The run's own are first."""

    def chart(self, kind: str, rates: Rates) -> Chart:
        lines = []
        for number, (name, curves) in enumerate(self.named_curves):
            x, y, area = curves[kind]
            # Other runs take the colours that follow those of the classes.
            colour_index = len(self.run.labels) + number - 1 if number else None
            if area is not None:
                name = f"{name} {fixed(area)}" if number else f"{name} area {fixed(area)}"
            lines.append(
                Series(name, x, y, "line and points" if kind == CALIBRATION else "line", None, colour_index)
            )
        # The dashed line is what chance gives or, for calibration, what true probabilities give.
        ends, level = np.array([0.0, 1.0]), {PRECISION_RECALL: rates.prevalence, LIFT: 1.0}.get(kind)
        reference = Series("", ends, ends if level is None else np.full(2, level), "dashed")
        point_x, point_y = rates.point(kind)
        point = Series("", np.array([point_x]), np.array([point_y]), "points", class_index=self.positive)
        x_label, y_label = AXES[kind]
        titles = f"{x_label} for {self.run.labels[self.positive]}", y_label
        caption = "" if 0 < rates.prevalence < 1 else "A curve needs test rows of this class and of others."
        series = (point, lines[0], reference, *lines[1:])
        return Chart("", *titles, series, caption, None if math.isnan(point_x) else point_x)

    def row_ids(self, threshold: float, is_positive: bool, is_predicted: bool) -> Ints:
        """The rows in one cell of the matrix of the class against the rest."""
        predictions = self.run.predictions
        predicted = class_scores(predictions, self.positive) >= threshold
        in_cell = ((predictions.actual == self.positive) == is_positive) & (predicted == is_predicted)
        return predictions.row_ids[in_cell & ~np.isnan(predictions.actual)]
