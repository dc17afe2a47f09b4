"""Shortening the long runs of empty rows and columns in a sheet, before calamine reads it.

calamine takes memory for every cell up to the farthest one, so one stray cell could cost gigabytes.
"""

import bisect
import io
import struct
import zipfile
from collections.abc import Iterable, Mapping
from typing import BinaryIO, NamedTuple

import numpy as np

from explorer.formats import limits

ROW, COLUMN = 0, 1
_LONGEST_GAP = (5, 1)
"""The longest runs of empty rows and columns that are kept: enough to show that a cell stands apart."""
_TOP_ROWS = 100
"""These keep their numbers, which the user may count to skip them."""


def is_sparse(rows: int, columns: int, cells: int) -> bool:
    """Whether a sheet of this extent is large and nearly empty."""
    return rows * columns > max(20 * cells, 200_000)


class Renumbering:
    """The new number of each row and column, given the filled ones. All count from 0."""

    def __init__(self, rows: Iterable[int], columns: Iterable[int]) -> None:
        self._old = sorted({*range(_TOP_ROWS), *rows}), sorted({0, *columns})
        steps = (np.diff(old).clip(max=gap + 1) for old, gap in zip(self._old, _LONGEST_GAP, strict=True))
        self._new: list[list[int]] = [[0, *each.cumsum().tolist()] for each in steps]
        limits.check_shape(self._new[ROW][-1] + 1, self._new[COLUMN][-1] + 1, limits.MAX_SHEET_CELLS)

    def __call__(self, axis: int, number: int) -> int:
        place = bisect.bisect(self._old[axis], number) - 1
        return self._new[axis][place] + min(number - self._old[axis][place], _LONGEST_GAP[axis])


class Field(NamedTuple):
    """Where a binary sheet holds the number of a row or a column."""

    offset: int
    axis: int
    filled: int = 1
    """How many rows or columns, starting with this one, hold a value."""


def renumber(content: bytearray, fields: list[Field], number_format: str) -> None:
    """Shorten the gaps of a binary sheet in place. `number_format` is the `struct` format of its fields."""
    numbers = [struct.unpack_from(number_format, content, field.offset)[0] for field in fields]
    filled = set[int](), set[int]()
    for field, number in zip(fields, numbers, strict=True):
        filled[field.axis].update(range(number, number + field.filled))
    moved = Renumbering(*filled)
    for field, number in zip(fields, numbers, strict=True):
        struct.pack_into(number_format, content, field.offset, moved(field.axis, number))


def with_parts(file: BinaryIO, parts: Mapping[str, bytes]) -> BinaryIO:
    """A zip archive with these parts replaced."""
    if not parts:
        return file
    copy = io.BytesIO()
    with zipfile.ZipFile(file) as old, zipfile.ZipFile(copy, "w") as new:
        for name in dict.fromkeys(old.namelist()):
            new.writestr(name, parts.get(name) or old.read(name))
    return copy
