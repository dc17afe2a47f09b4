"""Numbers as text, in Weka's styles and with more digits where those would mislead. Zero has no sign."""

import math
from collections.abc import Callable, Iterable
from decimal import ROUND_HALF_UP, Context, Decimal

_ROOMY = Context(prec=400, rounding=ROUND_HALF_UP)
_FLOAT_DIGITS = 17  # significant digits that tell any two floats apart


def short(value: float, decimals: int = 4) -> str:
    """The exact value rounded, halves away from zero, without trailing zeros: 0.4164, 60."""
    if not math.isfinite(value):
        return _special(value)
    is_half = float(value) * 2 ** (decimals + 1) % 2 == 1  # formatting would round this to even
    text = _rounded(Decimal(float(value)), decimals) if is_half else f"{value:z.{decimals}f}"
    return text.rstrip("0").rstrip(".") if "." in text else text


def fixed(value: float, decimals: int = 3) -> str:
    """The shortest decimal that reads back, rounded half up, with its zeros: 0.063, 1.000. NaN is `?`."""
    if not math.isfinite(value):
        return "?" if math.isnan(value) else _special(value)
    return _rounded(Decimal(repr(float(value))), decimals)


def full(value: float) -> str:
    """Every digit needed to read the value back, as Java prints it: 3.0, 1.0E-4."""
    if not math.isfinite(value):
        return _special(value)
    text = repr(float(value) + 0.0)  # adding zero turns -0.0 into 0.0
    if value == 0 or 1e-3 <= abs(value) < 1e7:
        return text
    mantissa, exponent = f"{Decimal(text).normalize():E}".split("E")
    return f"{mantissa if '.' in mantissa else mantissa + '.0'}E{int(exponent)}"


def cents(value: float) -> str:
    """To two decimals, in full style: 2.0, 3.14."""
    return full(math.floor(100 * value + 0.5) / 100 if abs(value) < 1e15 else value)


def plain(value: float) -> str:
    """Every digit needed to read the value back, as people type it: 3, 0.25, 1e-08."""
    return repr(float(value) + 0.0).removesuffix(".0")


def significant(
    value: float, decimals: int = 4, digits: int = 2, style: Callable[[float, int], str] = short
) -> str:
    """In `style`, if its decimals keep so many significant digits: 0.0056. Else 0.000619 or 1.16e-08."""
    if value == 0 or not math.isfinite(value) or 10.0 ** (digits - 1 - decimals) <= abs(value) < 1e15:
        return style(value, decimals)
    return f"{value:.{max(digits, 3) if abs(value) < 1e15 else 6}g}"


def threshold(value: float, below: float = math.nan, above: float = math.nan, decimals: int = 6) -> str:
    """A cut, with the fewest decimals, from `decimals` up, that keep it between its neighbouring values.

    Without neighbours it reads back exactly. The text suits both `x <= cut` and `x < cut`.
    """
    if not math.isfinite(value):
        return _special(value)
    for places in range(decimals, decimals + _FLOAT_DIGITS):
        text = short(value, places)
        if float(text) == value or below < float(text) < above:
            return text
    return plain(value)


def decimals_apart(values: Iterable[float], decimals: int = 4) -> int:
    """The fewest decimals, from `decimals` up, at which different values look different.

    Values that agree to twelve significant digits count as one: they differ only by rounding error.
    """
    different = {float(f"{value:.12g}") for value in values if math.isfinite(value)}
    while len({fixed(value, decimals) for value in different}) < len(different):
        decimals += 1
    return decimals


def percent(fraction: float, decimals: int = 1) -> str:
    return f"{fixed(100 * fraction, decimals)} %"


def amount(weight: float) -> str:
    """A weight of rows, with the fewer decimals the larger it is: 0.25, 3.5, 1,500."""
    return f"{weight:,.0f}" if weight >= 100 else short(weight, 1 if weight >= 1 else 2)


def counted(count: float, noun: str, plural: str = "") -> str:
    """`1 row`, `1,500 rows`."""
    return f"{count:,.0f} {noun if count == 1 else plural or noun + 's'}"


def duration(seconds: float) -> str:
    return (
        counted(math.ceil(seconds), "second") if seconds <= 90 else counted(math.ceil(seconds / 60), "minute")
    )


def _rounded(value: Decimal, decimals: int) -> str:
    return f"{value.quantize(Decimal(1).scaleb(-decimals), context=_ROOMY):zf}"


def _special(value: float) -> str:
    return "NaN" if math.isnan(value) else "Infinity" if value > 0 else "-Infinity"


def aligned(value: float, width: int = 12, decimals: int = 4) -> str:
    """`short`, with its decimal point in a fixed column, unless it is too long for that."""
    return aligned_text(short(value, decimals), width, decimals)


def aligned_text(text: str, width: int = 12, decimals: int = 4) -> str:
    """A number that is already text, placed as `aligned` places it."""
    whole = text.partition(".")[0]
    room = width - decimals - bool(decimals)
    return text if len(whole) > room else (" " * (room - len(whole)) + text).ljust(width)
