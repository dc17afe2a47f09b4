"""A model's rules, with the training rows that each one takes."""

from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Bools, Ints
from explorer.core.progress import Progress
from explorer.core.text.number_format import amount, percent, significant
from explorer.data.selection import Selection
from explorer.learners.base import Model
from explorer.learners.rules.rule_list import Rule
from explorer.learners.rules.rule_model import RuleModel
from explorer.presentation.shown_model import ShownModel

_NO_ROWS = np.empty(0, np.int32)


def has_rules(model: Model) -> bool:
    return isinstance(model.innermost, RuleModel)


class RuleTable(NamedTuple):
    model: RuleModel
    rules: tuple[Rule, ...]
    row_ids: Ints
    """The rows of all the rules, one rule after another. A row that several rules share is in each."""
    takers: Ints
    """For each of those, the index of its rule."""
    is_wrong: Bools
    """For each of those, whether its nominal class is not the rule's."""

    @staticmethod
    def of(shown: ShownModel, progress: Progress) -> "RuleTable | None":
        """None if the model has no rules. Without training data, the rules have no rows."""
        model, data = shown.model, shown.data
        while inside := model.unwrap():
            transform, model = inside
            data = None if data is None else transform.apply_to_training(data, Progress(progress))
        if not isinstance(model, RuleModel):
            return None
        rules = model.rule_list.rules
        if data is None:
            return RuleTable(model, rules, _NO_ROWS, _NO_ROWS, np.empty(0, bool))
        data = data.with_known_class()
        covered = [each.positions for each in model.covering(data, progress)]
        positions = np.concatenate([_NO_ROWS, *covered])
        takers = np.repeat(np.arange(len(covered), dtype=np.int32), list(map(len, covered)))
        is_wrong = data.target[positions] != np.array([rule.conclusion for rule in rules])[takers]
        is_wrong &= model.schema.class_attribute.is_nominal
        return RuleTable(model, rules, data.row_ids[positions], takers, is_wrong)

    def rows_of(self, chosen: Ints, only_wrong: bool = False) -> Ints:
        is_taken = np.isin(self.takers, chosen)
        return np.unique(self.row_ids[is_taken & self.is_wrong if only_wrong else is_taken])

    def rules_of(self, selection: Selection) -> Ints:
        """The rules that take any of the selected rows."""
        return np.unique(self.takers[selection.among(self.row_ids)])

    def description(self, index: int) -> str:
        rule = self.rules[index]
        text = f"Rule {index + 1}: {self.model.rule_text(rule)}. "
        if rule.cover == 0:
            return f"{text}No training row reaches it."
        text += f"It takes {amount(rule.cover)} of the training rows"
        if self.model.schema.class_attribute.is_numeric:
            return f"{text}, with a root mean squared error of {significant(rule.errors)}."
        text += f", and is right for {percent(1 - rule.errors / rule.cover)} of them."
        if abs(np.count_nonzero(self.takers == index) - rule.cover) > 0.01 and len(self.takers):
            text += " Rows count by their weight, or in part if a tested value is missing."
        return text
