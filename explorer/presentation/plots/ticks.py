"""Round values to write along an axis."""

import math
from typing import NamedTuple

import numpy as np

from explorer.presentation.plots.scale import GUTTER, Scale

_CALENDAR = (
    ("ms", 1.0, (1, 10, 100)),
    ("s", 1e3, (1, 5, 15, 30)),
    ("m", 6e4, (1, 5, 15, 30)),
    ("h", 3.6e6, (1, 3, 6, 12)),
    ("D", 8.64e7, (1, 2, 7, 14)),
    ("M", 2.63e9, (1, 3, 6)),
    ("Y", 3.156e10, (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 5000)),
)
"""NumPy's units, with their rough length in milliseconds and the multiples that make round steps."""
_LATEST_DATE = 1e14


class Tick(NamedTuple):
    place: float
    text: str


def ticks(scale: Scale, start: float, end: float, most: int) -> list[Tick]:
    """At most about `most` of them between two places, and `?` for the gutter."""
    low, high = scale.numbers([max(start, 0) if scale.has_missing else start, end]).tolist()
    most = max(most, 2)
    if not scale.attribute.is_numeric:
        codes = range(max(math.ceil(low), 0), min(math.floor(high) + 1, len(scale.attribute.labels)))
        step = max(1, math.ceil(len(codes) / most))
        named = {float(code): scale.attribute.labels[code] for code in codes[-codes.start % step :: step]}
    elif scale.attribute.kind == "date":
        named = round_dates(low, high, most)
    else:
        named = round_numbers(low, high, most)
    found = [Tick(*tick) for tick in zip(scale.places(list(named)).tolist(), named.values(), strict=True)]
    if scale.has_missing:
        found = [Tick(-GUTTER / 2, "?"), *(tick for tick in found if tick.place >= 0)]
    return [tick for tick in found if start <= tick.place <= end]


def round_numbers(low: float, high: float, most: int) -> dict[float, str]:
    largest = max(abs(low), abs(high), 1e-290)
    rough = min(max(high / most - low / most, largest * 1e-15), 1e307 * 5)
    exponent = math.floor(math.log10(rough))
    step = next(each * 10.0**exponent for each in (1, 2, 5, 10) if each * 10.0**exponent >= rough * 0.9)
    exponent = math.floor(math.log10(step) + 1e-9)
    values = [count * step for count in range(math.ceil(low / step), math.floor(high / step) + 1)]
    if 1e-4 <= largest < 1e8:
        return {value: f"{value:,.{max(0, -exponent)}f}" for value in values}
    digits = max(1, math.floor(math.log10(largest)) - exponent + 1)
    return {value: f"{value:.{digits}g}".replace("e+", "e") for value in values}


def round_dates(low: float, high: float, most: int) -> dict[float, str]:
    if max(-low, high) >= _LATEST_DATE:
        return round_numbers(low, high, most)
    steps = [(unit, count, length * count) for unit, length, counts in _CALENDAR for count in counts]
    unit, count, _ = next((step for step in steps if step[2] * most >= high - low), steps[-1])
    first, last = (
        np.array([low, high]).astype("datetime64[ms]").astype(f"datetime64[{unit}]").astype(np.int64)
    )
    year_zero = 1970 if unit == "Y" else 0
    moments = np.arange(first - (first + year_zero) % count, last + 1, count).astype(f"datetime64[{unit}]")
    texts = np.datetime_as_string(moments.astype("datetime64[m]") if unit == "h" else moments).tolist()
    # The day is written only where it changes.
    shown = [text.partition("T")[2] if text.partition("T")[2].strip("0:.") else text[:10] for text in texts]
    return dict(zip(moments.astype("datetime64[ms]").astype(np.float64).tolist(), shown, strict=True))
