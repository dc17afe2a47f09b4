"""Models that can be read as a list of rules."""

import dataclasses
import itertools
from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.progress import Progress
from explorer.core.text.number_format import amount, counted, significant
from explorer.data.dataset import Dataset
from explorer.learners.base import Model, Size, Stage, Stages
from explorer.learners.rules.rule_list import Covered, Rule, RuleList
from explorer.learners.sections import Chart, Explanation, Note, Section, Series, Table

_LONGEST_CAPTION = 70


def rows_that_count(data: Dataset) -> Dataset:
    """The rows that have a class and a weight above 0."""
    data = data.with_known_class()
    return data if data.weights.all() else data.take(data.weights > 0)


@dataclass(frozen=True, eq=False)
class RuleModel(Model):
    @property
    @abstractmethod
    def rule_list(self) -> RuleList: ...

    def covering(self, data: Dataset, progress: Progress) -> Iterator[Covered]:
        """The rows that each rule takes, in turn. It may end early if no row is left."""
        return self.rule_list.covering(data, progress)

    def conclusion_text(self, rule: Rule) -> str:
        target = self.schema.class_attribute
        return significant(rule.conclusion) if target.kind == "numeric" else target.text(rule.conclusion)

    def rule_text(self, rule: Rule) -> str:
        return f"{rule.conditions_text(self.schema)} → {self.conclusion_text(rule)}"


@dataclass(frozen=True, eq=False)
class CoveringModel(RuleModel):
    """Made by separate and conquer: each rule was learned from the rows that the earlier ones left."""

    listed: RuleList

    @property
    def rule_list(self) -> RuleList:
        return self.listed

    @property
    def used_attributes(self) -> set[int]:
        return self.listed.used_attributes

    @property
    def size(self) -> Size:
        return Size(len(self.listed), "rule")

    def distribution(self, data: Dataset, progress: Progress) -> Floats:
        return self.listed.distribution(data, progress)

    @property
    def stages(self) -> Stages:
        return Stages("rule", len(self.listed), len(self.listed) - 1)

    def stage(self, index: int, data: Dataset, progress: Progress) -> Stage:
        """The rules up to this one. They leave other rows unclassified. Rows taken earlier have no weight."""
        rule, left = self.listed.rules[index], np.ones(len(data))
        for positions, shares in itertools.islice(self.listed.covering(data, progress), index):
            left[positions] -= shares
        weights = np.maximum(left, 0) * data.weights
        conditions = rule.conditions_text(self.schema)
        if len(conditions) > _LONGEST_CAPTION:
            conditions = counted(len(rule.conditions), "condition")
        caption = (
            f"Rule {index + 1}: {conditions} → {self.conclusion_text(rule)}; "
            f"covers {amount(rule.cover)}, {amount(rule.errors)} wrong"
        )
        so_far = dataclasses.replace(self, listed=self.listed.first(index + 1))
        return Stage(so_far, caption, row_weights=weights if weights.any() else None)

    def working(self, data: Dataset, progress: Progress) -> list[Section]:
        cover, errors = np.array([(rule.cover, rule.errors) for rule in self.listed.rules]).T
        numbers = np.arange(1.0, len(cover) + 1)
        series = (
            Series(
                "not yet covered", numbers, np.maximum(cover.sum() - cover.cumsum(), 0), "line and points"
            ),
            Series("covered wrongly", numbers, errors.cumsum(), "line and points"),
        )
        caption = "Each rule takes its rows away, and the next is learned from those that are left."
        return [Chart("Separate and conquer", "Rules", "Training rows", series, caption, of_stages=True)]

    def explain(self, row: Dataset, progress: Progress) -> Explanation:
        covering = enumerate(self.listed.covering(row, progress))
        taken = [(index, float(shares[0])) for index, (_, shares) in covering if len(shares)]
        if not taken:
            return Explanation((Note("None of the rules so far covers this row."),))
        rules = self.listed.rules
        if len(taken) > 1:
            lines = tuple((index + 1, self.rule_text(rules[index]), share) for index, share in taken)
            caption = "A tested value is missing, so these rules share the row, and their votes are added."
            return Explanation((Table("Rules that apply", ("No.", "Rule", "Share"), lines, caption, bars=2),))
        index = taken[0][0]
        rule = rules[index]
        text = (
            f"Rule {index + 1} is the first that covers this row: {self.rule_text(rule)}. "
            f"It is right for {amount(rule.cover - rule.errors)} of its {amount(rule.cover)} training rows."
        )
        return Explanation((Note(text),))

    def notes(self, data: Dataset) -> list[str]:
        """A rule predicts by its rows, so one whose rows are mostly of another class predicts that class."""
        labels, notes = self.schema.class_attribute.labels, super().notes(data)
        for number, (rule, shares) in enumerate(
            zip(self.listed.rules, self.listed.predictions, strict=True), 1
        ):
            if shares.max() > shares[int(rule.conclusion)] + 1e-6:
                notes.append(
                    f"Rule {number} was learned for {self.conclusion_text(rule)}, but predicts "
                    f"{labels[shares.argmax()]}, which more of its training rows have."
                )
        return notes

    def validate(self) -> None:
        super().validate()
        self.listed.validate_for(self.schema)
