"""A class of a few whole numbers, such as 0 and 1, is taken for labels."""

import dataclasses

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.text.number_format import plain
from explorer.data.parsing.numerals import MAX_EXACT_INTEGER
from explorer.data.schema import Attribute

MAX_CLASSES = 10


def as_nominal_class(attribute: Attribute, values: Floats) -> tuple[Attribute, Floats] | None:
    """The column as labels and codes, if it holds a few whole numbers, with at least twice as many rows."""
    known = values[~np.isnan(values)]
    if attribute.kind != "numeric" or len(np.unique(known[:1000])) > MAX_CLASSES:
        return None
    distinct = np.unique(known)
    are_whole = (np.abs(distinct) < MAX_EXACT_INTEGER).all() and (distinct == np.rint(distinct)).all()
    if not (are_whole and 0 < len(distinct) <= min(MAX_CLASSES, len(values) / 2)):
        return None
    labels = tuple(plain(value + 0) for value in distinct)
    codes = np.where(np.isnan(values), np.nan, np.searchsorted(distinct, values))
    return dataclasses.replace(attribute, kind="nominal", labels=labels), codes
