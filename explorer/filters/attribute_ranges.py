"""How a step names attributes, labels and rows: by name or, as Weka does, by ranges such as `1,3-last`."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from explorer.core.errors import DataError
from explorer.core.parameters import parameter
from explorer.core.text.number_format import counted
from explorer.data.parsing.dates import parse_dates
from explorer.data.parsing.numerals import float_or_nan
from explorer.data.schema import Attribute, Schema, loose, unambiguous

_RANGE = re.compile(r"\s*(\d{1,10}|first|last)\s*(?:-\s*(\d{1,10}|first|last)\s*)?")


def attribute_parameter(help: str, flag: str = "-C") -> Any:
    return parameter("last", "attributeIndex", flag, "Attribute", help, role="attribute", main=True)


def attributes_parameter(help: str, label: str = "Attributes") -> Any:
    return parameter((), "attributeIndices", "-R", label, help, role="attribute", main=True)


def invert_parameter(help: str = "Work on all the attributes but those named.") -> Any:
    return parameter(False, "invertSelection", "-V", "All but these", help)


def find_attributes(schema: Schema, words: Iterable[str], invert: bool = False) -> list[int]:
    """The attributes that the words name, in the data's order. A word is tried as a name, then as a range."""
    found = set(attributes_in_order(schema, words))
    return sorted(set(range(len(schema.attributes))) - found if invert else found)


def attributes_in_order(schema: Schema, words: Iterable[str]) -> list[int]:
    """The attributes in the order in which the words name them. A range such as last-first runs backwards."""
    count = len(schema.attributes)
    found: list[int] = []
    for word in words:
        index = schema.find(word)
        found += [index] if index is not None else _listed(word, count, "attribute", schema.index)
    return found


def find_attribute(schema: Schema, word: str) -> int:
    found = find_attributes(schema, [word])
    if len(found) != 1:
        raise DataError(f"Name one attribute, not {word!r}")
    return found[0]


def find_labels(attribute: Attribute, words: Iterable[str]) -> list[int]:
    exact = {label: code for code, label in enumerate(attribute.labels)}
    found: set[int] = set()
    for word in words:
        if word in exact:
            found.add(exact[word])
        else:
            found.update(_listed(word, len(exact), "label", lambda name: find_label(attribute, name)))
    return sorted(found)


def find_label(attribute: Attribute, word: str) -> int:
    if word in attribute.labels:
        return attribute.labels.index(word)
    code = unambiguous([loose(label) for label in attribute.labels]).get(loose(word))
    if code is None:
        raise DataError(f"{attribute.name} has no label {word!r}. It has {listing(attribute.labels, 8)}")
    return code


def read_value(attribute: Attribute, text: str) -> float:
    """The value that the user typed. An empty text, or `?`, is a missing value."""
    if text.strip() in ("", "?") and text not in attribute.labels:
        return math.nan
    if not attribute.is_numeric:
        return find_label(attribute, text)
    if attribute.kind == "date":
        dates = parse_dates([text.strip()])
        if dates.ambiguous or math.isnan(dates.values[0]):
            raise DataError(f"{attribute.name} takes a date such as 2024-12-31, not {text!r}")
        return float(dates.values[0])
    if not math.isfinite(number := float_or_nan(text)):
        raise DataError(f"{attribute.name} takes a number such as 1234.5, not {text!r}")
    return number


def _listed(word: str, count: int, noun: str, by_name: Callable[[str], int]) -> list[int]:
    """The positions that a list such as `1,3-5,petal` stands for."""
    ends = {"first": 1, "last": count}
    positions: list[int] = []
    for piece in word.split(","):
        if not (span := _RANGE.fullmatch(piece)):
            positions.append(by_name(piece.strip()))
            continue
        start, stop = (ends[end] if end in ends else int(end) for end in (span[1], span[2] or span[1]))
        low, high = sorted((start, stop))
        if low < 1 or high > count:
            raise DataError(f"There is no {noun} {piece.strip()}: they are numbered from 1 to {count}")
        positions.extend(range(low - 1, high)[:: 1 if start <= stop else -1])
    return positions


def unused_name(wanted: str, taken: set[str]) -> str:
    """`wanted`, with a number after it if that name is taken. The result is added to `taken`."""
    name, number = wanted, 1
    while name in taken:
        number += 1
        name = f"{wanted} {number}"
    taken.add(name)
    return name


def listing(names: Sequence[str], most: int = 3) -> str:
    """A list for a message, such as "a, b, c and 4 others"."""
    rest = len(names) - most
    return ", ".join(names) if rest <= 1 else f"{', '.join(names[:most])} and {counted(rest, 'other')}"


def scope(names: Sequence[str], invert: bool = False) -> str:
    """The named attributes, as text to put after a verb. It is empty if the step works on all of them."""
    if not names or tuple(names) == ("first-last",):
        return ""
    return f" {'all but ' if invert else ''}{listing(names)}"
