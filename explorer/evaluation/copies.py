"""Which rows are copies of each other. Rows are compared by a 64-bit hash of their values."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from explorer.core.arrays import Bools, Floats, Ints
from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.data.store import SparseStore

Hashes = NDArray[np.uint64]

_SAMPLED_ROWS = 2000
_MIN_ROWS_FOR_ID = 20
_WIDEST_ID_STEP = 5
"""Whole numbers that lie further apart, such as incomes, may all differ by chance."""


def compared_attributes(data: Dataset) -> list[int]:
    """All the attributes but the class and any ID, since a copy is often given an ID of its own."""
    others = [j for j in range(len(data.attributes)) if j != data.schema.class_index]
    if isinstance(data.store, SparseStore):
        return others
    return [j for j in others if not _is_id(data, j)] or others


def copy_groups(data: Dataset, progress: Progress) -> Ints:
    """For each row, the position of the first row that is the same."""
    hashes = row_hashes(data, compared_attributes(data), progress)
    _, first_rows, groups = np.unique(hashes, return_index=True, return_inverse=True)
    return first_rows[groups].astype(np.int32)


def has_copy_in(training: Dataset, tested: Dataset, progress: Progress) -> Bools:
    """For each tested row, whether a training row is the same. Both have the same attributes."""
    attributes = compared_attributes(training)
    return np.isin(row_hashes(tested, attributes, progress), row_hashes(training, attributes, progress))


def row_hashes(data: Dataset, attributes: Sequence[int], progress: Progress) -> Hashes:
    """The sum of the hashes of each row's values. A 0 adds nothing, so a sparse table needs little work."""
    if isinstance(data.store, SparseStore) and not any(_is_text(data, j) for j in attributes):
        cells = data.store.matrix[np.asarray(attributes, np.intp)].tocoo()
        sums = np.zeros(data.store.shape[1], np.uint64)
        np.add.at(sums, cells.col, value_hashes(cells.data, np.take(attributes, cells.row)))
        return sums.take(data.rows)
    sums = np.zeros(len(data), np.uint64)
    for attribute in attributes:
        progress.check()
        sums += column_hashes(data, attribute)
    return sums


def column_hashes(data: Dataset, attribute: int) -> Hashes:
    values = data.column(attribute)
    if _is_text(data, attribute):
        # Each file numbers its texts in its own way. The last entry stands for a missing text.
        texts = np.array([*map(hash, data.attributes[attribute].labels), np.nan], np.float64)
        values = texts[np.nan_to_num(values, nan=-1).astype(np.intp)]
    return value_hashes(values, np.array([attribute]))


def value_hashes(values: Floats, attributes: np.ndarray) -> Hashes:
    """Scramble the bits of each value with its attribute's number, by the last step of SplitMix64."""
    bits = np.where(np.isnan(values), np.nan, values).view(np.uint64)  # NaN has many bit patterns
    bits = bits + (attributes.astype(np.uint64) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    for shift, multiplier in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
        bits = (bits ^ (bits >> np.uint64(shift))) * np.uint64(multiplier)
    return np.where(values == 0, np.uint64(0), bits)


def _is_text(data: Dataset, attribute: int) -> bool:
    return data.attributes[attribute].kind == "string"


def _is_id(data: Dataset, attribute: int) -> bool:
    """Whether every row has another label, another text of one word, or another number of a series."""
    described = data.attributes[attribute]
    if len(data) < _MIN_ROWS_FOR_ID or described.kind == "date":
        return False
    if described.kind == "string" and any(" " in text for text in described.labels[:_SAMPLED_ROWS]):
        return False
    # The first rows rule out most columns at little cost.
    for rows in (data.take(slice(_SAMPLED_ROWS)), data):
        values = rows.column(attribute)
        if (values != np.floor(values)).any() or len(np.unique(values)) < len(values):
            return False
    return not described.is_numeric or values.max() - _WIDEST_ID_STEP * len(values) < values.min()
