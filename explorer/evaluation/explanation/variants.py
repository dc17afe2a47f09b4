"""Asking a model "what if": its predictions for copies of some rows in which a few values are changed."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.progress import Progress
from explorer.core.system.threads import blocks
from explorer.data.conform import find_columns
from explorer.data.dataset import Dataset
from explorer.learners.base import Model

Change = Mapping[int, float | Floats]
"""For each changed attribute, its new value, or one for each row."""

_CELLS_AT_ONCE = 1 << 21


def predict_variants(model: Model, rows: Dataset, changes: Sequence[Change], progress: Progress) -> Floats:
    """Indexed [change, row, class]. The rows are as in the user's file, so they go through any recipe."""
    found = np.empty((len(changes), len(rows), model.schema.class_count))
    pieces = blocks(len(changes), max(_CELLS_AT_ONCE // (len(rows) * len(rows.attributes)), 1))
    for piece, part in zip(pieces, progress.split(len(pieces)), strict=True):
        some = changes[piece]
        own = {j: rows.column(j) for change in some for j in change}
        columns = {
            j: np.concatenate([np.broadcast_to(change.get(j, values), len(rows)) for change in some])
            for j, values in own.items()
        }
        copies = rows.take(np.tile(np.arange(len(rows)), len(some))).with_columns(rows.schema, columns)
        found[piece] = model.distribution(model.conform(copies).data, part).reshape(found[piece].shape)
        part.report(1)
    return found


def read_columns(model: Model, data: Dataset) -> list[int]:
    """The attributes of `data` on which the model's predictions can depend."""
    places = find_columns(data.schema, model.source_schema)
    return [place for j in sorted(model.needed_columns()) if (place := places[j]) is not None]


def usual_values(data: Dataset, attribute: int, count: int) -> Floats:
    """Ascending values that rows really have: the commonest labels, or evenly spaced quantiles."""
    column = data.column(attribute)
    known = column[np.isfinite(column)]
    values, counts = np.unique(known, return_counts=True)
    if len(values) <= count:
        return values
    if data.attributes[attribute].is_numeric:
        return np.unique(np.quantile(known, np.linspace(0, 1, count), method="nearest"))
    return np.sort(values[np.argsort(-counts, kind="stable")[:count]])


def sampled(data: Dataset, most: int) -> Dataset:
    """At most so many rows, in their order. The sample is always the same."""
    return (
        data
        if len(data) <= most
        else data.take(np.sort(np.random.default_rng(0).choice(len(data), most, replace=False)))
    )
