"""An experiment's means, marks and ranks."""

import dataclasses

import numpy as np
import pytest
from scipy import stats

import explorer
from explorer.evaluation.experiment.analysis import analyse
from explorer.evaluation.experiment.fold_measures import MEASURES, fold_measures, plain_fold_measures
from explorer.evaluation.experiment.ranking import critical_difference, friedman_test, rank
from explorer.evaluation.experiment.running import experiment
from explorer.presentation.experiment import table
from explorer.presentation.experiment.diagram import critical_difference_diagram
from tests.support import sample


def printed(analysis):
    return [[text.strip() for text in row[1:]] for row in table.table_rows(analysis)]


def test_means_deviations_and_marks_are_those_of_wekas_experimenter():
    results = experiment([sample("iris"), sample("glass"), sample("vote")], ["J48", "ZeroR", "NaiveBayes"])
    assert printed(analyse(results)) == [
        ["94.73 ± 5.30", "33.33 ± 0.00 *", "95.53 ± 5.02"],
        ["67.58 ± 9.30", "35.51 ± 2.15 *", "49.45 ± 9.50 *"],
        ["96.57 ± 2.56", "61.38 ± 0.81 *", "90.02 ± 3.91 *"],
        ["", "(0/0/3)", "(0/1/2)"],
    ]


def test_repeated_splits_are_wekas():
    results = experiment(
        [sample("breast-cancer"), sample("contact-lenses")], ["J48", "ZeroR", "OneR"], split=66
    )
    assert printed(analyse(results))[:2] == [
        ["72.03 ± 3.45", "70.37 ± 0.28", "68.22 ± 2.34 *"],
        ["86.49 ± 8.91", "62.42 ± 4.64 *", "61.31 ± 17.72"],
    ]


def test_a_higher_error_is_marked_as_weka_marks_it_but_is_a_loss():
    analysis = analyse(experiment([sample("cpu")], ["LinearRegression", "ZeroR"]))
    assert printed(analysis)[0] == ["62.79 ± 25.25", "146.56 ± 67.74 v"]
    assert [tuple(each) for each in rank(analysis).standings] == [(0, 1, 1, 0), (1, 2, 0, 1)]


def test_repeat_r_has_the_folds_of_seed_r():
    frame = experiment([sample("labor")], ["J48  -M 3"], repeats=3, folds=4).to_pandas()
    third = frame[frame["repeat"] == 3]
    run = explorer.cross_validate(explorer.learner("J48 -M 3"), sample("labor"), folds=4, seed=3)
    assert third["accuracy"].tolist() == pytest.approx(run.fold_scores)
    assert third[["data", "learner", "fold"]].values.tolist() == [
        ["labor", "J48  -M 3", f] for f in (1, 2, 3, 4)
    ]
    assert all(hasattr(run, name) for name in MEASURES)


@pytest.mark.parametrize(("name", "folds"), [("glass", 10), ("labor", 5), ("contact-lenses", 24)])
@pytest.mark.parametrize("is_awkward", [False, True])
def test_the_fast_measures_equal_a_runs_own(name, folds, is_awkward):
    run = explorer.cross_validate(explorer.learner("J48"), sample(name), folds)
    predictions, random = run.predictions, np.random.default_rng(1)
    if is_awkward:
        unknown, unclassified, weightless = random.random((3, len(predictions))) < 0.15
        predictions = dataclasses.replace(
            predictions,
            actual=np.where(unknown, np.nan, predictions.actual),
            predicted=np.where(unclassified, np.nan, predictions.predicted),
            distribution=predictions.distribution * ~unclassified[:, None],
            weights=random.random(len(predictions)) * ~weightless,
        )
    fast, plain = (way(predictions, run.interest) for way in (fold_measures, plain_fold_measures))
    np.testing.assert_allclose(fast, plain, atol=1e-9)


def test_learners_with_other_test_rows_are_not_compared():
    analysis = analyse(experiment([sample("iris")], ["ZeroR", "RemoveRows -R 1 | J48", "ZeroR"], 2))
    assert [(figure.p_value, figure.mark) for figure in analysis.figures[0]] == [
        (None, ""),
        (None, ""),
        (1, ""),
    ]
    assert "other test rows" in table.remarks(analysis)[0]
    assert rank(analysis) is None


def test_the_tests_of_ranks_agree_with_scipy_and_demsar():
    scores = np.random.default_rng(1).integers(0, 4, (12, 5)) + np.arange(5) // 2
    assert friedman_test(stats.rankdata(scores, axis=1)) == pytest.approx(
        stats.friedmanchisquare(*scores.T).pvalue
    )
    assert critical_difference(4, 14, 0.05) == pytest.approx(1.25, abs=0.005)
    assert critical_difference(4, 14, 0.1) == pytest.approx(1.12, abs=0.005)


def test_bars_join_the_learners_within_the_critical_difference():
    data = [sample(name) for name in ("iris", "glass", "vote", "soybean", "segment-test")]
    results = experiment(data, ["ZeroR", "J48", "OneR"], repeats=1, folds=5)
    ranking = rank(analyse(results))
    assert [(each.column, each.mean_rank) for each in ranking.standings] == [(1, 1), (2, 2), (0, 3)]
    assert ranking.groups == ((0, 1), (1, 2))
    diagram = critical_difference_diagram(ranking, results.learner_names, 1000)
    assert [(line.x1, line.x2) for line in diagram.lines if line.is_bar] == [(276, 504), (496, 724)]
    assert rank(analyse(results, significance=0.001)).groups == ((0, 2),)
