"""A clusterer's result on some data: each row's cluster, and how the clusters agree with the class."""

from __future__ import annotations

import functools
import math
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Bools, Floats, Ints
from explorer.core.errors import UnsuitableData
from explorer.core.parameters import Configurable, parameter
from explorer.core.progress import Progress
from explorer.core.text.number_format import counted, percent, short
from explorer.data.dataset import Dataset
from explorer.data.schema import Schema
from explorer.filters.attribute_ranges import find_attributes, listing
from explorer.filters.recipe import Recipe
from explorer.learners.clustering.base import Clusterer, ClusterModel, measurable
from explorer.learners.clustering.k_means import EuclideanDistance, KMeansModel
from explorer.learners.clustering.nearest import ScaledDistance
from explorer.learners.registry import CLUSTERERS

_MOST_PAIRINGS = 1_000_000
_SILHOUETTE_ROWS, _SILHOUETTE_TERMS = 1000, 100_000_000


@dataclass(frozen=True)
class Ignored(Configurable):
    title = "Ignored attributes"
    summary = "What the clusterer is not shown."

    the_class: bool = parameter(
        False, "classesToClusters", "-c", "Ignore the class, and compare",
        "Finds the clusters without the class, and then counts how well they agree with it.", main=True,
    )  # fmt: skip
    attributes: tuple[str, ...] = parameter(
        (), "ignoredAttributeIndices", "-I", "Ignore", "The attributes to leave out, such as an ID.",
        role="attribute", main=True,
    )  # fmt: skip

    def places(self, schema: Schema) -> list[int]:
        the_class = [schema.class_index] if self.the_class and schema.class_index is not None else []
        return sorted({*find_attributes(schema, self.attributes), *the_class})

    def shown(self, data: Dataset) -> Dataset:
        """The data without the ignored attributes."""
        return measurable(data, set(self.places(data.schema)))


class Agreement(NamedTuple):
    """Weka's classes to clusters: the pairing, one to one, that leaves the fewest rows misplaced."""

    labels: tuple[str, ...]
    counts: Floats
    """By class and cluster, of the rows whose class is known."""
    classes: tuple[str | None, ...]
    """For each cluster, the class that it stands for, if any."""
    incorrect: float
    error_rate: float

    @classmethod
    def of(cls, data: Dataset, clusters: Ints, count: int) -> Agreement:
        from scipy.optimize import linear_sum_assignment

        labels = data.schema.class_attribute.labels
        cells = np.bincount((data.classes + 1) * count + clusters, data.weights, (len(labels) + 1) * count)
        counts = cells[count:].reshape(len(labels), count).astype(np.float64)
        rows, columns = linear_sum_assignment(counts, maximize=True)
        paired = {int(c): labels[row] for row, c in zip(rows, columns, strict=True) if counts[row, c]}
        wrong = counts.copy()
        wrong[rows, columns] = 0
        incorrect = float(wrong.sum())
        rate = incorrect / float(counts.sum()) if counts.any() else math.nan
        return cls(labels, counts, tuple(map(paired.get, range(count))), incorrect, rate)

    def misplaced(self, data: Dataset, clusters: Ints) -> Bools:
        codes = np.array([-1 if label is None else self.labels.index(label) for label in self.classes])
        return (data.classes >= 0) & (data.classes != codes[clusters])


@dataclass(frozen=True, eq=False)
class ClusterRun:
    """A clusterer's result. It is not saved, because `of` rebuilds it from the model and the data."""

    clusterer: Clusterer
    ignored: Ignored
    recipe: Recipe
    data: Dataset
    """After the recipe, with the ignored attributes."""
    model: ClusterModel
    clusters: Ints
    """The cluster of each row."""
    score: float
    """The model's own measure: the squared error, the sum of distances, or the log-likelihood."""
    sizes: Floats
    agreement: Agreement | None
    """None unless the class is nominal, and neither the clusterer nor the recipe has read it."""
    seconds: float

    @classmethod
    def of(
        cls,
        clusterer: Clusterer,
        ignored: Ignored,
        recipe: Recipe,
        data: Dataset,
        progress: Progress,
        model: ClusterModel | None = None,
    ) -> ClusterRun:
        """The run on data that has been through the recipe. A model is fitted unless one is given."""
        fitting, assigning = progress.split([19, 1])
        shown, started = ignored.shown(data), time.perf_counter()
        model = model or clusterer.fit(shown, fitting)
        seconds, count, schema = time.perf_counter() - started, model.cluster_count, data.schema
        clusters, score = model.assign(model.points(shown, assigning), assigning)
        is_compared = schema.class_index in ignored.places(schema) and schema.class_attribute.is_nominal
        is_compared = is_compared and not any(step.shaped_by_class for step in recipe.steps)
        if is_compared and schema.class_count * count > _MOST_PAIRINGS:
            raise UnsuitableData(
                f"The class {schema.class_attribute.name} has too many labels to compare with "
                f"{counted(count, 'cluster')}: choose another class"
            )
        agreement = Agreement.of(data, clusters, count) if is_compared else None
        sizes = np.bincount(clusters, data.weights, count).astype(np.float64)
        return cls(clusterer, ignored, recipe, data, model, clusters, score, sizes, agreement, seconds)

    @property
    def cluster_count(self) -> int:
        return self.model.cluster_count

    @property
    def iterations(self) -> int:
        return self.model.iterations

    @property
    def squared_error(self) -> float | None:
        return self.score if self.model.measure == "squared error" else None

    @property
    def log_likelihood(self) -> float | None:
        return self.score if self.model.measure == "log-likelihood" else None

    @property
    def incorrect(self) -> float | None:
        return self.agreement.incorrect if self.agreement else None

    @functools.cached_property
    def ignored_names(self) -> list[str]:
        return [self.data.attributes[j].name for j in self.ignored.places(self.data.schema)]

    @property
    def headline(self) -> list[str]:
        parts = [counted(self.cluster_count, "cluster"), score_text(self.model, self.score)]
        if (agreement := self.agreement) and agreement.counts.any():
            parts.append(f"{short(agreement.incorrect, 2)} misplaced ({percent(agreement.error_rate)})")
        return [*parts, counted(self.iterations, "iteration")]

    @property
    def notes(self) -> list[str]:
        notes, schema = self.model.notes(), self.data.schema
        if schema.class_index is not None and schema.class_attribute in self.model.schema.attributes:
            notes.append("The class is among the attributes clustered.")
        elif informed := [step.scheme_name() for step in self.recipe.steps if step.shaped_by_class]:
            notes.append(f"{informed[0]} has looked at the class, so the clusters are not compared with it.")
        elif self.ignored.the_class and schema.class_index is not None and not self.agreement:
            notes.append("The class is not nominal, so the clusters are not compared with it.")
        if strings := [a.name for a in schema.attributes if a.kind == "string"]:
            notes.append(f"String attributes are left out: {listing(strings, 8)}.")
        return notes

    @functools.cached_property
    def silhouette(self) -> float:
        """The mean silhouette (Rousseeuw, 1987) of up to 1,000 rows. Near 1, the clusters are well apart."""
        model, progress = self.model, Progress()
        most = min(_SILHOUETTE_ROWS, math.isqrt(_SILHOUETTE_TERMS // len(model.fillings)))
        rows = np.flatnonzero(self.data.weights)
        rows = rows if len(rows) <= most else np.random.default_rng(0).choice(rows, most, replace=False)
        points = model.points(self.data.take(rows), progress)
        metric = model.metric if isinstance(model, KMeansModel) else EuclideanDistance().metric(points)
        found, clusters = np.unique(self.clusters[rows], return_inverse=True)
        if len(found) < 2:
            return math.nan
        lengths, weights, each = (
            ScaledDistance.of(metric).lengths(points, points.values),
            points.weights,
            np.arange(len(rows)),
        )
        sums = np.array([np.bincount(clusters, weights * own) for own in lengths])
        sizes = np.bincount(clusters, weights)
        with np.errstate(invalid="ignore", divide="ignore"):  # a row that is alone scores 0
            within = sums[each, clusters] / (sizes[clusters] - weights)
            sums[each, clusters] = math.inf
            between = (sums / sizes).min(axis=1)
            scores = np.nan_to_num((between - within) / np.maximum(between, within))
        return float(np.average(scores, weights=weights))


def score_text(model: ClusterModel, score: float) -> str:
    return f"{model.measure} {short(score) if 0.01 <= abs(score) < 1e5 else f'{score:.6g}'}"


def cluster(
    clusterer: Clusterer,
    data: Dataset,
    ignored: Ignored | Sequence[str] = (),
    recipe: Recipe | None = None,
    progress: Progress | None = None,
) -> ClusterRun:
    """Cluster the data after the recipe. If the class is ignored, the clusters are compared with it."""
    if not isinstance(clusterer, Clusterer):
        CLUSTERERS.member(clusterer)  # raises an error that says where to use this scheme
    if not isinstance(ignored, Ignored):
        ignored = Ignored(attributes=(ignored,) if isinstance(ignored, str) else tuple(ignored))
    recipe, (preparing, fitting) = recipe or Recipe(), (progress or Progress()).split([1, 19])
    return ClusterRun.of(clusterer, ignored, recipe, recipe.fit(data, preparing).data, fitting)
