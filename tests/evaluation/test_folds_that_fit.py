"""Folds by group, forward in time and with copies together, and the inner splits that follow them."""

import json

import numpy as np
import pandas as pd
import pytest

import explorer
from explorer.cli import main
from explorer.core.progress import Progress
from explorer.data import folds
from explorer.evaluation.protocols import CopyFolds, GroupFolds, SuppliedTest, TimeFolds
from explorer.evaluation.scores.scoring import BEST_F1
from explorer.evaluation.testbed import Testbed
from explorer.presentation.reports.reproduce import command_words


def visits(**changes):
    """24 patients of 2 to 7 rows each, on 30 days, in no order."""
    random = np.random.RandomState(1)
    patient = random.permutation(np.repeat(np.arange(24), random.randint(2, 8, 24)))
    columns = {
        "patient": [f"p{number}" for number in patient],
        "day": random.randint(30, size=len(patient)).astype(float),
        "x": (random.randn(24)[patient] + 0.01 * random.randn(len(patient))).round(4),
        "status": np.where(patient % 2, "ill", "well"),
    }
    return pd.DataFrame(columns).assign(**changes)


def sides(frame, protocol, *steps):
    """The training rows and the test rows of each split."""
    testbed = Testbed(explorer.from_pandas(frame), protocol, explorer.recipe(*steps))
    return [
        (frame.iloc[testbed.training_rows(split).row_ids], frame.iloc[testbed.rows.row_ids[split.test]])
        for split in testbed.splits(explorer.learner("ZeroR"), Progress())
    ]


@pytest.mark.parametrize("steps", [(), ("Remove -R patient", "RemoveRows -R 1-9")])
def test_each_group_is_tested_once_as_a_stranger_even_if_the_recipe_removes_its_column(steps):
    frame = visits()
    splits = sides(frame, GroupFolds(4, column="patient"), *steps)
    for training, test in splits:
        assert set(training.patient).isdisjoint(test.patient)
        assert len(training) + len(test) == len(frame) - 9 * bool(steps)
        assert set(test.status) == {"ill", "well"}
    assert sorted(pd.concat(test for _, test in splits).index) == list(range(9 * bool(steps), len(frame)))
    assert np.ptp([len(test) for _, test in splits]) <= 7


def test_each_repeat_deals_the_groups_anew():
    tests = [frozenset(test.patient) for _, test in sides(visits(), GroupFolds(3, 2, column="patient"))]
    assert len(set(tests)) == 6


def test_each_period_is_tested_on_all_the_rows_before_it_and_no_day_is_split():
    frame = visits()
    frame.loc[:4, "day"] = np.nan
    splits = sides(frame, TimeFolds(5, "day"))
    assert len(splits) == 5
    for training, test in splits:
        assert set(training.index) == set(frame.index[frame.day < test.day.min()])
    assert len(splits[-1][0]) + len(splits[-1][1]) == len(frame) - 5


@pytest.mark.parametrize("sizes", [(90, 1, 1, 1), (1, 1, 1, 90), (1, 90, 1, 1)])
def test_uneven_times_leave_no_period_empty(sizes):
    frame = pd.DataFrame({"year": np.repeat(np.arange(4), sizes), "y": np.arange(93.0)})
    assert [len(test) for _, test in sides(frame, TimeFolds(10, "year"))] == list(sizes[1:])


def test_few_groups_and_missing_values_are_noted():
    frame = visits(site=lambda rows: rows.day % 3, month=lambda rows: (rows.day // 10).mask(rows.index < 2))
    data, zero_r = explorer.from_pandas(frame).with_class("status"), explorer.learner("ZeroR")
    assert explorer.cross_validate(zero_r, data, group="site").notes == [
        "site has only 3 groups, so there are 3 folds."
    ]
    assert explorer.cross_validate(zero_r, data, time="month").notes == [
        "month has only 3 values, which gives 2 folds.",
        "The test leaves out the 2 rows with no month.",
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"group": "nobody"}, "no attribute named 'nobody'"),
        ({"group": ""}, "Choose the column"),
        ({"group": "status"}, "status is the class"),
        ({"group": "same"}, "fewer than two groups"),
        ({"time": "same"}, "fewer than two times"),
        ({"time": "patient"}, "no order in time"),
        ({"time": "day", "group": "patient"}, "choose one"),
        ({"time": "day", "repeats": 2}, "no repeats"),
    ],
)
def test_a_column_that_cannot_divide_the_rows_is_refused(options, message):
    data = explorer.from_pandas(visits(same=1.0)).with_class("status")
    with pytest.raises(explorer.UserError, match=message):
        explorer.cross_validate(explorer.learner("ZeroR"), data, **options)


@pytest.fixture
def dealt(monkeypatch):
    """The row ids on both sides of every fold that anything draws."""
    found, deal = [], folds.deal

    def recording(data, *others):
        made = deal(data, *others)
        found.extend((data.row_ids[fold.training()], data.row_ids[fold.test()]) for fold in made)
        return made

    monkeypatch.setattr(folds, "deal", recording)
    monkeypatch.setattr("explorer.learners.trees.j48.deal", recording)
    return found


def assert_respected(frame, protocol, dealt):
    assert len(dealt) > 2 * protocol.folds, "there were inner splits"
    patients, days = frame.patient.to_numpy(), frame.day.to_numpy()
    for training, test in dealt:
        if isinstance(protocol, GroupFolds):
            assert set(patients[training]).isdisjoint(patients[test])
        else:
            assert days[training].max() < days[test].min()


PROTOCOLS = [GroupFolds(2, column="patient"), TimeFolds(2, "day")]


@pytest.mark.parametrize("protocol", PROTOCOLS, ids=str)
@pytest.mark.parametrize("spec", ["CART", "J48 -R", "REPTree", "IBk -K 5 -X", "Bagging -I 2 -W CART"])
def test_a_learners_own_splits_follow_the_test_through_learned_steps(dealt, protocol, spec):
    frame, steps = visits(), explorer.recipe("Remove -R patient -R day", "Standardize", "Resample")
    explorer.evaluate(explorer.learner(spec), explorer.from_pandas(frame), protocol, steps)
    assert_respected(frame, protocol, dealt)


@pytest.mark.parametrize("protocol", PROTOCOLS, ids=str)
def test_a_nested_score_follows_the_test(dealt, protocol):
    frame = visits()
    testbed = Testbed(explorer.from_pandas(frame), protocol)
    explorer.nested_score(explorer.sweep(explorer.learner("IBk"), testbed, "KNN", values=[1, 3]), testbed)
    assert_respected(frame, protocol, dealt)


@pytest.mark.parametrize("protocol", PROTOCOLS, ids=str)
def test_the_choice_of_a_threshold_follows_the_test(dealt, protocol):
    frame, scoring = visits(), explorer.Scoring(threshold=BEST_F1)
    explorer.evaluate(explorer.learner("NaiveBayes"), explorer.from_pandas(frame), protocol, scoring=scoring)
    assert_respected(frame, protocol, dealt)


def test_ibk_chooses_k_by_the_errors_on_other_groups():
    data = explorer.from_pandas(visits())
    steps = explorer.recipe("Remove -R patient -R day")
    chosen = explorer.cross_validate(explorer.learner("IBk -K 9 -X"), data, group="patient", recipe=steps)
    plain = [
        explorer.cross_validate(explorer.learner(f"IBk -K {k}"), data, group="patient", recipe=steps)
        for k in range(1, 10)
    ]
    assert chosen.core_model.errors == pytest.approx([1 - run.accuracy for run in plain])


def test_j48_does_not_reuse_a_tree_that_was_grown_for_other_folds():
    learner, shared = explorer.learner("J48 -R"), explorer.from_pandas(visits())
    explorer.evaluate(learner, shared)
    after, alone = (
        explorer.evaluate(learner, data, TimeFolds(2, "day"))
        for data in (shared, explorer.from_pandas(visits()))
    )
    assert str(after.model) == str(alone.model)


def test_the_baseline_with_costs_knows_only_the_past():
    frame = pd.DataFrame({"day": np.arange(30.0), "y": ["a"] * 10 + ["b"] * 20})
    costs = explorer.Costs("[0 2; 1 0]")
    run = explorer.evaluate(
        explorer.learner("ZeroR"), explorer.from_pandas(frame), TimeFolds(2, "day"), costs=costs
    )
    assert run.baseline.accuracy == 0


def test_copies_stay_together_although_each_has_an_id_of_its_own():
    random = np.random.RandomState(1)
    original = random.permutation(np.repeat(np.arange(20), 3))
    x = np.append(random.randn(19), np.nan)[original]
    frame = pd.DataFrame({"id": np.arange(60), "x": x, "y": original.astype(float)})
    splits = sides(frame, CopyFolds(5))
    assert [len(test) for _, test in splits] == [12] * 5
    assert all(set(training.y).isdisjoint(test.y) for training, test in splits)


def test_a_test_file_can_be_scored_without_its_copies():
    data = explorer.from_pandas(visits())
    training, protocol, learner = data.take(slice(60)), SuppliedTest(no_copies=True), explorer.learner("IBk")
    run = explorer.evaluate(learner, training, protocol, test_data=data.take(slice(50, 80)))
    assert run.total == 20
    assert "The test leaves out 10 rows that the training data has too." in run.notes
    with pytest.raises(explorer.UnsuitableData, match="Every test row is a copy"):
        explorer.evaluate(learner, training, protocol, test_data=data.take(slice(9)))


@pytest.mark.parametrize(
    "protocol", [GroupFolds(3, 2, 5, "patient"), TimeFolds(4, "day"), CopyFolds(3)], ids=str
)
def test_the_command_that_reproduces_a_run_gives_its_folds(tmp_path, capsys, protocol):
    path = tmp_path / "visits.csv"
    visits().to_csv(path, index=False)
    run = explorer.evaluate(explorer.learner("NaiveBayes"), explorer.load(path), protocol)
    assert main([*command_words(run, path)[1:], "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert printed["protocol"] == protocol.spec
    assert printed["fold_scores"] == pytest.approx(run.fold_scores.tolist())


@pytest.mark.parametrize("option", [["--group", "patient"], ["--time", "day"], ["--no-copies"]])
def test_the_command_refuses_them_beside_a_split(capsys, option):
    assert main(["classify", "visits.csv", "--learner", "J48", "--split", "50", *option]) != 0
    assert f"{option[0]} goes only with --folds" in capsys.readouterr().err
