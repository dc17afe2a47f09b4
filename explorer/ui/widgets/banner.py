"""A message across a view, with buttons for what can be done about it."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame

from explorer.ui.widgets.controls import button, label, row, set_role, shortened


class Banner(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("banner")
        self.message = label(wrap=True)
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._buttons = row()
        layout = row(self.message, self._buttons, grow=self.message)
        layout.setContentsMargins(12, 5, 8, 5)
        self.setLayout(layout)
        self.hide()

    def say(
        self, text: str, role: str = "note", actions: Mapping[str, Callable[[], object]] | None = None
    ) -> None:
        """`role` is note, warning or error."""
        while item := self._buttons.takeAt(0):
            if old := item.widget():
                old.hide()
                old.deleteLater()
        for title, action in (actions or {}).items():
            self._buttons.addWidget(button(title, action, "link"))
        self.message.setText(shortened(text, 600))
        set_role(self, role)
        self.show()
