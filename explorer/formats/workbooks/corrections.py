"""Correcting the rows that calamine gives, where they differ from what the sheet shows."""

import datetime
import functools
import itertools
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from explorer.formats.receipt import Receipt
from explorer.formats.table import Table
from explorer.formats.workbooks import ods
from explorer.formats.workbooks.number_formats import CellStyles, EarlyDates, as_shown, column_styles

Rows = Iterator[list[Any]]


def emptied(rows: Rows, sheet: Any, cells: list[tuple[int, int]]) -> Rows:
    """The rows without the values of these cells."""
    places = defaultdict(list)
    for number, column in cells:
        if 0 <= column - sheet.start[1] < sheet.width:
            places[number].append(column - sheet.start[1])
    for number, row in enumerate(rows):
        for place in places.get(number, ()):
            row[place] = ""
        yield row


def note_uncalculated(places: set[int], table: Table, receipt: Receipt) -> None:
    read = (place for place in itertools.count() if place not in table.skipped)
    names = dict(zip(read, (attribute.name for attribute in table.attributes), strict=False))
    text = "formulas that were never calculated are missing. Open the workbook in a spreadsheet, and save it"
    for place in sorted(places):
        if place in names or place not in table.skipped:
            receipt.add(text, column=names.get(place, ""), warning=True)


def with_early_dates(rows: Rows, sheet: Any, find_dates: Callable[[], EarlyDates]) -> Rows:
    """Restore dates before 1900. They arrive as times of day, so we look for them only if there are such."""
    dates = functools.cache(find_dates)
    for number, row in enumerate(rows):
        if datetime.time in map(type, row):
            for place, cell in enumerate(row):
                if isinstance(cell, datetime.time):
                    row[place] = dates().restored(number, sheet.start[1] + place, cell)
        yield row


def unmerged(rows: Rows, sheet: Any, merges: Iterable[ods.Range], receipt: Receipt) -> Rows:
    """Copy a cell that is merged down a column into each of its rows. It is stored only in the first."""
    starting = defaultdict(list)
    for (top, left), (bottom, right) in merges:
        if left == right and 0 <= left - sheet.start[1] < sheet.width:
            starting[top].append((left - sheet.start[1], bottom))
    if starting:
        receipt.add("A cell that is merged down a column is read in each of its rows")
    spans: list[tuple[int, int, Any]] = []
    for number, row in enumerate(rows):
        spans = spans and [(place, bottom, cell) for place, bottom, cell in spans if bottom >= number]
        if spans and any(cell != "" for cell in row):  # or it is the lower half of a tall row
            for place, _, cell in spans:
                row[place] = cell
        if number in starting:
            spans += [(place, bottom, row[place]) for place, bottom in starting[number]]
        yield row


def with_styles(rows: Rows, sheet: Any, cells: CellStyles, receipt: Receipt) -> Rows:
    """Scale percentages, and restore booleans, in the columns that are formatted so."""
    try:
        by_column = column_styles(cells)
    except Exception:  # these readers are stricter than calamine, which has read the values
        receipt.add("The formats of the cells cannot be read, so any 40 % is read as 0.4", warning=True)
        return rows
    left = sheet.start[1]
    styles = {column - left: style for column, style in by_column.items() if 0 <= column - left < sheet.width}
    if "percentage" in styles.values():
        receipt.add("Percentages are read as they are shown", example="40 % is 40")
    return (as_shown(row, styles) for row in rows)
