import datetime
import decimal
import io

import pandas as pd
import pytest

from explorer.formats.frames import from_pandas
from tests.formats.support import contents

pa = pytest.importorskip("pyarrow")
pq = pytest.importorskip("pyarrow.parquet")


def parquet(column, **options):
    file = io.BytesIO()
    pq.write_table(pa.table({"x": column, "class": ["a", "b"]}), file, **options)
    return file.getvalue()


def test_sparks_timestamps_may_lie_in_any_year(opened):
    column = [datetime.datetime(9999, 12, 31), datetime.datetime(1, 1, 1, 6, 30)]
    content = parquet(column, use_deprecated_int96_timestamps=True)
    assert contents(opened(content).data)["x"] == ["@9999-12-31", "@0001-01-01 06:30:00"]


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        ([decimal.Decimal(10**20 + 1), decimal.Decimal(10**20 + 2)], [str(10**20 + 1), str(10**20 + 2)]),
        ([decimal.Decimal(7), None], [7, None]),
        (["café".encode(), None], ["café", None]),
        ([[0] * 2001, [0] * 1000 + [1] + [0] * 1000], [str([0] * 2001), str([0] * 1000 + [1] + [0] * 1000)]),
    ],
    ids=["long IDs", "whole decimals", "bytes", "long lists"],
)
def test_values_stay_whole(opened, column, expected):
    assert contents(opened(parquet(column)).data)["x"] == expected


@pytest.mark.parametrize(
    "values",
    [[30, 1], [3, None], pd.array([3, None], "Int8"), [2.5, 1.0], [True, False], ["b", "a"]],
    ids=str,
)
def test_categories_of_any_type_are_labels_as_in_the_frame(opened, values):
    frame = pd.DataFrame({"x": pd.Categorical(values), "class": ["a", "b"]})
    data = opened(frame.to_parquet()).data
    assert data.attributes[0].is_nominal
    assert (data.attributes, contents(data)) == (from_pandas(frame).attributes, contents(from_pandas(frame)))


@pytest.mark.parametrize(
    ("index", "expected"),
    [
        (pd.RangeIndex(2000, 2010, 5, name="year"), {"year": [2000, 2005]}),
        (pd.RangeIndex(2), {}),
        (pd.Index([7, 3]), {}),
        (pd.to_datetime(["2020-01-01", "2020-01-05"]), {"column1": ["@2020-01-01", "@2020-01-05"]}),
        (pd.MultiIndex.from_tuples([("p", 1), ("q", 5)], names=["a", "b"]), {"a": ["p", "q"], "b": [1, 5]}),
    ],
)
def test_an_index_comes_first_unless_it_only_numbers_the_rows(opened, index, expected):
    columns = {"x": [1.5, 2.0], "class": ["a", "b"]}
    found = contents(opened(pd.DataFrame(columns, index).to_parquet()).data)
    assert list(found.items()) == [*expected.items(), *columns.items()]


def test_an_index_with_the_name_of_a_column_is_kept(opened):
    frame = pd.DataFrame({"x": [1.5, 2.5]}, pd.Index([4, 1], name="x"))
    assert contents(opened(frame.to_parquet()).data) == {"x": [4, 1], "x_2": [1.5, 2.5]}


def test_any_kind_of_gap_leaves_numbers_numeric():
    frame = pd.DataFrame({"x": pd.Series([1, pd.NaT], dtype=object), "class": ["a", "b"]})
    assert contents(from_pandas(frame))["x"] == [1, None]
