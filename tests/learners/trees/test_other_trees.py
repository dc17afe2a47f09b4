import numpy as np
import pytest

import explorer
from explorer.core.errors import UnsuitableData
from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.data.schema import Attribute, Schema
from explorer.learners.base import most_probable
from explorer.learners.trees.splitters.fast.binned_stump import promising_columns
from explorer.learners.trees.stump import _grower
from tests.learners.trees.tables import mixed
from tests.support import sample, table


def test_id3_on_the_weather():
    assert str(explorer.learner("Id3").fit(sample("weather.nominal"))).splitlines()[2:6] == [
        "outlook = sunny",
        "|  humidity = high: no",
        "|  humidity = normal: yes",
        "outlook = overcast: yes",
    ]


def test_id3_leaves_a_label_that_it_never_saw_unclassified():
    data = table({"x": list("abc"), "class": list("pqp")})
    model = explorer.learner("Id3").fit(data.take([0, 1]))
    assert list(model.predict(data)) == ["p", "q", None]
    assert "x = c: null" in str(model)


def test_id3_shares_rows_with_missing_values_but_needs_labels():
    assert explorer.cross_validate(explorer.learner("Id3"), sample("vote")).accuracy > 0.92
    with pytest.raises(UnsuitableData, match="add Discretize"):
        explorer.learner("Id3").fit(sample("iris"))


def test_stumps_print_as_in_weka():
    assert str(explorer.learner("DecisionStump").fit(sample("labor"))).splitlines()[4:7] == [
        "pension = none : bad",
        "pension != none : good",
        "pension is missing : good",
    ]
    assert "MMAX > 48000.0 : 961.25\n" in str(explorer.learner("DecisionStump").fit(sample("cpu")))


def test_an_empty_branch_of_a_stump_copies_the_missing_one():
    data = table({"x": ["a", "a", "a", None, "b"], "class": list("pppqp")})
    assert list(explorer.learner("DecisionStump").fit(data.take(slice(0, 4))).predict(data)) == list("pppqq")


def test_boosted_stumps_settle_ties_as_weka_does():
    assert explorer.cross_validate(
        explorer.learner("AdaBoostM1"), sample("weather.numeric")
    ).mae == pytest.approx(0.4934549971)


@pytest.mark.parametrize(("classes", "missing"), [(2, 0), (2, 0.2), (4, 0.1)])
def test_screening_drops_attributes_but_never_the_best(classes, missing):
    data, dropped = mixed(1, rows=6000, classes=classes, missing=missing, numeric=12), 0
    boosted = explorer.learner("AdaBoostM1 -I 12").replace(samme=True).fit(data)
    for index in range(len(boosted.members)):
        grower = _grower(data.with_weights(boosted.stage(index, data, Progress()).row_weights), Progress())
        rows = grower.rows(grower.data)
        kept = promising_columns(grower.ranks, rows, classes, Progress())
        assert kept[grower.candidates(rows, Progress())["gain"].argmax()]
        dropped += (~kept).sum()
    assert dropped > 30


@pytest.mark.parametrize("name", ["labor", "vote", "iris", "weather.numeric"])
def test_a_stump_votes_for_its_most_probable_class(name):
    data = sample(name)
    for rows in (1, 5, len(data)):
        for stump in explorer.learner("AdaBoostM1").fit(data.take(slice(rows))).members:
            assert (
                stump.votes(data, Progress()) == most_probable(stump.distribution(data, Progress()))
            ).all()


def test_a_random_tree_draws_until_an_attribute_gains():
    constants = {f"c{j}": [0] * 8 for j in range(30)}
    data = table({**constants, "x": range(8), "class": list("aaaabbbb")})
    for seed in range(5):
        assert explorer.learner(f"RandomTree -K 1 -S {seed}").fit(data).rule(1) == "If x < 3.5 then class = a"


def test_random_trees_draw_each_attribute_about_equally_often():
    roots = [
        explorer.learner(f"RandomTree -K 1 -depth 1 -S {s}").fit(sample("iris")).tree.attribute[0]
        for s in range(200)
    ]
    assert np.bincount(roots).min() > 32


def test_a_random_tree_is_the_same_with_and_without_presorting(monkeypatch):
    data = mixed(2, rows=500, numeric=8, missing=0.1)
    presorted = str(explorer.learner("RandomTree").fit(data))
    monkeypatch.setattr("explorer.learners.trees.builder.grower._LISTS_PER_SORT", 1)
    assert str(explorer.learner("RandomTree").fit(data)) == presorted


def test_a_large_random_tree_loses_no_weight_to_missing_values():
    tree = explorer.learner("RandomTree").fit(mixed(2, rows=6000, missing=0.3)).tree
    assert tree.weight[tree.branch_count == 0].sum() == pytest.approx(6000)


def test_a_forest_beats_one_of_its_trees_and_its_out_of_bag_error_is_honest():
    data = sample("glass")
    forest, tree = (
        explorer.cross_validate(explorer.learner(s), data) for s in ("RandomForest -I 40", "RandomTree")
    )
    assert forest.accuracy > tree.accuracy + 0.04
    out_of_bag = explorer.learner("RandomForest -I 40 -O").fit(data).out_of_bag_error
    assert out_of_bag == pytest.approx(1 - forest.accuracy, abs=0.06)


@pytest.mark.parametrize("numeric", [False, True])
def test_importance_finds_the_attribute_that_matters(numeric):
    noise, signal = np.random.default_rng(0).normal(size=(2, 300))
    data = table(
        {"noise": noise, "signal": signal, "y": signal if numeric else np.where(signal > 0, "a", "b")}
    )
    model = explorer.learner("RandomForest -I 20 -K 1 -attribute-importance").fit(data)
    rises, shares = model.permutation_importance(data, Progress()), model.impurity_importance()
    assert rises[1] > 0.3 > 0.05 > abs(rises[0])
    assert shares[1] > 0.8 and shares.sum() == pytest.approx(1)
    assert model.working(data, Progress())[0].rows[0][0] == "signal"
    assert str(model).splitlines()[-2].endswith("signal")


def test_wekas_configurations_can_be_pasted():
    copied = "weka.classifiers.trees.RandomForest -P 100 -I 100 -num-slots 1 -K 0 -M 1.0 -V 0.001 -S 1"
    assert explorer.learner(copied) == explorer.learner("RandomForest")
    assert explorer.learner("RandomForest -K 3 -depth 2").member() == explorer.learner(
        "RandomTree -K 3 -depth 2"
    )


def test_a_random_tree_gives_branches_only_to_those_of_many_labels_that_it_meets():
    data = mixed(1, rows=400, labels=(200, 100), missing=0.05)
    model = explorer.learner("RandomTree").fit(data.take(slice(0, 300)))
    model.tree.validate()
    model.validate()
    assert model.tree.weight.min() > 0 and model.tree.branch_count.max() > 50
    assert model.predict_proba(data).sum(axis=1) == pytest.approx(1)
    node = model.tree.children(model.tree.branch_count.argmax())[5]
    assert model.branch_text(node) == f"= v{model.tree.labels_to([node])[0]}"
    assert model.rows_at(node, data.take(slice(0, 300))).weights.sum() == pytest.approx(
        model.tree.weight[node]
    )


def test_a_large_random_tree_learns_what_a_gap_tells():
    x = np.random.default_rng(0).random(8000)
    schema = Schema.with_last_as_class((Attribute("x"), Attribute("class", "nominal", ("low", "high"))))
    data = Dataset.build(schema, [np.where(x > 0.9, np.nan, x), x > 0.7])
    model = explorer.learner("RandomTree").fit(data)
    assert len(model.tree) == 3  # the gaps join the smaller branch, whose class they have
    assert model.predict_proba(data)[:, 1].tolist() == (x > 0.7).tolist()
