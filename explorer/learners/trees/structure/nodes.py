"""The records of which trees are made. Kernels and NumPy read their fields by name."""

from typing import Any, NamedTuple

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.jit.decorator import kernel
from explorer.core.jit.records import Records, copy, record_type

# Kinds of test, each with the rows that take its first branch.
LEAF = 0
AT_MOST = 1  # value <= threshold
BELOW = 2  # value < threshold
ABOVE = 3  # value > threshold, for a surrogate whose direction is reversed
EACH_LABEL = 4  # a branch for each declared label
ONE_LABEL = 5  # the label whose code is `threshold`
SUBSET = 6  # `sides[side_start:side_end]` gives each label's branch; one not listed counts as missing
REGION = 7  # inside the polygon `corners[side_start:side_end]`, drawn on `attribute` and `partner`
COMBINATION = 8  # a weighted sum <= threshold. `attribute` is that of its first term

NO_BRANCH = -1
NO_NODE = -1

_TEST = [
    ("threshold", "<f8"),
    ("kind", "<i4"),
    ("attribute", "<i4"),
    ("partner", "<i4"),  # the second attribute of a REGION
    ("side_start", "<i4"),  # the range in `sides` of a SUBSET, or in `corners` of a REGION or COMBINATION
    ("side_end", "<i4"),
]
NODE = record_type(
    [
        *_TEST,
        ("first_child", "<i4"),  # the other children follow it
        ("branch_count", "<i4"),  # 0 for a leaf
        ("surrogate_start", "<i4"),  # the range of its surrogate tests, best first
        ("surrogate_end", "<i4"),
        ("missing_branch", "<i4"),  # for rows that no test can place; NO_BRANCH shares them among all
        ("basis", "<i4"),  # the node whose rows give the prediction: itself unless empty; NO_NODE for none
        ("cell_start", "<i4"),  # the range of its class weights in the tree's `cells`
        ("cell_end", "<i4"),
        ("weight", "<f8"),  # of the training rows that reach it
        ("prediction", "<f8"),  # a class's code or a mean; NaN if unclassified
        ("error", "<f8"),  # the weight misclassified, or the sum of squared deviations
        ("gain", "<f8"),  # by how much the test lowers the weighted impurity
    ]
)
SURROGATE = record_type([*_TEST, ("agreement", "<f8"), ("adjusted_agreement", "<f8")])
"""A test that stands in for a node's own test when a value is missing."""
SIDE = record_type([("label", "<i4"), ("branch", "<i4")])
"""The branch that one label takes in a SUBSET test."""
CELL = record_type([("weight", "<f8"), ("label", "<i8")])
"""The weight of one class at a node. Absent classes have no cell, because there may be thousands."""
ROW = record_type([("row", "<i4"), ("label", "<i4"), ("weight", "<f8")])
"""A row of the store, or a fraction of one, with its class (0 if the class is numeric)."""


class Routes(NamedTuple):
    """The arrays of a tree that decide which branches a row takes."""

    nodes: Records
    surrogates: Records
    sides: Records
    corners: Floats
    """Pairs: the x and y of a region's corner, or the attribute and coefficient of a combination's term."""


int64: Any = np.int64
"""A cast for kernels. Without it, numba compiles a function again for each constant that it is given."""


def bare_routes(nodes: Records) -> Routes:
    """For nodes that have no surrogates, subsets or regions."""
    return Routes(nodes, np.empty(0, SURROGATE), np.empty(0, SIDE), np.empty((0, 2)))


@kernel
def with_capacity(items: Records, needed: int) -> Records:
    """`items`, or a longer copy if there are fewer than `needed`."""
    if needed <= len(items):
        return items
    longer = np.empty(2 * needed, items.dtype)
    for index in range(len(items)):
        copy(longer[index], items[index])
    return longer
