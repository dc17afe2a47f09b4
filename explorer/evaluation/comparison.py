"""Whether one run really beats another: the corrected resampled t-test.

Nadeau and Bengio, "Inference for the Generalization Error", 2003. Folds share most of their training rows, so
the plain t-test would find differences that are not there.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import stdtr

from explorer.core.arrays import Floats
from explorer.core.numbers import fixed
from explorer.evaluation.measures import ACCURACY
from explorer.evaluation.run import Run

SIGNIFICANCE = 0.05


class Comparison(NamedTuple):
    words: str
    """The verdict, or why there can be none."""
    p_value: float | None = None
    advantage: float | None = None
    """By how much the first run is better in the mean fold; negative if it is worse."""

    @property
    def significant(self) -> bool:
        return self.p_value is not None and self.p_value < SIGNIFICANCE


def compare(first: Run, second: Run, names: tuple[str, str] | None = None) -> Comparison:
    """`names` are what the words call the runs."""
    if reason := _obstacle(first, second):
        return Comparison(reason)
    differences = first.criterion.advantage(first.fold_scores, second.fold_scores)
    differences = differences[np.isfinite(differences)]
    if len(differences) < 2:
        return Comparison("These runs cannot be compared: fewer than two folds have a score.")
    one, other = names or _names(first, second)
    if not differences.any():
        return Comparison(f"{one} and {other} score the same in every fold.", 1.0, 0.0)
    advantage, p_value = float(differences.mean()), corrected_t_test(differences, first.predictions.folds)
    better, worse = (one, other) if advantage > 0 else (other, one)
    if first.criterion == ACCURACY:
        margin = f"{fixed(100 * abs(advantage), 1)} points"
    else:
        margin = f"{first.criterion.text(abs(advantage))} in {first.criterion.name}"
    evidence = f"corrected resampled t-test, {'p < 0.001' if p_value < 0.001 else f'p = {fixed(p_value)}'}"
    if p_value < SIGNIFICANCE:
        words = f"{better} beats {worse} by {margin}, which is unlikely to be chance ({evidence})."
    else:
        words = f"{better} is ahead of {worse} by {margin}, but that could well be chance ({evidence})."
    return Comparison(words, p_value, advantage)


def corrected_t_test(differences: Floats, folds: int) -> float:
    """The two-sided p-value for the differences in each fold of some repeats of cross-validation."""
    test_to_training = 1 / (folds - 1)
    variance = (1 / len(differences) + test_to_training) * differences.var(ddof=1)
    t = abs(differences.mean()) / math.sqrt(variance) if variance > 0 else math.inf
    return float(2 * stdtr(len(differences) - 1, -t))


def _obstacle(first: Run, second: Run) -> str | None:
    one, other = first.predictions, second.predictions
    if min(one.folds, other.folds) < 2:
        return "One test set cannot show whether a difference is chance: compare runs by cross-validation."
    same_folds = one.repeats == other.repeats and all(
        np.array_equal(getattr(one, name), getattr(other, name), equal_nan=name == "actual")
        for name in ("part_sizes", "row_ids", "weights", "actual")
    )
    if not same_folds or first.is_numeric != second.is_numeric:
        return "These runs were tested on different folds: give them the same rows, class, folds and seed."
    costs = [None if run.cost_matrix is None else run.cost_matrix.tolist() for run in (first, second)]
    if costs[0] != costs[1]:
        return "These runs were judged by different costs: give them the same cost matrix."
    return None


def _names(first: Run, second: Run) -> tuple[str, str]:
    if first.learner != second.learner:
        return first.learner.spec, second.learner.spec
    return f"{first.learner} (the first run)", f"{second.learner} (the second run)"
