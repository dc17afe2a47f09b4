"""Finding the table among the titles, units, totals and notes that people put around it.

`find_table` applies the rules on rows in turn. Those on headings are in `header_detection`.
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
from explorer.formats.delimited.header_detection import (
    REMARK,
    SAMPLE_COLUMNS,
    TopRows,
    filled_count,
    holds_names,
    is_series,
    recurring_cells,
    stripped,
    table_start,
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
        return _basket_headings(records, receipt)
    if not options.keep_rows:
        _drop_strays(records, receipt)
    top_rows = TopRows(records, BLANKS | MISSING_NUMBERS | set(options.missing))
    first = min(top_rows.rows) if options.skip_rows >= 0 else table_start(top_rows)
    if options.header != "no" and _is_below_lone_name(records, top_rows, first):
        first -= 1
    has_names = _holds_names(top_rows, first, like) if options.header == "auto" else options.header == "yes"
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
    return _check_widths(records, names, top_rows.width, receipt)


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


def _is_below_lone_name(records: Records, top_rows: TopRows, first: int) -> bool:
    """Whether the line above is no title, but the name of the one column that R wrote beside row names."""
    above = first - 1
    if top_rows.width != 2 or above not in top_rows.rows or records.widths[above] != 1:
        return False
    if holds_names(top_rows, first) and not recurring_cells(top_rows, first):
        return False
    rows = [record for record in top_rows.rows if record >= first][:_FOOTER_ROWS]
    if _start_with_quotes(records, [above, *rows]):
        return _has_row_names(records, rows, top_rows.width)
    is_word = " " not in top_rows.rows[above][0]
    return is_word and records.dialect.separator == "\t" and _are_counted(records, rows)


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


def _basket_headings(records: Records, receipt: Receipt) -> list[str]:
    """Headings for rows that list items. They have no titles or totals, and the longest sets the width."""
    receipt.guesses |= {"skip_rows": 0, "header": "no"}
    if receipt.options.header == "yes":
        records.kept[records.kept.argmax()] = False
    return [f"item {place + 1}" for place in range(records.filled_widths[records.kept].max(initial=1))]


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


def _check_widths(records: Records, names: list[str] | None, usual: int, receipt: Receipt) -> list[str]:
    """Refuse or skip the rows with too few or too many values, and return the headings of all columns."""
    widths, filled_widths, kept = records.widths, records.filled_widths, records.kept
    if names is None:
        names = [""] * usual
        named = usual
    else:
        first_rows = np.flatnonzero(kept)[:_FOOTER_ROWS].tolist()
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
    """Whether the rows start with 1, 2, 3 and so on."""
    return all(records.cells(record)[0] == str(number) for number, record in enumerate(rows, 1))


def _start_with_quotes(records: Records, rows: list[int]) -> bool:
    return all(records.text(record).startswith(b'"') for record in rows)
