import numpy as np
import pandas as pd
import pytest
from scipy import stats

import explorer
from explorer.cli import main
from tests.support import sample, sample_path, table

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def test_counts_and_rates_are_those_of_a_cross_table():
    frame = sample("vote").to_pandas()
    found = explorer.summarize(sample("vote"), "crime", by="immigration").to_pandas()
    counts = pd.crosstab(frame["immigration"], frame["crime"])
    assert found.loc[["n", "y"], ["n", "y"]].to_numpy().tolist() == counts.to_numpy().tolist()
    assert found.loc["y", "Share of y"] == counts.loc["y", "y"] / counts.loc["y"].sum()
    assert found.loc["(missing)", "Rows"] == frame["immigration"].isna().sum()
    assert found.loc["(all)", ["Rows", "Missing"]].tolist() == [435, frame["crime"].isna().sum()]


def test_means_and_their_intervals_are_those_of_pandas_and_scipy():
    summary = explorer.summarize(sample("labor"), "working-hours", by="class")
    groups = sample("labor").to_pandas().groupby("class")["working-hours"]
    expected = groups.agg(["mean", "std", "min", "median", "max"])
    np.testing.assert_allclose(summary.to_pandas().iloc[:2, 2:], expected)
    interval = stats.ttest_1samp(groups.get_group("bad").dropna(), 0).confidence_interval()
    assert summary.means.margin[0] == pytest.approx((interval.high - interval.low) / 2)


def test_every_row_is_in_one_group_however_many_labels_there_are():
    data = table({"town": [f"t{n % 70}" for n in range(140)] + [None], "age": range(141)})
    summary = explorer.summarize(data, "age", by="town")
    assert summary.groups[-3:] == ("(other)", "(missing)", "(all)")
    assert summary.sizes[-3:].tolist() == [40, 1, 141] and summary.sizes[:-1].sum() == 141
    with pytest.raises(explorer.UnsuitableData, match="town"):
        explorer.summarize(data, "town", by="age")


def test_a_weight_counts_as_copies_of_its_row():
    columns = {"x": [1, 2, 4, 8], "y": [3, 1, 4, 9], "kind": list("abca"), "class": list("pqrq")}
    weighted, copied = table(columns, [2, 1, 1, 3]).take([0, 1, 2, 3] * 2), table(columns)
    copied = copied.take([0, 0, 1, 2, 3, 3, 3] * 2)
    np.testing.assert_allclose(*(explorer.correlation_map(data).values for data in (weighted, copied)))
    np.testing.assert_allclose(*(explorer.summarize(d, "x", "class").means.mean for d in (weighted, copied)))


def test_each_kind_of_pair_has_its_measure_on_the_rows_that_have_both_values():
    frame = sample("labor").to_pandas()
    found = explorer.correlation_map(sample("labor")).to_pandas()
    numbers = frame.select_dtypes("number").assign(**{"class": frame["class"].cat.codes})
    np.testing.assert_allclose(found.loc[numbers.columns, numbers.columns], numbers.corr())
    cramer = stats.contingency.association(pd.crosstab(frame["pension"], frame["vacation"]))
    assert found.loc["pension", "vacation"] == pytest.approx(cramer)
    both = frame[["working-hours", "vacation"]].dropna()
    means = both.groupby("vacation")["working-hours"].transform("mean")
    assert found.loc["working-hours", "vacation"] == pytest.approx(means.corr(both["working-hours"]))


def test_ids_are_left_out_and_constant_or_huge_numbers_do_no_harm():
    steps = np.arange(8.0)
    data = table({"id": list("abcdefgh"), "same": [0.1] * 8, "huge": steps * 1e300, "small": -steps * 1e-200})
    found = explorer.correlation_map(data)
    assert [attribute.name for attribute in found.attributes] == ["same", "huge", "small"]
    assert np.isnan(found.values[0]).all() and found.values[1, 2] == pytest.approx(-1)
    assert "Left out" in found.note


def test_of_many_attributes_those_that_go_with_the_class_are_shown():
    values = np.random.default_rng(0).normal(size=(100, 200))
    data = table({f"x{j}": column for j, column in enumerate(values)} | {"class": values[97] + values[3]})
    names = [attribute.name for attribute in explorer.correlation_map(data).attributes]
    assert len(names) == 40 and {"x3", "x97", "class"} <= set(names)


def test_the_command_prints_both(capsys):
    weather = str(sample_path("weather.nominal"))
    assert main(["summarize", weather, "--by", "outlook"]) == 0
    lines = [line.split() for line in capsys.readouterr().out.splitlines()]
    assert ["overcast", "4", "4", "0", "100.0", "%", "0.0", "%"] in lines
    assert main(["summarize", str(sample_path("iris"))]) == 0
    assert capsys.readouterr().out.splitlines()[3].split()[:3] == ["petallength", "class", "0.970"]
