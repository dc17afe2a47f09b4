"""Best-first search: hill climbing that can go back to the next best subset when it is stuck.

Kohavi and John (1997), Wrappers for feature subset selection, Artificial Intelligence 97.
"""

import heapq
from dataclasses import dataclass

from explorer.core.parameters import Choice, parameter
from explorer.core.progress import Progress
from explorer.data.schema import Schema
from explorer.filters.selection.subset_search import (
    Merit,
    SearchPath,
    Step,
    Subset,
    SubsetSearch,
    merit_line,
    neighbour_merits,
    predictors_named,
    start_parameter,
)

MIN_IMPROVEMENT = 1e-5
"""What a larger subset must gain to count as better."""


@dataclass(frozen=True)
class BestFirst(SubsetSearch):
    title = "Best first"
    summary = "Adds or removes one attribute at a time, and goes back to the next best subset when stuck."

    direction: str = parameter(
        "forward",
        "direction",
        "-D",
        "Direction",
        "Forward adds attributes, and backward removes them.",
        choices=(
            Choice("forward", "Forward", "1"),
            Choice("backward", "Backward", "0"),
            Choice("bi-directional", "Both ways", "2"),
        ),
        main=True,
    )
    patience: int = parameter(
        5,
        "searchTermination",
        "-N",
        "Tries without a gain",
        "The search ends when so many subsets in a row have no neighbour that beats the best.",
        low=1,
        slider=(1, 20),
    )
    start: tuple[str, ...] = start_parameter()
    cache_size: int = parameter(
        1,
        "lookupCacheSize",
        "-S",
        "Merits remembered",
        "How many merits are remembered, for each attribute. It never changes the subset that is found.",
        low=0,
    )

    def find(self, merit: Merit, schema: Schema, progress: Progress) -> SearchPath:
        best = predictors_named(schema, self.start)
        if self.direction == "backward" and not any(self.start):
            best = frozenset(schema.predictors)
        best_merit = merit(best)
        steps, stale = [Step.of(best, best_merit)], 0
        cache = _MeritCache(merit, self.cache_size * len(schema.attributes), {best: best_merit})
        open_subsets = [(best, best_merit)]
        while open_subsets and stale < self.patience:
            progress.check()
            parent, _ = open_subsets.pop(0)
            stale += 1
            for child, child_merit in cache.neighbours(parent, self._changes(parent, schema)):
                open_subsets.append((child, child_merit))
                if len(child) > len(parent):
                    is_better = child_merit - best_merit > MIN_IMPROVEMENT
                else:
                    is_better = (child_merit, -len(child)) > (best_merit, -len(best))
                if is_better:
                    best, best_merit, stale = child, child_merit, 0
            if stale == 0:
                steps.append(Step.of(best, best_merit))
            # The search would end before it reached any subset after these.
            open_subsets = heapq.nlargest(self.patience, open_subsets, key=lambda entry: entry[1])
        return SearchPath(tuple(steps), cache.evaluated + bool(steps[0].attributes))

    def _changes(self, subset: Subset, schema: Schema) -> list[int]:
        """The attributes that may be added to the subset, then those that may be removed."""
        added = [] if self.direction == "backward" else [j for j in schema.predictors if j not in subset]
        return added + ([] if self.direction == "forward" else sorted(subset))

    def text(self, path: SearchPath) -> str:
        every = "".join(f"{j + 1}," for j in path.steps[0].attributes)
        return (
            "\tBest first.\n"
            f"\tStart set: {','.join(self.start) or every or 'no attributes'}\n"
            f"\tSearch direction: {self.direction}\n"
            f"\tStale search after {self.patience} node expansions\n"
            f"\tTotal number of subsets evaluated: {path.evaluated}\n"
        ) + merit_line(path)


class _MeritCache:
    """The latest merits. It is emptied when it is full, since wide data has millions of subsets."""

    def __init__(self, merit: Merit, size: int, known: dict[Subset, float]) -> None:
        self._merit, self._size, self._known = merit, size, known
        self._insertions = self.evaluated = 0

    def neighbours(self, parent: Subset, attributes: list[int]) -> list[tuple[Subset, float]]:
        """The parent with each attribute added or removed, and the merit of that."""
        children = {j: parent ^ {j} for j in attributes}
        merits = {j: self._known[child] for j, child in children.items() if child in self._known}
        new = [j for j in attributes if j not in merits]
        merits.update(zip(new, neighbour_merits(self._merit, parent, new), strict=True))
        for j, child in children.items():
            if child not in self._known:
                if self._insertions > self._size:
                    self._known, self._insertions = {}, 0
                self._known[child] = merits[j]
                self._insertions += 1
                self.evaluated += 1
        return [(child, merits[j]) for j, child in children.items()]
