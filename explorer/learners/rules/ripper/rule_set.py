"""The rules of one class: add rules while they pay for themselves, then try to improve each."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Ints
from explorer.core.entropy import EPSILON
from explorer.core.progress import Progress
from explorer.learners.rules.ripper.conditions import (
    NO_CONDITIONS,
    Conditions,
    Examples,
    RuleSequence,
    find_takers,
    grow,
    separate,
    weights_by_length,
)
from explorer.learners.rules.ripper.description_length import (
    COVER,
    LENGTH,
    NO_TALLIES,
    POSITIVE,
    Coding,
    Tallies,
    bits_with,
    delete_needless,
    is_too_wrong,
)

MOST_EXTRA_BITS = 64
"""No more rules are added once the description is so much longer than the shortest so far."""


class Parts(NamedTuple):
    """Some rows, shuffled, and divided into those to grow a rule on and those to prune it on."""

    rows: Ints
    growing: Ints
    pruning: Ints


class _LaterRules:
    """The rules after the one that is being reconsidered, and which of them would take each row."""

    def __init__(self, examples: Examples, rules: list[Conditions]) -> None:
        self._examples, self._rules, self._first = examples, RuleSequence.of(rules), 0
        self._takers = np.zeros(len(examples.weights), np.int64)

    def drop_first(self, rows: Ints) -> None:
        """Only these rows will be asked about afterwards."""
        self._first += 1
        find_takers(self._examples, self._rules, self._first, rows, self._takers)

    def uncovered(self, rows: Ints) -> Ints:
        return rows[self._takers[rows] == len(self._rules.lengths)]

    def tallies(self, rows: Ints) -> Tallies:
        count, takers, examples = len(self._rules.lengths), self._takers.take(rows), self._examples
        tallies = np.empty((count, 3))
        tallies[:, LENGTH] = self._rules.lengths
        tallies[:, COVER] = np.bincount(takers, examples.weights.take(rows), count + 1)[:count]
        tallies[:, POSITIVE] = np.bincount(takers, examples.positives.take(rows), count + 1)[:count]
        return tallies[self._first :]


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
        rules = self.new_rules(NO_TALLIES, first.rows, first)
        for _ in range(optimisations):
            rules = self.optimised(rules, rows)
        return rules, self.tallies(rules, first.rows if rules and not optimisations else rows)[1]

    def new_rules(self, tallies: Tallies, rows: Ints, parts: Parts) -> list[Conditions]:
        """Rules for the positives among `rows`, which earlier rules leave. `parts` are for the first."""
        rules, coding = list[Conditions](), self.coding
        bits = fewest_bits = 0.0
        while True:
            rule = self.pruned(self.grown(NO_CONDITIONS, parts.growing), parts.pruning)
            own, rows = self.tallies([rule], rows)
            bits += bits_with(coding, tallies, own) - bits_with(coding, tallies, NO_TALLIES)
            fewest_bits, (_, cover, positive) = min(fewest_bits, bits), own[0]
            if (
                bits > fewest_bits + MOST_EXTRA_BITS
                or positive <= EPSILON
                or is_too_wrong(coding, cover, positive)
            ):
                return rules
            rules.append(rule)
            tallies = np.concatenate([tallies, own])
            if not self.has_positives_left(tallies):
                return rules
            parts = self.split(rows)

    def optimised(self, old: list[Conditions], all_rows: Ints) -> list[Conditions]:
        """Reconsider each rule, cover the positives that are left, and delete the rules that do not pay."""
        rules, tallies, later = list[Conditions](), NO_TALLIES, _LaterRules(self.examples, old)
        rows, parts = all_rows, self.split(all_rows)
        for rule in old:
            later.drop_first(rows)
            own, left = self.tallies([rule], rows)
            if is_used := own[0, COVER] > 0:
                rule = self.best_variant(rule, tallies, later, parts)
                own, left = self.tallies([rule], rows)
            rules.append(rule)
            rows, tallies = left, np.concatenate([tallies, own])
            if not self.has_positives_left(tallies):
                rules += old[len(rules) + 1 :]  # Weka keeps the rest, all but the next
                break
            parts = self.split(rows if is_used else parts.rows)
        else:
            rules += self.new_rules(tallies, rows, parts)
        is_deleted, _ = delete_needless(self.coding, self.tallies(rules, all_rows)[0], len(rules) - 1, -1)
        return list(itertools.compress(rules, ~is_deleted))

    def best_variant(
        self, rule: Conditions, earlier: Tallies, later: _LaterRules, parts: Parts
    ) -> Conditions:
        """The rule, its *revision* or a fresh *replacement*: whichever gives the shortest description."""
        pruning = later.uncovered(parts.pruning)  # the later rules will take the other rows anyway
        revision = self.pruned(self.grown(rule, parts.growing), pruning, counts_all_rows=True)
        replacement = self.pruned(self.grown(NO_CONDITIONS, parts.growing), pruning, counts_all_rows=True)
        without = bits_with(self.coding, earlier, NO_TALLIES, later.tallies(parts.rows))

        def bits(variant: Conditions) -> float:
            own, left = self.tallies([variant], parts.rows)
            return bits_with(self.coding, earlier, own, later.tallies(left)) - without

        old, revised, replaced = bits(rule), bits(revision), bits(replacement)
        if old <= revised and old <= replaced:
            return rule
        return revision if revised <= replaced else replacement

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

    def tallies(self, rules: Sequence[Conditions], rows: Ints) -> tuple[Tallies, Ints]:
        """What each rule takes in turn, and the rows that are left."""
        tallies = np.empty((len(rules), 3))
        for index, rule in enumerate(rules):
            cover, positive, rows = separate(self.examples, rule, rows)
            tallies[index] = len(rule), cover, positive
        return tallies, rows

    def has_positives_left(self, tallies: Tallies) -> bool:
        return bool(self.coding.positive - tallies[:, POSITIVE].sum() > EPSILON)
