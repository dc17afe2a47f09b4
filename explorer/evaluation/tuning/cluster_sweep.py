"""A clusterer's scores against the number of clusters, or against DBSCAN's radius."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from explorer.core.errors import OptionError
from explorer.core.progress import Progress
from explorer.core.system.threads import parallel_map
from explorer.evaluation.clustering.run import ClusterRun
from explorer.evaluation.clustering.silhouettes import Silhouettes
from explorer.learners.clustering.base import Clusterer
from explorer.learners.clustering.dbscan import DBSCAN, DBSCANModel
from explorer.learners.sections import Chart, Series

_USUAL_COUNTS = range(1, 11)
_MOST_VALUES_AT_ONCE = 4_000_000
"""On a larger table each fit uses all the cores, so two at once would only double the memory."""


class ClusterSweep(NamedTuple):
    measure: str
    counts: tuple[int, ...]
    """The number of clusters that each run was asked for, or that DBSCAN found."""
    scores: tuple[float, ...]
    silhouettes: tuple[float, ...]
    """NaN for one cluster."""
    radii: tuple[float, ...] = ()
    """DBSCAN's epsilon in each run. It is then what was varied."""
    notes: tuple[str, ...] = ()

    @property
    def noun(self) -> str:
        return "radius" if self.radii else "number of clusters"

    @property
    def values(self) -> tuple[float, ...]:
        """Those of the option that was varied."""
        return self.radii or self.counts

    def value_of(self, run: ClusterRun) -> float:
        return run.clusterer.epsilon if isinstance(run.clusterer, DBSCAN) else run.cluster_count

    @property
    def clearest(self) -> float | None:
        """The value with the highest silhouette."""
        return None if np.isnan(self.silhouettes).all() else self.values[np.nanargmax(self.silhouettes)]

    def charts(self, marked: float | None = None, title: str = "") -> list[Chart]:
        x, x_label = np.array(self.values, np.float64), "Radius" if self.radii else "Clusters"
        return [
            Chart(title, x_label, name, (Series("", x, np.array(values), "line and points"),), "", marked)
            for name, values in ((self.measure.capitalize(), self.scores), ("Silhouette", self.silhouettes))
        ]


def with_value(clusterer: Clusterer, value: float) -> Clusterer:
    """The clusterer with this radius or number of clusters, and without options for choosing that number."""
    swept = "epsilon" if isinstance(clusterer, DBSCAN) else "cluster_count"
    return clusterer.from_form(clusterer.values() | {swept: value})


def sweep_clusters(
    run: ClusterRun, counts: Sequence[float] | None = None, progress: Progress | None = None
) -> ClusterSweep:
    """The run again with each number of clusters: by default 1 to 10, and its own. DBSCAN takes radii."""
    choosing, sweeping = (progress or Progress()).split([1, 19])
    values = _usual_values(run, choosing) if counts is None else counts
    if not len(values):
        raise OptionError("Give at least one number of clusters to try")

    def measure(job: tuple[float, Progress]) -> tuple[int, float, Silhouettes]:
        clusterer, (fitting, measuring) = with_value(run.clusterer, job[0]), job[1].split([9, 1])
        other = run if clusterer == run.clusterer else run.with_clusterer(clusterer, fitting)
        silhouettes = other.silhouettes(measuring)
        job[1].report(1)
        return other.cluster_count, other.score, silhouettes

    jobs = list(zip(values, sweeping.split(len(values)), strict=True))
    is_large = len(run.data) * len(run.data.attributes) > _MOST_VALUES_AT_ONCE
    found, scores, silhouettes = zip(
        *(map(measure, jobs) if is_large else parallel_map(measure, jobs)), strict=True
    )
    means = tuple(each.mean for each in silhouettes)
    notes = ["Silhouettes are of a sample of the rows."] * any(each.is_sampled for each in silhouettes)
    if isinstance(run.clusterer, DBSCAN):
        notes.append("Noise has no silhouette, so more noise can raise it.")
        return ClusterSweep(run.model.measure, found, scores, means, tuple(values), tuple(notes))
    return ClusterSweep(run.model.measure, tuple(map(int, values)), scores, means, (), tuple(notes))


def _usual_values(run: ClusterRun, progress: Progress) -> Sequence[float]:
    if not isinstance(run.model, DBSCANModel):
        return sorted({*_USUAL_COUNTS[: len(run.data)], run.cluster_count})
    distances = run.model.k_distances(progress)
    distances = distances[distances > 0]
    radii = (
        np.geomspace(np.median(distances), 1.5 * distances[-1], len(_USUAL_COUNTS)) if len(distances) else ()
    )
    return sorted({*(float(f"{radius:.2g}") for radius in radii), run.model.clusterer.epsilon})
