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
from explorer.formats.text import BLOCK_BYTES
from explorer.formats.workbooks.looks import Look, Looks

CONTENT = "content.xml"

Range = tuple[tuple[int, int], tuple[int, int]]
"""The row and column of its first cell, and of its last."""

_TABLE, _OFFICE = (f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("table", "office"))
_MERGED_DOWN = re.compile(rb"""number-rows-spanned=["'](?!1["'])""")
_DURATION = re.compile(r"(-?)PT(\d{1,9})H(\d\d)M(\d\d(?:\.\d+)?)S")


def looks(file: BinaryIO, sheet: str, rows: int) -> Looks:
    for row, height, cells in itertools.takewhile(lambda found: found[0] < rows, _rows(file, sheet)):
        for columns, cell in cells:
            if look := _look(cell):
                yield from [(column, look) for column in columns] * min(height, rows - row)


def merged_ranges(file: BinaryIO, sheet: str, progress: Progress) -> list[Range]:
    if not _has_merges(file, progress):
        return []
    ranges = []
    for row, _, cells in _rows(file, sheet):
        progress.check()
        for columns, cell in cells:
            height, width = _count(cell, "rows-spanned"), _count(cell, "columns-spanned")
            if height > 1:
                ranges += [((row, column), (row + height - 1, column + width - 1)) for column in columns]
    return ranges


def with_durations(row: list[Any]) -> list[Any]:
    """calamine leaves a time of a day or more as it is stored: PT25H00M00S."""
    for place, cell in enumerate(row):
        if isinstance(cell, str) and (found := _DURATION.fullmatch(cell)):
            hours, minutes, seconds = (float(found[1] + part) for part in found.groups()[1:])
            row[place] = datetime.timedelta(hours=hours, minutes=minutes, seconds=seconds)
    return row


def _look(cell: ElementTree.Element) -> Look | None:
    match cell.get(_OFFICE + "value-type"):
        case "percentage":
            return "percentage"
        case "float" | "currency":  # LibreOffice keeps the truth values of an Excel workbook as numbers
            return "truth" if cell.get(_TABLE + "formula") in ("of:=TRUE()", "of:=FALSE()") else "number"
    return None


def _has_merges(file: BinaryIO, progress: Progress) -> bool:
    """Many times quicker than looking at each cell."""
    with zipfile.ZipFile(file) as archive, archive.open(CONTENT) as stream:
        chunk = b""
        while more := stream.read(BLOCK_BYTES // 8):
            progress.check()
            if _MERGED_DOWN.search(chunk := chunk[-100:] + more):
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
                    columns = itertools.pairwise(min(end, limits.MOST_COLUMNS) for end in ends)
                    yield row, height, list(zip(itertools.starmap(range, columns), element, strict=True))
                    row += height
                element.clear()


def _count(element: ElementTree.Element, what: str) -> int:
    count = element.get(f"{_TABLE}number-{what}", "")
    return int(count) if count.isdecimal() else 1
