"""What every drawn section has: a title, a body and a caption."""

from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter

from explorer.learners.sections import Note
from explorer.ui import theme
from explorer.ui.widgets.text_painting import LEFT, WRAPPED, bold, resized, wrapped_height, write

FONT_SCALES = (1, 0.92, 0.84)
"""Tried in turn, because a slightly smaller font is better than scrolling sideways."""
_GAP = 4
_MAX_NOTE_LENGTH = 6000


class Hit(NamedTuple):
    """What lies under the pointer."""

    tip: str = ""
    point: int | None = None
    """The index of a chart's point."""
    row_id: int | None = None
    """The data row for which a table's row stands."""
    shows_more: bool = False
    """Whether it is the link that shows more rows of a table."""

    @property
    def is_clickable(self) -> bool:
        return self.point is not None or self.row_id is not None or self.shows_more


class Block:
    """A drawn section. It is measured when it first comes into view. Its top left corner is its origin."""

    def __init__(self, font: QFont, title: str, caption: str = "") -> None:
        self.font, self.metrics = font, QFontMetricsF(font)
        self.line = round(self.metrics.height())
        self.width = 0.0
        self.height = 12.0 * self.line
        """A guess until it is arranged."""
        self.overflow = 0.0
        """The pixels by which the body is wider than the block. They are reached by scrolling sideways."""
        self.body = QRectF()
        self._title, self._caption = title, caption

    def arrange(self, width: float) -> None:
        """Measure the block for this width."""
        top = self.line + _GAP if self._title else 0
        below = wrapped_height(self.font, self._caption, width) + _GAP if self._caption else 0
        self.width = width
        self.body = QRectF(0, top, width, self.arrange_body(width))
        self.height = self.body.bottom() + below

    def paint(self, painter: QPainter, visible: QRectF, scrolled: float = 0) -> None:
        """`visible` is the part in view, and `scrolled` is how far the page is scrolled sideways."""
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
        """Measure the body, and return its height."""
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
        half = _MAX_NOTE_LENGTH // 2
        self._text = (
            note.text if len(note.text) <= _MAX_NOTE_LENGTH else f"{note.text[:half]} … {note.text[-half:]}"
        )
        self._fixed = theme.fixed_font()

    def arrange_body(self, width: float) -> float:
        if not self._is_verbatim:
            return wrapped_height(self.font, self._text, width)
        text_width = width - 2 * self._PADDING
        for font_scale in FONT_SCALES:
            self._fixed = resized(theme.fixed_font(), font_scale)
            size = QFontMetricsF(self._fixed).size(Qt.TextFlag.TextExpandTabs, self._text)
            if size.width() <= text_width:
                break
        self.overflow = max(size.width() - text_width, 0)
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
