"""A large histogram, whose bars can be chosen."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFontMetricsF, QKeyEvent, QMouseEvent, QPainter, QResizeEvent

from explorer.core.text.number_format import amount
from explorer.presentation.plots.ticks import Tick, round_numbers
from explorer.ui import theme
from explorer.ui.views.histogram.bars import Bars
from explorer.ui.widgets.controls import tooltip
from explorer.ui.widgets.plot import BarGraph, Plot
from explorer.ui.widgets.text_painting import CENTRE, LEFT, write

_STEPS = {Qt.Key.Key_Left: -1, Qt.Key.Key_Up: -1, Qt.Key.Key_Right: 1, Qt.Key.Key_Down: 1}


class HistogramView(Plot):
    """Along one axis the bars span 0 to 1. Along the other, the longest bar ends at 1."""

    bar_chosen = Signal(object)
    """The index of a bar, or None."""
    bars: Bars | None = None  # set here, as pyqtgraph resizes the widget before `__init__` ends

    def __init__(self) -> None:
        super().__init__("Histogram", margin=2)
        self.setMinimumSize(220, 140)
        self.setCacheMode(self.CacheModeFlag.CacheNone)  # the background shows the chosen bar
        self.y_axis.label_share = 0.45
        self.chosen: int | None = None
        self._hovered: int | None = None
        self._is_horizontal = False

    def show_bars(self, bars: Bars) -> None:
        self.bars, self.chosen, self._hovered = bars, None, None
        self._draw()

    def apply_theme(self) -> None:
        super().apply_theme()
        self._draw()

    def strips(self) -> list[QRectF]:
        """The pixels that belong to each bar. Those of a horizontal bar include its label."""
        count = self.bars.count if self.bars and self.bars.totals.any() else 0
        area = self.area()
        if self._is_horizontal:
            height = area.height() / (count or 1)
            return [QRectF(0, area.y() + bar * height, area.right(), height) for bar in range(count)]
        width = area.width() / (count or 1)
        return [QRectF(area.x() + bar * width, area.y(), width, area.height()) for bar in range(count)]

    def drawBackground(self, painter: QPainter, exposed: QRectF) -> None:
        super().drawBackground(painter, exposed)
        colours, strips = theme.colours.value, self.strips()
        for bar, colour in ((self._hovered, colours.window), (self.chosen, colours.highlight)):
            if bar is not None:
                painter.fillRect(strips[bar], QColor(colour))

    def paint_texts(self, painter: QPainter) -> None:
        """Also write the total of each bar beyond its end, if the totals fit."""
        super().paint_texts(painter)
        if (bars := self.bars) is None or not (strips := self.strips()):
            write(painter, QRectF(self.rect()), "No values" if bars else "", CENTRE)
            return
        metrics, texts = self.fontMetrics(), [amount(total) for total in bars.totals]
        totals_fit = metrics.horizontalAdvance(max(texts, key=len)) < strips[0].width()
        for strip, text, share in zip(strips, texts, bars.lengths, strict=True):
            end = self.view_box.mapViewToScene(QPointF(share, share))
            if self._is_horizontal:
                write(painter, QRectF(end.x() + 4, strip.y(), strip.width(), strip.height()), text, LEFT)
            elif totals_fit and (share or bars.histogram.edges is None):
                above = QRectF(strip.x(), end.y() - metrics.height() - 1, strip.width(), metrics.height())
                write(painter, above, text, CENTRE)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._draw()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.bars and (bar := self._bar_at(event.position())) != self._hovered:
            self._hovered = bar
            self.setToolTip("" if bar is None else tooltip(self.bars.describe(bar)))
            self.viewport().update()

    def leaveEvent(self, event: QEvent) -> None:
        self._hovered = None
        self.viewport().update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            bar = self._bar_at(event.position())
            self._choose(None if bar == self.chosen else bar)

    mouseDoubleClickEvent = mousePressEvent

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if (step := _STEPS.get(Qt.Key(event.key()))) and (count := len(self.strips())):
            self._choose(0 if self.chosen is None else (self.chosen + step) % count)
        else:
            event.ignore()

    def _bar_at(self, pixel: QPointF) -> int | None:
        return next((bar for bar, strip in enumerate(self.strips()) if strip.contains(pixel)), None)

    def _choose(self, bar: int | None) -> None:
        if bar != self.chosen:
            self.chosen = bar
            self.viewport().update()
            self.bar_chosen.emit(bar)

    def _draw(self) -> None:
        if (bars := self.bars) is None:
            return
        self.view_box.clear()
        self.set_texts(bars.heading())
        has_values = bool(bars.totals.any())
        for axis in (self.x_axis, self.y_axis):
            axis.setVisible(has_values)
        if has_values:
            self._set_axes(bars)
            self._add_bars(bars)

    def _set_axes(self, bars: Bars) -> None:
        metrics, longest = QFontMetricsF(self.font()), float(bars.totals.max())
        height = self.height() - self.legend.free_area.top() - 3 * metrics.height()
        self._is_horizontal = horizontal = bars.is_horizontal(metrics, self.width() - 70, height)

        def weight_ticks(start: float, end: float, count: int) -> list[Tick]:
            if bars.shows_shares:
                return [
                    Tick(percent / 100, f"{percent} %") for percent in range(0, 101, 25 if count > 4 else 50)
                ]
            texts = round_numbers(0, end * longest, min(count, 7), whole_numbers=longest >= 1)
            return [Tick(weight / longest, text) for weight, text in texts.items()]

        bar_axis, weight_axis = (self.y_axis, self.x_axis) if horizontal else (self.x_axis, self.y_axis)
        bar_axis.set_title("" if horizontal else bars.attribute.name)
        bar_axis.set_tick_finder(
            lambda start, end, count: bars.ticks(bars.count if horizontal else count),
            is_nominal=bars.histogram.codes is not None,
            is_dense=True,
        )
        weight_axis.set_title("Share of rows" if bars.shows_shares else "Rows")
        weight_axis.set_tick_finder(weight_ticks)
        self.set_grid(x=horizontal, y=not horizontal)
        self.view_box.invertY(horizontal)  # the first label is at the top
        # Leave space for the total that is written beyond the longest bar.
        area, total_width = self.area(), metrics.horizontalAdvance(amount(longest) + ".0") + 8
        spare = total_width / max(area.width(), 1) if horizontal else metrics.height() / max(area.height(), 1)
        weights = (0, 1 / (1 - min(spare, 0.5)))
        x_range, y_range = (weights, (0, 1)) if horizontal else ((0, 1), weights)
        self.view_box.setRange(xRange=x_range, yRange=y_range, padding=0)

    def _add_bars(self, bars: Bars) -> None:
        size, horizontal = self.to_pixel(1, 1) - self.to_pixel(0, 0), self._is_horizontal
        width, height = max(abs(size.x()), 1), max(abs(size.y()), 1)
        across, along = (height, width) if horizontal else (width, height)
        middles, stacks = (np.arange(bars.count) + 0.5) / bars.count, bars.stacks(along) / along
        thickness = bars.thickness(across / bars.count) / across
        bar, series = np.nonzero(bars.histogram.weights)
        start, end = stacks[bar, series], stacks[bar, series + 1]
        palette = [pg.mkBrush(bars.colour(each)) for each in range(stacks.shape[1] - 1)]
        brushes = [palette[each] for each in series]
        if horizontal:
            item = BarGraph(y=middles[bar], height=thickness, x0=start, x1=end, brushes=brushes)
        else:
            item = BarGraph(x=middles[bar], width=thickness, y0=start, y1=end, brushes=brushes)
        self.view_box.addItem(item)
