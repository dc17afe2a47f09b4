"""Mapping new data into the schema that a model was trained on."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.errors import DataError
from explorer.core.numbers import plain
from explorer.data.dataset import Dataset
from explorer.data.schema import Attribute, Schema, loose, unambiguous


class Conformed(NamedTuple):
    data: Dataset
    unseen: dict[str, dict[str, int]]
    """For each attribute, the labels that its schema lacks and how often they occur. They become missing."""


def conform(data: Dataset, schema: Schema, needed: Collection[int] | None = None) -> Conformed:
    """Match columns by name and values by label, whatever their order, letter case or spacing.

    Of the schema's attributes, only the `needed` ones (by default its predictors) must be present.
    """
    if data.attributes == schema.attributes:
        return Conformed(
            data if data.schema.class_index == schema.class_index else data.with_schema(schema), {}
        )
    sources = _sources(data.schema, schema)
    absent = [j for j in (schema.predictors if needed is None else needed) if sources[j] is None]
    if absent:
        names = ", ".join(repr(schema.attributes[j].name) for j in absent[:8])
        more = f" or {len(absent) - 8} more" if len(absent) > 8 else ""
        raise DataError(f"The data has no column named {names}{more}, which the model needs")
    attributes, unseen = list(schema.attributes), {}
    values = np.full((len(attributes), len(data)), np.nan)
    for index, (wanted, source) in enumerate(zip(schema.attributes, sources, strict=True)):
        if source is None:
            continue
        found, column = data.attributes[source], data.column(source)
        if wanted.is_numeric:
            values[index] = _as_numbers(column, found, wanted)
            continue
        labels, codes = as_labels(column, found)
        if wanted.kind == "string":  # any text is a legal string, so the new data keeps its own
            attributes[index], values[index] = Attribute(wanted.name, "string", labels), codes
        else:
            values[index], strangers = _relabelled(codes, labels, wanted.labels)
            if strangers:
                unseen[wanted.name] = strangers
    return Conformed(data.with_values(Schema(tuple(attributes), schema.class_index), values), unseen)


def as_labels(column: Floats, attribute: Attribute) -> tuple[tuple[str, ...], Floats]:
    """Any column as labels and codes. Numbers and dates are listed in ascending order."""
    if not attribute.is_numeric:
        return attribute.labels, column
    known = ~np.isnan(column)
    codes = np.full(len(column), np.nan)
    distinct, codes[known] = np.unique(column[known], return_inverse=True)
    return tuple(attribute.text(value) for value in distinct), codes


def recode(codes: Floats, new_values: Floats) -> Floats:
    """`new_values[code]` for each code, missing staying missing."""
    return np.append(new_values, np.nan)[np.where(np.isnan(codes), -1, codes).astype(np.intp)]


def _sources(found: Schema, wanted: Schema) -> list[int | None]:
    """The column that serves each wanted attribute. One that another claims by exact name serves no other."""
    exact = {attribute.name for attribute in wanted.attributes}
    sources = [found.find(attribute.name) for attribute in wanted.attributes]
    return [
        None if j is None or (found.attributes[j].name != a.name and found.attributes[j].name in exact) else j
        for a, j in zip(wanted.attributes, sources, strict=True)
    ]


def _label_counts(codes: Floats, labels: tuple[str, ...]) -> list[int]:
    return np.bincount(codes[~np.isnan(codes)].astype(np.intp), minlength=len(labels)).tolist()


def _as_numbers(column: Floats, found: Attribute, wanted: Attribute) -> Floats:
    if found.kind == wanted.kind or np.isnan(column).all():
        return column
    if found.is_numeric or wanted.kind == "date":
        raise DataError(f"{wanted.name} is {found.kind} here, but was {wanted.kind} in the training data")
    numbers = np.full(len(found.labels), np.nan)
    for code in np.flatnonzero(_label_counts(column, found.labels)):
        try:
            numbers[code] = float(found.labels[code])
        except ValueError:
            label = found.labels[code]
            raise DataError(f"{wanted.name} holds {label!r}, but was numeric in the training data") from None
    return recode(column, numbers)


def _relabelled(
    codes: Floats, found: tuple[str, ...], wanted: tuple[str, ...]
) -> tuple[Floats, dict[str, int]]:
    if found == wanted:
        return codes, {}
    exact = {label: code for code, label in enumerate(wanted)}
    alike = unambiguous([loose(label) for label in wanted])
    equal = unambiguous([_as_number(label) for label in wanted])
    matches = [exact.get(label, alike.get(loose(label), equal.get(_as_number(label)))) for label in found]
    counts = _label_counts(codes, found)
    unseen = {label: n for label, match, n in zip(found, matches, counts, strict=True) if match is None and n}
    return recode(codes, np.array(matches, np.float64)), unseen


def _as_number(label: str) -> str:
    """One spelling for 7, 7.0 and 007, since a spreadsheet turns each into the others."""
    try:
        return plain(float(label)) if len(label) < 16 else label
    except ValueError:
        return label
