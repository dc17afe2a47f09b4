"""Work that follows a drag."""

import time
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QTimer

from explorer.core.progress import Progress
from explorer.ui.widgets.panel import Panel

_PATIENCE = 0.2
"""Seconds."""


class Paced:
    """Like `Panel.compute`, but young work may finish first. Else a steady drag would see no result."""

    def __init__(self, panel: Panel, title: str, failed: Callable[[str], None]) -> None:
        self._panel, self._title, self._failed = panel, title, failed
        self._started = 0.0
        self._waiting: tuple[Callable[[Progress], Any], Callable[[Any], None]] | None = None
        self._timer = QTimer(panel, singleShot=True)
        self._timer.timeout.connect(self._start)

    @property
    def is_waiting(self) -> bool:
        return self._waiting is not None

    def ask(self, work: Callable[[Progress], Any], done: Callable[[Any], None]) -> None:
        self._waiting = work, done
        left = self._started + _PATIENCE - time.monotonic()
        if left > 0:
            self._timer.start(round(1000 * left))
        else:
            self._start()

    def drop(self) -> None:
        self._waiting, self._started = None, 0.0
        self._panel.drop_work(self._title)

    def _start(self) -> None:
        if self._waiting is None:
            return
        (work, done), self._waiting, self._started = self._waiting, None, time.monotonic()

        def finished(result: Any) -> None:
            done(result)
            self._started = 0.0
            self._start()

        self._panel.compute(self._title, work, finished, self._title, self._failed)
