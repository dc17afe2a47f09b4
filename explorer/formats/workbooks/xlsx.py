"""What calamine does not tell about an .xlsx workbook."""

import re
import zipfile
from collections.abc import Iterator
from typing import BinaryIO
from xml.etree import ElementTree

from explorer.core.progress import Progress
from explorer.data.parsing.numerals import float_or_nan
from explorer.formats import limits
from explorer.formats.encoding import BLOCK_BYTES
from explorer.formats.workbooks.gaps import COLUMN, ROW, Renumbering, is_sparse, with_parts
from explorer.formats.workbooks.number_formats import (
    BUILT_IN_FORMATS,
    CellStyles,
    DisplayStyle,
    EarlyDates,
    display_style,
    related_part,
)

_WORKBOOK, _STYLES = "xl/workbook.xml", "xl/styles.xml"
_MERGED_DOWN = re.compile(rb'mergeCell ref="([A-Z]{1,3})\d+:\1\d')
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]{1,3})(\d{1,9})"[^>]*(?<!/)>')
_ADDRESSES = re.compile(rb'(<(?:\w+:)?(?:c|row|mergeCell|dimension) [^>]*?\b(?:r|ref)=")([A-Z\d:]+)')
_CELL_WITHOUT_ADDRESS = re.compile(rb'<(?:\w+:)?c(?=[ >])(?![^>]*\br=")')
_ADDRESS = re.compile(rb"([A-Z]*)(\d+)")
_FORMULA = re.compile(
    rb'<c r="([A-Z]{1,3})(\d{1,9})"([^>]*)><f\b[^>]*(?:/>|>[^<]*</f>)(?:<v>([^<]*)</v>|<v ?/>|</c>)'
)
_FORMULA_END, _NO_RESULT = re.compile(rb"f>"), re.compile(rb"f>(?:<v ?/>|<v></v>|</c>)")
_NEGATIVE = re.compile(rb'<c r="([A-Z]{1,3})(\d{1,9})" s="[^>]*>(?:<f\b[^>]*>[^<]*</f>)?<v>(-[\d.]{1,30})<')


def cell_styles(file: BinaryIO, sheet: str, rows: int) -> CellStyles:
    with zipfile.ZipFile(file) as archive:
        by_style = _display_styles(archive) if _STYLES in archive.namelist() else []
        if "percentage" not in by_style:
            return
        with archive.open(_sheet_part(archive, sheet)) as stream:
            number = 0
            for row in (found for _, found in ElementTree.iterparse(stream) if found.tag.endswith("}row")):
                number, column = int(row.get("r", number + 1)), -1
                if number > rows:
                    return
                for cell in row.iterfind("{*}c"):
                    address = _ADDRESS.match(cell.get("r", "").encode())
                    column = _column_number(address[1]) if address else column + 1
                    if cell.get("t", "n") == "n" and cell.findtext("{*}v"):
                        yield column, by_style[int(cell.get("s", 0))]
                row.clear()


def _display_styles(archive: zipfile.ZipFile) -> list[DisplayStyle]:
    """The display style for each of the workbook's cell formats."""
    styles = ElementTree.fromstring(archive.read(_STYLES))
    own = styles.iterfind("{*}numFmts/{*}numFmt")
    formats = BUILT_IN_FORMATS | {int(found.attrib["numFmtId"]): found.get("formatCode", "") for found in own}
    numbers = (int(style.get("numFmtId", 0)) for style in styles.iterfind("{*}cellXfs/{*}xf"))
    return [display_style(formats.get(number, "")) for number in numbers]


def _sheet_part(archive: zipfile.ZipFile, sheet: str) -> str:
    sheets = ElementTree.fromstring(archive.read(_WORKBOOK)).iterfind("{*}sheets/{*}sheet")
    entry = {found.get("name"): found for found in sheets}[sheet]
    (relation,) = (value for key, value in entry.items() if key.endswith("}id"))
    return related_part(archive, _WORKBOOK, relation)


def uncalculated_cells(file: BinaryIO, sheet: str, progress: Progress) -> list[tuple[int, int]]:
    """The row and column of each formula that has no result. Programs that write formulas calculate none."""
    with zipfile.ZipFile(file) as archive:
        chunks = _chunks(archive, _sheet_part(archive, sheet), progress)
        formulas = [found for chunk in chunks for found in _FORMULA.findall(chunk)]
        # Some store 0 as the result of each, and ask the spreadsheet to calculate when it opens the file.
        are_zeros = _asks_to_calculate(archive) and all(result in (b"0", b"") for *_, result in formulas)
    return [
        (int(row) - 1, _column_number(column))
        for column, row, details, result in formulas
        if (are_zeros or not result) and b't="str"' not in details
    ]


def early_dates(file: BinaryIO, sheet: str, progress: Progress) -> EarlyDates:
    with zipfile.ZipFile(file) as archive:
        chunks = _chunks(archive, _sheet_part(archive, sheet), progress)
        cells = (found for chunk in chunks if b"<v>-" in chunk for found in _NEGATIVE.findall(chunk))
        days = {(int(row) - 1, _column_number(column)): float_or_nan(n.decode()) for column, row, n in cells}
        return EarlyDates(days, bool(re.search(rb'date1904="(1|true)"', archive.read(_WORKBOOK))))


def _asks_to_calculate(archive: zipfile.ZipFile) -> bool:
    return _WORKBOOK in archive.namelist() and b'fullCalcOnLoad="1"' in archive.read(_WORKBOOK)


def _chunks(archive: zipfile.ZipFile, part: str, progress: Progress) -> Iterator[bytes]:
    """A sheet's XML in pieces that end between cells."""
    with archive.open(part) as stream:
        unfinished = b""
        while more := stream.read(BLOCK_BYTES // 8):
            progress.check()
            chunk = unfinished + more
            end = chunk.rfind(b"<c ") if stream.peek(1) else len(chunk)  # type: ignore[attr-defined]
            end = end if end > 0 else max(chunk.rfind(b"<"), len(chunk) - 1000, 0)
            unfinished = chunk[end:]
            yield chunk[:end]


def prepare(file: BinaryIO, progress: Progress) -> tuple[BinaryIO, bool, bool]:
    """Return the workbook without long gaps, and whether it may have merged cells and uncalculated ones.

    It takes time to find such cells, so we look for them only if there may be some.
    """
    has_merges, has_uncalculated, parts = False, False, {}
    with zipfile.ZipFile(file) as archive:
        no_result = _FORMULA_END if _asks_to_calculate(archive) else _NO_RESULT
        for name in archive.namelist():
            if "sheet" not in name.lower() or not name.endswith(".xml"):
                continue
            rows, columns, count = set[int](), set[int](), 0
            for chunk in _chunks(archive, name, progress):
                has_merges = has_merges or bool(_MERGED_DOWN.search(chunk))
                has_uncalculated = has_uncalculated or bool(no_result.search(chunk))
                if cells := _FILLED_CELL.findall(chunk):
                    letters, numbers = zip(*cells, strict=True)
                    rows.update(max(int(number) - 1, 0) for number in set(numbers))
                    columns.update(map(_column_number, set(letters)))
                    count += len(cells)
                    limits.check_shape(len(rows), len(columns), limits.MAX_SHEET_CELLS)
            height, width = max(rows, default=0) + 1, max(columns, default=0) + 1
            if is_sparse(height, width, count) or height * width > limits.MAX_SHEET_CELLS:
                sheet = archive.read(name)
                if _CELL_WITHOUT_ADDRESS.search(sheet):  # we do not know which columns such cells fill
                    limits.check_shape(height, width, limits.MAX_SHEET_CELLS)
                else:
                    parts[name] = _renumbered(sheet, Renumbering(rows, columns))
    return with_parts(file, parts), has_merges, has_uncalculated


def _renumbered(sheet: bytes, moved: Renumbering) -> bytes:
    """The sheet's XML with every cell address moved."""
    from xlrd import book  # its `colname` goes past ZZ, which `xlrd.colname` does not

    def address(found: re.Match[bytes]) -> bytes:
        column = book.colname(moved(COLUMN, _column_number(found[1]))) if found[1] else ""
        return f"{column}{moved(ROW, int(found[2]) - 1) + 1}".encode()

    return _ADDRESSES.sub(lambda found: found[1] + _ADDRESS.sub(address, found[2]), sheet)


def _column_number(letters: bytes) -> int:
    """A is 0, B is 1, and AA is 26."""
    return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(letters))) - 1
