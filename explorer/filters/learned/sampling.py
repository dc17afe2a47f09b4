"""Steps that sample, weight or shuffle the training rows. Test rows and new data stay as they are."""

from dataclasses import dataclass

import numpy as np

from explorer.core.arrays import Ints
from explorer.core.errors import UnsuitableData
from explorer.core.jit.decorator import kernel
from explorer.core.parameters import When, parameter, seed_parameter
from explorer.core.progress import Progress
from explorer.core.random import Generator, generator, next_below, permutation, shuffle_tail
from explorer.core.text.number_format import counted, plain
from explorer.data.dataset import Dataset
from explorer.filters.base import RowFilter, require_nominal_class, require_size_within_limit


@dataclass(frozen=True)
class Resample(RowFilter):
    title = "Resample"
    summary = "Draws a random sample of the training rows."

    percent: float = parameter(
        100.0,
        "sampleSizePercent",
        "-Z",
        "Size, %",
        "The size of the sample, as a percentage of the rows.",
        low=0,
        exclusive=True,
        slider=(1, 200),
        main=True,
    )
    replacement: bool = parameter(
        True,
        "noReplacement",
        "-no-replacement",
        "With replacement",
        "A row may be drawn more than once.",
        main=True,
    )
    invert: bool = parameter(
        False,
        "invertSelection",
        "-V",
        "Keep the rest",
        "Keeps the rows that were not drawn.",
        applies=When(lambda values: not values.replacement, "Only without replacement"),
    )
    seed: int = seed_parameter()

    def rows(self, data: Dataset, progress: Progress) -> Dataset:
        row_count = int(min(len(data) * self.percent / 100, 1e18))
        require_size_within_limit(self.scheme_name(), row_count, len(data.attributes), "draw fewer")
        random = generator(self.seed)
        drawn = [np.empty(0, np.int32)]
        for positions, size in self.strata(data):
            progress.check()
            drawn.append(self._draw(random, positions, size))
        if len(data) and not any(map(len, drawn)):
            raise UnsuitableData(
                f"{self.describe()} leaves none of {counted(len(data), 'row')}: change its size"
            )
        return data.take(np.concatenate(drawn))

    def strata(self, data: Dataset) -> list[tuple[Ints, int]]:
        """The groups of positions to draw from, each with the number to draw."""
        return [(np.arange(len(data), dtype=np.int32), int(len(data) * self.percent / 100))]

    def describe(self) -> str:
        return f"{self.title}, {plain(self.percent)} %"

    def _draw(self, random: Generator, positions: Ints, size: int) -> Ints:
        if self.replacement:
            return _draw_with_replacement(random, positions, size)
        undrawn = max(len(positions) - size, 0)
        shuffle_tail(random, positions, undrawn)
        return positions[:undrawn] if self.invert else positions[undrawn:]


@dataclass(frozen=True)
class SupervisedResample(Resample):
    title = "Resample by class"
    summary = "Samples each class separately. It can keep the classes' proportions, or make them equal."

    bias: float = parameter(
        0.0,
        "biasToUniformClass",
        "-B",
        "Bias to equal classes",
        "0 keeps the classes' proportions, and 1 draws the same number of rows from each class.",
        low=0,
        high=1,
        slider=(0, 1),
        main=True,
    )

    def strata(self, data: Dataset) -> list[tuple[Ints, int]]:
        require_nominal_class(data.schema, self.scheme_name(), "use Resample")
        present = positions_by_class(data)
        total = sum(map(len, present))
        sizes = [(1 - self.bias) * len(rows) + self.bias * total / len(present) for rows in present]
        return [(rows, int(self.percent / 100 * size)) for rows, size in zip(present, sizes, strict=True)]


@dataclass(frozen=True)
class ClassBalancer(RowFilter):
    title = "Balance the classes"
    summary = "Weights the training rows so that every class weighs the same."
    harmless_options = {"-num-intervals": 1}

    def rows(self, data: Dataset, progress: Progress) -> Dataset:
        require_nominal_class(data.schema, self.scheme_name(), "cut this one into bins with CutAt")
        weights = data.class_weights()
        share = weights.sum() / max(len(weights), 1)
        factors = np.divide(share, weights, np.ones(len(weights)), where=weights > 0)
        return data.with_weights(data.weights * np.append(factors, 1)[data.classes])


@dataclass(frozen=True)
class Randomize(RowFilter):
    title = "Randomize"
    summary = "Shuffles the training rows."

    seed: int = seed_parameter(42)

    def rows(self, data: Dataset, progress: Progress) -> Dataset:
        return data.take(permutation(generator(self.seed), len(data)))


def positions_by_class(data: Dataset) -> list[Ints]:
    """The positions of each class that has rows. Rows that have no class are in none."""
    grouped = np.argsort(data.classes, kind="stable").astype(np.int32)
    _, *classes = np.split(grouped, np.cumsum(np.bincount(data.classes + 1, minlength=1))[:-1])
    return [positions for positions in classes if len(positions)]


@kernel
def _draw_with_replacement(random: Generator, positions: Ints, size: int) -> Ints:
    drawn = np.empty(size, np.int32)
    for draw in range(size):
        drawn[draw] = positions[next_below(random, len(positions))]
    return drawn
