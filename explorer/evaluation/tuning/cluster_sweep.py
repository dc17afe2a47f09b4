"""A clusterer's scores against the number of clusters."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from explorer.core.errors import OptionError
from explorer.core.progress import Progress
from explorer.core.system.threads import parallel_map
from explorer.evaluation.clustering.run import ClusterRun
from explorer.learners.clustering.base import Clusterer
from explorer.learners.sections import Chart, Series

_USUAL_COUNTS = range(1, 11)
_MOST_VALUES_AT_ONCE = 4_000_000
"""On a larger table each fit uses all the cores, so two at once would only double the memory."""


class ClusterSweep(NamedTuple):
    measure: str
    counts: tuple[int, ...]
    scores: tuple[float, ...]
    silhouettes: tuple[float, ...]
    """NaN for one cluster."""

    @property
    def clearest(self) -> int | None:
        """The number of clusters with the highest silhouette."""
        return None if np.isnan(self.silhouettes).all() else self.counts[np.nanargmax(self.silhouettes)]

    def charts(self, marked: int | None = None, title: str = "") -> list[Chart]:
        counts = np.array(self.counts, np.float64)
        return [
            Chart(
                title,
                "Clusters",
                name,
                (Series("", counts, np.array(values), "line and points"),),
                "",
                marked,
            )
            for name, values in ((self.measure.capitalize(), self.scores), ("Silhouette", self.silhouettes))
        ]


def with_count(clusterer: Clusterer, count: int) -> Clusterer:
    """The clusterer with this number of clusters, and without the options for choosing that number."""
    return clusterer.from_form(clusterer.values() | {"cluster_count": count})


def sweep_clusters(
    run: ClusterRun, counts: Sequence[int] | None = None, progress: Progress | None = None
) -> ClusterSweep:
    """The run again with each number of clusters: by default 1 to 10, and its own."""
    progress = progress or Progress()
    if counts is None:
        counts = sorted({*_USUAL_COUNTS[: len(run.data)], run.cluster_count})
    if not len(counts):
        raise OptionError("Give at least one number of clusters to try")

    def scores(job: tuple[int, Progress]) -> tuple[float, float]:
        count, part = job
        clusterer = with_count(run.clusterer, count)
        other = (
            run
            if clusterer == run.clusterer
            else ClusterRun.of(clusterer, run.ignored, run.recipe, run.data, part)
        )
        part.report(1)
        return other.score, other.silhouette

    jobs = list(zip(counts, progress.split(len(counts)), strict=True))
    is_large = len(run.data) * len(run.data.attributes) > _MOST_VALUES_AT_ONCE
    found, silhouettes = zip(*(map(scores, jobs) if is_large else parallel_map(scores, jobs)), strict=True)
    return ClusterSweep(run.model.measure, tuple(counts), found, silhouettes)
