"""Applying a recipe's edits to a test file or to new data."""

import dataclasses
from collections.abc import Iterable

import numpy as np

from explorer.core.progress import Progress
from explorer.data.conform import Conformed, conform, refuse_shifted
from explorer.data.dataset import Dataset
from explorer.data.schema import Attribute, Schema
from explorer.filters.base import Transform


def prepare_new_data(data: Dataset, source: Schema, edits: Transform, used: Iterable[int]) -> Conformed:
    """Apply `edits`, which were fitted to the schema `source`. The model reads the attributes `used`.

    The data must have only the columns from which those are made. The class is read if it is there.
    Other columns are never read, so they cannot cause an error.
    """
    if data.attributes == source.attributes:
        return Conformed(edits.apply(data.with_schema(source), Progress()), {})
    refuse_shifted(data.schema, source)
    edited = edits.output(source)
    needed = edits.needs(used)
    class_sources = edits.needs([] if edited.class_index is None else [edited.class_index])
    read = sorted(needed | class_sources)
    coded = edits.needs_codes(range(len(edited.attributes)))
    wanted = tuple(
        source.attributes[j] if j in coded else _as_found(source.attributes[j], data) for j in read
    )
    class_place = read.index(min(class_sources)) if len(class_sources) == 1 else None
    needed_places = [place for place, j in enumerate(read) if j in needed]
    found, unseen = conform(data, Schema(wanted, class_place), needed_places)
    attributes, values = list(source.attributes), np.full((len(source.attributes), len(data)), np.nan)
    for place, j in enumerate(read):
        attributes[j], values[j] = found.attributes[place], found.column(place)
    whole = data.with_values(Schema(tuple(attributes), source.class_index), values)
    return Conformed(edits.apply(whole, Progress()), unseen)


def _as_found(attribute: Attribute, data: Dataset) -> Attribute:
    """The attribute as the new data has it. Before a Retype, the training labels would lose new values."""
    index = data.schema.find(attribute.name)
    if index is None:
        return attribute
    return dataclasses.replace(data.attributes[index], name=attribute.name, weight=attribute.weight)
