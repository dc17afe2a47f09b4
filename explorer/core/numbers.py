"""Numbers as text, in the four styles that Weka prints, and counts in words."""

import math
from decimal import ROUND_HALF_UP, Context, Decimal

_ROOMY = Context(prec=400, rounding=ROUND_HALF_UP)


def short(value: float, decimals: int = 4) -> str:
    """The exact value rounded, halves away from zero, without trailing zeros: 0.4164, 60."""
    if not math.isfinite(value):
        return _special(value)
    is_half = float(value) * 2 ** (decimals + 1) % 2 == 1  # formatting would round this to even
    text = _rounded(Decimal(float(value)), decimals) if is_half else f"{value:.{decimals}f}"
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
    text = repr(float(value))
    if value == 0 or 1e-3 <= abs(value) < 1e7:
        return text
    mantissa, exponent = f"{Decimal(text).normalize():E}".split("E")
    return f"{mantissa if '.' in mantissa else mantissa + '.0'}E{int(exponent)}"


def cents(value: float) -> str:
    """To two decimals, in full style: 2.0, 3.14."""
    return full(math.floor(100 * value + 0.5) / 100 if abs(value) < 1e15 else value)


def plain(value: float) -> str:
    """Every digit needed to read the value back, as people type it: 3, 0.25, 1e-08."""
    return repr(float(value)).removesuffix(".0")


def percent(fraction: float, decimals: int = 1) -> str:
    return f"{fixed(100 * fraction, decimals)} %"


def amount(weight: float) -> str:
    """A weight of rows, with the fewer decimals the larger it is: 0.25, 3.5, 1,500."""
    return f"{weight:,.0f}" if weight >= 100 else short(weight, 1 if weight >= 1 else 2)


def counted(count: float, noun: str, plural: str = "") -> str:
    """`1 row`, `1,500 rows`."""
    return f"{count:,.0f} {noun if count == 1 else plural or noun + 's'}"


def _rounded(value: Decimal, decimals: int) -> str:
    return f"{value.quantize(Decimal(1).scaleb(-decimals), context=_ROOMY):f}"


def _special(value: float) -> str:
    return "NaN" if math.isnan(value) else "Infinity" if value > 0 else "-Infinity"


def aligned(value: float, width: int = 12, decimals: int = 4) -> str:
    """`short`, with its decimal point in a fixed column, unless it is too long for that."""
    text = short(value, decimals)
    whole = text.partition(".")[0]
    room = width - decimals - bool(decimals)
    return text if len(whole) > room else (" " * (room - len(whole)) + text).ljust(width)
