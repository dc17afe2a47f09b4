"""Keys that act on a list while it has the focus."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QWidget


class OnKey(QObject):
    def __init__(self, widget: QWidget, key: Qt.Key, act: Callable[[], object]) -> None:
        super().__init__(widget)
        self._key, self._act = key, act
        widget.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress and event.key() == self._key:
            if not event.isAutoRepeat():
                self._act()
            return True
        return False
