"""A clusterer's result on some data: each row's cluster, and how the clusters agree with the class."""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Bools, Floats, Ints
from explorer.core.errors import UnsuitableData
from explorer.core.parameters import Configurable, parameter
from explorer.core.progress import Progress
from explorer.core.stopwatch import Stopwatch
from explorer.core.text.number_format import counted, percent, short
from explorer.data.dataset import Dataset
from explorer.data.schema import Schema
from explorer.evaluation.clustering.silhouettes import Silhouettes
from explorer.filters.attribute_ranges import find_attributes, listing
from explorer.filters.recipe import Recipe
from explorer.learners.clustering.base import NOISE, Clusterer, ClusterModel, measurable
from explorer.learners.registry import CLUSTERERS

_MOST_PAIRINGS = 1_000_000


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
    noise: Floats
    """The noise rows of each class. They count as misplaced, or leaving rows out would improve the score."""

    @classmethod
    def of(cls, data: Dataset, clusters: Ints, count: int) -> Agreement:
        from scipy.optimize import linear_sum_assignment

        labels = data.schema.class_attribute.labels
        shape = (
            len(labels) + 1,
            count + 1,
        )  # the first row is for a missing class, and the first column for noise
        cells = np.bincount((data.classes + 1) * shape[1] + clusters - NOISE, data.weights, math.prod(shape))
        known = cells.reshape(shape)[1:].astype(np.float64)
        noise, counts = known[:, 0], known[:, 1:]
        rows, columns = linear_sum_assignment(counts, maximize=True)
        paired = {int(c): labels[row] for row, c in zip(rows, columns, strict=True) if counts[row, c]}
        wrong = counts.copy()
        wrong[rows, columns] = 0
        incorrect = float(wrong.sum() + noise.sum())
        rate = incorrect / float(known.sum()) if known.any() else math.nan
        return cls(labels, counts, tuple(map(paired.get, range(count))), incorrect, rate, noise)

    def misplaced(self, data: Dataset, clusters: Ints) -> Bools:
        paired = (*self.classes, None)  # NOISE, which is -1, picks the last
        codes = np.array([-1 if label is None else self.labels.index(label) for label in paired])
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
    """The cluster of each row, or NOISE."""
    score: float
    """The model's own measure: the squared error or the log-likelihood, for example."""
    sizes: Floats
    agreement: Agreement | None
    """None unless the class is nominal, and neither the clusterer nor the recipe has read it."""
    seconds: float
    _silhouettes: list[Silhouettes] = field(default_factory=list, init=False, repr=False)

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
        shown, stopwatch = ignored.shown(data), Stopwatch()
        model = model or clusterer.fit(shown, fitting)
        seconds, count, schema = stopwatch.seconds, model.cluster_count, data.schema
        clusters, score = model.assign(model.points(shown, assigning), assigning)
        is_compared = schema.class_index in ignored.places(schema) and schema.class_attribute.is_nominal
        is_compared = is_compared and not any(step.shaped_by_class for step in recipe.steps)
        if is_compared and schema.class_count * count > _MOST_PAIRINGS:
            raise UnsuitableData(
                f"The class {schema.class_attribute.name} has too many labels to compare with "
                f"{counted(count, 'cluster')}: choose another class"
            )
        agreement = Agreement.of(data, clusters, count) if is_compared else None
        sizes = np.bincount(clusters - NOISE, data.weights, count + 1)[1:].astype(np.float64)
        return cls(clusterer, ignored, recipe, data, model, clusters, score, sizes, agreement, seconds)

    def with_clusterer(self, clusterer: Clusterer, progress: Progress) -> ClusterRun:
        """The run of another clusterer on the same data. It reuses what it can of this model."""
        return self.of(clusterer, self.ignored, self.recipe, self.data, progress, clusterer.reuse(self.model))

    @property
    def noise(self) -> float:
        """The weight of the rows that are in no cluster."""
        return float(self.data.weights[self.clusters == NOISE].sum())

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
        if (agreement := self.agreement) and not math.isnan(agreement.error_rate):
            parts.append(f"{short(agreement.incorrect, 2)} misplaced ({percent(agreement.error_rate)})")
        return parts + [counted(self.iterations, "iteration")] * self.model.is_iterative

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

    def silhouettes(self, progress: Progress | None = None) -> Silhouettes:
        """Computed when they are first asked for."""
        if not self._silhouettes:
            self._silhouettes.append(
                Silhouettes.of(self.model, self.data, self.clusters, progress or Progress())
            )
        return self._silhouettes[0]

    @property
    def silhouette(self) -> float:
        """The mean silhouette, or NaN for fewer than two clusters."""
        return self.silhouettes().mean


def score_text(model: ClusterModel, score: float) -> str:
    if model.has_noise:
        return f"{short(score, 2)} noise {'row' if score == 1 else 'rows'}"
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
