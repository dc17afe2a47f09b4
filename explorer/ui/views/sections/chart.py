"""A chart of lines, points or bars. It may have error bars, a marked x and points that can be clicked."""

import itertools
import math

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QToolTip

from explorer.core.arrays import Floats
from explorer.data.schema import Attribute
from explorer.learners.sections import Chart, Series
from explorer.presentation.plots.scale import Scale
from explorer.ui import theme
from explorer.ui.views.sections.block import Hit
from explorer.ui.widgets.controls import tooltip
from explorer.ui.widgets.plot import BarGraph, Curve, ErrorBars, Plot
from explorer.ui.widgets.plot_legend import Heading, swatch_key
from explorer.ui.widgets.text_painting import one_line, translucent

MAX_SERIES = 20
_MAX_POINTS = 600
"""In one series. There are too few pixels to tell more points apart."""
_DASHED = Qt.PenStyle.DashLine


def full_caption(chart: Chart) -> str:
    if len(chart.series) <= MAX_SERIES:
        return chart.caption
    return f"The first {MAX_SERIES} of {len(chart.series):,} series. {chart.caption}"


def chart_heading(chart: Chart) -> Heading:
    """The title, and the name and colour of each series. A chart of one series needs no legend."""
    pairs = zip(chart.series, _series_colours(chart), strict=False)
    keys = [swatch_key(each.name, colour) for each, colour in pairs if each.name and len(chart.series) > 1]
    return Heading(chart.title, colours=keys)


def _series_colours(chart: Chart) -> list[QColor]:
    """A series of a class has the colour of that class. The others take the theme's colours in turn."""
    colours = theme.colours.value
    others = itertools.cycle((colours.accent, colours.muted, colours.error, colours.warning, colours.text))
    return [
        QColor(next(others)) if series.class_index is None else theme.class_colour(series.class_index)
        for series in chart.series[:MAX_SERIES]
    ]


class ChartView(Plot):
    point_chosen = Signal(int)
    """The index, in its series, of the point that the user clicked or stepped to."""

    def __init__(self, name: str, clickable: bool = False, margin: int = 8) -> None:
        super().__init__(name, margin=margin)
        self._is_clickable = clickable
        # A marker at the edge may reach past it.
        self.view_box.setFlag(self.view_box.GraphicsItemFlag.ItemClipsChildrenToShape, False)
        self.set_chart(Chart("", "", "", ()))

    def set_chart(self, chart: Chart, current: int | None = None) -> None:
        """`current` is the index of the point to ring in every series."""
        self.chart, self.series, self.current = chart, chart.series[:MAX_SERIES], current
        self.setAccessibleDescription(chart.caption)
        self._set_scales()
        self.set_texts(chart_heading(chart), full_caption(chart))
        self.view_box.clear()
        x = self._x_coordinates(np.full(2, chart.marked_x, np.float64))
        if 0 <= x[0] <= 1:
            pen = pg.mkPen(theme.colours.value.muted, style=_DASHED)
            self.view_box.addItem(Curve(x, np.array([0.0, 1.0]), pen=pen))
        # The first series is added last, so that it lies on top.
        for series, colour in reversed(list(zip(self.series, _series_colours(chart), strict=True))):
            self._add_series(series, colour)

    def apply_theme(self) -> None:
        super().apply_theme()
        self.set_chart(self.chart, self.current)

    def hit(self, pixel: QPointF) -> Hit:
        """The point nearest to a pixel. x counts far more than y, so that a click need not be exact."""
        area, target, candidates = self.area(), self.from_pixel(pixel), []
        for number, series in enumerate(self.series):
            x, y = self.coordinates(series)
            distances = abs(x - target.x()) * area.width() + 0.1 * abs(y - target.y()) * area.height()
            if np.isfinite(distances).any():
                candidates.append((np.nanmin(distances), number, int(np.nanargmin(distances))))
        if not (candidates and area.adjusted(-6, -6, 6, 6).contains(pixel)):
            return Hit()
        _, number, index = min(candidates)
        chart, series = self.chart, self.series[number]
        spread = "" if series.spread is None else f" ± {series.spread[index]:.3g}"
        x_line = f"{one_line(chart.x_label or 'At')}: {chart.x_text(series.x[index])}"
        return Hit(
            f"{x_line}\n{one_line(series.name or chart.y_label)}: {series.y_text(index)}{spread}", index
        )

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        hit = self.hit(event.position())
        can_click = self._is_clickable and hit.is_clickable
        self.viewport().setCursor(
            Qt.CursorShape.PointingHandCursor if can_click else Qt.CursorShape.ArrowCursor
        )
        QToolTip.showText(event.globalPosition().toPoint(), tooltip(hit.tip), self)

    def leaveEvent(self, event: QEvent) -> None:
        QToolTip.hideText()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        index = self.hit(event.position()).point
        if event.button() == Qt.MouseButton.LeftButton and index is not None:
            self._choose(index)

    mouseDoubleClickEvent = mousePressEvent

    def keyPressEvent(self, event: QKeyEvent) -> None:
        step = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}.get(Qt.Key(event.key()))
        if not (step and self.series and len(x := self.series[0].x)):
            event.ignore()
            return
        start = self.current
        if start is None:
            start = int(np.abs(x - (self.chart.marked_x or 0)).argmin())
        self._choose(min(max(start + step, 0), len(x) - 1))

    def _choose(self, index: int) -> None:
        if self._is_clickable:
            self.set_chart(self.chart, index)
            self.point_chosen.emit(index)

    def _set_scales(self) -> None:
        """Make the axes span every point, every error bar and the base of every bar."""
        chart, has_bars = self.chart, any(series.style == "bars" for series in self.series)
        xs, ys = [np.empty(0)], [np.zeros(1 if has_bars else 0)]
        for series in self.series:
            spread = 0 if series.spread is None else np.nan_to_num(series.spread)
            xs.append(series.x)
            ys += [series.y - spread, series.y + spread]
        x, y = _finite(np.concatenate(xs)), _finite(np.concatenate(ys))
        spanned = _finite(_log10(x)) if chart.logarithmic_x else x
        if has_bars and not chart.logarithmic_x:
            spanned = np.concatenate([x - 0.3, x + 0.3])  # the outer bars need space too
        self._x_scale = Scale.of(chart.x_attribute, spanned)
        self._y_scale = Scale.of(Attribute(chart.y_label), y)
        self.x_axis.set_scale(self._x_scale, whole_numbers=_are_counts(x), logarithmic=chart.logarithmic_x)
        self.y_axis.set_scale(self._y_scale, whole_numbers=_are_counts(y))

    def _x_coordinates(self, x: Floats) -> Floats:
        return _on_scale(self._x_scale, _log10(x) if self.chart.logarithmic_x else x)

    def coordinates(self, series: Series) -> tuple[Floats, Floats]:
        return self._x_coordinates(series.x), _on_scale(self._y_scale, series.y)

    def _add_series(self, series: Series, colour: QColor) -> None:
        all_x, all_y = self.coordinates(series)
        known = np.flatnonzero(np.isfinite(all_x + all_y))
        if not len(known):
            return
        shown = np.union1d(known[:: math.ceil(len(known) / _MAX_POINTS)], known[-1:])
        x, y, count, add = all_x[shown], all_y[shown], len(shown), self.view_box.addItem
        if series.style == "bars":
            base, width = float(self._y_scale.coordinates(0.0)), min(0.66 / count, 0.08)
            add(BarGraph(x=x, width=width, y0=base, y1=y, brush=translucent(colour, 0.75)))
        if series.spread is not None:
            height = 2 * np.nan_to_num(_on_scale(self._y_scale, series.y + series.spread)[shown] - y)
            pen, beam = pg.mkPen(translucent(colour, 0.55)), min(0.5 / count, 0.014)
            add(ErrorBars(x=x, y=y, height=height, beam=beam, pen=pen))
        if series.style not in ("bars", "points"):
            style = _DASHED if series.style == "dashed" else Qt.PenStyle.SolidLine
            add(Curve(x, y, pen=pg.mkPen(colour, width=1.8, style=style), antialias=True))
        if "points" in series.style or count == 1:
            add(pg.ScatterPlotItem(x, y, size=min(max(280 // count, 3), 7), brush=colour, pen=None))
        if self.current is not None and self.current in known:
            ringed, fills = [self.current] * 2, [colour, theme.colours.value.surface]
            add(pg.ScatterPlotItem(all_x[ringed], all_y[ringed], size=[11, 7], brush=fills, pen=None))


def _finite(values: Floats) -> Floats:
    return values[np.isfinite(values)]


def _log10(values: Floats) -> Floats:
    return np.log10(np.where(values > 1e-299, values, np.nan))


def _on_scale(scale: Scale, values: Floats) -> Floats:
    """The coordinates of the values. A value that is not finite gets NaN, and is not drawn."""
    return np.where(np.isfinite(values), scale.coordinates(values), np.nan)


def _are_counts(values: Floats) -> bool:
    """Values that are all 0 or 1 may be rates, as on a perfect ROC curve."""
    return not (values % 1).any() and bool((np.abs(values) > 1).any())
