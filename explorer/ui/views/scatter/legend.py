"""The title of a plot and the key to its colours and markers. They are exported with it."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from PySide6.QtCore import QLineF, QMarginsF, QPointF, QRectF
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QLinearGradient, QPainter, QPen

from explorer.core.text.number_format import significant
from explorer.data.value_format import number_texts
from explorer.presentation.plots.cloud import Cloud, Colouring
from explorer.presentation.plots.scale import Scale
from explorer.ui import theme
from explorer.ui.views.scatter.markers import MAX_MARKERS, Marker, palette, ring_marker, row_marker
from explorer.ui.widgets.text_painting import LEFT, bold, one_line, write

_PAGE_MARGINS = QMarginsF(8, 6, 6, 4)
_GAP, _MAX_TEXT_WIDTH, _WIDE_PAGE = 12, 220, 720


class Key(NamedTuple):
    """One entry of a legend."""

    text: str
    paint: Callable[[QPainter, QRectF], None] | None = None
    """Draws the sample that stands before the text."""
    width: float = 0
    code: int | None = None
    """The colour whose rows a click selects."""


def marker_key(text: str, *markers: Marker, code: int | None = None) -> Key:
    def paint(painter: QPainter, box: QRectF) -> None:
        for marker in markers:
            marker.paint(painter, box.center())

    return Key(text, paint, 12, code)


def line_key(text: str, pen: QPen) -> Key:
    def paint(painter: QPainter, box: QRectF) -> None:
        painter.setPen(pen)
        painter.drawLine(QLineF(box.left(), box.center().y(), box.right(), box.center().y()))

    return Key(text, paint, 20)


def colour_keys(colouring: Colouring) -> list[Key]:
    if (scale := colouring.scale) is None:
        return []
    attribute, colours = scale.attribute, palette(scale)
    keys, missing_code = [Key(f"{attribute.name}:")], len(colours) - 1
    if attribute.is_numeric:
        low, high = end_text(scale, scale.low), end_text(scale, scale.high)
        keys = [Key(f"{attribute.name}: {low}"), Key(high, _paint_ramp, 90)]
    labels = [*enumerate(attribute.labels[:missing_code]), *[(missing_code, "?")] * scale.has_missing]
    return keys + [marker_key(text, row_marker(colours[code], 4.5), code=code) for code, text in labels]


def marker_keys(cloud: Cloud) -> list[Key]:
    keys, grey = [], QColor(theme.colours.value.muted)
    if cloud.wrong is not None:
        shade = "paler" if theme.colours.value.is_dark else "darker"
        text = f"misclassified ({shade} where dense)" if len(cloud) > MAX_MARKERS else "misclassified"
        keys.append(marker_key(text, row_marker(grey, 4.5, is_wrong=True)))
    if cloud.size_name:
        keys.append(marker_key(f"size: {cloud.size_name}", row_marker(grey, 6)))
    if cloud.ring_name:
        keys.append(marker_key(cloud.ring_name, row_marker(grey, 3), ring_marker(3)))
    return keys


def end_text(scale: Scale, value: float) -> str:
    """A value, with enough digits to distinguish the two ends of the scale."""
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
    markers: Sequence[Key] = ()


class Legend:
    """Laid out at the top of `page`, or down its right side if it is long. The plot gets `free_area`.

    pyqtgraph's own legend covers the data, cannot wrap, and reads its text as HTML.
    """

    def __init__(self, heading: Heading, page: QRectF, font: QFont) -> None:
        self.free_area = page.marginsRemoved(_PAGE_MARGINS)
        self._font, self._bold = font, bold(font)
        self._metrics = QFontMetricsF(font)
        self._line = round(self._metrics.height()) + 2
        self._heading = heading
        self._title_box, self._detail_box = self._place_title()
        self.entries: list[tuple[Key, QRectF]] = []
        is_long = sum(self._width(key) + _GAP for key in heading.colours) > self.free_area.width()
        if is_long and self.free_area.width() > _WIDE_PAGE:
            self._place_column(heading.colours)
            self._place_lines(heading.markers, 2)
        else:
            free = self._place_lines(heading.colours, 2)
            fits = sum(self._width(key) + _GAP for key in heading.markers) <= free.width() + _GAP
            self._place_lines(heading.markers, 2, free if fits else None)

    def key_at(self, point: QPointF) -> Key | None:
        return next((key for key, box in self.entries if box.contains(point)), None)

    def paint(self, painter: QPainter) -> None:
        colours = theme.colours.value
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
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
            rest = sum(self._width(each) + _GAP for each in keys[number : number + 40]) - _GAP
            is_cut = not new_lines and rest > free.width() and self._width(key) + more_width > free.width()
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

    def _width(self, key: Key) -> float:
        text = min(self._metrics.horizontalAdvance(one_line(key.text)) + 1, _MAX_TEXT_WIDTH)
        return text + (key.width + 4 if key.paint else 0)
