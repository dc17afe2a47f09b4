"""Predicted against actual, for a numeric class."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPen

from explorer.data.dataset import Dataset
from explorer.data.schema import Schema
from explorer.evaluation.run import Run
from explorer.presentation.plots.cloud import AxisData, Cloud, Colouring
from explorer.presentation.plots.scale import Scale
from explorer.ui import theme
from explorer.ui.views.scatter.canvas import WHOLE_AXIS, Layer
from explorer.ui.views.scatter.items import curve
from explorer.ui.views.scatter.plot import ScatterPlot
from explorer.ui.widgets.plot_legend import line_key
from explorer.workspace.workspace import Workspace


class FitPlot(ScatterPlot):
    title = "Predicted against actual"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.follow(self._draw_diagonal, theme.colours)

    def show_run(self, run: Run, is_linked: bool) -> None:
        def show(cloud: Cloud) -> None:
            self.show_cloud(cloud, is_linked, keys=[line_key("exactly right", _pen())])

        self.compute_content("Plotting the predictions", lambda progress: _cloud(run), show)

    def _draw_diagonal(self) -> None:
        self.canvas.set_layer(Layer.SHAPES, [curve(WHOLE_AXIS, WHOLE_AXIS, _pen())])


def _pen() -> QPen:
    return QPen(QColor(theme.colours.value.muted), 1, Qt.PenStyle.DashLine)


def _cloud(run: Run) -> Cloud:
    """Both axes have the same range, so that right predictions lie on the diagonal."""
    predictions, target = run.predictions, run.predictions.target
    both = np.vstack([predictions.actual, predictions.predicted])
    known = ~np.isnan(both).any(axis=0)
    values = both[:, known]
    axes = tuple(replace(target, name=f"{word} {target.name}") for word in ("Actual", "Predicted"))
    data = Dataset.build(Schema(axes, None), values, row_ids=predictions.row_ids[known])
    scale = Scale.of(target, values.ravel())
    x, y = (
        AxisData(replace(scale, attribute=a), scale.coordinates(v)) for a, v in zip(axes, values, strict=True)
    )
    return Cloud(data, x, y, Colouring.of(data, None))
