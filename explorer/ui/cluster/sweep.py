"""What the Cluster tab sweeps: the number of clusters, or DBSCAN's radius."""

from explorer.evaluation.tuning.cluster_sweep import ClusterSweep, sweep_clusters, with_value
from explorer.learners.clustering.dbscan import DBSCAN
from explorer.ui.cluster.views import run_or_placeholder
from explorer.ui.views.sweep import SweepView, is_quick
from explorer.ui.widgets.controls import label
from explorer.workspace.workspace import Workspace


class ClusterSweepView(SweepView[ClusterSweep]):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Silhouette", stretches=(1, 1))
        self._state = workspace.cluster
        self._varied = label("", "muted")
        self.header.insertWidget(0, self._varied)
        self.follow(self._follow_run, self._state.history.shown)

    def draw(self, result: ClusterSweep) -> None:
        if run := self._state.run:
            self.show_charts(*result.charts(result.value_of(run)))

    def summarize(self, result: ClusterSweep) -> None:
        best = [f"The silhouette is highest with {result.clearest:g}."] if result.clearest else []
        advice = (
            "A larger radius leaves less noise."
            if result.radii
            else "More clusters fit better, so look for the bend."
        )
        self.summary.setText(" ".join([advice, *best, *result.notes, "Click a point to adopt it."]))

    def adopt_point(self, index: int) -> None:
        if self.result and (run := self._state.run):
            self._state.scheme.set(with_value(run.clusterer, self.result.values[index]))

    def _follow_run(self) -> None:
        if (run := run_or_placeholder(self, "its scores with other numbers of clusters")) is None:
            self.clear()
            return
        if self.result and self.result.value_of(run) not in self.result.values:
            self.forget()
        is_radius = isinstance(run.clusterer, DBSCAN)
        self._varied.setText("Vary the radius" if is_radius else "Vary the number of clusters")
        tried = "ten radii" if is_radius else "1 to 10 clusters"
        entry = self._state.history.shown.value
        self.show_sweep(
            key=(run.data, run.ignored, with_value(run.clusterer, 1)),
            work=lambda progress: sweep_clusters(run, progress=progress),
            start_now=entry is not None and is_quick(entry.seconds),
            advice=f"Press Sweep to try {tried}, each of which takes a run.",
        )
