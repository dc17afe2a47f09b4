"""The one form in which splitters use every criterion.

The *proxy* of some rows is −(weight × impurity), without any part that no split changes. It is computed from
their weight and a sum with one *term* for each class, so moving one row changes only one term.
A test's gain is (the sum of its branches' proxies − the proxy before the split) / `gain_unit`.
"""

from typing import NamedTuple

from explorer.core.entropy import LN2
from explorer.core.jit.decorator import kernel
from explorer.core.jit.records import Records
from explorer.learners.trees.criteria.entropy import entropy_proxy, x_log_x
from explorer.learners.trees.criteria.gini import gini_proxy
from explorer.learners.trees.growth_params import ENTROPY, OWN_BRANCH, Criterion, GrowthParams

ROUNDING = 1e-11
"""Proxies that differ by less than this fraction of a node's `scale` tie, and the first wins."""


class NodeStats(NamedTuple):
    """Totals of the rows at a node."""

    weight: float
    class_count: int
    """How many classes are present. A numeric class counts as one."""
    scale: float
    """The weight or, for a numeric class, the squared error."""
    terms: float
    proxy: float


class NonMissing(NamedTuple):
    """Totals of the rows at a node that have a value for one attribute."""

    weight: float
    terms: float
    unsplit: float
    """The proxy before the split."""


@kernel(python=False, inline=True)
def class_term(amount: float, criterion: Criterion) -> float:
    return x_log_x(amount, criterion.epsilon) if criterion.impurity == ENTROPY else amount * amount


@kernel(python=False, inline=True)
def impurity_proxy(terms: float, weight: float, criterion: Criterion) -> float:
    if criterion.impurity == ENTROPY:
        return entropy_proxy(terms, weight, criterion.epsilon)
    return gini_proxy(terms, weight)


@kernel(python=False, inline=True)
def gain_unit(stats: NodeStats, criterion: Criterion) -> float:
    """The rise in the proxy that is a gain of 1. Entropy's gain is in bits."""
    return stats.weight * LN2 if criterion.impurity == ENTROPY else stats.weight


@kernel(python=False, inline=True)
def gain_tolerance(stats: NodeStats) -> float:
    """Gains that differ by less than this tie."""
    return ROUNDING * stats.scale / stats.weight


@kernel(python=False, inline=True)
def none_missing(totals: Records, stats: NodeStats) -> NonMissing:
    """Count every row as having a value."""
    for label in range(stats.class_count):
        totals[label].known = totals[label].node
    return NonMissing(stats.weight, stats.terms, stats.proxy)


@kernel(python=False)
def some_missing(weight: float, totals: Records, stats: NodeStats, params: GrowthParams) -> NonMissing:
    """Call this after taking the rows that lack the value out of each `known`. `weight` is what is left."""
    criterion, terms, missing_terms = params.criterion, 0.0, 0.0
    for total in totals[: stats.class_count]:
        terms += class_term(total.known, criterion)
    if params.missing.method != OWN_BRANCH:
        return NonMissing(weight, terms, impurity_proxy(terms, weight, criterion))
    for total in totals[: stats.class_count]:  # their branch adds to the gain of every test
        missing_terms += class_term(total.node - total.known, criterion)
    missing_proxy = impurity_proxy(missing_terms, stats.weight - weight, criterion)
    return NonMissing(weight, terms, stats.proxy - missing_proxy)
