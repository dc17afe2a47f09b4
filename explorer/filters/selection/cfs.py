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
from explorer.filters.selection.information import code, information_about

Relatedness = Callable[[int], Floats]
"""How closely each attribute is related to the given one, from 0 to 1."""

PATIENCE = 5
"""How many subsets are kept open, and how many may be expanded in a row without progress."""
_PROGRESS = 1e-5


class _Subset(NamedTuple):
    merit: float
    attributes: frozenset[int]
    relevance: float
    """The sum of the attributes' relatedness to the class."""
    redundancy: float
    """The sum over their pairs."""


def correlation_based_subset(data: Dataset, locally_predictive: bool, progress: Progress) -> list[int]:
    related = _relatedness(data, progress)
    candidates = np.array(data.schema.predictors, np.intp)
    relevance = related(data.schema.chosen_class)
    chosen = sorted(_best_first(candidates, relevance, related, progress))
    if locally_predictive:
        nearest = functools.reduce(np.fmax, map(related, chosen), np.zeros(len(relevance)))
        for j in candidates[np.argsort(-relevance[candidates], kind="stable")].tolist():
            if relevance[j] > 0 and nearest[j] <= relevance[j] and j not in chosen:
                chosen.append(j)
                nearest = np.fmax(nearest, related(j))
    return sorted(chosen)


def _relatedness(data: Dataset, progress: Progress) -> Relatedness:
    coding = None if data.schema.class_attribute.is_numeric else code(data, Progress(progress))

    @functools.cache
    def related(attribute: int) -> Floats:
        if coding is None:
            found = correlations(data, attribute, Progress(progress))
        else:
            found = information_about(data, coding, attribute, Progress(progress)).symmetric_uncertainty
        return found.astype(np.float32).astype(np.float64)  # as Weka rounds them, which settles near ties

    return related


def _best_first(
    candidates: Longs, relevance: Floats, related: Relatedness, progress: Progress
) -> frozenset[int]:
    best = _Subset(0.0, frozenset(), 0.0, 0.0)
    open_subsets, stale = [best], 0
    while open_subsets and stale < PATIENCE:
        progress.check()
        parent = open_subsets.pop(0)
        members = sorted(parent.attributes)
        added = candidates[~np.isin(candidates, members)]
        relevances = parent.relevance + relevance[added]
        redundancies = parent.redundancy + sum(map(related, members), np.zeros(len(relevance)))[added]
        merits = relevances / np.sqrt(len(members) + 1 + 2 * redundancies)
        leader, bar = None, best.merit + _PROGRESS
        for child in np.flatnonzero(merits > bar).tolist():
            if merits[child] > bar:
                leader, bar = child, merits[child] + _PROGRESS
        promising = np.argsort(-merits, kind="stable")[:PATIENCE].tolist()
        children = {
            child: _Subset(
                merits[child], parent.attributes | {int(added[child])}, relevances[child], redundancies[child]
            )
            for child in (promising if leader is None else [*promising, leader])
        }
        best, stale = (best, stale + 1) if leader is None else (children[leader], 0)
        open_subsets = sorted([*open_subsets, *children.values()], key=lambda subset: -subset.merit)[
            :PATIENCE
        ]
    return best.attributes
