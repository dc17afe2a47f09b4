"""What the text of a single cell means. The reader and the CSV writer share these rules."""

import re
import unicodedata
from collections.abc import Callable, Sequence

from explorer.data.parsing.dates import is_date
from explorer.data.parsing.numerals import is_number
from explorer.data.parsing.times import is_time
from explorer.formats.csv_injection import TEXT_MARK, is_formula

BLANKS = frozenset({"", "?"})
"""Missing in any column."""
MISSING_WORDS = frozenset(
    [
        "NA",
        "N/A",
        "n/a",
        "#N/A",
        "#NA",
        "<NA>",
        "NaN",
        "nan",
        "NaT",
        "NULL",
        "null",
        "\\N",
        "#DIV/0!",
        "#VALUE!",
        "#REF!",
        "#NAME?",
        "#NUM!",
        "#NULL!",
    ]
)
"""Missing among labels too, unless the column shows them to be labels."""
MISSING_NUMBERS = MISSING_WORDS | {
    spelling
    for word in [
        "na",
        "n.a.",
        "n.a",
        "n/a",
        "nan",
        "-nan",
        "none",
        "null",
        "nil",
        "missing",
        "unknown",
        "n.d.",
        "nd",
        "k.a.",
        "-",
        "--",
        "---",
        "–",
        "—",
        ".",
        "..",
        "...",
    ]
    for spelling in (word, word.upper(), word.title())
}
"""Missing among numbers and dates."""
WEIGHT_COLUMN = "{weight}"
"""The name under which delimited text carries row weights."""

_KEPT_AS_TEXT = re.compile(r'="(\d+)"')
"""How exports keep a spreadsheet from dropping leading zeros."""


def clean(text: str) -> str:
    """The text without differences that nobody sees in a spreadsheet, such as spaces around it."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).replace("\xa0", " ").strip("\ufeff\u200b")
    text = text.strip()
    found = _KEPT_AS_TEXT.fullmatch(text) if text.startswith("=") else None
    return found[1] if found else text


def is_value(text: str) -> bool:
    """Whether it is a number, a date or a time."""
    return is_number(text) or is_date_or_time(text)


def is_date_or_time(text: str) -> bool:
    return is_time(text) or is_date(text)


def has_text_mark(text: str) -> bool:
    """Whether it starts with a TEXT_MARK that protects the rest. The apostrophe of 'tis is not one."""
    if not text.startswith(TEXT_MARK):
        return False
    rest = text.lstrip(TEXT_MARK)
    is_missing = rest in BLANKS or rest in MISSING_NUMBERS
    return is_missing or rest == WEIGHT_COLUMN or rest != clean(rest) or is_formula(rest) or is_value(rest)


def read_label(text: str) -> str:
    """The label that a cell stands for."""
    return text[1:] if has_text_mark(text) else clean(text)


def mostly(texts: Sequence[str], test: Callable[[str], object]) -> bool:
    """Whether over half of the texts pass the test."""
    return 2 * sum(bool(test(text)) for text in texts) > len(texts)
