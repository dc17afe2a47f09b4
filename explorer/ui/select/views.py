"""The views of a selection: its attributes, the steps of its search, and the report."""

from explorer.evaluation.selection.run import SelectionRun
from explorer.learners.sections import Section
from explorer.learners.selection_working import choice_sections
from explorer.presentation.reports.selection import selection_report
from explorer.presentation.selection_tables import attribute_sections
from explorer.ui.views.output import OutputView
from explorer.ui.views.sections.page import SectionsView
from explorer.ui.widgets.panel import Panel
from explorer.workspace.workspace import Workspace


def _run_or_placeholder(view: Panel, promise: str) -> SelectionRun | None:
    state = view.workspace.select
    if state.run is None:
        view.drop_work()
        view.ask_for_run(state.runner, f"Press Start to see {promise}.")
    return state.run


class AttributesView(Panel):
    title = "Attributes"
    promise = "which attributes matter"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.page = SectionsView(self.title)
        self.set_content(self.page)
        self.follow(self._refresh, workspace.select.history.shown)

    @staticmethod
    def sections(run: SelectionRun) -> list[Section]:
        return attribute_sections(run)

    def _refresh(self) -> None:
        if run := _run_or_placeholder(self, self.promise):
            work = self.sections
            self.compute_content("Listing the attributes", lambda _: work(run), self.page.set_sections)


class SearchView(AttributesView):
    title = "Working"
    promise = "the steps of the search"

    @staticmethod
    def applies_to(result: SelectionRun) -> bool:
        return result.chosen.path is not None

    @staticmethod
    def sections(run: SelectionRun) -> list[Section]:
        return choice_sections(run.chosen, run.data.schema)


class ReportView(OutputView):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.follow(self._refresh, workspace.select.history.shown)

    def _refresh(self) -> None:
        if run := _run_or_placeholder(self, "the report"):
            self.write(lambda: selection_report(run))
