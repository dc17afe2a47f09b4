"""Filling a table from the blocks of delimited text, once it is known what each column is likely to hold."""

import itertools
import math
from collections import ChainMap
from collections.abc import Callable, Mapping

import numpy as np

from explorer.core.arrays import Bools, Floats, Ints
from explorer.core.progress import Progress
from explorer.core.system.threads import parallel_map
from explorer.data.parsing.dates import parse_dates
from explorer.data.parsing.numerals import plain_number
from explorer.formats.delimited import bulk
from explorer.formats.delimited.bulk_dates import read_moments
from explorer.formats.delimited.scanner import Block, Dialect
from explorer.formats.inference.cells import MISSING_NUMBERS
from explorer.formats.inference.vocabulary import Coded, joined

_EXACT = 2.0**53
"""Beyond it a float loses digits, which matters if the number is a code."""


class Filler:
    def __init__(
        self, blocks: list[Block], dialect: Dialect, width: int, decimal: str, missing: frozenset[str]
    ) -> None:
        self.blocks, self.dialect, self.decimal, self.missing = blocks, dialect, decimal, missing
        self.is_large = sum(len(block.text) for block in blocks) > bulk.BULK_BYTES
        ends = list(itertools.accumulate((block.rows for block in blocks), initial=0))
        self.values = np.empty((width, ends[-1]))
        self.failed = np.zeros(width, bool)
        """The columns that were to be numbers or timestamps, but hold something else."""
        self._rows = list(itertools.starmap(slice, itertools.pairwise(ends)))
        self._texts: list[dict[int, Coded]] = [{} for _ in blocks]
        self._missing_words: list[dict[int, str]] = [{} for _ in blocks]
        numbers = (plain_number(text, decimal) for text in missing)
        self._missing_numbers = [number for number in numbers if not math.isnan(number)]

    def read(self, numbers: Bools, moments: Mapping[int, str], texts: Bools, progress: Progress) -> None:
        """`moments` has the shape of each column of timestamps."""
        number_places, text_places = (np.flatnonzero(mask).astype(np.int32) for mask in (numbers, texts))
        parts = progress.split(len(self.blocks))

        def read_block(index: int) -> None:
            parts[index].check()
            self._read_numbers(index, number_places)
            for place, shape in moments.items():
                block, first_row = self.blocks[index], self._rows[index].start
                self._settle(
                    index, read_moments(block, place, self.dialect, shape, self.values, first_row), _moments
                )
            self._read_texts(index, text_places)
            parts[index].report(1)

        parallel_map(read_block, range(len(self.blocks)))

    def texts(self, place: int) -> Coded:
        """Of a column that was read as text. They are given only once."""
        return joined([columns.pop(place) for columns in self._texts])

    def missing_words(self) -> dict[int, str]:
        """The first in each column of numbers or timestamps that has one."""
        return dict(ChainMap(*self._missing_words))

    def _read_numbers(self, index: int, places: Ints) -> None:
        block, rows = self.blocks[index], self._rows[index]
        if self.is_large:
            rest = bulk.read_numbers(
                block, places, self.dialect, self.decimal, "", _EXACT, self.values, rows.start
            )
        else:
            rest = bulk.all_texts(block, places)
        self._settle(
            index, rest, lambda texts: np.array([plain_number(text, self.decimal) for text in texts])
        )
        if self._missing_numbers:
            found = self.values[places, rows]
            self.values[places, rows] = np.where(np.isin(found, self._missing_numbers), math.nan, found)

    def _settle(self, index: int, rest: bulk.Texts, meanings_of: Callable[[list[str]], Floats]) -> None:
        """Read the cells that no kernel has."""
        texts, owners = [text.strip() for text in rest.unquoted(self.dialect)], rest.owners()
        meanings = meanings_of(texts)
        for position in np.flatnonzero(~(np.abs(meanings) < _EXACT)).tolist():
            text, place, meanings[position] = texts[position], int(owners[position]), math.nan
            if text and text not in self.missing:
                self.failed[place] = True
            elif text in MISSING_NUMBERS:
                self._missing_words[index].setdefault(place, text)
        rest.fill(self.values[:, self._rows[index]], meanings)

    def _read_texts(self, index: int, places: Ints) -> None:
        found = (bulk.read_texts if self.is_large else bulk.all_texts)(self.blocks[index], places)
        cells, codes = found.unquoted(self.dialect), found.codes
        codes -= found.firsts[:-1, None]
        for (place, span), column in zip(found.spans(), codes, strict=True):
            self._texts[index][place] = cells[span], column


def _moments(texts: list[str]) -> Floats:
    """None at all if some need the whole column to show whether the day is first."""
    dates = parse_dates(texts)
    return np.full(len(texts), np.nan) if dates.order else dates.values
