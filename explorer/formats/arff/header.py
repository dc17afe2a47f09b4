"""The declarations of an ARFF file."""

import contextlib
import dataclasses
import math
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from explorer.core.errors import DataError
from explorer.core.progress import Progress
from explorer.data.parsing.dates import java_form
from explorer.data.schema import Attribute
from explorer.formats import limits
from explorer.formats.arff.tokens import tokens, value
from explorer.formats.receipt import cited

DEFAULT_DATE_FORMAT = "yyyy-MM-dd'T'HH:mm:ss"


class Header(NamedTuple):
    attributes: list[Attribute]
    bags: list[str]
    """The relational attributes, which are read as strings."""
    rest: bytes
    """What follows the word @data in its block."""
    line: int
    """The line of @data, on which `rest` begins."""


def read_header(blocks: Iterator[bytes], progress: Progress) -> Header:
    attributes: dict[str, Attribute] = {}
    bags: list[str] = []
    open_bags = line = 0
    for block in blocks:
        start = 0
        while start < len(block):
            progress.check()
            end, line = block.index(b"\n", start) + 1, line + 1
            keyword, *words = tokens(block[start : end - 1].decode()) or [""]
            start = end
            try:
                match keyword.lower():
                    case "" | "@relation":
                        pass
                    case "@attribute":
                        attribute = _declared(words)
                        is_bag = words[1].lower() == "relational"
                        if not open_bags:
                            _add(attribute, attributes)
                            bags += [attribute.name] * is_bag
                        open_bags += is_bag
                    case "@end" if open_bags:
                        open_bags -= 1
                    case "@data" if open_bags:
                        raise DataError(
                            f"The relational attribute {cited(bags[-1])} needs its @end before @data"
                        )
                    case "@data" if attributes:
                        rest = " ".join(words).encode() + b"\n" + block[end:]
                        return Header(list(attributes.values()), bags, rest, line)
                    case "@data":
                        raise DataError(
                            "No attribute is declared. Put an @attribute line for each before @data"
                        )
                    case _:
                        raise DataError(_unexpected(keyword, bool(attributes)))
            except DataError as error:
                error.line = line
                raise
    raise DataError("The file ends before its @data line. It may be cut short", line=line or None)


def _add(attribute: Attribute, attributes: dict[str, Attribute]) -> None:
    if attribute.name in attributes:
        raise DataError(
            f"The attribute {cited(attribute.name)} is declared a second time. Rename one of them"
        )
    attributes[attribute.name] = attribute
    limits.check_shape(0, len(attributes))


def _unexpected(word: str, has_attributes: bool) -> str:
    if has_attributes:
        return f"Found {cited(word)} where @attribute or @data should be. Put a line @data before the rows"
    return f"Found {cited(word)} where @relation or @attribute should be. Begin a comment with %"


def _declared(words: list[str]) -> Attribute:
    """A weight in braces may follow the type. Anything else there, such as a range, means nothing."""
    if len(words) < 2:
        raise DataError("An attribute needs a name and a type, as in: @attribute height numeric")
    name, rest = value(words[0]), words[2:]
    match value(words[1]).lower():
        case "numeric" | "real" | "integer":
            attribute = Attribute(name)
        case "string" | "relational":
            attribute = Attribute(name, "string")
        case "date":
            pattern = value(rest.pop(0)) if rest and rest[0] != "{" else DEFAULT_DATE_FORMAT
            try:
                java_form(pattern)
            except ValueError as error:
                raise DataError(f"The date pattern {cited(pattern)} cannot be used: {error}") from None
            attribute = Attribute(name, "date", date_format=pattern)
        case "{":
            attribute = Attribute(name, "nominal", _labels(name, rest))
            rest = rest[len(attribute.labels) + 1 :]
        case _:
            raise DataError(
                f"{cited(name)} has the unknown type {cited(words[1])}. Use numeric, string, date or "
                "{a,b}, and put quotes around a name with spaces"
            )
    return dataclasses.replace(attribute, weight=_weight(name, rest)) if rest[:1] == ["{"] else attribute


def _weight(name: str, words: list[str]) -> float:
    with contextlib.suppress(ValueError):
        if words[2:3] == ["}"] and 0 <= (weight := float(value(words[1]))) < math.inf:
            return weight
    raise DataError(
        f"Braces after the type of {cited(name)} must hold its weight: one number of 0 or more, as in {{0.5}}"
    )


def _labels(name: str, words: list[str]) -> tuple[str, ...]:
    if "}" not in words:
        raise DataError(
            f"The labels of {cited(name)} lack their closing }}. Put quotes around a label with % or '"
        )
    labels = tuple(map(value, words[: words.index("}")]))
    if len(set(labels)) < len(labels):
        twice = Counter(labels).most_common(1)[0][0]
        raise DataError(f"{cited(name)} declares {cited(twice)} twice. Put quotes around a label with spaces")
    return labels
