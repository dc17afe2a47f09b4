"""The pyqtgraph widget that every plot with axes starts from. It follows the theme, and can be exported."""

from collections.abc import Sequence
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QMarginsF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QContextMenuEvent, QPainter, QPen
from PySide6.QtWidgets import QGraphicsScene

from explorer.ui import theme
from explorer.ui.widgets.export import Picture, export_menu
from explorer.ui.widgets.panel import watch
from explorer.ui.widgets.plot_axis import PlotAxis
from explorer.ui.widgets.text_painting import LEFT, WRAPPED, Legend, LegendEntry, bold, wrapped_height, write

_GAP = 4
_LABEL_OVERHANG = 6
"""Pixels for the tick labels at the top and right ends of the axes."""


class Plot(pg.PlotWidget):
    """Its coordinates run from 0 to 1 at first. A `Scale` maps any values, dates or labels to that range."""

    def __init__(self, name: str, view_box: pg.ViewBox | None = None, margin: int = 8) -> None:
        """
        name: spoken by screen readers, and suggested as a file name.
        view_box: one that handles the mouse. Without it, the plot cannot be panned or zoomed.
        margin: the empty pixels around everything.
        """
        x_axis, y_axis = PlotAxis("bottom"), PlotAxis("left")
        super().__init__(
            viewBox=view_box or pg.ViewBox(enableMouse=False, enableMenu=False),
            axisItems={"bottom": x_axis, "left": y_axis},
            enableMenu=False,
        )
        self.x_axis, self.y_axis = x_axis, y_axis
        self.view_box = self.plotItem.getViewBox()
        self.view_box.setRange(xRange=(0, 1), yRange=(0, 1), padding=0)
        self.setAccessibleName(name)
        self.setAntialiasing(True)
        self.setAcceptDrops(False)  # a dropped file is for the window
        self.setMinimumSize(120, 90)
        self.plotItem.hideButtons()
        # pyqtgraph's items change their bounds without telling Qt. An index of them would keep deleted
        # items, and crash.
        self.scene().setItemIndexMethod(QGraphicsScene.ItemIndexMethod.NoIndex)
        self.export_menu = export_menu(self, name, self.picture)
        self._margin = margin
        self._title = self._caption = ""
        self._legend_entries: Sequence[LegendEntry] = ()
        self._text_layer = _TextLayer(self.plotItem)
        self.plotItem.geometryChanged.connect(self.arrange_texts)
        for axis in (x_axis, y_axis):
            axis.setZValue(self.view_box.zValue() - 1)  # the grid lies behind the data
        self.set_grid(x=False, y=True)
        watch(self, theme.colours, lambda: self.apply_theme())

    def set_grid(self, x: bool, y: bool) -> None:
        """Whether the ticks of each axis run across the plot."""
        self.x_axis.setGrid(255 if x else False)
        self.y_axis.setGrid(255 if y else False)
        Plot.apply_theme(self)  # not a subclass's version, which may redraw everything

    def set_texts(self, title: str = "", legend: Sequence[LegendEntry] = (), caption: str = "") -> None:
        """The title and the legend stand above the plot, and the caption below it. All are plain text."""
        self._title, self._legend_entries, self._caption = title, legend, caption
        self.arrange_texts()

    def arrange_texts(self) -> None:
        """Keep the axes clear of the texts. Call it when they change."""
        page = self.plotItem.rect()
        self._text_layer.setGeometry(page)
        self._text_layer.update()
        margins = self.text_margins(page) + QMarginsF(0, _LABEL_OVERHANG, _LABEL_OVERHANG, 0)
        self.plotItem.layout.setContentsMargins(
            margins.left(), margins.top(), margins.right(), margins.bottom()
        )

    def text_margins(self, page: QRectF) -> QMarginsF:
        """Measure the texts, and return the space that they need at each edge of the page.

        A subclass with its own kind of legend overrides this and `paint_texts`.
        """
        font, area = self.font(), page.marginsRemoved(QMarginsF() + self._margin)
        title_height = self.fontMetrics().height() if self._title else 0
        caption_height = wrapped_height(font, self._caption, area.width())
        self._title_area = QRectF(area.left(), area.top(), area.width(), title_height)
        self._caption_area = QRectF(area.left(), area.bottom() - caption_height, area.width(), caption_height)
        self._legend = Legend(font, self._legend_entries, area.width())
        above, below = title_height + self._legend.height, caption_height and caption_height + _GAP
        return QMarginsF(0, above, 0, below) + self._margin

    def paint_texts(self, painter: QPainter) -> None:
        colours = theme.colours.value
        self._legend.paint(painter, self._title_area.bottomLeft())
        painter.setPen(QColor(colours.muted))
        painter.drawText(self._caption_area, WRAPPED, self._caption)
        painter.setFont(bold(painter.font()))
        write(painter, self._title_area, self._title, LEFT, colours.text)

    def apply_theme(self) -> None:
        """Called when the theme changes. A subclass extends it to colour its own items again."""
        self.setBackground(theme.colours.value.surface)
        self.plotItem.setFont(self.font())
        self.x_axis.apply_theme()
        self.y_axis.apply_theme()

    def lay_out(self) -> None:
        """Place the axes and the data area now. Qt would wait for the next turn of the event loop."""
        for _ in range(2):  # the first pass gives the ticks, and their labels give the width of the axis
            self.plotItem.layout.activate()
        self.scene().prepareForPaint()

    def area(self) -> QRectF:
        """The pixels between the axes."""
        self.lay_out()
        area: QRectF = self.view_box.mapRectToScene(self.view_box.rect())
        return area

    def to_pixel(self, x: float, y: float) -> QPointF:
        self.lay_out()
        return QPointF(self.view_box.mapViewToScene(QPointF(x, y)))

    def from_pixel(self, pixel: QPointF) -> QPointF:
        self.lay_out()
        return QPointF(self.view_box.mapSceneToView(pixel))

    def picture(self) -> Picture:
        return Picture(self, self.plotItem.size(), self.paint_on)

    def paint_on(self, painter: QPainter) -> None:
        """Draw the plot with another painter. pyqtgraph's own SVG exporter fails with this Qt."""
        self.arrange_texts()
        self.lay_out()
        # Out of export mode, pyqtgraph draws markers as bitmaps.
        items = [item for item in self.scene().items() if hasattr(item, "setExportMode")]
        for item in items:
            item.setExportMode(True, {"antialias": True, "painter": painter})
        area = self.plotItem.geometry()
        self.scene().render(painter, area, area, Qt.AspectRatioMode.IgnoreAspectRatio)
        for item in items:
            item.setExportMode(False)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self.export_menu.popup(event.globalPos())


class _ScaledPen:
    """pyqtgraph's pens count device pixels. This keeps a line as wide at 200 %, and in an exported image."""

    opts: dict[str, Any]

    def paint(self, painter: QPainter, *arguments: Any) -> None:
        pen = self.opts["pen"]
        self.opts["pen"] = scaled = QPen(pen)
        scaled.setWidthF(pen.widthF() * painter.device().devicePixelRatioF())
        scaled.setCapStyle(Qt.PenCapStyle.FlatCap)  # square caps would fill the gaps between dashes
        super().paint(painter, *arguments)  # type: ignore[misc]
        self.opts["pen"] = pen


class Curve(_ScaledPen, pg.PlotCurveItem):
    pass


class ErrorBars(_ScaledPen, pg.ErrorBarItem):
    pass


class BarGraph(pg.BarGraphItem):
    """Bars with no outline. Their edges are sharp, so that stacked bars show no seams."""

    def __init__(self, **options: Any) -> None:
        super().__init__(pen=pg.mkPen(None), **options)

    def paint(self, painter: QPainter, *arguments: Any) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        super().paint(painter, *arguments)


class _TextLayer(pg.GraphicsWidget):
    """Paints the texts around the axes. pyqtgraph's own title and legend read HTML, and cannot wrap."""

    def paint(self, painter: QPainter, *_: Any) -> None:
        painter.setFont(self.font())
        self.getViewWidget().paint_texts(painter)
