"""Dates from text: in a stated Java pattern, or in whichever common form the texts take.

pandas reads ISO 8601. For other forms it cannot be used, nor can `strptime`:
their month names follow the locale that Qt sets, and they place two-digit years unlike Java.
"""

import datetime
import functools
import itertools
import math
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.progress import Progress
from explorer.core.system.threads import blocks
from explorer.data.parsing.time_of_day import Matcher, split_times
from explorer.data.parsing.times import is_time, parse_times

ISO_PATTERN = "yyyy-MM-dd"

_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {
    spelling: number
    for number, name in enumerate(_MONTH_NAMES.split(), 1)
    for spelling in (name, name[:3], name[:4])
}
_ZONE_HOURS = {"Z": 0, "UTC": 0, "GMT": 0, "BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9}
_ZONE_HOURS |= {"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_ZONE_HOURS |= {"AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13}
_OFFSET = r"[-+](?:[01]?\d|2[0-3])(?::?[0-5]\d)?(?!\d)"
_ZONE = rf"(?P<zone>(?:GMT|UTC)?{_OFFSET}|{'|'.join(_ZONE_HOURS)})"
_TIME = (
    r"(?:(?:T|,? +)(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,](?P<fraction>\d+))?)?"
    rf"(?: ?(?P<half>[AP])M)?(?: ?{_ZONE})?)?"
)
_DAY_NAMES = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_DAY_NAME = rf"(?:{'|'.join(_DAY_NAMES)})[a-z]*"
_WEEKDAY = rf"(?:{_DAY_NAME},? )?"
_DAY, _MONTH, _YEAR = r"(?P<day>\d\d?)", r"(?P<month>\d\d?)", r"(?P<year>\d{4}|\d\d)"
_NAMED_MONTH, _MARK = r"(?P<month>[a-z]{3,9})\.?", r"(?P<mark>[-/.])"
# A year of two digits after points would make a date of the version number 1.2.10.
_LAST_YEAR = rf"(?P=mark) ?(?!(?<!\d\d\.\d\d\.)(?<=\.)\d\d(?!\d)){_YEAR}"
_FORMS = {
    pattern: re.compile(_WEEKDAY + day + _TIME, re.IGNORECASE | re.ASCII)
    for pattern, day in {
        ISO_PATTERN: rf"(?P<year>\d{{4}}){_MARK}{_MONTH}(?P=mark){_DAY}",
        "dd/MM/yyyy": rf"{_DAY}{_MARK} ?{_MONTH}{_LAST_YEAR}",
        "MM/dd/yyyy": rf"{_MONTH}{_MARK} ?{_DAY}{_LAST_YEAR}",
        "d MMM yyyy": rf"{_DAY}(?:st|nd|rd|th|\.)?[- /]?{_NAMED_MONTH}[-, /]*{_YEAR}",
        "MMM d, yyyy": rf"{_NAMED_MONTH}[- ]{_DAY}(?:st|nd|rd|th)?[-, ]+{_YEAR}",
        "yyyy年M月d日": rf"(?P<year>\d{{4}})[年년] ?{_MONTH}[月월] ?{_DAY}[日일]",
    }.items()
}
# Only these centuries, so that a code such as 4711-03 is no month.
_FULL_YEAR = r"(?P<year>(?:1[6-9]|2[01])\d\d)"
MONTH_FORMS = {
    pattern: re.compile(month, re.IGNORECASE | re.ASCII)
    for pattern, month in {
        "yyyy-MM": rf"{_FULL_YEAR}[-/M](?P<month>\d\d)",
        "MM/yyyy": rf"{_MONTH}[-/]{_FULL_YEAR}",
        "yyyy MMM": rf"{_FULL_YEAR}[- ]{_NAMED_MONTH}",
        "MMM yyyy": rf"{_NAMED_MONTH}[-, /]*{_FULL_YEAR}",
        "MMM-yy": rf"{_NAMED_MONTH}-(?P<year>\d\d)",
    }.items()
}
"""A month is read as its first day."""
_FORMS |= MONTH_FORMS
_ISO_TIMESTAMP = re.compile(r"[1-9]\d{3}-\d\d-\d\d(?:[T ]\d\d:\d\d:\d\d(?:\.\d{1,9})?Z?)?", re.ASCII)
_JAVA_ISO_PATTERN = re.compile(r"yyyy-MM-dd(?:(?:'T'| )HH:mm:ss(?:\.SSS)?)?")
_BLOCK, _ISO_BLOCK = 2000, 10_000
"""How many texts are read between two checks for Stop."""
_SHORTEST = len("1/1/24")
_SAMPLE_SIZE = 60
_ORDERED = {"day": "dd/MM/yyyy", "month": "MM/dd/yyyy"}

_JAVA_PIECE = re.compile(r"'((?:[^']|'')*)'|([A-Za-z])\2*|.", re.DOTALL)
_JAVA_NUMBERS = {"y": "year", "M": "month", "L": "month", "d": "day", "D": "day_of_year"}
_JAVA_NUMBERS |= {"H": "hour", "k": "hour_to_24", "h": "hour_to_12", "K": "hour_to_11"}
_JAVA_NUMBERS |= {"m": "minute", "s": "second", "S": "millisecond", "u": "weekday"}
_JAVA_WORDS = {"E": f"(?P<weekday>{_DAY_NAME})", "G": "AD", "a": "(?P<half>[AP])M"}
_JAVA_WORDS |= dict.fromkeys("zZX", _ZONE)
_JAVA_HOURS = {"hour_to_24": range(1, 25), "hour_to_12": range(1, 13), "hour_to_11": range(12)}
_EPOCH = datetime.datetime(1970, 1, 1)
_MILLISECOND = datetime.timedelta(milliseconds=1)


class Dates(NamedTuple):
    values: Floats
    """Milliseconds since 1970, in UTC if the text has a zone. NaN where it is no date."""
    pattern: str
    """The form of the dates, as a Java pattern."""
    order: str
    """Either "day" or "month", whichever comes first in dates such as 03/04/2022; empty if there are none."""
    ambiguous: bool
    """Whether the other order would do as well, and give other dates."""


def parse_dates(
    texts: Sequence[str],
    order: str = "",
    usual: str = "day",
    progress: Progress | None = None,
    trained_pattern: str = "",
) -> Dates:
    """Read dates in any common form, or times if the texts are mostly those.

    Unless `order` is given or the texts show it, it is the `usual` one.
    """
    progress, sample = progress or Progress(), texts[:_SAMPLE_SIZE]
    times = sum(map(is_time, sample))
    if times and times > sum(map(is_date, sample)):
        return Dates(*parse_times(texts, trained_pattern, progress), "", False)
    values, rest = _parse_iso(texts, _ISO_TIMESTAMP, progress)
    dates = _parse_common_forms(rest, order, usual, progress)
    values[np.isnan(values)] = dates.values
    is_iso = len(rest) < len(texts) and not dates.order
    return dates._replace(values=values, pattern=ISO_PATTERN if is_iso else dates.pattern)


def _parse_iso(texts: Sequence[str], form: re.Pattern[str], progress: Progress) -> tuple[Floats, list[str]]:
    """Have pandas read the texts in this ISO 8601 `form`. The others get NaN, and are returned."""
    values, rest = np.full(len(texts), np.nan), list[str]()
    for block in blocks(len(texts), _ISO_BLOCK):
        progress.check()
        candidates = [text if form.fullmatch(text) else None for text in texts[block]]
        if any(candidates):
            import pandas as pd

            found = pd.to_datetime(np.array(candidates, object), format="ISO8601", utc=True, errors="coerce")
            timestamps = found.tz_localize(None).to_numpy("datetime64[ms]")
            values[block] = np.where(np.isnat(timestamps), np.nan, timestamps.astype(np.float64))
        rest += itertools.compress(texts[block], np.isnan(values[block]).tolist())
    return values, rest


def _parse_common_forms(texts: Sequence[str], order: str, usual: str, progress: Progress) -> Dates:
    """Try each form in turn. Of day first and month first, take the one that reads more of the texts."""
    days, codes, times = split_times(texts, _in_any_form, progress)
    counts = np.bincount(codes)
    values, pattern = np.full(len(days), np.nan), ""

    def read_rest(form: str, known: Floats) -> Floats:
        """The values so far, and those of the texts in this form that are not yet `known`."""
        unread, read = np.flatnonzero(np.isnan(known)), values.copy()
        rest = [days[place].strip() for place in unread.tolist()]
        read[unread] = _timestamps(rest, _FORMS[form].fullmatch, progress)
        return read

    for form in (form for form in _FORMS if form not in (*_ORDERED.values(), *MONTH_FORMS)):
        values = read_rest(form, values)
        if not pattern and not np.isnan(values).all():
            pattern = form
    readings = {first: read_rest(form, values) for first, form in _ORDERED.items()}
    for form in MONTH_FORMS:
        values = read_rest(form, np.fmax(readings["day"], readings["month"]))
        readings = {first: np.fmax(read, values) for first, read in readings.items()}
        if not pattern and not np.isnan(values).all():
            pattern = form
    known = {first: counts[np.isnan(values) & ~np.isnan(read)].sum() for first, read in readings.items()}
    if not any(known.values()):
        return Dates(values[codes] + times, pattern, "", False)
    chosen = order or max(known, key=lambda first: (known[first], first == usual))
    differ = not np.array_equal(readings["day"], readings["month"], equal_nan=True)
    is_ambiguous = bool(differ and known["day"] == known["month"] and not order)
    return Dates(readings[chosen][codes] + times, _ORDERED[chosen], chosen, is_ambiguous)


def _in_any_form(text: str) -> re.Match[str] | None:
    return next(filter(None, (form.fullmatch(text) for form in _FORMS.values())), None)


def is_date(text: str) -> bool:
    return len(text) >= _SHORTEST and any(
        not math.isnan(_timestamp(form.fullmatch(text.strip()))) for form in _FORMS.values()
    )


def pattern_order(pattern: str) -> str:
    """Whether a Java pattern begins with the "day" or the "month"; empty if with neither."""
    return "" if pattern in MONTH_FORMS else {"d": "day", "M": "month"}.get(pattern[:1], "")


def future_short_years(texts: Sequence[str], timestamps: Floats) -> list[int]:
    """The places of the dates that lie in the future, and whose century is not written."""
    tomorrow = (np.datetime64("today") + 1).astype("datetime64[ms]").astype(np.float64)
    future = np.flatnonzero(timestamps >= tomorrow)
    years = timestamps[future].astype("datetime64[ms]").astype("datetime64[Y]").astype(np.int64) + 1970
    # A zone may have moved a date into the year before or after the written one.
    return [
        place
        for place, year in zip(future.tolist(), years.tolist(), strict=True)
        if not any(str(near) in texts[place] for near in (year, year - 1, year + 1))
    ]


def century_earlier(timestamps: Floats) -> Floats:
    dates = timestamps.astype("datetime64[ms]")
    months = dates.astype("datetime64[M]")
    return np.asarray((months - 1200 + (dates - months)).astype(np.float64))


def parse_java_dates(texts: Sequence[str], pattern: str) -> Floats:
    """Read dates in a Java pattern; NaN where a text does not fit. Like Java, ignore what follows a date."""
    match, progress = java_regex(pattern).match, Progress()
    values, rest = np.full(len(texts), np.nan), texts
    if _JAVA_ISO_PATTERN.fullmatch(pattern):
        digits = re.sub("[yMdHmsS]", "[0-9]", pattern.replace("'", "").replace(".", r"\."))
        values, rest = _parse_iso(texts, re.compile("(?!0)" + digits), progress)
    days, codes, times = split_times(rest, match, progress)
    values[np.isnan(values)] = _timestamps(days, match, progress)[codes] + times
    return values


@functools.lru_cache
def java_regex(pattern: str) -> re.Pattern[str]:
    """A regular expression with a group for each part of the date. Raises ValueError for a bad pattern."""
    pieces = list(_JAVA_PIECE.finditer(pattern))
    _check_letters({piece[2] for piece in pieces if piece[2]})
    parts: list[str] = []
    for piece, following in zip(pieces, [*pieces[1:], None], strict=False):
        quoted, letter = piece.groups()
        if letter is None:
            literal = piece[0] if quoted is None else quoted.replace("''", "'") or "'"
            parts.append(re.escape(literal))
        elif letter in _JAVA_WORDS:
            parts.append(_JAVA_WORDS[letter])
        elif letter in "ML" and len(piece[0]) >= 3:
            parts.append("(?P<month>[a-z]+)")
        elif letter in _JAVA_NUMBERS:
            # Only a number that runs into the next one is held to the pattern's width.
            most = len(piece[0]) if following and following[2] in _JAVA_NUMBERS else 9
            name = "full_year" if letter == "y" and len(piece[0]) > 2 else _JAVA_NUMBERS[letter]
            parts.append(rf" *+(?P<{name}>\d{{1,{most}}}+)")
        else:
            raise ValueError(f"the letter {letter} has no meaning in it")
    try:
        return re.compile("".join(parts), re.IGNORECASE | re.ASCII)
    except re.error:
        raise ValueError("it gives a part of the date twice") from None


def _check_letters(letters: set[str]) -> None:
    if weeks := sorted(letters & set("YwWF")):
        raise ValueError(
            f"the letter {weeks[0]} counts by weeks, which Java numbers differently in each country. "
            "Write the year, month and day, as in yyyy-MM-dd"
        )
    if letters & set("Eu") and not letters & set("dD"):
        raise ValueError("it gives the day of the week, but not the day of the month (d)")
    if len(letters & set("HkhK")) > 1:
        raise ValueError("it gives the hour twice")


def java_hint(pattern: str) -> str:
    """What the letters mean that people often mistake, for the message about a date that does not fit."""
    meanings = {
        "SSSS": "S counts milliseconds, up to 999, and is no decimal fraction",
        "h": "h is the hour from 1 to 12, and H from 0 to 23",
        "D": "D is the day of the year, and d of the month",
    }
    return "; ".join(meaning for letters, meaning in meanings.items() if letters in pattern)


def _timestamps(texts: list[str], match: Matcher, progress: Progress) -> Floats:
    values = np.empty(len(texts))
    for block in blocks(len(texts), _BLOCK):
        progress.check()
        values[block] = [_timestamp(match(text)) for text in texts[block]]
    return values


def _timestamp(found: re.Match[str] | None) -> float:
    """The milliseconds since 1970 of a matched date; NaN if there is no such date."""
    if not found:
        return math.nan
    parts = {name: text for name, text in found.groupdict().items() if text}
    milliseconds = int(parts.get("millisecond") or parts.get("fraction", "")[:3].ljust(3, "0"))
    try:
        minute, second = int(parts.get("minute", 0)), int(parts.get("second", 0))
        clock = datetime.time(_hour(parts), minute, second, 1000 * milliseconds)
        timestamp = datetime.datetime.combine(_date(parts), clock)
    except (ValueError, KeyError, OverflowError):
        return math.nan
    return (timestamp - _EPOCH) // _MILLISECOND - 60_000 * _zone_minutes(parts.get("zone", "Z"))


def _hour(parts: dict[str, str]) -> int:
    """From 0 to 23. As in Java, an hour of the 12-hour clock is before noon unless PM follows."""
    hour, half = int(parts.get("hour", 0)), parts.get("half", "").upper()
    for name, allowed in _JAVA_HOURS.items():
        if name in parts:
            hour = (allowed.index(int(parts[name])) + allowed.start) % len(allowed)
    if half == "A" and hour > 12:
        raise ValueError("the hour is after noon")
    return hour % 12 + 12 * (half == "P") if half and hour <= 12 else hour


def _date(parts: dict[str, str]) -> datetime.date:
    """Raises ValueError if there is no such day, or the parts contradict each other."""
    written = parts.get("month", "1")
    month, day = int(written) if written.isdigit() else _MONTHS[written.lower()], int(parts.get("day", 1))
    year = int(parts.get("full_year") or _year(parts.get("year", "1970"), month, day))
    date = datetime.date(year, month, day)
    if "day_of_year" in parts:
        date = datetime.date(year, 1, 1) + datetime.timedelta(int(parts["day_of_year"]) - 1)
        if (
            date.year != year
            or ("month" in parts and date.month != month)
            or ("day" in parts and date.day != day)
        ):
            raise ValueError("the day of the year is another day")
    if weekday := parts.get("weekday"):
        number = int(weekday) if weekday.isdigit() else _DAY_NAMES.index(weekday[:3].lower()) + 1
        if number != date.isoweekday():
            raise ValueError("the date is on another day of the week")
    return date


def _year(digits: str, month: int, day: int) -> int:
    """Two digits fall within the last 80 years or the next 20, as in Java."""
    if len(digits) != 2:
        return int(digits)
    today = datetime.date.today()
    earliest = today.year - 80 + ((month, day) <= (today.month, today.day))
    return earliest + (int(digits) - earliest) % 100


@functools.lru_cache
def _zone_minutes(zone: str) -> int:
    """How far the zone is ahead of UTC."""
    offset = re.search(r"([-+])(\d\d?):?(\d\d)?$", zone)
    if not offset:
        return 60 * _ZONE_HOURS[zone.upper()]
    return int(offset[1] + "1") * (60 * int(offset[2]) + int(offset[3] or 0))
