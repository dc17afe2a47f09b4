"""Finding the table among the titles, units, totals and notes that people put around it."""

import itertools
import re
from collections.abc import Callable
from functools import partial

import numpy as np

from explorer.core.errors import DataError
from explorer.core.text.number_format import counted
from explorer.data.schema import Schema
from explorer.formats.delimited.dialect import SEPARATOR_LINE
from explorer.formats.delimited.header_detection import (
    HEAD_COLUMNS,
    REMARK,
    Head,
    filled_count,
    first_row,
    holds_names,
    is_series,
    recurring,
    stripped,
)
from explorer.formats.delimited.multi_header import Levels, find_levels
from explorer.formats.delimited.records import Records
from explorer.formats.inference.cells import BLANKS, MISSING_NUMBERS, is_value
from explorer.formats.inference.training_format import (
    has_trained_label,
    has_trained_names,
    has_trained_values,
)
from explorer.formats.receipt import Fix, Receipt, cited, listed

_RowTest = Callable[[list[str]], bool]

_FOOT_ROWS = 12
_FAR_ROWS = 5
_TOTAL = re.compile(
    r"(?:(?:grand|sub)[- ]?)?(?:total(?:s|e|es|t)?|totaal|sum(?:me|ma)?"
    r"|gesamt\w*|average|mean|итого|合計|合计|总计):?",
    re.IGNORECASE,
)
_UNIT = re.compile(
    r"[(\[].*[)\]]|units?|[-%$€£°]|:?-{2,}:?|°[CF]|[kcmµun]?(?:m|g|l|s|W|V|A|Pa|Hz|J|mol)[23²³]?(?:/\w+)?"
    r"|h|min|days?|years?|ft|in|lbs?|pcs|ppm|rpm|hPa|kWh|USD|EUR|GBP",
    re.IGNORECASE,
)


def find_table(records: Records, receipt: Receipt, like: Schema | None) -> list[str]:
    """Leave only the rows of data in `records.kept`, and give each column's heading, empty if it has none."""
    options = receipt.options
    if SEPARATOR_LINE.match(records.text(0)):
        records.kept[0] = False
    records.kept[: max(options.skip_rows, 0)] = False
    if not records.kept.any():
        skipped = " below the rows that are skipped" if options.skip_rows > 0 else ""
        raise DataError(f"There is no table to read: it is empty{skipped}")
    if options.uneven_rows == "lists":
        return _lists(records, receipt)
    if not options.keep_rows:
        _drop_strays(records, receipt)
    head = Head(records, BLANKS | MISSING_NUMBERS | set(options.missing))
    first = min(head.rows) if options.skip_rows >= 0 else first_row(head)
    if options.header != "no" and _is_below_lone_name(records, head, first):
        first -= 1
    has_names = _holds_names(head, first, like) if options.header == "auto" else options.header == "yes"
    levels = _levels(records, head, first, like) if has_names and not options.keep_rows else None
    first = levels.rows[0] if levels else first
    receipt.guesses |= {"skip_rows": first, "header": "yes" if has_names else "no", "keep_rows": False}
    if titles := [record for record in head.rows if record < first]:
        text = f"Skipped {counted(len(titles), 'row')} above the table"
        example = cited(" ".join(filter(None, head.rows[titles[0]])))
        is_doubtful = len(titles) > 5 or any(filled_count(head.rows[record]) > 2 for record in titles)
        fixes = [Fix("Start at the top", "skip_rows", 0)] if records.widths[titles[0]] == head.width else []
        receipt.add(text, *fixes, example=example, warning=is_doubtful)
    records.kept[: levels.rows.stop if levels else first + has_names] = False
    names = levels.names if levels else records.cells(first) if has_names else None
    if levels:
        text = f"Joined {len(levels.rows)} rows of headings"
        receipt.add(text, Fix("Keep as data", "keep_rows", True), example=cited(levels.names[-1]))
    elif not has_names and options.header == "auto":
        receipt.add(
            "The first row is data, so the columns are numbered", Fix("It has names", "header", "yes")
        )
    elif options.header == "auto" and like is None and is_series(head.rows[first], head):
        example = listed([cell for cell in head.rows[first] if is_value(cell)])
        receipt.add(
            "The numbers in the first row are read as names",
            Fix("It is data", "header", "no"),
            example=example,
            warning=True,
        )
    if not options.keep_rows:
        is_known = partial(has_trained_label, like, names and stripped(names))
        _drop_foot(records, head, receipt, is_known)
        if has_names and not levels:
            _drop_units_and_names(records, head, first, receipt, is_known)
    return _evened(records, names, head.width, receipt)


def _drop_strays(records: Records, receipt: Receipt) -> None:
    """Lone cells at the end that stand apart: right of the table, or far below it."""
    written = np.flatnonzero(records.kept)
    upper, lower = np.array_split(written, 2)
    width = records.filled_widths[upper].max()
    for above, record in list(itertools.pairwise(written[-min(len(lower), _FOOT_ROWS) - 1 :].tolist()))[::-1]:
        is_apart = records.filled_widths[record] > width + 1 or (record - above > _FAR_ROWS and width > 1)
        cells = [cell for cell in records.cells(record) if cell.strip()] if is_apart else []
        if len(cells) != 1:
            break
        records.kept[record] = False
        keep = Fix("Keep as data", "keep_rows", True)
        receipt.add("Skipped stray cells below the table", keep, example=cited(cells[0]), warning=True)


def _is_below_lone_name(records: Records, head: Head, first: int) -> bool:
    """Whether the line above is no title, but the name of the one column that R wrote beside row names."""
    above = first - 1
    if head.width != 2 or above not in head.rows or records.widths[above] != 1:
        return False
    if holds_names(head, first) and not recurring(head, first):
        return False
    rows = [record for record in head.rows if record >= first][:_FOOT_ROWS]
    if _start_with_quotes(records, [above, *rows]):
        return _has_row_names(records, rows, head.width)
    is_word = " " not in head.rows[above][0]
    return is_word and records.dialect.separator == "\t" and _are_counted(records, rows)


def _holds_names(head: Head, first: int, like: Schema | None) -> bool:
    """A file to score may be too short to show it, but the training data does."""
    row = head.rows[first]
    return has_trained_names(like, row) or (
        holds_names(head, first) and not (like and has_trained_values(like, row))
    )


def _levels(records: Records, head: Head, header: int, like: Schema | None) -> Levels | None:
    levels = find_levels(records, head, header, partial(_is_units, head=head))
    if not levels or all(_UNIT.fullmatch(cell) for cell in head.rows[levels.rows[1]][1:] if cell):
        return None
    joined = set(levels.names).difference(*(head.rows[record] for record in levels.rows))
    return levels if like is None or any(like.find(name) is not None for name in joined) else None


def _lists(records: Records, receipt: Receipt) -> list[str]:
    """Baskets have no titles, units or totals to look for, and are as wide as the longest of them."""
    receipt.guesses |= {"skip_rows": 0, "header": "no"}
    if receipt.options.header == "yes":
        records.kept[records.kept.argmax()] = False
    return [f"item {place + 1}" for place in range(records.filled_widths[records.kept].max(initial=1))]


def _drop_units_and_names(
    records: Records, head: Head, header: int, receipt: Receipt, is_known: _RowTest
) -> None:
    keep = Fix("Keep as data", "keep_rows", True)
    row = head.rows.get(header + 1, [])
    if _is_units(row, head) and not recurring(head, header + 1) and not is_known(row):
        records.kept[header + 1] = False
        receipt.add(
            "Skipped a row of units below the names", keep, example=cited(" ".join(filter(None, row)))
        )
    if head.typed and (copies := records.copies(header)):
        records.kept[copies] = False
        receipt.add(f"Skipped {counted(len(copies), 'row')} where the column names are repeated", keep)


def _is_units(row: list[str], head: Head) -> bool:
    cells = [row[place] for place in head.typed if place < len(row) and row[place]]
    if not cells or any(map(is_value, cells)):
        return False
    if set(cells) == {"-"}:  # as often missing values as a lack of units
        return all(_UNIT.fullmatch(cell) for cell in row if cell)
    # NA is a missing value, not nanoamperes.
    return head.misfits(row) > 2 or any(_UNIT.fullmatch(cell) for cell in cells if cell not in head.missing)


def _drop_foot(records: Records, head: Head, receipt: Receipt, is_known: _RowTest) -> None:
    last = np.flatnonzero(records.kept)[-_FOOT_ROWS - 1 :]
    rows = {int(record): stripped(records.cells(record, HEAD_COLUMNS)) for record in last}
    keep = Fix("Keep as data", "keep_rows", True)
    for record in list(rows)[:0:-1]:
        row = rows[record]
        if is_known(row):
            break
        first = next(filter(None, row), "")
        if _is_total(row, [*head.rows.items(), *rows.items()], record):
            receipt.add("Skipped totals below the table", keep, example=cited(first), warning=True)
        elif _is_remark(records, rows, record, head):
            receipt.add(
                "Skipped remarks below the table", keep, example=cited(first), warning=not REMARK.match(first)
            )
        else:
            break
        records.kept[record] = False


def _is_total(row: list[str], others: list[tuple[int, list[str]]], record: int) -> bool:
    first, *rest = [cell for cell in row if cell] or [""]
    if not (_TOTAL.fullmatch(first) and rest and all(cell == "-" or is_value(cell) for cell in rest)):
        return False
    place = row.index(first)
    return not any(other[place : place + 1] == [first] for number, other in others if number != record)


def _is_remark(records: Records, rows: dict[int, list[str]], record: int, head: Head) -> bool:
    """A lone cell that reads like a remark, or is one of some that a blank row sets apart."""
    first = rows[record][0]
    if head.used == 1 or records.filled_widths[record] > 1:
        return first == "```"
    if REMARK.match(first) and (" " in first or records.widths[record] == 1):
        return True
    while record in rows and records.filled_widths[record] == 1 and not is_value(rows[record][0]):
        record -= 1
    return record >= 0 and records.filled_widths[record] == 0


def _evened(records: Records, names: list[str] | None, usual: int, receipt: Receipt) -> list[str]:
    """The headings of all columns, once every row is known to have a value for each."""
    widths, filled_widths, kept = records.widths, records.filled_widths, records.kept
    if names is None:
        names = [""] * usual
        named = usual
    else:
        first_rows = np.flatnonzero(kept)[:_FOOT_ROWS].tolist()
        if len(names) == usual - 1 and _has_row_names(records, first_rows, usual):
            names = ["", *names]
        named = max((place + 1 for place, name in enumerate(names) if name.strip()), default=1)
    # Separators that trail on every row are harmless; on one row they may hide a shifted value.
    is_long = (widths > len(names)) & ((widths != usual) | (filled_widths > len(names)))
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
        if len(set(widths[uneven[:100]].tolist())) > 1 and len(uneven) > kept.sum() / 3:
            remedy += ". If each row lists the items of a basket, say so there (--uneven-rows lists)"
        raise DataError(f"{cause}. {remedy}", line=line)
    if len(uneven):
        kept[uneven] = False
        text = f"Left out {counted(len(uneven), 'row')} with too few or too many values"
        receipt.add(text, example=f"first on line {records.line(int(uneven[0]))}", warning=True)
    return names


def _has_row_names(records: Records, rows: list[int], width: int) -> bool:
    """Whether each row starts with a name that has no heading, as R writes them."""
    if not rows or (records.widths[rows] != width).any() or (records.filled_widths[rows] < width).all():
        return False
    names = [records.cells(record)[0] for record in rows]
    # Between commas, a whole number too many could be half of 1,5.
    could_be_names = all(map(str.isdecimal, names)) or not any(map(is_value, names))
    is_tabbed = records.dialect.separator == "\t" and could_be_names
    are_distinct = len(set(names)) == len(names)
    return are_distinct and (_are_counted(records, rows) or _start_with_quotes(records, rows) or is_tabbed)


def _are_counted(records: Records, rows: list[int]) -> bool:
    return all(records.cells(record)[0] == str(number) for number, record in enumerate(rows, 1))


def _start_with_quotes(records: Records, rows: list[int]) -> bool:
    return all(records.text(record).startswith(b'"') for record in rows)
