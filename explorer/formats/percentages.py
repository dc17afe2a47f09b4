"""An .xlsx file stores 40 % as 0.4, and saves it in CSV as 40%. We read both as they are shown."""

import re
import warnings
import zipfile
from collections import Counter
from decimal import Decimal
from typing import Any, BinaryIO

_STYLES = "xl/styles.xml"
_MAY_HAVE_PERCENT = re.compile(rb'numFmtId="(?:9|10)"|formatCode="[^"]*%')
_LITERAL = re.compile(r'"[^"]*"|[\\_*].')
"""Parts of a number format in which a percent sign is only decoration."""
_ROWS_SEEN = 200


def percent_columns(file: BinaryIO, sheet: str) -> list[int]:
    """The columns, from 0, most of whose first numbers are shown as percentages. calamine cannot say."""
    if not zipfile.is_zipfile(file):
        return []
    with zipfile.ZipFile(file) as archive:
        if _STYLES not in archive.namelist() or not _MAY_HAVE_PERCENT.search(archive.read(_STYLES)):
            return []
    import openpyxl

    votes: Counter[int] = Counter()
    try:
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
            book[sheet].reset_dimensions()
            for row in book[sheet].iter_rows(max_row=_ROWS_SEEN):
                for place, cell in enumerate(row):
                    if type(cell.value) in (int, float):
                        votes[place] += 1 if "%" in _LITERAL.sub("", cell.number_format) else -1
    except Exception:  # it is stricter than calamine, and the values themselves have been read
        return []
    return [place for place, lead in votes.items() if lead > 0]


def as_shown(row: list[Any], places: list[int]) -> list[Any]:
    for place in places:
        if type(row[place]) in (int, float):
            row[place] = float(Decimal(repr(row[place])).scaleb(2))  # 0.07 * 100 is not 7
    return row
