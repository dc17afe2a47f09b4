"""Apriori finds rules of the form "baskets with these items also have those".

This file has the options, and the search for a support that gives enough rules. `item_sets` finds the large
(frequent) item sets for one support, and `rule_search` makes rules from them.
"""

import bisect
import functools
import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Bools, Ints, Longs
from explorer.core.errors import OptionError, UnsuitableData
from explorer.core.parameters import Choice, When, parameter
from explorer.core.progress import Progress
from explorer.core.text.number_format import counted, short
from explorer.data.dataset import Dataset
from explorer.learners.association.baskets import Baskets, read_baskets
from explorer.learners.association.bitsets import word_count
from explorer.learners.association.item_sets import ItemSets, LimitReached, find_large_sets
from explorer.learners.association.layouts import BasketLayout, find_layout
from explorer.learners.association.rule_search import METRICS, Requirements, best_rules, has_enough_rules
from explorer.learners.association.rules import RuleSet
from explorer.learners.unsupervised import Unsupervised

MAX_BITSET_BYTES = 2**30
MAX_RULES_TRIED = 500_000_000
_TOLERANCE = 1e-6
_USUAL_DELTA = 0.05


class Threshold(NamedTuple):
    """The minimum that a rule must reach in some metric."""

    usual: float
    """Weka's default."""
    slider: tuple[float, float]


METRIC_THRESHOLDS = {
    "confidence": Threshold(0.9, (0, 1)),
    "lift": Threshold(1.1, (1, 5)),
    "leverage": Threshold(0.1, (0, 0.25)),
    "conviction": Threshold(1.1, (1, 10)),
}
_FOR_PAIRS = When(lambda o: o.layout in ("auto", "pairs"), "Only for a row for each basket and item")


class _Cycle(NamedTuple):
    """The search at one support."""

    number: int
    support: float
    large: ItemSets
    has_enough: bool = False
    limit_reached: str = ""
    """If so, the message that names the limit."""

    @property
    def ends_search(self) -> bool:
        return self.has_enough or bool(self.limit_reached)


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
        0.1, "lowerBoundMinSupport", "-M", "Minimum support",
        "The share of baskets in which a rule must hold. The search stops higher if it has enough rules.",
        low=0, high=1, slider=(0.005, 1), logarithmic=True, main=True,
    )  # fmt: skip
    min_metric: float = parameter(
        0.9, "minMetric", "-C", "Minimum confidence",
        "If rules are ranked by another measure, this is the minimum of that measure.",
        low=-1, slider=(0, 1), main=True,
    )  # fmt: skip
    rule_count: int = parameter(
        10, "numRules", "-N", "Rules to find", "The support is lowered until there are this many rules.",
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
            Choice("auto", "Detect automatically", "auto"),
            Choice("columns", "Every value is an item", "columns"),
            Choice("ticks", "Columns of yes/no or 1/0", "ticks"),
            Choice("pairs", "A row for each basket and item", "pairs"),
            Choice("lists", "A row lists a basket's items", "lists"),
        ),
    )  # fmt: skip
    basket_column: str = parameter(
        "", "basketAttribute", "-basket", "Basket column", "Rows with the same value in it are one basket.",
        role="attribute", applies=_FOR_PAIRS,
    )  # fmt: skip
    item_column: str = parameter(
        "", "itemAttribute", "-item", "Item column", "Names the item of each row.",
        role="attribute", applies=_FOR_PAIRS,
    )  # fmt: skip
    most_items: int = parameter(
        0, "maxItems", "-max-items", "Maximum items per rule", "Both sides count. 0 sets no limit.", low=0
    )
    for_class: bool = parameter(
        False, "car", "-A", "Only rules for the class", "Every rule concludes a label of the class."
    )
    class_number: int = parameter(
        -1, "classIndex", "-c", "Class number", "Counting from 1; -1 for the chosen class.", low=-1,
        applies=When(lambda o: o.for_class, "Only with rules for the class"),
    )  # fmt: skip
    highest_support: float = parameter(
        1.0, "upperBoundMinSupport", "-U", "Maximum support", "Rules that hold more often are left out.",
        low=0, high=1, slider=(0, 1),
    )  # fmt: skip
    delta: float = parameter(
        _USUAL_DELTA, "delta", "-D", "Support step", "How far the support falls in each cycle.",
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
                    return ["-C", str(METRIC_THRESHOLDS[name].usual), *words]
        return words

    def option_words(self) -> list[str]:
        is_ambiguous = (
            self.metric != "confidence" and self.min_metric == METRIC_THRESHOLDS["confidence"].usual
        )
        return ["-C", str(self.min_metric)] * is_ambiguous + super().option_words()

    def check_combination(self) -> None:
        if self.lowest_support > self.highest_support:
            raise OptionError("the minimum support (-M) cannot be above the maximum (-U)")
        if self.for_class and self.metric != "confidence":
            raise OptionError("rules for the class (-A) are ranked by confidence only")
        if self.most_items == 1:
            raise OptionError("a rule has at least 2 items, so the most items (-max-items) cannot be 1")

    def refusal(self, data: Dataset) -> str | None:
        if self.metric == "confidence" and self.min_metric > 1:
            return "Confidence is never above 1: lower its minimum (-C), or rank by lift or conviction (-T)"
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
        items, lowest_count = self._frequent_items(baskets, reading)
        bits, groups = baskets.bitsets(items, marking), baskets.groups[items]
        conclusions = groups == self._class_index(data) if self.for_class else np.ones(len(items), bool)
        max_count = _rounded_count(self.highest_support, baskets.total)
        required = Requirements(METRICS.index(self.metric), conclusions, self.min_metric, max_count)
        supports = self._supports(baskets.total)

        @functools.lru_cache(2)
        def cycle(number: int) -> _Cycle:
            if number == 0:
                return _Cycle(0, 1.0, ItemSets.only_empty(baskets.total))
            support = supports[number - 1]
            searching.say(f"support {short(support, 3)}")
            searching.report((number / len(supports)) ** 4)  # the last cycles are nearly all of the work
            try:
                if (min_count := self._min_count(support, baskets.total)) < lowest_count:
                    raise LimitReached("more frequent items than memory can hold")
                large = find_large_sets(bits, groups, baskets.total, min_count, self.most_items, searching)
                if self.metric != "confidence" and (2.0**large.sizes).sum() > MAX_RULES_TRIED:
                    raise LimitReached(f"over {MAX_RULES_TRIED:,} rules to try")
            except LimitReached as limit:
                message = f"At a support of {short(support)} there are {limit}"
                return _Cycle(number, support, ItemSets.only_empty(baskets.total), limit_reached=message)
            return _Cycle(
                number, support, large, has_enough_rules(large, required, self.rule_count, searching)
            )

        last = cycle(self._last_cycle(lambda number: cycle(number).ends_search, len(supports)))
        if last.limit_reached:
            last = cycle(last.number - 1)._replace(limit_reached=last.limit_reached)
        large, sets = last.large, self._reported_sets(last.large, conclusions)
        best = best_rules(large, sets, required, self.rule_count, ranking)
        if last.limit_reached and not len(best.sets):
            raise UnsuitableData(self._advice(last))

        members, listed = large.members(best.sets), sets if self.lists_item_sets else sets[:0]
        is_concluded = best.masks[:, None] >> np.arange(members.shape[1]) & 1 == 1
        names = tuple(baskets.names[item] for item in items.tolist())
        notes = [*self._too_few_note(last, len(best.sets)), *layout.notes(data), *_weights_note(data)]
        if layout.counts_absence(names):
            notes.append(
                "Absent items count too, as in Weka. To count present items only, change Baskets (-layout)."
            )
        return RuleSet(
            notes=tuple(notes),
            layout=layout,
            items=names,
            baskets=baskets.total,
            metric=self.metric,
            min_metric=self.min_metric,
            min_support=last.support,
            min_count=self._min_count(last.support, baskets.total),
            cycles=last.number,
            is_cut_short=bool(last.limit_reached),
            is_for_class=self.for_class,
            set_counts=tuple(np.bincount(large.sizes[sets] - self.for_class)[1:].tolist()),
            premises=np.where(is_concluded, -1, members),
            consequences=np.where(is_concluded, members, -1),
            premise_counts=best.premise_counts,
            consequence_counts=best.consequence_counts,
            joint_counts=large.counts[best.sets],
            large_sets=large.members(listed),
            large_set_counts=large.counts[listed].astype(np.int32),
        )

    def _supports(self, baskets: int) -> list[float]:
        """The support of each cycle. Repeated subtraction rounds as Weka does, which can change a count."""
        lowest, support, supports = max(self.lowest_support, 1 / baskets), 1 - self.delta, []
        while support - lowest > _TOLERANCE:
            supports.append(support)
            support -= self.delta
        return [*supports, max(support, lowest)]

    def _last_cycle(self, ends_search: Callable[[int], bool], count: int) -> int:
        """The first of the cycles 1 to `count` that ends the search, or else the last of them.

        A lower support never gives fewer rules. So we take several small steps at once, and then bisect.
        """
        stride = max(round(_USUAL_DELTA / self.delta), 1)
        for first in range(1, count + 1, stride):
            last = min(first + stride - 1, count)
            if ends_search(last):
                return bisect.bisect_left(range(last), True, lo=first, key=ends_search)
        return count

    def _min_count(self, support: float, baskets: int) -> int:
        """In how many baskets a large set must be. For class rules, Weka rounds this up."""
        exact = support * baskets
        if self.for_class and not exact.is_integer():
            return math.ceil(exact + _TOLERANCE)
        return _rounded_count(support, baskets)

    def _frequent_items(self, baskets: Baskets, progress: Progress) -> tuple[Ints, int]:
        """The items that may be large, and the lowest count for which they are all that may be.

        If their bitsets do not fit in memory, the rarest items are left out, which raises that count.
        """
        mentions = baskets.mentions(progress)
        lowest_count = _rounded_count(self.lowest_support, baskets.total)
        capacity = MAX_BITSET_BYTES // (8 * word_count(baskets.total))
        if np.count_nonzero(mentions >= lowest_count) > capacity:
            lowest_count = int(np.sort(mentions)[-capacity - 1]) + 1
        return np.flatnonzero(mentions >= lowest_count).astype(np.int32), lowest_count

    def _reported_sets(self, large: ItemSets, conclusions: Bools) -> Longs:
        """The sets from which rules are made, in Weka's order, which decides between equally good rules."""
        sets = np.arange(1, len(large.counts))
        if not self.for_class:
            return sets
        # A set needs a class label and another item. Weka sorts by the first item, the class, and the rest.
        members = large.members(sets)
        is_class = np.append(conclusions, False)[members]
        usable = is_class.any(axis=1) & (large.sizes[sets] > 1)
        if not usable.any():
            return sets[:0]
        sets, members, is_class = sets[usable], members[usable], is_class[usable]
        first, *rest = members[~is_class].reshape(len(sets), -1).T
        return sets[np.lexsort([*rest[::-1], members[is_class], first, large.sizes[sets]])]

    def _layout(self, data: Dataset) -> BasketLayout:
        return find_layout(data, self.layout, self.basket_column, self.item_column, self.zero_is_missing)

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

    def _advice(self, last: _Cycle) -> str:
        raising = f"raise the minimum support (-M) to {short(last.support)}, " if last.number else ""
        return (
            f"{last.limit_reached}, so the search stopped: {raising}limit the items in a rule (-max-items) "
            "or remove attributes that nearly always have one value"
        )

    def _too_few_note(self, last: _Cycle, found: int) -> list[str]:
        if last.limit_reached:
            return [f"{self._advice(last)}."]
        if found == self.rule_count:
            return []
        hint = ", which is never above 0.25" if self.metric == "leverage" else ""
        start = f"Only {counted(found, 'rule')} can be found" if found else "No rule can be found"
        return [f"{start}: for more, lower the support (-M) or the {self.metric} (-C){hint}."]


def _rounded_count(support: float, baskets: int) -> int:
    return max(int(support * baskets + 0.5), 1)


def _weights_note(data: Dataset) -> list[str]:
    return ["Rows are counted once each, whatever their weights."] if (data.weights != 1).any() else []
