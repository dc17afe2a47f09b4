"""Panning, zooming and drawing outlines with the mouse."""

import math
from typing import Any, Literal

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QPolygonF

Tool = Literal["pan", "box", "lasso"]

_ZOOM_PER_NOTCH = 1.25
_MIN_SPAN, _MAX_SPAN = 1e-11, 8
"""The limits of the zoom. A smaller range would be lost in rounding errors."""

# pyqtgraph would drop quick mouse moves, and with them corners of a lasso. Qt already merges them.
pg.setConfigOption("mouseRateLimit", 0)


class ScatterViewBox(pg.ViewBox):
    outlined = Signal(QPolygonF, bool)
    """A finished rectangle or lasso in pixels, and whether it adds to the selection."""

    def __init__(self) -> None:
        super().__init__(enableMenu=False)
        self.tool: Tool = "pan"
        self.outline = QPolygonF()
        """The rectangle or lasso that is being drawn, in pixels."""
        self._drag_tool: Tool = "pan"
        # pyqtgraph scales the range by 1.02 ** (120 * this) for each notch of the wheel.
        self.state["wheelScaleFactor"] = -math.log(_ZOOM_PER_NOTCH, 1.02) / 120
        self.setLimits(minXRange=_MIN_SPAN, minYRange=_MIN_SPAN, maxXRange=_MAX_SPAN, maxYRange=_MAX_SPAN)
        self.sigRangeChangedManually.connect(self.keep_data_in_view)

    def keep_data_in_view(self) -> None:
        x, y = (min(max(0, -high), 1 - low) for low, high in self.viewRange())
        if x or y:
            self.translateBy(x=x, y=y)

    def mouseDragEvent(self, event: Any, axis: int | None = None) -> None:
        if event.isStart():
            self._drag_tool = "box" if self.tool == "pan" and is_adding(event) else self.tool
            self.outline = QPolygonF()
        if event.button() == Qt.MouseButton.MiddleButton or self._drag_tool == "pan":
            super().mouseDragEvent(event, axis)
        else:
            event.accept()
            self._extend_outline(event)

    def _extend_outline(self, event: Any) -> None:
        start, end = QPointF(event.buttonDownScenePos()), QPointF(event.scenePos())
        if self._drag_tool == "box":
            self.outline = corners(QRectF(start, end).normalized())
        elif not event.isFinish():
            self.outline.append([start, end] if event.isStart() else [end])
        if event.isFinish():
            outline, self.outline = self.outline, QPolygonF()
            if outline.size() > 2:
                self.outlined.emit(outline, is_adding(event))
        self.scene().update()


def corners(box: QRectF) -> QPolygonF:
    return QPolygonF([box.topLeft(), box.topRight(), box.bottomRight(), box.bottomLeft()])


def is_adding(event: Any) -> bool:
    """Whether Shift or Ctrl is held, to add to the selection."""
    return bool(event.modifiers() & (Qt.KeyboardModifier.ShiftModifier | Qt.KeyboardModifier.ControlModifier))
