"""What the text of a single cell means, to the reader and so to the writer."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence

from explorer.data.parsing.dates import is_date
from explorer.data.parsing.numerals import is_number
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


def tidied(text: str) -> str:
    """Without the differences that nobody sees in a spreadsheet."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).replace("\xa0", " ").strip("\ufeff\u200b")
    text = text.strip()
    found = _KEPT_AS_TEXT.fullmatch(text) if text.startswith("=") else None
    return found[1] if found else text


def are_tidy(texts: list[str]) -> bool:
    """Whether a quick look shows that `read_label` would change none of them."""
    joined = "".join(texts)
    is_plain = joined.isascii() and TEXT_MARK not in joined and '="' not in joined
    return is_plain and texts == list(map(str.strip, texts))


def is_value(text: str) -> bool:
    return is_number(text) or is_date(text)


def is_marked(text: str) -> bool:
    """Whether it starts with a TEXT_MARK that has a reason to be there, as that of 'tis has not."""
    if not text.startswith(TEXT_MARK):
        return False
    rest = text.lstrip(TEXT_MARK)
    is_missing = rest in BLANKS or rest in MISSING_NUMBERS
    return is_missing or rest == WEIGHT_COLUMN or rest != tidied(rest) or is_formula(rest) or is_value(rest)


def read_label(text: str) -> str:
    return text[1:] if is_marked(text) else tidied(text)


def mostly(texts: Sequence[str], test: Callable[[str], object]) -> bool:
    passed = failed = 0
    for text, count in Counter(texts).items():
        passed, failed = (passed + count, failed) if test(text) else (passed, failed + count)
        if 2 * passed > len(texts) or 2 * failed >= len(texts):
            break
    return 2 * passed > len(texts)
