"""Computed values as text that keeps their meaning: small ones are not 0, and times have a unit."""

import math
from collections.abc import Callable, Iterable
from typing import NamedTuple

from explorer.core.text.number_format import decimals_apart, percent, short, significant
from explorer.data.schema import DAY, Attribute

_HUGE = 1e15


class TimeUnit(NamedTuple):
    name: str
    """Such as "days"."""
    milliseconds: int


TIME_UNITS = (
    TimeUnit("days", DAY),
    TimeUnit("hours", 3_600_000),
    TimeUnit("minutes", 60_000),
    TimeUnit("seconds", 1000),
)


def time_unit(milliseconds: float) -> TimeUnit:
    """The longest unit that fits into this length of time, or else seconds."""
    return next((unit for unit in TIME_UNITS if abs(milliseconds) >= unit.milliseconds), TIME_UNITS[-1])


def difference_text(attribute: Attribute, difference: float, decimals: int = 4) -> str:
    """A deviation, an error or another difference between values: 0.25, 3e-07, 1.5 days."""
    if attribute.kind != "date" or not math.isfinite(difference):
        return significant(difference, decimals, digits=1)
    unit = time_unit(difference)
    return f"{significant(difference / unit.milliseconds, 3, digits=1)} {unit.name}"


def mean_texts(attribute: Attribute, means: Iterable[float], decimals: int = 4) -> list[str]:
    """Means or other computed values of one attribute, which are read side by side."""
    means = list(means)
    if attribute.kind == "numeric":
        return number_texts(means, decimals)
    if attribute.kind == "date" and not 0 < _span(means) < 10_000:  # milliseconds would say nothing
        means = [round(mean, -3) for mean in means]
    return [attribute.text(mean) for mean in means]


def number_texts(
    values: Iterable[float], decimals: int = 4, style: Callable[[float, int], str] = short
) -> list[str]:
    """Numbers that are read side by side. They get more digits if all are tiny, or all are close together."""
    values = list(values)
    largest = max((abs(value) for value in values if math.isfinite(value)), default=0)
    two_digits = 10.0 ** (1 - decimals)
    if 0 < largest < two_digits or largest >= _HUGE:
        digits = decimals_apart([value / largest for value in values], 2) + 1
        digits = digits if _span(values) < largest / 10 else 3
        return [f"{value:z.{digits}g}" if math.isfinite(value) else style(value, 0) for value in values]
    span = _span(values)
    if span < two_digits and (needed := decimals_apart(values, decimals)) > decimals:
        decimals = max(needed, 1 - math.floor(math.log10(span)))
        while decimals > needed and all(short(v, decimals) == short(v, decimals - 1) for v in values):
            decimals -= 1
    return [style(value, decimals) for value in values]


def share_text(fraction: float, decimals: int = 1) -> str:
    """As a percentage, which is 0 % only for none and 100 % only for all."""
    return percent(fraction, share_decimals(fraction, decimals))


def share_decimals(fraction: float, decimals: int = 1) -> int:
    return decimals_apart([0, round(100 * fraction, 9), 100], decimals)


def _span(values: list[float]) -> float:
    finite = [float(value) for value in values if math.isfinite(value)]
    return max(finite, default=0) - min(finite, default=0)
