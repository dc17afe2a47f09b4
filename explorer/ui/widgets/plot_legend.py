"""The title of a plot and the key to its colours and markers. They are exported with it."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QLinearGradient, QPainter, QPen

from explorer.ui import theme
from explorer.ui.widgets.text_painting import LEFT, bold, one_line, write

_FEW_KEYS, _MANY_KEYS = 3, 8
# These are all in pixels. The more keys a legend has, the more it shortens each.
_MAX_WIDTH_OF_SEVERAL, _MAX_WIDTH_OF_MANY = 220, 110
_GAP, _WIDE_PAGE = 12, 720


class Key(NamedTuple):
    """One entry of a legend."""

    text: str
    paint: Callable[[QPainter, QRectF], None] | None = None
    """Draws the sample that stands before the text."""
    width: float = 0
    code: int | None = None
    """The colour whose rows a click selects."""


def swatch_key(text: str, colour: QColor) -> Key:
    return Key(text, lambda painter, box: painter.fillRect(_middle_band(box), colour), 10)


def line_key(text: str, pen: QPen) -> Key:
    def paint(painter: QPainter, box: QRectF) -> None:
        painter.setPen(pen)
        painter.drawLine(QLineF(box.left(), box.center().y(), box.right(), box.center().y()))

    return Key(text, paint, 20)


def ramp_keys(low: str, high: str) -> list[Key]:
    """The colour ramp of a numeric value, between the texts of its two ends."""
    return [Key(low), Key(high, _paint_ramp, 90)]


def _paint_ramp(painter: QPainter, box: QRectF) -> None:
    gradient, ramp = QLinearGradient(box.topLeft(), box.topRight()), theme.colours.value.ramp
    for step, colour in enumerate(ramp):
        gradient.setColorAt(step / (len(ramp) - 1), QColor(colour))
    painter.fillRect(_middle_band(box), gradient)


def _middle_band(box: QRectF) -> QRectF:
    return QRectF(box.left(), box.center().y() - 5, box.width(), 10)


class Heading(NamedTuple):
    title: str = ""
    detail: str = ""
    colours: Sequence[Key] = ()
    markers: Sequence[Key] = ()
    is_brief: bool = False
    """Whether many keys take only two lines, or a column at the right, and the rest are counted."""


class Legend:
    """A heading, laid out in `area`. The plot gets the `free_area` that is left.

    pyqtgraph's own legend covers the data, cannot wrap, and reads its text as HTML.
    """

    def __init__(self, heading: Heading, area: QRectF, font: QFont) -> None:
        self.free_area = QRectF(area)
        self._font, self._bold = font, bold(font)
        self._metrics = QFontMetricsF(font)
        self._line = round(self._metrics.height()) + 2
        self._heading = heading
        count = _MANY_KEYS if heading.is_brief else len(heading.colours)
        cap = _MAX_WIDTH_OF_MANY if count > _MANY_KEYS else _MAX_WIDTH_OF_SEVERAL
        self._max_width = area.width() if count <= _FEW_KEYS else cap
        self._title_box, self._detail_box = self._place_title()
        self.entries: list[tuple[Key, QRectF]] = []
        is_long = not self._fits(heading.colours, self.free_area)
        if heading.is_brief and is_long and self.free_area.width() > _WIDE_PAGE:
            self._place_column(heading.colours)
            self._place_lines(heading.markers, 2)
        else:
            free = self._place_lines(heading.colours, 2 if heading.is_brief else len(heading.colours))
            self._place_lines(heading.markers, 2, free if self._fits(heading.markers, free) else None)
        self.height = self.free_area.top() - area.top()

    def key_at(self, point: QPointF) -> Key | None:
        return next((key for key, box in self.entries if box.contains(point)), None)

    def paint(self, painter: QPainter) -> None:
        colours = theme.colours.value
        painter.setFont(self._bold)
        write(painter, self._title_box, self._heading.title, LEFT, colours.text)
        painter.setFont(self._font)
        write(painter, self._detail_box, self._heading.detail, LEFT, colours.text)
        for key, box in self.entries:
            if key.paint:
                key.paint(painter, QRectF(box.left(), box.top(), key.width, box.height()))
            text_box = box.adjusted(key.width + 4 if key.paint else 0, 0, 0, 0)
            write(painter, text_box, key.text, LEFT, colours.text if key.paint else colours.muted)

    def _place_title(self) -> tuple[QRectF, QRectF]:
        """Only the page's width decides between one line and two, so the plot stays still as text changes."""
        if not self._heading.title:
            return QRectF(), QRectF()
        title = self._take_line()
        if self.free_area.width() <= _WIDE_PAGE and self._heading.detail:
            return title, self._take_line()
        title_width = QFontMetricsF(self._bold).horizontalAdvance(self._heading.title)
        return title, title.adjusted(title_width + _GAP, 0, 0, 0)

    def _take_line(self) -> QRectF:
        line = QRectF(self.free_area.left(), self.free_area.top(), self.free_area.width(), self._line)
        self.free_area.setTop(line.bottom())
        return line

    def _place_lines(self, keys: Sequence[Key], new_lines: int, free: QRectF | None = None) -> QRectF:
        """Fill the `free` end of the last line, then up to `new_lines` more. Return the new free end."""
        free, more_width = free or QRectF(), self._metrics.horizontalAdvance("+000 more") + _GAP
        for number, key in enumerate(keys):
            if self._width(key) > free.width() and new_lines:
                free, new_lines = self._take_line(), new_lines - 1
            is_at_end = not new_lines and self._width(key) + more_width > free.width()
            is_cut = is_at_end and not self._fits(keys[number:], free)
            key = Key(f"+{len(keys) - number} more") if is_cut else key
            self.entries.append((key, QRectF(free.left(), free.top(), self._width(key), self._line)))
            free.setLeft(free.left() + self._width(key) + (_GAP if key.paint else 6))
            if is_cut:
                break
        return free

    def _place_column(self, keys: Sequence[Key]) -> None:
        line = max(min(self._line, self.free_area.height() / len(keys)), self._line - 3)
        fitting = max(int(self.free_area.height() / line + 0.01), 1)
        if len(keys) > fitting:
            keys = [*keys[: fitting - 1], Key(f"+{len(keys) - fitting + 1} more")]
        width = max(self._width(key) for key in keys)
        for number, key in enumerate(keys):
            box = QRectF(self.free_area.right() - width, self.free_area.top() + number * line, width, line)
            self.entries.append((key, box))
        self.free_area.setRight(self.free_area.right() - width - _GAP)

    def _fits(self, keys: Sequence[Key], line: QRectF) -> bool:
        return sum(self._width(key) + _GAP for key in keys) - _GAP <= line.width()

    def _width(self, key: Key) -> float:
        text = min(self._metrics.horizontalAdvance(one_line(key.text)) + 1, self._max_width)
        return min(text + (key.width + 4 if key.paint else 0), self.free_area.width())
