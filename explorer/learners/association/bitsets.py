"""Sets of baskets as bits, so that one AND compares 64 baskets."""

import numpy as np
from numpy.typing import NDArray

from explorer.core.arrays import Bools, Ints
from explorer.core.jit.decorator import kernel
from explorer.core.jit.intrinsics import count_ones

Bits = NDArray[np.uint64]
WORD = 64


def word_count(baskets: int) -> int:
    return -(-baskets // WORD)


def unpacked(bits: Bits, baskets: int) -> Bools:
    return np.unpackbits(bits.astype("<u8").view(np.uint8), count=baskets, bitorder="little").view(bool)


@kernel(inline=True)
def include(bits: Bits, item: int, basket: int) -> None:
    place, word = np.uint64(basket), np.uint64(WORD)  # unsigned, so that dividing is a shift
    bits[np.uint32(item), place // word] |= np.uint64(1) << place % word


@kernel(allocates=False)
def intersect(bits: Bits, items: Ints, common: Bits, busy_words: Ints) -> int:
    """Fill `common` with the baskets that hold all the items, and list its words that are not 0."""
    for word in range(len(common)):
        common[word] = bits[items[0], word]
    for place in range(1, len(items)):
        held = bits[items[place]]
        for word in range(len(common)):
            common[word] &= held[word]
    busy = 0
    for word in range(len(common)):
        busy_words[busy] = word
        busy += common[word] != 0
    return busy


@kernel(allocates=False)
def count_shared(common: Bits, busy_words: Ints, other: Bits) -> int:
    count = np.uint64(0)
    if len(busy_words) * 4 < len(common):  # skipping the empty words then beats vector instructions
        for word in busy_words:
            count += count_ones(common[word] & other[word])
    else:
        for word in range(len(common)):
            count += count_ones(common[word] & other[word])
    return np.int64(count)  # type: ignore[return-value]
