"""Columns whose values are names of items or nodes, even if they were read as numbers."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from explorer.core.arrays import Bools, Floats, read_only
from explorer.core.errors import DataError, UnsuitableData
from explorer.core.progress import Progress
from explorer.core.system.threads import blocks
from explorer.data.dataset import Dataset
from explorer.data.schema import Schema
from explorer.learners.association.base import BLOCK


def value_codes(column: Floats) -> tuple[Floats, Floats]:
    """The distinct values, and each cell's position among them; NaN where missing."""
    known, codes = ~np.isnan(column), np.full(len(column), np.nan)
    values, codes[known] = np.unique(column[known], return_inverse=True)
    return values, read_only(codes, np.float64)


def coded(data: Dataset, index: int, progress: Progress) -> tuple[Sequence[str], Floats]:
    """A column as if it were nominal: its labels, and each cell's position among them."""
    attribute = data.attributes[index]
    if not attribute.is_numeric:
        return attribute.labels, data.column(index)
    values, codes = value_codes(data.column(index))
    labels: list[str] = []
    for block in blocks(len(values), BLOCK):
        progress.check()
        labels += map(attribute.text, values[block].tolist())
    return labels, codes


def column_named(schema: Schema, chosen: str, usual: str, taken: Iterable[int | None] = ()) -> int | None:
    """The column that the user chose, or else the first whose name has a word that matches `usual`."""
    if chosen:
        try:
            return schema.index(chosen)
        except DataError as error:
            raise UnsuitableData(error.cause) from None
    pattern, others = re.compile(rf"(?<![a-z])(?:{usual})(?:id|no|name|node)?(?![a-z])"), set(taken)
    names = (attribute.name.casefold() for attribute in schema.attributes)
    return next((j for j, name in enumerate(names) if j not in others and pattern.search(name)), None)


def mentioning(names: Sequence[str], word: str) -> Bools:
    word = word.casefold()
    return np.array([word in name.casefold() for name in names], bool)
