"""A chart as one section of a page."""

import functools
from dataclasses import replace

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QFont, QImage, QPaintEngine, QPainter
from PySide6.QtWidgets import QWidget

from explorer.learners.sections import Chart
from explorer.ui import theme
from explorer.ui.views.sections.block import Block, Hit
from explorer.ui.views.sections.chart import MAX_SERIES, ChartView, chart_heading, full_caption
from explorer.ui.widgets.plot_legend import Legend

_MAX_IMAGES = 16


class ChartRenderer:
    """Draws all the charts of a page with one hidden plot, because a page may have thousands of them."""

    def __init__(self, page: QWidget) -> None:
        self._page = page
        self._view: ChartView | None = None
        # Drawing a page of charts with many series takes about 200 ms, which is too slow for scrolling.
        self.image = functools.lru_cache(_MAX_IMAGES)(self._image)

    def view(self, block: "ChartBlock") -> ChartView:
        """The hidden plot, set to this block's chart and size."""
        if self._view is None:
            self._view = ChartView("Chart", margin=0)
            self._view.setParent(self._page)
            self._view.hide()
        if self._view.chart is not block.chart or self._view.current != block.current:
            self._view.set_chart(block.chart, block.current)
        self._view.plotItem.resize(block.body.size().toSize())
        return self._view

    def _image(self, block: "ChartBlock", pixel_ratio: float, *key: object) -> QImage:
        """`key` is all else that the image depends on."""
        return self.view(block).picture().image(pixel_ratio)


class ChartBlock(Block):
    def __init__(self, font: QFont, chart: Chart, renderer: ChartRenderer) -> None:
        super().__init__(font, chart.title, full_caption(chart))
        self.chart = replace(chart, title="", caption="", series=chart.series[:MAX_SERIES])
        """Without the title and the caption, which the block writes."""
        self.current: int | None = None
        """The index of the point that is ringed in every series."""
        self._renderer = renderer

    def arrange_body(self, width: float) -> float:
        legend = Legend(chart_heading(self.chart), QRectF(0, 0, width, 0), self.font)
        return round(min(max(0.42 * width, 170), 250) + legend.height)

    def paint_body(self, painter: QPainter, visible: QRectF, scrolled: float) -> None:
        painter.translate(self.body.topLeft())
        if painter.paintEngine().type() == QPaintEngine.Type.Raster:
            ratio = painter.deviceTransform().m11()
            image = self._renderer.image(self, ratio, self.current, self.width, theme.colours.value)
            painter.drawImage(QRectF(0, 0, image.width() / ratio, image.height() / ratio), image)
        else:  # SVG and PDF keep lines and text as shapes
            self._renderer.view(self).paint_on(painter)

    def hit(self, point: QPointF, scrolled: float = 0) -> Hit:
        hit = self._renderer.view(self).hit(point - self.body.topLeft())
        return hit if self.chart.of_stages else hit._replace(point=None)
