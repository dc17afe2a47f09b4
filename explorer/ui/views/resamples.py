"""The controls of stability: its switch, and a slider that flips through the trees of the resamples."""

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu

from explorer.evaluation.stability import RESAMPLES
from explorer.learners.base import Stages
from explorer.ui.views.stages import StageBar
from explorer.ui.widgets.controls import tooltip
from explorer.ui.widgets.panel import call_and_watch
from explorer.workspace.workspace import Workspace


def add_stability_action(menu: QMenu, workspace: Workspace) -> QAction:
    action = menu.addAction("Show stability")
    action.setCheckable(True)
    action.triggered.connect(workspace.shows_stability.set)
    menu.setToolTipsVisible(True)

    def refresh() -> None:
        reason = workspace.reason_not_to_resample
        action.setChecked(workspace.shows_stability.value and not reason)
        action.setEnabled(not reason)
        action.setToolTip(tooltip(reason or f"Grow the tree again on {RESAMPLES} resamples of the rows."))

    call_and_watch(menu, refresh, workspace.shows_stability, workspace.run)
    return action


class ResampleBar(StageBar):
    """Stage 0 is the run's own tree, and stage 1 is that of resample 1."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, workspace.resample)
        self.slider.setAccessibleName("Resample")

    def set_shown(self, is_shown: bool) -> None:
        self.set_stages(Stages("resample", RESAMPLES + 1, 0) if is_shown else None)
        self.reset.setText("Original")

    def position_text(self, stages: Stages, index: int) -> str:
        return f"Resample {index} of {RESAMPLES}" if index else "Original rows"
