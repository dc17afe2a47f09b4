"""Delimited text: CSV and its kin. Sheets and pasted cells are read as this too."""

import dataclasses
import functools
import itertools
import math
import re
from collections import ChainMap
from collections.abc import Iterator

import numpy as np

from explorer.core.arrays import Bools, Ints
from explorer.core.progress import Progress
from explorer.core.threads import parallel_map
from explorer.data.inference.numerals import PLAIN, plain_number
from explorer.data.schema import Attribute
from explorer.formats import bulk, limits
from explorer.formats.cells import BLANKS, MISSING_NUMBERS, WEIGHT_COLUMN, are_tidy, label_of
from explorer.formats.columns import (
    Column,
    StrayValue,
    TextColumn,
    as_class,
    note_ambiguous_number,
    note_missing_word,
)
from explorer.formats.dialect import find_dialect, has_whole_moments, has_wrapped_rows, tabbed, unwrapped
from explorer.formats.habits import find_habits
from explorer.formats.layout import find_table
from explorer.formats.receipt import Fix
from explorer.formats.records import Records
from explorer.formats.splitting import BARE, QUOTED, ZERO_PADDED, Dialect, scan
from explorer.formats.table import Cells, Request, Table, chosen_kind, distinct_names, only_columns
from explorer.formats.vocabulary import Coded, joined

_SAMPLE_ROWS = 200
_SAMPLE_CELLS = 20_000
_SHORTEST_COUNT = 3
_EXACT = 2.0**53
"""Beyond it a float loses digits, which matters if the number is a code."""
_SEPARATOR_NAMES = {";": "semicolons", "\t": "tabs", "|": "vertical bars", " ": "spaces"}
_COUNTER_HEADING = re.compile(r"(Unnamed: 0(\.\d)?)?")


def read_delimited(blocks: list[bytes], request: Request) -> Table:
    receipt = request.receipt
    if receipt.options.quote == "auto" and has_wrapped_rows(blocks[0]):
        receipt.add("Each row was in quotes as a whole, and is split", Fix("Keep one column", "quote", '"'))
        blocks = [unwrapped(block) for block in blocks]
    dialect = find_dialect(blocks[0], receipt.options)
    receipt.guesses |= {"separator": dialect.separator, "quote": dialect.quote or "none"}
    receipt.guesses |= {"uneven_rows": "refuse", "skip_rows": None}
    if dialect.quote == "'" and receipt.options.quote == "auto":
        receipt.add("Values are enclosed in single quotes", Fix("Keep the quotes", "quote", '"'))
    separator = _SEPARATOR_NAMES.get(dialect.separator) if receipt.options.separator == "auto" else None
    if dialect.separator == " ":
        whole_moments = has_whole_moments(blocks[0])
        blocks = [tabbed(block, whole_moments) for block in blocks]
        dialect = dialect._replace(separator="\t")
    table = read_cells(blocks, dialect, request)
    if separator and len(table.attributes) > 1:
        receipt.add(f"Values are separated by {separator}")
    return table


def read_cells(blocks: list[bytes], dialect: Dialect, request: Request) -> Table:
    records = Records(blocks, dialect, request.progress, request.start_only)
    return _Reader(records, find_table(records, request.receipt, request.like), request).table()


class _Reader:
    """Plain numbers are read as numbers at once. Only the other columns go through text."""

    def __init__(self, records: Records, headings: list[str], request: Request) -> None:
        self.records, self.headings, self.request, self.receipt = records, headings, request, request.receipt
        self.rows, width = int(records.kept.sum()), len(headings)
        limits.check_shape(self.rows, width)
        self.names = distinct_names(
            headings if are_tidy(headings) else [*map(label_of, headings)], self.receipt
        )
        self.choices = request.choices(self.names)
        if self.receipt.options.uneven_rows == "lists":
            self.choices = dict.fromkeys(range(width), "nominal") | self.choices
        self.blocks, self.openings = records.kept_blocks(width)
        self.is_large = sum(len(block.text) for block in self.blocks) > bulk.BULK_BYTES
        first = np.flatnonzero(records.kept)[: min(_SAMPLE_ROWS, max(_SAMPLE_CELLS // width, 4))]
        rows = (map(str.strip, records.cells(record, width)) for record in first)
        self.sample: list[tuple[str, ...]] = list(itertools.zip_longest(*rows, [""] * width, fillvalue=""))[
            :width
        ]
        self.habits = find_habits(self.sample, records.dialect.separator, self.request)
        options = self.receipt.options
        self.missing = (BLANKS | MISSING_NUMBERS | set(options.missing)) - set(options.not_missing)
        self.values = np.empty((width, self.rows))
        self.parts: list[dict[int, Coded]] = [{} for _ in self.blocks]
        """For each block, its columns of text."""
        self.missing_words: list[dict[int, str]] = [{} for _ in self.blocks]
        """For each block, the first in each column of numbers."""

    def table(self) -> Table:
        parsing, parsing_again, typing = self.request.progress.split([6, 1, 2])
        numbers, left_out = self._plain_columns(), np.zeros(len(self.names), bool)
        left_out[[place for place, choice in self.choices.items() if choice == "leave_out"]] = True
        failed = self._parse(numbers & ~left_out, ~numbers & ~left_out, parsing)
        if failed.any():
            self._parse(np.zeros_like(failed), failed, parsing_again)
        table = Table(
            [Attribute(name) for name in self.names],
            self.values,
            cells=self._cells() if self.request.like else None,
        )
        places = [place for place in np.flatnonzero(~left_out).tolist() if not self._is_void(place)]
        is_read, words = (numbers & ~failed).tolist(), dict(ChainMap(*self.missing_words))
        is_doubtful = self.records.dialect.separator == ";" and not self.habits.decimal_is_shown
        for done, place in enumerate(places):
            if not is_read[place]:
                typing.report(done / len(places))
                table.attributes[place], self.values[place] = self._typed(place)
            elif is_doubtful or place in words:
                self._note_numbers(place, words.get(place, ""), is_doubtful)
        if len(places) > 1 and self._is_weight(table, places[0]):
            table.weights = self.values[places.pop(0)].copy()
        while len(places) > 1 and self._is_counter(table, places[0]):
            text = "Left out the first column, which has no name and numbers the rows"
            self.receipt.add(text, Fix("Keep it", "numeric", (self.names[places.pop(0)],)))
        if places and self._is_open(places[-1]) and table.attributes[places[-1]].kind == "numeric":
            last = places[-1]
            if found := as_class(self.names[last], self.values[last], self.sample[last], self.receipt):
                table.attributes[last], self.values[last] = found
        for place in places if any(self.headings) else ():
            if not self.headings[place].strip():
                self.receipt.add("named by position, for want of a heading", column=self.names[place])
        only_columns(table, places)
        return table

    def _plain_columns(self) -> Bools:
        """Those that may be numeric, and whose sample has numbers as programs write them and nothing else."""
        is_plain = (self.openings & ZERO_PADDED) == 0
        for place in np.flatnonzero(self.openings & (BARE | QUOTED) == QUOTED).tolist():
            is_plain[place] &= not self._is_quoted_on_purpose(place)
        for place in range(len(self.names)) if self.request.like else self.choices:
            trained = self.request.trained(self.names[place])
            is_plain[place] &= self.choices.get(place, trained.kind if trained else "numeric") == "numeric"
        number, missing = PLAIN[self.habits.decimal].pattern, self.missing
        are_numbers = re.compile(f"{number}(?:\0{number})*+", re.ASCII).fullmatch
        written = (itertools.filterfalse(missing.__contains__, texts) for texts in self.sample)
        return is_plain & [bool(are_numbers("\0".join(texts))) for texts in written]

    def _is_open(self, place: int) -> bool:
        """Whether neither the user nor the training data says what the column is."""
        return place not in self.choices and self.request.trained(self.names[place]) is None

    def _is_void(self, place: int) -> bool:
        return not (self.headings[place].strip() or self.openings[place]) and self._is_open(place)

    def _is_weight(self, table: Table, place: int) -> bool:
        is_named = self.headings[place] == WEIGHT_COLUMN and table.attributes[place].kind == "numeric"
        return is_named and bool(((self.values[place] >= 0) & (self.values[place] < np.inf)).all())

    def _is_counter(self, table: Table, place: int) -> bool:
        is_unnamed = any(self.headings) and _COUNTER_HEADING.fullmatch(self.headings[place].strip())
        if not (is_unnamed and self._is_open(place) and table.attributes[place].kind == "numeric"):
            return False
        is_quoted = self.openings[place] & (BARE | QUOTED) == QUOTED
        if is_quoted and not self._has_bare_heading and (self.openings & BARE).any():
            return True  # R's row names, among which a row drawn twice is "7.1"
        column = self.values[place]
        if not (column == np.abs(np.rint(column))).all():
            return False
        # Frames that pandas has joined each count from 0, which gives the class away if each holds one.
        restarts = ((np.diff(column) == 1) | (column[1:] == 0)).all() and (column > _SHORTEST_COUNT).any()
        return bool(restarts or np.diff(np.sort(column)).all())

    def _is_quoted_on_purpose(self, place: int) -> bool:
        """Whether its numbers are labels, being in needless quotes in a file that otherwise has none."""
        if self.openings[place] & (BARE | QUOTED) != QUOTED or not self._quotes_only_at_need:
            return False
        written = [text for text in self.sample[place] if text not in self.missing]
        return bool(written) and all(map(PLAIN["."].fullmatch, written)) and self._is_open(place)

    @functools.cached_property
    def _quotes_only_at_need(self) -> bool:
        return any(self.headings) and self._has_bare_heading and bool((self.openings & BARE).any())

    @functools.cached_property
    def _has_bare_heading(self) -> bool:
        header = scan(self.records.text(self.receipt.guesses["skip_rows"]), self.records.dialect)
        return bool((header.survey(self.records.dialect).openings & BARE).any())

    @functools.cached_property
    def _is_na_bare(self) -> bool:
        """Whether the file puts its words in quotes, as R does, but never NA."""
        if not any(self.headings) or self._has_bare_heading:
            return False
        return not any(b'"NA"' in block.text for block in self.blocks)

    def _parse(self, numbers: Bools, texts: Bools, progress: Progress) -> Bools:
        """Fill in these columns of `values`, and tell which of the numbers have to be read as text."""
        slots = list(itertools.pairwise(itertools.accumulate((b.rows for b in self.blocks), initial=0)))
        number_places, text_places = (np.flatnonzero(mask).astype(np.int32) for mask in (numbers, texts))
        failed, parts, dialect = (
            np.zeros_like(numbers),
            progress.split(len(self.blocks)),
            self.records.dialect,
        )

        def parse(index: int) -> None:
            parts[index].check()
            block = self.blocks[index]
            failed[self._parse_numbers(index, number_places, slice(*slots[index]))] = True
            found = (bulk.read_texts if self.is_large else bulk.all_texts)(block, text_places)
            cells = found.unquoted(dialect)
            for (place, span), codes in zip(found.spans(), found.codes, strict=True):
                codes -= span.start
                self.parts[index][place] = cells[span], codes
            parts[index].report(1)

        parallel_map(parse, range(len(self.blocks)))
        return failed

    def _parse_numbers(self, index: int, places: Ints, rows: slice) -> Ints:
        """Gives the columns in which the block has something else."""
        block, dialect, decimal = self.blocks[index], self.records.dialect, self.habits.decimal
        if self.is_large:
            rest = bulk.read_numbers(block, places, dialect, decimal, "", _EXACT, self.values, rows.start)
        else:
            rest = bulk.all_texts(block, places)
        texts, owners = [text.strip() for text in rest.unquoted(dialect)], rest.owners()
        meanings = np.array([plain_number(text, decimal) for text in texts])
        is_other = ~(np.abs(meanings) < _EXACT)
        for position in np.flatnonzero(is_other).tolist():
            if (text := texts[position]) in self.missing or not text:
                meanings[position], is_other[position] = math.nan, False
                if text in MISSING_NUMBERS:
                    self.missing_words[index].setdefault(int(owners[position]), text)
        rest.fill(self.values[:, rows], meanings)
        if given := [plain_number(text, decimal) for text in self.missing & {*self.receipt.options.missing}]:
            found = self.values[places, rows]
            self.values[places, rows] = np.where(np.isin(found, given), math.nan, found)
        return owners[is_other]

    def _typed(self, place: int) -> Column:
        name = self.names[place]
        texts, codes = joined([parts.pop(place) for parts in self.parts])
        na_is_missing = bool(self.openings[place] & QUOTED) and "NA" in texts and self._is_na_bare
        habits = dataclasses.replace(self.habits, na_is_missing=na_is_missing)
        column = TextColumn(name, texts, codes, self.request, habits)
        if self._is_quoted_on_purpose(place):
            self.receipt.add(
                "numbers in quotes, read as labels", Fix("Read as numbers", "numeric"), column=name
            )
            return column.as_labels()
        try:
            return column.typed(chosen_kind(self.choices.get(place)), self.request.trained(name))
        except StrayValue as stray:
            stray.line = self.records.line(int(np.flatnonzero(self.records.kept)[stray.row]))
            raise

    def _note_numbers(self, place: int, word: str, is_doubtful: bool) -> None:
        name, sample = self.names[place], self.sample[place]
        if word:
            note_missing_word(self.receipt, name, word)
        marked = [text for text in sample if self.habits.decimal in text and text not in self.missing]
        if marked and is_doubtful:
            note_ambiguous_number(self.receipt, name, marked[0], self.habits.decimal)

    def _cells(self) -> Cells:
        places = [place for place in range(len(self.names)) if not self._is_void(place)]
        names = [self.headings[place] if any(self.headings) else self.names[place] for place in places]
        texts, dialect, padding = (
            [block.text for block in self.blocks],
            self.records.dialect,
            [""] * len(self.names),
        )

        def blocks() -> Iterator[list[list[str]]]:
            for text in texts:
                rows = (row + padding[len(row) :] for row in dialect.split(text.decode()))
                yield [[row[place] for place in places] for row in rows]

        return Cells(names, blocks)
