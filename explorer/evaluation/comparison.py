"""Whether one run really beats another: the corrected resampled t-test.

Nadeau and Bengio, "Inference for the Generalization Error", 2003. Folds share most of their training rows, so
the plain t-test would find differences that are not there.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import stdtr

from explorer.core.arrays import Floats
from explorer.core.text.number_format import fixed, short
from explorer.data.dataset import Dataset
from explorer.evaluation.protocols import TimeFolds
from explorer.evaluation.run import Run
from explorer.evaluation.scores.ranking import ACCURACY, RMSE, RankingMeasure

SIGNIFICANCE = 0.05
_EVEN_FOLDS = 1.05
"""If the heaviest fold is within this factor of the lightest, the folds count equally, as in the paper."""


class Comparison(NamedTuple):
    words: str
    """The verdict, or why there can be none."""
    p_value: float | None = None
    advantage: float | None = None
    """By how much the first run's score is better; negative if it is worse."""

    @property
    def significant(self) -> bool:
        return self.p_value is not None and self.p_value < SIGNIFICANCE


def compare(first: Run, second: Run, names: tuple[str, str] | None = None) -> Comparison:
    """The words give the leader and the gap by the runs' own scores. `names` are what they call the runs."""
    if reason := _why_not_comparable(first, second):
        return Comparison(reason)
    differences = _fold_differences(first, second)
    if len(differences) < 2:
        return Comparison("These runs cannot be compared: fewer than two folds have a score.")
    one, other = names or _names(first, second)
    criterion, setting = first.criterion, _other_differences(first, second)
    if not differences.any() and (first.score_is_mean_of_rows or first.score == second.score):
        return Comparison(f"{setting}{one} and {other} score the same in every fold.", 1.0, 0.0)
    advantage = float(criterion.advantage(first.score, second.score))
    p_value = corrected_t_test(differences, first.predictions.folds, isinstance(first.protocol, TimeFolds))
    better, worse = (one, other) if advantage > 0 else (other, one)
    gap = _gap_text(criterion, first.score, second.score)
    evidence = f"corrected resampled t-test, {'p < 0.001' if p_value < 0.001 else f'p = {fixed(p_value)}'}"
    if gap is None:
        words = f"{one} and {other} have the same score, {first.score_text}."
    elif not first.score_is_mean_of_rows and criterion.advantage(differences.mean(), 0) * advantage <= 0:
        p_value = 1.0
        words = (
            f"{better} is ahead of {worse} by {gap}, but not in the average fold, so that could be chance."
        )
    elif p_value < SIGNIFICANCE:
        words = f"{better} beats {worse} by {gap}, which is unlikely to be chance ({evidence})."
    else:
        words = f"{better} is ahead of {worse} by {gap}, but that could well be chance ({evidence})."
    return Comparison(setting + words, p_value, advantage)


def corrected_t_test(differences: Floats, folds: int, is_forward: bool = False) -> float:
    """The two-sided p-value for the differences in each fold of some repeats of cross-validation."""
    # Forward in time, the folds train on 1, 2, … periods: (folds + 1) / 2 of them on average.
    return corrected_p_value(differences, 2 / (folds + 1) if is_forward else 1 / (folds - 1))


def corrected_p_value(differences: Floats, test_to_training: float) -> float:
    """`test_to_training` is the size of a test set over the size of a training set."""
    variance = (1 / len(differences) + test_to_training) * differences.var(ddof=1)
    t = abs(differences.mean()) / math.sqrt(variance) if variance > 0 else math.inf
    return float(2 * stdtr(len(differences) - 1, -t))


@np.errstate(all="ignore")  # a fold with no score gives NaN, and is left out
def _fold_differences(first: Run, second: Run) -> Floats:
    """The difference in each fold, such that the mean difference is that of all the rows together."""
    unit = max(abs(first.score), abs(second.score)) if first.is_numeric else 1
    differences = _fold_terms(first, unit or 1) - _fold_terms(second, unit or 1)
    return differences[np.isfinite(differences)]


def _fold_terms(run: Run, unit: float) -> Floats:
    if not run.score_is_mean_of_rows:
        return run.fold_scores
    # Squared errors add up over the folds. Their roots do not: the root of one row's is its absolute error.
    power = 2 if run.criterion.measure == RMSE.measure else 1
    terms, pooled = (run.fold_scores / unit) ** power, (run.score / unit) ** power
    weights = run.fold_weights[run.fold_weights > 0]
    if not len(weights) or weights.max() <= _EVEN_FOLDS * weights.min():
        return terms
    return pooled + (terms - pooled) * run.fold_weights / weights.mean()


def _gap_text(criterion: RankingMeasure, score: float, other: float) -> str | None:
    """The difference of the scores as they are printed, so that a reader can check it. None if they tie."""
    more_digits = criterion.digits_apart(score, other)
    gap = abs(criterion.as_printed(score, more_digits) - criterion.as_printed(other, more_digits))
    if gap == 0:
        return None
    if criterion.style != "percent":
        return f"{criterion.text(gap)} in {criterion.name}"
    points = short(100 * gap, 9)
    of_what = "" if criterion == ACCURACY else f" of {criterion.name}"
    return f"{points if '.' in points else points + '.0'} points{of_what}"


def _other_differences(first: Run, second: Run) -> str:
    """Opening words on what differs besides the learners, since the gap may come from that."""
    differing = {
        "data": not _same_data(first.data, second.data),
        "recipes": first.recipe != second.recipe,
        "ways of using the costs": first.costs.least_cost != second.costs.least_cost,
        "thresholds": not first.scoring.predicts_like(second.scoring),
    }
    named = " and ".join(name for name, differs in differing.items() if differs)
    return f"With different {named}, " if named else ""


def _same_data(one: Dataset, other: Dataset) -> bool:
    return one is other or (
        one.attributes == other.attributes
        and np.array_equal(one.weights, other.weights)
        and all(np.array_equal(one.column(j), other.column(j), True) for j in range(len(one.attributes)))
    )


def _why_not_comparable(first: Run, second: Run) -> str | None:
    one, other = first.predictions, second.predictions
    if min(one.folds, other.folds) < 2:
        return "One test set cannot show whether a difference is chance: compare runs by cross-validation."
    same_folds = one.repeats == other.repeats and all(
        np.array_equal(getattr(one, name), getattr(other, name), equal_nan=name == "actual")
        for name in ("part_sizes", "row_ids", "weights", "actual")
    )
    if not same_folds or first.is_numeric != second.is_numeric:
        setting = _other_differences(first, second)
        return (
            f"{setting}{'these' if setting else 'These'} runs were tested on different folds: "
            "give them the same rows, class, folds and seed."
        )
    costs = [None if run.cost_matrix is None else run.cost_matrix.tolist() for run in (first, second)]
    if costs[0] != costs[1]:
        return "These runs were judged by different costs: give them the same cost matrix."
    if first.criterion != second.criterion:
        return "These runs were judged by different scores: give them the same score and class of interest."
    return None


def _names(first: Run, second: Run) -> tuple[str, str]:
    if first.learner != second.learner:
        return first.learner.spec, second.learner.spec
    return f"{first.learner} (the first run)", f"{second.learner} (the second run)"
