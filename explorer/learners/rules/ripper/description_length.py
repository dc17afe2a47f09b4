"""The bits needed to send one class's rules, and then their mistakes (Quinlan 1995; Cohen 1995)."""

import math
from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Bools, Floats
from explorer.core.entropy import EPSILON, LN2
from explorer.core.jit.decorator import kernel

Tallies = Floats
"""Indexed [rule, field]."""
LENGTH, COVER, POSITIVE = range(3)
"""The fields: a rule's number of conditions, the weight that it takes, and the positive part of that."""
NO_TALLIES: Tallies = np.empty((0, 3))

_REDUNDANCY = 0.5
"""Many conditions say nearly the same, so Cohen counts only half of a rule's bits."""


class Coding(NamedTuple):
    """What sender and receiver know beforehand."""

    possible_conditions: float
    weight: float
    positive: float
    """Of the rows from which this class is learned, and of those that have the class."""
    false_positive_share: float
    """The part of the errors that is expected among the covered rows."""
    checks_errors: bool


@kernel(python=False)
def subset_bits(total: float, chosen: float, probability: float) -> float:
    """To say which of `total` things are chosen, if each is expected to be with this probability.

    As in Weka, it is NaN if all must be chosen. Every comparison with such a length then fails.
    """
    if probability >= 1:
        return math.nan
    bits = -chosen * (math.log(probability) / LN2) if probability > EPSILON else 0.0
    return bits - (total - chosen) * (math.log(1 - probability) / LN2)


@kernel
def rule_bits(coding: Coding, length: float) -> float:
    """The number of conditions, and then which they are."""
    if length == 0:
        return 0.0
    bits, possible = math.log(length) / LN2, coding.possible_conditions
    bits += 2 * math.log(bits) / LN2 if length > 1 else 0.0
    return _REDUNDANCY * (bits + subset_bits(possible, length, length / possible))


@kernel
def error_bits(coding: Coding, cover: float, positive: float) -> float:
    """The false positives among the covered rows, and the false negatives among the rest."""
    rest, false_positive, false_negative = coding.weight - cover, cover - positive, coding.positive - positive
    errors, bits = false_positive + false_negative, math.log(coding.weight + 1) / LN2
    if cover - rest > EPSILON:
        bits += subset_bits(cover, false_positive, coding.false_positive_share * errors / cover)
        return bits + (subset_bits(rest, false_negative, false_negative / rest) if rest > EPSILON else 0.0)
    bits += subset_bits(cover, false_positive, false_positive / cover) if cover > EPSILON else 0.0
    return bits + subset_bits(rest, false_negative, (1 - coding.false_positive_share) * errors / rest)


@kernel
def is_too_wrong(coding: Coding, cover: float, positive: float) -> bool:
    return coding.checks_errors and cover > 0 and cover - positive >= cover / 2


@kernel
def delete_needless(coding: Coding, tallies: Tallies, first: int, step: int) -> tuple[Bools, float]:
    """From rule `first` on, forwards or backwards, delete each rule that does not pay for itself.

    Returns which are deleted, and the bits of the errors less all that the deletions saved.
    """
    cover = positive = saved = 0.0
    for index in range(len(tallies)):
        cover, positive = cover + tallies[index, COVER], positive + tallies[index, POSITIVE]
    is_deleted, bits = np.zeros(len(tallies), np.bool_), error_bits(coding, cover, positive)
    for index in range(first, len(tallies) if step > 0 else -1, step):
        own_cover, own_positive = tallies[index, COVER], tallies[index, POSITIVE]
        without = error_bits(coding, cover - own_cover, positive - own_positive)
        saving = bits + rule_bits(coding, tallies[index, LENGTH]) - without
        if saving > -EPSILON or is_too_wrong(coding, own_cover, own_positive):
            cover, positive, bits = cover - own_cover, positive - own_positive, without
            is_deleted[index] = True
            saved += 0.0 if math.isnan(saving) else saving
    return is_deleted, bits - saved


def bits_with(coding: Coding, earlier: Tallies, own: Tallies, later: Tallies = NO_TALLIES) -> float:
    """The bits that depend on one rule, or on its absence, once needless later rules are deleted."""
    _, bits = delete_needless(coding, np.concatenate([earlier, own, later]), len(earlier) + len(own), 1)
    return bits + rule_bits(coding, own[0, LENGTH]) if len(own) else bits
