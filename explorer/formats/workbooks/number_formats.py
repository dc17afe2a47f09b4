"""A workbook stores 40 % as 0.4, and saves it in CSV as 40%. We read both as they are shown."""

import datetime
import re
import zipfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal
from typing import Any, Literal, NamedTuple
from xml.etree import ElementTree

from explorer.data.schema import DAY

DisplayStyle = Literal["number", "percentage", "boolean"]
CellStyles = Iterator[tuple[int, DisplayStyle]]
"""The column, from 0, and the display style of each number in a sheet's first rows."""

_EARLIEST_DAY = -693_593
"""The first day of the year 1."""
_ROWS_SEEN = 200
_MAX_WORDS = 20
"""A column that starts with more words than this is not one of numbers."""
BUILT_IN_FORMATS = {9: "0%", 10: "0.00%"}
"""Excel's files give these by number alone."""
_LITERAL = re.compile(r'"[^"]*"|[\\_*].')
"""Parts of a number format in which a percent sign is only decoration."""


class EarlyDates(NamedTuple):
    """A date before 1900 is a negative count of days, of which calamine gives only the time of day."""

    days: Mapping[tuple[int, int], float]
    """The negative numbers of a sheet, by row and column."""
    counts_from_1904: bool

    def restored(self, row: int, column: int, time: datetime.time) -> Any:
        days = self.days.get((row, column), 0)
        if not _EARLIEST_DAY <= days < 0:
            return time
        elapsed = datetime.timedelta(milliseconds=round(days * DAY))
        epoch = datetime.datetime(1904, 1, 1) if self.counts_from_1904 else datetime.datetime(1899, 12, 30)
        return elapsed if days > -1 else epoch + elapsed


def display_style(number_format: str) -> DisplayStyle:
    return "percentage" if "%" in _LITERAL.sub("", number_format) else "number"


def related_part(archive: zipfile.ZipFile, workbook: str, relation: str) -> str:
    """The path in the archive of the sheet that the workbook refers to by this relation ID."""
    relations = ElementTree.fromstring(archive.read(workbook.replace("xl/", "xl/_rels/") + ".rels"))
    target = {found.get("Id"): found.attrib["Target"] for found in relations}[relation]
    return target[1:] if target.startswith("/") else f"xl/{target}"


def rows_to_inspect(rows: Iterable[list[Any]], width: int) -> int:
    """How many rows' formats to read: 200, or up to the first number of a column that starts later."""
    words, count = dict.fromkeys(range(width), 0), _ROWS_SEEN
    for number, row in enumerate(rows, 1):
        for place in [place for place in words if row[place] != ""]:
            words[place] += 1
            if type(row[place]) in (int, float):
                count = max(count, number)
                del words[place]
            elif words[place] > _MAX_WORDS:
                del words[place]
        if not words:
            break
    return count


def column_styles(styles: Iterable[tuple[int, DisplayStyle]]) -> dict[int, DisplayStyle]:
    """The style of each column in which most numbers are shown as percentages or booleans."""
    votes: dict[int, Counter[DisplayStyle]] = defaultdict(Counter)
    for column, style in styles:
        votes[column][style] += 1
    return {
        column: style
        for column, counts in votes.items()
        for style, count in counts.items()
        if style != "number" and 2 * count > counts.total()
    }


def as_shown(row: list[Any], styles: Mapping[int, DisplayStyle]) -> list[Any]:
    """The row with its numbers as the sheet shows them."""
    for place, style in styles.items():
        if type(cell := row[place]) in (int, float):
            # In decimal, because 0.07 * 100 is not 7.
            row[place] = bool(cell) if style == "boolean" else float(Decimal(repr(cell)).scaleb(2))
    return row
