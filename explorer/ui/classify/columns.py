"""Table columns for predictions."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PySide6.QtGui import QColor

from explorer.core.arrays import Floats
from explorer.core.text.number_format import fixed
from explorer.data.schema import Attribute
from explorer.data.value_format import difference_text
from explorer.ui import theme
from explorer.ui.widgets.table import Column


def value_text(target: Attribute, value: float, digits: int = 6) -> str:
    """Round a computed number to a readable length."""
    is_long = target.kind == "numeric" and abs(value) < 1e6
    return target.text(float(f"{value:.{digits}g}") if is_long else value)


def _digits(values: Floats) -> int:
    """Six significant digits, or more where the values differ only far from their first digit."""
    finite = values[np.isfinite(values)]
    half_range = finite.max() / 2 - finite.min() / 2 if len(finite) else 0
    if half_range == 0:
        return 6
    return min(max(6, 3 + math.ceil(math.log10(np.abs(finite).max() / half_range))), 12)


def value_column(title: str, target: Attribute, values: Floats) -> Column:
    """A column of actual or predicted class values."""
    digits = _digits(values)

    def swatch(row: int) -> QColor | None:
        return None if math.isnan(values[row]) else theme.class_colour(int(values[row]))

    return Column(
        title,
        lambda row: value_text(target, values[row], digits),
        lambda: values,
        target.is_numeric,
        swatch if target.is_nominal else None,
    )


def error_column(target: Attribute, errors: Floats) -> Column:
    def text(row: int) -> str:
        is_time = target.kind == "date" and not math.isnan(errors[row])
        return difference_text(target, errors[row]) if is_time else value_text(target, errors[row])

    return Column("Error", text, lambda: errors, True, help="Predicted minus actual")


def figure_column(title: str, values: NDArray[Any], help: str = "", *, decimals: int) -> Column:
    return Column(title, lambda row: fixed(values[row], decimals), lambda: values, True, help=help)
