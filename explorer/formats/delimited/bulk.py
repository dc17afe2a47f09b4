"""The cells of a block of rows, in any format: plain numbers as numbers, and the rest as distinct texts."""

import itertools
import math
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Bools, Floats, Ints, Longs
from explorer.core.jit.decorator import kernel
from explorer.formats.delimited.decimals import any_number, short_number
from explorer.formats.delimited.scanner import Block, Dialect
from explorer.formats.delimited.words import WORD_BYTES, Bytes, Word, Words, padded, word_before, words_in

BULK_BYTES = 300_000
"""A smaller file is read before the kernels could be compiled, or even loaded."""

_SPACE, _MINUS = b" -"
_LEADING_SPACES = re.compile("\0 +")
_TILE_ROWS = 128
"""So many rows stay in the processor's cache while each of their columns is read."""
_MIXER, _LONG = Word(0x9E3779B97F4A7C15), Word(1 << 63)


class Texts(NamedTuple):
    """Cells as they are written, with any quotes."""

    columns: Ints
    firsts: Ints
    """Where each column's texts start, in the order in which they first occur."""
    joined: str
    """Each text ends in a NUL, of which a block has none."""
    codes: Ints
    """For each of the columns and each row, a position among the texts; -1 for a number that was read."""

    def texts(self) -> list[str]:
        return self.joined.split("\0")[:-1]

    def unquoted(self, dialect: Dialect) -> list[str]:
        joined, quote = "\0" + self.joined, dialect.quote
        if " " in joined:
            joined = _LEADING_SPACES.sub("\0", joined)
        quotes = joined.count(quote) if quote else 0
        only_enclose = not quotes or quotes / 2 == joined.count("\0" + quote) == joined.count(quote + "\0")
        if not only_enclose or (dialect.escape and dialect.escape in joined):
            return list(map(dialect.unquoted, joined.split("\0")[1:-1]))
        return (joined.replace(quote, "") if quotes else joined).split("\0")[1:-1]

    def spans(self) -> Iterator[tuple[int, slice]]:
        """Each column, and where its texts are."""
        spans = itertools.starmap(slice, itertools.pairwise(self.firsts.tolist()))
        return zip(self.columns.tolist(), spans, strict=True)

    def owners(self) -> Ints:
        """The column of each text."""
        return np.repeat(self.columns, np.diff(self.firsts))

    def fill(self, values: Floats, meanings: Floats | Sequence[float]) -> None:
        """Put the meaning of each text in its cells."""
        found = np.take(np.append(meanings, 0), self.codes)
        if self.codes.min(initial=0) < 0:
            found = np.where(self.codes < 0, values[self.columns], found)
        values[self.columns] = found


def read_numbers(
    block: Block,
    columns: Ints,
    dialect: Dialect,
    decimal: str,
    gap: str,
    limit: float,
    values: Floats,
    first_row: int,
) -> Texts:
    """Write the columns' plain numbers below `limit` into `values`, and NaN for a `gap`. Gives the rest."""
    has_others = np.zeros(len(columns), bool)
    text = padded(block.text)
    cells = text, words_in(text), block.marks, block.firsts
    spelling = dialect.codes()[1], ord(decimal), ord(gap) if gap else 0, limit
    tile = np.empty(_TILE_ROWS, Word), np.empty(_TILE_ROWS, np.int64), np.empty(_TILE_ROWS, bool)
    _read_numbers(*cells, columns, *spelling, values, first_row, has_others, *tile)
    return unread_texts(block, columns[has_others], values, first_row)


def unread_texts(block: Block, columns: Ints, values: Floats, first_row: int) -> Texts:
    """Of the cells whose values are NaN."""
    is_unread = np.isnan(values[columns, first_row : first_row + block.rows])
    has_some = is_unread.any(axis=1)
    return read_texts(block, columns[has_some], is_unread[has_some])


def read_texts(block: Block, columns: Ints, chosen: Bools | None = None) -> Texts:
    """A short row ends in empty cells."""
    shape = len(columns), block.rows
    codes = np.zeros(shape, np.int32) if chosen is None else chosen.astype(np.int32) - 1
    firsts, starts = np.zeros(len(columns) + 1, np.int32), np.empty(codes.size + 1, np.int32)
    if not codes.size:
        return Texts(columns, firsts, "", codes)
    pool = np.empty(len(block.text) + len(columns) + WORD_BYTES, np.uint8)
    slots = np.full(2 << block.rows.bit_length(), -1, np.int32)
    cells, keys = (words_in(padded(block.text)), block.marks, block.firsts), np.empty(len(slots), Word)
    size = _number_texts(*cells, columns, codes, firsts, words_in(pool), starts, slots, keys)
    return Texts(columns, firsts, str(pool[:size].data, "utf-8"), codes)


def all_texts(block: Block, columns: Ints) -> Texts:
    """As `read_texts`, for a small file: with no kernel, and so with each text as often as it occurs."""
    letters = np.frombuffer(block.text, np.uint8, block.start(block.rows)).copy()
    letters[block.marks[1:]] = 0
    cells = np.array(str(letters.data, "utf-8").split("\0"), object)
    places = np.where(columns[:, None] < block.widths, block.firsts[:-1] + columns[:, None], -1)
    codes = np.arange(places.size, dtype=np.int32).reshape(places.shape)
    firsts = np.arange(len(columns) + 1, dtype=np.int32) * block.rows
    return Texts(columns, firsts, "\0".join([*cells[places.ravel()], ""]), codes)


@kernel(python=False, inline=True)
def span(marks: Ints, firsts: Ints, row: int, column: int) -> tuple[int, int]:
    cell = firsts[Word(row)] + column
    if cell >= firsts[Word(row + 1)]:
        return 0, 0
    return marks[Word(cell)] + 1, marks[Word(cell + 1)]


@kernel(allocates=False)
def _read_numbers(
    text: Bytes,
    words: Words,
    marks: Ints,
    firsts: Ints,
    columns: Ints,
    quote: int,
    decimal: int,
    gap: int,
    limit: float,
    values: Floats,
    first_row: int,
    has_others: Bools,
    heads: Words,
    lengths: Longs,
    is_unread: Bools,
) -> None:
    """A tile's short numbers are gathered, then read at once. Its other cells are tried one by one.

    `lengths` holds twice a number's length without its minus sign, plus 1 if it has one. A `gap` of 0
    is the empty cell.
    """
    for top in range(0, len(firsts) - 1, _TILE_ROWS):
        count = min(_TILE_ROWS, len(firsts) - 1 - top)
        for index in range(len(columns)):
            column, unread = columns[index], 0
            found = values[column, first_row + top : first_row + top + count]
            for row in range(count):
                start, end = span(marks, firsts, top + row, column)
                is_negative = text[Word(start)] == _MINUS
                heads[row] = words[Word(start + is_negative)]
                lengths[row] = 2 * (end - start - is_negative) + is_negative
            for row in range(count):
                value = short_number(heads[row], lengths[row] >> 1, decimal)
                found[row] = -value if lengths[row] & 1 else value
                is_gap = (lengths[row] == 2 * (gap > 0)) & ((gap == 0) | (heads[row] & Word(0xFF) == gap))
                is_unread[row] = math.isnan(value) & ~is_gap
                unread += is_unread[row]
            for row in range(count if unread else 0):
                if is_unread[row]:
                    start, end = span(marks, firsts, top + row, column)
                    start, end = bare(text, start, end, quote)
                    value = any_number(text, words, start, end, decimal)
                    found[row] = value if abs(value) < limit else math.nan
                    has_others[index] |= math.isnan(found[row])


@kernel(python=False, inline=True)
def bare(text: Bytes, start: int, end: int, quote: int) -> tuple[int, int]:
    """Without the spaces or the quotes around it."""
    while start < end and text[Word(start)] == _SPACE:
        start += 1
    if end - start > 1 and text[Word(start)] == quote == text[Word(end - 1)]:
        start, end = start + 1, end - 1
    while start < end and text[Word(end - 1)] == _SPACE:
        end -= 1
    return start, end


@kernel(allocates=False)
def _number_texts(
    words: Words,
    marks: Ints,
    firsts: Ints,
    columns: Ints,
    codes: Ints,
    first_texts: Ints,
    pool: Words,
    starts: Ints,
    slots: Ints,
    keys: Words,
) -> int:
    """Give a code to each cell that does not have -1, and copy each new text to the pool. Gives its size.

    `slots` is a hash table of codes, in which those of earlier columns count as empty. A short text
    is its own key; a long one has a digest.
    """
    count = size = starts[0] = 0
    for index in range(len(columns)):
        first = count
        for row in range(codes.shape[1]):
            if codes[index, row] < 0:
                continue
            start, end = span(marks, firsts, row, columns[index])
            key = word_before(words, start, end)
            is_long = end - start >= WORD_BYTES
            if is_long:
                for at in range(start + WORD_BYTES, end, WORD_BYTES):
                    key = (key ^ key >> Word(32)) * _MIXER + word_before(words, at, end)
                key |= _LONG
            slot = (key * _MIXER >> Word(32)) * Word(len(slots)) >> Word(32)
            code = slots[slot]
            while code >= first and (
                keys[slot] != key
                or (is_long and not _is_same(words, start, end, pool, starts[code], starts[code + 1] - 1))
            ):
                slot = (slot + Word(1)) & Word(len(slots) - 1)
                code = slots[slot]
            if code < first:
                code = slots[slot] = count
                keys[slot] = key
                for at in range(start, end + 1, WORD_BYTES):
                    pool[size + at - start] = word_before(words, at, end)
                count, size = count + 1, size + end - start + 1
                starts[count] = size
            codes[index, row] = code
        first_texts[index + 1] = count
    return size


@kernel(python=False, inline=True)
def _is_same(words: Words, at: int, end: int, others: Words, other_at: int, other_end: int) -> bool:
    if end - at != other_end - other_at:
        return False
    while word_before(words, at, end) == word_before(others, other_at, other_end):
        at, other_at = at + WORD_BYTES, other_at + WORD_BYTES
        if at >= end:
            return True
    return False
