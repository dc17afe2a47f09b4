"""The rows on two principal components, beside the scree plot and the loadings."""

from PySide6.QtGui import QImage
from PySide6.QtWidgets import QCheckBox

from explorer.core.progress import Progress
from explorer.filters.projection.principal_components import PrincipalComponents
from explorer.presentation.plots.cloud import Cloud
from explorer.presentation.summaries.component_analysis import (
    ComponentAnalysis,
    analyse_components,
    rows_before,
    step_in,
)
from explorer.ui.views.scatter.axes_bar import AxesBar
from explorer.ui.views.scatter.plot import ScatterPlot
from explorer.ui.views.scatter.tools import add_selection_actions
from explorer.ui.views.sections.page import SectionsView
from explorer.ui.widgets.controls import STRETCH, button, column, holder, label, rule, set_reason, splitter
from explorer.ui.widgets.panel import Panel
from explorer.workspace.workspace import Workspace

_HINT = (
    "The first component is the direction in which the rows vary most. "
    "Each later one is at right angles to those before it.\n\n"
    "The class only colours the points. Each label counts as 0 or 1, and missing values are filled in."
)
_IN_RECIPE = "The recipe has this step already. Its options are in Preprocess."


class ComponentsView(Panel):
    title = "Components"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.analysis: ComponentAnalysis | None = None
        self._pair = 0, 1
        self.plot = ScatterPlot(workspace)
        add_selection_actions(self, self.plot.canvas.export_menu)
        self.axes = AxesBar(self.plot.canvas, "", self._choose)
        self.axes.best_pair.hide()
        self.details = SectionsView("Scree plot and loadings")
        self.standardize = QCheckBox("Standardize the attributes")
        self.standardize.setChecked(True)
        self.standardize.clicked.connect(self._analyse)
        self.add_step = button("Add to the recipe", lambda: workspace.document.add_step(self._step()))
        hint = label(_HINT, "muted", wrap=True)
        self.controls = holder(column(self.standardize, self.add_step, rule(), hint, STRETCH, spacing=9))
        projection = holder(column(self.axes, rule(), self.plot, spacing=0, grow=self.plot))
        self.set_content(splitter(projection, self.details, (620, 380)))
        self.follow(self._analyse, workspace.document)

    def picture(self) -> QImage | None:
        return self.plot.picture()

    def _step(self) -> PrincipalComponents:
        return PrincipalComponents(centre_only=not self.standardize.isChecked())

    def _analyse(self) -> None:
        if (opened := self.workspace.document.value) is None:
            return
        own = step_in(opened.recipe)
        step, reason = own or self._step(), _IN_RECIPE if own else None
        self.standardize.setChecked(not step.centre_only)
        set_reason(self.standardize, reason, "Otherwise attributes with large values count for more")
        set_reason(self.add_step, reason, "Learners then get the components, found anew in each fold")

        def work(progress: Progress) -> ComponentAnalysis:
            preparing, analysing = progress.split(2)
            data = rows_before(own, opened.recipe, opened.source, preparing) if own else opened.data
            return analyse_components(data, step, analysing)

        self.drop_work("points")
        self.compute_content("Finding the components", work, self._adopt)

    def _adopt(self, analysis: ComponentAnalysis) -> None:
        self.analysis = analysis
        if max(self._pair) >= len(analysis.names) or self._pair == (0, 0):
            self._pair = 0, min(1, len(analysis.names) - 1)
        for box, index in zip((self.axes.x_box, self.axes.y_box), self._pair, strict=True):
            box.set_items(analysis.names, index)
        self._draw(analysis)

    def _choose(self, names: tuple[str, str] | None) -> None:
        if self.analysis:
            self._pair = self.axes.x_box.currentIndex(), self.axes.y_box.currentIndex()
            self._draw(self.analysis)

    def _draw(self, analysis: ComponentAnalysis) -> None:
        rows, pair = analysis.projection, self._pair
        self.details.set_sections([analysis.scree(), analysis.loadings(pair)])
        self.compute(
            "Placing the points",
            lambda _: Cloud.of(rows, *pair, rows.schema.class_index),
            lambda cloud: self.plot.show_cloud(cloud, is_linked=True),
            queue="points",
        )
