"""Every drop is taken as a copy. After a move, the program that began the drag deletes the original."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QDropEvent, QGuiApplication, QWindow
from PySide6.QtWidgets import QWidget

_COPY = Qt.DropAction.CopyAction


def accept_copy(event: QDropEvent, is_wanted: bool = True) -> bool:
    """Answer a drag or a drop, whatever keys are held. Returns whether it was accepted."""
    event.setDropAction(_COPY)
    event.setAccepted(is_wanted and bool(event.possibleActions() & _COPY))
    return event.isAccepted()


class CopyOnly(QObject):
    """Makes Qt's own text boxes accept only copies too, in a window and in its dialogs."""

    def __init__(self, frame: QWidget) -> None:
        super().__init__(frame)
        self._is_passing_on = False
        application = QGuiApplication.instance()
        assert isinstance(application, QGuiApplication)
        application.focusWindowChanged.connect(self.guard)

    def guard(self, window: QWindow | None) -> None:
        if window:
            window.installEventFilter(self)

    def eventFilter(self, window: QObject, event: QEvent) -> bool:
        if self._is_passing_on or not isinstance(event, QDropEvent):
            return False
        can_copy = bool(event.possibleActions() & _COPY)
        if can_copy:
            # On Windows, calling `window.event` from Python would not reach the widgets.
            self._is_passing_on = True
            QGuiApplication.sendEvent(window, event)
            self._is_passing_on = False
        accept_copy(event, can_copy and event.isAccepted())
        return True
