"""Ranking the learners over all the data sets: Friedman's test and Nemenyi's critical difference.

Demšar, "Statistical Comparisons of Classifiers over Multiple Data Sets", 2006.
"""

import functools
import math
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc

from explorer.core.arrays import Floats
from explorer.evaluation.experiment.analysis import Analysis, are_paired, with_base

_DIGITS = 12
"""Means that agree in so many digits are tied."""


class Standing(NamedTuple):
    column: int
    """The learner's place in the experiment."""
    mean_rank: float
    wins: int
    """Its significant wins over each other learner on each data set, as in Weka's ranking."""
    losses: int


class Ranking(NamedTuple):
    standings: tuple[Standing, ...]
    """The best first."""
    rows: tuple[int, ...]
    """The data sets that count: those on which every ranked learner has finished, on the same folds."""
    p_value: float
    """Friedman's: how often equally good learners would have ranks that differ so much."""
    critical_difference: float
    groups: tuple[tuple[int, int], ...]
    """The first and last places in `standings` of each run of learners that cannot be told apart."""


def rank(analysis: Analysis) -> Ranking | None:
    """None unless at least two learners have finished on the same data set."""
    results, places = analysis.results, range(len(analysis.figures))

    def has_score(row: int, column: int) -> bool:
        return results.is_finished(row, column) and not math.isnan(analysis.figures[row][column].mean)

    def counts(row: int) -> bool:
        first = results.cell(row, columns[0])
        return all(has_score(row, c) and are_paired(first, results.cell(row, c)) for c in columns)

    columns = [c for c in range(len(results.learner_names)) if any(has_score(row, c) for row in places)]
    if len(columns) < 2 or not (rows := tuple(filter(counts, places))):
        return None
    ranks = np.array([_ranks(analysis, row, columns) for row in rows])
    wins = _wins(analysis)
    unsorted = (
        Standing(column, float(mean), int(wins[column].sum()), int(wins[:, column].sum()))
        for column, mean in zip(columns, ranks.mean(axis=0), strict=True)
    )
    standings = tuple(sorted(unsorted, key=lambda each: each.mean_rank))
    p_value = friedman_test(ranks)
    difference = critical_difference(len(columns), len(rows), analysis.significance)
    # Nemenyi's test applies only once Friedman's has found some difference.
    reach = difference if p_value <= analysis.significance else math.inf
    return Ranking(standings, rows, p_value, difference, _groups([s.mean_rank for s in standings], reach))


def friedman_test(ranks: Floats) -> float:
    """The p-value for ranks indexed [data set, learner], with the correction for ties."""
    learners = ranks.shape[1]
    centred = ranks - (learners + 1) / 2
    if not centred.any():
        return 1.0
    statistic = (learners - 1) * (centred.sum(axis=0) ** 2).sum() / (centred**2).sum()
    return float(chdtrc(learners - 1, statistic))


def critical_difference(learners: int, data_sets: int, significance: float) -> float:
    """By how much two mean ranks must differ."""
    return _critical_value(learners, significance) * math.sqrt(learners * (learners + 1) / (6 * data_sets))


@functools.cache
def _critical_value(learners: int, significance: float) -> float:
    from scipy.stats import studentized_range  # slow to import

    return float(studentized_range.ppf(1 - significance, learners, np.inf)) / math.sqrt(2)


def _ranks(analysis: Analysis, row: int, columns: list[int]) -> Floats:
    """1 is the best. Tied learners share the mean of their places."""
    means = np.array([float(f"{analysis.figures[row][column].mean:.{_DIGITS}g}") for column in columns])
    losses = -means if analysis.criteria[row].higher_is_better else means
    better, tied = (losses < losses[:, None]).sum(axis=1), (losses == losses[:, None]).sum(axis=1)
    return better + (tied + 1) / 2


def _wins(analysis: Analysis) -> np.ndarray:
    """Indexed [winner, loser]: on how many data sets one learner is significantly better than another."""
    columns, rows = range(len(analysis.results.learner_names)), range(len(analysis.figures))
    against = [with_base(analysis, base) for base in columns]
    return np.array(
        [[sum(each.is_win(row, column) for row in rows) for each in against] for column in columns]
    )


def _groups(mean_ranks: list[float], reach: float) -> tuple[tuple[int, int], ...]:
    groups: list[tuple[int, int]] = []
    for first, lowest in enumerate(mean_ranks):
        last = sum(other - lowest < reach for other in mean_ranks) - 1
        if last > first and (not groups or last > groups[-1][1]):
            groups.append((first, last))
    return tuple(groups)
