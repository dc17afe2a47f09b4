"""Mapping new data into the schema that a model was trained on."""

import dataclasses
from collections.abc import Callable, Collection
from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.errors import DataError
from explorer.core.text.number_format import plain
from explorer.data.dataset import Dataset
from explorer.data.schema import Attribute, Schema, loose, unambiguous
from explorer.data.sparse import Sparse, from_entries, is_read_sparsely, sparse_columns, stacked

_MOST_MISSING_COLUMNS = 50
_TRUTH_VALUES = {"false": "0", "true": "1"}


class Conformed(NamedTuple):
    data: Dataset
    unseen: dict[str, dict[str, int]]
    """For each attribute, the labels that its schema lacks and how often they occur. They become missing."""


def conform(data: Dataset, schema: Schema, needed: Collection[int] | None = None) -> Conformed:
    """Match columns by name and values by label, whatever their order, letter case or spacing.

    Of the schema's attributes, only the `needed` ones (by default its predictors) must be present. The class
    is read if it is there. No other column is looked at, so none can be in the way.
    """
    if data.attributes == schema.attributes:
        return Conformed(
            data if data.schema.class_index == schema.class_index else data.with_schema(schema), {}
        )
    refuse_shifted(data.schema, schema)
    needed = sorted(schema.predictors if needed is None else needed)
    sources = find_columns(data.schema, schema)
    require_columns([schema.attributes[j].name for j in needed if sources[j] is None])
    attributes, unseen = list(schema.attributes), {}
    read = {
        j: source
        for j in (*needed, schema.class_index)
        if j is not None and (source := sources[j]) is not None
    }

    def converted(index: int) -> Floats:
        wanted, found, column = (
            schema.attributes[index],
            data.attributes[read[index]],
            data.column(read[index]),
        )
        if wanted.is_numeric:
            return _as_numbers(column, found, wanted)
        labels, codes = as_labels(column, found)
        if wanted.kind == "string":  # any text is a legal string, so the new data keeps its own
            attributes[index] = dataclasses.replace(wanted, labels=labels)
            return codes
        codes, unmatched = _relabelled(codes, labels, wanted.labels)
        if unmatched:
            unseen[wanted.name] = unmatched
        return codes

    if is_read_sparsely(data, len(attributes)):
        values = _sparse_values(data, schema, read, converted)
    else:
        values = np.full((len(attributes), len(data)), np.nan)
        for index in read:
            values[index] = converted(index)
    return Conformed(data.with_values(Schema(tuple(attributes), schema.class_index), values), unseen)


def _sparse_values(
    data: Dataset, schema: Schema, read: dict[int, int], converted: Callable[[int], Floats]
) -> Sparse:
    """The columns that are `read` from the data. Those that are coded as in training are just copied."""
    codings = [
        [(a.kind, a.labels) for a in attributes] for attributes in (schema.attributes, data.attributes)
    ]
    copied = [j for j, source in read.items() if codings[0][j] == codings[1][source]]
    recoded = [j for j, source in read.items() if codings[0][j] != codings[1][source]]
    missing = [j for j in range(len(schema.attributes)) if j not in read]
    zeros = []
    if len(missing) > _MOST_MISSING_COLUMNS:  # no model reads them, and only zeros take no room
        zeros = [j for j in missing if j != schema.class_index and schema.measurable[j]]
        missing = sorted(set(missing).difference(zeros))
    parts = [
        sparse_columns(data, [read[j] for j in copied]),
        *(stacked([converted(j)[None]], len(data)) for j in recoded),
        np.full((len(missing), len(data)), np.nan),
        from_entries([], [], [], (len(zeros), len(data))),
    ]
    return stacked(parts, len(data), [np.array([*copied, *recoded, *missing, *zeros])])


def refuse_shifted(found: Schema, trained: Schema) -> None:
    """In a file without names, the columns after an absent class have other numbers than in training."""
    numbered = [numbered_name(place) for place in range(len(trained.attributes))]
    names = [[attribute.name for attribute in schema.attributes] for schema in (found, trained)]
    if names == [numbered[:-1], numbered] and trained.class_index not in (None, len(numbered) - 1):
        raise DataError(
            "The data has no column names, and one column fewer than in training, so its columns may be "
            "shifted. Give the file to score_file, or add a column of ? for the class"
        )


def numbered_name(place: int) -> str:
    """The name of a column in a file without headings."""
    return f"column{place + 1}"


def require_columns(absent: list[str]) -> None:
    """Refuse new data that lacks these columns, if there are any."""
    if absent:
        names = ", ".join(map(repr, absent[:8]))
        more = f" or {len(absent) - 8} more" if len(absent) > 8 else ""
        raise DataError(f"The data has no column named {names}{more}, which the model needs")


def match_labels(found: tuple[str, ...], wanted: tuple[str, ...]) -> list[int | None]:
    """The place of each found label among the wanted ones. The closest spelling that matches wins."""
    matches: list[int | None] = [None] * len(found)
    for spelling in (str, loose, _as_number, _without_full_stop):
        places = unambiguous([spelling(label) for label in wanted])
        for code, label in enumerate(found):
            if matches[code] is None:
                matches[code] = places.get(spelling(label))
        if None not in matches:
            break
    return matches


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


def find_columns(found: Schema, wanted: Schema) -> list[int | None]:
    """The column that serves each wanted attribute. One that another claims by exact name serves no other."""
    exact = {attribute.name for attribute in wanted.attributes}
    sources = [found.find(attribute.name) for attribute in wanted.attributes]
    return [
        None if j is None or (found.attributes[j].name != a.name and found.attributes[j].name in exact) else j
        for a, j in zip(wanted.attributes, sources, strict=True)
    ]


def label_counts(codes: Floats, labels: tuple[str, ...]) -> list[int]:
    return np.bincount(codes[~np.isnan(codes)].astype(np.intp), minlength=len(labels)).tolist()


def _as_numbers(column: Floats, found: Attribute, wanted: Attribute) -> Floats:
    if found.kind == wanted.kind or np.isnan(column).all():
        return column
    if found.is_numeric or wanted.kind == "date":
        raise DataError(f"{wanted.name} is {found.kind} here, but was {wanted.kind} in the training data")
    numbers = np.full(len(found.labels), np.nan)
    for code in np.flatnonzero(label_counts(column, found.labels)):
        try:
            numbers[code] = float(_as_number(found.labels[code]))
        except ValueError:
            label = found.labels[code]
            raise DataError(f"{wanted.name} holds {label!r}, but was numeric in the training data") from None
    return recode(column, numbers)


def _relabelled(
    codes: Floats, found: tuple[str, ...], wanted: tuple[str, ...]
) -> tuple[Floats, dict[str, int]]:
    matches = match_labels(found, wanted)
    counts = label_counts(codes, found)
    unseen = {label: n for label, match, n in zip(found, matches, counts, strict=True) if match is None and n}
    return recode(codes, np.array(matches, np.float64)), unseen


def _as_number(label: str) -> str:
    """One spelling for 1, 1.0, 001 and TRUE, since programs turn each into the others."""
    try:
        return plain(float(label)) if len(label) < 16 else label
    except ValueError:
        return _TRUTH_VALUES.get(loose(label), label)


def _without_full_stop(label: str) -> str:
    """Files in the format of C4.5 may end each row with a full stop."""
    return loose(label).removesuffix(".")
