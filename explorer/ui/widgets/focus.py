"""The order in which Tab visits controls. Qt's own is the order in which they were made."""

from collections.abc import Iterator
from itertools import pairwise

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLayout, QWidget


def order_as_laid_out(window: QWidget) -> None:
    for one, following in pairwise(_tab_stops(window)):
        QWidget.setTabOrder(one, following)


def _tab_stops(parent: QWidget) -> Iterator[QWidget]:
    children = parent.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly)
    places = {widget: place for place, widget in enumerate(_laid_out(parent.layout()))}
    for child in sorted(children, key=lambda child: (places.get(child, -1), child.y(), child.x())):
        if child.isVisible() and not child.isWindow():
            if child.focusPolicy() & Qt.FocusPolicy.TabFocus and not child.focusProxy():
                yield child
            yield from _tab_stops(child)


def _laid_out(layout: QLayout | None) -> Iterator[QWidget]:
    for index in range(layout.count() if layout else 0):
        if layout and (item := layout.itemAt(index)):
            yield from [widget] if (widget := item.widget()) else _laid_out(item.layout())
