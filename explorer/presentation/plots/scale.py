"""The mapping from an attribute's values to coordinates along an axis.

Coordinates run from 0 to 1 across the data, so drawing code never handles a label, a date or 1e308.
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

MISSING_BAND = 0.08
"""Missing values are drawn in a band of this width, before coordinate 0."""
_FILLED = 0.92
"""The share of a numeric axis that lies between the minimum and the maximum."""


@dataclass(frozen=True)
class Scale:
    """`low` and `high` are the ends of the range of values. A label counts as its code."""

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
            pad = max(DAY, abs(low) * 1e-9) if attribute.kind == "date" else max(1.0, abs(low) / 10)
            low, high = max(low - pad, -sys.float_info.max), min(high + pad, sys.float_info.max)
        return cls(attribute, low, high, has_missing)

    @property
    def start(self) -> float:
        return -MISSING_BAND if self.has_missing else 0.0

    def fractions(self, values: ArrayLike) -> Floats:
        """0 at `low` and 1 at `high`. Halves are taken first, as the whole range may overflow."""
        return (np.asarray(values) / 2 - self.low / 2) / (self.high / 2 - self.low / 2)

    def coordinates(self, values: ArrayLike) -> Floats:
        """Missing values go to the middle of their band, and infinite values to the ends of the axis."""
        coordinates = (self.fractions(values) - 0.5) * self._filled + 0.5
        return np.nan_to_num(coordinates, nan=-MISSING_BAND / 2, posinf=0.99, neginf=0.01)

    def numbers(self, coordinates: ArrayLike) -> Floats:
        """The inverse of `coordinates`, with no rounding and no missing values."""
        fractions = (np.asarray(coordinates) - 0.5) / self._filled + 0.5
        with np.errstate(over="ignore"):
            return np.nan_to_num((self.low / 2 + fractions * (self.high / 2 - self.low / 2)) * 2)

    def values(self, coordinates: Floats) -> Floats:
        """The value that a row has if it is drawn at each coordinate: a number, a label's code or NaN."""
        values = np.rint(self.numbers(coordinates)) if self.is_stepped else self.numbers(coordinates)
        if not self.attribute.is_numeric:
            count = len(self.attribute.labels)
            values = np.rint(values).clip(0, count - 1) if count else np.full(len(coordinates), np.nan)
        return np.where(coordinates < 0, np.nan, values) if self.has_missing else values

    def rounded(self, values: Floats, share: float) -> list[float]:
        """Round to the digits that are needed to show a difference of `share` times the range."""
        digits = -math.floor(math.log10(max((self.high / 2 - self.low / 2) * share, sys.float_info.min)))
        return [round(value, digits) if abs(value) < 1e300 else value for value in values.tolist()]

    @property
    def _filled(self) -> float:
        return _FILLED if self.attribute.is_numeric else 1.0


class ViewRange(NamedTuple):
    """A rectangle of coordinates, such as the part of a plot that is in view."""

    left: float
    right: float
    bottom: float
    top: float

    @classmethod
    def around(cls, x: Scale, y: Scale) -> ViewRange:
        """The range that shows all the data."""
        return cls(x.start, 1.0, y.start, 1.0)

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.top - self.bottom


class View(NamedTuple):
    """The coordinates that a plot shows, and the size of that area in logical pixels."""

    range: ViewRange
    width: float
    height: float
    pixel_ratio: float = 1.0
    """Device pixels per logical pixel."""

    @property
    def device_size(self) -> tuple[int, int]:
        return max(1, round(self.width * self.pixel_ratio)), max(1, round(self.height * self.pixel_ratio))

    def padded(self, rectangle: ViewRange, pixels: float) -> ViewRange:
        """A rectangle of coordinates, grown on each side by some logical pixels."""
        dx, dy = pixels * self.range.width / self.width, pixels * self.range.height / self.height
        return ViewRange(rectangle.left - dx, rectangle.right + dx, rectangle.bottom - dy, rectangle.top + dy)
