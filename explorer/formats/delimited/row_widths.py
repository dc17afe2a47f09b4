"""Rows with more or fewer values than there are headings: R's row names, a missing heading, or an error."""

import numpy as np

from explorer.core.arrays import Longs
from explorer.core.errors import DataError
from explorer.core.text.number_format import counted
from explorer.formats.delimited.header_detection import TopRows, holds_baskets, holds_names, recurring_cells
from explorer.formats.delimited.records import Records
from explorer.formats.fixable import FixableError
from explorer.formats.inference.cells import is_value
from explorer.formats.receipt import Fix, Receipt, cited

_ROWS_EXAMINED = 12


def check_widths(records: Records, names: list[str] | None, top_rows: TopRows, receipt: Receipt) -> list[str]:
    """Refuse or skip the rows with too few or too many values, and return the headings of all columns."""
    widths, filled_widths, kept, usual = records.widths, records.filled_widths, records.kept, top_rows.width
    if names is None:
        names = [""] * usual
        named = usual
    else:
        first_rows = np.flatnonzero(kept)[:_ROWS_EXAMINED].tolist()
        header = receipt.options.header
        if len(names) == usual - 1 and header == "but-last":
            names = [*names, ""]
        elif len(names) == usual - 1 and (
            header == "but-first" or _has_row_names(records, first_rows, usual)
        ):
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
    if len(uneven) and (policy != "skip" or len(uneven) == kept.sum()):
        raise _uneven_rows_error(records, top_rows, uneven, len(names), receipt.guesses["skip_rows"])
    if len(uneven):
        kept[uneven] = False
        text = f"Left out {counted(len(uneven), 'row')} with too few or too many values"
        receipt.add(text, example=f"first on line {records.line(int(uneven[0]))}", warning=True)
    return names


def _uneven_rows_error(
    records: Records, top_rows: TopRows, uneven: Longs, columns: int, header: int
) -> DataError:
    """Name the cause. If most rows are too long in the same way, the names are at fault, not the rows."""
    widths, rows = records.widths[uneven], records.kept.sum()
    width = int(widths[0])
    are_alike = 10 * np.count_nonzero(widths == width) >= 9 * rows
    cause = f"This row has {counted(width, 'value')}, but the table has {counted(columns, 'column')}"
    if width < columns:
        remedy = "Add the missing ones, or have short rows filled in the import options (--uneven-rows fill)"
        fixes = [Fix("Fill short rows", "uneven_rows", "fill")]
    elif are_alike and width == columns + 1:
        cause = f"One heading is missing: the rows have {width} values, but the headings name {columns}"
        remedy = (
            "Add it, or say in the import options that the first column has no name (--header but-first), "
            "or the last (--header but-last)"
        )
        fixes = [Fix(f"The {end} column has no name", "header", f"but-{end}") for end in ("first", "last")]
    elif are_alike:
        remedy = (
            "Add the missing headings, or put quotes around values that hold the separator; or have the "
            f"columns numbered in the import options (--skip-rows {header + 1} --header no)"
        )
        fixes = []
    else:
        remedy = (
            "Put quotes around a value that holds the separator, or have such rows left out in the "
            "import options (--uneven-rows skip)"
        )
        fixes = [Fix("Leave out uneven rows", "uneven_rows", "skip")]
    is_ragged = len(set(widths[:100].tolist())) > 1 and len(uneven) > rows / 3 and not are_alike
    if is_ragged or holds_baskets(top_rows):
        remedy += ". If each row lists the items of a basket, say so there (--uneven-rows lists)"
        fixes.insert(0, Fix("Open as baskets", "uneven_rows", "lists"))
    return FixableError(f"{cause}. {remedy}", *fixes, line=records.line(int(uneven[0])))


def is_below_lone_name(records: Records, top_rows: TopRows, first: int) -> bool:
    """Whether the line above is no title, but the name of the one column that R wrote beside row names."""
    above = first - 1
    if top_rows.width != 2 or above not in top_rows.rows or records.widths[above] != 1:
        return False
    if holds_names(top_rows, first) and not recurring_cells(top_rows, first):
        return False
    rows = [record for record in top_rows.rows if record >= first][:_ROWS_EXAMINED]
    if _start_with_quotes(records, [above, *rows]):
        return _has_row_names(records, rows, top_rows.width)
    is_word = " " not in top_rows.rows[above][0]
    return is_word and records.dialect.separator == "\t" and _are_counted(records, rows)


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
