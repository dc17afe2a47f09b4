"""The logarithm and the exponential for kernels' inner loops. They are right to the last digit or two.

They neither branch nor call the C library, so a loop that uses them is vectorised, and several times faster.
"""

import math

import numpy as np

from explorer.core.jit.decorator import kernel
from explorer.core.jit.simd import Vector, bits_of, from_bits

_MANTISSA_BITS = 52
_LN2 = math.log(2)
_ROOT_HALF_BITS = int(np.float64(math.sqrt(0.5)).view(np.int64))
_HALFWAY = 1.5 * 2**_MANTISSA_BITS
_HALFWAY_BITS = int(np.float64(_HALFWAY).view(np.int64))
"""Adding a small whole number to these bits adds it to that float, a conversion that any processor has."""
_LOG_SERIES = tuple(2 / power for power in range(19, 0, -2))
_EVEN_EXP_SERIES = tuple(1 / math.factorial(power) for power in range(12, -1, -2))
_ODD_EXP_SERIES = tuple(1 / math.factorial(power) for power in range(13, 0, -2))


@kernel(allocates=False, inline=True, reassociate=True)
def _polynomial(coefficients: tuple[float, ...], x: Vector) -> Vector:
    total = x * coefficients[0] + coefficients[1]
    for coefficient in coefficients[2:]:
        total = total * x + coefficient
    return total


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
def exp(x: Vector) -> Vector:
    """Of a number or a vector, from -50 to 50. Further out it loses another digit, and beyond 700 all.

    With x = k ln 2 + r and r near 0, eˣ = 2ᵏ eʳ. The processor sums the two halves of eʳ's series at once.
    """
    rounded = x * (1 / _LN2) + _HALFWAY
    rest = x - (rounded - _HALFWAY) * _LN2
    series = _polynomial(_EVEN_EXP_SERIES, rest * rest) + rest * _polynomial(_ODD_EXP_SERIES, rest * rest)
    return from_bits(bits_of(series) + ((bits_of(rounded) - _HALFWAY_BITS) << _MANTISSA_BITS))
