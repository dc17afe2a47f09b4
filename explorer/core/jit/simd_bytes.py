"""Comparing many bytes at once, with one bit of the answer for each."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from explorer.core.jit.intrinsics import intrinsic
from explorer.core.jit.simd import VectorType, address, spread

BYTES = 64
_BYTES = VectorType(types.uint8, BYTES)


def _plain_equal_bytes(array: Any, start: int, value: int) -> int:
    return int.from_bytes(np.packbits(array[start : start + BYTES] == value, bitorder="little"), "little")


@intrinsic(_plain_equal_bytes)
def equal_bytes(typing_context: Any, array: Any, start: Any, value: Any) -> Any:
    """A 64-bit integer whose bit i tells whether `array[start + i] == value`, for an array of uint8."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        loaded = builder.load(address(context, builder, array, arguments[0], arguments[1], _BYTES), align=1)
        wanted = spread(context, builder, arguments[2], types.uint8, _BYTES)
        return builder.bitcast(builder.icmp_unsigned("==", loaded, wanted), ir.IntType(BYTES))

    return types.int64(array, types.intp, types.uint8), generate
