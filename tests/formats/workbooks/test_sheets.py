import datetime
import io

import openpyxl
import pytest
import xlsxwriter

from explorer.core.errors import DataError
from tests.formats.support import contents, note
from tests.formats.workbooks.workbook_formats import Shown, ods, xls, xlsb, xlsx, zipped


def test_a_hidden_sheet_is_read_only_if_no_other_has_cells(opened):
    book = openpyxl.Workbook()
    book.active.title = "Lists"
    for row in [["code", "text"], [1, "x"], [2, "y"], [3, "z"]]:
        book.active.append(row)
    book.active.sheet_state = "hidden"
    visible = book.create_sheet("Info")
    book.save(file := io.BytesIO())
    assert note(opened(file.getvalue()), 'hidden sheet "Lists"').warning
    visible["A1"], visible["A2"] = "size", 1.5
    book.save(file := io.BytesIO())
    assert contents(opened(file.getvalue()).data) == {"size": [1.5]}


def with_formulas(*results):
    with xlsxwriter.Workbook(file := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 1, ["size", "twice"])
        for row, result in enumerate(results, 1):
            sheet.write(row, 1, row + 0.5)
            sheet.write_formula(row, 2, f"=2*B{row + 1}", value=result)
    return file.getvalue()


def test_formulas_that_were_never_calculated_are_missing_and_named(opened):
    for content in (xlsx([["size", "twice"], [1.5, "=2*A2"], [2.5, "=2*A3"]]), with_formulas(0, 0)):
        reading = opened(content)
        assert contents(reading.data) == {"size": [1.5, 2.5], "twice": [None, None]}
        assert note(reading, "twice: formulas that were never calculated").warning
    calculated = opened(with_formulas(0, 5))
    assert (contents(calculated.data)["twice"], calculated.receipt) == ([0, 5], ())


def test_an_error_in_a_cell_is_missing_and_named(opened):
    reading = opened(xlsx([["size", "sort"], [1.5, "a"], ["#DIV/0!", "b"], [2.5, "#REF!"]]))
    assert contents(reading.data) == {"size": [1.5, None, 2.5], "sort": ["a", "b", None]}
    assert note(reading, "#DIV/0!").text.startswith("size")


def test_a_locked_workbook_is_called_locked(opened):
    plain = xls([["size"], [1.5]])
    start = plain.index(b"\x09\x08\x10\x00") + 20
    for content in (
        plain[:start] + b"\x2f\x00" + plain[start + 2 :],
        plain.replace("Workbook".encode("utf-16-le") + bytes(16), "EncryptedPackage".encode("utf-16-le")),
        zipped({"content.xml": b"\x8f\x01", "META-INF/manifest.xml": "<manifest:encryption-data/>"}),
    ):
        with pytest.raises(DataError, match="locked with a password"):
            opened(content, "locked.xlsx")


@pytest.mark.parametrize("written", [xlsx, xls])
def test_dates_before_1900(opened, written):
    dates = [
        datetime.datetime(1850, 3, 4),
        datetime.datetime(1789, 7, 14, 6, 30),
        datetime.datetime(1950, 1, 2),
    ]
    days = [(date - datetime.datetime(1899, 12, 30)) / datetime.timedelta(1) for date in dates]
    rows = [[None, "born", "debt"], *([None, Shown(day, "yyyy-mm-dd"), Shown(-2.5, "0.0")] for day in days)]
    assert contents(opened(written([[None], *rows])).data) == {
        "born": ["@1850-03-04", "@1789-07-14 06:30:00", "@1950-01-02"],
        "debt": [-2.5] * 3,
    }


@pytest.mark.parametrize("written", [xlsx, xls, xlsb, ods])
def test_text_shows_a_sheets_decimal_mark_and_true_numbers_do_not(opened, written):
    rows = [["price", "cone", "weight"], ["1.200", 1.125, "1,25"], ["980", 2.375, 3.5]]
    expected = {"price": [1200, 980], "cone": [1.125, 2.375], "weight": [1.25, 3.5]}
    assert contents(opened(written(rows)).data) == expected
    rows[1][2] = 1.25
    assert note(opened(written(rows)), "decimal or group").warning
    assert contents(opened(written(rows), decimal=",").data) == expected
