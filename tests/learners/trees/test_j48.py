import numpy as np
import pytest

import explorer
from explorer.core.errors import OptionError, UnsuitableData
from explorer.core.progress import Progress
from explorer.learners.trees.builder.grower import Grower
from explorer.learners.trees.pruning.pessimistic import collapse, prune
from explorer.learners.trees.structure.model import TreeModel
from explorer.learners.trees.structure.partition import row_records
from tests.learners.trees.tables import mixed
from tests.support import fresh, sample, table


@pytest.mark.parametrize(
    ("name", "spec", "percent", "leaves", "nodes"),
    [
        ("diabetes", "J48", 73.8281, 20, 39),
        ("diabetes", "J48 -U", 72.6563, 22, 43),
        ("breast-cancer", "J48", 75.5245, 4, 6),
        ("breast-cancer", "J48 -U", 69.5804, 152, 179),
        ("labor", "J48", 73.6842, 3, 5),
        ("soybean", "J48", 91.5081, 61, 93),
        ("credit-g", "J48", 70.5, 103, 140),
    ],
)
def test_wekas_figures(name, spec, percent, leaves, nodes):
    learner = explorer.learner(spec)
    tree = learner.fit(sample(name)).tree
    assert 100 * explorer.cross_validate(learner, sample(name)).accuracy == pytest.approx(percent, abs=1e-4)
    assert (tree.leaf_count, len(tree)) == (leaves, nodes)


def test_two_way_splits_and_fractions_of_rows_print_as_in_weka():
    assert explorer.learner("J48 -B").fit(sample("labor")).outline().splitlines()[:5] == [
        "wage-increase-first-year <= 2.5: bad (15.27/2.27)",
        "wage-increase-first-year > 2.5",
        "|   longterm-disability-assistance = yes",
        "|   |   statutory-holidays <= 10.0",
        "|   |   |   wage-increase-first-year <= 3.0: bad (2.0)",
    ]


def test_tiny_values_give_the_same_accuracy():
    data = sample("diabetes")
    tiny = data.with_values(data.schema, np.vstack([data.values[:-1] * 1e-7, data.target]))
    assert explorer.cross_validate(explorer.learner("J48"), tiny).accuracy == pytest.approx(
        0.738281, abs=1e-6
    )


def test_a_row_without_a_class_can_give_a_threshold_its_value():
    data = table({"x": [1, 1, 1, 4, 9, 9, 9], "class": ["a", "a", "a", None, "b", "b", "b"]})
    assert explorer.learner("J48").fit(data).branch_text(1) == "<= 4"
    assert explorer.learner("J48 -doNotMakeSplitPointActualValue").fit(data).branch_text(1) == "<= 5"


def test_an_empty_leaf_predicts_as_its_parent_and_laplace_adds_one():
    data = table({"x": list("aaabbc"), "class": list("pppqqq")})
    model = explorer.learner("J48 -U -A").fit(data.take(slice(0, 5)))
    assert model.predict_proba(data.take([0, 5])) == pytest.approx(np.array([[4 / 5, 1 / 5], [4 / 7, 3 / 7]]))


@pytest.mark.parametrize("spec", ["-U -S", "-U -R", "-U -C 0.1", "-R -C 0.1", "-N 4", "-Q 2", "-C 1"])
def test_options_that_contradict_are_refused(spec):
    with pytest.raises(OptionError):
        explorer.learner(f"J48 {spec}")


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_sending_only_the_other_rows_down_a_raised_branch_prunes_alike(seed):
    data = mixed(seed, rows=1500, weighted=seed > 1)
    learner, values = explorer.learner("J48"), data.store.dense()
    grown = learner.grower(data, Progress()).grow(Progress())
    collapsed = grown._replace(tree=collapse(grown.tree).tree)
    unarranged = collapsed._replace(rows=row_records(data))
    short = prune(collapsed, values, 0.25, True, False, Progress())
    long = prune(unarranged, values, 0.25, True, True, Progress())
    without = prune(collapsed, values, 0.25, False, False, Progress())
    assert short.origin.tolist() == long.origin.tolist() != without.origin.tolist()


def test_pruning_finds_more_room_when_it_needs_it(monkeypatch):
    data = mixed(2, rows=800, missing=0.4)
    roomy = str(explorer.learner("J48").fit(data))
    monkeypatch.setattr("explorer.learners.trees.pruning.pessimistic._BUFFER_FACTOR", 2)
    assert str(explorer.learner("J48").fit(data)) == roomy


@pytest.mark.parametrize("name", ["diabetes", "credit-g"])
def test_reduced_error_pruning_keeps_only_splits_that_help_on_the_held_out_rows(name):
    data, learner = sample(name), explorer.learner("J48 -R")
    model, held_out = learner.fit(data), data.take(learner._held_out_fold(data).test())
    assert model.tree.weight[0] + len(held_out) == len(data) and len(held_out) == len(data) // 3

    def errors(tree):
        return (TreeModel(data.schema, tree).predict_proba(held_out).argmax(axis=1) != held_out.classes).sum()

    assert 1 < len(model.tree) < len(model.grown)
    assert errors(model.tree) <= errors(model.grown)
    for node in np.flatnonzero(model.tree.branch_count):
        assert errors(model.tree.cut(np.array([node])).tree) > errors(model.tree)


def test_reduced_error_pruning_needs_a_row_for_each_part():
    with pytest.raises(UnsuitableData, match="3 parts"):
        explorer.learner("J48 -R").fit(table({"x": [1, 2], "class": ["a", "b"]}))


@pytest.fixture
def growings(monkeypatch):
    calls, grow = [], Grower.grow
    monkeypatch.setattr(Grower, "grow", lambda *arguments: calls.append(None) or grow(*arguments))
    return calls


@pytest.mark.parametrize("missing", [0, 0.2])
def test_a_change_of_pruning_alone_grows_nothing(missing, growings):
    data, specs = mixed(4, rows=600, missing=missing), ["", "-C 0.01", "-U", "-S", "-O -U", "-C 0.5 -A", ""]
    trees = [str(explorer.learner(f"J48 {spec}").fit(data)) for spec in specs]
    assert len(growings) == 1
    assert trees == [str(explorer.learner(f"J48 {spec}").fit(fresh(data))) for spec in specs]
    assert len(set(trees)) > 3


def test_each_fold_keeps_its_own_tree(growings):
    data = mixed(4, rows=600)
    explorer.cross_validate(explorer.learner("J48"), data)
    grown = len(growings)
    run = explorer.cross_validate(explorer.learner("J48 -C 0.01"), data)
    assert len(growings) == grown
    assert run.accuracy == explorer.cross_validate(run.learner, mixed(4, rows=600)).accuracy


def test_any_other_change_grows_the_tree_again():
    def grown(spec, data):
        return explorer.learner(f"J48 {spec}").fit(data).grown.nodes[["threshold", "weight"]].tolist()

    data = mixed(4, rows=600)
    others = ["-M 20", "-J", "-B", "-doNotMakeSplitPointActualValue", "-R", "-R -N 5"]
    for before, spec in zip(["", "", "", "", "", "-R"], others, strict=True):
        assert grown(before, data) != grown(spec, data) == grown(spec, fresh(data))
    for changed in (data.with_weights(np.arange(600) % 3), data.with_class("n1"), data.take(slice(300))):
        assert grown("", data) != grown("", changed) == grown("", fresh(changed))
