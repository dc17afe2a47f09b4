"""One or two views side by side, each chosen by a row of tabs."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QApplication, QPushButton, QSplitter, QStackedWidget, QTabBar, QWidget

from explorer.ui.widgets.controls import column, named_link, row, rule
from explorer.ui.widgets.panel import Panel, watch
from explorer.workspace.history import Entry
from explorer.workspace.observed import Observed
from explorer.workspace.workspace import Workspace

_SPACED_TABS, _CLOSE_TABS = (f"QTabBar::tab {{ padding: 6px {pixels}px; }}" for pixels in (6, 3))
"""Side by side, two rows of tabs must fit."""


class Pane(QWidget):
    def __init__(self, name: str, titles: list[str], toggle: QPushButton) -> None:
        super().__init__()
        self.bar = QTabBar(drawBase=False, expanding=False)
        self.bar.setAccessibleName(name)
        for title in titles:
            self.bar.addTab(title)
        self.toggle = toggle
        self.stack = QStackedWidget()
        top = row(self.bar, self.toggle, spacing=0, grow=self.bar)
        top.setContentsMargins(4, 0, 2, 0)
        self.setLayout(column(top, rule(), self.stack, spacing=0, grow=self.stack))
        self.setMinimumWidth(300)


class Panes(QSplitter):
    """While a chosen view does not apply to the result, its pane shows a substitute."""

    def __init__(
        self,
        workspace: Workspace,
        classes: Sequence[type[Panel]],
        chosen: Observed[tuple[str, ...]],
        entry: Observed[Entry[Any] | None],
    ) -> None:
        """`chosen` has the user's choice of view for each pane, and `entry` the result that is shown."""
        super().__init__(Qt.Orientation.Horizontal)
        self.setChildrenCollapsible(False)
        self.views: dict[str, Panel] = {}
        """By title. Each is created when it is first shown."""
        self.classes = {view.title: view for view in classes}
        self._workspace, self._chosen, self._entry = workspace, chosen, entry
        self._applicable = list(self.classes)
        self._displayed: list[str] = []
        self._closed = self._applicable[1]
        self.panes = [
            Pane("View", self._applicable, named_link("◫ Side by side", self._toggle, "Show a second view")),
            Pane("Second view", self._applicable, named_link("✕", self._toggle, "Close the second view")),
        ]
        for side, pane in enumerate(self.panes):
            self.addWidget(pane)
            pane.bar.currentChanged.connect(partial(self._choose, side))
            pane.bar.tabBarClicked.connect(partial(self._choose, side))  # a substitute is current already
        self.setSizes([10_000, 10_000])
        watch(self, chosen, self.arrange)
        watch(self, entry, self._follow_result)

    def view(self, title: str) -> Panel:
        if title not in self.views:
            self.views[title] = self.classes[title](self._workspace)
        return self.views[title]

    def visible_view(self, title: str) -> Panel | None:
        view = self.views.get(title)
        return view if view and view.isVisible() else None

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.arrange()

    def show_view(self, title: str) -> None:
        """Show a view in the last pane, unless it is chosen already."""
        if title in self.classes and title not in self._chosen.value:
            self._chosen.set((*self._chosen.value[:-1], title))

    def start_afresh(self, titles: tuple[str, ...]) -> None:
        """Reset every view, and show these ones. With no titles, keep the current choice."""
        for view in self.views.values():
            view.start_afresh()
        self._chosen.set(titles or self._chosen.value)

    def _choose(self, side: int, index: int) -> None:
        """Choosing what the other pane shows makes the two change places."""
        if index < 0:
            return
        titles, title = list(self._chosen.value), list(self.classes)[index]
        if title in titles:
            titles[titles.index(title)] = titles[side]
        titles[side] = title
        self._chosen.set(tuple(titles))

    def _toggle(self) -> None:
        first, *others = self._chosen.value
        if others:
            self._closed = others[0]
            self._chosen.set((first,))
        else:
            free = [title for title in self._applicable if title not in (first, *self._displayed)]
            self._chosen.set((first, self._closed if self._closed in free else free[0]))

    def _follow_result(self) -> None:
        """While there is no result, the list of views stays as it was, so that it does not flicker."""
        if entry := self._entry.value:
            self._applicable = [
                title for title, view in self.classes.items() if view.applies_to(entry.result)
            ]
            self.arrange()

    def _titles_to_display(self) -> list[str]:
        """A substitute is the view that the pane has now, if possible, or else the first free one."""
        titles = list(self._chosen.value)
        for side, title in enumerate(titles):
            if title not in self._applicable:
                free = [other for other in self._applicable if other not in titles]
                titles[side] = next((now for now in self._displayed[side : side + 1] if now in free), free[0])
        return titles

    def arrange(self) -> None:
        if not self.classes.keys() >= set(self._chosen.value):  # a workspace file may name an unknown view
            self._chosen.set(tuple(self.classes)[:2])
            return
        if not self.isVisible():
            return
        titles = self._displayed = self._titles_to_display()
        self.panes[0].toggle.setVisible(len(titles) == 1)
        self.panes[1].setVisible(len(titles) > 1)
        for pane, title in zip(self.panes, titles, strict=False):
            view, style = self.view(title), _CLOSE_TABS if len(titles) > 1 else _SPACED_TABS
            if pane.bar.styleSheet() != style:
                pane.bar.setStyleSheet(style)
            if pane.stack.indexOf(view) < 0:
                if old := pane.stack.widget(0):  # left in the stack, it would set the pane's minimum size
                    old.hide()
                    pane.stack.removeWidget(old)
                pane.stack.addWidget(view)
            view.show()
            with QSignalBlocker(pane.bar):
                for index, listed in enumerate(self.classes):
                    if pane.bar.isTabVisible(index) != (listed in self._applicable):
                        pane.bar.setTabVisible(index, listed in self._applicable)
                pane.bar.setCurrentIndex(list(self.classes).index(title))
            # Qt may have scrolled the tabs by their old sizes. A resize makes it scroll by the new ones.
            QApplication.sendEvent(pane.bar, QResizeEvent(pane.bar.size(), pane.bar.size()))
