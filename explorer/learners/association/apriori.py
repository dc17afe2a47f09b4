"""Apriori: the rules of the form "baskets with these items also have those"."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from explorer.core.arrays import Bools, Ints, Longs
from explorer.core.errors import OptionError, UnsuitableData
from explorer.core.parameters import Choice, When, parameter
from explorer.core.progress import Progress
from explorer.core.text.number_format import counted, short
from explorer.data.dataset import Dataset
from explorer.learners.association.baskets import Baskets, read_baskets
from explorer.learners.association.bitsets import word_count
from explorer.learners.association.item_sets import Explosion, ItemSets, dictionary_order
from explorer.learners.association.layouts import BasketLayout, find_layout
from explorer.learners.association.rule_search import METRICS, Wanted, best_rules, some_rules
from explorer.learners.association.rules import RuleSet
from explorer.learners.unsupervised import Unsupervised

MOST_BITSET_BYTES = 2**30
MOST_RULES_TRIED = 500_000_000
_TOLERANCE = 1e-6


class Bar(NamedTuple):
    """What a rule must reach in some metric."""

    usual: float
    """Weka's default."""
    slider: tuple[float, float]


BARS = {
    "confidence": Bar(0.9, (0, 1)),
    "lift": Bar(1.1, (1, 5)),
    "leverage": Bar(0.1, (0, 0.25)),
    "conviction": Bar(1.1, (1, 10)),
}
_layouts: WeakKeyDictionary[Dataset, dict[tuple[object, ...], BasketLayout]] = WeakKeyDictionary()
"""Those already worked out, since `refusal` and `learn` both ask."""
_FOR_PAIRS = When(lambda o: o.layout in ("auto", "pairs"), "Only for a row for each basket and item")


class _Search(NamedTuple):
    """How things stand after a cycle."""

    cycles: int = 0
    support: float = 1.0
    set_count: int = 1
    fruitful: Longs = np.empty(0, np.int64)
    """The sets that may give rules."""
    explosion: str = ""
    """What the next cycle would have come to."""


@dataclass(frozen=True)
class Apriori(Unsupervised[RuleSet]):
    """Agrawal and Srikant, "Fast Algorithms for Mining Association Rules in Large Databases", VLDB 1994.

    As in Weka, the support falls in steps until there are enough rules. Rules for the class are those of
    Liu, Hsu and Ma, "Integrating Classification and Association Rule Mining", KDD 1998.
    """

    title = "Association rules"
    summary = "Finds which items, or values of attributes, go together."
    harmless_options = {"-R": 0, "-V": 0}
    assumed_options = {"-S": "-1"}

    lowest_support: float = parameter(
        0.1, "lowerBoundMinSupport", "-M", "Lowest support",
        "The share of baskets in which a rule must hold. The search stops higher if it has enough rules.",
        low=0, high=1, slider=(0.005, 1), logarithmic=True, main=True,
    )  # fmt: skip
    min_metric: float = parameter(
        0.9, "minMetric", "-C", "Least confidence",
        "Or, if rules are ranked by another measure, what they must reach in that.",
        low=-1, slider=(0, 1), main=True,
    )  # fmt: skip
    rule_count: int = parameter(
        10, "numRules", "-N", "Rules to find", "The support is lowered until there are so many.",
        low=1, high=100_000, slider=(1, 10_000), logarithmic=True, main=True,
    )  # fmt: skip
    metric: str = parameter(
        "confidence", "metricType", "-T", "Rank by",
        "Confidence is how often a rule is right. The others compare that with chance, at which lift and "
        "conviction are about 1 and leverage is 0.",
        choices=tuple(Choice(name, name.capitalize(), str(code)) for code, name in enumerate(METRICS)),
        main=True,
    )  # fmt: skip
    layout: str = parameter(
        "auto", "layout", "-layout", "Baskets", "How the table holds its baskets.", main=True,
        choices=(
            Choice("auto", "Work it out", "auto"),
            Choice("columns", "Every value is an item", "columns"),
            Choice("ticks", "Columns of yes/no or 1/0", "ticks"),
            Choice("pairs", "A row for each basket and item", "pairs"),
            Choice("lists", "A row lists a basket's items", "lists"),
        ),
    )  # fmt: skip
    basket_column: str = parameter(
        "", "basketAttribute", "-basket", "Basket column", "Rows that agree in it are one basket.",
        role="attribute", applies=_FOR_PAIRS,
    )  # fmt: skip
    item_column: str = parameter(
        "", "itemAttribute", "-item", "Item column", "Names the item of each row.",
        role="attribute", applies=_FOR_PAIRS,
    )  # fmt: skip
    most_items: int = parameter(
        0, "maxItems", "-max-items", "Most items in a rule", "On both sides together; 0 for no limit.", low=0
    )
    for_class: bool = parameter(
        False, "car", "-A", "Only rules for the class", "Every rule concludes a label of the class."
    )
    class_number: int = parameter(
        -1, "classIndex", "-c", "Class number", "Counting from 1; -1 for the chosen class.", low=-1,
        applies=When(lambda o: o.for_class, "Only with rules for the class"),
    )  # fmt: skip
    highest_support: float = parameter(
        1.0, "upperBoundMinSupport", "-U", "Highest support", "Rules that hold more often are left out.",
        low=0, high=1, slider=(0, 1),
    )  # fmt: skip
    delta: float = parameter(
        0.05, "delta", "-D", "Step of the support", "How far the support falls in each cycle.",
        low=0.0001, high=1, slider=(0.005, 0.5), logarithmic=True,
    )  # fmt: skip
    zero_is_missing: bool = parameter(
        False, "treatZeroAsMissing", "-Z", "First label is no item", "In sparse ARFF it means absent.",
        applies=When(lambda o: o.layout in ("auto", "columns"), "Only where every value is an item"),
    )  # fmt: skip
    lists_item_sets: bool = parameter(
        False, "outputItemSets", "-I", "List the item sets", "The output then has every large item set."
    )

    @classmethod
    def translate_options(cls, words: list[str]) -> list[str]:
        """The default of -C depends on -T."""
        for flag, value in itertools.pairwise(words):
            for code, name in enumerate(METRICS):
                if flag == "-T" and value.lower() in (str(code), name):
                    return ["-C", str(BARS[name].usual), *words]
        return words

    def option_words(self) -> list[str]:
        is_ambiguous = self.metric != "confidence" and self.min_metric == BARS["confidence"].usual
        return ["-C", str(self.min_metric)] * is_ambiguous + super().option_words()

    def check_combination(self) -> None:
        if self.lowest_support > self.highest_support:
            raise OptionError("the lowest support (-M) cannot be above the highest (-U)")
        if self.for_class and self.metric != "confidence":
            raise OptionError("rules for the class (-A) are ranked by confidence only")
        if self.most_items == 1:
            raise OptionError("a rule has at least 2 items, so maxItems (-max-items) cannot be 1")

    def refusal(self, data: Dataset) -> str | None:
        if self.metric == "confidence" and self.min_metric > 1:
            return "Confidence is never above 1: lower minMetric (-C), or rank by lift or conviction (-T)"
        try:
            return super().refusal(data) or self._class_refusal(data, self._layout(data))
        except UnsuitableData as error:
            return str(error)

    def learn(self, data: Dataset, progress: Progress) -> RuleSet:
        reading, marking, searching, ranking = progress.split([1, 1, 12, 2])
        layout = self._layout(data)
        baskets = read_baskets(data, layout, reading)
        if baskets.total == 0:
            raise UnsuitableData(f"There are no baskets: {layout.basket_column} is missing in every row")
        items, least_count = self._frequent_items(baskets, reading)
        groups = baskets.groups[items]
        large = ItemSets(baskets.bitsets(items, marking), groups, baskets.total, least_count, self.most_items)
        conclusions = groups == self._class_index(data) if self.for_class else np.ones(len(items), bool)
        most_count = _count(self.highest_support, baskets.total)
        wanted = Wanted(METRICS.index(self.metric), conclusions, self.min_metric, most_count)
        search = self._search(large, wanted, baskets.total, least_count, searching)
        sets = self._in_order(large, search.fruitful, conclusions, ranking)
        best = best_rules(large, sets, wanted, self.rule_count, ranking)
        if search.explosion and not len(best.sets):
            raise UnsuitableData(self._advice(search))

        reported = self._of_interest(large, np.arange(1, search.set_count), conclusions)
        sizes = large.sets.sizes[reported] - self.for_class
        shown = (
            self._in_order(large, reported, conclusions, ranking) if self.lists_item_sets else reported[:0]
        )
        members = large.members(best.sets)
        is_concluded = best.masks[:, None] >> np.arange(members.shape[1]) & 1 == 1
        return RuleSet(
            notes=(*self._shortfall(search, len(best.sets)), *layout.notes(data), *_weights_note(data)),
            layout=layout,
            items=tuple(baskets.names[item] for item in items.tolist()),
            baskets=baskets.total,
            metric=self.metric,
            min_metric=self.min_metric,
            min_support=search.support,
            min_count=self._needed(search.support, baskets.total),
            cycles=search.cycles,
            is_cut_short=bool(search.explosion),
            is_for_class=self.for_class,
            set_counts=tuple(np.bincount(sizes)[1:].tolist()),
            premises=np.where(is_concluded, -1, members),
            consequences=np.where(is_concluded, members, -1),
            premise_counts=best.premise_counts,
            consequence_counts=best.consequence_counts,
            joint_counts=large.sets.counts[best.sets].astype(np.int64),
            large_sets=large.members(shown),
            large_set_counts=large.sets.counts[shown],
        )

    def _supports(self, baskets: int) -> Iterator[float]:
        """Of each cycle. Repeated subtraction has Weka's rounding, which can move a count by one."""
        lowest, support = max(self.lowest_support, 1 / baskets), 1 - self.delta
        while support - lowest > _TOLERANCE:
            yield support
            support -= self.delta
        yield max(support, lowest)

    def _needed(self, support: float, baskets: int) -> int:
        """The count of a large set. For class rules Weka rounds up, even from a hair below a whole number."""
        exact = support * baskets
        if self.for_class and not exact.is_integer():
            return math.ceil(exact + _TOLERANCE)
        return _count(support, baskets)

    def _search(
        self, large: ItemSets, wanted: Wanted, baskets: int, least: int, progress: Progress
    ) -> _Search:
        supports, search, tried = list(self._supports(baskets)), _Search(), 0
        for cycle, support in enumerate(supports, 1):
            progress.report(((cycle - 1) / len(supports)) ** 4)  # the last cycles are nearly all of the work
            needed = self._needed(support, baskets)
            if needed > large.next_count and needed >= least:  # nothing new can become large
                search = _Search(cycle, support, search.set_count, search.fruitful)
                continue
            progress.say(f"support {short(support, 3)}")
            try:
                if needed < least:
                    raise Explosion("more frequent items than memory can hold")
                large.lower(needed, progress)
                new = np.arange(search.set_count, len(large))
                if self.metric != "confidence":
                    tried += int((1 << large.sets.sizes[new].astype(np.int64)).sum())
                if tried > MOST_RULES_TRIED:
                    raise Explosion(f"over {MOST_RULES_TRIED:,} rules to try")
            except Explosion as explosion:
                return search._replace(explosion=f"At a support of {short(support)} there are {explosion}")
            missing = self.rule_count - len(search.fruitful)
            givers = some_rules(large, new, wanted, missing, progress)
            if len(givers) >= missing:
                return _Search(cycle, support, len(large), np.concatenate([search.fruitful, new]))
            search = _Search(cycle, support, len(large), np.concatenate([search.fruitful, givers]))
        return search

    def _frequent_items(self, baskets: Baskets, progress: Progress) -> tuple[Ints, int]:
        """Those that can become large, as far as their bitsets fit in memory, and their least count."""
        mentions = baskets.mentions(progress)
        least_count = _count(self.lowest_support, baskets.total)
        room = MOST_BITSET_BYTES // (8 * word_count(baskets.total))
        if np.count_nonzero(mentions >= least_count) > room:
            least_count = int(np.sort(mentions)[-room - 1]) + 1
        return np.flatnonzero(mentions >= least_count).astype(np.int32), least_count

    def _of_interest(self, large: ItemSets, sets: Longs, conclusions: Bools) -> Longs:
        if not self.for_class:
            return sets
        has_class = np.append(conclusions, False)[large.members(sets)].any(axis=1)
        return sets[has_class & (large.sets.sizes[sets] > 1)]

    def _in_order(self, large: ItemSets, sets: Longs, conclusions: Bools, progress: Progress) -> Longs:
        """That in which Weka meets them, which settles ties. For it, the class follows the first item."""
        sets = self._of_interest(large, np.flatnonzero(np.bincount(sets)), conclusions)
        members = large.members(sets)
        if self.for_class and len(sets):
            rank = np.append(~conclusions, True)[members].astype(np.int8)
            members = np.take_along_axis(members, np.argsort(rank, axis=1, kind="stable"), axis=1)
            members[:, [0, 1]] = members[:, [1, 0]]
        return sets[dictionary_order(members, progress)]

    def _layout(self, data: Dataset) -> BasketLayout:
        options = self.layout, self.basket_column, self.item_column, self.zero_is_missing
        known = _layouts.setdefault(data, {})
        if options not in known:
            known[options] = find_layout(data, *options)
        return known[options]

    def _class_index(self, data: Dataset) -> int | None:
        return data.schema.class_index if self.class_number == -1 else self.class_number - 1

    def _class_refusal(self, data: Dataset, layout: BasketLayout) -> str | None:
        index = self._class_index(data)
        if not self.for_class:
            return None
        if layout.kind in ("pairs", "lists"):
            return "These baskets have no class: turn off rules for the class (-A)"
        if index is None or not 0 <= index < len(data.attributes):
            return f"Choose a class for the rules (-A), or number it from 1 to {len(data.attributes)} (-c)"
        name = data.attributes[index].name
        return None if name in layout.item_columns else f"The class {name} is not nominal: choose another"

    def _advice(self, search: _Search) -> str:
        raising = f"raise the lowest support (-M) to {short(search.support)}, " if search.cycles else ""
        return (
            f"{search.explosion}, so the search stopped: {raising}limit the items in a rule (-max-items) "
            "or remove attributes that nearly always have one value"
        )

    def _shortfall(self, search: _Search, found: int) -> list[str]:
        if search.explosion:
            return [f"{self._advice(search)}."]
        if found == self.rule_count:
            return []
        hint = ", which is never above 0.25" if self.metric == "leverage" else ""
        start = f"Only {counted(found, 'rule')} can be found" if found else "No rule can be found"
        return [f"{start}: for more, lower the support (-M) or the {self.metric} (-C){hint}."]


def _count(support: float, baskets: int) -> int:
    return max(int(support * baskets + 0.5), 1)


def _weights_note(data: Dataset) -> list[str]:
    return ["Rows are counted once each, whatever their weights."] * bool((data.weights != 1).any())
