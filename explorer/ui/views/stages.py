"""Stepping through the stages of a model: boosting rounds, members, or subtrees."""

from collections.abc import Hashable

from PySide6.QtCore import QSignalBlocker, QTimer
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QWidget

from explorer.learners.base import Stages
from explorer.presentation.shown_model import stage_number
from explorer.ui.widgets.controls import button, label, row, set_reason
from explorer.ui.widgets.forms.fields import Slider
from explorer.ui.widgets.panel import watch
from explorer.workspace.observed import Observed
from explorer.workspace.workspace import Workspace

_PLAYBACK_MILLISECONDS = 8000
_FRAME_MILLISECONDS = (80, 700)


class StageBar(QWidget):
    """A slider with play. It hides while there is nothing to step through."""

    def __init__(self, workspace: Workspace, stage: Observed[int | None] | None = None) -> None:
        """The slider shows and sets `stage`, which by default is the stage of the workspace's run."""
        super().__init__()
        self._workspace, self._stage = workspace, stage or workspace.stage
        self._stages: Stages | None = None
        self._drawing: list[Hashable] = []
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._advance)
        self.play = button("Play", self._play_or_pause, help="Step through the stages, one after another.")
        self.play.setFixedWidth(self.fontMetrics().horizontalAdvance("Pause") + 28)
        self.slider = Slider("Stage")
        self.slider.valueChanged.connect(self.choose)
        self.slider.sliderPressed.connect(self.pause)
        self.position = label()
        self.reset = button("Final", self._return_to_model, "link")
        self.setLayout(row(self.play, self.slider, self.position, self.reset, grow=self.slider))
        self.layout().setContentsMargins(8, 4, 8, 4)  # type: ignore[union-attr]
        self.hide()
        watch(self, self._stage, self._show_stage)
        watch(self, workspace.run, self.pause)

    def set_stages(self, stages: Stages | None) -> None:
        self._stages = stages
        self.setVisible(stages is not None and stages.total > 1)
        if stages:
            with QSignalBlocker(self.slider):
                self.slider.setRange(0, stages.total - 1)
            self.slider.setPageStep(max(1, stages.total // 10))
            widest = self.position_text(stages, stages.total - 1)
            self.position.setMinimumWidth(self.fontMetrics().horizontalAdvance(widest) + 2)
            self.reset.setText("Final" if stages.chosen == stages.total - 1 else "Chosen")
        self._show_stage()

    def choose(self, index: int) -> None:
        if self._stages:
            self._stage.set(None if index == self._stages.chosen else index)

    def pause(self) -> None:
        self._timer.stop()
        self.play.setText("Play")

    def hideEvent(self, event: QHideEvent) -> None:
        self.pause()

    def _return_to_model(self) -> None:
        self.pause()
        self._stage.set(None)

    def _play_or_pause(self) -> None:
        if self._timer.isActive() or not self._stages:
            self.pause()
            return
        if self.slider.value() == self.slider.maximum():
            self.choose(0)
        shortest, longest = _FRAME_MILLISECONDS
        self._timer.start(min(max(_PLAYBACK_MILLISECONDS // self._stages.total, shortest), longest))
        self.play.setText("Pause")

    def _advance(self) -> None:
        # Views cancel their jobs when the stage changes, so wait until they have drawn this one.
        jobs = self._workspace.jobs
        if any(jobs.is_busy(queue) for queue in self._drawing):
            return
        earlier = jobs.active.value
        self.slider.setValue(self.slider.value() + 1)
        self._drawing = [job.queue for job in jobs.active.value if job not in earlier]
        if self.slider.value() == self.slider.maximum():
            self.pause()

    def _show_stage(self) -> None:
        if stages := self._stages:
            index = stage_number(stages, self._stage.value)
            with QSignalBlocker(self.slider):
                self.slider.setValue(index)
            self.position.setText(self.position_text(stages, index))
            reason = "This is the model itself." if index == stages.chosen else None
            set_reason(self.reset, reason, "Return to the model itself.")

    def position_text(self, stages: Stages, index: int) -> str:
        return f"{stages.noun.capitalize()} {index + 1:,} of {stages.total:,}"
