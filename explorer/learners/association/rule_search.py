"""Making rules from large item sets, and keeping the best.

A rule divides a set into a premise and a consequence. It is stored as the set and a *mask*, whose bit p is 1
if the item at place p is in the consequence.
"""

from typing import Any, NamedTuple

import numpy as np

from explorer.core.arrays import Bools, Floats, Longs
from explorer.core.jit.decorator import kernel
from explorer.core.jit.progress import stopped
from explorer.core.progress import KernelProgress, Progress
from explorer.learners.association.item_sets import EMPTY, ItemSets

METRICS = ("confidence", "lift", "leverage", "conviction")
CONFIDENCE, LIFT, LEVERAGE, CONVICTION = range(len(METRICS))

_RULES_AT_ONCE = 1024


class Rules(NamedTuple):
    """Each array has an entry for each rule."""

    sets: Longs
    masks: Longs
    premise_counts: Longs
    consequence_counts: Longs
    scores: Floats

    @classmethod
    def allocate(cls, size: int) -> "Rules":
        return cls._make([*np.empty((4, size), np.int64), np.empty(size)])

    def take(self, which: Any) -> "Rules":
        return Rules._make(column[which] for column in self)


class Requirements(NamedTuple):
    metric: int
    conclusions: Bools
    """For each item, whether it may be in a consequence."""
    min_score: float
    max_count: int
    """A rule that holds in more baskets is left out."""
    count_to_beat: int = 0
    """A rule that has exactly the minimum score must hold in more baskets than this."""


def score(metric: int, both: Any, premise: Any, consequence: Any, baskets: int) -> Any:
    """From counts of baskets, or arrays of them. The operations are in Weka's order, so ties end the same."""
    if metric == CONFIDENCE:
        return both / premise
    if metric == LIFT:
        return (both / premise) / (consequence / baskets)
    if metric == LEVERAGE:
        return both / baskets - (premise / baskets) * (consequence / baskets)
    return premise * (baskets - consequence) / baskets / (premise - both + 1)


_score = kernel(score)


def has_enough_rules(large: ItemSets, required: Requirements, enough: int, progress: Progress) -> bool:
    rules, _ = _find_rules(large, np.arange(1, len(large.counts)), required, enough, progress)
    return len(rules.sets) >= enough


def best_rules(large: ItemSets, sets: Longs, required: Requirements, count: int, progress: Progress) -> Rules:
    """Ranked by score, then by support, then by the order of `sets`."""
    best, done = Rules.allocate(0), 0
    while done < len(sets):
        found, searched = _find_rules(large, sets[done:], required, max(count, _RULES_AT_ONCE), progress)
        done += searched
        progress.report(done / len(sets))
        best = Rules._make(map(np.concatenate, zip(best, found, strict=True)))
        best = best.take(np.lexsort((-large.counts[best.sets], -best.scores))[:count])
        if len(best.sets) == count:  # from now on, a rule must beat the worst of these
            worst_count = int(large.counts[best.sets[-1]])
            required = required._replace(min_score=float(best.scores[-1]), count_to_beat=worst_count)
    return best


def _find_rules(
    large: ItemSets, sets: Longs, required: Requirements, enough: int, progress: Progress
) -> tuple[Rules, int]:
    """The rules of the first of `sets`, until there are enough. Also gives how many sets were searched."""
    subset_count = 1 << int(large.sizes[-1])  # of the largest set
    rules, buffers = Rules.allocate(enough + subset_count), np.empty((2, subset_count), np.int64)
    found, searched = _search(large, sets, required, enough, rules, buffers, progress.kernel_progress)
    progress.check()
    return rules.take(slice(found)), searched


@kernel(allocates=False)
def _search(
    large: ItemSets, sets: Longs, required: Requirements, enough: int,
    rules: Rules, buffers: Longs, kernel_progress: KernelProgress,
) -> tuple[int, int]:  # fmt: skip
    """Write into `rules`. Returns how many rules were found, and how many sets were searched."""
    found = 0
    for searched, whole in enumerate(sets):
        if found >= enough or stopped(kernel_progress):
            return found, searched
        if large.counts[whole] > required.max_count:
            continue
        if required.metric != CONFIDENCE:
            found = _try_every_rule(large, whole, required, rules, found, buffers[0])
        elif _is_good(1.0, large.counts[whole], required):
            found = _grow_consequences(large, whole, required, rules, found, buffers[0], buffers[1])
    return found, len(sets)


@kernel(allocates=False)
def _grow_consequences(
    large: ItemSets,
    whole: int,
    required: Requirements,
    rules: Rules,
    found: int,
    premises: Longs,
    masks: Longs,
) -> int:
    """Move one more item at a time from the premise to the consequence. `premises` and `masks` are the queue.

    Such a move never raises the confidence, so a rule that fails is not extended.
    """
    both, size = large.counts[whole], large.sizes[whole]
    premises[0], masks[0], taken, queued = whole, 0, 0, 1
    while taken < queued:
        premise, mask = premises[taken], masks[taken]
        taken += 1
        moved = size - large.sizes[premise]
        for place in range(size if large.sizes[premise] > 1 else 0):
            # Items are moved in ascending order, so that each rule is made only once.
            if mask >> place == 0 and required.conclusions[large.items[large.starts[whole] + place]]:
                smaller = large.subsets[large.starts[premise] + place - moved]
                confidence = both / large.counts[smaller]
                if _is_good(confidence, both, required):
                    premises[queued], masks[queued] = smaller, mask | 1 << place
                    consequence = _subset(large, whole, masks[queued])
                    _add(rules, found, large, whole, masks[queued], smaller, consequence, confidence)
                    queued, found = queued + 1, found + 1
    return found


@kernel(allocates=False)
def _try_every_rule(
    large: ItemSets, whole: int, required: Requirements, rules: Rules, found: int, subsets: Longs
) -> int:
    """First find the subset of each mask, from that of the mask with one more item. Then score each rule."""
    both, everything = large.counts[whole], (1 << large.sizes[whole]) - 1
    subsets[everything] = whole
    for mask in range(everything - 1, 0, -1):
        absent = 0
        while mask >> absent & 1:
            absent += 1
        subsets[mask] = large.subsets[large.starts[subsets[mask | 1 << absent]] + absent]
    for mask in range(everything - 1, 0, -1):
        premise, consequence, counts = subsets[everything ^ mask], subsets[mask], large.counts
        value = _score(required.metric, both, counts[premise], counts[consequence], counts[EMPTY])
        if _is_good(value, both, required):
            _add(rules, found, large, whole, mask, premise, consequence, value)
            found += 1
    return found


@kernel(allocates=False)
def _is_good(value: float, count: int, required: Requirements) -> bool:
    return value > required.min_score or (value == required.min_score and count > required.count_to_beat)


@kernel(allocates=False)
def _subset(large: ItemSets, whole: int, mask: int) -> int:
    """The subset of `whole` that has the items in the mask."""
    subset = whole
    for place in range(large.sizes[whole] - 1, -1, -1):
        if not mask >> place & 1:
            subset = large.subsets[large.starts[subset] + place]
    return subset


@kernel(allocates=False)
def _add(
    rules: Rules,
    place: int,
    large: ItemSets,
    whole: int,
    mask: int,
    premise: int,
    consequence: int,
    value: float,
) -> None:
    rules.sets[place], rules.masks[place], rules.scores[place] = whole, mask, value
    rules.premise_counts[place] = large.counts[premise]
    rules.consequence_counts[place] = large.counts[consequence]
