"""The base of the views that have no axes, and so paint themselves."""

from collections.abc import Callable

from PySide6.QtCore import QPointF, QSizeF, Qt
from PySide6.QtGui import QColor, QContextMenuEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea

from explorer.ui import theme
from explorer.ui.widgets.export import Picture
from explorer.ui.widgets.picture_menu import PictureMenu


class PaintedView(QAbstractScrollArea):
    """A view that paints itself, and can be exported. It scrolls if its scroll bars are given a range."""

    def __init__(self, name: str, picture: Callable[[], Picture] | None = None) -> None:
        """`name` is for screen readers and file names. `picture` is exported in place of the view."""
        super().__init__()
        self.setAccessibleName(name)
        self.setFrameShape(self.Shape.NoFrame)
        self.viewport().setMouseTracking(True)
        self.export_menu = PictureMenu(self, name, picture or self.picture)

    def arrange(self) -> None:
        """Called when the view is resized or scrolled."""

    def paint(self, painter: QPainter) -> None:
        raise NotImplementedError

    def paint_feedback(self, painter: QPainter) -> None:
        """Mark the focus, or what is under the mouse. This is never exported."""

    def click(self, point: QPointF) -> None:
        """Called when the left button is pressed."""

    def picture(self) -> Picture:
        return Picture(self, QSizeF(self.viewport().size()), self.paint)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            painter.setClipRect(event.rect())
            painter.fillRect(event.rect(), QColor(theme.colours.value.surface))
            self.paint(painter)
            self.paint_feedback(painter)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.arrange()

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        self.arrange()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.click(event.position())

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self.export_menu.popup(event.globalPos())
