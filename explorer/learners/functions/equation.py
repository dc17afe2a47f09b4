"""Printing a weighted sum, with dates in a unit of time and enough digits to compute the sum by hand."""

import math
from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.text.number_format import plain, short, significant
from explorer.data.schema import DAY, Attribute
from explorer.data.value_format import time_unit
from explorer.learners.sections import Cell, Figure, Table

_TOLERANCE = 0.01
"""Rounding one coefficient may change the sum by at most this share of the sum's variation."""
_NOISE = 1e-7
"""A term with a smaller share of the sum's variation is rounding error."""


class Unit(NamedTuple):
    """A value is shown as `(value - origin) / size`, under this name."""

    name: str
    origin: float = 0.0
    size: float = 1.0

    @classmethod
    def of(cls, attribute: Attribute, centre: float, spread: float) -> "Unit":
        """A date is counted from a round date near its centre, in a unit that suits its spread."""
        if attribute.kind != "date":
            return cls(attribute.name)
        unit = time_unit(spread or DAY)
        period = {"days": "Y", "hours": "D", "minutes": "h", "seconds": "m"}[unit.name]
        middle = np.datetime64(round(centre) if abs(centre) < 2**62 else 0, "ms")
        origin = float(middle.astype(f"datetime64[{period}]").astype("datetime64[ms]").astype(np.int64))
        return cls(
            f"{attribute.name} ({unit.name} since {attribute.text(origin)})", origin, unit.milliseconds
        )


class Equation(NamedTuple):
    names: list[str]
    slopes: list[Figure]
    intercept: Figure

    @classmethod
    def of(
        cls,
        units: list[Unit],
        centres: Floats,
        spreads: Floats,
        weights: Floats,
        constant: float,
        min_variation: float = 0.0,
    ) -> "Equation":
        """The equation for the sum of `weights * (values - centres) / spreads`, plus `constant`.

        If the sum is one part of a model, `min_variation` is by how much the whole model varies.
        """
        sizes = np.array([unit.size for unit in units])
        centres, spreads = (centres - np.array([unit.origin for unit in units])) / sizes, spreads / sizes
        variation = max(float(np.abs(weights).sum()), min_variation)
        slopes = [
            _slope(*term, variation)
            for term in zip(weights.tolist(), centres.tolist(), spreads.tolist(), strict=True)
        ]
        intercept = constant - float(weights @ (centres / spreads))
        return cls(
            [unit.name for unit in units], slopes, constant_term(intercept, variation or abs(constant))
        )

    def term_table(self, title: str, values: Floats, caption: str) -> Table:
        """One row's sum, term by term."""
        products = values * self.slopes
        rows: list[tuple[Cell, ...]] = [
            (self.names[i], _value(values[i], self.slopes[i]), self.slopes[i], float(products[i]))
            for i in np.flatnonzero(self.slopes)
        ]
        total = float(products.sum() + self.intercept)
        rows += [("Intercept", "", "", float(self.intercept)), ("Sum", "", "", total)]
        columns = ("Input", "Value", "Coefficient", "Product")
        return Table(title, columns, tuple(rows), caption, marked=(len(rows) - 1,), decimals=4)


def figure(value: float, digits: int = 1) -> Figure:
    """With Weka's four decimals, unless they keep fewer significant digits than `digits`."""
    return Figure.of(value, significant(value, digits=digits))


def constant_term(value: float, variation: float) -> Figure:
    """With Weka's four decimals, or with more in a sum that varies by very little."""
    decimals = 2 - math.floor(math.log10(variation)) if 0 < variation < math.inf else 0
    if decimals > 4:
        return Figure.of(value, plain(round(value, decimals)))
    return Figure.of(value, significant(value) if abs(value) >= 1e15 else short(value))


def _value(value: float, slope: float) -> Figure:
    """With more digits where rounding would show in the product."""
    rounded = figure(value)
    is_enough = abs((float(rounded.text) - value) * slope) < _TOLERANCE
    return rounded if is_enough else Figure.of(value, f"{value:.10g}")


def _slope(weight: float, centre: float, spread: float, variation: float) -> Figure:
    """With Weka's four decimals, unless they give 0 or would change the sum for a typical value."""
    slope = weight / spread
    if abs(weight) <= _NOISE * variation:
        return Figure.of(slope, "0")
    text, digits = significant(slope, digits=1), 3
    allowed = _TOLERANCE * variation / (abs(centre) + spread)
    while abs(float(text) - slope) > allowed and digits <= 17:  # 17 digits give any float exactly
        text, digits = f"{slope:.{digits}g}", digits + 1
    return Figure.of(slope, text)
