"""A fast path of `SubsetTests` for J48 on small data."""

import itertools
from collections.abc import Iterator, Sequence
from typing import cast

import numpy as np

from explorer.core.entropy import EPSILON
from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.evaluation.predictions import Predictions
from explorer.evaluation.selection.subset_tests import Repeat, SubsetTests
from explorer.learners.base import Learner
from explorer.learners.trees.j48 import J48
from explorer.learners.trees.j48_on_subsets import PreparedFolds, SubsetJ48

_MOST_VALUES = 1 << 22
"""In all the folds of one repeat: 32 MB. With more, the kernels take nearly all the time anyway."""
_MOST_ROWS = 50_000


class J48Tests(SubsetTests):
    def __init__(self, learner: Learner, data: Dataset, folds: int, seed: int, progress: Progress) -> None:
        in_own_store = data.select(range(len(data.attributes)))  # so that a position is also a row
        super().__init__(learner, in_own_store, folds, seed, progress)
        self.gains_from_threads = True
        self._prepared: dict[Repeat, PreparedFolds] = {}

    @staticmethod
    def applies(learner: Learner, data: Dataset, folds: int) -> bool:
        is_small = len(data) * len(data.attributes) * folds <= _MOST_VALUES and len(data) <= _MOST_ROWS
        is_plain = (
            not data.store.is_sparse and len(data.with_known_class()) == len(data) and data.weights.all()
        )
        return isinstance(learner, J48) and not learner.reduced_error and is_small and bool(is_plain)

    def predictions(self, attributes: Sequence[int]) -> Iterator[Predictions]:
        learner, done = cast(J48, self.learner), 0
        if attributes:
            trees = SubsetJ48(learner, self.data, attributes, Progress(self.progress))
            for repeat in self.repeats():
                with self._lock:
                    if repeat not in self._prepared:
                        self._prepared[repeat] = PreparedFolds.of(
                            learner, self.data, repeat.folds, Progress(self.progress)
                        )
                if (distribution := trees.distribution(self._prepared[repeat])) is None:
                    break
                by_class = np.ascontiguousarray(distribution.T)  # NumPy is slow along a short last axis
                predicted = (by_class >= by_class.max(axis=0) - EPSILON).argmax(axis=0)
                yield repeat.predictions(distribution, predicted.astype(np.float64))
                done += 1
        yield from itertools.islice(super().predictions(attributes), done, None)
