"""Finding the table among the titles, units, totals and notes that people put around it.

`find_table` applies the rules on rows in turn. Those on headings are in `header_detection`,
`multi_header` and `export_headings`.
"""

import itertools
import re
from collections.abc import Callable
from functools import partial

import numpy as np

from explorer.core.errors import DataError
from explorer.core.text.number_format import counted
from explorer.data.schema import Schema
from explorer.formats.delimited.dialect import SEPARATOR_LINE
from explorer.formats.delimited.export_headings import Headings, export_headings
from explorer.formats.delimited.header_detection import (
    REMARK,
    SAMPLE_COLUMNS,
    TopRows,
    filled_count,
    holds_baskets,
    holds_names,
    is_series,
    recurring_cells,
    stripped,
    table_start,
)
from explorer.formats.delimited.multi_header import Levels, find_levels
from explorer.formats.delimited.records import Records
from explorer.formats.delimited.row_widths import check_widths, is_below_lone_name
from explorer.formats.inference.cells import BLANKS, MISSING_NUMBERS, is_value
from explorer.formats.inference.training_format import (
    has_trained_label,
    has_trained_names,
    has_trained_values,
)
from explorer.formats.receipt import Fix, Receipt, cited, listed

_RowTest = Callable[[list[str]], bool]

_FOOTER_ROWS = 12
_FAR_ROWS = 5
"""A lone cell more than this many rows below the table is not part of it."""
_KEEP_ROWS = Fix("Keep as data", "keep_rows", True)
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


def find_table(records: Records, receipt: Receipt, like: Schema | None) -> Headings:
    """Leave only the rows of data in `records.kept`, and give the headings."""
    options = receipt.options
    if SEPARATOR_LINE.match(records.text(0)):
        records.kept[0] = False
    records.kept[: max(options.skip_rows, 0)] = False
    if not records.kept.any():
        skipped = " below the rows that are skipped" if options.skip_rows > 0 else ""
        raise DataError(f"There is no table to read: it is empty{skipped}")
    if options.uneven_rows == "lists":
        return _basket_headings(records, receipt)
    if not options.keep_rows:
        _drop_strays(records, receipt)
    top_rows = TopRows(records, BLANKS | MISSING_NUMBERS | set(options.missing))
    may_be_baskets = options.header == "auto" and (like is None or like.find("item 1") is not None)
    is_padded = all(records.widths[record] == top_rows.width for record in top_rows.rows)
    if may_be_baskets and is_padded and holds_baskets(top_rows):
        receipt.add("Each row is a list of items, the first one too", Fix("It has names", "header", "yes"))
        return _basket_headings(records, receipt)
    if options.header != "no" and not options.keep_rows and (found := export_headings(records, top_rows)):
        first = min(top_rows.rows)
        records.kept[: first + found.rows] = False
        receipt.guesses |= {"skip_rows": first, "header": "yes", "keep_rows": False}
        read = "Orange's types and roles" if found.kinds else f"{counted(found.rows, 'row')} of headings"
        receipt.add(f"Read {read}", _KEEP_ROWS)
        return found._replace(names=check_widths(records, found.names, top_rows, receipt))
    return Headings(_plain_headings(records, top_rows, receipt, like))


def _plain_headings(records: Records, top_rows: TopRows, receipt: Receipt, like: Schema | None) -> list[str]:
    """Find the names, if there are any, and drop the rows around the data."""
    options = receipt.options
    first = min(top_rows.rows) if options.skip_rows >= 0 else table_start(top_rows)
    if options.header != "no" and is_below_lone_name(records, top_rows, first):
        first -= 1
    has_names = _holds_names(top_rows, first, like) if options.header == "auto" else options.header != "no"
    levels = _heading_levels(records, top_rows, first, like) if has_names and not options.keep_rows else None
    first = levels.rows[0] if levels else first
    receipt.guesses |= {"skip_rows": first, "header": "yes" if has_names else "no", "keep_rows": False}
    _note_titles(top_rows, first, receipt)
    records.kept[: levels.rows.stop if levels else first + has_names] = False
    names = levels.names if levels else records.cells(first) if has_names else None
    if levels:
        text = f"Joined {len(levels.rows)} rows of headings"
        receipt.add(text, _KEEP_ROWS, example=cited(levels.names[-1]))
    elif options.header == "auto":
        _note_header_guess(top_rows, first, has_names, receipt, like)
    if not options.keep_rows:
        has_known_label = partial(has_trained_label, like, names and stripped(names))
        _drop_footer(records, top_rows, receipt, has_known_label)
        if has_names and not levels:
            _drop_units_and_names(records, top_rows, first, receipt, has_known_label)
    return check_widths(records, names, top_rows, receipt)


def _note_titles(top_rows: TopRows, first: int, receipt: Receipt) -> None:
    if titles := [record for record in top_rows.rows if record < first]:
        text = f"Skipped {counted(len(titles), 'row')} above the table"
        example = cited(" ".join(filter(None, top_rows.rows[titles[0]])))
        is_doubtful = len(titles) > 5 or any(filled_count(top_rows.rows[record]) > 2 for record in titles)
        fixes = (
            [Fix("Start at the top", "skip_rows", 0)] if top_rows.widths[titles[0]] == top_rows.width else []
        )
        receipt.add(text, *fixes, example=example, warning=is_doubtful)


def _note_header_guess(
    top_rows: TopRows, first: int, has_names: bool, receipt: Receipt, like: Schema | None
) -> None:
    if not has_names:
        receipt.add(
            "The first row is data, so the columns are numbered", Fix("It has names", "header", "yes")
        )
    elif like is None and is_series(top_rows.rows[first], top_rows):
        example = listed([cell for cell in top_rows.rows[first] if is_value(cell)])
        receipt.add(
            "The numbers in the first row are read as names",
            Fix("It is data", "header", "no"),
            example=example,
            warning=True,
        )


def _drop_strays(records: Records, receipt: Receipt) -> None:
    """Drop lone cells at the end that stand apart: right of the table, or far below it."""
    written = np.flatnonzero(records.kept)
    upper, lower = np.array_split(written, 2)
    width = records.filled_widths[upper].max()
    last = written[-min(len(lower), _FOOTER_ROWS) - 1 :].tolist()
    for record, above in itertools.pairwise(reversed(last)):
        is_apart = records.filled_widths[record] > width + 1 or (record - above > _FAR_ROWS and width > 1)
        cells = [cell for cell in records.cells(record) if cell.strip()] if is_apart else []
        if len(cells) != 1:
            break
        records.kept[record] = False
        receipt.add("Skipped stray cells below the table", _KEEP_ROWS, example=cited(cells[0]), warning=True)


def _holds_names(top_rows: TopRows, first: int, like: Schema | None) -> bool:
    """Whether the first row is names. A file to score may be too short to tell, so training data helps."""
    row = top_rows.rows[first]
    return has_trained_names(like, row) or (
        holds_names(top_rows, first) and not (like and has_trained_values(like, row))
    )


def _heading_levels(records: Records, top_rows: TopRows, header: int, like: Schema | None) -> Levels | None:
    """The headings, if they take several rows. A second row of units does not count."""
    levels = find_levels(records, top_rows, header, partial(_is_units, top_rows=top_rows))
    if not levels or all(_UNIT.fullmatch(cell) for cell in top_rows.rows[levels.rows[1]][1:] if cell):
        return None
    joined = set(levels.names).difference(*(top_rows.rows[record] for record in levels.rows))
    return levels if like is None or any(like.find(name) is not None for name in joined) else None


def _basket_headings(records: Records, receipt: Receipt) -> Headings:
    """Headings for rows that list items. They have no titles or totals, and the longest sets the width."""
    receipt.guesses |= {"skip_rows": 0, "header": "no"}
    if receipt.options.header == "yes":
        records.kept[records.kept.argmax()] = False
    places = range(records.filled_widths[records.kept].max(initial=1))
    return Headings([f"item {place + 1}" for place in places], kinds=dict.fromkeys(places, "nominal"))


def _drop_units_and_names(
    records: Records, top_rows: TopRows, header: int, receipt: Receipt, has_known_label: _RowTest
) -> None:
    """Drop a row of units below the names, and rows that repeat the names."""
    row = top_rows.rows.get(header + 1, [])
    if _is_units(row, top_rows) and not recurring_cells(top_rows, header + 1) and not has_known_label(row):
        records.kept[header + 1] = False
        receipt.add(
            "Skipped a row of units below the names", _KEEP_ROWS, example=cited(" ".join(filter(None, row)))
        )
    if top_rows.value_columns and (copies := records.copies(header)):
        records.kept[copies] = False
        receipt.add(f"Skipped {counted(len(copies), 'row')} where the column names are repeated", _KEEP_ROWS)


def _is_units(row: list[str], top_rows: TopRows) -> bool:
    cells = [row[place] for place in top_rows.value_columns if place < len(row) and row[place]]
    if not cells or any(map(is_value, cells)):
        return False
    if set(cells) == {"-"}:  # as often missing values as a lack of units
        return all(_UNIT.fullmatch(cell) for cell in row if cell)
    # NA is a missing value, not nanoamperes.
    return top_rows.misplaced_words(row) > 2 or any(
        _UNIT.fullmatch(cell) for cell in cells if cell not in top_rows.missing
    )


def _drop_footer(records: Records, top_rows: TopRows, receipt: Receipt, has_known_label: _RowTest) -> None:
    """Drop totals and remarks, from the last row upwards."""
    last = np.flatnonzero(records.kept)[-_FOOTER_ROWS - 1 :]
    rows = {int(record): stripped(records.cells(record, SAMPLE_COLUMNS)) for record in last}
    for record in list(rows)[:0:-1]:
        row = rows[record]
        if has_known_label(row):
            break
        first = next(filter(None, row), "")
        if _is_total(row, [*top_rows.rows.items(), *rows.items()], record):
            receipt.add("Skipped totals below the table", _KEEP_ROWS, example=cited(first), warning=True)
        elif _is_remark(records, rows, record, top_rows):
            receipt.add(
                "Skipped remarks below the table",
                _KEEP_ROWS,
                example=cited(first),
                warning=not REMARK.match(first),
            )
        else:
            break
        records.kept[record] = False


def _is_total(row: list[str], others: list[tuple[int, list[str]]], record: int) -> bool:
    """Whether the row is a word such as Total, which its column does not otherwise hold, and then values."""
    first, *rest = [cell for cell in row if cell] or [""]
    if not (_TOTAL.fullmatch(first) and rest and all(cell == "-" or is_value(cell) for cell in rest)):
        return False
    place = row.index(first)
    return not any(other[place : place + 1] == [first] for number, other in others if number != record)


def _is_remark(records: Records, rows: dict[int, list[str]], record: int, top_rows: TopRows) -> bool:
    """Whether the row is one cell that reads like a remark, or is among such rows below a blank one."""
    first = rows[record][0]
    if top_rows.used_columns == 1 or records.filled_widths[record] > 1:
        return first == "```"
    if REMARK.match(first) and (" " in first or records.widths[record] == 1):
        return True
    while record in rows and records.filled_widths[record] == 1 and not is_value(rows[record][0]):
        record -= 1
    return record >= 0 and records.filled_widths[record] == 0
