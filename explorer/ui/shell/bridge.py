"""The one object that carries results from worker threads to the GUI thread."""

import gc
import sys
from collections.abc import Callable

from PySide6.QtCore import QObject, Qt, QTimer, Signal, Slot


class Bridge(QObject):
    _posted = Signal(object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._posted.connect(self._run, Qt.ConnectionType.QueuedConnection)

    def deliver(self, action: Callable[[], None]) -> None:
        self._posted.emit(action)

    @Slot(object)
    def _run(self, action: Callable[[], None]) -> None:
        action()


def prepare_for_workers() -> None:
    """Configure the interpreter so that busy worker threads do not slow the GUI thread."""
    gc.disable()  # until `collect_garbage_on_this_thread` takes over
    # Painting asks for the GIL hundreds of times, and by default waits 5 ms for a busy worker each time.
    sys.setswitchinterval(0.0002)


def collect_garbage_on_this_thread(owner: QObject) -> None:
    """Automatic collection can run on a worker and destroy widgets there, which crashes Qt."""
    gc.disable()
    timer = QTimer(owner)
    timer.timeout.connect(_collect)
    timer.start(200)


def _collect() -> None:
    # Timed collections are rarer than automatic ones, so older generations are collected sooner.
    young, collections_of_young, collections_of_middle = gc.get_count()
    if young > 700:
        gc.collect(2 if collections_of_middle >= 8 else 1 if collections_of_young >= 3 else 0)
