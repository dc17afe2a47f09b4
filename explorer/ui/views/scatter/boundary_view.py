"""The decision boundary of the run that is shown."""

from explorer.ui.views.scatter.pair_view import PairView, PlotContent, PointStyle
from explorer.workspace.workspace import Workspace


class BoundaryView(PairView):
    title = "Boundary"
    in_report = True

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.follow(self._refresh, workspace.run, workspace.document)

    def _refresh(self) -> None:
        if (run := self.workspace.run.value) is None:
            self.show_nothing("Start a run to see where its model draws the line between the classes.")
        else:
            self.show_data(
                PlotContent(run.training_data, PointStyle(run.training_data.schema.class_index), run)
            )
