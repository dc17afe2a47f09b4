"""Text for views that paint themselves. Painted text is never read as markup."""

import math

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter

from explorer.ui import theme

LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
CENTRE = Qt.AlignmentFlag.AlignCenter
WRAPPED = Qt.AlignmentFlag.AlignTop | Qt.TextFlag.TextWordWrap

_MAX_LINE_LENGTH = 300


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
