import numpy as np
import pytest
from scipy.stats import norm

import explorer
from explorer.core.errors import OptionError
from explorer.core.progress import Progress
from explorer.learners.bayes.naive_bayes import NaiveBayes
from explorer.learners.sections import Chart
from tests.support import sample, table


@pytest.mark.parametrize(
    ("name", "percent"), [("diabetes", 76.3021), ("soybean", 92.9722), ("labor", 89.4737)]
)
def test_gives_wekas_accuracy(name, percent):
    assert round(100 * explorer.cross_validate(NaiveBayes(), sample(name)).accuracy, 4) == percent


def test_prints_wekas_table():
    lines = [" ".join(line.split()) for line in str(NaiveBayes().fit(sample("weather.numeric"))).splitlines()]
    assert {"(0.63) (0.38)", "sunny 3.0 4.0", "[total] 12.0 8.0", "mean 72.9697 74.8364"} < set(lines)
    assert {"std. dev. 5.2304 7.384", "weight sum 9 5", "precision 1.9091 1.9091"} < set(lines)


@pytest.mark.parametrize("rows", [12, 200, 5000], ids=["narrow", "between", "wide"])
def test_factors_are_areas_under_the_normal_curve_in_both_tails(rows):
    x = np.random.default_rng(0).normal(size=rows)
    curves = NaiveBayes().fit(table({"x": x, "class": ["a"] * rows})).likelihoods.densities
    step = np.diff(np.sort(x)).mean()
    rounded, values = np.rint(x / step) * step, np.rint(np.linspace(-11, 11, 45) / step) * step
    lower = -np.abs(values - rounded.mean())
    area = norm.cdf((lower + step / 2) / rounded.std()) - norm.cdf((lower - step / 2) / rounded.std())
    np.testing.assert_allclose(
        np.exp(curves.log_heights(0, values, Progress())[0]), np.maximum(area / step, 1e-75), rtol=1e-8
    )


def test_kernels_give_wekas_probabilities():
    model = NaiveBayes(kernels=True).fit(
        table({"x": [*range(16), 2, 20, 9], "class": ["a"] * 16 + ["b"] * 3})
    )
    found = model.predict_proba(table({"x": [-3, 0.4, 5.3, 14, 30]}))[:, 0]
    np.testing.assert_allclose(found, [0.79733618, 0.86103071, 0.89352919, 0.85938535, 0.00142261], atol=1e-8)


def test_discretizing_is_the_supervised_filter_inside_each_fold():
    data, binning = sample("iris"), explorer.recipe("SupervisedDiscretize")
    inside, before = NaiveBayes(discretize=True), explorer.cross_validate(NaiveBayes(), data, recipe=binning)
    assert explorer.cross_validate(inside, data).rmse == before.rmse
    with pytest.raises(OptionError, match="not both"):
        explorer.learner("NaiveBayes -K -D")


def test_a_raw_count_of_zero_rules_a_class_out():
    data = table({"x": ["p", "q"], "y": ["r", "s"], "class": ["a", "b"]})
    model = NaiveBayes(raw_counts=True).fit(data)
    test = table({"x": ["p", "p"], "y": ["r", "s"]})
    assert model.predict_proba(test).tolist() == [[1, 0], [0, 0]]
    assert "unclassified" in model.explain(model.conform(test).data.take([1]), Progress()).sections[0].caption


@pytest.mark.parametrize("values", [[0.0, 0.1, 1.0, 1.1], ["p", "p", "q", "q"]])
def test_thousands_of_attributes_do_not_underflow(values):
    data = table({**{f"x{j}": values for j in range(3000)}, "class": ["a", "a", "b", "b"]})
    model = NaiveBayes().fit(data)
    assert model.predict(data).tolist() == ["a", "a", "b", "b"]
    assert "0" not in model.explain(data.take([0]), Progress()).sections[0].rows[-2]


@pytest.mark.parametrize("kernels", [False, True])
def test_each_fitted_curve_has_an_area_of_one(kernels):
    data = sample("diabetes")
    chart = next(
        s
        for s in NaiveBayes(kernels).fit(data).working(data, Progress())
        if isinstance(s, Chart) and "plas" in s.title
    )
    assert [np.trapezoid(series.y, series.x) for series in chart.series] == pytest.approx([1, 1], abs=0.02)


def test_many_shuffled_rows_each_get_their_own_probabilities():
    data = sample("labor")
    model, positions = (
        explorer.learner("NaiveBayes").fit(data),
        np.random.default_rng(0).integers(57, size=40_000),
    )
    np.testing.assert_allclose(
        model.predict_proba(data.take(positions)), model.predict_proba(data)[positions]
    )


def test_the_curves_of_a_long_column_are_those_of_its_rounded_values():
    random = np.random.default_rng(0)
    x, weights = random.integers(50, size=10_000).astype(float), random.uniform(0, 2, 10_000).round()
    classes = np.where(np.arange(10_000) < 9000, random.integers(2, size=10_000), 2)
    x[::7] = np.nan
    data = table({"x": x, "c": ["abc"[code] for code in classes]}, weights)
    curves = explorer.learner("NaiveBayes").fit(data).likelihoods.densities
    for label in range(3):
        own = (data.classes == label) & ~np.isnan(x)
        mean = np.average(x[own], weights=weights[own])
        assert curves.centres[label] == pytest.approx(mean)
        variance = np.average((x[own] - mean) ** 2, weights=weights[own])
        assert curves.deviation[0, label] ** 2 == pytest.approx(variance)


def test_a_huge_value_fits_the_only_class_that_has_it():
    data = table({"x": [None, None, 1e300, 1e300], "class": ["a", "a", "b", "b"]})
    assert NaiveBayes().fit(data).predict_proba(data)[2] == pytest.approx([0, 1])
