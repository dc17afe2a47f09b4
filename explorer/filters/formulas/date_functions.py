"""The functions on dates. Each takes whole columns of milliseconds since 1970."""

import numpy as np

from explorer.core.arrays import Floats
from explorer.data.schema import DAY

HOUR, MINUTE, SECOND = 3_600_000, 60_000, 1000


def year(dates: Floats) -> Floats:
    return _months_since_1970(dates) // 12 + 1970


def quarter(dates: Floats) -> Floats:
    return _months_since_1970(dates) % 12 // 3 + 1


def month(dates: Floats) -> Floats:
    return _months_since_1970(dates) % 12 + 1


def day(dates: Floats) -> Floats:
    return _time_since_start("M", dates) // DAY + 1


def day_of_year(dates: Floats) -> Floats:
    return _time_since_start("Y", dates) // DAY + 1


def weekday(dates: Floats) -> Floats:
    """Monday is 1. The first day of 1970 was a Thursday."""
    return (dates // DAY + 3) % 7 + 1


def week(dates: Floats) -> Floats:
    """As in ISO 8601, a week belongs to the year that its Thursday is in."""
    thursdays = dates + (4 - weekday(dates)) * DAY
    return (day_of_year(thursdays) - 1) // 7 + 1


def months_between(starts: Floats, ends: Floats) -> Floats:
    """Whole months. The last one counts once its day and time are reached."""
    earlier, later = np.minimum(starts, ends), np.maximum(starts, ends)
    is_incomplete = _time_since_start("M", later) < _time_since_start("M", earlier)
    months = _months_since_1970(later) - _months_since_1970(earlier) - is_incomplete
    return np.where(ends < starts, -months, months)


def years_between(starts: Floats, ends: Floats) -> Floats:
    return np.trunc(months_between(starts, ends) / 12)


def _months_since_1970(dates: Floats) -> Floats:
    months = _timestamps(dates).astype("datetime64[M]")
    return (months - np.datetime64(0, "M")) / np.timedelta64(1, "M")


def _time_since_start(unit: str, dates: Floats) -> Floats:
    """The milliseconds since the month (M) or the year (Y) began."""
    timestamps = _timestamps(dates)
    return (timestamps - timestamps.astype(f"datetime64[{unit}]")) / np.timedelta64(1, "ms")


def _timestamps(dates: Floats) -> np.ndarray:
    return np.where(np.abs(dates) < 2**62, np.floor(dates), np.nan).astype("datetime64[ms]")
