import math

import pytest

from explorer.core.text.number_format import (
    cents,
    counted,
    decimals_apart,
    fixed,
    full,
    percent,
    plain,
    short,
    significant,
    threshold,
)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (short(73.828125), "73.8281"),
        (short(60.0), "60"),
        (short(0.5, 0), "1"),
        (short(-1e-9), "0"),
        (fixed(-1e-9), "0.000"),
        (fixed(-0.0), "0.000"),
        (percent(-1e-9), "0.0 %"),
        (full(-0.0), "0.0"),
        (plain(-0.0), "0"),
        (short(-0.5, 0), "-1"),
        (significant(0.00561), "0.0056"),
        (significant(-0.00061896), "-0.000619"),
        (significant(1 / 86_400_000), "1.16e-08"),
        (significant(0.0), "0"),
        (significant(1.2345678e200), "1.23457e+200"),
        (significant(0.5, 3, style=fixed), "0.500"),
        (threshold(0.6), "0.6"),
        (threshold(1.0000002), "1.0000002"),
        (threshold(1.0000002, 1.0000002, 1.0000003), "1.0000002"),
        (threshold(1 / 3, 0.3, 0.4), "0.333333"),
        (threshold(1.00000025123, 1.0000002, 1.0000003), "1.00000025"),
        (threshold(1e-40), "1e-40"),
        (fixed(0.73828, decimals_apart([0.73828, 0.73831], 3)), "0.73828"),
        (fixed(0.3, decimals_apart([0.3, 0.1 + 0.2, math.nan], 3)), "0.300"),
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
