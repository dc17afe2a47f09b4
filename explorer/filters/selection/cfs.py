"""Correlation-based feature selection: attributes that tell much about the class and little about each other.

Hall (1999), Correlation-based Feature Selection for Machine Learning, PhD thesis, University of Waikato.
"""

import functools
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Floats, Longs
from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.filters.selection.correlation import correlations
from explorer.filters.selection.information import discretize_all, information_about

Correlations = Callable[[int], Floats]
"""Gives the correlation, from 0 to 1, of every attribute with the given one."""

MAX_STALE = 5
"""The search ends after so many expansions in a row find nothing better. It keeps as many subsets open."""
_MIN_IMPROVEMENT = 1e-5


class _Subset(NamedTuple):
    merit: float
    attributes: frozenset[int]
    relevance: float
    """The sum of the attributes' correlations with the class."""
    redundancy: float
    """The sum of the correlations of all pairs of the attributes."""


def correlation_based_subset(data: Dataset, locally_predictive: bool, progress: Progress) -> list[int]:
    correlated = _correlations(data, progress)
    candidates = np.array(data.schema.predictors, np.intp)
    relevance = correlated(data.schema.chosen_class)
    chosen = sorted(_best_first(candidates, relevance, correlated, progress))
    if locally_predictive:
        with_chosen = functools.reduce(np.fmax, map(correlated, chosen), np.zeros(len(relevance)))
        for j in candidates[np.argsort(-relevance[candidates], kind="stable")].tolist():
            if relevance[j] > 0 and with_chosen[j] <= relevance[j] and j not in chosen:
                chosen.append(j)
                with_chosen = np.fmax(with_chosen, correlated(j))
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
        return found.astype(np.float32).astype(np.float64)  # rounded as in Weka, so near ties end the same

    return correlated


def _best_first(
    candidates: Longs, relevance: Floats, correlated: Correlations, progress: Progress
) -> frozenset[int]:
    """Forward best-first search: expand the open subset of highest merit by each attribute that it lacks."""
    best = _Subset(0.0, frozenset(), 0.0, 0.0)
    open_subsets, stale = [best], 0
    while open_subsets and stale < MAX_STALE:
        progress.check()
        parent = open_subsets.pop(0)
        members = sorted(parent.attributes)
        added = candidates[~np.isin(candidates, members)]
        relevances = parent.relevance + relevance[added]
        redundancies = parent.redundancy + sum(map(correlated, members), np.zeros(len(relevance)))[added]
        merits = relevances / np.sqrt(len(members) + 1 + 2 * redundancies)
        new_best, to_beat = None, best.merit + _MIN_IMPROVEMENT
        for child in np.flatnonzero(merits > to_beat).tolist():
            if merits[child] > to_beat:
                new_best, to_beat = child, merits[child] + _MIN_IMPROVEMENT
        promising = np.argsort(-merits, kind="stable")[:MAX_STALE].tolist()
        children = {
            child: _Subset(
                merits[child], parent.attributes | {int(added[child])}, relevances[child], redundancies[child]
            )
            for child in (promising if new_best is None else [*promising, new_best])
        }
        best, stale = (best, stale + 1) if new_best is None else (children[new_best], 0)
        open_subsets = sorted([*open_subsets, *children.values()], key=lambda subset: -subset.merit)
        del open_subsets[MAX_STALE:]
    return best.attributes
