"""What a tree prints is what it does."""

import operator
import re

import numpy as np
import pytest

import explorer
from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.data.schema import DAY, Attribute, Schema
from explorer.learners.sections import Note, Table
from explorer.learners.trees.structure.routing import row_branches
from explorer.learners.trees.text.export import dot_lines, rule_lines
from explorer.presentation.shown_model import ShownModel
from explorer.presentation.tree.details import rule_text
from explorer.presentation.tree.source import Choice, find_tree
from tests.support import sample, table

COSTS = "[0 1; 5 0]"
SIGNS = {"<=": operator.le, "<": operator.lt, ">": operator.gt, ">=": operator.ge}


def fit(spec, data):
    return explorer.learner(spec).fit(data)


def printed_mistakes(text):
    """The misclassified weight in the leaves of each class."""
    wrong = {"tested_negative": 0, "tested_positive": 0}
    for label, weight in re.findall(r": (\w+) \([\d.]+/([\d.]+)\)", text):
        wrong[label] += float(weight)
    return wrong


def test_cart_with_costs_is_scored_as_its_leaves_say():
    learner = explorer.learner(f'CART -A -cost-matrix "{COSTS}"')
    run = explorer.evaluate(learner, sample("diabetes"), explorer.TrainingSet(), costs=explorer.Costs(COSTS))
    assert printed_mistakes(str(run.model)) == {"tested_negative": 7, "tested_positive": 311}
    assert run.confusion.tolist() == [[189, 311], [7, 261]]
    assert run.total_cost == 346


@pytest.mark.parametrize("spec", ["J48", "J48 -A", "CART -A", "RandomTree -depth 4"])
def test_under_least_cost_the_leaves_name_the_cheapest_class(spec):
    costs = explorer.Costs(COSTS, least_cost=True)
    run = explorer.evaluate(explorer.learner(spec), sample("diabetes"), explorer.TrainingSet(), costs=costs)
    wrong = printed_mistakes(str(run.model))
    assert (wrong["tested_positive"], wrong["tested_negative"]) == (run.confusion[0, 1], run.confusion[1, 0])
    costs_table = run.model.explain(run.data.take([0]), Progress()).sections[0]
    assert costs_table.marked == (run.predictions.predicted[0],)


def test_under_least_cost_zero_r_names_the_cheapest_class():
    costs = explorer.Costs(COSTS, least_cost=True)
    run = explorer.evaluate(explorer.learner("ZeroR"), sample("diabetes"), costs=costs)
    assert run.confusion.tolist() == [[0, 500], [0, 268]]
    assert "ZeroR predicts class value: tested_positive" in str(run.model)


def test_the_out_of_bag_error_is_that_of_the_classes_predicted():
    data = table({"x": ["same"] * 100, "class": ["a"] * 70 + ["b"] * 30})
    model = fit('Bagging -I 30 -O -W CART -- -U -cost-matrix "[0 1; 9 0]"', data)
    assert set(model.predict(data)) == {"b"}
    assert model.out_of_bag_error == pytest.approx(0.7)


@pytest.mark.parametrize(
    ("weights", "expected"), [([0.3, 0.1, 0.2], "a"), ([1e-8, 1e-8, 1e-8], "b")], ids=["tie", "tiny"]
)
def test_j48_prints_predicts_and_votes_for_one_class(weights, expected):
    data = table({"x": ["same"] * 3, "class": ["a", "b", "b"]}, weights)
    model = fit("J48", data)
    assert model.outcome_text(0) == model.predict(data)[0] == expected
    assert model.votes(data, Progress())[0] == "ab".index(expected)


@pytest.mark.parametrize("spec", ["J48 -U -O -J -M 1", "CART -U", "RandomTree", "DecisionStump"])
@pytest.mark.parametrize("kind", ["close", "thirds", "tenths", "tiny", "huge", "adjacent"])
def test_every_printed_cut_separates_the_rows_as_the_model_does(spec, kind):
    random = np.random.default_rng(1)
    steps = random.integers(-40, 40, (2, 150))
    x, y = {
        "close": 1 + steps * 1e-7,
        "thirds": steps / 3,
        "tenths": steps / 10 + 26,
        "tiny": 3e-9 + steps * 1e-17,
        "huge": 1e24 + steps * 1e15,
        "adjacent": 0.3 + steps * np.spacing(0.3),
    }[kind]
    classes = np.where((steps[0] > 3) ^ (random.random(150) < 0.2), "a", "b").tolist()
    data = table({"x": x, "y": y, "class": classes})
    model = fit(spec, data)
    tree = model.tree
    assert len(tree) > 1
    for node in np.flatnonzero(tree.branch_count):
        column = data.column(tree.attribute[node])
        for branch in (0, 1):
            sign, number = model.branch_text(tree.first_child[node] + branch).split()
            taken = row_branches(model.tree.routes, int(node), data.store.dense(), data.rows) == branch
            np.testing.assert_array_equal(SIGNS[sign](column, float(number)), taken)


def test_a_close_cut_keeps_its_digits_everywhere(tmp_path):
    data = table({"x": [1.0000001, 1.0000002, 1.0000003, 1.0000004] * 5, "class": ["a", "a", "b", "b"] * 5})
    model = fit("J48", data)
    explorer.save_model(model, tmp_path / "model")
    offers, arithmetic = model.working(data, Progress())[1:]
    texts = [
        str(model),
        str(explorer.load_model(tmp_path / "model")),
        " ".join(rule_lines(model, Progress())),
        " ".join(dot_lines(model, Progress())),
        offers.rows[0][1],
        arithmetic.text,
    ]
    assert all("<= 1.0000002" in text for text in texts)


def test_a_cut_is_no_longer_than_it_must_be():
    def first_branch(spec, low, high):
        return fit(spec, table({"x": [low, high] * 5, "class": ["a", "b"] * 5})).branch_text(1)

    assert first_branch("J48", 2 / 3, 1) == "<= 0.666667"
    assert first_branch("J48", 1 / 3, 1) == "<= 0.333334"
    assert first_branch("CART -U", 0.8, 0.9) == "<= 0.85"
    assert (26.2 + 26.4) / 2 < 26.3
    assert first_branch("CART -U", 26.2, 26.4) == "< 26.3"


def test_a_cut_between_two_milliseconds_is_printed_on_its_own_side():
    schema = Schema((Attribute("when", "date"), Attribute("class", "nominal", ("a", "b"))), 1)
    data = Dataset.build(schema, [[DAY + 1, DAY + 2] * 5, [0, 1] * 5])
    assert fit("CART -U", data).branch_text(1) == "<= 1970-01-02 00:00:00.001"
    assert fit("RandomTree", data).branch_text(1) == "< 1970-01-02 00:00:00.002"


@pytest.mark.parametrize("spec", ["J48", "Id3", "DecisionStump", "CART -U", "RandomTree"])
def test_the_working_has_no_negative_zero(spec):
    data = sample("contact-lenses")
    model = fit(spec, data)
    for node in range(len(model.tree)):
        for section in model.why(node, data, Progress()):
            cells = sum(section.rows, ()) if isinstance(section, Table) else ()
            assert not any(np.signbit(cell) for cell in cells if isinstance(cell, float))
            assert not (isinstance(section, Note) and re.search(r"-0\.0|e-1\d", section.text))


def test_pruning_is_counted_from_the_unpruned_tree():
    data = sample("diabetes")
    pruned, unpruned = fit("J48", data), fit("J48 -U", data)
    before = pruned.before_pruning(data, Progress())
    assert (len(before.model.tree), len(pruned.tree)) == (43, 39)
    assert str(before.model) == str(unpruned)
    assert sorted(before.survivors[before.survivors >= 0]) == list(range(39))
    assert unpruned.before_pruning(data, Progress()) is None


def test_only_a_leaf_is_captioned_as_a_rule():
    data = sample("weather.nominal")
    source = find_tree(Choice(ShownModel(fit("J48", data), data, True)), None, Progress())
    assert [rule_text(source, [node]) for node in range(3)] == [
        "All rows are tested here on outlook",
        "Rows with outlook = sunny are tested here on humidity",
        "If outlook = overcast then play = yes",
    ]


def test_a_very_wide_random_test_sends_other_labels_to_one_leaf():
    labels = [f"v{row % 300}" for row in range(900)]
    classes = ["a" if row % 300 < 200 or row < 300 else "b" for row in range(900)]
    whole = table({"id": [*labels, "new", None], "x": np.arange(902), "class": [*classes, "a", "a"]})
    data = whole.take(slice(900))
    model = fit("RandomTree -K 2", data)
    model.validate()
    model.tree.validate()
    assert model.predict(data).tolist() == classes
    for row in (900, 901):
        assert list(model.path(whole.take([row]))) == [0, 301]
        np.testing.assert_allclose(model.predict_proba(whole.take([row])), [[7 / 9, 2 / 9]])
    assert "id = v299\n" in str(model) and "id is other or missing : a (0/0)" in str(model)
    assert len(model.reach(301, whole).positions) == 0


def test_the_explanation_speaks_plainly_of_drawn_and_useless_attributes():
    data = table({"x": [1, 2, 3, 4], "constant": [0] * 4, "class": list("aabb")})
    note = fit("RandomTree", data).why(0, data, Progress())[0]
    assert note.text == "Of the attributes drawn here, x lowers the entropy most."
    candidates = fit("CART -U", data).why(0, data, Progress())[1]
    assert candidates.rows[-1][-1] == "separates nothing here"
