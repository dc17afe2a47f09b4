"""Excel and OpenDocument workbooks. A sheet is written out as delimited text, to be read like any other."""

import contextlib
import csv
import datetime
import io
import itertools
import re
import struct
import zipfile
from collections.abc import Iterator
from types import ModuleType
from typing import Any, BinaryIO
from xml.etree.ElementTree import ParseError

from explorer.core.errors import DataError
from explorer.core.text.number_format import plain
from explorer.data.parsing.numerals import is_number, parse_numbers
from explorer.formats import limits
from explorer.formats.delimited.reader import read_cells
from explorer.formats.delimited.scanner import Dialect
from explorer.formats.inference.cells import MISSING_WORDS
from explorer.formats.inference.column_types import note_ambiguous_number
from explorer.formats.receipt import Fix, Receipt, cited, listed
from explorer.formats.table import Request, Table
from explorer.formats.workbooks import ods, xls, xlsb, xlsx
from explorer.formats.workbooks.corrections import (
    Rows,
    emptied,
    note_uncalculated,
    unmerged,
    with_early_dates,
    with_styles,
)
from explorer.formats.workbooks.number_formats import (
    rows_to_inspect,
)

ZIP_MAGIC = b"PK\x03\x04"
WORKBOOK_MAGICS = (ZIP_MAGIC, b"\xd0\xcf\x11\xe0")

_BLOCK_CELLS = 50_000
_SAMPLE_CELLS = 2000
_LOCKED = re.compile(
    "EncryptedPackage".encode("utf-16-le") + rb"|\x09\x08\x10\0.{16}(?:\x86\0\0\0)?\x2f\0|:encryption-data",
    re.DOTALL,
)
"""The signs of a password in .xlsx and .xlsb, in .xls, and in the manifest of .ods."""
_MANIFEST = "META-INF/manifest.xml"
_NOTES = re.compile(r"notes?|read ?me|about|info|cover|contents|instructions|legend", re.IGNORECASE)


def read_workbook(file: BinaryIO, request: Request) -> Table:
    import python_calamine as calamine

    progress = request.progress
    try:
        kind = _format(file)
        if kind is xlsx:
            file, has_merges, has_uncalculated = xlsx.prepare(file, progress)
        else:
            file = kind.without_gaps(file, progress)
            has_merges, has_uncalculated = kind is not ods, False
        file.seek(0)
        with calamine.load_workbook(file) as workbook:
            sheets = [s for s in workbook.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet]
            is_hidden = {sheet.name: sheet.visible != calamine.SheetVisibleEnum.Visible for sheet in sheets}
            sheet = _chosen_sheet(workbook, is_hidden, request.receipt, has_merges)
            if not sheet.height:
                raise DataError(f"The sheet {cited(sheet.name)} is empty. Choose another (--sheet)")
            limits.check_shape(sheet.height, sheet.width, limits.MAX_SHEET_CELLS)
            uncalculated = xlsx.uncalculated_cells(file, sheet.name, progress) if has_uncalculated else []
            rows = emptied(_rows(file, kind, sheet, has_merges, request), sheet, uncalculated)
            decimal = request.receipt.options.given("decimal") or _decimal_mark(sheet, request.receipt)
            texts = _blocks(sheet, rows, decimal or ".", request)
            blocks = list(itertools.islice(texts, 1 if request.start_only else None))
    except (
        calamine.CalamineError,
        zipfile.BadZipFile,
        ParseError,
        RuntimeError,
        UnicodeError,
        struct.error,
    ) as error:
        if _is_locked(file):
            raise DataError("The workbook is locked with a password. Save a copy without one") from None
        raise DataError(
            f"This is no workbook that can be read ({error}). If it is damaged or vast, save the sheet as CSV"
        ) from None
    table = read_cells(blocks, Dialect(), request, decimal)
    note_uncalculated({column - sheet.start[1] for _, column in uncalculated}, table, request.receipt)
    return table


def _rows(file: BinaryIO, kind: ModuleType, sheet: Any, has_merges: bool, request: Request) -> Rows:
    """The sheet's rows, as a spreadsheet shows them."""
    rows: Rows = iter(sheet.iter_rows(preserve_errors=True))
    merges = sheet.merged_cell_ranges if has_merges else []
    if kind is ods:
        rows, merges = map(ods.with_durations, rows), ods.merged_ranges(file, sheet.name, request.progress)
    elif kind is not xlsb:  # only Excel writes those, and it has no early dates
        rows = with_early_dates(rows, sheet, lambda: kind.early_dates(file, sheet.name, request.progress))
    styles = kind.cell_styles(file, sheet.name, rows_to_inspect(sheet.iter_rows(), sheet.width))
    return with_styles(unmerged(rows, sheet, merges, request.receipt), sheet, styles, request.receipt)


def _is_locked(file: BinaryIO) -> bool:
    """calamine tells this only if the file's name gives its format."""
    with contextlib.suppress(zipfile.BadZipFile, KeyError, RuntimeError), zipfile.ZipFile(file) as archive:
        return bool(_LOCKED.search(archive.read(_MANIFEST)))
    file.seek(0)
    return bool(_LOCKED.search(file.read()))


def _format(file: BinaryIO) -> ModuleType:
    """The module that knows this kind of workbook."""
    file.seek(0)
    if file.read(len(ZIP_MAGIC)) != ZIP_MAGIC:
        return xls
    with zipfile.ZipFile(file) as archive:
        limits.check_size(sum(member.file_size for member in archive.infolist()))
        parts = archive.namelist()
    return ods if ods.CONTENT in parts else xlsb if xlsb.WORKBOOK in parts else xlsx


def _chosen_sheet(workbook: Any, is_hidden: dict[str, bool], receipt: Receipt, has_merges: bool) -> Any:
    """The sheet that the user named, or else the first that holds a table.

    Sheets of notes come last. A hidden sheet is read only if the visible ones are empty.
    """
    wanted, names = receipt.options.sheet, sorted(is_hidden, key=is_hidden.__getitem__)
    receipt.sheets, receipt.guesses["sheet"] = tuple(names), wanted
    if wanted:
        by_number = {str(number): name for number, name in enumerate(workbook.sheet_names, 1)}
        name = (by_number | {name.casefold(): name for name in names}).get(wanted.casefold())
        if name not in names:
            raise DataError(f"There is no sheet {cited(wanted)}. The workbook has {listed(names, 12)}")
        return workbook.get_sheet_by_name(name, load_merged_cells=has_merges)
    best = None
    for name in sorted(names, key=lambda name: (is_hidden[name], bool(_NOTES.fullmatch(name)))):
        if is_hidden[name] and best is not None and best.height and not is_hidden[best.name]:
            break
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=has_merges)
        if best is None or sheet.height * sheet.width > best.height * best.width:
            best = sheet
        if best.width > 1 and best.height > 2:
            break
    if best is None:
        raise DataError("The workbook has no sheet of cells")
    receipt.guesses["sheet"] = best.name
    if others := [Fix(f"Read {cited(name)}", "sheet", name) for name in names if name != best.name]:
        text = f"Read the {'hidden ' * is_hidden[best.name]}sheet {cited(best.name)}, one of {len(names)}"
        receipt.add(text, *others, warning=is_hidden[best.name])
    return best


def _decimal_mark(sheet: Any, receipt: Receipt) -> str:
    """A comma, if the numbers that are kept as text show one; otherwise empty. True numbers have no mark."""
    rows = itertools.islice(sheet.iter_rows(), max(10 * _SAMPLE_CELLS // sheet.width, 10))
    marked = (cell for row in rows for cell in row if type(cell) is str and ("," in cell or "." in cell))
    texts = list(filter(is_number, itertools.islice(marked, _SAMPLE_CELLS)))
    numbers = parse_numbers(texts)
    if numbers.ambiguous:
        note_ambiguous_number(receipt, "", numbers.ambiguous, ".")
    if numbers.decimal != ",":
        return ""
    receipt.add("Numbers that are kept as text have a decimal comma", Fix("Decimal point", "decimal", "."))
    return ","


def _blocks(sheet: Any, rows: Rows, decimal: str, request: Request) -> Iterator[bytes]:
    """The rows as blocks of CSV."""
    done = 0
    while batch := list(itertools.islice(rows, max(_BLOCK_CELLS // sheet.width, 100))):
        text = io.StringIO()
        csv.writer(text).writerows([c if type(c) is str else _text(c, decimal) for c in row] for row in batch)
        done += len(batch)
        request.progress.report(done / (sheet.total_height + 1) / 2)
        lines = text.getvalue().replace("\r\n", "\n").replace("\r", "\n")
        yield lines.encode(errors="replace").replace(b"\0", b"")


def _text(cell: Any, decimal: str) -> str:
    if isinstance(cell, float):
        return plain(cell).replace(".", decimal)
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, datetime.timedelta):  # as 25:30:00, rather than "1 day, 1:30:00"
        hours, rest = divmod(abs(cell), datetime.timedelta(hours=1))
        return f"{'-' * (cell.days < 0)}{hours}{str(rest)[1:]}"
    if isinstance(cell, int | datetime.date | datetime.time):
        return str(cell)
    return cell.value if cell.value in MISSING_WORDS else "#N/A"  # an error, such as #DIV/0!
