"""What is done to a table of any format once it is read: the user's choices of types and labels."""

import dataclasses

import numpy as np

from explorer.core.arrays import Floats
from explorer.data.conform import as_labels, recode
from explorer.data.dataset import Dataset
from explorer.data.schema import Attribute, Schema
from explorer.data.whole_classes import as_nominal_class
from explorer.formats import limits
from explorer.formats.inference.class_choice import choose_class, note_nominal_class
from explorer.formats.inference.column_types import Column, TextColumn
from explorer.formats.inference.conventions import Conventions
from explorer.formats.inference.missing_codes import missing_numbers
from explorer.formats.inference.positions import trained_names
from explorer.formats.inference.training_format import with_spelling
from explorer.formats.inference.warnings import similar_labels, warn_about_columns
from explorer.formats.relabel import relabel
from explorer.formats.sparse_table import SparseValues, keep_sparse_columns
from explorer.formats.table import Request, Table, chosen_kind, keep_columns


def retype(table: Table, request: Request) -> None:
    """Change the types that a file declares where the user, or the training data, says otherwise."""
    names = [attribute.name for attribute in table.attributes]
    if request.like:
        first_rows = zip(table.attributes, table.values[:, :20], strict=True)
        sample = [[*map(attribute.text, column)] for attribute, column in first_rows]
        names = trained_names(names, True, sample, len(names), request)
        table.attributes = [
            dataclasses.replace(a, name=n) for a, n in zip(table.attributes, names, strict=True)
        ]
    choices = request.choices(names)
    missing = set(request.receipt.options.missing)
    for place, attribute in enumerate(table.attributes if choices or missing or request.like else ()):
        kind, trained = chosen_kind(choices.get(place)), request.trained(attribute.name)
        if not kind and not missing.isdisjoint(attribute.labels):
            kind = attribute.kind
        elif (kind or (trained.kind if trained and trained.is_numeric else None)) in (None, attribute.kind):
            continue
        labels, codes = as_labels(table.values[place], attribute)
        if np.isnan(codes).any():
            labels = labels if "" in labels else (*labels, "")
            codes = np.nan_to_num(codes, nan=labels.index(""))
        column = TextColumn(attribute.name, labels, codes.astype(np.int32), request, Conventions())
        retyped, table.values[place] = column.typed(kind, trained)
        table.attributes[place] = dataclasses.replace(retyped, weight=attribute.weight)
    kept = [place for place in range(len(table.attributes)) if choices.get(place) != "leave_out"]
    (keep_sparse_columns if isinstance(table.values, SparseValues) else keep_columns)(table, kept)


def build_dataset(table: Table, request: Request, name: str) -> Dataset:
    """The last step of every reading: apply the options, choose the class, and add warnings."""
    receipt, options = request.receipt, request.receipt.options
    relabel(table, options.relabel)
    left_out = set(options.leave_out)
    names = [attribute.name for attribute in table.attributes]
    merged = request.positions(names, [name for name in options.merge_labels if name not in left_out])
    for place in merged:
        table.attributes[place], table.values[place] = _merge_labels(
            table.attributes[place], table.values[place]
        )
    _read_codes_as_missing(table, request)
    class_index = _settle_class(table, request)
    schema = Schema(tuple(table.attributes), class_index)
    values: Floats | SparseValues = table.values
    if request.like is None:
        column = values.abridged if isinstance(values, SparseValues) else values.__getitem__
        warn_about_columns(schema, column, receipt, request.progress)
    if not table.values.shape[1]:
        receipt.add("There are columns, but no rows", warning=True)
    guessed = tuple(place for place, name in enumerate(names) if name in table.guessed_numbers)
    schema = with_spelling(schema, options, receipt.guesses, table.skipped, guessed)
    finished = values.matrix() if isinstance(values, SparseValues) else values
    return Dataset.build(schema, finished, table.weights, name=name)


def _read_codes_as_missing(table: Table, request: Request) -> None:
    codes = missing_numbers(request.receipt.options.missing)
    values: Floats | SparseValues = table.values
    if isinstance(values, SparseValues) and any(0 in numbers for numbers in codes.values()):
        limits.check_shape(values.shape[1], len(table.attributes))  # every cell then has to be stored
        table.values = values = values.matrix().toarray()
    for place, attribute in enumerate(table.attributes if codes else ()):
        request.progress.check()
        if attribute.kind == "numeric":
            column = values.stored(place) if isinstance(values, SparseValues) else values[place]
            column[np.isin(column, [*codes.get("", ()), *codes.get(attribute.name, ())])] = np.nan


def _settle_class(table: Table, request: Request) -> int | None:
    """The place of the class, which becomes nominal if it is a few whole numbers."""
    attributes, receipt = table.attributes, request.receipt
    if not attributes:
        return None
    names, place = [attribute.name for attribute in attributes], len(attributes) - 1
    if table.class_name in names:
        place = names.index(table.class_name)
    elif table.class_is_open and request.like is None and receipt.options.uneven_rows != "lists":
        place = choose_class(attributes, table.values.__getitem__, receipt)
    if names[place] in table.guessed_numbers and (
        found := as_nominal_class(attributes[place], table.values[place])
    ):
        attributes[place], table.values[place] = found
        note_nominal_class(attributes[place], receipt)
    return place


def _merge_labels(attribute: Attribute, column: Floats) -> Column:
    """Each group of similar labels becomes its most common member."""
    if attribute.is_numeric:
        return attribute, column
    counts = np.bincount(column[~np.isnan(column)].astype(np.intp), minlength=len(attribute.labels))
    new_codes, labels = np.empty(len(attribute.labels)), []
    for code, group in enumerate(similar_labels(attribute)):
        new_codes[group] = code
        labels.append(attribute.labels[max(group, key=counts.__getitem__)])
    return dataclasses.replace(attribute, labels=tuple(labels)), recode(column, new_codes)
