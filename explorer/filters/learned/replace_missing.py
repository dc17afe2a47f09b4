"""Filling in missing values."""

from dataclasses import dataclass

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.data.summary import label_weights, moments
from explorer.filters.column_ops import FILL, Rewrite
from explorer.filters.learned.base import ScopedFilter


@dataclass(frozen=True)
class ReplaceMissingValues(ScopedFilter):
    title = "Replace missing values"
    summary = "Fills each gap with the attribute's mean, or its commonest label."
    changes = ("filled",)
    kinds = ("numeric", "date", "nominal")

    def fit(self, data: Dataset, progress: Progress) -> Rewrite:
        numeric = [j for j in self.chosen(data.schema) if data.attributes[j].is_numeric]
        return self.with_means(data, numeric, moments(data, numeric, progress).mean, progress)

    def with_means(self, data: Dataset, numeric: list[int], means: Floats, progress: Progress) -> Rewrite:
        """`fit`, given the means of the numeric attributes that it works on."""
        chosen, fillings = self.chosen(data.schema), np.empty(len(data.attributes))
        fillings[numeric] = np.where(np.isnan(means), 0, means)
        for j in chosen:
            if data.attributes[j].labels:
                progress.check()
                fillings[j] = label_weights(data, j).argmax()
        return Rewrite.in_place(data.schema, chosen, FILL, fillings[chosen], 1)
