"""The words and figures of an experiment's table and ranking. The window and every export use them."""

import math
from collections.abc import Sequence

from explorer.core.text.number_format import counted, fixed, plain
from explorer.evaluation.experiment.analysis import HIGHER, LOWER, Analysis, are_paired
from explorer.evaluation.experiment.ranking import Ranking
from explorer.evaluation.scores.ranking import RankingMeasure

TALLY = f"({HIGHER}/ /{LOWER})"
RANKING_COLUMNS = ("Learner", "Mean rank", "Wins", "Losses", "Wins − losses")


def score_title(criterion: RankingMeasure) -> str:
    return criterion.title + (" (%)" if criterion.style == "percent" else "")


def heading(analysis: Analysis) -> str:
    scores = " or ".join(dict.fromkeys(map(score_title, analysis.criteria)))
    return f"{scores}, by {analysis.results.test.description}"


def row_title(analysis: Analysis, row: int) -> str:
    """The data set's name, with its score if the data sets have different ones."""
    name, criterion = analysis.results.data_names[row], analysis.criteria[row]
    return name if len(set(analysis.criteria)) == 1 else f"{name} ({criterion.title})"


def number_text(value: float, criterion: RankingMeasure) -> str:
    if criterion.style == "percent":
        return fixed(100 * value, 2)
    if value and math.isfinite(value) and not 1e-2 <= abs(value) < 1e9 and criterion.style == "quantity":
        return f"{value:.3g}"
    return fixed(value, 2 if abs(value) >= 10 else 3)


def figure_text(analysis: Analysis, row: int, column: int, with_deviation: bool = True) -> str:
    """The cell without its mark. It is "?" if the score is undefined, and empty before the first result."""
    cell, figure = analysis.results.cell(row, column), analysis.figures[row][column]
    if not cell.repeats:
        return "failed" if cell.error else ""
    text = number_text(figure.mean, analysis.criteria[row])
    if with_deviation and not math.isnan(figure.deviation):
        text += f" ± {number_text(figure.deviation, analysis.criteria[row])}"
    if not analysis.results.is_finished(row, column):
        text += f" ({len(cell.repeats)} of {analysis.results.test.repeats})"
    return text


def tally_text(analysis: Analysis, column: int) -> str:
    return "" if column == analysis.base else "({}/{}/{})".format(*analysis.tally(column))


def table_rows(analysis: Analysis) -> list[list[str]]:
    """The body of the table, with the marks, and the tally as its last row."""
    columns = range(len(analysis.results.learner_names))
    rows = [
        [
            row_title(analysis, row),
            *(f"{figure_text(analysis, row, c)} {figures[c].mark or ' '}" for c in columns),
        ]
        for row, figures in enumerate(analysis.figures)
    ]
    return [*rows, [TALLY, *(f"{tally_text(analysis, column)}  " for column in columns)]]


def legend(analysis: Analysis) -> str:
    base = analysis.results.learner_names[analysis.base]
    errors = dict.fromkeys(each.title for each in analysis.criteria if not each.higher_is_better)
    return (
        f"{HIGHER} is significantly higher than {base}, and {LOWER} significantly lower "
        f"(corrected paired t-test, at {plain(analysis.significance)})."
        + "".join(f" For {title}, lower is better." for title in errors)
    )


def why_untested(analysis: Analysis, row: int, column: int) -> str:
    """Why a finished cell has no test against a finished base. Empty if it has one."""
    results, figures = analysis.results, analysis.figures[row]
    pair = column, analysis.base
    if column == analysis.base or figures[column].p_value is not None:
        return ""
    if not all(results.is_finished(row, each) and not math.isnan(figures[each].mean) for each in pair):
        return ""
    if not are_paired(*(results.cell(row, each) for each in pair)):
        return "Its steps give it other test rows or classes than the base, so the two are not compared"
    return "A test needs at least two folds or repeats with a score"


def remarks(analysis: Analysis) -> list[str]:
    """A line for each cell that failed or could not be tested."""
    results = analysis.results
    return [
        f"{learner} on {data}: {reason}"
        for row, data in enumerate(results.data_names)
        for column, learner in enumerate(results.learner_names)
        if (reason := results.cell(row, column).error or why_untested(analysis, row, column))
    ]


def ranking_rows(ranking: Ranking, names: Sequence[str]) -> list[list[str]]:
    return [
        [names[column], fixed(mean_rank, 2), str(wins), str(losses), str(wins - losses)]
        for column, mean_rank, wins, losses in ranking.standings
    ]


def ranking_verdict(ranking: Ranking, analysis: Analysis) -> str:
    p_value = "p < 0.001" if ranking.p_value < 0.001 else f"p = {fixed(ranking.p_value)}"
    left_out = len(analysis.figures) - len(ranking.rows)
    opening = f"Over {counted(len(ranking.rows), 'data set')}"
    if left_out:
        opening += f" (leaving out {left_out} on which not every learner could be compared)"
    if ranking.p_value > analysis.significance:
        return f"{opening}, the differences in rank could well be chance (Friedman's test, {p_value})."
    return (
        f"{opening}, the learners differ (Friedman's test, {p_value}). Two differ clearly if their mean "
        f"ranks are at least {fixed(ranking.critical_difference, 2)} apart (Nemenyi's critical difference)."
    )
