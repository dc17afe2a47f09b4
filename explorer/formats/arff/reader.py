"""Reading an ARFF file: its header, and then its rows in blocks."""

import contextlib
import dataclasses
import itertools
import re
from collections.abc import Iterator

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.system.threads import parallel_map
from explorer.formats import limits
from explorer.formats.arff.dense_rows import decode_dense_rows
from explorer.formats.arff.header import Header
from explorer.formats.arff.rows import RowDecoder, Strings
from explorer.formats.delimited.parser import block_groups
from explorer.formats.encoding import line_count
from explorer.formats.inference.coded_texts import CodedTexts, concatenate
from explorer.formats.table import Request, Table

LARGE_FILE_BYTES = 300_000
"""liac-arff reads a smaller file in less time than it takes to import pandas."""

_START = re.compile(rb"(?:\s|%[^\n]*)*+@(?:relation|attribute)\s", re.IGNORECASE)
_BLANK_OR_COMMENT = re.compile(rb"\n(?:%[^\n]*)?(?=\n)")


def starts_like_arff(block: bytes) -> bool:
    return bool(_START.match(block))


def read_arff(blocks: Iterator[bytes], request: Request) -> Table:
    header = Header(blocks, request.progress)
    attributes, texts = header.attributes, [header.rest, *blocks]
    texts = [b"".join(texts[group]) for group in block_groups(len(texts), len(attributes))]
    first_lines = list(itertools.accumulate(map(line_count, texts), initial=header.line))
    limits.check_shape(first_lines[-1] - header.line - 1, len(attributes))
    row_texts = parallel_map(_without_blank_lines_and_comments, texts)
    ends = list(itertools.accumulate(map(line_count, row_texts), initial=0))
    block_rows = list(itertools.starmap(slice, itertools.pairwise(ends)))
    values = np.empty((len(attributes) + 1, ends[-1]))  # the weights come after the last attribute
    decoder, is_large = RowDecoder(header), sum(map(len, texts)) > LARGE_FILE_BYTES
    parts = request.progress.split(len(texts))

    def decode_block(index: int) -> Strings:
        out = values[:, block_rows[index]]
        if is_large:
            with contextlib.suppress(ValueError):
                return decode_dense_rows(row_texts[index], attributes, out)
        rows = decoder.decode(texts[index], first_lines[index], parts[index])
        count = len(rows.weights)
        out[:-1, :count], out[-1, :count], out[:, count:] = rows.values, rows.weights, np.nan
        return rows.strings

    def decode_and_report(index: int) -> Strings:
        strings = decode_block(index)
        parts[index].report(1)
        return strings

    strings = parallel_map(decode_and_report, range(len(texts)))
    for place, attribute in enumerate(attributes):
        if attribute.kind == "string":
            request.progress.check()
            labels = _join_strings(values[place], block_rows, [found[place] for found in strings])
            attributes[place] = dataclasses.replace(attribute, labels=labels)
    if np.isnan(values[-1]).any():  # some lines were no rows, such as those of nothing but spaces
        values = values.compress(~np.isnan(values[-1]), axis=1)
    for name in header.relational:
        request.receipt.add("relational, so each bag of rows is read as one string", column=name)
    for attribute in attributes if request.like is None else ():
        if attribute.weight != 1:
            request.receipt.add("an attribute weight, which only NaiveBayes uses", column=attribute.name)
    return Table(attributes, values[:-1], values[-1])


def _without_blank_lines_and_comments(text: bytes) -> bytes:
    text = text.lstrip(b"\n")
    is_break = np.frombuffer(text, np.uint8) == ord("\n")
    has_some = b"%" in text or (is_break[1:] & is_break[:-1]).any()
    return _BLANK_OR_COMMENT.sub(b"", b"\n" + text)[1:] if has_some else text


def _join_strings(column: Floats, block_rows: list[slice], texts: list[list[str]]) -> tuple[str, ...]:
    """Turn indices of each block's texts into indices of the labels that are returned."""
    known = ~np.isnan(column)
    codes = (column[rows][known[rows]].astype(np.int32) for rows in block_rows)
    labels, column[known] = concatenate(list(map(CodedTexts, texts, codes)))
    return tuple(labels)
