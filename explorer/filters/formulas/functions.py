"""Every function that a formula can call. The evaluator and the window's completion read this table."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from explorer.core.arrays import Floats
from explorer.data.schema import DAY
from explorer.filters.formulas import date_functions as dates
from explorer.filters.formulas import text_functions as texts
from explorer.filters.formulas.values import Type

# An argument's name tells its type. Those named `value` may have any type, if all have the same.
ARGUMENT_TYPES: dict[str, Type] = {
    **dict.fromkeys(("x", "y", "n", "position", "decimals"), "number"),
    **dict.fromkeys(("date", "start", "end"), "date"),
    **dict.fromkeys(("text", "part", "new", "opening", "closing", "pattern"), "text"),
    "condition": "condition",
}


class Function(NamedTuple):
    usage: str
    """Such as "round(x, decimals?)". An argument with ? may be left out, and one before … repeated."""
    help: str
    result: Type | None
    """None stands for the type of its `value` arguments."""
    compute: Callable[..., Any]
    """If an argument is a text, this takes one row's values. Otherwise it takes whole columns."""

    @property
    def name(self) -> str:
        return self.usage.partition("(")[0]

    def argument_names(self, count: int) -> list[str] | None:
        """The name of each of so many arguments; None if the function does not take that many."""
        names = self.usage.partition("(")[2].removesuffix(")").split(", ")
        if names[-1] == "…":
            names[-1:] = [names[-2]] * (count - len(names) + 1)
        required = sum(not name.endswith("?") for name in names)
        return [name.rstrip("?") for name in names[:count]] if required <= count <= len(names) else None


def power(x: Floats, y: Floats) -> Floats:
    return np.where(np.isnan(x) | np.isnan(y), np.nan, x**y)  # NumPy's NaN ** 0 is 1


def _round(x: Floats, decimals: Floats | float = 0) -> Floats:
    scale = 10.0 ** np.trunc(decimals)
    # 1.005 * 100 is 100.49999999999999 in binary, so the last digits are rounded away first.
    return np.sign(x) * np.floor(np.round(np.abs(x) * scale, 9) + 0.5) / scale


def _if(condition: Floats, if_true: Floats, if_false: Floats) -> Floats:
    return np.where(np.isnan(condition), np.nan, np.where(condition == 1, if_true, if_false))


def _first_known(*columns: Floats) -> Floats:
    known = columns[0]
    for column in columns[1:]:
        known = np.where(np.isnan(known), column, known)
    return known


def _time_between(unit: int) -> Callable[[Floats, Floats], Floats]:
    return lambda start, end: (end - start) / unit


_TABLE = (
    Function("if(condition, value, value)", "The first value if true, else the second", None, _if),
    Function("ifelse(condition, value, value)", "Weka's name for if", None, _if),
    Function("ismissing(value)", "Whether the value is missing", "condition", np.isnan),
    Function("coalesce(value, value, …)", "The first value that is not missing", None, _first_known),
    Function("min(value, value, …)", "The least", None, lambda *columns: np.min(columns, axis=0)),
    Function("max(value, value, …)", "The greatest", None, lambda *columns: np.max(columns, axis=0)),
    # Numbers
    Function("log(x)", "The natural logarithm", "number", np.log),
    Function("log10(x)", "The logarithm to base 10", "number", np.log10),
    Function("log2(x)", "The logarithm to base 2", "number", np.log2),
    Function("log1p(x)", "log(1 + x), which suits counts that may be 0", "number", np.log1p),
    Function("exp(x)", "e to the power x", "number", np.exp),
    Function("sqrt(x)", "The square root", "number", np.sqrt),
    Function("pow(x, y)", "x to the power y", "number", power),
    Function("abs(x)", "Without its sign", "number", np.abs),
    Function("floor(x)", "Rounded down", "number", np.floor),
    Function("ceil(x)", "Rounded up", "number", np.ceil),
    Function("round(x, decimals?)", "Rounded, with halves away from 0", "number", _round),
    Function("rint(x)", "Rounded, with halves to the even number", "number", np.rint),
    Function("sin(x)", "The sine of radians", "number", np.sin),
    Function("cos(x)", "The cosine of radians", "number", np.cos),
    Function("tan(x)", "The tangent of radians", "number", np.tan),
    # Dates
    Function("year(date)", "Such as 2024", "number", dates.year),
    Function("quarter(date)", "1 to 4", "number", dates.quarter),
    Function("month(date)", "1 to 12", "number", dates.month),
    Function("week(date)", "The ISO week, 1 to 53", "number", dates.week),
    Function("day(date)", "The day of the month", "number", dates.day),
    Function("day_of_year(date)", "1 to 366", "number", dates.day_of_year),
    Function("weekday(date)", "1 for Monday to 7 for Sunday", "number", dates.weekday),
    Function("hour(date)", "0 to 23", "number", lambda date: date // dates.HOUR % 24),
    Function("minute(date)", "0 to 59", "number", lambda date: date // dates.MINUTE % 60),
    Function("second(date)", "0 to 59", "number", lambda date: date // dates.SECOND % 60),
    Function("years_between(start, end)", "Whole years, as in an age", "number", dates.years_between),
    Function("months_between(start, end)", "Whole months", "number", dates.months_between),
    Function("days_between(start, end)", "Days, with any fraction", "number", _time_between(DAY)),
    Function("hours_between(start, end)", "Hours", "number", _time_between(dates.HOUR)),
    Function("minutes_between(start, end)", "Minutes", "number", _time_between(dates.MINUTE)),
    Function("add_days(date, n)", "The date n days later", "date", lambda date, n: date + n * DAY),
    # Texts
    Function("between(text, opening, closing)", "What stands between two marks", "text", texts.between),
    Function("before(text, part)", "What stands before the first such part", "text", texts.before),
    Function("after(text, part)", "What stands after the first such part", "text", texts.after),
    Function("left(text, n)", "The first n characters", "text", texts.left),
    Function("right(text, n)", "The last n characters", "text", texts.right),
    Function("mid(text, position, n)", "n characters from a position; the first is 1", "text", texts.mid),
    Function("word(text, n)", "Word number n; -1 is the last", "text", texts.word),
    Function("lower(text)", "In small letters", "text", str.lower),
    Function("upper(text)", "In capitals", "text", str.upper),
    Function("trim(text)", "Without spaces at its ends", "text", str.strip),
    Function("replace(text, part, new)", "With every such part replaced", "text", texts.replace),
    Function("len(text)", "The number of characters", "number", len),
    Function("word_count(text)", "The number of words", "number", lambda text: len(text.split())),
    Function("count(text, part)", "How often the part occurs", "number", str.count),
    Function("contains(text, part)", "Whether the part occurs", "condition", str.__contains__),
    Function("starts_with(text, part)", "Whether it starts so", "condition", str.startswith),
    Function("ends_with(text, part)", "Whether it ends so", "condition", str.endswith),
    Function("matches(text, pattern)", "Whether the whole text fits a pattern", "condition", texts.matches),
    Function("extract(text, pattern)", "The first match, or its first (group)", "text", texts.extract),
    Function("number(text)", "The number that a text spells", "number", texts.number),
    Function("text(value)", "A number, date or condition as a text", "text", str),
)
FUNCTIONS = {function.name: function for function in _TABLE}
