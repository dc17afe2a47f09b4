"""The one plot of the Explain view. It draws bars, a swarm, curves or a map."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent
from PySide6.QtWidgets import QToolTip

from explorer.core.arrays import Floats
from explorer.data.schema import Attribute
from explorer.evaluation.explanation.dependence import Dependence
from explorer.presentation.plots.explanations import Bars, Swarm, quantity
from explorer.presentation.plots.scale import Scale
from explorer.ui import theme
from explorer.ui.widgets.controls import tooltip
from explorer.ui.widgets.plot import BarGraph, Curve, ErrorBars, Plot
from explorer.ui.widgets.plot_legend import Heading, Key, ramp_keys, swatch_key
from explorer.ui.widgets.text_painting import translucent
from explorer.workspace.tabs.explain import Page

_SHADES = 12
_SINGLE_ROWS = 40
_FEWEST_LINES = 5
"""With fewer, a bar is still only so thick."""
_NEAR = 8
"""Pixels."""


class ExplainPlot(Plot):
    attribute_chosen = Signal(str)
    row_chosen = Signal(int)

    def __init__(self) -> None:
        super().__init__("Explanation")
        self.page: Page | None = None
        self.y_axis.label_share = 0.42
        self._points = np.empty((2, 0, 0))
        """The coordinates of a swarm, indexed [x or y, line, row]."""

    def show_page(self, page: Page, target: Attribute, code: int) -> None:
        """`code` is the class whose probability a dependence shows."""
        self.page, self._target, self._code = page, target, code
        self.view_box.clear()
        self.setAccessibleDescription(f"{page.title}. {page.caption}")
        figure, keys = page.figure, list[Key]()
        self.set_grid(x=not isinstance(figure, Dependence), y=isinstance(figure, Dependence))
        if isinstance(figure, Bars):
            self._draw_bars(figure)
        elif isinstance(figure, Swarm):
            keys = self._draw_swarm(figure)
        elif len(figure.grids) == 1:
            self._draw_curves(figure)
        else:
            keys = self._draw_map(figure)
        self.set_texts(Heading(page.title, colours=keys), page.caption)

    def apply_theme(self) -> None:
        super().apply_theme()
        if self.page:
            self.show_page(self.page, self._target, self._code)

    def _set_lines(
        self, names: list[str], axis: str, values: Floats, marks: tuple[float, ...]
    ) -> tuple[Scale, Floats]:
        """A line for each name, from the top down. Returns the x scale, and the height of each line."""
        scale = Scale.of(Attribute(axis), np.append(values, marks))
        lines = Scale(Attribute("", "nominal", tuple(names[::-1])), -0.5, max(len(names), 1) - 0.5)
        self.x_axis.set_scale(scale)
        self.y_axis.set_scale(lines)
        pen = pg.mkPen(theme.colours.value.muted, style=Qt.PenStyle.DashLine)
        for mark in scale.coordinates(marks):
            self.view_box.addItem(Curve(np.full(2, mark), np.array([0.0, 1.0]), pen=pen))
        return scale, lines.coordinates(np.arange(len(names))[::-1])

    def _draw_bars(self, bars: Bars) -> None:
        colours, errors = (
            theme.colours.value,
            np.nan_to_num(0 * bars.ends if bars.errors is None else bars.errors),
        )
        extent = np.concatenate([bars.starts, bars.ends - errors, bars.ends + errors])
        scale, y = self._set_lines(bars.names, bars.axis, extent, bars.marks)
        if not bars.names:
            return
        starts, ends = scale.coordinates(bars.starts), scale.coordinates(bars.ends)
        brushes = [QColor(colours.accent if rises else colours.error) for rises in ends >= starts]
        height = 0.66 / max(len(y), _FEWEST_LINES)
        self.view_box.addItem(BarGraph(x0=starts, x1=ends, y=y, height=height, brushes=brushes))
        if errors.any():
            width = 2 * (scale.coordinates(bars.ends + errors) - ends)
            self.view_box.addItem(
                ErrorBars(x=ends, y=y, width=width, beam=height / 2, pen=pg.mkPen(colours.text))
            )

    def _draw_swarm(self, swarm: Swarm) -> list[Key]:
        scale, y = self._set_lines(swarm.names, swarm.axis, swarm.values, (0.0,))
        self._points = np.array([scale.coordinates(swarm.values), y[:, None] + swarm.offsets / len(y)])
        shades, muted = (
            np.nan_to_num(np.rint(swarm.shades * (_SHADES - 1)), nan=-1),
            QColor(theme.colours.value.muted),
        )
        for shade in np.unique(shades):
            brush = theme.ramp_colour(shade / (_SHADES - 1)) if shade >= 0 else muted
            self.view_box.addItem(
                pg.ScatterPlotItem(*self._points[:, shades == shade], size=4, brush=brush, pen=None)
            )
        keys = ramp_keys("Low value", "high") if (shades >= 0).any() else []
        return keys + [swatch_key("Label or missing", muted)] * bool((shades < 0).any())

    def _draw_curves(self, found: Dependence) -> None:
        (name, factor), colours = quantity(self._target, self._code), theme.colours.value
        step = max(len(found.weights) // _SINGLE_ROWS, 1)
        rows, mean = factor * found.predictions[:, ::step, self._code].T, factor * found.mean[:, self._code]
        across, x = _grid_scale(found.attributes[0], found.grids[0])
        up = Scale.of(self._target if self._target.is_numeric else Attribute(name), np.append(rows, mean))
        self.x_axis.set_scale(across)
        self.y_axis.set_scale(up)
        joined = np.tile(np.arange(len(x)) < len(x) - 1, len(rows))
        faint = pg.mkPen(translucent(colours.muted, 0.3))
        self.view_box.addItem(
            Curve(np.tile(x, len(rows)), up.coordinates(rows.ravel()), connect=joined, pen=faint)
        )
        colour = theme.class_colour(self._code) if self._target.is_nominal else QColor(colours.accent)
        self.view_box.addItem(Curve(x, up.coordinates(mean), pen=pg.mkPen(colour, width=3), antialias=True))
        self.view_box.addItem(pg.ScatterPlotItem(x, up.coordinates(mean), size=6, brush=colour, pen=None))

    def _draw_map(self, found: Dependence) -> list[Key]:
        name, factor = quantity(self._target, self._code)
        mean, edges = factor * found.mean[:, :, self._code], []
        for axis, attribute, grid in zip(
            (self.x_axis, self.y_axis), found.attributes, found.grids, strict=True
        ):
            scale, middles = _grid_scale(attribute, grid)
            axis.set_scale(scale)
            edges.append(np.concatenate([[0], (middles[1:] + middles[:-1]) / 2, [1]]))
        shades = Scale.of(Attribute(name), mean.ravel())
        (x0, y0), (x1, y1) = (
            np.meshgrid(*(e[part] for e in edges), indexing="ij") for part in (slice(-1), slice(1, None))
        )
        brushes = [
            theme.ramp_colour(share) for share in np.nan_to_num(shades.fractions(mean.ravel())).clip(0, 1)
        ]
        self.view_box.addItem(
            BarGraph(x0=x0.ravel(), x1=x1.ravel(), y0=y0.ravel(), y1=y1.ravel(), brushes=brushes)
        )
        return [Key(f"{name}:"), *ramp_keys(f"{shades.low:.4g}", f"{shades.high:.4g}")]

    def _line_at(self, pixel: QPointF) -> int | None:
        if not self.page or isinstance(figure := self.page.figure, Dependence):
            return None
        line = int((1 - self.from_pixel(pixel).y()) * len(figure.names) // 1)
        return line if 0 <= line < len(figure.names) else None

    def _row_at(self, pixel: QPointF) -> int | None:
        """The id of the nearest point of a swarm."""
        if not (self.page and isinstance(figure := self.page.figure, Swarm)):
            return None
        at, area = self.from_pixel(pixel), self.area()
        distances = np.hypot(
            (self._points[0] - at.x()) * area.width(), (self._points[1] - at.y()) * area.height()
        )
        return int(figure.row_ids[distances.min(axis=0).argmin()]) if distances.min() <= _NEAR else None

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        line, row_id, tip = self._line_at(event.position()), self._row_at(event.position()), ""
        if row_id is not None:
            tip = f"Row {row_id + 1:,}"
        elif line is not None and self.page and isinstance(bars := self.page.figure, Bars):
            error = (
                "" if bars.errors is None or np.isnan(bars.errors[line]) else f" ± {bars.errors[line]:.2g}"
            )
            tip = f"{bars.names[line]}\n{bars.ends[line] - bars.starts[line]:+.3g}{error}"
        QToolTip.showText(event.globalPosition().toPoint(), tooltip(tip), self)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton or not self.page:
            return
        if (row_id := self._row_at(event.position())) is not None:
            self.row_chosen.emit(row_id)
        elif (line := self._line_at(event.position())) is not None and not isinstance(
            self.page.figure, Dependence
        ):
            self.attribute_chosen.emit(self.page.figure.names[line])


def _grid_scale(attribute: Attribute, grid: Floats) -> tuple[Scale, Floats]:
    """An axis for the tried values, and their coordinates. Labels that were not tried are left out."""
    if not attribute.is_numeric:
        attribute = Attribute(attribute.name, "nominal", tuple(attribute.labels[int(code)] for code in grid))
        grid = np.arange(float(len(grid)))
    scale = Scale.of(attribute, grid)
    return scale, scale.coordinates(grid)
