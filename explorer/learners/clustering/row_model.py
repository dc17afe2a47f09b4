"""The base of the models that keep their training rows, and give a new row the cluster of a near one."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from explorer.core.arrays import Floats, Ints
from explorer.core.progress import Progress
from explorer.core.stored import require, require_shape
from explorer.learners.base import Stages
from explorer.learners.clustering.base import ClusterModel
from explorer.learners.clustering.points import Assignment, Points
from explorer.learners.clustering.row_distances import ScaledRows
from explorer.learners.neighbours.metric import Metric


@dataclass(frozen=True, eq=False)
class RowClusterModel(ClusterModel, ABC):
    """It has no iterations, so `steps` is empty."""

    is_iterative = False

    steps: tuple[Floats, ...]
    metric: Metric
    values: Floats
    """The training rows, indexed [row, attribute]."""
    weights: Floats

    @property
    @abstractmethod
    def training_clusters(self) -> Ints:
        """What `clusters_of` gives for the training rows. The fit has found this already."""

    @abstractmethod
    def clusters_of(self, rows: ScaledRows, progress: Progress) -> Ints: ...

    @abstractmethod
    def score(self, clusters: Ints, weights: Floats) -> float: ...

    @property
    def own_metric(self) -> Metric:
        return self.metric

    @cached_property
    def rows(self) -> ScaledRows:
        return ScaledRows.of(self.values, self.metric)

    def assign(self, points: Points, progress: Progress) -> Assignment:
        if np.array_equal(points.values, self.values, equal_nan=True):
            clusters = self.training_clusters
        else:
            clusters = self.clusters_of(ScaledRows.of(points.values, self.metric), progress)
        return Assignment(clusters, self.score(clusters, points.weights))

    @cached_property
    def centres(self) -> Floats:
        """The means and modes of the clusters. They only describe them: no row is placed by a centre."""
        centres = np.tile(self.fillings, (self.cluster_count, 1))
        for cluster, centre in enumerate(centres):
            members = self.training_clusters == cluster
            for j, column in enumerate(self.values[members].T):
                known, weights = column[~np.isnan(column)], self.weights[members][~np.isnan(column)]
                if len(known) and self.metric.nominal[j]:
                    centre[j] = np.bincount(known.astype(np.int64), weights).argmax()
                elif len(known):
                    centre[j] = np.average(known, weights=weights)
        return centres

    @property
    def stages(self) -> Stages:
        return Stages("step", 1, 0)

    def at_stage(self, index: int) -> Self:
        return self

    def validate(self) -> None:
        super().validate()
        require(self.weights.ndim == 1 and len(self.weights), "a clusterer has no rows")
        require((self.weights > 0).all(), "a clusterer's row has no weight")
        require_shape(self.values, (len(self.weights), len(self.fillings)), "a clusterer's rows")
        is_missing = np.isnan(self.values) & self.keeps_missing
        self.validate_values(np.where(is_missing, self.fillings, self.values))
        is_nominal = self.schema.label_counts > 0
        require(np.array_equal(self.metric.nominal, is_nominal), "a distance is for other attributes")
