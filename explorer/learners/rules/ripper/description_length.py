"""The bits needed to send one class's rules, and then their mistakes (Quinlan 1995; Cohen 1995)."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from explorer.core.entropy import EPSILON, LN2

_REDUNDANCY = 0.5
"""Many conditions say nearly the same, so Cohen counts only half of a rule's bits."""


class Tally(NamedTuple):
    """A rule's size, and the weight that it takes from the rows that the earlier rules left."""

    length: int
    cover: float
    positive: float

    @property
    def is_mostly_wrong(self) -> bool:
        return self.cover > 0 and self.cover - self.positive >= self.cover / 2


def subset_bits(total: float, chosen: float, probability: float) -> float:
    """To say which of `total` things are chosen, if each is expected to be with this probability."""
    if probability >= 1:
        return math.nan
    bits = -chosen * (math.log(probability) / LN2) if probability > EPSILON else 0.0
    return bits - (total - chosen) * (math.log(1 - probability) / LN2)


class Coding(NamedTuple):
    """What sender and receiver know beforehand."""

    possible_conditions: float
    weight: float
    positive: float
    """Of the rows from which this class is learned, and of those that have the class."""
    false_positive_share: float
    """The part of the errors that is expected among the covered rows."""
    checks_errors: bool

    def rule_bits(self, length: int) -> float:
        """The number of conditions, and then which they are."""
        if length == 0:
            return 0.0
        bits = math.log(length) / LN2
        bits += 2 * math.log(bits) / LN2 if length > 1 else 0.0
        possible = self.possible_conditions
        return _REDUNDANCY * (bits + subset_bits(possible, length, length / possible))

    def error_bits(self, cover: float, positive: float) -> float:
        """The false positives among the covered rows, and the false negatives among the others."""
        rest, false_positive, false_negative = self.weight - cover, cover - positive, self.positive - positive
        errors, bits = false_positive + false_negative, math.log(self.weight + 1) / LN2
        if cover - rest > EPSILON:
            bits += subset_bits(cover, false_positive, self.false_positive_share * errors / cover)
            return bits + (subset_bits(rest, false_negative, false_negative / rest) if rest > EPSILON else 0)
        bits += subset_bits(cover, false_positive, false_positive / cover) if cover > EPSILON else 0
        return bits + subset_bits(rest, false_negative, (1 - self.false_positive_share) * errors / rest)

    def deletions(self, tallies: Sequence[Tally], candidates: range) -> tuple[list[int], float]:
        """Delete each candidate that does not pay for itself. Returns the deleted, and the bits to count.

        Those are the bits of the errors that remain, less the bits of the deleted rules, and so on.
        """
        cover, positive = sum(t.cover for t in tallies), sum(t.positive for t in tallies)
        deleted, saved, bits = [], 0.0, self.error_bits(cover, positive)
        for index in candidates:
            tally = tallies[index]
            without = self.error_bits(cover - tally.cover, positive - tally.positive)
            saving = bits + self.rule_bits(tally.length) - without
            if saving > -EPSILON or (self.checks_errors and tally.is_mostly_wrong):
                cover, positive, bits = cover - tally.cover, positive - tally.positive, without
                deleted.append(index)
                saved += 0.0 if math.isnan(saving) else saving
        return deleted, bits - saved

    def bits_with(self, earlier: Sequence[Tally], rule: Tally | None, later: Sequence[Tally] = ()) -> float:
        """The bits that depend on one rule, or on its absence, once needless later rules are deleted."""
        tallies = [*earlier, *([rule] if rule else []), *later]
        _, bits = self.deletions(tallies, range(len(tallies) - len(later), len(tallies)))
        return bits + (self.rule_bits(rule.length) if rule else 0.0)
