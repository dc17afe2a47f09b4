"""Merging the labels that few training rows have."""

import dataclasses
from dataclasses import dataclass

import numpy as np

from explorer.core.parameters import parameter
from explorer.core.progress import Progress
from explorer.core.random import java_hash
from explorer.data.conform import label_counts
from explorer.data.dataset import Dataset
from explorer.filters.attribute_ranges import unused_name
from explorer.filters.base import Transform
from explorer.filters.column_ops import LOOK_UP, Column, Rewrite
from explorer.filters.learned.base import ScopedFilter


@dataclass(frozen=True)
class MergeInfrequentNominalValues(ScopedFilter):
    title = "Merge rare labels"
    summary = "Makes one label out of all those that few training rows have."
    kinds = ("nominal",)
    changes = ("binned", "relabelled")  # like bins, the labels differ from fold to fold
    advice_for_class = ": use MergeLabels"

    minimum_frequency: int = parameter(
        2, "minimumFrequency", "-N", "Minimum rows per label", "A label with fewer rows is merged.",
        low=0, slider=(1, 100), logarithmic=True, main=True,
    )  # fmt: skip
    short_name: bool = parameter(
        False, "useShortIDs", "-S", "Short name", "Names the merged label by a number, and not by its parts."
    )

    def fit(self, data: Dataset, progress: Progress) -> Transform:
        columns = []
        for j in self.chosen(data.schema):
            progress.check()
            counts = np.array(label_counts(data.column(j), data.attributes[j].labels))
            is_rare = counts < self.minimum_frequency
            if is_rare.sum() > 1:
                columns.append(self._merged(data, j, is_rare))
        return Rewrite.in_place(data.schema, columns)

    def _merged(self, data: Dataset, index: int, is_rare: np.ndarray) -> Column:
        """As in Weka, the merged label comes first."""
        attribute = data.attributes[index]
        frequent = [attribute.labels[code] for code in np.flatnonzero(~is_rare).tolist()]
        name = "_or_".join(attribute.labels[code] for code in np.flatnonzero(is_rare).tolist())
        name = unused_name(str(java_hash(name)) if self.short_name else name, set(frequent))
        codes = np.where(is_rare, 0.0, np.cumsum(~is_rare))
        return Column(dataclasses.replace(attribute, labels=(name, *frequent)), index, LOOK_UP, codes)
