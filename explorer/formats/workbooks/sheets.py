"""Excel and OpenDocument workbooks. A sheet is written out as delimited text, to be read like any other."""

import csv
import datetime
import io
import itertools
import re
import struct
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from types import ModuleType
from typing import Any, BinaryIO
from xml.etree.ElementTree import ParseError

from explorer.core.errors import DataError
from explorer.core.text.number_format import plain
from explorer.formats import limits
from explorer.formats.delimited.reader import read_cells
from explorer.formats.delimited.scanner import Dialect
from explorer.formats.receipt import Fix, Receipt, cited, listed
from explorer.formats.table import Request, Table
from explorer.formats.workbooks import ods, xls, xlsb, xlsx
from explorer.formats.workbooks.number_formats import CellStyles, as_shown, column_styles, rows_to_inspect

ZIP_MAGIC = b"PK\x03\x04"
WORKBOOK_MAGICS = (ZIP_MAGIC, b"\xd0\xcf\x11\xe0")

_BLOCK_CELLS = 50_000
_NOTES = re.compile(r"notes?|read ?me|about|info|cover|contents|instructions|legend", re.IGNORECASE)


def read_workbook(file: BinaryIO, request: Request) -> Table:
    import python_calamine as calamine

    try:
        kind = _format(file)
        if kind is xlsx:
            file, has_merges = xlsx.prepare(file, request.progress)
        else:
            file, has_merges = kind.without_gaps(file, request.progress), kind is not ods
        file.seek(0)
        with calamine.load_workbook(file) as workbook:
            sheets = [s for s in workbook.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet]
            sheets.sort(key=lambda sheet: sheet.visible != calamine.SheetVisibleEnum.Visible)
            sheet = _chosen_sheet(workbook, [sheet.name for sheet in sheets], request.receipt, has_merges)
            if not sheet.height:
                raise DataError(f"The sheet {cited(sheet.name)} is empty. Choose another (--sheet)")
            limits.check_shape(sheet.height, sheet.width, limits.MAX_SHEET_CELLS)
            if kind is ods:
                rows: Iterator[list[Any]] = map(ods.with_durations, sheet.iter_rows())
                merges = ods.merged_ranges(file, sheet.name, request.progress)
            else:
                rows, merges = iter(sheet.iter_rows()), sheet.merged_cell_ranges if has_merges else []
            rows = _unmerged(rows, sheet, merges, request.receipt)
            styles = kind.cell_styles(file, sheet.name, rows_to_inspect(sheet.iter_rows(), sheet.width))
            rows = _as_shown(rows, sheet, styles, request.receipt)
            blocks = list(itertools.islice(_blocks(sheet, rows, request), 1 if request.start_only else None))
    except calamine.PasswordError:
        raise DataError("The workbook is locked with a password. Save a copy without one") from None
    except (
        calamine.CalamineError,
        zipfile.BadZipFile,
        ParseError,
        RuntimeError,
        UnicodeError,
        struct.error,
    ) as error:
        raise DataError(
            f"This is no workbook that can be read ({error}). If it is a zip archive, unpack it; "
            "if it is a damaged or vast workbook, save the sheet as CSV"
        ) from None
    return read_cells(blocks, Dialect(), request)


def _format(file: BinaryIO) -> ModuleType:
    """The module that knows this kind of workbook."""
    file.seek(0)
    if file.read(len(ZIP_MAGIC)) != ZIP_MAGIC:
        return xls
    with zipfile.ZipFile(file) as archive:
        limits.check_size(sum(member.file_size for member in archive.infolist()))
        parts = archive.namelist()
    return ods if ods.CONTENT in parts else xlsb if xlsb.WORKBOOK in parts else xlsx


def _chosen_sheet(workbook: Any, names: list[str], receipt: Receipt, has_merges: bool) -> Any:
    """The sheet that the user named, or else the first that holds a table. Sheets of notes come last."""
    wanted = receipt.options.sheet
    receipt.sheets, receipt.guesses["sheet"] = tuple(names), wanted
    if wanted:
        by_number = {str(number): name for number, name in enumerate(workbook.sheet_names, 1)}
        name = (by_number | {name.casefold(): name for name in names}).get(wanted.casefold())
        if name not in names:
            raise DataError(f"There is no sheet {cited(wanted)}. The workbook has {listed(names, 12)}")
        return workbook.get_sheet_by_name(name, load_merged_cells=has_merges)
    best = None
    for name in sorted(names, key=lambda name: bool(_NOTES.fullmatch(name))):
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=has_merges)
        if best is None or sheet.height * sheet.width > best.height * best.width:
            best = sheet
        if best.width > 1 and best.height > 2:
            break
    if best is None:
        raise DataError("The workbook has no sheet of cells")
    receipt.guesses["sheet"] = best.name
    if others := [Fix(f"Read {cited(name)}", "sheet", name) for name in names if name != best.name]:
        receipt.add(f"Read the sheet {cited(best.name)}, one of {len(names)}", *others)
    return best


def _blocks(sheet: Any, rows: Iterator[list[Any]], request: Request) -> Iterator[bytes]:
    """The rows as blocks of CSV."""
    decimal = request.receipt.options.given("decimal") or "."
    done = 0
    while batch := list(itertools.islice(rows, max(_BLOCK_CELLS // sheet.width, 100))):
        text = io.StringIO()
        csv.writer(text, lineterminator="\n").writerows(
            [_text(cell, decimal) for cell in row] for row in batch
        )
        done += len(batch)
        request.progress.report(done / (sheet.total_height + 1) / 2)
        yield text.getvalue().encode(errors="replace").replace(b"\0", b"")


def _unmerged(
    rows: Iterator[list[Any]], sheet: Any, merges: Iterable[ods.Range], receipt: Receipt
) -> Iterator[list[Any]]:
    """Copy a cell that is merged down a column into each of its rows. It is stored only in the first."""
    starting = defaultdict(list)
    for (top, left), (bottom, right) in merges:
        if left == right and 0 <= left - sheet.start[1] < sheet.width:
            starting[top].append((left - sheet.start[1], bottom))
    if starting:
        receipt.add("A cell that is merged down a column is read in each of its rows")
    spans: list[tuple[int, int, Any]] = []
    for number, row in enumerate(rows):
        spans = spans and [(place, bottom, cell) for place, bottom, cell in spans if bottom >= number]
        if spans and any(cell != "" for cell in row):  # or it is the lower half of a tall row
            for place, _, cell in spans:
                row[place] = cell
        if number in starting:
            spans += [(place, bottom, row[place]) for place, bottom in starting[number]]
        yield row


def _as_shown(
    rows: Iterator[list[Any]], sheet: Any, cells: CellStyles, receipt: Receipt
) -> Iterator[list[Any]]:
    """Scale percentages, and restore booleans, in the columns that are formatted so."""
    try:
        by_column = column_styles(cells)
    except Exception:  # these readers are stricter than calamine, which has read the values
        receipt.add("The formats of the cells cannot be read, so any 40 % is read as 0.4", warning=True)
        return rows
    left = sheet.start[1]
    styles = {column - left: style for column, style in by_column.items() if 0 <= column - left < sheet.width}
    if "percentage" in styles.values():
        receipt.add("Percentages are read as they are shown", example="40 % is 40")
    return (as_shown(row, styles) for row in rows)


def _text(cell: Any, decimal: str) -> str:
    if isinstance(cell, str):
        return cell.replace("\r\n", "\n").replace("\r", "\n")
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, float):
        return plain(cell).replace(".", decimal)
    return cell.isoformat(" ") if isinstance(cell, datetime.datetime) else str(cell)
