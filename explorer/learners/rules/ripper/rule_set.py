"""The rules of one class: add rules while they pay for themselves, then try to improve each."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from explorer.core.arrays import Ints
from explorer.core.entropy import EPSILON
from explorer.core.progress import Progress
from explorer.learners.rules.ripper.conditions import (
    NO_CONDITIONS,
    Conditions,
    Examples,
    grow,
    separate,
    weights_by_length,
)
from explorer.learners.rules.ripper.description_length import Coding, Tally

MOST_EXTRA_BITS = 64
"""No more rules are added once the description is so much longer than the shortest so far."""


class Parts(NamedTuple):
    """Some rows, shuffled, and divided into those to grow a rule on and those to prune it on."""

    rows: Ints
    growing: Ints
    pruning: Ints


@dataclass(frozen=True)
class RuleSetLearner:
    examples: Examples
    coding: Coding
    split: Callable[[Ints], Parts]
    min_weight: float
    progress: Progress

    def learn(self, rows: Ints, optimisations: int) -> tuple[list[Conditions], Ints]:
        """The rules, and the rows that they leave."""
        first = self.split(rows)
        rules = self.new_rules([], first.rows, first)
        for _ in range(optimisations):
            rules = self.optimised(rules, rows)
        return rules, self.tallies(rules, first.rows if rules and not optimisations else rows)[1]

    def new_rules(self, earlier: list[Tally], rows: Ints, parts: Parts | None = None) -> list[Conditions]:
        """Rules for the positives among `rows`, which are the rows that the earlier rules leave."""
        rules, tallies = [], list(earlier)
        bits = fewest_bits = 0.0
        while self.has_positives_left(tallies):
            parts = parts or self.split(rows)
            rule = self.pruned(self.grown(NO_CONDITIONS, parts.growing), parts.pruning)
            [tally], rows = self.tallies([rule], rows)
            bits += self.coding.bits_with(tallies, tally) - self.coding.bits_with(tallies, None)
            fewest_bits, parts = min(fewest_bits, bits), None
            is_wrong = tally.positive <= EPSILON or (self.coding.checks_errors and tally.is_mostly_wrong)
            if is_wrong or bits > fewest_bits + MOST_EXTRA_BITS:
                break
            rules.append(rule)
            tallies.append(tally)
        return rules

    def optimised(self, old: list[Conditions], all_rows: Ints) -> list[Conditions]:
        """Reconsider each rule, cover the positives that are left, and delete the rules that do not pay."""
        rules, tallies, rows = list[Conditions](), list[Tally](), all_rows
        for index, rule in enumerate(old):
            if not self.has_positives_left(tallies):
                break
            parts = self.split(rows)
            [tally], left = self.tallies([rule], rows)
            if tally.cover > 0:
                rule = self.best_variant(rule, tallies, old[index + 1 :], parts)
                [tally], left = self.tallies([rule], rows)
            rules.append(rule)
            tallies.append(tally)
            rows = left
        rules += self.new_rules(tallies, rows) + old[len(rules) + 1 :]
        tallies, _ = self.tallies(rules, all_rows)
        deleted, _ = self.coding.deletions(tallies, range(len(rules) - 1, -1, -1))
        return [rule for index, rule in enumerate(rules) if index not in deleted]

    def best_variant(
        self, rule: Conditions, earlier: list[Tally], later: list[Conditions], parts: Parts
    ) -> Conditions:
        """The rule, its *revision* or a fresh *replacement*: whichever gives the shortest description."""
        _, pruning = self.tallies(later, parts.pruning)  # the later rules will take their rows anyway
        revision = self.pruned(self.grown(rule, parts.growing), pruning, counts_all_rows=True)
        replacement = self.pruned(self.grown(NO_CONDITIONS, parts.growing), pruning, counts_all_rows=True)
        without = self.coding.bits_with(earlier, None, self.tallies(later, parts.rows)[0])

        def bits(variant: Conditions) -> float:
            (own, *others), _ = self.tallies([variant, *later], parts.rows)
            return self.coding.bits_with(earlier, own, others) - without

        old, revised, replaced = bits(rule), bits(revision), bits(replacement)
        return (
            rule if old <= revised and old <= replaced else revision if revised <= replaced else replacement
        )

    def grown(self, start: Conditions, rows: Ints) -> Conditions:
        rule = grow(self.examples, start, rows, self.min_weight, self.progress.kernel_progress)
        self.progress.check()
        return rule

    def pruned(self, rule: Conditions, rows: Ints, counts_all_rows: bool = False) -> Conditions:
        """Keep the first conditions that are most accurate on these rows: on those they cover, or on all."""
        (total, all_positive), *by_length = weights_by_length(self.examples, rule, rows).tolist()
        if total <= EPSILON:
            return rule
        best_length, best_worth = 0, (all_positive + 1) / (total + 2)
        for length, (cover, positive) in enumerate(by_length, 1):
            true_negative = (total - all_positive) - (cover - positive)
            worth = (positive + true_negative) / total if counts_all_rows else (positive + 1) / (cover + 2)
            if worth > best_worth:
                best_length, best_worth = length, worth
        return rule[:best_length]

    def tallies(self, rules: Sequence[Conditions], rows: Ints) -> tuple[list[Tally], Ints]:
        """What each rule takes in turn, and the rows that are left."""
        tallies = []
        for rule in rules:
            cover, positive, rows = separate(self.examples, rule, rows)
            tallies.append(Tally(len(rule), cover, positive))
        return tallies, rows

    def has_positives_left(self, tallies: list[Tally]) -> bool:
        return self.coding.positive - sum(tally.positive for tally in tallies) > EPSILON
