"""The rules of a model, each with its cover and errors. Choosing a rule selects its rows."""

from collections.abc import Callable
from typing import Any

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QCheckBox

from explorer.core.arrays import Ints
from explorer.core.text.number_format import amount, counted, significant
from explorer.data.selection import Selection
from explorer.presentation.rule_table import RuleTable, has_rules
from explorer.presentation.shown_model import ShownModel
from explorer.ui import theme
from explorer.ui.widgets.controls import column, label, row, rule, set_role, shortened
from explorer.ui.widgets.panel import Panel
from explorer.ui.widgets.table import Column, Table
from explorer.workspace.current_model import current_model
from explorer.workspace.workspace import Workspace

_MOST_MARKED = 200
_LONGEST_DETAIL = 500
_CONDITIONS_COLUMN = 1


class RulesView(Panel):
    title = "Rules"

    @staticmethod
    def applies_to(result: Any) -> bool:
        return has_rules(result.core_model)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._shown: ShownModel | None = None
        self._rules: RuleTable | None = None
        self.table = Table(workspace, "Rules")
        self.table.rows_chosen.connect(self._choose)
        self.detail = label(wrap=True)
        self.detail.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.detail.setMinimumHeight(2 * self.fontMetrics().height())
        self.only_errors = QCheckBox("Only errors")
        self.only_errors.setToolTip("Select only the rows that the chosen rules get wrong.")
        self.only_errors.toggled.connect(lambda: self._choose(self.table.chosen_rows()))
        footer = row(self.detail, self.only_errors, margin=8, grow=self.detail)
        self.set_content(column(self.table, rule(), footer, spacing=0, grow=self.table))
        self.follow(self._refresh, workspace.run, workspace.opened_model, workspace.document)
        self.follow(self._mark_selection, workspace.selection)

    def _refresh(self) -> None:
        shown = current_model(self.workspace)
        if shown is not None and shown == self._shown:
            return
        self._shown, self._rules = shown, None
        if shown is None:
            self.drop_work()
            self.ask_for_run(self.workspace.classify.runner, "Run JRip, PART or OneR to see its rules.")
        else:
            self.compute_content(
                "Listing the rules", lambda progress: RuleTable.of(shown, progress), self._fill
            )

    def _fill(self, rules: RuleTable | None) -> None:
        if rules is None:
            self.show_placeholder("This model has no rules. Run JRip, PART or OneR.")
            return
        self.table.set_columns(_columns(rules), len(rules.rules))
        self.table.fit_around(_CONDITIONS_COLUMN)
        self._rules = rules
        self.only_errors.setVisible(self._is_linked and rules.model.schema.class_attribute.is_nominal)
        self._mark([])
        self._mark_selection()

    @property
    def _is_linked(self) -> bool:
        return self._shown is not None and self._shown.is_linked

    def _choose(self, chosen: Ints) -> None:
        if self._rules:
            self._describe(chosen.tolist())
            if self._is_linked:
                only_wrong = self.only_errors.isChecked() and not self.only_errors.isHidden()
                self.workspace.selection.set(Selection(self._rules.rows_of(chosen, only_wrong), self))

    def _mark_selection(self) -> None:
        selection = self.workspace.selection.value
        if (
            self._rules
            and self._is_linked
            and (selection.origin is not self or not len(self.table.chosen_rows()))
        ):
            self._mark(self._rules.rules_of(selection).tolist())

    def _mark(self, chosen: list[int]) -> None:
        self.table.choose_rows(chosen[:_MOST_MARKED])
        self._describe(chosen)

    def _describe(self, chosen: list[int]) -> None:
        if self._rules is None:
            return
        if len(chosen) == 1:
            text = self._rules.description(chosen[0])
        elif chosen:
            cover = sum(self._rules.rules[index].cover for index in chosen)
            text = f"{counted(len(chosen), 'rule')} take {amount(cover)} of the training rows."
        else:
            text = (
                "The first rule that fits a row decides."
                + " Click a rule to select its rows." * self._is_linked
            )
        self.detail.setText(shortened(text, _LONGEST_DETAIL))
        set_role(self.detail, "" if chosen else "muted")


def _columns(table: RuleTable) -> list[Column]:
    model, rules = table.model, table.rules
    is_nominal = model.schema.class_attribute.is_nominal

    def numbers(title: str, values: list[float], text: Callable[[float], str], help: str) -> Column:
        return Column(title, lambda index: text(values[index]), lambda: np.array(values), True, help=help)

    def swatch(index: int) -> QColor | None:
        conclusion = rules[index].conclusion
        return None if np.isnan(conclusion) else theme.class_colour(int(conclusion))

    errors = [each.errors for each in rules]
    return [
        numbers("#", list(range(1, len(rules) + 1)), "{:,}".format, "The order in which the rules are tried"),
        Column("If", lambda index: rules[index].conditions_text(model.schema)),
        Column(
            "Then",
            lambda index: model.conclusion_text(rules[index]),
            lambda: np.array([each.conclusion for each in rules]),
            swatch=swatch if is_nominal else None,
        ),
        numbers("Cover", [each.cover for each in rules], amount, "The training rows that the rule takes"),
        numbers("Errors", errors, amount, "Those of its rows that have another class")
        if is_nominal
        else numbers("RMSE", errors, significant, "The root mean squared error on its rows"),
    ]
