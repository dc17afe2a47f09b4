"""Between the search's nested splits and the structure that all tree learners use."""

import math

import numpy as np

from explorer.core.arrays import Longs
from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.learners.trees.optimal.problem import NO_LABEL, Ordering, Problem
from explorer.learners.trees.optimal.search import Split
from explorer.learners.trees.splitters.columns import ranks_of
from explorer.learners.trees.structure.node_stats import with_node_stats
from explorer.learners.trees.structure.nodes import AT_MOST, NODE, ONE_LABEL, bare_routes
from explorer.learners.trees.structure.tree import Tree
from explorer.learners.trees.text.thresholds import with_printed_thresholds


def as_splits(tree: Tree, node: int, data: Dataset, orderings: list[Ordering]) -> Split | None:
    """For a tree of two-way tests, each with one branch for missing values."""
    if not tree.branch_count[node]:
        return None
    test = tree.nodes[node]
    left, right = (as_splits(tree, child, data, orderings) for child in tree.children(node))
    attribute, side, label, rank = int(test["attribute"]), int(test["missing_branch"] != 0), NO_LABEL, 0
    own = [each for each in orderings if each.attribute == attribute]
    if test["kind"] == AT_MOST:
        rank = int(np.count_nonzero(np.unique(data.column(attribute)) <= test["threshold"])) - 1
    elif (label := int(test["threshold"])) not in (each.label for each in own):  # the second of two labels
        label, side, left, right = own[0].label, 1 - side, right, left
    side = max(side, min(each.missing_branch for each in own))
    return Split(orderings.index(Ordering(attribute, label, side)), rank, left, right)


def as_tree(
    root: Split | None, data: Dataset, orderings: list[Ordering], problem: Problem, progress: Progress
) -> Tree:
    waiting: list[tuple[Split | None, Longs]] = [(root, np.arange(len(data)))]
    tests = {}
    for number, (split, positions) in enumerate(waiting):  # the list grows, in breadth-first order
        if split is None:
            continue
        attribute, label, missing_branch = orderings[split.ordering]
        values, weights = data.column(attribute)[positions], data.weights[positions]
        goes_left = problem.ranks[split.ordering, positions] <= split.rank
        if not np.isnan(values).any():
            missing_branch = int(weights[~goes_left].sum() > weights[goes_left].sum())
        threshold = _between(values[goes_left], values[~goes_left]) if label == NO_LABEL else label
        tests[number] = (
            AT_MOST if label == NO_LABEL else ONE_LABEL,
            attribute,
            threshold,
            missing_branch,
            len(waiting),
            2,
        )
        waiting += [(split.left, positions[goes_left]), (split.right, positions[~goes_left])]
    nodes = np.zeros(len(waiting), NODE)
    for number, test in tests.items():
        nodes[["kind", "attribute", "threshold", "missing_branch", "first_child", "branch_count"]][number] = (
            test
        )
    tree = with_node_stats(bare_routes(nodes), data, progress)
    for number in tests:
        tree.nodes["gain"][number] = max(tree.error[number] - tree.error[tree.children(number)].sum(), 0)
    return with_printed_thresholds(tree, ranks_of(data, progress))


def _between(left: np.ndarray, right: np.ndarray) -> float:
    """A threshold between the known values of the two sides."""
    below, above = float(np.fmax.reduce(left)), float(np.fmin.reduce(right))
    if math.isnan(above):
        return math.inf
    if math.isnan(below):
        return math.nextafter(above, -math.inf)
    return middle if below <= (middle := below / 2 + above / 2) < above else below
