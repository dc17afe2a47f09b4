"""The title of a plot and the key to its colours and marks. They are exported with it."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QLinearGradient, QPainter, QPen

from explorer.core.text.number_format import significant
from explorer.data.value_format import number_texts
from explorer.presentation.plots.cloud import Cloud, Colouring
from explorer.presentation.plots.scale import Scale
from explorer.ui import theme
from explorer.ui.views.scatter.marks import MOST_MARKS, Mark, palette
from explorer.ui.widgets.text_painting import LEFT, bold, one_line, write

_GAP, _LONGEST_TEXT, _WIDE = 12, 220, 720


class Key(NamedTuple):
    text: str
    paint: Callable[[QPainter, QRectF], None] | None = None
    """Draws the sample that stands before the text."""
    width: float = 0
    code: int | None = None
    """The colour whose rows a click selects."""


def mark_key(
    text: str, colour: QColor | None = None, code: int | None = None, radius: float = 4.5, **flags: bool
) -> Key:
    mark = Mark((colour or QColor(theme.colours.value.muted)).rgb(), radius, **flags)
    return Key(text, lambda painter, box: mark.paint(painter, box.center()), 12, code)


def line_key(text: str, pen: QPen) -> Key:
    def paint(painter: QPainter, box: QRectF) -> None:
        painter.setPen(pen)
        painter.drawLine(QLineF(box.left(), box.center().y(), box.right(), box.center().y()))

    return Key(text, paint, 20)


def colour_keys(colouring: Colouring) -> list[Key]:
    scale = colouring.scale
    if scale is None:
        return []
    attribute, colours = scale.attribute, palette(scale)
    if attribute.is_numeric:
        keys = [
            Key(f"{attribute.name}: {end_text(scale, scale.low)}"),
            Key(end_text(scale, scale.high), _paint_ramp, 90),
        ]
    else:
        labels = attribute.labels[: len(colours) - 1]
        keys = [
            Key(f"{attribute.name}:"),
            *(mark_key(text, colours[code], code) for code, text in enumerate(labels)),
        ]
    return keys + [mark_key("?", colours[-1], len(colours) - 1)] * scale.has_missing


def mark_keys(cloud: Cloud) -> list[Key]:
    in_crowds = f" ({'paler' if theme.colours.value.is_dark else 'darker'} in a crowd)"
    keys = [mark_key("misclassified" + in_crowds * (len(cloud) > MOST_MARKS), is_wrong=True)] * (
        cloud.wrong is not None
    )
    keys += [mark_key(f"size: {cloud.size_name}", radius=6)] * bool(cloud.size_name)
    return keys + [mark_key(cloud.ring_name, radius=3, is_ringed=True)] * bool(cloud.ring_name)


def end_text(scale: Scale, value: float) -> str:
    """With enough digits to tell the two ends of the scale apart."""
    if scale.attribute.kind != "numeric":
        return scale.attribute.text(value)
    return number_texts((value, scale.low, scale.high), 3, significant)[0]


def _paint_ramp(painter: QPainter, box: QRectF) -> None:
    gradient, ramp = QLinearGradient(box.topLeft(), box.topRight()), theme.colours.value.ramp
    for step, colour in enumerate(ramp):
        gradient.setColorAt(step / (len(ramp) - 1), QColor(colour))
    painter.fillRect(box.adjusted(0, 4, 0, -4), gradient)


class Heading(NamedTuple):
    title: str = ""
    detail: str = ""
    colours: Sequence[Key] = ()
    marks: Sequence[Key] = ()


class Legend:
    """Laid out at the top of `page`, or down its right side if it is long. `room` is what is left."""

    def __init__(self, heading: Heading, page: QRectF, font: QFont) -> None:
        self.room = QRectF(page)
        self._font, self._bold = font, bold(font)
        self._metrics = QFontMetricsF(font)
        self._line = self._metrics.height() + 2
        self._heading = heading
        self._title_box, self._detail_box = self._place_title()
        self.entries: list[tuple[Key, QRectF]] = []
        is_long = sum(self._width(key) + _GAP for key in heading.colours) > page.width()
        if is_long and page.width() > _WIDE:
            self._place_column(heading.colours)
            self._place_lines(heading.marks, 2)
        else:
            free = self._place_lines(heading.colours, 2)
            fits = sum(self._width(key) + _GAP for key in heading.marks) <= free.width() + _GAP
            self._place_lines(heading.marks, 2, free if fits else None)
        self.room.setTop(self.room.top() + 5)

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
        """On one line or two by the width alone, so that the plot does not jump as the words change."""
        if not self._heading.title:
            return QRectF(), QRectF()
        title = self._take_line()
        if self.room.width() <= _WIDE and self._heading.detail:
            return title, self._take_line()
        return title, title.adjusted(
            QFontMetricsF(self._bold).horizontalAdvance(self._heading.title) + _GAP, 0, 0, 0
        )

    def _take_line(self) -> QRectF:
        line = QRectF(self.room.left(), self.room.top(), self.room.width(), self._line)
        self.room.setTop(line.bottom())
        return line

    def _place_lines(self, keys: Sequence[Key], most: int, free: QRectF | None = None) -> QRectF:
        """In what is `free` of the last line, and at most so many new ones. Gives what is then free."""
        free, for_the_rest = free or QRectF(), self._metrics.horizontalAdvance("+000 more") + _GAP
        for number, key in enumerate(keys):
            if self._width(key) > free.width() and most:
                free, most = self._take_line(), most - 1
            rest = sum(self._width(each) + _GAP for each in keys[number : number + 40]) - _GAP
            is_cut = not most and rest > free.width() and self._width(key) + for_the_rest > free.width()
            key = Key(f"+{len(keys) - number} more") if is_cut else key
            self.entries.append((key, QRectF(free.left(), free.top(), self._width(key), self._line)))
            free.setLeft(free.left() + self._width(key) + (_GAP if key.paint else 6))
            if is_cut:
                break
        return free

    def _place_column(self, keys: Sequence[Key]) -> None:
        line = max(min(self._line, self.room.height() / len(keys)), self._line - 3)
        fitting = max(int(self.room.height() / line + 0.01), 1)
        if len(keys) > fitting:
            keys = [*keys[: fitting - 1], Key(f"+{len(keys) - fitting + 1} more")]
        width = max(self._width(key) for key in keys)
        for number, key in enumerate(keys):
            self.entries.append(
                (key, QRectF(self.room.right() - width, self.room.top() + number * line, width, line))
            )
        self.room.setRight(self.room.right() - width - _GAP)

    def _width(self, key: Key) -> float:
        text = min(self._metrics.horizontalAdvance(one_line(key.text)) + 1, _LONGEST_TEXT)
        return text + (key.width + 4 if key.paint else 0)
