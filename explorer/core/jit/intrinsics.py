"""Single machine instructions that numba does not offer. Each is defined by what it does in plain Python."""

from collections.abc import Callable
from typing import Any

import numba
import numba.extending
from llvmlite import ir

Emitter = Callable[..., Any]
"""Writes the LLVM instructions of an intrinsic."""


def intrinsic(plain: Callable[..., Any]) -> Callable[[Emitter], Any]:
    """Like numba's decorator of this name. `plain` does the same work when kernels run uncompiled."""
    return (lambda definition: plain) if numba.config.DISABLE_JIT else numba.extending.intrinsic


def instruction(signature: Any, emit: Emitter) -> tuple[Any, Emitter]:
    """What an intrinsic returns, for `emit(builder, *arguments)` with the arguments cast to the signature."""
    return signature, lambda context, builder, _, arguments: emit(builder, *arguments)


@intrinsic(lambda condition, first, second: first if condition else second)
def select(typing_context: Any, condition: Any, first: Any, second: Any) -> Any:
    """A choice with no branch, for a condition that the processor cannot predict."""
    common = typing_context.unify_types(first, second)

    def emit(builder: Any, *arguments: Any) -> Any:
        chosen = builder.select(*arguments)
        chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
        return chosen

    return instruction(common(condition, common, common), emit)


@intrinsic(lambda word: type(word)(int(word).bit_count()))
def count_ones(typing_context: Any, word: Any) -> Any:
    """How many bits of an unsigned integer are 1."""
    return instruction(word(word), lambda builder, bits: builder.ctpop(bits))


@intrinsic(lambda bits: (int(bits) & -int(bits)).bit_length() - 1 if bits else 64)
def trailing_zeros(typing_context: Any, bits: Any) -> Any:
    """The place of the lowest bit that is 1."""
    return instruction(numba.int64(bits), lambda builder, own: builder.cttz(own, ir.IntType(1)(0)))


@intrinsic(lambda array, index: None)
def prefetch(typing_context: Any, array: Any, index: Any) -> Any:
    """Ask the processor to fetch `array[index]` from memory now, because it will soon be read."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        place = builder.gep(context.make_array(array)(context, builder, arguments[0]).data, [arguments[1]])
        for_reading, into_every_cache, as_data = map(ir.IntType(32), (0, 3, 1))
        given = [builder.bitcast(place, ir.IntType(8).as_pointer()), for_reading, into_every_cache, as_data]
        kind = ir.FunctionType(ir.VoidType(), [each.type for each in given])
        builder.call(builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=kind), given)
        return context.get_dummy_value()

    return numba.none(array, numba.intp), generate


@intrinsic(lambda array: array[0])
def read_shared(typing_context: Any, array: Any) -> Any:
    """The first value of an int32 array that another thread may change. It is read again at every call."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(array)(context, builder, arguments[0]).data
        return builder.load_atomic(data, "monotonic", 4)

    return array.dtype(array), generate
