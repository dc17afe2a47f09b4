"""The one pandas call that turns a block of rows into numbers and texts, for CSV and for dense ARFF."""

import csv
import io
from collections.abc import Collection, Mapping, Sequence

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.system.threads import blocks
from explorer.formats.delimited.scanner import Dialect
from explorer.formats.inference.coded_texts import CodedTexts

_COLUMNS_PER_BLOCK = 2000
_NUMBER, _TEXT = np.dtype(np.float64), np.dtype(object)


def block_groups(count: int, width: int) -> list[slice]:
    """Which blocks to join before parsing. Each call has a cost per column, so a wide table needs fewer."""
    return blocks(count, 1 + width // _COLUMNS_PER_BLOCK)


def parse_block(
    text: bytes,
    dialect: Dialect,
    width: int,
    numbers: Mapping[int, Collection[str]],
    texts: Sequence[int],
    out: Floats,
    decimal: str = ".",
) -> dict[int, CodedTexts]:
    """Write the columns of `numbers` into `out`, indexed [column, row], and return the columns of `texts`.

    No row has more than `width` cells.
    `numbers` gives each column's spellings of a missing value. Any other cell that is no number raises
    ValueError. A number becomes the nearest float, as in Python. A short row ends in empty cells.
    """
    import pandas as pd

    types = dict.fromkeys(numbers, _NUMBER) | dict.fromkeys(texts, _TEXT)
    if not types:
        return {}
    # A first row of zeros tells pandas the width, and stops it from reading True and False as 1 and 0.
    zeros = dialect.separator.join("0" * width).encode() + b"\n"
    frame = pd.read_csv(  # type: ignore[call-overload]
        io.BytesIO(zeros + text),
        sep=dialect.separator,
        quotechar=dialect.quote or None,
        quoting=csv.QUOTE_MINIMAL if dialect.quote else csv.QUOTE_NONE,
        escapechar=dialect.escape or None,
        skipinitialspace=b" " in text,  # it slows pandas down
        skip_blank_lines=False,
        header=None,
        usecols=list(types),
        dtype=types,
        decimal=decimal,
        na_values=numbers,
        keep_default_na=False,
        low_memory=False,
    )
    found = {}
    for column, series in frame.items():
        values = series.to_numpy()[1:]
        if column in numbers:
            out[column] = values
        else:
            codes, distinct = pd.factorize(values)
            found[column] = CodedTexts(distinct.tolist(), codes.astype(np.int32))
    return found
