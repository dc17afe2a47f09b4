"""The rules that find where a table starts, and whether its first row holds names."""

import itertools
import re
from collections import Counter

import numpy as np

from explorer.data.parsing.dates import is_date
from explorer.data.parsing.numerals import numeral
from explorer.formats.delimited.records import Records
from explorer.formats.inference.cells import has_text_mark, is_value, mostly

_SAMPLE_ROWS = 120
SAMPLE_COLUMNS = 100
"""This many rows and columns are enough to show how a table is laid out."""
_SAMPLE_SIZE = 25
_SURELY_SORTED = 8
"""This many numbers are unlikely to be in ascending order by chance."""
_YEARS = frozenset(range(1800, 2101))
REMARK = re.compile(r"#|```|\*|©|\(?\d+ (?:rows?|records?)\b|(?:source|notes?)\b.*:", re.IGNORECASE)


class TopRows:
    """The first rows that are not blank, and what they show about the columns.

    `rows` maps a record's number to its stripped cells, and `raw_rows` to its cells as written. `width` is
    the usual number of cells, `used_columns` counts the columns with values, and `value_columns` lists those
    that hold mostly numbers or dates. `label_columns` lists those whose cells mostly repeat.
    """

    def __init__(self, records: Records, missing: frozenset[str]) -> None:
        self.missing = missing
        self.widths = records.widths
        written = np.flatnonzero(records.kept)
        self.width = _usual_width(records.widths[written[:1000]].tolist())
        count = max(min(_SAMPLE_ROWS, 100_000 // self.width), 8)
        self.raw_rows = {int(record): records.cells(record, SAMPLE_COLUMNS) for record in written[:count]}
        self.rows = {record: stripped(row) for record, row in self.raw_rows.items()}
        rows = list(self.rows.values())
        body = [row for record, row in self.rows.items() if records.widths[record] == self.width]
        body = body[max(len(body) // 3, 1) :] or rows[-1:]
        columns = [list(column) for column in itertools.zip_longest(*body, fillvalue="")]
        counts = [*map(filled_count, columns)]
        # One cell beside an empty column is a stray, and no column of the table.
        strays = sum(pair == (0, 1) for pair in itertools.pairwise(counts)) if len(body) > 2 else 0
        self.used_columns = max(sum(map(bool, counts)) - strays, 1)
        self.value_columns = [place for place, column in enumerate(columns) if self._holds_values(column)]
        self.label_columns = [p for p, column in enumerate(columns) if 2 * len(set(column)) <= len(column)]

    def _holds_values(self, column: list[str]) -> bool:
        return mostly([cell for cell in column if cell not in self.missing][:_SAMPLE_SIZE], is_value)

    def misplaced_words(self, row: list[str]) -> int:
        """How many of its cells are words, in columns of numbers or dates."""
        cells = [row[place] for place in self.value_columns if place < len(row)]
        return sum(cell not in self.missing and not is_value(cell) for cell in cells)

    def is_full(self, record: int) -> bool:
        """Whether the row is about as wide as the table, and over two thirds filled."""
        row = self.rows[record]
        filled = filled_count(row) + (not row[0])  # the corner of a table is often blank
        return self.widths[record] >= self.width - 1 and 3 * filled > 2 * self.used_columns

    def is_data(self, record: int) -> bool:
        """Whether the row has the usual width, and numbers or dates where the other rows have them."""
        row = self.rows[record]
        has_value = any(place < len(row) and row[place] for place in self.value_columns)
        return self.widths[record] == self.width and has_value and not self.misplaced_words(row)

    def could_be_names(self, record: int) -> bool:
        row = self.rows[record]
        if self.widths[record] != self.width and (REMARK.match(row[0]) or record + 1 not in self.rows):
            return False
        if self.is_data(record):
            return False
        return filled_count(row) > 1 or self.used_columns == 1 or (not row[0] and self.used_columns == 2)

    def heading_rank(self, record: int) -> tuple[bool, int, int, bool, bool]:
        """How much the row is like a row of names, as a key for `max`."""
        row = self.rows[record]
        names = {cell for cell in row if cell and not is_value(cell)}
        count = min(len(names) + (not row[0] and all(row[1:])), self.used_columns)
        is_above_data = not any(self.is_data(other) for other in self.rows if other < record)
        return (
            self.is_full(record),
            count,
            -recurring_cells(self, record),
            is_above_data,
            record + 1 in self.rows,
        )


def table_start(top_rows: TopRows) -> int:
    """The table's first record, below any titles: its names if it has them, or else its first data."""
    top = min(top_rows.rows)
    if top_rows.used_columns == 1 and not top_rows.value_columns and _is_short_name(top_rows, top):
        return top  # if it were taken for a title, the first value would become the name
    is_like_data = top_rows.widths[top] == top_rows.width and filled_count(top_rows.rows[top]) > 1
    if is_like_data and not top_rows.value_columns and mostly_recurs(top_rows, top):
        return top  # rows of a few ticks are no titles
    above: list[int] = []
    for record in top_rows.rows:
        if (
            top_rows.is_full(record)
            and top_rows.is_data(record)
            and (record + 1 in top_rows.rows or len(top_rows.rows) < 3)
        ):
            break
        above.append(record)
        if not top_rows.value_columns and top_rows.is_full(record) and record + 1 in top_rows.rows:
            break
    below = [record for record in top_rows.rows if record not in above]
    candidates = [record for record in above if top_rows.could_be_names(record)]
    if candidates:
        best = max(candidates, key=top_rows.heading_rank)
        if top_rows.is_full(best) or not below or not is_series(top_rows.rows[below[0]], top_rows):
            return best
    return next((record for record in above if top_rows.is_data(record)), (below or above)[0])


def _is_short_name(top_rows: TopRows, record: int) -> bool:
    """Whether the row is one or two words, with one blank row below it."""
    text = " ".join(top_rows.rows[record])
    is_above_gap = record + 1 not in top_rows.rows and record + 2 in top_rows.rows
    return is_above_gap and len(text.split()) <= 2 and not REMARK.match(text)


def holds_names(top_rows: TopRows, first: int) -> bool:
    """Whether the first row of the table names the columns."""
    row = top_rows.rows[first]
    if len(top_rows.rows) == 1:
        return not any(map(is_value, row))
    if is_series(row, top_rows):
        return True
    if top_rows.widths[first] != top_rows.width:
        return not any(map(is_value, row))
    if top_rows.value_columns and any(row[place] not in top_rows.missing for place in top_rows.value_columns):
        return top_rows.misplaced_words(row) > 0
    return any(map(has_text_mark, row)) or not (mostly_recurs(top_rows, first) or "?" in row)


def recurring_cells(top_rows: TopRows, record: int) -> int:
    """How many of the row's cells occur again below it, as labels do and names do not."""
    return len(_recurring_places(top_rows, record))


def _recurring_places(top_rows: TopRows, record: int) -> set[int]:
    row = top_rows.raw_rows[record]
    later = [other for number, other in top_rows.raw_rows.items() if number > record]
    # The whole row again may be the names of a second file that was joined on, unless it comes soon or often.
    is_common = len(row) == 1 or later[:1] == [row] or 4 * later.count(row) > len(later) + 1
    columns = itertools.zip_longest(*(other for other in later if other != row or is_common))
    return {p for p, (cell, column) in enumerate(zip(row, columns, strict=False)) if cell and cell in column}


def mostly_recurs(top_rows: TopRows, record: int) -> bool:
    """Whether most of its cells occur again below it, or most of its labels do. Free text never would."""
    row, places = top_rows.rows[record], _recurring_places(top_rows, record)
    labels = {place for place in top_rows.label_columns if place < len(row) and row[place]}
    return 2 * len(places) > filled_count(row) or 2 * len(places & labels) > len(labels)


def holds_baskets(top_rows: TopRows) -> bool:
    """Whether each row lists some items, perhaps with empty cells after them. The first must do so too."""
    first, *others = rows = list(top_rows.rows.values())
    baskets = [row[: filled_count(row)] for row in rows]
    if top_rows.value_columns or not all(map(all, baskets)) or len(set(map(len, baskets))) < 2:
        return False
    # In a table, a label keeps to its own column, or several columns of a row have the same one.
    columns = Counter(item for item, _ in {(item, p) for row in baskets for p, item in enumerate(row)})
    are_sets = 10 * sum(len(set(basket)) < len(basket) for basket in baskets) <= len(baskets)
    is_mixed = 3 * sum(count > 1 for count in columns.values()) > len(columns)
    items = set(itertools.chain(*others))
    return are_sets and is_mixed and 3 * len(items.intersection(baskets[0])) > filled_count(first)


def is_series(row: list[str], top_rows: TopRows) -> bool:
    """Whether the row is a series of headings, such as years, dates or 0, 1, 2, more than any other is."""
    has_words = any(cell and not is_value(cell) for cell in row)

    def evidence(cells: list[str]) -> int:
        """0 for no series, and 1 for numbers that merely rise, as a population does. Years count each."""
        values = [cells[place] for place in top_rows.value_columns if place < len(cells) and cells[place]]
        if len(values) < 2 - has_words:
            return 0
        if all(map(is_date, values)):
            return 2
        numbers = [numeral(value).with_point for value in values]
        steps = {later - earlier for earlier, later in itertools.pairwise(numbers)}
        is_rising = all(step > 0 for step in steps)
        if (is_rising or steps == {-1}) and all(number in _YEARS for number in numbers):
            return 1 + len(numbers)
        is_count = len(steps) == 1 and len(numbers) > 2 and numbers[0] == has_words == numbers[1] - 1
        return is_rising and (is_count or len(numbers) >= (5 if len(steps) == 1 else _SURELY_SORTED))

    others = [other for other in top_rows.rows.values() if other is not row]
    has_point = any("." in cell and is_value(cell) for cell in row)
    is_whole = not has_point or len(top_rows.value_columns) >= _SURELY_SORTED
    own = evidence(row) if is_whole else 0
    return own > 0 and all(evidence(other) < own for other in others)


def _usual_width(widths: list[int]) -> int:
    """The number of cells in a row of the table. Lines of one cell are mostly titles, so they count last."""
    counts = Counter(width for width in widths if width > 1)
    if 4 * counts.total() < len(widths) > _SAMPLE_ROWS:
        return 1
    return max(counts, key=lambda width: width * counts[width], default=1)


def stripped(row: list[str]) -> list[str]:
    return [cell.strip() for cell in row[:SAMPLE_COLUMNS]] or [""]


def filled_count(row: list[str]) -> int:
    return sum(map(bool, row))
