"""Steps that draw, weight or shuffle training rows. Test rows and new data pass them untouched."""

from dataclasses import dataclass

import numpy as np

from explorer.core.arrays import Ints
from explorer.core.errors import UnsuitableData
from explorer.core.jit.decorator import kernel
from explorer.core.parameters import When, parameter, seed_parameter
from explorer.core.progress import Progress
from explorer.core.random import Generator, generator, next_below, permutation
from explorer.core.text.number_format import counted, plain
from explorer.data.dataset import Dataset
from explorer.filters.base import RowFilter, require_nominal_class, require_room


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
        require_room(
            self.scheme_name(),
            int(min(len(data) * self.percent / 100, 1e18)),
            len(data.attributes),
            "draw fewer",
        )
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
        _shuffle_tail(random, positions, undrawn)
        return positions[:undrawn] if self.invert else positions[undrawn:]


@dataclass(frozen=True)
class SupervisedResample(Resample):
    title = "Resample by class"
    summary = "Draws from each class in turn, keeping the classes' shares or evening them out."

    bias: float = parameter(
        0.0,
        "biasToUniformClass",
        "-B",
        "Evenness",
        "0 keeps the classes' shares, and 1 draws as many rows of each class.",
        low=0,
        high=1,
        slider=(0, 1),
        main=True,
    )

    def strata(self, data: Dataset) -> list[tuple[Ints, int]]:
        require_nominal_class(data.schema, self.scheme_name(), "use Resample")
        grouped = np.argsort(data.classes, kind="stable").astype(np.int32)
        _, *classes = np.split(grouped, np.cumsum(np.bincount(data.classes + 1, minlength=1))[:-1])
        present = [positions for positions in classes if len(positions)]
        labelled = sum(map(len, present))
        return [
            (
                rows,
                int(self.percent / 100 * ((1 - self.bias) * len(rows) + self.bias * labelled / len(present))),
            )
            for rows in present
        ]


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


@kernel
def _draw_with_replacement(random: Generator, positions: Ints, size: int) -> Ints:
    drawn = np.empty(size, np.int32)
    for draw in range(size):
        drawn[draw] = positions[next_below(random, len(positions))]
    return drawn


@kernel
def _shuffle_tail(random: Generator, positions: Ints, undrawn: int) -> None:
    """The first steps of a shuffle, which leave a random sample behind the first `undrawn` positions."""
    for last in range(len(positions) - 1, undrawn - 1, -1):
        other = next_below(random, last + 1)
        positions[last], positions[other] = positions[other], positions[last]
