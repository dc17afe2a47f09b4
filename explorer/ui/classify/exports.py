"""Exporting a run as a model file, a report, a command or a script."""

import threading
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtGui import QAction, QImage
from PySide6.QtWidgets import QWidget

from explorer.core.progress import Progress
from explorer.evaluation.checks.measuring import check_run
from explorer.evaluation.held_out import save_held_out
from explorer.evaluation.run import Run
from explorer.presentation.reports.html import Picture, html_report
from explorer.presentation.reports.reproduce import command_line, python_script
from explorer.ui.views.code_export import CodeMenu
from explorer.ui.widgets.controls import add_action, column, holder
from explorer.ui.widgets.dialogs import MODEL_FILES, ask_file_to_open, ask_file_to_save, result_stem
from explorer.ui.widgets.export import png_bytes
from explorer.ui.widgets.panel import Panel
from explorer.ui.widgets.runs.panes import Panes
from explorer.ui.widgets.runs.run_list import ResultExports
from explorer.workspace.history import Setup
from explorer.workspace.jobs import Job
from explorer.workspace.saving import queue_saving, save_text
from explorer.workspace.workspace import Workspace

_PICTURE_SIZE = (900, 560)
_QUIET_TURNS = 4
"""Checks in a row that must find no job. A view may pause between a coarse picture and its next job."""


class Exports(ResultExports):
    def __init__(self, tab: Panel, panes: Panes) -> None:
        self._tab, self._panes, self._state = tab, panes, tab.workspace.classify
        super().__init__(
            tab, self._state.runner, partial(self._text, command_line), partial(self._text, python_script)
        )
        self.open_model = QAction("Open &model…", self)
        self.open_model.triggered.connect(self._open_model)
        first, save = self.actions()[0], add_action(self, "&Save model…", self._save_model)
        save.setProperty("needs_no_setup", True)
        held_out = add_action(self, "Save he&ld-out predictions…", self._save_held_out)
        self.insertActions(first, [save, held_out, add_action(self, "&Export report…", self._export_report)])
        self.code = CodeMenu(tab)
        self.insertMenu(first, self.code).setProperty("needs_no_setup", True)
        self._enable()

    def _open_model(self) -> None:
        if path := ask_file_to_open(self._tab, "Open model", MODEL_FILES):
            self._tab.window().open_files([path])  # type: ignore[attr-defined]

    def _save_model(self) -> None:
        entry = self._state.history.shown.value
        if entry and (path := ask_file_to_save(self._tab, "Save model", self._stem(), MODEL_FILES)):
            self._state.save_model(entry.result, path)

    def _save_held_out(self) -> None:
        run, kinds = self._workspace.run.value, {"CSV": "*.csv", "Excel workbook": "*.xlsx"}
        if run and (path := ask_file_to_save(self._tab, "Save held-out predictions", self._stem(), kinds)):
            queue_saving(self._workspace.jobs, path, partial(save_held_out, run.predictions, path))

    def _text(self, write: Callable[..., str], setup: Setup) -> str:
        return write(self._workspace.run.value, setup.path, setup.import_options)

    def _export_report(self) -> None:
        path = ask_file_to_save(self._tab, "Export report", self._stem(), {"Web page": "*.html"})
        if path and (run := self._workspace.run.value):
            views = {
                title: view
                for title, view in self._panes.classes.items()
                if view.in_report and view.applies_to(run)
            }
            # A view that is on screen and up to date is pictured as the user sees it.
            is_idle = not self._workspace.jobs.active.value
            seen = [view for title in views if is_idle and (view := self._panes.visible_view(title))]
            _Report(self._tab, run, path, views, {view.title: view.picture() for view in seen})

    def _stem(self) -> str:
        run = self._workspace.run.value
        return result_stem(run.data.name, run.learner.scheme_name()) if run else "model"


class _Report(QObject):
    """Draws views off screen in a separate workspace, so that later changes cannot affect the report."""

    def __init__(
        self,
        tab: Panel,
        run: Run,
        path: Path,
        views: Mapping[str, type[Panel]],
        taken: dict[str, QImage | None],
    ) -> None:
        super().__init__(tab)
        self._jobs, self._run = tab.workspace.jobs, run
        self._images = {title: taken.get(title) for title in views}
        self._drawn = threading.Event()
        self._workspace = Workspace(self._jobs.deliver)
        self._workspace.run.set(run)
        self._views = {title: make(self._workspace) for title, make in views.items() if title not in taken}
        for view in self._views.values():
            view.setFixedSize(*_PICTURE_SIZE)
        self._stage: QWidget = holder(column(*self._views.values()))
        self._stage.setParent(tab, Qt.WindowType.Tool)
        self._stage.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        self._stage.show()
        self._quiet_turns = 0
        self._job: Job = save_text(self._jobs, path, self._compose)
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._take_pictures_when_idle)
        self._timer.start(50)

    def _take_pictures_when_idle(self) -> None:
        self._quiet_turns = 0 if self._workspace.jobs.active.value else self._quiet_turns + 1
        if self._job.progress.cancelled or self._quiet_turns >= _QUIET_TURNS:
            self._timer.stop()
            try:
                self._images |= {title: view.picture() for title, view in self._views.items()}
            finally:
                self._drawn.set()
                self._workspace.jobs.close(timeout=0)
                self._stage.deleteLater()
                self.deleteLater()

    def _compose(self, progress: Progress) -> str:
        checking, explaining = progress.split(2)
        check_run(self._run, checking)  # the report would do it too, but could not be stopped
        sections = self._run.core_model.working(self._run.training_data, explaining)
        while not self._drawn.wait(0.02):
            progress.check()
        pictures = [Picture(title, "image/png", png_bytes(i)) for title, i in self._images.items() if i]
        return html_report(self._run, pictures, sections)
