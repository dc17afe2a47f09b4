"""What the first rows of a table show: where it starts, and whether with names."""

import itertools
import re
from collections import Counter

import numpy as np

from explorer.data.parsing.dates import is_date
from explorer.data.parsing.numerals import numeral
from explorer.formats.delimited.records import Records
from explorer.formats.inference.cells import is_marked, is_value, mostly

_HEAD_ROWS = 120
HEAD_COLUMNS = 100
"""So many rows and columns are enough to show how a table is laid out."""
_GLANCE = 25
_SURELY_SORTED = 8
"""So many numbers are not in ascending order by chance."""
REMARK = re.compile(r"#|```|\*|©|\(?\d+ (?:rows?|records?)\b|(?:source|notes?)\b.*:", re.IGNORECASE)


class Head:
    """The first written rows, and what the later of them show about the columns."""

    def __init__(self, records: Records, missing: frozenset[str]) -> None:
        self.missing = missing
        self.widths = records.widths
        written = np.flatnonzero(records.kept)
        self.width = _usual_width(records.widths[written[:1000]].tolist())
        count = max(min(_HEAD_ROWS, 100_000 // self.width), 8)
        self.written = {int(record): records.cells(record, HEAD_COLUMNS) for record in written[:count]}
        self.rows = {record: stripped(row) for record, row in self.written.items()}
        rows = list(self.rows.values())
        body = [row for record, row in self.rows.items() if records.widths[record] == self.width]
        body = body[max(len(body) // 3, 1) :] or rows[-1:]
        columns = [list(column) for column in itertools.zip_longest(*body, fillvalue="")]
        counts = [*map(filled_count, columns)]
        # One cell beside an empty column is a stray, and no column of the table.
        strays = sum(pair == (0, 1) for pair in itertools.pairwise(counts)) if len(body) > 2 else 0
        self.used = max(sum(map(bool, counts)) - strays, 1)
        self.typed = [place for place, column in enumerate(columns) if self._holds_values(column)]

    def _holds_values(self, column: list[str]) -> bool:
        return mostly([cell for cell in column if cell not in self.missing][:_GLANCE], is_value)

    def misfits(self, row: list[str]) -> int:
        """How many of its cells are words, in columns of numbers or dates."""
        cells = [row[place] for place in self.typed if place < len(row)]
        return sum(cell not in self.missing and not is_value(cell) for cell in cells)

    def is_full(self, record: int) -> bool:
        row = self.rows[record]
        filled = filled_count(row) + (not row[0])  # the corner of a table is often blank
        return self.widths[record] >= self.width - 1 and 3 * filled > 2 * self.used

    def is_data(self, record: int) -> bool:
        row = self.rows[record]
        has_value = any(place < len(row) and row[place] for place in self.typed)
        return self.widths[record] == self.width and has_value and not self.misfits(row)

    def could_be_names(self, record: int) -> bool:
        row = self.rows[record]
        if self.widths[record] != self.width and (REMARK.match(row[0]) or record + 1 not in self.rows):
            return False
        if self.is_data(record):
            return False
        return filled_count(row) > 1 or self.used == 1 or (not row[0] and self.used == 2)

    def name_count(self, record: int) -> tuple[bool, int, int, bool, bool]:
        row = self.rows[record]
        names = {cell for cell in row if cell and not is_value(cell)}
        count = min(len(names) + (not row[0] and all(row[1:])), self.used)
        is_above_data = not any(self.is_data(other) for other in self.rows if other < record)
        return self.is_full(record), count, -recurring(self, record), is_above_data, record + 1 in self.rows


def first_row(head: Head) -> int:
    top = min(head.rows)
    if head.used == 1 and not head.typed and _is_short_name(head, top):
        return top  # a short name above an empty row is no title, or the first value would be lost too
    above: list[int] = []
    for record in head.rows:
        if head.is_full(record) and head.is_data(record) and (record + 1 in head.rows or len(head.rows) < 3):
            break
        above.append(record)
        if not head.typed and head.is_full(record) and record + 1 in head.rows:
            break
    below = [record for record in head.rows if record not in above]
    candidates = [record for record in above if head.could_be_names(record)]
    if candidates:
        best = max(candidates, key=head.name_count)
        if head.is_full(best) or not below or not is_series(head.rows[below[0]], head):
            return best
    return next((record for record in above if head.is_data(record)), (below or above)[0])


def _is_short_name(head: Head, record: int) -> bool:
    text = " ".join(head.rows[record])
    is_above_gap = record + 1 not in head.rows and record + 2 in head.rows
    return is_above_gap and len(text.split()) <= 2 and not REMARK.match(text)


def holds_names(head: Head, first: int) -> bool:
    row = head.rows[first]
    if len(head.rows) == 1:
        return not any(map(is_value, row))
    if is_series(row, head):
        return True
    if head.widths[first] != head.width:
        return not any(map(is_value, row))
    if head.typed and any(row[place] not in head.missing for place in head.typed):
        return head.misfits(row) > 0
    return any(map(is_marked, row)) or not (mostly_recurs(head, first) or "?" in row)


def recurring(head: Head, record: int) -> int:
    """How many of the row's cells occur again below it, as labels do and names do not."""
    row = head.written[record]
    later = [other for number, other in head.written.items() if number > record]
    # The whole row again may be the names of a second file that was joined on, unless it comes soon or often.
    is_common = len(row) == 1 or later[:1] == [row] or 4 * later.count(row) > len(later) + 1
    columns = itertools.zip_longest(*(other for other in later if other != row or is_common))
    return sum(bool(cell) and cell in column for cell, column in zip(row, columns, strict=False))


def mostly_recurs(head: Head, record: int) -> bool:
    return 2 * recurring(head, record) > filled_count(head.rows[record])


def is_series(row: list[str], head: Head) -> bool:
    """Whether its values are headings, such as years, dates or 0, 1, 2, since no other row has the like."""
    has_words = any(cell and not is_value(cell) for cell in row)

    def could_be_headings(cells: list[str]) -> bool:
        values = [cells[place] for place in head.typed if place < len(cells) and cells[place]]
        if len(values) < 2 - has_words:
            return False
        if all(map(is_date, values)):
            return True
        numbers = [numeral(value).with_point for value in values]
        steps = {later - earlier for earlier, later in itertools.pairwise(numbers)}
        if not all(step > 0 for step in steps):
            return False
        are_years = all(1900 <= number <= 2100 for number in numbers)
        is_count = len(steps) == 1 and len(numbers) > 2 and numbers[0] == has_words == numbers[1] - 1
        return are_years or is_count or len(numbers) >= (5 if len(steps) == 1 else _SURELY_SORTED)

    others = [other for other in head.rows.values() if other is not row]
    is_whole = not any("." in cell for cell in row) or len(head.typed) >= _SURELY_SORTED
    return is_whole and could_be_headings(row) and not any(map(could_be_headings, others))


def _usual_width(widths: list[int]) -> int:
    """Titles and remarks may outnumber the rows of a short table, so one value is usual only if it is all."""
    counts = Counter(width for width in widths if width > 1)
    if 4 * counts.total() < len(widths) > _HEAD_ROWS:
        return 1
    return max(counts, key=lambda width: width * counts[width], default=1)


def stripped(row: list[str]) -> list[str]:
    return [cell.strip() for cell in row[:HEAD_COLUMNS]] or [""]


def filled_count(row: list[str]) -> int:
    return sum(map(bool, row))
