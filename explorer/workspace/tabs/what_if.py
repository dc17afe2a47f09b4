"""A row that the user types, and a model's prediction for it. Only the parsing runs on the GUI thread."""

import dataclasses
import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.errors import DataError
from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.data.parsing.dates import parse_dates
from explorer.data.parsing.numerals import parse_numbers
from explorer.data.schema import DAY, Attribute, Schema
from explorer.data.summary import label_weights
from explorer.evaluation.predictions import as_values
from explorer.evaluation.run import Run
from explorer.workspace.tabs.classify import Outcome

Value = float | str | None
"""A number or date, a label, or None if unknown."""


class Question(NamedTuple):
    """An attribute that the model needs, and what the training data says of it."""

    column: int
    attribute: Attribute
    typical: Value = None
    """The median or the commonest label. Unlike a mean, it is a value that some row has."""
    low: float = math.nan
    high: float = math.nan
    is_whole: bool = False
    """Whether every value is a whole number."""

    def at(self, fraction: float) -> float:
        """A round number at this fraction of the way from the minimum to the maximum."""
        value = self.low * (1 - fraction) + self.high * fraction
        if self.attribute.kind == "date" and self.high - self.low > DAY:
            return float(round(value / DAY) * DAY)
        digits = 2 - math.floor(math.log10(self.high / 2 - self.low / 2) + math.log10(2))
        rounded = float(round(value, min(digits, 0) if self.is_whole else digits))
        return min(max(rounded, self.low), self.high)

    def fraction_of(self, value: float) -> float:
        return min(max((value / 2 - self.low / 2) / (self.high / 2 - self.low / 2), 0), 1)

    @property
    def has_range(self) -> bool:
        return self.high / 2 > self.low / 2

    def parse(self, text: str) -> Value:
        """Raises DataError if the text is not a value of the attribute's kind."""
        if text.strip() in ("", "?"):
            return None
        if not self.attribute.is_numeric:
            return text
        is_date = self.attribute.kind == "date"
        value = float((parse_dates([text]) if is_date else parse_numbers([text])).values[0])
        if math.isnan(value):
            wanted = "a date, such as 2024-12-31" if is_date else "a number"
            raise DataError(f"{self.attribute.name} must be {wanted}, or empty if unknown")
        return value

    def value_in(self, data: Dataset, position: int) -> Value:
        value = float(data.store.column(self.column)[data.rows[position]])
        return (
            None if math.isnan(value) else value if self.attribute.is_numeric else self.attribute.text(value)
        )


class Answer(NamedTuple):
    row: Dataset
    """In the schema of the learner's own model."""
    predicted: float
    """A class code or a number; NaN if the model has no answer."""
    distribution: Floats
    typed: Dataset
    """The row as it would be in a file."""


def needed_attributes(outcome: Outcome) -> list[int]:
    """The attributes of the source data to ask for.

    A run asks for all that its learner could use, so that the form stays the same when an option changes.
    """
    if not isinstance(outcome, Run):
        return sorted(outcome.model.needed_columns())
    transform, core = outcome.model.split_recipe()
    return sorted(outcome.model.source_columns(transform.needs(core.schema.predictors)))


def questions(outcome: Outcome, progress: Progress) -> list[Question]:
    attributes = outcome.model.source_schema.attributes
    asked = {index: Question(index, attributes[index]) for index in needed_attributes(outcome)}
    if not isinstance(outcome, Run):
        return list(asked.values())
    return [_described(question, outcome.data, progress) for question in asked.values()]


def _described(question: Question, data: Dataset, progress: Progress) -> Question:
    """Add what the training data says of the attribute."""
    progress.check()
    if not question.attribute.is_numeric:
        weights = label_weights(data, question.column)
        return question._replace(
            typical=question.attribute.labels[weights.argmax()] if weights.any() else None
        )
    column = data.column(question.column)
    known = np.sort(column[np.isfinite(column)])
    if not len(known):
        return question
    low, median, high = known[[0, len(known) // 2, -1]].tolist()
    return question._replace(
        typical=median, low=low, high=high, is_whole=bool((known == known.round()).all())
    )


def answer(outcome: Outcome, values: Mapping[int, Value], progress: Progress) -> Answer:
    """`values` are by attribute of the data as it was read."""
    model = outcome.model
    row, unseen = model.conform(typed := _typed_row(model.source_schema, values))
    if unseen:
        raise DataError(f"No training row has this {next(iter(unseen))}: leave it empty if it is unknown")
    distribution = model.distribution(row, progress)
    is_numeric = model.schema.class_attribute.is_numeric
    predicted = distribution[0] if is_numeric else as_values(model.decide(distribution))
    recipe = outcome.trained.transform if isinstance(outcome, Run) else model.split_recipe()[0]
    return Answer(recipe.apply(row, progress), float(predicted[0]), distribution[0], typed)


def _typed_row(schema: Schema, values: Mapping[int, Value]) -> Dataset:
    """An unknown label is added to its attribute. `conform` then matches it as it would in a file."""
    attributes, row = list(schema.attributes), np.full((len(schema.attributes), 1), np.nan)
    for index, value in values.items():
        labels = attributes[index].labels
        if isinstance(value, str) and value not in labels:
            attributes[index] = dataclasses.replace(attributes[index], labels=(*labels, value))
        if value is not None:
            row[index] = attributes[index].labels.index(value) if isinstance(value, str) else value
    return Dataset.build(Schema(tuple(attributes), schema.class_index), row)
