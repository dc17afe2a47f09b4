"""What calamine does not tell about an OpenDocument workbook."""

import datetime
import itertools
import re
import zipfile
from collections.abc import Iterator
from typing import Any, BinaryIO
from xml.etree import ElementTree

from explorer.core.progress import Progress
from explorer.formats import limits
from explorer.formats.encoding import BLOCK_BYTES
from explorer.formats.workbooks.gaps import COLUMN, ROW, Renumbering, with_parts
from explorer.formats.workbooks.number_formats import CellStyles, DisplayStyle

CONTENT = "content.xml"

Range = tuple[tuple[int, int], tuple[int, int]]
"""The row and column of its first cell, and of its last."""

_TABLE, _OFFICE = (f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("table", "office"))
_MERGED_DOWN = re.compile(rb"""number-rows-spanned=["'](?!1["'])""")
_FAR_VALUE = re.compile(
    rb'rows-repeated="\d{3,}"(?:(?!</table:table>).){0,1000}?value-type'
    rb'|columns-repeated="\d{3,}"(?:(?!table-row).){0,1000}?value-type',
    re.DOTALL,
)
"""A value after a hundred rows or columns that are all alike, and most likely empty."""
_ROW_OR_CELL = re.compile(rb"(<table:(?:table-(row)|(?:covered-)?table-cell))(?=[\s/>])([^>]*>)")
_REPEATS = re.compile(rb'\stable:number-\w+-repeated="(\d+)"')
_ROWS_SPANNED = re.compile(rb'rows-spanned="([1-9]\d{0,5})"')
_DURATION = re.compile(r"(-?)PT(\d{1,9})H(\d\d)M(\d\d(?:\.\d+)?)S")


def cell_styles(file: BinaryIO, sheet: str, rows: int) -> CellStyles:
    for row, height, cells in itertools.takewhile(lambda found: found[0] < rows, _rows(file, sheet)):
        for columns, cell in cells:
            if style := _cell_style(cell):
                yield from [(column, style) for column in columns] * min(height, rows - row)


def merged_ranges(file: BinaryIO, sheet: str, progress: Progress) -> list[Range]:
    if not _holds(file, _MERGED_DOWN, progress):
        return []
    ranges = []
    for row, _, cells in _rows(file, sheet):
        progress.check()
        for columns, cell in cells:
            height, width = _count(cell, "rows-spanned"), _count(cell, "columns-spanned")
            if height > 1:
                ranges += [((row, column), (row + height - 1, column + width - 1)) for column in columns]
    return ranges


def without_gaps(file: BinaryIO, progress: Progress) -> BinaryIO:
    if not _holds(file, _FAR_VALUE, progress):
        return file
    with zipfile.ZipFile(file) as archive:
        sheets = re.split(rb"(?=<table:table[\s>])", archive.read(CONTENT))
    return with_parts(file, {CONTENT: b"".join(_renumbered(sheet, progress) for sheet in sheets)})


def _renumbered(sheet: bytes, progress: Progress) -> bytes:
    """Shorten the gaps. Rows and cells have no numbers here, but each says how often it is repeated."""
    runs, latest, filled = [], [range(0), range(0)], (set[range](), set[range]())
    for tag in _ROW_OR_CELL.finditer(sheet):
        progress.check()
        axis, repeats = ROW if tag[2] else COLUMN, _REPEATS.search(sheet, *tag.span())
        latest[axis] = range(latest[axis].stop, latest[axis].stop + (int(repeats[1]) if repeats else 1))
        if axis == ROW:
            latest[COLUMN] = range(0)
        elif b"value-type" in tag[0]:
            limits.check_shape(len(latest[ROW]), len(latest[COLUMN]), limits.MAX_SHEET_CELLS)
            # The rows of a merged cell are kept too, so that it still ends where it did.
            span = _ROWS_SPANNED.search(tag[0])
            filled[ROW].add(range(latest[ROW].start, latest[ROW].stop + (int(span[1]) - 1 if span else 0)))
            filled[COLUMN].add(latest[COLUMN])
        runs.append((tag, axis, latest[axis]))
    moved, pieces, end = Renumbering(*map(itertools.chain.from_iterable, filled)), [], 0
    for tag, axis, run in runs:
        count = moved(axis, run.stop) - moved(axis, run.start)
        if count != len(run):
            repeated = b' table:number-%s-repeated="%d"' % (b"rows" if axis == ROW else b"columns", count)
            pieces += [sheet[end : tag.start()], tag[1], repeated, _REPEATS.sub(b"", tag[3])]
            end = tag.end()
    return b"".join([*pieces, sheet[end:]])


def with_durations(row: list[Any]) -> list[Any]:
    """Convert times of a day or more, which calamine leaves as they are stored: PT25H00M00S."""
    for place, cell in enumerate(row):
        if isinstance(cell, str) and (found := _DURATION.fullmatch(cell)):
            hours, minutes, seconds = (float(found[1] + part) for part in found.groups()[1:])
            row[place] = datetime.timedelta(hours=hours, minutes=minutes, seconds=seconds)
    return row


def _cell_style(cell: ElementTree.Element) -> DisplayStyle | None:
    match cell.get(_OFFICE + "value-type"):
        case "percentage":
            return "percentage"
        case "float" | "currency":  # LibreOffice keeps the truth values of an Excel workbook as numbers
            return "boolean" if cell.get(_TABLE + "formula") in ("of:=TRUE()", "of:=FALSE()") else "number"
    return None


def _holds(file: BinaryIO, pattern: re.Pattern[bytes], progress: Progress) -> bool:
    """Whether the XML has this pattern. Searching is many times quicker than parsing each cell."""
    with zipfile.ZipFile(file) as archive, archive.open(CONTENT) as stream:
        chunk = b""
        while more := stream.read(BLOCK_BYTES // 8):
            progress.check()
            if pattern.search(chunk := chunk[-1100:] + more):
                return True
    return False


def _rows(file: BinaryIO, sheet: str) -> Iterator[tuple[int, int, list[tuple[range, ElementTree.Element]]]]:
    """Each row's number, how often it is repeated, and its cells with the columns that they fill."""
    row, is_inside = 0, False
    with zipfile.ZipFile(file) as archive, archive.open(CONTENT) as stream:
        for event, element in ElementTree.iterparse(stream, ("start", "end")):
            if element.tag == _TABLE + "table":
                if is_inside:
                    return
                is_inside = event == "start" and element.get(_TABLE + "name") == sheet
            elif event == "end" and element.tag == _TABLE + "table-row":
                if is_inside:
                    height = _count(element, "rows-repeated")
                    ends = itertools.accumulate((_count(c, "columns-repeated") for c in element), initial=0)
                    columns = itertools.pairwise(min(end, limits.MAX_COLUMNS) for end in ends)
                    yield row, height, list(zip(itertools.starmap(range, columns), element, strict=True))
                    row += height
                element.clear()


def _count(element: ElementTree.Element, what: str) -> int:
    count = element.get(f"{_TABLE}number-{what}", "")
    return int(count) if count.isdecimal() else 1
