"""A table of a model's working, with its winners marked and one column as bars."""

import bisect
import itertools
import math
import re
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter

from explorer.data.selection import Selection
from explorer.learners.sections import Table
from explorer.presentation.reports.sections_text import column_texts
from explorer.ui import theme
from explorer.ui.views.sections.block import FONT_SCALES, Block, Hit
from explorer.ui.widgets.controls import shortened
from explorer.ui.widgets.text_painting import (
    LEFT,
    RIGHT,
    WRAPPED,
    bold,
    one_line,
    resized,
    translucent,
    wrapped_height,
    write,
)

FIRST_ROWS = 20
MORE_ROWS = 500
_MEASURED = 40
"""Only this many rows and columns are measured. Only a table with no more rows wraps its text."""
_MAX_WRAPPED_LINES = 3
"""In a narrow column, a cell that needs more lines is shortened instead."""
_PADDING = 6
_BAR_WIDTHS = (44, 150)
_MIN_TEXT_WIDTH = 76
_MAX_WORD_WIDTH = 200
_MAX_EXTRA_WIDTH = 24
_NUMERIC_TEXT = re.compile(r"[-−+\d.,/ %?e]*")
_MAX_CELL_LENGTH, _MAX_HEADING_LENGTH = 1000, 36


class _Widths(NamedTuple):
    """Three widths that a column may be given, from the narrowest to the widest."""

    words: float
    """No word is cut."""
    cells: float
    """No cell wraps."""
    whole: float
    """The heading does not wrap either."""


class TableBlock(Block):
    def __init__(self, font: QFont, table: Table, limit: int = FIRST_ROWS) -> None:
        super().__init__(font, table.title, table.caption)
        self.table = table
        self.selection = Selection()
        self._has_bars = table.bars is not None
        self._row_height = self.line + 5
        self._marked = set(table.marked)
        self._headings = [shortened(heading, _MAX_HEADING_LENGTH) for heading in table.columns]
        self.show_rows(limit)

    def show_rows(self, limit: int) -> None:
        """A long table shows its first rows and its marked ones, with a link that shows more."""
        count = len(self.table.rows)
        self.limit = limit
        first = range(count if count <= 1.5 * limit else limit)
        self.rows = sorted({*first, *self.table.marked[:limit]})
        """The indices of the rows that are shown. A `position` is an index into this list."""
        self._texts: dict[int, list[str]] = {}
        self.width, self.height = 0, (len(self.rows) + 2) * self._row_height

    @property
    def hidden_count(self) -> int:
        return len(self.table.rows) - len(self.rows)

    def texts(self, column: int) -> list[str]:
        if column not in self._texts:
            cells = [self.table.rows[row][column] for row in self.rows]
            texts = column_texts(cells, self.table.decimals)
            self._texts[column] = [shortened(text, _MAX_CELL_LENGTH) for text in texts]
        return self._texts[column]

    def arrange_body(self, width: float) -> float:
        count, (min_bar, max_bar) = len(self.table.columns), _BAR_WIDTHS if self._has_bars else (0, 0)
        sizes = FONT_SCALES if count <= _MEASURED else FONT_SCALES[:1]
        # Take the largest font in which no cell wraps, or else the largest in which no word is cut.
        for whole_cells, font_scale in itertools.product((True, False), sizes):
            self._plain = resized(self.font, font_scale)
            self._bold, self._measure = bold(self._plain), QFontMetricsF(self._plain).horizontalAdvance
            needs = [self._needed_widths(column) for column in range(min(count, _MEASURED))]
            if sum(need.cells if whole_cells else need.words for need in needs) <= width - min_bar:
                break
        widths = _column_widths(needs, width - min_bar)
        is_short, tallest = len(self.rows) <= _MEASURED, self._row_height * _MAX_WRAPPED_LINES
        self._wrapped = {
            (column, position): height
            for column, need in enumerate(needs)
            if is_short and widths[column] < need.cells
            for position, text in enumerate(self.texts(column))
            if self._measure(text) > widths[column] - 2 * _PADDING
            if (height := self._text_height(text, widths[column])) <= tallest or widths[column] > width / 3
        }
        self._header_height = max(map(self._text_height, self._headings, widths), default=0)
        heights = [
            max([self._row_height, *(self._wrapped.get((c, position), 0) for c in range(len(needs)))])
            for position in range(len(self.rows))
        ]
        self._tops = list(itertools.accumulate(heights, initial=self._header_height))
        widths += [max(widths[1:], default=0)] * (count - len(widths))
        self._bar_width = min(max(width - sum(widths), min_bar), max_bar)
        if self.table.bars is not None:
            widths[self.table.bars] += self._bar_width
            self._bar_range = self._range_of_bars(self.table.bars)
        spare = min(max(width - sum(widths), 0) / max(count, 1), _MAX_EXTRA_WIDTH)
        self._lefts = list(itertools.accumulate((each + spare for each in widths), initial=0.0))
        self.overflow = max(round(self._lefts[-1] - width), 0)
        return self._tops[-1] + (self._row_height if self.hidden_count else 0)

    def _needed_widths(self, column: int) -> _Widths:
        text_width = QFontMetricsF(self._bold if self._marked else self._plain).horizontalAdvance
        heading, padding = one_line(self._headings[column]), 2 * _PADDING + 1
        longest = map(one_line, sorted(self.texts(column), key=len)[-3:])
        cells = max(map(text_width, longest), default=0) + padding
        heading_word = max(map(self._measure, heading.split()), default=0) + padding
        words = max(min(cells, _MIN_TEXT_WIDTH), heading_word)
        if len(self.rows) <= _MEASURED and cells > _MIN_TEXT_WIDTH:
            parts = " ".join(map(one_line, self.texts(column))).split()
            words = max(words, text_width(max(parts, key=len)) + padding)
        whole = max(cells, self._measure(heading) + padding)
        return _Widths(min(words, _MAX_WORD_WIDTH), max(cells, heading_word), whole)

    def _text_height(self, text: str, width: float) -> int:
        return max(
            wrapped_height(self._plain, text[:_MAX_CELL_LENGTH], width - 2 * _PADDING) + 5, self._row_height
        )

    def _range_of_bars(self, column: int) -> tuple[float, float]:
        values = [0.0, *(value for row in self.rows if (value := self._bar_value(row, column)))]
        return min(values), max(values)

    def _bar_value(self, row: int, column: int) -> float:
        cell = self.table.rows[row][column]
        return 0.0 if isinstance(cell, str) or not math.isfinite(cell) else cell

    def _is_numeric(self, column: int) -> bool:
        cells = (self.table.rows[row][column] for row in self.rows[:_MEASURED])
        return all(not isinstance(cell, str) or _NUMERIC_TEXT.fullmatch(cell) for cell in cells)

    def paint_body(self, painter: QPainter, visible: QRectF, scrolled: float) -> None:
        colours, top = theme.colours.value, self.body.top()
        right = min(self._lefts[-1], self.width)
        positions = _intervals_between(self._tops, visible.top() - top, visible.bottom() - top)
        ids = np.array(
            [self.table.row_ids[self.rows[position]] for position in positions if self.table.row_ids],
            np.int32,
        )
        selected = set(ids[self.selection.among(ids)].tolist())
        for position in positions:
            row, strip = self.rows[position], self._strip(position, 0, right)
            if row in self._marked:
                painter.fillRect(strip, translucent(colours.highlight, 0.75))
            if selected and self.table.row_ids[row] in selected:
                painter.fillRect(strip, translucent(colours.accent, 0.25))
            painter.setPen(QColor(colours.grid))
            painter.drawLine(QLineF(strip.bottomLeft(), strip.bottomRight()))
        painter.setPen(QColor(colours.border))
        painter.drawLine(QLineF(0, top + self._header_height, right, top + self._header_height))
        if self.hidden_count:
            more = f"Show {min(self.hidden_count, MORE_ROWS):,} more of the {len(self.table.rows):,} rows"
            area = QRectF(_PADDING, top + self._tops[-1], self.width, self._row_height)
            write(painter, area, more, LEFT, colours.accent)
        if self.table.columns:
            self._paint_column(painter, 0, 0, positions)  # it names the rows, so it does not scroll
            painter.setClipRect(self.body.adjusted(self._lefts[1], 0, 0, 0), Qt.ClipOperation.IntersectClip)
        for column in _intervals_between(self._lefts, scrolled, scrolled + self.width):
            if column:
                self._paint_column(painter, column, self._lefts[column] - scrolled, positions)

    def _paint_column(self, painter: QPainter, column: int, left: float, positions: range) -> None:
        colours, has_bars = theme.colours.value, column == self.table.bars
        width = self._lefts[column + 1] - self._lefts[column] - 2 * _PADDING - has_bars * self._bar_width
        align, texts = RIGHT if self._is_numeric(column) else LEFT, self.texts(column)
        painter.setFont(self._plain)
        painter.setPen(QColor(colours.muted))
        heading = QRectF(left + _PADDING, self.body.top(), width + 0.5, self._header_height - 3)
        at_bottom = align & Qt.AlignmentFlag.AlignHorizontal_Mask | Qt.AlignmentFlag.AlignBottom
        painter.drawText(heading, at_bottom | Qt.TextFlag.TextWordWrap, self._headings[column])
        for position in positions:
            row, cell = self.rows[position], self._strip(position, left + _PADDING, width)
            if (column, position) in self._wrapped:
                painter.setFont(self._plain)
                painter.setPen(QColor(colours.text))
                painter.drawText(cell.adjusted(0, 2.5, 0, 0), WRAPPED, texts[position])
            else:
                painter.setFont(self._bold if row in self._marked else self._plain)
                write(painter, cell, texts[position], align, colours.text)
            if has_bars and (value := self._bar_value(row, column)):
                low, high = self._bar_range
                unit = (self._bar_width - _PADDING) / (high - low)
                bar = QRectF(cell.right() + _PADDING - low * unit, cell.center().y() - 5, value * unit, 10)
                opacity = 0.5 if self._marked and row not in self._marked else 0.9
                colour = colours.accent if value > 0 else colours.muted
                painter.fillRect(bar.normalized(), translucent(colour, opacity))

    def _strip(self, position: int, left: float, width: float) -> QRectF:
        return QRectF(
            left,
            self.body.top() + self._tops[position],
            width,
            self._tops[position + 1] - self._tops[position],
        )

    def hit(self, point: QPointF, scrolled: float = 0) -> Hit:
        position = bisect.bisect(self._tops, point.y() - self.body.top()) - 1
        if not self.body.contains(point) or point.x() > self._lefts[-1]:
            return Hit()
        if position >= len(self.rows):
            return Hit(shows_more=bool(self.hidden_count))
        x = point.x() + (min(scrolled, self.overflow) if point.x() > self._lefts[1] else 0)
        column = min(bisect.bisect(self._lefts, x), len(self.table.columns)) - 1
        if position < 0:
            heading = self.table.columns[column]
            return Hit("" if heading == self._headings[column] else heading)
        text, width = (
            self.texts(column)[position],
            self._lefts[column + 1] - self._lefts[column] - 2 * _PADDING,
        )
        is_cut = (column, position) not in self._wrapped and self._measure(text) > width
        row_id = self.table.row_ids[self.rows[position]] if self.table.row_ids else None
        return Hit(text if is_cut else "", row_id=row_id)


def _intervals_between(edges: list[float] | list[int], low: float, high: float) -> range:
    """The intervals between these edges that lie at least partly between `low` and `high`."""
    return range(max(bisect.bisect(edges, low) - 1, 0), min(bisect.bisect(edges, high), len(edges) - 1))


def _column_widths(needs: list[_Widths], available: float) -> list[float]:
    """Share out the width. Headings wrap first, then the widest cells, so that short names stay whole."""
    if sum(need.whole for need in needs) <= available:
        return [need.whole for need in needs]
    widest = int(min(max(need.cells for need in needs), available))
    for cap in range(widest + 1, 0, -4):
        widths = [max(need.words, min(need.cells, cap)) for need in needs]
        if sum(widths) <= available:
            return widths
    return [max(need.words, min(need.cells, _MAX_WORD_WIDTH)) for need in needs]  # it scrolls in any case
