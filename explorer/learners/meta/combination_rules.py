"""The rules by which Vote combines its members' predictions, which are indexed [member, row, class]."""

import numpy as np

from explorer.core.arrays import Floats
from explorer.learners.base import most_probable
from explorer.learners.meta.base import certain_of, scaled_to_one


def combined_numbers(rule: str, predictions: Floats) -> Floats:
    """A member that has no prediction for a row is left out. If none has one, the result is NaN."""
    counts = (~np.isnan(predictions)).sum(axis=0)
    match rule:
        case "MIN":
            return np.fmin.reduce(predictions)
        case "MAX":
            return np.fmax.reduce(predictions)
        case "MED":
            ordered = np.sort(predictions, axis=0)  # NaN comes last
            lower, upper = np.take_along_axis(ordered, np.array([(counts - 1) // 2, counts // 2]), axis=0)
            return lower / 2 + upper / 2
        case _:
            return np.where(counts > 0, np.nansum(predictions / np.maximum(counts, 1), axis=0), np.nan)


def class_scores(rule: str, probabilities: Floats) -> Floats:
    """Each class's score under the rule. A member that leaves a row unclassified is left out."""
    has_voted = probabilities.any(axis=2, keepdims=True)
    match rule:
        case "PROD":
            scores = probabilities.prod(axis=0, where=has_voted)
        case "MIN":
            scores = probabilities.min(axis=0, where=has_voted, initial=1)
        case "MAX":
            scores = probabilities.max(axis=0)
        case "MAJ":  # a member whose best classes tie votes for each of them
            is_best = probabilities == probabilities.max(axis=2, keepdims=True)
            scores = (is_best & has_voted).sum(axis=0, dtype=np.float64)
        case _:
            scores = probabilities.sum(axis=0) / np.maximum(has_voted.sum(axis=0), 1)
    return scores * has_voted.any(axis=0)


def combined_probabilities(rule: str, probabilities: Floats) -> Floats:
    scores = class_scores(rule, probabilities)
    if rule != "MAJ":
        return scaled_to_one(scores)
    is_tied = (scores == scores.max(axis=1, keepdims=True)).sum(axis=1, keepdims=True) > 1
    winners = most_probable(np.where(is_tied, combined_probabilities("AVG", probabilities), scores))
    return certain_of(winners, scores.shape[1])
