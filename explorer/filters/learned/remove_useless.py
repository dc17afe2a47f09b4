"""Removing the attributes that cannot tell rows apart, or that tell every row apart."""

from dataclasses import dataclass

import numpy as np

from explorer.core.errors import UnsuitableData
from explorer.core.parameters import parameter
from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.data.schema import Schema
from explorer.filters.base import Filter, Transform
from explorer.filters.column_ops import Rewrite
from explorer.filters.selection.select_attributes import AnyOf


@dataclass(frozen=True)
class RemoveUseless(Filter):
    title = "Remove useless attributes"
    summary = "Removes the attributes that never vary, and the nominal ones that differ in almost every row."
    changes = ("selected",)

    maximum_variance: float = parameter(
        99.0,
        "maximumVariancePercentageAllowed",
        "-M",
        "Maximum % distinct",
        "A nominal attribute is removed if its distinct labels are more than this share of its values.",
        low=0,
        high=100,
        slider=(0, 100),
        main=True,
    )

    def fit(self, data: Dataset, progress: Progress) -> Transform:
        kept = []
        for j in range(len(data.attributes)):
            progress.report(j / len(data.attributes))
            if j == data.schema.class_index or self._is_useful(data, j):
                kept.append(j)
        if not kept:
            raise UnsuitableData("RemoveUseless would remove every attribute")
        return Rewrite.keeping(data.schema, kept)

    def outline(self, schema: Schema) -> Transform:
        return AnyOf.keeping(schema, range(len(schema.attributes)))

    def _is_useful(self, data: Dataset, index: int) -> bool:
        column = data.column(index)
        known = column[~np.isnan(column)]
        if (known == known[:1]).all():
            return False
        if not data.attributes[index].is_nominal:
            return True
        distinct = np.count_nonzero(np.bincount(known.astype(np.intp)))
        return bool(distinct / len(known) * 100 <= self.maximum_variance)
