"""CART (Breiman, Friedman, Olshen and Stone 1984) in plain Python: the learner CART, but slow."""

from __future__ import annotations

import dataclasses
import itertools
import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Bools, Floats
from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.data.folds import cross_validation_folds

ROUNDING = 1e-9
"""Scores that are closer than this count as equal, and the first of them wins."""


class Split(NamedTuple):
    """Each side is a closed range of numbers, or a set of label codes."""

    attribute: int
    left: tuple[float, ...]
    right: tuple[float, ...]

    def sides(self, rows: Dataset) -> tuple[Bools, Bools]:
        """The rows that go left, and those that go right. A missing value or a new label goes neither way."""
        values = rows.column(self.attribute)
        if rows.attributes[self.attribute].is_nominal:
            return np.isin(values, self.left), np.isin(values, self.right)
        left, right = ((low <= values) & (values <= high) for low, high in (self.left, self.right))
        return left, right


@dataclass
class Node:
    prediction: float
    """The code of the majority class, or the mean."""
    risk: float
    """The training rows' total loss if this node is a leaf."""
    splits: tuple[Split, ...] = ()
    """The best split, then its surrogates."""
    majority_goes_left: bool = True
    children: tuple[Node, ...] = ()

    def nodes(self) -> list[Node]:
        return [self, *(node for child in self.children for node in child.nodes())]

    def goes_left(self, rows: Dataset) -> Bools:
        """The first split that can place a row decides. If none can, the row goes with the majority."""
        result = np.full(len(rows), self.majority_goes_left)
        for split in reversed(self.splits):
            left, right = split.sides(rows)
            result[left], result[right] = True, False
        return result


def fit(data: Dataset, folds: int = 10, seed: int = 1) -> Node:
    """Grow a large tree, and choose one of its pruned subtrees by cross-validation."""
    data = data.with_known_class()
    sequence = pruning_sequence(grow(data))
    alphas = [alpha for alpha, _ in sequence]
    typical = [math.sqrt(low * high) for low, high in itertools.pairwise(alphas)] + [math.inf]
    errors = np.zeros(len(sequence))
    for fold in cross_validation_folds(data, min(folds, len(data)), seed, Progress()):
        training, test = data.take(fold.training()), data.take(fold.test())
        subtrees = pruning_sequence(grow(training))
        for index, alpha in enumerate(typical):
            scaled = alpha * training.weights.sum() / data.weights.sum()  # risks are totals, not means
            best = [tree for start, tree in subtrees if start <= scaled][-1]
            errors[index] += loss(test, predict(best, test))
    return sequence[np.flatnonzero(errors <= errors.min() + ROUNDING)[-1]][1]


def loss(rows: Dataset, predicted: Floats | float) -> float:
    """The weight misclassified, or the weighted sum of squared errors."""
    is_numeric = rows.schema.class_attribute.is_numeric
    return float(rows.weights @ ((rows.target - predicted) ** 2 if is_numeric else rows.target != predicted))


def impurity(rows: Dataset, chosen: Bools) -> float:
    """The chosen rows' weight, times their Gini index or their variance."""
    target, weights = rows.target[chosen], rows.weights[chosen]
    if rows.schema.class_attribute.is_numeric:
        return float(weights @ (target - weights @ target / weights.sum()) ** 2)
    shares = np.bincount(target.astype(int), weights) / weights.sum()
    return float(weights.sum() * (1 - shares @ shares))


def gain(rows: Dataset, left: Bools, right: Bools) -> float:
    return impurity(rows, left | right) - impurity(rows, left) - impurity(rows, right)


def possible_splits(rows: Dataset, attribute: int) -> list[Split]:
    """A cut between each two neighbouring numbers, or each division of the labels into two sets."""
    column = rows.column(attribute)
    values = np.unique(column[~np.isnan(column)]).tolist()
    if rows.attributes[attribute].is_numeric:
        cuts = [(low + high) / 2 for low, high in itertools.pairwise(values)]
        return [Split(attribute, (-math.inf, c), (math.nextafter(c, math.inf), math.inf)) for c in cuts]
    rights = [right for size in range(1, len(values)) for right in itertools.combinations(values[1:], size)]
    return [Split(attribute, tuple(v for v in values if v not in right), right) for right in rights]


def first_best(scores: dict[Split, float]) -> Split:
    highest = max(scores.values())
    return next(split for split, score in scores.items() if score >= highest - ROUNDING)


def grow(rows: Dataset) -> Node:
    """Split until each leaf is pure, or its rows cannot be told apart."""
    is_numeric = rows.schema.class_attribute.is_numeric
    prediction = (
        np.average(rows.target, weights=rows.weights) if is_numeric else rows.class_weights().argmax()
    )
    node = Node(float(prediction), loss(rows, float(prediction)))
    splits = [split for attribute in rows.schema.predictors for split in possible_splits(rows, attribute)]
    if node.risk < ROUNDING**2 or not splits:
        return node
    best = first_best({split: gain(rows, *split.sides(rows)) for split in splits})
    left, right = best.sides(rows)
    node.splits = (best, *surrogates(rows, best))
    node.majority_goes_left = bool(rows.weights @ left >= rows.weights @ right)
    goes_left = node.goes_left(rows)
    node.children = grow(rows.take(goes_left)), grow(rows.take(~goes_left))
    return node


def surrogates(rows: Dataset, best: Split, count: int = 5) -> list[Split]:
    """The splits on other attributes that agree most with the best one, if they beat the majority rule."""
    left, right = best.sides(rows)
    found = {}
    for attribute in (other for other in rows.schema.predictors if other != best.attribute):
        is_nominal, agreement = rows.attributes[attribute].is_nominal, {}
        for split in possible_splits(rows.take(left | right) if is_nominal else rows, attribute):
            one, other = split.sides(rows)
            if is_nominal or min(np.sum(one & (left | right)), np.sum(other & (left | right))) >= 2:
                opposite = Split(attribute, split.right, split.left)
                agreement[split] = float(rows.weights @ (one & left | other & right))
                agreement[opposite] = float(rows.weights @ (other & left | one & right))
        if agreement and max(agreement.values()) > max(rows.weights @ left, rows.weights @ right) + ROUNDING:
            found[first_best(agreement)] = round(max(agreement.values()), 9)
    return sorted(found, key=lambda split: -found[split])[:count]


def link_strength(node: Node) -> float:
    """g(t): the risk that a node's subtree saves, for each leaf that it adds."""
    leaves = [below for below in node.nodes() if not below.children]
    return (node.risk - sum(leaf.risk for leaf in leaves)) / (len(leaves) - 1)


def prune(node: Node, alpha: float) -> Node:
    """The smallest subtree that minimizes risk + alpha × leaves."""
    node = dataclasses.replace(node, children=tuple(prune(child, alpha) for child in node.children))
    is_worth_its_leaves = node.children and link_strength(node) > alpha + ROUNDING
    return node if is_worth_its_leaves else Node(node.prediction, node.risk)


def pruning_sequence(tree: Node) -> list[tuple[float, Node]]:
    """Weakest-link pruning: ever smaller subtrees, each with the alpha from which it is the best."""
    sequence = [(0.0, tree := prune(tree, 0.0))]
    while tree.children:
        alpha = min(link_strength(node) for node in tree.nodes() if node.children)
        sequence.append((alpha, tree := prune(tree, alpha)))
    return sequence


def predict(node: Node, rows: Dataset) -> Floats:
    """Each row's class code or number."""
    result = np.full(len(rows), node.prediction)
    if node.children:
        left = node.goes_left(rows)
        for child, side in zip(node.children, (left, ~left), strict=True):
            result[side] = predict(child, rows.take(side))
    return result


def text(node: Node, data: Dataset, indent: str = "") -> str:
    if not node.children:
        return f": {data.schema.class_attribute.text(node.prediction)}"
    split, attribute = node.splits[0], data.attributes[node.splits[0].attribute]
    answers = [f"<= {split.left[-1]:g}", f"> {split.left[-1]:g}"]
    if attribute.is_nominal:
        answers = [f"in {{{', '.join(map(attribute.text, side))}}}" for side in (split.left, split.right)]
    return "".join(
        f"\n{indent}{attribute.name} {answer}{text(child, data, indent + '|   ')}"
        for answer, child in zip(answers, node.children, strict=True)
    )
