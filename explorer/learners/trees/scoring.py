"""How splits are scored, and the records that the search for them works with.

A set of rows has a *purity*: its weighted impurity, negated, but for a part that no split changes. With n
for its weight and n_c for the amount in each class, this is Σ n_c ln n_c − n ln n for entropy, and Σ n_c² / n
for the Gini index. Squared error is the latter too, if all rows share one class and a row's amount is its
weighted deviation from the mean. So one search serves all three.
"""

import functools
from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.entropy import EPSILON, LN2
from explorer.core.kernels import kernel_with
from explorer.learners.trees.records import INLINED, Record, inlined, inner

C45, ID3, STUMP, CART, RANDOM = range(5)
ROUNDING = 1e-11
"""Scores closer than this fraction of a node's scale tie, and the first wins."""
UNLIMITED = 2**31


class Rules(NamedTuple):
    """How one learner grows its trees."""

    method: int
    squares: bool = False
    """Whether impurity is the Gini index or squared error, and not entropy."""
    one_label: bool = False
    """Whether a nominal test sets one label against the rest."""
    leaf_weight: float = 0.0
    leaf_rows: int = 1
    split_weight: float = 0.0
    split_rows: int = 2
    split_variance: float = 0.0
    depth: int = UNLIMITED
    mdl: bool = False
    tried: int = 0
    """How many attributes a random tree draws."""
    least_shared: float = 0.0
    """A lighter fraction of a row goes down one branch, at random, if it lacks the value."""


class Summary(NamedTuple):
    """The rows at a node."""

    weight: float
    class_count: int
    """Of the classes present, which are numbered afresh at each node."""
    whole: bool
    """Whether all weights are small whole numbers, which are faster to count with."""
    scale: float
    """The weight, or the sum of squared deviations, against which differences in purity are judged."""
    purity: float


ITEM = np.dtype([("weight", "f8"), ("amount", "f8"), ("label", "u4")], align=True)
WHOLE_ITEM = np.dtype(
    {"names": ["weight", "amount", "label"], "formats": ["i4", "i4", "u4"], "offsets": [0, 0, 4]}, align=True
)
"""A row's amount is its weight here, so one field serves as both."""
_TERMS = [("left_term", "f8"), ("right_term", "f8")]
TALLY = np.dtype([("total", "f8"), ("left", "f8"), ("right", "f8"), *_TERMS, ("cell", "i8")], align=True)
WHOLE_TALLY = np.dtype([("total", "i8"), ("left", "i8"), ("right", "i8"), *_TERMS], align=True)

NOT_TRIED, NO_TEST, NO_GAIN, OFFERED, BARRED = range(5)
"""BARRED is for explanations: the test that an attribute would offer, were small branches allowed."""
OFFER = np.dtype(
    [
        ("status", "i8"),
        ("kind", "i8"),
        ("threshold", "f8"),
        ("rank_below", "i8"),  # of the values on either side of a cut
        ("rank_above", "i8"),
        ("gain", "f8"),  # for each unit of the node's weight; in bits, for entropy
        ("split_information", "f8"),
        ("ratio", "f8"),
        ("cut_count", "i8"),
        ("penalty", "f8"),  # already taken from the gain
    ],
    align=True,
)
"""An attribute's best test at a node."""


@functools.lru_cache(maxsize=8)
def whole_terms(bits: int) -> Floats:
    """n ln n for each n below 2 ** bits."""
    numbers = np.arange(2.0**bits)
    return numbers * np.log(np.maximum(numbers, 1))


_MANTISSA_BITS, _EXPONENT_BIAS, _STEP_BITS = 52, 1023, 9
_STEPS = 1 + (np.arange(1 << _STEP_BITS) + 0.5) / (1 << _STEP_BITS)
_STEP_LOGS, _STEP_INVERSES = np.log(_STEPS), 1 / _STEPS


@kernel_with(**INLINED, fastmath={"contract"})
def _log(x: float) -> float:
    """ln x, for x > 0, to within 1e-15 or so, in a third of the time that calling the library takes.

    It adds the logarithms of a power of 2, of the nearest step in a table, and of what is left, by a series.
    """
    bits = np.float64(x).view(np.int64)
    exponent = (bits >> _MANTISSA_BITS) - _EXPONENT_BIAS
    mantissa = np.int64(bits - (exponent << _MANTISSA_BITS)).view(np.float64)
    step = (bits >> (_MANTISSA_BITS - _STEP_BITS)) & ((1 << _STEP_BITS) - 1)
    rest = mantissa * _STEP_INVERSES[step] - 1
    series = rest + rest * rest * (-1 / 2 + rest * (1 / 3 - rest * (1 / 4)))
    return exponent * LN2 + _STEP_LOGS[step] + series


@inlined
def term(amount: float, rules: Rules) -> float:
    if rules.squares:
        return amount * amount
    # Weka's C4.5 takes tiny fractions of rows for nothing.
    return amount * _log(amount) if amount > (EPSILON if rules.method == C45 else 0.0) else 0.0


@inlined
def purity(terms: float, weight: float, rules: Rules) -> float:
    """From the sum of the classes' terms."""
    if rules.squares:
        return terms / weight if weight > 0 else 0.0
    return terms - term(weight, rules)


@inlined
def unit(summary: Summary, rules: Rules) -> float:
    """The rise in purity that is a gain of 1."""
    return summary.weight if rules.squares else summary.weight * LN2


@inner
def unsplit_purity(
    terms: float, weight: float, missing_terms: float, summary: Summary, rules: Rules
) -> float:
    """What the branches for known values must beat. A stump gains from its branch for missing ones too."""
    if rules.method == STUMP:
        return summary.purity - purity(missing_terms, summary.weight - weight, rules)
    return purity(terms, weight, rules)


@inner
def split_information(branch_terms: float, known_weight: float, summary: Summary, rules: Rules) -> float:
    """The entropy of the branches' weights, from the sum of their terms. Missing values make a branch."""
    bits = (term(summary.weight, rules) - branch_terms - term(summary.weight - known_weight, rules)) / LN2
    return bits / summary.weight if abs(bits) >= EPSILON else 0.0


@inner
def rate(offer: Record, branch_terms: float, known_weight: float, summary: Summary, rules: Rules) -> None:
    """Set an offer's gain ratio."""
    offer.split_information = split_information(branch_terms, known_weight, summary, rules)
    offer.ratio = offer.gain / offer.split_information if offer.split_information else 0.0
