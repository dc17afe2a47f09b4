"""Between decimal digits and floats, exactly. What is not certain is left to Python.

A number is held as two floats, the second being the error of the first, which gives about 30 digits
(Dekker, A floating-point technique for extending the available precision, 1971).
"""

import math
from typing import Any

import numpy as np
from numba.extending import intrinsic

from explorer.core.jit.decorator import kernel
from explorer.formats.delimited.words import WORD_BYTES, Bytes, Word, Words

LONGEST_NUMBER = len("-1.2345678901234567e-100")

_PLUS, _MINUS, _POINT, _ZERO, _SMALL_E, _CAPITAL_E = b"+-.0eE"
_FARTHEST_POWER = 250
_EXACT_POWER = 22
_SMALLEST = 1e-230
_SURE_DIGITS, _MOST_DIGITS = 15, 18
_TENS = 10 ** np.arange(_MOST_DIGITS + 1, dtype=np.int64)
_FEWEST_PLACES = -4
"""With so many zeros after the point, Python writes an exponent."""
_EACH_BYTE = 0x0101010101010101
_ZEROS, _BEYOND_NINE, _TOP_BITS = (Word(_EACH_BYTE * byte) for byte in (ord("0"), 0x80 - 10, 0x80))
_DOUBT = 2.0**-96


def _power_of_ten(exponent: int) -> tuple[float, float]:
    top, bottom = 10 ** max(exponent, 0), 10 ** max(-exponent, 0)
    near_top, near_bottom = (top / bottom).as_integer_ratio()
    return top / bottom, (top * near_bottom - near_top * bottom) / (bottom * near_bottom)


_POWERS = np.array([_power_of_ten(power) for power in range(-_FARTHEST_POWER, _FARTHEST_POWER + 1)])


@intrinsic
def _product_plus(typing_context: Any, left: Any, right: Any, added: Any) -> Any:
    """With a single rounding."""
    return left(left, right, added), lambda context, builder, signature, arguments: builder.fma(*arguments)


@kernel(python=False, inline=True)
def _scaled(high: float, low: float, exponent: int) -> tuple[float, float]:
    """(high + low) × 10 ** exponent."""
    power, rest = _POWERS[_FARTHEST_POWER + exponent, 0], _POWERS[_FARTHEST_POWER + exponent, 1]
    product = high * power
    return product, _product_plus(high, power, -product) + (high * rest + low * power)


@kernel(python=False, inline=True)
def nearest(digits: int, exponent: int) -> float:
    """The float nearest to digits × 10 ** exponent."""
    if digits < 2**53 and -_EXACT_POWER <= exponent <= 0:  # both are exact, so one division rounds rightly
        return digits / _POWERS[Word(_FARTHEST_POWER - exponent), 0]
    if abs(exponent) > _FARTHEST_POWER:
        return math.nan
    high, low = _scaled(float(digits), float(digits - int(float(digits))), exponent)
    below, above = high + (low - _DOUBT * high), high + (low + _DOUBT * high)
    return below if below == above else math.nan


@kernel(python=False, inline=True)
def short_number(word: Word, length: int, mark: int) -> float:
    """Up to eight digits, one of which may be the decimal mark. With no branch, so that loops vectorise."""
    digits = (word ^ _ZEROS) << Word(8 * (WORD_BYTES - length) & 63)
    point = _others(digits)
    before, at_point = point - Word(point != 0), point * Word(0xFF)
    is_number = (point & before == 0) & (digits & at_point == point * Word(mark ^ _ZERO))
    is_number &= (length > (point != 0)) & (length <= WORD_BYTES)
    closed_up = (digits & before) << Word(8) | digits & ~(before | at_point)
    value = _eight_digits(closed_up) / max(_eight_digits(point), 1)
    return value if is_number else math.nan


@kernel(python=False, inline=True)
def _others(digits: Word) -> Word:
    """A 1 in each byte that is above 9."""
    return ((digits | digits + _BEYOND_NINE) & _TOP_BITS) >> Word(7)


@kernel(python=False, inline=True)
def _eight_digits(digits: Word) -> int:
    pairs = (digits * Word(10) + (digits >> Word(8))) & Word(0x00FF00FF00FF00FF)
    fours = (pairs * Word(100) + (pairs >> Word(16))) & Word(0x0000FFFF0000FFFF)
    return int(np.int32(fours * Word(10_000) + (fours >> Word(32))))


@kernel(python=False, inline=True)
def any_number(text: Bytes, words: Words, at: int, end: int, mark: int) -> float:
    """A number as programs write it, such as -1.5e3."""
    sign = text[Word(at)]
    at += (sign == _MINUS) | (sign == _PLUS)
    start, point, digits, exponent = at, -1, 0, 0
    while at < end:
        digit = text[Word(at)] - _ZERO
        if 0 <= digit <= 9 and digits < 10 ** (_MOST_DIGITS - 1):
            digits = 10 * digits + digit
        elif 0 <= digit <= 9:
            exponent += 1
        elif digit == mark - _ZERO and point < 0:
            point = at
            while at + WORD_BYTES < end and digits < 10 ** (_MOST_DIGITS - WORD_BYTES):
                more = words[Word(at + 1)] ^ _ZEROS
                if _others(more):
                    break
                at, digits = at + WORD_BYTES, 10**WORD_BYTES * digits + _eight_digits(more)
        else:
            break
        at += 1
    if at - start <= (point >= 0):
        return math.nan
    is_cut = exponent > 0
    exponent -= at - point - 1 if point >= 0 else 0
    if at < end:
        power_sign = text[at + 1]
        start, power = at + 1 + ((power_sign == _MINUS) | (power_sign == _PLUS)), 0
        if (text[at] != _SMALL_E and text[at] != _CAPITAL_E) or not 0 < end - start < 5:
            return math.nan
        for place in range(start, end):
            if not _ZERO <= text[place] <= _ZERO + 9:
                return math.nan
            power = 10 * power + text[place] - _ZERO
        exponent += -power if power_sign == _MINUS else power
    value = nearest(digits, exponent)
    if is_cut and value != nearest(digits + 1, exponent):  # the digits that were dropped matter
        return math.nan
    return -value if sign == _MINUS else value


@kernel(python=False, inline=True)
def shortest(value: float) -> tuple[int, int]:
    """The fewest digits that read back as a positive value, or -1 if in doubt; and their exponent."""
    exponent = math.floor(math.log10(value))
    exponent -= _SURE_DIGITS - 1 + (value < _POWERS[_FARTHEST_POWER + exponent, 0])
    digits = int(value * _POWERS[_FARTHEST_POWER - exponent, 0] + 0.5)
    if nearest(digits, exponent) == value:  # no two numbers of so few digits are the same float
        for zeros, power in ((8, 10**8), (4, 10**4), (2, 100), (1, 10)):
            if Word(digits) % Word(power) == 0:
                digits, exponent = int(np.int64(Word(digits) // Word(power))), exponent + zeros
        return digits, exponent
    for finer in (exponent - 1, exponent - 2):
        high, low = _scaled(value, 0.0, -finer)
        whole = int(high) & ~1  # even, so that a half is rounded to even
        digits = whole + int(np.rint(high - whole + low))
        if nearest(digits, finer) == value:
            return digits, finer
    return -1, 0


@kernel(python=False, inline=True)
def write_number(value: float, text: Bytes, at: int) -> int:
    """As `repr` does, but without ".0". Gives where it ends, or -1 if it is vast or minute."""
    text[Word(at)] = _MINUS
    at += math.copysign(1, value) < 0
    value = abs(value)
    if value != 0 and not _SMALLEST < value < 2**53:
        return -1
    digits, exponent = (int(value), 0) if value == int(value) else shortest(value)
    if digits < 0:
        return -1
    count = 1
    while digits >= _TENS[Word(count)]:
        count += 1
    if count + exponent > _FEWEST_PLACES:
        return _write_digits(digits, max(count, 1 - exponent), -exponent, text, at)
    at, power = _write_digits(digits, count, count - 1, text, at), 1 - count - exponent
    text[at], text[at + 1] = _SMALL_E, _MINUS
    return _write_digits(power, 2 + (power > 99), 0, text, at + 2)


@kernel(python=False, inline=True)
def _write_digits(digits: int, count: int, decimals: int, text: Bytes, at: int) -> int:
    end, rest = at + count + (decimals > 0), Word(digits)
    text[Word(at + count - decimals)] = _POINT
    for place in range(count):
        text[Word(end - 1 - place - (0 < decimals <= place))] = Word(_ZERO) + rest % Word(10)
        rest //= Word(10)
    return end
