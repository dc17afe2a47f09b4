"""How OneR cuts a numeric attribute into intervals.

Going up through the values, a bucket grows until it holds `min_bucket` rows of its commonest class and the
next value's commonest class is another. Neighbouring buckets that predict alike make one interval.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from explorer.core.arrays import Floats, Ints
from explorer.core.jit.decorator import kernel
from explorer.core.jit.intrinsics import select
from explorer.core.jit.records import record_type
from explorer.learners.class_counts import Rows
from explorer.learners.class_ordering import Ordering

_MISSING = -1
"""The level, and the group, of the rows that lack a value."""
_ENTRY = record_type([("level", "i4"), ("label", "u4"), ("weight", "f8")])
_COUNT = record_type([("weight", "f8"), ("group", "i8")])
"""A class's weight in one group of rows. That of another group counts as 0, so nothing needs clearing."""


class Room(NamedTuple):
    line: Any
    """An _ENTRY for each training row, by ascending value."""
    counts: Any
    ends: Ints
    """Where in the line each bucket ends."""
    majorities: Ints


def room_for(rows: Rows) -> Room:
    """Made by NumPy, which asks for large pages where numba would not."""
    size = len(rows.weights) + 2
    ends, majorities = np.empty(size, np.int32), np.empty(size, np.int32)
    return Room(np.empty(size, _ENTRY), np.empty(rows.class_count, _COUNT), ends, majorities)


@kernel(allocates=False)
def correct_by_intervals(
    rows: Rows, attributes: Ints, order: Ordering, min_bucket: int, room: Room, correct: Floats
) -> None:
    """Note the weight of the rows that each attribute's intervals get right; NaN if it has no known value."""
    for place in range(len(attributes)):
        known, size = _line_up(rows, order, place, room.line)
        right_of_known, majority, right_of_missing = _buckets(room, known, min_bucket)[1], 0, 0.0
        for entry in room.line[known:size]:
            majority, right_of_missing = _count(room.counts, _MISSING, entry, majority, right_of_missing)
        correct[attributes[place]] = right_of_known + right_of_missing if known else math.nan


@kernel
def intervals(rows: Rows, order: Ordering, place: int, min_bucket: int, room: Room) -> tuple[Floats, Floats]:
    """The boundaries, and the weight of each [interval, class] with a last row for missing values."""
    levels = order.levels[order.level_starts[place] :]
    line, ends, majorities = room.line, room.ends, room.majorities
    known, size = _line_up(rows, order, place, line)
    cuts = 0
    for bucket in range(_buckets(room, known, min_bucket)[0] - 1):
        ends[cuts] = ends[bucket]
        cuts += majorities[bucket] != majorities[bucket + 1]
    boundaries, counts = np.empty(cuts), np.zeros((cuts + 2, rows.class_count))
    for cut in range(cuts):
        below, above = levels[line[ends[cut] - 1].level], levels[line[ends[cut]].level]
        midpoint = below / 2 + above / 2  # halved first, so that huge values cannot overflow
        boundaries[cut] = midpoint if midpoint > below else above
    ends[cuts], ends[cuts + 1], start = known, size, 0
    for interval in range(cuts + 2):
        for entry in line[start : ends[interval]]:
            counts[interval, entry.label] += entry.weight
        start = ends[interval]
    return boundaries, counts


@kernel(allocates=False)
def _line_up(rows: Rows, order: Ordering, place: int, line: Any) -> tuple[int, int]:
    """Gives how many training rows have a value, and how many there are."""
    ascending, rises, with_value = order.rows[place], order.rises[place], order.known[place]
    level, size, known = -1, 0, 0
    for index in range(len(ascending)):
        row, entry = np.uint32(ascending[index]), line[np.uint32(size)]
        level += rises[index]
        entry.level, entry.label, entry.weight = level, rows.classes[row], rows.weights[row]
        size += entry.weight > 0  # no branch to mispredict
        known = size if index < with_value else known
    return known, size


@kernel(allocates=False)
def _buckets(room: Room, known: int, min_bucket: int) -> tuple[int, float]:
    """Fill `ends` and `majorities`. Gives the number of buckets, and the weight that they get right."""
    line, counts = room.line, room.counts
    line[known].level = _MISSING
    for count in counts:
        count.weight, count.group = 0.0, _MISSING
    buckets, end, correct = 0, 0, 0.0
    while end < known:
        own_group, majority, most, is_open = known + end, 0, 0.0, True
        while is_open:  # rows of equal value stay together
            entry = line[np.uint32(end)]
            majority, most = _count(counts, own_group, entry, majority, most)
            end += 1
            is_open = (end < known) & ((most < min_bucket) | (line[np.uint32(end)].level == entry.level))
        end, most = _extend(line, counts, end, known, majority, most)
        room.ends[buckets], room.majorities[buckets] = end, majority
        buckets, correct = buckets + 1, correct + most
    return buckets, correct


@kernel(python=False, inline=True)
def _extend(line: Any, counts: Any, end: int, known: int, majority: int, most: float) -> tuple[int, float]:
    """Take in values for as long as their commonest class is `majority`. Gives its new end and weight."""
    group, commonest, heaviest, with_value = end, 0, 0.0, most
    for index in range(end, known):
        entry = line[np.uint32(index)]
        commonest, heaviest = _count(counts, group, entry, commonest, heaviest)
        with_value += select(entry.label == majority, entry.weight, 0.0)
        rise = line[np.uint32(index + 1)].level - entry.level
        if rise * (commonest - majority):  # `and` would first branch on the rise, which cannot be guessed
            break
        is_last = rise != 0
        group, most = select(is_last, index + 1, group), select(is_last, with_value, most)
        heaviest = select(is_last, 0.0, heaviest)
    return group, most


@kernel(python=False, inline=True)
def _count(counts: Any, group: int, entry: Any, majority: int, most: float) -> tuple[int, float]:
    """Add a row to a group, and keep track of its commonest class: the first of those that tie."""
    count, label = counts[entry.label], int(entry.label)
    weight = select(count.group == group, count.weight, 0.0) + entry.weight
    count.weight, count.group = weight, group
    leads = (weight > most) | ((weight == most) & (label < majority))
    return select(leads, label, majority), max(weight, most)
