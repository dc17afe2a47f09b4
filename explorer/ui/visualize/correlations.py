"""The correlation map: a coloured cell for each pair of attributes."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QKeyEvent, QMouseEvent, QPainter, QPen

from explorer.presentation.plots.ticks import Tick
from explorer.presentation.summaries.correlation_map import PEARSON, CorrelationMap, correlation_map
from explorer.ui import theme
from explorer.ui.views.scatter.canvas import KEY_STEPS
from explorer.ui.widgets.controls import STRETCH, button, column, holder, label, tooltip
from explorer.ui.widgets.panel import Panel
from explorer.ui.widgets.plot import Plot
from explorer.ui.widgets.plot_legend import Heading, swatch_key
from explorer.ui.widgets.text_painting import CENTRE, translucent, write
from explorer.workspace.workspace import Workspace

_HINT = (
    "Two numbers have Pearson's r, from −1 to 1. It sees only straight lines. "
    "Two labels count as 0 and 1.\n\n"
    "With more labels there is only a strength, from 0 to 1: the correlation ratio η, or Cramér's V.\n\n"
    "Click a cell to plot its pair."
)
_KINDS = "Rise together", "One falls as the other rises", "Related, with no direction"
_CLASS_COLOURS = 0, 5, 2
"""Blue, orange and green, for the three kinds."""
_STRONGEST_OPACITY = 0.7
"""Text can still be read on this."""


class CorrelationPlot(Plot):
    opened = Signal(str, str)

    def __init__(self) -> None:
        super().__init__("Correlation map")
        self.setAccessibleDescription("Arrows choose a cell, and Enter opens it.")
        self.map: CorrelationMap | None = None
        self.current: tuple[int, int] | None = None
        """The column and the row of the cell that the keys have chosen."""
        self.view_box.invertY(True)  # the first attribute is at the top
        self.set_grid(x=False, y=False)

    def show_map(self, found: CorrelationMap) -> None:
        self.map, self.current, count = found, None, len(found.attributes)
        middles = (np.arange(count) + 0.5) / count
        numbers = [Tick(middle, str(j + 1)) for j, middle in enumerate(middles)]
        names = [Tick(middle, f"{found.name(j)} ({j + 1})") for j, middle in enumerate(middles)]
        self.x_axis.set_tick_finder(lambda start, end, most: numbers, is_dense=True)
        self.y_axis.set_tick_finder(lambda start, end, most: names, is_nominal=True)
        kinds = np.array([[_kind(found, x, y) for x in range(count)] for y in range(count)])
        colours = [theme.class_colour(colour) for colour in _CLASS_COLOURS]
        keys = [swatch_key(_KINDS[k], translucent(colours[k], _STRONGEST_OPACITY)) for k in np.unique(kinds)]
        self.set_texts(Heading(colours=keys), found.note)
        pixels = np.array([colour.getRgb() for colour in colours], np.uint8)[kinds]
        pixels[..., 3] = 255 * _STRONGEST_OPACITY * np.nan_to_num(np.abs(found.values))
        self.view_box.clear()
        self.view_box.addItem(pg.ImageItem(pixels, axisOrder="row-major", levels=(0, 255), rect=(0, 0, 1, 1)))

    def apply_theme(self) -> None:
        super().apply_theme()
        if self.map:
            self.show_map(self.map)

    def cell(self, x: int, y: int) -> QRectF:
        """In pixels."""
        count = len(self.map.attributes) if self.map else 1
        return QRectF(
            self.view_box.mapViewToScene(QRectF(x / count, y / count, 1 / count, 1 / count)).boundingRect()
        )

    def paint_texts(self, painter: QPainter) -> None:
        """Also write the value in each cell, if it fits."""
        super().paint_texts(painter)
        if self.map is None:
            return
        size, metrics = self.cell(0, 0).size(), self.fontMetrics()
        if size.width() > metrics.horizontalAdvance("−0.00") and size.height() >= metrics.height() - 2:
            for (y, x), value in np.ndenumerate(self.map.values):
                write(painter, self.cell(x, y), _text(value), CENTRE, theme.colours.value.text)
        if self.current:
            painter.setPen(QPen(QColor(theme.colours.value.text), 2))
            painter.drawRect(self.cell(*self.current))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        cell = self._cell_at(event.position())
        self.setToolTip(tooltip(self._describe(*cell)) if cell else "")

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._open(self._cell_at(event.position()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        if key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._open(self.current)
        elif self.map and key in KEY_STEPS:
            (x, y), (right, up) = self.current or (0, 0), KEY_STEPS[key]
            x, y = np.clip([x + right, y - up], 0, len(self.map.attributes) - 1)
            self.current = int(x), int(y)
            self.setAccessibleDescription(self._describe(*self.current))
            self.viewport().update()
        else:
            event.ignore()

    def _cell_at(self, pixel: QPointF) -> tuple[int, int] | None:
        point = self.from_pixel(pixel)
        if self.map is None or not (0 <= point.x() < 1 and 0 <= point.y() < 1):
            return None
        return int(point.x() * len(self.map.attributes)), int(point.y() * len(self.map.attributes))

    def _describe(self, x: int, y: int) -> str:
        assert self.map is not None
        value = f"{self.map.measure(x, y)}: {_text(self.map.values[y, x])}"
        return "\n".join([self.map.name(y), self.map.name(x), value, f"Rows: {self.map.row_counts[y, x]:,}"])

    def _open(self, cell: tuple[int, int] | None) -> None:
        if self.map and cell:
            self.opened.emit(*(self.map.attributes[j].name for j in cell))


class CorrelationsView(Panel):
    title = "Correlations"
    components_wanted = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.plot = CorrelationPlot()
        help = "Plot the rows along the directions in which they vary most"
        self.to_components = button("Show principal components", self.components_wanted.emit, help=help)
        hint = label(_HINT, "muted", wrap=True)
        self.controls = holder(column(hint, self.to_components, STRETCH, spacing=12))
        self.set_content(self.plot)
        self.follow(self._compute, workspace.document)

    def picture(self) -> QImage | None:
        return self.plot.picture().image() if self.plot.map else None

    def _compute(self) -> None:
        if opened := self.workspace.document.value:
            self.compute_content("Correlating", lambda p: correlation_map(opened.data, p), self.plot.show_map)


def _kind(found: CorrelationMap, x: int, y: int) -> int:
    return int(found.values[y, x] < 0) if found.measure(x, y) == PEARSON else 2


def _text(value: float) -> str:
    return "?" if np.isnan(value) else f"{value:z.2f}".replace("-", "−")
