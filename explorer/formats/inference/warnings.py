"""Warnings about columns that were read correctly, but may not hold what the user thinks."""

import re
import unicodedata
from collections import defaultdict

import numpy as np

from explorer.core.arrays import Floats
from explorer.data.schema import Attribute, loose
from explorer.formats.receipt import Fix, Receipt, cited

_ID_NAME = re.compile(r"(?i:(?:.*[\W_])?(?:id|key|no|nr|index|row|uuid|#)\.?)|.*[a-z]I[dD]")
_DATE_NAME = re.compile(r"date|datum|day|time", re.IGNORECASE)
_RECENT_DAYS = 36526, 51136
"""The years 2000 to 2039, as a spreadsheet counts days."""
_MIN_ROWS_FOR_ID = 10
"""With fewer rows, any column may happen to be all distinct."""


def warn_about_column(attribute: Attribute, column: Floats, place: int, width: int, receipt: Receipt) -> None:
    """Add a note for each problem of the column at `place`, in a table of `width` columns."""
    name = attribute.name
    if place < width - 1 and _is_id(attribute, column, place == 0):
        text = "another value in every row, like an ID, which a learner can memorise but not learn from"
        receipt.add(text, Fix("Leave out", "leave_out"), column=name, warning=True)
    elif attribute.kind == "numeric" and np.isinf(column).any():
        fix = Fix("Read as missing", "missing", ("inf", "-inf"))
        receipt.add("infinite values", fix, column=name, warning=True)
    elif attribute.kind == "numeric" and _are_day_numbers(name, column[:100]):
        text = "numbers that could be a spreadsheet's dates"
        receipt.add(text, Fix("Read as dates", "date"), column=name, example=attribute.text(column[0]))
    if attribute.is_nominal and (groups := [codes for codes in similar_labels(attribute) if len(codes) > 1]):
        example = " and ".join(cited(attribute.labels[code]) for code in groups[0][:2])
        text = "labels that differ only in letter case, spacing or a full stop"
        receipt.add(text, Fix("Merge them", "merge_labels"), column=name, example=example, warning=True)


def _is_id(attribute: Attribute, column: Floats, is_first: bool) -> bool:
    """Whether every row has another value. Numbers must also be named like an ID, or count the rows."""
    has_id_name = bool(_ID_NAME.fullmatch(attribute.name))
    if len(column) < (3 if has_id_name else _MIN_ROWS_FOR_ID):
        return False
    if attribute.is_nominal and len(attribute.labels) >= len(column):
        return bool((np.diff(np.sort(column)) > 0).all())
    if attribute.kind != "numeric" or not (is_first or has_id_name) or not column[0].is_integer():
        return False
    if not has_id_name:
        return column[0] in (0, 1) and bool((np.diff(column) == 1).all())
    return bool(np.isfinite(column).all() and (np.diff(np.sort(column)) >= 1).all())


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
        groups[loose(unicodedata.normalize("NFKC", label)).removesuffix(".")].append(code)
    return list(groups.values())
