"""A fast path of `SubsetTests` for NaiveBayes.

It models each attribute on its own. So one model for each fold serves every subset, by leaving factors out.
"""

from collections.abc import Iterator, Sequence
from typing import cast

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.evaluation.predictions import Predictions
from explorer.evaluation.selection.subset_tests import Repeat, SubsetTests
from explorer.learners.base import Learner
from explorer.learners.bayes.naive_bayes import NaiveBayes, NaiveBayesModel

_MOST_FACTORS = 1 << 24
"""For one repeat: 128 MB."""
_TIE = 1 - 1e-12
"""Sums of logarithms can differ by rounding where the products are equal."""


class NaiveBayesTests(SubsetTests):
    def __init__(self, learner: Learner, data: Dataset, folds: int, seed: int, progress: Progress) -> None:
        super().__init__(learner, data, folds, seed, progress)
        self._logs: dict[Repeat, Floats] = {}

    @staticmethod
    def applies(learner: Learner, data: Dataset, folds: int) -> bool:
        fits = len(data) * len(data.attributes) * data.schema.class_count <= _MOST_FACTORS
        return isinstance(learner, NaiveBayes) and not learner.raw_counts and fits

    def predictions(self, attributes: Sequence[int]) -> Iterator[Predictions]:
        for repeat in self.repeats():
            self.progress.check()
            with self._lock:
                if repeat not in self._logs:
                    self._logs[repeat] = self._log_factors(repeat)
            logs = self._logs[repeat]
            sums = logs[self.data.schema.chosen_class].copy()
            for j in attributes:
                sums += logs[j]
            products = np.exp(sums - sums.max(axis=0))
            predicted = (products >= _TIE).argmax(axis=0).astype(np.float64)
            yield repeat.predictions((products / products.sum(axis=0)).T, predicted)

    def _log_factors(self, repeat: Repeat) -> Floats:
        """log P(value | class), indexed [attribute, class, test row]. The class's own place has the prior."""
        parts = []
        for training, test in repeat.folds:
            model = self.learner.fit(self.data.take(training), Progress(self.progress))
            parts.append(
                _of_fold(cast(NaiveBayesModel, model), self.data.take(test), Progress(self.progress))
            )
        return np.concatenate(parts, axis=2)


def _of_fold(model: NaiveBayesModel, test: Dataset, progress: Progress) -> Floats:
    test = model.binning.apply(test, progress) if model.binning else test
    schema, likelihoods, values = test.schema, model.likelihoods, test.values
    nominal, numeric = schema.predictors_by_kind
    logs = np.zeros((len(schema.attributes), schema.class_count, len(test)))
    logs[schema.chosen_class] = np.log(likelihoods.prior)[:, None]
    for j in nominal.tolist():
        known = ~np.isnan(values[j])
        logs[j][:, known] = np.log(likelihoods.of_labels(j)).T[:, values[j, known].astype(np.intp)]
    if densities := likelihoods.densities:
        for place, j in enumerate(numeric.tolist()):
            # These are densities, not probabilities. The factor between them is the same for every class.
            logs[j] = densities.log_heights(place, values[j], progress, schema.attributes[j].weight)
    return logs
