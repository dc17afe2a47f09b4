"""Each cell's mean, and whether it differs from the base learner's by the corrected paired t-test."""

import math
from typing import NamedTuple

import numpy as np

from explorer.core.errors import OptionError
from explorer.evaluation.comparison import SIGNIFICANCE, corrected_p_value
from explorer.evaluation.experiment.results import Cell, Results
from explorer.evaluation.scores.ranking import ACCURACY, AVERAGE_COST, RMSE, SCORES, RankingMeasure
from explorer.evaluation.scores.scoring import Scoring

EXPERIMENT_SCORES = {name: score for name, score in SCORES.items() if score != AVERAGE_COST} | {
    "kappa": RankingMeasure("kappa", "kappa", True, "Kappa", "decimals"),
    "correlation": RankingMeasure("correlation", "correlation", True, "Correlation", "decimals"),
    "rae": RankingMeasure("rae", "relative absolute error", False, "Relative absolute error", "percent"),
    "rrse": RankingMeasure(
        "rrse", "root relative squared error", False, "Root relative squared error", "percent"
    ),
}
HIGHER, LOWER = "v", "*"
"""Weka's marks. They say which way the figure differs, so for an error HIGHER is the worse."""
_ROUNDING_ERROR = 1e-12


class Figure(NamedTuple):
    """What the table says of one cell."""

    mean: float = math.nan
    deviation: float = math.nan
    p_value: float | None = None
    """Of the difference from the base. None until both have finished, or if they cannot be paired."""
    mark: str = ""


class Analysis(NamedTuple):
    results: Results
    base: int
    significance: float
    criteria: tuple[RankingMeasure, ...]
    """The score of each data set."""
    figures: tuple[tuple[Figure, ...], ...]
    """Indexed [data set][learner]."""

    def tally(self, column: int) -> tuple[int, int, int]:
        """On how many data sets the learner is higher than the base, not clearly different, and lower."""
        marks = [row[column].mark for row in self.figures if row[column].p_value is not None]
        return marks.count(HIGHER), marks.count(""), marks.count(LOWER)

    def is_win(self, row: int, column: int) -> bool:
        return self.figures[row][column].mark == (HIGHER if self.criteria[row].higher_is_better else LOWER)


def analyse(results: Results, score: str = "", base: int = 0, significance: float = SIGNIFICANCE) -> Analysis:
    """`base` is a learner's place, from 0. The usual score is accuracy, or RMSE for a numeric class."""
    check_significance(significance)
    columns = range(len(results.learner_names))
    if columns and base not in columns:
        raise OptionError(f"The base must be a learner's place, from 0 to {len(columns) - 1}")
    chosen, criteria = score_named(score), []
    for row in range(len(results.data_names)):
        first = next((cell for column in columns if (cell := results.cell(row, column)).repeats), Cell())
        criteria.append(chosen or (RMSE if first.is_numeric else ACCURACY))
    return with_base(Analysis(results, base, significance, tuple(criteria), ()), base)


def with_base(analysis: Analysis, base: int) -> Analysis:
    results, level = analysis.results, analysis.significance
    columns = range(len(results.learner_names))
    figures = tuple(
        tuple(_figure(results, row, column, base, criterion.measure, level) for column in columns)
        for row, criterion in enumerate(analysis.criteria)
    )
    return analysis._replace(base=base, figures=figures)


def score_named(name: str) -> RankingMeasure | None:
    if not name:
        return None
    try:
        return EXPERIMENT_SCORES.get(name.lower()) or EXPERIMENT_SCORES[Scoring(name).score]
    except (OptionError, KeyError):
        raise OptionError(f"There is no score {name!r}: choose from {', '.join(EXPERIMENT_SCORES)}") from None


def check_significance(level: float) -> None:
    if not 0 < level < 1:
        raise OptionError(f"The significance level must be above 0 and below 1, not {level:g}")


def are_paired(one: Cell, other: Cell) -> bool:
    """A learner's own steps may remove rows or change the class, which gives it other folds."""
    return [each.test_sets for each in one.scores] == [each.test_sets for each in other.scores]


@np.errstate(all="ignore")
def _figure(results: Results, row: int, column: int, base: int, measure: str, significance: float) -> Figure:
    cell = results.cell(row, column)
    values = cell.values(measure)
    defined = values[~np.isnan(values)]
    if not len(defined):
        return Figure()
    figure = Figure(float(defined.mean()), float(defined.std(ddof=1)) if len(defined) > 1 else math.nan)
    if (
        column == base
        or not results.is_finished(row, column)
        or not are_paired(cell, results.cell(row, base))
    ):
        return figure
    differences = values - results.cell(row, base).values(measure)
    differences[np.abs(differences) < _ROUNDING_ERROR * np.abs(values)] = 0
    differences = differences[np.isfinite(differences)]
    test_share = float(np.mean([each.test_share for each in cell.scores]))
    if len(differences) < 2:
        return figure
    if not differences.any():
        return figure._replace(p_value=1.0)
    p_value = corrected_p_value(differences / np.abs(differences).max(), test_share / (1 - test_share))
    mark = "" if p_value > significance else HIGHER if differences.mean() > 0 else LOWER
    return figure._replace(p_value=p_value, mark=mark)
