"""Any picture as PNG, SVG or PDF, or on the clipboard."""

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

_MOST_PIXELS = 40e6
_LONGEST_SIDE = 30_000
_KINDS = {"PNG picture": "*.png", "SVG drawing": "*.svg", "PDF page": "*.pdf"}


@dataclass(frozen=True)
class Picture:
    """`paint` draws into a rectangle of `size` at the origin, in the logical pixels of `widget`."""

    widget: QWidget
    size: QSizeF
    paint: Callable[[QPainter], None]

    def image(self) -> QImage:
        """At twice the size, so that it stays sharp on a slide, unless that would be huge."""
        width, height = max(self.size.width(), 1), max(self.size.height(), 1)
        scale = min(2, math.sqrt(_MOST_PIXELS / (width * height)), _LONGEST_SIDE / max(width, height))
        image = QImage(math.ceil(width * scale), math.ceil(height * scale), QImage.Format.Format_RGB32)
        image.fill(QColor(theme.colours.value.surface))
        self._paint_on(image, scale)
        return image

    def encoded(self, suffix: str) -> bytes:
        if suffix not in (".svg", ".pdf"):
            return png_bytes(self.image())
        buffer = QBuffer()
        buffer.open(QIODevice.OpenModeFlag.WriteOnly)
        dots = self.widget.logicalDpiX()
        device: QSvgGenerator | QPdfWriter
        if suffix == ".svg":
            device = QSvgGenerator()
            device.setOutputDevice(buffer)
            device.setSize(self.size.toSize())
            device.setViewBox(QRectF(0, 0, self.size.width(), self.size.height()))
        else:
            device = QPdfWriter(buffer)
            device.setPageSize(
                QPageSize(self.size / dots, QPageSize.Unit.Inch, "", QPageSize.SizeMatchPolicy.ExactMatch)
            )
            device.setPageMargins(QMarginsF())
        device.setResolution(dots)
        self._paint_on(device, 1)
        return bytes(buffer.data().data())

    def save(self, path: Path) -> None:
        content = self.encoded(path.suffix.lower())
        with replacing(path) as file:
            file.write(content)

    def _paint_on(self, device: QPaintDevice, scale: float) -> None:
        with QPainter(device) as painter:
            painter.setRenderHints(
                QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
            )
            painter.scale(scale, scale)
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
    """For a context menu or an Export button. Views may add their own entries."""

    def save() -> None:
        shown = picture()  # it may be gone by the time that the dialog is answered
        if path := ask_file_to_save(parent, "Save picture", stem, _KINDS):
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
