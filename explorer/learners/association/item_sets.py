"""The large item sets, found as the support falls, with no set ever counted twice.

A set is counted at the moment when the last of its subsets becomes large. It then waits, with its count,
until the support has fallen that far. So a cycle costs only what is new in it.
"""

from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Ints, Longs
from explorer.core.jit.decorator import kernel
from explorer.core.jit.progress import stopped
from explorer.core.progress import KernelProgress, Progress
from explorer.learners.association.bitsets import Bits, count_shared, intersect

MOST_SETS = 1_000_000
MOST_WAITING = 20_000_000
EMPTY = 0
"""The number of the empty set."""

_NONE = -1
_LONGEST = MOST_SETS.bit_length() + 1
"""A large set of k items has 2^k large subsets, so none can be longer."""
_FIRST_ROOM = 1024
_SETS, _LINKS, _WAITING, _READ, _KEPT = range(5)


class Explosion(Exception):
    """The search has passed a limit, which the message names."""


class Sets(NamedTuple):
    counts: Ints
    sizes: Ints
    first_link: Ints
    """A set has a link for each of its items, in ascending order from this one."""
    latest_superset: Ints
    """The newest link that leads down to this set."""


class Links(NamedTuple):
    """Taking `item` from the set `owner` leaves the set `subset`."""

    item: Ints
    owner: Ints
    subset: Ints
    earlier: Ints
    """The link before this one that leads down to the same subset."""


class Waiting(NamedTuple):
    """Counted sets that are not large yet, each a large set and one more item."""

    base: Ints
    item: Ints
    counts: Ints


class ItemSets:
    def __init__(self, bits: Bits, groups: Ints, baskets: int, least_count: int, most_items: int) -> None:
        """No cycle will ask for less than `least_count`. Items of one group exclude each other."""
        self._bits, self._groups, self._least_count, self._most_items = bits, groups, least_count, most_items
        items = len(bits)
        self.sets = Sets(*_enlarged(np.array([[baskets], [0], [0], [_NONE]]), _FIRST_ROOM))
        self.links = Links(*np.empty((len(Links._fields), 4 * _FIRST_ROOM), np.int32))
        singles = Waiting._make(np.empty(2 * items + _FIRST_ROOM, np.int32) for _ in Waiting._fields)
        singles.base[:items], singles.item[:items] = EMPTY, np.arange(items)
        singles.counts[:items], self._waiting = np.bitwise_count(bits).sum(1, np.int64), singles
        self._used = np.array([1, 0, items, 0, 0], np.int64)
        self.next_count = _highest(self._waiting.counts, items)
        """That of the commonest set that is not large yet."""

    def __len__(self) -> int:
        """The sets are numbered in the order in which they became large."""
        return int(self._used[_SETS])

    def lower(self, count: int, progress: Progress) -> None:
        """Add every set that is in at least so many baskets."""
        limits = (count, self._least_count, self._most_items)
        while not _admit_all(
            self.sets,
            self.links,
            self._waiting,
            self._used,
            self._bits,
            self._groups,
            *limits,
            progress.kernel_progress,
        ):
            progress.check()
            self._make_room()
        self.next_count = _highest(self._waiting.counts, int(self._used[_WAITING]))

    def members(self, sets: Longs) -> Ints:
        """A row of items for each set, padded with -1."""
        sizes = self.sets.sizes[sets]
        members = np.full((len(sets), sizes.max(initial=1)), -1, np.int32)
        _fill_members(self.sets, self.links, sets, members)
        return members

    def _make_room(self) -> None:
        sets, links, waiting = self._used[[_SETS, _LINKS, _WAITING]].tolist()
        if sets > MOST_SETS:
            raise Explosion(f"over {MOST_SETS:,} large item sets")
        if waiting > MOST_WAITING:
            raise Explosion(f"over {MOST_WAITING:,} item sets to keep count of")
        if sets == len(self.sets.counts):
            self.sets = Sets(*_enlarged(self.sets, min(4 * sets, MOST_SETS + 1)))
        if links + _LONGEST > len(self.links.item):
            self.links = Links(*_enlarged(self.links, 3 * links))
        if waiting + len(self._bits) > len(self._waiting.item):
            self._waiting = Waiting(
                *_enlarged(self._waiting, min(3 * waiting, MOST_WAITING) + len(self._bits))
            )


def dictionary_order(members: Ints, progress: Progress) -> Longs:
    """Shorter sets first, and then by their items."""
    narrow = np.int16 if members.max(initial=0) < 2**15 else np.int32  # which NumPy sorts by radix
    order = np.arange(len(members))
    for key in (*members.T[::-1], (members >= 0).sum(axis=1)):
        progress.check()
        order = order.take(key.astype(narrow).take(order).argsort(kind="stable"))
    return order


def _enlarged(arrays: tuple[Ints, ...] | Longs, length: int) -> Ints:
    larger = np.empty((len(arrays), length), np.int32)
    for old, new in zip(arrays, larger, strict=True):
        new[: len(old)] = old
    return larger


@kernel
def _admit_all(
    sets: Sets, links: Links, waiting: Waiting, used: Longs, bits: Bits, groups: Ints,
    count: int, least_count: int, most_items: int, kernel_progress: KernelProgress,
) -> bool:  # fmt: skip
    """One pass along the queue, to whose end new candidates are added. False if it has to be resumed."""
    items, words = bits.shape
    common, busy_words = np.empty(words, np.uint64), np.empty(words, np.int32)
    votes, extensions = np.zeros(items, np.int32), np.empty(items, np.int32)
    while used[_READ] < used[_WAITING]:
        base, item, its_count = (
            waiting.base[used[_READ]],
            waiting.item[used[_READ]],
            waiting.counts[used[_READ]],
        )
        if its_count < count:
            _put(waiting, used[_KEPT], base, item, its_count)
            used[_KEPT] += 1
        elif stopped(kernel_progress) or not _has_room(sets, links, waiting, used, items):
            return False
        else:
            new = _admit(sets, links, used, base, item, its_count)
            found = (
                _find_extensions(sets, links, new, votes, extensions) if sets.sizes[new] != most_items else 0
            )
            if found:
                busy = intersect(bits, links.item[sets.first_link[new] : used[_LINKS]], common, busy_words)
                for other in extensions[:found]:
                    if groups[other] != groups[item]:
                        shared = count_shared(common, busy_words[:busy], bits[other])
                        _put(waiting, used[_WAITING], new, other, shared)
                        used[_WAITING] += shared >= least_count
        used[_READ] += 1
    used[_WAITING], used[_READ], used[_KEPT] = used[_KEPT], 0, 0
    return True


@kernel(allocates=False)
def _highest(counts: Ints, used: int) -> int:
    highest = 0
    for place in range(used):
        highest = max(highest, counts[place])
    return highest


@kernel(allocates=False)
def _has_room(sets: Sets, links: Links, waiting: Waiting, used: Longs, items: int) -> bool:
    return (
        used[_SETS] < len(sets.counts)
        and used[_LINKS] + _LONGEST <= len(links.item)
        and used[_WAITING] + items <= len(waiting.item)
    )


@kernel(allocates=False)
def _put(waiting: Waiting, place: int, base: int, item: int, count: int) -> None:
    waiting.base[place], waiting.item[place], waiting.counts[place] = base, item, count


@kernel(allocates=False)
def _admit(sets: Sets, links: Links, used: Longs, base: int, item: int, count: int) -> int:
    """Make `base` with `item` a large set, and give its number."""
    new, size = used[_SETS], sets.sizes[base] + 1
    sets.counts[new], sets.sizes[new] = count, size
    sets.first_link[new], sets.latest_superset[new] = used[_LINKS], _NONE
    inherited, is_placed = sets.first_link[base], False
    for link in range(used[_LINKS], used[_LINKS] + size):
        if not is_placed and (inherited == sets.first_link[base] + size - 1 or item < links.item[inherited]):
            links.item[link], subset, is_placed = item, base, True
        else:
            links.item[link], subset = (
                links.item[inherited],
                _with_item(sets, links, links.subset[inherited], item),
            )
            inherited += 1
        links.owner[link], links.subset[link], links.earlier[link] = new, subset, sets.latest_superset[subset]
        sets.latest_superset[subset] = link
    used[_SETS] += 1
    used[_LINKS] += size
    return new


@kernel(allocates=False)
def _with_item(sets: Sets, links: Links, subset: int, item: int) -> int:
    """The superset with this item, which is known to be large."""
    link = sets.latest_superset[subset]
    while links.item[link] != item:
        link = links.earlier[link]
    return links.owner[link]


@kernel(allocates=False)
def _find_extensions(sets: Sets, links: Links, new: int, votes: Ints, extensions: Ints) -> int:
    """List the items that every subset of the newest set can take and stay large: Apriori's pruning."""
    first, size, found = sets.first_link[new], sets.sizes[new], 0
    for place in range(size):
        link = links.earlier[first + place]
        while link != _NONE:
            if place == 0:
                extensions[found] = links.item[link]
                found += 1
            votes[links.item[link]] += votes[links.item[link]] == place
            link = links.earlier[link]
    kept = 0
    for item in extensions[:found]:
        extensions[kept] = item
        kept += votes[item] == size
        votes[item] = 0
    return kept


@kernel(allocates=False)
def _fill_members(sets: Sets, links: Links, chosen: Longs, members: Ints) -> None:
    for row in range(len(chosen)):
        for place in range(sets.sizes[chosen[row]]):
            members[row, place] = links.item[sets.first_link[chosen[row]] + place]
