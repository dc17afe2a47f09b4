"""One attribute: its statistics, and its histogram by class."""

from PySide6.QtCore import QEvent, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import QColor, QContextMenuEvent, QImage, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QGridLayout, QWidget

from explorer.core.arrays import Ints
from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.data.selection import Selection
from explorer.data.summary import bars_of, histogram
from explorer.presentation.attribute_overview import Statistic, statistics
from explorer.ui import theme
from explorer.ui.preprocess.bars import Bars, paint_legend
from explorer.ui.widgets.controls import ElidedLabel, column, label, row, tooltip
from explorer.ui.widgets.export import Picture, export_menu
from explorer.ui.widgets.panel import Panel, watch
from explorer.workspace.tabs.preprocess import Preparing
from explorer.workspace.workspace import Workspace

_ACROSS, _MOST_STATISTICS = 4, 8
_STEPS = {Qt.Key.Key_Left: -1, Qt.Key.Key_Up: -1, Qt.Key.Key_Right: 1, Qt.Key.Key_Down: 1}


class HistogramView(QWidget):
    bar_chosen = Signal(object)
    """The number of a bar, or None."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Histogram")
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumSize(220, 140)
        self.bars: Bars | None = None
        self.strips: list[QRectF] = []
        self.chosen: int | None = None
        self._hovered: int | None = None
        self._menu = export_menu(self, "histogram", self.picture)

    def show_bars(self, bars: Bars) -> None:
        self.bars, self.strips, self.chosen, self._hovered = bars, [], None, None
        self.update()

    def picture(self) -> Picture:
        return Picture(self, QSizeF(self.size()), self._paint)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            for bar, colour in (
                (self._hovered, theme.colours.value.window),
                (self.chosen, theme.colours.value.highlight),
            ):
                if bar is not None and bar < len(self.strips):
                    painter.fillRect(self.strips[bar], QColor(colour))
            self._paint(painter)

    def _paint(self, painter: QPainter) -> None:
        if self.bars:
            area = QRectF(self.rect()).adjusted(2, 2, -8, -2)
            area.setTop(area.top() + paint_legend(painter, area, self.bars.histogram) + 6)
            self.strips = self.bars.paint(painter, area)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.bars and (bar := self._bar_at(event)) != self._hovered:
            self._hovered = bar
            self.setToolTip("" if bar is None else tooltip(self.bars.describe(bar)))
            self.update()

    def leaveEvent(self, event: QEvent) -> None:
        self._hovered = None
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            bar = self._bar_at(event)
            self._choose(None if bar == self.chosen else bar)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if (step := _STEPS.get(Qt.Key(event.key()))) and self.strips:
            self._choose(0 if self.chosen is None else (self.chosen + step) % len(self.strips))
        else:
            super().keyPressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self._menu.popup(event.globalPos())

    def _bar_at(self, event: QMouseEvent) -> int | None:
        return next((bar for bar, strip in enumerate(self.strips) if strip.contains(event.position())), None)

    def _choose(self, bar: int | None) -> None:
        if bar != self.chosen:
            self.chosen = bar
            self.update()
            self.bar_chosen.emit(bar)


class AttributeDetail(Panel):
    title = "Attribute"

    def __init__(self, workspace: Workspace, preparing: Preparing) -> None:
        super().__init__(workspace)
        self._preparing = preparing
        self._on_show: tuple[Dataset, int] | None = None
        self.name, self.kind = ElidedLabel(role="figure"), label(role="muted")
        self.figures = [
            (ElidedLabel(role="muted"), ElidedLabel(role="heading")) for _ in range(_MOST_STATISTICS)
        ]
        grid = QGridLayout()
        grid.setSpacing(8)
        for place, pair in enumerate(self.figures):
            grid.addLayout(column(*pair, spacing=0), *divmod(place, _ACROSS))
            grid.setColumnStretch(place % _ACROSS, 1)
        self.histogram = HistogramView()
        self.histogram.bar_chosen.connect(self._select_rows)
        self.note = label(role="muted", wrap=True)
        sheet = QFrame()
        sheet.setAutoFillBackground(True)
        sheet.setBackgroundRole(sheet.palette().ColorRole.Base)
        heading = row(self.name, self.kind, grow=self.name)
        sheet.setLayout(
            column(heading, grid, self.histogram, self.note, margin=14, spacing=10, grow=self.histogram)
        )
        self.set_content(sheet)
        self.follow(self._refresh, preparing.shown, preparing.chosen)
        watch(self, workspace.selection, self._follow_selection)

    def picture(self) -> QImage:
        return self.histogram.picture().image()

    def _refresh(self) -> None:
        data = self._preparing.shown.value
        if data is None:
            return
        index = self._preparing.focus(data.schema)

        def work(progress: Progress) -> tuple[Bars, list[Statistic]]:
            bars = Bars(data.attributes[index], histogram(data, index, data.schema.class_index))
            return bars, statistics(data, index, progress)

        self.compute("Summarizing", work, lambda found: self._show(data, index, *found))

    def _show(self, data: Dataset, index: int, bars: Bars, found: list[Statistic]) -> None:
        self._on_show = data, index
        self.name.setText(bars.attribute.name)
        self.kind.setText(
            bars.attribute.kind.capitalize() + (" class" if index == data.schema.class_index else "")
        )
        for place, pair in enumerate(self.figures):
            for part, text in zip(pair, found[place] if place < len(found) else ("", ""), strict=True):
                part.setText(text[:200])
                part.setVisible(place < len(found))
        self.histogram.show_bars(bars)
        labels, drawn = len(bars.attribute.labels), len(bars.histogram.weights)
        self.note.setText(f"The {drawn} commonest of {labels:,} labels." if labels > drawn else "")
        self.note.setVisible(labels > drawn)
        self.show_content()

    def _select_rows(self, bar: int | None) -> None:
        if self._on_show is None or (bars := self.histogram.bars) is None:
            return
        data, index = self._on_show

        def work(progress: Progress) -> Ints:
            return data.row_ids[bars_of(data.column(index), bars.histogram) == bar]

        self.compute(
            "Selecting", work, lambda ids: self.workspace.selection.set(Selection(ids, self)), "selection"
        )

    def _follow_selection(self) -> None:
        if self.workspace.selection.value.origin is not self:
            self.histogram.chosen = None
            self.histogram.update()
