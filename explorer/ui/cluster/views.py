"""The views of a clustering that are text, tables and charts."""

from explorer.core.progress import Progress
from explorer.evaluation.clustering.profiles import profiles
from explorer.evaluation.clustering.run import ClusterRun
from explorer.learners.sections import Section
from explorer.presentation.reports.clustering import cluster_report
from explorer.ui.views.output import OutputView
from explorer.ui.views.sections.page import SectionsView
from explorer.ui.widgets.panel import Panel
from explorer.workspace.workspace import Workspace


def run_or_placeholder(view: Panel, promise: str) -> ClusterRun | None:
    """Return the run to show. If there is none, show "Run a clusterer to see" and `promise`."""
    run = view.workspace.cluster.run
    if run is None:
        view.drop_work()
        view.ask_for_run(view.workspace.cluster.runner, f"Run a clusterer to see {promise}.")
    return run


class ReportView(OutputView):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.follow(self._refresh, workspace.cluster.history.shown)

    def _refresh(self) -> None:
        if run := run_or_placeholder(self, "its model and its report"):
            self.write(lambda: cluster_report(run))


class _PageView(Panel):
    promise = ""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.page = SectionsView(self.title)
        self.set_content(self.page)
        self.follow(self._refresh, workspace.cluster.history.shown)

    @staticmethod
    def sections(run: ClusterRun, progress: Progress) -> list[Section]:
        raise NotImplementedError

    def _refresh(self) -> None:
        if run := run_or_placeholder(self, self.promise):
            work = self.sections
            self.compute_content("Describing the clusters", lambda p: work(run, p), self.page.set_sections)


class ProfilesView(_PageView):
    title = "Profiles"
    promise = "what sets each cluster apart"
    sections = staticmethod(profiles)


class WorkingView(_PageView):
    title = "Working"
    promise = "how it comes to its clusters"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        state = workspace.cluster
        self.page.stage_chosen.connect(state.stage.set)
        self.follow(lambda: self.page.set_stage(state.stage.value), state.stage)

    @staticmethod
    def sections(run: ClusterRun, progress: Progress) -> list[Section]:
        return run.model.working(run.model.points(run.data, progress), progress)
