"""A picture, and saving it as PNG, SVG or PDF."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import QBuffer, QIODevice, QMarginsF, QRectF, QSizeF
from PySide6.QtGui import (
    QColor,
    QImage,
    QPageSize,
    QPaintDevice,
    QPainter,
    QPdfWriter,
)
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QWidget

from explorer.core.system.files import replacing
from explorer.ui import theme

_MAX_PIXELS = 40e6
_MAX_SIDE = 30_000


@dataclass(frozen=True)
class Picture:
    """`paint` draws into a rectangle of `size` at the origin, in the logical pixels of `widget`."""

    widget: QWidget
    size: QSizeF
    paint: Callable[[QPainter], None]

    def image(self, scale: float = 2) -> QImage:
        """By default at twice the size, so that it stays sharp on a slide. A huge one is made smaller."""
        width, height = max(self.size.width(), 1), max(self.size.height(), 1)
        scale = min(scale, math.sqrt(_MAX_PIXELS / (width * height)), _MAX_SIDE / max(width, height))
        image = QImage(math.ceil(width * scale), math.ceil(height * scale), QImage.Format.Format_RGB32)
        image.fill(QColor(theme.colours.value.surface))
        # pyqtgraph's markers follow a pixel ratio, but ignore the scale of a painter.
        image.setDevicePixelRatio(scale)
        self._paint_on(image)
        image.setDevicePixelRatio(1)
        return image

    def encoded(self, suffix: str, scale: float = 2) -> bytes:
        """The content of a file with this suffix. Any suffix but .svg and .pdf gives a PNG."""
        if suffix not in (".svg", ".pdf"):
            return png_bytes(self.image(scale))
        buffer = QBuffer()
        buffer.open(QIODevice.OpenModeFlag.WriteOnly)
        dpi = self.widget.logicalDpiX()
        device: QSvgGenerator | QPdfWriter
        if suffix == ".svg":
            device = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # the default version cannot clip
            device.setOutputDevice(buffer)
            device.setSize(self.size.toSize())
            device.setViewBox(QRectF(0, 0, self.size.width(), self.size.height()))
        else:
            device = QPdfWriter(buffer)
            device.setPageSize(
                QPageSize(self.size / dpi, QPageSize.Unit.Inch, "", QPageSize.SizeMatchPolicy.ExactMatch)
            )
            device.setPageMargins(QMarginsF())
        device.setResolution(dpi)
        self._paint_on(device)
        return bytes(buffer.data().data())

    def save(self, path: Path, scale: float = 2) -> None:
        content = self.encoded(path.suffix.lower(), scale)
        with replacing(path) as file:
            file.write(content)

    def _paint_on(self, device: QPaintDevice) -> None:
        with QPainter(device) as painter:
            painter.setRenderHints(
                QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
            )
            painter.setFont(self.widget.font())
            painter.fillRect(
                QRectF(0, 0, self.size.width(), self.size.height()), QColor(theme.colours.value.surface)
            )
            self.paint(painter)


def png_bytes(image: QImage) -> bytes:
    buffer = QBuffer()
    image.save(buffer, "PNG")  # type: ignore[call-overload]
    return bytes(buffer.data().data())
