"""One or two views side by side, each chosen by a row of tabs."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QSplitter, QStackedWidget, QTabBar, QWidget

from explorer.ui.widgets.controls import button, column, row, rule, tooltip
from explorer.ui.widgets.panel import Panel, watch
from explorer.workspace.observed import Observed


class Pane(QWidget):
    def __init__(self, name: str, titles: list[str], toggle: Callable[[], None]) -> None:
        super().__init__()
        self.bar = QTabBar(drawBase=False, expanding=False)
        self.bar.setAccessibleName(name)
        self.bar.setStyleSheet("QTabBar::tab { padding: 6px 5px; }")  # so that two rows of them fit
        for title in titles:
            self.bar.addTab(title)
        self.toggle = button("", toggle, "link")
        self.stack = QStackedWidget()
        top = row(self.bar, self.toggle, spacing=0, grow=self.bar)
        top.setContentsMargins(4, 0, 2, 0)
        self.setLayout(column(top, rule(), self.stack, spacing=0, grow=self.stack))
        self.setMinimumWidth(300)


class Panes(QSplitter):
    def __init__(self, makers: Mapping[str, Callable[[], Panel]], shown: Observed[tuple[str, ...]]) -> None:
        """`shown` has the title of the view in each pane. A view is made when it is first shown."""
        super().__init__(Qt.Orientation.Horizontal)
        self.setChildrenCollapsible(False)
        self.views: dict[str, Panel] = {}
        self._makers, self._shown = makers, shown
        self._closed = list(makers)[1]
        self.panes = [Pane(name, list(makers), self._toggle) for name in ("View", "Second view")]
        for side, pane in enumerate(self.panes):
            self.addWidget(pane)
            pane.bar.currentChanged.connect(partial(self._choose, side))
        for pane, text, name in zip(
            self.panes, ("◫ Side by side", "✕"), ("Show a second view", "Close the second view"), strict=True
        ):
            pane.toggle.setText(text)
            pane.toggle.setAccessibleName(name)
            pane.toggle.setToolTip(tooltip(name))
        self.setSizes([10_000, 10_000])
        watch(self, shown, self._arrange)

    def view(self, title: str) -> Panel:
        if title not in self.views:
            self.views[title] = self._makers[title]()
        return self.views[title]

    def visible_view(self, title: str) -> Panel | None:
        view = self.views.get(title)
        return view if view and view.isVisible() else None

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._arrange()

    def show_view(self, title: str, beside: str = "") -> None:
        """In the last pane or, if `beside` names a view that shows, in the other one."""
        shown = self._shown.value
        if title in self._makers and title not in shown:
            stays = beside if beside in shown else shown[0] if len(shown) > 1 else ""
            self._shown.set((title, stays) if stays in shown[1:] else (stays, title) if stays else (title,))

    def start_afresh(self, titles: tuple[str, ...]) -> None:
        """Show these views, or else the present ones, each as it first opens."""
        for view in self.views.values():
            view.start_afresh()
        self._shown.set(titles or self._shown.value)

    def _choose(self, side: int, index: int) -> None:
        """Choosing what the other pane shows makes the two change places."""
        titles, title = list(self._shown.value), list(self._makers)[index]
        if title in titles:
            titles[titles.index(title)] = titles[side]
        titles[side] = title
        self._shown.set(tuple(titles))

    def _toggle(self) -> None:
        first, *others = self._shown.value
        if others:
            self._closed = others[0]
            self._shown.set((first,))
        else:
            self._shown.set((first, next(title for title in (self._closed, *self._makers) if title != first)))

    def _arrange(self) -> None:
        titles = self._shown.value
        if not self._makers.keys() >= set(titles):  # a workspace file may name a view that there is no more
            self._shown.set(tuple(self._makers)[:2])
            return
        if not self.isVisible():
            return
        self.panes[0].toggle.setVisible(len(titles) == 1)
        self.panes[1].setVisible(len(titles) > 1)
        for pane, title in zip(self.panes, titles, strict=False):
            view = self.view(title)
            if pane.stack.indexOf(view) < 0:
                if old := pane.stack.widget(0):  # left in the stack, it would set the pane's least size
                    old.hide()
                    pane.stack.removeWidget(old)
                pane.stack.addWidget(view)
            view.show()
            with QSignalBlocker(pane.bar):
                pane.bar.setCurrentIndex(list(self._makers).index(title))
