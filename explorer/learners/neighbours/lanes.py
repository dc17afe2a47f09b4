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
_MASK = ir.IntType(LANES)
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


def _in_lanes(operation: Callable[..., Any], *types_given: Any) -> Any:
    """The signature and the code of an intrinsic that works lane by lane."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pairs = zip(arguments, signature.args, strict=True)
        return operation(builder, *(_as_lanes(context, builder, *pair) for pair in pairs))

    return _LANES_TYPE(*types_given), generate


def _of_two(operation: Callable[[Any, Any, Any], Any]) -> Any:
    return intrinsic(lambda typing_context, left, right: _in_lanes(operation, left, right))


def _absolute(builder: Any, lanes: Any) -> Any:
    signature = ir.FunctionType(_VECTOR, [_VECTOR])
    return builder.call(
        cgutils.get_or_insert_function(builder.module, signature, f"llvm.fabs.v{LANES}f32"), [lanes]
    )


def _capped(builder: Any, lanes: Any, cap: Any) -> Any:
    """Compared as integers, which leaves the multipliers free."""
    lanes, cap = (builder.bitcast(each, ir.VectorType(ir.IntType(32), LANES)) for each in (lanes, cap))
    return builder.bitcast(builder.select(builder.icmp_signed("<", lanes, cap), lanes, cap), _VECTOR)


def _plus_if_unequal(builder: Any, sums: Any, amount: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_unordered("!=", a, b), builder.fadd(sums, amount), sums)


plus = _of_two(lambda builder, a, b: builder.fadd(a, b, flags=_FUSED))
minus = _of_two(lambda builder, a, b: builder.fsub(a, b, flags=_FUSED))
times = _of_two(lambda builder, a, b: builder.fmul(a, b, flags=_FUSED))
capped = _of_two(_capped)
"""The smaller of a number and a cap that is not negative; the cap where the first is NaN with no sign."""
absolute = intrinsic(lambda typing_context, lanes: _in_lanes(_absolute, lanes))
plus_if_unequal = intrinsic(
    lambda typing_context, sums, amount, a, b: _in_lanes(_plus_if_unequal, sums, amount, a, b)
)


@intrinsic
def in_lane(typing_context: Any, lanes: Any, lane: Any) -> Any:
    return types.float32(lanes, lane), lambda context, builder, _, given: builder.extract_element(*given)


@intrinsic
def load(typing_context: Any, tile: Any, attribute: Any) -> Any:
    """`tile[attribute, :]`, of a C-contiguous float32 array whose last axis has LANES places."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = builder.bitcast(
            context.make_array(tile)(context, builder, arguments[0]).data, _VECTOR.as_pointer()
        )
        index = context.cast(builder, arguments[1], attribute, types.intp)
        return builder.load(builder.gep(first, [index], source_etype=_VECTOR), align=4, typ=_VECTOR)

    return _LANES_TYPE(tile, attribute), generate


def _within(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """A bit for each lane of the first argument that is not above the second."""
    limits = _as_lanes(context, builder, arguments[1], signature.args[1])
    return builder.bitcast(builder.fcmp_unordered("<=", arguments[0], limits), _MASK)


@intrinsic
def count_within(typing_context: Any, lanes: Any, limit: Any) -> Any:
    """How many lanes are not above the limit."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.trunc(builder.ctpop(_within(context, builder, signature, arguments)), ir.IntType(64))

    return types.int64(lanes, limit), generate


@intrinsic
def next_within(typing_context: Any, lanes: Any, limit: Any, after: Any) -> Any:
    """The first lane past `after` (-1 for all) that is not above the limit, or LANES if there is none."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = builder.add(context.cast(builder, arguments[2], after, types.int64), ir.IntType(64)(1))
        is_past = builder.icmp_signed(">=", first, first.type(LANES))
        ahead = builder.select(is_past, _MASK(0), builder.shl(_MASK(-1), builder.zext(first, _MASK)))
        within = builder.and_(_within(context, builder, signature, arguments), ahead)
        return builder.trunc(builder.cttz(within, cgutils.false_bit), first.type)

    return types.int64(lanes, limit, after), generate
