"""The learner, the test, the score and the costs."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from explorer.core.parameters import Parameter
from explorer.evaluation.protocols import PROTOCOLS
from explorer.evaluation.scores.scoring import Scoring
from explorer.learners.registry import LEARNERS
from explorer.ui.classify.pairing import PairingLink
from explorer.ui.classify.scoring import ScoringForm
from explorer.ui.widgets.controls import STRETCH, button, column, named_link, row
from explorer.ui.widgets.forms.form import ParameterForm
from explorer.ui.widgets.panel import call_and_watch, watch
from explorer.ui.widgets.runs.run_controls import RunControls, SchemeEditor
from explorer.workspace.workspace import Workspace


class Settings(RunControls):
    def __init__(self, workspace: Workspace, sweep: Callable[[tuple[str, ...]], None]) -> None:
        """`sweep` is given the path of the parameter whose Sweep button was pressed."""
        state = workspace.classify

        def suggest(declared: Parameter, values: dict[str, Any]) -> list[str]:
            if declared.role in ("costs", "label"):
                return list(state.target.labels) if state.target else []
            return workspace.document.attribute_names

        def suggest_column(declared: Parameter, values: dict[str, Any]) -> list[str]:
            """A test may go by a column that the recipe removes. Times must be dates or numbers."""
            current = workspace.document.value
            attributes = (*current.source.attributes, *current.data.attributes) if current else ()
            names = (a.name for a in attributes if a.is_numeric or declared.name != "time")
            return [name for name in dict.fromkeys(names) if not state.target or name != state.target.name]

        def sweep_button(path: tuple[str, ...], declared: Parameter) -> QWidget:
            help = "Sweep: plot the score against this value"
            return named_link("∿", lambda: sweep(path), f"Sweep {declared.label}", help)

        learner = SchemeEditor("Learner", LEARNERS, workspace.learner, ParameterForm(suggest, sweep_button))
        learner.picker.refusal = state.refusal
        test_form = ParameterForm(suggest_column)
        test = SchemeEditor("Test", PROTOCOLS, state.protocol, test_form, state.choose_protocol, False)
        costs = ScoreAndCosts(workspace, ParameterForm(suggest))
        super().__init__(workspace, state.runner, [learner, column(test, PairingLink(workspace)), costs])
        self.learner, self.test, self.costs = learner, test, costs
        costs.opener.clicked.connect(lambda: QTimer.singleShot(0, self, self._reveal_costs))
        watch(self, workspace.document, learner.form.refresh_suggestions)
        watch(self, workspace.document, test_form.refresh_suggestions)

    def _reveal_costs(self) -> None:
        self.scroller.ensureVisible(0, self.costs.geometry().bottom(), 0, 10)


class ScoreAndCosts(QWidget):
    """It is collapsed at first, and opens when a choice is made elsewhere, so that the user sees it."""

    def __init__(self, workspace: Workspace, form: ParameterForm) -> None:
        """`form` is for the costs."""
        super().__init__()
        self._state = state = workspace.classify
        self._is_open = False
        self._shown_scoring = Scoring()
        self.form, self.scoring = form, ScoringForm(workspace)
        self.form.changed.connect(state.costs.set)
        help = "Choose the score, the class of interest, a threshold, or what each mistake costs"
        self.opener = button("", self._toggle, "link", help)
        self.setLayout(column(row(self.opener, STRETCH), self.scoring, self.form))
        call_and_watch(self, self._show, state.costs, state.scoring, workspace.document)

    def _toggle(self) -> None:
        self._is_open = not self._is_open
        self._show()

    def _show(self) -> None:
        costs, scoring, target = self._state.costs.value, self._state.scoring.value, self._state.target
        self._is_open |= bool(costs) and costs != self.form.configuration
        self._is_open |= scoring not in (Scoring(), self._shown_scoring)
        self._shown_scoring = scoring
        self.form.set_configuration(costs)
        if self._is_open:
            self.form.refresh_suggestions()
        self.scoring.setVisible(self._is_open)
        self.form.setVisible(self._is_open and bool(costs or (target and target.is_nominal)))
        in_use = " (in use)" if costs or scoring != Scoring() else ""
        self.opener.setText(f"{'▾' if self._is_open else '▸'} Score and costs{in_use}")
