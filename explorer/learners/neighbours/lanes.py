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


def _vectors(context: Any, builder: Any, array_type: Any, array: Any) -> Any:
    return builder.bitcast(context.make_array(array_type)(context, builder, array).data, _VECTOR.as_pointer())


@intrinsic
def load(typing_context: Any, tile: Any, attribute: Any) -> Any:
    """`tile[attribute, :]`, of a C-contiguous float32 array whose last axis has LANES places."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = _vectors(context, builder, tile, arguments[0])
        index = context.cast(builder, arguments[1], attribute, types.intp)
        return builder.load(builder.gep(first, [index], source_etype=_VECTOR), align=4, typ=_VECTOR)

    return _LANES_TYPE(tile, attribute), generate


@intrinsic
def store(typing_context: Any, array: Any, lanes: Any) -> Any:
    """Into a float32 array of LANES places."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store(arguments[1], _vectors(context, builder, array, arguments[0]), align=4)
        return context.get_dummy_value()

    return types.none(array, lanes), generate


@intrinsic
def within(typing_context: Any, lanes: Any, limit: Any) -> Any:
    """Two words, with a bit for each lane that is not above the limit."""
    words = types.UniTuple(types.int64, 2)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        flags = builder.fcmp_unordered("<=", arguments[0], _as_lanes(context, builder, arguments[1], limit))
        bits = builder.zext(builder.bitcast(flags, ir.IntType(LANES)), ir.IntType(128))
        halves = bits, builder.lshr(bits, bits.type(64))
        return context.make_tuple(builder, words, [builder.trunc(half, ir.IntType(64)) for half in halves])

    return words(lanes, limit), generate


@intrinsic
def count_at_most(typing_context: Any, lanes: Any, limit: Any) -> Any:
    """Unlike `within`, it leaves out NaN."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        flags = builder.fcmp_ordered("<=", arguments[0], _as_lanes(context, builder, arguments[1], limit))
        return builder.trunc(builder.ctpop(builder.bitcast(flags, ir.IntType(LANES))), ir.IntType(64))

    return types.int64(lanes, limit), generate
