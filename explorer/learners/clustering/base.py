"""The base classes of clusterers and their models. The window and the command use only these."""

from __future__ import annotations

import dataclasses
from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, Self, TypeVar

import numpy as np

from explorer.core.arrays import Floats, Ints
from explorer.core.errors import UnsuitableData
from explorer.core.parameters import parameter
from explorer.core.progress import Progress
from explorer.core.stored import Stored, require, require_shape
from explorer.core.text.number_format import counted
from explorer.data.conform import conform
from explorer.data.dataset import Dataset
from explorer.data.schema import Schema
from explorer.filters.learned.replace_missing import ReplaceMissingValues
from explorer.learners.base import Stages
from explorer.learners.clustering.points import MAX_VALUE, Assignment, Points, sum_offsets
from explorer.learners.neighbours.metric import Metric
from explorer.learners.sections import Chart, Section, Series
from explorer.learners.unsupervised import Unsupervised

Step = TypeVar("Step")

NOISE = -1
"""The cluster of a row that belongs to none."""
MAX_CLUSTERS = 10_000
_MAX_SUMS = 1 << 23
_MAX_HISTORY_VALUES = 1 << 22


@dataclass(frozen=True, eq=False)
class ClusterModel(Stored, ABC):
    """A fitted clustering. Clusters are numbered from 0."""

    is_iterative: ClassVar[bool] = True
    """Whether it moves centres step by step."""
    has_noise: ClassVar[bool] = False
    """Whether it may give a row the cluster NOISE."""
    keeps_missing: ClassVar[bool] = False
    """Whether it measures missing values itself, so that `fillings` do not replace them."""

    schema: Schema
    """The attributes that it uses. None of them is the class."""
    fillings: Floats
    """For each attribute, the mean or mode that replaces a missing value."""
    iterations: int
    steps: tuple[Any, ...]
    """Its parameters at the start and after each iteration. Only the last are kept if they are too large."""

    @property
    @abstractmethod
    def centres(self) -> Floats:
        """Indexed [cluster, attribute]. A nominal attribute has its most common label."""

    @property
    def deviations(self) -> Floats | None:
        """The standard deviations, indexed like `centres`, if the model has them."""
        return None

    @property
    def own_metric(self) -> Metric | None:
        """How it measures distances, if it does."""
        return None

    @property
    def cluster_count(self) -> int:
        return len(self.centres)

    @property
    @abstractmethod
    def measure(self) -> str:
        """The name of the score."""

    @abstractmethod
    def assign(self, points: Points, progress: Progress) -> Assignment: ...

    @abstractmethod
    def __str__(self) -> str: ...

    @property
    def stages(self) -> Stages:
        return Stages("step", len(self.steps), len(self.steps) - 1)

    def at_stage(self, index: int) -> Self:
        """The model as it was at this step."""
        return dataclasses.replace(self, steps=(self.steps[index],))

    @abstractmethod
    def working(self, points: Points, progress: Progress) -> list[Section]:
        """Tables and charts that show how the model follows from its training rows."""

    def notes(self) -> list[str]:
        """Lines for the report on anything that a reader would not expect."""
        return []

    def points(self, data: Dataset, progress: Progress) -> Points:
        """From any data that has the model's attributes. A label that was never seen counts as missing."""
        return Points.of(conform(data, self.schema).data, self.fillings, progress, self.keeps_missing)

    def predict(self, data: Dataset, progress: Progress | None = None) -> Ints:
        """Each row's cluster, or NOISE."""
        progress = progress or Progress()
        return self.assign(self.points(data, progress), progress).clusters

    def predict_proba(self, data: Dataset, progress: Progress | None = None) -> Floats:
        """The probability of each cluster, indexed [row, cluster]."""
        return (self.predict(data, progress)[:, None] == np.arange(self.cluster_count)).astype(np.float64)

    def score_chart(self, scores: Sequence[float], caption: str) -> Chart:
        """A chart of the score after each iteration."""
        series = Series("", np.arange(len(scores), dtype=np.float64), np.array(scores), "line and points")
        name = self.measure.capitalize()
        return Chart(f"{name} as it learns", "Iterations done", name, (series,), caption, of_stages=True)

    def validate(self) -> None:
        attributes = self.schema.attributes
        require(attributes and self.schema.measurable.all(), "a clusterer has nothing to measure")
        require(self.steps or not self.is_iterative, "a clusterer has no clusters")
        require(self.schema.class_index is None, "a clusterer has a class")
        require_shape(self.fillings, (len(attributes),), "a clusterer's fillings")
        self.validate_values(self.fillings)

    def validate_values(self, values: Floats) -> None:
        counts = self.schema.label_counts
        is_legal = np.where(counts > 0, (values >= 0) & (values < counts), np.isfinite(values))
        require(is_legal.all(), "a clusterer holds a value that its attribute cannot have")


@dataclass(frozen=True)
class Clusterer(Unsupervised[ClusterModel], ABC):
    """Uses every attribute that it is given, the class too. Only strings are left out."""

    keeps_missing: ClassVar[bool] = False
    """As for its model."""

    @property
    def asked_count(self) -> int:
        """The number of clusters that its options ask for, or 1 if it finds that number itself."""
        return max(int(self.values().get("cluster_count", 1)), 1)

    def reuse(self, model: ClusterModel) -> ClusterModel | None:
        """This clusterer's model, if it can be made at once from another model of the same data."""
        return None

    @abstractmethod
    def cluster(self, schema: Schema, fillings: Floats, points: Points, progress: Progress) -> ClusterModel:
        """Fit the model. Unless it keeps missing values, `fillings` have replaced those of `points`."""

    def learn(self, data: Dataset, progress: Progress) -> ClusterModel:
        preparing, clustering = progress.split([1, 19])
        data = measurable(data)
        if not data.weights.all():
            data = data.take(data.weights > 0)
        fillings = ReplaceMissingValues().fit(data, preparing).numbers
        points = Points.of(data, fillings, preparing, self.keeps_missing)
        if (is_too_large := np.abs(points.ranges) >= MAX_VALUE).any():
            name = data.attributes[is_too_large.any(axis=0).argmax()].name
            raise UnsuitableData(f"{name} holds values of {MAX_VALUE:g} or more: normalize it, or ignore it")
        return self.cluster(data.schema, fillings, points, clustering)

    def refusal(self, data: Dataset) -> str | None:
        schema = data.schema
        counts = schema.label_counts[schema.measurable]
        if not len(counts):
            return f"{self.scheme_name()} needs a numeric or nominal attribute that is not ignored"
        if not data.weights.any():
            return super().refusal(data) or "No row to learn from has a weight above 0"
        if self.asked_count * int(sum_offsets(counts)[-1]) > _MAX_SUMS:
            widest = schema.attributes[(schema.label_counts * schema.measurable).argmax()]
            what = f"{widest.name}, which has {len(widest.labels):,} labels" if widest.labels else "more"
            return f"There is too much to count in each cluster: ask for fewer clusters, or ignore {what}"
        return None


class StepHistory(Generic[Step]):
    """Collects the steps of a fit. If they become too large together, only the last one is given back."""

    def __init__(self, values_per_step: int) -> None:
        self._steps_left = _MAX_HISTORY_VALUES // values_per_step
        self._steps: list[Step] = []

    def add(self, step: Step) -> None:
        self._steps_left -= 1
        if self._steps_left >= 0:
            self._steps.append(step)

    def ending_in(self, last: Step) -> tuple[Step, ...]:
        return tuple(self._steps) if self._steps_left >= 0 else (last,)


def measurable(data: Dataset, ignored: Collection[int] = ()) -> Dataset:
    """The attributes that a clusterer can use and that are not ignored. None of them is the class."""
    usable = data.schema.measurable
    if ignored or not usable.all():
        data = data.select([j for j in np.flatnonzero(usable).tolist() if j not in ignored])
    return data.with_schema(data.schema.without_class)


def cluster_count_parameter() -> Any:
    return parameter(
        2, "numClusters", "-N", "Clusters", "How many clusters to find.",
        low=1, high=MAX_CLUSTERS, slider=(1, 12), main=True,
    )  # fmt: skip


def iterations_parameter(default: int) -> Any:
    help = "Stops after this many iterations, even if the clusters are still changing."
    return parameter(default, "maxIterations", "-I", "Maximum iterations", help, low=1, slider=(1, default))


def missing_clusters_note(asked: int, found: int) -> list[str]:
    if found >= asked:
        return []
    reason = "the data has too few different rows, or some clusters became empty"
    return [f"Only {counted(found, 'cluster')} of the {asked:,} asked for: {reason}."]


def text_table(rows: Sequence[Sequence[str]], heading_rows: int) -> str:
    """Weka's layout: names on the left, numbers on the right, and a line under the heading."""
    names = max(len(row[0]) for row in rows)
    width = max(len(cell) for row in rows for cell in row[1:]) + 1
    lines = [(row[0].ljust(names) + "".join(c.rjust(width) for c in row[1:])).rstrip() for row in rows]
    lines.insert(heading_rows, "=" * max(map(len, lines)))
    return "\n".join(lines)
