"""Turning a nominal attribute into one that says only whether it has certain labels."""

from dataclasses import dataclass

import numpy as np

from explorer.core.errors import UnsuitableData
from explorer.core.parameters import parameter
from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.data.schema import Attribute
from explorer.filters.attribute_ranges import find_labels, listing
from explorer.filters.base import Transform
from explorer.filters.column_ops import LOOK_UP, Column, Rewrite
from explorer.filters.edits.attributes import AttributeEdit


@dataclass(frozen=True)
class MakeIndicator(AttributeEdit):
    title = "Make an indicator"
    summary = "Replaces a nominal attribute, the class too, by 1 for the labels that you choose, and else 0."
    changes = ("relabelled",)
    kinds = ("nominal",)
    tolerates_in_folds = frozenset({"filled", "relabelled", "made"})

    labels: tuple[str, ...] = parameter(
        (), "valueIndices", "-V", "Labels", "The labels that give 1. If none is named, the last.",
        role="label", main=True,
    )  # fmt: skip
    numeric: bool = parameter(
        True, "numeric", "-N", "As a number", "Otherwise it has two labels, neg_… and pos_….", main=True
    )

    def fit(self, data: Dataset, progress: Progress) -> Transform:
        (index,) = self.affected_attributes(data.schema)
        old = data.attributes[index]
        if not (old.is_nominal and old.labels):
            raise UnsuitableData(
                f"MakeIndicator needs a nominal attribute with labels, and {old.name} is not"
            )
        codes = find_labels(old, self.labels) if self.labels else [len(old.labels) - 1]
        new = Attribute(old.name, weight=old.weight)
        if not self.numeric:
            name = old.labels[codes[0]] if len(codes) == 1 else "_".join(self.labels).replace(",", "_")
            new = Attribute(old.name, "nominal", (f"neg_{name}", f"pos_{name}"), weight=old.weight)
        is_chosen = np.isin(np.arange(len(old.labels)), codes).astype(np.float64)
        return Rewrite.in_place(data.schema, [Column(new, index, LOOK_UP, is_chosen)])

    def describe(self) -> str:
        return f"Indicate whether {self.attribute} is {listing(self.labels) or 'its last label'}"
