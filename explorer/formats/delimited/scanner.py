"""Finding where the records and cells of delimited text begin and end.

A record is one row of the file. It takes several lines if a quoted cell holds a line break. pandas reads the
values later, but does not tell how many cells a record has, on which line it stands, or what was in quotes.
"""

import csv
import io
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from explorer.core.arrays import Bools, Ints
from explorer.core.jit.decorator import kernel
from explorer.core.jit.intrinsics import trailing_zeros

Bytes = NDArray[np.uint8]

UNQUOTED, QUOTED, ZERO_PADDED, WORD = 1, 2, 4, 8
"""Bit flags for how a value is written. It is a WORD if it ends in neither a digit nor ?, as NA does."""
_LINE_FEED, _SPACE, _TAB, _ZERO, _NINE, _QUESTION_MARK = b"\n \t09?"
_NO_BYTE = 256
_unsigned = np.uint64
"""An unsigned index is faster in a kernel, which then does not check it for being negative."""


class Dialect(NamedTuple):
    """The characters that divide a text into cells. An empty one is not used."""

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


class Block(NamedTuple):
    """A piece of text, with the positions of its cells."""

    text: bytes
    dialect: Dialect
    delimiters: Ints
    """The positions of the separators and line feeds, after a -1. Cell k lies between entries k and k + 1."""
    first_cells: Ints
    """The number of each record's first cell, followed by the number of cells."""
    filled_widths: Ints
    """How many cells each record has, not counting empty ones at its end. It is 0 for a blank record."""
    flags: Bytes
    """For each column, the flags of all its values together."""
    loose_quotes: Bools
    """Marks the records in which more text follows a closing quote: "Hello" she said."""
    lines: int
    """How many lines were scanned. They outnumber the records if a quoted cell holds a line break."""

    @property
    def rows(self) -> int:
        return len(self.first_cells) - 1

    @property
    def widths(self) -> Ints:
        """How many cells each record has."""
        return np.diff(self.first_cells)

    def start(self, record: int) -> int:
        return int(self.delimiters[self.first_cells[record]]) + 1

    def bounds(self) -> Ints:
        """Where each record starts, and where the last one ends."""
        return self.delimiters[self.first_cells] + 1

    def cells(self, record: int, start: int, stop: int) -> list[str]:
        """A record's cells in the columns from `start` to before `stop`, as far as it has them."""
        first, end = self.first_cells[record : record + 2].tolist()
        left, right = (self.delimiters[min(first + column, end)] for column in (start, stop))
        return next(self.dialect.split(self.text[left + 1 : right].decode()), [])


def scan(text: bytes, dialect: Dialect) -> Block:
    """The text must end in a line feed. A last record whose quote is still open is left out of the block."""
    letters = np.frombuffer(text, np.uint8)
    is_special = letters == _LINE_FEED
    lines = int(np.count_nonzero(is_special))
    for character in filter(None, dialect):
        if character.encode() in text:
            is_special |= letters == ord(character)
    bits = np.packbits(is_special, bitorder="little")
    special_bits = np.append(bits, np.zeros(-len(bits) % 8, np.uint8)).view("<u8")
    delimiters = np.empty(np.count_nonzero(is_special) + 1, np.int32)
    first_cells = np.zeros(lines + 1, np.int32)
    loose_quotes = np.zeros(lines + 1, bool)
    separator, quote, escape = (ord(character) if character else _NO_BYTE for character in dialect)
    rows = _find_cells(letters, special_bits, separator, quote, escape, delimiters, first_cells, loose_quotes)
    delimiters, first_cells = delimiters[: first_cells[rows] + 1], first_cells[: rows + 1]
    filled_widths, flags = np.zeros(rows, np.int32), np.zeros(np.diff(first_cells).max(initial=0), np.uint8)
    _describe_cells(letters, delimiters, first_cells, quote, filled_widths, flags)
    return Block(
        text[: delimiters[-1] + 1],
        dialect,
        delimiters,
        first_cells,
        filled_widths,
        flags,
        loose_quotes[:rows],
        lines,
    )


@kernel(allocates=False)
def _find_cells(
    text: Bytes,
    special_bits: NDArray[np.uint64],
    separator: int,
    quote: int,
    escape: int,
    delimiters: Ints,
    first_cells: Ints,
    loose_quotes: Bools,
) -> int:
    """Fill in a Block's `delimiters`, `first_cells` and `loose_quotes`, and count the complete records.

    `special_bits` has one bit for each byte of the text. It is set for a line feed, separator, quote or
    escape, so that the loop visits only those.
    """
    record = cell = 0
    escaped = after_quotes = delimiters[0] = -1
    is_in_quotes = False
    for index in range(len(special_bits)):
        bits = special_bits[index]
        while bits:
            position = 64 * index + trailing_zeros(bits)
            bits &= bits - _unsigned(1)
            letter = text[_unsigned(position)]
            if position == escaped:
                continue
            if letter == escape:
                escaped = position + 1
            elif letter == quote and is_in_quotes:
                is_in_quotes, after_quotes = False, position + 1
                end = after_quotes
                while text[_unsigned(end)] == _SPACE:
                    end += 1
                following = text[_unsigned(end)]
                if following != separator and following != _LINE_FEED and following != quote:
                    loose_quotes[_unsigned(record)] = True
            elif letter == quote:
                # A quote opens only at the start of a value, or as the second of a doubled pair.
                start = delimiters[_unsigned(cell)] + 1
                while text[_unsigned(start)] == _SPACE:
                    start += 1
                is_in_quotes = (position == start) | (position == after_quotes)
            elif not is_in_quotes:
                cell += 1
                delimiters[_unsigned(cell)] = position
                if letter == _LINE_FEED:
                    record += 1
                    first_cells[_unsigned(record)] = cell
    return record


@kernel(allocates=False)
def _describe_cells(
    text: Bytes, delimiters: Ints, first_cells: Ints, quote: int, filled_widths: Ints, flags: Bytes
) -> None:
    """Fill in a Block's `filled_widths` and `flags`."""
    for record in range(len(filled_widths)):
        first_cell, filled_width = first_cells[record], 0
        for column in range(first_cells[record + 1] - first_cell):
            cell = first_cell + column
            start, end = delimiters[_unsigned(cell)] + 1, delimiters[_unsigned(cell + 1)]
            found, first = UNQUOTED, text[_unsigned(start)]
            if first <= _SPACE or first == quote:
                while text[_unsigned(start)] == _SPACE:
                    start += 1
                if text[_unsigned(start)] == quote:
                    found, start, end = QUOTED, start + 1, end - 1
                elif text[_unsigned(start)] == _TAB:
                    end -= 1
                first = text[_unsigned(start)]
            # No branches from here on: the processor could not predict them.
            second, last = text[_unsigned(min(start + 1, len(text) - 1))], text[_unsigned(max(end - 1, 0))]
            found |= ZERO_PADDED * ((first == _ZERO) & (second >= _ZERO) & (second <= _NINE))
            found |= WORD * (((last < _ZERO) | (last > _NINE)) & (last != _QUESTION_MARK))
            flags[_unsigned(column)] |= found * (start < end)
            filled_width = column + 1 if start < end else filled_width
        filled_widths[record] = filled_width
