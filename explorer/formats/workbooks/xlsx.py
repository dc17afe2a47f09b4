"""What calamine does not tell about an .xlsx workbook."""

import re
import warnings
import zipfile
from typing import BinaryIO

from explorer.core.progress import Progress
from explorer.formats import limits
from explorer.formats.text import BLOCK_BYTES
from explorer.formats.workbooks.gaps import COLUMN, ROW, Renumbering, is_sparse, with_parts
from explorer.formats.workbooks.looks import Looks, look_of

_STYLES = "xl/styles.xml"
_MAY_HAVE_PERCENT = re.compile(rb'numFmtId="(?:9|10)"|formatCode="[^"]*%')
_MERGED_DOWN = re.compile(rb'mergeCell ref="([A-Z]{1,3})\d+:\1\d')
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]{1,3})(\d{1,9})"[^>]*(?<!/)>')
_ADDRESSES = re.compile(rb'(<(?:\w+:)?(?:c|row|mergeCell|dimension) [^>]*?\b(?:r|ref)=")([A-Z\d:]+)')
_ADDRESS = re.compile(rb"([A-Z]*)(\d+)")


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


def survey(file: BinaryIO, progress: Progress) -> tuple[BinaryIO, bool]:
    """The workbook without long gaps, and whether cells are merged down a column (slow to look up)."""
    has_merges, parts = False, {}
    with zipfile.ZipFile(file) as archive:
        for name in archive.namelist():
            if "sheet" not in name.lower() or not name.endswith(".xml"):
                continue
            rows, columns, count = set[int](), set[int](), 0
            with archive.open(name) as stream:
                unfinished = b""
                while more := stream.read(BLOCK_BYTES // 8):
                    progress.check()
                    chunk, _, unfinished = (unfinished + more).rpartition(b"<")
                    unfinished = b"<" + unfinished[:1000]
                    has_merges = has_merges or bool(_MERGED_DOWN.search(chunk))
                    if cells := _FILLED_CELL.findall(chunk):
                        letters, numbers = zip(*cells, strict=True)
                        rows.update(max(int(number) - 1, 0) for number in set(numbers))
                        columns.update(map(_column_number, set(letters)))
                        count += len(cells)
                        limits.check_shape(len(rows), len(columns), limits.MOST_SHEET_CELLS)
            height, width = max(rows, default=0) + 1, max(columns, default=0) + 1
            if is_sparse(height, width, count) or height * width > limits.MOST_SHEET_CELLS:
                parts[name] = _renumbered(archive.read(name), Renumbering(rows, columns))
    return with_parts(file, parts), has_merges


def _renumbered(sheet: bytes, moved: Renumbering) -> bytes:
    from openpyxl.utils import get_column_letter

    def address(found: re.Match[bytes]) -> bytes:
        column = get_column_letter(moved(COLUMN, _column_number(found[1])) + 1) if found[1] else ""
        return f"{column}{moved(ROW, int(found[2]) - 1) + 1}".encode()

    return _ADDRESSES.sub(lambda found: found[1] + _ADDRESS.sub(address, found[2]), sheet)


def _column_number(letters: bytes) -> int:
    """From 0."""
    return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(letters))) - 1
