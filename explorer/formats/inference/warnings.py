"""Warnings about columns that were read correctly, but may not hold what the user thinks."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.progress import Progress
from explorer.core.text.number_format import plain
from explorer.data.schema import Attribute, Schema, loose
from explorer.formats.inference.missing_codes import code_text, find_code
from explorer.formats.receipt import Fix, Receipt, cited

_ID_NAME = re.compile(r"(?i:(?:.*[\W_])?(?:id|key|no|nr|index|row|uuid|#)\.?)|.*[a-z]I[dD]")
_DATE_NAME = re.compile(r"date|datum|day|time", re.IGNORECASE)
_RECENT_DAYS = 36526, 51136
"""The years 2000 to 2039, as a spreadsheet counts days."""
_MIN_ROWS_FOR_ID = 10
"""With fewer rows, any column may happen to be all distinct."""
_MIN_DISTINCT_SHARE = 0.9
"""An ID may have a repeat or two."""


def warn_about_columns(
    schema: Schema,
    column: Callable[[int], Floats],
    receipt: Receipt,
    progress: Progress,
    places: Sequence[int] | None = None,
) -> None:
    """Note the problems of every column, or of those at `places`. `column` gives the values at a place."""
    coded: dict[float, list[int]] = defaultdict(list)
    for place in range(len(schema.attributes)) if places is None else places:
        progress.check()
        attribute, values, low, high = schema.attributes[place], column(place), 0.0, 0.0
        if attribute.kind == "numeric" and len(values):
            low, high = float(np.fmin.reduce(values)), float(np.fmax.reduce(values))
        if place != schema.class_index and is_id(attribute, values, place == 0):
            text = "nearly all values differ, like an ID, which a learner can memorise but not learn from"
            receipt.add(text, Fix("Leave out", "leave_out"), column=attribute.name, warning=True)
        elif np.inf in (-low, high):
            fix = Fix("Read as missing", "missing", ("inf", "-inf"))
            receipt.add("infinite values", fix, column=attribute.name, warning=True)
        elif (code := find_code(values, low, high)) is not None:
            coded[code].append(place)
        elif attribute.kind == "numeric" and _are_day_numbers(attribute.name, values[:100]):
            text, example = "numbers that could be a spreadsheet's dates", attribute.text(values[0])
            receipt.add(text, Fix("Read as dates", "date"), column=attribute.name, example=example)
        if attribute.is_nominal:
            _warn_about_labels(attribute, receipt)
    for code, with_code in coded.items():
        _warn_about_code(code, with_code, schema, column, receipt)


def _warn_about_labels(attribute: Attribute, receipt: Receipt) -> None:
    if groups := [codes for codes in similar_labels(attribute) if len(codes) > 1]:
        example = " and ".join(cited(attribute.labels[code]) for code in groups[0][:2])
        text, fix = (
            "labels that differ only in letter case, spacing, an apostrophe or a full stop",
            Fix("Merge them", "merge_labels"),
        )
        receipt.add(text, fix, column=attribute.name, example=example, warning=True)


def _warn_about_code(
    code: float, places: list[int], schema: Schema, column: Callable[[int], Floats], receipt: Receipt
) -> None:
    """The remedy names the columns if another has the value too, where it may be real: an age of 99, say."""
    names = [schema.attributes[place].name for place in places]
    others = set(range(len(schema.attributes))).difference(places)
    is_elsewhere = any(
        code in column(place)
        if schema.attributes[place].is_numeric
        else plain(code) in schema.attributes[place].labels
        for place in others
    )
    texts = [code_text(name, code) for name in names] if is_elsewhere else [plain(code)]
    fix = Fix("Read as missing", "missing", tuple(texts))
    for name in names:
        text = f"{plain(code)} lies apart from the other values, like a code for a missing value"
        receipt.add(text, fix, column=name, warning=True)


def is_id(attribute: Attribute, column: Floats, is_first: bool) -> bool:
    """Whether nearly every row has another value. Numbers must also be named so, or count the rows."""
    has_id_name, enough = bool(_ID_NAME.fullmatch(attribute.name)), _MIN_DISTINCT_SHARE * len(column)
    if len(column) < (3 if has_id_name else _MIN_ROWS_FOR_ID):
        return False
    if attribute.is_nominal:
        return len(attribute.labels) >= enough and _count_distinct(column) >= enough
    if attribute.kind != "numeric" or not (is_first or has_id_name) or not column[0].is_integer():
        return False
    if not has_id_name:
        return column[0] in (0, 1) and int(np.count_nonzero(column[1:] == column[:-1] + 1)) + 1 >= enough
    return bool(np.isfinite(column).all()) and _count_distinct(np.floor(column)) >= enough


def _count_distinct(column: Floats) -> int:
    return int(np.count_nonzero(np.diff(np.sort(column)) > 0)) + 1


def _are_day_numbers(name: str, values: Floats) -> bool:
    """Whether they could be a spreadsheet's recent dates. Round numbers and cents are taken for amounts."""
    if not (len(values) and _RECENT_DAYS[0] <= values[0] < _RECENT_DAYS[1]):
        return False
    values = values[~np.isnan(values)]
    if not _RECENT_DAYS[0] <= values.min() <= values.max() < _RECENT_DAYS[1]:
        return False
    have_times = (values != values.round(2)).any()
    are_days = len(values) > 4 and (have_times or ((values % 1 == 0).all() and (values % 10).any()))
    return bool(are_days or _DATE_NAME.search(name))


def similar_labels(attribute: Attribute) -> list[list[int]]:
    """The codes of the labels, grouped by what a person would take for the same label."""
    groups = defaultdict(list)
    for code, label in enumerate(attribute.labels):
        groups[loose(unicodedata.normalize("NFKC", label.replace("’", "'"))).removesuffix(".")].append(code)
    return list(groups.values())
