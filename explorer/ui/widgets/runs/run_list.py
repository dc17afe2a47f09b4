"""The list of a tab's runs, under a line of advice and the ways to take a run elsewhere."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import QTimer
from PySide6.QtGui import QCursor, QGuiApplication
from PySide6.QtWidgets import QMenu, QSizePolicy, QToolTip, QWidget

from explorer.core.errors import UserError
from explorer.ui.widgets.controls import column, label, menu_button, row, rule, set_reason, tooltip
from explorer.ui.widgets.panel import Panel, watch
from explorer.ui.widgets.runs.history import Fact, HistoryTable
from explorer.workspace.history import Entry, Setup
from explorer.workspace.runner import Runner
from explorer.workspace.session.originals import check_files
from explorer.workspace.workspace import Workspace

FIRST_HINT = "Start keeps a run here, to compare with the next."
_MENU_CLOSING = 200
"""Milliseconds. The events of a closing menu would dismiss a tooltip that was shown sooner."""


def copy_run(workspace: Workspace, entry: Entry[Any], write: Callable[[], str]) -> None:
    """Put a run's command or script on the clipboard and show it, or say why it has none.

    Its files are then read again, so that the user is told if it would give other figures.
    """
    try:
        text = write()
    except UserError as error:
        workspace.report(error)
    else:
        QGuiApplication.clipboard().setText(text)
        copied = tooltip(f"Copied:\n{text[:500].strip()}")
        QTimer.singleShot(_MENU_CLOSING, lambda: QToolTip.showText(QCursor.pos(), copied))
        workspace.jobs.latest(
            "checking files", "Checking the files", partial(check_files, entry), lambda _: None
        )


class ResultExports(QMenu):
    """Its actions, and any that are added, are enabled while a result is shown."""

    def __init__(
        self, tab: Panel, runner: Runner[Any], command: Callable[[Setup], str], script: Callable[[Setup], str]
    ) -> None:
        super().__init__(tab)
        self._workspace, self._shown = tab.workspace, runner.history.shown
        self.addAction("Copy as &command", lambda: self._copy(command))
        self.addAction("Copy as &Python script", lambda: self._copy(script))
        watch(self, self._shown, self._enable)
        self._enable()

    def _enable(self) -> None:
        for action in self.actions():
            action.setEnabled(self._shown.value is not None)

    def _copy(self, write: Callable[[Setup], str]) -> None:
        if (entry := self._shown.value) and entry.setup:
            copy_run(self._workspace, entry, partial(write, entry.setup))


class RunList(Panel):
    title = "Runs"

    def __init__(
        self,
        workspace: Workspace,
        runner: Runner[Any],
        facts: Sequence[Fact],
        exports: QMenu,
        *buttons: QWidget,
    ) -> None:
        super().__init__(workspace)
        self._shown = runner.history.shown
        self.table = HistoryTable(workspace, runner, facts)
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
        set_reason(self.export, reason, "Take the run elsewhere, as a file, a command or a script")
