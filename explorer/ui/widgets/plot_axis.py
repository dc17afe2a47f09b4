"""The axis of every plot: its title, and as many tick labels as fit."""

import html
import itertools
from collections.abc import Callable
from functools import partial
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QFontMetricsF

from explorer.presentation.plots.scale import Scale
from explorer.presentation.plots.ticks import Tick, ticks
from explorer.ui import theme
from explorer.ui.widgets.text_painting import one_line

TickFinder = Callable[[float, float, int], list[Tick]]
"""Takes the two ends of the visible range and a count. Returns at most about that many ticks."""

# These are all in pixels.
_TICK_LENGTH = 4
_GAP = 10
_NUMBER_SPACING = 48
_SHORTEST_LABEL = 44
_OVERHANG = 40
"""How far a label may reach past the end of the axis."""
_WIDTH_STEP = 12
"""A vertical axis grows in steps, so that the plot stays still while a drag changes the numbers."""


class PlotAxis(pg.AxisItem):
    """Shows numbers, dates or nominal labels. All its text is plain text."""

    def __init__(self, side: str) -> None:
        """`side` is "left" or "bottom"."""
        self._find_ticks: TickFinder = lambda start, end, count: []
        self._title = ""
        self._is_nominal = self._is_dense = False
        self.ticks: list[Tick] = []
        """The ticks that are shown. A label for which there is no space is empty."""
        self.label_share = 0.22
        """A vertical axis shortens nominal labels that take more than this share of the plot's width."""
        super().__init__(side, maxTickLength=_TICK_LENGTH if side == "bottom" else 0)
        self.enableAutoSIPrefix(False)
        self.setStyle(tickAlpha=255)
        self.label.document().setDocumentMargin(5)  # pyqtgraph moves the title outwards by as much

    def set_scale(self, scale: Scale, whole_numbers: bool = False, logarithmic: bool = False) -> None:
        """Show the name and the values of an attribute. The options are those of `ticks`."""
        self._title = scale.attribute.name
        find_ticks = partial(ticks, scale, whole_numbers=whole_numbers, logarithmic=logarithmic)
        self.set_tick_finder(find_ticks, is_nominal=not scale.attribute.is_numeric)

    def set_tick_finder(
        self, find_ticks: TickFinder, is_nominal: bool = False, is_dense: bool = False
    ) -> None:
        """
        is_nominal: whether labels may be shortened to fit. Numbers and dates never are: fewer are shown.
        is_dense: whether to show as many numbers as fit, rather than leave space between them.
        """
        self._find_ticks, self._is_nominal, self._is_dense = find_ticks, is_nominal, is_dense or is_nominal
        self.refresh()

    def set_title(self, title: str) -> None:
        self._title = title
        self.refresh()

    def apply_theme(self) -> None:
        colours = theme.colours.value
        has_line = self.orientation == "bottom"
        # A cosmetic pen would be half as wide on a screen at 200 %.
        self.setPen(colours.border if has_line else None, cosmetic=False)
        self.setTickPen(colours.border if self.grid is False else colours.grid, cosmetic=False)
        self.setTextPen(colours.muted)
        self.setTickFont(self.font())
        self.label.setFont(self.font())
        self.refresh()

    def refresh(self) -> None:
        """Choose the ticks for the present range and size, and reserve the space for their labels."""
        if (view := self.linkedView()) is None or self.parentItem() is None:
            return
        metrics = QFontMetricsF(self.font())
        title_height = metrics.height() + 2 if self._title else 0
        if self.orientation == "left":
            length = view.height()
            self.ticks = self._vertical_ticks(metrics, length)
            widest = max((metrics.horizontalAdvance(tick.text) for tick in self.ticks), default=0)
            self.setWidth(round(title_height + 6 + _WIDTH_STEP * (widest // _WIDTH_STEP + 1)))
        else:
            length = view.width()
            self.ticks = self._horizontal_ticks(metrics, length)
            self.setHeight(round(title_height + metrics.height() + _TICK_LENGTH + 2))
        self.setTicks([self.ticks])
        # pyqtgraph reads a title as HTML.
        title = html.escape(_shortened(metrics, self._title, length + _OVERHANG))
        style = {"color": theme.colours.value.text}
        if (title, style) != (self.labelText, self.labelStyle):
            self.setLabel(title, **style)
        self.resizeEvent()  # centres the title

    def linkedViewChanged(self, view: Any, newRange: Any = None) -> None:
        super().linkedViewChanged(view, newRange)
        self.refresh()

    def boundingRect(self) -> QRectF:
        """pyqtgraph leaves out any label that is not wholly inside this rectangle."""
        bounds: QRectF = super().boundingRect()
        return bounds.adjusted(-_OVERHANG, -_GAP, _OVERHANG, _GAP)

    def _ticks(self, count: float) -> list[Tick]:
        start, end = sorted(self.range)
        return self._find_ticks(start, end, max(int(count), 2))

    def _pixels(self, coordinate: float, length: float) -> float:
        """The distance of a coordinate from the start of the axis."""
        start, end = self.range
        return float((coordinate - start) / (end - start) * length)

    def _vertical_ticks(self, metrics: QFontMetricsF, length: float) -> list[Tick]:
        spacing = metrics.height() * (0.85 if self._is_nominal else 1.8)
        widest = self.label_share * self.parentItem().width()
        shown, previous = [], -length
        for coordinate, text in self._ticks(length / spacing):
            position = self._pixels(coordinate, length)
            has_space = abs(position - previous) >= 0.8 * metrics.height()
            label = _shortened(metrics, text, widest) if self._is_nominal else text
            shown.append(Tick(coordinate, label if has_space else ""))
            previous = position if has_space else previous
        return shown

    def _horizontal_ticks(self, metrics: QFontMetricsF, length: float) -> list[Tick]:
        found = self._ticks(length / (16 if self._is_dense else _NUMBER_SPACING))
        needed = _GAP + max((metrics.horizontalAdvance(one_line(tick.text)) for tick in found), default=0)
        if needed * len(found) > length:
            found = self._ticks(length / (min(needed, _SHORTEST_LABEL) if self._is_nominal else needed))
        positions = [self._pixels(tick.coordinate, length) for tick in found]
        spacing = max((right - left for left, right in itertools.pairwise(positions)), default=length)
        shown, free_from = [], -float(_OVERHANG)
        free_to = length + min(self.parentItem().layout.getContentsMargins()[2], _OVERHANG) + 1
        for (coordinate, text), position in zip(found, positions, strict=True):
            label = _shortened(metrics, text, spacing - 4) if self._is_nominal else text
            half = metrics.horizontalAdvance(label) / 2
            has_space = free_from <= position - half and position + half <= free_to
            shown.append(Tick(coordinate, label if has_space else ""))
            free_from = position + half + 3 if has_space else free_from
        return shown


def _shortened(metrics: QFontMetricsF, text: str, width: float) -> str:
    return metrics.elidedText(one_line(text), Qt.TextElideMode.ElideRight, width + 1)
