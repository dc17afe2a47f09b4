"""Classification by regression: for each class, a model predicts 1 for its rows and 0 for the others."""

from __future__ import annotations

import dataclasses
from dataclasses import dataclass

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.parameters import parameter
from explorer.core.progress import Progress
from explorer.core.stored import require
from explorer.core.system.threads import parallel_map
from explorer.data.dataset import Dataset
from explorer.data.schema import Attribute, Schema
from explorer.filters.base import Transform, require_alike
from explorer.learners.base import UNCLASSIFIED, Learner, Model, most_probable
from explorer.learners.meta.base import CombinedModel, Member, predict_each, scaled_to_one
from explorer.learners.meta.tables import sections_of
from explorer.learners.registry import LEARNERS
from explorer.learners.sections import Explanation, Note, Section, Table
from explorer.learners.trees.m5p import M5P

_MAX_CLASSES_WORKED = 10


@dataclass(frozen=True)
class ClassificationViaRegression(Learner):
    """Frank, Wang, Inglis, Holmes and Witten (1998), "Using model trees for classification"."""

    title = "Classification by regression"
    summary = "Fits a regression model for each class, and predicts the class whose output is largest."

    base: Learner = parameter(
        M5P(),
        "classifier",
        "-W",
        "Base learner",
        "The learner for each class. It must predict numbers.",
        family=lambda: LEARNERS,
        main=True,
    )

    def refusal(self, data: Dataset) -> str | None:
        if reason := super().refusal(data):
            return reason
        if not self.base.predicts_numbers:
            return (
                f"{self.base.scheme_name()} cannot predict numbers: "
                "choose a base learner such as M5P or LinearRegression"
            )
        return self.base.refusal(ClassIndicator(0).apply(data, Progress()))

    def learn(self, data: Dataset, progress: Progress) -> Model:
        indicators = tuple(map(ClassIndicator, range(data.schema.class_count)))
        parts = progress.split(len(indicators))

        def train(indicator: ClassIndicator) -> Model:
            return self.base.fit(indicator.apply(data, progress), parts[indicator.label])

        return ViaRegressionModel(data.schema, tuple(parallel_map(train, indicators)), indicators)


@dataclass(frozen=True, eq=False)
class ClassIndicator(Transform, tag="ClassIndicator"):
    """Replaces the class by a number: 1 for one label, and 0 for the others."""

    label: int

    def apply(self, data: Dataset, progress: Progress) -> Dataset:
        column = np.where(np.isnan(data.target), np.nan, data.target == self.label)
        return data.with_columns(self.output(data.schema), {data.schema.chosen_class: column})

    def output(self, source: Schema) -> Schema:
        attributes = list(source.attributes)
        attributes[source.chosen_class] = Attribute(source.class_attribute.name)
        return Schema(tuple(attributes), source.class_index)


@dataclass(frozen=True, eq=False)
class ViaRegressionModel(CombinedModel, tag="ViaRegressionModel"):
    models: tuple[Model, ...]
    indicators: tuple[ClassIndicator, ...]

    @property
    def named_members(self) -> list[Member]:
        names = (f"Class {label}" for label in self.schema.class_attribute.labels)
        return list(map(Member, names, self.models, self.indicators))

    def _outputs(self, data: Dataset, progress: Progress, testing: bool = False) -> Floats:
        """Indexed [row, class]. No model reads the class column, so only its description changes."""
        rows = data.with_schema(self.indicators[0].output(data.schema))
        return np.ascontiguousarray(predict_each(self.models, rows, progress, testing)[:, :, 0].T)

    def combine(self, data: Dataset, progress: Progress, testing: bool) -> Floats:
        return _probabilities(self._outputs(data, progress, testing))

    def __str__(self) -> str:
        parts = (
            f"Classifier for class with index {i}:\n\n{model}\n\n" for i, model in enumerate(self.models)
        )
        return "Classification via Regression\n\n" + "".join(parts)

    def working(self, data: Dataset, progress: Progress) -> list[Section]:
        data, shown = data.with_known_class(), self.named_members[:_MAX_CLASSES_WORKED]
        predicting, *parts = progress.split(1 + len(shown))
        sections: list[Section] = [self._output_table(data, predicting)]
        for (name, model, indicator), part in zip(shown, parts, strict=True):
            sections += sections_of(name, model.working(indicator.apply(data, part), part))
        if len(shown) < len(self.models):
            sections.append(Note(f"The first {len(shown)} classes are shown. The output has all the models."))
        return sections

    def _output_table(self, data: Dataset, progress: Progress) -> Table:
        outputs = self._outputs(data, progress)

        def mean(label: int, own: bool) -> float:
            weights = data.weights * ((data.classes == label) == own)
            with np.errstate(all="ignore"):  # a class with no rows gives NaN
                return float((outputs[:, label] * weights).sum(where=weights > 0) / weights.sum())

        labels = self.schema.class_attribute.labels
        return Table(
            "Each class's mean output, on the training rows",
            ("Class", "On its own rows", "On the other rows"),
            tuple((name, mean(label, True), mean(label, False)) for label, name in enumerate(labels)),
            "Each class has one model, which is trained to give 1 for its own rows and 0 for the others.",
        )

    def explain(self, row: Dataset, progress: Progress) -> Explanation:
        predicting, explaining = progress.split(2)
        outputs = self._outputs(row, predicting)
        probabilities = _probabilities(outputs)
        columns = (outputs[0].tolist(), outputs[0].clip(0, 1).tolist(), probabilities[0].tolist())
        table = Table(
            "Each class's output",
            ("Class", "Output", "Within 0 and 1", "Probability"),
            tuple(zip(self.schema.class_attribute.labels, *columns, strict=True)),
            "The outputs are kept within 0 and 1, and then scaled to sum to 1.",
            bars=3,
        )
        if (winner := int(most_probable(probabilities)[0])) == UNCLASSIFIED:
            return Explanation((table,))
        name, model, indicator = self.named_members[winner]
        inner = model.explain(indicator.apply(row, explaining), explaining)
        marked = dataclasses.replace(table, marked=(winner,))
        return Explanation((marked, *sections_of(name, inner.sections if inner else ())))

    def validate(self) -> None:
        super().validate()
        labels = list(range(len(self.schema.class_attribute.labels)))
        require(self.schema.class_attribute.is_nominal, "the class of a classifier is not nominal")
        require([each.label for each in self.indicators] == labels, "the classes are out of order")
        require(len(self.models) == len(labels), "there is not one model for each class")
        require(all(m.schema == self.models[0].schema for m in self.models), "a member has other attributes")
        require_alike(self.indicators[0].output(self.schema), self.models[0].schema)


def _probabilities(outputs: Floats) -> Floats:
    """A row is unclassified if some model has no output for it, or if no output is above 0."""
    return scaled_to_one(np.where(np.isnan(outputs).any(axis=1, keepdims=True), 0, outputs.clip(0, 1)))
