"""Excel and OpenDocument workbooks. A sheet is written out as delimited text, to be read like any other."""

import csv
import datetime
import io
import itertools
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, BinaryIO

from explorer.core.errors import DataError
from explorer.core.numbers import plain
from explorer.core.progress import Progress
from explorer.formats import limits
from explorer.formats.bulk import Dialect
from explorer.formats.delimited import read_cells
from explorer.formats.percentages import as_shown, percent_columns
from explorer.formats.receipt import Fix, Receipt, cited, listed
from explorer.formats.table import Request, Table
from explorer.formats.text import BLOCK_BYTES

ZIP_MAGIC = b"PK\x03\x04"
WORKBOOK_MAGICS = (ZIP_MAGIC, b"\xd0\xcf\x11\xe0")

_BLOCK_CELLS = 50_000
_NOTES = re.compile(r"notes?|read ?me|about|info|cover|contents|instructions|legend", re.IGNORECASE)
_MERGED_DOWN = re.compile(rb'mergeCell ref="([A-Z]{1,3})\d+:\1\d')
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]{1,3})(\d{1,9})"[^>]*(?<!/)>')


def read_workbook(file: BinaryIO, request: Request) -> Table:
    import python_calamine as calamine

    try:
        has_merges = _survey(file, request.progress)
        file.seek(0)
        with calamine.load_workbook(file) as workbook:
            sheets = [s for s in workbook.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet]
            sheets.sort(key=lambda sheet: sheet.visible != calamine.SheetVisibleEnum.Visible)
            sheet = _chosen_sheet(workbook, [sheet.name for sheet in sheets], request.receipt, has_merges)
            if not sheet.height:
                raise DataError(f"The sheet {cited(sheet.name)} is empty. Choose another (--sheet)")
            limits.check_shape(sheet.height, sheet.width, limits.MOST_SHEET_CELLS)
            rows = _unmerged_rows(sheet, request.receipt) if has_merges else iter(sheet.iter_rows())
            rows = _with_percentages(rows, sheet, percent_columns(file, sheet.name), request.receipt)
            blocks = list(itertools.islice(_blocks(sheet, rows, request), 1 if request.start_only else None))
    except calamine.PasswordError:
        raise DataError("The workbook is locked with a password. Save a copy without one") from None
    except (calamine.CalamineError, zipfile.BadZipFile, RuntimeError, UnicodeError) as error:
        raise DataError(
            f"This is no workbook that can be read ({error}). If it is a zip archive, unpack it; "
            "if it is a damaged or vast workbook, save the sheet as CSV"
        ) from None
    return read_cells(blocks, Dialect(), request)


def _chosen_sheet(workbook: Any, names: list[str], receipt: Receipt, has_merges: bool) -> Any:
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


def _unmerged_rows(sheet: Any, receipt: Receipt) -> Iterator[list[Any]]:
    """A cell that is merged down a column holds for each of its rows, but is stored only in the first."""
    starting = defaultdict(list)
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or ():
        if left == right and 0 <= left - sheet.start[1] < sheet.width:
            starting[top].append((left - sheet.start[1], bottom))
    if starting:
        receipt.add("A cell that is merged down a column is read in each of its rows")
    spans: list[tuple[int, int, Any]] = []
    for number, row in enumerate(sheet.iter_rows()):
        spans = spans and [(place, bottom, cell) for place, bottom, cell in spans if bottom >= number]
        if spans and any(cell != "" for cell in row):  # or it is the lower half of a tall row
            for place, _, cell in spans:
                row[place] = cell
        if number in starting:
            spans += [(place, bottom, row[place]) for place, bottom in starting[number]]
        yield row


def _with_percentages(
    rows: Iterator[list[Any]], sheet: Any, columns: list[int], receipt: Receipt
) -> Iterator[list[Any]]:
    places = [column - sheet.start[1] for column in columns if 0 <= column - sheet.start[1] < sheet.width]
    if places:
        receipt.add("Percentages are read as they are shown", example="40 % is 40")
    return (as_shown(row, places) for row in rows)


def _text(cell: Any, decimal: str) -> str:
    if isinstance(cell, str):
        return cell.replace("\r\n", "\n").replace("\r", "\n")
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, float):
        return plain(cell).replace(".", decimal)
    return cell.isoformat(" ") if isinstance(cell, datetime.datetime) else str(cell)


def _survey(file: BinaryIO, progress: Progress) -> bool:
    """Check the extent, and tell whether cells are merged down a column, which is slow to look up.

    calamine takes memory for every cell up to the farthest one, and ends the process if there is none.
    """
    if not zipfile.is_zipfile(file):
        return False
    has_merges = False
    with zipfile.ZipFile(file) as archive:
        limits.check_size(sum(member.file_size for member in archive.infolist()))
        for name in archive.namelist():
            if "sheet" not in name.lower() or not name.endswith(".xml"):
                continue
            rows = columns = 0
            with archive.open(name) as stream:
                while chunk := stream.read(BLOCK_BYTES // 8):
                    progress.check()
                    chunk += stream.readline(1000) if not chunk.endswith(b">") else b""
                    has_merges = has_merges or bool(_MERGED_DOWN.search(chunk))
                    if cells := _FILLED_CELL.findall(chunk):
                        letters, numbers = zip(*cells, strict=True)
                        rows = max(rows, *map(int, set(numbers)))
                        columns = max(columns, *map(_column_number, set(letters)))
                        limits.check_shape(rows, columns, limits.MOST_SHEET_CELLS)
    return has_merges


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(letters)))
