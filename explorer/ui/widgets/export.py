"""Saving a picture as PNG, SVG or PDF, and copying it to the clipboard."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import QBuffer, QIODevice, QMarginsF, QRectF, QSizeF, Qt
from PySide6.QtGui import (
    QColor,
    QGuiApplication,
    QImage,
    QKeySequence,
    QPageSize,
    QPaintDevice,
    QPainter,
    QPdfWriter,
)
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QMenu, QWidget

from explorer.core.system.files import replacing
from explorer.ui import theme
from explorer.ui.widgets.dialogs import ask_file_to_save

_MAX_PIXELS = 40e6
_MAX_SIDE = 30_000
_FILE_TYPES = {"PNG picture": "*.png", "SVG drawing": "*.svg", "PDF page": "*.pdf"}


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

    def encoded(self, suffix: str) -> bytes:
        """The content of a file with this suffix. Any suffix but .svg and .pdf gives a PNG."""
        if suffix not in (".svg", ".pdf"):
            return png_bytes(self.image())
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

    def save(self, path: Path) -> None:
        content = self.encoded(path.suffix.lower())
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


def export_menu(parent: QWidget, stem: str, picture: Callable[[], Picture]) -> QMenu:
    """A menu that copies or saves the picture. `stem` is the suggested file name, without a suffix."""

    def save() -> None:
        shown = picture()  # taken first, because the view may change while the dialog is open
        if path := ask_file_to_save(parent, "Save picture", stem, _FILE_TYPES):
            shown.save(path)

    menu = QMenu(parent)
    menu.addAction("Copy picture", lambda: QGuiApplication.clipboard().setImage(picture().image()))
    menu.addAction("Save picture…", save)
    return menu


def copy_by_key(widget: QWidget, menu: QMenu) -> None:
    """Let the usual key copy the picture of an `export_menu` while the widget has the focus."""
    copy = menu.actions()[0]
    copy.setShortcut(QKeySequence.StandardKey.Copy)
    copy.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
    widget.addAction(copy)
