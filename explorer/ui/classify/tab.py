"""The Classify tab: settings on the left; the score, one or two views and the runs on the right."""

from pathlib import Path

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from explorer.evaluation.headline import misses_rare_class, needs_another_score
from explorer.evaluation.run import Run
from explorer.evaluation.scores.scoring import BEST_F1
from explorer.learners.registry import LEARNERS
from explorer.persistence.model_file import is_model_file
from explorer.ui.classify.check_bar import CheckBar
from explorer.ui.classify.class_remedies import ClassRemedies
from explorer.ui.classify.exports import Exports
from explorer.ui.classify.runs import RunsPanel
from explorer.ui.classify.search_panel import SearchPanel
from explorer.ui.classify.settings import Settings
from explorer.ui.views.registry import view_classes
from explorer.ui.widgets.controls import column, holder
from explorer.ui.widgets.runs.headline import Description, Remedy, ResultBar
from explorer.ui.widgets.runs.tab import RunTab
from explorer.workspace.history import Entry
from explorer.workspace.shared_state import OpenedModel
from explorer.workspace.tabs.classify import Outcome
from explorer.workspace.workspace import Workspace


class ClassifyTab(RunTab):
    title = "Classify"

    def __init__(self, workspace: Workspace) -> None:
        self._state = state = workspace.classify
        super().__init__(workspace, state.runner, view_classes(self.title), state.views)
        self.exports = Exports(self, self.panes)

    def file_actions(self) -> list[QAction]:
        return [self.exports.open_model, *self.exports.actions()]

    def open_file(self, path: Path) -> bool:
        if is_model := is_model_file(path):
            self._state.open_model(path)
        return is_model

    def make_parts(self) -> tuple[QWidget, QWidget, QWidget]:
        self.settings = Settings(self.workspace, self._sweep)
        advice = "Choose a learner and press Start."
        self.headline = ResultBar(
            self.workspace, self._state.runner, _describe, advice, _subject, self._remedy
        )
        self.runs = RunsPanel(self.workspace, self.exports)
        self.search = SearchPanel(self.workspace, self.views_area)
        self.checks = CheckBar(self.workspace, self)
        above_views = column(self.headline, ClassRemedies(self.workspace), self.checks, spacing=0)
        return self.settings, holder(above_views), self.runs

    def _remedy(self, entry: Entry[Outcome]) -> Remedy | None:
        """One click for a simpler model, or for the two ways in which uneven classes mislead."""
        run, state = entry.result, self._state
        if not isinstance(run, Run) or not self.workspace.is_open(run.data):
            return None
        if simplest := getattr(run.core_model.innermost, "simplest", ""):
            help = (
                "Of the readable models that the search tried, the simplest that is not significantly worse"
            )
            learner = LEARNERS.parse(simplest)
            return Remedy(f"Simpler: {learner.scheme_name()}", lambda: state.run_learner(learner), help)
        if misses_rare_class(run) and not (run.scoring.threshold or run.costs):
            help = "Predict the rare class at a lower probability, chosen inside the folds for the best F1"
            return Remedy("Choose a threshold", lambda: state.adopt_threshold(BEST_F1), help)
        if needs_another_score(run, run.baseline):
            help = "AUC is the chance that a row of the class is ranked above a row of another"
            return Remedy(
                "Score by AUC", lambda: state.choose_scoring(run.scoring.replace(score="auc")), help
            )
        return None

    def _sweep(self, path: tuple[str, ...]) -> None:
        self._state.ask_for_sweep(path)
        self.show_view("Sweep")


def _subject(entry: Entry[Outcome]) -> str:
    return f"Predicting {entry.result.headline.target}" if isinstance(entry.result, Run) else ""


def _describe(entry: Entry[Outcome]) -> Description:
    result = entry.result
    if isinstance(result, OpenedModel):
        target, size = result.model.schema.class_attribute, result.core_model.size
        return (
            [result.score or result.path.name, f"predicts {target.name}", str(size or "")],
            [f"A saved model: {result.title}", *filter(None, [result.test])],
            "",
        )
    headline = result.headline
    caption = [entry.name, result.title, result.protocol.caption, *result.notes]
    return [headline.score, *headline.parts[1:]], caption, headline.warning or ""
