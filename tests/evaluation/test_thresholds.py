"""Thresholds, and the curves from which they are read."""

import dataclasses

import numpy as np
import pandas as pd
import pytest

import explorer
from explorer.core.progress import Progress
from explorer.evaluation.curves import calibration_curve, threshold_curve
from explorer.evaluation.scores.threshold_choice import best_f1_threshold, least_cost_threshold
from explorer.learners.base import cheapest_class
from explorer.learners.wrappers.threshold import ThresholdModel
from tests.support import sample

BAYES, J48 = map(explorer.learner, ("NaiveBayes", "J48"))


@pytest.mark.parametrize(("name", "positive"), [("diabetes", 1), ("glass", 2), ("labor", 0)])
def test_no_other_threshold_beats_the_chosen_one(name, positive):
    run = explorer.cross_validate(J48, sample(name))
    tested = run.predictions
    costs = np.random.default_rng(1).uniform(1, 9, (len(run.labels),) * 2) * (1 - np.eye(len(run.labels)))

    def decided(threshold):
        return ThresholdModel(run.model.schema, run.model, positive, threshold).decide(tested.distribution)

    def f1(threshold):
        picked, actual = decided(threshold) == positive, tested.actual == positive
        return 2 * (picked & actual).sum() / (picked.sum() + actual.sum())

    def cost(threshold):
        return costs[tested.actual.astype(int), decided(threshold)].sum()

    every = [*np.unique(tested.distribution[:, positive].round(12)), 1]
    assert f1(best_f1_threshold(tested, positive)) == pytest.approx(max(map(f1, every)))
    assert cost(least_cost_threshold(tested, positive, costs)) == pytest.approx(min(map(cost, every)))


@pytest.mark.parametrize("threshold", [0, 0.25, 0.5, 1])
def test_a_tree_is_labelled_with_the_classes_that_the_threshold_gives(threshold):
    data = sample("glass")
    model = ThresholdModel(data.schema, J48.fit(data), 1, threshold)
    distribution = model.predict_proba(data)
    assert (model.decide(distribution) == 1).tolist() == (distribution[:, 1] >= threshold).tolist()
    assert (cheapest_class(distribution, model.innermost.costs) == model.decide(distribution)).all()
    titles = [section.title for section in model.explain(data.take([0]), Progress()).sections]
    assert titles[0] == "The threshold" and not any("cost" in title for title in titles)


@pytest.mark.parametrize("rule", ["f1", "cost"])
def test_the_test_rows_have_no_say_in_a_chosen_threshold(rule):
    data, costs = sample("diabetes"), explorer.Costs("[0 1; 4 0]")
    scoring = explorer.Scoring(threshold=rule)
    run = explorer.cross_validate(BAYES, data, 3, costs=costs, scoring=scoring)
    for fold, split in enumerate(run.testbed.splits(BAYES, Progress())):
        alone = explorer.cross_validate(BAYES, data.take(split.training()), costs=costs, scoring=scoring)
        predicted = run.predictions.predicted[run.predictions.fold == fold]
        assert (alone.model.votes(data.take(split.test), Progress()) == predicted).all()
    usual = explorer.cross_validate(BAYES, data, 3, costs=costs)
    assert run.f1 > usual.f1 and run.average_cost < usual.average_cost


def test_a_threshold_is_chosen_on_folds_that_keep_groups_together():
    """Each patient's rows are alike and the class is noise. Plain inner folds would find every row."""
    random = np.random.default_rng(1)
    patients = {"patient": np.arange(60), "x": random.random(60), "ill": random.random(60) < 0.3}
    frame = pd.DataFrame(patients).loc[np.repeat(np.arange(60), 5)]
    data, without_patient = explorer.from_pandas(frame), explorer.recipe("Remove -R patient")

    def threshold(**folds):
        scoring = explorer.Scoring(threshold="f1")
        learner = explorer.learner("IBk")
        return explorer.cross_validate(
            learner, data, 2, recipe=without_patient, scoring=scoring, **folds
        ).threshold

    assert threshold(group="patient") < 0.01 < 0.4 < threshold()


def test_the_threshold_travels_with_the_saved_model(tmp_path):
    data, recipe = sample("diabetes"), explorer.recipe("Discretize")
    run = explorer.evaluate(BAYES, data, recipe=recipe, scoring=explorer.Scoring(threshold=0.2))
    assert run.confusion[::-1, ::-1].tolist() == threshold_curve(run.predictions, 1).matrix_at(0.2).tolist()
    explorer.save_model(run.model, tmp_path / "m")
    kept = explorer.load_model(tmp_path / "m")
    assert ((kept.predict(data) == "tested_positive") == (kept.predict_proba(data)[:, 1] >= 0.2)).all()
    assert str(kept).endswith("Predicts tested_positive if its probability is at least 0.2")
    with pytest.raises(explorer.DataError, match="for no class"):
        dataclasses.replace(run.core_model, positive=2).validate()


def test_gain_lift_and_calibration_count_the_rows():
    tested = explorer.cross_validate(BAYES, sample("diabetes").take(slice(760))).predictions
    order = np.argsort(tested.distribution[:, 1])
    probabilities, actual = tested.distribution[order, 1], tested.actual[order]
    curve = threshold_curve(tested, 1)
    tenth = np.searchsorted(curve.share_picked, 0.1)
    assert curve.true_positive_rate[tenth] == pytest.approx(actual[-76:].sum() / actual.sum())
    assert curve.lift[tenth] == pytest.approx(actual[-76:].mean() / actual.mean())
    calibration = calibration_curve(tested, 1)
    assert calibration.predicted == pytest.approx(probabilities.reshape(10, -1).mean(axis=1))
    assert calibration.observed == pytest.approx(actual.reshape(10, -1).mean(axis=1))
