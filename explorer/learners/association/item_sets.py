"""The Apriori algorithm for the large (frequent) item sets: those that are in at least so many baskets.

It finds the sets of one item, then of two, and so on. A candidate joins two large sets that differ
only in their last item. A candidate is pruned if one of its subsets is not large. The rest are counted.
"""

from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Ints, Longs
from explorer.core.progress import Progress
from explorer.learners.association.bitsets import Bits, count_baskets

MAX_SETS = 1_000_000
EMPTY = 0
"""The number of the empty set."""
_CANDIDATES_AT_ONCE = 1 << 15


class LimitReached(Exception):
    """The search has reached a limit, which the message names."""


class ItemSets(NamedTuple):
    """All the large sets. They are numbered by size, and within one size in dictionary order."""

    counts: Longs
    """How many baskets hold each set. All baskets hold the empty set."""
    sizes: Longs
    starts: Longs
    """Where each set's entries start in `items` and `subsets`."""
    items: Ints
    """The items of each set, ascending."""
    subsets: Ints
    """For each entry of `items`, the set that is left when that item is taken out."""

    @classmethod
    def only_empty(cls, baskets: int) -> "ItemSets":
        return _numbered([], baskets)

    def members(self, sets: Longs) -> Ints:
        """A row of items for each of these sets, padded with -1."""
        places = np.arange(self.sizes[sets].max(initial=1))
        members = np.full((len(sets), len(places)), -1, np.int32)
        is_item = places < self.sizes[sets, None]
        members[is_item] = self.items[(self.starts[sets, None] + places)[is_item]]
        return members


class _Level(NamedTuple):
    """The large sets of one size, in dictionary order."""

    items: Ints
    """Indexed [set, place]."""
    subsets: Ints
    """Indexed [set, place]: the set in the level before that lacks the item at this place."""
    counts: Longs


def find_large_sets(
    bits: Bits, groups: Ints, baskets: int, min_count: int, max_size: int, progress: Progress
) -> ItemSets:
    """`bits` has each item's baskets. Items of one group exclude each other. `max_size` 0 is no limit."""
    counts = np.bitwise_count(bits).sum(axis=1, dtype=np.int64)
    singles = np.flatnonzero(counts >= min_count).astype(np.int32)
    levels = [_Level(singles[:, None].copy(), np.full((len(singles), 1), EMPTY, np.int32), counts[singles])]
    while len(levels[-1].counts) > 1 and len(levels) != max_size:
        capacity = MAX_SETS - sum(len(level.counts) for level in levels)
        levels.append(_next_level(levels[-1], bits, groups, min_count, capacity, progress))
    return _numbered(levels, baskets)


def _next_level(
    level: _Level, bits: Bits, groups: Ints, min_count: int, capacity: int, progress: Progress
) -> _Level:
    # A set is its prefix, which lacks the last item, plus that item. As one number, these keys are ascending.
    prefixes, last_items = level.subsets[:, -1].astype(np.int64), level.items[:, -1]
    keys = prefixes * len(bits) + last_items
    partner_counts = np.searchsorted(prefixes, prefixes, "right") - np.arange(len(keys)) - 1
    ends = partner_counts.cumsum()
    pieces = []
    for start in range(0, max(ends[-1], 1), _CANDIDATES_AT_ONCE):
        # Join each set with every later one that has the same prefix.
        candidates = np.arange(start, min(start + _CANDIDATES_AT_ONCE, ends[-1]))
        bases = np.searchsorted(ends, candidates, "right")
        added = last_items[bases + partner_counts[bases] - (ends[bases] - 1 - candidates)]
        # Prune: each subset of the base, with the added item, must be a large set of this level.
        wanted = level.subsets[bases].astype(np.int64) * len(bits) + added[:, None]
        subsets = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
        kept = (keys[subsets] == wanted).all(axis=1) & (groups[added] != groups[last_items[bases]])
        bases, added, subsets = bases[kept], added[kept], subsets[kept]
        # Count.
        counts = count_baskets(bits, level.items, bases, added, progress.kernel_progress)
        progress.check()
        large = counts >= min_count
        items = np.column_stack([level.items[bases[large]], added[large]])
        pieces.append(
            (items, np.column_stack([subsets[large], bases[large]]).astype(np.int32), counts[large])
        )
        if (capacity := capacity - len(items)) < 0:
            raise LimitReached(f"over {MAX_SETS:,} large item sets")
    return _Level._make(map(np.concatenate, zip(*pieces, strict=True)))


def _numbered(levels: list[_Level], baskets: int) -> ItemSets:
    """Give the sets of all the levels one numbering."""
    none = np.empty((1, 0), np.int32)
    levels = [_Level(none, none, np.array([baskets], np.int64)), *levels]
    set_counts = [len(level.counts) for level in levels]
    sizes = np.repeat(np.arange(len(levels)), set_counts)
    firsts_before = np.cumsum([0, 0, *set_counts]).tolist()  # the first number of the level before each
    return ItemSets(
        np.concatenate([level.counts for level in levels]),
        sizes,
        sizes.cumsum() - sizes,
        np.concatenate([level.items.ravel() for level in levels]),
        np.concatenate([level.subsets.ravel() + firsts_before[k] for k, level in enumerate(levels)]),
    )
