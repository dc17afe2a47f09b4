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
    record = column = at = 0
    while at < len(text):
        while text[at] == _SPACE:
            at += 1
        start, opening = at, BARE
        if text[at] == quote:
            start, opening = at + 1, QUOTED
            at = _after_quotes(text, start, quote, escape)
        while at < len(text) and text[at] != separator and text[at] != _LINE_FEED:
            at += 2 if text[at] == escape else 1
        if at >= len(text):
            break
        if at - start > (opening == QUOTED) and not (at - start == 1 and text[start] == _TAB):
            extents[record] = column + 1
            if text[start] == _ZERO and _ZERO <= text[start + 1] <= _NINE:
                opening |= ZERO_PADDED
            elif text[start] >= _CAPITAL_A or text[start] == _HASH:
                opening |= WORD
            openings[min(column, len(openings) - 1)] |= opening
        column += 1
        if text[at] == _LINE_FEED:
            widths[record], column = column, 0
            record += 1
            bounds[record] = at + 1
        at += 1
    return record


@kernel
def _after_quotes(text: Bytes, at: int, quote: int, escape: int) -> int:
    while at < len(text):
        if text[at] == quote and text[at + 1] != quote:
            return at + 1
        at += 2 if text[at] == quote or text[at] == escape else 1
    return at
