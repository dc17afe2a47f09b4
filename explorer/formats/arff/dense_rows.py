"""A fast path: pandas reads the dense rows of a large ARFF file, about 10 times as fast as liac-arff.

A block on which the grammars of ARFF and CSV might disagree, or that has an error, is left to `rows`.
"""

import math
import re

import numpy as np

from explorer.core.arrays import Floats
from explorer.data.parsing.dates import parse_java_dates
from explorer.data.schema import Attribute
from explorer.formats.arff.rows import Strings, index_strings
from explorer.formats.arff.tokens import unquote
from explorer.formats.delimited.dialect import spaces_to_tabs
from explorer.formats.delimited.parser import parse_block
from explorer.formats.delimited.scanner import Dialect, scan
from explorer.formats.encoding import byte_count, line_count

_WEIGHT = re.compile(rb"\{(?<=,\{)[^\n,]+\}\n")
_QUOTED = r"""'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+\""""
_VALUE = re.compile(rf"""[ \t]*({_QUOTED}|[^\0- ,%{{}}'"]++(?: ++[^\0- ,%{{}}'"]++)*+)[ \t]*""")
"""One token; or several words, as some programs write a label with spaces."""
_UNIT_SEPARATOR = "\x1f"


def decode_dense_rows(text: bytes, attributes: list[Attribute], out: Floats) -> Strings:
    """Fill in `out`, indexed [attribute, row], with the weights after the last attribute.

    `text` has no blank lines or comment lines. Raises ValueError unless all its rows are dense and regular.
    """
    width, rows = len(attributes), out.shape[1]
    text = _with_commas(text)
    numbers = [place for place, attribute in enumerate(attributes) if attribute.kind == "numeric"]
    others = [place for place, attribute in enumerate(attributes) if attribute.kind != "numeric"]
    out[width] = 1
    if text.endswith(b"}\n"):
        if not len(_WEIGHT.findall(text)) == text.count(b"{") == text.count(b"}") == rows:
            raise ValueError("braces hold something other than a weight for each row")
        text, numbers = text.translate(None, b"{}"), [*numbers, width]
    cells = len(numbers) + len(others)
    text, separator = _separate_values(text)
    # If the total is right, a long row means a short one too, whose empty cells are refused below.
    if not rows or byte_count(text, separator) != rows * (cells - 1):
        raise ValueError("a row has another number of values")
    columns = parse_block(
        text, Dialect(separator, quote=""), cells, dict.fromkeys(numbers, ("?",)), others, out
    )
    if not 0 <= out[width].min() <= out[width].max() < math.inf:
        raise ValueError("a weight is out of range")
    strings = {}
    for place, (distinct, codes) in columns.items():
        texts = [cell_text(cell) for cell in distinct]
        if attributes[place].kind == "string":
            values, strings[place] = index_strings(texts)
        else:
            values = _labels_or_dates(attributes[place], texts)
        out[place] = values[codes]
    return strings


def _with_commas(text: bytes) -> bytes:
    """Mend the separators that are common even in large files: spaces, and a comma after each row."""
    if not any(mark in text for mark in (b",", b"'", b'"')):
        return spaces_to_tabs(text).replace(b"\t", b",")
    return text.replace(b",\n", b"\n") if text.endswith(b",\n") else text


def _separate_values(text: bytes) -> tuple[bytes, str]:
    """pandas knows neither ARFF's escapes nor that '?' is a label, so it must leave the quotes alone.

    The commas between values are therefore replaced by a character that no value holds, which is returned.
    """
    quote = "'" if b"'" in text else '"'
    if quote.encode() not in text:
        return text, ","
    if _UNIT_SEPARATOR.encode() in text:
        raise ValueError("a value holds the new separator")
    block = scan(text, Dialect(",", quote, "\\"))
    if block.rows != line_count(text):
        raise ValueError("a quote is not closed on its line")
    letters = np.frombuffer(text, np.uint8).copy()
    letters[block.delimiters[1:]] = ord(_UNIT_SEPARATOR)
    letters[block.bounds()[1:] - 1] = ord("\n")
    return letters.tobytes(), _UNIT_SEPARATOR


def cell_text(cell: str) -> str | None:
    """The cell without its quotes, or None if it means missing."""
    if not (found := _VALUE.fullmatch(cell)):
        raise ValueError("a cell is not one value")
    return None if found[1] == "?" else unquote(found[1])


def _labels_or_dates(attribute: Attribute, texts: list[str | None]) -> Floats:
    if attribute.is_nominal:
        codes: dict[str | None, int] = {label: code for code, label in enumerate(attribute.labels)}
        values = np.array([codes.get(text, math.nan) for text in texts], np.float64)
    else:
        values = parse_java_dates([text or "" for text in texts], attribute.date_format)
    if (np.isnan(values) != [text is None for text in texts]).any():
        raise ValueError("a value does not fit its declaration")
    return values
