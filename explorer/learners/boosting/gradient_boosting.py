"""Gradient boosting: add small trees in turn, each fitted to what those before it still get wrong."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from explorer.core.arrays import Floats, Ints
from explorer.core.errors import OptionError
from explorer.core.parameters import When, parameter, seed_parameter
from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.learners.base import Learner, Model
from explorer.learners.boosting.binned_table import binned_table
from explorer.learners.boosting.binning import MAX_BINS, Binning, find_binning
from explorer.learners.boosting.booster import Booster, Settings
from explorer.learners.boosting.losses import Targets
from explorer.learners.boosting.model import BoostedModel
from explorer.learners.boosting.rounds import FEWEST_ROWS, all_rows, divisions, run_boosters
from explorer.learners.boosting.target import Target
from explorer.learners.boosting.trees import LEAF, MAX_LEAVES, BoostedTrees, joined

_MAX_SCORES = 1 << 28
_MAX_ROUNDS = 1500
_MAX_TREES = 30_000
_ROUNDS_FOR_FEW_ROWS = 100
_FIRST_RATE, _LAST_RATE, _RISE = 0.02, 0.15, 100


@dataclass(frozen=True)
class GradientBoosting(Learner):
    """Friedman (2001), "Greedy function approximation: a gradient boosting machine"; for the gain, Chen and
    Guestrin (2016); for histograms and best-first growth, Ke and others (2017).
    """

    title = "Gradient boosting"
    summary = "Adds up many small trees, each fitted to the errors that remain. Often the most accurate."
    predicts_numbers = True

    iterations: int = parameter(
        0, "numIterations", "-I", "Rounds (0: choose)",
        "The number of rounds. With 0, it is chosen by holding out some of the training rows.",
        low=0, high=100_000, slider=(0, 1000), main=True,
    )  # fmt: skip
    learning_rate: float = parameter(
        0.0, "learningRate", "-L", "Learning rate (0: rising)",
        "The share of each tree's step that is taken. With 0, it starts small and rises with the rounds.",
        low=0, high=1, slider=(0, 1), main=True,
    )  # fmt: skip
    leaves: int = parameter(
        0, "maxLeaves", "-leaves", "Leaves per tree (0: choose)",
        "The most leaves that a tree may have. With 0, the more rows there are, the more leaves.",
        low=0, high=MAX_LEAVES, slider=(0, MAX_LEAVES), main=True,
    )  # fmt: skip
    l2: float = parameter(
        1.5, "l2", "-l2", "Shrinkage of leaves",
        "Added to each leaf's sum of hessians, so that a leaf with few rows takes a smaller step.",
        low=0, high=1e9, slider=(0, 30),
    )  # fmt: skip
    min_hessian: float = parameter(
        0.01, "minHessian", "-M", "Minimum hessian per leaf",
        "For a numeric class, a row's hessian is 1. For a class with probability p, it is p (1 − p).",
        low=0, high=1e9, slider=(0, 30),
    )  # fmt: skip
    row_percent: float = parameter(
        50.0, "rowPercent", "-P", "Rows per tree (%)",
        "Each tree learns from about this share of the rows. Those with large errors are drawn more often.",
        low=1, high=100, slider=(10, 100),
    )  # fmt: skip
    attribute_percent: float = parameter(
        100.0, "attributePercent", "-attributes", "Attributes per node (%)",
        "Each node chooses its test from a random share of the attributes.",
        low=0, high=100, slider=(5, 100),
    )  # fmt: skip
    random_cuts: int = parameter(
        1, "randomCuts", "-cuts", "Random cuts (0: all)",
        "Try only so many cuts of each numeric attribute at a node, placed at random, for a smooth model.",
        low=0, high=MAX_BINS, slider=(0, 16),
    )  # fmt: skip
    bins: int = parameter(
        MAX_BINS, "maxBins", "-bins", "Bins", "A numeric attribute is cut only between so many ranges.",
        low=2, high=MAX_BINS, slider=(2, MAX_BINS), logarithmic=True,
    )  # fmt: skip
    folds: int = parameter(
        0, "numFolds", "-folds", "Models to average (0: choose)",
        "Each holds out other rows. With 0, the fewer the rows, the more models.",
        low=0, high=100, slider=(0, 10),
        applies=When(lambda o: not o.iterations, "With a given number of rounds, no rows are held out"),
    )  # fmt: skip
    increasing: tuple[str, ...] = parameter(
        (), "increasing", "-increasing", "Only rises with",
        "As these attributes rise, the number, or the probability of the second class, never falls.",
        role="attribute",
    )  # fmt: skip
    decreasing: tuple[str, ...] = parameter(
        (), "decreasing", "-decreasing", "Only falls with",
        "As these attributes rise, the number, or the probability of the second class, never rises.",
        role="attribute",
    )  # fmt: skip
    seed: int = seed_parameter()

    def check_combination(self) -> None:
        if both := set(self.increasing) & set(self.decreasing):
            raise OptionError(f"{min(both)} cannot be both increasing and decreasing")

    def training_rows(self, data: Dataset) -> Dataset:
        data = data.with_known_class()
        return data if data.weights.all() else data.take(data.weights > 0)

    def refusal(self, data: Dataset) -> str | None:
        if reason := super().refusal(data):
            return reason
        target = data.schema.class_attribute
        if target.is_numeric and np.isinf(data.target).any():
            return f"The class {target.name} has infinite values: remove those rows"
        classes = data.schema.class_count
        if target.is_nominal and classes * len(data) > _MAX_SCORES:  # labels that no row has cost nothing
            classes = int(np.count_nonzero(data.class_weights()))
        if classes * len(data) > _MAX_SCORES:
            return f"{classes:,} classes are too many for boosting {len(data):,} rows: merge the rare ones"
        for name in (*self.increasing, *self.decreasing):
            index = data.schema.find(name)
            if index is None or index == data.schema.class_index or not data.attributes[index].is_numeric:
                return f"{name} cannot have a monotone constraint: name a numeric attribute, not the class"
            if len(target.labels) > 2:
                return (
                    f"A monotone constraint needs a numeric class or two classes, but {target.name} has more"
                )
        return None

    def learn(self, data: Dataset, progress: Progress) -> Model:
        finding, binning_rows, dividing, boosting = progress.split([1, 1, 0.1, 30])
        binning, target = find_binning(data, self.bins, finding), Target.of(data)
        table = binned_table(data, binning, binning_rows)
        stops_early = not self.iterations and len(data) >= FEWEST_ROWS
        count = self.folds or _usual_folds(len(data), len(target.start))
        parts = divisions(data, count, self.seed, dividing) if stops_early else [all_rows(data)]
        shares = self.row_percent / 100, self.attribute_percent / 100
        directions = self._directions(data, binning)
        leaves = max(self.leaves or usual_leaves(len(data)), 2)
        settings = Settings(leaves, self.l2, self.min_hessian, *shares, self.random_cuts, directions)
        targets = [target.for_rows(part.training, part.held_out) for part in parts]
        seeds = np.random.default_rng(self.seed % 2**32).integers(2**31, size=len(parts)).tolist()
        boosters = [
            Booster(table, own, data.weights, target.start, settings, seed)
            for own, seed in zip(targets, seeds, strict=True)
        ]
        most = min(_MAX_ROUNDS, max(_MAX_TREES // (len(parts) * len(target.start)), 20))
        rates = self._rates(self.iterations or (most if stops_early else _ROUNDS_FOR_FEW_ROWS))
        rounds = run_boosters(boosters, rates, stops_early, boosting)
        kept = [booster for booster, part in zip(boosters, parts, strict=True) if part.is_kept]
        trees, binning = _without_unused_columns(_averaged(kept, rounds, target.scale), binning)
        losses = target.reported(_mean_losses(boosters, targets))
        start = target.start * target.scale + target.centre
        return BoostedModel(data.schema, target.classes, start, binning, trees, rates[:rounds], *losses)

    def _rates(self, rounds: int) -> Floats:
        """Noisy data stops early, and needs small steps. Data that needs many rounds can take larger ones."""
        if self.learning_rate:
            return np.full(rounds, self.learning_rate)
        rising = np.minimum(_FIRST_RATE * (1 + np.arange(rounds) / _RISE), _LAST_RATE)
        return np.minimum(rising * max(10 / rising.sum(), 1), 0.5)

    def _directions(self, data: Dataset, binning: Binning) -> Ints:
        directions = np.zeros(len(data.attributes), np.int32)
        for direction, names in ((1, self.increasing), (-1, self.decreasing)):
            directions[[data.schema.index(name) for name in names]] = direction
        return directions[binning.attributes]


def usual_leaves(rows: int) -> int:
    """6 for 300 rows, 15 for 3,000 and 37 for 30,000. A leaf needs many rows for its step to be sure."""
    return min(max(round(0.6 * rows**0.4), 6), 63)


def _usual_folds(rows: int, outputs: int) -> int:
    """Few rows need more models to be sure when to stop, and can afford them."""
    return 10 if rows * outputs < 1000 else 4 if rows * outputs < 10_000 else 2


def _mean_losses(boosters: Sequence[Booster], targets: Sequence[Targets]) -> tuple[Floats, Floats]:
    """After each round, over the training rows and over the held-out rows. The second may be empty."""
    training, held_out = np.sum([booster.losses for booster in boosters], axis=0).T
    training_weight = sum(own.training.sum(dtype=np.float64) for own in targets)
    held_out_weight = sum(own.held_out.sum(dtype=np.float64) for own in targets)
    return training / training_weight, held_out / held_out_weight if held_out_weight else np.empty(0)


def _averaged(boosters: Sequence[Booster], rounds: int, scale: float) -> BoostedTrees:
    """The boosters' trees, round by round. Values are scaled so that they sum to the boosters' mean."""
    everything = joined([batch for booster in boosters for batch in booster.batches])
    numbers = np.arange(len(everything)).reshape(len(boosters), -1, boosters[0].outputs)
    trees = everything.take(numbers[:, :rounds].transpose(1, 0, 2).ravel())
    trees.nodes["value"] *= scale / len(boosters)
    return trees


def _without_unused_columns(trees: BoostedTrees, binning: Binning) -> tuple[BoostedTrees, Binning]:
    used = trees.used_columns
    numbers = np.full(len(binning) + 1, LEAF, np.int32)  # the last stands for LEAF, which is -1
    numbers[used] = np.arange(len(used))
    trees.nodes["column"] = numbers[trees.nodes["column"]]
    return trees, binning.select(used)
