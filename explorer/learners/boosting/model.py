"""The model that gradient boosting makes: starting scores, and trees whose values are added to them."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from explorer.core.arrays import Floats, Ints
from explorer.core.lazy import lazy
from explorer.core.progress import Progress
from explorer.core.stored import require, require_shape, require_within
from explorer.core.text.number_format import counted
from explorer.data.dataset import Dataset
from explorer.learners.base import Model, Size
from explorer.learners.boosting.binning import Binning
from explorer.learners.boosting.losses import probabilities
from explorer.learners.boosting.predictor import predict_scores
from explorer.learners.boosting.trees import BoostedTrees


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

    def __str__(self) -> str:
        return f"Gradient boosting: {counted(self.rounds, 'round')}, {counted(len(self.trees), 'tree')}"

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
