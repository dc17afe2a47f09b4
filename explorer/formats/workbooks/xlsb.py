"""What calamine does not tell about an .xlsb workbook. The records are those of Microsoft's [MS-XLSB]."""

import io
import itertools
import struct
import zipfile
from collections.abc import Iterator
from typing import IO, BinaryIO

from explorer.core.progress import Progress
from explorer.formats.workbooks.gaps import COLUMN, ROW, Field, is_sparse, renumber, with_parts
from explorer.formats.workbooks.number_formats import (
    BUILT_IN_FORMATS,
    CellStyles,
    DisplayStyle,
    display_style,
    related_part,
)

WORKBOOK = "xl/workbook.bin"

_STYLES = "xl/styles.bin"
_ROW, _FORMAT, _STYLE, _SHEET, _CELL_STYLES_BEGIN = 0, 44, 47, 156, 617
_NUMBERS = (2, 5, 9)
"""A cell with a short number, with a float, and with a formula that gives one."""
_BLANK, _EXTENT, _MERGE, _CELLS = 1, 148, 176, (*range(1, 12), 62)
_CELL_BYTES = 14


def cell_styles(file: BinaryIO, sheet: str, rows: int) -> CellStyles:
    with zipfile.ZipFile(file) as archive:
        by_style = _display_styles(archive) if _STYLES in archive.namelist() else []
        if "percentage" not in by_style:
            return
        for kind, content in _records(archive, _sheet_part(archive, sheet)):
            if kind == _ROW and _integer(content[:4]) >= rows:
                return
            if kind in _NUMBERS:
                column, style = _integer(content[:4]), _integer(content[4:7])
                yield column, by_style[style]


def without_gaps(file: BinaryIO, progress: Progress) -> BinaryIO:
    parts = {}
    with zipfile.ZipFile(file) as archive:
        for part in archive.infolist():
            if not (part.filename.startswith("xl/worksheets/") and part.filename.endswith(".bin")):
                continue
            start = dict(itertools.islice(_records(archive, part.filename), 5))
            _, bottom, _, right = struct.unpack("<4I", start.get(_EXTENT, bytes(16)))
            if is_sparse(bottom + 1, right + 1, part.file_size // _CELL_BYTES):
                content = bytearray(archive.read(part))
                renumber(content, list(_fields(io.BytesIO(content), progress)), "<I")
                parts[part.filename] = bytes(content)
    return with_parts(file, parts)


def _fields(stream: BinaryIO, progress: Progress) -> Iterator[Field]:
    """Where the sheet holds the numbers of rows and columns."""
    while (kind := _varying_integer(stream)) is not None:
        size = _varying_integer(stream) or 0
        start = stream.seek(size, io.SEEK_CUR) - size
        if kind == _ROW:
            progress.check()
            yield Field(start, ROW)
        elif kind in _CELLS:
            yield Field(start, COLUMN, kind != _BLANK)
        elif kind in (_EXTENT, _MERGE):
            yield from (Field(start + 4 * n, axis, 0) for n, axis in enumerate((ROW, ROW, COLUMN, COLUMN)))


def _display_styles(archive: zipfile.ZipFile) -> list[DisplayStyle]:
    formats, found = dict(BUILT_IN_FORMATS), list[DisplayStyle]()
    for kind, content in _records(archive, _STYLES):
        if kind == _FORMAT:
            formats[_integer(content[:2])] = next(_texts(content[2:]))
        elif kind == _CELL_STYLES_BEGIN:  # the styles before these are the named ones
            found.clear()
        elif kind == _STYLE:
            found.append(display_style(formats.get(_integer(content[2:4]), "")))
    return found


def _sheet_part(archive: zipfile.ZipFile, sheet: str) -> str:
    sheets = (_texts(content[8:]) for kind, content in _records(archive, WORKBOOK) if kind == _SHEET)
    return related_part(archive, WORKBOOK, {name: relation for relation, name in sheets}[sheet])


def _records(archive: zipfile.ZipFile, part: str) -> Iterator[tuple[int, bytes]]:
    with archive.open(part) as stream:
        while (kind := _varying_integer(stream)) is not None:
            yield kind, stream.read(_varying_integer(stream) or 0)


def _varying_integer(stream: IO[bytes]) -> int | None:
    """Read an integer of seven bits a byte, where the eighth says that more follow. None at the end."""
    number = 0
    for shift in itertools.count(0, 7):
        if not (byte := stream.read(1)):
            return None
        number |= (byte[0] & 0x7F) << shift
        if byte[0] < 0x80:
            break
    return number


def _texts(content: bytes) -> Iterator[str]:
    """The UTF-16 texts of a record. Each has its length before it."""
    while content:
        end = 4 + 2 * _integer(content[:4])
        yield content[4:end].decode("utf-16-le")
        content = content[end:]


def _integer(content: bytes) -> int:
    return int.from_bytes(content, "little")
