"""What the Classify tab sweeps: a parameter of the learner, or the amount of training data."""

from functools import partial

from explorer.core.text.number_format import plain
from explorer.evaluation.tuning.parameter_axes import SweepParameter, sweepable
from explorer.evaluation.tuning.sweep import nested_score
from explorer.ui.views.sweep import SweepView, is_quick
from explorer.ui.widgets.controls import ComboBox, button, label
from explorer.workspace.history import Setup
from explorer.workspace.tabs.classify import SweepRequest
from explorer.workspace.tabs.sweep import SweepResult, run_sweep, sweep_key
from explorer.workspace.workspace import Workspace


class ClassifySweepView(SweepView[SweepResult]):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Model size", stretches=(5, 2))
        self._state = workspace.classify
        self._setup: Setup | None = None
        self._parameters: list[SweepParameter | None] = []
        """What can be varied. None stands for the amount of data."""
        self._wants_nested_score = False
        self.parameter_box = ComboBox("What to vary", letters=24)
        self.parameter_box.activated.connect(self._choose_parameter)
        self.header.insertWidget(0, label("Vary", "muted"))
        self.header.insertWidget(1, self.parameter_box)
        self.nested_button = button(
            "Find the honest score", self._cross_validate, "link", "Nested cross-validation: about ten sweeps"
        )
        self.footer.addWidget(self.nested_button)
        self.follow(self._follow_run, self._state.history.shown)
        self.follow(self._follow_request, self._state.sweep)

    def ask_for_honest_score(self) -> None:
        """Run nested cross-validation for the sweep that is shown or running, however long that takes."""
        self._wants_nested_score = True
        if self.result and not self.nested_button.isHidden():
            self._cross_validate()

    def draw(self, result: SweepResult) -> None:
        marked = self._parameter.value_in(self._setup.scheme) if self._parameter and self._setup else None
        self.show_charts(result.score_chart(marked), result.size_chart(marked))

    def summarize(self, result: SweepResult) -> None:
        if result.sweep is None:
            self.summary.setText(
                "If the held-out score is still improving at the right, more data would help."
            )
        elif is_quick(result.seconds) or self._wants_nested_score:
            self._cross_validate()
        else:
            self._show_best("Click a point to adopt it.")

    def adopt_point(self, index: int) -> None:
        if self.result and self.result.sweep:
            self.workspace.learner.set(self.result.points[index].learner)

    def forget(self) -> None:
        super().forget()
        self.nested_button.hide()

    @property
    def _parameter(self) -> SweepParameter | None:
        return self._parameters[self.parameter_box.currentIndex()]

    def _follow_run(self) -> None:
        entry = self._state.history.shown.value
        self._show(
            entry.setup if entry else self._state.runner.setup, entry is not None and is_quick(entry.seconds)
        )

    def _follow_request(self) -> None:
        request = self._state.sweep.value
        if request.setup:
            self._state.sweep.set(SweepRequest(request.path))
            self._show(request.setup, start_now=True)

    def _choose_parameter(self) -> None:
        self._state.sweep.set(SweepRequest(self._parameter.path if self._parameter else (), self._setup))

    def _show(self, setup: Setup | None, start_now: bool) -> None:
        self._setup = setup
        if setup is None:
            self.clear()
            self.ask_for_run(
                self._state.runner, "Run a learner to see its score against any of its parameters."
            )
            return
        self._parameters = [*sorted(sweepable(setup.scheme), key=lambda each: not each.parameter.main), None]
        paths, wanted = [each.path if each else () for each in self._parameters], self._state.sweep.value.path
        names = [each.label if each else "Amount of data (learning curve)" for each in self._parameters]
        self.parameter_box.set_items(names, paths.index(wanted) if wanted in paths else 0)
        self.show_sweep(
            key=sweep_key(setup, self._parameter),
            work=partial(run_sweep, setup, self._parameter),
            start_now=start_now,
            advice="Press Sweep to try about a dozen values, each of which takes a run.",
        )

    def _show_best(self, next_step: str) -> None:
        if self.result and (sweep := self.result.sweep):
            best = f"{plain(sweep.best.x)}, at {sweep.criterion.text(sweep.best.score)}"
            self.summary.setText(
                f"The best value is {best}. The best of many scores is optimistic. {next_step}"
            )
            self.nested_button.show()

    def _cross_validate(self) -> None:
        """Estimate the score of the whole procedure, sweeping included, by nested cross-validation."""
        self._wants_nested_score = False
        if self.result and (sweep := self.result.sweep):
            testbed = self.result.testbed
            self._show_best("Finding its honest score…")
            self.nested_button.hide()
            self.compute(
                "Nested cross-validation",
                lambda progress: nested_score(sweep, testbed, progress).words,
                self.summary.setText,
                "nested",
                self._show_best,
            )
