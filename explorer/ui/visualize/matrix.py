"""The scatter-plot matrix. Only the cells in view are computed, however many attributes there are."""

from functools import partial

from PySide6.QtCore import QEvent, QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QFontMetricsF,
    QImage,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPen,
)

from explorer.presentation.plots.scale import View, ViewRange
from explorer.ui import theme
from explorer.ui.views.scatter.canvas import KEY_STEPS
from explorer.ui.views.scatter.legend import colour_keys
from explorer.ui.views.scatter.pair_view import PlotContent
from explorer.ui.visualize.cells import Cells, Pair
from explorer.ui.widgets.controls import tooltip
from explorer.ui.widgets.painted_view import PaintedView
from explorer.ui.widgets.panel import Panel
from explorer.ui.widgets.picture_menu import copy_by_key
from explorer.ui.widgets.plot_legend import Heading, Legend
from explorer.ui.widgets.text_painting import CENTRE, RIGHT, write
from explorer.ui.widgets.throttle import ThrottledJob
from explorer.workspace.workspace import Workspace

_MIN_CELL = QSizeF(84, 52)
_GAP, _MAX_NAME_WIDTH = 4, 130
_FEW_ROWS = 20_000
"""Up to this many, cells are drawn at twice their size, to stay sharp when exported."""


class Matrix(Panel):
    title = "Scatter-plot matrix"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.grid = Grid(self.title)
        self.grid.rearranged.connect(self._draw)
        self.set_content(self.grid)
        self._shown: PlotContent | None = None
        self._drawing = ThrottledJob(self, "Drawing the matrix", lambda message: None)
        self.follow(self._draw, workspace.selection, theme.colours)

    def show_data(self, shown: PlotContent) -> None:
        if self._shown is None or shown[:2] != self._shown[:2]:
            self._shown = shown
            self.grid.set_names([attribute.name for attribute in shown.data.attributes])
            self.when_shown(self._draw)

    def picture(self) -> QImage | None:
        return self.grid.picture().image()

    def _draw(self) -> None:
        if (shown := self._shown) is None or not self.grid.areas or not self.isVisible():
            return
        area, selection = next(iter(self.grid.areas.values())), self.workspace.selection.value
        ratio = max(self.devicePixelRatioF(), 2 if len(shown.data) <= _FEW_ROWS else 1)
        cell = View(ViewRange(0, 1, 0, 1), area.width(), area.height(), ratio)
        self._drawing.ask(partial(Cells.of, shown, list(self.grid.areas), cell, selection), self._adopt)

    def _adopt(self, cells: Cells) -> None:
        if self._shown and cells.shown.data is self._shown.data:
            self.grid.cells = cells
            self.grid.arrange()


class Grid(PaintedView):
    """The cells and the attributes' names. It scrolls by whole attributes."""

    rearranged = Signal()
    opened = Signal(str, str)

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.setAccessibleDescription("Arrows choose a cell, and Enter opens it.")
        copy_by_key(self, self.export_menu)
        self.areas: dict[Pair, QRectF] = {}
        """The pixels of each cell in view."""
        self.cells: Cells | None = None
        self._names: list[str] = []
        self._current: Pair | None = None

    def set_names(self, names: list[str]) -> None:
        if names != self._names:
            self._names, self.cells, self._current = names, None, None
            self.arrange()

    def arrange(self) -> None:
        metrics, count = QFontMetricsF(self.font()), len(self._names)
        heading = Heading(colours=colour_keys(self.cells.colouring) if self.cells else (), is_brief=True)
        self._legend = Legend(heading, QRectF(self.viewport().rect()).adjusted(8, 6, -6, -4), self.font())
        widest = max(map(metrics.horizontalAdvance, self._names[:100] + self._names[-5:]), default=0)
        self._name_size = size = QSizeF(min(widest + 2, _MAX_NAME_WIDTH), metrics.height() + 2)
        area = self._legend.free_area.adjusted(size.width() + 2 * _GAP, size.height() + 5, -6, 0)
        # A line for the legend is reserved even before it is known, so that the cells do not move.
        area.setTop(max(area.top(), 2 * size.height() + 11))
        columns = max(min(count, int(area.width() / _MIN_CELL.width())), 1)
        rows = max(min(count, int(area.height() / _MIN_CELL.height())), 1)
        for bar, fitting in ((self.horizontalScrollBar(), columns), (self.verticalScrollBar(), rows)):
            bar.setRange(0, max(count - fitting, 0))
            bar.setPageStep(fitting)
        width, height = int((area.width() + _GAP) / columns), int((area.height() + _GAP) / rows)
        first = QRectF(int(area.left()), int(area.top()), width - _GAP, height - _GAP)
        first_x, first_y = self.horizontalScrollBar().value(), self.verticalScrollBar().value()
        before = self.areas
        self.areas = {
            (first_x + i, first_y + j): first.translated(i * width, j * height)
            for j in range(min(rows, count))
            for i in range(columns)
        }
        self.viewport().update()
        if self.areas != before:
            self.rearranged.emit()

    def paint(self, painter: QPainter) -> None:
        if not self.areas:
            return
        colours, size, (first_x, first_y) = theme.colours.value, self._name_size, next(iter(self.areas))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        self._legend.paint(painter)
        if self.cells:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            self.cells.paint(painter, self.areas)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for (x, y), area in self.areas.items():
            painter.setPen(QColor(colours.border))
            painter.drawRect(area.adjusted(-0.5, -0.5, 0.5, 0.5))
            if y == first_y:
                above = QRectF(area.left(), area.top() - size.height() - 1, area.width(), size.height())
                write(painter, above, self._short_name(x, above), CENTRE, colours.text)
            if x == first_x:
                beside = QRectF(
                    area.left() - size.width() - 2 * _GAP, area.top(), size.width(), area.height()
                )
                write(painter, beside, self._short_name(y, beside), RIGHT, colours.text)

    def _short_name(self, attribute: int, box: QRectF) -> str:
        """Cut in the middle, since the names in a file often differ only at their ends."""
        return self.fontMetrics().elidedText(
            self._names[attribute], Qt.TextElideMode.ElideMiddle, int(box.width())
        )

    def paint_feedback(self, painter: QPainter) -> None:
        if self._current in self.areas:
            painter.setPen(QPen(QColor(theme.colours.value.accent), 2))
            painter.drawRoundedRect(self.areas[self._current].adjusted(-1, -1, 1, 1), 2, 2)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._highlight(self._pair_at(event.position()))

    def leaveEvent(self, event: QEvent) -> None:
        self._highlight(None)

    def click(self, point: QPointF) -> None:
        self._open(self._pair_at(point))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        if key in KEY_STEPS and self.areas:
            (x, y), (right, up) = self._current or next(iter(self.areas)), KEY_STEPS[key]
            x, y = (min(max(index, 0), len(self._names) - 1) for index in (x + right, y - up))
            for bar, index in ((self.horizontalScrollBar(), x), (self.verticalScrollBar(), y)):
                bar.setValue(min(max(bar.value(), index - bar.pageStep() + 1), index))
            self._highlight((x, y))
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self._open(self._current)
        else:
            super().keyPressEvent(event)

    def _pair_at(self, point: QPointF) -> Pair | None:
        return next((pair for pair, area in self.areas.items() if area.contains(point)), None)

    def _highlight(self, pair: Pair | None) -> None:
        if pair != self._current:
            self._current = pair
            self.setToolTip(tooltip(f"{self._names[pair[1]]} against {self._names[pair[0]]}") if pair else "")
            self.viewport().setCursor(
                Qt.CursorShape.PointingHandCursor if pair else Qt.CursorShape.ArrowCursor
            )
            self.viewport().update()

    def _open(self, pair: Pair | None) -> None:
        if pair:
            self.opened.emit(self._names[pair[0]], self._names[pair[1]])
