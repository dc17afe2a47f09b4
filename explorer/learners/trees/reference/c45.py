"""C4.5 (Quinlan 1993) in plain Python. It gives the tree that J48 gives by default, but slowly."""

from __future__ import annotations

import itertools
import math
from dataclasses import dataclass
from statistics import NormalDist, mean
from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.entropy import EPSILON
from explorer.core.text.number_format import cents, short
from explorer.data.dataset import Dataset


class Test(NamedTuple):
    attribute: int
    threshold: float | None = None
    """None for a nominal attribute, which has a branch for each label."""

    def branches(self, rows: Dataset) -> Floats:
        """A line for each branch: 1 for the rows that take it. A row with a missing value takes none."""
        values = rows.column(self.attribute)
        if self.threshold is not None:
            return np.array([values <= self.threshold, values > self.threshold], float)
        return np.array(
            [values == code for code in range(len(rows.attributes[self.attribute].labels))], float
        )


@dataclass
class Node:
    rows: Dataset
    """The training rows that reach this node, with the weight that does."""
    test: Test | None = None
    children: tuple[Node, ...] = ()

    @property
    def weight(self) -> float:
        return float(self.rows.weights.sum())

    @property
    def errors(self) -> float:
        """The weight that this node would misclassify as a leaf."""
        return max(self.weight - float(self.rows.class_weights().max()), 0.0)

    def leaves(self) -> list[Node]:
        return [leaf for child in self.children for leaf in child.leaves()] or [self]


def fit(data: Dataset, confidence: float = 0.25, min_rows: int = 2, pruned: bool = True) -> Node:
    tree = collapse(grow(data.with_known_class(), data, min_rows))
    return prune(tree, confidence) if pruned else tree


def grow(rows: Dataset, data: Dataset, min_rows: int) -> Node:
    """Divide and conquer. `data` is the whole training set."""
    leaf = Node(rows)
    if leaf.weight < 2 * min_rows - EPSILON or leaf.errors < EPSILON:
        return leaf
    if (test := choose_test(rows, data, min_rows)) is None:
        return leaf
    return Node(rows, test, tuple(grow(part, data, min_rows) for part in partition(rows, test)))


def partition(rows: Dataset, test: Test) -> list[Dataset]:
    """The rows of each branch. A row with a missing value is shared in proportion to the others."""
    branches = test.branches(rows)
    missing, sizes = ~branches.any(axis=0), branches @ rows.weights
    shares = sizes / sizes.sum() if sizes.any() else np.full(len(sizes), 1 / len(sizes))
    weights = (branches + np.outer(shares, missing)) * rows.weights
    return [rows.with_weights(own).take(own > 0) for own in weights]


def entropy(weights: Floats) -> float:
    shares = weights[weights > 0] / weights.sum()
    return float(-(shares * np.log2(shares)).sum())


def information_gain(rows: Dataset, test: Test) -> float:
    """The fall in entropy among the rows that have a value, times their share of the weight."""
    table = np.array([np.bincount(rows.classes, branch * rows.weights) for branch in test.branches(rows)])
    before = table.sum() * entropy(table.sum(axis=0))
    after = sum(branch.sum() * entropy(branch) for branch in table)
    return float((before - after) / rows.weights.sum())


def split_information(rows: Dataset, test: Test) -> float:
    """The entropy of the branches' sizes. The rows with a missing value count as one more branch."""
    branches = test.branches(rows)
    return entropy(np.vstack([branches, ~branches.any(axis=0)]).astype(float) @ rows.weights)


def best_test_on(attribute: int, rows: Dataset, data: Dataset, min_rows: float) -> tuple[Test, float] | None:
    """One attribute's best test, and its gain. At least two branches must get `min_rows`."""

    def is_allowed(test: Test) -> bool:
        return int(np.sum(test.branches(rows) @ rows.weights > min_rows - EPSILON)) >= 2

    if rows.attributes[attribute].is_nominal:
        test = Test(attribute)
        return (test, information_gain(rows, test)) if is_allowed(test) else None
    values, known = rows.column(attribute), ~np.isnan(rows.column(attribute))
    min_rows = max(min_rows, min(0.1 * rows.weights[known].sum() / rows.schema.class_count, 25))
    midpoints = [(low + high) / 2 for low, high in itertools.pairwise(np.unique(values[known]))]
    cuts = [cut for cut in midpoints if is_allowed(Test(attribute, cut))]
    if not cuts or known.sum() < 2 * min_rows - EPSILON:
        return None
    gains = [information_gain(rows, Test(attribute, cut)) for cut in cuts]
    best = first_maximum(gains)
    gain = gains[best] - math.log2(len(cuts)) / rows.weights.sum()  # the bits that say which cut it is
    seen = data.column(attribute)  # the threshold is a value from the training set
    return (Test(attribute, seen[seen <= cuts[best]].max()), gain) if gain > EPSILON else None


def choose_test(rows: Dataset, data: Dataset, min_rows: int) -> Test | None:
    """The test of highest gain ratio, among those of at least average gain."""
    predictors = data.schema.predictors
    gains = dict(found for a in predictors if (found := best_test_on(a, rows, data, min_rows)))
    # An attribute with very many labels has a high gain by chance, so it is left out of the average.
    usual = [
        a for a in predictors if len(data.attributes[a].labels) < 0.3 * len(data) - EPSILON
    ] or predictors
    if not (averaged := [gain for test, gain in gains.items() if test.attribute in usual]):
        return None
    tests = [test for test, gain in gains.items() if gain >= mean(averaged) - 1e-3]
    ratios = [gains[test] / split_information(rows, test) for test in tests]
    return tests[first_maximum(ratios)] if max(ratios) > EPSILON else None


def first_maximum(scores: list[float] | Floats) -> int:
    """Scores that differ only by rounding count as equal."""
    return int(np.argmax(np.asarray(scores) >= max(scores) - EPSILON))


def collapse(node: Node) -> Node:
    """Undo the splits that do not lower the errors on the training rows."""
    if sum(leaf.errors for leaf in node.leaves()) >= node.errors - 1e-3:
        return Node(node.rows)
    return Node(node.rows, node.test, tuple(map(collapse, node.children)))


def pessimistic_errors(n: float, errors: float, confidence: float) -> float:
    """The upper confidence limit for the errors of a leaf that misclassifies `errors` of `n` rows."""
    if n < EPSILON:
        return 0.0
    if errors < 1:  # the normal approximation is poor here, so interpolate from the exact limit for no errors
        exact = n * (1 - confidence ** (1 / n))
        return exact + errors * (pessimistic_errors(n, 1, confidence) - exact)
    if errors + 0.5 >= n:
        return max(n, errors)
    f, z = (errors + 0.5) / n, NormalDist().inv_cdf(1 - confidence)
    return n * (f + z**2 / (2 * n) + z * math.sqrt(f / n - f**2 / n + z**2 / (4 * n**2))) / (1 + z**2 / n)


def prune(node: Node, confidence: float) -> Node:
    """From the leaves up, keep a subtree, or replace it by a leaf, or by its largest branch."""

    def estimate(tree: Node) -> float:
        return sum(pessimistic_errors(leaf.weight, leaf.errors, confidence) for leaf in tree.leaves())

    if not node.children:
        return node
    subtree = Node(node.rows, node.test, tuple(prune(child, confidence) for child in node.children))
    last_first = subtree.children[::-1]  # of equal branches, the last is raised
    raised = with_rows(last_first[first_maximum([child.weight for child in last_first])], node.rows)
    leaf = Node(node.rows)
    if estimate(leaf) <= min(estimate(subtree), estimate(raised)) + 0.1:
        return leaf
    return prune(raised, confidence) if estimate(raised) <= estimate(subtree) + 0.1 else subtree


def with_rows(node: Node, rows: Dataset) -> Node:
    """The same tests, with other rows sent through them."""
    parts = partition(rows, node.test) if node.test else []
    return Node(rows, node.test, tuple(map(with_rows, node.children, parts)))


def predict(node: Node, row: Dataset) -> Floats:
    """The class probabilities for a dataset of one row."""
    if node.test is None:
        return node.rows.class_weights() / node.weight
    shares = node.test.branches(row)[:, 0]
    if not shares.any():
        shares = np.array([child.weight / node.weight for child in node.children])
    reached = [child if child.weight > EPSILON else Node(node.rows) for child in node.children]
    return np.sum([s * predict(child, row) for s, child in zip(shares, reached, strict=True) if s], axis=0)


def text(node: Node, parent: Node | None = None, indent: str = "") -> str:
    """The tree as Weka prints it. An empty leaf predicts its parent's class."""
    if node.test is None:
        rows = parent.rows if parent and node.weight < EPSILON else node.rows
        label = rows.schema.class_attribute.labels[first_maximum(rows.class_weights())]
        return f": {label} ({cents(node.weight)}{f'/{cents(node.errors)}' * (node.errors > EPSILON)})"
    attribute, threshold = node.rows.attributes[node.test.attribute], node.test.threshold
    answers = [f"= {label}" for label in attribute.labels]
    if threshold is not None:
        answers = [f"<= {short(threshold, 6)}", f"> {short(threshold, 6)}"]
    return "".join(
        f"\n{indent}{attribute.name} {answer}{text(child, node, indent + '|   ')}"
        for answer, child in zip(answers, node.children, strict=True)
    )
