"""Importance, partial dependence, counterfactuals and intervals, on data whose truth is known."""

import numpy as np
import pytest

import explorer
from explorer.core.errors import UnsuitableData
from tests.support import sample, table


def linear(rows=600, seed=0):
    random = np.random.default_rng(seed)
    a, b, noise = random.random((3, rows))
    return table({"noise": noise, "a": a, "b": b, "y": 10 * a + 3 * b + random.normal(0, 0.1 + a, rows)})


@pytest.mark.parametrize(
    "test",
    [explorer.CrossValidation(), explorer.PercentageSplit(), explorer.TrainingSet(), explorer.LeaveOneOut()],
)
def test_importance_is_on_held_out_rows_so_noise_gets_none(test):
    found = explorer.importance(explorer.evaluate(explorer.learner("RandomTree"), linear(), test))
    assert found.names == ["a", "b", "noise"]
    assert abs(found.losses[2]) < 0.12 and found.losses[1] > 2 * found.errors[1] > 0


def test_importance_names_the_files_attributes_after_a_recipe_and_on_a_test_file():
    steps, test = (
        explorer.recipe('AddExpression -N sum -E "3 * a + b"', "Remove -R 1-3", "ChooseClass -C y"),
        linear(200, 1).select([2, 1, 3, 0]),
    )
    found = explorer.importance(
        explorer.evaluate(explorer.learner("LinearRegression"), linear(), recipe=steps, test_data=test)
    )
    assert (found.names, found.rows) == (["a", "b"], 200)


def test_partial_dependence_has_a_linear_models_slopes():
    data = linear()
    model = explorer.learner("LinearRegression").fit(data)
    alone, pair = (
        explorer.partial_dependence(model, data, "a"),
        explorer.partial_dependence(model, data, "a", "b"),
    )
    np.testing.assert_allclose(np.diff(alone.predictions[:, :, 0].T) / np.diff(alone.grids[0]), 10, rtol=0.03)
    np.testing.assert_allclose(np.diff(pair.mean[:, :, 0]) / np.diff(pair.grids[1]), 3, rtol=0.06)


def test_the_smallest_change_is_of_one_attribute_or_else_of_two():
    x, y = np.mgrid[:10, :10].reshape(2, -1) * 1.0
    data = table({"x": x, "y": y, "class": np.where((x > 5) & (y > 3), "yes", "no").tolist()})
    model = explorer.learner("CART -U").fit(data)

    def changes(position):
        return [
            [(s.attribute.name, s.new) for s in each.steps]
            for each in explorer.counterfactuals(model, data.take([position]), data)
        ]

    assert changes(28) == [[("x", 6)]]
    assert changes(69) == [[("x", 5)], [("y", 3)]]
    assert [sorted(each) for each in changes(11)] == [[("x", 6), ("y", 4)]]
    assert explorer.counterfactuals(explorer.learner("ZeroR").fit(data), data.take([0]), data) == []


@pytest.mark.parametrize("test", [explorer.CrossValidation(), explorer.TrainingSet()])
def test_intervals_cover_new_rows_and_widen_with_the_error(test):
    run, new = explorer.evaluate(explorer.learner("IBk"), linear(2000), test), linear(4000, 1)
    found = explorer.intervals(run, 0.9)
    low, high = found.around(run.model.predict(new)).T
    assert ((low <= new.target) & (new.target <= high)).mean() == pytest.approx(0.9, abs=0.025)
    assert found.cover == pytest.approx(0.9, abs=0.02) and found.rows == 2000
    narrow, wide = np.diff(found.around(np.array([1.0, 12.0])))
    assert wide > 1.5 * narrow


def test_an_interval_needs_a_number_and_enough_rows():
    for data, words in ((sample("iris"), "number"), (linear(20), "at least 40")):
        with pytest.raises(UnsuitableData, match=words):
            explorer.intervals(explorer.evaluate(explorer.learner("IBk"), data))
