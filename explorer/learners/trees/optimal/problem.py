"""The rows that a subtree must classify, and the tests that may divide them.

Every test is a cut in some *ordering* of the rows. A numeric attribute gives one ordering, and so does each
label of a nominal one. If values are missing, there are two of each: one with those rows first, one with them
last.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from explorer.core.arrays import Bools, Floats, Ints
from explorer.core.jit.decorator import kernel
from explorer.core.progress import Progress
from explorer.data.dataset import Dataset

NO_LABEL = -1
_ROUNDING = 1e-10


class Ordering(NamedTuple):
    attribute: int
    label: int
    """The label whose rows come first, or NO_LABEL for a numeric attribute."""
    missing_branch: int


class Problem(NamedTuple):
    """What all the subproblems share. A tree's *cost* is the weight of its errors plus its leaves' price."""

    ranks: Ints
    """Indexed [ordering, row]. Rows of equal rank cannot be cut apart."""
    classes: Ints
    weights: Floats
    class_count: int
    min_rows: int
    price: float
    tolerance: float
    """Costs that differ by less are equal."""


class Rows(NamedTuple):
    """A subproblem. A cut at *place* p sends the first p rows of an ordering to the left."""

    orders: NDArray[np.uint32]
    """Indexed [ordering, place]."""
    is_cut: Bools
    """Likewise: whether the rank changes there, with enough rows on each side."""
    leaf_cost: float


def orderings_of(data: Dataset) -> list[Ordering]:
    found = []
    for attribute in data.schema.predictors:
        values = data.column(attribute)
        known, labels = values[~np.isnan(values)], [NO_LABEL]
        if data.attributes[attribute].is_nominal:
            labels = np.unique(known).astype(int).tolist()
            labels = labels[:1] if len(labels) == 2 else labels  # the other gives the same tests
        sides = (1, 0) if len(known) < len(values) else (1,)
        found += [Ordering(attribute, label, side) for label in labels for side in sides]
    return found


def whole_problem(
    data: Dataset, orderings: list[Ordering], min_rows: int, price: float, progress: Progress
) -> tuple[Problem, Rows]:
    ranks, orders = (
        np.empty((len(orderings), len(data)), np.int32),
        np.empty((len(orderings), len(data)), np.uint32),
    )
    for number, (attribute, label, missing_branch) in enumerate(orderings):
        progress.report(number / len(orderings))
        values = data.column(attribute)
        ranks[number] = np.unique(values, return_inverse=True)[1] if label == NO_LABEL else values != label
        if not missing_branch:
            ranks[number, np.isnan(values)] = 0
        orders[number] = np.argsort(ranks[number], kind="stable")
    present, classes = np.unique(data.classes, return_inverse=True)
    weights, tolerance = np.array(data.weights), _ROUNDING * float(data.weights.sum())
    problem = Problem(ranks, classes.astype(np.int32), weights, len(present), min_rows, price, tolerance)
    return problem, side_of(problem, orders, 0, 0, len(data))


@kernel
def side_of(problem: Problem, orders: NDArray[np.uint32], ordering: int, start: int, end: int) -> Rows:
    """The subproblem of the rows from `start` to `end` in one `ordering` of `orders`."""
    is_kept, class_weights = np.zeros(len(problem.weights), np.uint8), np.zeros(problem.class_count)
    for row in orders[ordering, start:end]:
        is_kept[row] = 1
        class_weights[problem.classes[row]] += problem.weights[row]
    count = end - start
    kept, is_cut = np.empty(len(orders) * count + 1, np.uint32), np.zeros((len(orders), count), np.bool_)
    for number in range(len(orders)):
        own, ranks, place = kept[number * count :], problem.ranks[number], np.uint64(0)
        for row in orders[number]:  # a row that is not kept is overwritten, which is faster than an `if`
            own[place] = row
            place += is_kept[row]
        for cut in range(problem.min_rows, count - problem.min_rows + 1):
            is_cut[number, cut] = ranks[own[cut - 1]] != ranks[own[cut]]
    leaf_cost = class_weights.sum() - class_weights.max() + problem.price
    return Rows(kept[:-1].reshape(len(orders), count), is_cut, leaf_cost)
