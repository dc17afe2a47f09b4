"""The tests of trees and rules, as conditions on the columns of the user's file."""

from __future__ import annotations

import math
from typing import NamedTuple

from explorer.core.errors import UnsuitableData
from explorer.core.jit.records import Record
from explorer.data.schema import Schema
from explorer.filters.base import Chain, ColumnTransform, Transform
from explorer.learners.base import Model
from explorer.learners.rules.rule_list import Condition
from explorer.learners.trees.structure import nodes
from explorer.learners.trees.structure.tree import Tree
from explorer.learners.wrappers.pipeline_model import PipelineModel
from explorer.presentation.exports.expressions import (
    Compare,
    Expression,
    HasNumber,
    IsOdd,
    Lacks,
    OneOf,
    Terms,
    case,
    joined,
)

_SIGNS = {
    nodes.AT_MOST: ("<=", ">"),
    nodes.BELOW: ("<", ">="),
    nodes.ABOVE: (">", "<="),
    nodes.COMBINATION: ("<=", ">"),
}
_OTHER_SIGN = {"<=": "<", "<": "<=", ">": ">=", ">=": ">"}


class Branches(NamedTuple):
    conditions: list[Expression]
    """For each branch."""
    unplaced: Expression
    """It holds exactly when none of those does."""


class Tests:
    def __init__(self, model: Model) -> None:
        self._steps: list[Transform] = []
        while inside := model.unwrap():
            self._steps += [model.edits, inside[0]] if isinstance(model, PipelineModel) else [inside[0]]
            model = inside[1]
        self._schema: Schema = model.schema

    def of_rule(self, condition: Condition) -> Branches:
        """Its two branches are that it holds, and that it does not."""
        j, operator, value = condition.attribute, condition.operator, condition.value
        if self._schema.attributes[j].is_nominal:
            codes = range(len(self._schema.attributes[j].labels))
            holds = [
                code
                for code in codes
                if operator == "is known" or operator == ("=" if code == value else "!=")
            ]
            found = self._by_labels(j, [holds, [code for code in codes if code not in holds]])
        elif operator in _OTHER_SIGN:
            found = self._by_number(((j, 1.0),), (operator,), value)
        else:
            found = Branches([HasNumber(self._column(j))], Lacks(self._column(j)))
        return Branches([found.unplaced], False) if operator == "is missing" else found

    def of_node(self, tree: Tree, node: int) -> Branches:
        """With its surrogates, and with its branch for missing values if it has one."""
        record, count = tree.nodes[node], int(tree.branch_count[node])
        own = (
            tree.terms_of(node) if record["kind"] == nodes.COMBINATION else [(int(record["attribute"]), 1.0)]
        )
        tests = [self._of_test(tree, record, tuple(own), count)]
        tests += [
            self._of_test(tree, each, ((int(each["attribute"]), 1.0),), 2)
            for each in tree.surrogates_of(node)
        ]
        conditions: list[Expression] = [branch == int(record["missing_branch"]) for branch in range(count)]
        for test in reversed(tests):
            listed = [*test.conditions, *[False] * count]
            conditions = [
                joined("or", now, joined("and", test.unplaced, later))
                for now, later in zip(listed, conditions, strict=False)
            ]
        is_shared = record["missing_branch"] == nodes.NO_BRANCH
        return Branches(conditions, bool(is_shared) and joined("and", *(test.unplaced for test in tests)))

    def _of_test(self, tree: Tree, test: Record, terms: Terms, count: int) -> Branches:
        kind, j, threshold = int(test["kind"]), int(test["attribute"]), float(test["threshold"])
        codes, span = (
            range(len(self._schema.attributes[j].labels)),
            slice(test["side_start"], test["side_end"]),
        )
        if kind in _SIGNS:
            return self._by_number(terms, _SIGNS[kind], threshold)
        if kind == nodes.REGION:
            return self._by_region(j, int(test["partner"]), tree.corners[span].tolist())
        if kind == nodes.SUBSET:
            sides = tree.sides[span]
            return self._by_labels(j, [sides["label"][sides["branch"] == b].tolist() for b in range(count)])
        if kind == nodes.ONE_LABEL:
            return self._by_labels(j, [[int(threshold)], [code for code in codes if code != threshold]])
        return self._by_labels(j, [[code] for code in codes])

    def _by_labels(self, attribute: int, branches: list[list[int]]) -> Branches:
        column, names = self._column(attribute), self._schema.attributes[attribute].labels
        labels = [tuple(names[code] for code in codes) for codes in branches]
        listed = tuple(names[code] for code in sorted(code for codes in branches for code in codes))
        return Branches(
            [bool(own) and OneOf(column, own) for own in labels], not listed or Lacks(column, listed)
        )

    def _by_number(self, terms: Terms, signs: tuple[str, ...], threshold: float) -> Branches:
        terms = tuple((self._column(j), coefficient) for j, coefficient in terms)
        return Branches(
            [_compare(terms, sign, threshold) for sign in signs], joined("or", *(Lacks(j) for j, _ in terms))
        )

    def _by_region(self, first: int, second: int, corners: list[list[float]]) -> Branches:
        """A point is inside if a ray from it to the right crosses an odd number of edges."""
        x, y, crossings = self._column(first), self._column(second), []
        for (x1, y1), (x2, y2) in zip(corners[-1:] + corners, corners, strict=False):
            if y1 != y2:
                slope, height = (x2 - x1) / (y2 - y1), ((y, 1.0),)
                beside = Compare(height, ">=", min(y1, y2)), Compare(height, "<", max(y1, y2))
                crosses = joined("and", *beside, Compare(((x, 1.0), (y, -slope)), "<", x1 - slope * y1))
                crossings.append(case([(crosses, 1)], 0))
        sides = [
            joined("and", HasNumber(x), HasNumber(y), IsOdd(joined("+", *crossings, extra)))
            for extra in (0, 1)
        ]
        return Branches(sides, joined("or", Lacks(x), Lacks(y)))

    def _column(self, attribute: int) -> int:
        """The column of the user's file that reaches the model, unchanged, as this attribute."""
        steps, own = [*self._steps], self._schema.attributes[attribute]
        while steps:
            if isinstance(step := steps.pop(), Chain):
                steps += step.links
            elif isinstance(step, ColumnTransform):
                if (
                    step.changed[attribute]
                    or step.source.attributes[step.sources[attribute][0]].labels != own.labels
                ):
                    raise UnsuitableData(
                        f"The recipe makes or changes {own.name}, and a recipe cannot be exported: "
                        "save the prepared data, open that file, and run the learner on it"
                    )
                attribute = step.sources[attribute][0]
        if own.is_time:
            raise UnsuitableData(
                f"{own.name} is a time of day, which cannot be exported: Retype it as numeric"
            )
        return attribute


def _compare(terms: Terms, sign: str, number: float) -> Expression:
    """Written as < 26.3 rather than <= 26.299999999999997, since spreadsheets keep only 15 digits."""
    if math.isinf(number):
        return ("<" in sign) == (number > 0) and joined("and", *(HasNumber(j) for j, _ in terms))
    beside = math.nextafter(number, math.inf if sign in ("<=", ">") else -math.inf)
    is_shorter = len(repr(beside)) + 5 <= len(repr(number))
    return Compare(terms, _OTHER_SIGN[sign], beside) if is_shorter else Compare(terms, sign, number)
