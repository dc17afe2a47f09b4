"""A set of baskets as one bit for each basket, so that one AND compares 64 baskets."""

import numpy as np
from numpy.typing import NDArray

from explorer.core.arrays import Bools, Ints, Longs
from explorer.core.jit.decorator import kernel
from explorer.core.jit.intrinsics import count_ones
from explorer.core.jit.progress import stopped
from explorer.core.progress import KernelProgress

Bits = NDArray[np.uint64]
WORD = 64


def word_count(baskets: int) -> int:
    return -(-baskets // WORD)


def unpacked(bits: Bits, baskets: int) -> Bools:
    return np.unpackbits(bits.astype("<u8").view(np.uint8), count=baskets, bitorder="little").view(bool)


@kernel
def count_baskets(bits: Bits, sets: Ints, bases: Longs, added: Ints, progress: KernelProgress) -> Longs:
    """For each candidate c, how many baskets hold all the items of `sets[bases[c]]`, and also `added[c]`."""
    counts, common = np.zeros(len(bases), np.int64), np.empty(bits.shape[1], np.uint64)
    for c in range(len(bases)):
        if c == 0 or bases[c] != bases[c - 1]:
            common[:] = ~np.uint64(0)
            for item in sets[bases[c]]:
                for word in range(len(common)):
                    common[word] &= bits[item, word]
        count, other = np.uint64(0), bits[added[c]]
        for word in range(len(common)):
            count += count_ones(common[word] & other[word])
        counts[c] = count
        if stopped(progress):
            break
    return counts
