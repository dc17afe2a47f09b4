"""The Cluster tab."""

from PySide6.QtWidgets import QWidget

from explorer.core.parameters import Parameter
from explorer.core.text.number_format import percent
from explorer.evaluation.clustering.run import ClusterRun, score_text
from explorer.filters.attribute_ranges import listing
from explorer.learners.registry import CLUSTERERS
from explorer.ui.views.registry import view_classes
from explorer.ui.widgets.controls import button, column, label, named_link, set_reason
from explorer.ui.widgets.forms.form import ParameterForm
from explorer.ui.widgets.runs.headline import Description, ResultBar
from explorer.ui.widgets.runs.history import DATA, NUMBER, TIME, RunColumn, provenance
from explorer.ui.widgets.runs.run_controls import RunControls, SchemeEditor
from explorer.ui.widgets.runs.run_list import ResultExports, RunList
from explorer.ui.widgets.runs.tab import RunTab
from explorer.workspace.history import Entry
from explorer.workspace.tabs.cluster import command_line, python_script
from explorer.workspace.workspace import Workspace


def _error_rate(entry: Entry[ClusterRun]) -> float | None:
    return entry.result.agreement.error_rate if entry.result.agreement else None


_COLUMNS = (
    NUMBER,
    RunColumn("Clusterer", 2.1, lambda e: e.result.clusterer.spec),
    DATA._replace(share=1.7),
    RunColumn("Ignored", 1.2, lambda e: listing(e.result.ignored_names)),
    RunColumn("Clusters", 0.95, lambda e: str(e.result.cluster_count), lambda e: e.result.cluster_count),
    RunColumn("Score", 2.0, lambda e: score_text(e.result.model, e.result.score), lambda e: e.result.score),
    RunColumn(
        "Misplaced", 1.1, lambda e: "" if (rate := _error_rate(e)) is None else percent(rate), _error_rate,
        "The rows outside the cluster of their class, if the class is ignored",
    ),
    TIME,
)  # fmt: skip


class ClusterTab(RunTab):
    title = "Cluster"

    def __init__(self, workspace: Workspace) -> None:
        self._state = state = workspace.cluster
        super().__init__(workspace, state.runner, view_classes(self.title), state.views)

    def make_parts(self) -> tuple[QWidget, QWidget, QWidget]:
        workspace, state = self.workspace, self._state
        self.clusterer = SchemeEditor(
            "Clusterer", CLUSTERERS, state.scheme, ParameterForm(None, self._sweep_button)
        )
        self.clusterer.picker.refusal = state.refusal
        self.ignored = ParameterForm(lambda *_: workspace.document.attribute_names)
        self.ignored.changed.connect(state.ignored.set)
        self.settings = RunControls(
            workspace, state.runner, [self.clusterer, column(label("Attributes", "heading"), self.ignored)]
        )
        self.headline = ResultBar(workspace, state.runner, _describe, "Choose a clusterer and press Start.")
        self.add = button("Add as attribute", state.add_attribute, "link")
        exports = ResultExports(self, state.runner, command_line, python_script)
        self.runs = RunList(workspace, state.runner, _COLUMNS, exports, self.add)
        self.follow(self._show_state, state.ignored, workspace.document, state.history.shown)
        self._show_state()
        return self.settings, self.headline, self.runs

    def _show_state(self) -> None:
        self.ignored.set_configuration(self._state.ignored.value)
        self.ignored.refresh_suggestions()
        entry = self._state.history.shown.value
        setup = entry.setup if entry else None
        reason = provenance(self.workspace, setup.source, setup.recipe) if setup else "There is no run yet"
        help = "Add a step to the recipe that gives each row its cluster. It always ignores the class."
        set_reason(self.add, reason, help)

    def _sweep_button(self, path: tuple[str, ...], declared: Parameter) -> QWidget | None:
        if path not in (("cluster_count",), ("epsilon",)):
            return None
        return named_link(
            "∿",
            lambda: self.show_view("Sweep"),
            "Sweep the radius" if path == ("epsilon",) else "Sweep the number of clusters",
        )


def _describe(entry: Entry[ClusterRun]) -> Description:
    run = entry.result
    ignored = [f"without {listing(run.ignored_names)}"] if run.ignored_names else []
    notes = [note.removesuffix(".") for note in run.notes]
    return (
        run.headline,
        [entry.name, f"{run.clusterer.spec} on {run.data.name or 'the data'}", *ignored, *notes],
        "",
    )
