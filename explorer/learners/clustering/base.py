"""What every clusterer and its model is. The window, the command and the library know no more than this."""

from __future__ import annotations

import dataclasses
import math
from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, Generic, Self, TypeVar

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
from explorer.learners.clustering.lloyd import centre_of
from explorer.learners.clustering.points import LARGEST, Assignment, Points, slots_of
from explorer.learners.sections import Chart, Section, Series
from explorer.learners.unsupervised import Unsupervised

Step = TypeVar("Step")

MOST_CLUSTERS = 10_000
_MOST_TOTALS = 1 << 23
_MOST_TRAIL_VALUES = 1 << 22


@dataclass(frozen=True, eq=False)
class ClusterModel(Stored, ABC):
    """Immutable. Clusters are numbered from 0."""

    schema: Schema
    """The attributes that it measures, and no class."""
    fillings: Floats
    """The mean or mode that stands in for each attribute's missing values."""
    iterations: int
    steps: tuple[Any, ...]
    """Its figures at the start and after each iteration; or only the last, if they were too many to keep."""

    @property
    @abstractmethod
    def centres(self) -> Floats:
        """Indexed [cluster, attribute], with the commonest label of a nominal attribute."""

    @property
    def deviations(self) -> Floats | None:
        """Like `centres`, if clusters have a spread."""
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
        """The model as it stood then, with no stages of its own."""
        return dataclasses.replace(self, steps=(self.steps[index],))

    @abstractmethod
    def working(self, points: Points, progress: Progress) -> list[Section]:
        """How the model follows from the rows to which it was fitted."""

    def notes(self) -> list[str]:
        """Lines for the report on anything that a reader would not expect."""
        return []

    def points(self, data: Dataset, progress: Progress) -> Points:
        """Any data with these attributes. Labels that were never seen count as missing."""
        return Points.of(conform(data, self.schema).data, self.fillings, progress)

    def predict(self, data: Dataset, progress: Progress | None = None) -> Ints:
        """Each row's cluster."""
        progress = progress or Progress()
        return self.assign(self.points(data, progress), progress).clusters

    def predict_proba(self, data: Dataset, progress: Progress | None = None) -> Floats:
        """A row for each row, and a column for each cluster."""
        return (self.predict(data, progress)[:, None] == np.arange(self.cluster_count)).astype(np.float64)

    def score_chart(self, scores: Sequence[float], caption: str) -> Chart:
        """Of a score for each stage."""
        series = Series("", np.arange(len(scores), dtype=np.float64), np.array(scores), "line and points")
        name = self.measure.capitalize()
        return Chart(f"{name} as it learns", "Iterations done", name, (series,), caption, of_stages=True)

    def validate(self) -> None:
        attributes = self.schema.attributes
        require(attributes and self.schema.measurable.all(), "a clusterer has nothing to measure")
        require(self.steps, "a clusterer has no clusters")
        require(self.schema.class_index is None, "a clusterer has a class")
        require_shape(self.fillings, (len(attributes),), "a clusterer's fillings")
        self.validate_values(self.fillings)

    def validate_values(self, values: Floats) -> None:
        counts = self.schema.label_counts
        is_legal = np.where(counts > 0, (values >= 0) & (values < counts), np.isfinite(values))
        require(is_legal.all(), "a clusterer holds a value that its attribute cannot have")


@dataclass(frozen=True)
class Clusterer(Unsupervised[ClusterModel], ABC):
    """Uses every attribute that it is given, the class too, but leaves out free text."""

    cluster_count: int

    @abstractmethod
    def group(self, schema: Schema, fillings: Floats, points: Points, progress: Progress) -> ClusterModel: ...

    def learn(self, data: Dataset, progress: Progress) -> ClusterModel:
        measuring, grouping = progress.split([1, 19])
        data = measurable(data)
        if np.count_nonzero(data.weights) < len(data):
            data = data.take(data.weights > 0)
        points, fillings = _filled(data, measuring)
        if np.count_nonzero(is_vast := np.abs(points.ranges) >= LARGEST):
            name = data.attributes[is_vast.any(axis=0).argmax()].name
            raise UnsuitableData(f"{name} holds values of {LARGEST:g} or more: normalize it, or ignore it")
        return self.group(data.schema, fillings, points, grouping)

    def refusal(self, data: Dataset) -> str | None:
        schema = data.schema
        counts = schema.label_counts[schema.measurable]
        if not len(counts):
            return f"{self.scheme_name()} needs a numeric or nominal attribute that is not ignored"
        if not np.count_nonzero(data.weights):
            return super().refusal(data) or "No row to learn from has a weight above 0"
        if max(self.cluster_count, 1) * int(slots_of(counts)[-1]) > _MOST_TOTALS:
            widest = schema.attributes[(schema.label_counts * schema.measurable).argmax()]
            culprit = f"{widest.name}, which has {len(widest.labels):,} labels" if widest.labels else "more"
            return f"There is too much to count in each cluster: ask for fewer clusters, or ignore {culprit}"
        return None


class Trail(Generic[Step]):
    """The steps of a fit, for as long as they are small enough to keep."""

    def __init__(self, values_in_a_step: int) -> None:
        self._room = _MOST_TRAIL_VALUES // values_in_a_step
        self._steps: list[Step] = []

    def add(self, step: Step) -> None:
        self._room -= 1
        if self._room >= 0:
            self._steps.append(step)

    def ending_in(self, last: Step) -> tuple[Step, ...]:
        return tuple(self._steps) if self._room >= 0 else (last,)


def _filled(data: Dataset, progress: Progress) -> tuple[Points, Floats]:
    """With the fillings. Those of complete data are its centre, which is much quicker to find."""
    points = Points.of(data, np.full(len(data.attributes), np.nan), progress)
    if not math.isnan(points.ranges.sum()):
        return points, centre_of(points)
    del points
    fillings = ReplaceMissingValues().fit(data, progress).numbers
    return Points.of(data, fillings, progress), fillings


def measurable(data: Dataset, ignored: Collection[int] = ()) -> Dataset:
    """The other attributes that a clusterer can use, with no class."""
    usable = data.schema.measurable
    if ignored or np.count_nonzero(usable) < len(usable):
        data = data.select([j for j in np.flatnonzero(usable).tolist() if j not in ignored])
    return data.with_schema(data.schema.without_class)


def iterations_parameter(default: int) -> Any:
    help = "Stops after so many, even if the clusters are still changing."
    return parameter(default, "maxIterations", "-I", "Most iterations", help, low=1, slider=(1, default))


def shortfall(asked: int, found: int) -> list[str]:
    reason = "the data has too few different rows, or some clusters became empty"
    return [f"Only {counted(found, 'cluster')} of the {asked:,} asked for: {reason}."] * (found < asked)


def grid(rows: Sequence[Sequence[str]], heading_rows: int) -> str:
    """Weka's layout: names on the left, figures to the right, and a rule under the heading."""
    names = max(len(row[0]) for row in rows)
    width = max(len(cell) for row in rows for cell in row[1:]) + 1
    lines = [(row[0].ljust(names) + "".join(c.rjust(width) for c in row[1:])).rstrip() for row in rows]
    lines.insert(heading_rows, "=" * max(map(len, lines)))
    return "\n".join(lines)
