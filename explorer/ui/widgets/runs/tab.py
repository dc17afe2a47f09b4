"""A tab that runs schemes: settings on the left; a headline, one or two views and the runs on the right."""

from collections.abc import Iterator, Sequence
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from explorer.ui import theme
from explorer.ui.widgets.controls import column, holder, rule, splitter
from explorer.ui.widgets.dialogs import result_stem
from explorer.ui.widgets.panel import Panel, Tab
from explorer.ui.widgets.runs.panes import Panes
from explorer.workspace.observed import Observed
from explorer.workspace.runner import Runner
from explorer.workspace.workspace import Workspace

_RUNS_HEIGHT = 128
_ROWS_AT_FIRST, _MOST_ROWS = 3, 7
"""The list grows with the runs of the open data, unless the user has moved its divider."""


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
        self._runner, self._runs_height = runner, _RUNS_HEIGHT
        self.follow(self._fit_runs, runner.history.entries, theme.colours)
        self.follow(runner.follow_settings, workspace.document, *runner.settings)

    @property
    def subject(self) -> str:
        entry = self._runner.history.shown.value
        return (
            result_stem(entry.setup.source.name, entry.setup.scheme.scheme_name())
            if entry and entry.setup
            else ""
        )

    def _fit_runs(self) -> None:
        setups = [entry.setup for entry in self._runner.history.entries.value]
        count = sum(bool(setup and self.workspace.is_open(setup.source)) for setup in setups)
        more = min(max(count, _ROWS_AT_FIRST), _MOST_ROWS) - _ROWS_AT_FIRST
        wanted = round(_RUNS_HEIGHT * theme.text_scale()) + more * (self.fontMetrics().height() + 5)
        if wanted != self._runs_height and not self._is_divided_by_hand:
            self._runs_height = wanted
            self._results.setSizes([sum(self._results.sizes()) - wanted, wanted])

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
        self._headline, self._is_divided_by_hand = headline, False
        self._results.splitterMoved.connect(lambda: setattr(self, "_is_divided_by_hand", True))
        right = holder(column(headline, rule(), self._results, spacing=0, grow=self._results))
        self._whole = splitter(settings, right, (1, 10_000))
        self._whole.setStretchFactor(1, 1)
