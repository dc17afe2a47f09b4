"""A dataset's rows as lines of text. A kernel writes those of a large one, just as Python would."""

import math
from collections.abc import Iterator

import numpy as np

from explorer.core.arrays import Floats, Ints, Longs
from explorer.core.jit.decorator import kernel
from explorer.core.progress import Progress
from explorer.core.system.threads import blocks, parallel_map, thread_count
from explorer.core.text.number_format import plain
from explorer.data.dataset import Dataset
from explorer.formats.delimited.decimals import LONGEST_NUMBER, write_number
from explorer.formats.delimited.spelling import DATE_BYTES, Speller, Spelling, row_blocks
from explorer.formats.delimited.words import Bytes, Word
from explorer.formats.inference.vocabulary import AT_ONCE, each

BULK_VALUES = 200_000
"""Fewer are written before the kernel could be loaded."""

_BLOCK_VALUES = 100_000
_NUMBER, _LABEL, _DATE, _WEIGHT = range(4)
_LINE_FEED, _GAP, _OPENING, _CLOSING = b"\n?{}"


def spelled_lines(
    data: Dataset, spelling: Spelling, separator: str, weights: Floats | None, progress: Progress
) -> Iterator[bytes]:
    """Blocks of lines, each of which ends in its weight, in braces, if `weights` are given.

    A row of nothing but separators would be taken for a gap in the table, so it starts with a ?.
    """
    speller, blank = Speller(data, spelling), separator * (len(data.attributes) - 1)
    is_large = len(data) * len(data.attributes) > BULK_VALUES
    bulk = _BulkSpeller(speller, separator, weights) if is_large else None

    def by_cell(rows: slice) -> bytes:
        progress.check()
        lines = ["?" + line if line == blank else line for line in map(separator.join, speller.cells(rows))]
        if weights is not None:
            pairs = zip(lines, weights[rows].tolist(), strict=True)
            lines = [f"{line}{separator}{{{plain(weight)}}}" for line, weight in pairs]
        return "\n".join([*lines, ""]).encode(errors="replace")

    def spelled(rows: slice) -> bytes:
        return (bulk and bulk.lines(rows)) or b"".join(map(by_cell, row_blocks(data, rows)))

    parts = blocks(len(data), max(_BLOCK_VALUES // len(data.attributes), 1))
    for batch in blocks(len(parts), 2 * thread_count()):
        progress.report(batch.start / len(parts))
        yield from parallel_map(spelled, parts[batch])


class _BulkSpeller:
    def __init__(self, speller: Speller, separator: str, weights: Floats | None) -> None:
        self.speller, self.separator, self.weights = speller, ord(separator), weights
        width = len(speller.data.attributes)
        self.kinds = np.array([_NUMBER] * width + [_WEIGHT] * (weights is not None), np.int32)
        self.kinds[speller.labelled], self.kinds[list(speller.units)] = _LABEL, _DATE
        self.firsts = np.zeros(len(self.kinds), np.int64)
        """A column's first text in the pool, which ends in that for missing; or its place among dates."""
        self.firsts[speller.labelled] = speller.offsets
        self.firsts[list(speller.units)] = range(len(speller.units))
        texts = [text.encode(errors="replace") for text in speller.labels]
        texts[-1] = speller.spelling.missing.encode()
        self.starts = np.append(0, each(len, texts, np.int64).cumsum())
        pieces = [b"".join(texts[part]) for part in blocks(len(texts), AT_ONCE)]
        self.pool = np.frombuffer(b"".join(pieces), np.uint8)

    def lines(self, rows: slice) -> bytes | None:
        """None if they hold a number that only Python can spell."""
        speller = self.speller
        values = speller.values(rows)
        dates = np.zeros((len(speller.units), values.shape[1]), f"S{DATE_BYTES}")
        for index, place in enumerate(speller.units):
            dates[index] = speller.dates(place, values[place])
        if self.weights is not None:
            values = np.vstack([values, self.weights[rows]])
        cells = values, self.kinds, self.firsts, self.pool, self.starts, dates.view(np.uint8)
        text = np.empty(_room(values, self.kinds, self.firsts, self.starts), np.uint8)
        size = _write_lines(*cells, self.separator, text)
        return text[:size].tobytes() if size >= 0 else None


@kernel(allocates=False)
def _room(values: Floats, kinds: Ints, firsts: Longs, starts: Longs) -> int:
    """Enough bytes for the lines."""
    room = values.size * (max(LONGEST_NUMBER, DATE_BYTES) + len("{},"))
    for column in range(len(values)):
        for row in range(values.shape[1] if kinds[column] == _LABEL else 0):
            if not math.isnan(values[column, row]):
                label = firsts[column] + int(values[column, row])
                room += starts[label + 1] - starts[label]
    return room


@kernel(allocates=False)
def _write_lines(
    values: Floats,
    kinds: Ints,
    firsts: Longs,
    pool: Bytes,
    starts: Longs,
    dates: Bytes,
    separator: int,
    text: Bytes,
) -> int:
    """Gives their size, or -1 at a number that it cannot spell."""
    at = 0
    for row in range(values.shape[1]):
        line = at
        for column in range(len(values)):
            value, kind = values[column, row], kinds[column]
            if math.isnan(value) or kind == _LABEL:
                label = len(starts) - 2 if math.isnan(value) else firsts[column] + int(value)
                at = _copy(pool, starts[Word(label)], starts[Word(label + 1)], text, at)
            elif kind == _DATE:
                date, start = dates[firsts[column]], row * DATE_BYTES
                end = start + DATE_BYTES
                while date[end - 1] == 0:
                    end -= 1
                at = _copy(date, start, end, text, at)
            else:
                text[Word(at)] = _OPENING
                at = write_number(value, text, at + (kind == _WEIGHT))
                if at < 0:
                    return -1
                text[Word(at)] = _CLOSING
                at += kind == _WEIGHT
            text[Word(at)] = separator
            at += 1
        if at - line == len(values):
            text[line] = _GAP
            at += 1
        text[at - 1] = _LINE_FEED
    return at


@kernel(python=False, inline=True)
def _copy(source: Bytes, start: int, end: int, text: Bytes, at: int) -> int:
    while start < end:
        text[Word(at)] = source[Word(start)]
        start, at = start + 1, at + 1
    return at
