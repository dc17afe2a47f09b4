"""A tab that runs schemes: settings on the left; a headline, one or two views and the runs on the right."""

from collections.abc import Iterator, Sequence
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from explorer.ui.widgets.controls import column, holder, rule, splitter
from explorer.ui.widgets.panel import Panel, Tab
from explorer.ui.widgets.runs.panes import Panes
from explorer.workspace.observed import Observed
from explorer.workspace.runner import Runner
from explorer.workspace.workspace import Workspace

_RUNS_HEIGHT = 128


class RunTab(Tab):
    def __init__(
        self,
        workspace: Workspace,
        runner: Runner[Any],
        views: Sequence[type[Panel]],
        shown: Observed[tuple[str, ...]],
    ) -> None:
        """`shown` has the title of the view that the user chose for each pane."""
        super().__init__(workspace)
        self.panes = Panes(workspace, views, shown, runner.history.shown)
        self.views_area = holder(column(self.panes))
        self.view_titles = list(self.panes.classes)
        self._shown_views, self._building = shown, self._build()
        self.follow(self._finish_building)
        self.follow(runner.follow_settings, workspace.document, *runner.settings)

    def make_parts(self) -> tuple[QWidget, QWidget, QWidget]:
        """The settings, the headline and the runs. Called when the tab is first shown, if not before."""
        raise NotImplementedError

    def show_view(self, title: str) -> None:
        self.panes.show_view(title)

    def build_ahead(self) -> Iterator[None]:
        """Create the parts in short steps now, so that showing the tab later does not stall the window."""
        yield from self._building
        for title in self._shown_views.value:
            yield
            self.panes.view(title)

    def _finish_building(self) -> None:
        """The content is added only now, because it raises the window's minimum width."""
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
        self._results = splitter(self.views_area, runs, (10_000, _RUNS_HEIGHT))
        self._results.setOrientation(Qt.Orientation.Vertical)
        self._results.setStretchFactor(0, 1)
        self._headline = headline
        right = holder(column(headline, rule(), self._results, spacing=0, grow=self._results))
        self._whole = splitter(settings, right, (1, 10_000))
        self._whole.setStretchFactor(1, 1)
