"""The order in which Tab visits controls. Qt's own is the order in which they were made."""

from collections.abc import Callable, Iterator
from itertools import pairwise

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSplitterHandle, QWidget


def order_as_laid_out(window: QWidget) -> None:
    for one, following in pairwise(_tab_stops(window)):
        QWidget.setTabOrder(one, following)


def _tab_stops(parent: QWidget) -> Iterator[QWidget]:
    children = parent.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly)
    shown = [child for child in children if child.isVisible() and not child.isWindow()]
    # A thin splitter's handle overlaps both its neighbours, and would join them.
    for child in _in_reading_order([child for child in shown if not isinstance(child, QSplitterHandle)]):
        if child.focusPolicy() & Qt.FocusPolicy.TabFocus and not child.focusProxy():
            yield child
        yield from _tab_stops(child)


def _in_reading_order(widgets: list[QWidget]) -> list[QWidget]:
    """Sort by position. Layouts are not used, because PySide's layout items can crash the program."""
    for start, length in ((QWidget.y, QWidget.height), (QWidget.x, QWidget.width)):
        if len(bands := _bands(widgets, start, length)) > 1:
            return [widget for band in bands for widget in _in_reading_order(band)]
    return sorted(widgets, key=QWidget.x)


def _bands(
    widgets: list[QWidget], start: Callable[[QWidget], int], length: Callable[[QWidget], int]
) -> list[list[QWidget]]:
    """Group the widgets into bands that do not overlap in one direction."""
    bands: list[list[QWidget]] = []
    for widget in sorted(widgets, key=start):
        if not bands or all(start(other) + length(other) <= start(widget) for other in bands[-1]):
            bands.append([])
        bands[-1].append(widget)
    return bands
