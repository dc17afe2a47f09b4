"""A chart's axis: where values fall along it, and round values to mark."""

import math

import numpy as np

from explorer.core.arrays import Floats
from explorer.presentation.plots.ticks import round_dates, round_numbers

_MARGIN = 0.04
_LARGEST = 1e250


class Axis:
    def __init__(
        self, values: Floats, logarithmic: bool = False, padding: float = 0, of_dates: bool = False
    ) -> None:
        """`padding` is room beyond the outermost values, in their units."""
        self._is_logarithmic, self._is_of_dates = logarithmic, of_dates
        scaled = self._scaled(values)
        known = scaled[np.isfinite(scaled)]
        low, high = (float(known.min()) - padding, float(known.max()) + padding) if len(known) else (0.0, 1.0)
        self._is_whole = bool((values[np.isfinite(values)] % 1 == 0).all())
        is_flat = high - low <= max(1e-12 * abs(high), 1 / _LARGEST)
        margin = (0.5 if logarithmic else max(abs(high) * 0.05, 0.5)) if is_flat else (high - low) * _MARGIN
        self._low, self._high = low - margin, high + margin

    def fractions(self, values: Floats) -> Floats:
        """From 0 to 1 along the axis; not finite for a value that has no place on it."""
        return (self._scaled(values) - self._low) / (self._high - self._low)

    def ticks(self, most: int) -> list[tuple[float, str]]:
        """The fraction and the text of about so many round values."""
        named = self._round_values(max(most, 2))
        return list(zip(self.fractions(np.array(list(named))).tolist(), named.values(), strict=True))

    def _round_values(self, most: int) -> dict[float, str]:
        low, high = (10**self._low, 10**self._high) if self._is_logarithmic else (self._low, self._high)
        if self._is_of_dates:
            return {date: text for date, text in round_dates(low, high, most).items() if date >= low}
        if not (self._is_logarithmic and high > 8 * low):
            return round_numbers(low, high, min(most, max(int(high - low), 1)) if self._is_whole else most)
        powers = range(math.floor(self._low), math.ceil(self._high) + 1)
        for multiples in ((1, 2, 5), (1, 3), (1,)):
            values = [
                value for power in powers for m in multiples if low <= (value := m * 10.0**power) <= high
            ]
            if len(values) <= most + 1:
                break
        return {value: f"{value:,g}" for value in values[:: math.ceil(len(values) / (most + 1))]}

    def _scaled(self, values: Floats) -> Floats:
        bounded = np.where(np.isfinite(values), np.clip(values, -_LARGEST, _LARGEST), np.nan)
        return (
            np.log10(np.where(bounded > 1 / _LARGEST, bounded, np.nan)) if self._is_logarithmic else bounded
        )
