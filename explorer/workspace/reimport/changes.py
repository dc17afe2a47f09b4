"""Checking whether a file still holds the data that was read from it. Call these on a worker thread."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from explorer.core.errors import UserError
from explorer.data.dataset import Dataset
from explorer.data.sparse import SparseMatrix, sparse_columns


def have_same_values(one: Dataset, other: Dataset) -> bool:
    everything = range(len(one.attributes))
    if len(one.attributes) != len(other.attributes) or not np.array_equal(one.weights, other.weights):
        return False
    if not (one.store.is_sparse and other.store.is_sparse):
        return all(np.array_equal(one.column(j), other.column(j), equal_nan=True) for j in everything)
    first, second = (SparseMatrix.of(sparse_columns(data, everything)) for data in (one, other))
    return (
        np.array_equal(first.starts, second.starts)
        and np.array_equal(first.places, second.places)
        and np.array_equal(first.values, second.values, equal_nan=True)
    )


def change_in(path: Path, data: Dataset, read_again: Callable[[], Dataset]) -> str | None:
    """Describe how the file changed, or return None. Contents are compared, as a copy has a new date."""
    try:
        now = read_again()
    except UserError:
        return f"{path.name} can no longer be read as it was" if path.exists() else f"{path} is gone"
    is_same = now.attributes == data.attributes and have_same_values(now, data)
    return None if is_same else f"{path.name} has changed"
