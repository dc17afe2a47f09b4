"""A clustering at one of its stages, on two axes."""

from __future__ import annotations

import dataclasses
from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Floats, Ints
from explorer.core.progress import Progress
from explorer.data.schema import Attribute
from explorer.evaluation.clustering.run import score_text
from explorer.learners.clustering.base import NOISE, ClusterModel
from explorer.presentation.boundary.cluster_axes import ClusterAxes
from explorer.presentation.plots.cloud import Cloud, Colouring

ELLIPSE_DEVIATIONS = 2


class ClusterScene(NamedTuple):
    axes: ClusterAxes
    cloud: Cloud
    title: str
    detail: str
    centres: Floats
    """Coordinates, indexed [cluster, axis]. None are given if the model or an axis has no centres."""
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
        colouring = _colouring(model, clusters)
        wrong = None if wrong is None else wrong & (clusters != NOISE)  # noise has its own marker
        cloud = dataclasses.replace(axes.cloud, colouring=colouring, wrong=wrong)
        when = "" if stage == last else f"after iteration {stage:,}, " if stage else "at the start, "
        title, detail = run.clusterer.spec, when + score_text(model, score)
        plain = cls(axes, cloud, title, detail, np.empty((0, 2)), None, np.empty((0, 0, 2)))
        if not model.is_iterative:
            return plain
        earlier = (run.model.at_stage(index) for index in range(stage + 1))
        alike = [each.centres for each in earlier if each.cluster_count == model.cluster_count]
        if (positions := axes.positions(np.vstack(alike), progress)) is None:
            return plain._replace(detail=f"{detail}; an ignored attribute has no centres")
        paths = positions.reshape(len(alike), -1, 2)
        return plain._replace(centres=paths[-1], radii=_radii(axes, model, paths[-1], progress), paths=paths)


def _colouring(model: ClusterModel, clusters: Ints) -> Colouring:
    """Noise is grey, as missing values are."""
    attribute = Attribute("Cluster", "nominal", tuple(map(str, range(model.cluster_count))))
    colouring = Colouring.by(attribute, np.where(clusters == NOISE, np.nan, clusters))
    return dataclasses.replace(colouring, missing_name="noise")


def _radii(axes: ClusterAxes, model: ClusterModel, centres: Floats, progress: Progress) -> Floats | None:
    are_numbers = all(scale.attribute.is_numeric for scale in axes.cloud.scales) and not axes.components
    if model.deviations is None or not are_numbers:
        return None
    edges = axes.positions(model.centres + ELLIPSE_DEVIATIONS * model.deviations, progress)
    return None if edges is None else edges - centres
