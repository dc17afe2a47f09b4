"""What the Cluster tab sweeps: the number of clusters."""

from explorer.evaluation.tuning.cluster_sweep import ClusterSweep, sweep_clusters, with_count
from explorer.ui.cluster.views import run_or_placeholder
from explorer.ui.views.sweep import SweepView, is_quick
from explorer.ui.widgets.controls import label
from explorer.workspace.workspace import Workspace


class ClusterSweepView(SweepView[ClusterSweep]):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Silhouette", stretches=(1, 1))
        self._state = workspace.cluster
        self.header.insertWidget(0, label("Vary the number of clusters", "muted"))
        self.follow(self._follow_run, self._state.history.shown)

    def draw(self, result: ClusterSweep) -> None:
        if run := self._state.run:
            self.show_charts(*result.charts(run.cluster_count))

    def summarize(self, result: ClusterSweep) -> None:
        best = f" The silhouette is highest with {result.clearest}." if result.clearest else ""
        self.summary.setText(
            f"More clusters fit better, so look for the bend.{best} Click a point to adopt it."
        )

    def adopt_point(self, index: int) -> None:
        if self.result and (run := self._state.run):
            self._state.scheme.set(with_count(run.clusterer, self.result.counts[index]))

    def _follow_run(self) -> None:
        if (run := run_or_placeholder(self, "its scores with other numbers of clusters")) is None:
            self.clear()
            return
        if self.result and run.cluster_count not in self.result.counts:
            self.forget()
        entry = self._state.history.shown.value
        self.show_sweep(
            key=(run.data, run.ignored, with_count(run.clusterer, 1)),
            work=lambda progress: sweep_clusters(run, progress=progress),
            start_now=entry is not None and is_quick(entry.seconds),
            advice="Press Sweep to try 1 to 10 clusters, each of which takes a run.",
        )
