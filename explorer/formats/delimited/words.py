"""Text eight bytes at a time. Cells differ in length, so a loop over their bytes is mostly mispredicted."""

import numpy as np
from numpy.typing import NDArray

from explorer.core.jit.decorator import kernel

Bytes = NDArray[np.uint8]
Words = NDArray[np.uint64]
Word = np.uint64
WORD_BYTES = 8


def words_in(letters: Bytes) -> Words:
    """The word that starts at each byte but the last seven, with its first letter lowest."""
    return np.ndarray(len(letters) - WORD_BYTES + 1, "<u8", letters.data, strides=(1,))


def padded(text: bytes) -> Bytes:
    return np.frombuffer(text + bytes(WORD_BYTES), np.uint8)


@kernel(python=False, inline=True)
def word_before(words: Words, at: int, end: int) -> Word:
    """The word at `at`, with zeros from `end` on."""
    half = Word(4 * min(end - at, WORD_BYTES))  # one shift by all 64 bits is undefined
    return words[Word(at)] & ~(~Word(0) << half << half)
