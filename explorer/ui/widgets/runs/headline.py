"""A result's main figure and a few others, above a caption that names the run."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from explorer.ui.widgets.controls import STRETCH, ElidedLabel, column, label, row, shortened, tooltip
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


class ResultBar(QWidget):
    def __init__(
        self,
        workspace: Workspace,
        runner: Runner[Any],
        describe: Callable[[Entry[Any]], Description],
        advice: str,
    ) -> None:
        """It describes the entry that the runner shows. With none, it gives the `advice`."""
        super().__init__()
        self._workspace, self._runner, self._describe, self._advice = workspace, runner, describe, advice
        self.score = label(role="figure")
        self.figures = [ElidedLabel() for _ in range(_OTHER_FIGURES)]
        self.warning, self.caption = ElidedLabel(role="warning"), ElidedLabel(role="muted")
        self.refusal = label(role="error", wrap=True)
        """It is never cut short, because it ends with what to do."""
        self.setAccessibleName("Score")
        self.score.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        first = row(self.score, *self.figures, STRETCH, spacing=_GAP)
        second = row(self.warning, self.caption, spacing=12, grow=self.caption)
        layout = column(first, second, self.refusal, spacing=0)
        layout.setContentsMargins(_MARGIN, 4, _MARGIN, 6)
        self.setLayout(layout)
        call_and_watch(self, self._refresh, workspace.document, runner.notice, runner.history.shown)
        # Until there is a result, the caption says whether a job is running.
        watch(self, workspace.jobs.active, lambda: None if runner.history.shown.value else self._refresh())

    def _show(self, score: str, figures: Sequence[str], warning: str, caption: str) -> None:
        self.score.setText(shortened(score, 50))
        texts = [*figures, *[""] * len(self.figures)]
        for part, text in (*zip(self.figures, texts, strict=False), (self.warning, warning)):
            part.setText(text)
            part.setVisible(bool(text))
        self._hide_figures_that_overflow()
        self.caption.setText(caption)
        self.caption.show()
        self.refusal.hide()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._hide_figures_that_overflow()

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
        if entry := self._runner.history.shown.value:
            (score, *figures), caption, warning = self._describe(entry)
            if entry.setup:
                warning = f"{provenance(self._workspace, entry.setup.source, entry.setup.recipe)} {warning}"
            self._show(score, figures, warning.strip(), " · ".join(caption))
        elif notice.is_refusal:
            self._show("No result", [], "", "")
            self.caption.hide()
            self.refusal.setText(shortened(notice.text, _LONGEST_REFUSAL))
            self.refusal.show()
        else:
            self._show("No result yet", [], "", "Running…" if self._runner.is_busy else self._advice)
