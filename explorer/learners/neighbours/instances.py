"""The training rows that IBk keeps."""

from __future__ import annotations

import dataclasses
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from explorer.core.arrays import Bools, Floats, Ints
from explorer.core.stored import Stored, require, require_shape
from explorer.data.sparse import Sparse, SparseMatrix
from explorer.learners.neighbours.metric import Metric

_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True, eq=False)
class TrainingInstances(Stored, tag="Memory"):
    stored_names: ClassVar = {"distance_factors": "stretches"}

    metric: Metric
    values: Floats | SparseMatrix
    """Indexed [measured attribute, row]."""
    targets: Floats
    weights: Floats
    row_ids: Ints
    distance_factors: Floats
    """The distances to each row are multiplied by its factor, which is 1 unless -row-weights raises it."""

    def __len__(self) -> int:
        return len(self.targets)

    @property
    def is_sparse(self) -> bool:
        return isinstance(self.values, SparseMatrix)

    @property
    def matrix(self) -> Sparse:
        """`values` as an array, dense or sparse."""
        return self.values.matrix if isinstance(self.values, SparseMatrix) else self.values

    @property
    def sum_factors(self) -> Floats:
        """The factors for what `metric.distance` gives, in which a Euclidean distance is still squared."""
        return self.distance_factors if self.metric.manhattan else self.distance_factors**2

    def take(self, positions: Ints | Bools) -> TrainingInstances:
        fields = ("targets", "weights", "row_ids", "distance_factors")
        taken: dict[str, Any] = {field: getattr(self, field)[positions] for field in fields}
        values = self.matrix[:, positions]
        taken["values"] = SparseMatrix.of(values) if self.is_sparse else np.ascontiguousarray(values)
        return dataclasses.replace(self, **taken)

    def validate(self) -> None:
        require(self.targets.size > 0, "IBk has no rows")
        shape = len(self.metric.nominal), self.targets.size
        require(self.values.shape == shape, "IBk's rows do not fit its attributes")
        for array in (self.targets, self.weights, self.row_ids, self.distance_factors):
            require_shape(array, (self.targets.size,), "a column of IBk's rows")
        require((self.distance_factors >= 1).all(), "one of IBk's distance factors is below 1")


def merge_equal_rows(values: Floats, labels: Ints) -> tuple[Ints, Ints]:
    """Rows with the same values and label become one *point*. Gives each row's point and each point's row."""
    bits, rows = values.view(np.uint64), np.arange(len(labels))
    hashes = labels.astype(np.uint64)
    for column in bits:
        hashes = hashes * _HASH_MULTIPLIER ^ column
        hashes ^= hashes >> np.uint64(32)
    distinct, hash_of_row = np.unique(hashes, return_inverse=True)
    first_with_hash = np.full(len(distinct), len(rows))
    np.minimum.at(first_with_hash, hash_of_row, rows)
    first = first_with_hash[hash_of_row]
    copies = np.flatnonzero(first != rows)
    # Very rarely, different rows have the same hash.
    differ = labels[copies] != labels[first[copies]]
    differ |= (bits[:, copies] != bits[:, first[copies]]).any(axis=0)
    first[copies[differ]] = copies[differ]
    return (np.cumsum(first == rows) - 1)[first].astype(np.int32), rows[first == rows].astype(np.int32)
