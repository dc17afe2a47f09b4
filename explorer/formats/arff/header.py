"""The declarations of an ARFF file. liac-arff decodes them, once we have taken out what it does not know.

That is: date patterns, weights, ranges, relational attributes, comments after a declaration, stray commas.
"""

import math
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import arff

from explorer.core.errors import DataError
from explorer.core.progress import Progress
from explorer.data.parsing.dates import java_regex
from explorer.data.parsing.numerals import float_or_nan
from explorer.data.schema import Attribute
from explorer.formats import limits
from explorer.formats.arff.tokens import quote, tokenize, unescape, unquote
from explorer.formats.receipt import cited

DEFAULT_DATE_FORMAT = "yyyy-MM-dd'T'HH:mm:ss"

_MENDED_TYPES = {"integer": "numeric", "date": "string", "relational": "string"}
"""liac-arff would cut the decimals off an integer, which Weka keeps, and knows neither of the others."""
_NAME_ESCAPES = {ord(character): f"\\{ord(character):03o}" for character in "\\'\"\n"}


class _Declaration(NamedTuple):
    """An @attribute line as liac-arff takes it, and what had to be taken out of it."""

    text: str
    name: str
    is_relational: bool
    weight: float
    date_format: str | None


class Header:
    """Reads `blocks` up to the @data line."""

    attributes: list[Attribute]
    relational: list[str]
    """The names of the relational attributes, which are read as strings."""
    lines: list[str]
    """The mended lines, which liac-arff needs again before each block of rows."""
    rest: bytes
    """What follows the word @data in its block."""
    line: int
    """The number of the line that was read last. In the end it is the @data line, where `rest` begins."""

    def __init__(self, blocks: Iterator[bytes], progress: Progress) -> None:
        self.relational, self.lines, self.line = [], [], 0
        self._declarations: list[_Declaration] = []
        lines = self._mended_lines(blocks, progress)
        try:
            decoded = arff.ArffDecoder().decode(lines, encode_nominal=True, return_type=arff.DENSE_GEN)
        except arff.BadAttributeName:
            name = cited(self._declarations[-1].name)
            cause = f"The attribute {name} is declared a second time. Rename one of them"
            raise DataError(cause, line=self.line) from None
        self.attributes = [
            _attribute(unescape(name), kind, declaration)
            for (name, kind), declaration in zip(decoded["attributes"], self._declarations, strict=True)
        ]

    def _mended_lines(self, blocks: Iterator[bytes], progress: Progress) -> Iterator[str]:
        """liac-arff takes these one at a time, so `line` is right if it refuses one."""
        self.lines.append("@relation data")  # liac-arff insists on it, but a dataset is named after its file
        yield self.lines[-1]
        depth = 0  # how many relational attributes are open
        for keyword, *words in self._tokenized_lines(blocks, progress):
            try:
                match keyword.lower():
                    case "@relation":
                        continue
                    case "@attribute":
                        declaration = _mend(words)
                        is_inner, depth = depth > 0, depth + declaration.is_relational
                        if is_inner:
                            continue
                        self._declarations.append(declaration)
                        self.relational += [declaration.name] * declaration.is_relational
                        limits.check_shape(0, len(self._declarations))
                        self.lines.append(declaration.text)
                    case "@end" if depth:
                        depth -= 1
                        continue
                    case "@data" if self._declarations and not depth:
                        self.rest = " ".join(words).encode() + b"\n" + self._block[self._position :]
                        self.lines.append("@data")
                    case _:
                        raise DataError(self._unexpected(keyword, depth))
            except DataError as error:
                error.line = self.line
                raise
            yield self.lines[-1]
        raise DataError("The file ends before its @data line. It may be cut short", line=self.line or None)

    def _tokenized_lines(self, blocks: Iterator[bytes], progress: Progress) -> Iterator[list[str]]:
        for block in blocks:
            self._block, self._position = block, 0
            while (start := self._position) < len(block):
                progress.check()
                self._position, self.line = block.index(b"\n", start) + 1, self.line + 1
                if words := tokenize(block[start : self._position - 1].decode()):
                    yield words

    def _unexpected(self, word: str, depth: int) -> str:
        if word.lower() == "@data" and depth:
            return f"The relational attribute {cited(self.relational[-1])} needs its @end before @data"
        if word.lower() == "@data":
            return "No attribute is declared. Put an @attribute line for each before @data"
        if self._declarations:
            remedy = "Put a line @data before the rows"
            return f"Found {cited(word)} where @attribute or @data should be. {remedy}"
        return f"Found {cited(word)} where @relation or @attribute should be. Begin a comment with %"


def _attribute(name: str, kind: str | list[str], declaration: _Declaration) -> Attribute:
    """From the name, and the type or the labels, that liac-arff has decoded."""
    if isinstance(kind, list):
        return Attribute(name, "nominal", tuple(kind), weight=declaration.weight)
    if declaration.date_format is not None:
        return Attribute(name, "date", date_format=declaration.date_format, weight=declaration.weight)
    return Attribute(name, "string" if kind == "STRING" else "numeric", weight=declaration.weight)


def _mend(words: list[str]) -> _Declaration:
    """A weight in braces may follow the type. Anything else there, such as a range, means nothing."""
    if len(words) < 2:
        raise DataError("An attribute needs a name and a type, as in: @attribute height numeric")
    name, rest, date_format = unquote(words[0]), words[2:], None
    kind = unquote(words[1]).lower()
    if kind == "{":
        labels = _labels(name, rest)
        rest = rest[len(labels) + 1 :]
        # liac-arff would take a double quote in a label for the end of the name.
        mended_type = "{" + ",".join(map(quote, labels)).replace('"', "\\042") + "}"
    elif kind in ("numeric", "real", "string", *_MENDED_TYPES):
        mended_type = _MENDED_TYPES.get(kind, kind)
    else:
        raise DataError(
            f"{cited(name)} has the unknown type {cited(words[1])}. Use numeric, string, date or "
            "{a,b}, and put quotes around a name with spaces"
        )
    if kind == "date":
        date_format = unquote(rest.pop(0)) if rest and rest[0] != "{" else DEFAULT_DATE_FORMAT
        try:
            java_regex(date_format)
        except ValueError as error:
            raise DataError(f"The date pattern {cited(date_format)} cannot be used: {error}") from None
    text = f'@attribute "{name.translate(_NAME_ESCAPES)}" {mended_type}'
    weight = _weight(name, rest) if rest[:1] == ["{"] else 1.0
    return _Declaration(text, name, kind == "relational", weight, date_format)


def _weight(name: str, words: list[str]) -> float:
    if words[2:3] == ["}"] and 0 <= (weight := float_or_nan(unquote(words[1]))) < math.inf:
        return weight
    raise DataError(
        f"Braces after the type of {cited(name)} must hold its weight: one number of 0 or more, as in {{0.5}}"
    )


def _labels(name: str, words: list[str]) -> list[str]:
    if "}" not in words:
        raise DataError(
            f"The labels of {cited(name)} lack their closing }}. Put quotes around a label with % or '"
        )
    labels = list(map(unquote, words[: words.index("}")]))
    if len(set(labels)) < len(labels):
        twice = Counter(labels).most_common(1)[0][0]
        raise DataError(f"{cited(name)} declares {cited(twice)} twice. Put quotes around a label with spaces")
    return labels
