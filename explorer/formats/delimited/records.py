"""The records of delimited text, and the lines on which they stand."""

import bisect
import itertools

import numpy as np

from explorer.core.arrays import Bools
from explorer.core.progress import Progress
from explorer.core.system.threads import parallel_map
from explorer.formats import limits
from explorer.formats.delimited.parser import block_groups
from explorer.formats.delimited.scanner import Block, Dialect, scan
from explorer.formats.encoding import line_count
from explorer.formats.fixable import FixableError
from explorer.formats.receipt import Fix

QUOTES_ARE_TEXT = Fix("Quotes are part of the text", "quote", "none")


class UnclosedQuote(FixableError):
    """The text ends inside quotes."""


class Records:
    """The records of a text, numbered from 0.

    `widths` and `filled_widths` are those of a Block, for the whole text. `kept` marks the records that are
    rows of data: at first all but the blank ones, until `find_table` clears the titles, names and totals.
    """

    def __init__(self, texts: list[bytes], dialect: Dialect, progress: Progress, start_only: bool) -> None:
        def scanned(text: bytes) -> Block:
            progress.check()
            return scan(text, dialect)

        self.dialect = dialect
        self.blocks: list[Block] = []
        unfinished = b""
        for text, block in zip(texts, parallel_map(scanned, texts), strict=True):
            if unfinished:  # the block began inside quotes, so its scan was wrong
                block = scanned(text := unfinished + text)
            if len(text) > limits.MAX_ROW_BYTES:  # a quoted cell may hold many short lines
                self._check_lengths(block)
            unfinished = text[len(block.text) :]
            self.blocks.append(block)
            if len(unfinished) > limits.MAX_ROW_BYTES:
                break
        if unfinished and not (start_only and len(texts) > 1):
            raise UnclosedQuote(
                "A quote opens in this row and is never closed. The file may be cut short; "
                "if quotes are ordinary characters in it, say so in the import options (--quote none)",
                QUOTES_ARE_TEXT,
                line=sum(line_count(block.text) for block in self.blocks) + 1,
            )
        self.widths = np.concatenate([block.widths for block in self.blocks])
        self.filled_widths = np.concatenate([block.filled_widths for block in self.blocks])
        self.kept: Bools = self.filled_widths > 0
        self._first_records = list(itertools.accumulate((block.rows for block in self.blocks), initial=0))

    def text(self, record: int) -> bytes:
        number, index = self._locate(record)
        block = self.blocks[number]
        return block.text[block.start(index) : block.start(index + 1)]

    def cells(self, record: int, max_cells: int = limits.MAX_ROW_BYTES) -> list[str]:
        number, index = self._locate(record)
        return self.blocks[number].cells(index, 0, max_cells)

    def line(self, record: int) -> int:
        """The line on which the record starts, counted from 1."""
        number, index = self._locate(record)
        block = self.blocks[number]
        earlier = sum(line_count(block.text) for block in self.blocks[:number])
        return earlier + line_count(block.text[: block.start(index)]) + 1

    def copies(self, record: int) -> list[int]:
        """The later records that have exactly the same text."""
        text, found = self.text(record), []
        for first, block in zip(self._first_records, self.blocks, strict=False):
            bounds = block.bounds()
            alike = np.flatnonzero(np.diff(bounds) == len(text))
            alike = alike[np.frombuffer(block.text, np.uint8)[bounds[alike]] == text[0]]
            found += [first + index for index in alike if block.text.startswith(text, bounds[index])]
        return [other for other in found if other > record]

    def with_line_breaks(self) -> list[int]:
        """The records that take several lines."""
        found = []
        for first, block in zip(self._first_records, self.blocks, strict=False):
            if block.lines > block.rows:
                line_ends = np.flatnonzero(np.frombuffer(block.text, np.uint8) == ord("\n"))
                lines = np.diff(np.searchsorted(line_ends, block.bounds()))
                found += (first + np.flatnonzero(lines > 1)).tolist()
        return found

    def with_loose_quotes(self) -> list[int]:
        """The records in which more text follows a closing quote."""
        return np.flatnonzero(np.concatenate([block.loose_quotes for block in self.blocks])).tolist()

    def kept_blocks(self, width: int) -> list[Block]:
        """Blocks that hold only the rows of data, in a good size for parsing so many columns."""
        texts = []
        for first, block in zip(self._first_records, self.blocks, strict=False):
            kept = self.kept[first : first + block.rows]
            runs = block.bounds()[np.diff(kept, prepend=False, append=False)].reshape(-1, 2).tolist()
            texts.append(b"".join([block.text[start:end] for start, end in runs]))
        blocks = []
        for group in block_groups(len(texts), width):
            text, block = b"".join(texts[group]), self.blocks[group.start]
            blocks.append(block if text == block.text else scan(text, self.dialect))
        return [block for block in blocks if block.rows]

    def _check_lengths(self, block: Block) -> None:
        lengths = np.diff(block.bounds()) - 1
        if len(lengths):
            earlier = [*(each.text for each in self.blocks), block.text[: block.start(int(lengths.argmax()))]]
            limits.check_row(int(lengths.max()), sum(map(line_count, earlier)) + 1)

    def _locate(self, record: int) -> tuple[int, int]:
        """The number of the record's block, and its index in that block."""
        number = bisect.bisect(self._first_records, record) - 1
        return number, int(record - self._first_records[number])
