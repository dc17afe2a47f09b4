"""The baseline and the verdict agree with the scores that stand beside them."""

import json

import numpy as np
import pytest
from scipy import stats

import explorer
from explorer import compare, cross_validate, evaluate, learner
from explorer.cli import main
from explorer.evaluation.costs import Costs
from explorer.evaluation.protocols import CrossValidation, LeaveOneOut, PercentageSplit, TrainingSet
from explorer.filters.registry import recipe
from tests.support import sample, sample_path, table

MISSES_COST_FIVE = "[0 1; 5 0]"


@pytest.mark.parametrize("least_cost", [False, True])
@pytest.mark.parametrize("protocol", [TrainingSet(), CrossValidation(repeats=2), LeaveOneOut()])
def test_with_costs_the_baseline_is_the_cheapest_class(protocol, least_cost):
    run = evaluate(learner("ZeroR"), sample("diabetes"), protocol, costs=Costs(MISSES_COST_FIVE, least_cost))
    assert run.baseline.score == pytest.approx(500 / 768)
    assert run.headline.baseline == "baseline 0.651"
    assert ("always predicts the cheapest class" in explorer.report(run)) != least_cost


def test_the_command_gives_that_baseline(capsys):
    file = str(sample_path("diabetes"))
    main(["classify", file, "--learner", "OneR", "--costs", MISSES_COST_FIVE, "--json"])
    assert json.loads(capsys.readouterr().out)["baseline"]["score"] == pytest.approx(500 / 768)


def test_the_cheapest_class_follows_the_true_counts():
    data = table({"x": range(11), "class": ["a"] * 10 + ["b"]})
    run = evaluate(learner("ZeroR"), data, TrainingSet(), costs=Costs("[0 1; 7 0]"))
    assert run.baseline.score == pytest.approx(7 / 11)


def test_the_cheapest_class_is_chosen_without_the_test_rows():
    data = table({"x": range(20), "class": ["a"] * 9 + ["b"] * 11})
    run = evaluate(learner("ZeroR"), data, PercentageSplit(50, True), costs=Costs(MISSES_COST_FIVE))
    assert run.baseline.score == 5


def test_leave_one_out_compares_squared_errors():
    near, line = (
        evaluate(learner(s), sample("cpu"), LeaveOneOut()) for s in ("IBk -K 3", "LinearRegression")
    )
    verdict = compare(near, line)
    assert (near.criterion.text(near.score), line.criterion.text(line.score)) == ("75.96", "68.93")
    assert verdict.words.startswith("LinearRegression is ahead of IBk -K 3 by 7.03 in root mean squared")
    assert verdict.advantage == pytest.approx(line.rmse - near.rmse)
    squares = [(run.predictions.predicted - run.predictions.actual) ** 2 for run in (near, line)]
    t = stats.ttest_rel(*squares).statistic * np.sqrt((1 / 209) / (1 / 209 + 1 / 208))
    assert verdict.p_value == pytest.approx(2 * stats.t.sf(abs(t), 208))


def test_a_heavy_row_counts_in_the_test_as_in_the_score():
    x = np.arange(40)
    labels = ["a"] * 20 + ["b"] * 19 + ["a"]
    data = table({"x": x, "class": labels}, np.where(x == 39, 30.0, 1.0))
    zero, near = (evaluate(learner(name), data, LeaveOneOut()) for name in ("ZeroR", "IBk"))
    assert zero.score > near.score and zero.fold_scores.mean() < near.fold_scores.mean()
    verdict = compare(near, zero)
    assert verdict.words.startswith("ZeroR is ahead of IBk")
    assert not verdict.significant


def test_a_small_gap_is_not_zero_points():
    data = table({"x": ["p"] * 9996 + ["q"] * 4, "class": ["a"] * 9986 + ["b"] * 14})
    rule, zero = (evaluate(learner(name), data) for name in ("OneR", "ZeroR"))
    assert (rule.score_text, zero.score_text) == ("99.9 % correct",) * 2
    assert "by 0.04 points" in compare(zero, rule).words
    assert rule.headline.parts[:2] == ["99.90 % correct", "baseline 99.86 %"]


@pytest.mark.parametrize("name", ["iris", "labor", "weather.numeric"])
def test_the_leader_and_the_gap_are_those_of_the_printed_scores(name):
    specs = ("J48", "OneR", "IBk", "IBk -K 3", "NaiveBayes")
    first, *others = (cross_validate(learner(spec), sample(name)) for spec in specs)
    for other in others:
        worse, better = sorted((first, other), key=lambda run: run.score)
        gap = float(better.score_text.split()[0]) - float(worse.score_text.split()[0])
        words = compare(first, other).words
        if gap == 0:
            assert "the same" in words
        else:
            assert words.startswith(f"{better.learner.spec} ") and f" by {gap:.1f} points" in words


def test_the_verdict_says_what_else_differs():
    data, tree = sample("diabetes"), learner("J48")
    run = cross_validate(tree, data)
    binned = cross_validate(tree, data, recipe=recipe("Discretize"))
    fewer_columns = cross_validate(tree, data.select([0, 2, 8]).with_class("class"))
    assert compare(run, binned).words.startswith("With different recipes, ")
    assert compare(run, fewer_columns).words.startswith("With different data, J48 (the first run)")
    assert compare(run, cross_validate(tree, sample("vote"))).words.startswith("With different data, these")
    read_again = cross_validate(learner("OneR"), explorer.load(sample_path("diabetes")))
    assert compare(run, read_again).words.startswith("J48 ")


@pytest.mark.parametrize("unit", [1e-200, 1e200])
def test_the_verdict_and_the_spread_do_not_depend_on_the_unit(unit):
    x, found = np.arange(30.0), []
    for scale in (1, unit):
        data = table({"x": x, "y": (x + np.sin(x)) * scale})
        near, mean = (cross_validate(learner(name), data) for name in ("IBk", "ZeroR"))
        found.append((compare(near, mean).p_value, mean.spread / scale))
    assert found[1] == pytest.approx(found[0])
