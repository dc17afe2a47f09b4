"""How splits are scored, and the records that the search for them works with.

A set of rows has a *purity*: its weighted impurity, negated, but for a part that no split changes. With n
for its weight and n_c for the amount in each class, this is Σ n_c ln n_c − n ln n for entropy, and Σ n_c² / n
for the Gini index. Squared error is the latter too, if all rows share one class and a row's amount is its
weighted deviation from the mean. So one search serves all three.
"""

from typing import NamedTuple

from explorer.core.entropy import EPSILON, LN2
from explorer.core.jit.decorator import kernel
from explorer.core.jit.fast_math import log
from explorer.core.jit.records import Record, Records, record_type
from explorer.core.jit.simd import Vector, where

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
    tables_numbers: bool = False
    """Whether a numeric attribute with few values is tabled. The grower sets this."""
    least_shared: float = 0.0
    """A lighter fraction of a row goes down one branch, at random, if it lacks the value."""


class Summary(NamedTuple):
    """The rows at a node."""

    weight: float
    class_count: int
    """Of the classes present, which are numbered afresh at each node."""
    scale: float
    """The weight, or the sum of squared deviations, against which differences in purity are judged."""
    terms: float
    purity: float


class Known(NamedTuple):
    """The rows that have an attribute's value. Their classes' amounts are each tally's `known`."""

    weight: float
    terms: float
    unsplit: float
    """The purity that their branches must beat."""


class Cuts(NamedTuple):
    """Cut i follows row i in order. Those from `first` to before `end` leave enough on each side."""

    first: int
    end: int
    weight: float
    """Of the rows that have a value. Their classes' amounts are each tally's `known`."""
    terms: float
    class_count: int


ITEM = record_type([("weight", "f8"), ("amount", "f8"), ("label", "i8")])
TALLY = record_type(
    [*((name, "f8") for name in ("total", "term", "known", "left", "right", "known_term")), ("cell", "i8")]
)
"""One class's amount: at the node, among the rows that have a value, and on each side of a test."""

NOT_TRIED, NO_TEST, NO_GAIN, OFFERED, BARRED = range(5)
"""BARRED is for explanations: the test that an attribute would offer, were small branches allowed."""
OFFER = record_type(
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
    ]
)
"""An attribute's best test at a node."""


@kernel(python=False, inline=True)
def term(amount: Vector, rules: Rules) -> Vector:
    """Of a number, or of a vector."""
    if rules.squares:
        return amount * amount
    # Weka's C4.5 takes tiny fractions of rows for nothing.
    return where(amount > (EPSILON if rules.method == C45 else 0.0), amount * log(amount), 0.0)


@kernel(python=False, inline=True)
def purity(terms: Vector, weight: Vector, rules: Rules) -> Vector:
    """From the sum of the classes' terms."""
    if rules.squares:
        return where(weight > 0, terms / weight, 0.0)
    return terms - term(weight, rules)


@kernel(python=False, inline=True)
def unit(summary: Summary, rules: Rules) -> float:
    """The rise in purity that is a gain of 1."""
    return summary.weight if rules.squares else summary.weight * LN2


@kernel(python=False, inline=True)
def is_heavy(weight: Vector, rules: Rules) -> Vector:
    """Whether a branch has the weight that two of a test's branches need."""
    return rules.leaf_weight - weight < EPSILON


@kernel(python=False, inline=True)
def all_known(tallies: Records, summary: Summary) -> Known:
    for label in range(summary.class_count):
        tally = tallies[label]
        tally.known, tally.known_term = tally.total, tally.term
    return Known(summary.weight, summary.terms, summary.purity)


@kernel(python=False)
def rest_known(weight: float, tallies: Records, summary: Summary, rules: Rules) -> Known:
    """Once the rows that lack the value are taken from the tallies. A stump gains from their branch too."""
    terms = missing_terms = 0.0
    for label in range(summary.class_count):
        tally = tallies[label]
        tally.known_term = term(tally.known, rules)
        terms += tally.known_term
        if rules.method == STUMP:
            missing_terms += term(tally.total - tally.known, rules)
    if rules.method == STUMP:
        return Known(weight, terms, summary.purity - purity(missing_terms, summary.weight - weight, rules))
    return Known(weight, terms, purity(terms, weight, rules))


@kernel(python=False)
def split_information(branch_terms: float, known_weight: float, summary: Summary, rules: Rules) -> float:
    """The entropy of the branches' weights, from the sum of their terms. Missing values make a branch."""
    if known_weight != summary.weight:
        branch_terms += term(summary.weight - known_weight, rules)
    bits = (summary.terms - summary.purity - branch_terms) / LN2
    return bits / summary.weight if abs(bits) >= EPSILON else 0.0


@kernel(python=False)
def rate(offer: Record, branch_terms: float, known_weight: float, summary: Summary, rules: Rules) -> None:
    """Set an offer's gain ratio."""
    offer.split_information = split_information(branch_terms, known_weight, summary, rules)
    offer.ratio = offer.gain / offer.split_information if offer.split_information else 0.0
