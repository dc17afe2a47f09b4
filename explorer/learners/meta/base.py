"""What Vote, Stacking and ClassificationViaRegression share: a few members, each with its own name."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from explorer.core.arrays import Floats, Ints
from explorer.core.parameters import parameter
from explorer.core.progress import Progress
from explorer.core.system.threads import parallel_map
from explorer.data.dataset import Dataset
from explorer.filters.base import Chain, Transform
from explorer.learners.base import Learner, Model, Size
from explorer.learners.registry import LEARNERS
from explorer.learners.rules.zero_r import ZeroR

_MAX_LISTED_MEMBERS = 50


class Member(NamedTuple):
    name: str
    model: Model
    transform: Transform = Chain()
    """Turns rows of the whole model into rows of this member."""


@dataclass(frozen=True, eq=False)
class CombinedModel(Model):
    """Unlike those of bagging or boosting, its members are not stages: their order does not matter."""

    @property
    @abstractmethod
    def named_members(self) -> list[Member]: ...

    @abstractmethod
    def combine(self, data: Dataset, progress: Progress, testing: bool) -> Floats:
        """Combine the members' results into `distribution` or, if `testing`, `test_distribution`."""

    def distribution(self, data: Dataset, progress: Progress) -> Floats:
        return self.combine(data, progress, testing=False)

    def test_distribution(self, data: Dataset, progress: Progress) -> Floats:
        return self.combine(data, progress, testing=True)

    @property
    def members(self) -> tuple[Model, ...]:
        return tuple(member.model for member in self.named_members)

    @property
    def used_attributes(self) -> set[int]:
        return set().union(*(m.transform.needs(m.model.used_attributes) for m in self.named_members))

    @property
    def size(self) -> Size:
        return Size(len(self.members), "member")


def learners_parameter(help: str) -> Any:
    details = {"family": lambda: LEARNERS, "low": 1, "high": _MAX_LISTED_MEMBERS, "main": True}
    return parameter((ZeroR(),), "classifiers", "-B", "Members", help, **details)


def member_names(learners: Sequence[Learner]) -> list[str]:
    """Such as J48-1. The number tells apart two members of one kind."""
    return [f"{learner.scheme_name()}-{number}" for number, learner in enumerate(learners, 1)]


def first_refusal(learners: Sequence[Learner], data: Dataset) -> str | None:
    return next(filter(None, (learner.refusal(data) for learner in learners)), None)


def fit_each(learners: Sequence[Learner], data: Dataset, progress: Progress) -> tuple[Model, ...]:
    parts = progress.split(len(learners))
    return tuple(parallel_map(lambda index: learners[index].fit(data, parts[index]), range(len(learners))))


def predict_each(models: Sequence[Model], data: Dataset, progress: Progress, testing: bool = False) -> Floats:
    """Indexed [member, row, class]."""
    parts = progress.split(len(models))

    def predict(index: int) -> Floats:
        progress.check()
        model = models[index]
        return (model.test_distribution if testing else model.distribution)(data, parts[index])

    return np.array(parallel_map(predict, range(len(models))))


def scaled_to_one(scores: Floats) -> Floats:
    """Each row divided by its sum. A row of zeros stays so, and is unclassified."""
    totals = scores.sum(axis=1, keepdims=True)
    return np.divide(scores, totals, out=np.zeros_like(scores), where=totals > 0)


def certain_of(classes: Ints, class_count: int) -> Floats:
    """For each row, the probability 1 for its class. An unclassified row gets only zeros."""
    return (classes[:, None] == np.arange(class_count)).astype(np.float64)
