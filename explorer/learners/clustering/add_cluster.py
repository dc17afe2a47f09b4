"""A step of the recipe that adds each row's cluster as an attribute."""

import dataclasses
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from explorer.core.arrays import Ints
from explorer.core.errors import UnsuitableData
from explorer.core.parameters import parameter
from explorer.core.progress import Progress
from explorer.core.stored import require, require_within
from explorer.data.dataset import Dataset
from explorer.data.schema import Attribute, Schema
from explorer.filters.attribute_ranges import find_attributes, unused_name
from explorer.filters.base import NO_ORIGIN, Filter, Transform, require_alike
from explorer.filters.column_ops import BLANK, Column, Rewrite
from explorer.learners.clustering.base import Clusterer, ClusterModel
from explorer.learners.clustering.k_means import SimpleKMeans
from explorer.learners.registry import CLUSTERERS


@dataclass(frozen=True)
class AddCluster(Filter):
    title = "Add the cluster"
    summary = "Clusters the rows, never by the class, and adds each row's cluster as an attribute."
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
        ignored = set(find_attributes(data.schema, self.ignored))
        inputs = [j for j in data.schema.predictors if j not in ignored and data.schema.measurable[j]]
        if not inputs:
            raise UnsuitableData("AddCluster needs an attribute that is neither the class nor ignored")
        model = self.clusterer.fit(data.select(inputs), progress).at_stage(-1)
        added = _with_clusters(data.schema, model.cluster_count)
        fields = (getattr(added, field.name) for field in dataclasses.fields(added))
        return Clustered(*fields, model=model, inputs=np.array(inputs, np.int32))  # type: ignore[misc]

    def outline(self, schema: Schema) -> Transform:
        return _with_clusters(schema, max(self.clusterer.cluster_count, 1))

    def describe(self) -> str:
        return f"Add the cluster by {self.clusterer.spec}"


@dataclass(frozen=True, eq=False)
class Clustered(Rewrite, tag="Clustered"):
    """The last attribute is made by `model` from the attributes `inputs`."""

    model: ClusterModel
    inputs: Ints

    def apply(self, data: Dataset, progress: Progress) -> Dataset:
        copying, assigning = progress.split(2)
        values = self.values(data, copying)
        values[-1] = self.model.predict(
            data.select(self.inputs.tolist()).with_schema(self.model.schema), assigning
        )
        return data.with_values(self._schema_for(data), values)

    def needs(self, outputs: Iterable[int]) -> set[int]:
        outputs = list(outputs)
        return super().needs(outputs).union(self.inputs.tolist() if len(self.origins) - 1 in outputs else ())

    def validate(self) -> None:
        super().validate()
        require(self.inputs.ndim == 1 and self.schema.attributes, "a step has no clusters to add")
        require_within(self.inputs, 0, len(self.source.attributes), "the attributes to cluster by")
        require_alike(Schema(tuple(self.source.attributes[j] for j in self.inputs), None), self.model.schema)
        require(len(self.schema.attributes[-1].labels) == self.model.cluster_count, "a cluster has no label")


def _with_clusters(schema: Schema, count: int) -> Rewrite:
    """Labelled from 1, as Weka labels them."""
    name = unused_name("cluster", {attribute.name for attribute in schema.attributes})
    added = Attribute(name, "nominal", tuple(f"cluster{number + 1}" for number in range(count)))
    kept = [Column(attribute, j) for j, attribute in enumerate(schema.attributes)]
    return Rewrite.of(schema, [*kept, Column(added, NO_ORIGIN, BLANK)])
