"""A step of the recipe that adds a learner's predictions as attributes."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from explorer.core.arrays import Floats, Ints
from explorer.core.errors import OptionError, UnsuitableData
from explorer.core.lazy import lazy
from explorer.core.parameters import When, parameter
from explorer.core.progress import Progress
from explorer.core.stored import require
from explorer.data import sparse
from explorer.data.dataset import Dataset
from explorer.data.schema import Attribute, Schema
from explorer.filters.attribute_ranges import unused_name
from explorer.filters.base import Filter, Transform, require_alike
from explorer.filters.column_ops import NO_ORIGIN, Column, Computed, kept_columns
from explorer.learners.base import UNCLASSIFIED, Learner, Model
from explorer.learners.registry import LEARNERS
from explorer.learners.rules.zero_r import ZeroR


@dataclass(frozen=True)
class AddClassification(Filter):
    title = "Add a learner's predictions"
    summary = "Trains a learner, and adds its prediction, probabilities or error for each row as attributes."
    changes = ("made",)
    shaped_by_class = True

    learner: Learner = parameter(
        ZeroR(), "classifier", "-W", "Learner", "The learner that predicts.",
        family=lambda: LEARNERS, main=True,
    )  # fmt: skip
    classification: bool = parameter(
        False, "outputClassification", "-classification", "Add the prediction",
        "Adds the predicted class, or number.", main=True,
    )  # fmt: skip
    distribution: bool = parameter(
        False, "outputDistribution", "-distribution", "Add the probabilities",
        "Adds the probability of each class.", main=True,
    )  # fmt: skip
    error: bool = parameter(
        False, "outputErrorFlag", "-error", "Add the error",
        "Adds whether the prediction is wrong, or by how much. It is missing in test rows and new data.",
        main=True,
    )  # fmt: skip
    replaces_class: bool = parameter(
        False, "removeOldClass", "-remove-old-class", "Replace the class",
        "The prediction becomes the class that is learned. Tests still score against the true class.",
        applies=When(lambda values: values.classification, "Only with the prediction"),
    )  # fmt: skip

    def fit(self, data: Dataset, progress: Progress) -> Transform:
        inputs = _inputs(data.schema)
        self.added_attributes(data.schema)  # a wrong option is reported before the long work
        model = self.learner.fit(data.select([*inputs.tolist(), data.schema.chosen_class]), progress)
        return self._transform(Classified, data.schema, step=self, model=model.for_prediction())

    def outline(self, schema: Schema) -> Transform:
        return self._transform(Computed, schema)

    def describe(self) -> str:
        return f"Add the predictions of {self.learner.spec}"

    def added_attributes(self, schema: Schema) -> list[Attribute]:
        target = schema.class_attribute
        if target.kind == "string":
            raise UnsuitableData(f"AddClassification cannot predict {target.name}, which is free text")
        if self.replaces_class and not self.classification:
            raise OptionError("AddClassification: to replace the class, add the prediction (-classification)")
        added = [replace(target, name="classification")] * self.classification
        if self.distribution:
            names = [f"distribution_{label}" for label in target.labels] or ["distribution"]
            added += map(Attribute, names)
        if self.error:
            added.append(
                Attribute("error", "nominal", ("no", "yes")) if target.labels else Attribute("error")
            )
        if not added:
            raise OptionError(
                "AddClassification: choose what to add: the prediction (-classification), "
                "the probabilities (-distribution) or the error (-error)"
            )
        taken = {attribute.name for attribute in schema.attributes}
        return [replace(attribute, name=unused_name(attribute.name, taken)) for attribute in added]

    def _transform(self, kind: type[Computed], schema: Schema, **fields: Any) -> Computed:
        added, kept = self.added_attributes(schema), kept_columns(schema)
        if self.replaces_class:
            del kept[schema.chosen_class]
        made = kind.of(schema, [*kept, *map(Column, added)], inputs=_inputs(schema), **fields)
        return (
            replace(made, schema=Schema(made.schema.attributes, len(kept))) if self.replaces_class else made
        )


@dataclass(frozen=True, eq=False)
class Classified(Computed, tag="Classified"):
    """The last attributes are what `model` says of each row. Its schema is the inputs, and then the class."""

    step: AddClassification
    model: Model

    @lazy
    def _sources_of_new_columns(self) -> tuple[int, ...]:
        return tuple(int(self.inputs[j]) for j in sorted(self.model.used_attributes))

    def compute(self, inputs: Dataset, progress: Progress) -> Floats:
        # The error is computed from the class, so in a test row it would give the answer away.
        return self._predictions(inputs, np.full(len(inputs), np.nan), progress)

    def apply_to_training(self, data: Dataset, progress: Progress) -> Dataset:
        if not self.step.error:
            return self.apply(data, progress)
        applying, predicting = progress.split(2)
        made = self.apply(data, applying)
        errors = self._predictions(data.select(self.inputs.tolist()), data.target, predicting)[-1]
        return made.with_columns(made.schema, {len(made.attributes) - 1: errors})

    def _predictions(self, inputs: Dataset, actual: Floats, progress: Progress) -> Floats:
        """The added columns, indexed [column, position]."""
        target = self.model.schema.class_attribute
        distribution = self.model.distribution(_with_missing_class(inputs, target), progress)
        predicted = distribution[:, 0]
        errors = predicted - actual
        if target.is_nominal:
            codes = self.model.decide(distribution)
            predicted = np.where(codes == UNCLASSIFIED, np.nan, codes)
            errors = np.where(np.isnan(actual), np.nan, predicted != actual)
        step = self.step
        outputs = [
            (step.classification, predicted),
            (step.distribution, distribution.T),
            (step.error, errors),
        ]
        return np.vstack([columns for is_wanted, columns in outputs if is_wanted])

    def validate(self) -> None:
        super().validate()
        require(self.source.class_index is not None, "a step has no class to predict")
        read = (*(self.source.attributes[j] for j in self.inputs), self.source.class_attribute)
        require_alike(Schema(read, len(self.inputs)), self.model.schema)
        require(self.step.classification or self.step.distribution or self.step.error, "a step adds nothing")
        added = tuple(self.schema.attributes[j] for j in np.flatnonzero(self.origins == NO_ORIGIN))
        require_alike(Schema(added, None), Schema(tuple(self.step.added_attributes(self.source)), None))


def _inputs(schema: Schema) -> Ints:
    return np.delete(np.arange(len(schema.attributes), dtype=np.int32), schema.chosen_class)


def _with_missing_class(inputs: Dataset, target: Attribute) -> Dataset:
    count, missing = len(inputs.attributes), np.full((1, len(inputs)), np.nan)
    schema = Schema((*inputs.attributes, target), count)
    if inputs.store.is_sparse:
        columns = sparse.sparse_columns(inputs, range(count))
        return inputs.with_values(schema, sparse.stacked([columns, missing], len(inputs)))
    return inputs.with_values(schema, np.vstack([inputs.values, missing]))
