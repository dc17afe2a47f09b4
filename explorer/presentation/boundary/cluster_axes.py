"""The two axes of a plot of clusters: attributes or principal components, whichever show them best."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Floats, Ints
from explorer.core.errors import UnsuitableData
from explorer.core.lazy import lazy
from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.data.schema import Attribute, Schema
from explorer.evaluation.clustering.run import ClusterRun
from explorer.filters.attribute_ranges import unused_name
from explorer.filters.base import Chain, Transform
from explorer.filters.learned.rescale import Normalize
from explorer.filters.projection.components import Components, find_components
from explorer.learners.clustering.base import NOISE, ClusterModel
from explorer.learners.clustering.points import Points
from explorer.presentation.plots.cloud import AxisData, Cloud, Colouring
from explorer.presentation.plots.pairs import best_pair

_ROWS_TO_PICK_BY = 2000
_FEW_VALUES, _MANY_ROWS = 20, 200
"""Many rows on so few different numbers would hide each other."""
_MAX_COLUMNS_UNASKED = 500
"""The components of more columns take too long for a plot that follows a slider."""
_CLEAR, _NEARLY_AS_CLEAR = 0.9, 0.1


class Projection(NamedTuple):
    """The first two principal components of the attributes that were clustered."""

    source: Schema
    scaling: Transform
    components: Components

    @classmethod
    def of(cls, data: Dataset, model: ClusterModel, progress: Progress) -> Projection | None:
        """Numbers are scaled as the model's distance scales them. None if there are not two components."""
        data, metric = data.with_schema(model.schema), model.own_metric
        scaling = Normalize().fit(data, progress) if metric and metric.normalise else Chain()
        try:
            found = find_components(scaling.apply(data, progress), progress, standardize=metric is None)
        except UnsuitableData:
            return None
        return cls(model.schema, scaling, found.first(2)) if len(found.loadings) > 1 else None

    def project(self, data: Dataset, progress: Progress) -> Floats:
        """Indexed [component, position]."""
        used = data.select([data.schema.index(attribute.name) for attribute in self.source.attributes])
        return self.components.project(self.scaling.apply(used.with_schema(self.source), progress), progress)


class ClusterAxes(NamedTuple):
    """The run and its points on two axes. These are the same at every stage."""

    run: ClusterRun
    names: tuple[str, str] | None
    """The axes that the user chose, if any."""
    choices: Schema
    """What an axis can show: the data's attributes, and then the first two principal components."""
    pair: tuple[int, int]
    is_picked: bool
    cloud: Cloud
    components: Projection | None
    """None unless an axis shows one."""
    points: Points | None = None
    """Made when an earlier stage is first asked for."""

    @classmethod
    def of(cls, run: ClusterRun, names: tuple[str, str] | None, progress: Progress) -> ClusterAxes:
        """Unless both `names` are among the choices, use the axes that show the clusters best."""
        data, choices = run.data, _choices(run)
        sample = _Sample(run, progress)
        x, y = map(choices.find, names) if names else (None, None)
        is_chosen = x is not None and y is not None and sample.can_show((x, y))
        pair = (x, y) if is_chosen and x is not None and y is not None else sample.clearest_pair()
        components = sample.components if max(pair) >= len(data.attributes) else None
        across, up = _axis_data(data, choices, pair, components, progress)
        cloud = Cloud(data, across, up, Colouring.of(data, None))
        return cls(run, names, choices, pair, not is_chosen, cloud, components)

    def positions(self, centres: Floats, progress: Progress) -> Floats | None:
        """The coordinates of centres, indexed [centre, axis]. None if an axis shows an ignored attribute."""
        schema, first_component = self.run.model.schema, len(self.run.data.attributes)
        if self.components:
            scores = self.components.project(Dataset.build(schema, centres.T), progress)
        coordinates = []
        for index, scale in zip(self.pair, self.cloud.scales, strict=True):
            if index >= first_component:
                coordinates.append(scale.coordinates(scores[index - first_component]))
            elif (j := schema.find(scale.attribute.name)) is not None:
                coordinates.append(scale.coordinates(centres[:, j]))
            else:
                return None
        return np.column_stack(coordinates)


def _choices(run: ClusterRun) -> Schema:
    taken = {attribute.name for attribute in run.data.attributes}
    ordinals = ("1st", "2nd") if len(run.model.schema.attributes) > 2 else ()
    components = (Attribute(unused_name(f"{nth} principal component", taken)) for nth in ordinals)
    return Schema((*run.data.attributes, *components), None)


def _axis_data(
    data: Dataset, choices: Schema, pair: tuple[int, int], components: Projection | None, progress: Progress
) -> list[AxisData]:
    count, projected = len(data.attributes), data
    if components:
        projected = data.with_values(
            Schema(choices.attributes[count:], None), components.project(data, progress)
        )
    return [
        AxisData.of(data, index, seed=seed)
        if index < count
        else AxisData.of(projected, index - count, seed=seed)
        for seed, index in enumerate(pair)
    ]


class _Sample:
    """Some of a run's rows, on which axes are tried. Only attributes that were clustered are used."""

    def __init__(self, run: ClusterRun, progress: Progress) -> None:
        rows = np.random.default_rng(0).permutation(len(run.data))[:_ROWS_TO_PICK_BY].astype(np.int32)
        self._data, self._clusters = run.data.take(np.sort(rows)), run.clusters[np.sort(rows)] - NOISE
        self._used = [run.data.schema.index(attribute.name) for attribute in run.model.schema.attributes]
        self._run, self._progress = run, progress

    @lazy
    def components(self) -> Projection | None:
        return Projection.of(self._data.select(self._used), self._run.model, self._progress)

    def can_show(self, pair: tuple[int, int]) -> bool:
        return max(pair) < len(self._data.attributes) or self.components is not None

    def clearest_pair(self) -> tuple[int, int]:
        """The first candidate that is clear, or else the first that is nearly as clear as any."""
        if len(self._used) <= 2:
            return self._used[0], self._used[-1]
        clarities = {}
        for pair in self._candidates():
            components = self.components if max(pair) >= len(self._data.attributes) else None
            x, y = _axis_data(self._data, _choices(self._run), pair, components, self._progress)
            clarities[pair] = _clarity(np.column_stack([x.coordinates, y.coordinates]), self._clusters)
            if clarities[pair] >= _CLEAR:
                return pair
        return next(
            pair for pair, own in clarities.items() if own >= max(clarities.values()) - _NEARLY_AS_CLEAR
        )

    def _candidates(self) -> Iterator[tuple[int, int]]:
        """The easiest to read come first: two numbers, then the components, then any attributes."""
        data, count = self._data, len(self._data.attributes)
        numeric = [j for j in self._used if data.attributes[j].is_numeric]
        heaped = {
            j for j in numeric if len(data) > _MANY_ROWS and len(np.unique(data.column(j))) <= _FEW_VALUES
        }
        if len(spread := [j for j in numeric if j not in heaped]) > 1:
            yield self._best_of(spread)
        width = np.maximum(self._run.model.schema.label_counts, 1).sum()
        has_components = width <= _MAX_COLUMNS_UNASKED and self.components is not None
        if has_components:
            yield count, count + 1
        if len(readable := [j for j in self._used if j not in heaped]) > 1:
            yield self._best_of(readable)
        elif not has_components:
            yield self._best_of(self._used)

    def _best_of(self, candidates: list[int]) -> tuple[int, int]:
        sample = self._data.select(candidates)
        cluster = Attribute("Cluster", "nominal", tuple(map(str, range(self._clusters.max() + 1))))
        schema = Schema.with_last_as_class((*sample.attributes, cluster))
        x, y = best_pair(
            sample.with_values(schema, np.vstack([sample.values, self._clusters])), self._progress
        )
        return candidates[x], candidates[y]


def _clarity(points: Floats, clusters: Ints) -> float:
    """The share of points whose nearest neighbour on the plot shares their cluster. Clusters count alike."""
    from scipy.spatial import KDTree

    sizes = np.bincount(clusters)
    if not (sizes > 1).any():
        return 1.0
    first, second = KDTree(points).query(points, 2)[1].T
    neighbours = np.where(first == np.arange(len(points)), second, first)
    return float(
        (np.bincount(clusters, clusters[neighbours] == clusters)[sizes > 1] / sizes[sizes > 1]).mean()
    )
