"""The receipt of the open data: each guess that the reader made, beside the click that undoes it."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QFrame, QMenu, QPushButton, QWidget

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
from explorer.workspace.current_notes import current_notes, may_change_notes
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
        self._receipt: tuple[Note, ...] = ()
        """The reading's notes that still hold."""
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
            self._reading, self._receipt = reading, reading.receipt if reading else ()
            self._is_unfolded = self._is_dismissed = self._is_aside = False
            self._show_notes()
        if current and may_change_notes(current):
            work = partial(current_notes, current)
            self._workspace.jobs.latest(self, "Checking the receipt", work, self._update)
        else:
            self._workspace.jobs.drop(self)
            self._update(reading.receipt if reading else ())

    def _update(self, notes: tuple[Note, ...]) -> None:
        if notes == self._receipt:
            return
        if any(note not in self._receipt and not note.columns for note in notes):  # it says what a click did
            self._is_dismissed = self._is_aside = False
        self._receipt = notes
        self._show_notes()

    def _apply(self, remedy: Remedy, is_about_class: bool) -> None:
        document = self._workspace.document
        if remedy.class_name:
            document.choose_class(remedy.class_name, keep_numeric=not is_about_class)
        else:
            document.change_import_options(remedy.options)

    def _toggle(self) -> None:
        self._is_unfolded = not self._is_unfolded
        self._show_notes()

    def _show_notes(self) -> None:
        notes = self._receipt[:_MAX_NOTES]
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
        buttons = _remedy_buttons(note, partial(self._apply, is_about_class=note.about_class))
        line = holder(row(text, *buttons, STRETCH))
        line.setFixedHeight(height)
        return line


def _remedy_buttons(note: Note, apply: Callable[[Remedy], None]) -> list[QPushButton]:
    """The likeliest remedy, and a menu of the others. Each candidate for the class has its own link."""
    remedies, shown = note.remedies, len(note.remedies) if note.about_class else 1
    buttons = [button(remedy.label, partial(apply, remedy), "link") for remedy in remedies[:shown]]
    if remedies[shown:]:
        menu = QMenu()
        others = menu_button("Others", menu, "link")
        menu.setParent(others, menu.windowFlags())  # to go with its button, and still pop up
        for remedy in remedies[1:]:
            menu.addAction(without_mnemonics(remedy.label), partial(apply, remedy))
        buttons.append(others)
    return buttons
