"""A fast path of `SubsetTests` for IBk on small data.

One kernel measures every distance. With few rows, that is quicker than building an index for each fold.
"""

from collections.abc import Iterator, Sequence
from typing import cast

import numpy as np

from explorer.core.arrays import Bools, Floats, Ints, read_only
from explorer.core.jit.decorator import kernel
from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.evaluation.predictions import Predictions
from explorer.evaluation.selection.subset_tests import SubsetTests
from explorer.learners.base import Learner
from explorer.learners.neighbours.ibk import IBk
from explorer.learners.neighbours.metric import difference, scaled

_MOST_ROWS, _MOST_ATTRIBUTES = 2500, 200


class IBkTests(SubsetTests):
    def __init__(self, learner: Learner, data: Dataset, folds: int, seed: int, progress: Progress) -> None:
        super().__init__(learner, data, folds, seed, progress)
        self.gains_from_threads = True

    @staticmethod
    def applies(learner: Learner, data: Dataset, folds: int) -> bool:
        return (
            isinstance(learner, IBk)
            and learner == IBk(learner.k)
            and len(data) <= _MOST_ROWS
            and len(data.attributes) <= _MOST_ATTRIBUTES
            and data.schema.class_attribute.is_nominal
            and all(attribute.weight == 1 for attribute in data.attributes)
            and bool(
                (data.classes >= 0).all() and (data.weights == 1).all() and not np.isinf(data.values).any()
            )
        )

    def predictions(self, attributes: Sequence[int]) -> Iterator[Predictions]:
        if not attributes:
            yield from super().predictions(attributes)
            return
        data, k = self.data, cast(IBk, self.learner).k
        values, classes = read_only(data.block(attributes), np.float64), data.classes
        nominal = np.array([data.attributes[j].is_nominal for j in attributes])
        for repeat in self.repeats():
            self.progress.check()
            parts = [
                _votes(values, nominal, classes, data.schema.class_count, *fold, k) for fold in repeat.folds
            ]
            votes = np.concatenate(parts, axis=1)
            yield repeat.predictions((votes / votes.sum(axis=0)).T, votes.argmax(axis=0).astype(np.float64))


@kernel
def _votes(
    values: Floats, nominal: Bools, classes: Ints, class_count: int, training: Ints, test: Ints, k: int
) -> Floats:
    """Indexed [class, test row]. The k nearest rows vote, and all that tie with the last of them."""
    points, ranges = _scaled_points(values, nominal, training)
    votes, distances = np.zeros((class_count, len(test))), np.empty(len(training))
    nearest = np.empty(min(k, len(training)))
    for place, row in enumerate(test):
        distances[:] = 0
        for j in range(len(values)):
            own, low, high = values[j, row], ranges[j, 0], ranges[j, 1]
            if nominal[j]:
                for point in range(len(distances)):
                    distances[point] += points[j, point] != own
            elif own < low or own > high or low > high:  # the row widens the range, so the scale changes
                low, high = np.fmin(low, own), np.fmax(high, own)
                for point in range(len(distances)):
                    other = scaled(values[j, training[point]], low, high)
                    distances[point] += difference(scaled(own, low, high), other, 0.0, 1.0) ** 2
            else:
                own = scaled(own, low, high)
                for point in range(len(distances)):
                    distances[point] += difference(own, points[j, point], 0.0, 1.0) ** 2
        limit = _kth_smallest(distances, nearest)
        for point in range(len(distances)):
            if distances[point] <= limit:
                votes[classes[training[point]], place] += 1
    return votes + 1 / len(training)


@kernel
def _scaled_points(values: Floats, nominal: Bools, training: Ints) -> tuple[Floats, Floats]:
    """The training values with numbers scaled from 0 to 1, and each attribute's lowest and highest value."""
    points, ranges = np.empty((len(values), len(training))), np.empty((len(values), 2))
    for j in range(len(values)):
        low, high = np.inf, -np.inf
        for row in training:
            low, high = np.fmin(low, values[j, row]), np.fmax(high, values[j, row])
        for point, row in enumerate(training):
            points[j, point] = values[j, row] if nominal[j] else scaled(values[j, row], low, high)
        ranges[j, 0], ranges[j, 1] = low, high
    return points, ranges


@kernel(python=False)
def _kth_smallest(distances: Floats, smallest: Floats) -> float:
    """`smallest` has k places, in which the smallest so far are kept in order."""
    for place in range(len(smallest)):
        smallest[place] = np.inf
    limit = np.inf
    for distance in distances:
        if distance < limit:
            place = len(smallest) - 1
            while place and smallest[place - 1] > distance:
                smallest[place], place = smallest[place - 1], place - 1
            smallest[place] = distance
            limit = smallest[-1]
    return limit
