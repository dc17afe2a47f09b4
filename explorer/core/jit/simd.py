"""Vector (SIMD) instructions, which work on several numbers at once, for loops that numba cannot vectorise.

A vector takes Python's operators. A plain number stands for a vector that holds it in every place, and a
comparison gives a vector of truth values. LLVM fits vectors to the registers that the processor has.
`where`, `greater`, `bits_of` and `from_bits` take plain numbers too, so one function can serve for both.
"""

import operator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin, models, register_model
from numpy.lib.stride_tricks import as_strided

from explorer.core.jit.intrinsics import Emitter, instruction, intrinsic

WIDTH = 8
Vector = Any

_INDEX = ir.IntType(32)


class _PlainVector(np.ndarray):
    """A vector in uncompiled code. It is a value like a number, so `+=` must not change it in place."""

    def _not_in_place(self, other: Any) -> Any:
        return NotImplemented

    __iadd__ = __isub__ = __imul__ = __itruediv__ = __iand__ = __ior__ = _not_in_place


def plain_vector(numbers: Any) -> Any:
    """Uncompiled code gets a copy of an array as a vector, and a single number as a number."""
    array = np.array(numbers)
    return array.view(_PlainVector) if array.ndim else array[()]


def _window(array: Any, start: int, width: int) -> Any:
    """As in compiled code, this can reach past the end of a slice."""
    return as_strided(array, (int(start) + width,), (array.itemsize,))[int(start) :]


class VectorType(types.Type):
    def __init__(self, element: Any, width: int = WIDTH) -> None:
        self.element, self.width = element, width
        super().__init__(f"Vector({width} x {element})")


@register_model(VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: VectorType) -> None:
        element = manager[vector.element].get_value_type()
        super().__init__(manager, vector, ir.VectorType(element, vector.width))


def _shuffled(builder: Any, first: Any, second: Any, places: Any) -> Any:
    """Places count through `first`, then through `second`."""
    places = list(places)
    return builder.shuffle_vector(first, second, ir.VectorType(_INDEX, len(places))(places))


def spread(context: Any, builder: Any, value: Any, given: Any, wanted: Any) -> Any:
    """Emits `value` as the type `wanted`, repeated if it is a number and that is a vector."""
    if isinstance(given, VectorType) or not isinstance(wanted, VectorType):
        return context.cast(builder, value, given, wanted)
    blank = context.get_value_type(wanted)(None)
    single = builder.insert_element(blank, context.cast(builder, value, given, wanted.element), _INDEX(0))
    return _shuffled(builder, single, blank, [0] * wanted.width)


def _vector_among(*operands: Any) -> Any:
    vectors = {operand for operand in operands if isinstance(operand, VectorType)}
    return vectors.pop() if len(vectors) == 1 else None


def _like(shape: Any, element: Any) -> Any:
    return VectorType(element, shape.width) if isinstance(shape, VectorType) else element


def _define(function: Any, for_floats: Emitter, for_integers: Emitter, compares: bool = False) -> None:
    @infer_global(function)
    class Typing(AbstractTemplate):
        def generic(self, operands: Any, keywords: Any) -> Any:
            vector = _vector_among(*operands)
            return vector and (_like(vector, types.boolean) if compares else vector)(*operands)

    @lower_builtin(function, VectorType, VectorType)
    @lower_builtin(function, VectorType, types.Number)
    @lower_builtin(function, types.Number, VectorType)
    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector, typed = _vector_among(*signature.args), zip(arguments, signature.args, strict=True)
        emit = for_floats if isinstance(vector.element, types.Float) else for_integers
        return emit(builder, *(spread(context, builder, *operand, vector) for operand in typed))


def _define_arithmetic(name: str, for_floats: str, for_integers: str) -> None:
    for function in (getattr(operator, f"__{name}__"), getattr(operator, f"__i{name}__")):
        _define(
            function,
            lambda builder, *pair: getattr(builder, for_floats)(*pair, flags=("contract",)),
            lambda builder, *pair: getattr(builder, for_integers)(*pair),
        )


def _define_comparison(function: Any, sign: str) -> None:
    _define(
        function,
        lambda builder, *pair: (builder.fcmp_unordered if sign == "!=" else builder.fcmp_ordered)(
            sign, *pair
        ),
        lambda builder, *pair: builder.icmp_signed(sign, *pair),
        compares=True,
    )


_define_arithmetic("add", "fadd", "add")
_define_arithmetic("sub", "fsub", "sub")
_define_arithmetic("mul", "fmul", "mul")
_define_arithmetic("truediv", "fdiv", "sdiv")
_define_arithmetic("and", "and_", "and_")
_define_arithmetic("or", "or_", "or_")
_define_arithmetic("lshift", "shl", "shl")
_define_arithmetic("rshift", "ashr", "ashr")
_define_comparison(operator.lt, "<")
_define_comparison(operator.le, "<=")
_define_comparison(operator.eq, "==")
_define_comparison(operator.ne, "!=")
_define_comparison(operator.ge, ">=")
_define_comparison(operator.gt, ">")


def filling(vector: VectorType, number: Any) -> tuple[Any, Emitter]:
    return vector(number), lambda context, builder, _, given: spread(
        context, builder, given[0], number, vector
    )


@intrinsic(lambda number: plain_vector([number] * WIDTH))
def filled(typing_context: Any, number: Any) -> Any:
    return filling(VectorType(types.unliteral(number)), number)


def address(context: Any, builder: Any, array_type: Any, array: Any, start: Any, vector: Any) -> Any:
    """Emits a pointer to the vector that starts so many numbers into a C-contiguous array."""
    first = builder.gep(context.make_array(array_type)(context, builder, array).data, [start])
    return builder.bitcast(first, context.get_value_type(vector).as_pointer())


@intrinsic(lambda array, start: plain_vector(_window(array, start, WIDTH)))
def load(typing_context: Any, array: Any, start: Any) -> Any:
    """`array[start : start + WIDTH]`. If the array is a slice, this may reach past its end."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(
            address(context, builder, array, arguments[0], arguments[1], signature.return_type), align=1
        )

    return VectorType(array.dtype)(array, types.intp), generate


@intrinsic(lambda array, start, vector: np.copyto(_window(array, start, len(vector)), vector))
def store(typing_context: Any, array: Any, start: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store(
            arguments[2], address(context, builder, array, arguments[0], arguments[1], vector), align=1
        )
        return context.get_dummy_value()

    return types.none(array, types.intp, VectorType(array.dtype, vector.width)), generate


@intrinsic(lambda vector, place: vector[place])
def at(typing_context: Any, vector: Any, place: Any) -> Any:
    return instruction(vector.element(vector, types.intp), ir.IRBuilder.extract_element)


@intrinsic(lambda earlier, vector: plain_vector([earlier[-1], *vector[:-1]]))
def after(typing_context: Any, earlier: Any, vector: Any) -> Any:
    """For each place, the number before it, the first being the last of `earlier`."""
    moved = range(vector.width - 1, 2 * vector.width - 1)
    return instruction(
        vector(vector, vector), lambda builder, first, second: _shuffled(builder, first, second, moved)
    )


@intrinsic(lambda vector: plain_vector([vector[-1]] * len(vector)))
def last(typing_context: Any, vector: Any) -> Any:
    """The last number, in every place."""
    ends = [vector.width - 1] * vector.width
    return instruction(vector(vector), lambda builder, own: _shuffled(builder, own, own, ends))


@intrinsic(lambda vector: vector.cumsum())
def running_sums(typing_context: Any, vector: Any) -> Any:
    def emit(builder: Any, sums: Any) -> Any:
        for step in range((vector.width - 1).bit_length()):
            first = vector.width - 2**step
            sums = builder.fadd(
                sums, _shuffled(builder, sums.type(None), sums, range(first, first + vector.width))
            )
        return sums

    return instruction(vector(vector), emit)


@intrinsic(lambda first, second: plain_vector(np.where(first > second, first, second)))
def greater(typing_context: Any, first: Any, second: Any) -> Any:
    """Of floats. The second, where the first is NaN."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pair = arguments[0], spread(context, builder, arguments[1], second, first)
        return builder.select(builder.fcmp_ordered(">", *pair), *pair)

    return first(first, second), generate


@intrinsic(lambda condition, chosen, other: plain_vector(np.where(condition, chosen, other)))
def where(typing_context: Any, condition: Any, chosen: Any, other: Any) -> Any:
    result = _vector_among(chosen, other) or _like(condition, types.unliteral(chosen))

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        typed = zip(arguments[1:], (chosen, other), strict=True)
        return builder.select(arguments[0], *(spread(context, builder, *side, result) for side in typed))

    return result(condition, chosen, other), generate


def _reinterpreted(given: Any, element: Any) -> Any:
    result = _like(given, element)
    return result(given), lambda context, builder, _, own: builder.bitcast(
        *own, context.get_value_type(result)
    )


@intrinsic(lambda floats: plain_vector(np.asarray(floats, np.float64).view(np.int64)))
def bits_of(typing_context: Any, floats: Any) -> Any:
    return _reinterpreted(floats, types.int64)


@intrinsic(lambda integers: plain_vector(np.asarray(integers, np.int64).view(np.float64)))
def from_bits(typing_context: Any, integers: Any) -> Any:
    return _reinterpreted(integers, types.float64)
