"""A chart: lines, points or bars, with error bars, a marked x and points that can be chosen."""

import math

import numpy as np
from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, QSize, QSizeF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QContextMenuEvent,
    QFont,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
)
from PySide6.QtWidgets import QSizePolicy, QToolTip, QWidget

from explorer.core.arrays import Floats
from explorer.learners.sections import Chart, Series
from explorer.ui import theme
from explorer.ui.views.sections.axis import Axis
from explorer.ui.views.sections.block import Block, Hit
from explorer.ui.widgets.controls import tooltip
from explorer.ui.widgets.export import Picture, export_menu
from explorer.ui.widgets.panel import watch
from explorer.ui.widgets.text_painting import (
    CENTRE,
    RIGHT,
    Legend,
    one_line,
    translucent,
    write,
    write_upwards,
)

_MOST_SERIES = 20
_MOST_POINTS = 600
"""Of one series. There are no more pixels to tell them apart."""
_MARGIN = 10


class ChartBlock(Block):
    def __init__(self, font: QFont, chart: Chart) -> None:
        self.series = chart.series[:_MOST_SERIES]
        cut = f"The first {_MOST_SERIES} of {len(chart.series):,} series. " * (
            len(chart.series) > _MOST_SERIES
        )
        super().__init__(font, chart.title, cut + chart.caption)
        self.chart = chart
        self.current: int | None = None
        """The point that is ringed in every series."""
        self.plot = QRectF()

    def arrange_body(self, width: float) -> float:
        return min(max(0.42 * width, 170), 250) + self._legend(width).height

    def arrange(self, width: float, height: float | None = None) -> None:
        super().arrange(width, height)
        bars = [series for series in self.series if series.style == "bars"]
        xs = np.concatenate([np.empty(0), *(series.x for series in self.series)])
        ys = [
            s.y + sign * np.nan_to_num(0 if s.spread is None else s.spread)
            for s in self.series
            for sign in (-1, 1)
        ]
        padding = 0.3 if bars and not self.chart.logarithmic_x else 0
        self._x = Axis(xs, self.chart.logarithmic_x, padding, self.chart.x_is_date)
        self._y = Axis(np.concatenate([np.zeros(len(bars)), *ys]))
        top = self.body.top() + self._legend(width).height + 4
        bottom = self.body.bottom() - (2 if self.chart.x_label else 1) * self.line - 6
        self._y_ticks = self._y.ticks(int((bottom - top) / 26))
        left = self.line + 10 + max((self.metrics.horizontalAdvance(t) for _, t in self._y_ticks), default=0)
        self.plot = QRectF(left, top, max(width - left - 6, 1), max(bottom - top, 1))

    def places(self, series: Series) -> tuple[Floats, Floats]:
        """Where each of its points is drawn."""
        return self._across(series.x), self._up(series.y)

    def _across(self, x: Floats) -> Floats:
        return self.plot.left() + self._x.fractions(x) * self.plot.width()

    def _up(self, y: Floats) -> Floats:
        return self.plot.bottom() - self._y.fractions(y) * self.plot.height()

    def _colour(self, number: int) -> QColor:
        if (label := self.series[number].class_index) is not None:
            return theme.class_colour(label)
        colours = theme.colours.value
        plain = (colours.accent, colours.muted, colours.error, colours.warning, colours.text)
        return QColor(plain[sum(s.class_index is None for s in self.series[:number]) % len(plain)])

    def _legend(self, width: float) -> Legend:
        named = [(s.name, self._colour(number)) for number, s in enumerate(self.series) if s.name]
        return Legend(self.font, named if len(self.series) > 1 else [], width)

    def paint_body(self, painter: QPainter, visible: QRectF, scrolled: float) -> None:
        self._legend(self.width).paint(painter, self.body.topLeft())
        self._paint_axes(painter)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if self.chart.marked_x is not None:
            x = self._across(np.array([self.chart.marked_x], float))[0]
            if self.plot.left() <= x <= self.plot.right():
                painter.setPen(QPen(QColor(theme.colours.value.muted), 1, Qt.PenStyle.DashLine))
                painter.drawLine(QLineF(x, self.plot.top(), x, self.plot.bottom()))
        for number in reversed(range(len(self.series))):
            self._paint_series(painter, self.series[number], self._colour(number))

    def _paint_axes(self, painter: QPainter) -> None:
        colours, plot, line = theme.colours.value, self.plot, self.line
        for fraction, text in self._y_ticks:
            y = round(plot.bottom() - fraction * plot.height())
            painter.fillRect(QRectF(plot.left(), y, plot.width(), 1), QColor(colours.grid))
            write(painter, QRectF(0, y - line / 2, plot.left() - 5, line), text, RIGHT)
        painter.fillRect(QRectF(plot.left(), plot.bottom(), plot.width(), 1), QColor(colours.border))
        free_from = 0.0
        for fraction, text in self._x.ticks(int(plot.width() / 56)):
            x, length = round(plot.left() + fraction * plot.width()), self.metrics.horizontalAdvance(text)
            painter.fillRect(QRectF(x, plot.bottom(), 1, 4), QColor(colours.border))
            if (left := min(x - length / 2, self.width - length)) >= free_from:
                write(painter, QRectF(left, plot.bottom() + 4, length, line), text, CENTRE)
                free_from = left + length + 6
        below = QRectF(plot.left(), plot.bottom() + line + 5, plot.width(), line)
        write(painter, below, self.chart.x_label, CENTRE, colours.text)
        length = self.metrics.horizontalAdvance(one_line(self.chart.y_label))
        beside = QRectF(0, plot.top(), line, min(max(length, plot.height()), self.body.bottom() - plot.top()))
        write_upwards(painter, beside, self.chart.y_label, colours.text)

    def _paint_series(self, painter: QPainter, series: Series, colour: QColor) -> None:
        x, y = self.places(series)
        known = np.flatnonzero(np.isfinite(x + y))
        shown = np.union1d(known[:: math.ceil(len(known) / _MOST_POINTS) or 1], known[-1:])
        points = list(map(QPointF, x[shown].tolist(), y[shown].tolist()))
        room = self.plot.width() / max(len(points), 1)
        if series.style == "bars":
            base, half = self._up(np.zeros(1))[0], min(max(room * 0.33, 0.5), 16)
            for point in points:
                bar = QRectF(point.x() - half, point.y(), 2 * half, base - point.y())
                painter.fillRect(bar.normalized(), translucent(colour, 0.75))
        if series.spread is not None:
            painter.setPen(QPen(translucent(colour, 0.55), 1))
            cap = min(room / 4, 3)
            for point, top in zip(points, self._up(series.y + series.spread)[shown].tolist(), strict=True):
                if math.isfinite(top):
                    ends, at = (top, 2 * point.y() - top), point.x()
                    painter.drawLines(
                        [QLineF(at, ends[0], at, ends[1]), *(QLineF(at - cap, e, at + cap, e) for e in ends)]
                    )
        if series.style not in ("bars", "points"):
            style = Qt.PenStyle.DashLine if series.style == "dashed" else Qt.PenStyle.SolidLine
            painter.setPen(QPen(colour, 1.8, style, Qt.PenCapStyle.FlatCap, Qt.PenJoinStyle.RoundJoin))
            painter.drawPolyline(points)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour)
        if "points" in series.style or len(points) == 1:
            radius = min(max(room / 3, 1.5), 3.2)
            for point in points:
                painter.drawEllipse(point, radius, radius)
        if self.current is not None and self.current in known:
            painter.setPen(QPen(colour, 2))
            painter.setBrush(QColor(theme.colours.value.surface))
            painter.drawEllipse(QPointF(x[self.current], y[self.current]), 4.5, 4.5)

    def hit(self, point: QPointF, scrolled: float = 0) -> Hit:
        """The nearest point, going by x far more than by y, so that a click need not be exact."""
        candidates = []
        for number, series in enumerate(
            self.series if self.plot.adjusted(-6, -6, 6, 6).contains(point) else ()
        ):
            x, y = self.places(series)
            distances = np.abs(x - point.x()) + 0.1 * np.abs(y - point.y())
            if np.isfinite(distances).any():
                candidates.append((np.nanmin(distances), number, int(np.nanargmin(distances))))
        if not candidates:
            return Hit()
        _, number, index = min(candidates)
        series = self.series[number]
        spread = "" if series.spread is None else f" ± {series.spread[index]:.3g}"
        name = one_line(series.name or self.chart.y_label)
        place = f"{one_line(self.chart.x_label or 'At')}: {self.chart.x_text(series.x[index])}"
        return Hit(f"{place}\n{name}: {series.y_text(index)}{spread}", index)


class ChartView(QWidget):
    """One chart that fills its widget."""

    point_chosen = Signal(int)
    """The index, in its series, of the point that the user clicked or stepped to."""

    def __init__(self, name: str, clickable: bool = False) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self._is_clickable = clickable
        self.block = ChartBlock(self.font(), Chart("", "", "", ()))
        self.export_menu = export_menu(self, name, self.picture)
        watch(self, theme.colours, self.update)

    def set_chart(self, chart: Chart, current: int | None = None) -> None:
        """`current` is the index of a point to ring."""
        self.block = ChartBlock(self.font(), chart)
        self.block.current = current
        self.setAccessibleDescription(chart.caption)
        self.update()

    def place_of(self, index: int, series: int = 0) -> QPointF:
        x, y = self._arranged().places(self.block.series[series])
        return QPointF(x[index] + _MARGIN, y[index] + _MARGIN)

    def picture(self) -> Picture:
        return Picture(self, QSizeF(self.size()), self._paint)

    def minimumSizeHint(self) -> QSize:
        return QSize(160, 140)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.colours.value.surface))
            self._paint(painter)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        hit = self._hit(event)
        is_live = self._is_clickable and hit.is_clickable
        self.setCursor(Qt.CursorShape.PointingHandCursor if is_live else Qt.CursorShape.ArrowCursor)
        QToolTip.showText(event.globalPosition().toPoint(), tooltip(hit.tip), self)

    def leaveEvent(self, event: QEvent) -> None:
        QToolTip.hideText()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (index := self._hit(event).point) is not None:
            self._choose(index)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        step = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}.get(Qt.Key(event.key()))
        if not (step and self.block.series and len(x := self.block.series[0].x)):
            super().keyPressEvent(event)
            return
        start = self.block.current
        if start is None:
            start = int(np.abs(x - (self.block.chart.marked_x or 0)).argmin())
        self._choose(min(max(start + step, 0), len(x) - 1))

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self.export_menu.popup(event.globalPos())

    def _choose(self, index: int) -> None:
        if self._is_clickable:
            self.block.current = index
            self.update()
            self.point_chosen.emit(index)

    def _hit(self, event: QMouseEvent) -> Hit:
        return self._arranged().hit(event.position() - QPointF(_MARGIN, _MARGIN))

    def _arranged(self) -> ChartBlock:
        self.block.arrange(self.width() - 2 * _MARGIN, self.height() - 2 * _MARGIN)
        return self.block

    def _paint(self, painter: QPainter) -> None:
        painter.translate(_MARGIN, _MARGIN)
        self._arranged().paint(painter, QRectF(self.rect()))
