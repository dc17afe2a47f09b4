"""What folds must respect besides the class: which rows belong together, or which came first."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

import numpy as np

from explorer.core.arrays import Floats, Ints, read_only

UNKNOWN_TIME = -1


@dataclass(frozen=True, eq=False)
class FoldKeys:
    """A dataset hands these on to every part that is taken from it, so inner folds respect them too."""

    kind: Literal["groups", "time"]
    by_row_id: Ints
    """The number of each row's group, or the rank of its time."""

    @classmethod
    def of_groups(cls, row_ids: Ints, values: Floats) -> FoldKeys:
        """Rows of equal value are a group. A row whose value is missing is a group of its own."""
        _, groups = np.unique(values, return_inverse=True, equal_nan=False)
        return cls("groups", _by_row_id(row_ids, groups))

    @classmethod
    def of_times(cls, row_ids: Ints, values: Floats) -> FoldKeys:
        _, ranks = np.unique(values, return_inverse=True)
        return cls("time", _by_row_id(row_ids, np.where(np.isnan(values), UNKNOWN_TIME, ranks)))

    def of(self, row_ids: Ints) -> Ints:
        return self.by_row_id.take(row_ids)

    def count(self, row_ids: Ints) -> int:
        """How many groups, or known times, these rows have."""
        keys = self.of(row_ids)
        return int(np.count_nonzero(np.bincount(keys[keys != UNKNOWN_TIME])))


def _by_row_id(row_ids: Ints, keys: np.ndarray) -> Ints:
    table = np.zeros(row_ids.max(initial=0) + 1, np.int32)
    table[row_ids] = keys
    return read_only(table, np.int32)
