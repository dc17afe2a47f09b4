"""What the tab's views of a run share."""

from explorer.evaluation.run import Run
from explorer.presentation.reports.text import fields_text, report, section
from explorer.ui.views.output import OutputView
from explorer.ui.widgets.panel import Panel
from explorer.workspace.shared_state import OpenedModel
from explorer.workspace.workspace import Workspace

WIDE = 760
"""A view of this width puts its two parts side by side."""


def run_or_placeholder(view: Panel, promise: str) -> Run | None:
    """Return the run to show. If there is none, show "Run a learner to see" and `promise`."""
    run = view.workspace.run.value
    if run is None:
        view.drop_work()
        reason = "A saved model comes without its data. " if view.workspace.opened_model.value else ""
        view.ask_for_run(view.workspace.classify.runner, f"{reason}Run a learner to see {promise}.")
    return run


def is_linked(workspace: Workspace) -> bool:
    """Whether the run's test rows are rows of the open data, and so can share its selection."""
    run = workspace.run.value
    return run is not None and run.test_data is None and workspace.is_open(run.data)


class ReportView(OutputView):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.follow(self._refresh, workspace.run, workspace.opened_model)

    def _refresh(self) -> None:
        if opened := self.workspace.opened_model.value:
            self.write(lambda: _model_text(opened))
        elif run := run_or_placeholder(self, "its model and its report"):
            self.write(lambda: report(run))


def _model_text(opened: OpenedModel) -> str:
    schema = opened.model.source_schema
    fields = {
        "File:": [opened.path.name],
        "Made by:": [opened.title],
        "Class:": [opened.model.schema.class_attribute.name],
        "Attributes:": [str(len(schema.attributes)), *(attribute.name for attribute in schema.attributes)],
    }
    return "\n".join(
        [section("Saved model", fields_text(fields)), section("Classifier model", str(opened.model))]
    )
