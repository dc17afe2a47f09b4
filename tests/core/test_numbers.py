import math

import pytest

from explorer.core.numbers import cents, counted, fixed, full, percent, plain, short


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (short(73.828125), "73.8281"),
        (short(60.0), "60"),
        (short(0.5, 0), "1"),
        (short(-1e-9), "-0"),
        (short(1e22), "10000000000000000000000"),
        (fixed(0.0625), "0.063"),
        (fixed(1), "1.000"),
        (fixed(math.nan), "?"),
        (full(3), "3.0"),
        (full(1e-4), "1.0E-4"),
        (full(-12345678.9), "-1.23456789E7"),
        (full(math.inf), "Infinity"),
        (cents(3.145001), "3.15"),
        (cents(2), "2.0"),
        (plain(3.0), "3"),
        (percent(0.738281), "73.8 %"),
        (counted(1, "row"), "1 row"),
        (counted(1500, "leaf", "leaves"), "1,500 leaves"),
    ],
)
def test_styles(text, expected):
    assert text == expected
