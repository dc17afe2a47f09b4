"""A printed equation can be worked out again, and a linear model reads only the columns that it needs."""

import re

import numpy as np
import pandas as pd
import pytest

import explorer
from explorer.core.progress import Progress
from explorer.presentation.reports.sections_text import working_text
from tests.support import sample, table

STEPS = np.arange(40.0)
NOISY_LABELS = ["low" if step + 8 * np.sin(3 * step) < 20 else "high" for step in STEPS]


def dated(target, every="D"):
    return explorer.from_pandas(
        pd.DataFrame({"day": pd.date_range("2023-01-01", periods=40, freq=every), "y": target})
    )


def fit(spec, data):
    return explorer.learner(spec).fit(data)


def shown(model, data):
    """The model's text, its working, and its explanation of the last row."""
    explanation = model.explain(data.take([len(data) - 1]), Progress())
    texts = str(model), working_text(model.working(data, Progress())), working_text(explanation.sections)
    return [" ".join(text.split()) for text in texts]


@pytest.mark.parametrize(("every", "unit"), [("D", "days"), ("h", "hours"), ("min", "minutes")])
def test_a_date_has_a_unit(every, unit):
    data = dated(100 + STEPS / 2, every)
    text, working, explanation = shown(fit("LinearRegression", data), data)
    name = f"day ({unit} since 2023-01-01)"
    assert text.endswith(f"y = 0.5 * {name} + 100")
    assert f"{name} 0.5 " in working
    assert f"{name} 39 0.5 19.5000" in explanation and "Sum 119.5000" in explanation


def test_a_date_class_has_a_unit():
    data = dated(STEPS / 2).with_class("day")
    assert "day (days since 2023-01-01) = 2 * y + 0" in shown(fit("LinearRegression", data), data)[0]


@pytest.mark.parametrize(
    ("x", "y"),
    [
        (STEPS * 1e6, STEPS),
        (STEPS, 3e-9 + STEPS * 1e-10),
        (STEPS * 1e3, 0.14 * STEPS),
        (20_000_000 + STEPS, 0.123456789 * STEPS),
        (STEPS, 5 + STEPS * 1e-7),
        (STEPS * 1e-30, STEPS * 1e30),
    ],
)
def test_the_printed_equation_gives_the_predictions(x, y):
    data = table({"x": x, "y": y})
    text, working, _ = shown(fit("LinearRegression", data), data)
    slope, intercept = re.search(r"= (\S+) \* x \+ (\S+)$", text).groups()
    assert np.abs(float(slope) * x + float(intercept) - y).max() < 0.02 * y.std()
    assert f"x {slope} " in working


def test_logistic_slopes_and_odds_keep_their_digits():
    usual, small = (fit("Logistic", table({"x": STEPS * u, "y": NOISY_LABELS})) for u in (1, 1e6))
    (slope, _), (small_slope, odds) = (re.findall(r"\nx +(\S+)", str(model)) for model in (usual, small))
    assert float(small_slope) * 1e6 == pytest.approx(float(slope), rel=0.01)
    assert np.log(float(odds)) == pytest.approx(float(small_slope), rel=0.02)
    data = dated(NOISY_LABELS)
    model = fit("Logistic", data)
    for text in shown(model, data):
        assert re.search(rf"day \(days since 2023-01-01\) (39 )?-?{slope.lstrip('-')}", text)


def test_small_svm_weights_are_not_zero():
    data = table({"x": STEPS, "y": NOISY_LABELS})
    model = fit("SMO -C 0.000001", data)
    text, working, _ = shown(model, data)
    weight = re.search(r"(\S+) \* \(normalized\) x", text)[1]
    assert float(weight) == pytest.approx(model.machines.vectors[0, 0], rel=0.01)
    assert f"x {weight} " in working


def test_a_dropped_attribute_may_be_absent():
    data = sample("cpu")
    model = fit("LinearRegression", data)
    assert [a.name for j, a in enumerate(data.attributes) if j not in model.used_attributes] == [
        "CHMIN",
        "class",
    ]
    np.testing.assert_array_equal(model.predict(data.select([0, 1, 2, 3, 5])), model.predict(data))
    with pytest.raises(explorer.DataError, match="CHMAX"):
        model.predict(data.select([0, 1, 2, 3, 4]))


@pytest.mark.parametrize("spec", ["Logistic", "SMO", "SMO -K RBFKernel"])
def test_a_constant_attribute_may_be_absent(spec):
    colours = ["red", "green", "blue", "red"] * 10
    data = table({"same": [1] * 40, "colour": colours, "kind": ["a"] * 40, "x": STEPS, "y": NOISY_LABELS})
    model = fit(spec, data)
    assert model.used_attributes == {1, 3}
    np.testing.assert_array_equal(model.predict_proba(data.select([1, 3])), model.predict_proba(data))
