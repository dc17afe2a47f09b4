"""Reading the columns of delimited text, block by block, once a sample has shown which hold numbers."""

import itertools
import math
from collections.abc import Sequence

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.progress import Progress
from explorer.core.system.threads import parallel_map
from explorer.data.parsing.numerals import MAX_EXACT_INTEGER, plain_number
from explorer.formats.delimited.parser import parse_block
from explorer.formats.delimited.scanner import WORD, Block
from explorer.formats.inference.cells import MISSING_NUMBERS
from explorer.formats.inference.coded_texts import CodedTexts, concatenate


class ColumnReader:
    """`values` is indexed [column, row]. `missing` has the spellings of a missing number."""

    def __init__(self, blocks: list[Block], width: int, decimal: str, missing: frozenset[str]) -> None:
        self.blocks, self.width, self.decimal, self.missing = blocks, width, decimal, missing
        ends = list(itertools.accumulate((block.rows for block in blocks), initial=0))
        self.values = np.empty((width, ends[-1]))
        self._block_values = [self.values[:, start:end] for start, end in itertools.pairwise(ends)]
        self._block_texts: list[dict[int, CodedTexts]] = [{} for _ in blocks]
        self._failed = np.zeros(width, bool)
        numbers = (plain_number(text, decimal) for text in missing)
        self._missing_numbers = [number for number in numbers if not math.isnan(number)]

    def read(self, numbers: Sequence[int], texts: Sequence[int], progress: Progress) -> set[int]:
        """Read these columns, and return those that were read as text.

        They include any column of `numbers` that turns out to hold something else below the sample.
        """
        first_pass, second_pass = progress.split([6, 1])
        self._read_blocks(numbers, texts, first_pass)
        if failed := np.flatnonzero(self._failed).tolist():
            self._read_blocks([], failed, second_pass)
        return {*texts, *failed}

    def pop_texts(self, column: int) -> CodedTexts:
        """A column that was read as text. It is then forgotten, to free its memory."""
        return concatenate([texts.pop(column) for texts in self._block_texts])

    def first_missing_word(self, column: int) -> str:
        """The first word, such as NA, that was read as missing in a column of numbers; empty if none was."""
        for block, values in zip(self.blocks, self._block_values, strict=True):
            for row in np.flatnonzero(np.isnan(values[column])) if _has_words(block, column) else ():
                if (text := "".join(block.cells(int(row), column, column + 1)).strip()) in MISSING_NUMBERS:
                    return text
        return ""

    def _read_blocks(self, numbers: Sequence[int], texts: Sequence[int], progress: Progress) -> None:
        parts = progress.split(len(self.blocks))

        def read_block(index: int) -> None:
            parts[index].check()
            remaining = [column for column in numbers if not self._failed[column]]
            block, values = self.blocks[index], self._block_values[index]
            self._block_texts[index] |= self._parse(block, remaining, texts, values)
            self._check_numbers(remaining, values)
            parts[index].report(1)

        parallel_map(read_block, range(len(self.blocks)))

    def _parse(
        self, block: Block, numbers: list[int], texts: Sequence[int], values: Floats
    ) -> dict[int, CodedTexts]:
        # pandas takes time over each spelling, so only a column that has words is told of the words.
        without_words = self.missing - MISSING_NUMBERS
        missing = {column: self.missing if _has_words(block, column) else without_words for column in numbers}
        rows = block.text, block.dialect, max(self.width, len(block.flags))
        try:
            return parse_block(*rows, missing, texts, values, self.decimal)
        except ValueError:  # pandas does not say which columns are at fault
            found = parse_block(*rows, {}, [*numbers, *texts], values)
        for column in numbers:
            cells, codes = found.pop(column)
            cells = [cell.strip() for cell in cells]
            parsed = np.array([plain_number(cell, self.decimal) for cell in cells])
            values[column] = parsed[codes]
            if not self.missing.union([""]).issuperset(itertools.compress(cells, np.isnan(parsed))):
                self._failed[column] = True
        return found

    def _check_numbers(self, columns: list[int], values: Floats) -> None:
        """Make codes such as -999 missing. A vast number may be an ID, so its column is read as text."""
        found = values[columns]
        if self._missing_numbers:
            found[np.isin(found, self._missing_numbers)] = math.nan
            values[columns] = found
        is_vast = (np.abs(found, out=found) >= MAX_EXACT_INTEGER).any(axis=1)
        self._failed[np.array(columns, np.intp)[is_vast]] = True


def _has_words(block: Block, column: int) -> bool:
    return column < len(block.flags) and bool(block.flags[column] & WORD)
