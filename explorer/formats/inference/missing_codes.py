"""Numbers that stand for a missing value, such as -999: finding them, and reading them as missing."""

import re
from collections.abc import Sequence

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.text.number_format import plain
from explorer.data.parsing.numerals import parse_numbers

_NINES = re.compile(r"-9|-?99+(?:\.9+)?")
_MIN_REPEATS = 3
_MIN_OTHER_VALUES = 10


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
    for code in (low, high):
        is_nines = abs(code) >= 9 and bool(_NINES.fullmatch(plain(code)))
        if (
            low < high
            and (is_nines or (code < 0 and code.is_integer()))
            and _lies_apart(column, code, is_nines)
        ):
            return code
    return None


def _lies_apart(column: Floats, code: float, is_nines: bool) -> bool:
    is_code = column == code
    if np.count_nonzero(is_code) < (_MIN_REPEATS if not is_nines else 1 if abs(code) > 900 else 2):
        return False
    others = column[~is_code]
    low, high = np.fmin.reduce(others), np.fmax.reduce(others)
    gap = max(low - code, code - high)
    is_only_negative = code < 0 <= low and gap > 1
    if is_nines:
        return bool(low < high and (is_only_negative or gap > high - low))
    is_varied = len(np.unique(others[:1000])) > _MIN_OTHER_VALUES
    return bool(is_varied and (is_only_negative or gap > high - low))
