"""From the contributions to a score, to contributions to the prediction that is a curved function of it.

Each contribution is multiplied by the average slope of the curve between the base and the row's score. The
results add up to the prediction exactly, but they are not themselves Shapley values.
"""

import numpy as np

from explorer.core.arrays import Floats
from explorer.evaluation.explanation.shapley.game import Shares

_LARGEST_LOGARITHM = float(np.log(np.finfo(np.float64).max))


def through_exponential(scores: Shares, offset: float) -> Shares:
    """For the prediction exp(score) - offset."""
    ends = np.minimum(scores.base + scores.values.sum(axis=1), _LARGEST_LOGARITHM)
    slopes = _exponential_slope(scores.base, ends)
    return Shares(np.exp(scores.base) - offset, slopes[:, None] * scores.values)


def through_softmax(scores: Shares) -> Shares:
    """For probabilities in proportion to exp(score). With two classes, this is the logistic curve.

    The change in a probability is a slope times the change in its logarithm. That is the change in its score,
    less an amount that is the same for all classes, and which makes the changes add up to 0.
    """
    start, ends = _log_softmax(scores.base), _log_softmax(scores.base + scores.values.sum(axis=1))
    slopes = _exponential_slope(start, ends)
    # Only differences between classes matter. Taking them from the steepest class keeps the most digits.
    values = scores.values.copy("K")
    values -= scores.values[np.arange(len(ends)), :, slopes.argmax(axis=1), None]
    values -= np.einsum("rpc,rc->rp", values, slopes / slopes.sum(axis=1, keepdims=True))[:, :, None]
    values *= slopes[:, None]
    return Shares(np.exp(start), values)


def as_log_odds(scores: Shares) -> Shares:
    """Softmax scores that treat all classes alike: the log odds of two classes, or else scores of sum 0."""
    factor = 2 if len(scores.base) == 2 else 1
    base, values = (factor * (s - s.mean(axis=-1, keepdims=True)) for s in (scores.base, scores.values))
    return Shares(base, values)


def _log_softmax(scores: Floats) -> Floats:
    shifted = scores - scores.max(axis=-1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True))


def _exponential_slope(start: Floats, end: Floats) -> Floats:
    """(exp(end) - exp(start)) / (end - start), in a form that stays accurate when the two are close."""
    distance = np.maximum(np.abs(end - start), 1e-300)
    return np.exp(np.maximum(start, end)) * (-np.expm1(-distance) / distance)
