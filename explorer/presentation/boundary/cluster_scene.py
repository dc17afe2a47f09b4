"""A clustering at one of its stages, on two attributes."""

from __future__ import annotations

import dataclasses
from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Floats, Ints
from explorer.core.progress import Progress
from explorer.data.schema import Attribute, Schema
from explorer.evaluation.clustering.run import ClusterRun, score_text
from explorer.learners.clustering.base import ClusterModel
from explorer.learners.clustering.points import Points
from explorer.presentation.plots.cloud import Cloud, Colouring
from explorer.presentation.plots.pairs import best_pair

ELLIPSE_DEVIATIONS = 2
_ROWS_TO_PICK_BY = 5000


class ClusterAxes(NamedTuple):
    """The run and its points on two attributes. These are the same at every stage."""

    run: ClusterRun
    names: tuple[str, str] | None
    """The attributes that the user chose, if any."""
    pair: tuple[int, int]
    is_picked: bool
    cloud: Cloud
    points: Points | None = None
    """Made when an earlier stage is first asked for."""

    @classmethod
    def of(cls, run: ClusterRun, names: tuple[str, str] | None, progress: Progress) -> ClusterAxes:
        """Unless the data has both `names`, use the attributes that best separate the clusters."""
        x, y = map(run.data.schema.find, names) if names else (None, None)
        pair = _separating_pair(run, progress) if x is None or y is None else (x, y)
        return cls(run, names, pair, x is None or y is None, Cloud.of(run.data, *pair, None))


class ClusterScene(NamedTuple):
    axes: ClusterAxes
    cloud: Cloud
    title: str
    detail: str
    centres: Floats
    """Coordinates, indexed [cluster, axis]. There are none if an axis shows an attribute that was ignored."""
    radii: Floats | None
    """The radii of the ellipses, if the model has deviations."""
    paths: Floats
    """The centres at each stage so far, indexed [stage, cluster, axis]."""

    @classmethod
    def of(cls, axes: ClusterAxes, stage: int | None, progress: Progress) -> ClusterScene:
        run, last = axes.run, axes.run.model.stages.chosen
        stage = last if stage is None else min(stage, last)
        model, clusters, score = run.model.at_stage(stage), run.clusters, run.score
        if stage < last:
            axes = axes._replace(points=axes.points or run.model.points(run.data, progress))
            clusters, score = model.assign(axes.points, progress)  # type: ignore[arg-type]
        wrong = run.agreement.misplaced(run.data, clusters) if run.agreement and stage == last else None
        colouring = Colouring.by(_cluster_attribute(model.cluster_count), clusters.astype(np.float64))
        cloud = dataclasses.replace(axes.cloud, colouring=colouring, wrong=wrong)
        when = "" if stage == last else f"after iteration {stage:,}, " if stage else "at the start, "
        title, detail = run.clusterer.spec, when + score_text(model, score)
        indices = [model.schema.find(run.data.attributes[j].name) for j in axes.pair]
        if indices[0] is None or indices[1] is None:
            detail += "; an ignored attribute has no centres"
            return cls(axes, cloud, title, detail, np.empty((0, 2)), None, np.empty((0, 0, 2)))
        used = [indices[0], indices[1]]
        earlier = (run.model.at_stage(index) for index in range(stage + 1))
        alike = [each.centres[:, used] for each in earlier if each.cluster_count == model.cluster_count]
        paths = _coordinates(cloud, np.array(alike))
        return cls(axes, cloud, title, detail, paths[-1], _radii(cloud, model, used), paths)


def _coordinates(cloud: Cloud, values: Floats) -> Floats:
    return np.stack(
        [scale.coordinates(values[..., axis]) for axis, scale in enumerate(cloud.scales)], axis=-1
    )


def _radii(cloud: Cloud, model: ClusterModel, indices: list[int]) -> Floats | None:
    if model.deviations is None or not all(scale.attribute.is_numeric for scale in cloud.scales):
        return None
    centres = model.centres[:, indices]
    return _coordinates(cloud, centres + ELLIPSE_DEVIATIONS * model.deviations[:, indices]) - _coordinates(
        cloud, centres
    )


def _cluster_attribute(count: int) -> Attribute:
    return Attribute("Cluster", "nominal", tuple(map(str, range(count))))


def _separating_pair(run: ClusterRun, progress: Progress) -> tuple[int, int]:
    """Chosen from the clustered attributes. Numeric ones are preferred, since centres mean most there."""
    used = [run.data.schema.index(attribute.name) for attribute in run.model.schema.attributes]
    numeric = [j for j in used if run.data.attributes[j].is_numeric]
    candidates = numeric if len(numeric) > 1 else used
    if len(candidates) <= 2:
        return candidates[0], candidates[-1]
    rows: Ints = np.arange(0, len(run.data), 1 + len(run.data) // _ROWS_TO_PICK_BY, dtype=np.int32)
    sample = run.data.take(rows).select(candidates)
    schema = Schema.with_last_as_class((*sample.attributes, _cluster_attribute(run.cluster_count)))
    x, y = best_pair(sample.with_values(schema, np.vstack([sample.values, run.clusters[rows]])), progress)
    return candidates[x], candidates[y]
