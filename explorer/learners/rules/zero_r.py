"""ZeroR: the baseline that every other learner should beat.

This is the smallest example of a learner. A Learner needs a title, a summary and `learn`. Its Model needs
`distribution`, `__str__` and `validate`. The other methods are optional.
"""

import dataclasses
from dataclasses import dataclass

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.progress import Progress
from explorer.core.stored import require_shape
from explorer.core.text.number_format import full
from explorer.data.dataset import Dataset
from explorer.data.summary import SQUARABLE
from explorer.data.value_format import mean_texts
from explorer.learners.base import Learner, Model
from explorer.learners.sections import Note, Section, Table


@dataclass(frozen=True)
class ZeroR(Learner):
    title = "Baseline"
    summary = "Always predicts the commonest class, or the mean."
    predicts_numbers = True
    weights_equal_repeats = True

    def learn(self, data: Dataset, progress: Progress) -> Model:
        return ZeroRModel(data.schema, prior(data))


def prior(data: Dataset) -> Floats:
    """The probability of each class, or the mean of a numeric class."""
    if data.schema.class_attribute.is_nominal:
        counts = data.class_weights() + 1  # Laplace's correction
        return counts / counts.sum()
    known = data.with_known_class()
    total = known.weights.sum()
    unit = 2.0**64 if np.abs(known.target).max(initial=0) > SQUARABLE else 1  # huge values would overflow
    return np.array([(known.weights * (known.target / unit)).sum() / total * unit if total else np.nan])


@dataclass(frozen=True, eq=False)
class ZeroRModel(Model, tag="ZeroRModel"):
    """A model file holds the fields, under the name that `tag` gives."""

    prediction: Floats
    """What `prior` gave for the training rows."""
    costs: Floats | None = None
    """A cost matrix, if the class of least expected cost is predicted."""

    @property
    def decision_costs(self) -> Floats | None:
        return self.costs

    def labelled_by_cost(self, matrix: Floats) -> Model:
        return dataclasses.replace(self, costs=matrix)

    @property
    def _predicted_class(self) -> int:
        return int(self.decide(self.prediction[None])[0])

    @property
    def used_attributes(self) -> set[int]:
        return set()

    def distribution(self, data: Dataset, progress: Progress) -> Floats:
        return np.full((len(data), len(self.prediction)), self.prediction)

    def __str__(self) -> str:
        target = self.schema.class_attribute
        if target.is_nominal:
            value = target.labels[self._predicted_class]
        elif target.kind == "date":
            value = mean_texts(target, self.prediction)[0]
        else:
            value = full(self.prediction[0])
        return f"ZeroR predicts class value: {value}"

    def working(self, data: Dataset, progress: Progress) -> list[Section]:
        target = self.schema.class_attribute
        if target.is_numeric:
            mean = mean_texts(target, self.prediction)[0]
            return [Note(f"Every row is given the mean of {target.name}: {mean}.")]
        rows = zip(target.labels, data.class_weights().tolist(), self.prediction.tolist(), strict=True)
        return [
            Table(
                "Rows of each class",
                ("Class", "Rows", "Probability"),
                tuple(rows),
                caption="Each count starts at 1, so that no class is impossible.",
                marked=(self._predicted_class,),
                bars=1,
            )
        ]

    def validate(self) -> None:
        super().validate()
        require_shape(self.prediction, (self.schema.class_count,), "ZeroR's prediction")
        if self.costs is not None:
            require_shape(self.costs, (self.schema.class_count,) * 2, "ZeroR's costs")
