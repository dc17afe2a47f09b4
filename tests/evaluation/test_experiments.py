import numpy as np
import pytest
from scipy import stats

import explorer
from explorer import (
    Costs,
    CrossValidation,
    PercentageSplit,
    TrainingSet,
    compare,
    cross_validate,
    evaluate,
    learner,
)
from explorer.evaluation.testbed import Testbed
from explorer.evaluation.tuning.parameter_axes import find_axis, sweepable
from tests.support import sample, table


def test_the_t_test_is_corrected_for_overlapping_training_sets():
    tree, rule = (
        cross_validate(learner(name), sample("glass"), folds=5, repeats=3) for name in ("J48", "OneR")
    )
    plain_t = stats.ttest_rel(tree.fold_scores, rule.fold_scores).statistic
    corrected_t = plain_t * np.sqrt((1 / 15) / (1 / 15 + 1 / 4))
    assert compare(tree, rule).p_value == pytest.approx(2 * stats.t.sf(corrected_t, 14))
    assert compare(rule, tree).advantage == -compare(tree, rule).advantage


def test_the_verdict_is_in_words():
    tree, unpruned, zero = (
        cross_validate(learner(spec), sample("diabetes")) for spec in ("J48", "J48 -U", "ZeroR")
    )
    assert compare(zero, tree).significant
    assert compare(zero, tree).words.startswith("J48 beats ZeroR by 8.7 points")
    assert "could well be chance" in compare(tree, unpruned).words
    assert "the same in every fold" in compare(tree, tree).words
    stump, mean = (cross_validate(learner(name), sample("cpu")) for name in ("DecisionStump", "ZeroR"))
    assert compare(stump, mean).advantage > 0


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"protocol": CrossValidation(seed=2)}, "different folds"),
        ({"protocol": PercentageSplit()}, "One test set"),
        ({"costs": Costs("[0 1; 5 0]")}, "different costs"),
    ],
)
def test_runs_that_were_not_tested_alike_get_no_verdict(settings, reason):
    zero, data = learner("ZeroR"), sample("vote")
    verdict = compare(evaluate(zero, data), evaluate(zero, data, **settings))
    assert verdict.p_value is None
    assert reason in verdict.words


def test_a_sweep_shows_overfitting():
    swept = explorer.sweep(learner("OneR"), Testbed(sample("diabetes"), TrainingSet()), "minBucketSize")
    scores = {point.x: (round(point.score, 3), round(point.training_score, 3)) for point in swept.points}
    assert scores[1] == (0.572, 0.875)
    assert scores[6][0] == 0.715
    assert swept.best.score == max(point.score for point in swept.points)
    assert swept.best.learner == learner(f"OneR -B {swept.best.x}")


def test_nested_parameters_sweep_and_idle_ones_do_not():
    bagging = learner("Bagging -W J48")
    assert find_axis(bagging, "-C").set_in(bagging, 0.1) == learner("Bagging -W J48 -- -C 0.1")
    assert "-C" not in [axis.parameter.flag for axis in sweepable(learner("J48 -U"))]
    with pytest.raises(explorer.OptionError, match="confidenceFactor"):
        find_axis(learner("J48"), "confidense")


def test_the_winner_among_equals_is_optimistic_and_the_nested_score_is_not():
    best, nested = [], []
    for seed in range(3):
        random = np.random.default_rng(seed)
        noise = table({f"x{j}": random.random(40) for j in range(6)} | {"y": ["a", "b"] * 20})
        testbed = Testbed(noise, CrossValidation(5))
        swept = explorer.sweep(learner("OneR"), testbed, "-B", values=range(1, 9))
        honest = explorer.nested_score(swept, testbed)
        best.append(swept.best.score)
        nested.append(honest.measures.score)
    assert np.mean(nested) < np.mean(best) - 0.04
    assert len(honest.chosen) == 5
    assert honest.measures.score_text in honest.words


def test_with_one_value_the_nested_score_is_the_plain_one():
    testbed = Testbed(sample("iris"), CrossValidation(3), explorer.recipe("Discretize"))
    swept = explorer.sweep(learner("J48"), testbed, "-M", values=[4])
    assert (
        explorer.nested_score(swept, testbed).measures.mae
        == evaluate(learner("J48 -M 4"), sample("iris"), CrossValidation(3), testbed.recipe).mae
    )


def test_a_learning_curve_rises_to_the_score_of_the_run():
    run = evaluate(learner("J48"), sample("iris"))
    points = explorer.learning_curve(run.learner, run.testbed)
    assert [point.x for point in points] == sorted({point.x for point in points})
    assert (points[-1].x, points[-1].score) == (135, run.score)
    assert points[0].score < 0.6
    assert points[0].size.number < points[-1].size.number
