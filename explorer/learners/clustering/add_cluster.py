"""A step of the recipe that adds each row's cluster as an attribute."""

from dataclasses import dataclass

import numpy as np

from explorer.core.arrays import Ints
from explorer.core.errors import UnsuitableData
from explorer.core.parameters import parameter
from explorer.core.progress import Progress
from explorer.core.stored import require
from explorer.data.dataset import Dataset
from explorer.data.schema import Attribute, Schema
from explorer.filters.attribute_ranges import find_attributes, unused_name
from explorer.filters.base import Filter, Transform, require_alike
from explorer.filters.column_ops import Column, Computed, kept_columns
from explorer.learners.clustering.base import NOISE, Clusterer, ClusterModel
from explorer.learners.clustering.k_means import SimpleKMeans
from explorer.learners.registry import CLUSTERERS


@dataclass(frozen=True)
class AddCluster(Filter):
    title = "Add the cluster"
    summary = "Clusters the rows without using the class, and adds each row's cluster as an attribute."
    changes = ("binned", "made")

    clusterer: Clusterer = parameter(
        SimpleKMeans(), "clusterer", "-W", "Clusterer", "How the clusters are found.",
        family=lambda: CLUSTERERS, main=True,
    )  # fmt: skip
    ignored: tuple[str, ...] = parameter(
        (), "ignoredAttributeIndices", "-I", "Ignore", "Attributes to leave out, besides the class.",
        role="attribute",
    )  # fmt: skip

    def fit(self, data: Dataset, progress: Progress) -> Transform:
        inputs = self._inputs(data.schema)
        model = self.clusterer.fit(data.select(inputs.tolist()), progress).at_stage(-1)
        columns = _columns(data.schema, model.cluster_count, model.has_noise)
        return Clustered.of(data.schema, columns, inputs=inputs, model=model)

    def outline(self, schema: Schema) -> Transform:
        columns = _columns(schema, self.clusterer.asked_count)
        return Computed.of(schema, columns, inputs=self._inputs(schema))

    def describe(self) -> str:
        return f"Add the cluster by {self.clusterer.spec}"

    def _inputs(self, schema: Schema) -> Ints:
        ignored = set(find_attributes(schema, self.ignored))
        inputs = [j for j in schema.predictors if j not in ignored and schema.measurable[j]]
        if not inputs:
            raise UnsuitableData("AddCluster needs an attribute that is neither the class nor ignored")
        return np.array(inputs, np.int32)


@dataclass(frozen=True, eq=False)
class Clustered(Computed, tag="Clustered"):
    """The last attribute is the cluster that `model` gives each row."""

    model: ClusterModel

    def compute(self, inputs: Dataset, progress: Progress) -> Ints:
        clusters = self.model.predict(inputs.with_schema(self.model.schema), progress)
        return np.where(clusters == NOISE, self.model.cluster_count, clusters).astype(np.int32)

    def validate(self) -> None:
        super().validate()
        require_alike(Schema(tuple(self.source.attributes[j] for j in self.inputs), None), self.model.schema)
        added = [self.schema.attributes[j] for j in np.flatnonzero(self.changed)]
        label_count = self.model.cluster_count + self.model.has_noise
        require([len(a.labels) for a in added] == [label_count], "a cluster has no label")


def _columns(schema: Schema, cluster_count: int, has_noise: bool = False) -> list[Column]:
    """The old columns and then the cluster. Its labels count from 1, as in Weka."""
    name = unused_name("cluster", {attribute.name for attribute in schema.attributes})
    labels = tuple(f"cluster{number + 1}" for number in range(cluster_count)) + ("noise",) * has_noise
    return [*kept_columns(schema), Column(Attribute(name, "nominal", labels))]
