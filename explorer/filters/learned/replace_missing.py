"""Filling in missing values."""

from dataclasses import dataclass

import numpy as np

from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.data.summary import commonest_labels, moments
from explorer.filters.column_ops import FILL, Column, Rewrite
from explorer.filters.learned.base import ScopedFilter


@dataclass(frozen=True)
class ReplaceMissingValues(ScopedFilter):
    title = "Replace missing values"
    summary = "Replaces each missing value by the attribute's mean, or by its most common label."
    changes = ("filled",)
    kinds = ("numeric", "date", "nominal")

    def fit(self, data: Dataset, progress: Progress) -> Rewrite:
        chosen, replacements = self.chosen(data.schema), np.empty(len(data.attributes))
        numeric = [j for j in chosen if data.attributes[j].is_numeric]
        labelled = [j for j in chosen if data.attributes[j].labels]
        averaging, counting = progress.split([len(numeric), len(labelled)])
        means = moments(data, numeric, averaging).mean
        replacements[numeric] = np.where(np.isnan(means), 0, means)
        replacements[labelled] = commonest_labels(data, labelled, counting)
        filled = (Column(data.attributes[j], j, FILL, (replacements[j],)) for j in chosen)
        return Rewrite.in_place(data.schema, filled)
