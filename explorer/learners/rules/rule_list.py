"""A list of rules as plain data. All rule learners give one, so one view and one export can serve them all.

The rules are tried in order, and the first whose conditions all hold takes the row. If a row lacks a tested
value, `Condition.missing_share` of it passes, and the rest of it goes on to the later rules.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from explorer.core.arrays import Floats, Longs
from explorer.core.entropy import EPSILON
from explorer.core.progress import Progress
from explorer.core.stored import Stored, require, require_shape, require_within
from explorer.core.text.number_format import threshold
from explorer.data.dataset import Dataset
from explorer.data.schema import Attribute, Schema

Operator = Literal["=", "!=", "<", "<=", ">", ">=", "is missing", "is known"]

_COMPARISONS = {
    "=": np.equal,
    "!=": np.not_equal,
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
}


@dataclass(frozen=True)
class Condition(Stored, tag="RuleCondition"):
    attribute: int
    operator: Operator
    value: float = 0.0
    """A number, or a label's code."""
    missing_share: float = 0.0
    """The part of a row that passes a comparison if its value is missing. It is 0 except in PART."""

    def passed(self, values: Floats) -> Floats:
        """The part of each row that passes, from 0 to 1."""
        is_missing = np.isnan(values)
        if self.operator not in _COMPARISONS:
            return np.asarray(is_missing == (self.operator == "is missing"), np.float64)
        return np.where(is_missing, self.missing_share, _COMPARISONS[self.operator](values, self.value))

    def text(self, schema: Schema) -> str:
        attribute = schema.attributes[self.attribute]
        if self.operator not in _COMPARISONS:
            return f"{attribute.name} {self.operator}"
        return f"{attribute.name} {self.operator} {_value_text(attribute, self.value)}"


def _value_text(attribute: Attribute, value: float) -> str:
    if attribute.kind != "numeric":
        return attribute.text(value)
    # The midpoint 2.4499999999999997 is 2.45 but for rounding.
    return threshold(value, value - 4 * math.ulp(value), value + 4 * math.ulp(value))


@dataclass(frozen=True)
class Rule(Stored, tag="ListedRule"):
    conditions: tuple[Condition, ...]
    """All must hold. A rule with none takes every row that is left."""
    conclusion: float
    """A class's code, or a number. It is NaN if the model decides for each row in some other way."""
    cover: float
    """The weight of the training rows that it takes."""
    errors: float
    """The weight of those that are of another class. For a numeric class, their root mean squared error."""

    def conditions_text(self, schema: Schema) -> str:
        return " and ".join(condition.text(schema) for condition in self.conditions) or "otherwise"


class Covered(NamedTuple):
    """The rows that one rule takes."""

    positions: Longs
    shares: Floats
    """The part of each. It is 1 unless a tested value is missing."""


@dataclass(frozen=True, eq=False)
class RuleList(Stored, tag="RuleList"):
    rules: tuple[Rule, ...]
    predictions: Floats
    """Indexed [rule, class]: the probabilities that each rule gives. One column for a numeric class."""

    def __len__(self) -> int:
        return len(self.rules)

    @property
    def used_attributes(self) -> set[int]:
        return {condition.attribute for rule in self.rules for condition in rule.conditions}

    def first(self, count: int) -> "RuleList":
        return RuleList(self.rules[:count], self.predictions[:count])

    def covering(self, data: Dataset, progress: Progress) -> Iterator[Covered]:
        """The rows that each rule takes, in turn. It ends early if no row is left."""
        columns = {attribute: data.column(attribute) for attribute in self.used_attributes}
        waiting, left = np.arange(len(data)), np.ones(len(data))
        for rule in self.rules:
            progress.check()
            if not len(waiting):
                return
            positions, shares = waiting, left[waiting]
            for condition in rule.conditions:
                shares = shares * condition.passed(columns[condition.attribute][positions])
                kept = shares.nonzero()[0]
                positions, shares = positions[kept], shares[kept]
                if not len(kept):
                    break
            if len(positions):
                left[positions] -= shares
                waiting = waiting[left[waiting] > EPSILON]
            yield Covered(positions, shares)

    def distribution(self, data: Dataset, progress: Progress) -> Floats:
        """The mean of the rules' predictions, weighted by their shares of the row; 0 if no rule takes it."""
        totals, taken = np.zeros((len(data), self.predictions.shape[1])), np.zeros(len(data))
        for (positions, shares), prediction in zip(
            self.covering(data, progress), self.predictions, strict=False
        ):
            if len(positions):
                totals[positions] += shares[:, None] * prediction
                taken[positions] += shares
        return totals / np.where(taken > 0, taken, 1)[:, None]

    def validate_for(self, schema: Schema) -> None:
        """For a list that predicts a nominal class."""
        require(schema.class_attribute.is_nominal, "the rules' class is not nominal")
        require(len(self.rules) > 0, "a rule list is empty")
        require_shape(self.predictions, (len(self.rules), schema.class_count), "the rules' predictions")
        require_within(self.predictions, 0, 1 + EPSILON, "the rules' predictions")
        require(self.used_attributes <= set(schema.predictors), "a rule tests an attribute that is not there")
        for rule in self.rules:
            require(_is_code(rule.conclusion, schema.class_attribute), "a rule concludes an unknown class")
            require(rule.cover >= 0 and rule.errors >= 0, "a rule's cover or errors are not a weight")
            for condition in rule.conditions:
                attribute = schema.attributes[condition.attribute]
                is_known = attribute.is_numeric or _is_code(condition.value, attribute)
                require(is_known and not math.isnan(condition.value), "a rule tests an unknown value")
                require(0 <= condition.missing_share <= 1, "a rule's share is not between 0 and 1")


def _is_code(value: float, attribute: Attribute) -> bool:
    return 0 <= value < len(attribute.labels) and value == int(value)


def counted_rules(conditions: list[tuple[Condition, ...]], classes: list[int], counts: Floats) -> RuleList:
    """Rules that conclude these classes, and take the training weight `counts[rule, class]`.

    A rule's probabilities are the shares of its classes. One that took no rows is sure of its conclusion.
    """
    numbers, cover = np.arange(len(classes)), counts.sum(axis=1)
    errors = np.maximum(cover - counts[numbers, classes], 0)
    predictions = counts / np.where(cover > 0, cover, 1)[:, None]
    predictions[numbers, classes] += cover == 0
    rules = map(Rule, conditions, map(float, classes), cover.tolist(), errors.tolist())
    return RuleList(tuple(rules), predictions)


def branch_conditions(
    schema: Schema, attribute: int, cuts: Floats, includes_upper: bool
) -> list[tuple[Condition, ...]]:
    """The conditions for each label, or for each interval between the cuts, and then for a missing value."""
    branches: list[tuple[Condition, ...]]
    if schema.attributes[attribute].is_nominal:
        branches = [
            (Condition(attribute, "=", float(code)),) for code in range(schema.label_counts[attribute])
        ]
    else:
        above = [(Condition(attribute, ">" if includes_upper else ">=", cut),) for cut in cuts.tolist()]
        below = [(Condition(attribute, "<=" if includes_upper else "<", cut),) for cut in cuts.tolist()]
        ends = zip([(), *above], [*below, ()], strict=True)
        branches = [(*lower, *upper) or (Condition(attribute, "is known"),) for lower, upper in ends]
    return [*branches, (Condition(attribute, "is missing"),)]
