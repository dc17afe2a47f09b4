"""Text and legends for views that paint themselves. Painted text is never read as markup."""

import math
from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter

from explorer.ui import theme

LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
CENTRE = Qt.AlignmentFlag.AlignCenter
WRAPPED = Qt.AlignmentFlag.AlignTop | Qt.TextFlag.TextWordWrap
LegendEntry = tuple[str, QColor | None]
"""A name and its colour. Either may be left out: a row of colours without names makes a colour ramp."""

_MAX_LINE_LENGTH = 300
_SWATCH = 10
_FEW_NAMES, _MANY_NAMES = 3, 8
_MAX_WIDTH_OF_SEVERAL, _MAX_WIDTH_OF_MANY = 230, 124
"""In pixels. The more names a legend has, the more it shortens each."""


def one_line(text: str) -> str:
    return " ".join(text[:_MAX_LINE_LENGTH].split())


def write(painter: QPainter, area: QRectF, text: str, align: Qt.AlignmentFlag, colour: str = "") -> None:
    """Paint one line of text, shortened if it does not fit. The default colour is the muted one."""
    painter.setPen(QColor(colour or theme.colours.value.muted))
    metrics = QFontMetricsF(painter.font())
    shown = metrics.elidedText(one_line(text), Qt.TextElideMode.ElideRight, area.width() + 1)
    painter.drawText(area, align | Qt.TextFlag.TextDontClip, shown)


def wrapped_height(font: QFont, text: str, width: float) -> int:
    if not text:
        return 0
    return math.ceil(QFontMetricsF(font).boundingRect(QRectF(0, 0, width, 1e6), WRAPPED, text).height())


def bold(font: QFont) -> QFont:
    heavier = QFont(font)
    heavier.setWeight(QFont.Weight.DemiBold)
    return heavier


def resized(font: QFont, factor: float) -> QFont:
    other = QFont(font)
    other.setPointSizeF(font.pointSizeF() * factor)
    return other


def translucent(colour: QColor | str, opacity: float) -> QColor:
    faint = QColor(colour)
    faint.setAlphaF(opacity)
    return faint


class Legend:
    """Names beside their colours, in as many lines as they need."""

    def __init__(self, font: QFont, entries: Sequence[LegendEntry], width: float) -> None:
        metrics = QFontMetricsF(font)
        line, x, y = metrics.height() + 2, 0.0, 0.0
        cap = _MAX_WIDTH_OF_MANY if len(entries) > _MANY_NAMES else _MAX_WIDTH_OF_SEVERAL
        widest = width if len(entries) <= _FEW_NAMES else min(cap, width)
        self._entries: list[tuple[str, QColor | None, QRectF]] = []
        for name, colour in entries:
            length = min(metrics.horizontalAdvance(one_line(name)) + _indent(colour), widest)
            if x and x + length > width:
                x, y = 0, y + line
            self._entries.append((name, colour, QRectF(x, y, length, line)))
            x += length + 12 if name and colour else length + 6 if name else _SWATCH
        self.height = y + line if entries else 0.0

    def paint(self, painter: QPainter, corner: QPointF) -> None:
        for name, colour, box in self._entries:
            area = box.translated(corner)
            if colour:
                painter.fillRect(QRectF(area.x(), area.center().y() - _SWATCH / 2, _SWATCH, _SWATCH), colour)
            write(painter, area.adjusted(_indent(colour), 0, 0, 0), name, LEFT, theme.colours.value.text)


def _indent(colour: QColor | None) -> int:
    return _SWATCH + 4 if colour else 0
