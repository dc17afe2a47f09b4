"""A tab that runs schemes: settings on the left; a headline, one or two views and the runs on the right."""

import importlib
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSplitter, QWidget

from explorer.ui.widgets.controls import column, holder, rule
from explorer.ui.widgets.panel import Panel, Tab
from explorer.ui.widgets.runs.panes import Panes
from explorer.workspace.observed import Observed
from explorer.workspace.runner import Runner
from explorer.workspace.workspace import Workspace

_RUNS_HEIGHT = 128


def make_view(name: str, workspace: Workspace) -> Panel:
    """From the full name of its class, so that a view is imported only when it is first shown."""
    module, _, kind = name.rpartition(".")
    return getattr(importlib.import_module(module), kind)(workspace)


class RunTab(Tab):
    def __init__(
        self,
        workspace: Workspace,
        runner: Runner[Any],
        views: Mapping[str, str],
        shown: Observed[tuple[str, ...]],
    ) -> None:
        """`views` has the full name of the class for each title."""
        super().__init__(workspace)
        self.view_titles = list(views)
        self.panes = Panes(
            {title: partial(make_view, name, workspace) for title, name in views.items()}, shown
        )
        self._shown_views, self._building = shown, self._build()
        self.follow(self._finish_building)
        self.follow(runner.follow_settings, workspace.document, *runner.settings)

    def make_parts(self) -> tuple[QWidget, QWidget, QWidget]:
        """The settings, the headline and the runs. Called when the tab is first shown, if not before."""
        raise NotImplementedError

    def show_view(self, title: str) -> None:
        self.panes.show_view(title)

    def build_ahead(self) -> Iterator[None]:
        """Make now, in short steps, what would stall the window if all were made when the tab is shown."""
        yield from self._building
        for title in self._shown_views.value:
            yield
            self.panes.view(title)

    def _finish_building(self) -> None:
        """The content joins the tab only now, since it raises the window's least width."""
        list(self._building)
        self._results.setSizes(
            [self.height() - self._headline.sizeHint().height() - _RUNS_HEIGHT, _RUNS_HEIGHT]
        )
        self._whole.setSizes([1, 10_000])
        self.set_content(self._whole)

    def _build(self) -> Iterator[None]:
        settings, headline, runs = self.make_parts()
        yield
        runs.setMinimumHeight(60)
        self._results = _splitter(Qt.Orientation.Vertical, self.panes, runs, grows=0)
        self._headline = headline
        right = holder(column(headline, rule(), self._results, spacing=0, grow=self._results))
        self._whole = _splitter(Qt.Orientation.Horizontal, settings, right, grows=1)


def _splitter(direction: Qt.Orientation, first: QWidget, second: QWidget, grows: int) -> QSplitter:
    splitter = QSplitter(direction, childrenCollapsible=False)
    splitter.addWidget(first)
    splitter.addWidget(second)
    splitter.setStretchFactor(grows, 1)
    return splitter
