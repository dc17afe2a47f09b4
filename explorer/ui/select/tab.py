"""The Select attributes tab."""

from PySide6.QtWidgets import QWidget

from explorer.core.parameters import Parameter
from explorer.evaluation.selection.run import SelectionRun
from explorer.filters.attribute_ranges import listing
from explorer.filters.selection.evaluators import EVALUATORS, Evaluator
from explorer.filters.selection.searches import SEARCHES
from explorer.presentation.selection_tables import selection_figures
from explorer.ui.views.registry import view_classes
from explorer.ui.widgets.controls import button, column, label, set_reason
from explorer.ui.widgets.forms.form import ParameterForm
from explorer.ui.widgets.runs.headline import Description, ResultBar
from explorer.ui.widgets.runs.history import DATA, NUMBER, TIME, RunColumn, provenance
from explorer.ui.widgets.runs.run_controls import RunControls, SchemeEditor
from explorer.ui.widgets.runs.run_list import ResultExports, RunList
from explorer.ui.widgets.runs.tab import RunTab
from explorer.workspace.history import Entry
from explorer.workspace.tabs.select import command_line, python_script
from explorer.workspace.workspace import Workspace

_COLUMNS = (
    NUMBER,
    RunColumn("Evaluator", 2.2, lambda e: e.result.evaluator.spec),
    RunColumn("Search", 1.5, lambda e: e.result.search.spec),
    DATA._replace(share=1.6),
    RunColumn("Kept", 0.6, lambda e: str(len(e.result.selected)), lambda e: len(e.result.selected)),
    RunColumn("Attributes", 3.0, lambda e: listing(e.result.selected, 12)),
    TIME,
)
_FIRST_WRAPPER = "WrapperSubsetEval -B NaiveBayes"
"""Weka's default learner is ZeroR, with which the wrapper selects nothing."""


class SelectTab(RunTab):
    title = "Select attributes"

    def __init__(self, workspace: Workspace) -> None:
        self._state = state = workspace.select
        super().__init__(workspace, state.runner, view_classes(self.title), state.views)

    def make_parts(self) -> tuple[QWidget, QWidget, QWidget]:
        workspace, state = self.workspace, self._state
        self.evaluator = SchemeEditor("Evaluator", EVALUATORS, state.scheme, ParameterForm(), self._choose)
        self.search = SchemeEditor(
            "Search", SEARCHES, state.search, ParameterForm(self._names), state.choose_search
        )
        self.mode = ParameterForm()
        self.mode.changed.connect(state.mode.set)
        mode = column(label("Steadiness", "heading"), self.mode)
        self.settings = RunControls(workspace, state.runner, [self.evaluator, self.search, mode])
        self.headline = ResultBar(workspace, state.runner, _describe, "Choose an evaluator and press Start.")
        self.add = button("Add to recipe", state.add_to_recipe, "link")
        exports = ResultExports(self, state.runner, command_line, python_script)
        self.runs = RunList(workspace, state.runner, _COLUMNS, exports, self.add)
        self.follow(self._show_state, state.mode, workspace.document, state.history.shown)
        self._show_state()
        return self.settings, self.headline, self.runs

    def _choose(self, evaluator: Evaluator) -> None:
        is_new = type(evaluator) is not type(self._state.scheme.value)
        is_bare_wrapper = is_new and evaluator.spec == "WrapperSubsetEval"
        self._state.choose_evaluator(EVALUATORS.parse(_FIRST_WRAPPER) if is_bare_wrapper else evaluator)

    def _names(self, declared: Parameter, values: object) -> list[str]:
        current = self.workspace.document.value
        return [current.data.attributes[j].name for j in current.data.schema.predictors] if current else []

    def _show_state(self) -> None:
        self.mode.set_configuration(self._state.mode.value)
        self.search.form.refresh_suggestions()
        help = "Keep only these attributes from now on. Classify selects them again in each fold."
        set_reason(self.add, self._reason_not_to_add(), help)

    def _reason_not_to_add(self) -> str:
        entry = self._state.history.shown.value
        if entry is None or entry.setup is None:
            return "There is no run yet"
        run = entry.result
        if not run.selected:
            return "No attribute is selected"
        if len(run.selected) == len(run.data.attributes) - 1:
            return "Every attribute is selected, so the step would remove none"
        return provenance(self.workspace, entry.setup.source, entry.setup.recipe)


def _describe(entry: Entry[SelectionRun]) -> Description:
    run = entry.result
    title = f"{run.evaluator.spec} with {run.search.spec} on {run.data.name or 'the data'}"
    is_selected = any("selected" in step.changes for step in run.recipe.steps[-1:])
    return selection_figures(run), [entry.name, title], "The recipe has already removed some." * is_selected
