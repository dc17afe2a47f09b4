"""Reading an ARFF file: its header, and then its rows in blocks."""

import contextlib
import dataclasses
import itertools
import re
from collections.abc import Iterator

import numpy as np

from explorer.core.system.threads import parallel_map
from explorer.data.sparse import FEWEST_CELLS, stacked
from explorer.formats import limits
from explorer.formats.arff.dense_rows import decode_dense_rows
from explorer.formats.arff.header import Header
from explorer.formats.arff.rows import RowDecoder, Rows, Strings
from explorer.formats.arff.sparse_rows import SparseRowDecoder
from explorer.formats.delimited.parser import block_groups
from explorer.formats.encoding import byte_count, line_count
from explorer.formats.inference.coded_texts import CodedTexts, concatenate
from explorer.formats.sparse_table import sparse_table
from explorer.formats.table import Request, Table

LARGE_FILE_BYTES = 300_000
"""liac-arff reads a smaller file in less time than it takes to import pandas."""

_START = re.compile(rb"(?:\s|%[^\n]*)*+@(?:relation|attribute)\s", re.IGNORECASE)
_SPARSE_ROW = re.compile(rb"^[ \t]*\{", re.MULTILINE)
_BLANK_OR_COMMENT = re.compile(rb"\n(?:%[^\n]*)?(?=\n)")


def starts_like_arff(block: bytes) -> bool:
    return bool(_START.match(block))


def read_arff(blocks: Iterator[bytes], request: Request) -> Table:
    header = Header(blocks, request.progress)
    attributes, texts = header.attributes, [header.rest, *blocks]
    rows = sum(map(line_count, texts)) - 1
    # Strings, dates and attributes without labels have a stored value in every row.
    full = sum(not (a.kind == "numeric" or (a.is_nominal and a.labels)) for a in attributes)
    stored = sum(byte_count(text, ",") for text in texts) + rows * (full + 1)
    is_sparse = stored * 2 < rows * len(attributes) >= FEWEST_CELLS and any(map(_SPARSE_ROW.search, texts))
    if is_sparse:
        limits.check_sparse_shape(rows, len(attributes), stored)
    else:
        limits.check_shape(rows, len(attributes))
    table = (_read_sparse_rows if is_sparse else _read_dense_rows)(header, texts, request)
    for name in header.relational:
        request.receipt.add("relational, so each bag of rows is read as one string", column=name)
    for attribute in attributes if request.like is None else ():
        if attribute.weight != 1:
            request.receipt.add("an attribute weight, which only NaiveBayes uses", column=attribute.name)
    return table


def _read_sparse_rows(header: Header, texts: list[bytes], request: Request) -> Table:
    """It empties `texts`, to free their memory before the table is put together."""
    attributes, groups = header.attributes, block_groups(len(texts), len(header.attributes) // 8)
    first_lines = list(itertools.accumulate(map(line_count, texts), initial=header.line))
    fast, plain = SparseRowDecoder(attributes), RowDecoder(header)
    parts = request.progress.split(len(groups))

    def decode_group(index: int) -> list[Rows]:
        group, decoded = groups[index], list[Rows]()
        try:
            for text in texts[group]:
                parts[index].report(len(decoded) / len(texts[group]))
                decoded.append(fast.decode(_without_blank_lines_and_comments(text)))
        except ValueError:
            decoded = [plain.decode(b"".join(texts[group]), first_lines[group.start], parts[index], True)]
        texts[group] = [b""] * len(texts[group])
        parts[index].report(1)
        return decoded

    decoded = list(itertools.chain.from_iterable(parallel_map(decode_group, range(len(groups)))))
    weights, strings = np.concatenate([rows.weights for rows in decoded]), [rows.strings for rows in decoded]
    block_rows = _slices([len(rows.weights) for rows in decoded])
    matrix = stacked([rows.values.T for rows in decoded], len(attributes))
    del decoded
    table = sparse_table(attributes, matrix.T, weights)
    _label_strings(table, block_rows, strings, request)
    return table


def _read_dense_rows(header: Header, texts: list[bytes], request: Request) -> Table:
    """The rows may be written sparsely, but they are put into a dense table."""
    attributes = header.attributes
    texts[:] = [b"".join(texts[group]) for group in block_groups(len(texts), len(attributes))]
    first_lines = list(itertools.accumulate(map(line_count, texts), initial=header.line))
    row_texts = parallel_map(_without_blank_lines_and_comments, texts)
    block_rows = _slices(list(map(line_count, row_texts)))
    values = np.empty((len(attributes) + 1, block_rows[-1].stop))  # the weights come after the last attribute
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
    _label_strings(Table(attributes, values), block_rows, strings, request)
    if np.isnan(values[-1]).any():  # some lines were no rows, such as those of nothing but spaces
        values = values.compress(~np.isnan(values[-1]), axis=1)
    return Table(attributes, values[:-1], values[-1])


def _slices(lengths: list[int]) -> list[slice]:
    return list(itertools.starmap(slice, itertools.pairwise(itertools.accumulate(lengths, initial=0))))


def _without_blank_lines_and_comments(text: bytes) -> bytes:
    text = text.lstrip(b"\n")
    is_break = np.frombuffer(text, np.uint8) == ord("\n")
    has_some = b"%" in text or (is_break[1:] & is_break[:-1]).any()
    return _BLANK_OR_COMMENT.sub(b"", b"\n" + text)[1:] if has_some else text


def _label_strings(table: Table, block_rows: list[slice], strings: list[Strings], request: Request) -> None:
    """Give each string attribute its labels. Its values were indices of each block's own texts."""
    for place, attribute in enumerate(table.attributes):
        if attribute.kind == "string":
            request.progress.check()
            column = table.values[place]
            known = ~np.isnan(column)
            codes = (column[rows][known[rows]].astype(np.int32) for rows in block_rows)
            texts = (found[place] for found in strings)
            labels, column[known] = concatenate(list(map(CodedTexts, texts, codes)))
            table.values[place] = column
            table.attributes[place] = dataclasses.replace(attribute, labels=tuple(labels))
