"""The design matrix: a linear model's inputs, which are scaled numbers with none missing."""

from __future__ import annotations

import functools
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from explorer.core.arrays import Bools, Floats, Ints
from explorer.core.errors import UnsuitableData
from explorer.core.progress import Progress
from explorer.core.stored import Stored, require, require_shape, require_within
from explorer.data import sparse
from explorer.data.dataset import Dataset
from explorer.data.parallel_columns import over_columns
from explorer.data.schema import Schema
from explorer.data.summary import Moments, moments
from explorer.filters.base import Chain, Filter, Transform
from explorer.learners.base import Model
from explorer.learners.functions.equation import Equation, Unit
from explorer.learners.functions.sparse_design import Design, SparseDesign

Scaling = Literal["normalize", "standardize", "none"]

_MAX_INPUT = 1e100
"""Larger inputs in new data are limited to this, so that their products and sums stay finite."""


@dataclass(frozen=True, eq=False)
class Inputs(Stored, tag="Inputs"):
    """How to make the design matrix. Input i is `(attribute columns[i] - centres[i]) / spreads[i]`."""

    steps: Transform
    """They replace missing values, and turn nominal attributes into 0/1 attributes."""
    schema: Schema
    """The attributes after the steps."""
    columns: Ints
    centres: Floats
    spreads: Floats

    @classmethod
    def fit(
        cls, data: Dataset, filters: Sequence[Filter], scaling: Scaling, progress: Progress
    ) -> tuple[Inputs, Design]:
        """The inputs, and the design matrix of this data. Constant columns are left out."""
        *filtering, measuring, rescaling = progress.split(len(filters) + 2)
        data, links = sparse.stored_as_pays(data), []
        for step, part in zip(filters, filtering, strict=True):
            links.append(step.fit(data, part))
            data = links[-1].apply(data, part)
        found = moments(data, data.schema.predictors, measuring)
        columns, varies = np.array(data.schema.predictors, np.int32), found.maximum > found.minimum
        centres, spreads = centre_and_spread(found, scaling)
        inputs = cls(Chain(tuple(links)), data.schema, columns[varies], centres[varies], spreads[varies])
        matrix, is_too_large = inputs._scaled(data, rescaling)
        if is_too_large.any():
            name = inputs.names[is_too_large.argmax()]
            raise UnsuitableData(
                f"{name} holds values too large to compute with: remove those rows, or rescale it"
            )
        return inputs, matrix

    def __len__(self) -> int:
        return len(self.columns)

    @functools.cached_property
    def names(self) -> list[str]:
        return [self.schema.attributes[column].name for column in self.columns]

    def matrix(self, data: Dataset, progress: Progress) -> Design:
        """The design matrix, indexed [input, position]. It is sparse if that pays."""
        return self._scaled(self.steps.apply(sparse.stored_as_pays(data), progress), progress)[0]

    @functools.cached_property
    def units(self) -> list[Unit]:
        """How an equation shows each input."""
        # An input that is not scaled has the spread 1, which says nothing of its values.
        spreads = np.where((self.centres == 0) & (self.spreads == 1), 0, self.spreads)
        attributes = [self.schema.attributes[column] for column in self.columns]
        return list(map(Unit.of, attributes, self.centres.tolist(), spreads.tolist()))

    def in_units(self, row: Dataset, progress: Progress) -> Floats:
        """One row's inputs, in the units of the printed equation."""
        values = self.steps.apply(row, progress).values[self.columns, 0].tolist()
        return np.array([(value - u.origin) / u.size for value, u in zip(values, self.units, strict=True)])

    def equation(self, weights: Floats, constant: float) -> Equation:
        """A linear function of the scaled inputs, as the same function of the inputs in their units."""
        return Equation.of(self.units, self.centres, self.spreads, weights, constant)

    def sources(self, used: Bools) -> set[int]:
        """The attributes from which the used inputs are made."""
        return self.steps.needs(self.columns[used].tolist())

    def _scaled(self, prepared: Dataset, progress: Progress) -> tuple[Design, Bools]:
        """The matrix, and for each input whether a value had to be limited."""
        if prepared.store.is_sparse:
            return self._scaled_sparsely(prepared)
        matrix, is_too_large = np.empty((len(self), len(prepared))), np.empty(len(self), bool)

        def scale(some: slice) -> None:
            block = matrix[some]
            for row, attribute in zip(block, self.columns[some].tolist(), strict=True):
                row[:] = prepared.column(attribute)
            with np.errstate(all="ignore"):
                block -= self.centres[some, None]
                block /= self.spreads[some, None]
            is_too_large[some] = ~(np.abs(block) < _MAX_INPUT).all(axis=1)
            if is_too_large[some].any():
                block.clip(-_MAX_INPUT, _MAX_INPUT, out=block)

        over_columns(scale, len(self), len(prepared), progress)
        return matrix, is_too_large

    @np.errstate(all="ignore")
    def _scaled_sparsely(self, prepared: Dataset) -> tuple[SparseDesign, Bools]:
        columns = sparse.sparse_columns(prepared, self.columns)
        # An input with few zeros may lie far from 0, and an offset would then cancel its digits.
        full = np.flatnonzero((2 * sparse.line_lengths(columns) > len(prepared)) & (self.centres != 0))
        columns = sparse.with_lines(columns, full, columns[full].toarray() - self.centres[full, None])
        offsets = -self.centres / self.spreads
        offsets[full] = 0
        scaled = sparse.each_entry(columns, self.spreads)
        np.divide(columns.data, scaled, out=scaled)
        is_too_large = ~(sparse.reduce_lines(np.maximum, columns, np.abs(scaled)) < _MAX_INPUT)
        scaled.clip(-_MAX_INPUT, _MAX_INPUT, out=scaled)
        return SparseDesign(sparse.with_entries(columns, scaled), offsets), is_too_large

    def validate(self) -> None:
        require_within(self.columns, 0, len(self.schema.attributes), "the inputs")
        for array in (self.columns, self.centres, self.spreads):
            require_shape(array, (self.columns.size,), "the inputs' scales")


def centre_and_spread(found: Moments, scaling: Scaling) -> tuple[Floats, Floats]:
    if (found.maximum / 2 - found.minimum / 2 > sys.float_info.max / 2).any():
        raise UnsuitableData("Some values are too far apart to compute with: remove those rows")
    ranges = found.maximum - found.minimum
    if scaling == "none":
        return np.zeros_like(ranges), np.ones_like(ranges)
    if scaling == "normalize":
        return found.minimum, ranges
    # If the weights sum to 1 or less, the divisor Σw − 1 gives no deviation, so the range is used.
    return found.mean, np.where(found.deviation > 0, found.deviation, np.where(ranges > 0, ranges, 1))


@dataclass(frozen=True, eq=False)
class InputModel(Model):
    """A model that predicts from a design matrix."""

    inputs: Inputs

    def validate(self) -> None:
        super().validate()
        made = self.inputs.steps.output(self.schema)
        require(
            len(made.attributes) == len(self.inputs.schema.attributes), "the inputs do not fit their steps"
        )
