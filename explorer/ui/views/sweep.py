"""The Sweep view of Classify and Cluster: scores against one option. Clicking a point adopts its value."""

from collections.abc import Callable
from dataclasses import replace
from typing import Generic, TypeVar

from PySide6.QtGui import QImage

from explorer.core.progress import Progress
from explorer.learners.sections import Chart
from explorer.ui.views.sections.chart import ChartView
from explorer.ui.widgets.controls import STRETCH, button, column, label, row, rule
from explorer.ui.widgets.panel import Panel
from explorer.workspace.workspace import Workspace

Result = TypeVar("Result")

_QUICK = 0.5
"""Seconds. After a job as quick as this, the next step, about ten times as long, starts without asking."""


def is_quick(seconds: float | None) -> bool:
    return seconds is not None and seconds < _QUICK


class SweepView(Panel, Generic[Result]):
    """A subclass calls `show_sweep` when the run changes, and says how to draw and adopt the result."""

    title = "Sweep"

    def __init__(self, workspace: Workspace, second_chart: str, stretches: tuple[int, int]) -> None:
        """`second_chart` names the chart below the scores. `stretches` share the height between the two."""
        super().__init__(workspace)
        self.result: Result | None = None
        self._key: object = None
        """The key of the sweep that is shown or running."""
        self._start: Callable[[], None] = lambda: None
        self.start_button = button("Sweep", lambda: self._start(), "primary")
        self.scores, self.second = ChartView("Score", clickable=True), ChartView(second_chart, clickable=True)
        charts = column(self.scores, self.second, spacing=0)
        for index, chart in enumerate((self.scores, self.second)):
            charts.setStretch(index, stretches[index])
            chart.setMinimumHeight(96)
            chart.point_chosen.connect(self.adopt_point)
        self.summary = label(wrap=True)
        self.footer = row(self.summary, grow=self.summary)
        self.footer.setContentsMargins(10, 4, 6, 4)
        self._body = Panel(workspace)
        self._body.set_content(column(charts, rule(), self.footer, spacing=0, grow=charts))
        self._body.show_placeholder("")
        self.header = row(self.start_button, STRETCH)
        self.header.setContentsMargins(8, 4, 4, 4)
        self.set_content(column(self.header, rule(), self._body, spacing=0, grow=self._body))

    def draw(self, result: Result) -> None:
        """Call `show_charts` with the charts of the result."""
        raise NotImplementedError

    def summarize(self, result: Result) -> None:
        """Write the summary of a result that has just arrived."""
        raise NotImplementedError

    def adopt_point(self, index: int) -> None:
        """Give the option the value of this point."""
        raise NotImplementedError

    def picture(self) -> QImage | None:
        return self.scores.picture().image() if self.result else None

    def show_sweep(
        self, key: object, work: Callable[[Progress], Result], start_now: bool, advice: str
    ) -> None:
        """
        key: equal for runs that have the same sweep, which is then not computed again.
        work: computes the sweep, on another thread.
        start_now: whether to start without asking. Otherwise `advice` is shown, with the Sweep button.
        """

        def start() -> None:
            self.forget()
            self._key = key
            self.start_button.hide()
            self._body.placeholder.setText("Sweeping…")
            self._body.compute_content("Sweeping", work, self._receive, self.clear)

        self._start = start
        self.show_content()
        if key == self._key:
            if self.result:
                self.draw(self.result)
        elif start_now:
            start()
        else:
            self.clear(advice)

    def show_charts(self, scores: Chart, second: Chart | None) -> None:
        """Ring the point at the marked x. Only the lower chart names the x axis."""
        values = scores.series[0].x.tolist()
        current = values.index(scores.marked_x) if scores.marked_x in values else None
        self.scores.set_chart(replace(scores, x_label="") if second else scores, current)
        if second:
            self.second.set_chart(second, current)
        self.second.setVisible(second is not None)

    def forget(self) -> None:
        """Drop the result, and any work on it."""
        self.drop_work()
        self._body.drop_work()
        self.result = self._key = None

    def clear(self, message: str = "") -> None:
        self.forget()
        self.start_button.show()
        self._body.show_placeholder(message)

    def _receive(self, result: Result) -> None:
        self.result = result
        self.draw(result)
        self.summarize(result)
