"""Attributes as the complete, scaled numbers that a linear model needs."""

from __future__ import annotations

import functools
import math
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from explorer.core.arrays import Bools, Floats, Ints
from explorer.core.errors import UnsuitableData
from explorer.core.jit.decorator import kernel
from explorer.core.parameters import parameter
from explorer.core.progress import Progress
from explorer.core.stored import Stored, require, require_shape, require_within
from explorer.data.dataset import Dataset
from explorer.data.parallel_columns import over_columns
from explorer.data.schema import Schema
from explorer.data.summary import Moments, moments
from explorer.filters.base import Chain, Filter, Transform
from explorer.filters.learned.replace_missing import ReplaceMissingValues
from explorer.learners.base import Model
from explorer.learners.functions.equation import Equation, Unit

Scaling = Literal["normalize", "standardize", "none"]

_FARTHEST = 1e100
"""New values are kept within this, so that their products and sums stay finite."""


@dataclass(frozen=True, eq=False)
class Inputs(Stored, tag="Inputs"):
    """Input i is `(column - centres[i]) / spreads[i]`, of the attribute `columns[i]` that `steps` make."""

    steps: Transform
    schema: Schema
    columns: Ints
    centres: Floats
    spreads: Floats

    @classmethod
    def fit(
        cls, data: Dataset, filters: Sequence[Filter], scaling: Scaling, progress: Progress
    ) -> tuple[Inputs, Floats]:
        """Also gives the data's `matrix`. Of the `filters`, one fills gaps and the rest are for labels."""
        parts = progress.split(len(filters) + 2)
        if not len(data.schema.predictors_by_kind[0]):
            # Numbers with no gaps are measured once, and scaled from where they lie.
            numeric = list(data.schema.predictors)
            found = moments(data, numeric, parts[0])
            links: list[Transform] = [ReplaceMissingValues().fit(data, parts[0])]
            inputs = cls._of(links, data.schema, found, scaling)
            matrix, fits = inputs._scaled(data, parts[1])
            if np.count_nonzero(fits) == len(fits):
                return inputs, matrix
            del matrix
            data = links[0].apply(data, parts[1])
        else:
            links = []
            for step, part in zip(filters, parts, strict=False):
                links.append(step.fit(data, part))
                data = links[-1].apply(data, part)
        inputs = cls._of(links, data.schema, moments(data, data.schema.predictors, parts[-2]), scaling)
        matrix, fits = inputs._scaled(data, parts[-1])
        if np.count_nonzero(fits) < len(fits):
            name = inputs.names[fits.argmin()]
            raise UnsuitableData(
                f"{name} holds values too large to compute with: remove those rows, or rescale it"
            )
        return inputs, matrix

    @classmethod
    def _of(cls, links: list[Transform], schema: Schema, found: Moments, scaling: Scaling) -> Inputs:
        """Constant columns tell nothing, and are left out."""
        columns, varies = np.array(schema.predictors, np.int32), found.maximum > found.minimum
        centres, spreads = centre_and_spread(found, scaling)
        return cls(Chain(tuple(links)), schema, columns[varies], centres[varies], spreads[varies])

    def __len__(self) -> int:
        return len(self.columns)

    @functools.cached_property
    def names(self) -> list[str]:
        return [self.schema.attributes[column].name for column in self.columns]

    def matrix(self, data: Dataset, progress: Progress) -> Floats:
        """Indexed [input, position]."""
        return self._scaled(self.steps.apply(data, progress), progress)[0]

    @functools.cached_property
    def units(self) -> list[Unit]:
        """How an equation shows each input."""
        # An input that is not scaled has the spread 1, which says nothing of its values.
        spreads = np.where((self.centres == 0) & (self.spreads == 1), 0, self.spreads)
        attributes = [self.schema.attributes[column] for column in self.columns]
        return list(map(Unit.of, attributes, self.centres.tolist(), spreads.tolist()))

    def in_units(self, row: Dataset, progress: Progress) -> Floats:
        """One row's inputs, as an equation takes them."""
        values = self.steps.apply(row, progress).values[self.columns, 0].tolist()
        return np.array([(value - u.origin) / u.size for value, u in zip(values, self.units, strict=True)])

    def equation(self, weights: Floats, constant: float) -> Equation:
        """A linear function of the scaled inputs, as the same function of the inputs in their units."""
        return Equation.of(self.units, self.centres, self.spreads, weights, constant)

    def sources(self, used: Bools) -> set[int]:
        """The attributes from which the used inputs are made."""
        return self.steps.needs(self.columns[used].tolist())

    def _scaled(self, prepared: Dataset, progress: Progress) -> tuple[Floats, Bools]:
        """The matrix, and whether each input was within bounds."""
        matrix, fits = np.empty((len(self), len(prepared))), np.empty(len(self), bool)

        source = prepared.store.dense(), prepared.rows, prepared.is_whole
        columns, centres, spreads = (
            self.columns.copy(),
            self.centres.copy(),
            self.spreads.copy(),
        )  # if read-only

        def scale(some: slice) -> None:
            _scale(*source, columns[some], centres[some], spreads[some], matrix[some], fits[some])

        over_columns(scale, len(self), len(prepared), progress)
        return matrix, fits

    def validate(self) -> None:
        require_within(self.columns, 0, len(self.schema.attributes), "the inputs")
        for array in (self.columns, self.centres, self.spreads):
            require_shape(array, (self.columns.size,), "the inputs' scales")


@kernel(allocates=False)
def _scale(
    values: Floats,
    rows: Ints,
    is_whole: bool,
    columns: Ints,
    centres: Floats,
    spreads: Floats,
    matrix: Floats,
    fits: Bools,
) -> None:
    for each in range(len(columns)):
        column, centre, spread, scaled, too_far = (
            values[columns[each]],
            centres[each],
            spreads[each],
            matrix[each],
            0,
        )
        for position in range(len(rows)):
            value = (column[position if is_whole else np.uint32(rows[position])] - centre) / spread
            too_far += not abs(value) < _FARTHEST
            scaled[position] = math.copysign(_FARTHEST, value) if abs(value) > _FARTHEST else value
        fits[each] = too_far == 0


def ridge_parameter() -> Any:
    help = "A penalty on the squared coefficients. Larger values pull them towards 0."
    return parameter(
        1e-8, "ridge", "-R", "Shrinkage", help, low=0, slider=(1e-8, 1e4), logarithmic=True, main=True
    )


def centre_and_spread(found: Moments, scaling: Scaling) -> tuple[Floats, Floats]:
    if np.count_nonzero(found.maximum / 2 - found.minimum / 2 > sys.float_info.max / 2):
        raise UnsuitableData("Some values are too far apart to compute with: remove those rows")
    ranges = found.maximum - found.minimum
    if scaling == "none":
        return np.zeros_like(ranges), np.ones_like(ranges)
    if scaling == "normalize":
        return found.minimum, ranges
    # Weights that sum to 1 or less leave no deviation with the divisor Σw − 1.
    return found.mean, np.where(found.deviation > 0, found.deviation, np.where(ranges > 0, ranges, 1))


@dataclass(frozen=True, eq=False)
class InputModel(Model):
    inputs: Inputs

    def validate(self) -> None:
        super().validate()
        made = self.inputs.steps.output(self.schema)
        require(
            len(made.attributes) == len(self.inputs.schema.attributes), "the inputs do not fit their steps"
        )


def solve_with_ridge(square: Floats, right: Floats, ridge: float) -> Floats:
    """For a symmetric system. The ridge grows if it is too small to make the system solvable."""
    from scipy.linalg.lapack import dposv

    while True:
        ridged = square.copy()
        ridged.ravel()[:: len(square) + 1] += ridge
        _, solution, is_singular = dposv(ridged, right)
        if not is_singular:
            return solution
        ridge = max(10 * ridge, 1e-10)
