"""The pyqtgraph widget that every plot starts from: themed, quiet and exportable."""

import html
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QRectF, QSizeF, Qt
from PySide6.QtGui import QContextMenuEvent, QPainter
from PySide6.QtWidgets import QGraphicsView

from explorer.ui import theme
from explorer.ui.widgets.controls import shortened
from explorer.ui.widgets.export import Picture, export_menu
from explorer.ui.widgets.panel import watch

_LONGEST_TITLE = 60


def plot_text(text: str) -> str:
    """For pyqtgraph's titles and legends, which are markup."""
    return html.escape(shortened(text, _LONGEST_TITLE))


class Plot(pg.PlotWidget):
    def __init__(self, name: str, interactive: bool = False, **options: Any) -> None:
        """`name` is spoken by screen readers and suggested as a file name. `options` go to the PlotItem."""
        super().__init__(enableMenu=False, **options)
        self.setAccessibleName(name)
        self.setAntialiasing(True)
        self.setMinimumSize(120, 90)
        self.plotItem.hideButtons()
        self.plotItem.setContentsMargins(4, 8, 12, 4)
        self.plotItem.setMouseEnabled(interactive, interactive)
        for side in ("left", "bottom"):
            self.plotItem.getAxis(side).enableAutoSIPrefix(False)
            self.plotItem.getAxis(side).setStyle(tickLength=4, maxTickLevel=1, maxTextLevel=1)
        self.export_menu = export_menu(self, name, self.picture)
        self._titles = ("", "")
        self._apply_theme()
        watch(self, theme.colours, self._apply_theme)

    def set_axis_titles(self, bottom: str, left: str) -> None:
        self._titles = (bottom, left)
        for side, text in (("bottom", bottom), ("left", left)):
            axis = self.plotItem.getAxis(side)
            axis.setLabel(plot_text(text), color=theme.colours.value.text)
            axis.showLabel(bool(text))

    def picture(self) -> Picture:
        def paint(painter: QPainter) -> None:
            area = self.viewport().rect()
            # pyqtgraph's own SVG exporter fails, and its markers are bitmaps unless told otherwise.
            exporting = [item for item in self.scene().items() if hasattr(item, "setExportMode")]
            for item in exporting:
                item.setExportMode(True, {"antialias": True, "painter": painter})
            self.scene().prepareForPaint()
            QGraphicsView.render(self, painter, QRectF(area), area, Qt.AspectRatioMode.IgnoreAspectRatio)
            for item in exporting:
                item.setExportMode(False)

        return Picture(self, QSizeF(self.viewport().size()), paint)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self.export_menu.popup(event.globalPos())

    def _apply_theme(self) -> None:
        colours = theme.colours.value
        self.setBackground(colours.surface)
        for side in ("left", "bottom"):
            self.plotItem.getAxis(side).setPen(colours.border)
            self.plotItem.getAxis(side).setTextPen(colours.muted)
        self.set_axis_titles(*self._titles)
