"""What every drawn section has: a title, a body and a caption."""

from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter

from explorer.learners.sections import Note
from explorer.ui import theme
from explorer.ui.widgets.text_painting import LEFT, WRAPPED, bold, resized, wrapped_height, write

SHRINKINGS = (1, 0.92, 0.84)
"""Slightly smaller type is better than scrolling sideways."""
_GAP = 4
_LONGEST_NOTE = 6000


class Hit(NamedTuple):
    """What lies under the pointer."""

    tip: str = ""
    point: int | None = None
    row_id: int | None = None
    shows_more: bool = False

    @property
    def is_clickable(self) -> bool:
        return self.point is not None or self.row_id is not None or self.shows_more


class Block:
    """Measured only when it first comes into view. It paints with its own corner as the origin."""

    def __init__(self, font: QFont, title: str, caption: str = "") -> None:
        self.font, self.metrics = font, QFontMetricsF(font)
        self.line = round(self.metrics.height())
        self.width = 0.0
        self.height = 12.0 * self.line
        """A guess until it is arranged."""
        self.overflow = 0.0
        """By how much the body is wider than the block, so that it must scroll."""
        self.body = QRectF()
        self._title, self._caption = title, caption

    def arrange(self, width: float, height: float | None = None) -> None:
        """With a height, the body takes what the title and the caption leave."""
        top = self.line + _GAP if self._title else 0
        below = wrapped_height(self.font, self._caption, width) + _GAP if self._caption else 0
        self.width = width
        self.body = QRectF(
            0, top, width, self.arrange_body(width) if height is None else height - top - below
        )
        self.height = self.body.bottom() + below

    def paint(self, painter: QPainter, visible: QRectF, scrolled: float = 0) -> None:
        colours = theme.colours.value
        painter.setFont(bold(self.font))
        write(painter, QRectF(0, 0, self.width, self.line), self._title, LEFT, colours.text)
        painter.setFont(self.font)
        painter.setPen(QColor(colours.muted))
        painter.drawText(
            QRectF(0, self.body.bottom() + _GAP, self.width, self.height), WRAPPED, self._caption
        )
        self.paint_body(painter, visible, min(scrolled, self.overflow))

    def arrange_body(self, width: float) -> float:
        """Returns the body's height."""
        raise NotImplementedError

    def paint_body(self, painter: QPainter, visible: QRectF, scrolled: float) -> None:
        raise NotImplementedError

    def hit(self, point: QPointF, scrolled: float = 0) -> Hit:
        return Hit()


class NoteBlock(Block):
    _PADDING = 8

    def __init__(self, font: QFont, note: Note) -> None:
        super().__init__(font, note.title)
        self._is_verbatim = note.verbatim
        half = _LONGEST_NOTE // 2
        self._text = (
            note.text if len(note.text) <= _LONGEST_NOTE else f"{note.text[:half]} … {note.text[-half:]}"
        )
        self._fixed = theme.fixed_font()

    def arrange_body(self, width: float) -> float:
        if not self._is_verbatim:
            return wrapped_height(self.font, self._text, width)
        room = width - 2 * self._PADDING
        for shrinking in SHRINKINGS:
            self._fixed = resized(theme.fixed_font(), shrinking)
            size = QFontMetricsF(self._fixed).size(Qt.TextFlag.TextExpandTabs, self._text)
            if size.width() <= room:
                break
        self.overflow = max(size.width() - room, 0)
        return size.height() + 2 * self._PADDING

    def paint_body(self, painter: QPainter, visible: QRectF, scrolled: float) -> None:
        colours = theme.colours.value
        painter.setPen(QColor(colours.text))
        if not self._is_verbatim:
            painter.drawText(self.body, WRAPPED, self._text)
            return
        painter.fillRect(self.body, QColor(colours.window))
        painter.setClipRect(self.body, Qt.ClipOperation.IntersectClip)
        painter.setFont(self._fixed)
        area = self.body.translated(self._PADDING - scrolled, self._PADDING)
        painter.drawText(area, Qt.TextFlag.TextExpandTabs | Qt.TextFlag.TextDontClip, self._text)
