import numpy as np
import pytest

import explorer
from explorer.core.progress import Progress
from explorer.core.random import generator
from explorer.learners.ensembles.bagging import Bagging
from explorer.learners.ensembles.bootstrap import Sampler
from tests.support import sample, table

WEKAS_OPTIONS = "weka.classifiers.meta.Bagging -P 100 -S 1 -num-slots 1 -I 10 -W weka.classifiers.trees."


def test_wekas_configuration_pastes_but_for_the_tree_that_we_lack():
    assert explorer.learner(WEKAS_OPTIONS + "J48 -- -C 0.25 -M 2") == Bagging()
    pasted = explorer.learner(WEKAS_OPTIONS + "REPTree -- -M 2 -V 0.001 -N 3 -S 1 -L -1 -I 0.0")
    assert pasted == Bagging(base=explorer.learner("REPTree"))


def test_draws_follow_the_weights():
    weights = np.array([0, 1, 2, 0, 5, 0.5, 1.5])
    shares = np.bincount(Sampler.of(weights).draw(generator(1), 100_000)) / 100_000
    np.testing.assert_allclose(shares, weights / 10, atol=0.005)
    assert shares[0] == shares[3] == 0


@pytest.mark.parametrize(
    ("options", "rmse"), [("-I 4 -S 3 -W J48", 0.441443178), ("-I 4 -P 37 -W DecisionStump", 0.432815939)]
)
def test_gives_wekas_error(options, rmse):
    run = explorer.cross_validate(explorer.learner(f"Bagging {options}"), sample("diabetes"), seed=5)
    assert run.rmse == pytest.approx(rmse, abs=1e-8)


def test_the_out_of_bag_error_is_wekas():
    labels = explorer.learner("Bagging -I 2 -O -W OneR").fit(sample("iris"))
    assert str(labels).endswith("Out-of-bag error: 6.17 %")
    numbers = explorer.learner("Bagging -I 2 -O -W DecisionStump").fit(sample("cpu"))
    assert str(numbers).endswith("Out-of-bag root mean squared error: 127.3255")


def test_the_chart_has_the_out_of_bag_error_of_each_smaller_ensemble():
    data = sample("glass")
    (chart,) = Bagging(6).fit(data).working(data, Progress())
    smaller = [100 * Bagging(count, out_of_bag=True).fit(data).out_of_bag_error for count in range(1, 7)]
    np.testing.assert_allclose(chart.series[0].y, smaller)


def test_a_stage_has_the_sample_that_trained_its_member():
    data, learner = sample("iris"), explorer.learner("Bagging -P 50 -W NaiveBayes")
    stage = learner.fit(data).stage(3, data, Progress())
    assert stage.row_weights.sum() == 75
    assert len(stage.model.members) == 4
    assert str(learner.base.fit(data.with_weights(stage.row_weights))) == str(stage.newest_member)


def test_cumulative_ranges_reach_the_members_only_in_a_test():
    data = table({"x": [0, 1] * 10 + [100, 0.1], "y": [0, 1] * 10 + [0, 0.7], "class": ["a", "b"] * 11})
    model = explorer.learner("Bagging -W IBk -- -cumulative-ranges").fit(data.take(slice(20)))
    test = data.take([20, 21])
    assert model.predict(test)[1] == "a"
    assert model.test_distribution(test, Progress())[1].argmax() == 1
