"""Edits of the rows of the open data. They are never applied to a test file or to new data."""

import dataclasses
import functools
import re
from dataclasses import dataclass
from typing import Self

import numpy as np

from explorer.core.arrays import Bools, Ints, Longs
from explorer.core.errors import DataError, OptionError, UnsuitableData
from explorer.core.parameters import Choice, parameter
from explorer.core.progress import Progress
from explorer.core.text.number_format import counted
from explorer.data.dataset import Dataset
from explorer.data.schema import Attribute, Schema
from explorer.filters.attribute_ranges import (
    find_attribute,
    find_attributes,
    find_labels,
    invert_parameter,
    listing,
    read_value,
)
from explorer.filters.base import RowFilter
from explorer.filters.edits.attributes import AttributeEdit
from explorer.filters.edits.base import Edit
from explorer.filters.equal_rows import group_equal_rows

_COMPARISONS = {
    "<": ("below", np.less),
    "<=": ("at-most", np.less_equal),
    "=": ("equal", np.equal),
    ">=": ("at-least", np.greater_equal),
    ">": ("above", np.greater),
}
_ROW_RANGE = re.compile(r"\s*(\d{1,10})\s*(?:-\s*(\d{1,10})\s*)?")


def without_rows(data: Dataset, removed: Bools) -> Dataset:
    if len(data) and removed.all():
        raise UnsuitableData("That would remove every row: keep at least one")
    return data.take(~removed)


@dataclass(frozen=True)
class RemoveWithValues(AttributeEdit, RowFilter):
    title = "Remove rows by condition"
    summary = "Removes the rows in which an attribute has certain values."
    early = "always"
    tolerates = frozenset({"selected"})

    comparison: str = parameter(
        "<",
        "comparison",
        "-is",
        "Is",
        "How a number or date is compared with the value.",
        choices=tuple(Choice(sign, word.replace("-", " "), word) for sign, (word, _) in _COMPARISONS.items()),
        main=True,
    )
    value: str = parameter("", "splitPoint", "-S", "Value", "The number or date to compare with.", main=True)
    labels: tuple[str, ...] = parameter(
        (),
        "nominalIndices",
        "-L",
        "Labels",
        "For a nominal attribute, the labels that match.",
        role="label",
        main=True,
    )
    missing: bool = parameter(
        False,
        "matchMissingValues",
        "-M",
        "Or is missing",
        "Also removes the rows that lack a value.",
        main=True,
    )
    invert: bool = invert_parameter("Removes the rows that have a value and do not match.")

    def rows(self, data: Dataset, progress: Progress) -> Dataset:
        (index,) = self.affected_attributes(data.schema)
        attribute, column = data.attributes[index], data.column(index)
        if attribute.is_numeric and self.value.strip():
            matches = _COMPARISONS[self.comparison][1](column, read_value(attribute, self.value))
        elif self.labels and not attribute.is_numeric:
            matches = np.isin(column, find_labels(attribute, self.labels))
        elif self.missing:
            return without_rows(data, np.isnan(column))
        else:
            wanted = "a value to compare with (-S)" if attribute.is_numeric else "the labels to remove (-L)"
            raise OptionError(f"RemoveWithValues: {attribute.name} is {attribute.kind}, so give {wanted}")
        return without_rows(data, np.where(np.isnan(column), self.missing, matches != self.invert))

    def unused_fields(self, schema: Schema) -> set[str]:
        is_numeric = schema.attributes[self.affected_attributes(schema)[0]].is_numeric
        return {"labels"} if is_numeric else {"comparison", "value"}

    def describe(self) -> str:
        tests = []
        if self.labels or self.value:
            test = f"{_COMPARISONS[self.comparison][0].replace('-', ' ')} {self.value}".removeprefix("equal ")
            tests.append(("not " if self.invert else "") + (listing(self.labels) if self.labels else test))
        return f"Remove rows where {self.attribute} is {' or '.join(tests + ['missing'] * self.missing)}"


@dataclass(frozen=True)
class RemoveRows(Edit, RowFilter):
    title = "Remove rows by number"
    summary = "Removes rows by their numbers in the file. Earlier steps do not change these numbers."
    early = "always"

    numbers: str = parameter(
        "", "rows", "-R", "Rows", "Such as 3,10-20. The first row of the file is 1.", main=True
    )
    invert: bool = invert_parameter("Keeps these rows, and removes the others.")

    @classmethod
    def of(cls, row_ids: Ints, invert: bool = False) -> Self:
        """The step that removes these rows. Consecutive rows are written as one range."""
        edges = np.flatnonzero(np.diff(np.bincount(row_ids) > 0, prepend=False, append=False))
        spans = zip((edges[::2] + 1).tolist(), edges[1::2].tolist(), strict=True)
        return cls(",".join([f"{low}" if low == high else f"{low}-{high}" for low, high in spans]), invert)

    def rows(self, data: Dataset, progress: Progress) -> Dataset:
        ids = data.row_ids
        beyond = int(ids.max(initial=0)) + 1
        lows, highs = self._spans.clip(0, beyond + 1).T
        # The running sum of ranges opened minus ranges closed is above 0 inside a range.
        opened = np.bincount(lows, minlength=beyond + 3) - np.bincount(highs + 1, minlength=beyond + 3)
        return without_rows(data, (np.cumsum(opened) > 0)[ids + 1] != self.invert)

    def describe(self) -> str:
        verb = "Keep only" if self.invert else "Remove"
        if len(self.numbers) <= 24:
            return f"{verb} {'row' if self.numbers.strip().isdigit() else 'rows'} {self.numbers}"
        return f"{verb} {counted((self._spans[:, 1] - self._spans[:, 0] + 1).sum(), 'row')}"

    @functools.cached_property
    def _spans(self) -> Longs:
        """The first and last number of each range."""
        ends: list[int] = []
        for piece in self.numbers.split(","):
            if not (span := _ROW_RANGE.fullmatch(piece)) or int(span[1]) == 0:
                raise OptionError(f"RemoveRows: give row numbers from 1 (-R), such as 3,10-20, not {piece!r}")
            ends += int(span[1]), int(span[2] or span[1])
        return np.sort(np.array(ends, np.int64).reshape(-1, 2))


@dataclass(frozen=True)
class RemoveDuplicates(Edit, RowFilter):
    title = "Remove copies of rows"
    summary = "Keeps only the first of the rows that have the same values, so no copy is in a test fold."
    early = "always"

    compared: tuple[str, ...] = parameter(
        (), "attributeIndices", "-R", "Compare only these", "If none is named, all are compared.",
        role="attribute", main=True,
    )  # fmt: skip

    def affected_attributes(self, schema: Schema) -> list[int]:
        return find_attributes(schema, self.compared, invert=not self.compared)

    def by_name(self, names: list[str]) -> Self:
        return self.replace(compared=tuple(names))

    def rows(self, data: Dataset, progress: Progress) -> Dataset:
        columns = map(data.column, self.affected_attributes(data.schema))
        return data.take(group_equal_rows(columns, len(data), progress)[1])

    def describe(self) -> str:
        return f"Remove rows that repeat {listing(self.compared)}" if self.compared else self.title


@dataclass(frozen=True)
class SetCells(Edit, RowFilter):
    title = "Edit cells"
    summary = (
        "Corrects single values. The three lists go together: a row, an attribute and a value for each cell."
    )
    listed = False
    early = "always"
    tolerates = frozenset({"filled", "selected"})

    numbers: tuple[str, ...] = parameter(
        (), "rows", "-row", "Rows", "The row's number in the file, from 1.", main=True
    )
    attributes: tuple[str, ...] = parameter(
        (), "attributes", "-C", "Attributes", "The cell's attribute.", role="attribute", main=True
    )
    texts: tuple[str, ...] = parameter(
        (), "values", "-to", "Values", "The new value; ? for missing.", main=True
    )

    def check_combination(self) -> None:
        if not len(self.numbers) == len(self.attributes) == len(self.texts):
            raise OptionError("each cell needs its -row, its -C and its -to")
        if not all(re.fullmatch(r"[0-9]{1,10}", number) for number in self.numbers):
            raise OptionError("-row takes the number of one row")

    def with_cell(self, row_id: int, attribute: str, text: str) -> Self:
        return type(self)(
            (*self.numbers, str(row_id + 1)), (*self.attributes, attribute), (*self.texts, text)
        )

    def affected_attributes(self, schema: Schema) -> list[int]:
        return [find_attribute(schema, name) for name in self.attributes]

    def rows(self, data: Dataset, progress: Progress) -> Dataset:
        attributes, ids = list(data.attributes), data.row_ids
        columns = {j: data.column(j).copy() for j in self.affected_attributes(data.schema)}
        for number, index, text in zip(
            self.numbers, self.affected_attributes(data.schema), self.texts, strict=True
        ):
            progress.check()
            attributes[index] = _with_string(attributes[index], text)
            if not (row := ids == int(number) - 1).any():
                raise DataError(
                    f"Row {number} cannot be edited: it is not in the data, or an earlier step removes it"
                )
            columns[index][row] = read_value(attributes[index], text)
        return data.with_columns(Schema(tuple(attributes), data.schema.class_index), columns)

    def describe(self) -> str:
        if len(self.texts) == 1:
            return f"Set {self.attributes[0]} of row {self.numbers[0]} to {self.texts[0] or '?'}"
        return f"Edit {counted(len(self.texts), 'cell')}"


def _with_string(attribute: Attribute, text: str) -> Attribute:
    """A string attribute takes any text, so a new text is added to its labels."""
    if attribute.kind != "string" or text.strip() in ("", "?") or text in attribute.labels:
        return attribute
    return dataclasses.replace(attribute, labels=(*attribute.labels, text))
