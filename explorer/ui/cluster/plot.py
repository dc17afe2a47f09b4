"""The rows in the colours of their clusters, with the centres and the paths by which they got there."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen

from explorer.core.progress import Progress
from explorer.presentation.boundary.cluster_scene import ELLIPSE_DEVIATIONS, ClusterScene, Ground
from explorer.ui import theme
from explorer.ui.cluster.views import run_or_placeholder
from explorer.ui.views.scatter.axes_bar import AxesBar
from explorer.ui.views.scatter.frame import Frame
from explorer.ui.views.scatter.legend import Key, line_key
from explorer.ui.views.scatter.marks import palette
from explorer.ui.views.scatter.plot import ScatterPlot
from explorer.ui.views.scatter.tools import selection_actions
from explorer.ui.views.stages import StageBar
from explorer.ui.widgets.controls import column, rule
from explorer.ui.widgets.panel import Panel
from explorer.ui.widgets.text_painting import translucent
from explorer.ui.widgets.throttle import Paced
from explorer.workspace.workspace import Workspace

_CENTRE_REACH = 7.0
_MOST_PATHS = 50


class PlotView(Panel):
    title = "Plot"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._state = state = workspace.clustering
        self.scene: ClusterScene | None = None
        self.plot = ScatterPlot(workspace)
        self.plot.under.append(self._paint_ellipses)
        self.plot.over.append(self._paint_centres)
        self.plot.canvas.export_menu.addSeparator()
        self.plot.canvas.export_menu.addActions(selection_actions(self))
        self.axes = AxesBar(self.plot.canvas, "the clusters", state.axes.set)
        self.stage_bar = StageBar(workspace, state.stage)
        self._placing = Paced(self, "Placing the points", self.show_placeholder)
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
        names, stage, known = (
            self._state.axes.value,
            self._state.stage.value,
            self.scene and self.scene.ground,
        )
        kept = known if known and known.run is run and known.names == names else None

        def work(progress: Progress) -> ClusterScene:
            return ClusterScene.of(kept or Ground.of(run, names, progress), stage, progress)

        self._placing.ask(work, self._adopt)

    def _adopt(self, scene: ClusterScene) -> None:
        self.scene, ground = scene, scene.ground
        self.show_content()
        self.axes.show_pair(ground.run.data.schema, ground.pair, ground.is_picked)
        self.stage_bar.set_stages(ground.run.model.stages)
        self._present()

    def _present(self) -> None:
        if (scene := self.scene) is None:
            return
        muted = QColor(theme.colours.value.muted)
        keys = [Key("centre", lambda painter, box: _paint_centre(painter, box.center(), muted, 4.5), 12)]
        keys += [line_key("its path", _path_pen())] * (len(scene.paths) > 1)
        keys += [line_key(f"{ELLIPSE_DEVIATIONS} deviations", QPen(muted, 1.5))] * (scene.radii is not None)
        is_linked = self._state.is_linked and scene.ground.run is self._state.run
        self.plot.show_cloud(
            scene.cloud, is_linked, scene.title, scene.detail, keys if len(scene.centres) else []
        )

    def _paint_ellipses(self, painter: QPainter, frame: Frame) -> None:
        if (scene := self.scene) is None or scene.radii is None:
            return
        for colour, centre, radii in zip(_colours(scene), scene.centres, scene.radii, strict=True):
            painter.setPen(QPen(colour, 1.5))
            painter.setBrush(translucent(colour.name(), 0.1))
            painter.drawEllipse(
                QRectF(frame.point(*centre - radii), frame.point(*centre + radii)).normalized()
            )

    def _paint_centres(self, painter: QPainter, frame: Frame) -> None:
        if (scene := self.scene) is None:
            return
        painter.setPen(_path_pen())
        for cluster in range(len(scene.centres)) if len(scene.centres) <= _MOST_PATHS else ():
            painter.drawPolyline(frame.polygon(scene.paths[:, cluster].tolist()))
        for colour, centre in zip(_colours(scene), scene.centres.tolist(), strict=True):
            _paint_centre(painter, frame.point(*centre), colour, _CENTRE_REACH)


def _colours(scene: ClusterScene) -> list[QColor]:
    known = palette(scene.cloud.colouring.scale)[:-1]
    return [known[cluster % len(known)] for cluster in range(len(scene.centres))]


def _path_pen() -> QPen:
    return QPen(QColor(theme.colours.value.text), 1.3, Qt.PenStyle.DotLine)


def _paint_centre(painter: QPainter, centre: QPointF, colour: QColor, reach: float) -> None:
    painter.setPen(QPen(QColor(theme.colours.value.text), reach / 3.5))
    painter.setBrush(colour)
    painter.drawRect(QRectF(centre.x() - reach, centre.y() - reach, 2 * reach, 2 * reach))
