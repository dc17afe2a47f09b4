"""The Classify tab: settings on the left; the score, one or two views and the runs on the right."""

from pathlib import Path

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from explorer.persistence.model_file import is_model_file
from explorer.ui.classify.exports import Exports
from explorer.ui.classify.headline import HeadlineBar
from explorer.ui.classify.runs import RunsPanel
from explorer.ui.classify.settings import Settings
from explorer.ui.views.registry import view_classes
from explorer.ui.widgets.panel import watch
from explorer.ui.widgets.runs.tab import RunTab
from explorer.workspace.workspace import Workspace


class ClassifyTab(RunTab):
    title = "Classify"

    def __init__(self, workspace: Workspace) -> None:
        self._state = state = workspace.classifying
        super().__init__(workspace, state.runner, view_classes(self.title), state.views)
        self._lent: tuple[int, int] | None = None
        """The height of the runs before and after Try all took room from the views."""
        watch(self, state.views, self._give_room_back)
        self.exports = Exports(self, self.panes)

    def file_actions(self) -> list[QAction]:
        return [self.exports.open_model, *self.exports.actions()]

    def open_file(self, path: Path) -> bool:
        if is_model := is_model_file(path):
            self._state.open_model(path)
        return is_model

    def make_parts(self) -> tuple[QWidget, QWidget, QWidget]:
        self.settings = Settings(self.workspace, self._sweep)
        self.headline = HeadlineBar(self.workspace)
        self.runs = RunsPanel(self.workspace, self.exports)
        self.runs.try_all.clicked.connect(self._make_room_for_runs)
        return self.settings, self.headline, self.runs

    def _make_room_for_runs(self) -> None:
        before = self._lent[0] if self._lent else self.runs.height()
        self._set_runs_height(max(self.runs.height(), self._results.height() * 2 // 5))
        self._lent = (before, self.runs.height())

    def _give_room_back(self) -> None:
        """Once the user turns to a view, unless they have moved the divider themselves."""
        if self._lent and self.runs.height() == self._lent[1]:
            self._set_runs_height(self._lent[0])
        self._lent = None

    def _set_runs_height(self, height: int) -> None:
        self._results.setSizes([sum(self._results.sizes()) - height, height])

    def _sweep(self, path: tuple[str, ...]) -> None:
        self._state.ask_for_sweep(path)
        self.show_view("Sweep")
