"""IBk's model: it predicts from its training rows, and describes them."""

from __future__ import annotations

import dataclasses
import functools
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from explorer.core.arrays import Floats, Ints, read_only
from explorer.core.lazy import lazy
from explorer.core.progress import Progress
from explorer.core.stored import require, require_within
from explorer.core.text.number_format import counted
from explorer.data.dataset import Dataset
from explorer.data.schema import Schema
from explorer.data.sparse import Sparse, require_labels
from explorer.data.summary import extremes
from explorer.learners.base import Landmarks, Model, Size
from explorer.learners.fit_cache import identity
from explorer.learners.neighbours import working
from explorer.learners.neighbours.cache import UseNeighbours, search_with_cache
from explorer.learners.neighbours.instances import TrainingInstances
from explorer.learners.neighbours.metric import measured_values, sparse_measured_values
from explorer.learners.neighbours.voting import EQUAL, SIMILARITY, Voters, VotingParams
from explorer.learners.sections import Explanation, Section

_WEIGHTING_WORDS = ("", "inverse-distance-weighted ", "similarity-weighted ")
_MOST_WORK_FOR_A_NOTE = 1 << 28


def voting_params(schema: Schema, k: int, weighting: int, instances: TrainingInstances) -> VotingParams:
    classes, predictors = len(schema.class_attribute.labels), max(len(schema.predictors), 1)
    return VotingParams(min(k, len(instances)), weighting, classes, predictors, instances.metric.manhattan)


@dataclass(frozen=True, eq=False)
class IBkModel(Model, tag="IBkModel"):
    stored_names: ClassVar = {"instances": "memory"}

    measured: Ints
    """The attributes that the distance uses."""
    instances: TrainingInstances
    k: int
    weighting: int
    cumulative: bool
    """Whether each test row widens the ranges for all later ones."""
    window: int
    reduced_from: int
    """The number of training rows, if only their prototypes are kept. Otherwise 0."""
    errors: Floats
    """The leave-one-out error of each k that was tried, if any was."""
    errors_are_squared: bool

    @property
    def params(self) -> VotingParams:
        return voting_params(self.schema, self.k, self.weighting, self.instances)

    @lazy
    def _voters(self) -> Voters:
        return Voters(self.instances, self.params.class_count)

    def _queries(self, data: Dataset, progress: Progress) -> Floats | Sparse:
        if self.instances.is_sparse:
            return sparse_measured_values(data, self.measured)
        return measured_values(data, read_only(self.measured, np.int32), progress)

    def share_searches(self, data: Dataset) -> None:
        """Note that the instances are exactly these rows. All such models can share cached neighbours."""
        metric = self.instances.metric
        arrays = (array.tobytes() for array in (self.measured, metric.nominal, metric.weights))
        measure = *arrays, metric.manhattan, metric.normalise, self.instances.is_sparse
        merged_by = self.schema.class_index if self.params.class_count else None
        self.__dict__["cache_key"] = identity(data), measure, merged_by

    def distribution(self, data: Dataset, progress: Progress) -> Floats:
        gathering, searching = progress.split([1, 49])
        return self._voters.predict(self._queries(data, gathering), self.params, searching)

    def test_distribution(self, data: Dataset, progress: Progress) -> Floats:
        return self._test(data, progress, self.cumulative)

    def _test(self, data: Dataset, progress: Progress, cumulative: bool) -> Floats:
        gathering, searching = progress.split([1, 49])
        voters, params, result = self._voters, self.params, np.empty((len(data), self.schema.class_count))
        count_votes = functools.partial(voters.count_votes, params, result)

        def search(k: int, use: UseNeighbours) -> None:
            voters.index(searching).search(self._queries(data, gathering), k, use, searching, cumulative)

        if key := self.__dict__.get("cache_key"):
            search_with_cache((key, cumulative), data, params.k, search, count_votes, searching)
        else:
            search(params.k, count_votes)
        return result

    def test_notes(self, test: Dataset, distribution: Floats, progress: Progress) -> list[str]:
        metric, earlier = self.instances.metric, test.take(slice(0, -1))
        found = extremes(earlier, self.measured.tolist(), progress)
        outside = (found.minimum < metric.low) | (found.maximum > metric.high)
        if self.cumulative or not outside[~metric.nominal].any():
            return []
        work = len(test) * len(self.measured) * len(self.instances)
        is_quick = work <= _MOST_WORK_FOR_A_NOTE and not self.instances.is_sparse
        if is_quick and np.allclose(self._test(test, progress, True), distribution, 1e-6, 0, True):
            return []
        return [
            "Weka's figures can differ here, because it lets each test row widen the attribute ranges for "
            "all later ones: turn on cumulative ranges (-cumulative-ranges) to get them."
        ]

    def __str__(self) -> str:
        metric, weighted = self.instances.metric, _WEIGHTING_WORDS[self.weighting]
        lines = [
            "IB1 instance-based classifier",
            f"using {self.k} {weighted}nearest neighbour(s) for classification",
        ]
        if self.window:
            lines.append(f"using a maximum of {self.window} (windowed) training instances")
        if self.reduced_from:
            lines.append(f"using {len(self.instances)} prototypes of {self.reduced_from} training instances")
        if metric.manhattan or not metric.normalise:
            name = "Manhattan" if metric.manhattan else "Euclidean"
            lines.append(f"using {name} distance{'' if metric.normalise else ', not normalised'}")
        return "\n".join(lines)

    @property
    def size(self) -> Size:
        return Size(len(self.instances), "prototype" if self.reduced_from else "stored row")

    @property
    def landmarks(self) -> Landmarks | None:
        return Landmarks("Prototypes", self.instances.row_ids) if self.reduced_from else None

    def notes(self, data: Dataset) -> list[str]:
        notes = super().notes(data)
        if len(self.errors):
            method = "Cross-validation" if data.fold_keys else "Leave-one-out"
            notes.append(f"{method} chose k = {self.k}, from 1 to {len(self.errors)}.")
        if self.k > len(self.instances):
            notes.append(
                f"k is {self.k:,}, but IBk holds only {counted(len(self.instances), 'row')}, so all vote."
            )
        if self.cumulative:
            notes.append(
                "As in Weka, each test row widens the ranges for later ones, so their order matters."
            )
        return notes

    def working(self, data: Dataset, progress: Progress) -> list[Section]:
        sections: list[Section] = [working.summary(self.instances, self.k, self.reduced_from)]
        if len(self.errors):
            sections.append(working.error_by_k(data, self.errors, self.errors_are_squared, self.k))
        sections.append(working.scales(self.schema, self.measured, self.instances.metric))
        if (self.instances.distance_factors > 1).any():
            sections.append(working.largest_factors(self.schema, self.instances))
        return sections

    def explain(self, row: Dataset, progress: Progress) -> Explanation:
        voters, query = self._voters, measured_values(row, read_only(self.measured, np.int32), progress)
        return working.explanation(self.schema, self.measured, voters, self.params, query, progress)

    def without_row(self, row_id: int) -> Model:
        others = self.instances.row_ids != row_id
        if others.all() or not others.any():
            return self
        return dataclasses.replace(self, instances=self.instances.take(others))

    def validate(self) -> None:
        super().validate()
        require(self.k > 0 and EQUAL <= self.weighting <= SIMILARITY, "IBk's options are out of range")
        require(self.measured.shape == self.instances.metric.nominal.shape, "IBk measures other attributes")
        require(set(self.measured.tolist()) <= set(self.schema.predictors), "IBk measures other attributes")
        require(
            not (self.cumulative and self.instances.is_sparse), "IBk's sparse rows have cumulative ranges"
        )
        for line, index in enumerate(self.measured):
            if (attribute := self.schema.attributes[index]).is_nominal:
                require_labels(self.instances.values, line, attribute, "IBk's labels")
        if not self.schema.class_attribute.is_numeric:
            require_within(self.instances.targets, 0, self.schema.class_count, "IBk's classes")
