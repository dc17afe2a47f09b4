"""ROC and precision–recall curves of several runs, and where a threshold stands on the first of them."""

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


class Outline(NamedTuple):
    """A curve with no more points than a screen can show."""

    x: Floats
    y: Floats
    area: float


class Outlines(NamedTuple):
    roc: Outline
    precision_recall: Outline

    @classmethod
    def of(cls, curve: ThresholdCurve) -> "Outlines":
        recall, fallout = curve.true_positive_rate, curve.false_positive_rate
        is_step = np.diff(np.floor(np.nan_to_num(recall + fallout) * _STEPS_ALONG_AN_AXIS)) > 0
        kept = np.append(True, is_step) | np.append(is_step, True)
        return cls(
            Outline(fallout[kept], recall[kept], curve.roc_area),
            Outline(recall[kept], curve.precision[kept], curve.prc_area),
        )


class Rates(NamedTuple):
    recall: float
    fallout: float
    precision: float
    accuracy: float
    prevalence: float

    @classmethod
    def of(cls, counts: Floats) -> "Rates":
        (hits, misses), (alarms, rejections) = counts.tolist()
        return cls(
            ratio(hits, hits + misses),
            ratio(alarms, alarms + rejections),
            ratio(hits, hits + alarms),
            ratio(hits + rejections, counts.sum()),
            ratio(hits + misses, counts.sum()),
        )


class Curves(NamedTuple):
    run: Run
    positive: int
    curve: ThresholdCurve
    outlines: list[tuple[str, Outlines]]
    """By name, with the run's own first."""

    def chart(self, is_roc: bool, rates: Rates) -> Chart:
        lines = []
        for number, (name, both) in enumerate(self.outlines):
            x, y, area = both.roc if is_roc else both.precision_recall
            spare_colour = len(self.run.labels) + number - 1 if number else None
            name = f"{name} {fixed(area)}" if number else f"{name} area {fixed(area)}"
            lines.append(Series(name, x, y, class_index=spare_colour))
        ends = np.array([0.0, 1.0])
        chance = Series("", ends, ends if is_roc else np.full(2, rates.prevalence), "dashed")
        across, up = (rates.fallout, rates.recall) if is_roc else (rates.recall, rates.precision)
        point = Series("", np.array([across]), np.array([up]), "points", class_index=self.positive)
        x_label, y_label = (
            ("False positive rate", "True positive rate") if is_roc else ("Recall", "Precision")
        )
        titles = f"{x_label} for {self.run.labels[self.positive]}", y_label
        caption = "" if 0 < rates.prevalence < 1 else "A curve needs test rows of this class and of others."
        series = (point, lines[0], chance, *lines[1:])
        return Chart("", *titles, series, caption, None if math.isnan(across) else across)

    def row_ids(self, threshold: float, is_positive: bool, is_called: bool) -> Ints:
        """The rows in one cell of the matrix of the class against the rest."""
        predictions = self.run.predictions
        called = class_scores(predictions, self.positive) >= threshold
        in_cell = ((predictions.actual == self.positive) == is_positive) & (called == is_called)
        return predictions.row_ids[in_cell & ~np.isnan(predictions.actual)]
