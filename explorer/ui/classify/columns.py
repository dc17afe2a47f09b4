"""Table columns for predictions."""

import math
from typing import Any

from numpy.typing import NDArray
from PySide6.QtGui import QColor

from explorer.core.arrays import Floats
from explorer.core.numbers import fixed
from explorer.data.schema import Attribute
from explorer.ui import theme
from explorer.ui.widgets.table import Column


def value_text(target: Attribute, value: float) -> str:
    """A computed number has more digits than anyone wants to read."""
    return target.text(float(f"{value:.6g}") if target.kind == "numeric" and abs(value) < 1e6 else value)


def value_column(title: str, target: Attribute, values: Floats) -> Column:
    """Values of the class, true or predicted."""

    def swatch(row: int) -> QColor | None:
        return None if math.isnan(values[row]) else theme.class_colour(int(values[row]))

    return Column(
        title,
        lambda row: value_text(target, values[row]),
        lambda: values,
        target.is_numeric,
        swatch if target.is_nominal else None,
    )


def figure_column(title: str, values: NDArray[Any], help: str = "", decimals: int | None = None) -> Column:
    def text(row: int) -> str:
        return value_text(Attribute(title), values[row]) if decimals is None else fixed(values[row], decimals)

    return Column(title, text, lambda: values, True, help=help)
