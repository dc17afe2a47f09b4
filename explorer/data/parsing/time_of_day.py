"""A fast path for timestamps that are not in ISO form, about 15 times as fast as reading each alone.

The time of day is taken out of many texts at once, which leaves few distinct dates to read. The shape of a
text is the text with 0 for each digit. Texts of one shape have their hours and minutes in the same places.
"""

import itertools
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Floats, Ints
from explorer.core.progress import Progress
from explorer.core.system.threads import blocks

Matcher = Callable[[str], re.Match[str] | None]

_BLOCK = 10_000
_MIN_SAME_SHAPE = 20
"""Fewer texts of one shape are quicker to read one by one."""
_ZERO = ord("0")
_AS_ZEROS = str.maketrans("123456789", "0" * 9)
_PARTS = {"hour": (3_600_000, 24), "minute": (60_000, 60), "second": (1000, 60)}
_PARTS |= {"millisecond": (1, 1000), "fraction": (1, 1000)}
"""For each part of a time, its length in milliseconds, and the lowest value that is too high."""


class DaysAndTimes(NamedTuple):
    days: list[str]
    """The distinct texts, with zeros for what was taken out."""
    codes: Ints
    """Each text's place among them."""
    times: Floats
    """What was taken out of each text, in milliseconds."""


def split_times(texts: Sequence[str], match: Matcher, progress: Progress) -> DaysAndTimes:
    """`match` must treat all digits alike, so that it is asked only once for texts of the same shape."""
    days: dict[str, int] = defaultdict(itertools.count().__next__)
    codes, times = np.empty(len(texts), np.int32), np.zeros(len(texts))
    for block in blocks(len(texts), _BLOCK):
        progress.check()
        rest = _without_times(texts[block], match, times[block])
        codes[block] = np.fromiter(map(days.__getitem__, rest), np.int32, len(rest))
    return DaysAndTimes(list(days), codes, times)


def _without_times(texts: Sequence[str], match: Matcher, times: Floats) -> Sequence[str]:
    """The texts with zeros for their times of day, which are added to `times`."""
    joined = "\0".join(texts)
    if len(texts) < _MIN_SAME_SHAPE or not joined.isascii() or joined.count("\0") >= len(texts):
        return texts
    shapes: dict[str, int] = defaultdict(itertools.count().__next__)
    shape_codes = np.fromiter(map(shapes.__getitem__, joined.translate(_AS_ZEROS).split("\0")), np.intp)
    letters = np.frombuffer(bytearray(joined, "ascii"), np.uint8)
    starts = np.append(0, np.flatnonzero(letters == 0) + 1)
    for code, (shape, count) in enumerate(zip(shapes, np.bincount(shape_codes).tolist(), strict=True)):
        if count < _MIN_SAME_SHAPE or not (found := match(shape)):
            continue
        rows, groups = np.flatnonzero(shape_codes == code), found.groupdict()
        for part, (unit, limit) in _PARTS.items():
            if not groups.get(part) or (part == "hour" and groups.get("half")):
                continue
            first, end = found.span(part)
            length = 3 if part == "fraction" else end - first
            places = starts[rows] + np.arange(first, min(end, first + length))[:, None]
            digits = letters[places] - _ZERO
            values = 10.0 ** np.arange(length - 1, -1, -1)[: len(digits)] @ digits
            is_possible = values < limit  # the others stay in the text, which is then refused
            times[rows] += unit * values * is_possible
            letters[places] = _ZERO + digits * ~is_possible
            if end > first + length:  # finer than a millisecond
                letters[starts[rows] + np.arange(first + length, end)[:, None]] = _ZERO
    return letters.tobytes().decode().split("\0")
