"""The rows of an ARFF file, dense or sparse. liac-arff decodes them.

A row in the usual form goes to it as it is. Our tokenizer mends the others, and explains a row that fails.
"""

import itertools
import math
import re
from array import array
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import arff
import numpy as np

from explorer.core.arrays import Floats
from explorer.core.errors import DataError
from explorer.core.progress import Progress
from explorer.core.text.number_format import counted
from explorer.data.parsing.dates import java_hint, parse_java_dates
from explorer.data.parsing.numerals import float_or_nan
from explorer.data.sparse import Sparse, from_entries, with_lines
from explorer.formats.arff.header import Header
from explorer.formats.arff.tokens import quote, tokenize, unquote
from explorer.formats.receipt import cited, listed, shortened

Strings = dict[int, list[str]]
"""For each string attribute, the texts in a block of rows. Its values in that block are indices of these."""

_VALUE = r"""(?:[^\0- \s,%{}'"]++|'[^'\\]*+'|"[^"\\]*+")"""
_PAIR = rf"[0-9]{{1,9}} {_VALUE}"
_USUAL_ROW = re.compile(rf"{_VALUE}(?:, ?{_VALUE})*+|\{{{_PAIR}(?:, ?{_PAIR})*+\}}")
"""Values or pairs between commas, with no weight, comment or escape. Weka and liac-arff agree on these."""
_QUOTING_ADVICE = "Put quotes around a value with spaces, commas, quotes or braces"


class Rows(NamedTuple):
    values: Floats | Sparse
    """Indexed [attribute, row]."""
    weights: Floats
    strings: Strings


class _Row(NamedTuple):
    line: int
    text: str
    """In a form that liac-arff takes."""
    weight: float = 1.0

    @property
    def is_sparse(self) -> bool:
        return self.text[0] == "{"


class _DenseCells:
    """Gathers rows as liac-arff gives them: a list or a dictionary of values, with None for a missing one."""

    def __init__(self, width: int, rows: int) -> None:
        self._values = np.zeros((rows, width))

    def set_row(self, position: int, cells: Any) -> None:
        if isinstance(cells, dict):
            self._values[position, list(cells)] = list(cells.values())
        else:
            self._values[position] = cells

    def with_columns(self, columns: dict[int, Floats]) -> Floats:
        """Indexed [attribute, row], with these columns in place of what the rows had."""
        for place, column in columns.items():
            self._values[:, place] = column
        return self._values.T


class _SparseCells:
    """As `_DenseCells`, but it makes a sparse matrix."""

    def __init__(self, width: int, rows: int) -> None:
        self._shape = width, rows
        self._places, self._positions, self._values = array("i"), array("i"), array("d")

    def set_row(self, position: int, cells: Any) -> None:
        cells = cells if isinstance(cells, dict) else dict(enumerate(cells))
        self._places.extend(cells)
        self._positions.extend([position] * len(cells))
        self._values.extend([math.nan if value is None else value for value in cells.values()])

    def with_columns(self, columns: dict[int, Floats]) -> Sparse:
        matrix = from_entries(self._places, self._positions, self._values, self._shape)
        return with_lines(matrix, np.array(list(columns), np.intp), np.array(list(columns.values())))


class RowDecoder:
    def __init__(self, header: Header) -> None:
        self.header, self.attributes = header, header.attributes
        self.text_places = [place for place, a in enumerate(self.attributes) if a.kind in ("string", "date")]
        self.unlabelled = [place for place, a in enumerate(self.attributes) if a.is_nominal and not a.labels]

    def decode(self, block: bytes, first_line: int, progress: Progress, as_sparse: bool = False) -> Rows:
        rows = []
        for line, text in enumerate(block.decode().split("\n"), first_line):
            progress.check()
            if _USUAL_ROW.fullmatch(text) and (text[0] == "{" or text.count(",") + 1 == len(self.attributes)):
                rows.append(_Row(line, text))
            elif words := tokenize(text):
                rows.append(self._mend(words, line))
        # What a sparse row leaves out is 0, the first label, or no text.
        values = (_SparseCells if as_sparse else _DenseCells)(len(self.attributes), len(rows))
        texts: dict[int, list[str | None]] = {place: [""] * len(rows) for place in self.text_places}
        for is_sparse in (False, True):
            positions = [position for position, row in enumerate(rows) if row.is_sparse == is_sparse]
            decoded = self._decode_with_liac([rows[position] for position in positions], is_sparse)
            for position, cells in zip(positions, decoded, strict=True):
                progress.check()
                for place in texts.keys() & cells.keys() if is_sparse else texts:
                    texts[place][position], cells[place] = cells[place], None
                values.set_row(position, cells)
        strings, columns = {}, {place: np.full(len(rows), np.nan) for place in self.unlabelled}
        for place, column in texts.items():
            if self.attributes[place].kind == "string":
                columns[place], strings[place] = index_strings(column)
            else:
                columns[place] = self._dates(place, column, rows)
        return Rows(values.with_columns(columns), np.array([row.weight for row in rows]), strings)

    def _decode_with_liac(self, rows: list[_Row], is_sparse: bool) -> Iterator[Any]:
        """A list of values for each dense row, or a dictionary of them for each sparse one."""
        if not rows:
            return
        lines = itertools.chain(self.header.lines, (row.text for row in rows))
        shape = arff.LOD_GEN if is_sparse else arff.DENSE_GEN
        decoded = arff.ArffDecoder().decode(lines, encode_nominal=True, return_type=shape)["data"]
        for row in rows:
            try:
                cells = next(decoded)
            except (arff.ArffException, ValueError):
                raise DataError(self._explain(row), line=row.line) from None
            if is_sparse and len(cells) <= row.text.count(","):  # liac-arff would overlook a repeated index
                self._split(tokenize(row.text), row.line)
            yield cells

    def _mend(self, words: list[str], line: int) -> _Row:
        """Take out the weight, and write the values in the usual way."""
        words, weight = [word if word in ("?", "{", "}") else quote(unquote(word)) for word in words], 1.0
        if len(words) > 3 and words[-3] == "{" and words[-1] == "}":
            words, weight = words[:-3], float_or_nan(words[-2])
            if not 0 <= weight < math.inf:
                raise DataError("The row's weight, in braces, must be a number of at least 0", line=line)
        places, values = self._split(words, line)
        if words[0] != "{":
            return _Row(line, ",".join(values), weight)
        pairs = (f"{place} {value}" for place, value in zip(places, values, strict=True))
        return _Row(line, "{" + ",".join(pairs) + "}", weight)

    def _split(self, words: list[str], line: int) -> tuple[Sequence[int], list[str]]:
        """The attributes that a row has values for, and those values. Raises DataError for a wrong shape."""
        width = len(self.attributes)
        if words[0] == "{":
            return _sparse_indices(words, width, line), words[2:-1:2]
        if len(words) != width:
            remedy = "Write ? for a missing value" if len(words) < width else _QUOTING_ADVICE
            verb = "is" if width == 1 else "are"
            cause = f"This row has {counted(len(words), 'value')}, but {width:,} {verb} declared"
            raise DataError(f"{cause}. {remedy}", line=line)
        if "{" in words or "}" in words:
            raise DataError(f"A brace is out of place. {_QUOTING_ADVICE}", line=line)
        return range(width), words

    def _explain(self, row: _Row) -> str:
        """Why liac-arff refused the row."""
        for place, word in zip(*self._split(tokenize(row.text), row.line), strict=True):
            attribute, text = self.attributes[place], unquote(word)
            name = shortened(attribute.name)
            if word != "?" and attribute.is_nominal and text not in attribute.labels:
                return (
                    f"{cited(text)} is not among the labels that {name} declares "
                    f"({listed(attribute.labels) or 'none'}). Mend the value, or add it to the declaration"
                )
            if word != "?" and attribute.kind == "numeric" and math.isnan(float_or_nan(text)):
                return (
                    f"{cited(text)} is no number, but {name} is numeric. Mend it, or write ? if it is missing"
                )
        return f"This row cannot be read. {_QUOTING_ADVICE}"

    def _dates(self, place: int, column: list[str | None], rows: list[_Row]) -> Floats:
        attribute = self.attributes[place]
        texts = [text or "" for text in column]
        is_missing = np.array([text is None for text in column], bool)
        timestamps = parse_java_dates(texts, attribute.date_format)
        for position in np.flatnonzero(np.isnan(timestamps) & ~is_missing):
            row = rows[position]
            if place in self._split(tokenize(row.text), row.line)[0]:
                hint = java_hint(attribute.date_format)
                raise DataError(
                    f"{cited(texts[position])} is no date of the form {cited(attribute.date_format)}, which "
                    f"{shortened(attribute.name)} declares. Mend the value or the declaration"
                    + (hint and f". In a pattern, {hint}"),
                    line=row.line,
                )
            timestamps[position] = 0  # a sparse row left it out
        return timestamps


def index_strings(column: list[str | None]) -> tuple[Floats, list[str]]:
    """For each text its index among those that are not None, or else NaN; and those texts."""
    is_known = np.array([text is not None for text in column], bool)
    return np.where(is_known, is_known.cumsum() - 1, np.nan), [text for text in column if text is not None]


def _sparse_indices(words: list[str], width: int, line: int) -> list[int]:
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
