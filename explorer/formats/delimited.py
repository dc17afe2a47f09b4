"""Delimited text: CSV and its kin. Sheets and pasted cells are read as this too."""

import dataclasses
import functools
import itertools
import re
from collections.abc import Iterator

import numpy as np

from explorer.core.arrays import Bools
from explorer.core.progress import Progress
from explorer.core.threads import parallel_map
from explorer.data.inference.numerals import PLAIN
from explorer.data.schema import Attribute
from explorer.formats import limits
from explorer.formats.bulk import Dialect, Plan, Vocabulary, parse_block
from explorer.formats.cells import BLANKS, MISSING_NUMBERS, WEIGHT_COLUMN, label_of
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
from explorer.formats.records import BARE, QUOTED, WORD, ZERO_PADDED, Records, scan
from explorer.formats.table import Cells, Request, Table, chosen_kind, distinct_names, only_columns

_SAMPLE_ROWS = 200
_SAMPLE_CELLS = 20_000
_SHORTEST_COUNT = 3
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
        self.names = distinct_names([label_of(heading) for heading in headings], self.receipt)
        self.choices = request.choices(self.names)
        if self.receipt.options.uneven_rows == "lists":
            self.choices = dict.fromkeys(range(width), "nominal") | self.choices
        self.blocks = records.kept_blocks()
        self.openings = np.zeros(width, np.uint8)
        for block in self.blocks:
            self.openings[: len(block.openings)] |= block.openings[:width]
        first = np.flatnonzero(records.kept)[: min(_SAMPLE_ROWS, max(_SAMPLE_CELLS // width, 4))]
        columns = itertools.zip_longest(*map(records.cells, first), [""] * width, fillvalue="")
        self.sample = [list(dict.fromkeys(map(str.strip, column))) for column in columns][:width]
        self.habits = find_habits(self.sample, records.dialect.separator, self.request)
        options = self.receipt.options
        self.missing = (BLANKS | MISSING_NUMBERS | set(options.missing)) - set(options.not_missing)
        self.values = np.empty((width, self.rows))
        self.vocabulary = Vocabulary()

    def table(self) -> Table:
        parsing, parsing_again, typing = self.request.progress.split([6, 1, 2])
        numbers = np.array([self._is_plain(place) for place in range(len(self.names))])
        left_out = np.array([self.choices.get(place) == "leave_out" for place in range(len(self.names))])
        failed = self._parse(numbers & ~left_out, ~numbers & ~left_out, parsing)
        if failed.any():
            self._parse(np.zeros_like(failed), failed, parsing_again)
        table = Table([Attribute(name) for name in self.names], self.values, cells=self._cells())
        places = [place for place in np.flatnonzero(~left_out).tolist() if not self._is_void(place)]
        for done, place in enumerate(places):
            typing.report(done / len(places))
            if numbers[place] and not failed[place]:
                self._note_numbers(place)
            else:
                table.attributes[place], self.values[place] = self._typed(place)
        if len(places) > 1 and self._is_weight(table, places[0]):
            table.weights = self.values[places.pop(0)].copy()
        while len(places) > 1 and self._is_counter(table, places[0]):
            text = "Left out the first column, which has no name and numbers the rows"
            self.receipt.add(text, Fix("Keep it", "numeric", (self.names[places.pop(0)],)))
        if places and self._is_open(places[-1]) and table.attributes[places[-1]].kind == "numeric":
            last = places[-1]
            if found := as_class(self.names[last], self.values[last], self.sample[last], self.receipt):
                table.attributes[last], self.values[last] = found
        for place in places:
            if any(self.headings) and not self.headings[place].strip():
                self.receipt.add("named by position, for want of a heading", column=self.names[place])
        only_columns(table, places)
        return table

    def _is_plain(self, place: int) -> bool:
        trained = self.request.trained(self.names[place])
        if self.choices.get(place, trained.kind if trained else "numeric") != "numeric":
            return False
        written = [text for text in self.sample[place] if text not in self.missing]
        if self.openings[place] & ZERO_PADDED or self._is_quoted_on_purpose(place):
            return False
        return bool(written) and all(map(PLAIN[self.habits.decimal].fullmatch, written))

    def _is_open(self, place: int) -> bool:
        """Whether neither the user nor the training data says what the column is."""
        return place not in self.choices and self.request.trained(self.names[place]) is None

    def _is_void(self, place: int) -> bool:
        return not (self.openings[place] or self.headings[place].strip()) and self._is_open(place)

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
        return bool((header.openings & BARE).any())

    @functools.cached_property
    def _is_na_bare(self) -> bool:
        """Whether the file puts its words in quotes, as R does, but never NA."""
        if not any(self.headings) or self._has_bare_heading:
            return False
        return not any(b'"NA"' in block.text for block in self.blocks)

    def _parse(self, numbers: Bools, texts: Bools, progress: Progress) -> Bools:
        """Fill in these columns of `values`, and tell which of the numbers have to be read as text."""
        starts = np.cumsum([0] + [len(block.widths) for block in self.blocks])
        width, wanted, failed = len(numbers), np.flatnonzero(numbers | texts), np.zeros_like(numbers)
        parts = progress.split(len(self.blocks))
        seen = self.missing & BLANKS.union(self.receipt.options.missing, *self.sample)

        def parse(index: int) -> None:
            parts[index].check()
            block = self.blocks[index]
            trailing = np.zeros(max(block.widths.max() - width, 0), bool)
            chosen = np.append(numbers, trailing), np.append(texts, trailing)
            # pandas prepares every spelling anew for each column, so it gets only those it needs.
            missing = (
                self.missing
                if (block.openings[:width] & WORD)[numbers[: len(block.openings)]].any()
                else seen
            )
            parsed = parse_block(
                block.text, Plan(self.records.dialect, *chosen, missing, self.habits.decimal)
            )
            values = parsed.values[:width]
            # Beyond 2⁵³ a float loses digits, which matters if the number is a code.
            is_huge = np.fmax.reduce(np.abs(values), axis=1) >= 2**53
            failed[parsed.failed[:width] | (numbers & is_huge)] = True
            values[texts] = self.vocabulary.positions(parsed.texts)[values[texts].astype(np.intp)]
            self.values[wanted, starts[index] : starts[index + 1]] = (
                values if len(wanted) == width else values[wanted]
            )
            parts[index].report(1)

        if len(wanted):
            parallel_map(parse, range(len(self.blocks)))
        return failed

    def _typed(self, place: int) -> Column:
        name = self.names[place]
        texts, codes = self.vocabulary.column(self.values[place])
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

    def _note_numbers(self, place: int) -> None:
        name, sample = self.names[place], self.sample[place]
        words = [text for text in sample if text in MISSING_NUMBERS]
        if words or self.openings[place] & WORD:
            note_missing_word(self.receipt, name, words[0] if words else "")
        marked = [text for text in sample if self.habits.decimal in text and text not in self.missing]
        if marked and self.records.dialect.separator == ";" and not self.habits.decimal_is_shown:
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
                rows = (row + padding[len(row) :] for row in dialect.split(text))
                yield [[row[place] for place in places] for row in rows]

        return Cells(names, blocks)
