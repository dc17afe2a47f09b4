"""Scoring attributes by the accuracy of their OneR rules, for SelectAttributes and the list of attributes."""

from dataclasses import dataclass

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.filters.base import require_nominal_class
from explorer.filters.selection.evaluators import Scorer
from explorer.learners.rules.one_r import accuracies


@dataclass(frozen=True)
class OneRAccuracy(Scorer):
    title = "OneR accuracy"
    heading = "OneR accuracy on the training data"
    summary = "The share of the rows that a rule on this attribute alone gets right."

    def scores(self, data: Dataset, progress: Progress) -> Floats:
        require_nominal_class(data.schema, self.title, "score by correlation")
        if not data.with_known_class().weights.any():
            return np.full(len(data.attributes), np.nan)
        return accuracies(data, progress)
