"""The edits that take a formula: adding a column, and keeping the rows that meet a condition."""

import dataclasses
from abc import ABC
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from explorer.core.arrays import Floats, read_only
from explorer.core.errors import UnsuitableData
from explorer.core.parameters import parameter
from explorer.core.progress import Progress
from explorer.core.stored import require
from explorer.data.conform import conform, match_labels, recode
from explorer.data.dataset import Dataset
from explorer.data.schema import Attribute, Schema
from explorer.filters.base import RowFilter, Transform, no_rows
from explorer.filters.column_ops import KEEP, NO_ORIGIN, Column, Computed, kept_columns
from explorer.filters.edits.base import Edit
from explorer.filters.edits.rows import without_rows
from explorer.filters.formulas.evaluation import evaluate, holds
from explorer.filters.formulas.references import find_inputs
from explorer.filters.formulas.syntax import Formula, FormulaError, abridged, parse
from explorer.filters.formulas.values import TRUTH_LABELS, Value


def _formula_parameter(default: str, label: str, help: str) -> Any:
    return parameter(default, "expression", "-E", label, help, role="formula", main=True)


@dataclass(frozen=True)
class FormulaEdit(Edit, ABC):
    expression: str = _formula_parameter(
        "", "Formula", "Such as log(price / area). Weka's a1, a2, … work too."
    )

    @property
    def formula(self) -> Formula:
        return parse(self.expression)

    def affected_attributes(self, schema: Schema) -> list[int]:
        return find_inputs(self.formula, schema)

    def by_name(self, names: list[str]) -> Self:
        return self.renamed(dict(zip(self.formula.names, names, strict=True)))

    def renamed(self, new_names: dict[str, str]) -> Self:
        return self.replace(expression=self.formula.renamed(new_names))

    def inputs(self, data: Dataset) -> Dataset:
        return data.select(self.affected_attributes(data.schema))


@dataclass(frozen=True)
class AddExpression(FormulaEdit):
    title = "Add a formula column"
    summary = "Derives a new attribute from others, by arithmetic, conditions, dates or parts of a text."
    early = "never"
    changes = ("made",)
    tolerates_in_folds = frozenset({"filled", "rescaled", "split", "relabelled", "made"})

    name: str = parameter(
        "", "name", "-N", "Name", "The new attribute's name. If empty, it is the formula.", main=True
    )
    as_string: bool = parameter(
        False, "asString", "-string", "Keep a text as free text", "Otherwise each distinct text is a label."
    )

    @property
    def new_name(self) -> str:
        name = self.name.strip()
        # Weka writes "-N expression" when no name is given.
        return " ".join(self.expression.split()) if name in ("", "expression") else name

    def renamed(self, new_names: dict[str, str]) -> Self:
        step = super().renamed(new_names)
        return step if step.new_name == self.new_name else step.replace(name=self.new_name)

    def fit(self, data: Dataset, progress: Progress) -> Transform:
        inputs = self.affected_attributes(data.schema)
        made = self._attribute(self.value(no_rows(data.schema), progress))
        if any(attribute.name == made.name for attribute in data.attributes):
            raise UnsuitableData(f"An attribute is already named {made.name!r}: give the new one a name (-N)")
        if made.is_nominal and not made.labels:
            made = self._attribute(self.value(data, progress))
        columns = [*kept_columns(data.schema), Column(made)]
        return Evaluated.of(
            data.schema, columns, inputs=read_only(inputs, np.int32), expression=self.expression
        )

    def value(self, data: Dataset, progress: Progress) -> Value:
        inputs = self.inputs(data)
        return evaluate(self.formula, inputs, inputs.attributes, progress)

    def collects_labels(self, schema: Schema) -> bool:
        """Whether the new attribute's labels depend on the rows."""
        return self.value(no_rows(schema), Progress()).type == "text" and not self.as_string

    def describe(self) -> str:
        formula = abridged(self.expression, 150)
        return f"Add {self.name} = {formula}" if self.name.strip() == self.new_name else f"Add {formula}"

    def _attribute(self, value: Value) -> Attribute:
        if value.type == "condition":
            return Attribute(self.new_name, "nominal", TRUTH_LABELS)
        if value.type != "text":
            return Attribute(self.new_name, "date" if value.type == "date" else "numeric")
        if self.as_string:
            return Attribute(self.new_name, "string")
        return Attribute(self.new_name, "nominal", _labels_in_use(value))


def _labels_in_use(value: Value) -> tuple[str, ...]:
    codes = np.unique(value.column[~value.is_missing]).astype(np.intp)
    return tuple(sorted({value.labels[code] for code in codes.tolist()} - {""}))


@dataclass(frozen=True, eq=False)
class Evaluated(Computed, tag="Evaluated"):
    """The last attribute is the value of a formula, whose names stand for the attributes `inputs`."""

    expression: str
    keeps_new_texts: bool = False
    """Whether later steps read the new attribute only as text, as Retype does. Then any label is legal."""

    def needs_codes(self, outputs: Iterable[int]) -> set[int]:
        """A formula reads the text of a label, so it can use labels that training lacks."""
        copied = {j for j in outputs if self.origins[j] != NO_ORIGIN}
        return copied | {j for j in self.inputs.tolist() if self.source.attributes[j].is_numeric}

    def apply(self, data: Dataset, progress: Progress) -> Dataset:
        *others, made = self.schema.attributes
        if made.kind != "string" and not self.keeps_new_texts:
            return super().apply(data, progress)
        # Any text is legal here, so these rows bring their own labels.
        labels = _labels_in_use(self._value(data.select(self.inputs.tolist()), progress))
        schema = Schema((*others, dataclasses.replace(made, labels=labels)), self.schema.class_index)
        return Computed.apply(dataclasses.replace(self, schema=schema), data, progress)

    def compute(self, inputs: Dataset, progress: Progress) -> Floats:
        value = self._value(inputs, progress)
        if value.type != "text":
            return value.column
        codes = match_labels(value.labels, self.schema.attributes[-1].labels)
        return recode(value.column, np.array(codes, np.float64))

    def unseen_results(self, data: Dataset) -> dict[str, int]:
        """The texts that these rows give and no training row gave, each with its number of rows."""
        made = self.schema.attributes[-1]
        if not made.is_nominal or self.keeps_new_texts:
            return {}
        value = self._value(data.select(self.inputs.tolist()), Progress())
        if value.type != "text":
            return {}
        texts = Schema((Attribute(made.name, "string", value.labels),), None)
        found = conform(data.with_values(texts, [value.column]), Schema((made,), None))
        return found.unseen.get(made.name, {})

    def _value(self, inputs: Dataset, progress: Progress) -> Value:
        fitted = [self.source.attributes[j] for j in self.inputs.tolist()]
        return evaluate(parse(self.expression), inputs, fitted, progress)

    def validate(self) -> None:
        super().validate()
        count, made = len(self.source.attributes), self.schema.attributes[-1]
        is_appended = self.origins.tolist() == [*range(count), NO_ORIGIN]
        require(is_appended and (self.operations[:-1] == KEEP).all(), "a formula changes other attributes")
        try:
            require(len(parse(self.expression).names) == len(self.inputs), "a formula lacks an input")
            result = self._value(no_rows(self.source).select(self.inputs.tolist()), Progress()).type
        except FormulaError as error:
            require(False, f"a formula is not valid: {error.cause}")
        if result == "condition":
            require(made.is_nominal and len(made.labels) == 2, "a condition does not have two labels")
        else:
            require((result == "text") != made.is_numeric, "a formula's attribute is of another type")


@dataclass(frozen=True)
class SubsetByExpression(FormulaEdit, RowFilter):
    title = "Keep rows by formula"
    summary = "Keeps the rows for which a condition is true, and removes the others."
    early = "always"
    tolerates = frozenset({"selected"})

    expression: str = _formula_parameter("true", "Condition", 'Such as age >= 18 and country = "NZ".')

    def rows(self, data: Dataset, progress: Progress) -> Dataset:
        return without_rows(data, ~holds(self.formula, self.inputs(data), progress))

    def describe(self) -> str:
        return f"Keep rows where {abridged(self.expression, 150)}"
