"""A result's main figure and a few others, above a caption that names the run."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from explorer.ui.widgets.controls import STRETCH, ElidedLabel, column, label, row, shortened, tooltip
from explorer.ui.widgets.panel import watch
from explorer.ui.widgets.runs.history import provenance
from explorer.workspace.jobs import Jobs
from explorer.workspace.runner import Runner
from explorer.workspace.workspace import Workspace

_OTHER_FIGURES = 4
_GAP, _MARGIN = 22, 12
_LONGEST_REFUSAL = 1000


class FigureBar(QWidget):
    def __init__(self) -> None:
        super().__init__()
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

    def show_figures(self, score: str, figures: Sequence[str], warning: str, caption: str) -> None:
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

    def follow_first_run(self, jobs: Jobs, runner: Runner[Any], refresh: Callable[[], None]) -> None:
        """Until there is a result, refresh the caption whenever a job starts or ends."""
        watch(self, jobs.active, lambda: None if runner.history.shown.value else refresh())

    def show_no_result(self, runner: Runner[Any], advice: str) -> None:
        notice = runner.notice.value
        if notice.is_refusal:
            self.show_figures("No result", [], "", "")
            self.caption.hide()
            self.refusal.setText(shortened(notice.text, _LONGEST_REFUSAL))
            self.refusal.show()
        else:
            self.show_figures("No result yet", [], "", "Running…" if runner.is_busy else advice)


class ResultBar(FigureBar):
    """Follows the result that a runner shows."""

    def __init__(
        self,
        workspace: Workspace,
        runner: Runner[Any],
        describe: Callable[[Any], tuple[Sequence[str], Sequence[str]]],
        advice: str,
    ) -> None:
        """`describe` gives a result's figures, the chief one first, and the parts of its caption."""
        super().__init__()
        self._workspace, self._runner, self._describe, self._advice = workspace, runner, describe, advice
        for value in (workspace.document, runner.notice, runner.history.shown):
            watch(self, value, self._refresh)
        self.follow_first_run(workspace.jobs, runner, self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        entry = self._runner.history.shown.value
        if entry is None or entry.setup is None:
            self.show_no_result(self._runner, self._advice)
            return
        (chief, *others), caption = self._describe(entry.result)
        warning = provenance(self._workspace, entry.setup.source, entry.setup.recipe)
        self.show_figures(chief, others, warning, " · ".join([entry.name, *caption]))
