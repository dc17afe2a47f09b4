import itertools

import numpy as np
import pytest

import explorer
from explorer.core.errors import UnsuitableData
from explorer.core.progress import Progress
from explorer.learners.trees.m5.regression import fit_equation
from explorer.learners.trees.m5p import M5P
from tests.support import sample, table


def test_it_prints_as_in_weka():
    lines = [line.strip() for line in str(M5P().fit(sample("cpu"))).splitlines()]
    assert lines[:5] == [
        "M5 pruned model tree:",
        "(using smoothed linear models)",
        "",
        "CHMIN <= 7.5 : LM1 (165/12.903%)",
        "CHMIN >  7.5 :",
    ]
    assert lines[12:17] == ["LM num: 1", "class =", "-0.0055 * MYCT", "+ 0.0013 * MMIN", "+ 0.0029 * MMAX"]
    assert lines[-1] == "Number of Rules : 5"


@pytest.mark.parametrize(
    ("name", "class_index", "spec", "wekas_error"),
    [
        ("cpu", 6, "M5P", 55.595241232400035),
        ("cpu", 6, "M5P -R", 108.88338904567614),
        ("cpu", 6, "M5P -N", 52.9362226152783),
        ("cpu", 6, "M5P -U -M 10", 61.67898089779079),
        ("credit-g", 4, "M5P", 1941.9876981148477),
        ("labor", 1, "M5P -R -U", 1.069753571703368),
    ],
)
def test_its_error_is_wekas(name, class_index, spec, wekas_error):
    run = explorer.cross_validate(explorer.learner(spec), sample(name).with_class(class_index), seed=2)
    assert run.rmse == pytest.approx(wekas_error, rel=1e-6)


@pytest.mark.parametrize("seed", range(5))
def test_the_kernel_fits_the_equation_of_linear_regression(seed):
    random = np.random.default_rng(seed)
    x = random.normal(size=(6, 40))
    x[5] = x[0] + 0.05 * x[5]  # nearly collinear
    y = np.array([3, 1, 0.2, 0, 0, 0]) @ x + random.normal(size=40)
    data, equation = table({**{f"x{j}": column for j, column in enumerate(x)}, "class": y}), np.zeros(7)
    rows, allowed = np.arange(40, dtype=np.int32), np.ones(6, bool)
    error = fit_equation(x, y, np.ones(40), rows, allowed, equation, Progress().kernel_progress)
    plain = explorer.learner("LinearRegression").fit(data).predict(data)
    assert equation[:-1] @ x + equation[-1] == pytest.approx(plain)
    assert error == pytest.approx(((plain - y) ** 2).sum())


def test_smoothing_is_the_papers_formula_from_the_leaf_up():
    data = sample("cpu")
    model = M5P().fit(data).inner
    for position in range(0, len(data), 10):
        row = data.take([position])
        own = model.own_equations @ np.append(row.block(model.inputs), 1)
        path = list(model.path(row))[::-1]
        value = own[path[0]]
        for child, parent in itertools.pairwise(path):
            rows = model.tree.weight[child]
            value = (rows * value + 15 * own[parent]) / (rows + 15)
        assert model.predict(row)[0] == pytest.approx(value)
        assert model.explain(row, Progress()).sections[1].rows[-1][-1] == pytest.approx(value)


def test_the_working_shows_why_each_node_was_kept_or_pruned():
    data = sample("cpu")
    model = M5P().fit(data).inner
    for node in range(len(model.tree)):
        tables = {section.title: section for section in model.why(node, data, Progress())}
        if "Pruning" in tables:
            own, subtree = (row[-1] for row in tables["Pruning"].rows)
            assert (subtree < own) == bool(model.tree.branch_count[node])
        if not model.tree.branch_count[node]:
            assert sum(row[1] for row in tables["Smoothing"].rows) == pytest.approx(1)


def test_a_row_of_no_weight_changes_nothing():
    data = sample("cpu")
    weights = np.arange(len(data)) % 3
    weighted, without = (
        M5P().fit(data.with_weights(weights)),
        M5P().fit(data.with_weights(weights).take(weights > 0)),
    )
    assert weighted.predict(data) == pytest.approx(without.predict(data))


def test_an_infinite_value_is_refused_by_name():
    with pytest.raises(UnsuitableData, match="x holds values too large"):
        M5P().fit(table({"x": [1, 2, 3, np.inf], "class": [1.0, 2, 3, 4]}))
