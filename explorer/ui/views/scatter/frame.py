"""Where a window of places lies on the page, and the axes around it."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPen, QPolygonF

from explorer.presentation.plots.scale import Scale, Window
from explorer.presentation.plots.ticks import Tick, ticks
from explorer.ui import theme
from explorer.ui.widgets.text_painting import CENTRE, RIGHT, write, write_upwards

_WIDEST_LABEL = 110
_TICK = 4


class Frame(NamedTuple):
    area: QRectF
    window: Window
    is_exported: bool = False
    """Whether it is drawn for a file, where shapes should stay shapes."""

    def pixels(self, x: Any, y: Any) -> tuple[Any, Any]:
        """Of a place, or of arrays of them."""
        area, window = self.area, self.window
        return (
            area.left() + (x - window.left) * (area.width() / window.width),
            area.top() + (window.top - y) * (area.height() / window.height),
        )

    def point(self, x: float, y: float) -> QPointF:
        return QPointF(*self.pixels(x, y))

    def polygon(self, places: Iterable[Any]) -> QPolygonF:
        return QPolygonF([self.point(x, y) for x, y in places])

    def rectangle(self, window: Window) -> QRectF:
        return QRectF(self.point(window.left, window.top), self.point(window.right, window.bottom))

    def place(self, point: QPointF) -> tuple[float, float]:
        area, window = self.area, self.window
        return (
            window.left + (point.x() - area.left()) / area.width() * window.width,
            window.top - (point.y() - area.top()) / area.height() * window.height,
        )

    def around(self, point: QPointF, reach: float) -> Window:
        offset = QPointF(reach, reach)
        (left, top), (right, bottom) = self.place(point - offset), self.place(point + offset)
        return Window(left, right, bottom, top)

    def size(self, ratio: float = 1.0) -> tuple[int, int]:
        """In pixels, at so many to a logical one."""
        return max(1, round(self.area.width() * ratio)), max(1, round(self.area.height() * ratio))


class Axes:
    """Laid out inside `room`, which leaves `frame` for the points."""

    def __init__(
        self, scales: tuple[Scale, Scale], window: Window, room: QRectF, metrics: QFontMetricsF
    ) -> None:
        self._scales, self._room, self._line = scales, room, metrics.height()
        x, y = scales
        height = max(room.height() - 2 * self._line - 2 * _TICK, 1)
        spacing = self._line * (2.0 if y.attribute.is_numeric else 1.1)
        self._up = ticks(y, window.bottom, window.top, int(height / spacing))
        # In steps, so that the plot stays still while the numbers change under a drag.
        margin = self._line + 3 * _TICK + 12 * (_widest(self._up, metrics, room.width() / 4) // 12 + 1)
        width = max(room.width() - margin, 1)
        self._across = ticks(
            x, window.left, window.right, int(width / (55 if x.attribute.is_numeric else 16))
        )
        needed = _widest(self._across, metrics, width) + 10
        if needed * len(self._across) > width:
            most = width / (needed if x.attribute.is_numeric else min(needed, 44))
            self._across = ticks(x, window.left, window.right, int(most))
        self.frame = Frame(
            QRectF(round(room.left() + margin), round(room.top()), int(width), int(height)), window
        )

    def paint_grid(self, painter: QPainter) -> None:
        painter.setPen(QPen(QColor(theme.colours.value.grid), 1))
        _rule(painter, self.frame, [tick.place for tick in self._across], [tick.place for tick in self._up])

    def paint(self, painter: QPainter) -> None:
        colours, area, line, (x, y) = theme.colours.value, self.frame.area, self._line, self._scales
        paint_gutters(painter, self.frame, self._scales)
        painter.setPen(QPen(QColor(colours.border), 1))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRect(area.adjusted(-0.5, -0.5, 0.5, 0.5))
        self._write_across(painter)
        start, above = self._room.left() + line + _TICK, area.bottom() + line
        for tick in self._up:
            middle = self.frame.pixels(0, tick.place)[1]
            if middle <= above - 0.9 * line:
                box = QRectF(start, middle - line / 2, area.left() - start - _TICK - 1, line)
                write(painter, box, tick.text, RIGHT, colours.muted)
                above = middle
        below = QRectF(area.left(), self._room.bottom() - line, area.width(), line)
        write(painter, below, x.attribute.name, CENTRE, colours.text)
        beside = QRectF(self._room.left(), area.top(), line, area.height())
        write_upwards(painter, beside, y.attribute.name, colours.text)

    def _write_across(self, painter: QPainter) -> None:
        metrics, area = QFontMetricsF(painter.font()), self.frame.area
        middles = [self.frame.pixels(tick.place, 0)[0] for tick in self._across]
        share = middles[-1] - middles[-2] - 4 if len(middles) > 1 else area.width()
        taken = self._room.left()
        for tick, middle in zip(self._across, middles, strict=True):
            width = metrics.horizontalAdvance(tick.text) + 1
            width = width if self._scales[0].attribute.is_numeric else min(width, share)
            box = QRectF(middle - width / 2, area.bottom() + _TICK, width, self._line)
            if box.left() >= taken and box.right() <= self._room.right() + 10:
                write(painter, box, tick.text, CENTRE, theme.colours.value.muted)
                taken = box.right() + (12 if self._scales[0].attribute.is_numeric else 3)


def paint_gutters(painter: QPainter, frame: Frame, scales: tuple[Scale, Scale]) -> None:
    """The lines that set the missing values apart."""
    painter.setPen(QPen(QColor(theme.colours.value.muted), 1, Qt.PenStyle.DotLine))
    _rule(painter, frame, *([0.0] * scale.has_missing for scale in scales))


def _rule(painter: QPainter, frame: Frame, across: list[float], up: list[float]) -> None:
    area = frame.area
    for place in across:
        if area.left() < (x := int(frame.pixels(place, 0)[0]) + 0.5) < area.right():
            painter.drawLine(QLineF(x, area.top(), x, area.bottom()))
    for place in up:
        if area.top() < (y := int(frame.pixels(0, place)[1]) + 0.5) < area.bottom():
            painter.drawLine(QLineF(area.left(), y, area.right(), y))


def _widest(found: list[Tick], metrics: QFontMetricsF, most: float) -> float:
    return min(max((metrics.horizontalAdvance(tick.text) for tick in found), default=0), _WIDEST_LABEL, most)
