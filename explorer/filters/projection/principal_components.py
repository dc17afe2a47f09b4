"""The step that replaces the attributes by their principal components."""

from dataclasses import dataclass

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.parameters import parameter
from explorer.core.progress import Progress
from explorer.core.stored import require
from explorer.core.text.number_format import aligned, counted, plain, short
from explorer.data.dataset import Dataset
from explorer.data.schema import Attribute, Schema
from explorer.filters.attribute_ranges import unused_name
from explorer.filters.base import Filter, Transform, require_alike, require_size_within_limit
from explorer.filters.column_ops import NO_ORIGIN, Column, Computed, kept_columns
from explorer.filters.projection.components import Components, analysed_attributes, find_components


@dataclass(frozen=True)
class PrincipalComponents(Filter):
    title = "Principal components"
    summary = "Replaces the attributes by a few uncorrelated sums of them, which keep most of the variance."
    changes = ("combined",)

    variance: float = parameter(
        0.95, "varianceCovered", "-R", "Variance to keep",
        "Components are kept until they have this fraction of the variance.",
        low=0, high=1, slider=(0.5, 1), main=True,
    )  # fmt: skip
    most: int = parameter(
        -1, "maximumAttributes", "-M", "Maximum components", "-1 sets no limit.", low=-1, main=True
    )
    centre_only: bool = parameter(
        False, "centerData", "-C", "Keep the units",
        "Centres the attributes but does not standardize them, so those with large values count for more.",
    )  # fmt: skip
    terms: int = parameter(
        5, "maximumAttributeNames", "-A", "Attributes in a name",
        "A component is named after its largest loadings. -1 names them all.", low=-1,
    )  # fmt: skip

    def fit(self, data: Dataset, progress: Progress) -> Transform:
        _, found = self.components(data, progress)
        kept = found.first(self.kept_count(found))
        column_names = kept.column_names
        names = [component_name(loadings, column_names, self.terms) for loadings in kept.loadings]
        inputs = np.array(analysed_attributes(data.schema), np.int32)
        return Projected.of(data.schema, _columns(data.schema, names), inputs=inputs, components=kept)

    def components(self, data: Dataset, progress: Progress) -> tuple[Dataset, Components]:
        """The attributes that are analysed, and all their components."""
        inputs = data.select(analysed_attributes(data.schema))
        return inputs, find_components(inputs, progress, standardize=not self.centre_only)

    def kept_count(self, found: Components) -> int:
        count = found.count_covering(self.variance)
        return min(count, self.most) if self.most > 0 else count

    def outline(self, schema: Schema) -> Transform:
        inputs = np.array(analysed_attributes(schema), np.int32)
        return Computed.of(schema, _columns(schema, ["a component"]), inputs=inputs)

    def describe(self) -> str:
        limit = f", at most {counted(self.most, 'component')}" if self.most > 0 else ""
        return f"{self.title}, {plain(round(self.variance * 100, 6))} % of the variance{limit}"


@dataclass(frozen=True, eq=False)
class Projected(Computed, tag="Projected"):
    """The new attributes are each row's place along the components."""

    components: Components

    def compute(self, inputs: Dataset, progress: Progress) -> Floats:
        count = len(self.components.loadings)
        require_size_within_limit("PrincipalComponents", len(inputs), count, "keep fewer components")
        return self.components.project(inputs, progress)

    def validate(self) -> None:
        super().validate()
        inputs = Schema(tuple(self.source.attributes[j] for j in self.inputs), None)
        require_alike(inputs, self.components.source)
        made = [self.schema.attributes[j].kind for j in np.flatnonzero(self.origins == NO_ORIGIN)]
        require(made == ["numeric"] * len(self.components.loadings), "a component has no attribute")


def component_name(loadings: Floats, column_names: list[str], terms: int) -> str:
    """Weka's name, such as "0.926sepalwidth+0.372sepallength...". If `terms` is not positive, it has all."""
    order = np.argsort(-abs(loadings).round(12), kind="stable")
    shown = order[:terms] if terms > 0 else order
    text = "".join(_coefficient(loadings[j]) + column_names[j] for j in shown)
    return text.removeprefix("+") + "..." * (len(shown) < len(order))


def _coefficient(loading: float) -> str:
    return f"+{aligned(loading, 5, 3)}" if loading >= 0 else f"-{short(-loading, 3)}"


def _columns(schema: Schema, names: list[str]) -> list[Column]:
    """The components, then what is not analysed: any free text, and last the class."""
    analysed = set(analysed_attributes(schema))
    kept = [column for column in kept_columns(schema) if column.origin not in analysed]
    kept.sort(key=lambda column: column.origin == schema.class_index)
    taken = {column.attribute.name for column in kept}
    return [*(Column(Attribute(unused_name(name, taken))) for name in names), *kept]
