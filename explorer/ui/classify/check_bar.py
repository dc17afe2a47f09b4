"""Below the score: what a stricter test gives, with a link that adopts it. Clean data shows none."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from explorer.ui.widgets.controls import button, column, label, row, set_reason, set_role, shortened, tooltip
from explorer.ui.widgets.panel import call_and_watch
from explorer.workspace.workspace import Workspace

_MOST_LINES = 4
"""One for each kind of check."""
_LONGEST_TEXT = 300


class CheckLine(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._act: Callable[[], None] = lambda: None
        self.words = label(wrap=True)
        self.words.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.link = button("", lambda: self._act(), "link")
        self.setLayout(row(self.words, self.link, spacing=12, grow=self.words))

    def say(self, words: str, role: str, help: str = "") -> None:
        self.words.setText(shortened(words, _LONGEST_TEXT))
        self.words.setToolTip(tooltip(help))
        set_role(self.words, role)

    def offer(self, text: str, act: Callable[[], None], help: str = "", refusal: str | None = None) -> None:
        self._act = act
        self.link.setText(text)
        set_reason(self.link, refusal, help)


class CheckBar(QWidget):
    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        super().__init__(parent)
        self._state = workspace.checks
        self.setAccessibleName("Checks")
        self.lines = [CheckLine() for _ in range(_MOST_LINES)]
        self.setLayout(column(*self.lines, spacing=0))
        self.setContentsMargins(12, 0, 12, 4)
        call_and_watch(self, self._refresh, self._state.status, workspace.document)

    def _refresh(self) -> None:
        state, status = self._state, self._state.status.value
        for line, check in zip(self.lines, status.checks, strict=False):
            line.say(check.words, "warning", check.reason)
            line.offer(check.remedy, partial(state.adopt, check), check.reason, state.reason_not_to_adopt)
        # These lines keep their place during a tweak, so that the views below do not jump.
        for line in self.lines[: status.awaited]:
            line.say("Checking this score again…", "muted")
            line.link.setEnabled(False)
        if status.was_stopped:
            self.lines[0].say("This score is not checked for groups, copies, time or leaks.", "muted")
            self.lines[0].offer("Check it", state.resume)
        shown = len(status.checks) or status.awaited or status.was_stopped
        for place, line in enumerate(self.lines):
            line.setVisible(place < shown)
        self.setHidden(not shown)
