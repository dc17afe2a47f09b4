"""For a projector: larger text, and one view that fills the window."""

from PySide6.QtCore import QEvent, QObject
from PySide6.QtGui import QCursor
from PySide6.QtWidgets import QApplication, QHeaderView, QMainWindow, QWidget

from explorer.ui import theme
from explorer.ui.widgets.controls import button
from explorer.ui.widgets.panel import Panel, Tab
from explorer.ui.widgets.runs.headline import ResultBar
from explorer.ui.widgets.runs.panes import Pane, Panes
from explorer.ui.widgets.runs.run_list import RunList

TEXT_SIZES = (100, 115, 130, 150)
"""In percent."""
_THINNEST = 8
"""Pixels. Rules and dividers keep their size."""


def set_text_size(percent: int) -> None:
    """Sizes that were worked out from the old font grow with it."""
    ratio = percent / 100 / theme.text_scale()
    for widget in QApplication.allWidgets():
        if isinstance(widget, QHeaderView):
            widget.setDefaultSectionSize(round(ratio * widget.defaultSectionSize()))
        if _THINNEST < widget.minimumWidth() == widget.maximumWidth():
            widget.setFixedWidth(round(ratio * widget.minimumWidth()))
        elif widget.property("grows with text"):
            widget.setMinimumWidth(round(ratio * widget.minimumWidth()))
        if _THINNEST < widget.minimumHeight() == widget.maximumHeight():
            widget.setFixedHeight(round(ratio * widget.minimumHeight()))
    theme.choose_text_size(percent)


class FillWindow(QObject):
    """Hides all that stands beside one view, except the score, and brings it back."""

    def __init__(self, window: QMainWindow, top: QWidget, side_panel: QWidget) -> None:
        """Everything is hidden up to `top`, and the `side_panel` too."""
        super().__init__(window)
        self._top, self._side_panel = top, side_panel
        self._way_back = button("Back to the whole window (F11)", self.restore, "link")
        window.statusBar().addPermanentWidget(self._way_back)
        self._way_back.hide()
        self._hidden: list[QWidget] = []

    @property
    def is_on(self) -> bool:
        return bool(self._hidden)

    def toggle(self, tab: Tab) -> None:
        if self.is_on:
            self.restore()
            return
        view = widget = _view_in(tab)
        beside = [self._side_panel]
        while widget is not self._top and (parent := widget.parentWidget()):
            beside += [each for each in parent.children() if isinstance(each, QWidget) and each is not widget]
            widget = parent
        keeps_score = isinstance(view, Pane)
        self._hidden = [
            each
            for each in beside
            if each.isVisible() and not each.isWindow() and not each.inherits("QSplitterHandle")
            if not (keeps_score and (isinstance(each, ResultBar) or each.findChild(ResultBar)))
        ]
        for each in self._hidden:
            each.hide()
            each.installEventFilter(self)
        self._way_back.setVisible(self.is_on)

    def restore(self) -> None:
        hidden, self._hidden = self._hidden, []
        self._way_back.hide()
        for each in hidden:
            each.removeEventFilter(self)
            each.show()
        for panes in self._top.findChildren(Panes) if hidden else ():
            panes.arrange()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """The second pane must stay hidden when a new result comes. Help or a lesson ends the mode."""
        if event.type() == QEvent.Type.ShowToParent and isinstance(watched, QWidget):
            self.restore() if watched is self._side_panel else watched.hide()
        return False


def _view_in(tab: Tab) -> QWidget:
    """The view that has the focus or, failing that, the pointer; or else the largest."""
    views = [
        each for each in tab.findChildren(QWidget) if isinstance(each, Pane | Panel) and each.isVisible()
    ]
    outermost = [
        each for each in views if not any(other is not each and other.isAncestorOf(each) for other in views)
    ]
    for pointed in (QApplication.focusWidget(), QApplication.widgetAt(QCursor.pos())):
        if pointed and (
            found := [
                each for each in outermost if each.isAncestorOf(pointed) and not isinstance(each, RunList)
            ]
        ):
            return found[0]
    return max(outermost, key=lambda each: each.width() * each.height(), default=tab)
