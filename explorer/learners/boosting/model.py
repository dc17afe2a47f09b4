"""The model that gradient boosting makes: starting scores, and trees whose values are added to them."""

from __future__ import annotations

import dataclasses
from dataclasses import dataclass

import numpy as np

from explorer.core.arrays import Floats, Ints
from explorer.core.lazy import lazy
from explorer.core.progress import Progress
from explorer.core.stored import require, require_shape, require_within
from explorer.data.dataset import Dataset
from explorer.learners.base import Model, Size, Stage, Stages
from explorer.learners.boosting import working
from explorer.learners.boosting.binning import Binning
from explorer.learners.boosting.losses import probabilities
from explorer.learners.boosting.predictor import predict_scores
from explorer.learners.boosting.shown_tree import ShownTree
from explorer.learners.boosting.trees import BoostedTrees
from explorer.learners.sections import Explanation, Section


@dataclass(frozen=True, eq=False)
class BoostedModel(Model, tag="BoostedModel"):
    classes: Ints
    """The classes that occurred in training. The others get the probability 0. Empty for a numeric class."""
    start: Floats
    """The score of each output before any tree."""
    binning: Binning
    trees: BoostedTrees
    """Round after round. A round has a tree for each output, from each of the averaged boosters in turn."""
    rates: Floats
    """Each round's learning rate."""
    training_losses: Floats
    """After each round, including those that were tried and not kept."""
    held_out_losses: Floats
    """Likewise. Empty if no rows were held out."""

    @property
    def rounds(self) -> int:
        return len(self.rates)

    @property
    def trees_per_round(self) -> int:
        return len(self.trees) // self.rounds

    @property
    def boosters(self) -> int:
        """The number of models that are averaged."""
        return self.trees_per_round // len(self.start)

    def scores(self, data: Dataset, progress: Progress) -> Floats:
        """Indexed [row, output]: the number, the log odds of the second class, or a score for each class."""
        return predict_scores(self.trees, self.binning, self.start, data, progress)

    def distribution(self, data: Dataset, progress: Progress) -> Floats:
        return self.distribution_of(self.scores(data, progress))

    def distribution_of(self, scores: Floats) -> Floats:
        if not len(self.classes):
            return scores
        distribution = np.zeros((len(scores), self.schema.class_count))
        distribution[:, self.classes] = probabilities(scores) if len(self.classes) > 1 else 1.0
        return distribution

    @lazy
    def _used_attributes(self) -> list[int]:
        return self.binning.attributes[self.trees.used_columns].tolist()

    @property
    def used_attributes(self) -> set[int]:
        return set(self._used_attributes)

    @property
    def size(self) -> Size:
        return Size(self.rounds, "round")

    def score_name(self, output: int) -> str:
        target = self.schema.class_attribute
        if not len(self.classes):
            return target.name
        label = target.labels[self.classes[output - len(self.start)]]
        return f"the log odds of {label}" if len(self.classes) == 2 else f"the score of {label}"

    def tree(self, index: int) -> ShownTree:
        score = self.score_name(index % len(self.start))
        return ShownTree.of(self.trees, index, self.binning, self.schema, score)

    def between(self, start: int, end: int) -> BoostedModel:
        """With only the rounds from `start` to `end`."""
        trees = self.trees.between(start * self.trees_per_round, end * self.trees_per_round)
        return dataclasses.replace(self, trees=trees, rates=self.rates[start:end])

    @lazy
    def members(self) -> tuple[Model, ...]:
        whole = dataclasses.replace(self)  # if it referred to itself, its memory would be freed too late
        return tuple(Round(self.schema, whole, index) for index in range(self.rounds))

    @property
    def stages(self) -> Stages:
        return Stages("round", self.rounds, self.rounds - 1)

    def stage(self, index: int, data: Dataset, progress: Progress) -> Stage:
        caption = f"Round {index + 1:,} of {self.rounds:,}: {working.losses_text(self, index)}."
        return Stage(self.between(0, index + 1), caption, self.members[index])

    def working(self, data: Dataset, progress: Progress) -> list[Section]:
        return working.sections(self)

    def explain(self, row: Dataset, progress: Progress) -> Explanation:
        return working.explanation(self, row, progress)

    def __str__(self) -> str:
        return working.text(self)

    def validate(self) -> None:
        super().validate()
        classes = self.classes
        require(classes.ndim == 1 and (np.diff(classes) > 0).all(), "the classes are out of order")
        require_within(classes, 0, len(self.schema.class_attribute.labels), "the classes")
        require(bool(len(classes)) == self.schema.class_attribute.is_nominal, "the model has no classes")
        require_shape(self.start, (len(classes) if len(classes) > 2 else 1,), "the starting scores")
        require(np.isfinite(self.start).all(), "a starting score is impossible")
        require(self.rates.ndim == 1 and self.rates.size, "a boosted model has no rounds")
        require(len(self.trees) % (self.rounds * len(self.start)) == 0, "a round lacks some of its trees")
        tried = max(self.training_losses.size, self.rounds)
        require_shape(self.training_losses, (tried,), "the training losses")
        require(self.held_out_losses.shape in ((0,), (tried,)), "the held-out losses do not match the rounds")
        self.binning.validate_against(self.schema)
        self.trees.validate_against(self.binning)


@dataclass(frozen=True, eq=False)
class Round(Model):
    """One round of a boosted model, for the views. It predicts the class that the round favours."""

    whole: BoostedModel
    index: int

    def distribution(self, data: Dataset, progress: Progress) -> Floats:
        alone = self.whole.between(self.index, self.index + 1)
        start = np.zeros_like(alone.start) if len(alone.classes) else alone.start
        return dataclasses.replace(alone, start=start).distribution(data, progress)

    @lazy
    def members(self) -> tuple[Model, ...]:
        count = self.whole.trees_per_round
        return tuple(self.whole.tree(self.index * count + place) for place in range(count))

    @property
    def stages(self) -> Stages:
        return Stages("tree", self.whole.trees_per_round, 0)

    def stage(self, index: int, data: Dataset, progress: Progress) -> Stage:
        booster, output = divmod(index, len(self.whole.start))
        where = f", in model {booster + 1} of {self.whole.boosters}" if self.whole.boosters > 1 else ""
        return Stage(self, f"This tree adds to {self.whole.score_name(output)}{where}.")

    def __str__(self) -> str:
        return "\n".join(map(str, self.members))

    def validate(self) -> None:
        require(False, "a round of boosting is never saved alone")
