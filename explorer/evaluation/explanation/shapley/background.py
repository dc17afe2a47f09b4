"""The background rows, with which a sampled method compares the rows that it explains."""

from dataclasses import replace

import numpy as np

from explorer.core.errors import UnsuitableData
from explorer.data.conform import as_labels, conform
from explorer.data.dataset import Dataset
from explorer.data.schema import Schema
from explorer.data.sparse import sparse_rows, stacked


def drawn_rows(data: Dataset, count: int, seed: int) -> Dataset:
    """One random row from each of `count` runs of equal weight, so that all parts of a sorted file count."""
    ends = np.cumsum(data.weights)
    if not data.weights.any():
        raise UnsuitableData("The background has no row with a weight above 0")
    points = (np.arange(count) + np.random.default_rng(seed).random(count)) / count
    return data.take(np.searchsorted(ends / ends[-1], points, side="right"))


def blank_rows(data: Dataset, count: int) -> Dataset:
    """Rows of which nothing is known. In a sparse table, these are rows of zeros, such as empty texts."""
    is_zero = data.schema.measurable & data.store.is_sparse
    return Dataset.build(data.schema, np.where(is_zero, 0, np.nan)[:, None]).take(np.zeros(count, np.int32))


def joined(first: Dataset, second: Dataset) -> Dataset:
    """The rows of both, with the attributes of the first and the labels of both."""
    attributes, everything = list(first.attributes), range(len(first.attributes))
    for j, attribute in enumerate(attributes):
        if not attribute.is_numeric and (place := second.schema.find(attribute.name)) is not None:
            labels, known = (
                as_labels(second.column(place), second.attributes[place])[0],
                set(attribute.labels),
            )
            added = tuple(label for label in labels if label not in known)
            attributes[j] = replace(attribute, labels=attribute.labels + added)
    # `conform` matches the labels of a nominal attribute, but leaves texts as they are.
    as_nominal = tuple(replace(a, kind="nominal") if a.kind == "string" else a for a in attributes)
    schema, second = (
        Schema(tuple(attributes), None),
        conform(second, Schema(as_nominal, None), everything).data,
    )
    if first.store.is_sparse:
        rows = stacked([sparse_rows(part, everything) for part in (first, second)], len(attributes))
        return Dataset.build(schema, rows.T)
    return Dataset.build(schema, np.hstack([first.values, second.values]))
