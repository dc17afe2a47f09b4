"""The held-out predictions of a run, from which every measure, matrix and curve derives."""

from __future__ import annotations

import dataclasses
import functools
import itertools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from explorer.core.arrays import Floats, Ints, Longs
from explorer.core.stored import Stored, require, require_shape, require_within
from explorer.data.schema import Attribute
from explorer.learners.base import UNCLASSIFIED


@dataclass(frozen=True, eq=False)
class Predictions(Stored, tag="Predictions"):
    """One entry for each time that a row is tested, in order. A *part* is one test set, such as a fold."""

    target: Attribute
    """The class. After its own labels come any that only the test data has."""
    row_ids: Ints
    weights: Floats
    actual: Floats
    """The true class code or number; NaN if missing."""
    distribution: Floats
    """A row of class probabilities, all 0 if unclassified; one column for a numeric class."""
    predicted: Floats
    """The class code or number that was predicted; NaN if unclassified."""
    part_sizes: Longs
    priors: Floats
    """For each part, what ZeroR learns from its training rows."""
    repeats: int = 1

    def __len__(self) -> int:
        return len(self.row_ids)

    @functools.cached_property
    def part(self) -> Ints:
        return np.repeat(np.arange(len(self.part_sizes), dtype=np.int32), self.part_sizes)

    @property
    def folds(self) -> int:
        return len(self.part_sizes) // self.repeats

    @property
    def fold(self) -> Ints:
        return self.part % np.int32(self.folds)

    @property
    def repeat(self) -> Ints:
        return self.part // np.int32(self.folds)

    @property
    def wrong(self) -> np.ndarray:
        """Whether each entry has a known class, and was given another or none."""
        return ~np.isnan(self.actual) & (self.predicted != self.actual)

    def each_part(self) -> Iterator[Predictions]:
        """The predictions for each test set on its own."""
        per_row = ("row_ids", "weights", "actual", "distribution", "predicted")
        for part, (start, end) in enumerate(itertools.pairwise([0, *self.part_sizes.cumsum().tolist()])):
            yield dataclasses.replace(
                self,
                **{name: getattr(self, name)[start:end] for name in per_row},
                part_sizes=self.part_sizes[part : part + 1],
                priors=self.priors[part : part + 1],
                repeats=1,
            )

    def in_cell(self, actual: int, predicted: int) -> Longs:
        """The entries that one cell of the confusion matrix counts."""
        return np.flatnonzero((self.actual == actual) & (self.predicted == predicted))

    def validate(self) -> None:
        columns = 1 if self.target.is_numeric else len(self.target.labels)
        require(self.row_ids.ndim == self.part_sizes.ndim == 1, "the predictions are not a list")
        for name in ("weights", "actual", "predicted"):
            require_shape(getattr(self, name), (len(self),), f"the predictions' {name}")
        require_shape(self.distribution, (len(self), columns), "the predictions' distribution")
        require_shape(self.priors, (len(self.part_sizes), columns), "the predictions' priors")
        require_within(self.weights, 0, np.inf, "the predictions' weights")
        require_within(self.part_sizes, 0, len(self) + 1, "the size of a fold")
        require(self.part_sizes.sum() == len(self), "the folds do not add up to the predictions")
        require(0 < self.repeats <= len(self.part_sizes), "there are more repeats than folds")
        if not self.target.is_numeric:
            for codes in (self.actual, self.predicted):
                require_within(codes[~np.isnan(codes)], 0, columns, "a predicted or true class")


def as_values(classes: Ints) -> Floats:
    """Predicted classes as a dataset would hold them."""
    return np.where(classes == UNCLASSIFIED, np.nan, classes)
