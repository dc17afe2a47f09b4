import datetime

import numpy as np
import openpyxl
import pytest

import explorer
from explorer.data.dataset import Dataset
from explorer.data.schema import Attribute, Schema

TEXTS = ("=1+1", "007", "1e5", "2024-01-31", "TRUE", "http://example.org", "{=A1}", "<r><t>x</t></r>", "é&<")


def table(attributes, values, weights=None):
    return Dataset.build(Schema.with_last_as_class(attributes), np.array(values, float), weights)


def test_text_stays_text(tmp_path):
    path = tmp_path / "texts.xlsx"
    explorer.save(table((Attribute("=A1", "nominal", TEXTS),), [range(len(TEXTS))]), path)
    cells = [row[0] for row in openpyxl.load_workbook(path).active.rows]
    assert [cell.value for cell in cells] == ["=A1", *TEXTS]
    assert {(cell.data_type, cell.hyperlink) for cell in cells} == {("s", None)}


def test_numbers_dates_and_weights_read_back_exactly(tmp_path):
    days = np.array(["1850-06-01", "2024-01-31T10:20:30", "NaT", "1999-12-31"], "datetime64[ms]")
    data = table(
        (Attribute("x"), Attribute("when", "date"), Attribute("kind", "nominal", ("a", "b"))),
        [[0.1 + 0.2, 3, np.nan, 1e-300], np.where(np.isnat(days), np.nan, days.astype(float)), [0, 1, 1, 0]],
        [1, 2.5, 1, 1],
    )
    explorer.save(data, tmp_path / "data.xlsx")
    again = explorer.load(tmp_path / "data.xlsx")
    np.testing.assert_array_equal(again.values, data.values)
    np.testing.assert_array_equal(again.weights, data.weights)
    second = list(openpyxl.load_workbook(tmp_path / "data.xlsx").active.values)[2]
    assert second == (2.5, 3, datetime.datetime(2024, 1, 31, 10, 20, 30), "b")


@pytest.mark.parametrize(
    "data",
    [
        table((Attribute("x"),), np.zeros((1, 2**20))),
        table((Attribute("x", "string", ("a" * 40_000,)),), [[0]]),
    ],
)
def test_what_a_sheet_cannot_hold_is_refused(tmp_path, data):
    with pytest.raises(explorer.UserError, match="holds at most"):
        explorer.save(data, tmp_path / "large.xlsx")
    assert not list(tmp_path.iterdir())


def test_a_workbook_with_other_sheets_is_not_replaced(tmp_path):
    path, data = tmp_path / "book.xlsx", table((Attribute("x"),), [[1, 2]])
    explorer.save(data, path)
    explorer.save(data, path)
    book = openpyxl.load_workbook(path)
    book.create_sheet("Notes")
    book.save(path)
    with pytest.raises(explorer.UserError, match="would be lost"):
        explorer.save(data, path)
