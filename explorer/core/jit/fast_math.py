"""Functions of a float for kernels' inner loops. exp and log are right to the last digit or two.

They neither branch nor call the C library, so a loop of them is vectorised and runs several times faster.
"""

import math

import numpy as np

from explorer.core.jit.decorator import kernel
from explorer.core.jit.simd import Vector, bits_of, from_bits

ALL_BUT_SIGN = (1 << 63) - 1
_MANTISSA_BITS, _EXPONENT_BIAS = 52, 1023
_LN2 = math.log(2)
_LN2_HEAD, _LN2_TAIL = 0.6931471803691238, 1.9082149292705877e-10
"""The head ends in enough zero bits for its multiples to be exact."""
_ROOT_HALF_BITS = int(np.float64(math.sqrt(0.5)).view(np.int64))
_HALFWAY = 1.5 * 2**_MANTISSA_BITS
_HALFWAY_BITS = int(np.float64(_HALFWAY).view(np.int64))
"""Adding a small whole number to these bits adds it to that float, a conversion that any processor has."""
_LOG_SERIES = tuple(2 / power for power in range(19, 0, -2))
_EXP_SERIES = tuple(1 / math.factorial(power) for power in range(13, -1, -1))
_LEAST_EXPONENT = -708.0


@kernel(allocates=False, inline=True)
def _polynomial(coefficients: tuple[float, ...], x: Vector) -> Vector:
    total = x * coefficients[0] + coefficients[1]
    for coefficient in coefficients[2:]:
        total = total * x + coefficient
    return total


@kernel(allocates=False, inline=True)
def ordered_bits(x: float) -> int:
    """An integer that orders as `x` does, unless that is NaN."""
    bits = bits_of(x + 0.0)  # adding turns -0 into 0
    return bits ^ ALL_BUT_SIGN if bits < 0 else bits


@kernel(allocates=False, inline=True)
def log(x: Vector) -> Vector:
    """Of a number or a vector, finite and not negative. Below 1e-308, and at 0, it is about -709.

    With x = m · 2ᵉ and m near 1, ln m = 2 atanh((m − 1) / (m + 1)), whose series converges fast.
    """
    twos = (bits_of(x) - _ROOT_HALF_BITS) >> _MANTISSA_BITS
    near_one = from_bits(bits_of(x) - (twos << _MANTISSA_BITS))
    ratio = (near_one - 1) / (near_one + 1)
    series = _polynomial(_LOG_SERIES, ratio * ratio)
    return (from_bits(twos + _HALFWAY_BITS) - _HALFWAY) * _LN2 + ratio * series


@kernel(allocates=False, inline=True)
def exp(x: float) -> float:
    """For x up to 709. It is 0 where the result would be subnormal, and for NaN."""
    twos = np.rint(x * (1 / _LN2))
    rest = x - twos * _LN2_HEAD - twos * _LN2_TAIL
    power = from_bits((bits_of(twos + _HALFWAY) + _EXPONENT_BIAS) << _MANTISSA_BITS)
    return power * _polynomial(_EXP_SERIES, rest) if x > _LEAST_EXPONENT else 0.0
