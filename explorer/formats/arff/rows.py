"""The rows of an ARFF file. Our tokenizer cleans each line, and liac-arff decodes it."""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import arff
import numpy as np

from explorer.core.arrays import Floats
from explorer.core.errors import DataError
from explorer.core.progress import Progress
from explorer.core.text.number_format import counted
from explorer.data.parsing.dates import java_hint, parse_java_dates
from explorer.data.schema import Attribute
from explorer.formats.arff.tokens import tokens, value, written
from explorer.formats.receipt import cited, listed, shortened

Strings = dict[int, list[str]]
"""For each string attribute, the texts of a block of rows, among which its values are positions."""


class Rows(NamedTuple):
    values: Floats
    """Indexed [attribute, row]."""
    weights: Floats
    strings: Strings


class _Row(NamedTuple):
    line: int
    indices: Sequence[int]
    """The attribute of each word; a range if the row is dense."""
    words: list[str]
    weight: float

    @property
    def is_dense(self) -> bool:
        return isinstance(self.indices, range)

    def cleaned(self) -> str:
        if self.is_dense:
            return ",".join(self.words)
        return (
            "{"
            + ",".join(f"{index} {word}" for index, word in zip(self.indices, self.words, strict=True))
            + "}"
        )


class RowDecoder:
    def __init__(self, attributes: list[Attribute]) -> None:
        self.attributes = attributes
        self.text_places = [place for place, a in enumerate(attributes) if a.kind in ("string", "date")]
        self.unlabelled = [place for place, a in enumerate(attributes) if a.is_nominal and not a.labels]

    def decode(self, block: bytes, first_line: int, progress: Progress) -> Rows:
        rows = []
        for line, text in enumerate(block.decode().split("\n"), first_line):
            progress.check()
            if words := tokens(text):
                if not text.isascii() or "'" in text or '"' in text:
                    words = [word if word in "?{}" else written(value(word)) for word in words]
                rows.append(self._shaped(words, line))
        # What a sparse row leaves out is 0, the first label, or no text.
        values = np.zeros((len(rows), len(self.attributes)))
        texts: dict[int, list[str | None]] = {place: [""] * len(rows) for place in self.text_places}
        for is_dense in (True, False):
            positions = [position for position, row in enumerate(rows) if row.is_dense == is_dense]
            decoded = self._decoded([rows[position] for position in positions], is_dense)
            for position, cells in zip(positions, decoded, strict=True):
                progress.check()
                for place in texts if is_dense else texts.keys() & cells.keys():
                    texts[place][position], cells[place] = cells[place], None
                if is_dense:
                    values[position] = cells
                else:
                    values[position, list(cells)] = list(cells.values())
        strings = {}
        for place, column in texts.items():
            if self.attributes[place].kind == "string":
                values[:, place], strings[place] = positioned(column)
            else:
                values[:, place] = self._dates(place, column, rows)
        values[:, self.unlabelled] = np.nan
        return Rows(values.T, np.array([row.weight for row in rows]), strings)

    def _shaped(self, words: list[str], line: int) -> _Row:
        width, weight = len(self.attributes), 1.0
        if len(words) > 3 and words[-3] == "{" and words[-1] == "}":
            words, weight = words[:-3], number(words[-2])
            if not 0 <= weight < math.inf:
                raise DataError("The row's weight, in braces, must be a number of at least 0", line=line)
        if words[0] == "{":
            return _Row(line, _indices(words, width, line), words[2:-1:2], weight)
        if len(words) != width or "{" in words or "}" in words:
            remedy = "Write ? for a missing value" if len(words) < width else _QUOTING
            verb = "is" if width == 1 else "are"
            cause = f"This row has {counted(len(words), 'value')}, but {width:,} {verb} declared. {remedy}"
            raise DataError(
                cause if len(words) != width else f"A brace is out of place. {_QUOTING}", line=line
            )
        return _Row(line, range(width), words, weight)

    def _decoded(self, rows: list[_Row], is_dense: bool) -> Iterator[Any]:
        if not rows:
            return
        lines = itertools.chain(self._declarations(), (row.cleaned() for row in rows))
        shape = arff.DENSE_GEN if is_dense else arff.LOD_GEN
        decoded = arff.ArffDecoder().decode(lines, encode_nominal=True, return_type=shape)["data"]
        for row in rows:
            try:
                yield next(decoded)
            except (arff.ArffException, ValueError):
                raise DataError(self._fault(row), line=row.line) from None

    def _declarations(self) -> Iterator[str]:
        """The header in the few forms that liac-arff gets right."""
        yield "@relation rows"
        for place, attribute in enumerate(self.attributes):
            labels = ",".join(map(written, attribute.labels)) or "?"
            kind = {"numeric": "real", "nominal": f"{{{labels}}}"}.get(attribute.kind, "string")
            yield f"@attribute a{place} {kind}"
        yield "@data"

    def _fault(self, row: _Row) -> str:
        for place, word in zip(row.indices, row.words, strict=True):
            attribute, text = self.attributes[place], value(word)
            name = shortened(attribute.name)
            if word != "?" and attribute.is_nominal and text not in attribute.labels:
                return (
                    f"{cited(text)} is not among the labels that {name} declares "
                    f"({listed(attribute.labels) or 'none'}). Mend the value, or add it to the declaration"
                )
            if word != "?" and attribute.kind == "numeric" and math.isnan(number(text)):
                return (
                    f"{cited(text)} is no number, but {name} is numeric. Mend it, or write ? if it is missing"
                )
        return f"This row cannot be read. {_QUOTING}"

    def _dates(self, place: int, column: list[str | None], rows: list[_Row]) -> Floats:
        attribute = self.attributes[place]
        texts = [text or "" for text in column]
        is_missing = np.array([text is None for text in column], bool)
        moments = parse_java_dates(texts, attribute.date_format)
        for position in np.flatnonzero(np.isnan(moments) & ~is_missing):
            if place in rows[position].indices:
                hint = java_hint(attribute.date_format)
                raise DataError(
                    f"{cited(texts[position])} is no date of the form {cited(attribute.date_format)}, which "
                    f"{shortened(attribute.name)} declares. Mend the value or the declaration"
                    + (hint and f". In a pattern, {hint}"),
                    line=rows[position].line,
                )
            moments[position] = 0
        return moments


def positioned(words: list[Any]) -> tuple[Floats, list[str]]:
    """The position of each among those that are not None, which are given too."""
    if None not in words:
        return np.arange(len(words), dtype=np.float64), words
    is_known = np.array([word is not None for word in words])
    return np.where(is_known, is_known.cumsum() - 1, np.nan), [word for word in words if word is not None]


_QUOTING = "Put quotes around a value with spaces, commas, quotes or braces"


def _indices(words: list[str], width: int, line: int) -> list[int]:
    pairs = words[1:-1]
    if words[-1] != "}" or len(pairs) % 2 or "{" in pairs or "}" in pairs:
        raise DataError(
            "A sparse row needs pairs of index and value in braces, as in {0 2.5,3 yes}", line=line
        )
    indices = [int(word) if word.isdecimal() and len(word) < 10 else width for word in pairs[::2]]
    if indices and max(indices) >= width:
        wrong = pairs[2 * indices.index(max(indices))]
        raise DataError(
            f"{cited(wrong)} is no index of an attribute: they run from 0 to {width - 1}", line=line
        )
    if len(set(indices)) < len(indices):
        raise DataError("This sparse row gives an index twice. Remove one of the two", line=line)
    return indices


def number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan
