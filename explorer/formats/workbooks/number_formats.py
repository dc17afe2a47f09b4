"""A workbook stores 40 % as 0.4, and saves it in CSV as 40%. We read both as they are shown."""

import re
import zipfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal
from typing import Any, Literal
from xml.etree import ElementTree

Look = Literal["number", "percentage", "truth"]
Looks = Iterator[tuple[int, Look]]
"""The column, from 0, and the look of each number in a sheet's first rows."""

_ROWS_SEEN = 200
_MOST_WORDS = 20
"""With more, and no number among them, a column is not one of numbers."""
BUILT_IN_FORMATS = {9: "0%", 10: "0.00%"}
"""Excel's files give these by number alone."""
_LITERAL = re.compile(r'"[^"]*"|[\\_*].')
"""Parts of a number format in which a percent sign is only decoration."""


def look_of(number_format: str) -> Look:
    return "percentage" if "%" in _LITERAL.sub("", number_format) else "number"


def related_part(archive: zipfile.ZipFile, workbook: str, relation: str) -> str:
    """Where an Excel workbook keeps the sheet that it refers to by this ID."""
    relations = ElementTree.fromstring(archive.read(workbook.replace("xl/", "xl/_rels/") + ".rels"))
    target = {found.get("Id"): found.attrib["Target"] for found in relations}[relation]
    return target[1:] if target.startswith("/") else f"xl/{target}"


def telling_rows(rows: Iterable[list[Any]], width: int) -> int:
    """How many rows to look at: some hundreds, and on to the first number of a column that starts late."""
    words, count = dict.fromkeys(range(width), 0), _ROWS_SEEN
    for number, row in enumerate(rows, 1):
        for place in [place for place in words if row[place] != ""]:
            words[place] += 1
            if type(row[place]) in (int, float):
                count = max(count, number)
                del words[place]
            elif words[place] > _MOST_WORDS:
                del words[place]
        if not words:
            break
    return count


def column_looks(looks: Iterable[tuple[int, Look]]) -> dict[int, Look]:
    """The columns most of whose numbers are shown as something else."""
    votes: dict[int, Counter[Look]] = defaultdict(Counter)
    for column, look in looks:
        votes[column][look] += 1
    return {
        column: look
        for column, counts in votes.items()
        for look, count in counts.items()
        if look != "number" and 2 * count > counts.total()
    }


def as_shown(row: list[Any], looks: Mapping[int, Look]) -> list[Any]:
    for place, look in looks.items():
        if type(cell := row[place]) in (int, float):
            # In decimal, because 0.07 * 100 is not 7.
            row[place] = bool(cell) if look == "truth" else float(Decimal(repr(cell)).scaleb(2))
    return row
