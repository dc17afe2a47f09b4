import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from explorer.core.progress import Progress
from explorer.data.summary import MOST_BARS, bars_of, counts, histogram, moments
from tests.support import sample, table


def test_counts_of_missing_distinct_and_unique_values():
    data = table({"x": [1, 1, 2, None, 3], "none": [None] * 5, "c": list("aabba")})
    assert np.array(counts(data, Progress())).tolist() == [[1, 5, 0], [3, 0, 2], [2, 0, 0]]


def test_a_weight_counts_as_repeats_and_only_finite_values_count():
    data = table({"x": [None, 1, 4, np.inf], "none": [None] * 4}, [5, 2, 1, 1])
    found = np.array(moments(data, [0, 1], Progress()))
    assert found[:, 0] == pytest.approx([1, 4, 2, np.std([1, 1, 4], ddof=1)])
    assert np.isnan(found[:, 1]).all()


def test_deviations_keep_their_digits():
    values = [1e9, *(np.random.default_rng(0).random(100_000)).tolist()]
    data = table({"x": values, "same": [0.1] * len(values)}, [0, *[1] * 100_000])
    assert moments(data, [0, 1], Progress()).deviation.tolist() == [
        pytest.approx(np.std(values[1:], ddof=1)),
        0,
    ]


def test_bars_are_split_by_class_with_a_series_for_rows_that_have_none():
    assert histogram(sample("weather.nominal"), 0, 4).weights.tolist() == [[2, 3], [4, 0], [3, 2]]
    bars = histogram(table({"x": [1, 2, 2, None], "c": ["a", "b", None, "a"]}), 0, 1)
    assert (bars.series, bars.unlabelled, bars.is_of_single_values) == (("a", "b", "?"), 2, True)
    assert bars.weights.tolist() == [[1, 0, 0], [0, 1, 1]]


def test_only_the_commonest_of_many_labels_get_a_bar():
    bars = histogram(table({"id": [*map(str, range(500)), "499"]}), 0, 0)
    assert (len(bars.codes), bars.codes[-1], bars.weights[-1, 0], bars.series) == (MOST_BARS, 499, 2, ())


@settings(max_examples=300)
@given(st.lists(st.floats() | st.integers(-20, 20) | st.integers(-30, 30).map(lambda n: n / 10), max_size=40))
def test_every_finite_value_lies_in_its_bar(values):
    data = table({"x": values})
    bars, column = histogram(data, 0, None), data.column(0)
    finite = column[np.isfinite(column)]
    places = bars_of(finite, bars)
    assert bars.weights.sum() == len(finite)
    assert len(bars.weights) <= MOST_BARS
    assert ((bars.edges[places] <= finite) & (finite <= bars.edges[places + 1])).all()
