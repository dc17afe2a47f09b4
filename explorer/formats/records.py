"""Where the rows of delimited text begin and end. pandas pads a short row in silence, and counts no lines."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from explorer.core.arrays import Bools, Ints
from explorer.core.errors import DataError
from explorer.core.kernels import kernel
from explorer.core.progress import Progress
from explorer.core.threads import parallel_map
from explorer.formats import limits
from explorer.formats.bulk import Dialect
from explorer.formats.text import line_count

Bytes = NDArray[np.uint8]

BARE, QUOTED, ZERO_PADDED, WORD = 1, 2, 4, 8
"""The ways in which a column's values may begin, as bits."""
_LINE_FEED, _SPACE, _TAB, _ZERO, _NINE, _HASH, _CAPITAL_A = b"\n \t09#A"
_NO_BYTE = 256


class Block(NamedTuple):
    text: bytes
    bounds: Ints
    """Where each record starts, and where the last one ends."""
    widths: Ints
    """How many values each record has."""
    extents: Ints
    """How many values each record has without its trailing empty ones: 0 if it is blank."""
    openings: Bytes
    """For each column, how its values begin."""


class Records:
    """The records of a text, numbered from 0, and which of them are `kept` as rows of data."""

    def __init__(self, texts: list[bytes], dialect: Dialect, progress: Progress, start_only: bool) -> None:
        def scanned(text: bytes) -> Block:
            progress.check()
            return scan(text, dialect)

        self.dialect = dialect
        self.blocks: list[Block] = []
        unfinished = b""
        for block in parallel_map(scanned, texts):
            if unfinished:  # the block began inside quotes, so its scan was mistaken
                block = scanned(unfinished + block.text)
            unfinished = block.text[block.bounds[-1] :]
            self.blocks.append(block._replace(text=block.text[: block.bounds[-1]]))
            if len(unfinished) > limits.LONGEST_ROW:
                break
        if unfinished and not (start_only and len(texts) > 1):
            raise DataError(
                "A quote opens in this row and is never closed. The file may be cut short; "
                "if quotes are ordinary characters in it, say so in the import options (--quote none)",
                line=sum(line_count(block.text) for block in self.blocks) + 1,
            )
        self.widths = np.concatenate([block.widths for block in self.blocks])
        self.extents = np.concatenate([block.extents for block in self.blocks])
        self.kept: Bools = self.extents > 0
        self._firsts = np.cumsum([0] + [len(block.widths) for block in self.blocks])

    def text(self, record: int) -> bytes:
        place, index = self._locate(record)
        block = self.blocks[place]
        return block.text[block.bounds[index] : block.bounds[index + 1]]

    def cells(self, record: int) -> list[str]:
        return next(self.dialect.split(self.text(record)), [])

    def line(self, record: int) -> int:
        place, index = self._locate(record)
        block = self.blocks[place]
        earlier = sum(line_count(block.text) for block in self.blocks[:place])
        return earlier + line_count(block.text[: block.bounds[index]]) + 1

    def copies(self, record: int) -> list[int]:
        """The later records that are written just as this one is."""
        text, found = self.text(record), []
        for first, block in zip(self._firsts, self.blocks, strict=False):
            alike = np.flatnonzero(np.diff(block.bounds) == len(text))
            alike = alike[np.frombuffer(block.text, np.uint8)[block.bounds[alike]] == text[0]]
            found += [first + index for index in alike if block.text.startswith(text, block.bounds[index])]
        return [other for other in found if other > record]

    def kept_blocks(self) -> list[Block]:
        """The blocks with nothing in them but the rows of data."""
        blocks = []
        for first, block in zip(self._firsts, self.blocks, strict=False):
            kept = self.kept[first : first + len(block.widths)]
            if not kept.all():
                letters = np.frombuffer(block.text, np.uint8)
                block = scan(letters[np.repeat(kept, np.diff(block.bounds))].tobytes(), self.dialect)
            if kept.any():
                blocks.append(block)
        return blocks

    def _locate(self, record: int) -> tuple[int, int]:
        place = int(np.searchsorted(self._firsts, record, "right")) - 1
        return place, int(record - self._firsts[place])


def scan(text: bytes, dialect: Dialect) -> Block:
    bounds, widths, extents = np.zeros((3, line_count(text) + 1), np.int32)
    openings = np.zeros(min(len(text), limits.MOST_COLUMNS) + 1, np.uint8)
    separator, quote, escape = (ord(mark) if mark else _NO_BYTE for mark in dialect)
    count = _scan(np.frombuffer(text, np.uint8), separator, quote, escape, bounds, widths, extents, openings)
    widest = widths.max()
    return Block(text, bounds[: count + 1], widths[:count], extents[:count], openings[:widest].copy())


@kernel
def _scan(
    text: Bytes,
    separator: int,
    quote: int,
    escape: int,
    bounds: Ints,
    widths: Ints,
    extents: Ints,
    openings: Bytes,
) -> int:
    """Fill in the arrays of a Block, and count the finished records. The text ends in a line feed."""
    record = column = start = after_quotes = 0
    is_inside = is_escaped = False
    for at, letter in enumerate(text):
        if is_escaped or letter == escape:
            is_escaped = not is_escaped
        elif letter == quote:
            # A quote opens only at the start of a value, or as the second of a doubled pair.
            if is_inside:
                is_inside, after_quotes = False, at + 1
            else:
                is_inside = at in (start, after_quotes)
        elif is_inside:
            continue
        elif letter == _SPACE and at == start:
            start += 1
        elif letter in (separator, _LINE_FEED):
            is_quoted = text[start] == quote
            first = start + is_quoted
            if at - first > (is_quoted or text[first] == _TAB):
                extents[record] = column + 1
                openings[min(column, len(openings) - 1)] |= _opening(text[first], text[first + 1], is_quoted)
            column, start = column + 1, at + 1
            if letter == _LINE_FEED:
                widths[record], column = column, 0
                record += 1
                bounds[record] = start
    return record


@kernel
def _opening(first: int, second: int, is_quoted: bool) -> int:
    """Without branches, which the digits of numbers would make unpredictable."""
    is_padded = (first == _ZERO) & (second >= _ZERO) & (second <= _NINE)
    is_word = (first >= _CAPITAL_A) | (first == _HASH)
    return (QUOTED if is_quoted else BARE) | ZERO_PADDED * is_padded | WORD * is_word
