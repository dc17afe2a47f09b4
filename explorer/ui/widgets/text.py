"""Read-only text that can be selected and copied. Only the lines on screen are laid out, however many."""

from bisect import bisect_right
from typing import NamedTuple

from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontMetrics,
    QGuiApplication,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QTextLayout,
    QTextOption,
)
from PySide6.QtWidgets import QAbstractScrollArea, QFrame

from explorer.ui import theme
from explorer.ui.widgets.text_painting import resized

_MARGIN = 10
_LONGEST_LINE = 20_000
_Place = tuple[int, int]
"""A line, and a position in it in Qt's UTF-16 units."""


class Text(NamedTuple):
    lines: list[str]
    headings: list[int]
    """The lines that read `=== like this ===`."""
    widest: int

    @classmethod
    def of(cls, text: str) -> "Text":
        """This is slow for a long text, so call it on a worker."""
        lines = text.split("\n")
        headings = [number for number, line in enumerate(lines) if line.startswith("=== ")]
        return cls(lines, headings, min(max(len(line) for line in lines), _LONGEST_LINE))


class TextView(QAbstractScrollArea):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.viewport().setCursor(Qt.CursorShape.IBeamCursor)
        self.text = Text.of("")
        self.opening_line: int | None = None
        """The line that is kept at the top until the user scrolls."""
        self.follow_text_size()
        self.verticalScrollBar().valueChanged.connect(lambda: setattr(self, "opening_line", None))
        self._anchor = self._cursor = (0, 0)
        self.horizontalScrollBar().setSingleStep(24)

    def follow_text_size(self) -> None:
        self._font = resized(theme.fixed_font(), 0.92)
        self._line_height = QFontMetrics(self._font).lineSpacing() + 1
        self._fit_scroll_bars()
        self.viewport().update()

    def set_text(self, text: Text) -> None:
        """Keep the scroll position within the section, even if earlier sections change in length."""
        bar, old = self.verticalScrollBar(), self.text
        top, was_at_end = bar.value(), 0 < bar.maximum() == bar.value()
        self.text, self._anchor, self._cursor = text, (0, 0), (0, 0)
        if self.opening_line is not None:
            self.opening_line = text.headings[1] if len(text.headings) > 1 else 0
        self._fit_scroll_bars()
        section = bisect_right(old.headings, top + bar.pageStep() // 2) - 1
        if top and 0 <= section < len(text.headings):
            top += text.headings[section] - old.headings[section]
        if self.opening_line is None:
            bar.setValue(bar.maximum() if was_at_end else top)
        self.viewport().update()

    def selected_text(self) -> str:
        (first, start), (last, end) = sorted((self._anchor, self._cursor))
        lines = self.text.lines[first : last + 1]
        lines[-1] = _units(lines[-1], None, end)
        lines[0] = _units(lines[0], start, None)
        return "\n".join(lines)

    def copy(self) -> None:
        """Copy the selection, or all the text if nothing is selected."""
        QGuiApplication.clipboard().setText(self.selected_text() or "\n".join(self.text.lines))

    def select_all(self) -> None:
        self._anchor, self._cursor = (0, 0), (len(self.text.lines) - 1, 2 * len(self.text.lines[-1]))
        self.viewport().update()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, top = theme.colours.value, self.verticalScrollBar().value()
        left = _MARGIN - self.horizontalScrollBar().value()
        start, end = sorted((self._anchor, self._cursor))
        with QPainter(self.viewport()) as painter:
            painter.fillRect(event.rect(), QColor(colours.surface))
            painter.setPen(QColor(colours.text))
            for number in range(top, min(top + self._lines_on_screen + 2, len(self.text.lines))):
                selected = []
                if start != end and start[0] <= number <= end[0]:
                    selected = [QTextLayout.FormatRange()]
                    selected[0].start = start[1] if number == start[0] else 0
                    selected[0].length = (end[1] if number == end[0] else _LONGEST_LINE) - selected[0].start
                    selected[0].format.setBackground(QColor(colours.highlight))
                corner = QPointF(left, _MARGIN / 2 + (number - top) * self._line_height)
                self._layout(number).draw(painter, corner, selected)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_scroll_bars()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._cursor = self._place(event.position().toPoint())
            if not event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
                self._anchor = self._cursor
            self.viewport().update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton:
            self._cursor, bar = self._place(event.position().toPoint()), self.verticalScrollBar()
            bar.setValue(max(min(bar.value(), self._cursor[0]), self._cursor[0] - self._lines_on_screen))
            self.viewport().update()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        number, _ = self._place(event.position().toPoint())
        self._anchor, self._cursor = (number, 0), (number, 2 * len(self.text.lines[number]))
        self.viewport().update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        bar = self.verticalScrollBar()
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        elif event.matches(QKeySequence.StandardKey.SelectAll):
            self.select_all()
        elif event.key() in (Qt.Key.Key_Home, Qt.Key.Key_End):
            bar.setValue(0 if event.key() == Qt.Key.Key_Home else bar.maximum())
        else:
            super().keyPressEvent(event)

    @property
    def _lines_on_screen(self) -> int:
        return max((self.viewport().height() - _MARGIN) // self._line_height, 1)

    def _fit_scroll_bars(self) -> None:
        width = QFontMetrics(self._font).horizontalAdvance("0" * 100) * self.text.widest // 100 + 2 * _MARGIN
        opening_line = self.opening_line  # which moving the bar would clear
        for bar, whole, page in (
            (self.verticalScrollBar(), len(self.text.lines), self._lines_on_screen),
            (self.horizontalScrollBar(), width, self.viewport().width()),
        ):
            bar.setRange(0, max(whole - page, 0))
            bar.setPageStep(page)
        if opening_line is not None:
            self.verticalScrollBar().setValue(opening_line)
        self.opening_line = opening_line

    def _layout(self, number: int) -> QTextLayout:
        font, line = QFont(self._font), self.text.lines[number]
        font.setBold(line.startswith("=== "))
        layout, option = QTextLayout(line[:_LONGEST_LINE], font), QTextOption()
        option.setWrapMode(QTextOption.WrapMode.NoWrap)
        option.setTabStopDistance(QFontMetrics(font).horizontalAdvance("0" * 8))
        layout.setTextOption(option)
        layout.beginLayout()
        layout.createLine()
        layout.endLayout()
        return layout

    def _place(self, point: QPoint) -> _Place:
        number = self.verticalScrollBar().value() + (point.y() - _MARGIN // 2) // self._line_height
        number = min(max(number, 0), len(self.text.lines) - 1)
        layout = self._layout(number)
        return number, layout.lineAt(0).xToCursor(point.x() - _MARGIN + self.horizontalScrollBar().value())


def _units(line: str, start: int | None, end: int | None) -> str:
    """A slice of a line, by Qt's positions."""
    encoded = line.encode("utf-16-le", "surrogatepass")
    return encoded[start and 2 * start : end and 2 * end].decode("utf-16-le", "ignore")
