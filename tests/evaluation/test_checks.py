"""The checks find groups, copies, time and leaks, and accuse no clean data."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import scipy.sparse

import explorer
from benchmarks import planted_faults
from explorer.cli import main
from explorer.core.progress import Progress
from explorer.data.schema import Attribute, Schema
from explorer.evaluation.checks.suspects import find_suspects
from explorer.evaluation.protocols import CrossValidation, LeaveOneOut, PercentageSplit, TrainingSet
from explorer.evaluation.testbed import Testbed
from explorer.workspace.lessons.lesson import built_in_folder
from tests.support import sample_path

FILES = Path(__file__).parent / "flattering"
IBK = explorer.learner("IBk")


def kinds(run):
    return [(check.kind, check.columns) for check in run.checks]


def suspects(columns, *steps):
    testbed = Testbed(explorer.from_pandas(pd.DataFrame(columns)), CrossValidation(), explorer.recipe(*steps))
    return [(each.kind, each.columns) for each in find_suspects(testbed, Progress())]


@pytest.mark.parametrize("name", ["diabetes", "credit-g", "vote", "iris", "glass", "soybean", "cpu"])
def test_no_check_fires_on_the_samples(name):
    data = explorer.load(sample_path(name))
    for spec in ("IBk", "RandomTree", "LinearRegression" if name == "cpu" else "J48"):
        assert explorer.cross_validate(explorer.learner(spec), data).checks == []


@pytest.mark.parametrize("kind", planted_faults.KINDS)
def test_planted_faults_are_found_and_their_clean_twins_are_not_accused(kind):
    assert planted_faults.reported(kind, range(3), is_faulty=True) == 3
    assert planted_faults.reported(kind, range(3), is_faulty=False) == 0


@pytest.mark.parametrize(
    ("name", "spec", "kind", "columns", "stricter"),
    [
        ("groups-a", "IBk", "groups", ["patient_id"], ["--group", "patient_id"]),
        ("copies-a", "IBk", "copies", [], ["--no-copies"]),
        ("sum-leak-a", "LinearRegression", "leak", ["casual", "registered"], ["--filter", "Remove -R 1,2"]),
    ],
)
def test_a_checks_score_is_that_of_the_stricter_command(capsys, name, spec, kind, columns, stricter):
    path = FILES / f"{name}.csv"

    def classify(*options):
        assert main(["classify", str(path), "--learner", spec, *options]) == 0
        return capsys.readouterr().out

    usual, strict = (json.loads(classify("--json", *options)) for options in ([], stricter))
    assert usual["checks"][0] == {"kind": kind, "columns": columns, "score": strict["score"]}
    assert strict["checks"] == []
    run = explorer.cross_validate(explorer.learner(spec), explorer.load(path))
    assert run.checks[0] == {"kind": kind, "columns": columns, "score": pytest.approx(strict["score"])}
    assert usual["class"] == run.data.schema.class_attribute.name
    assert run.checks[0].words in classify()
    assert json.loads(classify("--no-checks", "--json"))["checks"] is None


@pytest.mark.parametrize("protocol", [LeaveOneOut(), PercentageSplit()], ids=str)
def test_a_test_with_no_spread_of_its_own_is_checked_too(protocol):
    assert kinds(explorer.evaluate(IBK, explorer.load(FILES / "copies-a.csv"), protocol)) == [("copies", [])]


@pytest.mark.parametrize("score", ["auc", "f1", "log_loss"])
def test_a_check_is_measured_in_the_runs_score(score):
    data = explorer.load(FILES / "copies-a.csv")
    (check,) = explorer.evaluate(IBK, data, scoring=score).checks
    assert check.score == explorer.evaluate(IBK, data, check.protocol, scoring=score).score


def test_copies_of_a_text_are_found_and_different_texts_are_no_copies():
    def messages(numbers):
        texts = tuple(f"message number {number}" for number in range(60))
        attributes = (Attribute("text", "string", texts), Attribute("y", "nominal", ("a", "b")))
        data = explorer.Dataset.build(Schema.with_last_as_class(attributes), np.array([numbers, numbers % 2]))
        return [each.kind for each in find_suspects(Testbed(data, CrossValidation()), Progress())]

    assert messages(np.arange(60) % 40) == ["copies"]
    assert messages(np.arange(60)) == []


def test_a_learner_that_gains_nothing_or_a_test_on_the_training_set_raises_no_check():
    data = explorer.load(FILES / "copies-a.csv")
    assert explorer.evaluate(explorer.learner("ZeroR"), data).checks == []
    assert explorer.evaluate(IBK, data, TrainingSet()).checks == []


def test_copies_in_a_test_file_are_left_out_of_the_stricter_score():
    random = np.random.RandomState(1)
    columns = {"u": random.randn(300), "v": random.randn(300), "y": random.choice(["a", "b"], 300)}
    data = explorer.from_pandas(pd.DataFrame(columns))
    mixed, clean = (
        explorer.evaluate(IBK, data.take(slice(200)), test_data=data.take(slice(start, None)))
        for start in (50, 200)
    )
    assert mixed.checks == [{"kind": "copies", "columns": [], "score": clean.score}]
    assert clean.checks == []


def test_copies_are_found_in_a_wide_sparse_table():
    random = np.random.RandomState(1)
    words = scipy.sparse.random_array((3000, 40), density=0.01, rng=random)
    values = scipy.sparse.vstack([words, random.randint(2, size=(1, 40))]).tocsc()[:, np.arange(120) % 40]
    attributes = (*(Attribute(f"word{j}") for j in range(3000)), Attribute("y", "nominal", ("a", "b")))
    testbed = Testbed(
        explorer.Dataset.build(Schema.with_last_as_class(attributes), values), CrossValidation()
    )
    assert [each.reason[:13] for each in find_suspects(testbed, Progress())] == ["80 of the 120"]


def test_a_leak_and_groups_that_hide_each_other_are_measured_together():
    data = explorer.load(built_in_folder() / "voices.arff")
    (check,) = explorer.cross_validate(IBK, data).checks
    assert "without prescription, which gives status away, and on a patient that" in check.words
    assert explorer.evaluate(IBK, data, check.protocol, check.recipe).score == check.score < 0.6


@pytest.mark.parametrize("step", ["NominalToBinary", "SelectAttributes", "Discretize"])
def test_a_leak_is_removed_wherever_the_recipe_allows(step):
    data = explorer.load(built_in_folder() / "voices.arff")
    run = explorer.cross_validate(
        IBK, data, group="patient", recipe=explorer.recipe("Remove -R patient", step)
    )
    assert kinds(run) == [("leak", ["prescription"])]
    assert not any("prescription" in each.name for each in run.checks[0].recipe.fit(data).data.attributes)


def test_a_difference_is_found_among_other_columns_with_gaps_and_huge_values():
    random = np.random.RandomState(1)
    columns = {f"x{j}": random.randn(200) for j in range(20)}
    income = random.uniform(1000, 9000, 200).round(2)
    spending = (income + 50 * random.randn(200)).round(2)
    gaps = np.where(random.rand(200) < 0.1, np.nan, 0)
    columns |= {"huge": 1e307 * random.randn(200), "income": income + gaps, "spending": spending}
    assert suspects({**columns, "saved": income - spending}) == [("leak", ["income", "spending"])]


def test_a_category_or_a_quantity_is_no_subject():
    random = np.random.RandomState(1)
    city, age = random.randint(25, size=600), random.randint(20, 70, 600)
    columns = {
        "city": [f"c{number}" for number in city],
        "patient_age": age,
        "income": 100 * age + 200 * random.randn(600),
        "savings": 500 * age + 900 * random.randn(600),
        "y": random.randn(25)[city] + age / 10 + random.randn(600),
    }
    assert suspects(columns) == []


def test_the_row_numbers_of_a_file_sorted_by_class_are_a_leak_and_no_time():
    columns = {
        "n": np.arange(90),
        "x": np.random.RandomState(1).randn(90),
        "y": np.repeat(["a", "b", "c"], 30),
    }
    assert suspects(columns) == [("leak", ["n"])]
    assert suspects(columns, "Remove -R n") == []


def test_a_rule_that_changes_with_time_is_found_although_the_classes_stay_even():
    x = np.random.RandomState(1).randn(660)
    is_up = (x > 0) ^ (np.arange(660) // 60 % 2 == 0)
    frame = pd.DataFrame(
        {"date": pd.date_range("2020-01-01", periods=660), "x": x, "y": np.where(is_up, "u", "d")}
    )
    assert kinds(explorer.cross_validate(IBK, explorer.from_pandas(frame))) == [("time", ["date"])]
