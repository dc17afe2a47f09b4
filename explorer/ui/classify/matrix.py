"""A confusion matrix, shaded by each cell's share of its true class."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QPoint, QPointF, QRect, QSize, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter

from explorer.core.arrays import Floats
from explorer.core.text.number_format import significant
from explorer.data.value_format import share_text
from explorer.ui import theme
from explorer.ui.widgets.controls import tooltip
from explorer.ui.widgets.painted_view import PaintedView
from explorer.ui.widgets.text_painting import translucent

Cell = tuple[int, int]
Align = Qt.AlignmentFlag

_WIDEST_CELL, _TALLEST_CELL = 104, 44
_WIDEST_LABEL = 140
_NARROWEST_HEADING = 48
"""Narrower columns are headed by their numbers."""
_GAP = 6
_STEPS = {Qt.Key.Key_Up: (-1, 0), Qt.Key.Key_Down: (1, 0), Qt.Key.Key_Left: (0, -1), Qt.Key.Key_Right: (0, 1)}


class Matrix(PaintedView):
    """It shrinks to the available space, down to the smallest readable size."""

    cell_chosen = Signal(object)
    """The user selected a cell, or cleared the selection (None)."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.counts: Floats = np.zeros((1, 1))
        self.labels: Sequence[str] = [""]
        self.chosen: Cell | None = None
        self._classes: Sequence[int | None] = [None]
        self._widest_label = self._label_width = self._min_width = 0

    def set_matrix(self, counts: Floats, labels: Sequence[str], classes: Sequence[int | None] = ()) -> None:
        """`classes` give each label its colour, if that is not by its position."""
        measure = self.fontMetrics().horizontalAdvance
        self.chosen = self.chosen if list(labels) == list(self.labels) else None
        self.counts, self.labels, self._classes = counts, labels, classes or range(len(labels))
        self._widest_label = max(measure(label[:40]) for label in labels[:200]) + 2
        number = measure(f"  {len(labels)}")
        self._label_width = min(self._widest_label + number, _WIDEST_LABEL)
        self._min_width = max(measure(_figure(counts.diagonal().max())) + 2, number - 2, self._line)
        self.setMinimumSize(self._size_for(self._min_width, self._line + 1))
        self.updateGeometry()
        self.viewport().update()

    def sizeHint(self) -> QSize:
        return self._size_for(_WIDEST_CELL, _TALLEST_CELL if len(self.labels) <= 3 else self._line + 8)

    def cell_area(self, cell: Cell) -> QRect:
        count, space = len(self.labels), self.size() - self._size_for(0, 0)
        width = max(min(space.width() // count, _WIDEST_CELL), self._min_width)
        height = max(min(space.height() // count, _TALLEST_CELL), self._line + 1)
        left = (space.width() - count * width) // 2 + self._size_for(0, 0).width() - _GAP
        return QRect(left + cell[1] * width, 2 * self._line + 2 * _GAP + cell[0] * height, width, height)

    def click(self, point: QPointF) -> None:
        cell = self._cell_at(point.toPoint())
        self._choose(None if cell == self.chosen else cell)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        cell = self._cell_at(event.position().toPoint())
        self.setCursor(Qt.CursorShape.PointingHandCursor if cell else Qt.CursorShape.ArrowCursor)
        self.setToolTip(tooltip(f"{self.describe(cell)}: {_figure(self.counts[cell])}" if cell else ""))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if step := _STEPS.get(Qt.Key(event.key())):
            actual, predicted = (
                np.clip(np.add(self.chosen, step), 0, len(self.labels) - 1).tolist()
                if self.chosen
                else (0, 0)
            )
            self._choose((actual, predicted))
        else:
            event.ignore()

    def describe(self, cell: Cell) -> str:
        return f"{self.labels[cell[0]]} predicted as {self.labels[cell[1]]}"

    @property
    def _line(self) -> int:
        return self.fontMetrics().height()

    def _size_for(self, width: int, height: int) -> QSize:
        count = len(self.labels)
        return QSize(
            self._label_width + 10 + 4 * _GAP + count * width, 2 * self._line + 3 * _GAP + count * height
        )

    def _cell_at(self, point: QPoint) -> Cell | None:
        cell = self._place(point)
        return cell if all(0 <= index < len(self.labels) for index in cell) else None

    def _place(self, point: QPoint) -> Cell:
        first = self.cell_area((0, 0))
        return (point.y() - first.top()) // first.height(), (point.x() - first.left()) // first.width()

    def _choose(self, cell: Cell | None) -> None:
        self.chosen = cell
        self.viewport().update()
        self.cell_chosen.emit(cell)

    def paint(self, painter: QPainter) -> None:
        area = painter.clipBoundingRect().toAlignedRect() if painter.hasClipping() else self.rect()
        count, first = len(self.labels), self.cell_area((0, 0))
        (top, left), (bottom, right) = self._place(area.topLeft()), self._place(area.bottomRight())
        rows, columns = range(max(top, 0), min(bottom + 1, count)), range(max(left, 0), min(right + 1, count))
        is_numbered = first.width() < min(self._widest_label, _NARROWEST_HEADING)
        painter.setPen(QColor(theme.colours.value.muted))
        across = QRect(first.left(), _GAP // 2, min(first.width() * count, 420), self._line)
        painter.drawText(across, Align.AlignCenter | Qt.TextFlag.TextDontClip, "Predicted")
        corner = QRect(0, first.top() - self._line - _GAP, first.left() - 2 * _GAP - 4, self._line)
        painter.drawText(corner, Align.AlignRight, "Actual")
        for predicted in columns:
            place = self.cell_area((0, predicted))
            heading = QRect(place.left(), corner.top(), place.width(), self._line)
            text = str(predicted + 1) if is_numbered else self.labels[predicted]
            self._paint_label(painter, text, heading, Align.AlignCenter)
            self._paint_mark(
                painter, predicted, QRect(place.left() + 1, place.top() - 4, place.width() - 2, 3)
            )
        for actual in rows:
            place, total = self.cell_area((actual, 0)), self.counts[actual].sum()
            heading = QRect(
                corner.right() - self._label_width, place.top(), self._label_width, place.height()
            )
            text = f"{self.labels[actual]}  {actual + 1}" if is_numbered else self.labels[actual]
            self._paint_label(painter, text, heading, Align.AlignRight | Align.AlignVCenter)
            self._paint_mark(painter, actual, QRect(place.left() - 4, place.top() + 1, 3, place.height() - 2))
            for predicted in columns:
                self._paint_cell(
                    painter,
                    (actual, predicted),
                    first.translated(predicted * first.width(), actual * first.height()),
                    total,
                )

    def _paint_label(self, painter: QPainter, text: str, area: QRect, align: Qt.AlignmentFlag) -> None:
        shown = self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, area.width() - 1)
        painter.setPen(QColor(theme.colours.value.text))
        painter.drawText(area, align | Qt.TextFlag.TextSingleLine, shown)

    def _paint_mark(self, painter: QPainter, index: int, area: QRect) -> None:
        code = self._classes[index]
        painter.fillRect(
            area, QColor(theme.colours.value.border) if code is None else theme.class_colour(code)
        )

    def _paint_cell(self, painter: QPainter, cell: Cell, area: QRect, total: float) -> None:
        colours, weight, area = theme.colours.value, self.counts[cell], area.adjusted(1, 1, -1, -1)
        ink = colours.accent if cell[0] == cell[1] else colours.error
        painter.fillRect(
            area, translucent(ink, 0.1 + 0.4 * weight / total) if weight else QColor(colours.window)
        )
        if cell == self.chosen:
            painter.setPen(QColor(colours.text))
            painter.drawRect(area.adjusted(0, 0, -1, -1))
            painter.drawRect(area.adjusted(-1, -1, 0, 0))
        is_large = area.height() >= 2 * self._line and area.width() > 56
        text = _figure(weight) + (f"\n{share_text(weight / total, 0)}" if weight and is_large else "")
        painter.setPen(QColor(colours.text if weight else colours.muted))
        painter.drawText(
            area, Align.AlignCenter | Qt.TextFlag.TextDontClip, text if weight or is_large else "·"
        )


def _figure(weight: float) -> str:
    return f"{weight:,.0f}" if weight >= 1000 else significant(weight, 1, digits=1)
