"""The measures by which runs can be ranked, and how each is printed."""

import math
from typing import Any, Literal, NamedTuple

from explorer.core.arrays import Floats
from explorer.core.text.number_format import fixed, percent
from explorer.data.schema import Attribute
from explorer.data.value_format import share_decimals, time_unit

_MOST_EXTRA_DIGITS = 8
"""Scores that agree further than this differ only by rounding error."""


class ClassOfInterest(NamedTuple):
    code: int
    label: str
    is_scored_alone: bool
    """False if there are over two classes and the user named none. Scores are then means over the classes."""


class RankingMeasure(NamedTuple):
    """The one measure by which runs are ranked and compared."""

    measure: str
    """The attribute of a run that holds it."""
    noun: str
    """The words that follow its figure."""
    higher_is_better: bool
    title: str
    """Its short name, for lists and headings."""
    style: Literal["percent", "decimals", "quantity"] = "quantity"
    is_time: bool = False
    """Whether scores are in milliseconds, as the errors of a date class are."""
    of_class: str = ""
    """For a score of one class against the rest, the label of that class; empty for a mean over classes."""

    @property
    def name(self) -> str:
        """Such as "correct", or "F1 for yes"."""
        if self.measure not in ONE_CLASS_MEASURES:
            return self.noun
        return f"{self.noun} for {self.of_class}" if self.of_class else f"mean {self.noun}"

    def text(self, score: float, more_digits: int = 0) -> str:
        if math.isnan(score):
            return "?"
        if self.style == "percent":
            return percent(score, share_decimals(score) + more_digits)
        if self.style == "decimals" and abs(score) < 1e3:
            return fixed(score, share_decimals(score) + 2 + more_digits if score > 0.5 else 3 + more_digits)
        if self.is_time:
            unit = time_unit(score)
            return f"{_figure(score / unit.milliseconds, more_digits)} {unit.name}"
        return _figure(score, more_digits)

    def as_printed(self, score: float, more_digits: int = 0) -> float:
        """The score that `text` reads back as."""
        unit = 0.01 if self.style == "percent" else time_unit(score).milliseconds if self.is_time else 1
        return unit * float(self.text(score, more_digits).split()[0].replace(",", ""))

    def digits_apart(self, score: float, other: float) -> int:
        """How many more digits than usual two scores need to look different; 0 if they are the same."""
        return next((n for n in range(_MOST_EXTRA_DIGITS) if self.text(score, n) != self.text(other, n)), 0)

    def advantage(self, score: Any, over: Any) -> Any:
        """By how much one score is better than another."""
        return score - over if self.higher_is_better else over - score


ACCURACY = RankingMeasure("accuracy", "correct", True, "Accuracy", "percent")
BALANCED_ACCURACY = RankingMeasure(
    "balanced_accuracy", "balanced accuracy", True, "Balanced accuracy", "percent"
)
AUC = RankingMeasure("auc", "AUC", True, "AUC", "decimals")
F1 = RankingMeasure("f1", "F1", True, "F1", "decimals")
RECALL = RankingMeasure("recall", "recall", True, "Recall", "percent")
PRECISION = RankingMeasure("precision", "precision", True, "Precision", "percent")
LOG_LOSS = RankingMeasure("log_loss", "log loss", False, "Log loss")
AVERAGE_COST = RankingMeasure("average_cost", "average cost", False, "Cost")
RMSE = RankingMeasure("rmse", "root mean squared error", False, "RMSE")
MAE = RankingMeasure("mae", "mean absolute error", False, "MAE")
R_SQUARED = RankingMeasure("r2", "R²", True, "R²", "decimals")

NOMINAL_SCORES = {
    "accuracy": ACCURACY,
    "balanced-accuracy": BALANCED_ACCURACY,
    "auc": AUC,
    "f1": F1,
    "recall": RECALL,
    "precision": PRECISION,
    "log-loss": LOG_LOSS,
    "cost": AVERAGE_COST,
}
NUMERIC_SCORES = {"rmse": RMSE, "mae": MAE, "r2": R_SQUARED}
SCORES = NOMINAL_SCORES | NUMERIC_SCORES
"""By the names that the command and the library take."""
ONE_CLASS_MEASURES = {AUC.measure, F1.measure, RECALL.measure, PRECISION.measure}


def scores_for(target: Attribute, has_costs: bool) -> list[str]:
    """The names of the scores that suit this class."""
    if target.is_numeric:
        return list(NUMERIC_SCORES)
    return [name for name, score in NOMINAL_SCORES.items() if has_costs or score != AVERAGE_COST]


def ranking_measure_for(
    target: Attribute, cost_matrix: Floats | None, name: str = "", interest: ClassOfInterest | None = None
) -> RankingMeasure:
    """The score of this name or, with no name, the usual one."""
    usual = RMSE if target.is_numeric else ACCURACY if cost_matrix is None else AVERAGE_COST
    score = SCORES[name] if name else usual
    of_class = interest.label if interest and interest.is_scored_alone else ""
    return score._replace(
        is_time=target.kind == "date" and score != R_SQUARED,
        of_class=of_class if score.measure in ONE_CLASS_MEASURES else "",
    )


def _figure(score: float, more_digits: int) -> str:
    return f"{score:,.{more_digits}f}" if 1e3 <= abs(score) < 1e12 else f"{score:z.{4 + more_digits}g}"
