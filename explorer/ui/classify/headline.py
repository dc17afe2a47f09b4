"""The score, the figures to compare it with, and a caption that names the run."""

from explorer.evaluation.run import Run
from explorer.ui.widgets.panel import watch
from explorer.ui.widgets.runs.headline import FigureBar
from explorer.ui.widgets.runs.history import provenance
from explorer.workspace.workspace import Workspace


class HeadlineBar(FigureBar):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._runner = workspace, workspace.classifying.runner
        for value in (workspace.run, workspace.opened_model, workspace.document, self._runner.notice):
            watch(self, value, self._refresh)
        watch(self, self._runner.history.shown, self._refresh)
        self.follow_first_run(workspace.jobs, self._runner, self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        workspace = self._workspace
        run, opened = workspace.run.value, workspace.opened_model.value
        if run:
            self._show_run(run)
        elif opened:
            figures = [
                f"predicts {opened.model.schema.class_attribute.name}",
                str(opened.core_model.size or ""),
            ]
            self.show_figures(opened.path.name, figures, "", f"A saved model: {opened.title}")
        else:
            self.show_no_result(self._runner, "Choose a learner and press Start.")

    def _show_run(self, run: Run) -> None:
        headline, entry = run.headline, self._runner.history.shown.value
        name = [entry.name] if entry and entry.result is run else []
        warnings = [provenance(self._workspace, run.data, run.recipe), headline.warning]
        caption = " · ".join([*name, run.title, run.protocol.caption, *run.notes])
        self.show_figures(headline.score, headline.parts[1:], " ".join(filter(None, warnings)), caption)
