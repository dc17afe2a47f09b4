"""Numbers as people write them: 1,234.5 and 1.234,5, $12, 40 %, (3.5), 40.4k."""

import math
import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.progress import Progress

# Ł stands for the pound sign in Central European text, whose code page has it in that place.
_UNIT = (
    r"(?:[A-Z]{1,2})?\$|[¢-¥₠-₿฿Ł%]|USD|EUR|GBP|CHF|JPY|INR|CAD|AUD|SEK|NOK|DKK|PLN|kr\.?|zł|Kč|Rs\.?|円|元"
)
_FORMATTED = re.compile(
    rf"(?P<sign>[-+]?) ?(?P<before>{_UNIT})? ?(?P<inner_sign>[-+(]?)"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]*[\d.,])?)(?P<exponent>[eE][-+]?\d+| ?[kKMB]|[mb]n|[mbT])?"
    rf"(?P<closing>\)?) ?(?P<after>{_UNIT})?(?P<last_sign>-?)",
    re.ASCII,
)
_MULTIPLIERS = {"k": "e3", "K": "e3", "M": "e6", "mn": "e6", "B": "e9", "bn": "e9"}
_MONEY_MULTIPLIERS = {"m": "e6", "b": "e9", "T": "e12"}
"""Without a currency these are more likely units, such as metres."""
_WITH_POINT = re.compile(
    r"(?:\d*|[1-9]\d{0,2}(?P<mark>[,' ])\d{3}(?:(?P=mark)\d{3})*|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.\d*)?"
)
_INFINITE = re.compile(r"[-+]?inf(inity)?", re.IGNORECASE | re.ASCII)
_TYPOGRAPHY = str.maketrans("−–’", "--'")
_SWAP_MARKS = str.maketrans(".,", ",.")
_LONGEST = 400

MAX_EXACT_INTEGER = 2.0**53
"""Above this a float loses digits of a whole number, which matters if the number is an ID."""
PLAIN = {
    mark: re.compile(rf"[-+]?(?:\d+(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][-+]?\d+)?", re.ASCII) for mark in ".,"
}
"""For each decimal mark, numbers as programs write them."""


class Numeral(NamedTuple):
    """The value of a text with a decimal point, and with a decimal comma; NaN where that does not fit."""

    with_point: float
    with_comma: float
    unit: str = ""


class Numbers(NamedTuple):
    values: Floats
    """NaN where the text is no number."""
    decimal: str
    ambiguous: str
    """A text such as 1,250 that could be read in two ways; empty if the other texts settle that."""
    units: frozenset[str]
    """The currency and percent signs that were dropped."""


def parse_numbers(
    texts: Sequence[str], decimal: str = "", usual: str = ".", progress: Progress | None = None
) -> Numbers:
    """Read numbers. Unless `decimal` is given or the texts show the mark, it is the `usual` one."""
    point, comma, units = np.empty(len(texts)), np.empty(len(texts)), set()
    for place, text in enumerate(texts):
        point[place], comma[place], unit = numeral(text)
        units.add(unit)
        if progress and not place % 1000:
            progress.check()
    shown = evident_decimal_mark(point, comma)
    mark = decimal or shown or usual
    values, others = (point, comma) if mark == "." else (comma, point)
    differing = np.flatnonzero((point < comma) | (point > comma))
    ambiguous = texts[differing[0]] if len(differing) and not (decimal or shown) else ""
    if not decimal:
        values = np.where(np.isnan(values), others, values)
    return Numbers(values, mark, ambiguous, frozenset(units - {""}))


def evident_decimal_mark(with_point: Floats, with_comma: Floats) -> str:
    """The decimal mark with which more of the texts are numbers; empty on a tie."""
    lead = int(np.isnan(with_comma).sum() - np.isnan(with_point).sum())
    return "" if lead == 0 else "." if lead > 0 else ","


def plain_number(text: str, decimal: str) -> float:
    """The number, if it is written as programs write it; otherwise NaN."""
    return float(text.replace(decimal, ".")) if PLAIN[decimal].fullmatch(text) else math.nan


def float_or_nan(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan


def is_number(text: str) -> bool:
    found = numeral(text)
    return not (math.isnan(found.with_point) and math.isnan(found.with_comma))


def numeral(text: str) -> Numeral:
    """Read a number that may have grouped digits, a unit, a multiplier such as k, or brackets for a minus."""
    if text[-4:-3] != "." and PLAIN["."].fullmatch(text) and "e" not in text.lower():  # the usual case
        value = float(text)
        return Numeral(value, math.nan if "." in text else value)
    text = unicodedata.normalize("NFKC", text).strip()
    if not text.isascii():
        text = text.translate(_TYPOGRAPHY)
    if text.startswith("(") and text.endswith(")"):  # an accountant's negative
        text = "-" + text[1:-1]
    found = _FORMATTED.fullmatch(text) if len(text) < _LONGEST else None
    if not found:
        value = float(text) if _INFINITE.fullmatch(text) else math.nan
        return Numeral(value, value)
    sign, before, inner_sign, digits, exponent, closing, after, last_sign = found.groups("")
    signs = sign + inner_sign + closing + last_sign
    is_unit = exponent in _MONEY_MULTIPLIERS and not (before or after)
    if signs not in ("", "+", "-", "()") or (before and after) or is_unit:
        return Numeral(math.nan, math.nan)
    exponent = _MULTIPLIERS.get(exponent.strip()) or _MONEY_MULTIPLIERS.get(exponent, exponent)
    factor = 1 if signs in ("", "+") else -1
    with_point, with_comma = _value(digits, exponent), _value(digits.translate(_SWAP_MARKS), exponent)
    return Numeral(factor * with_point, factor * with_comma, before or after)


def _value(digits: str, exponent: str) -> float:
    if not _WITH_POINT.fullmatch(digits):
        return math.nan
    return float(digits.replace(",", "").replace("'", "").replace(" ", "") + exponent)
