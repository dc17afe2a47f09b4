"""A small map of the whole tree, with a frame around the part in view."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import QWidget

from explorer.ui import theme
from explorer.ui.views.tree.camera import Camera, pair
from explorer.ui.views.tree.painting import TreePainter
from explorer.ui.widgets.text_painting import translucent


class Overview(QWidget):
    pointed = Signal(object)
    """The user pressed on this point of the figure."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAccessibleName("Overview map")
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self._camera = Camera()
        self._tree: TreePainter | None = None
        self._seen = QRectF()
        self._map: QPixmap | None = None
        self.hide()

    def follow(self, tree: TreePainter, camera: Camera) -> None:
        """Update the map. It is shown in the corner, and only while part of the tree is out of view."""
        longest = np.minimum(camera.view * 0.24, (150, 100))
        size = np.maximum(camera.figure * (longest / camera.figure).min(), 0.55 * longest).round()
        if tree is not self._tree or (size != self._camera.view).any():
            self._tree, self._map = tree, None
            self._camera = Camera(camera.figure, size)
            self._camera.fit()
        self._seen = camera.seen
        parent = self.parentWidget()
        assert parent
        width, height = size.astype(int).tolist()
        self.setGeometry(parent.width() - width - 6, parent.height() - height - 6, width, height)
        self.setVisible(not camera.sees_all)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, area = theme.colours.value, QRectF(self.rect()).adjusted(0, 0, -1, -1)
        corners = (
            self._camera.to_view(pair(c)).tolist() for c in (self._seen.topLeft(), self._seen.bottomRight())
        )
        frame = QRectF(*(QPointF(*corner) for corner in corners)).adjusted(-1, -1, 1, 1).intersected(area)
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._drawn_map())
            painter.setPen(QColor(colours.border))
            painter.drawRect(area)
            painter.setPen(QColor(colours.accent))
            painter.setBrush(translucent(colours.accent, 0.12))
            painter.drawRect(frame)

    def _drawn_map(self) -> QPixmap:
        if self._map is None:
            self._map = QPixmap(self.size() * self.devicePixelRatioF())
            self._map.setDevicePixelRatio(self.devicePixelRatioF())
            self._map.fill(QColor(theme.colours.value.surface))
            if self._tree:
                with QPainter(self._map) as painter:
                    self._tree.paint_silhouette(painter, self._camera, np.arange(len(self._tree.outline)))
        return self._map

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.pointed.emit(self._camera.to_figure(pair(event.position())))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        event.accept()
