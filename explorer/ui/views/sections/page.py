"""A scrolling page of sections. Only those in view are measured and painted, so there may be thousands."""

import itertools
import math
from collections.abc import Iterator, Sequence

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt, QTimer, Signal
from PySide6.QtGui import (
    QContextMenuEvent,
    QGuiApplication,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QPainter,
)
from PySide6.QtWidgets import QToolTip

from explorer.data.selection import Selection
from explorer.learners.sections import Chart, Note, Section
from explorer.presentation.reports.sections_text import working_text
from explorer.ui import theme
from explorer.ui.views.sections.block import Block, Hit, NoteBlock
from explorer.ui.views.sections.chart_block import ChartBlock, ChartRenderer
from explorer.ui.views.sections.table import FIRST_ROWS, MORE_ROWS, TableBlock
from explorer.ui.widgets.controls import tooltip
from explorer.ui.widgets.export import Picture
from explorer.ui.widgets.painted_view import PaintedView
from explorer.ui.widgets.panel import watch

_MARGIN = 10
_GAP = 16
_MIN_WIDTH_FOR_PAIRS = 820
_MAX_COLUMNS_IN_PAIR = 6
"""A table with more columns takes the whole width."""
_MAX_PICTURE_HEIGHT = 4000

Placed = tuple[Block, QPointF]
"""A block and its top left corner."""


class SectionsView(PaintedView):
    stage_chosen = Signal(int)
    """The user clicked this point of a chart of stages."""
    row_chosen = Signal(int)
    """The user clicked the table row that stands for the data row with this id."""

    def __init__(self, name: str) -> None:
        super().__init__(name, picture=lambda: self.picture(self._menu_block))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        # If the scroll bar came and went, the text would wrap anew, which could make it come or go again.
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.setAutoFillBackground(True)
        self.setBackgroundRole(self.viewport().backgroundRole())
        for bar in (self.verticalScrollBar(), self.horizontalScrollBar()):
            bar.setSingleStep(24)
        self.sections: Sequence[Section] = ()
        self.blocks: list[Block] = []
        self.placed: list[Placed] = []
        """The blocks in view, each with its corner in the viewport."""
        self._chart_renderer = ChartRenderer(self)
        self._stage: int | None = None
        self._selection = Selection()
        self._row_limits: dict[str, int] = {}
        """The rows to show of each table that the user has lengthened, by its title."""
        self._target_title = ""
        self._menu_block: Block | None = None
        """The block on which the context menu was opened."""
        self.export_menu.addAction("Copy all as text", self._copy_text)
        self._more = self.export_menu.addAction("Show more rows", lambda: self._show_more())
        watch(self, theme.colours, self._follow_theme)

    def set_sections(self, sections: Sequence[Section]) -> None:
        """The scroll position stays, and so do the lengths of tables that have the same titles."""
        self.sections, self._menu_block = sections, None
        self.blocks = [self._block(section) for section in sections]
        self.arrange()
        if self._target_title:
            QTimer.singleShot(0, self, self._scroll_to_target)  # once the page has been shown at its size

    def _follow_theme(self) -> None:
        if self.blocks and self.blocks[0].font != self.font():
            self.set_sections(self.sections)
        self.viewport().update()

    def scroll_to(self, title: str) -> None:
        """When the next sections are set, scroll to the first whose title starts with this text."""
        self._target_title = title

    def _scroll_to_target(self) -> None:
        title, self._target_title = self._target_title, ""
        for section, (_, corner) in zip(self.sections, self._lay_out(0, math.inf)[0], strict=True):
            if title and section.title.startswith(title):
                self.arrange()
                self.verticalScrollBar().setValue(round(corner.y()) - _MARGIN)
                return

    def set_stage(self, index: int | None) -> None:
        """Ring this point in the charts of stages."""
        self._stage = index
        self.viewport().update()

    def set_selection(self, selection: Selection) -> None:
        self._selection = selection
        self.viewport().update()

    def picture(self, only: Block | None = None) -> Picture:
        """A picture of one section, or of as much of the page as a picture can hold."""
        if only:
            placed, size = [(only, QPointF(_MARGIN, _MARGIN))], QSizeF(only.width, only.height)
        else:
            placed, height = self._lay_out(0, _MAX_PICTURE_HEIGHT)
            bottom = max((corner.y() + block.height for block, corner in placed), default=height)
            size = QSizeF(self.viewport().width() - 2 * _MARGIN, min(bottom, _MAX_PICTURE_HEIGHT) - _MARGIN)
        size += QSizeF(2 * _MARGIN, 2 * _MARGIN)
        return Picture(self, size, lambda painter: self._paint(painter, placed, QRectF(QPointF(), size)))

    def _block(self, section: Section) -> Block:
        if isinstance(section, Note):
            return NoteBlock(self.font(), section)
        if isinstance(section, Chart):
            return ChartBlock(self.font(), section, self._chart_renderer)
        return TableBlock(self.font(), section, self._row_limits.get(section.title, FIRST_ROWS))

    def _lines(self) -> Iterator[list[Block]]:
        """The blocks of each line of the page. On a wide page, charts and narrow tables stand in pairs."""
        is_wide, line = self.viewport().width() >= _MIN_WIDTH_FOR_PAIRS, list[Block]()
        for block, following in itertools.zip_longest(self.blocks, self.blocks[1:]):
            is_narrow = isinstance(block, TableBlock) and len(block.table.columns) <= _MAX_COLUMNS_IN_PAIR
            can_pair = is_wide and (is_narrow or isinstance(block, ChartBlock))
            # A table that follows a chart gives its figures, so those two belong together.
            starts_pair = isinstance(block, ChartBlock) and isinstance(following, TableBlock)
            if line and (not can_pair or (starts_pair and isinstance(line[0], TableBlock))):
                yield line
                line = []
            line.append(block)
            if len(line) == 2 or not can_pair:
                yield line
                line = []
        if line:
            yield line

    def _lay_out(self, top: float, height: float) -> tuple[list[Placed], float]:
        """Arrange the blocks in this band of the page. Return them, and the height of the whole page."""
        placed, y = [], float(_MARGIN)
        for line in self._lines():
            width = (self.viewport().width() - 2 * _MARGIN + 2 * _GAP) / len(line) - 2 * _GAP
            if y < top + height and y + max(block.height for block in line) > top:
                for number, block in enumerate(line):
                    if block.width != width:
                        block.arrange(width)
                    placed.append(
                        (block, QPointF(round(_MARGIN + number * (width + 2 * _GAP)), round(y - top)))
                    )
            y += max(block.height for block in line) + (_GAP / 2 if isinstance(line[0], NoteBlock) else _GAP)
        return placed, y

    def arrange(self) -> None:
        vertical, horizontal = self.verticalScrollBar(), self.horizontalScrollBar()
        size = self.viewport().size()
        top = vertical.value()
        # Measure what lies just above too. With guessed heights, new sections would make the page jump.
        if top:
            self._lay_out(max(top - 2 * size.height(), 0), 2 * size.height())
        self.placed, height = self._lay_out(top, size.height())
        vertical.setPageStep(size.height())
        horizontal.setPageStep(size.width())
        horizontal.setMaximum(round(max((block.overflow for block in self.blocks), default=0)))
        vertical.setMaximum(max(round(height) - size.height(), 0))
        vertical.setEnabled(vertical.maximum() > 0)
        self.viewport().update()

    def paint(self, painter: QPainter) -> None:
        self._paint(painter, self.placed, QRectF(self.viewport().rect()))

    def _paint(self, painter: QPainter, placed: list[Placed], visible: QRectF) -> None:
        for block, corner in placed:
            if isinstance(block, ChartBlock) and block.chart.of_stages:
                block.current = self._stage
            elif isinstance(block, TableBlock):
                block.selection = self._selection
            painter.save()
            painter.setClipRect(visible)
            painter.translate(corner)
            block.paint(painter, visible.translated(-corner), self.horizontalScrollBar().value())
            painter.restore()

    def _block_at(self, point: QPointF) -> Placed | None:
        return next(
            (p for p in self.placed if QRectF(p[1], QSizeF(p[0].width, p[0].height)).contains(point)), None
        )

    def _hit(self, point: QPointF) -> Hit:
        if not (found := self._block_at(point)):
            return Hit()
        block, corner = found
        return block.hit(point - corner, self.horizontalScrollBar().value())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        hit = self._hit(event.position())
        shape = Qt.CursorShape.PointingHandCursor if hit.is_clickable else Qt.CursorShape.ArrowCursor
        self.viewport().setCursor(shape)
        QToolTip.showText(event.globalPosition().toPoint(), tooltip(hit.tip), self.viewport())
        if event.buttons() & Qt.MouseButton.LeftButton and hit.point is not None:
            self.stage_chosen.emit(hit.point)

    def click(self, point: QPointF) -> None:
        hit, found = self._hit(point), self._block_at(point)
        if hit.point is not None:
            self.stage_chosen.emit(hit.point)
        elif hit.row_id is not None:
            self.row_chosen.emit(hit.row_id)
        elif hit.shows_more and found and isinstance(found[0], TableBlock):
            self._show_more(found[0])

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self._copy_text()
        else:
            super().keyPressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        by_mouse = event.reason() == QContextMenuEvent.Reason.Mouse
        found = self._block_at(QPointF(event.pos())) if by_mouse else None
        self._menu_block = found[0] if found else None
        self._more.setVisible(bool(self._long_tables()))
        super().contextMenuEvent(event)

    def _long_tables(self) -> list[TableBlock]:
        return [block for block, _ in self.placed if isinstance(block, TableBlock) and block.hidden_count]

    def _show_more(self, only: TableBlock | None = None) -> None:
        """Lengthen one table, or else all the long ones in view."""
        for block in [only] if only else self._long_tables():
            block.show_rows(block.limit + MORE_ROWS)
            self._row_limits[block.table.title] = block.limit
        self.arrange()

    def _copy_text(self) -> None:
        QGuiApplication.clipboard().setText(working_text(self.sections))
