"""Timestamps of the form 2024-01-31 10:00:00 in a large file, read without making a text of each."""

import math
import re

import numpy as np

from explorer.core.arrays import Floats, Ints
from explorer.core.jit.decorator import kernel
from explorer.data.schema import DAY
from explorer.formats.delimited.bulk import Texts, bare, span, unread_texts
from explorer.formats.delimited.scanner import Block, Dialect
from explorer.formats.delimited.words import Bytes, Word

_ISO = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:\.\d+)?", re.ASCII)
_JAVA_ISO = re.compile(r"yyyy-MM-dd(?:'T'| )HH:mm:ss(?:\.SSS)?")
_ZERO = ord("0")
_FIRST_YEAR, _LAST_YEAR = 1900, 2199
_MONTH_STARTS = np.arange(f"{_FIRST_YEAR}-01", f"{_LAST_YEAR + 1}-02", dtype="datetime64[M]")
_FIRST_DAYS = _MONTH_STARTS.astype("datetime64[D]").astype(np.int32)
_YEAR, _MONTH, _DAY, _HOUR, _MINUTE, _SECOND, _FRACTION = 0, 5, 8, 11, 14, 17, 20
"""Where each part stands."""


def shape_of(text: str) -> str:
    """With 0 for each digit, and perhaps a Z; empty if it is of another form."""
    return re.sub(r"\d", "0", text) if _ISO.fullmatch(text.removesuffix("Z")) else ""


def shape_of_pattern(pattern: str) -> str:
    return re.sub("[yMdHmsS]", "0", pattern.replace("'", "")) if _JAVA_ISO.fullmatch(pattern) else ""


def read_moments(
    block: Block, column: int, dialect: Dialect, shape: str, values: Floats, first_row: int
) -> Texts:
    """Write the column's timestamps of this shape into `values`. Gives the rest."""
    text, layout = (np.frombuffer(letters, np.uint8) for letters in (block.text, shape.encode()))
    found = values[column, first_row : first_row + block.rows]
    _read_moments(text, block.marks, block.firsts, column, dialect.codes()[1], layout, found)
    return unread_texts(block, np.array([column], np.int32), values, first_row)


@kernel(allocates=False)
def _read_moments(
    text: Bytes, marks: Ints, firsts: Ints, column: int, quote: int, shape: Bytes, values: Floats
) -> None:
    for row in range(len(values)):
        start, end = span(marks, firsts, row, column)
        start, end = bare(text, start, end, quote)
        fits = end - start == len(shape)
        for place in range(len(shape) if fits else 0):
            fits &= np.uint8(text[Word(start + place)] - shape[place]) <= 9 * (shape[place] == _ZERO)
        values[row] = _moment(text[start:end], shape) if fits else math.nan


@kernel(python=False, inline=True)
def _moment(text: Bytes, shape: Bytes) -> float:
    year, month, day = (
        100 * _pair(text, _YEAR) + _pair(text, _YEAR + 2),
        _pair(text, _MONTH),
        _pair(text, _DAY),
    )
    hour, minute, second = _pair(text, _HOUR), _pair(text, _MINUTE), _pair(text, _SECOND)
    if not (
        _FIRST_YEAR <= year <= _LAST_YEAR and 1 <= month <= 12 and hour < 24 and max(minute, second) < 60
    ):
        return math.nan
    months, milliseconds = 12 * (year - _FIRST_YEAR) + month - 1, 0
    if not 1 <= day <= _FIRST_DAYS[months + 1] - _FIRST_DAYS[months]:
        return math.nan
    for place in range(_FRACTION, _FRACTION + 3):
        is_digit = place < len(shape) and shape[place] == _ZERO
        milliseconds = 10 * milliseconds + (text[place] - _ZERO if is_digit else 0)
    return (_FIRST_DAYS[months] + day - 1) * DAY + ((hour * 60 + minute) * 60 + second) * 1000 + milliseconds


@kernel(python=False, inline=True)
def _pair(text: Bytes, place: int) -> int:
    return 10 * (text[place] - _ZERO) + text[place + 1] - _ZERO
