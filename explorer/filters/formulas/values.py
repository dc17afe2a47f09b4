"""The value of a part of a formula, for all the rows at once."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.errors import UserError
from explorer.data.conform import recode
from explorer.data.parsing.dates import parse_dates
from explorer.data.schema import Attribute, loose

Type = Literal["number", "date", "condition", "text", "missing"]
"""`missing` is the type of ?, which may stand for a value of any type."""

TRUTH_LABELS = ("false", "true")


class Mistake(UserError):
    """The evaluator adds the place in the formula, and so makes it a FormulaError."""


class Value(NamedTuple):
    """Stored as a dataset's columns are. A condition is 0 or 1, and NaN is missing."""

    type: Type
    column: Floats
    labels: tuple[str, ...] = ()
    """The texts, of which `column` holds the positions."""
    origin: Literal["computed", "typed", "truth labels"] = "computed"
    """A typed text may serve as a date or a pattern, and the labels true and false as a condition."""

    @property
    def is_missing(self) -> np.ndarray:
        return np.isnan(self.column)


def has_truth_labels(attribute: Attribute) -> bool:
    return len(attribute.labels) == 2 and set(map(loose, attribute.labels)) == set(TRUTH_LABELS)


def converted(value: Value, wanted: Type) -> Value:
    """The value as one of the wanted type. Raises Mistake if it cannot serve as one."""
    if value.type == wanted:
        return value
    # As in Weka, a date is a number of milliseconds.
    if value.type == "missing" or (wanted == "number" and value.type in ("date", "condition")):
        return Value(wanted, value.column)
    if value.origin == "truth labels" and wanted in ("condition", "number"):
        truths = [{"false": 0.0, "true": 1.0}.get(loose(label), np.nan) for label in value.labels]
        return Value(wanted, recode(value.column, np.array(truths)))
    if value.origin == "typed" and wanted == "date":
        dates = parse_dates(value.labels)
        if dates.ambiguous or np.isnan(dates.values[0]):
            raise Mistake('Write a date as "2024-12-31"')
        return Value("date", recode(value.column, dates.values))
    advice = {
        ("text", "number"): ": number(…) reads one from a text",
        ("text", "date"): ": change the attribute's type to date first",
        ("number", "text"): ": put it in quotes, or use text(…)",
        ("number", "condition"): ", such as age > 18",
        ("text", "condition"): ', such as sex = "male"',
    }.get((value.type, wanted), "")
    raise Mistake(f"This is a {value.type}, but a {wanted} is needed{advice}")


def common_type(values: Sequence[Value]) -> Type:
    """The type in which some values can be compared, or can stand in one column."""
    known = [value for value in values if value.type != "missing"]
    types = {value.type for value in known}
    if len(types) <= 1:
        return known[0].type if known else "missing"
    if types == {"date", "text"}:
        return "date"
    if types == {"condition", "text"}:
        return "condition"
    return "text" if known[0].type == "text" and known[0].origin != "truth labels" else "number"


def with_shared_labels(values: Sequence[Value]) -> list[Value]:
    """Values of one type. Texts are coded anew, in alphabetical order, so that their codes compare."""
    if values[0].type != "text":
        return list(values)
    labels = tuple(sorted({label for value in values for label in value.labels}))
    codes = {label: code for code, label in enumerate(labels)}
    return [
        Value("text", recode(value.column, np.array([codes[label] for label in value.labels])), labels)
        for value in values
    ]
