"""Many float32 values that a kernel holds in vector registers and works on at once.

A plain loop is vectorised too, but keeps its running sums in memory, which makes a scan three times slower.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target

from explorer.core.jit.intrinsics import instruction, intrinsic
from explorer.core.jit.simd import VectorType, address, filling, plain_vector, spread

# The processor that numba compiles for, which may not be this one. The kernel cache is keyed by the same.
_, _, _FEATURES = cpu_target.target_context.codegen().magic_tuple()
LANES = 128 if "+avx512f" in _FEATURES else 64
"""Eight registers with AVX: enough independent sums to keep the multipliers busy, and no more than fit."""

Lanes = Any
_LANES = VectorType(types.float32, LANES)
_WORD = ir.IntType(64)


@intrinsic(lambda number: plain_vector(np.full(LANES, number, np.float32)))
def in_every_lane(typing_context: Any, number: Any) -> Any:
    return filling(_LANES, number)


@intrinsic(lambda tile, attribute: plain_vector(tile[attribute]))
def load(typing_context: Any, tile: Any, attribute: Any) -> Any:
    """`tile[attribute, :]`, of a C-contiguous float32 array whose last axis has LANES places."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        start = builder.mul(arguments[1], cgutils.intp_t(LANES))
        return builder.load(address(context, builder, tile, arguments[0], start, _LANES), align=4)

    return _LANES(tile, types.intp), generate


@intrinsic(abs)
def absolute(typing_context: Any, lanes: Any) -> Any:
    def emit(builder: Any, own: Any) -> Any:
        signature = ir.FunctionType(own.type, [own.type])
        return builder.call(
            cgutils.get_or_insert_function(builder.module, signature, f"llvm.fabs.v{LANES}f32"), [own]
        )

    return instruction(_LANES(lanes), emit)


@intrinsic(np.fmin)
def capped(typing_context: Any, lanes: Any, cap: Any) -> Any:
    """The smaller of a number and a cap that is not negative; the cap where the first is NaN with no sign.

    They are compared as integers, which leaves the multipliers free.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pair = arguments[0], spread(context, builder, arguments[1], cap, _LANES)
        own, most = (builder.bitcast(each, ir.VectorType(ir.IntType(32), LANES)) for each in pair)
        return builder.bitcast(builder.select(builder.icmp_signed("<", own, most), own, most), pair[0].type)

    return _LANES(lanes, cap), generate


@intrinsic(
    lambda conditions: np.packbits(np.pad(~conditions, (0, 128 - LANES)), bitorder="little").view("<i8")
)
def unmet(typing_context: Any, conditions: Any) -> Any:
    """Two words, with a bit for each lane whose condition is false."""
    words = types.UniTuple(types.int64, 2)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        bits = builder.zext(builder.not_(builder.bitcast(arguments[0], ir.IntType(LANES))), ir.IntType(128))
        halves = bits, builder.lshr(bits, bits.type(64))
        return context.make_tuple(builder, words, [builder.trunc(half, _WORD) for half in halves])

    return words(conditions), generate


@intrinsic(np.count_nonzero)
def count_met(typing_context: Any, conditions: Any) -> Any:
    return instruction(
        types.int64(conditions),
        lambda builder, own: builder.trunc(builder.ctpop(builder.bitcast(own, ir.IntType(LANES))), _WORD),
    )
