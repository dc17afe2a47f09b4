import numpy as np
import pytest

import explorer
from explorer.core.errors import OptionError, UnsuitableData
from explorer.core.progress import Progress
from explorer.evaluation.tuning.learning_curve import learning_curve
from explorer.learners.trees.editing.edit import Edit, node_at, path_to
from explorer.learners.trees.editing.edited_tree import EditedTree
from explorer.learners.trees.editing.gains import gains_at
from explorer.learners.trees.user_tree import UserTree
from tests.support import sample, table


def edited(base, *edits, data=None):
    """With `data`, a third of its rows are hidden."""
    return EditedTree(edits=edits, base=base, rows=len(data) if data else 0)


def with_hidden_classes_flipped(data, learner):
    hidden = ~np.isin(data.row_ids, learner.seen_row_ids)
    return data.with_columns(
        data.schema, {data.schema.class_index: np.where(hidden, 1 - data.target, data.target)}
    )


@pytest.mark.parametrize("base", ["J48", "J48 -A -B", "CART", 'CART -cost-matrix "[0 1; 5 0]"', "RandomTree"])
def test_without_edits_it_predicts_as_the_base_learner_does(base):
    data = sample("labor")
    own, theirs = edited(base).fit(data), explorer.learner(base).fit(data)
    np.testing.assert_allclose(own.predict_proba(data), theirs.predict_proba(data))
    assert own.predict(data).tolist() == theirs.predict(data).tolist()


def test_each_kind_of_edit_on_the_weather():
    def outline(*edits):
        return edited("J48", *edits).fit(sample("weather.numeric")).outline().splitlines()

    assert outline("root.1 leaf")[0] == "outlook = sunny: no (5.0/2.0)"
    assert outline("root.1 leaf", "root.1 grow")[1] == "|   humidity <= 70: yes (2.0)"
    assert outline("root.1 threshold humidity 87")[1:3] == [
        "|   humidity <= 87: yes (3.0/1.0)",
        "|   humidity > 87: no (2.0)",
    ]
    assert outline("root split windy") == ["windy = TRUE: yes (6.0/3.0)", "windy = FALSE: yes (8.0/2.0)"]


def test_a_moved_threshold_keeps_the_tests_below_it():
    data = sample("diabetes")
    before, after = edited("J48").fit(data), edited("J48", "root threshold plas 140").fit(data)
    assert after.tree.attribute.tolist() == before.tree.attribute.tolist()
    assert after.tree.weight[1] == (data.column(1) <= 140).sum() != before.tree.weight[1]


@pytest.mark.parametrize(
    ("base", "name"), [("CART -U", "credit-g"), ("CART -U", "labor"), ("CART -U", "cpu")]
)
def test_growing_on_gives_the_learners_own_tree_back(base, name):
    """The grafted subtrees have subsets and surrogates, and the rows with gaps need those."""
    data = sample(name)
    gaps = np.random.default_rng(1).random(data.values.shape) < 0.2
    tested = data.with_values(data.schema, np.where(gaps, np.nan, data.values))
    own, theirs = edited(base, "root.1 leaf", "root.2 leaf", "root grow").fit(data), edited(base).fit(data)
    own.validate()
    assert len(own.tree) == len(theirs.tree) > 3
    np.testing.assert_allclose(own.distribution(tested, Progress()), theirs.distribution(tested, Progress()))


@pytest.mark.parametrize(("base", "name"), [("J48", "labor"), ("CART", "labor"), ("REPTree", "cpu")])
def test_every_test_in_the_table_of_gains_can_be_chosen(base, name):
    data = sample(name)
    tests = gains_at(data, explorer.learner(base), Progress()).tests
    assert len(tests) == len(data.schema.predictors)
    assert [test.gain for test in tests] == sorted((test.gain for test in tests), reverse=True)
    for test in tests:
        model = edited(base, str(Edit((), "split", test.attribute))).fit(data)
        model.validate()
        assert model.test_text(0) == test.attribute and len(model.tree.levels) == 2
        assert test.test in (model.branch_text(1), "each label", "a subset of labels")


def test_the_gains_are_those_of_the_textbook():
    gains = gains_at(sample("weather.nominal"), explorer.learner("J48"), Progress())
    assert [(name, round(gain, 3)) for name, _, gain in gains.tests] == [
        ("outlook", 0.247), ("humidity", 0.152), ("windy", 0.048), ("temperature", 0.029),
    ]  # fmt: skip


@pytest.mark.parametrize("base", ["J48", "REPTree"])
def test_one_model_learns_from_the_shown_rows_and_the_others_test_it(base):
    data = sample("diabetes")
    learner = edited(base, "root split mass", "root grow", data=data)
    run, seen = explorer.evaluate(learner, data), UserTree.for_drawing_on(data).seen_row_ids
    hidden, right = (
        np.setdiff1d(data.row_ids, seen),
        learner.fit(data).votes(data, Progress()) == data.classes,
    )
    assert run.training_data.row_ids.tolist() == seen.tolist()
    assert sorted(run.predictions.row_ids) == hidden.tolist()
    assert (
        run.accuracy == explorer.cross_validate(learner, data).accuracy == pytest.approx(right[hidden].mean())
    )
    assert run.on_training_data.score == pytest.approx(right[seen].mean())
    assert learning_curve(learner, run.testbed)[-1].x == 512


def test_the_hidden_rows_shape_neither_the_tree_nor_the_recipe_nor_the_threshold():
    data, recipe = sample("diabetes"), explorer.recipe("SupervisedDiscretize")
    learner, scoring = (
        edited("J48", "root split age", "root grow", data=data),
        explorer.Scoring(threshold="f1"),
    )
    runs = [
        explorer.evaluate(learner, each, recipe=recipe, scoring=scoring)
        for each in (data, with_hidden_classes_flipped(data, learner))
    ]
    assert str(runs[0].model) == str(runs[1].model)
    assert runs[0].accuracy == pytest.approx(1 - runs[1].accuracy)


def test_folds_by_group_never_train_on_a_test_rows_group():
    groups = np.arange(240) // 6
    classes = np.random.default_rng(1).choice(["no", "yes"], 40)[groups].tolist()
    data = table({"who": [f"p{g}" for g in groups], "mark": (groups * 17.0 % 40).tolist(), "class": classes})
    learner = edited("RandomTree -K 2", data=data)
    assert explorer.cross_validate(learner, data).accuracy > 0.95
    assert explorer.cross_validate(learner, data, group="who").accuracy < 0.7


def test_a_saved_model_predicts_the_same(tmp_path):
    data = sample("labor")
    model = explorer.evaluate(edited("CART", "root split vacation", "root grow", data=data), data).model
    explorer.save_model(model, tmp_path / "edited.fantail-model")
    opened = explorer.load_model(tmp_path / "edited.fantail-model")
    assert str(opened) == str(model)
    np.testing.assert_array_equal(opened.predict_proba(data), model.predict_proba(data))


def test_edits_that_change_nothing_are_named():
    data, edits = sample("iris"), ("root.1 leaf", "root.1 grow", "root.7 leaf", "root threshold sepalwidth 3")
    assert edited("J48", *edits).fit(data).notes(data) == [f"4 edits changed nothing: {', '.join(edits)}."]


def test_the_option_string_gives_the_edits_back_whatever_the_names():
    changes = (Edit((0, 11), "threshold", 'a "b"\\ c', -1e-9), Edit((), "split", ""), Edit((1,), "grow"))
    assert explorer.learner(edited("CART -M 3", *map(str, changes)).spec).changes == changes


def test_paths_lead_to_their_nodes():
    tree = explorer.learner("J48").fit(sample("credit-g")).tree
    assert [node_at(tree, path_to(tree, node)) for node in range(len(tree))] == list(range(len(tree)))


@pytest.mark.parametrize(
    "edit", ["", "root", "root.0 leaf", "top leaf", "root split", "root threshold x nan"]
)
def test_a_bad_edit_is_explained(edit):
    with pytest.raises(OptionError, match="a node and a change"):
        edited("J48", edit)


def test_other_data_and_other_models_are_refused():
    with pytest.raises(UnsuitableData, match="An edit names plas"):
        edited("J48", "root split plas").fit(sample("iris"))
    with pytest.raises(UnsuitableData, match="M5P does not give a single tree"):
        edited("M5P").fit(sample("cpu"))
