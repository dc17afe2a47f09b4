"""Removing the first rows, as for a learning curve or to split a file in two."""

import math
from dataclasses import dataclass

import numpy as np

from explorer.core.parameters import parameter
from explorer.core.progress import Progress
from explorer.core.text.number_format import plain
from explorer.data.dataset import Dataset
from explorer.filters.base import RowFilter
from explorer.filters.edits.rows import without_rows


@dataclass(frozen=True)
class RemovePercentage(RowFilter):
    title = "Remove a percentage of the rows"
    summary = "Removes the first training rows. Put Randomize before it to remove rows at random."

    percent: float = parameter(
        50.0, "percentage", "-P", "Percentage", "The share of the rows to remove.",
        low=0, high=100, slider=(0, 99), main=True,
    )  # fmt: skip
    invert: bool = parameter(
        False, "invertSelection", "-V", "Keep these instead", "Keeps the first rows, and removes the rest.",
        main=True,
    )  # fmt: skip

    def rows(self, data: Dataset, progress: Progress) -> Dataset:
        count = math.floor(len(data) * self.percent / 100 + 0.5)
        return without_rows(data, (np.arange(len(data)) < count) != self.invert)

    def describe(self) -> str:
        return f"{'Keep' if self.invert else 'Remove'} the first {plain(self.percent)} % of the rows"
