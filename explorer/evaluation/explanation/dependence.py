"""Partial dependence: the mean prediction when every row is given the same value (Friedman, 2001)."""

from __future__ import annotations

import itertools
from typing import NamedTuple

from explorer.core.arrays import Floats
from explorer.core.errors import UnsuitableData
from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.data.schema import Attribute
from explorer.evaluation.explanation.variants import predict_variants, sampled, usual_values
from explorer.learners.base import Model

_ROWS_AND_VALUES = {1: (200, 40), 2: (60, 16)}
_ROWS_FOR_QUANTILES = 20_000


class Dependence(NamedTuple):
    attributes: tuple[Attribute, ...]
    grids: tuple[Floats, ...]
    """The values that were tried, for each attribute."""
    predictions: Floats
    """Indexed [first value, (second value,) row, class]. One row's are its *individual* curve."""
    weights: Floats

    @property
    def mean(self) -> Floats:
        """Indexed [first value, (second value,) class]."""
        return (self.predictions * (self.weights / self.weights.sum())[:, None]).sum(axis=-2)


def partial_dependence(
    model: Model, data: Dataset, name: str, second: str | None = None, progress: Progress | None = None
) -> Dependence:
    """On a sample of the rows, for one attribute of the user's file or a pair."""
    columns = [data.schema.index(each) for each in dict.fromkeys((name, second)) if each is not None]
    (row_count, value_count), data = _ROWS_AND_VALUES[len(columns)], sampled(data, _ROWS_FOR_QUANTILES)
    rows, grids = (
        sampled(data.take(data.weights > 0), row_count),
        [usual_values(data, j, value_count) for j in columns],
    )
    for j, grid in zip(columns, grids, strict=True):
        if data.attributes[j].kind == "string" or not (len(grid) and len(rows)):
            raise UnsuitableData(
                f"{data.attributes[j].name} has no numbers or labels to try: choose another attribute"
            )
    changes = [dict(zip(columns, values, strict=True)) for values in itertools.product(*grids)]
    found = predict_variants(model, rows, changes, progress or Progress())
    shape = (*map(len, grids), *found.shape[1:])
    return Dependence(
        tuple(data.attributes[j] for j in columns), tuple(grids), found.reshape(shape), rows.weights
    )
