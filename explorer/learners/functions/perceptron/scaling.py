"""How rows become a network's inputs and targets."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.errors import UnsuitableData
from explorer.core.progress import Progress
from explorer.core.stored import Stored, require
from explorer.data import sparse
from explorer.data.dataset import Dataset
from explorer.data.summary import moments
from explorer.filters.base import Chain
from explorer.filters.learned.nominal_to_binary import NominalToBinary
from explorer.learners.functions.design_matrix import Inputs, centre_and_spread
from explorer.learners.functions.sparse_design import as_array

_MAX_VALUE = 1e100


def fit_inputs(data: Dataset, splits_labels: bool, is_scaled: bool, progress: Progress) -> Inputs:
    """Constant inputs are kept, as in Weka: each input takes its share of the random numbers."""
    splitting, applying, measuring = progress.split(3)
    data = sparse.stored_as_pays(data)
    steps = Chain((NominalToBinary().fit(data, splitting),) if splits_labels else ())
    data = steps.apply(data, applying)
    columns = np.array(data.schema.predictors, np.int32)
    centres, spreads = np.zeros(len(columns)), np.ones(len(columns))
    if is_scaled:
        centres, spreads = _middles_and_half_ranges(data, columns.tolist(), measuring)
    return Inputs(steps, data.schema, columns, centres, np.where(spreads > 0, spreads, 1))


def input_rows(inputs: Inputs, data: Dataset, progress: Progress) -> Floats:
    """Indexed [position, input]. A missing value is 0, which is the middle of a scaled input's range."""
    rows = np.ascontiguousarray(as_array(inputs.matrix(data, progress)).T)
    rows[np.isnan(rows)] = 0
    return rows


def require_moderate(values: Floats, names: list[str]) -> None:
    """Refuse columns whose products and sums would overflow."""
    is_too_large = (values.max(axis=0) >= _MAX_VALUE) | (values.min(axis=0) <= -_MAX_VALUE)
    if is_too_large.any():
        raise UnsuitableData(
            f"{names[is_too_large.argmax()]} holds values too large to compute with: "
            "remove those rows, or rescale it"
        )


@dataclass(frozen=True)
class ClassScale(Stored, tag="ClassScale"):
    """A numeric class is `centre + spread * output`."""

    centre: float = 0.0
    spread: float = 1.0

    @classmethod
    def fit(cls, data: Dataset, progress: Progress) -> ClassScale:
        centres, spreads = _middles_and_half_ranges(data, [data.schema.chosen_class], progress)
        return cls(float(centres[0]), float(spreads[0]))

    def targets(self, data: Dataset) -> Floats:
        """The outputs that are wanted for each row. With labels, 1 for the row's class and 0 for the rest."""
        if data.schema.class_attribute.is_numeric:
            return ((data.target - self.centre) / (self.spread or 1))[:, None]
        return np.equal.outer(data.classes, np.arange(data.schema.class_count)).astype(np.float64)

    def validate(self) -> None:
        require(np.isfinite([self.centre, self.spread]).all(), "the scale of the class is not a number")


def _middles_and_half_ranges(data: Dataset, columns: list[int], progress: Progress) -> tuple[Floats, Floats]:
    """These scale each column to run from -1 to 1. A column with no known value gets 0 for both."""
    minima, ranges = map(np.nan_to_num, centre_and_spread(moments(data, columns, progress), "normalize"))
    return minima + ranges / 2, ranges / 2
