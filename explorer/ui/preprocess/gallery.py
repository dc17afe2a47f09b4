"""A small histogram of every attribute. Only those in sight are worked out, so any number scroll alike."""

from PySide6.QtCore import QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QContextMenuEvent,
    QImage,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
)
from PySide6.QtWidgets import QAbstractScrollArea, QFrame

from explorer.core.progress import Progress
from explorer.core.system.threads import parallel_map
from explorer.data.dataset import Dataset
from explorer.data.summary import histogram
from explorer.ui import theme
from explorer.ui.preprocess.bars import Align, Bars, paint_legend
from explorer.ui.widgets.export import Picture, export_menu
from explorer.ui.widgets.panel import Panel
from explorer.ui.widgets.text_painting import bold, resized, write
from explorer.workspace.tabs.preprocess import Preparing
from explorer.workspace.workspace import Workspace

_NARROWEST, _LOWEST, _HIGHEST, _MARGIN = 230, 135, 300, 10
_MOST_KEPT = 500


class Tiles(QAbstractScrollArea):
    moved = Signal()
    opened = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Histograms")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.bars: dict[int, Bars] = {}
        self.count = self.current = 0
        self._legend_height = 0.0
        self._menu = export_menu(self, "histograms", self.picture)
        self.verticalScrollBar().setSingleStep(30)
        self.verticalScrollBar().valueChanged.connect(self.moved)

    def arrange(self) -> None:
        bottom = self.tile(max(self.count - 1, 0)).bottom() + self.verticalScrollBar().value()
        self.verticalScrollBar().setRange(0, max(int(bottom) - self.viewport().height(), 0))
        self.verticalScrollBar().setPageStep(self.viewport().height())
        self.viewport().update()

    def tile(self, index: int) -> QRectF:
        width, height = self._tile_size
        down, across = divmod(index, self._across)
        top = self._legend_height + down * height - self.verticalScrollBar().value()
        return QRectF(across * width, top, width, height)

    def in_sight(self) -> range:
        top, height = self.verticalScrollBar().value() - self._legend_height, self._tile_size[1]
        first, last = max(int(top // height), 0), int((top + self.viewport().height()) // height)
        return range(first * self._across, min((last + 1) * self._across, self.count))

    @property
    def _across(self) -> int:
        """As many as fit, but no more than fill the view evenly."""
        return max(min(self.viewport().width() // _NARROWEST, int((self.count + 1) ** 0.5 + 0.7)), 1)

    @property
    def _tile_size(self) -> tuple[float, float]:
        fitting = (self.viewport().height() - self._legend_height) // max(-(-self.count // self._across), 1)
        return self.viewport().width() / self._across, min(max(fitting, _LOWEST), _HIGHEST)

    def picture(self) -> Picture:
        return Picture(self, QSizeF(self.viewport().size()), self._paint)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            self._paint(painter)
            if self.hasFocus():
                painter.setPen(QColor(theme.colours.value.accent))
                painter.drawRoundedRect(self.tile(self.current).adjusted(2, 2, -3, -3), 5, 5)

    def _paint(self, painter: QPainter) -> None:
        if any_bars := next(iter(self.bars.values()), None):
            area = QRectF(self.viewport().rect()).adjusted(
                _MARGIN, 8 - self.verticalScrollBar().value(), -_MARGIN, 0
            )
            height = paint_legend(painter, area, any_bars.histogram) + 8
            if height != self._legend_height:
                self._legend_height = height
                self.arrange()
        heading, small = bold(self.font()), resized(self.font(), 0.85)
        for index in self.in_sight():
            if bars := self.bars.get(index):
                area = self.tile(index).adjusted(_MARGIN + 4, _MARGIN, -_MARGIN - 4, -_MARGIN / 2)
                painter.setFont(heading)
                write(painter, area, _title(bars), Align.AlignTop, theme.colours.value.text)
                painter.setFont(small)
                bars.paint(
                    painter, area.adjusted(0, self.fontMetrics().height() + 4, 0, 0), is_thumbnail=True
                )

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.arrange()
        self.moved.emit()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        for index in self.in_sight():
            if event.button() == Qt.MouseButton.LeftButton and self.tile(index).contains(event.position()):
                self.opened.emit(index)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key
        steps = {key.Key_Left: -1, key.Key_Right: 1, key.Key_Up: -self._across, key.Key_Down: self._across}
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

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self._menu.popup(event.globalPos())


class Gallery(Panel):
    title = "Histograms"
    opened = Signal()
    """The user asked for a closer look at the attribute that is now chosen."""

    def __init__(self, workspace: Workspace, preparing: Preparing) -> None:
        super().__init__(workspace)
        self._preparing = preparing
        self._drawn: Dataset | None = None
        self.tiles = Tiles()
        self.tiles.moved.connect(self._refresh)
        self.tiles.opened.connect(self._open)
        self.set_content(self.tiles)
        self.follow(self._refresh, preparing.shown)

    def picture(self) -> QImage:
        return self.tiles.picture().image()

    def _refresh(self) -> None:
        data, tiles = self._preparing.shown.value, self.tiles
        if data is None or not self.isVisible():
            return
        if tiles.count != len(data.attributes):
            tiles.count, tiles.current = len(data.attributes), 0
            tiles.arrange()
        kept = tiles.bars if data is self._drawn and len(tiles.bars) < _MOST_KEPT else {}
        sight = tiles.in_sight()
        wanted = [j for j in range(sight.start, min(sight.stop + 8, tiles.count)) if j not in kept]

        def work(progress: Progress) -> list[Bars]:
            def bars(index: int) -> Bars:
                progress.check()
                return Bars(data.attributes[index], histogram(data, index, data.schema.class_index))

            return parallel_map(bars, wanted)

        def show(found: list[Bars]) -> None:
            self._drawn, tiles.bars = data, kept | dict(zip(wanted, found, strict=True))
            self.show_content()
            tiles.viewport().update()

        if wanted:
            self.compute("Drawing histograms", work, show)
        else:
            self.drop_work()

    def _open(self, index: int) -> None:
        if bars := self.tiles.bars.get(index):
            self.tiles.current = index
            self._preparing.chosen.set((bars.attribute.name,))
            self.opened.emit()


def _title(bars: Bars) -> str:
    labels, drawn = len(bars.attribute.labels), len(bars.histogram.weights)
    return f"{bars.attribute.name} ({drawn} of {labels:,} labels)" if labels > drawn else bars.attribute.name
