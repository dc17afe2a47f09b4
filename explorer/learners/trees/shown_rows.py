"""The rows that a user may see while drawing or editing a tree. The others are kept for testing it."""

import functools
from typing import Any

import numpy as np

from explorer.core.arrays import Ints, read_only
from explorer.core.parameters import parameter
from explorer.core.random import generator, permutation
from explorer.data.dataset import Dataset

_SHOWN_SHARE = 2 / 3


def rows_parameter() -> Any:
    help = "Decides which two thirds of the rows were shown to the user. Those are never test rows."
    return parameter(0, "rows", "-N", "Rows of the file", help, low=0, high=200_000_000)


def rows_of_file(source: Dataset) -> int:
    return int(source.row_ids.max(initial=-1)) + 1


@functools.lru_cache(1)
def shown_row_ids(rows: int) -> Ints | None:
    """The same rows are shown every time, so the user never sees the test rows by starting again."""
    if not rows:
        return None
    return read_only(np.sort(permutation(generator(1), rows)[: round(rows * _SHOWN_SHARE)]), np.int32)
