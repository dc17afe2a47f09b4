"""While a learner searches: its best result so far, in place of the views."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from explorer.ui.views.sections.page import SectionsView
from explorer.ui.widgets.controls import ElidedLabel, button, column, row, rule
from explorer.ui.widgets.panel import watch
from explorer.workspace.workspace import Workspace

_INTERVAL = 300
"""Milliseconds. A search that ends sooner is never shown."""


class SearchPanel(QWidget):
    def __init__(self, workspace: Workspace, views: QWidget) -> None:
        """It covers `views`, so that they keep their size and their state."""
        super().__init__(views)
        self._runner, self._views, self._shown = workspace.classify.runner, views, object()
        self.heading, self.page = ElidedLabel(role="heading"), SectionsView("The best so far")
        stop = button("Stop and keep the best", self._runner.stop, "link")
        top = row(self.heading, stop, grow=self.heading)
        top.setContentsMargins(10, 4, 6, 4)
        self.setLayout(column(top, rule(), self.page, spacing=0, grow=self.page))
        self.setAutoFillBackground(True)
        self.hide()
        self._timer = QTimer(self, interval=_INTERVAL)
        self._timer.timeout.connect(self._refresh)
        watch(self, workspace.jobs.active, self._follow_jobs)

    def _follow_jobs(self) -> None:
        if self._runner.search is None:
            self.hide()
        if not self._runner.is_busy:
            self._timer.stop()
        elif not self._timer.isActive():
            self._timer.start()

    def _refresh(self) -> None:
        job = self._runner.search
        if job is None or (preview := job.progress.preview) is None:
            return
        if preview is not self._shown:
            self._shown = preview
            self.page.set_sections(preview())
        self.heading.setText(f"{job.title}: {job.progress.fraction:.0%} done".replace("%", " %"))
        self.setGeometry(self._views.rect())
        self.raise_()
        self.show()
