"""What is done to a table of any format once it is read: the user's choices, and a look for traps."""

import dataclasses
import re
import unicodedata
from collections import defaultdict

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.system.threads import blocks, parallel_map
from explorer.data.conform import as_labels, recode
from explorer.data.dataset import Dataset
from explorer.data.parsing.numerals import parse_numbers
from explorer.data.schema import Attribute, Schema, loose
from explorer.formats.inference.column_types import Column, TextColumn
from explorer.formats.inference.conventions import Conventions
from explorer.formats.inference.positions import trained_names
from explorer.formats.inference.training_format import with_spelling
from explorer.formats.receipt import Fix, Receipt, cited
from explorer.formats.relabel import relabel
from explorer.formats.table import Request, Table, chosen_kind, keep_columns

_ID_NAME = re.compile(r"(?i:(?:.*[\W_])?(?:id|key|no|nr|index|row|uuid|#)\.?)|.*[a-z]I[dD]")
_DATE_NAME = re.compile(r"date|datum|day|time", re.IGNORECASE)
_RECENT_DAYS = 36526, 51136
"""The years 2000 to 2039, as a spreadsheet counts days."""
_VALUES_AT_ONCE = 1_000_000
_FEWEST_ROWS_FOR_ID = 10
"""With fewer, any column may happen to be all distinct."""


def retype(table: Table, request: Request) -> None:
    """Change the types that a file declares where the user, or the training data, says otherwise."""
    names = [attribute.name for attribute in table.attributes]
    if request.like:
        sample = [
            [*map(a.text, column[:20])] for a, column in zip(table.attributes, table.values, strict=True)
        ]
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
    keep_columns(
        table, [place for place in range(len(table.attributes)) if choices.get(place) != "leave_out"]
    )


def finished(table: Table, request: Request, name: str) -> Dataset:
    receipt, options = request.receipt, request.receipt.options
    relabel(table, options.relabel)
    left_out = set(options.leave_out)
    names = [attribute.name for attribute in table.attributes]
    merged = request.positions(names, [name for name in options.merge_labels if name not in left_out])
    for place in merged:
        table.attributes[place], table.values[place] = _merged(table.attributes[place], table.values[place])
    missing_numbers = parse_numbers(options.missing).values
    for place, attribute in enumerate(table.attributes if len(missing_numbers) else ()):
        request.progress.check()
        if attribute.kind == "numeric":
            table.values[place, np.isin(table.values[place], missing_numbers)] = np.nan
    for place in _suspects(table) if request.like is None else ():
        request.progress.check()
        _point_out_traps(table.attributes[place], table.values[place], place, len(names), receipt)
    if not table.values.shape[1]:
        receipt.add("There are columns, but no rows", warning=True)
    schema = Schema.with_last_as_class(tuple(table.attributes))
    schema = with_spelling(schema, options, receipt.guesses, table.skipped)
    return Dataset.build(schema, table.values, table.weights, name=name)


def _suspects(table: Table) -> list[int]:
    """The columns that may hold a trap. In a wide table of measurements, few do."""
    values = table.values
    firsts = values[:, 0] if values.shape[1] else np.zeros(len(values))
    groups = blocks(len(values), max(_VALUES_AT_ONCE // max(values.shape[1], 1), 1))
    is_suspect = np.concatenate(parallel_map(lambda group: np.isinf(values[group]).any(axis=1), groups))
    is_suspect |= (firsts == np.rint(firsts)) | (firsts >= _RECENT_DAYS[0])
    return np.flatnonzero(is_suspect | [attribute.is_nominal for attribute in table.attributes]).tolist()


def _point_out_traps(attribute: Attribute, column: Floats, place: int, width: int, receipt: Receipt) -> None:
    name = attribute.name
    if place < width - 1 and _is_id(attribute, column, place == 0):
        text = "another value in every row, like an ID, which a learner can memorise but not learn from"
        receipt.add(text, Fix("Leave out", "leave_out"), column=name, warning=True)
    elif attribute.kind == "numeric" and np.isinf(column).any():
        fix = Fix("Read as missing", "missing", ("inf", "-inf"))
        receipt.add("infinite values", fix, column=name, warning=True)
    elif attribute.kind == "numeric" and _are_day_numbers(name, column[:100]):
        text = "numbers that could be a spreadsheet's dates"
        receipt.add(text, Fix("Read as dates", "date"), column=name, example=attribute.text(column[0]))
    if attribute.is_nominal and (twins := [codes for codes in _alike(attribute) if len(codes) > 1]):
        example = " and ".join(cited(attribute.labels[code]) for code in twins[0][:2])
        text = "labels that differ only in letter case, spacing or a full stop"
        receipt.add(text, Fix("Merge them", "merge_labels"), column=name, example=example, warning=True)


def _is_id(attribute: Attribute, column: Floats, is_first: bool) -> bool:
    is_named_so = bool(_ID_NAME.fullmatch(attribute.name))
    if len(column) < (3 if is_named_so else _FEWEST_ROWS_FOR_ID):
        return False
    if attribute.is_nominal and len(attribute.labels) >= len(column):
        return bool((np.diff(np.sort(column)) > 0).all())
    if attribute.kind != "numeric" or not (is_first or is_named_so) or not column[0].is_integer():
        return False
    if not is_named_so:
        return column[0] in (0, 1) and bool((np.diff(column) == 1).all())
    return bool(np.isfinite(column).all() and (np.diff(np.sort(column)) >= 1).all())


def _are_day_numbers(name: str, values: Floats) -> bool:
    """Whether they are days in this century's first decades, and not round or in cents as amounts are."""
    if not (len(values) and _RECENT_DAYS[0] <= values[0] < _RECENT_DAYS[1]):
        return False
    values = values[~np.isnan(values)]
    if not _RECENT_DAYS[0] <= values.min() <= values.max() < _RECENT_DAYS[1]:
        return False
    have_times = (values != values.round(2)).any()
    are_days = len(values) > 4 and (have_times or ((values % 1 == 0).all() and (values % 10).any()))
    return bool(are_days or _DATE_NAME.search(name))


def _alike(attribute: Attribute) -> list[list[int]]:
    """The codes of the labels, grouped by what a person would take for the same label."""
    groups = defaultdict(list)
    for code, label in enumerate(attribute.labels):
        groups[loose(unicodedata.normalize("NFKC", label)).removesuffix(".")].append(code)
    return list(groups.values())


def _merged(attribute: Attribute, column: Floats) -> Column:
    """Each group takes its commonest spelling."""
    if attribute.is_numeric:
        return attribute, column
    counts = np.bincount(column[~np.isnan(column)].astype(np.intp), minlength=len(attribute.labels))
    new_codes, labels = np.empty(len(attribute.labels)), []
    for code, group in enumerate(_alike(attribute)):
        new_codes[group] = code
        labels.append(attribute.labels[max(group, key=counts.__getitem__)])
    return dataclasses.replace(attribute, labels=tuple(labels)), recode(column, new_codes)
