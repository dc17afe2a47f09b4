"""Turning nominal attributes into numeric ones that are 0 or 1."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from explorer.core.errors import UnsuitableData
from explorer.core.parameters import parameter
from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.data.schema import Attribute
from explorer.data.sparse import sparse_pays
from explorer.data.summary import label_weights
from explorer.filters.attribute_ranges import unused_name
from explorer.filters.base import Change, require_size_within_limit
from explorer.filters.column_ops import INDICATE, LOOK_UP, Column, Rewrite, kept_columns
from explorer.filters.learned.base import ScopedFilter
from explorer.filters.learned.tie_order import quicksort_order

MAX_LABELS = 200_000
MAX_ORDERED_LABELS = 2000


@dataclass(frozen=True)
class NominalToBinary(ScopedFilter):
    title = "Nominal to binary"
    summary = "Replaces each nominal attribute by a 0/1 attribute for each of its labels."
    changes: ClassVar[tuple[Change, ...]] = ("split",)
    kinds = ("nominal",)

    every_label: bool = parameter(
        False,
        "transformAllValues",
        "-A",
        "Two columns for two labels",
        "Otherwise an attribute with two labels becomes one column, which is 1 for the second.",
        main=True,
    )

    def fit(self, data: Dataset, progress: Progress) -> Rewrite:
        chosen = set(self.chosen(data.schema))
        self._check_size(data, [data.attributes[j] for j in chosen])
        taken = {a.name for j, a in enumerate(data.attributes) if j not in chosen}
        columns = []
        for kept in kept_columns(data.schema):
            progress.check()
            columns += self.indicators(data, kept.origin, taken) if kept.origin in chosen else [kept]
        return Rewrite.of(data.schema, columns)

    def indicators(self, data: Dataset, origin: int, taken: set[str]) -> list[Column]:
        """The 0/1 columns that replace one attribute. Their names are added to `taken`."""
        attribute = data.attributes[origin]
        named = [(f"{attribute.name}={label}", code) for code, label in enumerate(attribute.labels)]
        if len(named) <= 2 and not (self.every_label and named):
            named = named[1:] or [(attribute.name, 1)]
        return [
            Column(Attribute(unused_name(name, taken), weight=attribute.weight), origin, INDICATE, (code,))
            for name, code in named
        ]

    def max_labels(self, data: Dataset) -> int:
        return MAX_LABELS

    def _check_size(self, data: Dataset, split: list[Attribute]) -> None:
        if split:
            widest = max(split, key=lambda attribute: len(attribute.labels))
            added = sum(len(a.labels) - 1 for a in split if len(a.labels) > 2 or self.every_label)
            remedy = f"remove {widest.name}, which has {len(widest.labels):,} labels, or merge its labels"
            if len(widest.labels) > self.max_labels(data):
                raise UnsuitableData(
                    f"{self.scheme_name()} takes at most {self.max_labels(data):,} labels: {remedy}"
                )
            if not self.stays_sparse(data, len(data.attributes) + added):
                require_size_within_limit(self.scheme_name(), len(data), len(data.attributes) + added, remedy)

    def stays_sparse(self, data: Dataset, width: int) -> bool:
        """Of an attribute's indicators only one is not 0 in each row, so many of them take no more room."""
        return data.store.is_sparse or sparse_pays(width * len(data), len(data.attributes) * len(data))


@dataclass(frozen=True)
class SupervisedNominalToBinary(NominalToBinary):
    """Breiman, Friedman, Olshen and Stone (1984), Classification and Regression Trees, section 9.4."""

    title = "Nominal to binary, ordered by the class"
    summary = "For a numeric class, orders the labels by its mean and makes a 0/1 attribute for each cut."
    changes = ("binned", "split")
    listed = False

    def indicators(self, data: Dataset, origin: int, taken: set[str]) -> list[Column]:
        if not data.schema.class_attribute.is_numeric:
            return super().indicators(data, origin, taken)
        attribute, labels = data.attributes[origin], data.attributes[origin].labels
        known = data.with_known_class()
        weights = label_weights(known, origin)
        sums = label_weights(known.with_weights(known.weights * known.target), origin)
        overall = sums.sum() / weights.sum() if weights.any() else 0.0
        means = np.divide(sums, weights, np.full(len(labels), overall), where=weights > 0)
        order = np.array(quicksort_order(means.tolist()), np.intp)
        ranks, ordered = np.argsort(order), [labels[code] for code in order]
        columns = []
        for cut in range(1, len(labels)):
            name = unused_name(f"{attribute.name}={','.join(ordered[cut:])}", taken)
            is_above_cut = (ranks >= cut).astype(np.float64)
            columns.append(Column(Attribute(name, weight=attribute.weight), origin, LOOK_UP, is_above_cut))
        return columns

    def max_labels(self, data: Dataset) -> int:
        return MAX_ORDERED_LABELS if data.schema.class_attribute.is_numeric else MAX_LABELS

    def stays_sparse(self, data: Dataset, width: int) -> bool:
        return not data.schema.class_attribute.is_numeric and super().stays_sparse(data, width)
