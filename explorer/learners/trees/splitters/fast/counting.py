"""The purities of a numeric attribute's cuts when all weights are small whole numbers, as they mostly are.

Every term that a cut can need is then in a table, made once for all the attributes at a node.
"""

import functools
from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Floats, Longs
from explorer.core.jit.decorator import kernel
from explorer.core.jit.records import Record, Records, record_type
from explorer.learners.trees.criteria.scoring import Cuts, Rules
from explorer.learners.trees.structure.nodes import int64

_HEAVIEST_MEAN = 4
_WORD_BITS = 64

COUNT = record_type([("weight", "u4"), ("counter", "u4")])
"""A row's `counter` is its class's number, times the bits of a counter if these are packed in one word."""
_STATE = record_type([("counter_bits", "u8"), ("tabled", "i8")])

# The lines of `Counting.tables`. Entropy needs only the first two, which then hold both sides' sum.
_LEFT_TERMS, _LEFT_SIDE, _RIGHT_TERMS, _RIGHT_SIDE = range(4)


class Counting(NamedTuple):
    counts: Records
    state: Records
    terms: Floats
    """n ln n, for each n."""
    tables: Floats
    """Terms are indexed by a class's counter, and sides by the weight on the left."""
    counters: Longs
    """For each class, its place in the tables, which advances by each row's weight."""


@functools.lru_cache(maxsize=8)
def _terms_below(bits: int) -> Floats:
    numbers = np.arange(2.0**bits)
    return numbers * np.log(np.maximum(numbers, 1))


def counting_room(row_count: int, weight: float, class_count: int) -> Counting:
    most = int(min(weight, _HEAVIEST_MEAN * row_count)) + 1
    terms, tables = _terms_below(most.bit_length())[:most], np.empty((4, most + class_count))
    return Counting(
        np.empty(row_count, COUNT), np.zeros(1, _STATE), terms, tables, np.empty(class_count, int)
    )


@kernel(python=False, inline=True)
def _whole(total: float) -> int:
    """A class's total may be off by rounding, as it is multiplied by its cost after being summed."""
    return int64(total + 0.5)


@kernel(python=False, inline=True)
def note_counts(items: Records, counts: Records, state: Record) -> bool:
    """Gives up at a weight that is not whole."""
    spacing = max(int64(state.counter_bits), 1)
    for slot in range(len(items)):
        count, item = counts[slot], items[slot]
        count.weight, count.counter = item.weight, item.label * spacing
        if count.weight != item.weight:
            return False
    return True


@kernel(python=False)
def start_counting(items: Records, weight: float, class_count: int, room: Counting) -> bool:
    """Whether a node's rows can be counted."""
    if weight + 0.5 >= min(len(room.terms), _HEAVIEST_MEAN * len(items) + 1):
        return False
    bits, state = _WORD_BITS // class_count, room.state[0]
    state.counter_bits, state.tabled = bits * (_whole(weight) + class_count >> bits == 0), False
    return note_counts(items, room.counts, state)


@kernel(python=False, inline=True)
def _tabulate(terms: Floats, weight: int, tables: Floats, line: int, start: int, squares: bool) -> None:
    """What each side gets, for each part of `weight` that may be on the left."""
    left, right = tables[line, start:], tables[line + _RIGHT_TERMS, start:]
    if not squares:
        for part in range(weight + 1):
            left[part] = terms[part] + terms[np.uint64(weight - part)]
    elif line == _LEFT_TERMS:
        for part in range(weight + 1):
            left[part], right[part] = part * part, (weight - part) * (weight - part)
    else:
        for part in range(weight + 1):
            left[part], right[part] = 1 / part, 1 / (weight - part)


@kernel(python=False, inline=True)
def _scan(
    keys: Longs,
    counts: Records,
    cuts: Cuts,
    word: np.uint64,
    packed: bool,
    squares: bool,
    room: Counting,
    purities: Floats,
) -> None:
    """Counters share a word if they fit, since in memory each row would wait for the last of its class."""
    tables, mask = room.tables, (np.uint64(1) << room.state[0].counter_bits) - np.uint64(1)
    counters = room.counters
    left_terms, right_terms, left_weight = 0.0 if squares else cuts.terms, cuts.terms, np.uint64(0)
    for cut in range(cuts.end):
        count = counts[np.uint32(keys[cut])]
        weight, counter = np.uint64(count.weight), np.uint64(count.counter)
        if packed:
            before = word >> counter & mask
            word += weight << counter
        else:
            before = np.uint64(counters[counter])
            counters[counter] = before + weight
        left_weight += weight
        left_terms += tables[_LEFT_TERMS][before + weight] - tables[_LEFT_TERMS][before]
        if squares:
            right_terms += tables[_RIGHT_TERMS][before + weight] - tables[_RIGHT_TERMS][before]
            purities[cut] = (
                left_terms * tables[_LEFT_SIDE][left_weight] + right_terms * tables[_RIGHT_SIDE][left_weight]
            )
        else:
            purities[cut] = left_terms - tables[_LEFT_SIDE][left_weight]


@kernel(python=False)
def _make_tables(tallies: Records, cuts: Cuts, room: Counting, squares: bool) -> None:
    start = int64(0)
    for label in range(cuts.class_count):
        _tabulate(room.terms, _whole(tallies[label].known), room.tables, int64(_LEFT_TERMS), start, squares)
        start += _whole(tallies[label].known) + 1
    _tabulate(room.terms, _whole(cuts.weight), room.tables, int64(_LEFT_SIDE), int64(0), squares)


@kernel(python=False, inline=True)
def count_purities(
    keys: Longs,
    counts: Records,
    is_whole: bool,
    tallies: Records,
    cuts: Cuts,
    room: Counting,
    purities: Floats,
    rules: Rules,
) -> None:
    """`is_whole` says that no row lacks the value."""
    state, start, word = room.state[0], int64(0), np.uint64(0)
    if not (is_whole and state.tabled):
        _make_tables(tallies, cuts, room, rules.squares)
    state.tabled = is_whole
    for label in range(cuts.class_count):
        room.counters[label] = start
        word |= np.uint64(start) << np.uint64(label) * state.counter_bits
        start += _whole(tallies[label].known) + 1
    _scan(keys, counts, cuts, word, state.counter_bits > 0, rules.squares, room, purities)
