"""A pair of axes that can be panned, zoomed and drawn on, by mouse or keyboard. Layers paint the inside."""

from collections.abc import Callable
from typing import Literal

from PySide6.QtCore import QEvent, QMarginsF, QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QContextMenuEvent,
    QFontMetricsF,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QPolygonF,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QWidget

from explorer.presentation.plots.scale import Scale, Window
from explorer.ui import theme
from explorer.ui.views.scatter.frame import Axes, Frame
from explorer.ui.views.scatter.legend import Heading, Legend
from explorer.ui.widgets.export import Picture, copy_by_key, export_menu
from explorer.ui.widgets.text_painting import translucent

Tool = Literal["pan", "box", "lasso"]
Layer = Callable[[QPainter, Frame], None]
Key, Modifier = Qt.Key, Qt.KeyboardModifier

PAGE_MARGINS = QMarginsF(8, 6, 12, 4)
_CLICK_REACH = 4
KEY_STEPS = {Key.Key_Left: (-1, 0), Key.Key_Right: (1, 0), Key.Key_Up: (0, 1), Key.Key_Down: (0, -1)}
_KEY_ZOOMS = {Key.Key_Plus: 1.4, Key.Key_Equal: 1.4, Key.Key_Minus: 1 / 1.4}


class Canvas(QWidget):
    reframed = Signal()
    """Other places are in view, or at another size."""
    clicked = Signal(QPointF, bool)
    """With whether Shift or Ctrl was held, to add to a selection."""
    outlined = Signal(QPolygonF, bool)
    hovered = Signal(object)
    """A point, or None."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setAccessibleDescription(
            "Arrows move, plus and minus zoom, Home shows all, Enter selects all in view."
        )
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMouseTracking(True)
        self.setMinimumSize(200, 160)
        self.layers: list[Layer] = []
        self.export_menu = export_menu(self, name, self.picture)
        copy_by_key(self, self.export_menu)
        self.export_menu.addAction("Show all points", self.fit)
        self.scales: tuple[Scale, Scale] | None = None
        self.frame = Frame(QRectF(0, 0, 1, 1), Window(0, 1, 0, 1))
        self.heading = Heading()
        self._tool: Tool = "pan"
        self._dragging: Tool | None = None
        self._trail: list[QPointF] = []
        self._has_moved = False
        self._lay_out(self.frame.window)

    def set_scales(self, scales: tuple[Scale, Scale], heading: Heading) -> None:
        """The zoom is kept if the scales are the same."""
        window = self.frame.window if scales == self.scales else Window.around(*scales)
        self.scales, self.heading = scales, heading
        self._lay_out(window)

    def set_tool(self, tool: Tool) -> None:
        self._tool = tool
        self.setCursor(Qt.CursorShape.ArrowCursor if tool == "pan" else Qt.CursorShape.CrossCursor)

    def fit(self) -> None:
        if self.scales:
            self._lay_out(Window.around(*self.scales))

    def picture(self) -> Picture:
        return Picture(self, QSizeF(self.size()), lambda painter: self._paint(painter, is_exported=True))

    def _lay_out(self, window: Window) -> None:
        self.legend = Legend(self.heading, QRectF(self.rect()).marginsRemoved(PAGE_MARGINS), self.font())
        if self.scales:
            self._axes = Axes(self.scales, window, self.legend.room, QFontMetricsF(self.font()))
            before, self.frame = self.frame, self._axes.frame
            self.update()
            if self.frame != before:
                self.reframed.emit()

    def _paint(self, painter: QPainter, is_exported: bool) -> None:
        if not self.scales:
            return
        self._axes.paint_grid(painter)
        for layer in self.layers:
            painter.save()
            painter.setClipRect(self.frame.area)
            layer(painter, self.frame._replace(is_exported=is_exported))
            painter.restore()
        self._axes.paint(painter)
        self.legend.paint(painter)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.colours.value.surface))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self._paint(painter, is_exported=False)
            if self._dragging in ("box", "lasso") and self._has_moved:
                painter.setPen(QPen(QColor(theme.colours.value.accent), 1.5))
                painter.setBrush(translucent(theme.colours.value.accent, 0.15))
                painter.drawPolygon(self._outline())

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out(self.frame.window)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.MiddleButton:
            self._dragging = "pan"
        elif event.button() == Qt.MouseButton.LeftButton:
            self._dragging = "box" if self._tool == "pan" and _is_adding(event) else self._tool
        self._trail, self._has_moved = [event.position()], False
        self.hovered.emit(None)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = event.position()
        if self._dragging is None:
            self.hovered.emit(point)
        elif (point - self._trail[-1]).manhattanLength() > (0 if self._has_moved else _CLICK_REACH):
            self._has_moved = True
            if self._dragging == "pan":
                (x, y), (to_x, to_y) = self.frame.place(self._trail.pop()), self.frame.place(point)
                self._lay_out(self.frame.window.moved(x - to_x, y - to_y))
            self._trail.append(point)
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._dragging and not self._has_moved and event.button() == Qt.MouseButton.LeftButton:
            self.clicked.emit(event.position(), _is_adding(event))
        elif self._dragging in ("box", "lasso") and (outline := self._outline()).size() > 2:
            self.outlined.emit(outline, _is_adding(event))
        self._dragging = None
        self.update()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.fit()

    def leaveEvent(self, event: QEvent) -> None:
        self.hovered.emit(None)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.hovered.emit(None)
        self._zoom(1.25 ** (event.angleDelta().y() / 120), event.position())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, window = Key(event.key()), self.frame.window
        if key in KEY_STEPS:
            right, up = KEY_STEPS[key]
            self._lay_out(window.moved(right * window.width / 10, up * window.height / 10))
        elif key in _KEY_ZOOMS:
            self._zoom(_KEY_ZOOMS[key], self.frame.area.center())
        elif key in (Key.Key_Home, Key.Key_0):
            self.fit()
        elif key in (Key.Key_Return, Key.Key_Enter):
            self.outlined.emit(_corners(self.frame.area), _is_adding(event))
        else:
            super().keyPressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self.export_menu.popup(event.globalPos())

    def _zoom(self, factor: float, about: QPointF) -> None:
        self._lay_out(self.frame.window.zoomed(factor, *self.frame.place(about)).moved(0, 0))

    def _outline(self) -> QPolygonF:
        if self._dragging == "box":
            return _corners(QRectF(self._trail[0], self._trail[-1]).normalized())
        return QPolygonF(self._trail)


def _corners(box: QRectF) -> QPolygonF:
    return QPolygonF([box.topLeft(), box.topRight(), box.bottomRight(), box.bottomLeft()])


def _is_adding(event: QMouseEvent | QKeyEvent) -> bool:
    return bool(event.modifiers() & (Modifier.ShiftModifier | Modifier.ControlModifier))
