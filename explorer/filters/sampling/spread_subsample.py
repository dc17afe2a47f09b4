"""Undersampling: leaving out rows of the common classes."""

from dataclasses import dataclass

import numpy as np

from explorer.core.arrays import Longs
from explorer.core.errors import OptionError
from explorer.core.jit.decorator import kernel
from explorer.core.parameters import parameter, seed_parameter
from explorer.core.progress import Progress
from explorer.core.random import Generator, generator, next_below
from explorer.core.text.number_format import counted, plain
from explorer.data.dataset import Dataset
from explorer.filters.base import RowFilter, require_nominal_class
from explorer.filters.learned.sampling import positions_by_class


@dataclass(frozen=True)
class SpreadSubsample(RowFilter):
    title = "Undersample common classes"
    summary = "Leaves out training rows at random, until no class is much more common than the rarest."

    spread: float = parameter(
        0.0, "distributionSpread", "-M", "Maximum ratio",
        "How many times larger than the rarest a class may be. 1 makes them equal, and 0 sets no limit.",
        low=0, main=True,
    )  # fmt: skip
    most: int = parameter(0, "maxCount", "-X", "Maximum rows per class", "0 sets no limit.", low=0, main=True)
    adjust_weights: bool = parameter(
        False, "adjustWeights", "-W", "Keep each class's weight",
        "The rows that stay share the weight that their class had.",
    )  # fmt: skip
    seed: int = seed_parameter()

    def check_combination(self) -> None:
        if 0 < self.spread < 1:
            raise OptionError(f"distributionSpread (-M) must be 0, or at least 1, not {plain(self.spread)}")

    def rows(self, data: Dataset, progress: Progress) -> Dataset:
        require_nominal_class(data.schema, self.scheme_name(), "use Resample")
        classes, random = positions_by_class(data), generator(self.seed)
        if not classes:
            return data
        largest = min(self.spread * min(map(len, classes)) or len(data), self.most or len(data))
        drawn, weights = [], []
        for positions in classes:
            progress.check()
            size = int(min(len(positions), largest))
            drawn.append(positions[_draw_distinct(random, len(positions), size)])
            weights.append(np.full(size, data.weights[positions].sum() / size))
        sample = data.take(np.concatenate(drawn))
        return sample.with_weights(np.concatenate(weights)) if self.adjust_weights else sample

    def describe(self) -> str:
        limits = [f"a ratio of {plain(self.spread)}:1"] * (self.spread > 0)
        limits += [f"{counted(self.most, 'row')} per class"] * (self.most > 0)
        return f"Undersample to {' and '.join(limits)}" if limits else "Undersample, with no limit set"


@kernel
def _draw_distinct(random: Generator, count: int, size: int) -> Longs:
    """Draw numbers below `count`, and draw again on a repeat. A shuffle would not give Weka's sample."""
    is_drawn, drawn = np.zeros(count, np.bool_), np.empty(size, np.int64)
    for place in range(size):
        number = next_below(random, count)
        while is_drawn[number]:
            number = next_below(random, count)
        is_drawn[number], drawn[place] = True, number
    return drawn
