"""The ticks of an axis: round numbers, round dates or nominal labels."""

import math
from typing import NamedTuple

import numpy as np

from explorer.data.schema import time_text
from explorer.presentation.plots.scale import MISSING_BAND, Scale

_CALENDAR = (
    ("ms", 1.0, (1, 10, 100)),
    ("s", 1e3, (1, 5, 15, 30)),
    ("m", 6e4, (1, 5, 15, 30)),
    ("h", 3.6e6, (1, 3, 6, 12)),
    ("D", 8.64e7, (1, 2, 7, 14)),
    ("M", 2.63e9, (1, 3, 6)),
    ("Y", 3.156e10, (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 5000)),
)
"""NumPy's units of time, with their rough length in milliseconds and the multiples that are round."""
_LATEST_DATE = 1e14
"""In milliseconds since 1970. Beyond this, about the year 5000, dates are written as numbers."""
_MAX_EXPONENT = 300
_HOUR = 3_600_000


class Tick(NamedTuple):
    coordinate: float
    text: str


def ticks(
    scale: Scale, start: float, end: float, count: int, whole_numbers: bool = False, logarithmic: bool = False
) -> list[Tick]:
    """At most about `count` ticks between two coordinates, and a tick `?` for missing values.

    whole_numbers: whether to leave out ticks such as 1.5.
    logarithmic: whether the scale holds the base-10 logarithms of the values to write.
    """
    low, high = scale.numbers([max(start, 0) if scale.has_missing else start, end]).tolist()
    count = max(count, 2)
    if not scale.attribute.is_numeric:
        codes = range(max(math.ceil(low), 0), min(math.floor(high) + 1, len(scale.attribute.labels)))
        step = max(1, math.ceil(len(codes) / count))
        texts = {float(code): scale.attribute.labels[code] for code in codes[-codes.start % step :: step]}
    elif scale.attribute.is_time:
        texts = _round_times(low, high, count)
    elif scale.attribute.kind == "date":
        texts = _round_dates(low, high, count)
    elif logarithmic:
        texts = _round_logarithms(low, high, count, whole_numbers)
    else:
        texts = round_numbers(low, high, count, whole_numbers)
    found = list(map(Tick, scale.coordinates(list(texts)).tolist(), texts.values()))
    if scale.has_missing:
        found = [Tick(-MISSING_BAND / 2, "?"), *(tick for tick in found if tick.coordinate >= 0)]
    return [tick for tick in found if start <= tick.coordinate <= end]


def round_numbers(low: float, high: float, count: int, whole_numbers: bool = False) -> dict[float, str]:
    """Multiples of a step that is 1, 2 or 5 times a power of ten, each with its text."""
    largest = max(abs(low), abs(high), 1e-290)
    # The step must not overflow, nor be too small for floating point to add.
    rough_step = min(max(high / count - low / count, largest * 1e-15, float(whole_numbers)), 5e307)
    power = 10.0 ** math.floor(math.log10(rough_step))
    step = next(multiple * power for multiple in (1, 2, 5, 10) if multiple * power >= rough_step * 0.9)
    exponent = math.floor(math.log10(step) + 1e-9)
    values = [index * step for index in range(math.ceil(low / step), math.floor(high / step) + 1)]
    if 1e-4 <= largest < 1e8:
        return {value: f"{value:,.{max(0, -exponent)}f}" for value in values}
    digits = max(1, math.floor(math.log10(largest)) - exponent + 1)
    return {value: f"{value:.{digits}g}".replace("e+", "e") for value in values}


def _round_logarithms(low: float, high: float, count: int, whole_numbers: bool) -> dict[float, str]:
    """The logarithms of values such as 1, 2, 5, 10, 20, each with the text of its value."""
    high = min(max(high, 1 - _MAX_EXPONENT), _MAX_EXPONENT)
    low = min(max(low, -_MAX_EXPONENT), _MAX_EXPONENT - 1)
    if high - low < math.log10(8):  # so short a range has too few of those values
        texts = round_numbers(10**low, 10**high, count, whole_numbers)
    else:
        powers = [10.0**exponent for exponent in range(math.floor(low), math.ceil(high) + 1)]
        for multiples in ((1, 2, 5), (1, 3), (1,)):
            values = [m * power for power in powers for m in multiples if 10**low <= m * power <= 10**high]
            if len(values) <= count + 1:
                break
        texts = {value: f"{value:,g}" for value in values[:: math.ceil(len(values) / (count + 1)) or 1]}
    return {math.log10(value): text for value, text in texts.items()}


def _round_times(low: float, high: float, count: int) -> dict[float, str]:
    """Round times of day or durations, in milliseconds, each with its text."""
    if max(-low, high) >= _LATEST_DATE:
        return round_numbers(low, high, count)
    if high - low > count * 12 * _HOUR:
        return {hours * _HOUR: f"{hours:.0f}:00" for hours in round_numbers(low / _HOUR, high / _HOUR, count)}
    texts = {time: time_text(time) for time in _round_dates(low, high, count)}
    are_minutes = all(time % 60_000 == 0 for time in texts)
    return {time: text.removesuffix(":00" * are_minutes) for time, text in texts.items()}


def _round_dates(low: float, high: float, count: int) -> dict[float, str]:
    """Round timestamps, in milliseconds since 1970, each with its text."""
    if max(-low, high) >= _LATEST_DATE:
        return round_numbers(low, high, count)
    steps = [(unit, size, length * size) for unit, length, sizes in _CALENDAR for size in sizes]
    unit, size, _ = next((step for step in steps if step[2] * count >= high - low), steps[-1])
    ends = np.array([low, high]).astype("datetime64[ms]")
    first, last = ends.astype(f"datetime64[{unit}]").astype(np.int64)
    year_zero = 1970 if unit == "Y" else 0
    times = np.arange(first - (first + year_zero) % size, last + 1, size).astype(f"datetime64[{unit}]")
    texts = np.datetime_as_string(times.astype("datetime64[m]") if unit == "h" else times).tolist()
    # Midnight is written as its date, and any other time without the date.
    shown = [text.partition("T")[2] if text.partition("T")[2].strip("0:.") else text[:10] for text in texts]
    return dict(zip(times.astype("datetime64[ms]").astype(np.float64).tolist(), shown, strict=True))
