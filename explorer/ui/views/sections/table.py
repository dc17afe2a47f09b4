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
from explorer.ui.views.sections.block import SHRINKINGS, Block, Hit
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
"""So many rows and columns decide the widths, and a table with no more of them may wrap its text."""
_MOST_NARROW_LINES = 3
"""A cell that would take more in a narrow column is elided."""
_PADDING = 6
_BAR_WIDTHS = (44, 150)
_NARROWEST_TEXT = 76
_WIDEST_WORD = 200
_MOST_SPARE = 24
_FIGURES = re.compile(r"[-−+\d.,/ %?e]*")
_LONGEST_CELL, _LONGEST_HEADING = 1000, 36


class _Needs(NamedTuple):
    """The widths at which a column cuts no word, wraps no cell, and does not even wrap its heading."""

    words: float
    cells: float
    whole: float


class TableBlock(Block):
    def __init__(self, font: QFont, table: Table, limit: int = FIRST_ROWS) -> None:
        super().__init__(font, table.title, table.caption)
        self.table = table
        self.selection = Selection()
        self._has_bars = table.bars is not None
        self._row_height = self.line + 5
        self._marked = set(table.marked)
        self._headings = [shortened(heading, _LONGEST_HEADING) for heading in table.columns]
        self.show_rows(limit)

    def show_rows(self, limit: int) -> None:
        """A long table shows its first rows and its marked ones, and offers the rest."""
        count = len(self.table.rows)
        self.limit = limit
        first = range(count if count <= 1.5 * limit else limit)
        self.rows = sorted({*first, *self.table.marked[:limit]})
        self._texts: dict[int, list[str]] = {}
        self.width, self.height = 0, (len(self.rows) + 2) * self._row_height

    @property
    def hidden_count(self) -> int:
        return len(self.table.rows) - len(self.rows)

    def texts(self, column: int) -> list[str]:
        if column not in self._texts:
            cells = [self.table.rows[row][column] for row in self.rows]
            texts = column_texts(cells, self.table.decimals)
            self._texts[column] = [shortened(text, _LONGEST_CELL) for text in texts]
        return self._texts[column]

    def arrange_body(self, width: float) -> float:
        count, (least_bar, most_bar) = len(self.table.columns), _BAR_WIDTHS if self._has_bars else (0, 0)
        sizes = SHRINKINGS if count <= _MEASURED else SHRINKINGS[:1]
        # The largest type in which no cell wraps or, failing that, in which no word is cut.
        for whole_cells, shrinking in itertools.product((True, False), sizes):
            self._plain = resized(self.font, shrinking)
            self._bold, self._measure = bold(self._plain), QFontMetricsF(self._plain).horizontalAdvance
            needs = [self._needs(column) for column in range(min(count, _MEASURED))]
            if sum(need.cells if whole_cells else need.words for need in needs) <= width - least_bar:
                break
        widths = _shared_out(needs, width - least_bar)
        is_short, tallest = len(self.rows) <= _MEASURED, self._row_height * _MOST_NARROW_LINES
        self._wrapped = {
            (column, place): height
            for column, need in enumerate(needs)
            if is_short and widths[column] < need.cells
            for place, text in enumerate(self.texts(column))
            if self._measure(text) > widths[column] - 2 * _PADDING
            if (height := self._height_of(text, widths[column])) <= tallest or widths[column] > width / 3
        }
        self._header_height = max(map(self._height_of, self._headings, widths), default=0)
        heights = [
            max([self._row_height, *(self._wrapped.get((c, place), 0) for c in range(len(needs)))])
            for place in range(len(self.rows))
        ]
        self._tops = list(itertools.accumulate(heights, initial=self._header_height))
        widths += [max(widths[1:], default=0)] * (count - len(widths))
        self._bar_width = min(max(width - sum(widths), least_bar), most_bar)
        if self.table.bars is not None:
            widths[self.table.bars] += self._bar_width
            self._bar_range = self._range_of_bars(self.table.bars)
        spare = min(max(width - sum(widths), 0) / max(count, 1), _MOST_SPARE)
        self._lefts = list(itertools.accumulate((each + spare for each in widths), initial=0.0))
        self.overflow = max(round(self._lefts[-1] - width), 0)
        return self._tops[-1] + (self._row_height if self.hidden_count else 0)

    def _needs(self, column: int) -> _Needs:
        heavy = QFontMetricsF(self._bold if self._marked else self._plain).horizontalAdvance
        heading, padding = one_line(self._headings[column]), 2 * _PADDING + 1
        longest = map(one_line, sorted(self.texts(column), key=len)[-3:])
        cells = max(map(heavy, longest), default=0) + padding
        heading_word = max(map(self._measure, heading.split()), default=0) + padding
        words = max(min(cells, _NARROWEST_TEXT), heading_word)
        if len(self.rows) <= _MEASURED and cells > _NARROWEST_TEXT:
            parts = " ".join(map(one_line, self.texts(column))).split()
            words = max(words, heavy(max(parts, key=len)) + padding)
        whole = max(cells, self._measure(heading) + padding)
        return _Needs(min(words, _WIDEST_WORD), max(cells, heading_word), whole)

    def _height_of(self, text: str, width: float) -> int:
        return max(
            wrapped_height(self._plain, text[:_LONGEST_CELL], width - 2 * _PADDING) + 5, self._row_height
        )

    def _range_of_bars(self, column: int) -> tuple[float, float]:
        values = [0.0, *(value for row in self.rows if (value := self._bar_value(row, column)))]
        return min(values), max(values)

    def _bar_value(self, row: int, column: int) -> float:
        cell = self.table.rows[row][column]
        return 0.0 if isinstance(cell, str) or not math.isfinite(cell) else cell

    def _is_figures(self, column: int) -> bool:
        cells = (self.table.rows[row][column] for row in self.rows[:_MEASURED])
        return all(not isinstance(cell, str) or _FIGURES.fullmatch(cell) for cell in cells)

    def paint_body(self, painter: QPainter, visible: QRectF, scrolled: float) -> None:
        colours, top = theme.colours.value, self.body.top()
        right = min(self._lefts[-1], self.width)
        places = _spanned(self._tops, visible.top() - top, visible.bottom() - top)
        ids = np.array(
            [self.table.row_ids[self.rows[place]] for place in places if self.table.row_ids], np.int32
        )
        selected = set(ids[self.selection.among(ids)].tolist())
        for place in places:
            row, strip = self.rows[place], self._strip(place, 0, right)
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
            self._paint_column(painter, 0, 0, places)  # it names the rows, so it does not scroll
            painter.setClipRect(self.body.adjusted(self._lefts[1], 0, 0, 0), Qt.ClipOperation.IntersectClip)
        for column in _spanned(self._lefts, scrolled, scrolled + self.width):
            if column:
                self._paint_column(painter, column, self._lefts[column] - scrolled, places)

    def _paint_column(self, painter: QPainter, column: int, left: float, places: range) -> None:
        colours, has_bars = theme.colours.value, column == self.table.bars
        width = self._lefts[column + 1] - self._lefts[column] - 2 * _PADDING - has_bars * self._bar_width
        align, texts = RIGHT if self._is_figures(column) else LEFT, self.texts(column)
        painter.setFont(self._plain)
        painter.setPen(QColor(colours.muted))
        heading = QRectF(left + _PADDING, self.body.top(), width + 0.5, self._header_height - 3)
        low = align & Qt.AlignmentFlag.AlignHorizontal_Mask | Qt.AlignmentFlag.AlignBottom
        painter.drawText(heading, low | Qt.TextFlag.TextWordWrap, self._headings[column])
        for place in places:
            row, cell = self.rows[place], self._strip(place, left + _PADDING, width)
            if (column, place) in self._wrapped:
                painter.setFont(self._plain)
                painter.setPen(QColor(colours.text))
                painter.drawText(cell.adjusted(0, 2.5, 0, 0), WRAPPED, texts[place])
            else:
                painter.setFont(self._bold if row in self._marked else self._plain)
                write(painter, cell, texts[place], align, colours.text)
            if has_bars and (value := self._bar_value(row, column)):
                least, most = self._bar_range
                unit = (self._bar_width - _PADDING) / (most - least)
                bar = QRectF(cell.right() + _PADDING - least * unit, cell.center().y() - 5, value * unit, 10)
                strength = 0.5 if self._marked and row not in self._marked else 0.9
                colour = colours.accent if value > 0 else colours.muted
                painter.fillRect(bar.normalized(), translucent(colour, strength))

    def _strip(self, place: int, left: float, width: float) -> QRectF:
        return QRectF(
            left, self.body.top() + self._tops[place], width, self._tops[place + 1] - self._tops[place]
        )

    def hit(self, point: QPointF, scrolled: float = 0) -> Hit:
        place = bisect.bisect(self._tops, point.y() - self.body.top()) - 1
        if not self.body.contains(point) or point.x() > self._lefts[-1]:
            return Hit()
        if place >= len(self.rows):
            return Hit(shows_more=bool(self.hidden_count))
        x = point.x() + (min(scrolled, self.overflow) if point.x() > self._lefts[1] else 0)
        column = min(bisect.bisect(self._lefts, x), len(self.table.columns)) - 1
        if place < 0:
            heading = self.table.columns[column]
            return Hit("" if heading == self._headings[column] else heading)
        text, room = self.texts(column)[place], self._lefts[column + 1] - self._lefts[column] - 2 * _PADDING
        is_cut = (column, place) not in self._wrapped and self._measure(text) > room
        row_id = self.table.row_ids[self.rows[place]] if self.table.row_ids else None
        return Hit(text if is_cut else "", row_id=row_id)


def _spanned(edges: list[float] | list[int], low: float, high: float) -> range:
    """The intervals between these edges that lie at least partly between `low` and `high`."""
    return range(max(bisect.bisect(edges, low) - 1, 0), min(bisect.bisect(edges, high), len(edges) - 1))


def _shared_out(needs: list[_Needs], room: float) -> list[float]:
    """Headings wrap first, and then the widest cells, so that names stay whole beside a long rule."""
    if sum(need.whole for need in needs) <= room:
        return [need.whole for need in needs]
    widest = int(min(max(need.cells for need in needs), room))
    for cap in range(widest + 1, 0, -4):
        widths = [max(need.words, min(need.cells, cap)) for need in needs]
        if sum(widths) <= room:
            return widths
    return [max(need.words, min(need.cells, _WIDEST_WORD)) for need in needs]  # it scrolls in any case
