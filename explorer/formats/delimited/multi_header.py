"""Headings of several levels, as pandas writes a grouped or pivoted frame:

,height,height
,mean,max
kind,,
"""

from collections.abc import Callable
from typing import NamedTuple

from explorer.formats.delimited.header_detection import TopRows, filled_count
from explorer.formats.delimited.records import Records
from explorer.formats.inference.cells import is_value

_MAX_LEVELS = 4


class Levels(NamedTuple):
    """Several rows of headings."""

    rows: range
    names: list[str]
    """Each column's headings, joined."""


def find_levels(
    records: Records, top_rows: TopRows, header: int, is_units: Callable[[list[str]], bool]
) -> Levels | None:
    """The rows around the `header` that name the columns together with it, if there are such."""

    def named(top: int, end: int, index: list[str]) -> Levels | None:
        """The rows from `top` to before `end` as headings, unless two columns would get the same name."""
        names = index + joined([records.cells(record)[len(index) :] for record in range(top, end)])
        return None if _repeats(names) else Levels(range(top, end + bool(index)), names)

    def rows(top: int, end: int) -> list[list[str]]:
        """The rows from `top` to before `end`, if all have the usual width."""
        are_whole = all(n in top_rows.rows and top_rows.widths[n] == top_rows.width for n in range(top, end))
        return [top_rows.rows[record] for record in range(top, end)] if are_whole else []

    for top in range(header - _MAX_LEVELS + 1, header + 1):
        for end in range(max(top + 2, header + 1), top + _MAX_LEVELS + 1):
            found = rows(top, end + 1)
            if found and (index := _index_names(found, top_rows)) and (levels := named(top, end, index)):
                return levels
    is_repeated = _repeats(top_rows.rows[header])
    if pair := rows(header, header + 2):
        lower = pair[1]
        has_no_values = top_rows.misplaced_words(lower) > 1 and not any(map(is_value, lower))
        if has_no_values and (is_repeated or not (lower[0] or is_units(lower))):
            return named(header, header + 2, [])
    return named(header - 1, header + 1, []) if is_repeated and rows(header - 1, header + 1) else None


def _index_names(rows: list[list[str]], top_rows: TopRows) -> list[str]:
    """The last row's cells, if it names just the first columns, and the rows above it the others."""
    *levels, last = rows
    count = filled_count(last)
    index, top, lowest = last[:count], levels[0][count:], levels[-1][count:]
    if not (top and top[0] and all(lowest) and all(index)) or any(map(is_value, index)):
        return []
    if any(any(level[1:count]) for level in levels):
        return []
    # One sign is not enough: the last row could be data whose other values are missing.
    signs = (
        not levels[0][0],
        not all(top) or _repeats(top),
        top_rows.misplaced_words([""] * count + lowest) > 0,
    )
    return index if sum(signs) > 1 else []


def joined(levels: list[list[str]]) -> list[str]:
    """Join each column's headings. In a workbook, an upper one stands only above the first of its columns."""
    *upper, lowest = ([cell.strip() for cell in level] for level in levels)
    for level in upper:
        for place in range(1, len(level)):
            level[place] = level[place] or level[place - 1]
    return [" ".join(filter(None, parts)) for parts in zip(*upper, lowest, strict=True)]


def _repeats(names: list[str]) -> bool:
    return len(set(filter(None, names))) < filled_count(names)
