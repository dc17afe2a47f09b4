"""The Associate tab."""

from functools import partial

from PySide6.QtWidgets import QWidget

from explorer.learners.association.base import Findings
from explorer.learners.association.rules import RuleSet
from explorer.learners.association.starting_thresholds import lowered_note
from explorer.ui.associate.settings import Settings
from explorer.ui.views.registry import view_classes
from explorer.ui.widgets.banner import Banner
from explorer.ui.widgets.controls import button, column, holder, set_reason
from explorer.ui.widgets.dialogs import ask_file_to_save, result_stem
from explorer.ui.widgets.runs.headline import Description, ResultBar
from explorer.ui.widgets.runs.history import DATA, NUMBER, TIME, RunColumn
from explorer.ui.widgets.runs.run_list import ResultExports, RunList
from explorer.ui.widgets.runs.tab import RunTab
from explorer.workspace.history import Entry
from explorer.workspace.saving import queue_saving
from explorer.workspace.tabs.associate import command_line, python_script
from explorer.workspace.workspace import Workspace

_COLUMNS = (
    NUMBER,
    RunColumn("Associator", 2.8, lambda e: e.setup.scheme.spec if e.setup else ""),
    DATA,
    RunColumn("Found", 1.4, lambda e: e.result.figures[0]),
    RunColumn("From", 3.0, lambda e: e.result.figures[1]),
    TIME,
)


class AssociateTab(RunTab):
    title = "Associate"

    def __init__(self, workspace: Workspace) -> None:
        self._state = state = workspace.associate
        super().__init__(workspace, state.runner, view_classes(self.title), state.views)
        self._kind: type[Findings] | None = None
        self.follow(self._divide_space, state.history.shown)

    def make_parts(self) -> tuple[QWidget, QWidget, QWidget]:
        workspace, runner = self.workspace, self._state.runner
        self.settings = Settings(workspace)
        self.headline = ResultBar(workspace, runner, self._describe, "Choose an associator and press Start.")
        self.save = button("Save table…", self._save_table, "link")
        self.exports = ResultExports(self, runner, command_line, python_script)
        self.runs = RunList(workspace, runner, _COLUMNS, self.exports, self.save)
        self.follow(self._enable_saving, runner.history.shown)
        self._enable_saving()
        self.advice = Banner()
        self.follow(self._advise, runner.history.shown)
        self._advise()
        return self.settings, holder(column(self.headline, self.advice, spacing=0)), self.runs

    def _advise(self) -> None:
        """Offer to leave out absent items, or say why the thresholds have changed."""
        entry, lowered = self._state.history.shown.value, self._state.lowered
        self.advice.hide()
        if not (entry and entry.setup and isinstance(rules := entry.result, RuleSet)):
            return
        if rules.layout.counts_absence(rules.items):
            text = "Are these columns ticks for items? Rules about what is absent may then be of no use."
            self.advice.say(text, actions={"Present items only": self._state.count_present_items_only})
        elif lowered and entry.setup.scheme == lowered:
            self.advice.say(lowered_note(lowered))

    def _describe(self, entry: Entry[Findings]) -> Description:
        findings, setup = entry.result, entry.setup
        title = [f"{setup.scheme.spec} on {setup.source.name or 'the data'}"] if setup else []
        return findings.figures, [entry.name, *title, *findings.notes], ""

    def _divide_space(self) -> None:
        """Widen the table for rules, and the plot for a graph."""
        entry = self._state.history.shown.value
        if entry and type(entry.result) is not self._kind:
            self._kind = type(entry.result)
            self.panes.setSizes([20_000 if self._kind is RuleSet else 7_000, 10_000])

    def _enable_saving(self) -> None:
        reason = None if self._state.history.shown.value else "There is no run yet"
        set_reason(self.save, reason, "Save every rule or node of this run as CSV")

    def _save_table(self) -> None:
        entry = self._state.history.shown.value
        if entry and entry.setup:
            stem = result_stem(entry.setup.source.name, entry.setup.scheme.scheme_name())
            if path := ask_file_to_save(self, "Save table", stem, {"CSV": "*.csv"}):
                queue_saving(self.workspace.jobs, path, partial(entry.result.save, path))
