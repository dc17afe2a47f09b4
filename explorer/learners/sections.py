"""A model's working as plain data, which the window draws and the command prints."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from explorer.core.arrays import Floats, Ints
from explorer.data.schema import Attribute

Cell = str | int | float


class Figure(float):
    """A number in a table that has its own text, in place of the decimals of its column."""

    text: str

    @classmethod
    def of(cls, value: float, text: str) -> "Figure":
        figure = cls(value)
        figure.text = text
        return figure


@dataclass(frozen=True)
class Note:
    """A sentence or two; or, if `verbatim`, lines of arithmetic whose layout matters."""

    text: str
    title: str = ""
    verbatim: bool = False


@dataclass(frozen=True)
class Table:
    title: str
    columns: tuple[str, ...]
    rows: tuple[tuple[Cell, ...], ...]
    caption: str = ""
    marked: tuple[int, ...] = ()
    """The rows to highlight: the winner, and any that tie with it."""
    bars: int | None = None
    """A column of numbers to draw as bars."""
    decimals: int = 3
    row_ids: tuple[int, ...] = ()
    """The data row behind each row, if there is one, so that selecting one selects the other."""


@dataclass(frozen=True, eq=False)
class Series:
    name: str
    x: Floats
    y: Floats
    style: Literal["line", "points", "line and points", "dashed", "bars"] = "line"
    spread: Floats | None = None
    """Half the height of each error bar."""
    class_index: int | None = None
    """The class whose colour it takes."""

    def y_text(self, index: int) -> str:
        """To four significant digits, or to more if all values of the series start with the same digits."""
        y, span = self.y[index], np.fmax.reduce(self.y) / 2 - np.fmin.reduce(self.y) / 2
        shared = math.floor(math.log10(abs(y) / span)) if 0 < span < abs(y) < math.inf else 0
        return f"{y:z.{min(max(4, shared + 3), 12)}g}"


@dataclass(frozen=True)
class Chart:
    title: str
    x_label: str
    y_label: str
    series: tuple[Series, ...]
    caption: str = ""
    marked_x: float | None = None
    logarithmic_x: bool = False
    of_stages: bool = False
    """Whether point i of each series stands for stage i of the model, so that a click can choose it."""
    x_is_date: bool = False
    """Whether x is in milliseconds since 1970."""
    x_date_format: str = ""
    """That of the attribute, which tells times from dates."""

    @property
    def x_attribute(self) -> Attribute:
        return Attribute(self.x_label, "date" if self.x_is_date else "numeric", (), self.x_date_format)

    def x_text(self, x: float) -> str:
        return self.x_attribute.text(round(x, -3)) if self.x_is_date else f"{x:.6g}"


Section = Note | Table | Chart


@dataclass(frozen=True, eq=False)
class Explanation:
    """The calculations behind a model's prediction for one row."""

    sections: tuple[Section, ...]
    linked_row_ids: Ints | None = None
    """The training rows that decided it, such as neighbours. A plot draws lines to them."""
