"""The pyqtgraph widget that every plot with axes starts from. It follows the theme, and can be exported."""

from collections.abc import Callable
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QMarginsF, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QContextMenuEvent, QPainter, QPen
from PySide6.QtWidgets import QGraphicsScene

from explorer.ui import theme
from explorer.ui.widgets.export import Picture
from explorer.ui.widgets.panel import watch
from explorer.ui.widgets.picture_menu import PictureMenu
from explorer.ui.widgets.plot_axis import PlotAxis
from explorer.ui.widgets.plot_legend import Heading, Legend
from explorer.ui.widgets.text_painting import WRAPPED, wrapped_height

_GAP = 4
_PICTURE_SIZE = (800, 520)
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
        self.export_menu = PictureMenu(self, name, self.picture, self._take_shape_of_picture)
        self.is_square = False
        """Whether its picture has equal axes, as that of a ROC curve should."""
        self._margin = margin
        self.heading, self._caption = Heading(), ""
        self._text_layer = _TextLayer(self.plotItem)
        self.plotItem.geometryChanged.connect(self._arrange_texts)
        for axis in (x_axis, y_axis):
            axis.setZValue(self.view_box.zValue() - 1)  # the grid lies behind the data
        self.set_grid(x=False, y=True)
        watch(self, theme.colours, lambda: self.apply_theme())

    def set_grid(self, x: bool, y: bool) -> None:
        """Whether the ticks of each axis run across the plot."""
        self.x_axis.setGrid(255 if x else False)
        self.y_axis.setGrid(255 if y else False)
        Plot.apply_theme(self)  # not a subclass's version, which may redraw everything

    def set_texts(self, heading: Heading, caption: str = "") -> None:
        """The heading stands above the plot, and the caption below it. Both are plain text."""
        self.heading, self._caption = heading, caption
        self._arrange_texts()

    def _arrange_texts(self) -> None:
        """Keep the axes clear of the texts."""
        page = self.plotItem.rect()
        self._text_layer.setGeometry(page)
        self._text_layer.update()
        self.legend = Legend(self.heading, page.marginsRemoved(QMarginsF() + self._margin), self.font())
        area = self.legend.free_area
        caption_height = wrapped_height(self.font(), self._caption, area.width())
        self._caption_area = area.adjusted(0, area.height() - caption_height, 0, 0)
        right, below = page.right() - area.right(), self._margin + (caption_height and caption_height + _GAP)
        self.plotItem.layout.setContentsMargins(
            area.left(), area.top() + _LABEL_OVERHANG, right + _LABEL_OVERHANG, below
        )

    def paint_texts(self, painter: QPainter) -> None:
        self.legend.paint(painter)
        painter.setPen(QColor(theme.colours.value.muted))
        painter.drawText(self._caption_area, WRAPPED, self._caption)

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

    def _take_shape_of_picture(self) -> Callable[[], None]:
        """A window can be very wide or narrow. A picture is square, or has the proportions of a slide."""
        usual, scale = self.plotItem.size(), theme.text_scale()
        self.plotItem.resize(_PICTURE_SIZE[0] * scale, _PICTURE_SIZE[1] * scale)
        for _ in range(2 * self.is_square):  # a narrower legend may take another line
            area = self.area()
            self.plotItem.resize(self.plotItem.size() - QSizeF(round(area.width() - area.height()), 0))
        self.lay_out()
        return lambda: self.plotItem.resize(usual)

    def paint_on(self, painter: QPainter) -> None:
        """Draw the plot with another painter. pyqtgraph's own SVG exporter fails with this Qt."""
        self._arrange_texts()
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
    """Paints the texts around the axes."""

    def paint(self, painter: QPainter, *_: Any) -> None:
        self.getViewWidget().paint_texts(painter)
