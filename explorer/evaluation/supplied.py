"""Bringing the rows of another file into the form of the training data."""

import dataclasses
from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.errors import DataError, OptionError
from explorer.core.numbers import counted
from explorer.core.progress import Progress
from explorer.core.registry import Registry
from explorer.data.conform import as_labels
from explorer.data.dataset import Dataset
from explorer.data.schema import Attribute, Schema
from explorer.evaluation.protocols import SuppliedTest
from explorer.filters.new_data import prepare_new_data
from explorer.filters.recipe import Edited
from explorer.formats.options import ImportOptions
from explorer.formats.reading import read

_NAMED = 5
_IMPORT_OPTIONS: Registry[ImportOptions] = Registry("reader", {"ImportOptions": ImportOptions.__module__})


class SuppliedRows(NamedTuple):
    data: Dataset
    target: Attribute
    """The class, with any labels that only these rows have after its own."""
    actual: Floats
    notes: list[str]


def read_test_data(protocol: SuppliedTest, schema: Schema, progress: Progress) -> Dataset:
    if not protocol.file:
        raise OptionError("No test file is chosen: choose one, or another kind of test")
    options = _IMPORT_OPTIONS.parse(f"ImportOptions {protocol.import_options}")
    return read(protocol.file, options, progress, like=schema).data


def prepare_test_data(test_data: Dataset, source: Schema, edited: Edited) -> SuppliedRows:
    """The rows in the schema of the edited data. A class that training lacks is kept, to count as wrong."""
    schema = edited.data.schema
    data, unseen = prepare_new_data(test_data, source, edited.transform, schema.predictors)
    target, actual, notes = schema.class_attribute, data.target, []
    names = [source.attributes[j].name for j in edited.transform.needs([schema.chosen_class])]
    column = test_data.schema.find(names[0]) if names else None
    if column is not None and target.is_nominal:
        written = test_data.column(column)
        strangers = np.isnan(actual) & ~np.isnan(written)
        if strangers.any():
            labels, codes = as_labels(written[strangers], test_data.attributes[column])
            present, codes, counts = np.unique(codes, return_inverse=True, return_counts=True)
            new_labels = tuple(labels[int(code)] for code in present)
            actual = actual.copy()
            actual[strangers] = len(target.labels) + codes
            target = dataclasses.replace(target, labels=target.labels + new_labels)
            listed = _listed(dict(zip(new_labels, counts.tolist(), strict=True)))
            notes.append(f"Test rows of a class not seen in training count as wrong: {listed}.")
            unseen.pop(names[0], None)
    if np.isnan(actual).all():
        raise DataError(
            f"No test row has a value for the class {target.name}, so there is nothing to score: "
            "use the model to predict these rows instead"
        )
    return SuppliedRows(data, target, actual, notes + unseen_notes(unseen))


def unseen_notes(unseen: dict[str, dict[str, int]]) -> list[str]:
    """A line for each attribute with labels that the training data lacks."""
    return [
        f"{name} has {counted(len(labels), 'label')} not seen in training, taken as missing: "
        f"{_listed(labels)}."
        for name, labels in unseen.items()
    ]


def _listed(counts: dict[str, int]) -> str:
    commonest = sorted(counts, key=counts.__getitem__, reverse=True)
    named = [f"{label!r} ({counted(counts[label], 'row')})" for label in commonest[:_NAMED]]
    rest = sum(counts[label] for label in commonest[_NAMED:])
    return ", ".join(named) + (f" and others ({counted(rest, 'row')})" if rest else "")
