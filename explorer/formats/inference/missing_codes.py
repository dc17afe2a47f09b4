"""Numbers that stand for a missing value, such as -999: finding them, and reading them as missing."""

import re
from collections.abc import Sequence

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.text.number_format import plain
from explorer.data.parsing.numerals import parse_numbers

_NINES = re.compile(r"-9|-?99+(?:\.9+)?")
_MIN_REPEATS = 3
"""Of a code that is not all nines. Two of 99 are enough, and one of 999."""
_MIN_OTHER_VALUES = 10
_FIRST_ROWS = 200


def code_text(column: str, number: float) -> str:
    """The value of the option `missing` that concerns one column alone."""
    return f"{column}: {plain(number)}"


def missing_numbers(missing: Sequence[str]) -> dict[str, list[float]]:
    """The numbers in the option `missing`, by the name of their column. Those for any column are under ""."""
    parts = [text.rpartition(": ") for text in missing]
    found: dict[str, list[float]] = {}
    for (name, _, _), number in zip(parts, parse_numbers([part[2] for part in parts]).values, strict=True):
        if not np.isnan(number):
            found.setdefault(name, []).append(number)
    return found


def find_code(column: Floats, low: float, high: float) -> float | None:
    """The column's lowest or highest value, if it looks like a code and lies apart from the other values."""
    if low == high:
        return None
    if low < 0 and (low.is_integer() or _is_nines(low)) and _lies_apart(column, low, low + 1):
        return low
    return high if _is_nines(high) and _lies_apart(column, high, high - 1) else None


def _is_nines(number: float) -> bool:
    return (number <= -9 or number >= 99) and bool(_NINES.fullmatch(plain(number)))


def _lies_apart(column: Floats, code: float, neighbour: float) -> bool:
    if neighbour in column[:_FIRST_ROWS].tolist():  # most columns of whole numbers end here
        return False
    is_code, is_nines = column == code, _is_nines(code)
    if np.count_nonzero(is_code) < (_MIN_REPEATS if not is_nines else 1 if abs(code) > 900 else 2):
        return False
    others = column[~is_code]
    low, high = np.fmin.reduce(others), np.fmax.reduce(others)
    gap, is_only_negative = max(low - code, code - high), code < 0 <= low
    if not (gap > 1 and low < high and (is_only_negative or gap > high - low)):
        return False
    return is_nines or len(np.unique(others[:_FIRST_ROWS])) > _MIN_OTHER_VALUES
