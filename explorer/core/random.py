"""The published generator of `java.util.Random`, so that seeds give the folds and samples that Weka gets.

A generator is an array that holds its state, which kernels and Python advance alike.
"""

import numpy as np

from explorer.core.arrays import Ints, Longs
from explorer.core.jit.decorator import kernel

Generator = Longs

_MULTIPLIER = 0x5DEECE66D
_MASK = (1 << 48) - 1


def generator(seed: int) -> Generator:
    return np.array([(int(seed) ^ _MULTIPLIER) & _MASK], np.int64)


@kernel
def _next_bits(random: Generator, bits: int) -> int:
    random[0] = (random[0] * _MULTIPLIER + 11) & _MASK
    return random[0] >> (48 - bits)


@kernel
def next_signed(random: Generator) -> int:
    drawn = _next_bits(random, 32)
    return drawn - (1 << 32) if drawn >= 1 << 31 else drawn


@kernel
def next_below(random: Generator, bound: int) -> int:
    drawn = _next_bits(random, 31)
    if bound & (bound - 1) == 0:
        return (bound * drawn) >> 31
    # The last, incomplete run of `bound` values would favour small results.
    while drawn > (1 << 31) - bound and drawn - drawn % bound + bound > 1 << 31:
        drawn = _next_bits(random, 31)
    return np.int64(np.uint32(drawn) % np.uint32(bound))  # type: ignore[return-value]


@kernel
def next_real(random: Generator) -> float:
    high = _next_bits(random, 26)
    return ((high << 27) + _next_bits(random, 27)) / (1 << 53)


@kernel
def shuffle_tail(random: Generator, rows: Ints, start: int) -> None:
    """Shuffle only so far that `rows[start:]` is a random sample."""
    for last in range(len(rows) - 1, start - 1, -1):
        other = next_below(random, last + 1)
        rows[last], rows[other] = rows[other], rows[last]


def shuffle(random: Generator, rows: Ints) -> None:
    shuffle_tail(random, rows, 1)


def permutation(random: Generator, count: int) -> Ints:
    rows = np.arange(count, dtype=np.int32)
    shuffle(random, rows)
    return rows


def java_hash(text: str) -> int:
    """Java's String.hashCode, from which Weka makes some seeds and short names."""
    number = 0
    for unit in np.frombuffer(text.encode("utf-16-le", "surrogatepass"), "<u2").tolist():
        number = (31 * number + unit) % 2**32
    return number - 2**32 if number >= 2**31 else number
