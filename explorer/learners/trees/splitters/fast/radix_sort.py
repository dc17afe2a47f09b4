"""Putting a node's rows in order of an attribute, as *keys*: each a rank above the row's slot in its node."""

import numpy as np

from explorer.core.arrays import Ints, Longs
from explorer.core.jit.decorator import kernel
from explorer.core.jit.records import Records
from explorer.core.jit.simd import WIDTH, at, filled, load, store, where

RANK_SHIFT = 32
KEY_PADDING = WIDTH + 1
"""Places to spare after an array of keys, since they are read a vector at a time."""
MOST_DIGIT_BITS = 11
_FEW_KEYS = 48
_BEYOND_EVERY_KEY = 2**63 - 1


@kernel(python=False)
def _bit_length(number: int) -> int:
    bits = 0
    while number >> bits:
        bits += 1
    return bits


@kernel(python=False)
def sort_keys(ranks: Ints, highest: int, rows: Records, keys: Longs, spare: Longs, counts: Ints) -> None:
    """Fill `keys` in order: for a few rows by counting each one's lower keys, or else by a radix sort."""
    size = len(rows)
    if size <= _FEW_KEYS:
        for slot in range(size):
            spare[slot] = (np.int64(ranks[np.uint32(rows[slot].row)]) << RANK_SHIFT) | slot
        store(spare, size, filled(_BEYOND_EVERY_KEY))
        for first in range(0, size, WIDTH):
            own, lower = load(spare, first), filled(0)
            for slot in range(size):
                lower += where(spare[slot] < own, 1, 0)
            for place in range(min(WIDTH, size - first)):
                keys[np.uint32(at(lower, place))] = spare[first + place]
        return
    bits = _bit_length(highest | 1)
    passes = -(-bits // min(_bit_length(size), MOST_DIGIT_BITS))
    digit_bits = -(-bits // passes)
    mask = (1 << digit_bits) - 1
    source, target = (spare, keys) if passes % 2 else (keys, spare)
    for slot in range(size):
        source[slot] = (np.int64(ranks[np.uint32(rows[slot].row)]) << RANK_SHIFT) | slot
    for done in range(passes):
        shift = RANK_SHIFT + done * digit_bits
        for digit in range(mask + 1):
            counts[digit] = 0
        for slot in range(size):
            counts[np.uint32((source[slot] >> shift) & mask)] += 1
        before = 0
        for digit in range(mask + 1):
            counts[digit], before = before, before + counts[digit]
        for slot in range(size):
            key = source[slot]
            bucket = np.uint32((key >> shift) & mask)
            target[np.uint32(counts[bucket])] = key
            counts[bucket] += 1
        source, target = target, source
