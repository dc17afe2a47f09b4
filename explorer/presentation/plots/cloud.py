"""The rows of a dataset as points: their coordinates, colours, sizes and markers."""

from __future__ import annotations

import dataclasses
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from explorer.core.arrays import Bools, Floats, Ints, Longs
from explorer.data.dataset import Dataset
from explorer.data.schema import Attribute
from explorer.presentation.plots.scale import MISSING_BAND, Scale, ViewRange

RAMP_STEPS = 64
"""The number of colours for a numeric attribute."""
MAX_COLOURS = 256
"""Labels beyond this many use the colours again."""
_NUMERIC_JITTER = 0.06
_MANY_ROWS, _FEW_NUMBERS = 3000, 40
_LABEL_SPREAD = 0.45
"""Rows with the same label would hide each other, so they always fill this much of its width."""


@dataclass(frozen=True, eq=False)
class Colouring:
    """Each row's colour code: its label, its step of the colour ramp, or `colour_count` if it is missing."""

    codes: Ints
    scale: Scale | None = None
    """None if all rows have the one colour."""
    missing_name: str = "?"
    """What the legend calls the rows that have no value."""

    @classmethod
    def by(cls, attribute: Attribute, column: Floats) -> Colouring:
        """Colour by any column of values, such as each row's cluster."""
        scale = Scale.of(attribute, column)
        if attribute.is_numeric:
            codes = np.rint(scale.fractions(column).clip(0, 1) * (RAMP_STEPS - 1))
        else:
            codes = column % MAX_COLOURS
        return cls(np.nan_to_num(codes, nan=colour_count(scale)).astype(np.int32), scale)

    @classmethod
    def of(cls, data: Dataset, attribute: int | None) -> Colouring:
        if attribute is None:
            return cls(np.zeros(len(data), np.int32))
        return cls.by(data.attributes[attribute], data.column(attribute))


def colour_count(scale: Scale) -> int:
    return RAMP_STEPS if scale.attribute.is_numeric else min(len(scale.attribute.labels), MAX_COLOURS)


class AxisData(NamedTuple):
    """The scale of one axis, and each row's coordinate on it."""

    scale: Scale
    coordinates: Floats

    @classmethod
    def of(cls, data: Dataset, index: int, jitter: float = 0.0, seed: int = 0) -> AxisData:
        """`jitter` is from 0 to 1. It never moves a row out of the band of its label or missing value."""
        attribute, column = data.attributes[index], data.column(index)
        scale = Scale.of(attribute, column)
        filled, width = _LABEL_SPREAD + jitter * (0.95 - _LABEL_SPREAD), jitter * _NUMERIC_JITTER
        if _has_few_whole_numbers(scale, column):
            scale = dataclasses.replace(scale, low=scale.low - 0.5, high=scale.high + 0.5, is_stepped=True)
        if scale.is_stepped or not attribute.is_numeric:
            width = filled * float(np.diff(scale.coordinates([scale.low, scale.low + 1]))[0])
        coordinates = scale.coordinates(column)
        if width or scale.has_missing:
            shifts = np.random.default_rng(seed).random(len(column)) - 0.5
            coordinates += shifts * np.where(np.isnan(column), filled * MISSING_BAND, width)
        return cls(scale, coordinates)


def _has_few_whole_numbers(scale: Scale, column: Floats) -> bool:
    """Whether thousands of rows share a few whole numbers. They are then spread out, as labels are."""
    is_narrow = scale.attribute.is_numeric and scale.high - scale.low <= _FEW_NUMBERS and abs(scale.low) < 1e9
    return is_narrow and len(column) > _MANY_ROWS and not (np.rint(column) != column)[~np.isnan(column)].any()


@dataclass(frozen=True, eq=False)
class Cloud:
    """The points of a scatter plot. Every array has an entry for each row of `data`."""

    data: Dataset
    x: AxisData
    y: AxisData
    colouring: Colouring
    sizes: Floats | None = None
    """Each point's area, as a multiple of the usual."""
    wrong: Bools | None = None
    """The misclassified rows, which are drawn as crosses."""
    ringed: Bools | None = None
    size_name: str = ""
    ring_name: str = ""
    """What the sizes and the rings mean, for the legend."""

    @classmethod
    def of(
        cls, data: Dataset, x: int, y: int, colour: int | None, size: int | None = None, jitter: float = 0.0
    ) -> Cloud:
        sizes, size_name = None, ""
        if size is not None:
            column, size_name = data.column(size), data.attributes[size].name
            fractions = Scale.of(data.attributes[size], column).fractions(column)
            sizes = 0.2 + 5 * np.nan_to_num(fractions.clip(0, 1))
        across, up = AxisData.of(data, x, jitter), AxisData.of(data, y, jitter, seed=1)
        return cls(data, across, up, Colouring.of(data, colour), sizes, size_name=size_name)

    def __len__(self) -> int:
        return len(self.data)

    @property
    def scales(self) -> tuple[Scale, Scale]:
        return self.x.scale, self.y.scale

    def take(self, positions: Ints) -> Cloud:
        """Some of the points, on the same scales."""
        x, y = (AxisData(axis.scale, axis.coordinates[positions]) for axis in (self.x, self.y))
        colouring = dataclasses.replace(self.colouring, codes=self.colouring.codes[positions])
        arrays = {"sizes": self.sizes, "wrong": self.wrong, "ringed": self.ringed}
        taken: dict[str, Any] = {name: each[positions] for name, each in arrays.items() if each is not None}
        return dataclasses.replace(
            self, data=self.data.take(positions), x=x, y=y, colouring=colouring, **taken
        )

    def within(self, view_range: ViewRange) -> Longs:
        """The positions of the points inside a rectangle."""
        x, y, (left, right, bottom, top) = self.x.coordinates, self.y.coordinates, view_range
        return np.flatnonzero((x >= left) & (x <= right) & (y >= bottom) & (y <= top))

    def nearest(self, around: ViewRange) -> int | None:
        """The point in a small rectangle that is nearest its middle. A tie goes to the one drawn on top."""
        near = self.within(around)[::-1]
        across = (self.x.coordinates[near] - around.left) / around.width - 0.5
        up = (self.y.coordinates[near] - around.bottom) / around.height - 0.5
        return int(near[np.argmin(across**2 + up**2)]) if len(near) else None
