"""Finding the table among the titles, units, totals and notes that people put around it."""

import itertools
import re
from collections import Counter

import numpy as np

from explorer.core.errors import DataError
from explorer.core.numbers import counted
from explorer.formats.cells import BLANKS, MISSING_NUMBERS, is_marked, is_value
from explorer.formats.dialect import SEPARATOR_LINE
from explorer.formats.receipt import Fix, Receipt, cited
from explorer.formats.records import Records

_HEAD_ROWS = 120
_HEAD_COLUMNS = 100
"""So many rows and columns are enough to show how a table is laid out."""
_FOOT_ROWS = 12
_TOTAL = re.compile(
    r"(?:(?:grand|sub)[- ]?)?(?:total(?:s|e|es|t)?|totaal|sum(?:me|ma)?"
    r"|gesamt\w*|average|mean|итого|合計|合计|总计):?",
    re.IGNORECASE,
)
_REMARK = re.compile(r"#|```|\*|©|\(?\d+ (?:rows?|records?)\b|(?:source|notes?)\b.*:", re.IGNORECASE)
_UNIT = re.compile(
    r"[(\[].*[)\]]|units?|[-%$€£°]|°[CF]|[kcmµun]?(?:m|g|l|s|W|V|A|Pa|Hz|J|mol)[23²³]?(?:/\w+)?"
    r"|h|min|days?|years?|ft|in|lbs?|pcs|ppm|rpm|hPa|kWh|USD|EUR|GBP",
    re.IGNORECASE,
)


class _Head:
    """The first written rows, and what the later of them show about the columns."""

    def __init__(self, records: Records, missing: frozenset[str]) -> None:
        self.missing = missing
        self.widths = records.widths
        written = np.flatnonzero(records.kept)
        self.width = _usual_width(records.widths[written[:1000]].tolist())
        count = max(min(_HEAD_ROWS, 1_000_000 // self.width), 8)
        self.written = {int(record): records.cells(record)[:_HEAD_COLUMNS] for record in written[:count]}
        self.rows = {record: _stripped(row) for record, row in self.written.items()}
        rows = list(self.rows.values())
        body = [row for record, row in self.rows.items() if records.widths[record] == self.width]
        body = body[max(len(body) // 3, 1) :] or rows[-1:]
        columns = [list(column) for column in itertools.zip_longest(*body, fillvalue="")]
        self.used = max(sum(any(column) for column in columns), 1)
        self.typed = [place for place, column in enumerate(columns) if self._holds_values(column)]

    def _holds_values(self, column: list[str]) -> bool:
        written = [cell for cell in column if cell not in self.missing]
        return 2 * sum(map(is_value, written)) > len(written)

    def misfits(self, row: list[str]) -> int:
        """How many of its cells are words, in columns of numbers or dates."""
        cells = [row[place] for place in self.typed if place < len(row)]
        return sum(cell not in self.missing and not is_value(cell) for cell in cells)

    def is_full(self, record: int) -> bool:
        row = self.rows[record]
        filled = _filled(row) + (not row[0])  # the corner of a table is often blank
        return self.widths[record] >= self.width - 1 and 3 * filled > 2 * self.used

    def is_data(self, record: int) -> bool:
        row = self.rows[record]
        has_value = any(place < len(row) and row[place] for place in self.typed)
        return self.widths[record] == self.width and has_value and not self.misfits(row)

    def could_be_names(self, record: int) -> bool:
        row = self.rows[record]
        if self.widths[record] != self.width and (_REMARK.match(row[0]) or record + 1 not in self.rows):
            return False
        if self.is_data(record):
            return False
        return _filled(row) > 1 or self.used == 1 or (not row[0] and self.used == 2)

    def name_count(self, record: int) -> tuple[bool, int, bool]:
        row = self.rows[record]
        names = {cell for cell in row if cell and not is_value(cell)}
        count = min(len(names) + (not row[0] and all(row[1:])), self.used)
        return self.is_full(record), count, record + 1 in self.rows


def find_table(records: Records, receipt: Receipt) -> list[str]:
    """Leave only the rows of data in `records.kept`, and give each column's heading, empty if it has none."""
    options = receipt.options
    if SEPARATOR_LINE.match(records.text(0)):
        records.kept[0] = False
    records.kept[: max(options.skip_rows, 0)] = False
    if not records.kept.any():
        skipped = " below the rows that are skipped" if options.skip_rows > 0 else ""
        raise DataError(f"There is no table to read: it is empty{skipped}")
    head = _Head(records, BLANKS | MISSING_NUMBERS | set(options.missing))
    first = min(head.rows) if options.skip_rows >= 0 else _first_row(head)
    has_names = _has_names(head, first) if options.header == "auto" else options.header == "yes"
    receipt.guesses |= {"skip_rows": first, "header": "yes" if has_names else "no"}
    if titles := [record for record in head.rows if record < first]:
        text = f"Skipped {counted(len(titles), 'row')} above the table"
        example = cited(" ".join(filter(None, head.rows[titles[0]])))
        is_doubtful = any(_filled(head.rows[record]) > 2 for record in titles)
        fixes = [Fix("Start at the top", "skip_rows", 0)] if records.widths[titles[0]] == head.width else []
        receipt.add(text, *fixes, example=example, warning=is_doubtful)
    records.kept[: first + has_names] = False
    if not has_names and options.header == "auto":
        receipt.add(
            "The first row is data, so the columns are numbered", Fix("It has names", "header", "yes")
        )
    if not options.keep_rows:
        _drop_foot(records, head, receipt)
        if has_names:
            _drop_units_and_names(records, head, first, receipt)
    return _evened(records, records.cells(first) if has_names else None, head.width, receipt)


def _first_row(head: _Head) -> int:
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
        if head.is_full(best) or not below or not _is_series(head.rows[below[0]], head):
            return best
    return next((record for record in above if head.is_data(record)), (below or above)[0])


def _has_names(head: _Head, first: int) -> bool:
    row = head.rows[first]
    if len(head.rows) == 1:
        return not any(map(is_value, row))
    if _is_series(row, head):
        return True
    if head.widths[first] != head.width:
        return not any(map(is_value, row))
    if head.typed and any(row[place] not in head.missing for place in head.typed):
        return head.misfits(row) > 0
    return any(map(is_marked, row)) or (2 * _recurring(head, first) <= _filled(row) and "?" not in row)


def _recurring(head: _Head, record: int) -> int:
    """How many of the row's cells occur again below it, as labels do and names do not."""
    row = head.written[record]
    later = [other for number, other in head.written.items() if number > record]
    # The whole row again may be the names of a second file that was joined on.
    columns = itertools.zip_longest(*(other for other in later if other != row or len(row) == 1))
    return sum(bool(cell) and cell in column for cell, column in zip(row, columns, strict=False))


def _is_series(row: list[str], head: _Head) -> bool:
    """Whether its numbers are headings, such as years or 0, 1, 2, since they rise in step as no others do."""

    def rises_evenly(cells: list[str]) -> bool:
        digits = [cells[place] for place in head.typed if place < len(cells) and cells[place]]
        if len(digits) < 2 or not all(cell.isdecimal() and len(cell) < 9 for cell in digits):
            return False
        numbers = [int(cell) for cell in digits]
        steps = set(np.diff(numbers))
        if 1800 < numbers[0] < numbers[-1] < 2200:
            return min(steps) > 0
        return len(steps) == 1 and min(steps) > 0 and (len(numbers) > 4 or numbers[:3] == [0, 1, 2])

    return rises_evenly(row) and sum(map(rises_evenly, head.rows.values())) == 1


def _drop_units_and_names(records: Records, head: _Head, header: int, receipt: Receipt) -> None:
    keep = Fix("Keep as data", "keep_rows", True)
    row = head.rows.get(header + 1, [])
    if _is_units(row, head) and not _recurring(head, header + 1):
        records.kept[header + 1] = False
        receipt.add(
            "Skipped a row of units below the names", keep, example=cited(" ".join(filter(None, row)))
        )
    if head.typed and (copies := records.copies(header)):
        records.kept[copies] = False
        receipt.add(f"Skipped {counted(len(copies), 'row')} where the column names are repeated", keep)


def _is_units(row: list[str], head: _Head) -> bool:
    cells = [row[place] for place in head.typed if place < len(row) and row[place]]
    if not cells or any(map(is_value, cells)):
        return False
    if set(cells) == {"-"}:  # as often missing values as a lack of units
        return all(_UNIT.fullmatch(cell) for cell in row if cell)
    return head.misfits(row) > 2 or any(_UNIT.fullmatch(cell) for cell in cells if cell != "-")


def _drop_foot(records: Records, head: _Head, receipt: Receipt) -> None:
    last = np.flatnonzero(records.kept)[-_FOOT_ROWS - 1 :]
    rows = {int(record): _stripped(records.cells(record)) for record in last}
    keep = Fix("Keep as data", "keep_rows", True)
    for record in list(rows)[:0:-1]:
        row = rows[record]
        first = next(filter(None, row), "")
        if _is_total(row, [*head.rows.items(), *rows.items()], record):
            receipt.add("Skipped totals below the table", keep, example=cited(first), warning=True)
        elif _is_remark(records, rows, record, head):
            receipt.add("Skipped remarks below the table", keep, example=cited(first))
        else:
            break
        records.kept[record] = False


def _is_total(row: list[str], others: list[tuple[int, list[str]]], record: int) -> bool:
    first, *rest = [cell for cell in row if cell] or [""]
    if not (_TOTAL.fullmatch(first) and rest and all(cell == "-" or is_value(cell) for cell in rest)):
        return False
    place = row.index(first)
    return not any(other[place : place + 1] == [first] for number, other in others if number != record)


def _is_remark(records: Records, rows: dict[int, list[str]], record: int, head: _Head) -> bool:
    """A lone cell that reads like a remark, or is one of some that a blank row sets apart."""
    first = rows[record][0]
    if head.used == 1 or records.extents[record] > 1:
        return first == "```"
    if _REMARK.match(first) and (" " in first or records.widths[record] == 1):
        return True
    while record in rows and records.extents[record] == 1 and not is_value(rows[record][0]):
        record -= 1
    return record >= 0 and records.extents[record] == 0


def _evened(records: Records, names: list[str] | None, usual: int, receipt: Receipt) -> list[str]:
    """The headings of all columns, once every row is known to have a value for each."""
    widths, extents, kept = records.widths, records.extents, records.kept
    if names is None:
        names = [""] * usual
        named = usual
    else:
        if len(names) == usual - 1 and _has_row_names(records, usual):
            names = ["", *names]
        named = max((place + 1 for place, name in enumerate(names) if name.strip()), default=1)
    # Separators that trail on every row are harmless; on one row they may hide a shifted value.
    is_long = (widths > len(names)) & ((widths != usual) | (extents > len(names)))
    is_short = widths < named
    for record in np.flatnonzero(kept & is_short & (widths == 1))[:10_000]:
        if records.text(record).startswith(b"#"):
            kept[record] = False
            receipt.add("Skipped comment lines", example=cited(records.cells(record)[0]))
    policy = receipt.options.uneven_rows
    uneven = np.flatnonzero(kept & (is_long if policy == "fill" else is_long | is_short))
    if len(uneven) and policy != "skip":
        width, line = int(widths[uneven[0]]), records.line(int(uneven[0]))
        remedy = (
            "Add the missing ones, or have short rows filled in the import options (--uneven-rows fill)"
            if width < named
            else "Put quotes around a value that holds the separator, or have such rows left out in the "
            "import options (--uneven-rows skip)"
        )
        cause = f"This row has {counted(width, 'value')}, but the table has {counted(len(names), 'column')}"
        raise DataError(f"{cause}. {remedy}", line=line)
    if len(uneven):
        kept[uneven] = False
        text = f"Left out {counted(len(uneven), 'row')} with too few or too many values"
        receipt.add(text, example=f"first on line {records.line(int(uneven[0]))}", warning=True)
    return names


def _has_row_names(records: Records, width: int) -> bool:
    """Whether each row starts with a name that has no heading, as R writes them."""
    rows = np.flatnonzero(records.kept)[:_FOOT_ROWS]
    if (
        not len(rows)
        or (records.widths[rows] != width).any()
        or (records.extents[rows] < width).sum() == len(rows)
    ):
        return False
    names = [records.cells(record)[0] for record in rows]
    is_counter = names == [str(number + 1) for number in range(len(names))]
    is_quoted = all(records.text(record).startswith(b'"') for record in rows)
    is_tabbed_text = records.dialect.separator == "\t" and not any(map(is_value, names))
    return max(Counter(names).values()) == 1 and (is_counter or is_quoted or is_tabbed_text)


def _usual_width(widths: list[int]) -> int:
    """Titles and remarks may outnumber the rows of a short table, so one value is usual only if it is all."""
    counts = Counter(width for width in widths if width > 1)
    if 4 * counts.total() < len(widths) > _HEAD_ROWS:
        return 1
    return max(counts, key=lambda width: width * counts[width], default=1)


def _stripped(row: list[str]) -> list[str]:
    return [cell.strip() for cell in row[:_HEAD_COLUMNS]] or [""]


def _filled(row: list[str]) -> int:
    return sum(map(bool, row))
