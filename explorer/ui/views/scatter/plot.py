"""A plot of rows as points, with density, hover, a legend and the linked selection. It knows no model."""

import functools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen, QPolygonF
from PySide6.QtWidgets import QToolTip

from explorer.core.arrays import Bools, Ints, Longs
from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.data.selection import Selection
from explorer.presentation.plots.cloud import Cloud
from explorer.presentation.plots.scale import Window
from explorer.ui import theme
from explorer.ui.views.scatter.canvas import Canvas, Layer
from explorer.ui.views.scatter.frame import Frame
from explorer.ui.views.scatter.legend import Heading, Key, colour_keys, mark_keys
from explorer.ui.views.scatter.marks import MOST_MARKS, density_image, inks, paint_marks
from explorer.ui.widgets.controls import tooltip
from explorer.ui.widgets.panel import Panel
from explorer.ui.widgets.throttle import Paced
from explorer.workspace.workspace import Workspace

_HOVER_REACH = 7
_MOST_VALUES_TOLD = 12


class Rendering(NamedTuple):
    """A cloud as it is drawn for one window: an image of all its points, or marks, or both."""

    cloud: Cloud
    selected: Bools | None
    marked: Longs
    crowd: int
    window: Window | None = None
    image: QImage | None = None


class ScatterPlot(Panel):
    """Build a Cloud on a worker, and `show_cloud` it. Add layers to `under` and `over` to draw more."""

    title = "Scatter plot"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.cloud: Cloud | None = None
        self.rendering: Rendering | None = None
        self.under: list[Layer] = []
        self.over: list[Layer] = []
        self.is_linked = False
        """Whether the rows are those of the open data, so that the selection applies to them."""
        self.canvas = Canvas(self.title)
        self.canvas.layers = [self._paint]
        self.canvas.reframed.connect(self._reframe)
        self.canvas.hovered.connect(self._hover)
        self.canvas.clicked.connect(self._select_at)
        self.canvas.outlined.connect(self._select_within)
        self.set_content(self.canvas)
        self._hovered: int | None = None
        self._drawing = Paced(self, "Drawing the points", lambda message: None)
        self.follow(self._render, workspace.selection)
        self.follow(self._recolour, theme.colours)

    def show_cloud(
        self, cloud: Cloud, is_linked: bool, title: str = "", detail: str = "", keys: Sequence[Key] = ()
    ) -> None:
        """`keys` join the cloud's own in the legend."""
        if cloud.scales != self.canvas.scales:
            self._drawing.drop()
            self.rendering = None
        is_new = cloud is not self.cloud or is_linked != self.is_linked
        self.cloud, self.is_linked, self._captions = cloud, is_linked, (title, detail, keys)
        self.canvas.set_scales(
            cloud.scales, Heading(title, detail, colour_keys(cloud.colouring), [*mark_keys(cloud), *keys])
        )
        if is_new:
            self._hovered = None
            self._render()

    def picture(self) -> QImage | None:
        return self.canvas.picture().image() if self.cloud else None

    def _recolour(self) -> None:
        if self.cloud is not None:
            self.show_cloud(self.cloud, self.is_linked, *self._captions)
            self._render()

    def _reframe(self) -> None:
        if self.cloud is not None and len(self.cloud) > MOST_MARKS:
            self._render()

    def _render(self) -> None:
        if (cloud := self.cloud) is None:
            return
        selection = self.workspace.selection.value if self.is_linked else Selection()
        if len(cloud) <= MOST_MARKS:
            self._drawing.drop()
            self._adopt(
                Rendering(cloud, selected_among(selection, cloud.data), np.arange(len(cloud)), len(cloud))
            )
            return
        frame, colours, ratio = self.canvas.frame, inks(cloud.colouring.scale), self.devicePixelRatioF()

        def work(progress: Progress) -> Rendering:
            selected, in_view = selected_among(selection, cloud.data), cloud.within(frame.window)
            if len(in_view) <= MOST_MARKS:
                return Rendering(cloud, selected, in_view, len(in_view))
            image = density_image(cloud, selected, colours, frame, ratio, len(in_view), progress)
            return Rendering(
                cloud, selected, _notable(cloud, selected, in_view), len(in_view), frame.window, image
            )

        self._drawing.ask(work, self._adopt)

    def _adopt(self, rendering: Rendering) -> None:
        self.rendering = rendering
        self.canvas.update()

    def _paint(self, painter: QPainter, frame: Frame) -> None:
        for layer in (*self.under, self._paint_points, *self.over):
            painter.save()
            layer(painter, frame)
            painter.restore()
        if self.cloud is not None and self._hovered is not None and not frame.is_exported:
            painter.setPen(QPen(QColor(theme.colours.value.accent), 2))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            centre = frame.point(self.cloud.x.places[self._hovered], self.cloud.y.places[self._hovered])
            painter.drawEllipse(centre, _HOVER_REACH + 1, _HOVER_REACH + 1)

    def _paint_points(self, painter: QPainter, frame: Frame) -> None:
        if self.rendering is None:
            return
        cloud, selected, marked, crowd, window, image = self.rendering
        if window and image:
            painter.drawImage(frame.rectangle(window), image)
        elif len(marked) == len(cloud):
            marked = cloud.within(frame.window.zoomed(0.95, *frame.place(frame.area.center())))
            crowd = len(marked)
        paint_marks(painter, frame, cloud, marked, selected, crowd)

    def _position_at(self, point: QPointF | None) -> int | None:
        frame = self.canvas.frame
        if self.cloud is None or point is None or not frame.area.contains(point):
            return None
        return self.cloud.nearest(frame.around(point, _HOVER_REACH))

    def _hover(self, point: QPointF | None) -> None:
        position = self._position_at(point)
        if position == self._hovered:
            return
        self._hovered = position
        self.canvas.update()
        if self.cloud is None or position is None or point is None:
            QToolTip.hideText()
        else:
            text = tooltip(_row_text(self.cloud, position))
            QToolTip.showText(self.canvas.mapToGlobal(point.toPoint()), text, self.canvas)

    def _select_at(self, point: QPointF, is_adding: bool) -> None:
        if self.cloud is None or not self.is_linked:
            return
        data, key = self.cloud.data, self.canvas.legend.key_at(point)
        if key and key.code is not None:
            self._select(data.row_ids[self.cloud.colouring.codes == key.code], is_adding)
        elif self.canvas.frame.area.contains(point):
            position = self._position_at(point)
            self._select(data.take([] if position is None else [position]).row_ids, is_adding)

    def _select_within(self, outline: QPolygonF, is_adding: bool) -> None:
        if self.cloud is not None and self.is_linked:
            work = functools.partial(_enclosed, self.cloud, self.canvas.frame, QPolygonF(outline))
            self.compute(
                "Selecting", work, lambda ids: self._select(ids, is_adding), "select", lambda _: None
            )

    def _select(self, row_ids: Ints, is_adding: bool) -> None:
        if is_adding:
            row_ids = np.concatenate([self.workspace.selection.value.row_ids, row_ids])
        distinct = np.flatnonzero(np.bincount(row_ids)).astype(np.int32)
        self.workspace.selection.set(Selection(distinct, self))


def selected_among(selection: Selection, data: Dataset) -> Bools | None:
    selected = selection.among(data.row_ids) if len(selection) else None
    return selected if selected is not None and selected.any() else None


def _notable(cloud: Cloud, selected: Bools | None, in_view: Longs) -> Longs:
    """The points that get a mark on top of the image, if they are few enough to leave it in sight."""
    large = None if cloud.sizes is None else cloud.sizes > 1
    for flags in (selected, cloud.ringed, large):
        if flags is not None and 0 < len(chosen := in_view[flags[in_view]]) <= MOST_MARKS // 2:
            return chosen
    return in_view[:0]


def _enclosed(cloud: Cloud, frame: Frame, outline: QPolygonF, progress: Progress) -> Ints:
    """The outline is filled in a mask, so that a long lasso costs no more than a box."""
    width, height = frame.size()
    mask = QImage(width + 1, height + 1, QImage.Format.Format_Grayscale8)
    mask.fill(0)
    with QPainter(mask) as painter:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(Qt.GlobalColor.white)
        painter.drawPolygon(outline.translated(-frame.area.topLeft()))
    is_inside = np.frombuffer(mask.constBits(), np.uint8).reshape(height + 1, -1) > 0
    near = cloud.within(frame.window)
    x, y = frame.pixels(cloud.x.places[near], cloud.y.places[near])
    columns, rows = (x - frame.area.left()).astype(np.intp), (y - frame.area.top()).astype(np.intp)
    return cloud.data.row_ids[near[is_inside[rows, columns]]]


def _row_text(cloud: Cloud, position: int) -> str:
    """The plotted attributes first."""
    row, schema = cloud.data.take([position]), cloud.data.schema
    scales = [*cloud.scales, cloud.colouring.scale]
    plotted = [schema.find(scale.attribute.name) for scale in scales if scale]
    wanted = dict.fromkeys([*plotted, schema.class_index, *range(len(schema.attributes))])
    told = [index for index in wanted if index is not None][:_MOST_VALUES_TOLD]
    is_wrong = cloud.wrong is not None and cloud.wrong[position]
    lines = [f"Row {row.row_ids[0] + 1:,}{', misclassified' if is_wrong else ''}"]
    lines += [f"{row.attributes[a].name[:60]}: {row.attributes[a].text(row.column(a)[0])[:60]}" for a in told]
    if len(told) < len(schema.attributes):
        lines.append(f"and {len(schema.attributes) - len(told):,} more")
    return "\n".join(lines)
