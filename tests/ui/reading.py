"""What a person could read in the window: the text that is painted and not scrolled out of sight."""

from PySide6.QtCore import QPoint
from PySide6.QtGui import QImage, QPaintDevice, QPaintEngine, QRegion
from PySide6.QtWidgets import QWidget


def text_on_screen(parent):
    texts = []
    for widget in parent.findChildren(QWidget):
        if widget.isVisible() and not widget.visibleRegion().isEmpty():
            page = _Page(widget.visibleRegion().boundingRect())
            widget.render(page, QPoint(), QRegion(), QWidget.RenderFlag(0))
            texts += page.engine.texts
    return " ".join(" ".join(texts).split())


class _Page(QPaintDevice):
    def __init__(self, area):
        super().__init__()
        self.engine = _Reader(area)
        self._like = QImage(area.right() + 1, area.bottom() + 1, QImage.Format.Format_RGB32)

    def paintEngine(self):
        return self.engine

    def metric(self, which):
        return self._like.metric(which)


class _Reader(QPaintEngine):
    def __init__(self, area):
        super().__init__(QPaintEngine.PaintEngineFeature.AllFeatures)
        self.texts, self._area = [], area

    def drawTextItem(self, place, item):
        if self._area.contains(self.painter().deviceTransform().map(place).toPoint()):
            self.texts.append(item.text())

    def type(self):
        return QPaintEngine.Type.User

    def _accept(self, *arguments):
        return True

    begin = end = _accept

    def _ignore(self, *arguments):
        pass

    updateState = drawPixmap = drawImage = drawPath = drawPolygon = drawTiledPixmap = _ignore
    drawRects = drawLines = drawPoints = drawEllipse = _ignore
