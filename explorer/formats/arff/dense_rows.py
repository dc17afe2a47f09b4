"""Blocks of plain dense rows in a large ARFF file, read as delimited text is."""

import math
import re
from typing import Any

import numpy as np

from explorer.core.arrays import Floats
from explorer.data.parsing.dates import parse_java_dates
from explorer.data.schema import Attribute
from explorer.formats.arff.rows import Strings, number, positioned
from explorer.formats.arff.tokens import value
from explorer.formats.delimited.bulk import Texts, read_numbers, read_texts
from explorer.formats.delimited.bulk_dates import read_moments, shape_of_pattern
from explorer.formats.delimited.dialect import tabbed
from explorer.formats.delimited.scanner import Dialect, scan
from explorer.formats.encoding import byte_count

_IDLE_LINE = re.compile(rb"\n(?:%[^\n]*)?(?=\n)")
_WEIGHT = re.compile(rb"\{(?<=,\{)[^\n,]+\}\n")
_QUOTED = r"""'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+\""""
_VALUE = re.compile(rf"""[ \t]*({_QUOTED}|[^\0- ,%{{}}'"]++(?: ++[^\0- ,%{{}}'"]++)*+)[ \t]*""")
"""One word; or several, as some programs write a label with spaces."""
_SIMPLE_VALUES = re.compile(r"""(?:[^\0- ,%{}'"]++\0|'(?!\?')[^\0'\\\n]*+'\0)*+""")
"""Texts that need only lose their quotes."""


class _Irregular(Exception):
    """The grammars of ARFF and CSV may not agree on some row."""


class BulkDecoder:
    def __init__(self, attributes: list[Attribute]) -> None:
        self.attributes = attributes
        is_number = np.array([attribute.kind == "numeric" for attribute in attributes])
        dates = ((place, a.date_format) for place, a in enumerate(attributes) if a.kind == "date")
        self.shapes = {place: shape for place, pattern in dates if (shape := shape_of_pattern(pattern))}
        self.numbers = np.flatnonzero(is_number).astype(np.int32)
        self.others = np.setdiff1d(np.flatnonzero(~is_number), list(self.shapes)).astype(np.int32)
        self.codes = {
            labels: {label: code for code, label in enumerate(labels)} | {None: math.nan}
            for labels in {attribute.labels for attribute in attributes}
        }

    def decode(self, text: bytes, values: Floats, rows: slice) -> Strings | None:
        """Fill in these rows of `values`, whose last column is the weights. None if they are not plain."""
        try:
            return self._decoded(_plain_lines(text), values, rows)
        except _Irregular:
            return None

    def _decoded(self, text: bytes, values: Floats, rows: slice) -> Strings:
        numbers, width, count = self.numbers, len(self.attributes), rows.stop - rows.start
        is_weighted = text.endswith(b"}\n")
        if is_weighted:
            text = _without_braces(text, count)
            numbers = np.append(numbers, np.int32(width))
        quote = "'" if b"'" in text else '"'
        dialect = Dialect(",", quote, "\\" if quote.encode() in text else "")
        block = scan(text, dialect)
        if not count or block.rows != count or (block.widths != width + is_weighted).any():
            raise _Irregular
        rest = read_numbers(block, numbers, Dialect(quote=""), ".", "?", math.inf, values, rows.start)
        rest.fill(values[:, rows], [_number(word) for word in _words(rest)])
        if not is_weighted:
            values[width, rows] = 1
        elif not 0 <= values[width, rows].min() <= values[width, rows].max() < math.inf:
            raise _Irregular
        for place, shape in self.shapes.items():
            self._fill(read_moments(block, place, dialect, shape, values, rows.start), values[:, rows])
        return self._fill(read_texts(block, self.others), values[:, rows])

    def _fill(self, found: Texts, values: Floats) -> Strings:
        words, meanings, strings = _words(found), np.empty(found.firsts[-1]), {}
        for place, span in found.spans():
            attribute = self.attributes[place]
            if attribute.kind == "string":
                meanings[span], strings[place] = positioned(words[span])
            else:
                meanings[span] = self._meanings(attribute, words[span])
        found.fill(values, meanings)
        return strings

    def _meanings(self, attribute: Attribute, words: list[str | None]) -> Floats | list[float]:
        if attribute.is_nominal:
            try:
                return list(map(self.codes[attribute.labels].__getitem__, words))
            except KeyError:
                raise _Irregular from None
        is_known = np.array([word is not None for word in words])
        moments = parse_java_dates([word or "" for word in words], attribute.date_format)
        if (np.isnan(moments) == is_known).any():
            raise _Irregular
        return moments


def _words(found: Texts) -> list[str | None]:
    """The value of each text; None if it is missing."""
    if _SIMPLE_VALUES.fullmatch(found.joined):
        texts: list[Any] = found.joined.replace("'", "").split("\0")[:-1]
        return [None if text == "?" else text for text in texts] if "?" in found.joined else texts
    texts = found.texts()
    words = {text: _word(text) for text in set(texts)}
    return [words[text] for text in texts]


def _word(text: str) -> str | None:
    if not (found := _VALUE.fullmatch(text)):
        raise _Irregular
    return None if found[1] == "?" else value(found[1])


def _number(word: str | None) -> float:
    if word is not None and math.isnan(number(word)):
        raise _Irregular
    return math.nan if word is None else number(word)


def _without_braces(text: bytes, rows: int) -> bytes:
    """With the weight of each row as its last value."""
    weights = _WEIGHT.findall(text)
    if not len(weights) == byte_count(text, "{") == byte_count(text, "}") == rows:
        raise _Irregular
    return text.translate(None, b"{}")


def without_idle_lines(text: bytes) -> bytes:
    """Those that are plainly blank or comments."""
    text = text.lstrip(b"\n")
    breaks = np.frombuffer(text, np.uint8) == ord("\n")
    has_more = b"%" in text or (breaks[1:] & breaks[:-1]).any()
    return _IDLE_LINE.sub(b"", b"\n" + text)[1:] if has_more else text


def _plain_lines(text: bytes) -> bytes:
    """Without the odd separators that are common even in large files."""
    if not any(mark in text for mark in (b",", b"'", b'"')):
        return tabbed(text).replace(b"\t", b",")
    return text.replace(b",\n", b"\n") if text.endswith(b",\n") else text
