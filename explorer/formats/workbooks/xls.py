"""What calamine does not tell about an .xls workbook."""

import io
import re
import struct
from typing import Any, BinaryIO

from explorer.core.progress import Progress
from explorer.formats.workbooks.gaps import COLUMN, ROW, Field, is_sparse, renumber
from explorer.formats.workbooks.number_formats import CellStyles, EarlyDates, display_style

# The records are those of Microsoft's [MS-XLS].
_BEGIN, _END, _MERGES, _NUMBERS, _UNKNOWN = 0x809, 0x0A, 0xE5, 0xBD, 0xFFFF
_CELLS = (0x06, 0xD6, 0xFD, 0x203, 0x204, 0x205, 0x27E)
_NEEDLESS = (0xBE, 0x200, 0x201)
"""Blank cells, and the sheet's extent."""
_EXTENT = re.compile(rb"\x00\x02\x0e\x00..\0\0(..[\0\1]\0).\0(.[\0\1])\0\0", re.DOTALL)
_CELL_BYTES = 14


def without_gaps(file: BinaryIO, progress: Progress) -> BinaryIO:
    from xlrd import compdoc

    file.seek(0)
    whole = file.read()
    extents = (struct.unpack("<IH", rows + columns) for rows, columns in _EXTENT.findall(whole))
    if not any(is_sparse(rows, columns, len(whole) // _CELL_BYTES) for rows, columns in extents):
        return file
    try:
        stream = compdoc.CompDoc(whole, io.StringIO(), ignore_workbook_corruption=True).get_named_stream(
            "Workbook"
        )
    except compdoc.CompDocError:  # calamine says what is wrong
        return file
    return io.BytesIO(whole.replace(stream, _renumbered(bytearray(stream), progress), 1)) if stream else file


def _renumbered(content: bytearray, progress: Progress) -> bytearray:
    """Shorten the gaps of each sheet. A record is its kind and size, in two bytes each, then its content."""
    end, depth, fields = 0, 0, list[Field]()
    while end + 4 <= len(content):
        progress.check()
        kind, size = struct.unpack_from("<2H", content, end)
        start, end = end + 4, end + 4 + size
        depth += (kind == _BEGIN) - (kind == _END)  # a chart lies one deeper than its sheet
        if kind == _END and depth == 0:
            renumber(content, fields, "<H")
            fields = []
        elif depth != 1:
            continue
        elif kind in _CELLS:
            fields += [Field(start, ROW), Field(start + 2, COLUMN)]
        elif kind == _NUMBERS:
            fields += [Field(start, ROW), Field(start + 2, COLUMN, size // 6 - 1), Field(end - 2, COLUMN)]
        elif kind == _MERGES:
            fields += [Field(at, n // 2 % 2, 0) for n, at in enumerate(range(start + 2, end, 2))]
        elif kind in _NEEDLESS:
            struct.pack_into("<H", content, start - 4, _UNKNOWN)
    return content


def _opened(file: BinaryIO) -> Any:
    import xlrd

    file.seek(0)
    return xlrd.open_workbook(
        file_contents=file.read(),
        formatting_info=True,
        on_demand=True,
        ragged_rows=True,
        logfile=io.StringIO(),
        ignore_workbook_corruption=True,
    )


def early_dates(file: BinaryIO, sheet: str, progress: Progress) -> EarlyDates:
    days: dict[tuple[int, int], float] = {}
    with _opened(file) as book:
        # A sheet with times of day, but no format for dates, need not be read again.
        formats = (book.format_map[style.format_key].format_str or "" for style in book.xf_list)
        has_dates = any("y" in number_format.lower() for number_format in formats)
        for row, cells in enumerate(book.sheet_by_name(sheet).get_rows() if has_dates else ()):
            progress.check()
            days |= {(row, p): c.value for p, c in enumerate(cells) if type(c.value) is float and c.value < 0}
        return EarlyDates(days, book.datemode == 1)


def cell_styles(file: BinaryIO, sheet: str, rows: int) -> CellStyles:
    import xlrd

    with _opened(file) as book:
        by_style = [
            display_style(book.format_map[style.format_key].format_str or "") for style in book.xf_list
        ]
        # Excel always defines a named style for percentages, which no cell refers to directly.
        if all(by_style[style.xf_index] == "number" for style in book.xf_list if not style.is_style):
            return
        cells = book.sheet_by_name(sheet)
        for row in range(min(cells.nrows, rows)):
            for column, cell in enumerate(cells.row(row)):
                if cell.ctype == xlrd.XL_CELL_NUMBER:
                    yield column, by_style[cell.xf_index]
