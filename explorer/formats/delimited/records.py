"""The rows of delimited text, and the lines on which they stand."""

import bisect
import itertools

import numpy as np

from explorer.core.arrays import Bools
from explorer.core.errors import DataError
from explorer.core.progress import Progress
from explorer.core.system.threads import parallel_map
from explorer.formats import limits
from explorer.formats.delimited.scanner import Block, Dialect, Survey, scan
from explorer.formats.delimited.words import Bytes
from explorer.formats.encoding import line_count

_HEAD_BYTES = 10_000


class Records:
    """The records of a text, numbered from 0, and which of them are `kept` as rows of data."""

    def __init__(self, texts: list[bytes], dialect: Dialect, progress: Progress, start_only: bool) -> None:
        def scanned(text: bytes) -> tuple[Block, Survey]:
            progress.check()
            block = scan(text, dialect)
            return block, block.survey(dialect)

        self.dialect = dialect
        self.blocks: list[Block] = []
        self._surveys: list[Survey] = []
        unfinished = b""
        # A block is scanned again once its names and titles are dropped, so theirs is kept short.
        cut = texts[0].find(b"\n", _HEAD_BYTES) + 1
        for block, survey in parallel_map(
            scanned, filter(None, [texts[0][:cut], texts[0][cut:], *texts[1:]])
        ):
            if unfinished:  # the block began inside quotes, so its scan was mistaken
                block, survey = scanned(unfinished + block.text)
            if len(block.text) > limits.LONGEST_ROW:  # a quoted cell may hold many short lines
                self._check_lengths(block)
            unfinished = block.text[block.start(block.rows) :]
            self.blocks.append(block._replace(text=block.text[: block.start(block.rows)]))
            self._surveys.append(survey)
            if len(unfinished) > limits.LONGEST_ROW:
                break
        if unfinished and not (start_only and len(texts) > 1):
            raise DataError(
                "A quote opens in this row and is never closed. The file may be cut short; "
                "if quotes are ordinary characters in it, say so in the import options (--quote none)",
                line=sum(line_count(block.text) for block in self.blocks) + 1,
            )
        self.widths = np.concatenate([block.widths for block in self.blocks])
        self.extents = np.concatenate([survey.extents for survey in self._surveys])
        self.kept: Bools = self.extents > 0
        self._firsts = list(itertools.accumulate((block.rows for block in self.blocks), initial=0))

    def text(self, record: int) -> bytes:
        place, index = self._locate(record)
        block = self.blocks[place]
        return block.text[block.start(index) : block.start(index + 1)]

    def _check_lengths(self, block: Block) -> None:
        lengths = np.diff(block.bounds()) - 1
        if len(lengths):
            earlier = [*(each.text for each in self.blocks), block.text[: block.start(int(lengths.argmax()))]]
            limits.check_row(int(lengths.max()), sum(map(line_count, earlier)) + 1)

    def cells(self, record: int, most: int = limits.LONGEST_ROW) -> list[str]:
        place, index = self._locate(record)
        block = self.blocks[place]
        end = block.marks[min(int(block.firsts[index]) + most, block.firsts[index + 1])]
        return next(self.dialect.split(block.text[block.start(index) : end].decode()), [])

    def line(self, record: int) -> int:
        place, index = self._locate(record)
        block = self.blocks[place]
        earlier = sum(line_count(block.text) for block in self.blocks[:place])
        return earlier + line_count(block.text[: block.start(index)]) + 1

    def copies(self, record: int) -> list[int]:
        """The later records that are written just as this one is."""
        text, found = self.text(record), []
        for first, block in zip(self._firsts, self.blocks, strict=False):
            bounds = block.bounds()
            alike = np.flatnonzero(np.diff(bounds) == len(text))
            alike = alike[np.frombuffer(block.text, np.uint8)[bounds[alike]] == text[0]]
            found += [first + index for index in alike if block.text.startswith(text, bounds[index])]
        return [other for other in found if other > record]

    def kept_blocks(self, width: int) -> tuple[list[Block], Bytes]:
        """The blocks with nothing in them but the rows of data, and how each column's values begin there."""
        blocks, openings = [], np.zeros(width, np.uint8)
        for first, block, survey in zip(self._firsts, self.blocks, self._surveys, strict=False):
            kept = self.kept[first : first + block.rows]
            if not kept.all():
                runs = block.bounds()[np.diff(kept, prepend=False, append=False)].reshape(-1, 2).tolist()
                block = scan(b"".join([block.text[start:end] for start, end in runs]), self.dialect)
                survey = block.survey(self.dialect)
            if kept.any():
                blocks.append(block)
                openings[: len(survey.openings)] |= survey.openings[:width]
        return blocks, openings

    def _locate(self, record: int) -> tuple[int, int]:
        place = bisect.bisect(self._firsts, record) - 1
        return place, int(record - self._firsts[place])
