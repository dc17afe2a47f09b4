"""Giving some training rows a wrong label, to see how well a learner copes with noise."""

from dataclasses import dataclass

import numpy as np

from explorer.core.arrays import Longs
from explorer.core.errors import UnsuitableData
from explorer.core.jit.decorator import kernel
from explorer.core.parameters import parameter, seed_parameter
from explorer.core.progress import Progress
from explorer.core.random import Generator, generator, next_real
from explorer.data.dataset import Dataset
from explorer.filters.attribute_ranges import attribute_parameter, find_attribute
from explorer.filters.base import RowFilter


@dataclass(frozen=True)
class AddNoise(RowFilter):
    title = "Add noise"
    summary = "Changes the label of a nominal attribute, or of the class, in some of the training rows."
    kinds = ("nominal",)

    attribute: str = attribute_parameter("The attribute to change.")
    percent: int = parameter(
        10, "percent", "-P", "Rows changed, %", "This share of the rows of each label gets another label.",
        low=0, high=100, slider=(0, 100), main=True,
    )  # fmt: skip
    use_missing: bool = parameter(
        False, "useMissing", "-M", "Missing is a label",
        "A missing value may get a label. With three labels or more, a value may also become missing.",
    )  # fmt: skip
    seed: int = seed_parameter()

    def rows(self, data: Dataset, progress: Progress) -> Dataset:
        index = find_attribute(data.schema, self.attribute)
        attribute = data.attributes[index]
        if not attribute.is_nominal:
            raise UnsuitableData(
                f"AddNoise changes labels, but {attribute.name} is {attribute.kind}: name a nominal attribute"
            )
        missing = len(attribute.labels)  # the code that stands for a missing value here
        choices = missing + self.use_missing
        if choices < 2 and len(data):
            raise UnsuitableData(f"AddNoise needs two labels or more, and {attribute.name} has {missing}")
        codes = np.nan_to_num(data.column(index), nan=missing).astype(np.int64)
        quotas = (np.bincount(codes, minlength=missing + 1) * self.percent + 50) // 100
        quotas[choices:] = 0
        order = _shuffled(generator(self.seed), len(data))
        _change_labels(generator(self.seed), codes, order, quotas, missing, choices)
        return data.with_columns(data.schema, {index: np.where(codes == missing, np.nan, codes)})

    def describe(self) -> str:
        return f"Add {self.percent} % noise to {self.attribute}"


@kernel
def _shuffled(random: Generator, count: int) -> Longs:
    """Sattolo's shuffle, in which no row keeps its place. It picks the rows that Weka picks."""
    order = np.arange(count)
    for last in range(count - 1, 0, -1):
        other = int(next_real(random) * last)
        order[last], order[other] = order[other], order[last]
    return order


@kernel
def _change_labels(
    random: Generator, codes: Longs, order: Longs, quotas: Longs, labels: int, choices: int
) -> None:
    """Give another code to the first rows of each label, until that label's quota is used up."""
    for position in order:
        old = codes[position]
        if quotas[old] > 0:
            quotas[old] -= 1
            if labels == 2 and old < labels:  # as in Weka, two labels swap, and never become missing
                codes[position] = 1 - old
            while codes[position] == old:
                codes[position] = int(next_real(random) * choices)
