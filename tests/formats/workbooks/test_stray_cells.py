import pytest

from explorer.formats.workbooks import sheets
from tests.formats.support import contents, note
from tests.formats.workbooks.workbook_formats import Shown, Tall, open_document, xls, xlsb, xlsx

TABLE = [["x", "share", "sort"], [1.5, Shown(0.4, "0%"), Tall("a", 2)], [2.5, Shown(0.5, "0%")]]
TABLE += [[3.5, Shown(0.6, "0%"), "b"], [4.5, None, "b"]]
EXPECTED = {"x": [1.5, 2.5, 3.5, 4.5], "share": [40, 50, 60, None], "sort": ["a", "a", "b", "b"]}


def ods(rows):
    """With runs of empty rows and cells, as LibreOffice writes them."""

    def cell(found):
        value = getattr(found, "value", found)
        kind = "string" if isinstance(value, str) else "percentage" if isinstance(found, Shown) else "float"
        number = "" if kind == "string" else f'office:value="{value}"'
        span = f'table:number-rows-spanned="{getattr(found, "height", 1)}"'
        text = f"<text:p>{value}</text:p>"
        return f'<table:table-cell office:value-type="{kind}" {number} {span}>{text}</table:table-cell>'

    def joined(items, written, gap):
        text, last = "", -1
        for place, item in enumerate(items):
            if item:
                text += gap.format(place - last - 1) * (place > last + 1) + written(item)
                last = place
        return text + gap.format(900)

    no_cells = '<table:table-cell table:number-columns-repeated="{}"/>'
    no_rows = f'<table:table-row table:number-rows-repeated="{{}}">{no_cells.format(1024)}</table:table-row>'
    return open_document(
        one=joined(
            rows, lambda row: f"<table:table-row>{joined(row, cell, no_cells)}</table:table-row>", no_rows
        )
    )


@pytest.fixture
def areas(monkeypatch):
    """The rows × columns for which calamine took memory."""
    found, blocks = [], sheets._blocks

    def measured(sheet, *rest):
        found.append(sheet.height * sheet.width)
        return blocks(sheet, *rest)

    monkeypatch.setattr(sheets, "_blocks", measured)
    return found


@pytest.mark.parametrize("written", [xlsx, xls, xlsb, ods])
@pytest.mark.parametrize("column", [0, 1, 250])
@pytest.mark.parametrize("stray", [1, "x"])
def test_far_cells_are_left_out_and_cost_nothing(opened, areas, written, column, stray):
    rows = [
        *TABLE[:2],
        [*TABLE[2], *[None] * 200, stray],
        *TABLE[3:],
        *[[]] * 60_000,
        [None] * column + [stray],
    ]
    reading = opened(written(rows))
    assert contents(reading.data) == EXPECTED
    assert areas[0] < 1000
    assert note(reading, "stray cells below").warning
    assert note(reading, "stray cells beside").warning


@pytest.mark.parametrize("written", [xlsx, xls, xlsb, ods])
def test_a_table_far_from_the_corner_keeps_its_formats_and_merged_cells(opened, areas, written):
    rows = [["Title"], *[[]] * 50_000, *([None] * 200 + row for row in TABLE)]
    assert contents(opened(written(rows)).data) == EXPECTED
    assert areas[0] < 1000


@pytest.mark.parametrize("written", [xlsx, xls, xlsb, ods])
def test_a_cell_merged_over_empty_rows_ends_where_it_did(opened, written):
    rows = [["x", "sort"], *[[1.5, "a"]] * 120, [2.5, Tall("b", 20)], *[[]] * 19, [3.5, "c"], [4.5, "c"]]
    reading = opened(written([*rows, *[[]] * 60_000, [None] * 200 + [1]]))
    assert contents(reading.data)["sort"] == ["a"] * 120 + ["b", "c", "c"]


@pytest.mark.parametrize("width", [1, 2, 3])
@pytest.mark.parametrize("row", [0, 2, 4, 5, 9])
def test_a_stray_cell_does_not_become_the_class(opened, width, row):
    table = [["x", "y", "z"][:width], *([f"{n}.5"] * width for n in range(4))]
    grid = [cells + [""] * (7 - len(cells)) for cells in table + [[]] * 5]
    grid[row][6] = "check"
    clean, text = ("".join(",".join(cells) + "\n" for cells in rows) for rows in (table, grid))
    assert contents(opened(text).data) == contents(opened(clean).data)


def test_stray_cells_can_be_kept(opened):
    text = "x,y,,\n1.5,a,,\n2.5,b,,why\n3.5,a,,\n"
    (remedy,) = note(opened(text), "stray").remedies
    assert contents(opened(text, nominal=remedy.options.nominal).data)["column4"] == [None, "why", None]
