"""The score beside the figures that say whether to believe it, and a line on what it is the score of."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from explorer.evaluation.run import Run
from explorer.ui.widgets.controls import STRETCH, ElidedLabel, column, label, row, set_role
from explorer.ui.widgets.history import provenance
from explorer.ui.widgets.panel import watch
from explorer.workspace.workspace import Workspace


class HeadlineBar(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._runner = workspace, workspace.classifying.runner
        self.score = label(role="figure")
        self.figures = [ElidedLabel() for _ in ("baseline", "training", "also", "size")]
        self.warning, self.caption = ElidedLabel(role="warning"), ElidedLabel(role="muted")
        self.setAccessibleName("Score")
        self.score.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        first = row(self.score, *self.figures, STRETCH, spacing=22)
        layout = column(first, row(self.warning, self.caption, spacing=12, grow=self.caption), spacing=0)
        layout.setContentsMargins(12, 4, 12, 6)
        self.setLayout(layout)
        for value in (workspace.run, workspace.opened_model, workspace.document, self._runner.notice):
            watch(self, value, self._refresh)
        watch(self, self._runner.history.shown, self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        workspace, notice = self._workspace, self._runner.notice.value
        run, opened = workspace.run.value, workspace.opened_model.value
        if run:
            self._show_run(run)
        elif opened:
            figures = [
                f"predicts {opened.model.schema.class_attribute.name}",
                str(opened.core_model.size or ""),
            ]
            self._show(opened.path.name, figures, "", f"A saved model: {opened.title}")
        elif notice.is_refusal:
            self._show("No result", [], notice.text, "")
        else:
            self._show("No result yet", [], "", "Choose a learner and press Start.")
        set_role(self.warning, "warning" if run else "error")

    def _show_run(self, run: Run) -> None:
        headline, entry = run.headline, self._runner.history.shown.value
        name = [entry.name] if entry and entry.result is run else []
        warnings = [provenance(self._workspace, run.data, run.recipe), headline.warning]
        caption = " · ".join([*name, run.title, run.protocol.caption, *run.notes])
        self._show(headline.score, headline.parts[1:], " ".join(filter(None, warnings)), caption)

    def _show(self, score: str, figures: list[str], warning: str, caption: str) -> None:
        self.score.setText(score if len(score) <= 50 else score[:49] + "…")
        texts = [*figures, *[""] * len(self.figures)]
        for part, text in (*zip(self.figures, texts, strict=False), (self.warning, warning)):
            part.setText(text)
            part.setVisible(bool(text))
        self.caption.setText(caption)
