"""A fast path: pandas reads the sparse rows of a large ARFF file, as one line for each index and value.

A block that has weights, strings, dates, a label with spaces or an error is left to `rows`.
"""

import math

import numpy as np

from explorer.core.arrays import Floats, Longs
from explorer.data.parsing.numerals import float_or_nan
from explorer.data.schema import Attribute
from explorer.data.sparse import from_entries
from explorer.formats.arff.dense_rows import cell_text
from explorer.formats.arff.rows import Rows
from explorer.formats.delimited.parser import parse_block
from explorer.formats.delimited.scanner import Dialect
from explorer.formats.inference.coded_texts import CodedTexts

_NUMERIC = -1
_COMMAS_TO_LINES = bytes.maketrans(b",", b"\n")


class SparseRowDecoder:
    def __init__(self, attributes: list[Attribute]) -> None:
        self._is_usable = all(a.kind == "numeric" or (a.is_nominal and a.labels) for a in attributes)
        # Thousands of attributes may declare the same labels, which are then looked up only once.
        places: dict[tuple[str, ...], int] = {}
        lists = [places.setdefault(a.labels, len(places)) if a.labels else _NUMERIC for a in attributes]
        self._label_list = np.array(lists, np.int64)
        self._codes = [{label: code for code, label in enumerate(labels)} for labels in places]

    def decode(self, text: bytes) -> Rows:
        """`text` has no blank lines or comment lines. Raises ValueError unless all its rows are regular."""
        lines, width = text.replace(b", ", b",").split(b"\n")[:-1], len(self._label_list)
        if not (self._is_usable and all(line[:1] == b"{" and line[-1:] == b"}" for line in lines)):
            raise ValueError("a row is not sparse, or an attribute needs the plain decoder")
        lengths = np.array([line.count(b",") + (len(line) > 2) for line in lines], np.intp)
        pairs = b"".join([line[1:-1] + b"\n" for line in lines if len(line) > 2]).translate(_COMMAS_TO_LINES)
        # If the total is right, a long pair means a short one too, whose empty value is refused below.
        if pairs.count(b" ") != lengths.sum() or b"\0" in pairs:
            raise ValueError("a pair is not an index and a value")
        numbers = np.empty((1, lengths.sum()))
        cells = parse_block(pairs, Dialect(" ", quote=""), 2, {0: ()}, [1], numbers)[1]
        if not ((numbers >= 0) & (numbers < width) & (numbers == np.floor(numbers))).all():
            raise ValueError("an index is out of range")
        indices = numbers[0].astype(np.int64)
        rows = np.repeat(np.arange(len(lines)), lengths)
        matrix = from_entries(rows, indices, self._values(indices, cells), (len(lines), width))
        if matrix.nnz < len(indices):
            raise ValueError("a row gives an index twice")
        return Rows(matrix.T, np.ones(len(lines)), {})

    def _values(self, indices: Longs, cells: CodedTexts) -> Floats:
        """Each distinct text is converted once for each list of labels."""
        texts, codes = cells
        lists, is_missing = self._label_list[indices], np.array([text == "?" for text in texts], bool)
        values = np.array([float_or_nan(text) for text in texts])[codes]
        nominal = np.flatnonzero(lists != _NUMERIC)
        distinct, places = np.unique(lists[nominal] * len(texts) + codes[nominal], return_inverse=True)
        found = []
        for key in distinct.tolist():
            label_list, code = divmod(key, len(texts))
            label = cell_text(texts[code])
            found.append(math.nan if label is None else self._codes[label_list].get(label, math.nan))
        values[nominal] = np.array(found, np.float64)[places]
        if (np.isnan(values) != is_missing[codes]).any():
            raise ValueError("a value does not fit its declaration")
        return values
