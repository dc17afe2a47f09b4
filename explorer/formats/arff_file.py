"""Reading ARFF. Blocks of plain dense rows in a large file go to pandas in bulk; all others, line by line."""

import dataclasses
import itertools
import re
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.threads import parallel_map
from explorer.data.inference.dates import parse_java_dates
from explorer.data.schema import Attribute
from explorer.formats import limits
from explorer.formats.arff_header import read_header
from explorer.formats.arff_rows import RowDecoder, Rows
from explorer.formats.bulk import Dialect, Plan, Vocabulary, parse_block
from explorer.formats.dialect import tabbed
from explorer.formats.table import Request, Table
from explorer.formats.text import byte_count, line_count

BULK_BYTES = 300_000
"""A smaller file is read before pandas could be imported."""

_START = re.compile(rb"(?:\s|%[^\n]*)*+@(?:relation|attribute)\s", re.IGNORECASE)
_IDLE_LINE = re.compile(rb"\n(?:%[^\n]*)?(?=\n)")
_ODD_ESCAPE = re.compile(rb"""\\[^'"%\\]""")
_PLAIN_STRING = re.compile(r"""[^\0- %'"][^%'"]*(?<![\0- ])""")
_UNKNOWN = -np.inf


def looks_like_arff(block: bytes) -> bool:
    return bool(_START.match(block))


def read_arff(blocks: Iterator[bytes], request: Request) -> Table:
    attributes, bags, rest, data_line = read_header(blocks, request.progress)
    texts, first_lines = [], [data_line]
    for text in itertools.chain([rest], blocks):
        texts.append(text)
        first_lines.append(first_lines[-1] + line_count(text))
    limits.check_shape(first_lines[-1] - data_line - 1, len(attributes))
    vocabulary = Vocabulary()
    decoder, bulk = RowDecoder(attributes, vocabulary), _BulkDecoder(attributes, vocabulary)
    is_large, parts = sum(map(len, texts)) > BULK_BYTES, request.progress.split(len(texts))

    def decode(index: int) -> Rows:
        parts[index].check()
        text, texts[index] = texts[index], b""
        rows = (bulk.decode(text) if is_large else None) or decoder.decode(
            text, first_lines[index], parts[index]
        )
        parts[index].report(1)
        return rows

    found = parallel_map(decode, range(len(texts)))
    weights = np.concatenate([rows.weights for rows in found])
    values = np.empty((len(attributes), len(weights)))
    starts = np.cumsum([0] + [len(rows.weights) for rows in found])
    parallel_map(
        lambda j: np.copyto(values[:, starts[j] : starts[j + 1]], found[j].values), range(len(found))
    )
    for place, attribute in enumerate(attributes):
        if attribute.kind == "string":
            known = ~np.isnan(values[place])
            labels, values[place, known] = vocabulary.column(values[place, known])
            attributes[place] = dataclasses.replace(attribute, labels=tuple(labels))
    for name in bags:
        request.receipt.add("relational, so each bag of rows is read as one string", column=name)
    return Table(attributes, values, weights)


class _BulkDecoder:
    def __init__(self, attributes: list[Attribute], vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.numbers = np.array([attribute.kind == "numeric" for attribute in attributes])
        self.alike: dict[Attribute, list[int]] = defaultdict(list)
        for place in np.flatnonzero(~self.numbers):
            self.alike[dataclasses.replace(attributes[place], name="")].append(int(place))
        self.codes = {kind: {label: code for code, label in enumerate(kind.labels)} for kind in self.alike}

    def decode(self, block: bytes) -> Rows | None:
        """None unless every row is one on which the grammars of ARFF and CSV agree."""
        block = _plain_lines(block)
        lines, dialect = line_count(block), self._dialect(block)
        is_weighted = b"{" in block
        if (
            not lines
            or not dialect
            or (is_weighted and not block.count(b",{") == block.count(b"}\n") == lines)
        ):
            return None
        if is_weighted:
            block = block.replace(b",{", b",").replace(b"}\n", b"\n")
        numbers = np.append(self.numbers, [True] * is_weighted).astype(bool)
        try:
            values, texts, failed = parse_block(block, Plan(dialect, numbers, ~numbers, ["?"]))
        except ValueError:
            return None
        if failed.any() or values.shape[1] != lines or b"{" in block or b"}" in block:
            return None
        for kind, places in self.alike.items():
            positions = values[places].astype(np.intp)
            used = np.flatnonzero(np.bincount(positions.ravel()))
            meanings = np.empty(len(texts))
            meanings[used] = self._meanings(kind, [texts[position] for position in used])
            if (meanings[used] == _UNKNOWN).any():
                return None
            values[places] = meanings[positions]
        weights = values[-1] if is_weighted else np.ones(lines)
        # A gap without its ? is a doubled comma or a short row, neither of which is missing in ARFF.
        if (
            np.count_nonzero(np.isnan(values)) != byte_count(block, "?")
            or not 0 <= weights.min() <= weights.max() < np.inf
        ):
            return None
        return Rows(values[: len(self.numbers)], weights)

    def _dialect(self, block: bytes) -> Dialect | None:
        if b"?" in block and (b"'?'" in block or b'"?"' in block):
            return None
        has_escapes = b"\\" in block
        if has_escapes and (_ODD_ESCAPE.search(block) or any(not kind.is_nominal for kind in self.alike)):
            return None
        return Dialect(",", "'" if b"'" in block else '"', "\\" if has_escapes else "")

    def _meanings(self, kind: Attribute, texts: list[str]) -> Floats:
        if kind.is_nominal:
            values = np.array(
                [self.codes[kind].get(text, _UNKNOWN) if text else _UNKNOWN for text in texts], float
            )
        elif not all(map(_PLAIN_STRING.fullmatch, texts)):
            return np.full(len(texts), _UNKNOWN)
        elif kind.kind == "date":
            values = np.nan_to_num(parse_java_dates(texts, kind.date_format), nan=_UNKNOWN)
        else:
            values = self.vocabulary.positions(texts)
        return np.where([text == "?" for text in texts], np.nan, values)


def _plain_lines(block: bytes) -> bytes:
    """Without the blank lines, comment lines and odd separators that are common even in large files."""
    breaks = np.frombuffer(block, np.uint8) == ord("\n")
    if b"%" in block or breaks[0] or (breaks[1:] & breaks[:-1]).any():
        block = _IDLE_LINE.sub(b"", b"\n" + block)[1:]
    if not any(mark in block for mark in (b",", b"'", b'"')):
        return tabbed(block).replace(b"\t", b",")
    return block.replace(b",\n", b"\n") if block.endswith(b",\n") else block
