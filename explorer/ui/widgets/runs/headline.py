"""A result's main figure and a few others, above a caption that names the run."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QWidget

from explorer.core.text.option_strings import without_flags
from explorer.ui.widgets.controls import STRETCH, ElidedLabel, button, column, label, row, shortened, tooltip
from explorer.ui.widgets.panel import call_and_watch, watch
from explorer.ui.widgets.runs.history import provenance
from explorer.workspace.history import Entry
from explorer.workspace.runner import Runner
from explorer.workspace.workspace import Workspace

Description = tuple[Sequence[str], Sequence[str], str]
"""A result's figures, with the main one first; the parts of its caption; and a warning."""
_OTHER_FIGURES = 4
_GAP, _MARGIN = 22, 12
_LONGEST_REFUSAL = 1000
_LONGEST_SUBJECT = 50
_LEAST_CAPTION = 150
"""Pixels."""
_BELOW_CAPTION, _BEFORE_CAPTION = QBoxLayout.Direction.TopToBottom, QBoxLayout.Direction.RightToLeft


class Remedy(NamedTuple):
    """A link that follows the warning."""

    text: str
    act: Callable[[], None]
    help: str


class ResultBar(QWidget):
    def __init__(
        self,
        workspace: Workspace,
        runner: Runner[Any],
        describe: Callable[[Entry[Any]], Description],
        advice: str,
        subject_of: Callable[[Entry[Any]], str] = lambda entry: "",
        remedy_for: Callable[[Entry[Any]], Remedy | None] = lambda entry: None,
    ) -> None:
        """It describes the entry that the runner shows. With none, it gives the `advice`.

        The subject says what the figures are about. It opens the caption, and is never pushed out of sight.
        """
        super().__init__()
        self._workspace, self._runner, self._describe, self._advice = workspace, runner, describe, advice
        self.score = label(role="figure")
        self.figures = [ElidedLabel() for _ in range(_OTHER_FIGURES)]
        self._subject_of, self._remedy_for = subject_of, remedy_for
        self._remedy: Remedy | None = None
        self.subject, self.caption = label(), ElidedLabel(role="muted")
        self.warning = label(role="warning")
        self.warning.setMinimumWidth(1)  # it wraps, so it must not widen the window
        self.link = button("", lambda: self._remedy and self._remedy.act(), "link")
        self.refusal = label(role="error", wrap=True)
        """It is never cut short, because it ends with what to do."""
        self.setAccessibleName("Score")
        self.score.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        first = row(self.score, *self.figures, STRETCH, spacing=_GAP)
        self._notes = row(self.caption, row(self.warning, self.link, grow=self.warning), grow=self.caption)
        second = row(self.subject, self._notes, spacing=12, grow=self._notes)
        second.setAlignment(self.subject, Qt.AlignmentFlag.AlignTop)
        layout = column(first, second, self.refusal, spacing=0)
        layout.setContentsMargins(_MARGIN, 4, _MARGIN, 6)
        self.setLayout(layout)
        call_and_watch(self, self._refresh, workspace.document, runner.notice, runner.history.shown)
        # Until there is a result, the caption says whether a job is running.
        watch(self, workspace.jobs.active, lambda: None if runner.history.shown.value else self._refresh())

    def _show(self, score: str, figures: Sequence[str], warning: str, caption: str) -> None:
        self.score.setText(shortened(score, 50))
        texts = [*figures, *[""] * len(self.figures)]
        for part, text in (
            *zip(self.figures, texts, strict=False),
            (self.warning, shortened(warning, _LONGEST_REFUSAL)),
        ):
            part.setText(text)
            part.setVisible(bool(text))
        self._hide_figures_that_overflow()
        self._place_warning()
        self.caption.setText(caption)
        self.caption.show()
        self.refusal.hide()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._hide_figures_that_overflow()
        self._place_warning()

    def _place_warning(self) -> None:
        """A short warning shares the caption's line, so that the views do not jump. A long one goes below."""
        texts = (self.subject.text(), self.warning.text(), self.link.text())
        needed = sum(self.fontMetrics().horizontalAdvance(text) + _GAP for text in texts) + _LEAST_CAPTION
        is_long = bool(self.warning.text()) and needed > self.width() - 2 * _MARGIN
        self.warning.setWordWrap(is_long)
        self._notes.setDirection(_BELOW_CAPTION if is_long else _BEFORE_CAPTION)
        self._notes.setSpacing(0 if is_long else 12)

    def _hide_figures_that_overflow(self) -> None:
        """Hide figures that do not fit, as a cut number misleads. The score's tooltip lists them."""
        space, hidden = self.width() - 2 * _MARGIN - self.score.sizeHint().width(), []
        for figure in self.figures:
            space -= _GAP + figure.sizeHint().width()
            figure.setVisible(bool(figure.text()) and space >= 0)
            if figure.text() and space < 0:
                hidden.append(figure.text())
        self.score.setToolTip(tooltip("\n".join(hidden)))

    def _refresh(self) -> None:
        notice = self._runner.notice.value
        entry = self._runner.history.shown.value
        self._remedy = self._remedy_for(entry) if entry else None
        self.link.setText(self._remedy.text if self._remedy else "")
        self.link.setToolTip(tooltip(self._remedy.help if self._remedy else ""))
        self.link.setVisible(self._remedy is not None)
        self.subject.setText(shortened(self._subject_of(entry), _LONGEST_SUBJECT) if entry else "")
        self.subject.setVisible(bool(self.subject.text()))
        if entry:
            (score, *figures), caption, warning = self._describe(entry)
            if entry.setup:
                warning = f"{provenance(self._workspace, entry.setup.source, entry.setup.recipe)} {warning}"
            self._show(score, figures, without_flags(warning.strip()), without_flags(" · ".join(caption)))
        elif notice.is_refusal:
            self._show("No result", [], "", "")
            self.caption.hide()
            self.refusal.setText(shortened(notice.text, _LONGEST_REFUSAL))
            self.refusal.show()
        else:
            self._show("No result yet", [], "", "Running…" if self._runner.is_busy else self._advice)
