"""The Experiment tab. Its contents are imported and built when it is first shown, to keep the start quick."""

from typing import TYPE_CHECKING

from explorer.ui.widgets.controls import splitter
from explorer.ui.widgets.panel import Tab
from explorer.workspace.workspace import Workspace

if TYPE_CHECKING:
    from explorer.ui.experiment.results import ResultViews
    from explorer.ui.experiment.settings import Settings


class ExperimentTab(Tab):
    title = "Experiment"
    view_titles = ("Table", "Ranking")

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.settings: Settings | None = None
        self.views: ResultViews | None = None
        self.follow(self._build)

    def show_view(self, title: str) -> None:
        self._build()
        assert self.views
        self.views.bar.setCurrentIndex(self.view_titles.index(title))

    def _build(self) -> None:
        from explorer.ui.experiment.results import ResultViews
        from explorer.ui.experiment.settings import Settings

        if self.views is None:
            self.settings, self.views = (
                Settings(self.workspace),
                ResultViews(self.workspace, self.view_titles),
            )
            both = splitter(self.settings, self.views, (300, 980))
            both.setStretchFactor(1, 1)
            self.set_content(both)
