"""A plot of rows as points, with hover, a legend and the linked selection. It knows no model."""

import functools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QImage, QPainter, QPolygonF
from PySide6.QtWidgets import QToolTip

from explorer.core.arrays import Bools, Floats, Ints, Longs
from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.data.selection import Selection
from explorer.presentation.plots.cloud import Cloud
from explorer.presentation.plots.density import Pixels
from explorer.presentation.plots.scale import View, ViewRange
from explorer.ui import theme
from explorer.ui.views.scatter.canvas import HOVER_RADIUS, Canvas, Layer
from explorer.ui.views.scatter.items import Image
from explorer.ui.views.scatter.legend import colour_keys, marker_keys
from explorer.ui.views.scatter.markers import (
    FADED,
    MAX_MARKERS,
    Markers,
    density_image,
    density_palette,
    usual_radius,
)
from explorer.ui.widgets.controls import tooltip
from explorer.ui.widgets.panel import Panel
from explorer.ui.widgets.plot_legend import Heading, Key
from explorer.ui.widgets.throttle import ThrottledJob
from explorer.workspace.workspace import Workspace

_MAX_TOOLTIP_VALUES = 12


class Rendering(NamedTuple):
    """A cloud as it is drawn for one view: a density image, or markers, or both."""

    cloud: Cloud
    selected: Bools | None
    view: View
    visible_count: int
    marked: Longs
    """The positions of the points that get a marker."""
    image: Pixels | None = None


class ScatterPlot(Panel):
    """Build a Cloud on a worker, and `show_cloud` it. To draw more, use `canvas.set_layer`."""

    title = "Scatter plot"
    redrawn = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.cloud: Cloud | None = None
        self.rendering: Rendering | None = None
        self.is_linked = False
        """Whether the rows are those of the open data, so that the selection applies to them."""
        self.canvas = Canvas(self.title)
        self._faded, self._bright = Markers(), Markers()
        self._faded.setOpacity(FADED)
        self.canvas.set_layer(Layer.POINTS, [self._faded, self._bright])
        self.canvas.view_changed.connect(self._render)
        self.canvas.hovered.connect(self._hover)
        self.canvas.clicked.connect(self._select_at)
        self.canvas.outlined.connect(self._select_within)
        self.set_content(self.canvas)
        self._hovered: int | None = None
        self._drawing = ThrottledJob(self, "Drawing the points", lambda message: None)
        self.follow(self._render, workspace.selection)
        self.follow(self._recolour, theme.colours)

    def show_cloud(
        self, cloud: Cloud, is_linked: bool, title: str = "", detail: str = "", keys: Sequence[Key] = ()
    ) -> None:
        """`keys` join the cloud's own in the legend."""
        is_new = cloud is not self.cloud or is_linked != self.is_linked
        if cloud.scales != self.canvas.scales:
            self._drawing.drop()
            self.cloud = None  # or each step of the new layout would draw the points again
            self._show_rendering(Rendering(cloud, None, self.canvas.view, 0, np.arange(0)))
        colours, markers = colour_keys(cloud.colouring), [*marker_keys(cloud), *keys]
        self.canvas.set_scales(cloud.scales, Heading(title, detail, colours, markers, is_brief=True))
        self.cloud, self.is_linked, self._captions = cloud, is_linked, (title, detail, keys)
        if is_new:
            self._hover(None)
            self._render()

    def picture(self) -> QImage | None:
        return self.canvas.picture().image() if self.cloud else None

    def _recolour(self) -> None:
        if self.cloud is not None:
            self.show_cloud(self.cloud, self.is_linked, *self._captions)
            self._render()

    def _render(self) -> None:
        if (cloud := self.cloud) is None:
            return
        selection = self.workspace.selection.value if self.is_linked else Selection()
        view, colours = self.canvas.view, density_palette(cloud.colouring.scale)

        def work(progress: Progress) -> Rendering:
            selected = selected_among(selection, cloud.data)
            in_view = cloud.within(view.padded(view.range, HOVER_RADIUS))  # with those partly in view
            if len(in_view) <= MAX_MARKERS:
                marked = np.arange(len(cloud)) if len(cloud) <= MAX_MARKERS else in_view
                return Rendering(cloud, selected, view, len(in_view), marked)
            image = density_image(cloud, selected, colours, view, len(in_view), progress)
            return Rendering(cloud, selected, view, len(in_view), _notable(cloud, selected, in_view), image)

        if len(cloud) <= MAX_MARKERS:
            self._drawing.drop()
            self._show_rendering(work(Progress()))
        else:
            self._drawing.ask(work, self._show_rendering)

    def _show_rendering(self, rendering: Rendering) -> None:
        self.rendering = cloud, selected, view, count, marked, image = rendering
        self.canvas.set_layer(Layer.DENSITY, [] if image is None else [Image(image, view.range)])
        is_bright = np.ones(len(marked), bool) if selected is None else selected[marked]
        radius = usual_radius(view, count)
        self._faded.set_rows(cloud, marked[~is_bright], radius)
        self._bright.set_rows(cloud, marked[is_bright], radius, is_selected=selected is not None)
        self.redrawn.emit()

    def _position_at(self, pixel: QPointF | None) -> int | None:
        if self.cloud is None or pixel is None or not self.canvas.area().contains(pixel):
            return None
        point = self.canvas.from_pixel(pixel)
        x, y = point.x(), point.y()
        return self.cloud.nearest(self.canvas.view.padded(ViewRange(x, x, y, y), HOVER_RADIUS))

    def _hover(self, point: QPointF | None) -> None:
        position = self._position_at(point)
        if position == self._hovered:
            return
        self._hovered = position
        if (cloud := self.cloud) is None or position is None or point is None:
            self.canvas.hovered_point = None
            QToolTip.hideText()
        else:
            self.canvas.hovered_point = cloud.x.coordinates[position], cloud.y.coordinates[position]
            text = tooltip(_row_text(cloud, position))
            QToolTip.showText(self.canvas.mapToGlobal(point.toPoint()), text, self.canvas)
        self.canvas.viewport().update()

    def _select_at(self, point: QPointF, is_adding: bool) -> None:
        if self.cloud is None or not self.is_linked:
            return
        data, key = self.cloud.data, self.canvas.legend.key_at(point)
        if key and key.code is not None:
            self._select(data.row_ids[self.cloud.colouring.codes == key.code], is_adding)
        elif self.canvas.area().contains(point):
            position = self._position_at(point)
            self._select(data.take([] if position is None else [position]).row_ids, is_adding)

    def _select_within(self, outline: Floats, is_adding: bool) -> None:
        if self.cloud is not None and self.is_linked:
            work = functools.partial(_enclosed, self.cloud, self.canvas.view, outline)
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
    """The selected, ringed or large points get markers over the image, unless so many would hide it."""
    large = None if cloud.sizes is None else cloud.sizes > 1
    for flags in (selected, cloud.ringed, large):
        if flags is not None and 0 < len(chosen := in_view[flags[in_view]]) <= MAX_MARKERS // 2:
            return chosen
    return in_view[:0]


def _enclosed(cloud: Cloud, view: View, outline: Floats, progress: Progress) -> Ints:
    """The ids of the rows inside an outline. It is filled in a mask, so a long lasso is as fast as a box."""
    width, height = view.device_size
    corner = view.range.left, view.range.top
    to_pixels = width / view.range.width, -height / view.range.height
    mask = QImage(width + 1, height + 1, QImage.Format.Format_Grayscale8)
    mask.fill(0)
    with QPainter(mask) as painter:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(Qt.GlobalColor.white)
        painter.drawPolygon(QPolygonF([QPointF(x, y) for x, y in (outline - corner) * to_pixels]))
    is_inside = np.frombuffer(mask.constBits(), np.uint8).reshape(height + 1, -1) > 0
    near = cloud.within(view.range)
    points = np.column_stack([cloud.x.coordinates[near], cloud.y.coordinates[near]])
    columns, rows = ((points - corner) * to_pixels).astype(np.intp).T
    return cloud.data.row_ids[near[is_inside[rows, columns]]]


def _row_text(cloud: Cloud, position: int) -> str:
    """A row's values for its tooltip, with the plotted attributes first."""
    row, schema = cloud.data.take([position]), cloud.data.schema
    scales = [*cloud.scales, cloud.colouring.scale]
    plotted = [schema.find(scale.attribute.name) for scale in scales if scale]
    wanted = dict.fromkeys([*plotted, schema.class_index, *range(len(schema.attributes))])
    listed = [index for index in wanted if index is not None][:_MAX_TOOLTIP_VALUES]
    is_wrong = cloud.wrong is not None and cloud.wrong[position]
    lines = [f"Row {row.row_ids[0] + 1:,}{', misclassified' if is_wrong else ''}"]
    lines += [
        f"{row.attributes[a].name[:60]}: {row.attributes[a].text(row.column(a)[0])[:60]}" for a in listed
    ]
    if len(listed) < len(schema.attributes):
        lines.append(f"and {len(schema.attributes) - len(listed):,} more")
    return "\n".join(lines)
