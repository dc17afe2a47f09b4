"""The pyqtgraph items for lines, filled shapes and images."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from numpy.typing import ArrayLike
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter, QPen

from explorer.presentation.plots.density import Pixels
from explorer.presentation.plots.scale import ViewRange
from explorer.ui.widgets.plot import Curve
from explorer.ui.widgets.text_painting import translucent


def curve(x: ArrayLike, y: ArrayLike, pen: QPen, **options: Any) -> Curve:
    """A line through the points, with a gap at each NaN. The pen's width is in pixels."""
    pen = QPen(pen)
    pen.setCosmetic(True)
    return Curve(np.asarray(x), np.asarray(y), pen=pen, connect="finite", antialias=True, **options)


def polygon(x: ArrayLike, y: ArrayLike, colour: QColor, opacity: float) -> Curve:
    """A closed outline, filled with the same colour at `opacity`."""
    x, y = (np.pad(np.asarray(each), (0, 1), "wrap") for each in (x, y))
    return curve(x, y, QPen(colour, 1.5), fillLevel="enclosed", brush=translucent(colour, opacity))


class Image(pg.ImageItem):
    def __init__(self, pixels: Pixels, extent: ViewRange, is_smooth: bool = False) -> None:
        """`pixels` are RGBA, indexed [row from the top, column]. `is_smooth` interpolates between them."""
        # Without the levels, pyqtgraph would stretch the colours.
        super().__init__(pixels, levels=(0, 255), axisOrder="row-major")
        self.setRect(QRectF(extent.left, extent.top, extent.width, -extent.height))
        self._is_smooth = is_smooth

    def paint(self, painter: QPainter, *arguments: Any) -> None:
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, self._is_smooth)
        super().paint(painter, *arguments)
