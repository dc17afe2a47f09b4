"""A tree or a rule list as one expression.

J48 and PART share a row that lacks a tested value among several leaves or rules, and add up their votes. The
expression has that sum only for such rows. All other rows take the plain way.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.errors import UnsuitableData
from explorer.learners.base import UNCLASSIFIED, Model
from explorer.learners.rules.rule_list import Rule
from explorer.learners.rules.rule_model import RuleModel
from explorer.learners.trees.m5.model import EquationTree
from explorer.learners.trees.structure.model import TreeModel
from explorer.learners.trees.structure.nodes import NO_NODE
from explorer.learners.wrappers.base import WrapperModel
from explorer.presentation.exports.conditions import Tests
from explorer.presentation.exports.expressions import Expression, Largest, case, joined

MOST_PARTS = 20_000
"""Nodes or rules."""
MOST_DEPTH = 80


def refusal(model: Model) -> str | None:
    inner = model
    while isinstance(inner, WrapperModel) and type(inner).distribution is WrapperModel.distribution:
        inner = inner.inner
    if not isinstance(inner, TreeModel | RuleModel) or isinstance(inner, EquationTree):
        return "Only a single tree or rule list, with a class or a number in each leaf, can be exported"
    if model.schema.class_attribute.kind == "date":
        return "A model that predicts a date cannot be exported"
    return None


def as_expression(model: Model) -> Expression:
    if reason := refusal(model):
        raise UnsuitableData(reason)
    inner = model.innermost
    if inner.size and inner.size.number > MOST_PARTS:
        raise UnsuitableData(
            f"The model has {inner.size}, and at most {MOST_PARTS:,} can be exported: prune it"
        )
    if isinstance(inner, TreeModel):
        return _of_tree(model, inner)
    assert isinstance(inner, RuleModel)
    return _of_rules(model, inner)


def _outcomes(model: Model, predictions: Floats) -> list[Expression]:
    target = model.schema.class_attribute
    if target.is_numeric:
        return [None if math.isnan(number) else number for number in predictions[:, 0].tolist()]
    return [None if code == UNCLASSIFIED else target.labels[code] for code in model.decide(predictions)]


def _by_votes(model: Model, predictions: Floats, total: Callable[[list[float]], Expression]) -> Expression:
    """`total` sums one number from each leaf or rule, weighted by its share of the row."""
    target, costs = model.schema.class_attribute, model.decision_costs
    if target.is_numeric:
        return total(np.nan_to_num(predictions[:, 0]).tolist())
    scores = predictions if costs is None else -predictions @ costs
    if scores.shape[1] == 2:
        scores = scores - scores[:, :1]  # only the difference matters, which halves the length
    return Largest(tuple(total(own) for own in scores.T.tolist()), target.labels)


def _of_tree(model: Model, inner: TreeModel) -> Expression:
    tree, weights, tests = inner.tree, inner.routing.weight.tolist(), Tests(model)
    if len(tree.levels) > MOST_DEPTH:
        raise UnsuitableData(
            f"The tree is over {MOST_DEPTH} tests deep, which is too deep to export: prune it"
        )
    branches = {node: tests.of_node(tree, node) for node in np.flatnonzero(tree.branch_count).tolist()}
    basis, predictions = tree.nodes["basis"], tree.prediction[:, None]
    if tree.class_count:
        counts = (tree.class_weight_table()[basis] + inner.smoothing) * (basis != NO_NODE)[:, None]
        predictions = counts / np.maximum(counts.sum(axis=1, keepdims=True), np.finfo(float).tiny)

    def value(node: int, leaves: Sequence[Expression], shares_rows: bool) -> Expression:
        if node not in branches:
            return leaves[node]
        (conditions, unplaced), children = branches[node], tree.children(node)
        pairs = [
            (own, value(child, leaves, shares_rows)) for own, child in zip(conditions, children, strict=True)
        ]
        if not shares_rows or unplaced is False:
            return case(pairs[:-1], pairs[-1][1])
        shares = [
            weights[child] / weights[node] if weights[node] else 1 / len(children) for child in children
        ]
        taken = [
            case([(own, 1), (unplaced, share)], 0) for (own, _), share in zip(pairs, shares, strict=True)
        ]
        return joined("+", *(joined("*", part, below) for part, (_, below) in zip(taken, pairs, strict=True)))

    is_shared, plain = (
        joined("or", *(each.unplaced for each in branches.values())),
        value(0, _outcomes(model, predictions), False),
    )
    return case(
        [(is_shared, is_shared and _by_votes(model, predictions, lambda own: value(0, own, True)))], plain
    )


def _of_rules(model: Model, inner: RuleModel) -> Expression:
    listed, tests = inner.rule_list, Tests(model)
    if any(math.isnan(rule.conclusion) for rule in listed.rules):
        raise UnsuitableData(
            "Rows that match no rule go to their nearest neighbour, which cannot be exported"
        )
    tested = {each: tests.of_rule(each) for rule in listed.rules for each in rule.conditions}
    holds = [
        joined("and", *(tested[each].conditions[0] for each in rule.conditions)) for rule in listed.rules
    ]
    plain = case(list(zip(holds, _outcomes(model, listed.predictions), strict=True)), None)

    def share(rule: Rule) -> Expression:
        parts = (
            (tested[each].conditions[0], tested[each].unplaced, each.missing_share)
            for each in rule.conditions
        )
        return joined("*", *(case([(passes, 1), (unplaced, part)], 0) for passes, unplaced, part in parts))

    def total(rules: Sequence[Rule], numbers: list[float]) -> Expression:
        """The later half gets what the earlier leaves. Halving keeps the brackets shallow."""
        if (half := len(rules) // 2) == 0:
            return joined("*", share(rules[0]), numbers[0])
        left = [joined("+", 1, joined("*", -1, share(rule))) for rule in rules[:half]]
        return joined(
            "+", total(rules[:half], numbers[:half]), joined("*", *left, total(rules[half:], numbers[half:]))
        )

    is_shared = joined("or", *(found.unplaced for each, found in tested.items() if each.missing_share))
    by_votes = is_shared and _by_votes(model, listed.predictions, lambda own: total(listed.rules, own))
    return case([(is_shared, by_votes)], plain)
