"""Which column is the class, in a file that does not say. It is the last, unless the evidence is strong."""

import itertools
import re
from collections.abc import Callable, Sequence

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.text.number_format import counted
from explorer.data.schema import Attribute
from explorer.data.whole_classes import MAX_CLASSES, as_nominal_class
from explorer.formats.inference.warnings import is_id
from explorer.formats.receipt import CLASS, Fix, Receipt, shortened

Columns = Callable[[int], Floats]
"""Gives the values of the column at a place."""

_CLASS_NAME = re.compile(
    r"(?:class|label|target|outcome)s?(?:[\W_]?(?:class|label|variable))?", re.IGNORECASE
)
_LIKELY_NAME = re.compile(
    r"(?:.*[\W_])?(?:class|label|target|outcome|result|response|diagnosis|survived|churn|species)(?:[\W_].*)?",
    re.IGNORECASE,
)
_SEARCHED_COLUMNS = 100
_SAMPLE_ROWS = 1000
_MIN_ROWS = 10
"""With fewer rows, any column may happen to have two values."""
_MAX_CANDIDATES = 3


def guess_class(attributes: Sequence[Attribute], column: Columns) -> tuple[int, str]:
    """The place of the class and, if that is not the last, the reason."""
    last = len(attributes) - 1
    flaw = _flaw(attributes, column, last)
    if not flaw and _LIKELY_NAME.fullmatch(attributes[last].name):
        return last, ""
    named = [place for place in range(last) if _CLASS_NAME.fullmatch(attributes[place].name)]
    named = [place for place in named if not _flaw(attributes, column, place)]
    if len(named) == 1:
        return named[0], "of its name"
    if flaw:
        nearest = range(last - 1, max(last - _SEARCHED_COLUMNS, -1), -1)
        for place in [*_likely_named(attributes), *nearest]:
            if not _flaw(attributes, column, place):
                return place, f"the last column {flaw}"
    return last, ""


def choose_class(attributes: Sequence[Attribute], column: Columns, receipt: Receipt) -> int:
    """Guess the class. If there is room for doubt, say so, and offer the other candidates."""
    chosen, reason = guess_class(attributes, column)
    others = _candidates(attributes, column, chosen, bool(reason))
    if reason or others:
        names = [attributes[place].name for place in others]
        receipt.add(
            f"The class is {shortened(attributes[chosen].name)}, because {reason or 'it is the last column'}",
            *(Fix(f"Predict {shortened(name, 20)}", CLASS, name) for name in names),
            about_class=True,
        )
    return chosen


def nominal_class_text(attribute: Attribute) -> str:
    return f"{counted(len(attribute.labels), 'whole number')}, read as classes"


def note_nominal_class(attribute: Attribute, receipt: Receipt) -> None:
    receipt.add(nominal_class_text(attribute), Fix("Read as numbers", "numeric"), column=attribute.name)


def are_amounts(texts: Sequence[str]) -> bool:
    """Whether whole numbers are written as 5.00, and so are no classes."""
    return bool(re.search(r"[.,]00(?!\d)", " ".join(texts)))


def _flaw(attributes: Sequence[Attribute], column: Columns, place: int) -> str:
    """Why nobody would predict this column; empty if somebody might."""
    attribute, values = attributes[place], column(place)
    if len(values) and np.isnan(values[0]) and np.isnan(values).all():
        return "is empty"
    if attribute.kind == "string":
        return "is free text"
    return "has another value in nearly every row" if is_id(attribute, values, place == 0) else ""


def _likely_named(attributes: Sequence[Attribute]) -> list[int]:
    first = attributes[:_SEARCHED_COLUMNS]
    return [place for place, attribute in enumerate(first) if _LIKELY_NAME.fullmatch(attribute.name)]


def _candidates(attributes: Sequence[Attribute], column: Columns, chosen: int, is_moved: bool) -> list[int]:
    """Columns named like a class, then the first column if it has few values, then those with two."""

    def count_classes(place: int) -> int:
        values = column(place)
        sample = values[:: len(values) // _SAMPLE_ROWS + 1]
        attribute, _ = as_nominal_class(attributes[place], sample) or (attributes[place], sample)
        return len(attribute.labels) if attribute.is_nominal and len(values) >= _MIN_ROWS else 0

    is_named = bool(_LIKELY_NAME.fullmatch(attributes[chosen].name))
    if is_named and not is_moved:
        return []
    found = [len(attributes) - 1] * is_moved + _likely_named(attributes)
    if is_moved or count_classes(chosen) != 2:  # a last column with two values leaves little doubt
        first = int(bool(_flaw(attributes, column, 0)) and len(attributes) > 1)
        found += [first] * (2 <= count_classes(first) <= MAX_CLASSES)
        found += [
            place for place in range(min(len(attributes), _SEARCHED_COLUMNS)) if count_classes(place) == 2
        ]
    usable = (p for p in dict.fromkeys(found) if p != chosen and not _flaw(attributes, column, p))
    return list(itertools.islice(usable, _MAX_CANDIDATES))
