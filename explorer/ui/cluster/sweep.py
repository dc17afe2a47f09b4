"""The scores against the number of clusters. Clicking a point adopts its number."""

from PySide6.QtGui import QImage

from explorer.evaluation.clustering.run import ClusterRun
from explorer.evaluation.tuning.cluster_sweep import ClusterSweep, sweep_clusters, with_count
from explorer.ui.cluster.views import run_or_placeholder
from explorer.ui.views.sections.chart import ChartView
from explorer.ui.widgets.controls import button, column, label, row, rule
from explorer.ui.widgets.panel import Panel
from explorer.workspace.workspace import Workspace

_QUICK = 0.5
"""Seconds. A run as quick as this is swept unasked."""
_ADVICE = "More clusters fit better, so look for the bend."


class SweepView(Panel):
    title = "Sweep"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._state = workspace.clustering
        self.swept: ClusterSweep | None = None
        self._key: object = None
        """Of the sweep that is shown or on its way."""
        self.charts = [ChartView(name, clickable=True) for name in ("Score", "Silhouette")]
        for chart in self.charts:
            chart.setMinimumHeight(96)
            chart.point_chosen.connect(self._adopt_point)
        self.words = label(wrap=True)
        self.go = button("Sweep", self._sweep, "primary")
        self._body = Panel(workspace)
        self._body.set_content(column(*self.charts, spacing=0))
        footer = row(self.words, self.go, grow=self.words)
        footer.setContentsMargins(10, 4, 6, 4)
        self.set_content(column(self._body, rule(), footer, spacing=0, grow=self._body))
        self.follow(self._refresh, self._state.history.shown)

    def picture(self) -> QImage | None:
        return self.charts[0].picture().image() if self.swept else None

    def _refresh(self) -> None:
        if (run := run_or_placeholder(self, "its scores with other numbers of clusters")) is None:
            self.swept = self._key = None
            return
        self.show_content()
        entry = self._state.history.shown.value
        if _key(run) == self._key and (self.swept is None or run.cluster_count in self.swept.counts):
            self._draw()
        elif entry and entry.seconds is not None and entry.seconds < _QUICK:
            self._sweep()
        else:
            self._clear("Press Sweep to try 1 to 10 clusters, each of which takes a run.")

    def _clear(self, message: str) -> None:
        self.drop_work()
        self.swept = self._key = None
        self.go.show()
        self.words.setText(_ADVICE)
        self._body.show_placeholder(message)

    def _sweep(self) -> None:
        if run := self._state.run:
            self._clear("Sweeping…")
            self._key = _key(run)
            self.go.hide()
            self.compute(
                "Sweeping", lambda p: sweep_clusters(run, progress=p), self._take, failed=self._clear
            )

    def _take(self, swept: ClusterSweep) -> None:
        self.swept = swept
        self._body.show_content()
        clearest = f" The silhouette is highest with {swept.clearest}." if swept.clearest else ""
        self.words.setText(f"{_ADVICE}{clearest} Click a point to adopt it.")
        self._draw()

    def _draw(self) -> None:
        if (swept := self.swept) and (run := self._state.run):
            count = run.cluster_count
            for view, chart in zip(self.charts, swept.charts(count), strict=True):
                view.set_chart(chart, swept.counts.index(count) if count in swept.counts else None)

    def _adopt_point(self, index: int) -> None:
        if self.swept and (run := self._state.run):
            self._state.scheme.set(with_count(run.clusterer, self.swept.counts[index]))


def _key(run: ClusterRun) -> tuple[object, ...]:
    """The same for runs that differ only in their number of clusters."""
    return run.data, run.ignored, with_count(run.clusterer, 1)
