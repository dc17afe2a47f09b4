"""Reading delimited text, such as CSV. Sheets and pasted cells are read in this way too.

The steps, each with its module:

1. `dialect` finds the separator and the quotes.
2. `records` and `quotes` find the rows. `table_bounds` decides which are headings, data, or neither.
3. The first rows show which columns hold plain numbers. `columns` reads those as numbers, the rest as text.
4. `inference.column_types` decides the type of each column of text.
5. `_Reader.table` decides which columns to keep.
"""

import dataclasses
import functools
import itertools
import re
from collections.abc import Iterator

import numpy as np

from explorer.data.parsing.numerals import PLAIN
from explorer.data.schema import Attribute
from explorer.formats import limits
from explorer.formats.delimited.columns import ColumnReader
from explorer.formats.delimited.dialect import (
    find_dialect,
    has_unquoted_timestamps,
    has_wrapped_rows,
    spaces_to_tabs,
    unwrap_rows,
)
from explorer.formats.delimited.export_headings import Headings
from explorer.formats.delimited.quotes import find_records
from explorer.formats.delimited.records import Records
from explorer.formats.delimited.scanner import QUOTED, UNQUOTED, ZERO_PADDED, Dialect, scan
from explorer.formats.delimited.table_bounds import find_table
from explorer.formats.inference.cells import BLANKS, MISSING_NUMBERS, WEIGHT_COLUMN, read_label
from explorer.formats.inference.class_choice import are_amounts
from explorer.formats.inference.column_types import (
    Column,
    StrayValue,
    TextColumn,
    note_ambiguous_number,
    note_missing_word,
)
from explorer.formats.inference.conventions import find_conventions
from explorer.formats.inference.positions import trained_names
from explorer.formats.receipt import Fix
from explorer.formats.table import Cells, Request, Table, chosen_kind, distinct_names, keep_columns

_SAMPLE_ROWS = 200
_SAMPLE_CELLS = 20_000
_MIN_COUNTER_TOP = 4
"""Row numbers that start again from 0 must reach this, or they could be data."""
_SEPARATOR_NAMES = {";": "semicolons", "\t": "tabs", "|": "vertical bars", " ": "spaces"}
_UNUSED = {
    "string": "read as strings, which learners ignore, as the file says",
    "leave_out": "left out, as the file says",
}
_COUNTER_HEADING = re.compile(r"(Unnamed: 0(\.\d)?)?")


def read_delimited(blocks: list[bytes], request: Request) -> Table:
    """Read text whose dialect is not yet known."""
    receipt = request.receipt
    if receipt.options.quote == "auto" and has_wrapped_rows(blocks[0]):
        receipt.add("Each row was in quotes as a whole, and is split", Fix("Keep one column", "quote", '"'))
        blocks = [unwrap_rows(block) for block in blocks]
    dialect = find_dialect(blocks[0], receipt.options)
    if receipt.options.separator == "auto" and _is_column_of_text(blocks[0], request):
        dialect = dialect._replace(separator="\t")
    receipt.guesses |= {"separator": dialect.separator, "quote": dialect.quote or "none"}
    receipt.guesses |= {"uneven_rows": "refuse", "skip_rows": None}
    if dialect.quote == "'" and receipt.options.quote == "auto":
        receipt.add("Values are enclosed in single quotes", Fix("Keep the quotes", "quote", '"'))
    separator = _SEPARATOR_NAMES.get(dialect.separator) if receipt.options.separator == "auto" else None
    if dialect.separator == " ":
        keep_timestamps = has_unquoted_timestamps(blocks[0])
        blocks = [spaces_to_tabs(block, keep_timestamps) for block in blocks]
        dialect = dialect._replace(separator="\t")
    table = _read_records(find_records(blocks, dialect, request), request)
    if separator and len(table.attributes) > 1:
        receipt.add(f"Values are separated by {separator}")
    return table


def _is_column_of_text(block: bytes, request: Request) -> bool:
    """Whether the only heading names a text of the training data. Its spaces and commas separate nothing."""
    if request.like is None:
        return False
    column = request.like.find(block.partition(b"\n")[0].decode().strip('"'))
    return column is not None and request.like.attributes[column].kind == "string"


def read_cells(blocks: list[bytes], dialect: Dialect, request: Request, decimal: str = "") -> Table:
    """Read text in a known dialect, and with this `decimal` mark if that is known too."""
    return _read_records(Records(blocks, dialect, request.progress, request.start_only), request, decimal)


def _read_records(records: Records, request: Request, decimal: str = "") -> Table:
    return _Reader(records, find_table(records, request.receipt, request.like), request, decimal).table()


class _Reader:
    """Makes a table of the records that are rows of data. A `place` is a column's index in the file."""

    def __init__(self, records: Records, headings: Headings, request: Request, decimal: str) -> None:
        self.records, self.request, self.receipt = records, request, request.receipt
        self.headings, self.declared = headings.names, headings
        width = len(self.headings)
        limits.check_shape(int(records.kept.sum()), width)
        self.blocks = records.kept_blocks(width)
        self.flags = np.zeros(width, np.uint8)
        for block in self.blocks:
            self.flags[: len(block.flags)] |= block.flags[:width]
        first = np.flatnonzero(records.kept)[: min(_SAMPLE_ROWS, max(_SAMPLE_CELLS // width, 4))]
        rows = (map(str.strip, records.cells(record, width)) for record in first)
        columns = itertools.zip_longest(*rows, [""] * width, fillvalue="")
        self.sample: list[tuple[str, ...]] = list(columns)[:width]
        self.names, self.choices = self._names_and_choices()
        self.conventions = find_conventions(self.sample, records.dialect.separator, self.request)
        if decimal:
            self.conventions = dataclasses.replace(self.conventions, decimal=decimal, decimal_is_known=True)
            self.receipt.guesses["decimal"] = decimal
        options = self.receipt.options
        self.missing = (BLANKS | MISSING_NUMBERS | set(options.missing)) - set(options.not_missing)
        self.columns = ColumnReader(self.blocks, width, self.conventions.decimal, self.missing)
        self.values = self.columns.values

    def _names_and_choices(self) -> tuple[list[str], dict[int, str]]:
        """Each column's name, and the type or "leave_out" that the user or else the file gives it."""
        headings, options = self.headings, self.receipt.options
        own = distinct_names([*map(read_label, headings)], self.receipt)
        width = max((p + 1 for p, heading in enumerate(headings) if heading or self.flags[p]), default=0)
        names = trained_names(own, any(headings), self.sample, width, self.request)
        choices = self.request.choices(names)
        if names != own:  # the user names a column to leave out as it is called in this file
            choices = {place: choice for place, choice in choices.items() if choice != "leave_out"}
            choices |= {place: "leave_out" for place, name in enumerate(own) if name in options.leave_out}
        for place, kind in self.declared.kinds.items():
            if place in choices or self.request.trained(names[place]):
                continue
            choices[place] = kind
            if kind in _UNUSED:
                self.receipt.add(_UNUSED[kind], Fix("Use as labels", "nominal"), column=names[place])
        return names, choices

    def table(self) -> Table:
        """Read the columns, then apply the rules for the first and the last of them."""
        cells = self._cells() if self.request.like else None
        table = Table(list(map(Attribute, self.names)), self.values, cells=cells)
        places = self._read_columns(table)
        weight = self.declared.weight_place or 0
        if len(places) > 1 and weight in places and self._is_weight(table, weight):
            table.weights = self.values[places.pop(places.index(weight))].copy()
        if self.declared.class_place in places:
            table.class_name = self.names[self.declared.class_place]
        while len(places) > 1 and self._is_row_counter(table, places[0]):
            text = "Left out the first column, which has no name and numbers the rows"
            self.receipt.add(text, Fix("Keep it", "numeric", (self.names[places.pop(0)],)))
        while self._ends_with_stray(places):
            name, kind = self.names[places[-1]], table.attributes[places.pop()].kind
            self.receipt.add(
                "left out, as stray cells beside the table", Fix("Keep", kind), column=name, warning=True
            )
        table.class_is_open = True
        numbers = (p for p in places if table.attributes[p].kind == "numeric" and self._is_undecided(p))
        table.guessed_numbers = frozenset(self.names[p] for p in numbers if not are_amounts(self.sample[p]))
        for place in places if any(self.headings) else ():
            if not self.headings[place].strip():
                self.receipt.add("named by position, because the heading is empty", column=self.names[place])
        keep_columns(table, places)
        table.skipped = tuple(p for p in table.skipped if p < places[-1] or p in self.choices)
        return table

    def _read_columns(self, table: Table) -> list[int]:
        """Fill in the table's attributes and values, and return the places that were read."""
        parsing, typing = self.request.progress.split([7, 2])
        wanted = (place for place in range(len(self.names)) if self.choices.get(place) != "leave_out")
        places = [place for place in wanted if not self._is_empty(place)]
        numbers = [place for place in places if self._has_plain_numbers(place)]
        texts = self.columns.read(numbers, sorted(set(places).difference(numbers)), parsing)
        is_decimal_in_doubt = self.records.dialect.separator == ";" and not self.conventions.decimal_is_known
        for done, place in enumerate(places):
            typing.report(done / len(places))
            if place in texts:
                table.attributes[place], self.values[place] = self._text_column(place)
                continue
            if word := self.columns.first_missing_word(place):
                note_missing_word(self.receipt, self.names[place], word)
            if is_decimal_in_doubt:
                self._note_ambiguous_number(place)
        return places

    def _has_plain_numbers(self, place: int) -> bool:
        """Whether the column may be numeric, and its sample has only numbers as programs write them."""
        trained = self.request.trained(self.names[place])
        if self.choices.get(place, trained.kind if trained else "numeric") != "numeric":
            return False
        if self.flags[place] & ZERO_PADDED or self._is_quoted_on_purpose(place):
            return False
        written = self._written_sample(place)
        return bool(written) and all(map(PLAIN[self.conventions.decimal].fullmatch, written))

    def _written_sample(self, place: int) -> list[str]:
        return [text for text in self.sample[place] if text not in self.missing]

    def _is_undecided(self, place: int) -> bool:
        """Whether neither the user nor the training data says what the column is."""
        return place not in self.choices and self.request.trained(self.names[place]) is None

    def _is_empty(self, place: int) -> bool:
        """Whether the column has no heading and no values, and nobody asked for it."""
        return not (self.headings[place].strip() or self.flags[place]) and self._is_undecided(place)

    def _ends_with_stray(self, places: list[int]) -> bool:
        """Whether the last column, which would be the class, is a cell or a few beyond an empty column."""
        if len(places) < 2 or not (self._is_empty(places[-1] - 1) and self._is_undecided(places[-1])):
            return False
        count, rows = int((~np.isnan(self.values[places[-1]])).sum()), self.values.shape[1]
        return rows > 2 and count <= (0 if self.headings[places[-1]].strip() else max(1, rows // 20))

    def _is_weight(self, table: Table, place: int) -> bool:
        is_named = self.headings[place] == WEIGHT_COLUMN or place == self.declared.weight_place
        are_weights = is_named and ((self.values[place] >= 0) & (self.values[place] < np.inf)).all()
        return bool(are_weights) and table.attributes[place].kind == "numeric"

    def _is_row_counter(self, table: Table, place: int) -> bool:
        """Whether the column has no name and numbers the rows, as pandas and R write it."""
        is_unnamed = any(self.headings) and _COUNTER_HEADING.fullmatch(self.headings[place].strip())
        if not (is_unnamed and self._is_undecided(place) and table.attributes[place].kind == "numeric"):
            return False
        if self._is_all_quoted(place) and not self._has_unquoted_heading and (self.flags & UNQUOTED).any():
            return True  # R's row names, among which a row drawn twice is "7.1"
        column = self.values[place]
        if not (column == np.abs(np.rint(column))).all():
            return False
        # Frames that pandas has joined each count from 0, which gives the class away if each holds one.
        restarts = ((np.diff(column) == 1) | (column[1:] == 0)).all() and (column >= _MIN_COUNTER_TOP).any()
        return bool(restarts or np.diff(np.sort(column)).all())

    def _is_all_quoted(self, place: int) -> bool:
        return bool(self.flags[place] & (UNQUOTED | QUOTED) == QUOTED)

    def _is_quoted_on_purpose(self, place: int) -> bool:
        """Whether its numbers are labels, because they are in quotes and other values are not."""
        if not (self._is_all_quoted(place) and self._quotes_only_where_needed):
            return False
        written = self._written_sample(place)
        return bool(written) and all(map(PLAIN["."].fullmatch, written)) and self._is_undecided(place)

    @functools.cached_property
    def _quotes_only_where_needed(self) -> bool:
        return any(self.headings) and self._has_unquoted_heading and bool((self.flags & UNQUOTED).any())

    @functools.cached_property
    def _has_unquoted_heading(self) -> bool:
        header = scan(self.records.text(self.receipt.guesses["skip_rows"]), self.records.dialect)
        return bool((header.flags & UNQUOTED).any())

    @functools.cached_property
    def _never_quotes_na(self) -> bool:
        """Whether the file puts its words in quotes, as R does, but never NA."""
        if not any(self.headings) or self._has_unquoted_heading:
            return False
        return not any(b'"NA"' in block.text for block in self.blocks)

    def _text_column(self, place: int) -> Column:
        """The attribute and the values of a column that was read as text."""
        name = self.names[place]
        texts, codes = self.columns.pop_texts(place)
        na_is_missing = bool(self.flags[place] & QUOTED) and "NA" in texts and self._never_quotes_na
        conventions = dataclasses.replace(self.conventions, na_is_missing=na_is_missing)
        column = TextColumn(name, texts, codes, self.request, conventions)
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

    def _note_ambiguous_number(self, place: int) -> None:
        decimal = self.conventions.decimal
        if examples := [text for text in self._written_sample(place) if decimal in text]:
            note_ambiguous_number(self.receipt, self.names[place], examples[0], decimal)

    def _cells(self) -> Cells:
        """The file's own text, to be written out again beside the predictions."""
        places = [place for place in range(len(self.names)) if not self._is_empty(place)]
        names = [self.headings[place] if any(self.headings) else self.names[place] for place in places]
        texts, dialect = [block.text for block in self.blocks], self.records.dialect
        padding = [""] * len(self.names)

        def blocks() -> Iterator[list[list[str]]]:
            for text in texts:
                rows = (row + padding[len(row) :] for row in dialect.split(text.decode()))
                yield [[row[place] for place in places] for row in rows]

        return Cells(names, blocks)
