"""Stacking: a meta-learner learns how to combine the predictions of several members."""

from __future__ import annotations

import dataclasses
import hashlib
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from explorer.core.arrays import Floats, Ints
from explorer.core.errors import UnsuitableData
from explorer.core.parameters import parameter, seed_parameter
from explorer.core.progress import Progress
from explorer.core.stored import require
from explorer.core.system.threads import parallel_map
from explorer.core.text.number_format import counted
from explorer.data.dataset import Dataset
from explorer.data.folds import Fold, cross_validation_folds
from explorer.data.schema import Attribute, Schema
from explorer.filters.base import Transform, require_alike, require_size_within_limit
from explorer.learners.base import Learner, Model, Size
from explorer.learners.fit_cache import CacheSlot
from explorer.learners.meta.base import (
    CombinedModel,
    Member,
    first_refusal,
    fit_each,
    learners_parameter,
    member_names,
    predict_each,
)
from explorer.learners.meta.tables import disagreement_tables, prediction_table, score_table, sections_of
from explorer.learners.registry import LEARNERS
from explorer.learners.rules.zero_r import ZeroR
from explorer.learners.sections import Explanation, Note, Section

_META = "Meta-learner"
_IGNORES_MEMBERS = (
    "The meta-learner is ZeroR, which ignores the members: "
    "choose one such as Logistic, or LinearRegression for a numeric class."
)


@dataclass(frozen=True)
class Stacking(Learner):
    """Wolpert (1992), "Stacked generalization", Neural Networks 5."""

    title = "Stacking"
    summary = "Trains one learner to combine the predictions of several others."
    predicts_numbers = True
    resampled_when_boosted = True

    members: tuple[Learner, ...] = learners_parameter("The learners whose predictions are combined.")
    meta: Learner = parameter(
        ZeroR(),
        "metaClassifier",
        "-M",
        _META,
        "Learns the class from the members' predictions. Logistic and LinearRegression are usual choices.",
        family=lambda: LEARNERS,
        main=True,
    )
    folds: int = parameter(
        10,
        "numFolds",
        "-X",
        "Inner folds",
        "The meta-learner learns from predictions for held-out rows, made with this many folds.",
        low=2,
        slider=(2, 20),
    )
    seed: int = seed_parameter()

    def refusal(self, data: Dataset) -> str | None:
        if reason := super().refusal(data) or first_refusal(self.members, data):
            return reason
        if len(data.with_known_class()) < 2:
            return "Stacking holds rows out, so it needs at least 2 rows that have a class"
        return None

    def learn(self, data: Dataset, progress: Progress) -> Model:
        holding_out, combining, finishing = progress.split([self.folds, 1, 1])
        folds = self.inner_folds(data, progress)
        meta_rows = self.meta_rows(data, folds, holding_out)
        try:
            meta = self.meta.fit(meta_rows, combining)
        except UnsuitableData as refusal:
            raise UnsuitableData(
                f"The meta-learner cannot take the members' predictions. {refusal}"
            ) from None
        # Weka's members see the rows in the order of the folds. Folds by time may leave some rows out.
        order = folds[0].arrangement
        models = fit_each(self.members, data.take(order) if len(order) == len(data) else data, finishing)
        return StackingModel(data.schema, MemberPredictions(models, self, meta_rows.schema), meta)

    def inner_folds(self, data: Dataset, progress: Progress) -> list[Fold]:
        return cross_validation_folds(data, min(self.folds, len(data)), self.seed, progress)

    def meta_rows(self, data: Dataset, folds: list[Fold], progress: Progress) -> Dataset:
        """What the meta-learner learns from: each member's prediction for a row that it has not seen."""
        schema = self.meta_schema(data.schema)
        require_size_within_limit("Stacking", len(data), len(schema.attributes), "use fewer members")
        parts = zip(self.members, progress.split(len(self.members)), strict=True)
        results = np.array([self._held_out(member, data, folds, part) for member, part in parts])
        tested: Ints = np.concatenate([fold.test() for fold in folds])
        return _as_table(results, data.take(tested), schema)

    def _held_out(self, member: Learner, data: Dataset, folds: list[Fold], progress: Progress) -> Floats:
        """In the order of the folds. It is kept, so that a change to another learner need not repeat it."""
        weights = hashlib.sha256(data.weights.data).digest()
        slot = CacheSlot(
            data, (Stacking, member, self.folds, self.seed, data.schema, weights, data.fold_keys)
        )
        if (cached := slot.get()) is not None:
            progress.report(1)
            return cached
        parts = progress.split(len(folds))

        def predict(index: int) -> Floats:
            model = member.fit(data.take(folds[index].training()), parts[index])
            return model.test_distribution(data.take(folds[index].test()), Progress(progress))

        results = np.concatenate(parallel_map(predict, range(len(folds))))
        progress.check()
        slot.put(results, results.nbytes)
        return results

    def meta_schema(self, schema: Schema) -> Schema:
        target = schema.class_attribute
        endings = [f":{label}" for label in target.labels] or [""]
        columns = (Attribute(name + ending) for name in member_names(self.members) for ending in endings)
        return Schema.with_last_as_class((*columns, target))


def _as_table(results: Floats, data: Dataset, schema: Schema) -> Dataset:
    """From results indexed [member, row, class], a column for each member and class, and then the class."""
    columns = [column for result in results for column in result.T]
    return data.with_values(schema, np.array([*columns, data.target]))


@dataclass(frozen=True, eq=False)
class MemberPredictions(Transform, tag="MemberPredictions"):
    """Replaces the attributes of a row by what the members predict for it."""

    models: tuple[Model, ...]
    learner: Stacking
    schema: Schema

    def apply(self, data: Dataset, progress: Progress, testing: bool = False) -> Dataset:
        return _as_table(predict_each(self.models, data, progress, testing), data, self.schema)

    def apply_to_training(self, data: Dataset, progress: Progress) -> Dataset:
        data = data.with_known_class()
        return self.learner.meta_rows(data, self.learner.inner_folds(data, progress), progress)

    def needs(self, outputs: Iterable[int]) -> set[int]:
        return set().union(*(model.used_attributes for model in self.models))

    def output(self, source: Schema) -> Schema:
        require(all(model.schema == source for model in self.models), "a member has other attributes")
        require(len(self.models) == len(self.learner.members), "a stack has the wrong number of members")
        require_alike(self.learner.meta_schema(source), self.schema)
        return self.schema


@dataclass(frozen=True, eq=False)
class StackingModel(CombinedModel, tag="StackingModel"):
    predictions: MemberPredictions
    meta: Model

    @property
    def _names(self) -> list[str]:
        return member_names(self.predictions.learner.members)

    @property
    def named_members(self) -> list[Member]:
        return [
            *map(Member, self._names, self.predictions.models),
            Member(_META, self.meta, self.predictions),
        ]

    @property
    def size(self) -> Size:
        return Size(len(self.predictions.models), "member")

    def combine(self, data: Dataset, progress: Progress, testing: bool) -> Floats:
        predicting, combining = progress.split([9, 1])
        rows = self.predictions.apply(data, predicting, testing)
        return (self.meta.test_distribution if testing else self.meta.distribution)(rows, combining)

    @property
    def decision_costs(self) -> Floats | None:
        return self.meta.decision_costs

    def labelled_by_cost(self, matrix: Floats) -> Model:
        return dataclasses.replace(self, meta=self.meta.labelled_by_cost(matrix))

    def with_class_of_interest(self, positive: int) -> Model:
        meta = self.meta.with_class_of_interest(positive)
        return self if meta is self.meta else dataclasses.replace(self, meta=meta)

    def __str__(self) -> str:
        members = "".join(f"{model}\n\n" for model in self.predictions.models)
        return f"Stacking\n\nBase classifiers\n\n{members}\n\nMeta classifier\n\n{self.meta}"

    def notes(self, data: Dataset) -> list[str]:
        return [*super().notes(data), *[_IGNORES_MEMBERS] * isinstance(self.predictions.learner.meta, ZeroR)]

    def working(self, data: Dataset, progress: Progress) -> list[Section]:
        holding_out, combining = progress.split([9, 1])
        rows, names = self.predictions.apply_to_training(data, holding_out), self._names
        results = rows.values[:-1].reshape(len(names), self.schema.class_count, -1).transpose(0, 2, 1)
        method = Note(
            "Inner cross-validation gives each member's predictions for rows that it has not seen. "
            f"The meta-learner learns the class from these, in {counted(len(rows), 'row')}. "
            "Each member is then trained again on all the rows."
        )
        why = "Measured by the inner cross-validation, on the training rows only."
        return [
            method,
            score_table("Each member on held-out rows", names, list(results), rows, why),
            *sections_of(_META, self.meta.working(rows, combining)),
            *disagreement_tables(names, results, rows),
        ]

    def explain(self, row: Dataset, progress: Progress) -> Explanation:
        predicting, combining = progress.split(2)
        results = predict_each(self.predictions.models, row, predicting)
        meta = self.meta.explain(_as_table(results, row, self.predictions.schema), combining)
        members = prediction_table(self._names, results[:, 0], self.schema.class_attribute)
        return Explanation((members, *sections_of(_META, meta.sections if meta else ())))

    def validate(self) -> None:
        super().validate()
        require_alike(self.predictions.output(self.schema), self.meta.schema)
