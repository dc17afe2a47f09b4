"""Thresholds to start from when Weka's give no rules.

Weka asks for a support of 0.1 and a confidence of 0.9. In a real shop, hardly any items are bought
together so often, or so surely.
"""

import math

from explorer.core.errors import UnsuitableData
from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.learners.association.apriori import Apriori
from explorer.learners.association.rules import RuleSet

_WEKA = Apriori()
_SUPPORTS = (0.1, 0.05, 0.02, 0.01, 0.005, 0.002, 0.001)
_GOOD_CONFIDENCE = 0.5
_MIN_BASKETS = 5
"""A rule that holds in fewer baskets is probably chance."""


def has_weka_thresholds(learner: Apriori) -> bool:
    return learner == with_weka_thresholds(learner) and learner.metric == _WEKA.metric


def with_weka_thresholds(learner: Apriori) -> Apriori:
    return learner.replace(lowest_support=_WEKA.lowest_support, min_metric=_WEKA.min_metric)


def with_lower_thresholds(learner: Apriori, data: Dataset, progress: Progress) -> Apriori | None:
    """The learner with thresholds that give it some rules; None if there are no such thresholds.

    The support falls until there are enough rules that are right at least half of the time. If that never
    happens, the support with the most confident rules is taken.
    """
    best, best_quality = None, (0, 0.0)
    for support, step in zip(_SUPPORTS, progress.split(len(_SUPPORTS)), strict=True):
        try:
            # With a step of 1, there is a single cycle, at this support.
            found = learner.replace(lowest_support=support, min_metric=0, delta=1).fit(data, step)
        except UnsuitableData:  # too many item sets
            break
        if found.min_count < _MIN_BASKETS and best:
            break
        quality = len(found), _round_confidence(found)
        if quality > best_quality:
            best, best_quality = learner.replace(lowest_support=support, min_metric=quality[1]), quality
        if quality >= (learner.rule_count, _GOOD_CONFIDENCE):
            break
    return best


def _round_confidence(found: RuleSet) -> float:
    """The highest multiple of 0.05 that all the rules reach, but no higher than Weka's threshold."""
    lowest = found.measures["confidence"].min() if len(found) else 0
    return min(math.floor(lowest * 20) / 20, _WEKA.min_metric)


def lowered_note(learner: Apriori) -> str:
    return (
        "Weka's thresholds give no rules here, so they were lowered to a support of "
        f"{learner.lowest_support:g} and a confidence of {learner.min_metric:g}."
    )
