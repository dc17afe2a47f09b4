"""DBSCAN: its options, and its model. The algorithm is in `density`."""

from dataclasses import dataclass

import numpy as np

from explorer.core.arrays import Bools, Floats, Ints
from explorer.core.parameters import parameter
from explorer.core.progress import Progress
from explorer.core.stored import require, require_shape, require_within
from explorer.core.text.number_format import counted, plain
from explorer.data.schema import Schema
from explorer.learners.clustering.base import NOISE, Clusterer, ClusterModel, text_table
from explorer.learners.clustering.density import core_distances, find_clusters, nearest_core_clusters
from explorer.learners.clustering.distances import EuclideanDistance, distance_parameter
from explorer.learners.clustering.points import Points
from explorer.learners.clustering.row_distances import ScaledRows
from explorer.learners.clustering.row_model import RowClusterModel
from explorer.learners.sections import Chart, Note, Section, Series, Table

_CHART_ROWS = 1000


@dataclass(frozen=True)
class DBSCAN(Clusterer):
    title = "Density-based clustering"
    summary = "Finds dense regions of any shape, and leaves the rows outside them as noise."

    epsilon: float = parameter(
        0.9, "epsilon", "-E", "Radius (epsilon)", "Rows within this distance of each other are neighbours.",
        low=0, exclusive=True, slider=(0.01, 3), logarithmic=True, main=True,
    )  # fmt: skip
    min_points: int = parameter(
        6, "minPoints", "-M", "Minimum neighbours",
        "A row with this many neighbours, counting itself, is a core row. Clusters grow from core rows.",
        low=1, slider=(1, 30), main=True,
    )  # fmt: skip
    distance: EuclideanDistance = distance_parameter()

    def cluster(self, schema: Schema, fillings: Floats, points: Points, progress: Progress) -> ClusterModel:
        metric = self.distance.metric(points)
        rows = ScaledRows.of(points.values, metric)
        found = find_clusters(rows, points.weights, self.epsilon, float(self.min_points), progress)
        return DBSCANModel(schema, fillings, 0, (), metric, points.values, points.weights, self, *found)


@dataclass(frozen=True, eq=False)
class DBSCANModel(RowClusterModel, tag="DBSCANModel"):
    """A row gets the cluster of the nearest core row, if one is within epsilon."""

    has_noise = True

    clusterer: DBSCAN
    clusters: Ints
    is_core: Bools

    @property
    def measure(self) -> str:
        return "noise rows"

    @property
    def cluster_count(self) -> int:
        return int(self.clusters.max()) + 1

    @property
    def training_clusters(self) -> Ints:
        return self.clusters

    def clusters_of(self, rows: ScaledRows, progress: Progress) -> Ints:
        cores, epsilon = self.rows.take(np.flatnonzero(self.is_core)), self.clusterer.epsilon
        return nearest_core_clusters(cores, self.clusters[self.is_core], rows, epsilon, progress)

    def score(self, clusters: Ints, weights: Floats) -> float:
        return float(weights[clusters == NOISE].sum())

    def k_distances(self, progress: Progress) -> Floats:
        """For up to 1,000 training rows, the smallest epsilon that makes each a core row. In rising order."""
        sample = self.rows.take(np.random.default_rng(0).permutation(len(self.weights))[:_CHART_ROWS])
        found = core_distances(self.rows, self.weights, sample, self.clusterer.min_points, progress)
        return np.sort(found[np.isfinite(found)])

    def notes(self) -> list[str]:
        if self.cluster_count == 0:
            return ["Every row is noise: try a larger radius. The chart in Working helps to choose it."]
        if not self.clusters.any():
            return [
                "All rows are in one cluster: try a smaller radius. The chart in Working helps to choose it."
            ]
        return []

    def working(self, points: Points, progress: Progress) -> list[Section]:
        epsilon, count = self.clusterer.epsilon, self.clusterer.min_points
        note = Note(
            f"A core row has at least {counted(count, 'row')} within {plain(epsilon)} of it, counting "
            "itself. Core rows that are so near each other share a cluster. A border row is as near to a "
            f"core row, and joins its cluster. All other rows are noise. {self.clusterer.distance.rule}"
        )
        kinds = Table("Kinds of row", ("Cluster", "Core", "Border", "Noise"), tuple(self._kinds()))
        distances = self.k_distances(progress)
        if not len(distances):
            return [note, kinds]
        shares = 100 * np.arange(1, len(distances) + 1) / len(distances)
        series = (
            Series("k-distance", shares, distances),
            Series("radius", np.array([0.0, 100.0]), np.full(2, epsilon), "dashed"),
        )
        caption = (
            f"Each row's distance to the farthest of its {counted(count, 'nearest row')}. Rows below the "
            "dashed line are core rows. A good radius is where the curve bends upwards."
        ) + f" A sample of {_CHART_ROWS:,} rows is shown." * (len(self.weights) > _CHART_ROWS)
        return [note, Chart("The k-distances", "Rows, in order (%)", "Distance", series, caption), kinds]

    def _kinds(self) -> list[tuple[str, int, int, int]]:
        """The numbers of core, border and noise rows: in each cluster, and then in none."""
        noise, *sizes = np.bincount(self.clusters - NOISE).tolist()
        cores = np.bincount(self.clusters[self.is_core]).tolist()
        kinds = [
            (str(n), core, size - core, 0) for n, (core, size) in enumerate(zip(cores, sizes, strict=True))
        ]
        return [*kinds, ("none", 0, 0, noise)]

    def __str__(self) -> str:
        rows = [["Cluster", "Core", "Border", "Noise"], *(list(map(str, kind)) for kind in self._kinds())]
        return (
            f"DBSCAN clustering results\n{'=' * 25}\n\n"
            f"Clustered DataObjects: {len(self.clusters)}\nNumber of attributes: {len(self.fillings)}\n"
            f"Epsilon: {plain(self.clusterer.epsilon)}; minPoints: {self.clusterer.min_points}\n"
            f"Number of generated clusters: {self.cluster_count}\n\n{text_table(rows, 1)}"
        )

    def validate(self) -> None:
        super().validate()
        for array in (self.clusters, self.is_core):
            require_shape(array, self.weights.shape, "the clusters of the rows")
        require_within(self.clusters, NOISE, len(self.clusters), "the clusters of the rows")
        have_cores = np.array_equal(np.unique(self.clusters[self.is_core]), np.arange(self.cluster_count))
        require(have_cores, "a cluster has no core row")
