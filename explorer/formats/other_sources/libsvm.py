"""The format of libsvm and SVMlight. A row is its class, then `index:value` for each value that is not 0."""

import io
import re
from collections.abc import Iterable
from typing import Any

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.errors import DataError
from explorer.data.schema import Attribute
from explorer.formats import limits
from explorer.formats.encoding import line_count
from explorer.formats.inference.adjustments import retype
from explorer.formats.inference.column_types import as_class
from explorer.formats.receipt import Fix, cited
from explorer.formats.sparse_table import sparse_table
from explorer.formats.table import Request, Table

_PREFIX = "att_"
"""As Weka names the attributes."""
_LINES_EXAMINED = 20
_ROW = re.compile(rb"[-+.,\deE]+(\s+qid:\d+)?(\s+\d+:[-+.\w]+)*+")
_NUMBER_AND_TIMES = re.compile(rb"\S+(\s+\d\d?:[0-5]\d)*")
"""Rows such as `3 10:45` are a table with times of day."""


def starts_like_libsvm(block: bytes) -> bool:
    lines = (
        line.partition(b"#")[0].strip() for line in block.split(b"\n", _LINES_EXAMINED)[:_LINES_EXAMINED]
    )
    rows = list(filter(None, lines))
    return all(map(_ROW.fullmatch, rows)) and not all(map(_NUMBER_AND_TIMES.fullmatch, rows))


def read_libsvm(blocks: list[bytes], request: Request) -> Table:
    from scipy import sparse

    matrix, classes = _rows(blocks, request)
    # A new file need not mention every attribute that the model knows.
    trained = _trained_indices(request)
    first = 0 if 0 in trained or (matrix.indices == 0).any() else 1
    matrix.resize(len(classes), max(matrix.shape[1], max(trained, default=0) + 1))
    attributes = [Attribute(f"{_PREFIX}{index}") for index in range(first, matrix.shape[1])]
    target = Attribute("class")
    if request.like is None and "class" not in request.receipt.options.column_choices():
        target, classes = as_class("class", classes, (), request.receipt) or (target, classes)
    values = sparse.vstack([matrix.T.tocsr()[first:], sparse.csr_array(classes[None])], format="csr")
    table = sparse_table([*attributes, target], values)
    table.class_name = target.name
    text = "Read as libsvm: the class comes last, and values that a row leaves out are 0"
    request.receipt.add(text, Fix("Read as a plain table", "separator", " "))
    retype(table, request)
    return table


def _rows(blocks: list[bytes], request: Request) -> tuple[Any, Floats]:
    """A sparse matrix indexed [row, index], and the class of each row."""
    from scipy import sparse

    matrices, classes, lines = [], [], 0
    for done, block in enumerate(blocks):
        request.progress.report(done / len(blocks))
        try:
            matrix, block_classes = _parsed(block)
        except (ValueError, OverflowError):
            raise _first_bad_line(block.split(b"\n"), lines) from None
        matrices.append(matrix)
        classes.append(block_classes)
        lines += line_count(block)
        limits.check_sparse_shape(lines, matrix.shape[1], sum(each.nnz for each in matrices))
    width = max(matrix.shape[1] for matrix in matrices)
    for matrix in matrices:
        matrix.resize(matrix.shape[0], width)
    return sparse.csr_array(sparse.vstack(matrices, format="csr")), np.concatenate(classes)


def _parsed(text: bytes) -> tuple[Any, Floats]:
    from sklearn.datasets import load_svmlight_file

    return load_svmlight_file(io.BytesIO(text), zero_based=True)


def _first_bad_line(lines: Iterable[bytes], lines_before: int) -> DataError:
    """The parser does not say where it failed, so each line is tried alone."""
    cause = "A row of libsvm is one class, then index:value pairs with rising indices"
    for number, line in enumerate(lines, lines_before + 1):
        try:
            _parsed(line)
        except (ValueError, OverflowError):
            return DataError(f"{cause}. This one is not: {cited(line.decode())}", line=number)
    return DataError(cause)


def _trained_indices(request: Request) -> set[int]:
    names = (attribute.name for attribute in request.like.attributes) if request.like else ()
    return {int(name.removeprefix(_PREFIX)) for name in names if re.fullmatch(rf"{_PREFIX}\d{{1,6}}", name)}
