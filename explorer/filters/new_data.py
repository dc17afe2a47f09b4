"""Bringing a test file or new data through a recipe's edits."""

from collections.abc import Iterable

import numpy as np

from explorer.core.progress import Progress
from explorer.data.conform import Conformed, conform
from explorer.data.dataset import Dataset
from explorer.data.schema import Schema
from explorer.filters.base import Transform


def prepare_new_data(data: Dataset, source: Schema, edits: Transform, used: Iterable[int]) -> Conformed:
    """The data in the schema that `edits` gives, of which `used` are the attributes that matter.

    Only the columns that those are made from must be there. The class is read if it is there. Whatever else
    the data holds is never looked at, so a column that was removed cannot be in the way.
    """
    if data.attributes == source.attributes:
        return Conformed(edits.apply(data.with_schema(source), Progress()), {})
    needed = edits.needs(used)
    target = edits.output(source).class_index
    read = sorted(needed | edits.needs([] if target is None else [target]))
    wanted = Schema(tuple(source.attributes[j] for j in read), None)
    found, unseen = conform(data, wanted, [place for place, j in enumerate(read) if j in needed])
    attributes, values = list(source.attributes), np.full((len(source.attributes), len(data)), np.nan)
    for place, j in enumerate(read):
        attributes[j], values[j] = found.attributes[place], found.column(place)
    whole = data.with_values(Schema(tuple(attributes), source.class_index), values)
    return Conformed(edits.apply(whole, Progress()), unseen)
