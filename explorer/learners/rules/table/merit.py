"""How well the table on some attributes predicts rows that it has not counted."""

import numpy as np

from explorer.core.arrays import Bools, Floats
from explorer.core.progress import Progress
from explorer.core.random import generator, permutation
from explorer.data.dataset import Dataset
from explorer.data.folds import deal
from explorer.filters.selection.subset_search import Merits, Subset
from explorer.learners.rules.table.cells import CellFinder, Cells, Targets, count, predict


class TableMerits(Merits):
    """Errors are negated, so that higher is always better. One fold means leave-one-out."""

    def __init__(self, binned: Dataset, measure: str, folds: int, progress: Progress) -> None:
        self._data, self._measure, self._folds, self._progress = binned, measure, folds, progress
        self._finder, self._targets = CellFinder(binned), Targets.of(binned)
        self._random = generator(1)
        self.rows = np.arange(len(binned), dtype=np.int32)
        """The positions, in the order of the latest folds."""
        self._predictions = np.zeros((len(binned), binned.schema.class_count))

    def __call__(self, subset: Subset) -> float:
        return self._merit(self._finder.cells(subset))

    def of_neighbours(self, subset: Subset, attributes: list[int]) -> list[float]:
        cells = self._finder.cells(subset)
        return [
            self(subset - {j}) if j in subset else self._merit(self._finder.divided(cells, j))
            for j in attributes
        ]

    def _merit(self, cells: Cells) -> float:
        self._progress.check()
        data, targets, rows, predictions = self._data, self._targets, self.rows, self._predictions
        if self._folds == 1:
            predict(cells, targets, count(cells, targets, rows, rows), rows, True, predictions)
            return self._score(data, predictions)
        shuffled = rows.take(permutation(self._random, len(rows)))  # as in Weka, each subset gets new folds
        folds = deal(data, shuffled, self._folds, self._random.copy(), self._progress)
        for fold in folds:
            training = fold.training()
            counts = count(cells, targets, training, rows if data.fold_keys is None else training)
            predict(cells, targets, counts, fold.test(), False, predictions)
        tested = np.concatenate([fold.test() for fold in folds])
        if len(tested) == len(rows):
            self.rows = tested
        return self._score(data.take(tested), predictions[tested])

    def _score(self, data: Dataset, predictions: Floats) -> float:
        weights = data.weights
        if self._measure == "accuracy":
            return float(100 * weights[predictions.argmax(axis=1) == data.classes].sum() / weights.sum())
        if self._measure == "auc":
            priors = data.class_weights() + 1
            areas = [_roc_area(p, data.classes == c, weights) for c, p in enumerate(predictions.T)]
            return float(np.average(areas, weights=priors))
        if data.schema.class_attribute.is_numeric:
            errors = predictions - data.target[:, None]
        else:
            errors = predictions - (data.classes[:, None] == np.arange(predictions.shape[1]))
        if self._measure == "mae":
            return -float(np.average(abs(errors).mean(axis=1), weights=weights))
        return -float(np.sqrt(np.average((errors**2).mean(axis=1), weights=weights)))


def _roc_area(scores: Floats, is_positive: Bools, weights: Floats) -> float:
    """The chance that a positive row outscores a negative one. It is 0 if there is no such pair."""
    _, ranks = np.unique(scores, return_inverse=True)
    positive, negative = np.bincount(ranks, weights * is_positive), np.bincount(ranks, weights * ~is_positive)
    pairs = positive.sum() * negative.sum()
    return float((positive * (negative.cumsum() - negative / 2)).sum() / pairs) if pairs else 0.0
