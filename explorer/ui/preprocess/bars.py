"""Drawing one histogram, large or as a thumbnail, with its bars stacked by class."""

import math
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter

from explorer.core.text.number_format import amount
from explorer.data.schema import Attribute
from explorer.data.summary import Histogram
from explorer.ui import theme
from explorer.ui.widgets.text_painting import Legend, write

Align = Qt.AlignmentFlag
_LONGEST_LABEL = 200
_WIDEST_BAR = 96


def series_colour(bars: Histogram, series: int) -> QColor:
    if not bars.series:
        return QColor(theme.colours.value.accent)
    return QColor(theme.colours.value.muted) if series == bars.unlabelled else theme.class_colour(series)


def paint_legend(painter: QPainter, area: QRectF, bars: Histogram) -> float:
    """In as many lines as it needs. Returns their height."""
    entries = [(name, series_colour(bars, series)) for series, name in enumerate(bars.series)]
    legend = Legend(painter.font(), entries, area.width())
    legend.paint(painter, area.topLeft())
    return legend.height


@dataclass(frozen=True, eq=False)
class Bars:
    attribute: Attribute
    histogram: Histogram

    def label(self, bar: int) -> str:
        edges, codes = self.histogram.edges, self.histogram.codes
        if codes is not None:
            return self.attribute.labels[codes[bar]]
        assert edges is not None
        if self.histogram.is_of_single_values:
            return self._number(edges[bar] / 2 + edges[bar + 1] / 2)
        return f"{self._number(edges[bar])} to under {self._number(edges[bar + 1])}"

    def describe(self, bar: int) -> str:
        weights = self.histogram.weights[bar]
        parts = [f"{name}: {amount(w)}" for name, w in zip(self.histogram.series, weights, strict=False) if w]
        return "\n".join([self.label(bar)[:_LONGEST_LABEL], f"Rows: {amount(weights.sum())}", *parts])

    def paint(self, painter: QPainter, area: QRectF, is_thumbnail: bool = False) -> list[QRectF]:
        """Returns the strip that belongs to each bar. Labels too long to stand side by side get rows."""
        if not self.histogram.weights.any():
            write(painter, area, "No values", Align.AlignCenter)
            return []
        metrics, count = QFontMetricsF(painter.font()), len(self.histogram.weights)
        if self.histogram.codes is not None:
            widest = max(metrics.horizontalAdvance(self.label(bar)[:_LONGEST_LABEL]) for bar in range(count))
            is_crowded = (widest + 6) * count > area.width() - (0 if is_thumbnail else 60)
            if is_crowded and count * (metrics.height() - 2) <= area.height():
                return self._paint_rows(painter, area, min(widest, area.width() * 0.45))
        return self._paint_columns(painter, area, is_thumbnail)

    def _number(self, value: float) -> str:
        return self.attribute.text(value) if self.attribute.kind == "date" else f"{value + 0.0:.10g}"

    def _paint_rows(self, painter: QPainter, area: QRectF, label_width: float) -> list[QRectF]:
        totals = self.histogram.weights.sum(axis=1)
        room = QFontMetricsF(painter.font()).horizontalAdvance(amount(totals.max()) + ".0") + 4
        left, pitch = area.left() + label_width + 8, min(area.height() / len(totals), 56)
        scale, strips = (area.right() - room - left) / totals.max(), []
        for bar, weights in enumerate(self.histogram.weights):
            strip = QRectF(area.left(), area.top() + bar * pitch, area.width(), pitch)
            names = QRectF(strip.left(), strip.top(), label_width, pitch)
            write(
                painter,
                names,
                self.label(bar),
                Align.AlignRight | Align.AlignVCenter,
                theme.colours.value.text,
            )
            ends = left + scale * np.concatenate([[0], weights.cumsum()])
            for series in np.flatnonzero(weights).tolist():
                piece = QRectF(
                    ends[series], strip.top() + pitch * 0.14, ends[series + 1] - ends[series], pitch * 0.72
                )
                painter.fillRect(piece, series_colour(self.histogram, series))
            write(
                painter,
                QRectF(ends[-1] + 4, strip.top(), room, pitch),
                amount(totals[bar]),
                Align.AlignVCenter,
            )
            strips.append(strip)
        return strips

    def _paint_columns(self, painter: QPainter, area: QRectF, is_thumbnail: bool) -> list[QRectF]:
        metrics, totals = QFontMetricsF(painter.font()), self.histogram.weights.sum(axis=1)
        line = metrics.height()
        plot = area.adjusted(0, 2, 0, -line - 4)
        if not is_thumbnail:
            plot.adjust(metrics.horizontalAdvance(amount(totals.max()) + "0") + 4, 2 * line, 0, -line - 2)
            self._paint_scale(painter, area, plot, totals.max())
        pitch, scale = plot.width() / len(totals), plot.height() / totals.max()
        is_continuous = self.histogram.edges is not None
        width = pitch - (pitch > 4) if is_continuous and len(totals) > 2 else min(pitch * 0.76, _WIDEST_BAR)
        is_counted = not is_thumbnail and metrics.horizontalAdvance(max(map(amount, totals), key=len)) < pitch
        strips = []
        for bar, weights in enumerate(self.histogram.weights):
            strip = QRectF(plot.left() + bar * pitch, plot.top(), pitch, plot.height())
            left, right = round(strip.center().x() - width / 2), round(strip.center().x() + width / 2)
            # A bar of one row among a million still shows.
            heights = max(scale, 1 / totals[bar] if totals[bar] else 0) * np.concatenate(
                [[0], weights.cumsum()]
            )
            tops = np.rint(plot.bottom() - heights)
            for series in np.flatnonzero(weights).tolist():
                piece = QRectF(left, tops[series + 1], max(right - left, 1), tops[series] - tops[series + 1])
                painter.fillRect(piece, series_colour(self.histogram, series))
            if is_counted and (totals[bar] or not is_continuous):
                write(
                    painter,
                    QRectF(strip.left(), tops[-1] - line - 1, pitch, line),
                    amount(totals[bar]),
                    Align.AlignCenter,
                )
            strips.append(strip)
        painter.setPen(QColor(theme.colours.value.border))
        painter.drawLine(QLineF(plot.bottomLeft(), plot.bottomRight()))
        self._paint_ticks(painter, area, plot)
        return strips

    def _paint_scale(self, painter: QPainter, area: QRectF, plot: QRectF, tallest: float) -> None:
        line = QFontMetricsF(painter.font()).height()
        power = 10.0 ** math.floor(math.log10(tallest / 4))
        step = next(power * m for m in (1, 2, 5, 10) if power * m >= tallest / 6)
        for weight in np.arange(0, tallest * 1.001, max(step, 1) if tallest >= 1 else step):
            y = round(plot.bottom() - weight / tallest * plot.height())
            painter.setPen(QColor(theme.colours.value.grid))
            painter.drawLine(QLineF(plot.left(), y, plot.right(), y))
            number = QRectF(area.left(), y - line / 2, plot.left() - area.left() - 6, line)
            write(painter, number, amount(weight), Align.AlignRight | Align.AlignVCenter)
        text = theme.colours.value.text
        write(painter, QRectF(area.left(), area.top(), area.width(), line), "Rows", Align.AlignLeft, text)
        title = QRectF(plot.left(), area.bottom() - line, plot.width(), line)
        write(painter, title, self.attribute.name, Align.AlignCenter, text)

    def _paint_ticks(self, painter: QPainter, area: QRectF, plot: QRectF) -> None:
        metrics, count = QFontMetricsF(painter.font()), len(self.histogram.weights)
        pitch, edges = plot.width() / count, self.histogram.edges
        is_on_edges = edges is not None and not self.histogram.is_of_single_values
        if edges is not None and is_on_edges:
            texts = [self._number(edge) for edge in edges]
        else:
            texts = [self.label(bar)[:_LONGEST_LABEL] for bar in range(count)]
        widest = max(map(metrics.horizontalAdvance, texts)) + 10
        needed = widest if edges is not None else min(widest, 44)
        every = next((n for n in (1, 2, 4, 5, 10, 20) if n * pitch >= needed), count)
        # Start where the multiples of the step are, so that 0, 50, 100 are chosen over 10, 60, 110.
        first = (
            0
            if edges is None or count == 1
            else int(-math.floor(edges[0] / (edges[1] - edges[0]) + 0.6) % every)
        )
        free_from = -math.inf
        for tick in range(first if first < len(texts) else 0, len(texts), every):
            width = min(metrics.horizontalAdvance(texts[tick]), every * pitch - 4)
            middle = plot.left() + (tick + (0 if is_on_edges else 0.5)) * pitch
            left = min(max(middle - width / 2, area.left() - 6), area.right() + 6 - width)
            if left < free_from:  # a label at either end has been pushed inwards
                continue
            free_from = left + width + 3
            write(
                painter,
                QRectF(left, plot.bottom() + 4, width, metrics.height()),
                texts[tick],
                Align.AlignCenter,
            )
            if is_on_edges:
                painter.drawLine(QLineF(middle, plot.bottom(), middle, plot.bottom() + 3))
