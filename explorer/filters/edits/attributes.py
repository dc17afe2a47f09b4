"""Edits that choose, remove, rename, copy or add attributes, or merge their labels."""

import dataclasses
from dataclasses import dataclass
from typing import cast

import numpy as np

from explorer.core.errors import OptionError, UnsuitableData
from explorer.core.parameters import parameter
from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.data.schema import Attribute, Schema
from explorer.data.whole_classes import as_nominal_class
from explorer.filters.attribute_ranges import (
    attribute_parameter,
    attributes_parameter,
    find_attribute,
    find_attributes,
    find_labels,
    invert_parameter,
    listing,
    scope,
    unused_name,
)
from explorer.filters.base import Transform
from explorer.filters.column_ops import KEEP, LOOK_UP, Column, Rewrite, kept_columns
from explorer.filters.edits.base import Edit
from explorer.filters.edits.retype import Retype, Retyping


@dataclass(frozen=True)
class AttributeEdit(Edit):
    attribute: str = attribute_parameter("The attribute to change.")

    def affected_attributes(self, schema: Schema) -> list[int]:
        return [find_attribute(schema, self.attribute)]


@dataclass(frozen=True)
class ChooseClass(AttributeEdit):
    title = "Choose the class"
    summary = "Sets the attribute to predict. Every learned step then works for that class."
    early = "always"
    tolerates = frozenset({"filled", "rescaled", "selected", "relabelled"})

    attribute: str = attribute_parameter("The attribute to predict.")
    nominal: bool = parameter(
        False,
        "nominal",
        "-N",
        "Whole numbers are classes",
        "A class of at most 10 distinct whole numbers, with at least twice as many rows, becomes nominal.",
    )

    def fit(self, data: Dataset, progress: Progress) -> Transform:
        (index,) = self.affected_attributes(data.schema)
        if self.nominal and as_nominal_class(data.attributes[index], data.column(index)):
            retyping = cast(Retyping, Retype((data.attributes[index].name,)).fit(data, progress))
            return dataclasses.replace(retyping, schema=retyping.schema.with_class(index))
        return dataclasses.replace(Rewrite.in_place(data.schema, []), schema=data.schema.with_class(index))

    def describe(self) -> str:
        return f"Predict {self.attribute}"


@dataclass(frozen=True)
class Remove(Edit):
    title = "Remove attributes"
    summary = "Removes attributes. If the class is removed, the last attribute becomes the class."
    early = "never"
    tolerates_in_folds = frozenset({"filled", "rescaled", "binned", "split", "relabelled", "made"})

    attributes: tuple[str, ...] = attributes_parameter("The attributes to remove.")
    invert: bool = invert_parameter("Keep the named attributes, and remove the others.")

    def affected_attributes(self, schema: Schema) -> list[int]:
        return find_attributes(schema, self.attributes, self.invert)

    def fit(self, data: Dataset, progress: Progress) -> Transform:
        if not self.attributes:
            raise OptionError("Remove: name the attributes to remove (-R)")
        kept = find_attributes(data.schema, self.attributes, not self.invert)
        if not kept:
            raise UnsuitableData("That would remove every attribute: keep at least one")
        return Rewrite.keeping(data.schema, kept)

    def describe(self) -> str:
        return f"{'Keep only' if self.invert else 'Remove'} {listing(self.attributes)}"


@dataclass(frozen=True)
class Rename(AttributeEdit):
    title = "Rename an attribute"
    summary = "Gives an attribute another name. New data keeps the old one."
    tolerates = frozenset({"filled", "rescaled", "binned", "selected", "relabelled"})
    tolerates_in_folds = frozenset({"filled", "rescaled", "binned", "split", "relabelled", "made"})

    name: str = parameter("", "name", "-N", "New name", "The attribute's new name.", main=True)

    def fit(self, data: Dataset, progress: Progress) -> Transform:
        (index,) = self.affected_attributes(data.schema)
        if not self.name.strip():
            raise OptionError("Rename: give the new name (-N)")
        if any(a.name == self.name for j, a in enumerate(data.attributes) if j != index):
            raise UnsuitableData(f"Another attribute is already named {self.name!r}")
        renamed = dataclasses.replace(data.attributes[index], name=self.name)
        return Rewrite.in_place(data.schema, [Column(renamed, index, KEEP)])

    def describe(self) -> str:
        return f"Rename {self.attribute} to {self.name}"


@dataclass(frozen=True)
class Copy(Edit):
    title = "Copy attributes"
    summary = "Puts a copy beside each attribute."
    early = "never"
    changes = ("made",)
    tolerates_in_folds = Remove.tolerates_in_folds

    attributes: tuple[str, ...] = attributes_parameter("The attributes to copy.")
    invert: bool = invert_parameter()

    def affected_attributes(self, schema: Schema) -> list[int]:
        return find_attributes(schema, self.attributes, self.invert)

    def fit(self, data: Dataset, progress: Progress) -> Transform:
        if not self.attributes:
            raise OptionError("Copy: name the attributes to copy (-R)")
        copied, taken = set(self.affected_attributes(data.schema)), {a.name for a in data.attributes}
        columns = []
        for column in kept_columns(data.schema):
            versions = [column]
            if column.origin in copied:
                name = unused_name(f"Copy of {column.attribute.name}", taken)
                versions.append(Column(dataclasses.replace(column.attribute, name=name), column.origin, KEEP))
            # The copy of the class goes before it, so that a class in the last column stays there.
            columns += versions[::-1] if column.origin == data.schema.class_index else versions
        return Rewrite.of(data.schema, columns)

    def describe(self) -> str:
        return f"Copy{scope(self.attributes, self.invert) or ' every attribute'}"


@dataclass(frozen=True)
class MergeLabels(AttributeEdit):
    title = "Merge labels"
    summary = "Makes one label out of several, or renames one."
    changes = ("relabelled",)
    kinds = ("nominal",)
    tolerates_in_folds = frozenset({"filled", "relabelled", "made"})

    labels: tuple[str, ...] = parameter(
        (), "labels", "-L", "Labels", "The labels to merge.", role="label", main=True
    )
    name: str = parameter(
        "", "name", "-N", "New label", "The merged label. If empty, the old ones are joined by _.", main=True
    )

    def fit(self, data: Dataset, progress: Progress) -> Transform:
        (index,) = self.affected_attributes(data.schema)
        attribute = data.attributes[index]
        if not attribute.is_nominal:
            raise UnsuitableData(
                f"Only a nominal attribute has labels to merge, and {attribute.name} is {attribute.kind}"
            )
        merged = find_labels(attribute, self.labels)
        if len(merged) < (1 if self.name else 2):
            raise OptionError("MergeLabels: name two labels or more (-L), or one and its new name (-N)")
        name = self.name or "_".join(attribute.labels[code] for code in merged)
        renamed = list(attribute.labels)
        for code in merged:
            renamed[code] = name
        codes = {label: code for code, label in enumerate(dict.fromkeys(renamed))}
        made = dataclasses.replace(attribute, labels=tuple(codes))
        table = [codes[label] for label in renamed]
        return Rewrite.in_place(data.schema, [Column(made, index, LOOK_UP, table)])

    def describe(self) -> str:
        return f"Merge {listing(self.labels)} of {self.attribute}" + (
            f" into {self.name}" if self.name else ""
        )


@dataclass(frozen=True)
class AddID(Edit):
    title = "Add an ID"
    summary = "Adds a nominal attribute with a label for each row. It is missing in test files and new data."
    early = "never"
    changes = ("made",)
    assumed_options = {"-C": "first"}

    name: str = parameter("ID", "attributeName", "-N", "Name", "The new attribute's name.", main=True)

    def fit(self, data: Dataset, progress: Progress) -> Transform:
        name = unused_name(self.name.strip() or "ID", {a.name for a in data.attributes})
        labels = [f"id{number + 1}" for number in np.flatnonzero(np.bincount(data.row_ids)).tolist()]
        identity = Column(Attribute(name, "nominal", tuple(labels)))
        return Numbering.of(data.schema, [identity, *kept_columns(data.schema)])


@dataclass(frozen=True, eq=False)
class Numbering(Rewrite, tag="Numbering"):
    """Only the training rows get an ID, because row 7 of another file is not row 7 of this one."""

    def apply_to_training(self, data: Dataset, progress: Progress) -> Dataset:
        codes = (np.cumsum(np.bincount(data.row_ids) > 0) - 1)[data.row_ids]
        ids = np.where(codes < len(self.schema.attributes[0].labels), codes, np.nan)
        return self.apply(data, progress).with_columns(self.schema, {0: ids})
