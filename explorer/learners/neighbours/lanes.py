"""Many float32 values that a kernel holds in vector registers and works on at once.

A plain loop is vectorised too, but keeps its running sums in memory, which makes a scan three times slower.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.codegen import get_host_cpu_features
from numba.extending import intrinsic, models, register_model

LANES = 128 if "+avx512f" in get_host_cpu_features() else 64
"""Eight registers with AVX: enough independent sums to keep the multipliers busy, and no more than fit."""

Lanes = Any
_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_FUSED = ("contract",)


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__("Lanes")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


_LANES_TYPE = _LanesType()


def _as_lanes(context: Any, builder: Any, value: Any, numba_type: Any) -> Any:
    """A number stands for itself in every lane."""
    if numba_type == _LANES_TYPE:
        return value
    number = context.cast(builder, value, numba_type, types.float32)
    first = builder.insert_element(_VECTOR(None), number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))


def _lane_by_lane(operation: Callable[[Any, Any, Any], Any]) -> Any:
    def typed(typing_context: Any, left: Any, right: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            pairs = zip(arguments, signature.args, strict=True)
            return operation(builder, *(_as_lanes(context, builder, *pair) for pair in pairs))

        return _LANES_TYPE(left, right), generate

    return intrinsic(typed)


def _absolute(builder: Any, lanes: Any) -> Any:
    signature = ir.FunctionType(_VECTOR, [_VECTOR])
    return builder.call(
        cgutils.get_or_insert_function(builder.module, signature, f"llvm.fabs.v{LANES}f32"), [lanes]
    )


plus = _lane_by_lane(lambda builder, a, b: builder.fadd(a, b, flags=_FUSED))
minus = _lane_by_lane(lambda builder, a, b: builder.fsub(a, b, flags=_FUSED))
times = _lane_by_lane(lambda builder, a, b: builder.fmul(a, b, flags=_FUSED))
apart = _lane_by_lane(lambda builder, a, b: _absolute(builder, builder.fsub(a, b, flags=_FUSED)))
capped = _lane_by_lane(lambda builder, a, cap: builder.select(builder.fcmp_ordered("<", a, cap), a, cap))
"""The smaller of the two; the cap where the first is NaN."""


@intrinsic
def load(typing_context: Any, tiles: Any, tile: Any, attribute: Any) -> Any:
    """`tiles[tile, attribute, :]`, of a C-contiguous float32 array whose last axis has LANES places."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array = context.make_array(tiles)(context, builder, arguments[0])
        pairs = zip(arguments[1:], signature.args[1:], strict=True)
        indices = [context.cast(builder, *pair, types.intp) for pair in pairs]
        start = cgutils.get_item_pointer(context, builder, tiles, array, [*indices, cgutils.intp_t(0)])
        return builder.load(builder.bitcast(start, _VECTOR.as_pointer()), align=4, typ=_VECTOR)

    return _LANES_TYPE(tiles, tile, attribute), generate


@intrinsic
def next_within(typing_context: Any, lanes: Any, limit: Any, after: Any) -> Any:
    """The first lane past `after` (-1 for all) that is not above the limit, or LANES if there is none."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        mask_type, limits = ir.IntType(LANES), _as_lanes(context, builder, arguments[1], limit)
        within = builder.bitcast(builder.fcmp_unordered("<=", arguments[0], limits), mask_type)
        first = builder.add(context.cast(builder, arguments[2], after, types.int64), ir.IntType(64)(1))
        is_past = builder.icmp_signed(">=", first, first.type(LANES))
        ahead = builder.select(
            is_past, mask_type(0), builder.shl(mask_type(-1), builder.zext(first, mask_type))
        )
        return builder.trunc(builder.cttz(builder.and_(within, ahead), cgutils.false_bit), first.type)

    return types.int64(lanes, limit, after), generate
