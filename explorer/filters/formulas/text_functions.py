"""The functions on texts. Each takes one row's values, and gives None where it has no answer."""

import functools
from typing import Any

from explorer.data.parsing.numerals import parse_numbers
from explorer.filters.formulas.values import Mistake

MAX_CHARACTERS = 1 << 29
"""Of all the texts that one formula makes. Without a limit, a few nested replacements would fill memory."""
TOO_MUCH_TEXT = f"A formula may make {MAX_CHARACTERS:,} characters of text, and this makes more"


def left(text: str, count: float) -> str:
    return text[: _count(count, text)]


def right(text: str, count: float) -> str:
    return text[len(text) - _count(count, text) :]


def mid(text: str, start: float, count: float) -> str:
    return left(text[_count(start - 1, text) :], count)


def before(text: str, mark: str) -> str | None:
    place = text.find(mark)
    return text[:place].strip() if place >= 0 else None


def after(text: str, mark: str) -> str | None:
    place = text.find(mark)
    return text[place + len(mark) :].strip() if place >= 0 else None


def between(text: str, opening: str, closing: str) -> str | None:
    rest = after(text, opening)
    return None if rest is None else before(rest, closing)


def word(text: str, number: float) -> str | None:
    words = text.split()
    if not 1 <= abs(number) <= len(words):
        return None
    return words[int(number) - 1 if number > 0 else int(number)]


def replace(text: str, old: str, new: str) -> str:
    if text.count(old) * len(new) > MAX_CHARACTERS:
        raise Mistake(TOO_MUCH_TEXT)
    return text.replace(old, new) if old else text


def number(text: str) -> float:
    return float(parse_numbers([text], ".").values[0])


def matches(text: str, pattern: str) -> bool:
    return compiled(pattern).fullmatch(text) is not None


def extract(text: str, pattern: str) -> str | None:
    expression = compiled(pattern)
    found = expression.search(text)
    return found.group(1 if expression.groups else 0) if found else None


@functools.lru_cache(maxsize=64)
def compiled(pattern: str) -> Any:
    """RE2 never backtracks, so its time grows only with the length of the text, whatever the pattern."""
    import re2

    options = re2.Options()
    options.log_errors = False
    try:
        return re2.compile(pattern, options)
    except (re2.error, UnicodeError) as error:
        reason = error.args[0]
        reason = reason.decode(errors="replace") if isinstance(reason, bytes) else reason
        raise Mistake(f"This pattern cannot be used: {reason}") from None


def _count(count: float, text: str) -> int:
    """A number of characters that the text has."""
    return int(min(max(count, 0), len(text)))
