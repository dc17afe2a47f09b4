"""Bringing a test file or new data through a recipe's edits."""

import dataclasses
from collections.abc import Iterable

import numpy as np

from explorer.core.progress import Progress
from explorer.data.conform import Conformed, conform, refuse_shifted
from explorer.data.dataset import Dataset
from explorer.data.schema import Attribute, Schema
from explorer.filters.base import Transform


def prepare_new_data(data: Dataset, source: Schema, edits: Transform, used: Iterable[int]) -> Conformed:
    """The data in the schema that `edits` gives, of which `used` are the attributes that matter.

    Only the columns that those are made from must be there. The class is read if it is there. Whatever else
    the data holds is never looked at, so a column that was removed cannot be in the way.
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
    class_place = next((read.index(j) for j in class_sources), None)
    needed_places = [place for place, j in enumerate(read) if j in needed]
    found, unseen = conform(data, Schema(wanted, class_place), needed_places)
    attributes, values = list(source.attributes), np.full((len(source.attributes), len(data)), np.nan)
    for place, j in enumerate(read):
        attributes[j], values[j] = found.attributes[place], found.column(place)
    whole = data.with_values(Schema(tuple(attributes), source.class_index), values)
    return Conformed(edits.apply(whole, Progress()), unseen)


def _as_found(attribute: Attribute, data: Dataset) -> Attribute:
    """An attribute that is to be retyped is taken as it comes: its old labels would only lose values."""
    index = data.schema.find(attribute.name)
    if index is None:
        return attribute
    return dataclasses.replace(data.attributes[index], name=attribute.name, weight=attribute.weight)
