"""Reading ARFF. Blocks of plain dense rows in a large file are read in bulk; all others, line by line."""

import dataclasses
import itertools
import re
from collections.abc import Iterator

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.system.threads import parallel_map
from explorer.formats import limits
from explorer.formats.arff.dense_rows import BulkDecoder, without_idle_lines
from explorer.formats.arff.header import read_header
from explorer.formats.arff.rows import RowDecoder, Strings
from explorer.formats.delimited import bulk
from explorer.formats.encoding import line_count
from explorer.formats.inference.vocabulary import joined
from explorer.formats.table import Request, Table

_START = re.compile(rb"(?:\s|%[^\n]*)*+@(?:relation|attribute)\s", re.IGNORECASE)


def looks_like_arff(block: bytes) -> bool:
    return bool(_START.match(block))


def read_arff(blocks: Iterator[bytes], request: Request) -> Table:
    attributes, bags, rest, data_line = read_header(blocks, request.progress)
    texts = [rest, *blocks]
    lines, plain, counts = zip(*parallel_map(_counted, texts), strict=True)
    first_lines = list(itertools.accumulate(lines, initial=data_line))
    limits.check_shape(sum(lines) - 1, len(attributes))
    slots = list(itertools.starmap(slice, itertools.pairwise(itertools.accumulate(counts, initial=0))))
    values = np.empty((len(attributes) + 1, sum(counts)))
    weights = values[-1]
    by_line, in_bulk = RowDecoder(attributes), BulkDecoder(attributes)
    is_large, parts = sum(map(len, texts)) > bulk.BULK_BYTES, request.progress.split(len(texts))

    def decode(index: int) -> Strings:
        parts[index].check()
        strings = in_bulk.decode(plain[index], values, slots[index]) if is_large else None
        if strings is None:
            rows = by_line.decode(texts[index], first_lines[index], parts[index])
            slot, count, strings = values[:, slots[index]], len(rows.weights), rows.strings
            slot[:-1, :count], slot[-1, :count], slot[:, count:] = rows.values, rows.weights, np.nan
        parts[index].report(1)
        return strings

    strings = parallel_map(decode, range(len(texts)))
    for place, attribute in enumerate(attributes):
        if attribute.kind == "string":
            request.progress.check()
            labels = _join_strings(values[place], slots, [found[place] for found in strings])
            attributes[place] = dataclasses.replace(attribute, labels=labels)
    if np.isnan(weights).any():  # some lines were idle after all, such as those of nothing but spaces
        values = values.compress(~np.isnan(weights), axis=1)
    for name in bags:
        request.receipt.add("relational, so each bag of rows is read as one string", column=name)
    for attribute in attributes if request.like is None else ():
        if attribute.weight != 1:
            request.receipt.add("an attribute weight, which only NaiveBayes uses", column=attribute.name)
    return Table(attributes, values[:-1], values[-1])


def _counted(text: bytes) -> tuple[int, bytes, int]:
    """Its number of lines, those of them that may be rows, and their number."""
    lines, plain = line_count(text), without_idle_lines(text)
    return lines, plain, lines if plain is text else line_count(plain)


def _join_strings(column: Floats, slots: list[slice], texts: list[list[str]]) -> tuple[str, ...]:
    """Turn positions among each block's texts into positions among the labels that are returned."""
    known = ~np.isnan(column)
    codes = (column[slot][known[slot]].astype(np.int32) for slot in slots)
    labels, column[known] = joined(list(zip(texts, codes, strict=True)))
    return tuple(labels)
