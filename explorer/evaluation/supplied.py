"""Bringing the rows of another file into the form of the training data."""

import dataclasses
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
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


@contextmanager
def naming_file(path: Path | str) -> Iterator[None]:
    """With two files in play, a complaint about the data must say which."""
    try:
        yield
    except DataError as error:
        raise DataError(error.cause, path=path) from error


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
        unseen.pop(names[0], None)
        labels, codes = as_labels(test_data.column(column), test_data.attributes[column])
        target, actual, strangers = _with_lost_labels(target, actual, labels, codes)
        if strangers:
            notes.append(f"Test rows of a class not seen in training count as wrong: {_listed(strangers)}.")
    if np.isnan(actual).all():
        raise DataError(
            f"No test row has a value for the class {target.name}, so there is nothing to score: "
            "use the model to predict these rows instead"
        )
    return SuppliedRows(data, target, actual, notes + unseen_notes(unseen))


def _with_lost_labels(
    target: Attribute, actual: Floats, written: tuple[str, ...], written_codes: Floats
) -> tuple[Attribute, Floats, dict[str, int]]:
    """Restore each class that the file has but that came out missing. Also counts the new labels."""
    lost = np.isnan(actual) & ~np.isnan(written_codes)
    present, ranks, counts = np.unique(written_codes[lost], return_inverse=True, return_counts=True)
    found = [written[int(code)] for code in present]
    # One may be the class's after all, as the name that the recipe gave to merged labels.
    code_of = {label: code for code, label in enumerate(target.labels)}
    strangers = {label: n for label, n in zip(found, counts.tolist(), strict=True) if label not in code_of}
    code_of |= {label: code for code, label in enumerate(strangers, len(target.labels))}
    restored = actual.copy()
    restored[lost] = np.array([code_of[label] for label in found])[ranks]
    return dataclasses.replace(target, labels=(*target.labels, *strangers)), restored, strangers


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
