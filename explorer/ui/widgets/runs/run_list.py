"""The list of a tab's runs, under a line of advice and the Export menu."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import QTimer
from PySide6.QtGui import QCursor, QGuiApplication
from PySide6.QtWidgets import QMenu, QSizePolicy, QToolTip, QWidget

from explorer.core.errors import UserError
from explorer.ui.widgets.controls import column, label, menu_button, row, rule, set_reason, tooltip
from explorer.ui.widgets.panel import Panel, call_and_watch
from explorer.ui.widgets.runs.history import HistoryTable, RunColumn
from explorer.workspace.history import Setup
from explorer.workspace.runner import Runner
from explorer.workspace.session.originals import check_files
from explorer.workspace.workspace import Workspace

Writer = Callable[[Setup], str]
FIRST_HINT = "Start keeps a run here, to compare with the next."
_MENU_CLOSING = 200
"""Milliseconds. The events of a closing menu would dismiss a tooltip that was shown sooner."""


class ResultExports(QMenu):
    """The Export menu. `command` and `script` give the text that reproduces an entry's run."""

    def __init__(self, tab: Panel, runner: Runner[Any], command: Writer, script: Writer) -> None:
        super().__init__(tab)
        self._workspace, self._shown = tab.workspace, runner.history.shown
        self.addAction("Copy as &command", lambda: self._copy(command))
        self.addAction("Copy as &Python script", lambda: self._copy(script))
        call_and_watch(self, self._enable, self._shown)

    def _enable(self) -> None:
        entry = self._shown.value
        for action in self.actions():
            # A model from a file has no setup, but can be saved again.
            action.setEnabled(entry is not None and bool(entry.setup or action.property("needs_no_setup")))

    def _copy(self, write: Writer) -> None:
        """Copy the text and show it. Then read the run's files again, to warn if they have changed."""
        if (entry := self._shown.value) is None or entry.setup is None:
            return
        try:
            text = write(entry.setup)
        except UserError as error:
            self._workspace.report(error)
            return
        QGuiApplication.clipboard().setText(text)
        copied = tooltip(f"Copied:\n{text[:500].strip()}")
        QTimer.singleShot(_MENU_CLOSING, lambda: QToolTip.showText(QCursor.pos(), copied))
        self._workspace.jobs.latest(self, "Checking the files", partial(check_files, entry), lambda _: None)


class RunList(Panel):
    title = "Runs"

    def __init__(
        self,
        workspace: Workspace,
        runner: Runner[Any],
        columns: Sequence[RunColumn],
        exports: QMenu,
        *buttons: QWidget,
    ) -> None:
        super().__init__(workspace)
        self._shown = runner.history.shown
        self.table = HistoryTable(workspace, runner, columns)
        self.table.insertActions(self.table.remove, exports.actions())
        self.verdict = label(FIRST_HINT, wrap=True)
        self.verdict.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.export = menu_button("Export", exports, "link")
        top = row(self.verdict, *buttons, self.export, grow=self.verdict)
        top.setContentsMargins(8, 2, 4, 2)
        self.set_content(column(top, rule(), self.table, spacing=0, grow=self.table))
        self.follow(self._enable_export, self._shown)

    def _enable_export(self) -> None:
        reason = None if self._shown.value else "There is no run to export"
        set_reason(self.export, reason, "Export the run as a file, a command or a script")
