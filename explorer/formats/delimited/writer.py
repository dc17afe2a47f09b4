"""Preparing a dataset for CSV. CSV has no types, so values are written so that the reader guesses right."""

import re

import numpy as np

from explorer.core.progress import Progress
from explorer.data.conform import recode
from explorer.data.dataset import Dataset
from explorer.data.parsing.numerals import PLAIN
from explorer.data.schema import Attribute, Schema
from explorer.data.whole_classes import as_nominal_class
from explorer.formats.csv_injection import TEXT_MARK, is_formula
from explorer.formats.inference.cells import (
    BLANKS,
    MISSING_NUMBERS,
    WEIGHT_COLUMN,
    clean,
    has_text_mark,
    is_value,
)
from explorer.formats.inference.class_choice import guess_class
from explorer.formats.inference.column_types import TextColumn, labels_or_strings
from explorer.formats.inference.conventions import Conventions
from explorer.formats.options import ImportOptions
from explorer.formats.receipt import Receipt
from explorer.formats.rows_as_text import Spelling
from explorer.formats.table import Request

_SPECIAL = re.compile(r"""[,;\t|"\n\r]|^['#`%@<{\[ ]|^sep=""")


def quoted(text: str, always: bool = False) -> str:
    """The text, in quotes if any separator could split it, not only the one in use."""
    return '"' + text.replace('"', '""') + '"' if always or _SPECIAL.search(text) else text


def prepare_csv(data: Dataset) -> tuple[list[str], Dataset, Spelling]:
    """The headings, the columns to write under them, and how to spell their values."""
    target = _class_when_read(data)
    if (data.weights != 1).any():
        schema = Schema((Attribute(WEIGHT_COLUMN), *data.attributes), None)
        data, first = data.with_values(schema, np.vstack([data.weights, data.values])), 1
    else:
        first = 0
    is_single = len(data.attributes) == 1
    names = [WEIGHT_COLUMN] * first + [_heading(a, is_single) for a in data.attributes[first:]]
    data, texts = _with_amounts(data, first + target)
    labels = {first + target: texts} if texts else {}
    has_unquoted = bool(texts) or any(
        a.is_numeric and not np.isnan(data.column(j)).all() for j, a in enumerate(data.attributes)
    )
    may_quote = has_unquoted and any(not name.startswith('"') for name in names)
    for place, attribute in enumerate(data.attributes):
        if not attribute.is_numeric and place not in labels:
            labels[place] = _labels(data, place, may_quote and not (place == 0 and _has_empty_row(data)))
    return names, data, Spelling(labels, "", " ")


def _has_empty_row(data: Dataset) -> bool:
    """Whether a row is all missing. It starts with a ?, so quotes in that column no longer mark labels."""
    return bool(np.isnan(data.take(np.flatnonzero(np.isnan(data.column(0)))).values).all(axis=0).any())


def _heading(attribute: Attribute, is_single: bool) -> str:
    name = attribute.name
    if _needs_mark(name) or is_value(name) or name in MISSING_NUMBERS or name == WEIGHT_COLUMN:
        name = TEXT_MARK + name
    elif name in attribute.labels:  # a space tells it from the label, so that its row is not taken for data
        name = " " + name
    return quoted(name, always=is_single and " " in name)


def _needs_mark(text: str) -> bool:
    """Whether the reader or a spreadsheet would change the text, unless it is marked as text."""
    return text in BLANKS or text != clean(text) or is_formula(text) or has_text_mark(text)


def _class_when_read(data: Dataset) -> int:
    """The column that the reader will take for the class. It guesses which labels are strings."""
    attributes = [
        a
        if a.is_numeric
        else labels_or_strings(Attribute(a.name, "nominal", a.labels), len(data), _unused_receipt())
        for a in data.attributes
    ]
    return guess_class(attributes, data.column)[0]


def _with_amounts(data: Dataset, place: int) -> tuple[Dataset, list[str]]:
    """The reader takes a few whole numbers in the class for labels, unless they are written as 5.00.

    Returns the data with such a column as labels, and their texts. For other columns there are no texts.
    """
    attribute, column = data.attributes[place], data.column(place)
    if attribute.is_nominal and all(re.fullmatch(r"0|-?[1-9]\d{0,8}", text) for text in attribute.labels):
        numbers = recode(column, np.array(attribute.labels, np.float64))
        return data, list(attribute.labels) if as_nominal_class(Attribute(""), numbers) else []
    if not (found := as_nominal_class(attribute, column)):
        return data, []
    return data.with_column(place, *found), [f"{label}.00" for label in found[0].labels]


def _labels(data: Dataset, place: int, may_quote: bool) -> list[str]:
    """The text to write for each label. Those that a trial reading takes for something else are marked."""
    attribute, column = data.attributes[place], data.column(place)
    texts = [TEXT_MARK * _needs_mark(label) + label for label in attribute.labels]
    used, codes = np.unique(np.nan_to_num(column, nan=len(texts)).astype(np.int32), return_inverse=True)
    cells = [*texts, ""]
    trial = Request(_unused_receipt(), Progress())
    found, _ = TextColumn(
        "", [cells[code] for code in used], codes.astype(np.int32), trial, Conventions()
    ).typed()
    are_plain = bool(texts) and all(map(PLAIN["."].fullmatch, texts))
    if are_plain and may_quote and found.is_numeric:
        return [quoted(text, always=True) for text in texts]
    kept = {label for label in found.labels}  # noqa: C416 (a loop lets the window's thread run)
    is_single = len(data.attributes) == 1
    if is_single and not all(map(is_value, texts)):
        # Among unquoted numbers, and with no other column, a word would be taken for a name or a unit.
        kept = {label for label in kept if not is_value(label)}
    marked = [
        text if label in kept or text != label or not has_text_mark(TEXT_MARK + text) else TEXT_MARK + text
        for label, text in zip(attribute.labels, texts, strict=True)
    ]
    return [quoted(text, always=text == "NA" or (is_single and " " in text)) for text in marked]


def _unused_receipt() -> Receipt:
    return Receipt(ImportOptions())
