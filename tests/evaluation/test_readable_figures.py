"""Small, large and close values, and dates, are printed so that they can be read."""

import numpy as np
import pandas as pd
import pytest

import explorer
from explorer import evaluate, learner
from explorer.core.progress import Progress
from explorer.data.value_format import number_texts, share_text
from explorer.evaluation.costs import Costs
from explorer.evaluation.measures import ACCURACY
from explorer.evaluation.protocols import CrossValidation
from explorer.evaluation.testbed import Testbed
from explorer.filters.selection.evaluators import Correlation
from explorer.learners.sections import Series
from explorer.presentation.attribute_overview import statistics, worth
from explorer.presentation.reports.sections_text import column_texts
from explorer.workspace.tabs.sweep import SweepResult
from tests.support import sample, table

STEPS = np.arange(20.0)
GROUPS = ["early"] * 10 + ["late"] * 10


def words(text):
    return " ".join(str(text).split())


def dates(every="D", **others):
    days = pd.date_range("2023-01-01", periods=20, freq=every)
    return explorer.from_pandas(pd.DataFrame({"day": days, **others}))


@pytest.mark.parametrize(
    ("values", "texts"),
    [
        ([5.006, 1e-17], ["5.006", "0"]),
        ([1.00001, 1.00002], ["1.00001", "1.00002"]),
        ([1e-9, 2.5e-9], ["1e-09", "2.5e-09"]),
        ([1e-9, 1.00001e-9], ["1e-09", "1.00001e-09"]),
        ([1e200, -3e200], ["1e+200", "-3e+200"]),
    ],
)
def test_numbers_side_by_side(values, texts):
    assert number_texts(values) == texts


def test_a_column_of_working():
    assert column_texts([1.00001, "", 1.00002], 3) == ["1.00001", "", "1.00002"]
    assert column_texts([3, 1234, np.nan], 3) == ["3", "1234", "?"]
    assert column_texts([1e300, 2e300], 3) == ["1e+300", "2e+300"]


def test_the_points_of_a_chart_can_be_told_apart():
    close, far = (Series("", STEPS[:2], np.array(y)) for y in ([99.9012, 99.9034], [57.16146, 71.48438]))
    assert [series.y_text(1) for series in (close, far)] == ["99.9034", "71.48"]


def test_a_sweep_of_a_date_class_is_drawn_in_days():
    testbed = Testbed(dates(x=STEPS).with_class("day"), CrossValidation())
    found = explorer.sweep(learner("IBk"), testbed, "KNN", values=[1, 5])
    chart = SweepResult(testbed, found.points, found, 0).score_chart(None)
    assert chart.y_label == "Root mean squared error (days)"
    assert chart.series[0].y == pytest.approx([point.score / 86_400_000 for point in found.points])


def test_nearly_all_is_not_all():
    assert [share_text(share, 0) for share in (0, 0.001, 0.998, 1)] == ["0 %", "0.1 %", "99.8 %", "100 %"]
    assert [ACCURACY.text(score) for score in (0.99996, 1)] == ["99.996 %", "100.0 %"]


def test_small_errors_and_costs_are_not_zero():
    run = evaluate(learner("IBk"), table({"x": STEPS, "y": STEPS * 1e-7}))
    assert f"Root mean squared error {run.rmse:.3g} " in words(explorer.report(run))
    run = evaluate(learner("ZeroR"), sample("diabetes"), costs=Costs("[0 1e-6; 1e-6 0]"))
    assert "Total Cost 0.000268 Average Cost 3.49e-07" in words(explorer.report(run))


def test_the_errors_of_a_date_class_are_in_days():
    run = evaluate(learner("ZeroR"), dates(x=STEPS).with_class("day"))
    days = run.rmse / 86_400_000
    assert run.headline.score == f"{days:.4g} days root mean squared error"
    assert f"Root mean squared error {round(days, 3)} days" in words(explorer.report(run))


def test_a_correlation_keeps_its_sign_but_selection_goes_by_its_size():
    data = table({"price": STEPS, "advertising": -STEPS, "time": GROUPS, "sales": 900 - 7 * STEPS})
    assert worth(data, Progress())[Correlation][:3] == pytest.approx([-1, 1, 0.867], abs=1e-3)
    assert Correlation().scores(data, Progress())[:3] == pytest.approx([1, 1, 0.867], abs=1e-3)


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (table({"x": 1 + STEPS * 1e-7}), {"Maximum": "1.0000019", "Std. deviation": "5.92e-07"}),
        (table({"x": 1.7e12 + STEPS}), {"Minimum": "1700000000000", "Maximum": "1700000000019"}),
        (dates("s"), {"Maximum": "2023-01-01 00:00:19", "Std. deviation": "5.916 seconds"}),
    ],
)
def test_the_statistics_of_an_attribute(data, expected):
    found = dict(statistics(data, 0, Progress()))
    assert {name: found[name] for name in expected} == expected


@pytest.mark.parametrize("spec", ["SimpleKMeans -N 2", "EM -N 2"])
def test_cluster_centres_can_be_told_apart(spec):
    step = np.repeat([1.0, 3.0], 10) + np.tile([-0.01, 0.01], 10)
    text = words(explorer.cluster(learner(spec), table({"a": step * 1e-5, "b": 7 + step * 1e-5})).model)
    means = text.split("centroids")[-1].split()
    assert {"1e-05", "3e-05", "7.00001", "7.00003"} <= set(means)


@pytest.mark.parametrize("unit", [1e-5, 1e-9, 1e-60])
def test_em_finds_the_same_clusters_in_a_small_unit(unit):
    usual = sample("iris").select([0, 1, 2, 3])
    small = usual.with_values(usual.schema, usual.values * unit)
    one, other = (explorer.cluster(learner("EM -N 3"), data) for data in (usual, small))
    np.testing.assert_array_equal(other.clusters, one.clusters)
    assert other.notes == one.notes


def test_a_small_support_is_not_zero():
    items = ["usual"] * 995 + ["rare"] * 5
    rules = learner("Apriori -M 0.004 -D 0.5 -C 0.995 -layout columns").fit(table({"a": items, "b": items}))
    assert "Minimum support: 0.004 " in str(rules)
    assert "Minimum metric <confidence>: 0.995" in str(rules)


def test_em_prints_dates():
    assert "mean 2023-01-10 12:00:00 std. dev. 5.766 days" in words(
        explorer.cluster(learner("EM -N 1"), dates()).model
    )


def test_naive_bayes_prints_dates_and_close_means():
    text = words(learner("NaiveBayes").fit(dates(x=1 + STEPS * 1e-6, y=GROUPS)))
    assert "mean 2023-01-05 12:00:00 2023-01-15 12:00:00 std. dev. 2.872 days" in text
    first, second = text.split("x mean ")[1].split()[:2]
    assert float(first) < float(second)


def test_one_r_prints_a_cut_that_parts_the_rows():
    x = 1 + STEPS * 1e-7
    cut = float(words(learner("OneR").fit(table({"x": x, "y": GROUPS}))).split()[2])
    assert x[9] < cut < x[10]
