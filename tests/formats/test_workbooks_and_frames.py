import datetime
import decimal
import io
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

from explorer.core.errors import DataError
from explorer.formats.frames import from_pandas
from tests.formats.support import contents, note
from tests.formats.workbooks.workbook_formats import Shown, Tall, ods, open_document, xls, xlsb, xlsx, zipped
from tests.support import sample

FIRINGS = [
    ["Firings of 2022"],
    [],
    [None, "day", "lot", "cone", "typed", "sound"],
    [None, datetime.datetime(2022, 2, 3, 6, 30), "007", 1.125, "12,5", True],
    [None, datetime.date(2022, 2, 10), "012", None, 3, False],
    [None, "Total", None, 1.125],
]


def workbook(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def test_the_sheet_with_the_table_is_read_and_others_are_offered(opened):
    content = workbook(about=[["See the next sheet"]], firings=FIRINGS, kilns=[["kiln"], ["gas"]])
    reading = opened(content, "pots.xlsx")
    assert contents(reading.data) == {
        "day": ["@2022-02-03 06:30:00", "@2022-02-10"],
        "lot": ["007", "012"],
        "cone": [1.125, None],
        "typed": [12.5, 3],
        "sound": ["TRUE", "FALSE"],
    }
    assert [remedy.options.sheet for remedy in note(reading, "sheet").remedies] == ["about", "kilns"]
    for sheet in ("Kilns", "3"):
        assert contents(opened(content, "named wrongly.csv", sheet=sheet).data) == {"kiln": ["gas"]}
    with pytest.raises(DataError, match="has about, firings, kilns"):
        opened(content, "pots.xlsx", sheet="glazes")


def test_an_open_document_sheet(opened):
    name = '<table:table-cell office:value-type="string"><text:p>cone</text:p></table:table-cell>'
    number = '<table:table-cell office:value-type="float" office:value="6.5"/>'
    rows = (
        f"<table:table-row>{name}</table:table-row>"
        f'<table:table-row table:number-rows-repeated="2">{number}</table:table-row>'
    )
    assert contents(opened(open_document(one=rows), "pots.ods").data) == {"cone": [6.5, 6.5]}


def test_a_damaged_workbook_and_a_vast_one_are_refused(opened):
    with pytest.raises(DataError, match="no workbook that can be read"):
        opened(workbook(firings=FIRINGS)[:900], "pots.xlsx")
    book, file = openpyxl.Workbook(), io.BytesIO()
    for place in range(1, 8001):
        book.active.cell(place, place, 1)
    book.save(file)
    with pytest.raises(DataError, match="too large: 8,000 rows × 8,000 columns"):
        opened(file.getvalue(), "far.xlsx")


@pytest.fixture
def frame():
    return pd.DataFrame(
        {
            "n": pd.array([1, None], "Int64"),
            "id": pd.array([2**62 + 1, None], "Int64"),
            "price": [decimal.Decimal("1.5"), None],
            "size": pd.Categorical(["large", None], ["small", "large"]),
            "zone": ["NA", None],
            "sound": [True, None],
            "at": pd.to_datetime(["2022-02-03 06:30+01:00", None]),
            "day": [datetime.date(2022, 2, 3), None],
            "took": pd.to_timedelta(["90s", None]),
            "class": [3, 3],
        }
    )


FRAME = {"n": 1, "id": str(2**62 + 1), "price": 1.5, "size": "large", "zone": "NA", "sound": "True"}
FRAME |= {"at": "@2022-02-03 05:30:00", "day": "@2022-02-03", "took": "@00:01:30"}
FRAME = {name: [value, None] for name, value in FRAME.items()} | {"class": ["3", "3"]}


def test_a_frame_keeps_its_types(frame):
    data = from_pandas(frame)
    assert contents(data) == FRAME
    assert data.attributes[3].labels == ("small", "large")
    assert contents(from_pandas(frame, numeric=["class"]))["class"] == [3, 3]


def test_a_dataset_survives_pandas_and_is_not_shared_with_it():
    frame = sample("labor").to_pandas()
    again = from_pandas(frame)
    frame.iloc[0, 0] = 99
    assert again.attributes == sample("labor").attributes
    np.testing.assert_array_equal(again.values, sample("labor").values)


def test_parquet(opened, frame):
    pytest.importorskip("pyarrow")
    content = frame.set_axis([7, 3]).to_parquet()
    assert contents(opened(content, "frame.parquet").data) == FRAME
    with pytest.raises(DataError, match="damaged"):
        opened(content[:200], "frame.parquet")


@pytest.mark.parametrize("written", [xlsx, xls, xlsb, ods])
def test_a_sheet_reads_the_same_in_every_format_and_as_its_csv(opened, written):
    rows = [
        ["Yields"],
        [None],
        [None, "plot", "share", "loss", "marked", "sort"],
        [None, Tall("north", 2), Shown(0.07, "0%"), Shown(0.011, "0.0 %"), Shown(5, '0"%"'), "a"],
        [None, None, Shown(1, "0%"), None, Shown(6, '0"%"'), "b"],
        [None, "south", 0.4, Shown(-0.5, "0.0 %"), Shown(0.5, "0%"), "a"],
    ]
    saved = "plot,share,loss,marked,sort\nnorth,7%,1.1 %,5%,a\nnorth,100%,,6%,b\nsouth,40%,-50.0 %,0.5,a\n"
    reading = opened(written(rows))
    assert contents(reading.data) == contents(opened(saved).data)
    assert not note(reading, "Percentages").warning


@pytest.mark.parametrize("written", [xlsx, xls, xlsb, ods])
def test_percentages_may_start_far_down(opened, written):
    rows = [["x", "late", "sort"], *[[1.5, None, "a"]] * 300, [2.5, Shown(0.4, "0%"), "b"]]
    assert contents(opened(written(rows)).data)["late"] == [None] * 300 + [40]


def test_percentages_are_found_among_styles_that_break_the_standard(opened):
    with zipfile.ZipFile(io.BytesIO(xlsx([["share", "sort"], [Shown(0.4, "0%"), "a"], [None, "b"]]))) as book:
        parts = {name: book.read(name) for name in book.namelist()}
    assert b"gray125" in parts["xl/styles.xml"]
    parts["xl/styles.xml"] = parts["xl/styles.xml"].replace(b"gray125", b"unheard of")
    assert contents(opened(zipped(parts)).data)["share"] == [40, None]


def test_open_document_repeats_truth_values_and_long_times(opened):
    name = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    cells = (
        '<table:table-cell table:number-columns-repeated="2" office:value-type="percentage" '
        'office:value="0.4"/>'
        '<table:table-cell table:formula="of:=TRUE()" office:value-type="float" office:value="1"/>'
        '<table:table-cell office:value-type="time" office:time-value="PT25H30M00S"/>'
    )
    rows = (
        f"<table:table-row>{''.join(map(name.format, 'abcd'))}</table:table-row>"
        f'<table:table-row table:number-rows-repeated="2">{cells}</table:table-row>'
    )
    expected = {"a": [40] * 2, "b": [40] * 2, "c": ["TRUE"] * 2, "d": ["@25:30:00"] * 2}
    assert contents(opened(open_document(one=rows)).data) == expected
