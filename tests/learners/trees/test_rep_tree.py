import numpy as np
import pytest

import explorer
from explorer.core.progress import Progress
from explorer.learners.trees.rep_tree import REPTree
from tests.support import sample, table


def test_it_prints_as_in_weka_with_the_held_out_rows_in_brackets():
    assert str(REPTree().fit(sample("labor"))).splitlines()[3:6] == [
        "wage-increase-first-year < 2.9",
        "|   working-hours < 36 : good (2.18/1) [1/0]",
        "|   working-hours >= 36 : bad (9.82/0.82) [4.32/0.32]",
    ]


@pytest.mark.parametrize(
    ("name", "class_index", "spec", "wekas_error"),
    [
        ("vote", 16, "REPTree", 0.20236903045297258),
        ("labor", 16, "Bagging -W REPTree", 0.3337060499720158),
        ("glass", 9, "REPTree -I 1 -N 5 -S 7", 0.2653342672787839),
        ("soybean", 35, "REPTree -I 2 -R -M 5 -V 0.05", 0.12472689533392656),
        ("cpu", 6, "REPTree", 74.57654324656878),
        ("labor", 1, "REPTree -P -M 1", 1.0541108480527461),
        ("diabetes", 5, "REPTree -P -M 1", 8.608046031981665),
    ],
)
def test_its_error_is_wekas(name, class_index, spec, wekas_error):
    run = explorer.cross_validate(explorer.learner(spec), sample(name).with_class(class_index), seed=2)
    assert run.rmse == pytest.approx(wekas_error, rel=1e-9)


@pytest.mark.parametrize("name", ["cpu", "diabetes"])
def test_after_pruning_each_node_has_the_statistics_of_all_its_rows(name):
    data = sample(name)
    model = REPTree().fit(data)
    assert model.growing.weight[0] == pytest.approx(2 / 3 * len(data), abs=1)
    for node in range(len(model.tree)):
        y = model.rows_at(node, data).target
        error = len(y) * y.var() if name == "cpu" else min(y.sum(), len(y) - y.sum())
        assert (model.tree.weight[node], model.tree.error[node]) == pytest.approx((len(y), error))


def test_a_row_with_no_values_is_shared_as_the_rows_that_grew_the_tree_were():
    data = sample("cpu")
    model, row = REPTree().fit(data), data.with_values(data.schema, np.full((7, 1), np.nan))
    leaves = {node: part for node, part in model.path(row).items() if not model.tree.branch_count[node]}
    assert list(leaves.values()) == pytest.approx(
        model.growing.weight[list(leaves)] / model.growing.weight[0]
    )
    assert model.predict(row)[0] == pytest.approx(sum(model.outcomes[n] * part for n, part in leaves.items()))


def test_the_working_compares_each_pruned_node_with_its_subtree():
    data = sample("diabetes")
    model = REPTree().fit(data)
    whole, survivors = model.before_pruning(data, Progress())
    undone = survivors[(whole.tree.branch_count > 0) & (survivors >= 0)]
    for node in (0, undone[model.tree.branch_count[undone] == 0][0]):
        _, pruning, candidates = model.why(node, data, Progress())
        (_, as_leaf), (_, with_subtree) = pruning.rows
        assert (with_subtree < as_leaf) == (node == 0)
        assert candidates.rows[0][2] == max(row[2] for row in candidates.rows)


def test_a_note_warns_when_the_printed_thresholds_misplace_rows():
    glass, iris = sample("glass"), sample("iris")
    assert "rounds thresholds" in REPTree(unpruned=True).fit(glass).notes(glass)[0]
    assert REPTree().fit(iris).notes(iris) == []


@pytest.mark.parametrize(("scale", "offset"), [(1e-9, 0), (1, 1e12)])
def test_a_class_of_tiny_values_or_far_from_zero_is_still_split(scale, offset):
    x = np.arange(60.0)
    model = REPTree().fit(table({"x": x, "class": offset + scale * (x >= 30)}))
    assert len(model.tree) == 3
