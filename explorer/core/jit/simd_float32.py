"""Many float32 values that a kernel holds in vector registers and works on at once.

A plain loop is vectorised too, but keeps its running sums in memory, which makes a scan three times slower.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from explorer.core.jit.intrinsics import instruction, intrinsic
from explorer.core.jit.simd import VectorType, address, filling, plain_vector

LANES = 64
"""Eight registers with AVX: enough independent sums to keep the multipliers busy, and no more than fit."""

Lanes = Any
_LANES = VectorType(types.float32, LANES)


@intrinsic(lambda number: plain_vector(np.full(LANES, number, np.float32)))
def in_every_lane(typing_context: Any, number: Any) -> Any:
    return filling(_LANES, number)


@intrinsic(lambda array, index: plain_vector(array.ravel()[index * LANES :][:LANES]))
def load(typing_context: Any, array: Any, index: Any) -> Any:
    """The vector that starts `index` × LANES numbers into a C-contiguous float32 array."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        start = builder.mul(arguments[1], cgutils.intp_t(LANES))
        return builder.load(address(context, builder, array, arguments[0], start, _LANES), align=4)

    return _LANES(array, types.intp), generate


@intrinsic(abs)
def absolute(typing_context: Any, lanes: Any) -> Any:
    def emit(builder: Any, own: Any) -> Any:
        signature = ir.FunctionType(own.type, [own.type])
        return builder.call(
            cgutils.get_or_insert_function(builder.module, signature, f"llvm.fabs.v{LANES}f32"), [own]
        )

    return instruction(_LANES(lanes), emit)


@intrinsic(np.count_nonzero)
def count_true(typing_context: Any, conditions: Any) -> Any:
    return instruction(
        types.int64(conditions), lambda builder, own: builder.ctpop(builder.bitcast(own, ir.IntType(LANES)))
    )


@intrinsic(lambda conditions: np.packbits(~conditions, bitorder="little").view("<i8")[0])
def false_lanes(typing_context: Any, conditions: Any) -> Any:
    """A 64-bit integer, with a bit for each lane whose condition is false."""
    return instruction(
        types.int64(conditions), lambda builder, own: builder.not_(builder.bitcast(own, ir.IntType(LANES)))
    )
