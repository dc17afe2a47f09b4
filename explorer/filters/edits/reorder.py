"""Putting the attributes in another order."""

from collections import Counter
from dataclasses import dataclass

from explorer.core.errors import UnsuitableData
from explorer.core.parameters import parameter
from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.data.schema import Schema
from explorer.filters.attribute_ranges import attributes_in_order, listing
from explorer.filters.base import Transform
from explorer.filters.column_ops import Rewrite
from explorer.filters.edits.attributes import Remove
from explorer.filters.edits.base import Edit


@dataclass(frozen=True)
class Reorder(Edit):
    title = "Reorder attributes"
    summary = "Puts the attributes in another order. The class stays the class."
    early = "never"
    tolerates_in_folds = Remove.tolerates_in_folds

    order: tuple[str, ...] = parameter(
        (), "attributeIndices", "-R", "Order", "Such as last,1-3. An attribute that is left out is removed.",
        role="order", main=True,
    )  # fmt: skip

    def affected_attributes(self, schema: Schema) -> list[int]:
        return attributes_in_order(schema, self.order) if self.order else list(range(len(schema.attributes)))

    def fit(self, data: Dataset, progress: Progress) -> Transform:
        order = self.affected_attributes(data.schema)
        if repeated := [data.attributes[j].name for j, count in Counter(order).items() if count > 1]:
            raise UnsuitableData(f"Reorder names {listing(repeated)} more than once: Copy makes copies")
        return Rewrite.keeping(data.schema, order)

    def describe(self) -> str:
        return f"Reorder as {listing(self.order)}" if self.order else self.title
