"""HierarchicalClusterer: its options, and its model."""

import dataclasses
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from explorer.core.arrays import Floats, Ints
from explorer.core.parameters import Choice, When, parameter
from explorer.core.progress import Progress
from explorer.core.stored import require_shape, require_within
from explorer.core.text.number_format import counted, full, short
from explorer.data.dataset import Dataset
from explorer.data.schema import Schema
from explorer.learners.clustering.base import Clusterer, ClusterModel, cluster_count_parameter
from explorer.learners.clustering.distances import EuclideanDistance, distance_parameter
from explorer.learners.clustering.hierarchical.merging import MAX_ROWS, build_tree, row_limit
from explorer.learners.clustering.hierarchical.tree import MergeTree
from explorer.learners.clustering.points import Points
from explorer.learners.clustering.row_distances import ScaledRows
from explorer.learners.clustering.row_model import RowClusterModel
from explorer.learners.sections import Chart, Note, Section, Series, Table

_LINKS = {
    "SINGLE": ("Single", "the distance between their nearest rows"),
    "COMPLETE": ("Complete", "the distance between their farthest rows"),
    "AVERAGE": ("Average", "the mean distance from a row of one to a row of the other"),
    "MEAN": ("Mean", "the mean distance between the rows of the cluster that they would make"),
    "CENTROID": ("Centroid", "the distance between their means"),
    "WARD": (
        "Ward (Weka's)",
        "how much merging them adds to the sum of the distances from rows to their mean",
    ),
    "WARD_D2": ("Ward (squared error)", "the root of twice what merging them adds to the squared error"),
    "ADJCOMPLETE": (
        "Adjusted complete",
        "the distance between their farthest rows, less the largest distance inside either of them",
    ),
}
"""For each link, its label and what it takes as the distance between two clusters."""
_MERGES_SHOWN = 20
_SMALL_SHARE = 0.05


@dataclass(frozen=True)
class HierarchicalClusterer(Clusterer):
    title = "Hierarchical clustering"
    summary = "Merges the two nearest clusters again and again, which makes a tree that you can cut."
    keeps_missing = True

    cluster_count: int = cluster_count_parameter()
    link: str = parameter(
        "SINGLE", "linkType", "-L", "Link",
        "How far apart two clusters are: single takes their nearest rows, and complete their farthest.",
        choices=tuple(Choice(link, label, link) for link, (label, _) in _LINKS.items()), main=True,
    )  # fmt: skip
    prints_tree: bool = parameter(
        False, "printNewick", "-P", "Print the tree", "Prints each cluster's tree in the Newick format."
    )
    as_lengths: bool = parameter(
        False, "distanceIsBranchLength", "-B", "Print distances as branch lengths",
        "In the printed tree, a branch's length is the distance of its merge, not a difference of heights.",
        applies=When(lambda values: values.prints_tree, "The tree is not printed"),
    )  # fmt: skip
    distance: EuclideanDistance = distance_parameter()

    def refusal(self, data: Dataset) -> str | None:
        count, limit = np.count_nonzero(data.weights), row_limit(self.link)
        if count <= limit:
            return super().refusal(data)
        other = (
            "choose the single, complete or average link" if count <= MAX_ROWS else "use k-means or DBSCAN"
        )
        return (
            f"Hierarchical clustering compares all pairs of rows, so with this link it takes up to {limit:,} "
            f"rows, not {count:,}: take a sample with Resample, or {other}"
        )

    def cluster(self, schema: Schema, fillings: Floats, points: Points, progress: Progress) -> ClusterModel:
        metric, (merging, placing) = self.distance.metric(points), progress.split([9, 1])
        rows = ScaledRows.of(points.values, metric)
        tree, nearest = build_tree(self.link, rows, merging), _nearest_training_rows(rows, placing)
        return HierarchicalModel(
            schema, fillings, 0, (), metric, points.values, points.weights, self, tree, nearest
        )

    def reuse(self, model: ClusterModel) -> ClusterModel | None:
        """Another cut needs no new tree."""
        if not isinstance(model, HierarchicalModel):
            return None
        is_same_tree = (self.link, self.distance) == (model.clusterer.link, model.clusterer.distance)
        return dataclasses.replace(model, clusterer=self) if is_same_tree else None


def _nearest_training_rows(rows: ScaledRows, progress: Progress) -> Ints:
    """Without missing values, the row nearest to a row is its own first copy, so no search is needed."""
    if rows.has_missing.any():
        return rows.nearest(rows, progress).astype(np.int32)
    _, firsts, copies = np.unique(rows.columns, axis=1, return_index=True, return_inverse=True)
    return firsts[copies].astype(np.int32)


@dataclass(frozen=True, eq=False)
class HierarchicalModel(RowClusterModel, tag="HierarchicalModel"):
    """As in Weka, any row gets the cluster of the training row that is nearest to it."""

    keeps_missing = True

    clusterer: HierarchicalClusterer
    tree: MergeTree
    nearest: Ints
    """For each training row, the nearest one. A row with missing values may be nearer to another."""

    @property
    def measure(self) -> str:
        return "merge distance"

    @property
    def cluster_count(self) -> int:
        return min(self.clusterer.cluster_count, self.tree.row_count)

    @cached_property
    def tree_clusters(self) -> Ints:
        """The cluster of each leaf of the tree."""
        return self.tree.clusters(self.cluster_count)

    @cached_property
    def training_clusters(self) -> Ints:
        return self.tree_clusters[self.nearest]

    def clusters_of(self, rows: ScaledRows, progress: Progress) -> Ints:
        return self.tree_clusters[self.rows.nearest(rows, progress)]

    def score(self, clusters: Ints, weights: Floats) -> float:
        """The distance of the last merge that was made."""
        return float(self.tree.node_heights[-self.cluster_count])

    def notes(self) -> list[str]:
        notes, count = [], self.cluster_count
        if count < self.clusterer.cluster_count:
            notes.append(f"Only {counted(count, 'cluster')}: the data has too few rows for more.")
        if count > 1 and np.bincount(self.tree_clusters).max() > (1 - _SMALL_SHARE) * self.tree.row_count:
            notes.append("One cluster has nearly all the rows: try another link, or more clusters.")
        if 1 < count < self.tree.row_count and self.tree.heights[-count] == self.tree.heights[1 - count]:
            notes.append("The cut is between equal distances, so the order of the rows decides the clusters.")
        if moved := np.count_nonzero(self.training_clusters != self.tree_clusters):
            notes.append(
                f"Each row goes with its nearest row, as in Weka. For {counted(int(moved), 'row')} with "
                "copies or missing values, that is in another branch of the tree."
            )
        if np.ptp(self.weights):
            notes.append("The weights of the rows do not change the tree.")
        return notes

    def working(self, points: Points, progress: Progress) -> list[Section]:
        tree, (label, meaning) = self.tree, _LINKS[self.clusterer.link]
        note = Note(
            "Each row starts as a cluster, and the two nearest clusters are merged until one is left. The "
            f"link is {label}: the distance between two clusters is {meaning}. {self.clusterer.distance.rule}"
        )
        counts = np.arange(1, min(tree.row_count - 1, max(_MERGES_SHOWN, self.cluster_count)) + 1)
        if not len(counts):
            return [note]
        heights, sizes = tree.heights[-counts], tree.sizes[tree.children[-counts]]
        series = Series("", counts.astype(np.float64), heights, "line and points")
        caption = (
            "A good cut is just after a steep fall: the next merge would join clusters that are far apart."
        )
        return [
            note,
            Chart("The last merges", "Clusters left", "Distance", (series,), caption, self.cluster_count),
            Table(
                "The last merges, from the top of the tree",
                ("Clusters left", "Rows of one", "Rows of the other", "Distance"),
                tuple(zip(counts.tolist(), *sizes.T.tolist(), heights.tolist(), strict=True)),
                "The marked merge is the last one below the cut.",
                marked=tuple(np.flatnonzero(counts == self.cluster_count).tolist()),
                bars=3,
            ),
        ]

    def __str__(self) -> str:
        """With -P it is Weka's text: a leaf shows its row's last value, and a lone row is not printed."""
        tree, roots = self.tree, list(enumerate(self.tree.roots(self.cluster_count).tolist()))
        if not self.clusterer.prints_tree:
            lines = (
                f"Cluster {number}: {counted(int(tree.sizes[root]), 'row')}"
                + f", merged at {short(tree.node_heights[root], 5)}" * (root >= tree.row_count)
                for number, root in roots
            )
            return f"Hierarchical clustering\n{'=' * 23}\n\nLink: {self.clusterer.link}\n\n" + "\n".join(
                lines
            )
        names = ["NaN" if np.isnan(value) else full(value) for value in self.values[:, -1].tolist()]
        return "\n\n".join(
            f"Cluster {number}\n{tree.newick(root, names, self.clusterer.as_lengths)}"
            for number, root in roots
            if root >= tree.row_count
        )

    def validate(self) -> None:
        super().validate()
        require_shape(self.tree.heights, (len(self.values) - 1,), "the merges")
        require_shape(self.nearest, (len(self.values),), "the nearest rows")
        require_within(self.nearest, 0, len(self.values), "the nearest rows")
