"""Times of day and durations from text: 14:29, 2:29 PM, 37:30:00, 1:23.45."""

import math
import re
from collections.abc import Sequence

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.progress import Progress
from explorer.core.system.threads import blocks

_TIME = re.compile(
    r"(?P<sign>-?)(?:(?P<days>\d{1,5}) days?,? )?(?P<first>\d{1,5}):(?P<second>[0-5]\d)"
    r"(?::(?P<third>[0-5]\d))?(?:[.,](?P<fraction>\d+))?(?: ?(?P<half>[AP])\.?M\.?)?",
    re.IGNORECASE | re.ASCII,
)
_HOURS_FIRST, _MINUTES_FIRST, _THREE_PARTS = "HH:mm", "mm:ss", "HH:mm:ss"
_BLOCK = 2000


def is_time(text: str) -> bool:
    return not math.isnan(_milliseconds(_TIME.fullmatch(text), False))


def parse_times(texts: Sequence[str], usual: str, progress: Progress) -> tuple[Floats, str]:
    """The milliseconds of each text, NaN where it is no time; and their form, as a Java pattern.

    `usual` is the pattern of the training data, if any, which settles what 3:45 means.
    """
    pattern = usual if usual in (_HOURS_FIRST, _MINUTES_FIRST) else _pattern(texts)
    values = np.empty(len(texts))
    for block in blocks(len(texts), _BLOCK):
        progress.check()
        values[block] = [_milliseconds(_TIME.fullmatch(t), pattern == _MINUTES_FIRST) for t in texts[block]]
    return values, pattern


def _pattern(texts: Sequence[str]) -> str:
    """3:45 is hours and minutes, unless it stands beside a stopwatch's 3:45.2 or 1:03:45."""
    times = [found for text in texts[:: len(texts) // _BLOCK + 1] if (found := _TIME.fullmatch(text))]
    short, long = [t for t in times if not t["third"]], [t for t in times if t["third"]]
    if not short:
        return _THREE_PARTS
    has_stopwatch_hours = bool(long) and all(len(time["first"]) == 1 for time in long)
    is_stopwatch = has_stopwatch_hours or any(time["fraction"] for time in short)
    return _MINUTES_FIRST if is_stopwatch and not any(time["half"] for time in times) else _HOURS_FIRST


def _milliseconds(found: re.Match[str] | None, minutes_first: bool) -> float:
    if not found:
        return math.nan
    sign, days, first, second, third, fraction, half = found.groups("")
    hours, minutes, seconds = int(first), int(second), int(third or 0)
    if half:
        if hours > 12:
            return math.nan
        hours = hours % 12 + 12 * (half in "Pp")
    elif not third and (minutes_first or fraction):
        hours, minutes, seconds = 0, hours, minutes
    if sign and days:  # Python writes minus one hour as "-1 day, 23:00:00"
        sign, days = "", "-" + days
    seconds += 60 * minutes + 3600 * hours + 86_400 * int(days or 0)
    milliseconds = 1000 * seconds + int(fraction[:3].ljust(3, "0"))
    return -milliseconds if sign else milliseconds
