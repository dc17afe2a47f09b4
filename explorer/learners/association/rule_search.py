"""The best rules among large item sets. A rule is a set and a mask of the items that it concludes."""

from typing import Any, NamedTuple

import numpy as np

from explorer.core.arrays import Bools, Floats, Longs
from explorer.core.jit.decorator import kernel
from explorer.core.jit.progress import stopped
from explorer.core.progress import KernelProgress, Progress
from explorer.learners.association.item_sets import EMPTY, ItemSets, Links, Sets

METRICS = ("confidence", "lift", "leverage", "conviction")
CONFIDENCE, LIFT, LEVERAGE, CONVICTION = range(len(METRICS))

_BATCH = 1024


class Found(NamedTuple):
    """Rules, in the order in which ties between them fall."""

    sets: Longs
    masks: Longs
    premise_counts: Longs
    consequence_counts: Longs
    scores: Floats

    @classmethod
    def empty(cls, room: int) -> "Found":
        longs = np.empty((4, room), np.int64)
        return cls(longs[0], longs[1], longs[2], longs[3], np.empty(room))

    def take(self, which: Any) -> "Found":
        return Found._make(column[which] for column in self)


class Wanted(NamedTuple):
    metric: int
    conclusions: Bools
    """The items that a rule may conclude."""
    least_score: float
    most_count: int
    least_count: int = 0
    """What a rule that only just has the least score must exceed."""


def score(metric: int, both: Any, premise: Any, consequence: Any, baskets: int) -> Any:
    """For counts or arrays of them. The order of operations is Weka's, since rounding breaks its ties."""
    if metric == CONFIDENCE:
        return both / premise
    if metric == LIFT:
        return (both / premise) / (consequence / baskets)
    if metric == LEVERAGE:
        return both / baskets - (premise / baskets) * (consequence / baskets)
    return premise * (baskets - consequence) / baskets / (premise - both + 1)


_score = kernel(score)


def some_rules(large: ItemSets, sets: Longs, wanted: Wanted, enough: int, progress: Progress) -> Longs:
    """The set of each rule in `sets`, stopping once there are enough."""
    found, filled, _ = _next_rules(large, sets, wanted, enough, progress)
    return found.sets[:filled]


def best_rules(large: ItemSets, sets: Longs, wanted: Wanted, count: int, progress: Progress) -> Found:
    """By score, then support, then the order of `sets`. The bar rises as better rules turn up."""
    best, done = Found.empty(0), 0
    while done < len(sets):
        found, filled, searched = _next_rules(large, sets[done:], wanted, max(count, _BATCH), progress)
        done += searched
        progress.report(done / len(sets))
        found = found.take(slice(filled))
        best = Found._make(map(np.concatenate, zip(best, found, strict=True))) if len(best.sets) else found
        best = best.take(np.lexsort((-large.sets.counts[best.sets], -best.scores))[:count])
        if len(best.sets) == count:
            support = int(large.sets.counts[best.sets[-1]])
            wanted = wanted._replace(least_score=float(best.scores[-1]), least_count=support)
    return best


def _next_rules(
    large: ItemSets, sets: Longs, wanted: Wanted, enough: int, progress: Progress
) -> tuple[Found, int, int]:
    """Room for rules, how many of them were found, and how many sets searched."""
    most_in_a_set = len(large)  # each of its rules has another large set as its premise
    found = Found.empty(enough + most_in_a_set)
    premises, masks = np.empty(most_in_a_set, np.int64), np.empty(most_in_a_set, np.int64)
    filled, searched = _search(
        large.sets, large.links, sets, wanted, enough, found, premises, masks, progress.kernel_progress
    )
    progress.check()
    return found, filled, searched


@kernel(allocates=False)
def _search(
    sets: Sets, links: Links, chosen: Longs, wanted: Wanted, enough: int,
    found: Found, premises: Longs, masks: Longs, kernel_progress: KernelProgress,
) -> tuple[int, int]:  # fmt: skip
    """How many rules were found, and how many sets searched."""
    filled = 0
    for searched, whole in enumerate(chosen):
        if filled >= enough or stopped(kernel_progress):
            return filled, searched
        if sets.counts[whole] > wanted.most_count:
            continue
        if wanted.metric != CONFIDENCE:
            filled = _try_every_rule(sets, links, whole, wanted, found, filled, premises)
        elif _is_good(1.0, sets.counts[whole], wanted):
            filled = _grow_consequences(sets, links, whole, wanted, found, filled, premises, masks)
    return filled, len(chosen)


@kernel(allocates=False)
def _grow_consequences(
    sets: Sets,
    links: Links,
    whole: int,
    wanted: Wanted,
    found: Found,
    filled: int,
    premises: Longs,
    masks: Longs,
) -> int:
    """Breadth first. Moving an item to the consequence never raises confidence, so failures end there."""
    both, size = sets.counts[whole], sets.sizes[whole]
    premises[0], masks[0], taken, queued = whole, 0, 0, 1
    while taken < queued:
        premise, mask = premises[taken], masks[taken]
        taken += 1
        moved = size - sets.sizes[premise]
        for place in range(size if sets.sizes[premise] > 1 else 0):
            if mask >> place == 0 and wanted.conclusions[links.item[sets.first_link[whole] + place]]:
                smaller = links.subset[sets.first_link[premise] + place - moved]
                confidence = both / sets.counts[smaller]
                if _is_good(confidence, both, wanted):
                    premises[queued], masks[queued] = smaller, mask | 1 << place
                    consequence = _part(sets, links, whole, masks[queued])
                    _keep(found, filled, sets, whole, masks[queued], smaller, consequence, confidence)
                    queued, filled = queued + 1, filled + 1
    return filled


@kernel(allocates=False)
def _try_every_rule(
    sets: Sets, links: Links, whole: int, wanted: Wanted, found: Found, filled: int, parts: Longs
) -> int:
    both, everything = sets.counts[whole], (1 << sets.sizes[whole]) - 1
    parts[everything] = whole
    for mask in range(everything - 1, 0, -1):
        absent = 0
        while mask >> absent & 1:
            absent += 1
        parts[mask] = links.subset[sets.first_link[parts[mask | 1 << absent]] + absent]
    for mask in range(everything - 1, 0, -1):
        premise, consequence = parts[everything ^ mask], parts[mask]
        merit = _score(
            wanted.metric, both, sets.counts[premise], sets.counts[consequence], sets.counts[EMPTY]
        )
        if _is_good(merit, both, wanted):
            _keep(found, filled, sets, whole, mask, premise, consequence, merit)
            filled += 1
    return filled


@kernel(allocates=False)
def _is_good(merit: float, count: int, wanted: Wanted) -> bool:
    return merit > wanted.least_score or (merit == wanted.least_score and count > wanted.least_count)


@kernel(allocates=False)
def _part(sets: Sets, links: Links, whole: int, mask: int) -> int:
    """The subset with the items in the mask."""
    part = whole
    for place in range(sets.sizes[whole] - 1, -1, -1):
        if not mask >> place & 1:
            part = links.subset[sets.first_link[part] + place]
    return part


@kernel(allocates=False)
def _keep(
    found: Found, place: int, sets: Sets, whole: int, mask: int, premise: int, consequence: int, merit: float
) -> None:
    found.sets[place], found.masks[place], found.scores[place] = whole, mask, merit
    found.premise_counts[place] = sets.counts[premise]
    found.consequence_counts[place] = sets.counts[consequence]
