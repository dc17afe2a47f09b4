"""The rows of a dataset as points: where each stands, and how it is marked."""

from __future__ import annotations

import dataclasses
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from explorer.core.arrays import Bools, Floats, Ints, Longs
from explorer.data.dataset import Dataset
from explorer.data.schema import Attribute
from explorer.presentation.plots.scale import GUTTER, Scale, Window

RAMP_STEPS = 64
MOST_COLOURS = 256
"""Labels beyond this many use the colours again."""
_NUMERIC_JITTER = 0.06
_CROWD, _FEW_NUMBERS = 3000, 40
_LABEL_SPREAD = 0.45
"""Rows with the same label would hide each other, so they always fill this much of its width."""


@dataclass(frozen=True, eq=False)
class Colouring:
    """Each row's colour: a label's or a step of a ramp, or `count` if its value is missing."""

    codes: Ints
    scale: Scale | None = None
    """None if all rows have the one colour."""

    @classmethod
    def by(cls, attribute: Attribute, column: Floats) -> Colouring:
        """The column need not be one of the data's: it may hold clusters, say."""
        scale = Scale.of(attribute, column)
        codes = ramp_steps(scale, column) if attribute.is_numeric else column % MOST_COLOURS
        return cls(np.nan_to_num(codes, nan=colour_count(scale)).astype(np.int32), scale)

    @classmethod
    def of(cls, data: Dataset, attribute: int | None) -> Colouring:
        if attribute is None:
            return cls(np.zeros(len(data), np.int32))
        return cls.by(data.attributes[attribute], data.column(attribute))


def colour_count(scale: Scale) -> int:
    return RAMP_STEPS if scale.attribute.is_numeric else min(len(scale.attribute.labels), MOST_COLOURS)


def ramp_steps(scale: Scale, values: Floats) -> Floats:
    return np.rint(scale.fractions(values).clip(0, 1) * (RAMP_STEPS - 1))


class Spread(NamedTuple):
    """The rows along one axis."""

    scale: Scale
    places: Floats

    @classmethod
    def along(cls, attribute: Attribute, column: Floats, jitter: float = 0.0, seed: int = 0) -> Spread:
        """`jitter` is from 0 to 1. It never takes a row out of its label's band, nor out of the gutter."""
        scale = Scale.of(attribute, column)
        filled, width = _LABEL_SPREAD + jitter * (0.95 - _LABEL_SPREAD), jitter * _NUMERIC_JITTER
        if _crowds_on_whole_numbers(scale, column):
            scale = dataclasses.replace(scale, low=scale.low - 0.5, high=scale.high + 0.5, is_stepped=True)
        if scale.is_stepped or not attribute.is_numeric:
            width = filled * float(np.diff(scale.places([scale.low, scale.low + 1]))[0])
        places = scale.places(column)
        if width or scale.has_missing:
            shifts = np.random.default_rng(seed).random(len(column)) - 0.5
            places += shifts * np.where(np.isnan(column), filled * GUTTER, width)
        return cls(scale, places)

    @classmethod
    def of(cls, data: Dataset, attribute: int, jitter: float = 0.0, seed: int = 0) -> Spread:
        return cls.along(data.attributes[attribute], data.column(attribute), jitter, seed)


def _crowds_on_whole_numbers(scale: Scale, column: Floats) -> bool:
    """Whether thousands of rows would shrink to a few dots, unless they were spread as labels are."""
    is_narrow = scale.attribute.is_numeric and scale.high - scale.low <= _FEW_NUMBERS and abs(scale.low) < 1e9
    return is_narrow and len(column) > _CROWD and not (np.rint(column) != column)[~np.isnan(column)].any()


@dataclass(frozen=True, eq=False)
class Cloud:
    """Every array has an entry for each row of `data`."""

    data: Dataset
    x: Spread
    y: Spread
    colouring: Colouring
    sizes: Floats | None = None
    """Each point's area, as a multiple of the usual."""
    wrong: Bools | None = None
    ringed: Bools | None = None
    size_name: str = ""
    ring_name: str = ""

    @classmethod
    def of(
        cls, data: Dataset, x: int, y: int, colour: int | None, size: int | None = None, jitter: float = 0.0
    ) -> Cloud:
        sizes, size_name = None, ""
        if size is not None:
            column, size_name = data.column(size), data.attributes[size].name
            sizes = 0.2 + 5 * np.nan_to_num(
                Scale.of(data.attributes[size], column).fractions(column).clip(0, 1)
            )
        across, up = Spread.of(data, x, jitter), Spread.of(data, y, jitter, seed=1)
        return cls(data, across, up, Colouring.of(data, colour), sizes, size_name=size_name)

    def __len__(self) -> int:
        return len(self.data)

    @property
    def scales(self) -> tuple[Scale, Scale]:
        return self.x.scale, self.y.scale

    def take(self, positions: Ints) -> Cloud:
        """Some of the points, on the same scales."""
        x, y = (Spread(spread.scale, spread.places[positions]) for spread in (self.x, self.y))
        colouring = dataclasses.replace(self.colouring, codes=self.colouring.codes[positions])
        marks = {"sizes": self.sizes, "wrong": self.wrong, "ringed": self.ringed}
        taken: dict[str, Any] = {name: each[positions] for name, each in marks.items() if each is not None}
        return dataclasses.replace(
            self, data=self.data.take(positions), x=x, y=y, colouring=colouring, **taken
        )

    def within(self, window: Window) -> Longs:
        x, y = self.x.places, self.y.places
        return np.flatnonzero(
            (x >= window.left) & (x <= window.right) & (y >= window.bottom) & (y <= window.top)
        )

    def nearest(self, around: Window) -> int | None:
        """The point in a small window that is nearest its middle; of equals, the one that is drawn on top."""
        near = self.within(around)[::-1]
        across = (self.x.places[near] - around.left) / around.width - 0.5
        up = (self.y.places[near] - around.bottom) / around.height - 0.5
        return int(near[np.argmin(across**2 + up**2)]) if len(near) else None
