"""The Network view: a perceptron's nodes and weights beside its error by epoch, at any stage of training."""

from dataclasses import replace
from typing import Any

import numpy as np
from PySide6.QtGui import QImage, QResizeEvent
from PySide6.QtWidgets import QBoxLayout

from explorer.learners.functions.perceptron.model import PerceptronModel
from explorer.learners.functions.perceptron.training import History
from explorer.learners.functions.perceptron.working import caption, error_chart
from explorer.presentation.neural_network import NetworkFigure
from explorer.presentation.shown_model import stage_number
from explorer.ui.views.network.diagram import NetworkDiagram
from explorer.ui.views.sections.chart import ChartView
from explorer.ui.views.stages import StageBar
from explorer.ui.widgets.controls import ElidedLabel, column, rule
from explorer.ui.widgets.panel import Panel
from explorer.workspace.current_model import chosen_row, current_model
from explorer.workspace.workspace import Workspace

_SIDE_BY_SIDE = 760
"""From this width, in pixels, the chart is beside the network and not under it."""
_HINT = "Blue is positive, red negative. Click a node to read its weights."


class NetworkView(Panel):
    title = "Network"
    in_report = True

    @staticmethod
    def applies_to(result: Any) -> bool:
        return isinstance(result.core_model.innermost, PerceptronModel)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._history: History | None = None
        self.diagram = NetworkDiagram()
        self.diagram.chosen_changed.connect(self._describe)
        self.chart = ChartView("Error by epoch", clickable=True)
        self.chart.point_chosen.connect(self._go_to_epoch)
        self.caption, self.detail = ElidedLabel(), ElidedLabel(role="muted")
        self.stage_bar = StageBar(workspace)
        self._body = column(self.diagram, self.chart, spacing=0)
        self._body.setStretch(0, 3)
        self._body.setStretch(1, 2)
        texts = column(self.caption, self.detail, spacing=2)
        texts.setContentsMargins(8, 4, 8, 4)
        self.set_content(column(self._body, rule(), texts, self.stage_bar, spacing=0, grow=self._body))
        models = workspace.run, workspace.opened_model, workspace.document
        self.follow(self._refresh, *models, workspace.stage, workspace.selection, workspace.what_if)

    def picture(self) -> QImage | None:
        return self.diagram.picture().image() if self.diagram.figure else None

    def resizeEvent(self, event: QResizeEvent) -> None:
        across, down = QBoxLayout.Direction.LeftToRight, QBoxLayout.Direction.TopToBottom
        self._body.setDirection(across if self.width() >= _SIDE_BY_SIDE else down)

    def _refresh(self) -> None:
        shown = current_model(self.workspace)
        if shown is None or not isinstance(perceptron := shown.model.innermost, PerceptronModel):
            self.drop_work()
            self.diagram.figure = None
            advice = "Choose MultilayerPerceptron and press Start to see its network."
            self.ask_for_run(self.workspace.classify.runner, advice)
            return
        stages, chosen = perceptron.stages, chosen_row(self.workspace, shown)
        snapshot = stage_number(stages, self.workspace.stage.value) if stages else None
        row = chosen.row if chosen else None

        def show(figure: NetworkFigure) -> None:
            self.diagram.set_figure(figure)
            self.stage_bar.set_stages(stages)
            self._show_history(perceptron.history, snapshot or 0)
            self._describe()

        self.compute_content(
            "Drawing the network",
            lambda progress: NetworkFigure.of(shown.model, snapshot, row, progress),
            show,
        )

    def _show_history(self, history: History | None, snapshot: int) -> None:
        self._history = history
        self.chart.setVisible(history is not None)
        self.caption.setVisible(history is not None)
        if history:
            epoch = int(history.epochs[snapshot])
            chart = replace(error_chart(history), title="", y_label="Error", caption="")  # space is short
            self.chart.set_chart(chart, epoch - 1 if epoch else None)
            self.caption.setText(caption(history, snapshot))

    def _describe(self) -> None:
        if figure := self.diagram.figure:
            hint = _HINT if figure.values is None else "Each node is shaded by its value for the chosen row."
            self.detail.setText(figure.describe(self.diagram.chosen) if self.diagram.chosen else hint)

    def _go_to_epoch(self, point: int) -> None:
        """Go to the nearest snapshot. A small move goes on to the next one, so that the arrow keys work."""
        if history := self._history:
            now = self.stage_bar.slider.value()
            nearest = int(np.abs(history.epochs - (point + 1)).argmin())
            step = int(np.sign(point + 1 - history.epochs[now]))
            self.stage_bar.choose(now + step if nearest == now else nearest)
