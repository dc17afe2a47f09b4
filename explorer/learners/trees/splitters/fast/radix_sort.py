"""Sorting a node's rows by their ranks in one attribute, with no `if` that the processor cannot predict."""

import numpy as np

from explorer.core.arrays import Ints, Longs
from explorer.core.jit.decorator import kernel
from explorer.core.jit.records import Records
from explorer.core.jit.simd import WIDTH, at, filled, load, store, where
from explorer.learners.trees.splitters.buffers import RANK_SHIFT

PADDING = 2 * WIDTH
"""Extra places at the end of an array that is read or written a vector at a time."""
_MAX_DIGIT_BITS = 11
DIGIT_COUNT = 1 << _MAX_DIGIT_BITS
_FEW_ROWS = 48
_LARGEST_INTEGER = 2**63 - 1


@kernel(python=False)
def _bit_length(number: int) -> int:
    bits = 0
    while number >> bits:
        bits += 1
    return bits


@kernel(python=False)
def sort_rows(ranks: Ints, max_rank: int, rows: Records, result: Longs, spare: Longs, counts: Ints) -> None:
    """Write the sorted rows into `result`. `ranks` has a rank for each row of the store.

    With few rows, each one's place is the number of lower ones. Otherwise this is a radix sort, which
    uses `spare` and `counts` as working space.
    """
    size = len(rows)
    if size <= _FEW_ROWS:
        for slot in range(size):
            spare[slot] = (np.int64(ranks[np.uint32(rows[slot].row)]) << RANK_SHIFT) | slot
        store(spare, size, filled(_LARGEST_INTEGER))
        for first in range(0, size, WIDTH):
            own, lower = load(spare, first), filled(0)
            for slot in range(size):
                lower += where(spare[slot] < own, 1, 0)
            for place in range(min(WIDTH, size - first)):
                result[np.uint32(at(lower, place))] = spare[first + place]
        return
    bits = _bit_length(max_rank | 1)
    passes = -(-bits // min(_bit_length(size), _MAX_DIGIT_BITS))
    digit_bits = -(-bits // passes)
    mask = (1 << digit_bits) - 1
    source, target = (spare, result) if passes % 2 else (result, spare)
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
            row = source[slot]
            bucket = np.uint32((row >> shift) & mask)
            target[np.uint32(counts[bucket])] = row
            counts[bucket] += 1
        source, target = target, source
