"""Bringing the rows of another file into the form of the training data."""

import dataclasses
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.errors import DataError, OptionError
from explorer.core.progress import Progress
from explorer.core.registry import Registry
from explorer.data.conform import as_labels, find_columns, require_columns
from explorer.data.dataset import Dataset
from explorer.data.schema import Attribute, Schema
from explorer.evaluation.new_data.label_matching import (
    UnseenLabel,
    compare_labels,
    listed_with_rows,
    unseen_notes,
)
from explorer.evaluation.protocols import SuppliedTest
from explorer.filters.formula_columns import made_by_formulas
from explorer.filters.new_data import columns_read_as_labels, prepare_new_data
from explorer.filters.recipe import Edited
from explorer.formats.options import ImportOptions
from explorer.formats.reading import read
from explorer.formats.relabel import pair_text

_IMPORT_OPTIONS: Registry[ImportOptions] = Registry("reader", {"ImportOptions": ImportOptions.__module__})


class SuppliedRows(NamedTuple):
    data: Dataset
    target: Attribute
    """The class, with any labels that only these rows have after its own."""
    actual: Floats
    notes: list[str]


@contextmanager
def naming_file(path: Path | str) -> Iterator[None]:
    """Put this file's name in any error about the data, since there is a training file too."""
    try:
        yield
    except DataError as error:
        error.path = path
        raise


def options_of_test_file(protocol: SuppliedTest) -> ImportOptions:
    return _IMPORT_OPTIONS.parse(f"ImportOptions {protocol.import_options}")


def read_test_data(protocol: SuppliedTest, schema: Schema, progress: Progress) -> Dataset:
    if not protocol.file:
        raise OptionError("No test file is chosen: choose one, or another kind of test")
    return read(protocol.file, options_of_test_file(protocol), progress, like=schema).data


def prepare_test_data(test_data: Dataset, source: Schema, edited: Edited) -> SuppliedRows:
    """The rows in the schema of the edited data. A class that training lacks is kept, to count as wrong.

    An absent column is taken as missing, so call `require_test_columns` once the model is known.
    """
    schema, edits = edited.data.schema, edited.transform
    absent = _absent_columns(test_data, source)
    # Strings are read too, because a learned step may count their words.
    inputs = [j for j in range(len(schema.attributes)) if j != schema.class_index]
    usable = [j for j in inputs if not (absent and edits.needs([j]) & absent)]
    data, unseen = prepare_new_data(test_data, source, edits, usable)
    target, actual = schema.class_attribute, data.target
    notes = compare_labels(test_data, source, edits.needs([*usable, schema.chosen_class])).notes
    names = [source.attributes[j].name for j in edits.needs([schema.chosen_class])]
    is_derived = schema.chosen_class in made_by_formulas(edits)
    column = test_data.schema.find(names[0]) if names and not is_derived else None
    if column is not None and target.is_nominal:
        unseen.pop(names[0], None)
        labels, codes = as_labels(test_data.column(column), test_data.attributes[column])
        target, actual, new_classes = _with_unseen_classes(target, actual, labels, codes)
        if new_classes and not (actual < schema.class_count).any():
            example = pair_text(names[0], next(iter(new_classes)), "LABEL")
            raise DataError(
                f"No test row has a class seen in training. {target.name} holds "
                f'{listed_with_rows(new_classes)}. Pair up the labels (--relabel "{example}")'
            )
        if new_classes:
            notes.append(
                f"Test rows of a class not seen in training count as wrong: {listed_with_rows(new_classes)}."
            )
    if np.isnan(actual).all():
        raise DataError(
            f"No test row has a value for the class {target.name}, so there is nothing to score: "
            "use the model to predict these rows instead"
        )
    return SuppliedRows(data, target, actual, notes + unseen_notes(unseen))


def require_test_columns(test_data: Dataset, source: Schema, edited: Edited, used: Iterable[int]) -> None:
    """`used` are the attributes of the edited data that the model reads."""
    lacking = _absent_columns(test_data, source) & edited.transform.needs(used)
    require_columns([source.attributes[j].name for j in sorted(lacking)])


def unseen_test_labels(test_data: Dataset, source: Schema, edited: Edited) -> list[UnseenLabel]:
    columns = columns_read_as_labels(edited.transform, source, range(len(edited.data.attributes)))
    return compare_labels(test_data, source, columns).unseen


def _absent_columns(test_data: Dataset, source: Schema) -> set[int]:
    return {j for j, found in enumerate(find_columns(test_data.schema, source)) if found is None}


def _with_unseen_classes(
    target: Attribute, actual: Floats, written: tuple[str, ...], written_codes: Floats
) -> tuple[Attribute, Floats, dict[str, int]]:
    """Restore each class that the file has but that came out missing. Also counts the new labels."""
    lost = np.isnan(actual) & ~np.isnan(written_codes)
    present, ranks, counts = np.unique(written_codes[lost], return_inverse=True, return_counts=True)
    found = [written[int(code)] for code in present]
    # A label may be known after all, if the recipe gave that name to merged labels.
    code_of = {label: code for code, label in enumerate(target.labels)}
    new_labels = {label: n for label, n in zip(found, counts.tolist(), strict=True) if label not in code_of}
    code_of |= {label: code for code, label in enumerate(new_labels, len(target.labels))}
    restored = actual.copy()
    restored[lost] = np.array([code_of[label] for label in found])[ranks]
    return dataclasses.replace(target, labels=(*target.labels, *new_labels)), restored, new_labels
