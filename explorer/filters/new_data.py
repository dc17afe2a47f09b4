"""Applying a recipe's edits to a test file or to new data."""

import dataclasses
from collections.abc import Iterable

import numpy as np

from explorer.core.progress import Progress
from explorer.data.conform import Conformed, conform, refuse_shifted
from explorer.data.dataset import Dataset
from explorer.data.schema import Attribute, Schema
from explorer.filters.base import Transform
from explorer.filters.formula_columns import made_by_formulas, unseen_results


def prepare_new_data(data: Dataset, source: Schema, edits: Transform, used: Iterable[int]) -> Conformed:
    """Apply `edits`, which were fitted to the schema `source`. The model reads the attributes `used`.

    The data must have only the columns from which those are made. The class is read if it is there.
    Other columns are never read, so they cannot cause an error.
    """
    if data.attributes == source.attributes:
        return Conformed(edits.apply(data.with_schema(source), Progress()), {})
    refuse_shifted(data.schema, source)
    edited, used = edits.output(source), list(used)
    coded = edits.needs_codes(range(len(edited.attributes)))
    rows, unseen = _as_source(data, source, edits, used, coded)
    prepared = edits.apply(rows, Progress())
    if not (derived := sorted(made_by_formulas(edits))):
        return Conformed(prepared, unseen)
    if not unseen:
        return Conformed(prepared, unseen_results(edits, rows, used))
    # An unseen name is missing as a label, but a formula can still take a title from its text.
    rows = _as_source(data, source, edits, used, edits.needs_codes(derived)).data
    from_texts = edits.apply(rows, Progress())
    attributes, columns = list(prepared.attributes), {}
    for j in derived:
        attributes[j], columns[j] = from_texts.attributes[j], from_texts.column(j)
    as_labels = {source.attributes[j].name for j in columns_read_as_labels(edits, source, used)}
    return Conformed(
        prepared.with_columns(Schema(tuple(attributes), edited.class_index), columns),
        {name: labels for name, labels in unseen.items() if name in as_labels}
        | unseen_results(edits, rows, used),
    )


def columns_read_as_labels(edits: Transform, source: Schema, used: Iterable[int]) -> set[int]:
    """The columns behind `used` and the class in which an unseen label is lost. A formula loses none."""
    class_index = edits.output(source).class_index
    outputs = {*used, *([] if class_index is None else [class_index])}
    derived = outputs & made_by_formulas(edits)
    return edits.needs(outputs - derived) | (edits.needs(derived) & edits.needs_codes(derived))


def _as_source(
    data: Dataset, source: Schema, edits: Transform, used: list[int], coded: set[int]
) -> Conformed:
    """The data as the edits take it. The columns `coded` get the labels of training; others keep theirs."""
    class_index = edits.output(source).class_index
    needed = edits.needs(used)
    class_sources = edits.needs([] if class_index is None else [class_index])
    read = sorted(needed | class_sources)
    wanted = tuple(
        source.attributes[j] if j in coded else _as_found(source.attributes[j], data) for j in read
    )
    class_place = read.index(min(class_sources)) if len(class_sources) == 1 else None
    if class_place is None:  # a formula makes the class from several columns, each of which may be absent
        needed |= {j for j in class_sources if data.schema.find(source.attributes[j].name) is not None}
    needed_places = [place for place, j in enumerate(read) if j in needed]
    found, unseen = conform(data, Schema(wanted, class_place), needed_places)
    attributes, values = list(source.attributes), np.full((len(source.attributes), len(data)), np.nan)
    for place, j in enumerate(read):
        attributes[j], values[j] = found.attributes[place], found.column(place)
    whole = data.with_values(Schema(tuple(attributes), source.class_index), values)
    return Conformed(whole, unseen)


def _as_found(attribute: Attribute, data: Dataset) -> Attribute:
    """The attribute as the new data has it. Before a Retype, the training labels would lose new values."""
    index = data.schema.find(attribute.name)
    if index is None:
        return attribute
    return dataclasses.replace(data.attributes[index], name=attribute.name, weight=attribute.weight)
