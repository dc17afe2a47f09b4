"""Where an attribute's values stand along an axis.

Plots work in *places*, from 0 to 1 across the data, so that no drawing code meets a label, a date or 1e308.
"""

from __future__ import annotations

import math
import sys
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from explorer.core.arrays import Floats
from explorer.data.schema import DAY, Attribute

GUTTER = 0.08
"""Missing values have a lane of this width before place 0."""
_FILLED = 0.92
"""The share of a numeric axis that lies between the least and the greatest value."""


@dataclass(frozen=True)
class Scale:
    attribute: Attribute
    low: float
    high: float
    has_missing: bool = False
    is_stepped: bool = False
    """Whether each whole number has a band to itself, as a label does."""

    @classmethod
    def of(cls, attribute: Attribute, column: Floats) -> Scale:
        finite = np.isfinite(column)
        known = column if finite.all() else column[finite]
        has_missing = len(known) < len(column) and bool(np.isnan(column).any())
        if not attribute.is_numeric:
            return cls(attribute, -0.5, max(len(attribute.labels), 1) - 0.5, has_missing)
        low, high = (float(known.min()), float(known.max())) if len(known) else (0.0, 1.0)
        if high / 2 - low / 2 < sys.float_info.min:
            room = max(DAY, abs(low) * 1e-9) if attribute.kind == "date" else max(1.0, abs(low) / 10)
            low, high = max(low - room, -sys.float_info.max), min(high + room, sys.float_info.max)
        return cls(attribute, low, high, has_missing)

    @property
    def start(self) -> float:
        return -GUTTER if self.has_missing else 0.0

    def fractions(self, values: ArrayLike) -> Floats:
        """0 at `low` and 1 at `high`. Halves are taken first, as the whole range may overflow."""
        return (np.asarray(values) / 2 - self.low / 2) / (self.high / 2 - self.low / 2)

    def coordinates(self, values: ArrayLike) -> Floats:
        """Missing values stand in the gutter, and infinite ones at the ends."""
        places = (self.fractions(values) - 0.5) * self._filled + 0.5
        return np.nan_to_num(places, nan=-GUTTER / 2, posinf=0.99, neginf=0.01)

    places = coordinates

    def numbers(self, places: ArrayLike) -> Floats:
        """The inverse of `places`, with labels at their codes and no gutter."""
        fractions = (np.asarray(places) - 0.5) / self._filled + 0.5
        with np.errstate(over="ignore"):
            return np.nan_to_num((self.low / 2 + fractions * (self.high / 2 - self.low / 2)) * 2)

    def values(self, places: Floats) -> Floats:
        """What a row would hold to stand at each place."""
        values = np.rint(self.numbers(places)) if self.is_stepped else self.numbers(places)
        if not self.attribute.is_numeric:
            count = len(self.attribute.labels)
            values = np.rint(values).clip(0, count - 1) if count else np.full(len(places), np.nan)
        return np.where(places < 0, np.nan, values) if self.has_missing else values

    def rounded(self, values: Floats, share: float) -> list[float]:
        """With no more digits than tell apart values that differ by this share of the range."""
        digits = -math.floor(math.log10(max((self.high / 2 - self.low / 2) * share, sys.float_info.min)))
        return [round(value, digits) if abs(value) < 1e300 else value for value in values.tolist()]

    @property
    def _filled(self) -> float:
        return _FILLED if self.attribute.is_numeric else 1.0


class Window(NamedTuple):
    """The places that a plot shows."""

    left: float
    right: float
    bottom: float
    top: float

    @classmethod
    def around(cls, x: Scale, y: Scale) -> Window:
        return cls(x.start, 1.0, y.start, 1.0)

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.top - self.bottom

    def moved(self, right: float, up: float) -> Window:
        """As far as it can go without losing sight of the data."""
        right = min(max(right, -self.right), 1 - self.left)
        up = min(max(up, -self.top), 1 - self.bottom)
        return Window(self.left + right, self.right + right, self.bottom + up, self.top + up)

    def zoomed(self, factor: float, x: float, y: float) -> Window:
        """Magnified about a place, within what floating point can tell apart."""
        factor = min(max(factor, self.width / 8), self.width / 1e-11)
        return Window(
            *(fixed + (edge - fixed) / factor for edge, fixed in zip(self, (x, x, y, y), strict=True))
        )
