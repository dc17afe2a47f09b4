"""Exact ties in a stump, between attributes or between a leaf's classes, settled as Weka mostly settles them.

Either choice is as good, and in Weka the rounding of plain left-to-right sums makes it. Boosting on a small
table meets such ties often, and every later round depends on them, so course answers do too.
"""

import math

import numpy as np

from explorer.core.arrays import Floats, Ints, Longs
from explorer.core.entropy import LN2, x_log_x
from explorer.core.jit.decorator import kernel
from explorer.data.dataset import Dataset
from explorer.learners.trees.criteria.scoring import ROUNDING
from explorer.learners.trees.structure.tree import Tree

_MAX_VALUES = 30_000
_MAX_CELLS = 10_000
"""In larger tables the first attribute or class wins a tie, which costs no time."""


def is_small(data: Dataset) -> bool:
    labels = int(data.schema.label_counts.sum()) + len(data.attributes)
    return len(data) * len(data.attributes) <= _MAX_VALUES and labels * data.schema.class_count <= _MAX_CELLS


def plain_entropy(data: Dataset, attribute: int, threshold: float) -> float:
    """The entropy after a test, with the rounding errors of plain sums."""
    return _entropy(_branch_weights(data, attribute, threshold))


def settle_classes(stump: Tree, data: Dataset) -> None:
    """Where a leaf's two heaviest classes tie, replace its class weights by plain sums."""
    for branch, leaf in enumerate(stump.nodes[1:3]):
        cells = stump.cells[leaf["cell_start"] : leaf["cell_end"]]
        if len(cells) > 1 and np.ptp(np.sort(cells["weight"])[-2:]) <= ROUNDING * leaf["weight"]:
            weights = _branch_weights(data, stump.attribute[0], stump.nodes["threshold"][0])[branch]
            cells["weight"], leaf["prediction"] = np.maximum(weights[cells["label"]], 0), weights.argmax()


def _branch_weights(data: Dataset, attribute: int, threshold: float) -> Floats:
    """Indexed [branch, class]. The rows come sorted by each earlier numeric attribute in turn."""
    schema = data.schema
    numeric = schema.predictors_by_kind[1]
    earlier = numeric[: numeric.searchsorted(attribute)]
    order = np.lexsort(data.block(earlier)) if len(earlier) else np.arange(len(data))
    column = data.column(attribute).take(order)
    ascending = column.argsort(kind="stable")
    rows = column, data.classes.take(order), data.weights.take(order)
    return _add_in_order(
        *rows, ascending, threshold, data.attributes[attribute].is_nominal, schema.class_count
    )


@kernel
def _add_in_order(
    column: Floats,
    classes: Ints,
    weights: Floats,
    ascending: Longs,
    threshold: float,
    is_nominal: bool,
    class_count: int,
) -> Floats:
    """Sum the class weights of the three branches. The second is the known rows minus the first."""
    branches, label_weights = np.zeros((3, class_count)), np.zeros(class_count)
    first, second, missing = branches[0], branches[1], branches[2]
    for row, value in enumerate(column):
        if math.isnan(value):
            missing[classes[row]] += weights[row]
        elif not is_nominal:
            second[classes[row]] += weights[row]
    for place, row in enumerate(ascending):
        value, label = column[row], classes[row]
        if is_nominal and not math.isnan(value):
            label_weights[label] += weights[row]
            first[label] += weights[row] * (value == threshold)
            if place + 1 == len(column) or column[ascending[place + 1]] != value:
                for other in range(class_count):
                    second[other], label_weights[other] = second[other] + label_weights[other], 0.0
        elif value <= threshold:
            first[label] += weights[row]
            second[label] -= weights[row]
    for label in range(class_count if is_nominal else 0):
        second[label] -= first[label]
    return branches


@kernel
def _entropy(branches: Floats) -> float:
    terms = total = 0.0
    for branch in branches:
        weight = 0.0
        for class_weight in branch:
            terms, weight = terms + x_log_x(class_weight), weight + class_weight
        terms, total = terms - x_log_x(weight), total + weight
    return -terms / (total * LN2)
