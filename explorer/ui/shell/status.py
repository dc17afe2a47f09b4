"""The status bar's display of background jobs, with its Stop button."""

import time

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QWidget

from explorer.core.jit.cache import is_compiling
from explorer.ui.widgets.controls import STRETCH, ElidedLabel, button, row
from explorer.ui.widgets.panel import call_and_watch, watch
from explorer.workspace.jobs import Jobs
from explorer.workspace.saving import SAVING
from explorer.workspace.startup.warm_up import workers_are_running

_SHORT_WAIT = 0.25
"""Seconds. Shorter work would only make the bar flicker."""
_CONFIRMATION_TIME = 6000
"""Milliseconds."""


class JobStatus(QWidget):
    def __init__(self, jobs: Jobs) -> None:
        super().__init__()
        self._jobs = jobs
        self.text = ElidedLabel(role="muted")
        self.bar = QProgressBar(textVisible=False)
        self.bar.setFixedWidth(180)
        self.bar.setAccessibleName("Progress")
        self.stop = button("Stop", jobs.stop, "link", "Stop all work (Esc)")
        self.saved = ElidedLabel()
        self.setLayout(row(self.bar, self.stop, self.text, STRETCH, self.saved))
        self._fading = QTimer(self, singleShot=True, interval=_CONFIRMATION_TIME)
        self._fading.timeout.connect(self.saved.clear)
        watch(self, jobs.last_done, self._confirm_saving)
        self.setContentsMargins(8, 0, 8, 0)
        self.setFixedHeight(self.stop.sizeHint().height())
        self._timer = QTimer(self, interval=80)
        self._timer.timeout.connect(self._show_work)
        call_and_watch(self, self._wake, jobs.active)
        self._show_work()

    def _confirm_saving(self) -> None:
        """Confirm a save in words, because most files are written too quickly for the bar to show."""
        queue, title = self._jobs.last_done.value or (None, "")
        if queue == SAVING and title.startswith("Saving "):
            self.saved.setText(title.replace("Saving", "Saved", 1))
            self._fading.start()

    def _wake(self) -> None:
        if not self._timer.isActive():
            self._timer.start()

    def _show_work(self) -> None:
        active = self._jobs.active.value
        noticed = [job for job in active if time.monotonic() - job.submitted > _SHORT_WAIT]
        is_warming_up = workers_are_running()
        self.bar.setVisible(bool(noticed))
        self.stop.setVisible(bool(noticed))
        self.text.setVisible(bool(noticed) or is_warming_up)
        if not (active or is_warming_up):
            self._timer.stop()
        if not noticed:
            self.text.setText("Getting the other learners ready in the background, which happens only once")
            return
        job = max(noticed, key=lambda job: job.progress.fraction > 0)
        detail = job.progress.message
        if is_compiling():
            detail = "compiling fast code for this computer, which happens only once"
        others = f" (and {len(noticed) - 1} more)" if len(noticed) > 1 else ""
        self.text.setText(f"{job.title}: {detail}{others}" if detail else f"{job.title}…{others}")
        fraction = 0 if is_compiling() else job.progress.fraction
        self.bar.setRange(0, 1000 if fraction else 0)
        self.bar.setValue(round(1000 * fraction))
