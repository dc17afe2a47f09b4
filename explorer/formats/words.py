"""Text eight bytes at a time. Cells differ in length, so a loop over their bytes is mostly mispredicted."""

from typing import Any

import numpy as np
from numba.core import cgutils, types
from numba.extending import intrinsic
from numpy.typing import NDArray

from explorer.core.kernels import kernel_with

Bytes = NDArray[np.uint8]
Words = NDArray[np.uint64]
Word = np.uint64
WORD_BYTES = 8

# They allocate nothing, and counting references to arrays would cost more than the work on a cell.
byte_kernel = kernel_with(_nrt=False)
inlined = kernel_with(_nrt=False, no_cpython_wrapper=True, forceinline=True)


def words_in(letters: Bytes) -> Words:
    """The word that starts at each byte but the last seven, with its first letter lowest."""
    return np.ndarray(len(letters) - WORD_BYTES + 1, "<u8", letters.data, strides=(1,))


def padded(text: bytes) -> Bytes:
    return np.frombuffer(text + bytes(WORD_BYTES), np.uint8)


@intrinsic
def trailing_zeros(typing_context: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], cgutils.false_bit)

    return types.int64(word), generate


@inlined
def word_before(words: Words, at: int, end: int) -> Word:
    """The word at `at`, with zeros from `end` on."""
    half = Word(4 * min(end - at, WORD_BYTES))  # one shift by all 64 bits is undefined
    return words[Word(at)] & ~(~Word(0) << half << half)
