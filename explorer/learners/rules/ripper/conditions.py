"""Growing one rule by information gain, and matching rows against it.

While it is learned, a rule is an array with a line for each condition. Values are replaced by their ranks
(`data/sort_index.py`), so every condition says that a rank lies in a range. A missing value is in no range.
"""

import math
from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Bools, Floats, Ints, Longs
from explorer.core.entropy import EPSILON, LN2
from explorer.core.jit.decorator import kernel
from explorer.core.jit.progress import stopped
from explorer.core.progress import KernelProgress

Conditions = Longs
"""Indexed [condition, field]."""
COLUMN, KIND, LOW, HIGH = range(4)
"""The fields. A row passes if LOW <= its rank in COLUMN <= HIGH."""
EQUAL, AT_MOST, AT_LEAST = range(3)
"""The kinds."""
NO_CONDITIONS: Conditions = np.empty((0, 4), np.int64)


class Examples(NamedTuple):
    ranks: Ints
    """Indexed [column, row]. There is a column for each predictor."""
    level_counts: Longs
    """The number of distinct values in each column, which is also the rank of a missing one."""
    is_nominal: Bools
    weights: Floats
    positives: Floats
    """The weight of each row of the class that is being learned, and 0 for the other rows."""


class RuleSequence(NamedTuple):
    """Several rules, with their conditions in one array."""

    conditions: Conditions
    lengths: Longs
    ends: Longs

    @staticmethod
    def of(rules: list[Conditions]) -> "RuleSequence":
        lengths = np.array([len(rule) for rule in rules], np.int64)
        return RuleSequence(np.concatenate([NO_CONDITIONS, *rules]), lengths, lengths.cumsum())


@kernel(python=False, inline=True)
def _passed(ranks: Ints, rule: Conditions, row: int) -> int:
    """How many conditions the row passes before it fails one."""
    for index in range(len(rule)):
        if not rule[index, LOW] <= ranks[rule[index, COLUMN], row] <= rule[index, HIGH]:
            return index
    return len(rule)


@kernel
def weights_by_length(examples: Examples, rule: Conditions, rows: Ints) -> Floats:
    """For each k from 0, the weight that the first k conditions cover, and the positive part of it."""
    totals = np.zeros((len(rule) + 1, 2))
    for row in rows:
        length = _passed(examples.ranks, rule, row)
        totals[length, 0] += examples.weights[row]
        totals[length, 1] += examples.positives[row]
    for length in range(len(rule) - 1, -1, -1):
        totals[length, 0] += totals[length + 1, 0]
        totals[length, 1] += totals[length + 1, 1]
    return totals


@kernel
def separate(examples: Examples, rule: Conditions, rows: Ints) -> tuple[float, float, Ints]:
    """The weight that the rule covers, the positive part of it, and the rows that it leaves."""
    cover, positive, left, count = 0.0, 0.0, np.empty_like(rows), 0
    for row in rows:
        if _passed(examples.ranks, rule, row) == len(rule):
            cover, positive = cover + examples.weights[row], positive + examples.positives[row]
        else:
            left[count] = row
            count += 1
    return cover, positive, left[:count]


@kernel(allocates=False)
def find_takers(examples: Examples, rules: RuleSequence, first: int, rows: Ints, takers: Longs) -> None:
    """Move each row's taker on to the first rule, from `first`, that covers it; or past the last rule."""
    for row in rows:
        if takers[row] < first:
            takers[row] = len(rules.lengths)
            for index in range(first, len(rules.lengths)):
                rule = rules.conditions[rules.ends[index] - rules.lengths[index] : rules.ends[index]]
                if _passed(examples.ranks, rule, row) == len(rule):
                    takers[row] = index
                    break


@kernel(python=False)
def information_gain(positive: float, cover: float, accuracy_before: float, to_beat: float) -> float:
    """FOIL's gain, p (log₂ accuracy − log₂ accuracy before); or 0 if it surely is not above `to_beat`."""
    accuracy = (positive + 1) / (cover + 1)
    # ln x ≤ x − 1, which spares most of the logarithms.
    if positive * (accuracy - accuracy_before) < to_beat * accuracy_before * (LN2 - EPSILON):
        return 0.0
    return positive * (math.log(accuracy) / LN2 - math.log(accuracy_before) / LN2)


@kernel(python=False)
def _best_condition(
    examples: Examples, rows: Ints, accuracy: float, totals: Floats, best: Longs, progress: KernelProgress
) -> float:
    """Write the condition of highest gain into `best`, and return the positive weight that it covers.

    That is -1 if no condition has any gain. `totals` has two zeros for each rank, before and after.
    """
    best_gain, best_positive, weights, positives = 0.0, -1.0, examples.weights, examples.positives
    for column in range(len(examples.ranks)):
        if stopped(progress):
            return -1.0
        ranks, missing = examples.ranks[column], examples.level_counts[column]
        lowest, highest, cover, positive = missing, -1, 0.0, 0.0
        for row in rows:
            rank = ranks[np.uint32(row)]
            if rank < missing:
                weight, own = weights[np.uint32(row)], positives[np.uint32(row)]
                totals[np.uint32(rank), 0] += weight
                totals[np.uint32(rank), 1] += own
                lowest, highest = min(lowest, rank), max(highest, rank)
                cover, positive = cover + weight, positive + own
        cover_below = positive_below = 0.0
        for rank in range(lowest, highest + 1):
            weight, own = totals[np.uint32(rank), 0], totals[np.uint32(rank), 1]
            if weight == 0:
                continue
            totals[rank, 0] = totals[rank, 1] = 0
            if examples.is_nominal[column]:
                kind, low, high, covered = EQUAL, rank, rank, own
                gain = information_gain(own, weight, accuracy, best_gain)
            else:
                kind, low, high, covered = AT_LEAST, rank, missing - 1, positive - positive_below
                gain = information_gain(covered, cover - cover_below, accuracy, best_gain)
                cover_below, positive_below = cover_below + weight, positive_below + own
                other = information_gain(positive_below, cover_below, accuracy, best_gain)
                if other > gain:
                    kind, low, high, covered, gain = AT_MOST, 0, rank, positive_below, other
            if gain > best_gain:
                best[COLUMN], best[KIND], best[LOW], best[HIGH] = column, kind, low, high
                best_gain, best_positive = gain, covered
    return best_positive


@kernel
def grow(
    examples: Examples, start: Conditions, rows: Ints, min_weight: float, progress: KernelProgress
) -> Conditions:
    """Add the best condition to `start` again and again, until it covers no negative row or nothing helps."""
    rule, length, rows = np.empty((len(start) + len(rows) + 1, 4), np.int64), len(start), rows.copy()
    for index in range(length):
        for field in range(4):
            rule[index, field] = start[index, field]
    most_levels = 0
    for count in examples.level_counts:
        most_levels = max(most_levels, count)
    totals, applied = np.zeros((most_levels, 2)), 0
    while length < len(rule):
        count, cover, positive, newest = 0, 0.0, 0.0, rule[applied:length]
        for row in rows:
            if _passed(examples.ranks, newest, row) == len(newest):
                rows[count], count = row, count + 1
                cover, positive = cover + examples.weights[row], positive + examples.positives[row]
        if applied and count == len(rows):  # with fractional weights, rounding can pass for a gain
            return rule[:applied].copy()
        rows, applied, accuracy = rows[:count], length, (positive + 1) / (cover + 1)
        if accuracy > 1 - EPSILON:
            break
        if _best_condition(examples, rows, accuracy, totals, rule[length], progress) < min_weight - EPSILON:
            break
        length += 1
    return rule[:length].copy()


def without_redundant(rule: Conditions) -> list[list[int]]:
    """Drop each condition that a later one makes needless, as x <= 3 does to x <= 5."""
    lines = rule.tolist()
    return [
        line
        for index, line in enumerate(lines)
        if not any(later[:LOW] == line[:LOW] for later in lines[index + 1 :])
    ]
