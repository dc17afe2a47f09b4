"""A small histogram of every attribute. Only those in view are computed, so there may be thousands."""

import itertools
import math

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QFontMetricsF,
    QImage,
    QKeyEvent,
    QPainter,
)

from explorer.core.progress import Progress
from explorer.core.system.threads import parallel_map
from explorer.core.text.number_format import amount
from explorer.data.dataset import Dataset
from explorer.data.summary import histogram
from explorer.ui import theme
from explorer.ui.views.histogram.bars import Bars
from explorer.ui.widgets.painted_view import PaintedView
from explorer.ui.widgets.panel import Panel
from explorer.ui.widgets.plot_legend import Heading, Legend
from explorer.ui.widgets.text_painting import CENTRE, LEFT, RIGHT, bold, resized, write
from explorer.workspace.observed import Observed
from explorer.workspace.tabs.preprocess import PreprocessState
from explorer.workspace.workspace import Workspace

_MIN_WIDTH, _MIN_HEIGHT, _MAX_HEIGHT, _MARGIN = 230, 135, 300, 10
"""Of a tile, in pixels."""
_MAX_CACHED = 500


class Tiles(PaintedView):
    """A scrolling grid with one tile for each attribute."""

    moved = Signal()
    """Other tiles may have come into view."""
    opened = Signal(int)

    def __init__(self) -> None:
        super().__init__("Histograms")
        self.bars: dict[int, Bars] = {}
        self.count = self.current = 0
        self.verticalScrollBar().setSingleStep(30)
        self.arrange()

    def arrange(self) -> None:
        heading = next((bars.heading() for bars in self.bars.values()), Heading())
        area = QRectF(_MARGIN, 8 - self.verticalScrollBar().value(), self.viewport().width() - 2 * _MARGIN, 0)
        self._legend = Legend(heading, area, self.font())
        self._legend_height = self._legend.height + 8
        bottom = self.tile(max(self.count - 1, 0)).bottom() + self.verticalScrollBar().value()
        self.verticalScrollBar().setRange(0, max(int(bottom) - self.viewport().height(), 0))
        self.verticalScrollBar().setPageStep(self.viewport().height())
        self.viewport().update()
        self.moved.emit()

    def tile(self, index: int) -> QRectF:
        width, height = self._tile_size
        row, column = divmod(index, self._column_count)
        top = self._legend_height + row * height - self.verticalScrollBar().value()
        return QRectF(column * width, top, width, height)

    def in_view(self) -> range:
        top, height = self.verticalScrollBar().value() - self._legend_height, self._tile_size[1]
        first, last = max(int(top // height), 0), int((top + self.viewport().height()) // height)
        return range(first * self._column_count, min((last + 1) * self._column_count, self.count))

    @property
    def _column_count(self) -> int:
        """As many columns as fit, but no more than make the grid about square."""
        return max(min(self.viewport().width() // _MIN_WIDTH, int((self.count + 1) ** 0.5 + 0.7)), 1)

    @property
    def _tile_size(self) -> tuple[float, float]:
        row_count = max(math.ceil(self.count / self._column_count), 1)
        fitting = (self.viewport().height() - self._legend_height) // row_count
        return self.viewport().width() / self._column_count, min(max(fitting, _MIN_HEIGHT), _MAX_HEIGHT)

    def paint_feedback(self, painter: QPainter) -> None:
        if self.hasFocus():
            painter.setPen(QColor(theme.colours.value.accent))
            painter.drawRoundedRect(self.tile(self.current).adjusted(2, 2, -3, -3), 5, 5)

    def paint(self, painter: QPainter) -> None:
        self._legend.paint(painter)
        heading, small = bold(self.font()), resized(self.font(), 0.85)
        for index in self.in_view():
            if bars := self.bars.get(index):
                area = self.tile(index).adjusted(_MARGIN + 4, _MARGIN, -_MARGIN - 4, -_MARGIN / 2)
                painter.setFont(heading)
                write(painter, area, _title(bars), Qt.AlignmentFlag.AlignTop, theme.colours.value.text)
                painter.setFont(small)
                _paint_thumbnail(painter, area.adjusted(0, self.fontMetrics().height() + 4, 0, 0), bars)

    def click(self, point: QPointF) -> None:
        for index in self.in_view():
            if self.tile(index).contains(point):
                self.opened.emit(index)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, columns = Qt.Key, self._column_count
        steps = {key.Key_Left: -1, key.Key_Right: 1, key.Key_Up: -columns, key.Key_Down: columns}
        if event.key() in (key.Key_Return, key.Key_Enter):
            self.opened.emit(self.current)
        elif step := steps.get(key(event.key())):
            self.current = min(max(self.current + step, 0), self.count - 1)
            tile, scroller = self.tile(self.current), self.verticalScrollBar()
            beyond = min(tile.top() - self._legend_height, 0) + max(
                tile.bottom() - self.viewport().height(), 0
            )
            scroller.setValue(scroller.value() + int(beyond))
            self.viewport().update()
        else:
            super().keyPressEvent(event)


class Gallery(Panel):
    title = "Histograms"
    opened = Signal()
    """The user asked for the large histogram of the attribute that is now chosen."""

    def __init__(self, workspace: Workspace, state: PreprocessState, as_shares: Observed[bool]) -> None:
        super().__init__(workspace)
        self._state, self._as_shares = state, as_shares
        self._drawn: tuple[Dataset, bool] | None = None
        self.tiles = Tiles()
        self.tiles.moved.connect(self._refresh)
        self.tiles.opened.connect(self._open)
        self.set_content(self.tiles)
        self.follow(self._refresh, state.shown, as_shares)

    def picture(self) -> QImage:
        return self.tiles.picture().image()

    def _refresh(self) -> None:
        data, tiles, as_shares = self._state.shown.value, self.tiles, self._as_shares.value
        if data is None or not self.isVisible():
            return
        if tiles.count != len(data.attributes):
            tiles.count, tiles.current = len(data.attributes), 0
            tiles.arrange()
        cached = tiles.bars if (data, as_shares) == self._drawn and len(tiles.bars) < _MAX_CACHED else {}
        visible = tiles.in_view()
        wanted = [j for j in range(visible.start, min(visible.stop + 8, tiles.count)) if j not in cached]

        def work(progress: Progress) -> list[Bars]:
            def bars(index: int) -> Bars:
                progress.check()
                return Bars(
                    data.attributes[index], histogram(data, index, data.schema.class_index), as_shares
                )

            return parallel_map(bars, wanted)

        def show(found: list[Bars]) -> None:
            self._drawn, tiles.bars = (data, as_shares), cached | dict(zip(wanted, found, strict=True))
            self.show_content()
            tiles.arrange()

        if wanted:
            self.compute("Drawing histograms", work, show)
        else:
            self.drop_work()

    def _open(self, index: int) -> None:
        if bars := self.tiles.bars.get(index):
            self.tiles.current = index
            self._state.chosen.set((bars.attribute.name,))
            self.opened.emit()


def _title(bars: Bars) -> str:
    labels, drawn = len(bars.attribute.labels), bars.count
    return f"{bars.attribute.name} ({drawn} of {labels:,} labels)" if labels > drawn else bars.attribute.name


def _paint_thumbnail(painter: QPainter, area: QRectF, bars: Bars) -> None:
    """Painted by hand, because a `HistogramView` takes about 140 ms for a screen of thumbnails."""
    if not bars.totals.any():
        write(painter, area, "No values", CENTRE)
    elif bars.is_horizontal(QFontMetricsF(painter.font()), area.width(), area.height()):
        _paint_horizontal_bars(painter, area, bars)
    else:
        _paint_vertical_bars(painter, area, bars)


def _paint_horizontal_bars(painter: QPainter, area: QRectF, bars: Bars) -> None:
    metrics, spacing = QFontMetricsF(painter.font()), min(area.height() / bars.count, 56)
    label_width = min(bars.widest_label(metrics), 0.45 * area.width())
    total_width = metrics.horizontalAdvance(amount(bars.totals.max()) + ".0") + 4
    left = area.left() + label_width + 8
    for bar, stack in enumerate(left + bars.stacks(area.right() - total_width - left)):
        top = area.top() + bar * spacing
        label_area = QRectF(area.left(), top, label_width, spacing)
        write(painter, label_area, bars.label(bar), RIGHT, theme.colours.value.text)
        for series, (start, end) in enumerate(itertools.pairwise(stack)):
            part = QRectF(start, top + 0.14 * spacing, end - start, 0.72 * spacing)
            painter.fillRect(part, bars.colour(series))
        write(painter, QRectF(stack[-1] + 4, top, total_width, spacing), amount(bars.totals[bar]), LEFT)


def _paint_vertical_bars(painter: QPainter, area: QRectF, bars: Bars) -> None:
    metrics, spacing = QFontMetricsF(painter.font()), area.width() / bars.count
    base, half = round(area.bottom() - metrics.height() - 4), bars.thickness(spacing) / 2
    for bar, stack in enumerate(base - bars.stacks(base - area.top() - 2).round()):
        middle = area.left() + (bar + 0.5) * spacing
        left, right = round(middle - half), round(middle + half)
        for series, (start, end) in enumerate(itertools.pairwise(stack)):
            if end < start:
                painter.fillRect(QRectF(left, end, max(right - left, 1), start - end), bars.colour(series))
    painter.fillRect(QRectF(area.left(), base, area.width(), 1), QColor(theme.colours.value.border))
    needed = max(metrics.horizontalAdvance(tick.text) for tick in bars.ticks(bars.count)) + 10
    ticks = bars.ticks(area.width() / (needed if bars.histogram.codes is None else min(needed, 44)))
    max_width = area.width() * (ticks[1].coordinate - ticks[0].coordinate if ticks[1:] else 1) - 4
    free_from = area.left() - 6
    for coordinate, text in ticks:
        width = min(metrics.horizontalAdvance(text), max_width)
        middle = area.left() + coordinate * area.width()
        # A label at either end is pushed inwards. It is left out if it then meets its neighbour.
        label_left = min(max(middle - width / 2, area.left() - 6), area.right() + 6 - width)
        if label_left >= free_from:
            write(painter, QRectF(label_left, base + 4, width, metrics.height()), text, CENTRE)
            if bars.histogram.codes is None:
                painter.fillRect(QRectF(round(middle), base, 1, 4), QColor(theme.colours.value.border))
            free_from = label_left + width + 3
