"""Setting the options of one of an experiment's learners, and the steps that come before it."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QWidget

from explorer.evaluation.experiment.design import Method
from explorer.filters.base import Filter
from explorer.filters.recipe import Recipe
from explorer.filters.registry import FILTERS
from explorer.learners.registry import LEARNERS
from explorer.ui.widgets.controls import STRETCH, button, column, holder, row, rule, scroll_area
from explorer.ui.widgets.forms.form import ParameterForm
from explorer.ui.widgets.forms.picker import SchemeSearch
from explorer.ui.widgets.runs.run_controls import SchemeEditor
from explorer.workspace.observed import Observed


class MethodDialog(QDialog):
    def __init__(self, parent: QWidget, method: Method, take: Callable[[Method], None]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Learner")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._learner, self._steps = Observed(method.learner), list[Observed[Filter]]()
        self._step_list = column(spacing=10)
        self.editor = SchemeEditor("Learner", LEARNERS, self._learner, ParameterForm())
        help = "A step that prepares the data for this learner alone"
        self.adder = button("Add a step before it…", self._choose_step, "link", help)
        parts = column(self._step_list, self.editor, row(self.adder, STRETCH), STRETCH, margin=12, spacing=10)
        scroller = scroll_area(holder(parts), sideways=False)
        done = button("OK", self.accept, "primary")
        buttons = row(STRETCH, button("Cancel", self.reject), done, margin=10)
        self.setLayout(column(scroller, rule(), buttons, spacing=0, grow=scroller))
        self.resize(400, 520)
        for step in method.recipe.steps:
            self._add_step(step)
        self.accepted.connect(
            lambda: take(Method(self._learner.value, Recipe(tuple(step.value for step in self._steps))))
        )

    def _choose_step(self) -> None:
        search = SchemeSearch(self, FILTERS.listed())
        search.chosen.connect(lambda scheme: self._add_step(scheme()))
        search.show_below(self.adder)

    def _add_step(self, step: Filter) -> None:
        def remove() -> None:
            self._steps.remove(value)
            block.hide()

        value = Observed(step)
        editor = SchemeEditor("Step", FILTERS, value, ParameterForm())
        block = holder(column(editor, row(button("Remove this step", remove, "link"), STRETCH), rule()))
        self._steps.append(value)
        self._step_list.addWidget(block)
