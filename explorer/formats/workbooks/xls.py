"""What calamine does not tell about an .xls workbook."""

import io
from typing import BinaryIO

from explorer.formats.workbooks.looks import Looks, look_of


def looks(file: BinaryIO, sheet: str, rows: int) -> Looks:
    import xlrd

    file.seek(0)
    with xlrd.open_workbook(
        file_contents=file.read(),
        formatting_info=True,
        on_demand=True,
        ragged_rows=True,
        logfile=io.StringIO(),
        ignore_workbook_corruption=True,
    ) as book:
        by_style = [look_of(book.format_map[style.format_key].format_str or "") for style in book.xf_list]
        # Excel always defines a named style for percentages, which no cell refers to directly.
        if all(by_style[style.xf_index] == "number" for style in book.xf_list if not style.is_style):
            return
        cells = book.sheet_by_name(sheet)
        for row in range(min(cells.nrows, rows)):
            for column, cell in enumerate(cells.row(row)):
                if cell.ctype == xlrd.XL_CELL_NUMBER:
                    yield column, by_style[cell.xf_index]
