"""The receipt of the open data: each guess that the reader made, beside the click that undoes it."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtWidgets import QFrame, QMenu, QPushButton, QWidget

from explorer.formats.options import ImportOptions
from explorer.formats.reading import Reading
from explorer.formats.receipt import Note, Remedy
from explorer.ui.importing.dialog import ask_import_options
from explorer.ui.widgets.controls import (
    STRETCH,
    ElidedLabel,
    button,
    column,
    holder,
    menu_button,
    row,
    scroll_area,
    set_role,
    without_mnemonics,
)
from explorer.ui.widgets.panel import watch
from explorer.workspace.workspace import Workspace

_FOLDED_NOTES = 2
_MAX_NOTES = 50
_TALLEST = 7
"""The number of notes that show without scrolling."""


class ReceiptStrip(QFrame):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.setObjectName("banner")
        self.setAccessibleName("How the file was read")
        self._workspace = workspace
        self._reading: Reading | None = None
        self._is_unfolded = self._is_dismissed = self._is_aside = False
        self._notes = scroll_area(sideways=False)
        self._notes.viewport().setAutoFillBackground(False)
        self._more = button("", self._toggle, "link")
        options = button("Import options…", lambda: ask_import_options(self.window(), workspace), "link")
        actions = column(
            row(self._more, options, button("Dismiss", self._dismiss, "link")), STRETCH, spacing=0
        )
        layout = row(self._notes, actions, spacing=18, grow=self._notes)
        layout.setContentsMargins(12, 3, 8, 3)
        self.setLayout(layout)
        self.hide()
        watch(self, workspace.document, self._follow)

    def set_aside(self, is_aside: bool) -> None:
        """Hide all notes but warnings, to leave space for plots. A new receipt always shows."""
        self._is_aside = is_aside
        self._show_notes()

    def _dismiss(self) -> None:
        self._is_dismissed = True
        self.hide()

    def _follow(self) -> None:
        current = self._workspace.document.value
        reading = current.reading if current else None
        if reading is not self._reading:
            self._reading = reading
            self._is_unfolded = self._is_dismissed = self._is_aside = False
            self._show_notes()

    def _toggle(self) -> None:
        self._is_unfolded = not self._is_unfolded
        self._show_notes()

    def _show_notes(self) -> None:
        notes = self._reading.receipt[:_MAX_NOTES] if self._reading else ()
        if not notes or self._is_dismissed or (self._is_aside and not notes[0].warning):
            self.hide()
            return
        self.show()
        # A warning is never folded away.
        always = max(0 if self._is_aside else _FOLDED_NOTES, sum(note.warning for note in notes))
        shown = notes if self._is_unfolded else notes[:always]
        height = self._more.sizeHint().height()
        lines = holder(column(*(self._line(note, height) for note in shown), spacing=0))
        if old := self._notes.takeWidget():
            old.deleteLater()  # not at once: one of its buttons may have called this
        self._notes.setWidget(lines)
        lines.setAutoFillBackground(False)
        self._notes.setFixedHeight(height * min(len(shown), _TALLEST))
        self._more.setText("Fewer" if self._is_unfolded else f"{len(notes) - always} more")
        self._more.setVisible(len(notes) > always)
        set_role(self, "warning" if notes[0].warning else "note")

    def _line(self, note: Note, height: int) -> QWidget:
        text = ElidedLabel(note.text, "warning" if note.warning else "")
        buttons = _remedy_buttons(note.remedies, self._workspace.document.change_import_options)
        line = holder(row(text, *buttons, STRETCH))
        line.setFixedHeight(height)
        return line


def _remedy_buttons(remedies: Sequence[Remedy], apply: Callable[[ImportOptions], None]) -> list[QPushButton]:
    """The likeliest remedy, and a menu of the others."""
    buttons = [button(remedy.label, partial(apply, remedy.options), "link") for remedy in remedies[:1]]
    if remedies[1:]:
        menu = QMenu()
        others = menu_button("Others", menu, "link")
        menu.setParent(others, menu.windowFlags())  # to go with its button, and still pop up
        for remedy in remedies[1:]:
            menu.addAction(without_mnemonics(remedy.label), partial(apply, remedy.options))
        buttons.append(others)
    return buttons
