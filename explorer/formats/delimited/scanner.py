"""Where the rows and cells of delimited text begin and end."""

import csv
import io
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Ints
from explorer.core.jit.decorator import kernel
from explorer.core.jit.intrinsics import trailing_zeros
from explorer.formats.delimited.words import Bytes, Word, Words

BARE, QUOTED, ZERO_PADDED = 1, 2, 4
"""The ways in which a column's values may begin, as bits."""
_LINE_FEED, _SPACE, _TAB, _ZERO, _NINE = b"\n \t09"
_NO_BYTE = 256


class Dialect(NamedTuple):
    separator: str = ","
    quote: str = '"'
    escape: str = ""

    def split(self, text: str) -> Iterator[list[str]]:
        """The rows, without their quotes and escapes."""
        return csv.reader(
            io.StringIO(text),
            delimiter=self.separator,
            quotechar=self.quote or None,
            quoting=csv.QUOTE_MINIMAL if self.quote else csv.QUOTE_NONE,
            escapechar=self.escape or None,
            skipinitialspace=True,
        )

    def unquoted(self, cell: str) -> str:
        is_quoted = cell[:1] == self.quote != ""
        inner = cell[1:-1] if is_quoted else cell
        if (self.escape and self.escape in cell) or (is_quoted and self.quote in inner):
            return next(self.split(cell))[0]
        return inner

    def codes(self) -> list[int]:
        return [ord(mark) if mark else _NO_BYTE for mark in self]


class Survey(NamedTuple):
    extents: Ints
    """How many values each record has without its trailing empty ones: 0 if it is blank."""
    openings: Bytes
    """For each column, how its values begin."""


class Block(NamedTuple):
    text: bytes
    marks: Ints
    """Cell k lies between marks k and k + 1, which are separators or line feeds. The first is at -1."""
    firsts: Ints
    """Each record's first cell, and the number of cells."""

    @property
    def rows(self) -> int:
        return len(self.firsts) - 1

    @property
    def widths(self) -> Ints:
        return np.diff(self.firsts)

    def start(self, record: int) -> int:
        return int(self.marks[self.firsts[record]]) + 1

    def bounds(self) -> Ints:
        """Where each record starts, and where the last one ends."""
        return self.marks[self.firsts] + 1

    def survey(self, dialect: Dialect) -> Survey:
        found = Survey(np.zeros(self.rows, np.int32), np.zeros(self.widths.max(initial=0), np.uint8))
        _survey(np.frombuffer(self.text, np.uint8), self.marks, self.firsts, dialect.codes()[1], *found)
        return found


def scan(text: bytes, dialect: Dialect) -> Block:
    """The text ends in a line feed. A last record whose quote is still open is left out."""
    letters = np.frombuffer(text, np.uint8)
    is_special = letters == _LINE_FEED
    lines = np.count_nonzero(is_special)
    for mark in filter(None, dialect):
        if mark.encode() in text:
            is_special |= letters == ord(mark)
    bits = np.packbits(is_special, bitorder="little")
    specials = np.append(bits, np.zeros(-len(bits) % 8, np.uint8)).view("<u8")
    marks = np.empty(np.count_nonzero(is_special) + 1, np.int32)
    firsts = np.zeros(lines + 1, np.int32)
    _, quote, escape = dialect.codes()
    count = _scan(letters, specials, quote, escape, marks, firsts)
    return Block(text, marks[: firsts[count] + 1], firsts[: count + 1])


@kernel(allocates=False)
def _scan(text: Bytes, specials: Words, quote: int, escape: int, marks: Ints, firsts: Ints) -> int:
    """Fill in the arrays of a Block, and count the finished records.

    `specials` has a bit for each letter, which is set for a line feed and for those of the dialect.
    """
    record = cell = 0
    escaped = after_quotes = marks[0] = -1
    is_inside = False
    for index in range(len(specials)):
        bits = specials[index]
        while bits:
            at = 64 * index + trailing_zeros(bits)
            bits &= bits - Word(1)
            letter = text[Word(at)]
            if at == escaped:
                continue
            if letter == escape:
                escaped = at + 1
            elif letter == quote and is_inside:
                is_inside, after_quotes = False, at + 1
            elif letter == quote:
                # A quote opens only at the start of a value, or as the second of a doubled pair.
                start = marks[Word(cell)] + 1
                while text[Word(start)] == _SPACE:
                    start += 1
                is_inside = (at == start) | (at == after_quotes)
            elif not is_inside:
                cell += 1
                marks[Word(cell)] = at
                if letter == _LINE_FEED:
                    record += 1
                    firsts[Word(record)] = cell
    return record


@kernel(allocates=False)
def _survey(text: Bytes, marks: Ints, firsts: Ints, quote: int, extents: Ints, openings: Bytes) -> None:
    for record in range(len(extents)):
        first, extent = firsts[record], 0
        for column in range(firsts[record + 1] - first):
            start, end = marks[Word(first + column)] + 1, marks[Word(first + column + 1)]
            opening, lead = BARE, text[Word(start)]
            if lead <= _SPACE or lead == quote:  # rare, or else usual, and so predicted either way
                while text[Word(start)] == _SPACE:
                    start += 1
                if text[Word(start)] == quote:
                    opening, start, end = QUOTED, start + 1, end - 1
                else:
                    end -= text[Word(start)] == _TAB
                lead = text[Word(start)]
            second = text[Word(min(start + 1, len(text) - 1))]
            opening |= ZERO_PADDED * ((lead == _ZERO) & (second >= _ZERO) & (second <= _NINE))
            openings[Word(column)] |= opening * (start < end)
            extent = column + 1 if start < end else extent
        extents[record] = extent
