from dataclasses import dataclass

import numpy as np
import pytest

import explorer
from explorer import Costs, CrossValidation, LeaveOneOut, PercentageSplit, SuppliedTest, TrainingSet, evaluate
from explorer.core.system.threads import thread_limit
from explorer.evaluation.protocols import PROTOCOLS
from explorer.learners.rules.zero_r import ZeroR
from tests.support import fresh, sample, sample_path, table

J48 = explorer.learner("J48")


@dataclass(frozen=True)
class DrawnOnFirstHundred(ZeroR):
    @property
    def seen_row_ids(self):
        return np.arange(100, dtype=np.int32)


def test_j48_on_diabetes_gives_wekas_figures():
    run = explorer.cross_validate(J48, sample("diabetes"))
    assert run.confusion.tolist() == [[407, 93], [108, 160]]
    figures = (run.accuracy, run.kappa, run.mae, run.rmse, run.rae, run.rrse)
    assert figures == pytest.approx((0.738281, 0.4164, 0.3158, 0.4463, 0.694841, 0.936293), abs=5e-5)
    assert "trained" not in vars(run)
    assert (
        str(run.headline)
        == "Predicting class: 73.8 % correct    baseline 65.1 %    on training data 84.1 %    39 nodes"
    )


def test_a_split_and_a_test_file_give_wekas_figures():
    assert evaluate(J48, sample("diabetes"), PercentageSplit()).accuracy == pytest.approx(0.762452)
    supplied = SuppliedTest(str(sample_path("segment-test")))
    assert evaluate(J48, sample("segment-challenge"), supplied).accuracy == pytest.approx(0.961728)


def test_a_numeric_class_gives_wekas_figures():
    run = explorer.cross_validate(ZeroR(), sample("cpu"))
    assert (run.correlation, run.mae, run.rmse, run.rae) == pytest.approx(
        (-0.1469, 96.2391, 160.8527, 1), abs=5e-5
    )


def test_predictions_trace_back_to_their_rows():
    data = sample("glass").take(np.arange(213, 20, -1))
    found = explorer.cross_validate(J48, data, folds=5, repeats=2).predictions
    assert np.array_equal(found.actual, sample("glass").target[found.row_ids])
    assert sorted(found.row_ids[found.repeat == 1]) == sorted(data.row_ids)
    assert set(found.fold) == set(range(5))
    assert np.array_equal(
        found.distribution[found.repeat == 1],
        explorer.cross_validate(J48, data, 5, 2).predictions.distribution,
    )


def test_leave_one_out_is_a_fold_for_each_row():
    run = evaluate(J48, sample("weather.nominal"), LeaveOneOut())
    assert run.mae == explorer.cross_validate(J48, sample("weather.nominal"), folds=14).mae
    assert run.spread is None


def test_a_split_can_keep_the_order():
    run = evaluate(ZeroR(), sample("iris"), PercentageSplit(80, preserve_order=True))
    assert run.predictions.row_ids.tolist() == list(range(120, 150))


def test_the_number_of_threads_changes_nothing():
    with thread_limit(1):
        serial = evaluate(J48, fresh(sample("segment-challenge")))
    with thread_limit(3):
        parallel = evaluate(J48, fresh(sample("segment-challenge")))
    assert np.array_equal(serial.predictions.distribution, parallel.predictions.distribution)


@pytest.mark.parametrize("name", ["glass", "cpu"])
def test_the_baseline_is_zero_r_on_the_same_folds(name):
    run = explorer.cross_validate(explorer.learner("DecisionStump"), sample(name), seed=4)
    assert run.baseline.score == pytest.approx(explorer.cross_validate(ZeroR(), sample(name), seed=4).score)


def test_the_spread_is_that_of_the_folds():
    run = explorer.cross_validate(J48, sample("iris"))
    scores = [1 - run.predictions.wrong[run.predictions.fold == fold].mean() for fold in range(10)]
    assert run.spread == pytest.approx(np.std(scores, ddof=1))


def test_the_headline_warns_of_a_loss_and_of_flattery():
    assert evaluate(J48, sample("iris")).headline.warning == ""
    assert evaluate(ZeroR(), sample("cpu")).headline.warning == ""
    assert (
        "Worse than the baseline"
        in evaluate(explorer.learner("OneR"), sample("breast-cancer")).headline.warning
    )
    for protocol in (TrainingSet(), SuppliedTest(str(sample_path("iris")))):
        assert "own training data" in evaluate(J48, sample("iris"), protocol).headline.warning


def test_costs_give_wekas_total_and_can_steer_the_predictions():
    run = evaluate(J48, sample("weather.nominal"), costs=Costs("[0 1; 5 0]"))
    assert (run.total_cost, run.score) == pytest.approx((19, 19 / 14))
    bayes, data = explorer.learner("NaiveBayes"), sample("credit-g")
    usual, steered = (
        evaluate(bayes, data, TrainingSet(), costs=Costs("[0 1; 5 0]", on)) for on in (False, True)
    )
    assert steered.total_cost < usual.total_cost
    assert np.array_equal(steered.model.predict_proba(data), usual.model.predict_proba(data))
    assert (steered.model.predict(data) == "bad").sum() == steered.confusion[:, 1].sum()


def test_selecting_attributes_from_noise_scores_chance():
    random = np.random.default_rng(0)
    columns = {f"x{j}": random.choice(["u", "v"], 80).tolist() for j in range(600)}
    noise, steps = table(columns | {"y": ["a", "b"] * 40}), explorer.recipe("SelectAttributes -N 15")
    bayes = explorer.learner("NaiveBayes")
    assert explorer.cross_validate(bayes, steps.fit(noise).data).accuracy > 0.78
    assert explorer.cross_validate(bayes, noise, recipe=steps).accuracy < 0.62


def test_a_learned_step_gives_the_figure_of_wekas_filtered_classifier():
    run = evaluate(J48, sample("diabetes"), recipe=explorer.recipe("SupervisedDiscretize"))
    assert run.accuracy == pytest.approx(0.737, abs=5e-4)
    assert run.training_data.attributes[1].is_nominal
    right = run.model.predict_proba(sample("diabetes")).argmax(axis=1) == sample("diabetes").classes
    assert right.mean() == pytest.approx(run.on_training_data.accuracy)


def test_resampling_never_touches_test_rows():
    run = evaluate(J48, sample("diabetes"), recipe=explorer.recipe("ClassBalancer", "Resample -Z 30"))
    assert sorted(run.predictions.row_ids) == list(range(768))
    assert run.confusion.sum(axis=1).tolist() == [500, 268]
    assert run.on_training_data.total == 768


def test_a_test_row_of_an_unseen_class_counts_as_wrong():
    training = table({"x": ["u", "u", "v", "v"], "y": ["a", "a", "b", "b"]})
    test = table({"Y": ["B", "c", "a", None], " x": ["v", "u", "w", "u"]})
    run = evaluate(J48, training, costs=Costs("[0 1; 3 0]"), test_data=test)
    assert run.labels == ("a", "b", "c")
    assert run.confusion.tolist() == [[1, 0, 0], [0, 1, 0], [1, 0, 0]]
    assert (run.accuracy, run.unknown, run.total_cost) == pytest.approx((2 / 3, 1, 3))
    assert run.notes == [
        "Test rows of a class not seen in training count as wrong: 'c' (1 row).",
        "x has 1 label not seen in training, taken as missing: 'w' (1 row).",
    ]


def test_test_data_without_a_class_is_refused():
    with pytest.raises(explorer.DataError, match="nothing to score"):
        evaluate(J48, sample("iris"), test_data=sample("iris").select(range(4)))


@pytest.mark.parametrize(
    "protocol", [CrossValidation(), TrainingSet(), SuppliedTest(str(sample_path("iris")))]
)
def test_rows_seen_while_drawing_count_in_no_score(protocol):
    run = evaluate(DrawnOnFirstHundred(), sample("iris"), protocol)
    assert sorted(run.predictions.row_ids) == list(range(100, 150))
    assert run.total == run.baseline.total == run.on_training_data.total == 50
    assert "100 rows seen" in run.notes[-1]
    with pytest.raises(explorer.UnsuitableData, match="Every test row was seen"):
        evaluate(DrawnOnFirstHundred(), sample("iris").take(slice(100)))


@pytest.mark.parametrize(
    ("data", "protocol", "cause"),
    [
        (table({"y": ["a", "b"]}), CrossValidation(), "at least 10 rows"),
        (table({"y": ["a"]}), LeaveOneOut(), "from 2"),
        (table({"y": ["a", "b"]}), PercentageSplit(90), "none to test"),
        (table({"y": ["a", "b"]}), SuppliedTest(), "No test file"),
        (table({"y": ["a", "b"]}).with_class(None), TrainingSet(), "No class"),
        (table({"y": [f"id{n}" for n in range(6000)]}), CrossValidation(), "if it is an ID"),
    ],
)
def test_an_impossible_test_is_refused_with_its_cause(data, protocol, cause):
    with pytest.raises(explorer.UserError, match=cause):
        evaluate(ZeroR(), data, protocol)


def test_a_run_reports_progress_and_can_be_cancelled():
    progress = explorer.Progress()
    evaluate(J48, sample("iris"), progress=progress)
    assert progress.fraction == 1
    progress.cancel()
    with pytest.raises(explorer.Cancelled):
        evaluate(J48, sample("iris"), progress=progress)


def test_protocols_build_from_option_strings():
    assert PROTOCOLS.parse("CrossValidation -x 5 -repeats 3 -s 2").caption == "3 x 5-fold CV, seed 2"


def test_what_a_model_says_of_its_test_rows_is_noted_once():
    notes = evaluate(explorer.learner("IBk"), sample("diabetes")).notes
    assert sum("-cumulative-ranges" in note for note in notes) == 1


def test_test_data_goes_through_the_recipes_edits_of_the_class():
    training = table({"y": ["a", "b", "c", "c"], "x": [1, 2, 3, 4]})
    steps = explorer.recipe("ChooseClass -C y", "MergeLabels -C y -L a -L b -N ab", "Rename -C y -N z")
    run = evaluate(
        ZeroR(), training, recipe=steps, test_data=table({"x": [1] * 4, "y": ["b", "ab", "d", "c"]})
    )
    assert run.labels == ("ab", "c", "d")
    assert run.confusion.sum(axis=1).tolist() == [2, 1, 1]
