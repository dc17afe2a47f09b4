"""The rows in the colours of their clusters, with the centres and the paths by which they got there."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QImage, QPen

from explorer.core.progress import Progress
from explorer.presentation.boundary.cluster_axes import ClusterAxes
from explorer.presentation.boundary.cluster_scene import ELLIPSE_DEVIATIONS, ClusterScene
from explorer.ui import theme
from explorer.ui.cluster.views import run_or_placeholder
from explorer.ui.views.scatter.axes_bar import AxesBar
from explorer.ui.views.scatter.canvas import Layer
from explorer.ui.views.scatter.items import curve, polygon
from explorer.ui.views.scatter.legend import marker_key
from explorer.ui.views.scatter.markers import Marker, Markers, palette
from explorer.ui.views.scatter.plot import ScatterPlot
from explorer.ui.views.scatter.tools import add_selection_actions
from explorer.ui.views.stages import StageBar
from explorer.ui.widgets.controls import column, rule
from explorer.ui.widgets.panel import Panel
from explorer.ui.widgets.plot_legend import line_key
from explorer.ui.widgets.throttle import ThrottledJob
from explorer.workspace.workspace import Workspace

_MAX_PATHS = 50
_ANGLES = np.linspace(0, 2 * np.pi, 120, endpoint=False)
_CIRCLE = np.array([np.cos(_ANGLES), np.sin(_ANGLES)])


class PlotView(Panel):
    title = "Plot"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._state = state = workspace.cluster
        self.scene: ClusterScene | None = None
        self.plot = ScatterPlot(workspace)
        add_selection_actions(self, self.plot.canvas.export_menu)
        self.axes = AxesBar(self.plot.canvas, "the clusters", state.axes.set)
        self.stage_bar = StageBar(workspace, state.stage)
        self._placing = ThrottledJob(self, "Placing the points", self.show_placeholder)
        self.set_content(column(self.axes, rule(), self.plot, self.stage_bar, spacing=0, grow=self.plot))
        self.follow(self.stage_bar.pause, state.history.shown)
        self.follow(self._refresh, state.history.shown, state.stage, state.axes, workspace.document)
        self.follow(self._present, theme.colours)

    def picture(self) -> QImage | None:
        return self.plot.picture() if self.scene else None

    def _refresh(self) -> None:
        if (run := run_or_placeholder(self, "its clusters, and how their centres moved")) is None:
            self._placing.drop()
            self.scene = None
            return
        names, stage = self._state.axes.value, self._state.stage.value
        known = self.scene and self.scene.axes
        kept = known if known and known.run is run and known.names == names else None

        def work(progress: Progress) -> ClusterScene:
            return ClusterScene.of(kept or ClusterAxes.of(run, names, progress), stage, progress)

        self._placing.ask(work, self._adopt)

    def _adopt(self, scene: ClusterScene) -> None:
        self.scene, axes = scene, scene.axes
        self.show_content()
        self.axes.show_pair(axes.choices, axes.pair, axes.is_picked)
        self.stage_bar.set_stages(axes.run.model.stages)
        self._present()

    def _present(self) -> None:
        if (scene := self.scene) is None:
            return
        muted = QColor(theme.colours.value.muted)
        keys = [marker_key("centre", _centre_marker(muted, 4.5))]
        keys += [line_key("its path", _path_pen())] * (len(scene.paths) > 1)
        keys += [line_key(f"{ELLIPSE_DEVIATIONS} deviations", QPen(muted, 1.5))] * (scene.radii is not None)
        is_linked = self._state.is_linked and scene.axes.run is self._state.run
        self.plot.show_cloud(
            scene.cloud, is_linked, scene.title, scene.detail, keys if len(scene.centres) else []
        )
        self._draw_centres(scene)

    def _draw_centres(self, scene: ClusterScene) -> None:
        known, (x, y) = palette(scene.cloud.colouring.scale)[:-1], scene.centres.T
        colours = [known[cluster % len(known)] for cluster in range(len(x))]
        centres = Markers().set_markers(x, y, [_centre_marker(colour, 7) for colour in colours])
        paths = list(scene.paths.transpose(1, 2, 0)) if len(colours) <= _MAX_PATHS else []
        lines = [curve(x, y, _path_pen()) for x, y in paths]
        self.plot.canvas.set_layer(Layer.ANNOTATIONS, [*lines, centres])
        ellipses = []
        if scene.radii is not None:
            outlines = scene.centres[..., None] + scene.radii[..., None] * _CIRCLE
            ellipses = [polygon(x, y, colour, 0.1) for (x, y), colour in zip(outlines, colours, strict=True)]
        self.plot.canvas.set_layer(Layer.SHAPES, ellipses)


def _path_pen() -> QPen:
    return QPen(QColor(theme.colours.value.text), 1.3, Qt.PenStyle.DotLine)


def _centre_marker(colour: QColor, radius: float) -> Marker:
    return Marker("square", radius, colour.name(), theme.colours.value.text, radius / 3.5)
