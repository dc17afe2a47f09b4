"""Cross-validating a learner on many subsets of the attributes, always with the same folds."""

import threading
from collections.abc import Iterator, Sequence

import numpy as np

from explorer.core.arrays import Floats, Ints
from explorer.core.errors import UnsuitableData
from explorer.core.progress import Progress
from explorer.core.random import generator, permutation
from explorer.data.dataset import Dataset
from explorer.data.folds import deal
from explorer.evaluation.predictions import Predictions, as_values
from explorer.learners.base import Learner

_FEWEST_ROWS_FOR_THREADS = 2000
"""With fewer, a fit is mostly Python, and threads would only queue for the interpreter."""


class Repeat:
    """One cross-validation's folds. Its test rows are those of each fold in turn."""

    def __init__(self, data: Dataset, training_sets: list[Ints], test_sets: list[Ints]) -> None:
        self.folds = list(zip(training_sets, test_sets, strict=True))
        self._tested = data.take(np.concatenate(test_sets))
        self._row_ids, self._sizes = self._tested.row_ids, np.array(list(map(len, test_sets)), np.int64)
        # No relative error is asked for, so the priors are never read.
        self._priors = np.full((len(test_sets), data.schema.class_count), np.nan)

    def predictions(self, distribution: Floats, predicted: Floats) -> Predictions:
        tested, target = self._tested, self._tested.schema.class_attribute
        return Predictions(
            target,
            self._row_ids,
            tested.weights,
            tested.target,
            distribution,
            predicted,
            self._sizes,
            self._priors,
        )


class SubsetTests:
    """Each repeat shuffles the rows anew. One generator serves them all, as in Weka."""

    def __init__(self, learner: Learner, data: Dataset, folds: int, seed: int, progress: Progress) -> None:
        if folds > len(data):
            raise UnsuitableData(
                f"{folds} inner folds need at least {folds} rows, not {len(data)}: use fewer"
            )
        self.learner, self.data, self.progress = learner, data, progress
        self._folds, self._random = folds, generator(seed)
        self._repeats: list[Repeat] = []
        self._lock = threading.RLock()
        self.gains_from_threads = len(data) >= _FEWEST_ROWS_FOR_THREADS

    def repeats(self) -> Iterator[Repeat]:
        """As many as are asked for. They are dealt once, by whichever thread needs them first."""
        number = 0
        while True:
            with self._lock:
                if number == len(self._repeats):
                    self._repeats.append(self._deal())
            yield self._repeats[number]
            number += 1

    def _deal(self) -> Repeat:
        shuffled = permutation(self._random, len(self.data))
        folds = deal(self.data, shuffled, self._folds, self._random, Progress(self.progress))
        return Repeat(self.data, [fold.training() for fold in folds], [fold.test() for fold in folds])

    def predictions(self, attributes: Sequence[int]) -> Iterator[Predictions]:
        """The held-out predictions of each repeat in turn, by the learner with only these attributes."""
        data = self.data.select(sorted([*attributes, self.data.schema.chosen_class]))
        is_numeric = data.schema.class_attribute.is_numeric
        for repeat in self.repeats():
            distributions, predicted = [], []
            for training, test in repeat.folds:
                model = self.learner.fit(data.take(training), Progress(self.progress))
                distribution = model.test_distribution(data.take(test), Progress(self.progress))
                distributions.append(distribution)
                predicted.append(distribution[:, 0] if is_numeric else as_values(model.decide(distribution)))
            yield repeat.predictions(np.concatenate(distributions), np.concatenate(predicted))


def error_rate(predictions: Predictions) -> float:
    """The share of the rows with a class that were given another class, or none."""
    weights = predictions.weights
    return float(weights @ predictions.wrong / (weights @ ~np.isnan(predictions.actual) or 1))
