"""Delimited text: CSV and its kin. Sheets and pasted cells are read as this too."""

import dataclasses
import functools
import itertools
import re
from collections.abc import Iterator

import numpy as np

from explorer.core.arrays import Bools
from explorer.data.parsing.dates import ISO_PATTERN, is_date
from explorer.data.parsing.numerals import PLAIN
from explorer.data.schema import Attribute, Kind
from explorer.formats import limits
from explorer.formats.delimited.bulk_dates import shape_of
from explorer.formats.delimited.dialect import (
    find_dialect,
    has_whole_moments,
    has_wrapped_rows,
    tabbed,
    unwrapped,
)
from explorer.formats.delimited.filling import Filler
from explorer.formats.delimited.records import Records
from explorer.formats.delimited.scanner import BARE, QUOTED, ZERO_PADDED, Dialect, scan
from explorer.formats.delimited.table_bounds import find_table
from explorer.formats.inference.cells import BLANKS, MISSING_NUMBERS, WEIGHT_COLUMN, are_tidy, label_of
from explorer.formats.inference.column_types import (
    Column,
    StrayValue,
    TextColumn,
    as_class,
    note_ambiguous_number,
    note_missing_word,
)
from explorer.formats.inference.conventions import find_habits
from explorer.formats.inference.positions import trained_names
from explorer.formats.receipt import Fix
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
    """Plain numbers and timestamps are read at once. Only the other columns go through text."""

    def __init__(self, records: Records, headings: list[str], request: Request) -> None:
        self.records, self.headings, self.request, self.receipt = records, headings, request, request.receipt
        width = len(headings)
        limits.check_shape(int(records.kept.sum()), width)
        self.blocks, self.openings = records.kept_blocks(width)
        first = np.flatnonzero(records.kept)[: min(_SAMPLE_ROWS, max(_SAMPLE_CELLS // width, 4))]
        rows = (map(str.strip, records.cells(record, width)) for record in first)
        columns = itertools.zip_longest(*rows, [""] * width, fillvalue="")
        self.sample: list[tuple[str, ...]] = list(columns)[:width]
        self.names, self.choices = self._names_and_choices()
        self.habits = find_habits(self.sample, records.dialect.separator, self.request)
        options = self.receipt.options
        self.missing = (BLANKS | MISSING_NUMBERS | set(options.missing)) - set(options.not_missing)
        self.filler = Filler(self.blocks, records.dialect, width, self.habits.decimal, self.missing)
        self.values = self.filler.values

    def _names_and_choices(self) -> tuple[list[str], dict[int, str]]:
        headings, options = self.headings, self.receipt.options
        own = distinct_names(headings if are_tidy(headings) else [*map(label_of, headings)], self.receipt)
        width = max((p + 1 for p, heading in enumerate(headings) if heading or self.openings[p]), default=0)
        names = trained_names(own, any(headings), self.sample, width, self.request)
        choices = self.request.choices(names)
        if names != own:  # a column to leave out is called by its place in this file
            choices = {place: choice for place, choice in choices.items() if choice != "leave_out"}
            choices |= {place: "leave_out" for place, name in enumerate(own) if name in options.leave_out}
        if options.uneven_rows == "lists":
            choices = dict.fromkeys(range(len(own)), "nominal") | choices
        return names, choices

    def table(self) -> Table:
        cells = self._cells() if self.request.like else None
        table = Table(list(map(Attribute, self.names)), self.values, cells=cells)
        places = self._read_columns(table)
        if len(places) > 1 and self._is_weight(table, places[0]):
            table.weights = self.values[places.pop(0)].copy()
        while len(places) > 1 and self._is_counter(table, places[0]):
            text = "Left out the first column, which has no name and numbers the rows"
            self.receipt.add(text, Fix("Keep it", "numeric", (self.names[places.pop(0)],)))
        while self._ends_with_stray(places):
            name, kind = self.names[places[-1]], table.attributes[places.pop()].kind
            self.receipt.add(
                "left out, as stray cells beside the table", Fix("Keep", kind), column=name, warning=True
            )
        if places and self._is_open(places[-1]) and table.attributes[places[-1]].kind == "numeric":
            last = places[-1]
            if found := as_class(self.names[last], self.values[last], self.sample[last], self.receipt):
                table.attributes[last], self.values[last] = found
        for place in places if any(self.headings) else ():
            if not self.headings[place].strip():
                self.receipt.add("named by position, for want of a heading", column=self.names[place])
        only_columns(table, places)
        table.skipped = tuple(p for p in table.skipped if p < places[-1] or p in self.choices)
        return table

    def _read_columns(self, table: Table) -> list[int]:
        """Gives those that were read."""
        parsing, parsing_again, typing = self.request.progress.split([6, 1, 2])
        is_wanted, filler = np.ones(len(self.names), bool), self.filler
        is_wanted[[place for place, choice in self.choices.items() if choice == "leave_out"]] = False
        numbers = self._plain_columns()
        texts = is_wanted & ~numbers
        moments = {
            place: shape for place in np.flatnonzero(texts).tolist() if (shape := self._moment_shape(place))
        }
        texts[list(moments)] = False
        filler.read(numbers, moments, texts, parsing)
        if filler.failed.any():
            filler.read(np.zeros_like(numbers), {}, filler.failed, parsing_again)
        for place in moments:
            table.attributes[place] = Attribute(self.names[place], "date", date_format=ISO_PATTERN)
        places = [place for place in np.flatnonzero(is_wanted).tolist() if not self._is_void(place)]
        is_text, words = (texts | filler.failed).tolist(), filler.missing_words()
        is_doubtful = self.records.dialect.separator == ";" and not self.habits.decimal_is_shown
        for done, place in enumerate(places):
            if is_text[place]:
                typing.report(done / len(places))
                table.attributes[place], self.values[place] = self._typed(place)
                continue
            if place in words:
                note_missing_word(self.receipt, self.names[place], words[place])
            if is_doubtful and numbers[place]:
                self._note_doubtful_mark(place)
        return places

    def _may_be(self, kind: Kind, place: int) -> bool:
        trained = self.request.trained(self.names[place])
        return self.choices.get(place, trained.kind if trained else kind) == kind

    def _moment_shape(self, place: int) -> str:
        """Empty unless the file is large, and the column starts with timestamps that a kernel can read."""
        written = (text for text in self.sample[place] if text not in self.missing)
        shape = shape_of(first := next(written, ""))
        if not (shape and self.filler.is_large and self._may_be("date", place) and is_date(first)):
            return ""
        return shape if all(map(shape_of, written)) and not any(map(shape_of, self.missing)) else ""

    def _plain_columns(self) -> Bools:
        """Those that may be numeric, and whose sample has numbers as programs write them and nothing else."""
        is_plain = (self.openings & ZERO_PADDED) == 0
        for place in np.flatnonzero(self.openings & (BARE | QUOTED) == QUOTED).tolist():
            is_plain[place] &= not self._is_quoted_on_purpose(place)
        for place in range(len(self.names)) if self.request.like else self.choices:
            is_plain[place] &= self._may_be("numeric", place)
        number, missing = PLAIN[self.habits.decimal].pattern, self.missing
        are_numbers = re.compile(f"{number}(?:\0{number})*+", re.ASCII).fullmatch
        written = (itertools.filterfalse(missing.__contains__, texts) for texts in self.sample)
        return is_plain & [bool(are_numbers("\0".join(texts))) for texts in written]

    def _is_open(self, place: int) -> bool:
        """Whether neither the user nor the training data says what the column is."""
        return place not in self.choices and self.request.trained(self.names[place]) is None

    def _is_void(self, place: int) -> bool:
        return not (self.headings[place].strip() or self.openings[place]) and self._is_open(place)

    def _ends_with_stray(self, places: list[int]) -> bool:
        """Whether the last column, which would be the class, is a cell or a few beyond an empty column."""
        if len(places) < 2 or not (self._is_void(places[-1] - 1) and self._is_open(places[-1])):
            return False
        count, rows = int((~np.isnan(self.values[places[-1]])).sum()), self.values.shape[1]
        return rows > 2 and count <= (0 if self.headings[places[-1]].strip() else max(1, rows // 20))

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

    def _typed(self, place: int) -> Column:
        name = self.names[place]
        texts, codes = self.filler.texts(place)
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

    def _note_doubtful_mark(self, place: int) -> None:
        decimal = self.habits.decimal
        if marked := [text for text in self.sample[place] if decimal in text and text not in self.missing]:
            note_ambiguous_number(self.receipt, self.names[place], marked[0], decimal)

    def _cells(self) -> Cells:
        places = [place for place in range(len(self.names)) if not self._is_void(place)]
        names = [self.headings[place] if any(self.headings) else self.names[place] for place in places]
        texts, dialect = [block.text for block in self.blocks], self.records.dialect
        padding = [""] * len(self.names)

        def blocks() -> Iterator[list[list[str]]]:
            for text in texts:
                rows = (row + padding[len(row) :] for row in dialect.split(text.decode()))
                yield [[row[place] for place in places] for row in rows]

        return Cells(names, blocks)
