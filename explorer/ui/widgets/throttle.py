"""A view's background job that follows a drag."""

from collections.abc import Callable
from typing import Any

from explorer.core.progress import Progress
from explorer.ui.widgets.panel import Panel
from explorer.workspace.throttle import Throttle


class ThrottledJob:
    """Like `Panel.compute`, but a job that has just started may finish before the next replaces it."""

    def __init__(self, panel: Panel, title: str, failed: Callable[[str], None]) -> None:
        self._panel, self._title, self._failed = panel, title, failed
        self._throttle = throttle = Throttle(panel.workspace.jobs)
        panel.destroyed.connect(lambda: throttle.reset())

    @property
    def is_waiting(self) -> bool:
        return self._throttle.postponed is not None

    def ask(self, work: Callable[[Progress], Any], done: Callable[[Any], None]) -> None:
        def finished(result: Any) -> None:
            done(result)
            self._throttle.release()

        if not self._throttle.postpone(lambda: self.ask(work, done)):
            self._throttle.job_started()
            self._panel.compute(self._title, work, finished, self._title, self._failed)

    def drop(self) -> None:
        self._throttle.reset()
        self._panel.drop_work(self._title)
