"""Correlation-based feature selection: attributes that tell much about the class and little about each other.

Hall (1999), Correlation-based Feature Selection for Machine Learning, PhD thesis, University of Waikato.
"""

import functools
import math
from collections.abc import Callable, Sequence

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.filters.selection.correlation import correlations
from explorer.filters.selection.information import discretize_all, information_about
from explorer.filters.selection.subset_search import Merits, Subset

Correlations = Callable[[int], Floats]
"""Gives the correlation, from 0 to 1, of every attribute with the given one."""


class CorrelationMerits(Merits):
    """The merit of k attributes is relevance / √(k + 2 × redundancy).

    Relevance is the sum of their correlations with the class. Redundancy is the sum over all their pairs.
    """

    def __init__(self, data: Dataset, progress: Progress) -> None:
        self._predictors = np.array(data.schema.predictors, np.intp)
        self._correlated = _correlations(data, progress)
        self._relevance = self._correlated(data.schema.chosen_class)

    def __call__(self, subset: Subset) -> float:
        relevance, redundancy, _ = self._sums(subset)
        return relevance / math.sqrt(len(subset) + 2 * redundancy) if subset else 0.0

    def of_neighbours(self, subset: Subset, attributes: list[int]) -> Sequence[float]:
        relevance, redundancy, with_members = self._sums(subset)
        signs = np.where(np.isin(attributes, list(subset)), -1, 1)
        relevances = relevance + signs * self._relevance[attributes]
        squares = len(subset) + signs + 2 * (redundancy + signs * with_members[attributes])
        return (relevances / np.sqrt(np.maximum(squares, 1))).tolist()

    def _sums(self, subset: Subset) -> tuple[float, float, Floats]:
        """The relevance, the redundancy, and each attribute's total correlation with the other members."""
        members, with_members = sorted(subset), np.zeros(len(self._relevance))
        for j in members:
            with_members += self._correlated(j)
        return float(self._relevance[members].sum()), float(with_members[members].sum()) / 2, with_members

    def with_locally_predictive(self, attributes: Sequence[int]) -> list[int]:
        """Add each attribute that correlates more with the class than with any that is chosen."""
        chosen, relevance = list(attributes), self._relevance
        with_chosen = functools.reduce(np.fmax, map(self._correlated, chosen), np.zeros(len(relevance)))
        for j in self._predictors[np.argsort(-relevance[self._predictors], kind="stable")].tolist():
            if relevance[j] > 0 and with_chosen[j] <= relevance[j] and j not in chosen:
                chosen.append(j)
                with_chosen = np.fmax(with_chosen, self._correlated(j))
        return sorted(chosen)


def _correlations(data: Dataset, progress: Progress) -> Correlations:
    """Pearson's r for a numeric class, and symmetric uncertainty for a nominal one."""
    discrete = None if data.schema.class_attribute.is_numeric else discretize_all(data, Progress(progress))

    @functools.cache
    def correlated(attribute: int) -> Floats:
        if discrete is None:
            found = correlations(data, attribute, Progress(progress))
        else:
            found = information_about(data, discrete, attribute, Progress(progress)).symmetric_uncertainty
        found[attribute] = 0  # an attribute makes no pair with itself
        return found.astype(np.float32).astype(np.float64)  # rounded as in Weka, so near ties end the same

    return correlated
