"""The base classes of learners and models. The window, the command and the library use only these."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from explorer.core.arrays import Floats, Ints
from explorer.core.errors import UnsuitableData
from explorer.core.parameters import Configurable
from explorer.core.progress import Progress
from explorer.core.stored import Stored, require
from explorer.core.text.number_format import counted
from explorer.data.conform import Conformed, conform
from explorer.data.costs import least_cost
from explorer.data.dataset import Dataset
from explorer.data.schema import Schema
from explorer.filters.base import Chain, Transform
from explorer.learners.sections import Explanation, Section

UNCLASSIFIED = -1


class Size(NamedTuple):
    number: int
    unit: str
    """In the singular: "node", "rule"."""

    def __str__(self) -> str:
        return counted(self.number, self.unit)


class Stages(NamedTuple):
    """The steps through which a model was built: boosting rounds, or ever smaller subtrees."""

    noun: str
    total: int
    chosen: int
    """The index of the stage that is the final model."""


class Stage(NamedTuple):
    model: Model
    """The model as it was at this stage."""
    caption: str
    newest_member: Model | None = None
    row_weights: Floats | None = None
    """The weight that each row of the given data had when that member was trained."""


class Landmarks(NamedTuple):
    """Training rows that a plot should circle, such as support vectors or prototypes."""

    name: str
    row_ids: Ints


@dataclass(frozen=True, eq=False)
class Model(Stored, ABC):
    """Immutable. `predict` and `predict_proba` take any data; other methods take data in `schema`."""

    schema: Schema

    @abstractmethod
    def distribution(self, data: Dataset, progress: Progress) -> Floats:
        """A row of class probabilities for each row, all 0 if unclassified; one column for a numeric class.

        No row's result depends on the other rows, and the class column is never read.
        """

    @abstractmethod
    def __str__(self) -> str: ...

    def test_distribution(self, data: Dataset, progress: Progress) -> Floats:
        """`distribution` for a test set. It differs only where asked to repeat a fault of Weka's."""
        return self.distribution(data, progress)

    def votes(self, data: Dataset, progress: Progress) -> Ints:
        """Each row's predicted class, as a code."""
        return self.decide(self.distribution(data, progress))

    def decide(self, distribution: Floats) -> Ints:
        """The class predicted from each row's probabilities. All scores, plots and texts use this."""
        costs = self.decision_costs
        return most_probable(distribution) if costs is None else cheapest_class(distribution, costs)

    @property
    def decision_costs(self) -> Floats | None:
        """The cost matrix, if the class of least expected cost is predicted and not the most probable one."""
        return None

    def labelled_by_cost(self, matrix: Floats) -> Model:
        """The same model, but its text and drawing name the class of least expected cost."""
        return self

    def with_class_of_interest(self, positive: int) -> Model:
        """The same model, but its text and working are about this class, where they must choose one."""
        return self

    @property
    def used_attributes(self) -> set[int]:
        """The attributes of `schema` on which predictions can depend. New data may lack the others."""
        return set(self.schema.predictors)

    def conform(self, data: Dataset) -> Conformed:
        return conform(data, self.schema, needed=sorted(self.used_attributes))

    @property
    def innermost(self) -> Model:
        """The model inside all wrappers."""
        return inside[1].innermost if (inside := self.unwrap()) else self

    def unwrap(self) -> tuple[Transform, Model] | None:
        """For a wrapper: the transform that rows go through, and the inner model as it is to be shown."""
        return None

    def split_recipe(self) -> tuple[Transform, Model]:
        """The learned steps of the recipe that this model carries, and the model without the recipe."""
        return Chain(), self

    @property
    def source_schema(self) -> Schema:
        """The attributes of the training data as it was read, before any recipe."""
        return self.schema

    def source_columns(self, attributes: set[int]) -> set[int]:
        """The attributes of `source_schema` from which these attributes of `schema` are made."""
        return attributes

    def needed_columns(self, with_class: bool = False) -> set[int]:
        """The attributes of `source_schema` on which predictions can depend."""
        return self.source_columns(
            self.used_attributes | ({self.schema.chosen_class} if with_class else set())
        )

    def for_prediction(self) -> Model:
        """This model without the parts that only its working needs. It prints and predicts the same."""
        return self

    def predict_proba(self, data: Dataset, progress: Progress | None = None) -> Floats:
        """A row for each row, and a column for each class in declared order."""
        if self.schema.class_attribute.is_numeric:
            raise UnsuitableData("A numeric class has no probabilities: use predict")
        return self.distribution(self.conform(data).data, progress or Progress())

    def predict(self, data: Dataset, progress: Progress | None = None) -> NDArray[Any]:
        """Each row's label (None if unclassified), or its number."""
        if self.schema.class_attribute.is_numeric:
            return self.distribution(self.conform(data).data, progress or Progress())[:, 0]
        labels = np.array([*self.schema.class_attribute.labels, None], object)
        return labels[self.decide(self.predict_proba(data, progress))]

    @property
    def size(self) -> Size | None:
        return None

    @property
    def members(self) -> tuple[Model, ...]:
        """The models of an ensemble."""
        return ()

    @property
    def search_record(self) -> str:
        """If a time limit decided how far the learner got: what `Learner.repeating` needs to get as far."""
        return ""

    def notes(self, data: Dataset) -> list[str]:
        """Lines for the report, given the training data, on anything that a reader would not expect."""
        used = self.used_attributes  # an ensemble's members may count the words of a string
        unused = (a for j, a in enumerate(self.schema.attributes) if j not in used)
        strings = [a.name for a in unused if a.kind == "string"]
        return [f"String attributes are left out of learning: {', '.join(strings)}."] if strings else []

    def test_notes(self, test: Dataset, distribution: Floats, progress: Progress) -> list[str]:
        """Lines for the report, given test rows and their `test_distribution`."""
        return []

    def working(self, data: Dataset, progress: Progress) -> list[Section]:
        """The calculations that lead from the training data to this model."""
        return []

    def explain(self, row: Dataset, progress: Progress) -> Explanation | None:
        """The calculations that lead to the prediction for a dataset of one row."""
        return None

    def without_row(self, row_id: int) -> Model:
        """If the model stores its training rows, a copy without this row. Otherwise the model itself."""
        return self

    @property
    def stages(self) -> Stages | None:
        return None

    def stage(self, index: int, data: Dataset, progress: Progress) -> Stage:
        """One of `stages`, given the training data."""
        raise IndexError(index)

    @property
    def landmarks(self) -> Landmarks | None:
        return None

    def margin(self, data: Dataset, progress: Progress) -> Floats | None:
        """For a model with a margin, a score for each row that is -1 and 1 on the margin's two edges."""
        return None

    def validate(self) -> None:
        require(self.schema.class_index is not None, "a model has no class")
        require(self.schema.class_count > 0, "a model's class has no labels")


_NEAREST = {
    "OneR": "DecisionStump",
    "AdaBoostM1": "RandomForest",
    "NaiveBayes": "LinearRegression",
    "NaiveBayesMultinomial": "LinearRegression",
    "Logistic": "LinearRegression",
    "SMO": "LinearRegression",
    "LinearRegression": "Logistic",
    "ClassificationViaRegression": "LinearRegression",
}
"""For a learner that takes only one kind of class, the most similar one for the other kind."""
_FOR_ANY_CLASS = "CART"


@dataclass(frozen=True)
class Learner(Configurable, ABC):
    predicts_labels: ClassVar[bool] = True
    predicts_numbers: ClassVar[bool] = False
    resampled_when_boosted: ClassVar[bool] = False
    """Weka's version cannot use weights, so boosting gives it samples drawn by weight."""
    weights_equal_repeats: ClassVar[bool] = False
    """A row of weight 3 gives the same model as three copies, so bagging may hold repeats as weights."""

    def fit(self, data: Dataset, progress: Progress | None = None) -> Model:
        """Raises UnsuitableData, with the reason, if it cannot take the data."""
        progress = progress or Progress()
        progress.check()
        if reason := self.refusal(data):
            raise UnsuitableData(reason)
        model = self.learn(self.training_rows(data), progress)
        progress.report(1)
        return model

    @abstractmethod
    def learn(self, data: Dataset, progress: Progress) -> Model:
        """Fit to the `training_rows` of data that has passed `refusal`."""

    @property
    def seen_row_ids(self) -> Ints | None:
        """The rows that the user saw while making this learner's settings. They are never test rows."""
        inner = (value.seen_row_ids for value in self.parts().values() if isinstance(value, Learner))
        return next((seen for seen in inner if seen is not None), None)

    @property
    def learns_only_from_seen_rows(self) -> bool:
        """Whether it is given no other rows, so that its model and its working reveal no test row."""
        return False

    def rows_to_learn_from(self, data: Dataset) -> Dataset:
        """Seen rows are put in the file's order, so that every fold gives the same model."""
        if not self.learns_only_from_seen_rows or (seen := self.seen_row_ids) is None:
            return data
        order = np.argsort(data.row_ids, kind="stable")
        return data.take(order[np.isin(data.row_ids[order], seen)])

    @property
    def planned_seconds(self) -> float:
        """How long one fit takes, for a learner that searches until its time is up. Otherwise 0."""
        return 0.0

    def aimed_at(self, score: str, positive: str, costs: str) -> Learner:
        """A learner that searches for the best model takes the test's score, class of interest and costs."""
        return self

    def repeating(self, records: Sequence[str]) -> Learner:
        """The learner that makes again the models that have these `search_record`s."""
        return self

    @property
    def nearest_name(self) -> str:
        """The learner to try if this one cannot take the class."""
        return _NEAREST.get(self.scheme_name(), _FOR_ANY_CLASS)

    def training_rows(self, data: Dataset) -> Dataset:
        return data.with_known_class()

    def refusal(self, data: Dataset) -> str | None:
        """Why this learner cannot take the data, and what would help."""
        if data.schema.class_index is None:
            return "No class is chosen: choose the attribute to predict"
        name, target = self.scheme_name(), data.schema.class_attribute
        if target.kind == "string":
            return f"The class {target.name} is free text: make it nominal, or choose another class"
        if target.is_numeric and not self.predicts_numbers:
            return (
                f"{name} needs a nominal class, but {target.name} is {target.kind}: "
                "if its values are codes, Retype it as nominal; "
                f"otherwise choose a learner such as {self.nearest_name}"
            )
        if target.is_nominal and not self.predicts_labels:
            return (
                f"{name} needs a numeric class, but {target.name} is nominal: "
                f"choose another class, or a learner such as {self.nearest_name}"
            )
        if len(data) == 0:
            return "The data has no rows to learn from"
        if not data.with_known_class().weights.any():
            return f"No row to learn from has a value for the class {target.name} and a weight above 0"
        return None


def most_probable(distribution: Floats) -> Ints:
    """Each row's first maximum, or UNCLASSIFIED where all are 0."""
    best = distribution.argmax(axis=1)
    return np.where(distribution[np.arange(len(best)), best] > 0, best, UNCLASSIFIED).astype(np.int32)


def cheapest_class(distribution: Floats, matrix: Floats) -> Ints:
    """Each row's first class of least expected cost, or UNCLASSIFIED where all probabilities are 0."""
    return np.where(distribution.any(axis=1), least_cost(distribution, matrix), UNCLASSIFIED).astype(np.int32)
