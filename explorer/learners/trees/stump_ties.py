"""Exact ties in a stump, between attributes or between a leaf's classes, settled as Weka mostly settles them.

Either choice is as good, and in Weka the rounding of plain left-to-right sums makes it. Boosting on a small
table meets such ties often, and every later round depends on them, so course answers do too.
"""

import numpy as np

from explorer.core.arrays import Bools, Floats, Longs
from explorer.core.entropy import LN2, x_log_x
from explorer.data.dataset import Dataset
from explorer.learners.trees.scoring import ROUNDING
from explorer.learners.trees.tree import Tree

_MOST_VALUES = 30_000
_MOST_CELLS = 10_000
"""In larger tables the first attribute or class wins a tie, which costs no time."""


def is_small(data: Dataset) -> bool:
    labels = sum(len(attribute.labels) + 1 for attribute in data.attributes)
    return (
        len(data) * len(data.attributes) <= _MOST_VALUES and labels * data.schema.class_count <= _MOST_CELLS
    )


def plain_entropy(data: Dataset, attribute: int, threshold: float) -> float:
    """What is left after a test."""
    terms = total = 0.0
    for branch in _branch_weights(data, attribute, threshold):
        weight = 0.0
        for class_weight in branch.tolist():
            terms, weight = terms + x_log_x(class_weight), weight + class_weight
        terms, total = terms - x_log_x(weight), total + weight
    return -terms / (total * LN2)


def settle_classes(stump: Tree, data: Dataset) -> None:
    """Weigh again, in place, a leaf whose two heaviest classes tie."""
    for branch, leaf in enumerate(stump.nodes[1:3]):
        cells = stump.cells[leaf["cell_start"] : leaf["cell_end"]]
        heaviest = sorted(cells["weight"].tolist())[-2:]
        if len(cells) > 1 and heaviest[1] - heaviest[0] <= ROUNDING * leaf["weight"] and is_small(data):
            weights = _branch_weights(data, stump.attribute[0], stump.nodes["threshold"][0])[branch]
            cells["weight"], leaf["prediction"] = np.maximum(weights[cells["label"]], 0), weights.argmax()


def _branch_weights(data: Dataset, attribute: int, threshold: float) -> tuple[Floats, Floats, Floats]:
    """The rows come sorted by each numeric attribute in turn. The second branch is what the first leaves."""
    for earlier in data.schema.predictors:
        if earlier < attribute and data.attributes[earlier].is_numeric:
            data = data.take(np.argsort(data.column(earlier), kind="stable"))
    column, count = data.column(attribute), data.schema.class_count

    def weights_of(rows: Bools | Longs) -> Floats:
        return np.bincount(data.classes[rows], data.weights[rows], count).astype(np.float64)

    missing = weights_of(np.isnan(column))
    if data.attributes[attribute].is_nominal:
        first = weights_of(column == threshold)
        return first, sum(weights_of(column == code) for code in np.unique(column)) - first, missing
    moved = np.argsort(column, kind="stable")[: np.count_nonzero(column <= threshold)]
    second = weights_of(~np.isnan(column))
    np.subtract.at(second, data.classes[moved], data.weights[moved])
    return weights_of(moved), second, missing
