"""The rules that Apriori found, and their text as Weka prints it."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from explorer.core.arrays import Bools, Floats, Ints, Longs
from explorer.core.progress import Progress
from explorer.core.stored import require, require_shape, require_within
from explorer.core.text.number_format import counted, short, significant
from explorer.data.dataset import Dataset
from explorer.learners.association.base import Findings
from explorer.learners.association.baskets import read_baskets
from explorer.learners.association.layouts import BasketLayout
from explorer.learners.association.names import mentioning
from explorer.learners.association.rule_search import METRICS, score

_TAGS = {"confidence": "conf", "lift": "lift", "leverage": "lev", "conviction": "conv"}
_FACTS = ("baskets", "min_support", "min_count", "cycles", "set_counts", "is_cut_short")


class Rule(NamedTuple):
    premise: tuple[str, ...]
    consequence: tuple[str, ...]
    premise_count: int
    consequence_count: int
    joint_count: int
    support: float
    confidence: float
    lift: float
    leverage: float
    conviction: float


@dataclass(frozen=True, eq=False)
class RuleSet(Findings, tag="RuleSet"):
    layout: BasketLayout
    items: tuple[str, ...]
    baskets: int
    metric: str
    min_metric: float
    min_support: float
    """The support of the last cycle."""
    min_count: int
    cycles: int
    is_cut_short: bool
    """Whether the next cycle would have reached a limit."""
    is_for_class: bool
    set_counts: tuple[int, ...]
    """How many large sets have one item, how many two, and so on."""
    premises: Ints
    """A row of items for each rule, with -1 for none."""
    consequences: Ints
    premise_counts: Longs
    consequence_counts: Longs
    joint_counts: Longs
    large_sets: Ints
    """Like `premises`; empty unless they were asked for."""
    large_set_counts: Ints

    def __len__(self) -> int:
        return len(self.joint_counts)

    @functools.cached_property
    def measures(self) -> dict[str, Floats]:
        counts = (self.joint_counts, self.premise_counts, self.consequence_counts, self.baskets)
        scores = {name: score(metric, *counts) for metric, name in enumerate(METRICS)}
        return {"support": self.joint_counts / self.baskets, **scores}

    @functools.cached_property
    def rules(self) -> list[Rule]:
        return [self.rule(index) for index in range(len(self))]

    def rule(self, index: int) -> Rule:
        return Rule(
            self._names(self.premises[index]),
            self._names(self.consequences[index]),
            int(self.premise_counts[index]),
            int(self.consequence_counts[index]),
            int(self.joint_counts[index]),
            *(float(values[index]) for values in self.measures.values()),
        )

    def side_text(self, side: Ints) -> str:
        return ", ".join(self._names(side))

    @property
    def figures(self) -> list[str]:
        return [
            counted(len(self), "rule"),
            f"support from {significant(self.min_support, 3, digits=1)} "
            f"({self.min_count:,} of {self.baskets:,} baskets)",
            f"{self.metric} from {significant(self.min_metric, 4, digits=1)}",
            counted(sum(self.set_counts), "large item set"),
        ]

    def facts(self) -> dict[str, Any]:
        return {"rules": self.rules, **{name: getattr(self, name) for name in _FACTS}}

    def columns(self) -> Mapping[str, Sequence[str] | NDArray[Any]]:
        return {
            "premise": [self.side_text(side) for side in self.premises],
            "consequence": [self.side_text(side) for side in self.consequences],
            "premise_count": self.premise_counts,
            "consequence_count": self.consequence_counts,
            "joint_count": self.joint_counts,
            **self.measures,
        }

    def search(self, words: Sequence[str]) -> Bools:
        """With `=>` among the words, those before it are for the premise, and the rest the consequence."""
        arrow = next((place for place, word in enumerate(words) if word in ("=>", "==>", "⇒")), None)
        both, found = np.hstack([self.premises, self.consequences]), np.ones(len(self), bool)
        for place, word in enumerate(words):
            if place != arrow:
                side = both if arrow is None else self.premises if place < arrow else self.consequences
                found &= np.append(mentioning(self.items, word), False)[side].any(axis=1)
        return found

    def rows(self, data: Dataset, entries: Sequence[int], progress: Progress | None = None) -> Bools:
        """The rows of the baskets that hold both the premise and the consequence of one of the rules."""
        progress = progress or Progress()
        wholes = [self._names(self.premises[e]) + self._names(self.consequences[e]) for e in entries]
        return read_baskets(data, self.layout, progress).rows_holding(wholes, progress)

    def __str__(self) -> str:
        if not self.set_counts:
            return "No large itemsets and rules found!"
        lines = [
            "Apriori\n=======\n",
            f"Minimum support: {significant(self.min_support, 2, digits=1)} ({self.min_count} instances)",
            f"Minimum metric <{self.metric}>: {significant(self.min_metric, 4, digits=1)}",
            f"Number of cycles performed: {self.cycles}",
            "\nGenerated sets of large itemsets:",
        ]
        first = 0
        for size, count in enumerate(self.set_counts, 1):
            lines.append(f"\nSize of set of large itemsets L({size}): {count}")
            if len(self.large_sets):
                lines.append(f"\nLarge Itemsets L({size}):")
                lines += [
                    f"{' '.join(self._names(self.large_sets[place]))} {self.large_set_counts[place]}"
                    for place in range(first, first + count)
                ]
            first += count
        width = len(str(len(self)))
        lines.append("\nBest rules found:\n")
        lines += [f"{index + 1:>{width}}. {self._line(self.rule(index))}" for index in range(len(self))]
        return "\n".join(lines)

    def validate(self) -> None:
        require(self.baskets > 0 and self.metric in METRICS, "the rules have no baskets or no metric")
        for items in (self.premises, self.consequences, self.large_sets):
            require(items.ndim == 2, "item sets are not a table")
            require_within(items, -1, len(self.items), "an item set")
        require(len(self.consequences) == len(self.premises), "a rule lacks one of its sides")
        for counts in (self.premise_counts, self.consequence_counts, self.joint_counts):
            require_shape(counts, (len(self.premises),), "a count of rules")
            require_within(counts, 1, self.baskets + 1, "a count of rules")
        require_shape(self.large_set_counts, (len(self.large_sets),), "the counts of item sets")
        require(min(self.set_counts, default=0) >= 0, "a number of item sets is negative")
        require(len(self.large_sets) in (0, sum(self.set_counts)), "some item sets are missing")

    def _names(self, items: Ints) -> tuple[str, ...]:
        return tuple(self.items[item] for item in items.tolist() if item >= 0)

    def _line(self, rule: Rule) -> str:
        premise, consequence = " ".join(rule.premise), " ".join(rule.consequence)
        sides = f"{premise} {rule.premise_count} ==> {consequence} {rule.joint_count}"
        parts = {name: f"{tag}:({short(getattr(rule, name), 2)})" for name, tag in _TAGS.items()}
        if self.is_for_class:
            return f"{sides}    {parts['confidence']}"
        parts["leverage"] += f" [{int(rule.leverage * self.baskets)}]"
        parts[self.metric] = f"<{'' if self.metric == 'confidence' else ' '}{parts[self.metric]}>"
        return f"{sides}    {' '.join(parts.values())}"
