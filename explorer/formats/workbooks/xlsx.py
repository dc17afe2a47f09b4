"""What calamine does not tell about an .xlsx workbook."""

import re
import warnings
import zipfile
from typing import BinaryIO

from explorer.core.progress import Progress
from explorer.formats import limits
from explorer.formats.text import BLOCK_BYTES
from explorer.formats.workbooks.looks import Looks, look_of

_STYLES = "xl/styles.xml"
_MAY_HAVE_PERCENT = re.compile(rb'numFmtId="(?:9|10)"|formatCode="[^"]*%')
_MERGED_DOWN = re.compile(rb'mergeCell ref="([A-Z]{1,3})\d+:\1\d')
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]{1,3})(\d{1,9})"[^>]*(?<!/)>')


def looks(file: BinaryIO, sheet: str, rows: int) -> Looks:
    with zipfile.ZipFile(file) as archive:
        if _STYLES not in archive.namelist() or not _MAY_HAVE_PERCENT.search(archive.read(_STYLES)):
            return
    import openpyxl

    with warnings.catch_warnings(action="ignore"):
        book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
        book[sheet].reset_dimensions()
        for row in book[sheet].iter_rows(max_row=rows):
            for column, cell in enumerate(row):
                if type(cell.value) in (int, float):
                    yield column, look_of(cell.number_format)


def survey(file: BinaryIO, progress: Progress) -> bool:
    """Check the extent, and tell whether cells are merged down a column, which is slow to look up.

    calamine takes memory for every cell up to the farthest one, and ends the process if there is none.
    """
    has_merges = False
    with zipfile.ZipFile(file) as archive:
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
