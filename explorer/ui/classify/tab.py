"""The Classify tab: settings on the left; the score, one or two views and the runs on the right."""

import importlib
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QSplitter, QWidget

from explorer.learners.saving.model_file import is_model_file
from explorer.ui.classify.exports import Exports
from explorer.ui.classify.headline import HeadlineBar
from explorer.ui.classify.runs import RunsPanel
from explorer.ui.classify.settings import Settings
from explorer.ui.widgets.controls import column, holder, rule
from explorer.ui.widgets.panel import Panel, Tab
from explorer.ui.widgets.panes import Panes
from explorer.workspace.workspace import Workspace

_VIEWS = {
    "Output": "explorer.ui.classify.view.ReportView",
    "Tree": "explorer.ui.views.tree.view.TreeView",
    "Boundary": "explorer.ui.views.scatter.boundary_view.BoundaryView",
    "Working": "explorer.ui.views.working.view.WorkingView",
    "Errors": "explorer.ui.classify.errors.ErrorsView",
    "Curves": "explorer.ui.classify.curves.CurvesView",
    "Sweep": "explorer.ui.classify.sweep.SweepView",
    "Predict": "explorer.ui.classify.predict.PredictView",
}
"""Each is imported when it is first shown."""
_PICTURED = ("Tree", "Boundary", "Errors", "Curves")
_RUNS_HEIGHT = 128


def _make_view(title: str, workspace: Workspace) -> Panel:
    module, _, name = _VIEWS[title].rpartition(".")
    return getattr(importlib.import_module(module), name)(workspace)


class ClassifyTab(Tab):
    title = "Classify"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._state = workspace.classifying
        self.panes = Panes(
            {title: partial(_make_view, title, workspace) for title in _VIEWS}, self._state.views
        )
        self.exports = Exports(self, {t: partial(_make_view, t) for t in _PICTURED}, self.panes.visible_view)
        self.follow(self._build)
        self.follow(self._state.runner.follow_settings, workspace.document, *self._state.runner.settings)

    def file_actions(self) -> list[QAction]:
        return [self.exports.open_model, *self.exports.actions()]

    def open_file(self, path: Path) -> bool:
        if is_model := is_model_file(path):
            self._state.open_model(path)
        return is_model

    def show_view(self, title: str) -> None:
        self.panes.show_view(title)

    def _build(self) -> None:
        self.settings = Settings(self.workspace, self._sweep)
        self.headline = HeadlineBar(self.workspace)
        self.runs = RunsPanel(self.workspace, self.exports)
        self.runs.setMinimumHeight(60)
        self.runs.try_all.clicked.connect(self._make_room_for_runs)
        heights = [self.height() - self.headline.sizeHint().height() - _RUNS_HEIGHT, _RUNS_HEIGHT]
        self._results = _splitter(Qt.Orientation.Vertical, self.panes, self.runs, heights, grows=0)
        right = holder(column(self.headline, rule(), self._results, spacing=0, grow=self._results))
        self.set_content(_splitter(Qt.Orientation.Horizontal, self.settings, right, [1, 10_000], grows=1))

    def _make_room_for_runs(self) -> None:
        room = self._results.height()
        below = max(self.runs.height(), room * 2 // 5)
        self._results.setSizes([room - below, below])

    def _sweep(self, path: tuple[str, ...]) -> None:
        self._state.ask_for_sweep(path)
        self.show_view("Sweep")


def _splitter(
    direction: Qt.Orientation, first: QWidget, second: QWidget, sizes: list[int], grows: int
) -> QSplitter:
    splitter = QSplitter(direction, childrenCollapsible=False)
    splitter.addWidget(first)
    splitter.addWidget(second)
    splitter.setStretchFactor(grows, 1)
    splitter.setSizes(sizes)
    return splitter
