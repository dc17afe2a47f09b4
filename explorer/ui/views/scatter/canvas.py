"""The axes of a scatter plot, with its legend, its layers of items and its keyboard controls."""

import enum
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPen, QPolygonF

from explorer.presentation.plots.scale import Scale, View, ViewRange
from explorer.ui import theme
from explorer.ui.views.scatter.items import curve
from explorer.ui.views.scatter.view_box import ScatterViewBox, Tool, corners, is_adding
from explorer.ui.widgets.picture_menu import copy_by_key
from explorer.ui.widgets.plot import Plot
from explorer.ui.widgets.plot_legend import Heading
from explorer.ui.widgets.text_painting import translucent

Key = Qt.Key

KEY_STEPS = {Key.Key_Left: (-1, 0), Key.Key_Right: (1, 0), Key.Key_Up: (0, 1), Key.Key_Down: (0, -1)}
_KEY_ZOOMS = {Key.Key_Plus: 1.4, Key.Key_Equal: 1.4, Key.Key_Minus: 1 / 1.4}
HOVER_RADIUS = 7
WHOLE_AXIS = (-8, 9)
"""Coordinates beyond any that can be in view."""

Layer = enum.IntEnum("Layer", "SHADING RESAMPLES SHAPES DENSITY POINTS BORDERS ANNOTATIONS MISSING_LINES")
"""From the bottom to the top."""


class Canvas(Plot):
    view_changed = Signal()
    clicked = Signal(QPointF, bool)
    """The pixel, and whether the click adds to the selection."""
    outlined = Signal(object, bool)
    """The (x, y) coordinates of the corners of a rectangle or lasso, and whether it adds to the selection."""
    hovered = Signal(object)
    """The pixel under the mouse, or None."""

    def __init__(self, name: str) -> None:
        self.scales: tuple[Scale, Scale] | None = None
        self.hovered_point: tuple[float, float] | None = None
        self.layers: dict[Layer, Sequence[pg.GraphicsObject]] = {}
        super().__init__(name, ScatterViewBox(), margin=6)
        self.setAccessibleDescription(
            "Arrows move, plus and minus zoom, Home shows all, Enter selects all in view."
        )
        self.setMinimumSize(200, 160)
        self.setAntialiasing(False)  # for a crisp frame; the curves and markers smooth themselves
        self.set_grid(x=True, y=True)
        copy_by_key(self, self.export_menu)
        self.export_menu.addAction("Show all points", self.fit)
        self.view = View(ViewRange(0, 1, 0, 1), 1, 1)
        self.view_box.sigRangeChanged.connect(self._update_view)
        self.view_box.sigResized.connect(self._update_view)
        self.view_box.outlined.connect(self._emit_outline)
        self.plotItem.mouseDragEvent = self.view_box.mouseDragEvent  # a drag may start in a margin
        self.scene().minDragTime = math.inf  # a slow click is still a click
        self.scene().sigMouseClicked.connect(self._click)

    def set_scales(self, scales: tuple[Scale, Scale], heading: Heading) -> None:
        """The zoom is kept if the scales are the same."""
        is_new, self.scales = scales != self.scales, scales
        if is_new:
            self.x_axis.set_scale(scales[0])
            self.y_axis.set_scale(scales[1])
            self.fit()
        colours = theme.colours.value
        self.view_box.setBorder(colours.border)
        lines = zip(scales, [((0, 0), WHOLE_AXIS), (WHOLE_AXIS, (0, 0))], strict=True)
        pen = missing_line_pen()
        self.set_layer(Layer.MISSING_LINES, [curve(*line, pen) for scale, line in lines if scale.has_missing])
        self.set_texts(heading)
        self.lay_out()

    def set_layer(self, layer: Layer, items: Sequence[pg.GraphicsObject]) -> None:
        """Replace the items of a layer. Later items are drawn over earlier ones."""
        for item in self.layers.get(layer, ()):
            self.view_box.removeItem(item)
        self.layers[layer] = items
        for item in items:
            item.setZValue(layer)
            self.view_box.addItem(item, ignoreBounds=True)

    def set_tool(self, tool: Tool) -> None:
        self.view_box.tool = tool
        self.viewport().setCursor(Qt.CursorShape.ArrowCursor if tool == "pan" else Qt.CursorShape.CrossCursor)

    def fit(self) -> None:
        if self.scales:
            left, right, bottom, top = ViewRange.around(*self.scales)
            self.view_box.setRange(xRange=(left, right), yRange=(bottom, top), padding=0)

    def drawForeground(self, painter: QPainter, exposed: QRectF | QRect) -> None:
        """Feedback for the mouse. It is not an item, so it is never exported."""
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        accent = QColor(theme.colours.value.accent)
        if self.hovered_point:
            painter.setPen(QPen(accent, 2))
            centre = self.view_box.mapViewToScene(QPointF(*self.hovered_point))
            painter.drawEllipse(centre, HOVER_RADIUS + 1, HOVER_RADIUS + 1)
        painter.setPen(QPen(accent, 1.5))
        painter.setBrush(translucent(accent, 0.15))
        painter.drawPolygon(self.view_box.outline)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        # The menu takes the right button's release, so pyqtgraph would think that it is still down.
        if event.button() != Qt.MouseButton.RightButton:
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        self.hovered.emit(None if event.buttons() else event.position())

    def leaveEvent(self, event: QEvent) -> None:
        self.hovered.emit(None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, view_range = event.key(), self.view.range
        if key in KEY_STEPS:
            right, up = KEY_STEPS[Key(key)]
            self.view_box.translateBy(x=right * view_range.width / 10, y=up * view_range.height / 10)
        elif key in _KEY_ZOOMS:
            self.view_box.scaleBy([1 / _KEY_ZOOMS[Key(key)]] * 2)
        elif key in (Key.Key_Home, Key.Key_0):
            self.fit()
        elif key in (Key.Key_Return, Key.Key_Enter):
            self._emit_outline(corners(self.area()), is_adding(event))
        else:
            event.ignore()
        self.view_box.keep_data_in_view()

    def _update_view(self) -> None:
        x_range, y_range = self.view_box.viewRange()
        width, height = max(self.view_box.width(), 1), max(self.view_box.height(), 1)
        view = View(ViewRange(*x_range, *y_range), width, height, self.devicePixelRatioF())
        if view != self.view:
            self.view = view
            self.hovered.emit(None)
            self.view_changed.emit()

    def _click(self, event: Any) -> None:
        if event.double():
            self.fit()
        elif event.button() == Qt.MouseButton.LeftButton:
            self.clicked.emit(QPointF(event.scenePos()), is_adding(event))

    def _emit_outline(self, pixels: QPolygonF, adds: bool) -> None:
        points = self.view_box.mapSceneToView(pixels).toList()
        self.outlined.emit(np.array([(point.x(), point.y()) for point in points]), adds)


def missing_line_pen() -> QPen:
    """For the line that separates the missing values from the others."""
    return QPen(QColor(theme.colours.value.muted), 1, Qt.PenStyle.DotLine)
